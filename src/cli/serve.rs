//! `dyparse serve`

use std::path::PathBuf;
use std::time::Duration;

use clap::value_parser;

use super::options::{EncoderArgs, expand_folders};
use super::progress::Progress;
use crate::annotate::thread_count;
use crate::server::{self, Catalogue, Limits, Origin, Service};

/// Serve UDPipe's REST routes and a page that draws trees
#[derive(clap::Args)]
pub struct Args {
    /// A model, a folder of them, or `english` for the built-in one; repeatable, and the first is
    /// the default [default: english, and all that `get` has installed]
    #[arg(short, long = "model", value_name = "MODEL")]
    models: Vec<PathBuf>,
    /// The model that `get` has installed for this language or treebank; repeatable, and after those of -m
    #[arg(long = "lang", value_name = "LANG")]
    languages: Vec<String>,
    #[command(flatten)]
    encoders: EncoderArgs,
    /// The address to listen on; 0.0.0.0 lets other machines in
    #[arg(long, default_value = "127.0.0.1")]
    host: String,
    /// The port; 0 takes a free one
    #[arg(long, default_value_t = 8001)]
    port: u16,
    /// The requests to annotate at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// The requests to hold at once, from their arrival until their answer is written
    #[arg(long, value_name = "N", default_value_t = 128, value_parser = value_parser!(u16).range(1..))]
    max_requests: u16,
    /// The largest body of a request
    #[arg(long, value_name = "BYTES", default_value_t = 4 << 20)]
    max_body: usize,
    /// How long a client may take to send the head of a request, to send its body, and to read the
    /// answer
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = value_parser!(u16).range(1..))]
    timeout: u16,
    /// Let the pages of this site call the server, or a proxy serve it as this site; repeatable, and
    /// `*` is any site
    #[arg(long, value_name = "ORIGIN")]
    allow_origin: Vec<Origin>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let limits = Limits {
            body: self.max_body,
            threads: thread_count(self.threads.map(usize::from))?,
            requests: self.max_requests.into(),
            timeout: Duration::from_secs(self.timeout.into()),
        };
        let (files, progress) = (expand_folders(&self.models)?, Progress::default());
        let catalogue =
            Catalogue::open(&files, &self.languages, &self.encoders.folders, &progress)?;
        let service = Service::new(catalogue, limits);
        server::serve(service, (&self.host, self.port), self.allow_origin, &progress)
    }
}
