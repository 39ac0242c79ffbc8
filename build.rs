//! Lists the scenes under `examples/` and their assets, for the studio to embed.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let folder = |variable| env::var_os(variable).map(PathBuf::from).ok_or(io::ErrorKind::NotFound);
    println!("cargo::rerun-if-changed=examples");
    let mut entries = Vec::new();
    list(&folder("CARGO_MANIFEST_DIR")?.join("examples"), "", &mut entries)?;
    entries.sort();
    fs::write(folder("OUT_DIR")?.join("gallery.rs"), format!("&[{}]", entries.join(",\n")))
}

fn list(folder: &Path, prefix: &str, entries: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = entry.path();
        let name = format!("{prefix}{}", entry.file_name().display());
        if path.is_dir() {
            list(&path, &format!("{name}/"), entries)?;
        } else if !name.ends_with(".rs") && !name.ends_with(".md") {
            entries.push(format!(
                "({name:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/examples/\", {name:?})))"
            ));
        }
    }
    Ok(())
}
