//! Times llspv beside llc on the IR of shaders.

use std::fs;
use std::path::{Path, PathBuf};

use super::{race, summary, timed_process, tools};
use crate::{Result, dist, root};

/// It takes the triple from the file, and crashes on most shaders at `-O0`.
const LLC: &[&str] = &["-filetype=obj", "--spirv-ext=all"];

pub fn run(folder: &Path) -> Result<()> {
    let tools = tools(&["env"])?;
    let llspv = dist::build()?;
    let output = root().join("target/bench/out.spv");
    fs::create_dir_all(root().join("target/bench"))?;
    let mut files = Vec::new();
    find_ir(folder, &mut files)?;
    files.sort();
    let mut times = Vec::new();
    for file in &files {
        // The peer comes first, so that a file on which both fail is left out.
        let contestants = [
            timed_process("llc 22", tools.join("env/bin/llc-22"), LLC, file, &output),
            timed_process("llspv", llspv.clone(), &[], file, &output),
        ];
        match race(&contestants, &output) {
            Ok(best) => times.push(best),
            Err("llspv") => return Err(format!("llspv fails on {}", file.display()).into()),
            Err(_) => {}
        }
    }
    let class = summary("shaders", &times);
    let [peer, ours] = &class.rows[..] else { return Err("llc compiles none of the files".into()) };
    let least = times.iter().map(|best| best[0].1 / best[1].1).fold(f64::INFINITY, f64::min);
    println!("llc compiles {} of {} files. On those:", class.modules, files.len());
    class.rows.iter().for_each(|row| println!("  {:10}{:8.2} ms", row.name, row.seconds * 1e3));
    println!("llspv is {:.1} times as fast, and at the least {least:.1} times.", peer.seconds / ours.seconds);
    Ok(())
}

fn find_ir(folder: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    for entry in fs::read_dir(folder).map_err(|error| format!("cannot read {}: {error}", folder.display()))? {
        let path = entry?.path();
        if path.is_dir() {
            find_ir(&path, files)?;
        } else if path.extension().is_some_and(|extension| extension == "ll" || extension == "bc") {
            files.push(path);
        }
    }
    Ok(())
}
