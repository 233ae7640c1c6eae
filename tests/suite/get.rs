//! Installs models from folders and from a local stand-in for GitHub, and finds them again.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use assert_cmd::assert::{Assert, OutputAssertExt};
use flate2::Compression;
use flate2::write::GzEncoder;
use tar::{EntryType, Header};

use crate::common::{SAMPLE_TEST, assert_mentions, stderr, stdout};
use crate::scratch::Scratch;

const HUNGARIAN: &str = "UD_Hungarian-Szeged/archive/refs/tags/r2.17.tar.gz";
const TREES: &str = include_str!("../../data/sample-test.conllu");
const TRAIN: (&str, &str) = ("hu_szeged-ud-train.conllu", TREES);
const DEV: (&str, &str) = ("hu_szeged-ud-dev.conllu", TREES);
const README: &str = "\
License: that of the newspapers
=== Machine-readable metadata (DO NOT REMOVE!) ===
License: CC BY-NC-SA 3.0
Contributors: Példa, Anna <anna@uni.example>; Minta, Béla +36 1 555 0199; Példa, Anna
Contact: office@uni.example
";
/// Enough of a training where only the data matters.
const QUICK: [&str; 4] = ["--only", "tokenizer", "--epochs", "1"];

/// A tar file that starts as GitHub's do. Its paths are not checked, so that they can be unsafe.
struct Tar(tar::Builder<Vec<u8>>);

impl Tar {
    fn of(files: &[(&str, &str)]) -> Self {
        let comment = format!("52 comment={}\n", "0".repeat(40));
        let start = Self(tar::Builder::new(Vec::new()))
            .with(EntryType::XGlobalHeader, "pax_global_header", comment.as_bytes(), |_| {})
            .with(EntryType::Directory, "UD-r2.17/", b"", |_| {});
        files.iter().fold(start, |tar, (name, text)| {
            tar.with(EntryType::Regular, &format!("UD-r2.17/{name}"), text.as_bytes(), |_| {})
        })
    }

    fn with(mut self, kind: EntryType, path: &str, data: &[u8], edit: fn(&mut Header)) -> Self {
        let mut header = Header::new_ustar();
        header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
        header.set_entry_type(kind);
        header.set_size(data.len() as u64);
        edit(&mut header);
        header.set_cksum();
        self.0.append(&header, data).unwrap();
        self
    }

    fn gzip(self) -> Vec<u8> {
        let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
        gzip.write_all(&self.0.into_inner().unwrap()).unwrap();
        gzip.finish().unwrap()
    }
}

/// Serves one archive as the Hungarian treebank, behind a redirect.
struct Server {
    url: String,
    requests: Arc<AtomicUsize>,
}

impl Server {
    /// It announces the `length`, if there is one, whatever the size of `body`.
    fn start(body: Vec<u8>, length: Option<usize>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/ud/", listener.local_addr().unwrap());
        let requests = Arc::new(AtomicUsize::new(0));
        let count = requests.clone();
        let length = length.map_or(String::new(), |it| format!("\r\nContent-Length: {it}"));
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
                count.fetch_add(1, Ordering::SeqCst);
                let (status, body) = match head[0].split(' ').nth(1).unwrap() {
                    "/codeload" => (format!("200 OK{length}"), &body[..]),
                    path if path == format!("/ud/{HUNGARIAN}") => {
                        ("302 Found\r\nLocation: /codeload\r\nContent-Length: 0".into(), &[][..])
                    }
                    _ => ("404 Not Found\r\nContent-Length: 0".into(), &[][..]),
                };
                let head = format!("HTTP/1.1 {status}\r\nConnection: close\r\n\r\n");
                let _ = stream.write_all(&[head.as_bytes(), body].concat());
            }
        });
        Self { url, requests }
    }

    fn of(tar: Tar) -> Self {
        Self::start(tar.gzip(), None)
    }
}

/// A user's cache folder, and a folder that serves as a mirror.
struct User(Scratch);

