//! The steps put together: settings, training, the model file and annotation.

mod annotate;
mod archive;
mod backend;
mod config;
mod data;
mod info;
mod joint;
mod model;
mod neural;
mod options;
mod passages;
mod stream;
mod survey;
mod train;
mod vectors;
mod workbench;

pub use annotate::Annotator;
pub use config::{Config, Program, Step};
pub use model::Model;
pub use options::ParseOptions;
pub use stream::Summary;
pub use survey::Survey;
pub use train::Trainer;
pub use workbench::{Consumer, Templates};
