//! `dyparse completions` and `dyparse man`

use std::path::PathBuf;

use anyhow::Context;

use super::streams;

/// Print a script that completes commands and options in a shell
#[derive(clap::Args)]
pub struct Completions {
    /// The shell
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self, mut cli: clap::Command) -> anyhow::Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut cli, "dyparse", &mut script);
        streams::print(String::from_utf8(script)?)
    }
}

/// Print a man page, or write them all into a folder
#[derive(clap::Args)]
pub struct Man {
    /// The command whose page to print [default: the overview]
    #[arg(conflicts_with = "dir")]
    command: Option<String>,
    /// Write every page into this folder
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
}

impl Man {
    pub fn run(self, cli: clap::Command) -> anyhow::Result<()> {
        let mut cli = cli.disable_help_subcommand(true);
        if let Some(dir) = &self.dir {
            let written =
                std::fs::create_dir_all(dir).and_then(|()| clap_mangen::generate_to(cli, dir));
            return written.with_context(|| dir.display().to_string());
        }
        cli.build();
        if let Some(name) = &self.command {
            let command = cli.find_subcommand(name);
            cli = command.with_context(|| format!("no command `{name}`"))?.clone();
        }
        let mut page = Vec::new();
        clap_mangen::Man::new(cli).render(&mut page)?;
        streams::print(String::from_utf8(page)?)
    }
}
