//! Models that read a pretrained encoder: a tiny random one, from a folder or from a local stand-in for the Hub.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, LazyLock, Mutex};

use assert_cmd::assert::Assert;
use dyparse::{Metric, Silent, evaluate, read_conllu};

use crate::common::{SAMPLE_TEST, SAMPLE_TRAIN, assert_mentions, dyparse, stderr, stdout};
use crate::scratch::{Scratch, assert_tree, parse, refusal, remarks, run};

const BERT: &str = "tests/fixtures/encoders/bert";
const ROBERTA: &str = "tests/fixtures/encoders/roberta";
const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
const SMALL: &str = "neural = { embedding = 24, characters = 8, size = 16, hidden = 32 }";

fn training<'a>(encoder: &'a str, epochs: &'a str, model: &'a str) -> Vec<&'a str> {
    let data = ["train", SAMPLE_TRAIN, "--dev", SAMPLE_TEST, "--set", SMALL];
    [&data[..], &["--encoder", encoder, "--epochs", epochs, "-o", model]].concat()
}

static TRAINED: LazyLock<(Scratch, String)> = LazyLock::new(|| {
    let scratch = Scratch::new();
    let model = scratch.path("bert.dyp");
    run(&training(BERT, "10", &model));
    (scratch, model)
});

fn las(model: &str, encoder: &str) -> f64 {
    let parsed = parse(&["-m", model, "--encoder", encoder, "--retag", SAMPLE_TEST]);
    evaluate(&read_conllu(SAMPLE_TEST, &Silent).unwrap(), &parsed).unwrap().score(Metric::Las).f1()
}

#[test]
fn either_parser_learns_over_an_encoder_whose_weights_it_does_not_store() {
    let (scratch, model) = &*TRAINED;
    assert!(las(model, BERT) > 60.0);
    let info = run(&["info", model]);
    assert_mentions(
        &info,
        &["encoder    bert\n", "encoder = \"./bert\"", "preset = \"accurate\"", "mst-mixed"],
    );
    assert!(!info.contains("fixtures"), "{info}");
    let beam = scratch.path("beam.dyp");
    run(&[&training(ROBERTA, "10", &beam)[..], &["--features", "charjoin"]].concat());
    assert!(las(&beam, ROBERTA) > 60.0);
    let both = ["-m", model, "-m", &beam, "--encoder", ROBERTA, "--encoder", BERT, SAMPLE_TEST];
    parse(&both).iter().for_each(assert_tree);
}

#[test]
fn long_sentences_and_words_without_pieces_get_trees_on_any_number_of_threads() {
    let (scratch, model) = &*TRAINED;
    let long = "the students painted \u{1f600} \u{fffd} <s> doors ".repeat(100);
    let text = scratch.write("long.txt", format!("{long}\n{}", "She saw a dog .\n".repeat(900)));
    let options = ["-m", model, "--encoder", BERT, "--input", "horizontal", &text, "--threads"];
    let [one, two] = ["1", "2"].map(|threads| parse(&[&options[..], &[threads]].concat()));
    assert!(one == two && one[0].words().len() == 700);
    one.iter().for_each(assert_tree);
}

#[test]
fn a_missing_or_changed_encoder_is_named() {
    let (scratch, model) = &*TRAINED;
    let fault =
        |options: &[&str]| refusal(&[&["parse", "-m", model, SAMPLE_TEST], options].concat());
    assert_mentions(&fault(&[]), &["--encoder must give the folder `bert`"]);
    assert_mentions(&fault(&["--encoder", ROBERTA]), &[ROBERTA, "another checksum"]);
    assert_mentions(&fault(&["--encoder", "data"]), &["data holds no config.json"]);
    assert_mentions(&refusal(&["parse", "--encoder", BERT, SAMPLE_TEST]), &["--encoder needs"]);
    let out = &scratch.path("never.dyp");
    assert_mentions(&refusal(&training("./nowhere", "1", out)), &["is no folder"]);
    let linear = [&training(BERT, "1", out)[..], &["--preset", "fast"]].concat();
    assert_mentions(&refusal(&linear), &["only a network reads an encoder"]);
    let text = scratch.write("short.txt", "It works.");
    assert_eq!(parse(&["-m", model, "--only", "tokenizer", &text])[0].words().len(), 3);
}

