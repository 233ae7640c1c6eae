//! The model file: a zip archive with a checksum for each entry.
//!
//! `dyparse.json` gives the format's version, facts about the training and the names of the parts. Each
//! part is one entry, which holds a type of the module [`stored`]. `joint` is the sentence splitter,
//! `network` the parser's network, and `reviser` the neural tagger, with its network unless it shares the
//! parser's. `sources/` repeats the grammar and templates for people to read. Entries are not compressed,
//! and `zip` is built without decompression, so that opening is quick and no file is a zip bomb.

use std::io::{Cursor, Read, Seek, Write};
use std::sync::Arc;

use serde::Deserialize;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::{Parts, upgrade};
use crate::error::{Error, Result};
use crate::lexicon::WordList;
use crate::neural::Network;
use crate::parser::Parser;
use crate::privacy::file_name;
use crate::stored::{self, FORMAT, Manifest, Store};
use crate::tagger::{NeuralTagger, Tagger};

const MANIFEST: &str = "dyparse.json";
const MAX_ENTRY_BYTES: u64 = 4 << 30;
/// More copies of sources than a real model has.
const MAX_SOURCES: usize = 256;

/// The result of a call into `zip`, `serde` or a part. [`read`] and [`write()`] add context to its error.
type AnyResult<T> = Result<T, Box<dyn std::error::Error>>;

pub(super) fn write(parts: &Parts) -> Result<Vec<u8>> {
    let write = || -> AnyResult<Vec<u8>> {
        let mut entries = encode_parts(parts)?;
        let names = entries.iter().map(|(name, _)| name.clone()).collect();
        let mut training = parts.record.clone();
        if parts.format == Some(1) {
            upgrade::redact_settings(&mut training)?;
        }
        let manifest = Manifest { format: FORMAT, parts: names, training };
        entries.insert(0, (MANIFEST.to_owned(), serde_json::to_vec_pretty(&manifest)?));
        for (step, sources) in parts.sources() {
            for file in sources.store().files {
                let name = format!("sources/{step}/{}-{}", entries.len(), file_name(&file.name));
                entries.push((name, file.text.into_bytes()));
            }
        }
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in entries {
            archive.start_file(name, SimpleFileOptions::DEFAULT)?;
            archive.write_all(&bytes)?;
        }
        Ok(archive.finish()?.into_inner())
    };
    write().map_err(|cause| Error::Model(format!("the model cannot be written: {cause}")))
}

/// The name and the bytes of each part that the model has.
pub(super) fn encode_parts(parts: &Parts) -> Result<Vec<(String, Vec<u8>)>> {
    let neural_tagger = |tagger: &NeuralTagger| {
        let network = parts.tagger_network.as_deref().map(Network::store);
        stored::encode(&stored::NeuralTagger { rules: tagger.rules.clone(), network })
    };
    let parser = parts.parser.as_deref();
    let entries = [
        ("tokenizer", parts.tokenizer.as_deref().map(Store::to_bytes)),
        ("clusters", (!parts.clusters.is_empty()).then(|| parts.clusters.to_bytes())),
        ("tagger", parts.tagger.as_ref().map(Store::to_bytes)),
        (
            "words",
            parts.tagger.as_ref().and_then(|tagger| tagger.attested().text).map(Store::to_bytes),
        ),
        ("orthography", parts.orthography.as_deref().map(Store::to_bytes)),
        ("joint", parts.splitter.as_deref().map(Store::to_bytes)),
        ("beam", parser.and_then(Parser::as_beam).map(Store::to_bytes)),
        ("mst", parser.and_then(Parser::as_mst).map(Store::to_bytes)),
        ("graph", parts.graph.as_deref().map(Store::to_bytes)),
        ("constraints", parts.constraints.as_deref().map(Store::to_bytes)),
        ("tagset", parts.tagset.as_deref().map(Store::to_bytes)),
        ("network", parts.parser_network.as_deref().map(Store::to_bytes)),
        ("reviser", parts.neural_tagger.as_ref().map(neural_tagger)),
    ];
    let present = entries.into_iter().filter_map(|(name, bytes)| Some((name, bytes?)));
    present.map(|(name, bytes)| Ok((name.to_owned(), bytes?))).collect()
}

/// Reads the model file that is called `name` in errors.
pub(super) fn read(input: impl Read + Seek, name: &str) -> Result<Parts> {
    let damaged = |cause: Box<dyn std::error::Error>| {
        Error::Model(format!("{name} is damaged, or is no dyparse model: {cause}"))
    };
    let mut zip = ZipArchive::new(input).map_err(|cause| damaged(cause.into()))?;
    let manifest =
        read_entry(&mut zip, MANIFEST).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
    let manifest: serde_json::Value = manifest.map_err(damaged)?;
    if let Some(format) = manifest["format"].as_u64().filter(|&format| format > FORMAT) {
        return Err(Error::Model(format!(
            "{name} has model format {format}, which is newer than this dyparse reads ({FORMAT}); upgrade dyparse"
        )));
    }
    read_parts(&mut zip, manifest).map_err(damaged)
}

