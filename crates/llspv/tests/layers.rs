//! Imports run one way: a module of the crate names only those that come before it here, in its tests too.

use std::fs;
use std::path::{Path, PathBuf};

#[rustfmt::skip]
const LAYERS: &[&str] = &[
    "limits", "error", "options", "target", "ir", "read", "program", "link", "front", "write", "reverse", "legalize", "optimize", "kernel",
    "shader", "emit", "pipeline", "compile", "description", "reflection", "wgsl", "lib", "cli", "main",
];

/// What the crate's root exports, such as `crate::Options`, belongs to `lib`.
fn rank(name: &str) -> usize {
    let position = |name| LAYERS.iter().position(|&layer| layer == name);
    position(name).or(position("lib")).unwrap()
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = entries.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] });
    files.filter(|path| path.extension() == Some("rs".as_ref())).collect()
}

/// The first part of each path that starts at the crate's root, in a module that lies `depth` below it.
fn roots(source: &str, depth: usize) -> Vec<String> {
    let code: Vec<&str> = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let code = code.join("\n");
    // A module that is written within a file is one level deeper.
    let (outer, inner) = code.split_once("\nmod tests {").unwrap_or((&code, ""));
    let code =
        outer.replace(&"super::".repeat(depth), "crate::") + &inner.replace(&"super::".repeat(depth + 1), "crate::");
    let first_word =
        |text: &str| text.trim_start().chars().take_while(|&it| it.is_alphanumeric() || it == '_').collect();
    let mut found = Vec::new();
    for rest in code.split("crate::").skip(1) {
        let Some(list) = rest.strip_prefix('{') else {
            found.push(first_word(rest));
            continue;
        };
        let mut nesting = 0;
        found.push(first_word(list));
        for (at, character) in list.char_indices() {
            match character {
                '{' => nesting += 1,
                '}' if nesting == 0 => break,
                '}' => nesting -= 1,
                ',' if nesting == 0 => found.push(first_word(&list[at + 1..])),
                _ => {}
            }
        }
    }
    found.retain(|name: &String| !name.is_empty());
    found
}

#[test]
fn no_module_names_a_later_one() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut faults = Vec::new();
    for path in sources(&root) {
        let relative = path.strip_prefix(&root).unwrap().with_extension("");
        let parts: Vec<&str> =
            relative.iter().map(|part| part.to_str().unwrap()).filter(|&part| part != "mod").collect();
        assert!(LAYERS.contains(&parts[0]), "`{}` has no place among the layers", parts[0]);
        for name in roots(&fs::read_to_string(&path).unwrap(), parts.len()) {
            if rank(&name) > rank(parts[0]) {
                faults.push(format!("{}.rs names `crate::{name}`", relative.display()));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn shared_passes_do_not_ask_which_target_they_have() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let shared = ["ir", "read", "program", "link", "front", "legalize", "optimize"];
    let mut askers: Vec<PathBuf> = shared.iter().flat_map(|layer| sources(&root.join(layer))).collect();
    askers.retain(|path| fs::read_to_string(path).unwrap().contains("options.target"));
    assert!(askers.is_empty(), "these should ask `Options::abilities`: {askers:?}");
}

#[test]
fn every_spelling_of_an_import_is_seen() {
    let source = "use crate::{a, b::{c, d}, e};\n// crate::f\nfn g() { super::super::h(); super::i(); crate::J::k() }";
    assert_eq!(roots(source, 2), ["a", "b", "e", "h", "J"]);
}
