//! Compiles a grammar and its templates into an [`Engine`]. What they read decides which fields a cell
//! records, and so which items can merge.

mod atom;
mod engine;
mod label_groups;
mod layout;
mod network_inputs;
mod resolver;
mod word_paths;

pub(super) use atom::{
    Atom, CellField, LABELS, MOVES, Prediction, WINDOW, WindowCell, WordAddress, window_index,
};
pub(super) use engine::{Engine, PAD, action_code, field_of_fact};
pub(super) use label_groups::LabelGroups;
pub(super) use layout::{Field, Hop, Property, Side, WORD, hash_factor};
pub(super) use network_inputs::NetworkInputs;