fn read_parts(zip: &mut ZipArchive<impl Read + Seek>, json: serde_json::Value) -> AnyResult<Parts> {
    let Manifest { format, parts: mut names, training } = Manifest::deserialize(json)?;
    let mut parts = Parts { record: training, format: Some(format), ..Parts::default() };
    // The neural tagger is restored last, because it is checked against the tagger and the networks.
    names.sort_by_key(|name| name == "reviser");
    // The tagger's templates are compiled as it is restored, and some of them need the words of plain text.
    let words =
        names.extract_if(.., |name| name == "words").last().map(|name| read_entry(zip, &name));
    let words =
        words.transpose()?.map(|bytes| WordList::from_bytes(&bytes)).transpose()?.map(Arc::new);
    for name in &names {
        let bytes = read_entry(zip, name)?;
        let bytes = if format == 1 { upgrade::upgrade_part(name, bytes) } else { Ok(bytes) };
        let restored =
            bytes.and_then(|bytes| restore_part(&mut parts, name, &bytes, words.as_ref()));
        restored.map_err(|cause| format!("part {name:?}: {cause}"))?;
    }
    if parts.parser.as_ref().is_some_and(|parser| !parser.fits(parts.parser_network.as_deref())) {
        return Err("the parser and its network do not fit together".into());
    }
    if parts
        .parser
        .as_ref()
        .and_then(|parser| parser.as_beam())
        .is_some_and(|parser| parser.is_graph())
    {
        return Err("the parser's grammar builds no trees".into());
    }
    upgrade::add_tagset(&mut parts);
    // Nothing uses the copies of the sources. They are read so that their checksums reveal any damage.
    let copies = zip.file_names().flatten().filter(|name| name.starts_with("sources/"));
    for name in copies.map(|name| name.to_string()).take(MAX_SOURCES).collect::<Vec<_>>() {
        read_entry(zip, &name)?;
    }
    Ok(parts)
}

/// Adds the part with this `name` to `parts`.
fn restore_part(
    parts: &mut Parts,
    name: &str,
    bytes: &[u8],
    words: Option<&Arc<WordList>>,
) -> Result<()> {
    fn shared<T: Store>(bytes: &[u8]) -> Result<Arc<T>> {
        T::from_bytes(bytes).map(Arc::new)
    }
    match name {
        "tokenizer" if parts.tokenizer.is_none() => parts.tokenizer = Some(shared(bytes)?),
        "joint" if parts.splitter.is_none() => parts.splitter = Some(shared(bytes)?),
        "clusters" if parts.clusters.is_empty() => parts.clusters = shared(bytes)?,
        "tagger" if parts.tagger.is_none() => {
            parts.tagger = Some(Tagger::restore_with(stored::decode(bytes)?, words.cloned())?);
        }
        "orthography" if parts.orthography.is_none() => parts.orthography = Some(shared(bytes)?),
        "beam" if parts.parser.is_none() => {
            parts.parser = Some(Parser::Beam(Box::new(Store::from_bytes(bytes)?)).into());
        }
        "mst" if parts.parser.is_none() => {
            parts.parser = Some(Parser::Mst(Box::new(Store::from_bytes(bytes)?)).into());
        }
        "graph" if parts.graph.is_none() => parts.graph = Some(shared(bytes)?),
        "constraints" if parts.constraints.is_none() => parts.constraints = Some(shared(bytes)?),
        "tagset" if parts.tagset.is_none() => parts.tagset = Some(shared(bytes)?),
        "network" if parts.parser_network.is_none() => parts.parser_network = Some(shared(bytes)?),
        "reviser" if parts.neural_tagger.is_none() => {
            let stored::NeuralTagger { rules, network } = stored::decode(bytes)?;
            parts.tagger_network = Option::<Network>::restore(network)?.map(Arc::new);
            let network = parts.tagger_network.as_ref().or(parts.parser_network.as_ref());
            let (Some(tagger), Some(network)) = (parts.tagger.clone(), network) else {
                return Err(Error::Model("it lacks its tagger or its network".into()));
            };
            parts.neural_tagger = Some(NeuralTagger::restore(tagger, rules, network)?);
        }
        _ => return Err(Error::Model("it is unknown, or listed twice".to_owned())),
    }
    Ok(())
}

fn read_entry(zip: &mut ZipArchive<impl Read + Seek>, name: &str) -> AnyResult<Vec<u8>> {
    let mut file = zip.by_name(name).map_err(|cause| format!("{name}: {cause}"))?;
    if file.size() > MAX_ENTRY_BYTES {
        return Err(format!("{name}: larger than the limit of {MAX_ENTRY_BYTES} bytes").into());
    }
    // The declared size may be forged, so not all of it is reserved.
    let mut bytes = Vec::with_capacity(file.size().min(64 << 20) as usize);
    file.read_to_end(&mut bytes).map_err(|cause| format!("{name}: {cause}"))?;
    Ok(bytes)
}
