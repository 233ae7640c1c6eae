//! Another program keeps dyparse open, and reads each answer before it sends more.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::channel;
use std::time::Duration;

use dyparse::{Annotator, InputFormat, Model, OutputFormat, ParseOptions, Silent, Step, Summary};

/// Sends each request, and waits for the `# text` that goes with it.
fn converse(args: &[&str], exchanges: &[(&str, &str)]) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_dyparse"));
    let command = command.args(["parse", "--only", "tokenizer"]).args(args);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut requests, answers) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let (sender, lines) = channel();
    std::thread::spawn(move || {
        BufReader::new(answers).lines().try_for_each(|line| sender.send(line.unwrap()))
    });
    // The wait only keeps a failing test from hanging.
    let next = || lines.recv_timeout(Duration::from_secs(120)).expect("no answer came");
    for (request, text) in exchanges {
        requests.write_all(request.as_bytes()).unwrap();
        let answer =
            Vec::from_iter(std::iter::repeat_with(next).take_while(|line| !line.is_empty()));
        assert!(answer.contains(&format!("# text = {text}")), "{answer:?}");
    }
    drop(requests);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_finished_paragraph_or_line_is_answered_at_once() {
    converse(
        &[],
        &[
            ("Hi\n\n", "Hi"),
            ("\nIt works\r\n\r\nSo do", "It works"),
            ("es this\n \n", "So does this"),
        ],
    );
    converse(
        &["--input", "lines", "--threads", "1"],
        &[("#1\n", "#1"), ("a\nbe", "a"), ("e\n", "bee")],
    );
    let (first, second) = ("{\"text\": \"Hi\"}\n\n{\"text\": \"\"}\n{\"te", "xt\": \"Go\"}\n");
    converse(&["--input", "jsonl"], &[(first, "Hi"), (second, "Go")]);
}

#[test]
fn a_bad_record_ends_the_run_while_the_pipe_stays_open() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_dyparse"));
    let command =
        command.args(["parse", "--only", "tokenizer", "--input", "jsonl", "--threads", "2"]);
    let mut child = command.stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut requests = child.stdin.take().unwrap();
    requests.write_all(b"{\"text\": 1}\n").unwrap();
    let (sender, status) = channel();
    std::thread::spawn(move || sender.send(child.wait().unwrap()));
    assert!(!status.recv_timeout(Duration::from_secs(120)).expect("it waits").success());
}

/// Gives at most so many bytes at a time.
struct Trickle<'a>(&'a [u8], usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.by_ref().take(self.1 as u64).read(buffer)
    }
}

#[test]
fn output_does_not_depend_on_how_the_input_arrives() {
    let text = "\n Mr. Lee came. He left\r\n\r\n\r\n  And then?\n\u{3000}\n\n中文\n\n文 See a.b/c\nnow. Fine.\n\n";
    let english = Model::english().unwrap();
    for format in [InputFormat::Text, InputFormat::Lines] {
        let text = if format == InputFormat::Lines { &text[..text.len() - 1] } else { text };
        let read = |interactive, bytes| {
            let mut options = ParseOptions::default();
            (options.only, options.ranges, options.interactive) =
                (Some(vec![Step::Tokenizer]), true, interactive);
            let (input, mut sentences) =
                (BufReader::new(Trickle(text.as_bytes(), bytes)), Vec::new());
            let keep = |sentence| {
                sentences.push(sentence);
                Ok(())
            };
            let annotator = Annotator::new(&english, options).unwrap();
            annotator
                .stream(input, "", format, &mut Summary::default(), &Silent, |it| it, keep)
                .unwrap();
            sentences
        };
        let whole = read(false, usize::MAX);
        assert_eq!(OutputFormat::Text.document(&whole).unwrap(), text);
        [1, 2, 3, 7, usize::MAX]
            .into_iter()
            .for_each(|bytes| assert_eq!(read(true, bytes), whole, "{bytes}"));
    }
}
