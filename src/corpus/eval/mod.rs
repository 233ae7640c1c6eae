//! Scores as in the CoNLL 2017 and 2018 shared tasks (Zeman et al. 2017, 2018), and the transfer of
//! tags between tokenizations. Both rest on aligning the words of two analyses of one text.

mod align;
mod analysis;
mod analysis_page;
mod bootstrap;
mod breakdown;
mod confusions;
mod document;
mod graphs;
mod metrics;
mod outcomes;
mod score;
mod transfer;

pub use analysis::Analysis;
pub use bootstrap::{Comparison, Difference};
pub use breakdown::{Breakdown, Grouping, evaluate_by};
pub(crate) use metrics::same_relation;
pub use metrics::{Evaluation, Metric, evaluate};
pub use score::Score;
pub use transfer::transfer_tags;
