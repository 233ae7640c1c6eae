//! `dyparse distill`

use std::path::PathBuf;

use anyhow::Result;
use dyparse::io::Content;
use dyparse::{Error, Model};

use super::outputs::Output;
use super::progress::Progress;
use super::train::TrainingArgs;

/// Let a teacher label plain text, and train a student on that and on a treebank
#[derive(clap::Args)]
#[command(mut_arg("text", |text| text.required(true).help("Plain text for the teacher to label; repeatable")))]
pub struct Args {
    /// The model that labels the text, or `english`
    #[arg(long, value_name = "MODEL")]
    teacher: PathBuf,
    /// The folder of the teacher's pretrained encoder [default: the one that it names]
    #[arg(long, value_name = "FOLDER")]
    teacher_encoder: Option<PathBuf>,
    /// The CoNLL-U file that keeps the teacher's output; a later run adds only what it lacks
    #[arg(long, value_name = "FILE")]
    keep: PathBuf,
    #[command(flatten)]
    training: TrainingArgs,
    /// The student's model file, which is replaced only on success
    #[arg(short, long = "out", value_name = "MODEL")]
    out: PathBuf,
}

impl Args {
    pub fn run(self) -> Result<()> {
        // Labelling can take hours, so a mistake in the output or in the student's settings has to show first.
        let create_output = || Output::create(&self.out, Content::Model);
        create_output()?;
        let (mut trainer, teacher) = (self.training.trainer()?, Model::open(&self.teacher)?);
        trainer.check_student(&teacher)?;
        let progress = Progress::default();
        let label = || {
            if let Some(folder) = &self.teacher_encoder {
                Model::load_encoders([&teacher], std::slice::from_ref(folder), &progress)?;
            }
            teacher.label(&trainer.config.text, &self.keep, trainer.threads, &progress)
        };
        label().map_err(|error| match error {
            Error::Option { name: "encoder", problem } => Error::option("teacher_encoder", problem),
            other => other,
        })?;
        // Only now that the labelled file exists can the output be told apart from it.
        let mut output = create_output()?;
        drop(teacher);
        trainer.config.model_labelled.push(self.keep.clone());
        output.write_model(&trainer.train(&progress)?)?;
        output.commit()
    }
}
