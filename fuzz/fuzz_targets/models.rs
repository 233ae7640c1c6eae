//! Forged models. The input is a list of edits to one part of a small model, and the archive is
//! written anew, so that its checksums fit and the part's own validation is what is tried.

use std::io::{Cursor, Read, Write};
use std::path::Path;
use std::sync::LazyLock;

use dyparse::{Annotator, Config, Model, ParseOptions, Silent, Trainer, parse_conllu};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

const TEXT: &str = "The baker's bread, 12 loaves, isn't warm. Is it?";
const SMALL: &str = r#"
epochs = 1
sample = 4
tagger_features.text = "w(0).form\nupos: w(-1).upos\nlemma: lemma.edit"
tagger.jackknife_folds = 2
tokenizer.gru_size = 2
neural = { embedding = 4, characters = 4, layers = 1, size = 4, hidden = 4 }
"#;
const KINDS: [(&str, &[&str]); 7] = [
    ("beam", &["features=minimal", "joint_segmentation=true"]),
    ("mst", &["only=['tokenizer', 'parser']", "backend=mst", "tokenizer.kind=gru"]),
    ("biaffine", &["preset=accurate"]),
    ("charjoin", &["only=['parser']", "features=px", "grammar=arc-eager"]),
    ("udpipe", &["only=['parser']", "features=udpipe", "grammar=arc-standard"]),
    ("dyalog", &["only=['parser']", "features=minimal", "grammar=dyalog"]),
    ("graph", &["only=['tagger', 'parser']", "grammar=joint-tags", "graph_grammar=enhanced"]),
];

type Entries = Vec<(String, Vec<u8>)>;

static MODELS: LazyLock<Vec<Entries>> =
    LazyLock::new(|| KINDS.iter().map(|(name, own)| unpack(&trained(name, own))).collect());

pub static LINEAR: LazyLock<Model> =
    LazyLock::new(|| Model::from_bytes(&pack(&MODELS[0])).unwrap());

/// Trains the models before any input is timed.
pub fn prepare() {
    LazyLock::force(&LINEAR);
}

/// The file is kept, as the fuzzer starts a new process after each finding.
fn trained(name: &str, settings: &[&str]) -> Vec<u8> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("target/{name}.dyp"));
    if !path.exists() {
        let mut config = Config::from_toml(SMALL).unwrap();
        for setting in settings {
            config.assign(setting).unwrap();
        }
        let treebank = match name {
            "graph" => include_str!("../../tests/fixtures/graphs.conllu"),
            _ => include_str!("../../data/sample-test.conllu"),
        };
        let treebank = parse_conllu(treebank).unwrap();
        Trainer::new(config, treebank).threads(1).train(&Silent).unwrap().save(&path).unwrap();
    }
    std::fs::read(path).unwrap()
}

fn unpack(model: &[u8]) -> Entries {
    let mut archive = ZipArchive::new(Cursor::new(model)).unwrap();
    let entries = (0..archive.len()).map(|index| {
        let (mut entry, mut contents) = (archive.by_index(index).unwrap(), Vec::new());
        entry.read_to_end(&mut contents).unwrap();
        (entry.name().unwrap().to_string(), contents)
    });
    entries.filter(|(name, _)| !name.starts_with("sources/")).collect()
}

fn pack(entries: &Entries) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in entries {
        archive.start_file(name, SimpleFileOptions::DEFAULT).unwrap();
        archive.write_all(contents).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// An edit is five bytes: what to do, a place, and a value.
fn edit(contents: &mut Vec<u8>, edits: &[u8]) {
    for &[action, low, middle, high, value] in edits.as_chunks().0 {
        let place = u32::from_le_bytes([low, middle, high, 0]) as usize % contents.len();
        match action % 4 {
            0 => contents[place] = value,
            1 => contents[place] ^= 1 << (value % 8),
            // These make a small number in postcard's encoding a large one.
            2 => drop(contents.splice(place..place, vec![0xff; 1 + usize::from(value % 9)])),
            // A large weight, both as a byte and in half precision.
            _ => contents[place..].iter_mut().take(value.into()).for_each(|byte| *byte = 0x7b),
        }
    }
}

/// The first byte picks the model, and the second its part, or else the archive as a whole.
pub fn forged(input: &[u8]) -> dyparse::Result<()> {
    let [model, part, edits @ ..] = input else { return Ok(()) };
    let mut entries = MODELS[usize::from(*model) % MODELS.len()].clone();
    let part = usize::from(*part) % (entries.len() + 1);
    let bytes = if let Some((_, contents)) = entries.get_mut(part) {
        edit(contents, edits);
        pack(&entries)
    } else {
        let mut bytes = pack(&entries);
        edit(&mut bytes, edits);
        bytes
    };
    let model = Model::from_bytes(&bytes)?;
    model.to_string();
    let annotator = Annotator::new(&model, ParseOptions::default())?;
    for sentence in &mut crate::SAMPLE.clone() {
        annotator.annotate(sentence)?;
    }
    annotator.parse(TEXT).map(drop)
}
