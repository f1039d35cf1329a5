//! Lists the functions that a short run calls, for the linker to put side by side.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::{Result, count, root};

/// `llspv` is an optimized command that has its symbols.
pub fn write(llspv: &Path) -> Result<()> {
    let (llspv, folder) = (llspv.canonicalize()?, count::inputs()?);
    let mut patterns = BTreeSet::new();
    for input in ["kernels.bc", "library.bc"] {
        let profile = count::profile(&llspv, &folder, input, "opencl")?;
        let names = profile.lines().filter_map(|line| line.split_once("fn=")?.1.split_once(") ")).map(|parts| parts.1);
        patterns.extend(names.filter_map(pattern));
    }
    let lines: String = patterns.into_iter().map(|pattern| pattern + "\n").collect();
    Ok(fs::write(root().join("crates/llspv/hot-functions.txt"), lines)?)
}

/// A Rust symbol, less the hashes that change from build to build.
fn pattern(symbol: &str) -> Option<String> {
    if symbol.starts_with("_ZN") {
        return Some(format!("{}17h*", symbol.rsplit_once("17h")?.0));
    }
    let mut parts = symbol.strip_prefix("_R")?.split('\'').next()?.split("Cs");
    let first = format!("_R{}", parts.next()?);
    Some(
        parts.fold(first, |all, part| format!("{all}Cs*{}", part.split_once('_').map_or(part, |halves| halves.1)))
            + "*",
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_pattern_has_no_hash() {
        assert_eq!(super::pattern("_ZN5llspv4main17h0123456789abcdefE'2").unwrap(), "_ZN5llspv4main17h*");
        assert_eq!(super::pattern("_RNvCs1a2B_3std4exit").unwrap(), "_RNvCs*3std4exit*");
        assert_eq!(super::pattern("malloc"), None);
    }
}
