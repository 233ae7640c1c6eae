//! The three files of an encoder, and their checksum.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::corpus::check_input;
use crate::error::{Error, Result};

pub(super) const CONFIG: &str = "config.json";
pub(super) const TOKENIZER: &str = "tokenizer.json";
pub(super) const WEIGHTS: &str = "model.safetensors";
/// Each file with the most bytes that it may have. The weights of XLM-R large take 2.2 GB.
pub(super) const FILES: [(&str, u64); 3] =
    [(CONFIG, 1 << 20), (TOKENIZER, 256 << 20), (WEIGHTS, 4 << 30)];

/// The contents of an encoder's folder. They are read once, so what is checked is also what is loaded.
pub(super) struct EncoderFiles {
    pub(super) folder: PathBuf,
    pub(super) config: Vec<u8>,
    pub(super) tokenizer: Vec<u8>,
    pub(super) weights: Vec<u8>,
    /// The SHA-256 of the three files' own SHA-256 digests, in hexadecimal.
    pub(super) checksum: String,
}

impl EncoderFiles {
    pub(super) fn check_folder(folder: &Path) -> Result<()> {
        if let Some((name, _)) = FILES.iter().find(|(name, _)| !folder.join(name).is_file()) {
            return Err(Error::Invalid(format!(
                "{} holds no {name}; an encoder is a folder with {CONFIG}, {TOKENIZER} and {WEIGHTS}",
                folder.display()
            )));
        }
        Ok(())
    }

    pub(super) fn read(folder: &Path) -> Result<Self> {
        Self::check_folder(folder)?;
        let [config, tokenizer, weights] = FILES.map(|(name, most)| read(&folder.join(name), most));
        let (config, tokenizer, weights) = (config?, tokenizer?, weights?);
        let digests = [&config, &tokenizer, &weights].map(Sha256::digest).concat();
        let checksum = Sha256::digest(digests).iter().map(|byte| format!("{byte:02x}")).collect();
        Ok(Self { folder: folder.to_owned(), config, tokenizer, weights, checksum })
    }

    /// The error for a fault in the file `name`.
    pub(super) fn fault(&self, name: &str, cause: impl std::fmt::Display) -> Error {
        Error::Invalid(format!("{}: {cause}", self.folder.join(name).display()))
    }
}

fn read(path: &Path, most: u64) -> Result<Vec<u8>> {
    check_input(path)?;
    let read = || {
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        if file.metadata()?.len() > most {
            return Err(std::io::Error::other(format!("the limit is {} MiB", most >> 20)));
        }
        file.read_to_end(&mut bytes).map(|_| bytes)
    };
    read().map_err(|cause| Error::io(path.display(), cause))
}
