//! Generates the C library's header from its source.

use std::fs;
use std::path::PathBuf;

use crate::{Result, root};

/// Rewrites the header, or with `check` fails if that would change it.
pub fn run(check: bool) -> Result<()> {
    let (path, header) = (folder().join("include/llspv.h"), generate()?);
    if !check {
        return Ok(fs::write(path, header)?);
    }
    if fs::read(&path).ok() != Some(header) {
        return Err(format!("{} is out of date: run `cargo xtask header`", path.display()).into());
    }
    Ok(())
}

fn folder() -> PathBuf {
    root().join("crates/llspv-capi")
}

fn generate() -> Result<Vec<u8>> {
    let config = cbindgen::Config::from_file(folder().join("cbindgen.toml"))?;
    let mut header = Vec::new();
    cbindgen::Builder::new().with_config(config).with_src(folder().join("src/lib.rs")).generate()?.write(&mut header);
    Ok(header)
}
