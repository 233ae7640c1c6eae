//! Sentences, the formats that hold them, and their scoring.

mod candidates;
mod case;
mod cleanup;
pub(crate) mod comments;
pub(crate) mod documents;
mod draw;
mod edit;
mod enhanced;
mod eval;
pub(crate) mod field;
pub(crate) mod files;
mod folding;
mod formats;
pub(crate) mod indexed_tree;
mod labels;
pub(crate) mod limits;
pub(crate) mod misc;
mod normalize;
mod paragraphs;
pub(crate) mod roots;
mod sentence;
mod stem;
mod tokens;
pub(crate) mod tree;
pub(crate) mod ud;

pub(crate) use candidates::{MAX_CANDIDATES, Readings};
pub(crate) use case::{Case, DOTLESS_I, has_small_letter, lower_case};
pub use documents::Fields;
pub(crate) use draw::report::HtmlReport;
pub(crate) use draw::text::printable;
pub(crate) use enhanced::{Edge, Simplifier, split_deps};
pub(crate) use eval::same_relation;
pub use eval::{
    Analysis, Breakdown, Comparison, Difference, Evaluation, Grouping, Metric, Score, evaluate,
    evaluate_by, transfer_tags,
};
pub(crate) use files::{ANONYMOUS, check_input, open_input, open_model, read_text};
pub use files::{Content, Encoding, OutputFile, decode_text, open_text};
pub(crate) use folding::Folding;
pub(crate) use folding::Letters;
#[cfg(feature = "cli")]
pub(crate) use formats::check_any_read;
pub use formats::{
    Block, Cell, InputFormat, OutputFormat, ReadOptions, Reader, Rendered, WordTable, Writer,
    parse_conllu, read_conllu,
};
pub(crate) use formats::{SkippedComments, detect_conllu, spreadsheet};
pub(crate) use labels::{Label, Labels, NO_LABEL};
pub(crate) use normalize::{is_invisible, normalize, plain};
pub(crate) use paragraphs::PendingStarts;
pub(crate) use sentence::{BLANK, Candidate, count_words};
pub use sentence::{Multiword, Sentence, Word};
pub(crate) use stem::common_substring;
