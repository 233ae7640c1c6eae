//! Compiles every file of `grammars/`, `features/` and `constraints/` into the library, to be found by name.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut code = String::new();
    for (constant, folder, extension) in [
        ("GRAMMARS", "grammars", ".rules"),
        ("FEATURES", "features", ".feat"),
        ("CONSTRAINTS", "constraints", ".rules"),
    ] {
        println!("cargo::rerun-if-changed={folder}");
        let mut names = Vec::new();
        for entry in fs::read_dir(folder)? {
            let file = entry?.file_name();
            names.extend(file.to_string_lossy().strip_suffix(extension).map(str::to_owned));
        }
        names.sort();
        writeln!(code, "pub(super) const {constant}: &[(&str, &str)] = &[")?;
        for name in names {
            let path = format!("/{folder}/{name}{extension}");
            let text = format!("include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {path:?}))");
            writeln!(code, "({name:?}, {text}),")?;
        }
        writeln!(code, "];")?;
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("shipped.rs"), code)?)
}
