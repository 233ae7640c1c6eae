//! Tells how much of a stream can be read without waiting for a pipe or a terminal.

use std::io::{self, BufRead, Read};

pub(crate) struct Arriving<R> {
    input: R,
    /// The bytes that the buffer of `input` is known to hold.
    buffered: usize,
}

impl<R: BufRead> Arriving<R> {
    pub(crate) fn new(input: R) -> Self {
        Self { input, buffered: 0 }
    }

    /// The bytes that can be read at once.
    pub(crate) fn arrived(&mut self) -> &[u8] {
        if self.buffered == 0 { &[] } else { self.input.fill_buf().unwrap_or_default() }
    }
}

impl<R: BufRead> Read for Arriving<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}

impl<R: BufRead> BufRead for Arriving<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.input.fill_buf().inspect(|bytes| self.buffered = bytes.len())
    }

    fn consume(&mut self, count: usize) {
        self.buffered -= count;
        self.input.consume(count);
    }
}
