//! Downloads encoders from the Hugging Face Hub, and keeps them in the user's cache folder.

use std::io::Read;
use std::path::PathBuf;

use super::files::FILES;
use crate::download::{Download, cache_folder, replace_file};
use crate::error::{Error, Result};
use crate::progress::Observer;

const ENDPOINT: &str = "https://huggingface.co";
const MAX_REPLY_BYTES: u64 = 16 << 20;

/// The name of a model on the Hub. It can be part of a URL or a path without leaving the host or the folder.
#[derive(Clone, Copy)]
pub(super) struct Repository<'a>(&'a str);

/// Whether `text` is the hash of a Git commit, and so names files that never change.
pub(super) fn is_commit(text: &str) -> bool {
    text.len() == 40 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

/// Only the user chooses the host. Nothing in a model file goes into this.
fn endpoint() -> String {
    let chosen = std::env::var("HF_ENDPOINT").ok().filter(|url| !url.is_empty());
    chosen.as_deref().unwrap_or(ENDPOINT).trim_end_matches('/').to_owned()
}

impl<'a> Repository<'a> {
    /// Accepts `NAME` and `OWNER/NAME`, with the characters that the Hub allows.
    pub(super) fn new(name: &'a str) -> Option<Self> {
        let is_letter = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let is_part = |part: &str| {
            part.len() <= 96
                && part.starts_with(is_letter)
                && part.ends_with(is_letter)
                && part.chars().all(|c| is_letter(c) || matches!(c, '-' | '.'))
                && !part.contains("..")
                && !part.contains("--")
        };
        name.splitn(2, '/').all(is_part).then_some(Self(name))
    }

    fn folder(self) -> Result<PathBuf> {
        Ok(cache_folder()?.join("encoders").join(self.0.replace('/', "--")))
    }

    /// The commit of the main branch. It is asked for once, so later trainings need no network.
    pub(super) fn main_commit(self) -> Result<String> {
        #[derive(serde::Deserialize)]
        struct Reply {
            sha: String,
        }
        let path = self.folder()?.join("main");
        if let Some(commit) = std::fs::read_to_string(&path).ok().filter(|it| is_commit(it)) {
            return Ok(commit);
        }
        let url = format!("{}/api/models/{}/revision/main", endpoint(), self.0);
        let body = Download::start(&url)?.take(MAX_REPLY_BYTES);
        let reply = serde_json::from_reader(std::io::BufReader::new(body));
        let commit = reply.ok().map(|Reply { sha }| sha).filter(|sha| is_commit(sha));
        let commit = commit.ok_or_else(|| Error::Invalid(format!("{url} names no commit")))?;
        replace_file(&path, |file| file.write_all(commit.as_bytes()))?;
        Ok(commit)
    }

    /// The folder with the encoder's files at `commit`. It downloads those that are not there yet.
    pub(super) fn fetch(self, commit: &str, observer: &dyn Observer) -> Result<PathBuf> {
        let folder = self.folder()?.join(commit);
        let missing = Vec::from_iter(FILES.iter().filter(|(name, _)| !folder.join(name).is_file()));
        if !missing.is_empty() {
            observer.note(format!("downloading the encoder {} to {}", self.0, folder.display()));
        }
        for &(name, most) in missing {
            let url = format!("{}/{}/resolve/{commit}/{name}", endpoint(), self.0);
            Download::start(&url)?.save(&folder.join(name), most, observer)?;
        }
        Ok(folder)
    }
}