impl User {
    fn new() -> Self {
        Self(Scratch::new())
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dyparse"));
        command.args(args).env("DYPARSE_CACHE", self.0.path("cache"));
        command.env("NO_PROXY", "*").env("no_proxy", "*");
        command
    }

    fn run(&self, args: &[&str]) -> Assert {
        self.command(args).assert()
    }

    /// Gets a tokenizer from `mirror`.
    fn get_from(&self, mirror: &str, args: &[&str]) -> Assert {
        self.run(&[&["get", "--mirror", mirror], &QUICK[..], args].concat())
    }

    /// Gets a tokenizer from the user's own mirror.
    fn get(&self, args: &[&str]) -> Assert {
        self.get_from(&self.0.path("mirror"), args)
    }

    fn put_in_mirror(&self, folder: &str, files: &[(&str, impl AsRef<[u8]>)]) {
        fs::create_dir_all(self.0.path(&format!("mirror/{folder}"))).unwrap();
        for (name, contents) in files {
            self.0.write(&format!("mirror/{folder}/{name}"), contents);
        }
    }

    fn info(&self, language: &str) -> String {
        stdout(&self.run(&["info", "--lang", language]).success()).to_owned()
    }

    /// The name and the bytes of each file among the models.
    fn models(&self) -> Vec<(String, Vec<u8>)> {
        let entries = fs::read_dir(self.0.path("cache/models")).into_iter().flatten().flatten();
        let read = |it: fs::DirEntry| (it.file_name().into_string().unwrap(), fs::read(it.path()));
        entries.map(read).map(|(name, bytes)| (name, bytes.unwrap())).collect()
    }
}

/// The number of words in `copies` of the sample.
fn words(copies: usize) -> usize {
    let sentences = dyparse::parse_conllu(TREES).unwrap();
    copies * sentences.iter().map(|sentence| sentence.words().len()).sum::<usize>()
}

#[test]
fn a_language_is_installed_with_its_credit_and_found_by_any_name() {
    let user = User::new();
    let server = Server::of(Tar::of(&[
        ("README.md", README),
        DEV,
        ("hu_szeged-ud-test.conllu", "never read"),
        ("hu_szeged-ud-train-a-1.conllu", TREES),
        ("hu_szeged-ud-train-la.conllu", TREES),
        ("._hu_szeged-ud-train-la.conllu", "never read"),
        ("not-to-release/hu_szeged-ud-train.conllu", "never read"),
        ("sources/hu_szeged-ud-train.conllu", "never read"),
    ]));
    let missing = user.run(&["parse", "--lang", "Hungarian", SAMPLE_TEST]).code(1);
    assert_mentions(stderr(&missing), &["run `dyparse get hu`"]);

    let options = ["--mirror", &server.url, "--preset", "fastest", "--epochs", "1"];
    let got = user.run(&[&["get", "HUNGARIAN"], &options[..]].concat()).success();
    let credit = [
        "UD_Hungarian-Szeged 2.17",
        "licence    CC BY-NC-SA 3.0 (non-commercial use only)\n",
        "credit     Példa, Anna; Minta, Béla\n",
    ];
    assert_mentions(stderr(&got), &credit);
    let info = user.info("hu");
    assert_mentions(&info, &credit);
    assert_mentions(
        &info,
        &["language   hu", &format!("24 sentences, {} words", words(2)), "fastest"],
    );
    assert!(!String::from_utf8_lossy(&user.models()[0].1).contains("uni.example"));

    let model = stdout(&got).trim_end();
    let expected = user.run(&["parse", "--retag", "-m", model, SAMPLE_TEST]).success();
    for name in ["hu", "hun", "hungarian", "HU_Szeged", "UD_Hungarian-Szeged"] {
        let parsed = user.run(&["parse", "--retag", "--lang", name, SAMPLE_TEST]).success();
        assert_eq!(stdout(&parsed), stdout(&expected));
    }
    user.run(&["trace", "--lang", "hu", SAMPLE_TEST]).success();
    let backed = user.run(&["parse", "--lang", "fi", "--back-off", "et,hu", SAMPLE_TEST]).success();
    assert_mentions(stdout(&backed), &["# back_off = hu_szeged for fi"]);
    assert_mentions(stderr(&user.run(&["parse", "-m", "hu"]).code(1)), &["--lang hu"]);
    assert_eq!(server.requests.load(Ordering::SeqCst), 2);

    let next = user.0.path("next.dyp");
    let training = ["train", SAMPLE_TEST, "--dev", SAMPLE_TEST, "--from", model, "-o", &next];
    user.run(&[&training[..], &QUICK].concat()).success();
    assert_mentions(stdout(&user.run(&["info", &next]).success()), &credit);
}

