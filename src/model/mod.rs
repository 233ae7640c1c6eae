//! A trained model: the parts that it holds, and its file.

mod archive;
mod credit;
mod encoders;
mod folder;
mod info;
mod parts;
mod pool;
mod tagset;
mod trained;
mod upgrade;

pub(crate) use credit::describe_licence;
pub(crate) use parts::Parts;
pub(crate) use pool::{LentWorker, Worker};
pub(crate) use tagset::Tagset;
pub use trained::Model;
