//! Model selection: trains with many settings, and keeps those whose whole pipeline is best on dev.

mod ablate;
mod distinct;
mod fingerprint;
mod journal;
mod ranking;
mod space;
mod tuner;

pub use ablate::Ablation;
pub use ranking::{Trial, Tuning};
pub use tuner::Tuner;
