//! Finds the templates whose scores are worth caching together.
//!
//! Many templates read only the tags of two words, or one word and the UPOS of another. The same
//! values then come again and again in any text, so one look-up in a cache can replace them all.

use std::collections::BTreeMap;

use super::plan::{Operation, Plan};
use super::valuation::WordSource;

/// A bundle of fewer keys saves less than its look-up costs.
const MIN_KEYS: usize = 5;
/// The values of a bundle with more detail than this seldom come again.
const MAX_DETAIL: u32 = 14;
/// The usual number of values in a list.
const LIST_KEYS: usize = 3;

/// The most detail that is read at each address.
type Reads = BTreeMap<u32, u32>;

fn covers(bundle: &Reads, template: &Reads) -> bool {
    template.iter().all(|(address, detail)| bundle.get(address) >= Some(detail))
}

impl<A: Clone> Plan<A> {
    /// Takes bundles out of `templates`, the largest first. `source` gives `None` for an atom that is
    /// no attribute of a word.
    pub(super) fn take_bundles(
        &self,
        templates: &mut Vec<usize>,
        source: &impl Fn(&A) -> Option<WordSource>,
    ) -> Vec<Vec<usize>> {
        let reads = |&template: &usize| Some((template, self.reads(template, source)?));
        let (mut open, mut bundles) = (Vec::from_iter(templates.iter().filter_map(reads)), vec![]);
        let candidates = std::collections::BTreeSet::from_iter(open.iter().map(|it| it.1.clone()));
        loop {
            let keys = |bundle: &&Reads| -> usize {
                let covered = open.iter().filter(|(_, reads)| covers(bundle, reads));
                covered.map(|&(template, _)| self.usual_keys(template)).sum()
            };
            let Some(best) = candidates.iter().max_by_key(keys).filter(|it| keys(it) >= MIN_KEYS)
            else {
                return bundles;
            };
            let members = open.extract_if(.., |(_, reads)| covers(best, reads));
            let members = Vec::from_iter(members.map(|(template, _)| template));
            templates.retain(|template| !members.contains(template));
            bundles.push(members);
        }
    }

    /// What a template reads, if it can be in a bundle.
    fn reads(&self, template: usize, source: &impl Fn(&A) -> Option<WordSource>) -> Option<Reads> {
        let mut reads = Reads::new();
        for atom in self.atoms(&self.templates[template]) {
            let WordSource { address, detail, .. } = source(atom)?;
            reads.entry(address).and_modify(|most| *most = detail.max(*most)).or_insert(detail);
        }
        (reads.values().sum::<u32>() <= MAX_DETAIL).then_some(reads)
    }

    fn usual_keys(&self, template: usize) -> usize {
        let is_list = |&&part: &&usize| matches!(self.nodes[part].operation, Operation::Many(_));
        LIST_KEYS.pow(self.templates[template].parts.iter().filter(is_list).count() as u32)
    }
}