#[test]
fn english_is_built_in_and_other_names_get_suggestions() {
    let user = User::new();
    assert_eq!(user.info("en"), stdout(&user.run(&["info", "english"]).success()));
    for (name, advice) in [
        ("hungrian", "did you mean hu (Hungarian)?"),
        ("de_hdx", "de_hdt or de (German)"),
        ("cz", "cs (Czech)"),
        ("sami", "sme (North Sami) or sms (Skolt Sami)"),
        ("zu", "no treebank for `zu` (Zulu)"),
        ("../x", "get --list"),
        ("", "get --list"),
    ] {
        assert_mentions(stderr(&user.get(&[name]).code(1)), &[advice]);
    }
    for (name, code) in
        [("ger", "de"), ("pt-BR", "pt"), ("zho", "zh"), ("nn", "no_nynorsk"), ("en_gum", "en_gum")]
    {
        let missing = user.run(&["info", "--lang", name]).code(1);
        assert_mentions(stderr(&missing), &[&format!("`dyparse get {code}`")]);
    }
}

#[test]
fn a_second_get_trains_only_for_other_options() {
    let (user, server) = (User::new(), Server::of(Tar::of(&[TRAIN, DEV])));
    let downloads = || server.requests.load(Ordering::SeqCst) / 2;
    let get = |args: &[&str]| user.get_from(&server.url, &[&["hu"], args].concat()).success();
    let path = stdout(&get(&[])).trim_end().to_owned();
    assert_mentions(stderr(&get(&[])), &["installed already", "non-commercial"]);
    assert_eq!(downloads(), 1);
    get(&["--seed", "2"]);
    assert_mentions(&user.info("hu"), &["seed       2"]);
    get(&["--seed", "2", "--max-words", "50"]);
    get(&["--seed", "2", "--max-words", "50", "--force"]);
    assert_eq!(downloads(), 4);
    user.get_from(&server.url, &["hu", "--beam", "0"]).code(1);
    assert_eq!(downloads(), 4);

    // Without options, a model that lacks steps is replaced, and a whole one stays.
    for _ in 0..2 {
        user.run(&["get", "hu", "--mirror", &server.url]).success();
        assert_eq!(downloads(), 5);
    }

    fs::write(path, "damaged").unwrap();
    assert_mentions(stderr(&user.run(&["info", "--lang", "hu"]).code(1)), &["get hu_szeged"]);
    get(&[]);
    user.info("hu");
}

#[test]
fn a_large_treebank_is_sampled_unless_all_is_asked_for() {
    let user = User::new();
    let names =
        ["de_hdt-ud-train-a-1.conllu", "de_hdt-ud-train-b-2.conllu", "de_hdt-ud-dev.conllu"];
    user.put_in_mirror("UD_German-HDT", &names.map(|name| (name, TREES)));
    let sampled = user.get(&["de_hdt", "--max-words", "60"]).success();
    assert_mentions(stderr(&sampled), &["a sample of", &format!("of the {} words", words(2))]);
    let info = user.info("de");
    let taken = info.split("sentences, ").nth(1).unwrap().split(' ').next().unwrap();
    assert!((40..=60).contains(&taken.parse().unwrap()), "{info}");
    let whole = user.get(&["de_hdt", "--max-words", "all"]).success();
    assert!(!stderr(&whole).contains("sample"));
    assert_mentions(&user.info("de"), &[&format!("sentences, {} words", words(2))]);
}

