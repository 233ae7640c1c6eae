//! The neural tagger, whose network reads and revises the linear tagger's tags and lemmas.

use compact_str::CompactString;
use hashbrown::{HashMap, HashSet};

use super::Worker;
use super::inventory::{EditRule, RuleId, Spelling, TagId, Tags};
use super::lemmatizer::is_address;
use super::trained::Tagger;
use crate::corpus::{Sentence, Word, count_words};
use crate::error::{Error, Result};
use crate::figures::percent;
use crate::learn::TrainContext;
use crate::lexicon::Clusters;
use crate::neural::{Network, NetworkOutput, TagTargets, Task, above, highest};

/// The indices of the network's two classifiers: of whole tags, and of the edit rules that give lemmas.
pub(super) const TAGS: usize = 0;
const LEMMAS: usize = 1;
/// An edit rule is a class if at least this many forms have it. All other rules share class 0.
const MIN_FORMS: usize = 3;
const MAX_RULES: usize = 1000;
/// The most morphological features of one tag that share weights with other tags.
const MAX_PARTS: usize = 64;
/// A class whose log-probability is this far below the best one is ignored.
const MAX_GAP: f32 = 5.0;
/// The factor on the probability of the linear tagger's tag.
const LINEAR_TAG_FACTOR: f32 = 1.5;
/// The probability that is added to that of the linear tagger's lemma, so that the network overrules
/// it only when it is nearly certain.
const LINEAR_LEMMA_BONUS: f32 = 0.9;

/// Chooses tags and lemmas from a network's scores, together with the linear tagger that it extends.
///
/// It runs after the parser, because the parser was trained on the linear tagger's output and does best with
/// those tags.
#[derive(Clone)]
pub(crate) struct NeuralTagger {
    tagger: Tagger,
    /// The edit rule of each lemma class after the first.
    pub(crate) rules: Vec<RuleId>,
}

/// A tag's class shares weights with the others that have its UPOS, its XPOS or one of its features.
fn tag_task(tags: &Tags) -> Task {
    let names = |id: usize| {
        let tag = tags.get(id as TagId);
        // The numbers keep a UPOS, an XPOS and a feature of the same spelling apart.
        let features = tag.feats.split('|').take(MAX_PARTS).map(|pair| (2, pair));
        [(0, &*tag.upos), (1, &*tag.xpos)].into_iter().chain(features)
    };
    let (mut counts, mut ids) = (HashMap::<_, usize>::new(), HashMap::new());
    (0..tags.len()).flat_map(names).for_each(|name| *counts.entry(name).or_default() += 1);
    let mut number = |name| {
        let next = ids.len() as u32;
        (counts[&name] > 1).then(|| *ids.entry(name).or_insert(next))
    };
    Task { parts: (0..tags.len()).map(|id| names(id).filter_map(&mut number).collect()).collect() }
}

impl NeuralTagger {
    /// The neural tagger over `tagger`, and what its network has to learn from `train`. The linear
    /// tagger was trained on those sentences.
    pub(crate) fn prepare_training(
        tagger: &Tagger,
        train: &[Sentence],
    ) -> Result<(Self, TagTargets)> {
        let inventory = tagger.inventory();
        // `learn` is called on copies, only for the ID that it returns for each word's gold tag or rule.
        let tags = inventory.tags.clone().learn(train)?.into_iter().map(|golds| {
            let known =
                |tag: TagId| (usize::from(tag) < inventory.tags.len()).then_some(tag.into());
            golds.into_iter().map(|gold| known(gold.filter(|gold| gold.complete)?.tag)).collect()
        });
        let gold_rules = inventory.rules.clone().learn(train);
        let words = train.iter().flat_map(Sentence::words);
        let pairs: HashSet<_> = words.map(Word::form).zip(&gold_rules).collect();
        let mut form_counts = vec![0; inventory.rules.len()];
        for rule in pairs.into_iter().filter_map(|(_, rule)| *rule) {
            form_counts.get_mut(rule as usize).into_iter().for_each(|count| *count += 1);
        }
        let is_class = |&rule: &RuleId| {
            form_counts[rule as usize] >= MIN_FORMS
                && matches!(inventory.rules.get(rule), EditRule::Edit { .. })
        };
        let mut rules: Vec<_> = (0..form_counts.len() as RuleId).filter(is_class).collect();
        rules.sort_by_key(|&rule| std::cmp::Reverse(form_counts[rule as usize]));
        rules.truncate(MAX_RULES);
        let classes: HashMap<RuleId, u32> = rules.iter().copied().zip(1..).collect();
        let class = |rule: Option<RuleId>| Some(classes.get(&rule?).copied().unwrap_or(0));
        let mut gold_rules = gold_rules.into_iter().map(class);
        let lemmas = train.iter().map(|s| gold_rules.by_ref().take(s.words.len()).collect());
        let lemma_task = Task { parts: vec![Vec::new(); rules.len() + 1] };
        let targets = TagTargets {
            tasks: vec![tag_task(&inventory.tags), lemma_task],
            classes: vec![tags.collect(), lemmas.collect()],
        };
        Ok((Self { tagger: tagger.clone(), rules }, targets))
    }

