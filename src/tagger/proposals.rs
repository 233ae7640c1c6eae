//! Gives doubtful words their next best tags too, for a parser that chooses among them.

use super::decode::LosingTag;
use super::trained::Tagger;
use super::worker::Worker;
use crate::corpus::{BLANK, Candidate, MAX_CANDIDATES, Sentence, Word};
use crate::lexicon::Clusters;

/// A tag that trails the best by more updates than this is no candidate.
const MAX_COST: f32 = 30.0;

impl Tagger {
    /// Does what [`Self::annotate_all`] does. Words that had neither tags nor a lemma also get candidates.
    pub(crate) fn propose_all<'a>(
        &self,
        sentences: impl IntoIterator<Item = &'a mut Sentence>,
        retag: bool,
        clusters: &Clusters,
        worker: &mut Worker,
    ) {
        let mut sentences = Self::untagged(sentences, retag);
        let is_bare = |word: &Word| [&word.lemma, &word.upos, &word.xpos, &word.feats] == [&"_"; 4];
        let bare = Vec::from_iter(sentences.iter().flat_map(|it| &it.words).map(is_bare));
        worker.decoder.rivals = Some(Vec::new());
        self.complete(&mut sentences, |word| word.upos == "_", clusters, worker);
        let mut rivals = worker.decoder.rivals.take().unwrap_or_default();
        rivals.retain(|rival| rival.cost <= MAX_COST && bare[rival.word]);
        rivals.sort_by(|one, other| one.cost.total_cmp(&other.cost));
        let mut words = Vec::from_iter(sentences.iter_mut().flat_map(|it| &mut it.words));
        for LosingTag { word: index, tag: id, cost } in rivals {
            let (word, tag) = (&mut *words[index], self.inventory().tags.get(id));
            if word.candidates().len() < usize::from(MAX_CANDIDATES) {
                let lemma = worker.lemma(&self.0, index, word, id).unwrap_or(BLANK);
                let [upos, xpos, feats] = [&tag.upos, &tag.xpos, &tag.feats].map(Into::into);
                word.add_candidate(Candidate {
                    lemma,
                    upos,
                    xpos,
                    feats,
                    cost: cost as u32,
                    error: 0,
                });
            }
        }
    }
}