#[test]
fn training_goes_on_from_a_model_with_its_encoder() {
    let (scratch, model) = &*TRAINED;
    let next = scratch.path("next.dyp");
    run(&[&training(BERT, "1", &next)[..], &["--from", model]].concat());
    assert!(las(&next, BERT) > 60.0);
    let other =
        [&training(ROBERTA, "1", &next)[..], &["--from", model, "--only", "parser"]].concat();
    assert_mentions(&remarks(&other), &["did not read this encoder"]);
    assert_mentions(&run(&["info", &next]), &["encoder    bert\nencoder    roberta\n"]);
}

/// Serves the tiny BERT as `tiny/bert`, with the Hub's routes and its redirects.
struct Hub {
    url: String,
    /// The paths that were asked for.
    requests: Arc<Mutex<Vec<String>>>,
    cache: Scratch,
}

impl Hub {
    /// It sends only half of the weights the first `cuts` times.
    fn start(mut cuts: usize) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = requests.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
                let path = head[0].split(' ').nth(1).unwrap();
                log.lock().unwrap().push(path.to_owned());
                let (status, body) = Self::answer(path);
                let is_cut = path == "/files/model.safetensors" && cuts > 0;
                cuts -= usize::from(is_cut);
                let length = body.len();
                let head = format!(
                    "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n"
                );
                let _ = stream
                    .write_all(&[head.as_bytes(), &body[..length >> u8::from(is_cut)]].concat());
            }
        });
        Self { url, requests, cache: Scratch::new() }
    }

    fn answer(path: &str) -> (String, Vec<u8>) {
        if path == "/api/models/tiny/bert/revision/main" {
            ("200 OK".into(), format!(r#"{{"id": "tiny/bert", "sha": "{COMMIT}"}}"#).into())
        } else if let Some(name) = path.strip_prefix(&format!("/tiny/bert/resolve/{COMMIT}/")) {
            (format!("302 Found\r\nLocation: /files/{name}"), Vec::new())
        } else if let Some(name) = path.strip_prefix("/files/") {
            ("200 OK".into(), std::fs::read(format!("{BERT}/{name}")).unwrap())
        } else {
            ("404 Not Found".into(), Vec::new())
        }
    }

    fn run(&self, cache: &str, args: &[&str]) -> Assert {
        let mut command = dyparse(args);
        command.env("HF_ENDPOINT", &self.url).env("NO_PROXY", "*").env("no_proxy", "*");
        command.env("DYPARSE_CACHE", self.cache.path(cache)).assert()
    }

    fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

#[test]
fn a_named_encoder_is_downloaded_once_and_whole() {
    let hub = Hub::start(1);
    let model = &hub.cache.path("model.dyp");
    let folder = hub.cache.path(&format!("first/encoders/tiny--bert/{COMMIT}"));
    let unknown = hub.run("first", &training("tiny/nothing", "1", model)).code(1);
    assert_mentions(stderr(&unknown), &["tiny/nothing cannot be downloaded", "404"]);
    let cut = hub.run("first", &training("tiny/bert", "1", model)).code(1);
    assert_mentions(
        stderr(&cut),
        &["tiny/bert cannot be downloaded", "the download stopped after"],
    );
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 2);

    hub.take_requests();
    hub.run("first", &training("tiny/bert", "1", model)).success();
    assert!(hub.take_requests().iter().all(|path| path.ends_with("model.safetensors")));
    assert_mentions(&run(&["info", model]), &[&format!("encoder    tiny/bert@{COMMIT}")]);
    let parsing = ["parse", "-m", model, SAMPLE_TEST];
    let cached = hub.run("first", &parsing).success();
    let given = hub.run("second", &[&parsing[..], &["--encoder", BERT]].concat()).success();
    assert_eq!(hub.take_requests(), [""; 0]);
    let fetched = hub.run("second", &parsing).success();
    let local = &hub.cache.path("local.dyp");
    run(&training(ROBERTA, "1", local));
    hub.run("second", &[&parsing[..], &["-m", local, "--encoder", ROBERTA]].concat()).success();
    assert!(stdout(&cached) == stdout(&given) && stdout(&cached) == stdout(&fetched));

    std::fs::write(format!("{folder}/config.json"), "{}").unwrap();
    let changed = hub.run("first", &parsing).code(1);
    assert_mentions(stderr(&changed), &[&folder, "another checksum"]);
}

#[test]
fn a_hub_that_does_not_answer_gives_a_way_out() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));
    let hub = Hub { url, requests: Arc::default(), cache: Scratch::new() };
    let failed =
        hub.run("cache", &training("tiny/bert", "1", &hub.cache.path("model.dyp"))).code(1);
    assert_mentions(stderr(&failed), &[&hub.url, "give their folder"]);
}