    /// Fails unless `network` has a class for each tag of `tagger` and for each of `rules`.
    pub(crate) fn restore(tagger: Tagger, rules: Vec<RuleId>, network: &Network) -> Result<Self> {
        let inventory = tagger.inventory();
        let classes = network.shape().tasks.iter().map(|task| task.parts.len());
        if !classes.eq([inventory.tags.len(), rules.len() + 1])
            || rules.iter().any(|&rule| rule as usize >= inventory.rules.len())
        {
            return Err(Error::Model("the tagger and its network do not fit together".into()));
        }
        Ok(Self { tagger, rules })
    }

    /// The percentage of the words of `gold` whose whole tag `network` finds. The dev sentences of
    /// `context` are the same ones with the linear tagger's tags.
    pub(crate) fn dev_accuracy(
        &self,
        network: &Network,
        context: &TrainContext,
        gold: &[Sentence],
    ) -> Result<f64> {
        let tags = &self.tagger.inventory().tags;
        let best_tags = |output: NetworkOutput| Vec::from_iter(output.best_classes(TAGS));
        let found = network.map_outputs(context.dev, context, best_tags)?.concat();
        let pairs = found.into_iter().zip(gold.iter().flat_map(Sentence::words));
        let right = pairs.filter(|&(tag, word)| tags.get(tag as TagId).agrees_with(word)).count();
        Ok(percent(right, count_words(gold)))
    }

    /// Replaces the tags and lemmas that the linear tagger gave `sentence` with those that the network's
    /// `output` favours. `given` has the words as they were before tagging, if their values are to be kept. A
    /// word with a given UPOS is left as it is.
    pub(crate) fn annotate(
        &self,
        sentence: &mut Sentence,
        given: Option<&[Word]>,
        output: &NetworkOutput,
        clusters: &Clusters,
        worker: &mut Worker,
    ) {
        let blank = Word::new("");
        worker.look_up(&self.tagger.0, sentence, clusters);
        for (index, word) in sentence.words.iter_mut().enumerate() {
            let given = given.map_or(&blank, |words| &words[index]);
            if given.upos != "_" {
                continue;
            }
            let Some(id) = self.choose_tag(output.classes(TAGS, index), given, word) else {
                continue;
            };
            word.lemma = given.lemma.clone();
            if word.lemma == "_"
                && let Some(linear) = worker.lemma(&self.tagger.0, index, word, id)
            {
                word.lemma = self.choose_lemma(output.classes(LEMMAS, index), word, linear);
            }
            let tag = self.tagger.inventory().tags.get(id);
            [word.upos, word.xpos, word.feats] =
                [&tag.upos, &tag.xpos, &tag.feats].map(CompactString::from);
        }
    }

    /// Among the tags that agree with `given`, picks the UPOS with the highest total probability, and then
    /// the likeliest tag of that UPOS.
    fn choose_tag(&self, scores: &[f32], given: &Word, linear: &Word) -> Option<TagId> {
        let tags = &self.tagger.inventory().tags;
        let free = given.xpos == "_" && given.feats == "_";
        let is_eligible = |&class: &usize| free || tags.get(class as TagId).agrees_with(given);
        let top = if free {
            highest(scores)
        } else {
            (0..scores.len()).filter(is_eligible).map(|class| scores[class]).reduce(f32::max)?
        };
        let weigh = |class: usize| {
            let (id, score) = (class as TagId, scores[class]);
            let factor = if tags.get(id).agrees_with(linear) { LINEAR_TAG_FACTOR } else { 1.0 };
            (id, &tags.get(id).upos, factor * (score - top).exp())
        };
        let mut likely: Vec<_> =
            above(scores, top - MAX_GAP).filter(is_eligible).map(weigh).collect();
        likely.sort_by(|a, b| a.1.cmp(b.1).then(b.2.total_cmp(&a.2)));
        let groups = likely.chunk_by(|a, b| a.1 == b.1);
        let totals = groups.map(|group| (group[0].0, group.iter().map(|tag| tag.2).sum::<f32>()));
        totals.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(id, _)| id)
    }

    /// The likeliest lemma. The `linear` lemma gets a bonus, as it draws on the training words and on any
    /// external lexicon, and it also gets the probability of class 0. An address always keeps it.
    fn choose_lemma(&self, scores: &[f32], word: &Word, linear: CompactString) -> CompactString {
        let likely = above(&scores[1..], highest(scores) - MAX_GAP);
        let likely: Vec<_> =
            likely.map(|class| (self.rules[class], scores[class + 1].exp())).collect();
        let for_linear = scores[0].exp() + LINEAR_LEMMA_BONUS;
        if likely.iter().map(|(_, probability)| probability).sum::<f32>() <= for_linear
            || is_address(&word.form)
        {
            return linear;
        }
        let (form, rules) = (Spelling::new(&word.form), &self.tagger.inventory().rules);
        let mut lemmas = vec![(linear, for_linear)];
        for (rule, probability) in likely {
            let Some(text) = rules.get(rule).apply(&form) else { continue };
            match lemmas.iter_mut().find(|(other, _)| *other == text) {
                Some((_, sum)) => *sum += probability,
                None => lemmas.push((text.into(), probability)),
            }
        }
        lemmas.sort_by(|a, b| b.1.total_cmp(&a.1));
        lemmas.swap_remove(0).0
    }
}
