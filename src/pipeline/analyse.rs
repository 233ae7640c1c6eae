//! Tags and parses one sentence. Every entry point comes through here, so all of them apply all options.

use super::Annotator;
use super::backend::{Backend, keep_given};
use super::findings::Findings;
use super::model::Parts;
use super::pool::Worker;
use super::tagset::Unknown;
use crate::corpus::Sentence;
use crate::corpus::limits::MAX_SENTENCE_WORDS;
use crate::error::Result;
use crate::neural::Analysis;
use crate::parser::beam;
use crate::parser::beam::Scorer;
use crate::parser::mst::{self, Ballot};
use crate::progress::Observer;
use crate::tagger::Revision;

impl Annotator {
    /// Tags and parses a sentence. It returns the further trees, if the options ask for any.
    ///
    /// With a `scorer`, the annotator must have one parser, and that with the beam back end.
    pub(super) fn analyse(
        &self,
        sentence: &mut Sentence,
        scorer: Option<&mut dyn Scorer>,
        worker: &mut Worker,
        observer: &dyn Observer,
    ) -> Result<(Vec<Sentence>, Findings)> {
        observer.poll()?;
        let mut findings = Findings::of(sentence);
        if sentence.words.is_empty() {
            return Ok((Vec::new(), findings));
        }
        let is_untagged = |sentence: &Sentence| {
            let mut words = sentence.words.iter();
            words.all(|word| word.upos == "_" && word.xpos == "_" && word.feats == "_")
        };
        let has_own_tags = self.tagger().is_some() && (self.options.retag || is_untagged(sentence));
        let (mut known, revision) = self.check_and_tag(sentence, worker, observer)?;
        self.drop_outdated(sentence, &mut findings);
        if let Some(note) = self.models.iter().find_map(|model| model.0.back_off.as_ref()) {
            sentence.set_comment("back_off", note);
        }
        let (request, mut further) = (self.request(), Vec::new());
        let mut fit = |parts: &Parts, sentence: &mut Sentence, worker: &mut Worker| {
            let is_own = self.first_tagger().is_some_and(|(_, first)| std::ptr::eq(first, parts));
            parts.clusters.assign(sentence);
            if has_own_tags && is_own {
                return None;
            }
            self.replace_unknown_tags(parts, sentence, &mut findings, worker)
        };
        match self.parser_parts().collect::<Vec<_>>()[..] {
            [] => {}
            [parts] => {
                let given = fit(parts, sentence, worker);
                let known = known.filter(|_| given.is_none());
                further = self.run_parser(parts, sentence, known, scorer, worker, observer)?;
                for tree in further.iter_mut().chain([&mut *sentence]) {
                    given.iter().for_each(|given| given.apply(tree));
                }
            }
            ref several => {
                let mut ballots = Vec::new();
                for (index, (parts, parser)) in several.iter().zip(self.parsers()).enumerate() {
                    let mut parsed = sentence.clone();
                    let given = fit(parts, &mut parsed, worker);
                    let known = known.take().filter(|_| given.is_none());
                    parser.parse(
                        &mut parsed,
                        &request,
                        known,
                        &mut worker.parsers[index],
                        observer,
                    )?;
                    ballots.push(Ballot::of(&parsed, 1.0));
                }
                mst::vote(sentence, &ballots, self.options.keep_arcs);
            }
        }
        further.iter_mut().chain([sentence]).for_each(|tree| revision.apply(tree));
        Ok((further, findings))
    }

    /// Runs the only parser, and returns its further trees.
    fn run_parser(
        &self,
        parts: &Parts,
        sentence: &mut Sentence,
        known: Option<Analysis>,
        scorer: Option<&mut dyn Scorer>,
        worker: &mut Worker,
        observer: &dyn Observer,
    ) -> Result<Vec<Sentence>> {
        let worker = &mut worker.parsers[0];
        match (&parts.parser, scorer) {
            (Some(Backend::Beam(parser)), Some(scorer)) => {
                let mut parsed = sentence.clone();
                parser.parse_with(&mut parsed, &self.request(), scorer, observer)?;
                if self.options.keep_arcs {
                    keep_given(sentence, &parsed);
                } else {
                    *sentence = parsed;
                }
                if self.options.confidence {
                    parser.rate(std::iter::once(sentence), &mut worker.beam, observer)?;
                }
            }
            (Some(Backend::Beam(parser)), None) if self.options.reads_forest().is_some() => {
                return self.read_forest(parser, sentence, &mut worker.beam, observer);
            }
            (Some(parser), _) => {
                parser.parse(sentence, &self.request(), known, worker, observer)?
            }
            (None, _) => {}
        }
        Ok(Vec::new())
    }

