//! Samples of treebanks: for models of many languages, and to enrich a small treebank.

use hashbrown::HashSet;

use super::data;
use crate::corpus::Sentence;
use crate::corpus::ud::label_type;
use crate::progress::Observer;
use crate::random::Random;

/// Keeps at most `most` sentences of each file, chosen by `seed` and in their order.
pub(super) fn sample_files(sentences: &mut Vec<Sentence>, most: usize, seed: u64) {
    let (mut random, mut kept) = (Random::new(seed), Vec::new());
    for file in sentences.chunk_by(|a, b| a.file == b.file) {
        let start = kept.len();
        kept.extend((0..file.len()).map(|index| index < most));
        random.shuffle(&mut kept[start..]);
    }
    let mut kept = kept.into_iter();
    sentences.retain(|_| kept.next() == Some(true));
}

/// Draws about `ratio` times the words of `main` from the `others`, in equal shares. What a small
/// treebank cannot supply is shared among the larger ones. Each drawn sentence gets the number of its
/// treebank, and its labels lose the subtypes that `main` lacks.
pub(super) fn draw(
    main: &[Sentence],
    others: Vec<Vec<Sentence>>,
    ratio: f64,
    seed: u64,
    observer: &dyn Observer,
) -> Vec<Sentence> {
    let words = |sentences: &[Sentence]| data::words(sentences).count();
    let labels: HashSet<&str> = data::words(main).map(|word| word.deprel()).collect();
    let (mut random, mut drawn) = (Random::new(seed), Vec::new());
    let mut wanted = (ratio * words(main) as f64) as usize;
    let mut others: Vec<_> = others.into_iter().zip(1..).collect();
    others.sort_by_cached_key(|(treebank, _)| std::cmp::Reverse(words(treebank)));
    while let Some((mut treebank, number)) = others.pop() {
        let (share, mut taken) = (wanted / (others.len() + 1), 0);
        let files = data::files(&treebank);
        random.shuffle(&mut treebank);
        while let Some(mut sentence) = treebank.pop().filter(|_| taken < share) {
            taken += sentence.words.len();
            sentence.treebank = number;
            for word in sentence.words.iter_mut().filter(|word| !labels.contains(word.deprel())) {
                word.deprel.truncate(label_type(&word.deprel).len());
            }
            drawn.push(sentence);
        }
        observer.note(format!("parser: {taken} words are drawn from {files}"));
        wanted = wanted.saturating_sub(taken);
    }
    drawn
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::progress::Silent;

    fn treebank(file: &str, sentences: usize, label: &str) -> Vec<Sentence> {
        let mut sentence = Sentence { file: file.into(), ..Sentence::from_forms(["w"]) };
        sentence.words[0].set_deprel(label);
        (0..sentences).map(|line| Sentence { line, ..sentence.clone() }).collect()
    }

    #[test]
    fn a_small_treebank_leaves_its_share_to_the_others() {
        let others = vec![treebank("a", 500, "obl:tmod"), treebank("b", 30, "obl:agent")];
        let drawn = draw(&treebank("main", 100, "obl:agent"), others, 2.0, 1, &Silent);
        let count = |number, label| {
            drawn.iter().filter(|s| s.treebank == number && s.words[0].deprel == label).count()
        };
        assert_eq!((count(1, "obl"), count(2, "obl:agent"), drawn.len()), (170, 30, 200));
    }

    #[test]
    fn each_file_is_sampled_apart() {
        let mut sentences = [treebank("a", 50, "x"), treebank("b", 4, "x")].concat();
        sample_files(&mut sentences, 10, 1);
        let sizes: Vec<_> = sentences.chunk_by(|a, b| a.file == b.file).map(<[_]>::len).collect();
        assert_eq!(sizes, [10, 4]);
        assert!(
            sentences[9].line > 9 && sentences[..10].is_sorted_by_key(|sentence| sentence.line)
        );
    }
}
