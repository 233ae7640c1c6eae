//! Looks at the start of a stream without consuming it, however slowly the stream arrives.

use std::io::{self, BufRead, Chain, Cursor, ErrorKind, Read};

const FIRST_STEP_BYTES: usize = 512;

/// A whole stream, whose start has been read ahead.
pub(crate) type Peeked<R> = Chain<Cursor<Vec<u8>>, R>;

/// Reads ahead until `decide` has an answer. `decide` is given the bytes so far and whether the stream
/// has ended, in which case it must answer.
pub(crate) fn peek<R: BufRead, T>(
    mut input: R,
    decide: impl Fn(&[u8], bool) -> Option<T>,
) -> io::Result<(T, Peeked<R>)> {
    let mut start = Vec::new();
    loop {
        let available = match input.fill_buf() {
            Err(cause) if cause.kind() == ErrorKind::Interrupted => continue,
            available => available?,
        };
        let count = available.len().min(start.len().max(FIRST_STEP_BYTES));
        start.extend_from_slice(&available[..count]);
        input.consume(count);
        if let Some(answer) = decide(&start, count == 0) {
            return Ok((answer, Cursor::new(start).chain(input)));
        }
        assert!(count > 0, "the whole stream is enough to decide on");
    }
}

/// Applies `inspect` to the first `count` bytes or more, or to all of a shorter stream or first line.
/// Waiting for more than a line would hold up a program that feeds a pipe line by line.
pub(super) fn peek_bytes<R: BufRead, T>(
    input: R,
    count: usize,
    inspect: impl Fn(&[u8]) -> T,
) -> io::Result<(T, Peeked<R>)> {
    let is_enough = |start: &[u8]| start.len() >= count || start.contains(&b'\n');
    peek(input, |start, ended| (ended || is_enough(start)).then(|| inspect(start)))
}