    /// The first tagger of any model, whether or not it runs as a step, and its model.
    pub(super) fn first_tagger(&self) -> Option<(&crate::tagger::Tagger, &Parts)> {
        self.models.iter().find_map(|model| Some((model.0.tagger.as_ref()?, &*model.0)))
    }

    /// Runs the linear tagger. Like each step, it reads the clusters of its own model.
    pub(super) fn tag(&self, sentence: &mut Sentence, worker: &mut Worker) {
        if let Some((tagger, parts)) = self.tagger().and(self.first_tagger()) {
            parts.clusters.assign(sentence);
            tagger.annotate(sentence, self.options.retag, &mut worker.tagger);
        }
    }

    /// Checks and tags a sentence. It returns what the tagger's network, if it has one, makes of it.
    pub(super) fn check_and_tag(
        &self,
        sentence: &mut Sentence,
        worker: &mut Worker,
        observer: &dyn Observer,
    ) -> Result<(Option<Analysis>, Revision)> {
        if sentence.words.len() > MAX_SENTENCE_WORDS {
            return Err(
                sentence.error(0, format_args!("a sentence may have {MAX_SENTENCE_WORDS} words"))
            );
        } else if self.options.keep_arcs {
            sentence.check_tree(true)?;
        }
        let parts = self.tagger().and(self.first_tagger()).map(|(_, parts)| parts);
        let Some((parts, reviser)) = parts.and_then(|it| Some((it, it.reviser.as_ref()?))) else {
            self.tag(sentence, worker);
            return Ok((None, Revision::default()));
        };
        parts.clusters.assign(sentence);
        reviser.annotate(sentence, self.options.retag, &mut worker.tagger, observer)
    }

    /// Gives `sentence` tags that the parser of `parts` knows, if it has others and a tagger is there.
    /// It then returns what puts the given columns back.
    pub(super) fn replace_unknown_tags(
        &self,
        parts: &Parts,
        sentence: &mut Sentence,
        findings: &mut Findings,
        worker: &mut Worker,
    ) -> Option<Revision> {
        let parser = parts.parser.as_ref()?;
        let unknown = Unknown::find(parser, parts.tagset.as_ref(), &sentence.words)?;
        let own = parts.tagger.as_ref().map(|tagger| (tagger, parts));
        let Some((tagger, source)) = own.or(self.first_tagger()) else {
            let (column, indices) = unknown.in_main_column(parser, sentence.words.len());
            findings.note_untagged(sentence, column, &indices);
            return None;
        };
        findings.replaced_tags = true;
        source.clusters.assign(sentence);
        let given = unknown.replace(sentence, tagger, &mut worker.tagger);
        parts.clusters.assign(sentence);
        Some(given)
    }

    /// Removes what describes the sentence's old tree, if that is about to be replaced.
    fn drop_outdated(&self, sentence: &mut Sentence, findings: &mut Findings) {
        let (options, parses) = (&self.options, self.parsers().next().is_some());
        let is_replaced = parses && !options.keep_arcs;
        if options.drop_enhanced || is_replaced && !options.keep_enhanced {
            findings.dropped_enhanced = !options.drop_enhanced && sentence.has_enhanced();
            sentence.drop_enhanced();
        }
        let had_tree = sentence.words.iter().any(|word| word.head.is_some());
        let mut has_new_arc = false;
        for word in sentence.words.iter_mut().filter(|_| had_tree) {
            if is_replaced || parses && word.head.is_none() {
                has_new_arc = true;
                if word.confidence().is_some_and(|value| (0.0..=1.0).contains(&value)) {
                    word.set_misc_field("Confidence", None);
                }
            }
        }
        if has_new_arc {
            // A corpus can have a `rank` or a `score` of its own. K-best output has both, as numbers.
            let is_number = |key| sentence.comment(key).is_some_and(|it| it.parse::<f64>().is_ok());
            if is_number("rank") && is_number("score") {
                sentence.remove_comment("rank");
                sentence.remove_comment("score");
            }
            sentence.remove_comment("back_off");
        }
    }

    pub(super) fn request(&self) -> beam::Request {
        let super::ParseOptions { beam, threshold, no_merge, keep_arcs, .. } = self.options;
        beam::Request { width: beam, threshold, merge: no_merge.then_some(false), keep_arcs }
    }
}
