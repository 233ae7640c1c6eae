//! Downloads files, and writes into the user's cache folder. No other module reaches out to a network.

use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use crate::error::{Error, Result};
use crate::progress::Observer;

/// The folder `DYPARSE_CACHE`, or else `dyparse` in the platform's cache folder.
pub(crate) fn cache_folder() -> Result<PathBuf> {
    let chosen = std::env::var_os("DYPARSE_CACHE").filter(|it| !it.is_empty()).map(PathBuf::from);
    let folder = chosen.or_else(|| Some(dirs::cache_dir()?.join("dyparse")));
    folder.ok_or_else(|| Error::Invalid("there is no cache folder; set DYPARSE_CACHE".to_owned()))
}

/// Creates the folders of `path`, and puts there what `write` writes. The file appears whole or not at
/// all, so two runs may write it at once.
pub(crate) fn replace_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let replace = || {
        let mut file = open_replacement(path)?;
        write(&mut file)?;
        file.commit()
    };
    replace().map_err(|cause| Error::io(path.display(), cause))
}

/// Fails if [`replace_file`] could not write `path`. Call it before long work.
pub(crate) fn check_writable(path: &Path) -> Result<()> {
    open_replacement(path).map(drop).map_err(|cause| Error::io(path.display(), cause))
}

fn open_replacement(path: &Path) -> io::Result<AtomicWriteFile> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    AtomicWriteFile::open(path)
}

/// The body of a successful reply. Reading it fails if it is cut short, or stalls.
pub(crate) struct Download {
    body: Box<dyn Read>,
    length: Option<u64>,
}

impl Download {
    /// Follows redirects, and honours the variables for proxies and the system's certificates.
    #[cfg(feature = "download")]
    pub(crate) fn start(url: &str) -> Result<Self> {
        use ureq::tls::{RootCerts, TlsConfig};

        let patience = Some(std::time::Duration::from_secs(120));
        #[expect(deprecated, reason = "it builds far quicker, and only public files are fetched")]
        let cryptography = rustls::crypto::ring::default_provider();
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(cryptography.into());
        let config = ureq::Agent::config_builder()
            .tls_config(tls.build())
            .user_agent(concat!("dyparse/", env!("CARGO_PKG_VERSION")))
            .timeout_resolve(patience)
            .timeout_connect(patience)
            .timeout_per_read(patience);
        let reply = config.build().new_agent().get(url).call();
        let body = reply.map_err(|cause| Error::io(url, cause.into_io()))?.into_body();
        Ok(Self { length: body.content_length(), body: Box::new(body.into_reader()) })
    }

    #[cfg(not(feature = "download"))]
    pub(crate) fn start(url: &str) -> Result<Self> {
        Err(Error::io(url, io::Error::other("dyparse was built without the feature `download`")))
    }

    /// The body as a stream that reports its progress, and fails if it has more than `most` bytes.
    ///
    /// A cancelled read fails with an error of I/O, so the caller polls `observer` afterwards.
    pub(crate) fn observed(self, most: u64, observer: &dyn Observer) -> impl Read {
        ObservedDownload { download: self, done: 0, most, observer }
    }

    /// Writes the body to `path`, unless it has more than `most` bytes.
    pub(crate) fn save(self, path: &Path, most: u64, observer: &dyn Observer) -> Result<()> {
        let mut body = BufReader::with_capacity(1 << 16, self.observed(most, observer));
        let result = replace_file(path, |file| io::copy(&mut body, file).map(drop));
        observer.poll().and(result)
    }
}

struct ObservedDownload<'a> {
    download: Download,
    done: u64,
    most: u64,
    observer: &'a dyn Observer,
}

impl Read for ObservedDownload<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.download.length.unwrap_or(0);
        if self.done.max(length) > self.most {
            return Err(io::Error::other(format!("the limit is {} MiB", self.most >> 20)));
        }
        let read = self.download.read(buffer).map_err(|cause| {
            io::Error::other(format!("the download stopped after {} bytes: {cause}", self.done))
        })?;
        self.done += read as u64;
        let total = if read == 0 { self.done } else { length };
        let progress = self.observer.advance("download", self.done as usize, total as usize);
        progress.map(|()| read).map_err(io::Error::other)
    }
}

impl Read for Download {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.body.read(buffer)
    }
}
