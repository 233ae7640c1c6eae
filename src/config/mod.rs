//! The settings of a training, as a user gives them in a TOML file, on the command line or in code.

mod program;
mod settings;
mod step;
mod text;
mod vectors;

pub use program::Program;
pub use settings::Config;
pub(crate) use settings::{BackendKind, Preset, is_language_code};
pub use step::Step;
pub(crate) use vectors::VectorSettings;
