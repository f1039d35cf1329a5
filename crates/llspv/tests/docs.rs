//! The docs stay true: their links resolve, and the tour of the passes shows what the compiler prints.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

/// What builds and fuzzers write, and what is not the project's.
const SKIPPED_FOLDERS: [&str; 6] = ["target", "node_modules", "corpus", "artifacts", ".git", ".tools"];

#[derive(Default)]
struct Page {
    anchors: Vec<String>,
    links: Vec<String>,
    listings: Vec<Listing>,
}

struct Listing {
    language: String,
    text: String,
}

impl Page {
    fn read(path: &Path) -> Self {
        let mut page = Self::default();
        // Of the heading or the listing that is open.
        let mut text = String::new();
        let mut language = String::new();
        for event in Parser::new_ext(&fs::read_to_string(path).unwrap(), Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(name))) => {
                    text.clear();
                    language = name.into_string();
                }
                Event::Text(piece) | Event::Code(piece) => text += &piece,
                Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor(&text)),
                Event::End(TagEnd::CodeBlock) => {
                    page.listings.push(Listing { language: std::mem::take(&mut language), text: text.clone() });
                }
                _ => {}
            }
        }
        page
    }
}

/// As GitHub makes it.
fn anchor(heading: &str) -> String {
    heading.to_lowercase().replace(|it: char| !it.is_alphanumeric() && !" -_".contains(it), "").replace(' ', "-")
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap()
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let kind = entry.file_type().unwrap();
        if kind.is_file() {
            found.push(entry.path());
        } else if kind.is_dir() && !SKIPPED_FOLDERS.iter().any(|&name| entry.file_name() == name) {
            found.extend(files(&entry.path()));
        }
    }
    found
}

fn is_page(path: &Path) -> bool {
    path.extension() == Some("md".as_ref())
}

fn resolves(page: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
    let is_inside = target.canonicalize().is_ok_and(|target| target.starts_with(root()));
    is_inside && (anchor.is_empty() || Page::read(&target).anchors.iter().any(|it| it == anchor))
}

#[test]
fn every_relative_link_resolves() {
    let mut faults = Vec::new();
    for page in files(&root()).into_iter().filter(|path| is_page(path)) {
        for link in Page::read(&page).links {
            if !link.contains("://") && !resolves(&page, &link) {
                faults.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_broken_link_is_seen() {
    let readme = root().join("README.md");
    assert!(Page::read(&readme).links.iter().any(|link| link == "CHANGELOG.md"));
    assert!(resolves(&readme, "CHANGELOG.md#unreleased") && resolves(&readme, "#license"));
    for link in ["CHANGES.md", "CHANGELOG.md#license", "#unreleased", ".."] {
        assert!(!resolves(&readme, link), "{link}");
    }
}

#[test]
fn every_path_into_the_docs_exists() {
    let is_in_path = |it: char| it.is_alphanumeric() || "/.-_".contains(it);
    let mut paths = Vec::new();
    for file in files(&root()) {
        let Ok(text) = fs::read_to_string(&file) else { continue };
        for word in text.split(|it| !is_in_path(it)) {
            let path = word.trim_start_matches(['.', '/']).trim_end_matches('.');
            if path.starts_with("docs/") {
                assert!(root().join(path).exists(), "{} names {path}", file.display());
                paths.push(path.to_owned());
            }
        }
    }
    assert!(paths.iter().any(|path| path == "docs/reference/llvm-ir.md"));
}

#[test]
fn the_index_has_every_page() {
    let index = root().join("docs/README.md");
    let listed: Vec<PathBuf> = Page::read(&index).links.iter().map(|link| index.with_file_name(link)).collect();
    for page in files(&root().join("docs")).into_iter().filter(|path| is_page(path)) {
        assert!(page == index || listed.contains(&page), "the index lacks {}", page.display());
    }
}

/// What the command prints: the IR, and then the assembly.
fn llspv(arguments: &str) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_llspv"));
    let output = command.args(arguments.split_whitespace()).current_dir(root()).output().unwrap();
    let printed = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
    assert!(output.status.success(), "{printed}");
    printed
}

/// The `llvm` listings after a command are pieces of what it prints, in order. A line of `...` stands for any lines.
#[test]
fn the_tour_shows_what_the_compiler_prints() {
    let listings = Page::read(&root().join("docs/architecture.md")).listings;
    let shown: String = listings.iter().map(|listing| listing.text.as_str()).collect();
    let mut commands = 0;
    let mut rest = String::new();
    for Listing { language, text } in &listings {
        if let Some(arguments) = text.strip_prefix("llspv ") {
            commands += 1;
            rest = llspv(arguments);
            for heading in rest.lines().filter(|line| line.starts_with("; after ")) {
                assert!(shown.lines().any(|line| line == heading), "the tour lacks `{heading}` of\n{rest}");
            }
        } else if language == "llvm" {
            for piece in text.split("...\n").map(|piece| piece.trim_end_matches(' ')) {
                let Some((_, after)) = rest.split_once(piece) else { panic!("the tour has\n{piece}\nfor\n{rest}") };
                rest = after.to_owned();
            }
        }
    }
    assert_eq!(commands, 2, "one for each target");
}
