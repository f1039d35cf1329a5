//! Every option of the command, in one table that both the parser and the help read.

use std::fmt::Write;

use crate::{FpContract, Options, Pointers, Target};

use super::files::Stream;

#[derive(Default)]
pub struct Settings {
    pub output: Option<Stream>,
    pub assembly: bool,
    pub options: Options,
}

impl Settings {
    /// Whether anything but `options` is set.
    pub fn concerns_files(&self) -> bool {
        self.output.is_some() || self.assembly
    }
}

pub struct Flag {
    pub name: &'static str,
    pub short: Option<char>,
    pub action: Action,
    help: &'static str,
}

/// What a flag does. One that takes a value has the value's name in the help.
pub enum Action {
    /// May be given `=true` or `=false`.
    Switch(fn(&mut Settings, bool)),
    Text(&'static str, fn(&mut Settings, &str) -> Result<(), String>),
    /// Takes a value only after `=`. None is the empty one.
    OptionalText(&'static str, fn(&mut Settings, &str)),
    Path(&'static str, fn(&mut Settings, Stream)),
    Print(fn() -> String),
}

const fn flag(name: &'static str, help: &'static str, action: Action) -> Flag {
    Flag { name, short: None, action, help }
}

impl Flag {
    const fn short(self, letter: char) -> Self {
        Self { short: Some(letter), ..self }
    }
}

use Action::{OptionalText, Path, Print, Switch, Text};

#[rustfmt::skip]
const GENERAL: &[Flag] = &[
    flag("output", "Write here. The default is INPUT with the extension .spv, or .spvasm with -S.",
        Path("FILE", |s, file| s.output = Some(file))).short('o'),
    flag("assembly", "Write assembly that spirv-as accepts, not a binary.",
        Switch(|s, on| s.assembly = on)).short('S'),
    flag("target", "Compile for opencl, the default, or for vulkan1.1, vulkan1.2, vulkan1.3 or vulkan1.4.",
        Text("TARGET", |s, name| choose(name, TARGETS).map(|target| s.options.target = target))),
    flag("pointers", "On Vulkan, reach buffers through descriptors (logical, the default) or addresses (physical).",
        Text("MODE", |s, name| choose(name, POINTERS).map(|mode| s.options.pointers = mode))),
    flag("help", "Print this help.", Print(help)).short('h'),
    flag("version", "Print the version.", Print(version)).short('V'),
];

#[rustfmt::skip]
const TRANSLATOR: &[Flag] = &[
    flag("spirv-ext", "Use only these extensions: +NAME and -NAME, or +all and -all, with commas between.",
        Text("LIST", |s, list| extensions(&mut s.options, list))),
    flag("spirv-max-version", "Use at most this version of SPIR-V, from 1.0 to 1.6.",
        Text("VERSION", |s, name| choose(name, VERSIONS).map(|minor| s.options.max_version = Some((1, minor))))),
    flag("spirv-fp-contract", "Let runtimes fuse operations where the IR allows it (on), never (off), or anywhere (fast).",
        Text("MODE", |s, name| choose(name, CONTRACTIONS).map(|mode| s.options.fp_contract = mode))),
    flag("spirv-allow-unknown-intrinsics", "Import unknown llvm.* functions: all, or those that start with a prefix.",
        OptionalText("PREFIXES", |s, list| s.options.allowed_intrinsics.extend(list.split(',').map(String::from)))),
    flag("preserve-ocl-kernel-arg-type-metadata-through-string", "Record the source types of kernel arguments.",
        Switch(|s, on| s.options.keep_argument_types = on)),
];

const GROUPS: [(&str, &[Flag]); 2] = [("Options", GENERAL), ("Options that llvm-spirv has too", TRANSLATOR)];

const TARGETS: &[(&str, Target)] = &[
    ("opencl", Target::OpenCl),
    ("vulkan1.1", Target::Vulkan1_1),
    ("vulkan1.2", Target::Vulkan1_2),
    ("vulkan1.3", Target::Vulkan1_3),
    ("vulkan1.4", Target::Vulkan1_4),
];
const POINTERS: &[(&str, Pointers)] = &[("logical", Pointers::Logical), ("physical", Pointers::Physical)];
const VERSIONS: &[(&str, u8)] = &[("1.0", 0), ("1.1", 1), ("1.2", 2), ("1.3", 3), ("1.4", 4), ("1.5", 5), ("1.6", 6)];
const CONTRACTIONS: &[(&str, FpContract)] =
    &[("on", FpContract::On), ("off", FpContract::Off), ("fast", FpContract::Fast)];

pub fn all() -> impl Iterator<Item = &'static Flag> {
    GROUPS.iter().flat_map(|group| group.1)
}

fn choose<T: Copy>(name: &str, choices: &[(&str, T)]) -> Result<T, String> {
    choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|choice| choice.0).collect();
        format!("`{name}` is not one of {}", names.join(", "))
    })
}

fn extensions(options: &mut Options, list: &str) -> Result<(), String> {
    list.split(',').filter(|item| !item.is_empty()).try_for_each(|item| match item.split_at_checked(1) {
        Some((sign @ ("+" | "-"), name)) => {
            options.extensions.set(name, sign == "+");
            Ok(())
        }
        _ => Err(format!("`{item}` does not start with + or -")),
    })
}

fn version() -> String {
    format!("llspv {}\nReads IR up to LLVM version 23\n", env!("CARGO_PKG_VERSION"))
}

fn help() -> String {
    let mut text = String::from(
        "Compiles LLVM IR, as text or as bitcode, to SPIR-V.\n\n\
         Usage: llspv INPUT [-o FILE] [OPTION...]\n\n\
         `-` is standard input or output. A long option may have one dash or two.\n",
    );
    for (title, flags) in GROUPS {
        let _ = writeln!(text, "\n{title}:");
        for flag in flags {
            let short = flag.short.map(|letter| format!("-{letter}, ")).unwrap_or_default();
            let value = match flag.action {
                Text(value, _) | Path(value, _) => format!(" {value}"),
                OptionalText(value, _) => format!("[={value}]"),
                Switch(_) | Print(_) => String::new(),
            };
            let _ = writeln!(text, "  {short}--{}{value}\n        {}", flag.name, flag.help);
        }
    }
    text + "\nExit status: 0 on success, 1 if the input is refused or a file fails, 2 for a wrong call.\n"
}