#[test]
fn a_folder_serves_in_each_layout_and_the_list_shows_what_is_installed() {
    let user = User::new();
    let (folder, file) = HUNGARIAN.rsplit_once('/').unwrap();
    user.put_in_mirror(folder, &[(file, Tar::of(&[TRAIN, DEV]).gzip())]);
    for folder in ["UD_Danish-DDT", "UD_Irish-IDT-r2.17", "fr_sequoia", "ko"] {
        user.put_in_mirror(folder, &[TRAIN, DEV, ("README.txt", README)]);
    }
    for language in ["hu", "da", "ga", "ko"] {
        user.get(&[language]).success();
    }
    assert_mentions(stderr(&user.get(&["fr"]).success()), &["lacks fr_gsd, so fr_sequoia"]);
    assert_mentions(&user.info("ko"), &["treebank   UD_Korean,"]);
    assert_mentions(stderr(&user.get(&["ko_gsd"]).code(1)), &["UD_Korean-GSD"]);

    let list = user.run(&["get", "--list"]).success();
    let row = |code: &str| stdout(&list).lines().find(|row| row.starts_with(code)).unwrap();
    assert_mentions(row("ko_kaist"), &["default, installed", "non-commercial"]);
    assert_mentions(row("pt_cintil"), &["non-commercial use only, no derived works"]);
    assert!(!row("fr_gsd").contains("installed") && !row("fr_gsd").contains("commercial"));
    assert_eq!(stdout(&user.run(&["get", "--list", "Danish"]).success()).lines().count(), 2);
}

#[test]
fn missing_files_and_missing_text_are_told() {
    let user = User::new();
    // The table says that this treebank has no training file.
    user.put_in_mirror("br_keb", &[TRAIN]);
    assert_mentions(stderr(&user.get(&["br"]).success()), &["no dev file"]);
    user.put_in_mirror("sk_snk", &[DEV]);
    assert_mentions(stderr(&user.get(&["sk"]).success()), &["its dev file is learned"]);

    user.put_in_mirror("fi_pud", &[("fi_pud-ud-test.conllu", TREES)]);
    assert_mentions(stderr(&user.get(&["fi_pud"]).code(1)), &["--train-on-test", "fi_tdt"]);
    user.get(&["fi_pud", "--train-on-test"]).success();
    assert_mentions(&user.info("fi"), &["its test file included"]);

    let no_forms = include_str!("../fixtures/inputs/no-forms.conllu");
    user.put_in_mirror("ar_nyuad", &[("ar_nyuad-ud-train.conllu", no_forms)]);
    assert_mentions(stderr(&user.get(&["ar_nyuad"]).code(1)), &["without its text", "ar_padt"]);
}

