//! Searches several sentences at once, so that their items are scored together.

use super::parser::{MAX_IDLE_BYTES, Parser, Worker};
use super::search::{Search, Stepper};
use crate::corpus::Sentence;
use crate::error::Result;
use crate::parser::Request;

/// The most sentences that are searched together.
const MAX_SENTENCES: usize = 16;
/// The most that their words times the width of the beam may come to. All their forests are in memory at once.
const MAX_PLACES: usize = 16_000;

impl Parser {
    /// Searches the first few of `sentences`, at least one, and returns how many. [`Self::take_tree`] then
    /// gives the tree of each. The requests may differ only in their networks' output, and keep no arcs.
    pub(crate) fn search_together<'a>(
        &self,
        sentences: impl Iterator<Item = (&'a Sentence, Request<'a>)>,
        worker: &mut Worker,
    ) -> Result<usize> {
        // One sentence of the general engine has items enough for a batch, and takes more memory.
        let most = if self.engine.is_general() { 1 } else { MAX_SENTENCES };
        let mut sentences = sentences.take(most).peekable();
        let Some(&(first, request)) = sentences.peek() else { return Ok(0) };
        self.engine.machine.check_length(first)?;
        let Worker { finished: searches, attributes, scoring, buffers, .. } = worker;
        let (engine, bounds) = (&self.engine, &self.bounds(&request));
        let (mut count, mut places) = (0, 0);
        for (sentence, request) in sentences {
            places += sentence.words.len() * bounds.width;
            if count > 0 && places > MAX_PLACES {
                break;
            }
            searches.extend((searches.len() == count).then(Search::default));
            self.start(&mut searches[count], sentence, &request, attributes);
            count += 1;
        }
        let scorer = &mut self.scorer(scoring);
        Stepper { engine, bounds, scorer, buffers }
            .run(&mut searches[..count], request.observer)?;
        // The batch ends before a sentence on which the solver has failed, so that the error comes in its turn.
        let checked = Vec::from_iter(searches[..count].iter_mut().map(Search::check));
        match checked.into_iter().enumerate().find_map(|(index, it)| Some((index, it.err()?))) {
            Some((0, error)) => Err(error),
            failure => Ok(failure.map_or(count, |(index, _)| index)),
        }
    }

    /// Does what [`Self::parse`] does, for the sentence at `index` in the last [`Self::search_together`].
    pub(crate) fn take_tree(&self, index: usize, sentence: &mut Sentence, worker: &mut Worker) {
        let (search, spare) = (&mut worker.search, &mut worker.finished[index]);
        std::mem::swap(search, spare);
        search.statistics += std::mem::take(&mut spare.statistics);
        spare.network.load(None);
        // Buffers move from place to place, so in time all would grow to the size of the longest sentence.
        if spare.bytes() > MAX_IDLE_BYTES / 16 {
            *spare = Search::default();
        }
        self.read_tree(worker.search.best(), sentence, worker);
    }
}
