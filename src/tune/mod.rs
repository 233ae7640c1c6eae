//! Model selection: trains with many settings, and keeps what is best on dev from end to end.

mod ablate;
mod distinct;
mod journal;
mod ranking;
mod space;
mod task;
mod tuner;

pub use ablate::Ablation;
pub use ranking::{Trial, Tuning};
pub use tuner::Tuner;
