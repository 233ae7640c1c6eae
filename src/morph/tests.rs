include!("scratch.rs");
