//! `dyparse distill`, and students that learn from model-labelled data.

use std::fs;
use std::sync::LazyLock;

use dyparse::{Metric, Model, Sentence, Silent, evaluate, parse_conllu, read_conllu};

use crate::common::{SAMPLE_TEST, SAMPLE_TRAIN, assert_mentions};
use crate::scratch::{Scratch, parse, refusal, remarks, run};

/// A teacher that knows the whole sample, its text, and a treebank of only the first four sentences.
struct Setup {
    scratch: Scratch,
    teacher: String,
    text: String,
    treebank: String,
}

static SETUP: LazyLock<Setup> = LazyLock::new(|| {
    let (scratch, all) = (Scratch::new(), fs::read_to_string(SAMPLE_TRAIN).unwrap());
    let teacher = scratch.path("teacher.dyp");
    run(&["train", SAMPLE_TRAIN, "--dev", SAMPLE_TEST, "-o", &teacher]);
    let texts = Vec::from_iter(parse_conllu(&all).unwrap().iter().map(Sentence::text));
    let text = scratch.write("text.txt", texts.join("\n\n") + "\n\nShe wrote to anna@example.org.");
    let treebank =
        scratch.write("few.conllu", String::from_iter(all.split_inclusive("\n\n").take(4)));
    Setup { scratch, teacher, text, treebank }
});

fn distill<'a>(keep: &'a str, student: &'a str) -> Vec<&'a str> {
    let Setup { teacher, text, treebank, .. } = &*SETUP;
    vec!["distill", treebank, "--teacher", teacher, "--text", text, "--keep", keep, "-o", student]
}

fn las(model: &str) -> f64 {
    let parsed = parse(&["-m", model, "--retag", SAMPLE_TEST]);
    evaluate(&read_conllu(SAMPLE_TEST, &Silent).unwrap(), &parsed).unwrap().score(Metric::Las).f1()
}

#[test]
fn a_student_of_any_kind_gains_from_the_teacher() {
    let Setup { scratch, treebank, .. } = &*SETUP;
    let [keep, alone, student] =
        &["kept.conllu", "alone.dyp", "student.dyp"].map(|it| scratch.path(it));
    let small =
        "neural = { epochs = 12, embedding = 24, characters = 8, size = 16, compact = true }";
    let accurate = ["--preset", "accurate", "--set", small, "--set", "model_labelled_passes=12"];
    for options in [&[][..], &["--preset", "fastest"], &["--backend", "mst"], &accurate] {
        run(&[&["train", treebank, "-o", alone], options].concat());
        run(&[&distill(keep, student), options].concat());
        assert!(las(student) > las(alone) + 8.0, "{options:?}: {} {}", las(student), las(alone));
    }
    assert_mentions(&run(&["info", student]), &["4 sentences", "model-labelled words"]);
    run(&["train", treebank, "--model-labelled", keep, "-o", student]);
    assert!(fs::read_to_string(keep).unwrap().contains("anna@example"));
    assert!(!String::from_utf8_lossy(&fs::read(student).unwrap()).contains("anna@example"));
}

#[test]
fn a_stopped_run_goes_on_wherever_its_file_was_cut() {
    let Setup { scratch, teacher, .. } = &*SETUP;
    let paragraph = |number| format!("She saw {number} dogs.{}\n\n", " ".repeat(9000));
    let texts = [scratch.write("long.txt", String::from_iter((1..8).map(paragraph))).into()];
    let (teacher, keep) = (Model::load(teacher).unwrap(), scratch.path("resumed.conllu"));
    let label = || {
        teacher.label(&texts, keep.as_ref(), Some(2), &Silent).unwrap();
        fs::read_to_string(&keep).unwrap()
    };
    let whole = label();
    assert_eq!(
        (whole.matches("# model_labelled").count(), parse_conllu(&whole).unwrap().len()),
        (7, 7)
    );
    let marks =
        whole.match_indices("# model_labelled").flat_map(|(at, _)| at.saturating_sub(2)..at + 3);
    for end in (0..whole.len()).step_by(37).chain(marks).chain([whole.len()]) {
        fs::write(&keep, &whole[..end]).unwrap();
        assert_eq!(label(), whole, "cut at {end}");
    }
    // A correction stays, and so do the line ends of the editor that made it.
    let edited = format!("\u{feff}{}", whole.replace("\tdogs\t", "\tcats\t").replace('\n', "\r\n"));
    fs::write(&keep, &edited).unwrap();
    assert_eq!(label(), edited);
    fs::write(&keep, edited.strip_suffix("\r\n").unwrap()).unwrap();
    assert_eq!(label().matches("\tcats\t").count(), 7);
    // Sentences that a user has removed stay out, and those that a user has added stay in.
    let mut blocks = Vec::from_iter(whole.split_inclusive("\n\n"));
    blocks.remove(1);
    blocks.push("1\tYes\tyes\tINTJ\t_\t_\t0\troot\t_\t_\n\n");
    fs::write(&keep, blocks.concat()).unwrap();
    assert_eq!(label(), blocks.concat());
}

#[test]
fn no_other_file_is_changed_and_a_second_student_needs_no_labelling() {
    let Setup { scratch, text, treebank, .. } = &*SETUP;
    let [keep, student] = &["second.conllu", "second.dyp"].map(|name| scratch.path(name));
    let faulty = [&distill(keep, student)[..], &["--features", "nowhere.feat"]].concat();
    assert_mentions(&refusal(&faulty), &["nowhere.feat"]);
    assert!(!fs::exists(keep).unwrap());
    assert_mentions(&remarks(&distill(keep, student)), &["0 of 1 passages"]);
    assert_mentions(&remarks(&distill(keep, student)), &["1 of 1 passages"]);

    let mut other = distill(keep, student);
    other[3] = "english";
    let unended = &scratch.write("note.txt", "one line");
    for (command, file, cause) in [
        (other, keep, "another teacher"),
        (distill(treebank, student), treebank, "not a teacher's output"),
        (distill(text, student), text, "not a teacher's output"),
        (distill(unended, student), unended, "not a teacher's output"),
    ] {
        let before = fs::read(file).unwrap();
        assert_mentions(&refusal(&command), &[&format!("{file}:1"), cause]);
        assert_eq!(fs::read(file).unwrap(), before);
    }
    assert_mentions(&refusal(&distill(&scratch.path("kept.gz"), student)), &["a plain file"]);
    let same = &scratch.path("same");
    refusal(&distill(same, same));
    assert!(fs::read_to_string(same).unwrap().starts_with("# model_labelled"));
}

#[test]
fn a_teacher_with_other_relations_is_refused() {
    let Setup { scratch, treebank, .. } = &*SETUP;
    let renamed = fs::read_to_string(treebank).unwrap().replace("\tnsubj\t", "\tSBJ\t");
    let [keep, student] = &["third.conllu", "third.dyp"].map(|name| scratch.path(name));
    let (mut command, other) = (distill(keep, student), &scratch.write("sbj.conllu", renamed));
    command[1] = other;
    assert_mentions(&refusal(&command), &["the teacher has another scheme", "`SBJ`"]);
    let labelled =
        scratch.write("many.conllu", fs::read_to_string(SAMPLE_TRAIN).unwrap().repeat(6));
    let training = ["train", other, "--model-labelled", &labelled, "-o", student];
    assert_mentions(&refusal(&training), &["many.conllu has another scheme"]);
}
