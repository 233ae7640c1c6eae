//! The model file: a zip archive with a checksum for each entry.
//!
//! `dyparse.json` gives the format, the record of the training and the names of the parts. Each
//! part is one postcard entry. `sources/` repeats the grammar and templates for people to read.
//! Entries are not compressed, so that opening is quick and a file holds no more than its size.

use std::io::{Cursor, Read, Seek, Write};
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::backend::Backend;
use super::model::{Parts, Record};
use crate::morph::Reviser;
use crate::neural::Network;
use crate::{Error, Result, Step};

/// Raise it with any change to what a part stores, and keep reading the earlier formats.
pub(super) const FORMAT: u64 = 1;
const MANIFEST: &str = "dyparse.json";
const MAX_ENTRY_BYTES: u64 = 4 << 30;

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u64,
    parts: Vec<String>,
    training: Record,
}

pub(super) fn write(parts: &Parts) -> Result<Vec<u8>> {
    let encode = || -> Result<Vec<u8>, Box<dyn std::error::Error>> {
        let mut entries = Vec::new();
        if let Some(tokenizer) = &parts.tokenizer {
            entries.push(("tokenizer".to_owned(), postcard::to_stdvec(tokenizer)?));
        }
        if !parts.clusters.is_empty() {
            entries.push(("clusters".to_owned(), postcard::to_stdvec(&parts.clusters)?));
        }
        if let Some(tagger) = &parts.tagger {
            entries.push(("tagger".to_owned(), postcard::to_stdvec(tagger)?));
        }
        if let Some(splitter) = &parts.splitter {
            entries.push(("joint".to_owned(), postcard::to_stdvec(splitter)?));
        }
        match &parts.parser {
            Some(Backend::Beam(parser)) => {
                entries.push(("beam".to_owned(), postcard::to_stdvec(parser)?))
            }
            Some(Backend::Mst(parser)) => {
                entries.push(("mst".to_owned(), postcard::to_stdvec(parser)?))
            }
            None => {}
        }
        let network = parts.network(Step::Parser);
        if let Some(network) = network {
            entries.push(("network".to_owned(), postcard::to_stdvec(network)?));
        }
        if let Some(reviser) = &parts.reviser {
            let own = Some(&reviser.network)
                .filter(|own| !network.is_some_and(|it| Arc::ptr_eq(it, own)));
            entries.push(("reviser".to_owned(), postcard::to_stdvec(&(&reviser.rules, own))?));
        }
        let names = entries.iter().map(|(name, _)| name.clone()).collect();
        let manifest = Manifest { format: FORMAT, parts: names, training: parts.record.clone() };
        entries.insert(0, (MANIFEST.to_owned(), serde_json::to_vec_pretty(&manifest)?));
        for (step, sources) in parts.sources() {
            for (index, (path, text)) in sources.files().enumerate() {
                let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
                let (number, text) = (entries.len() + index, text.as_bytes().to_vec());
                entries.push((format!("sources/{step}/{number}-{name}"), text));
            }
        }
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in entries {
            archive.start_file(name, SimpleFileOptions::DEFAULT)?;
            archive.write_all(&bytes)?;
        }
        Ok(archive.finish()?.into_inner())
    };
    encode().map_err(|cause| Error::Model(format!("the model cannot be written: {cause}")))
}

struct Archive<'a, R> {
    zip: ZipArchive<R>,
    name: &'a str,
}

fn damaged(name: &str, cause: impl std::fmt::Display) -> Error {
    Error::Model(format!("{name} is damaged, or is no dyparse model: {cause}"))
}

pub(super) fn read(input: impl Read + Seek, name: &str) -> Result<Parts> {
    let mut archive =
        Archive { zip: ZipArchive::new(input).map_err(|cause| damaged(name, cause))?, name };
    let manifest: serde_json::Value =
        serde_json::from_slice(&archive.entry(MANIFEST)?).map_err(|cause| damaged(name, cause))?;
    if let Some(format) = manifest["format"].as_u64().filter(|&format| format > FORMAT) {
        return Err(Error::Model(format!(
            "{name} has model format {format}, which is newer than this dyparse reads ({FORMAT}); upgrade dyparse"
        )));
    }
    let manifest = Manifest::deserialize(manifest).map_err(|cause| damaged(name, cause))?;
    let mut parts = Parts { record: manifest.training, ..Parts::default() };
    let (mut network, mut reviser) = (None, None);
    for part in &manifest.parts {
        match part.as_str() {
            "tokenizer" if parts.tokenizer.is_none() => parts.tokenizer = Some(archive.part(part)?),
            "clusters" if parts.clusters.is_empty() => parts.clusters = archive.part(part)?,
            "tagger" if parts.tagger.is_none() => parts.tagger = Some(archive.part(part)?),
            "joint" if parts.splitter.is_none() => parts.splitter = Some(archive.part(part)?),
            "beam" if parts.parser.is_none() => {
                parts.parser = Some(Backend::Beam(archive.part(part)?))
            }
            "mst" if parts.parser.is_none() => {
                parts.parser = Some(Backend::Mst(archive.part(part)?))
            }
            "network" if network.is_none() => network = Some(archive.part(part)?),
            "reviser" if reviser.is_none() => reviser = Some(archive.part(part)?),
            _ => return Err(damaged(name, format_args!("unexpected part {part:?}"))),
        }
    }
    connect(&mut parts, network, reviser).map_err(|cause| damaged(name, cause))?;
    // Reading an entry checks its checksum.
    let copies = archive.zip.file_names().flatten().filter(|entry| entry.starts_with("sources/"));
    for entry in copies.map(|entry| entry.to_string()).take(256).collect::<Vec<_>>() {
        archive.entry(&entry)?;
    }
    Ok(parts)
}

/// Hands out the networks. `network` is the parser's, which a reviser without its own shares.
fn connect(
    parts: &mut Parts,
    network: Option<Arc<Network>>,
    reviser: Option<(Vec<u32>, Option<Arc<Network>>)>,
) -> Result<()> {
    if let Some((rules, own)) = reviser {
        let (Some(tagger), Some(network)) = (&parts.tagger, own.or(network.clone())) else {
            return Err(Error::Model("the reviser lacks its tagger or its network".into()));
        };
        parts.reviser = Some(Reviser::new(tagger.clone(), network, rules)?);
    }
    parts.parser.as_mut().map_or(Ok(()), |parser| parser.attach(network))
}

impl<R: Read + Seek> Archive<'_, R> {
    fn entry(&mut self, entry: &str) -> Result<Vec<u8>> {
        let refuse =
            |cause: &dyn std::fmt::Display| damaged(self.name, format_args!("{entry}: {cause}"));
        let mut file = self.zip.by_name(entry).map_err(|cause| refuse(&cause))?;
        if file.size() > MAX_ENTRY_BYTES {
            return Err(refuse(&format_args!("larger than the limit of {MAX_ENTRY_BYTES} bytes")));
        }
        let mut bytes = Vec::with_capacity(file.size().min(64 << 20) as usize);
        file.read_to_end(&mut bytes).map_err(|cause| refuse(&cause))?;
        Ok(bytes)
    }

    fn part<T: DeserializeOwned>(&mut self, entry: &str) -> Result<T> {
        postcard::from_bytes(&self.entry(entry)?)
            .map_err(|_| damaged(self.name, format_args!("its {entry} part makes no sense")))
    }
}