#[test]
fn a_faulty_download_leaves_the_installed_model_and_nothing_else() {
    let (user, good) = (User::new(), || Tar::of(&[TRAIN, DEV]));
    let (whole, server) = (good().gzip(), Server::of(good()));
    assert_mentions(stderr(&user.get_from(&server.url, &["da"]).code(1)), &["Danish-DDT", "404"]);
    assert!(user.models().is_empty());
    user.get_from(&server.url, &["hu"]).success();
    let installed = user.models();

    let (length, mut corrupt) = (whole.len(), whole.clone());
    corrupt[length - 6] ^= 1;
    let with = |kind, path, edit| Server::of(good().with(kind, path, b"", edit));
    let (file, link) = (EntryType::Regular, EntryType::Symlink);
    let long_name = good().with(EntryType::GNULongName, "x", &vec![b'a'; 2 << 20], |_| {});
    for (server, fault) in [
        (Server::start(whole[..length / 2].to_vec(), Some(length)), "download stopped"),
        (Server::start(whole[..length / 2].to_vec(), None), "cut short"),
        (Server::start(whole[..length - 4].to_vec(), None), "cut short"),
        (Server::start(corrupt, None), "damaged"),
        (Server::start(b"<html>Please log in</html>".to_vec(), None), "no .tar.gz"),
        (with(file, "UD-r2.17/../../escape", |_| {}), "unsafe path"),
        (with(file, "/escape", |_| {}), "unsafe path"),
        (with(link, "UD-r2.17/up", |it| it.set_link_name("../..").unwrap()), "leads out"),
        (with(link, "UD-r2.17/a-ud-dev.conllu", |it| it.set_link_name("b").unwrap()), "a link"),
        (with(file, "UD-r2.17/zeros", |it| it.set_size(5 << 30)), "limit of 4 GiB"),
        (Server::of(long_name), "limit of 1 MiB"),
        (Server::of(Tar::of(&[TRAIN, TRAIN])), "twice"),
        (Server::of(Tar::of(&[(TRAIN.0, "1\tword\n\n")])), "hu_szeged-ud-train.conllu:1"),
        (Server::of(Tar::of(&[])), "no training file"),
    ] {
        assert_mentions(stderr(&user.get_from(&server.url, &["hu", "--force"]).code(1)), &[fault]);
        assert!(user.models() == installed, "{fault}");
    }
    assert_eq!(fs::read_dir(user.0.path("cache")).unwrap().count(), 1);
}

#[test]
fn two_runs_at_once_leave_one_whole_model() {
    let (user, server) = (User::new(), Server::of(Tar::of(&[TRAIN, DEV])));
    std::thread::scope(|scope| {
        for seed in ["1", "2"] {
            let (user, url) = (&user, &server.url);
            scope.spawn(move || user.get_from(url, &["hu", "--seed", seed]).success());
        }
    });
    assert!(matches!(&user.models()[..], [(name, _)] if name == "hu_szeged.dyp"));
    user.info("hu");
}

#[test]
fn the_server_has_the_installed_models() {
    let user = User::new();
    user.put_in_mirror("hu", &[TRAIN, DEV, ("README.md", README)]);
    user.get(&["hu"]).success();
    user.0.write("cache/models/da_ddt.dyp", "damaged");
    let answers = |options: &[&str], models: [&str; 3]| {
        let mut serve = user.command(&[&["serve", "--port", "0"], options].concat());
        let mut child = serve.stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok);
        let address = lines.find_map(|line| Some(line.split_once("http://")?.1.to_owned()));
        let answers = models.map(|model| {
            let mut stream = TcpStream::connect(address.as_ref()?.trim_end_matches('/')).ok()?;
            let request = format!("GET /process?tokenizer&data=Hi{model} HTTP/1.0\r\n\r\n");
            stream.write_all(request.as_bytes()).ok()?;
            let mut answer = String::new();
            stream.read_to_string(&mut answer).ok().map(|_| answer)
        });
        child.kill().unwrap();
        child.wait().unwrap();
        answers.map(Option::unwrap)
    };
    let [default, hungarian, finnish] = answers(&[], ["", "&model=Hungarian", "&model=fi"]);
    assert_mentions(&default, &[r#""model":"english""#]);
    assert_mentions(&hungarian, &[r#""model":"hu_szeged""#, "non-commercial", "Példa, Anna"]);
    assert_mentions(&finnish, &["400", "dyparse get fi_tdt"]);
    let [default, by_code, english] = answers(&["--lang", "hun"], ["", "&model=hu", "&model=en"]);
    assert!([default, by_code].iter().all(|it| it.contains(r#""model":"hu_szeged""#)));
    assert_mentions(&english, &["400"]);
    assert_mentions(stderr(&user.run(&["serve", "--lang", "fi"]).code(1)), &["dyparse get fi"]);
}
