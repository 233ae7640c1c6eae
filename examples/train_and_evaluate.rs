//! Trains a parser with templates that are given as a string, and scores it. It also shows how to
//! locate a mistake in such templates, as an editor would.
//!
//! Run it in a checkout with `cargo run --release --example train_and_evaluate`.

use dyparse::{
    Annotator, Config, Error, Event, Metric, Model, Observer, ParseOptions, Program, Silent,
    Trainer, read_conllu,
};

/// Prints the score of each epoch.
struct Log;

impl Observer for Log {
    fn event(&self, event: Event<'_>) {
        if let Event::Epoch { step, epoch, metric, score, .. } = event {
            println!("{step}, epoch {epoch}: {metric} {score:.2}");
        }
    }
}

fn train(templates: &str) -> dyparse::Result<Model> {
    let mut config = Config::default();
    config.set("only", ["parser"])?.set("epochs", 3)?.set("features", Program::text(templates))?;
    Trainer::new(config, read_conllu("data/sample-train.conllu", &Silent)?).train(&Log)
}

fn main() -> dyparse::Result<()> {
    if let Err(Error::Source(mistake)) = train("include \"minimal\"\ns0.upos + b0.sufix(2)")
        && let Some(span) = &mistake.span
    {
        println!("line {}, column {}: {}", span.line, span.column, mistake.message);
    }

    let model = train("include \"minimal\"\ns0.upos + b0.suffix(2)")?;
    let test = read_conllu("data/sample-test.conllu", &Silent)?;
    let scores = Annotator::new(&model, ParseOptions::default())?.evaluate(&test)?;
    println!("test LAS {:.2}", scores.score(Metric::Las).f1());
    Ok(())
}
