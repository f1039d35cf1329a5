//! Words a failure from what the call to it was given: an assertion's text, a panic's message, a place in the source.
//!
//! Only constants count. Their variables may not be linked yet when the call is met, so the words come afterwards.

use super::library::rust_path;
use crate::front::builtins;
use crate::ir::analysis::constant_at;
use crate::ir::{CastOp, Const, ConstKind, Expr, Global, Module, Offset, Type, Value};

/// The most of a string that is read.
const MOST_BYTES: u64 = 512;

/// A function of C or C++, and which of its arguments are the text, the file and the line.
#[rustfmt::skip]
const ASSERTIONS: &[(&str, [usize; 3])] = &[
    ("__assert_fail", [0, 1, 2]),
    ("_ZL13__assert_failPKcS0_jS0_", [0, 1, 2]),
    ("__assertfail", [0, 1, 2]),
    ("__assert", [0, 1, 2]),
    ("_assert", [0, 1, 2]),
    ("__assert2", [3, 0, 1]),
    ("__assert_func", [3, 0, 1]),
    ("__assert_rtn", [3, 1, 2]),
    ("_ZSt21__glibcxx_assert_failPKciS0_S0_", [3, 0, 1]),
];

/// The panics of Rust whose first two arguments are a `&str`, or the `fmt::Arguments` of a format.
const PANICS_WITH_TEXT: &[&str] = &[
    "core::panicking::panic",
    "core::panicking::panic_fmt",
    "core::panicking::panic_nounwind",
    "core::panicking::panic_nounwind_fmt",
    "core::panicking::panic_nounwind_nobacktrace",
    "core::option::expect_failed",
    "core::result::unwrap_failed",
];

/// Those whose own names would not be understood.
const PANIC_NAMES: &[(&str, &str)] = &[
    ("panic_bounds_check", "index out of bounds"),
    ("slice_index_fail", "range out of bounds"),
    ("unwrap_failed", "`unwrap` failed"),
    ("assert_failed", "assertion failed"),
];

/// How the names start of those functions of Zig's library that fail, if they never return.
const ZIG_PANICS: &[&str] = &["debug.", "builtin.", "posix.abort", "process.abort", "os.abort"];
/// Those whose first two arguments are the message.
const ZIG_PANICS_WITH_TEXT: &[&str] = &["debug.defaultPanic", "debug.simple_panic.call", "builtin.default_panic"];

pub fn is_zig_panic(name: &[u8]) -> bool {
    ZIG_PANICS.iter().any(|start| name.starts_with(start.as_bytes()))
}

pub fn is_assertion(name: &[u8]) -> bool {
    ASSERTIONS.iter().any(|row| row.0.as_bytes() == name)
}

pub enum Evidence {
    Assertion { text: Option<Const>, file: Option<Const>, line: Option<u64> },
    Panic { function: String, text: Option<[Const; 2]>, location: Option<Const> },
    Other(String),
}

impl Evidence {
    pub fn of_call(module: &Module, callee: Global, args: &[Value]) -> Self {
        let name = module.globals[callee].display_name();
        let constant = |position: usize| args.get(position)?.as_const();
        let variable = |position: usize| constant(position).filter(|&it| address(module, it).is_some());
        if let Some(&(_, [text, file, line])) = ASSERTIONS.iter().find(|row| row.0 == name) {
            let line = args.get(line).and_then(|&line| module.as_bits(line));
            return Self::Assertion { text: variable(text), file: variable(file), line };
        }
        if let Some(function) = rust_path(name.as_bytes()) {
            // The second is a length, or the address of the values that a format takes.
            let text = variable(0).map(|text| [text, constant(1).unwrap_or(text)]);
            let text = text.filter(|_| PANICS_WITH_TEXT.contains(&&*function));
            return Self::Panic { function, text, location: args.len().checked_sub(1).and_then(variable) };
        }
        if is_zig_panic(name.as_bytes()) {
            let text = variable(0).zip(constant(1)).filter(|_| ZIG_PANICS_WITH_TEXT.contains(&&*name));
            return Self::Panic { function: name.into_owned(), text: text.map(<[Const; 2]>::from), location: None };
        }
        Self::Other(match &*name {
            "__cxa_allocate_exception" | "__cxa_throw" | "__cxa_rethrow" => "an exception was thrown".into(),
            _ => format!("a call to `{}`", builtins::stem(name.as_bytes()).unwrap_or(&name)),
        })
    }

    /// The addresses that [`Self::describe`] will read at.
    pub fn addresses(&self) -> Vec<Const> {
        match *self {
            Self::Assertion { text, file, .. } => text.into_iter().chain(file).collect(),
            Self::Panic { text, location, .. } => text.map(|[text, _]| text).into_iter().chain(location).collect(),
            Self::Other(_) => Vec::new(),
        }
    }

    pub fn message(&self, module: &mut Module) -> String {
        match self {
            Self::Assertion { text, .. } => match text.and_then(|text| c_string(module, text)) {
                Some(text) => format!("assertion `{text}`"),
                None => "assertion".into(),
            },
            Self::Panic { function, text, .. } => {
                let text = text.and_then(|[text, second]| panic_text(module, function, text, second));
                format!("panic: {}", text.unwrap_or_else(|| panic_name(function)))
            }
            Self::Other(message) => message.clone(),
        }
    }

    pub fn place(&self, module: &mut Module) -> Option<String> {
        match *self {
            Self::Assertion { file, line, .. } => Some(format!("{}:{}", c_string(module, file?)?, line?)),
            Self::Panic { location, .. } => rust_location(module, location?),
            Self::Other(_) => None,
        }
    }
}

/// The last part of a function's path, as words.
fn panic_name(function: &str) -> String {
    let path = function.split("::<").next().and_then(|path| path.split("__anon_").next()).unwrap_or(function);
    let name = path.rsplit([':', '.']).next().unwrap_or(path);
    if let Some(row) = PANIC_NAMES.iter().find(|row| row.0 == name) {
        return row.1.into();
    }
    let mut words = String::new();
    for character in name.trim_start_matches("panic_const_").chars() {
        match character {
            '_' => words.push(' '),
            'A'..='Z' => words.extend([' ', character.to_ascii_lowercase()]),
            _ => words.push(character),
        }
    }
    words
}

fn panic_text(module: &mut Module, function: &str, text: Const, second: Const) -> Option<String> {
    if !function.ends_with("_fmt") {
        let len = module.constants.as_bits(second)?;
        return String::from_utf8(bytes(module, text, len)).ok();
    }
    // `fmt::Arguments` of a plain string keeps twice its length, plus 1, in place of the values' address.
    if let ConstKind::Expr(Expr::Cast { op: CastOp::IntToPtr, value }) = module.constants.kind(second) {
        let len = module.constants.as_bits(value)? >> 1;
        return String::from_utf8(bytes(module, text, len)).ok();
    }
    template_text(&bytes(module, text, MOST_BYTES))
}

/// The literal parts of a compiled format, with `{}` for each value.
fn template_text(mut template: &[u8]) -> Option<String> {
    /// The bytes of the options that a placeholder's lowest bits announce.
    const OPTION_BYTES: [usize; 4] = [4, 2, 2, 2];
    let mut text = String::new();
    loop {
        match *template.split_off_first()? {
            0 => return Some(text).filter(|text| !text.is_empty()),
            len @ 1..0x80 => text += str::from_utf8(template.split_off(..usize::from(len))?).ok()?,
            0x80 => {
                let len = u16::from_le_bytes(template.split_off(..2)?.try_into().ok()?);
                text += str::from_utf8(template.split_off(..usize::from(len))?).ok()?;
            }
            mark => {
                let options = (0..).zip(OPTION_BYTES).filter(|&(bit, _)| mark >> bit & 1 != 0);
                template.split_off(..options.map(|(_, len)| len).sum())?;
                text += "{}";
            }
        }
    }
}

/// A `core::panic::Location` is the file's name as a `&str`, then the line and the column.
fn rust_location(module: &mut Module, location: Const) -> Option<String> {
    let size = module.types.size_type();
    let word = module.types.size(size);
    let file = load(module, location, 0, Type::PTR)?;
    let mut number = |offset, ty| load(module, location, offset, ty).and_then(|it| module.constants.as_bits(it));
    let len = number(word, size)?;
    let line = number(2 * word, Type::I32)?;
    let column = number(2 * word + 4, Type::I32)?;
    let file = String::from_utf8(bytes(module, file, len)).ok().filter(|file| !file.is_empty())?;
    Some(format!("{}:{line}:{column}", file.trim_end_matches('\0')))
}

fn c_string(module: &mut Module, start: Const) -> Option<String> {
    let bytes = bytes(module, start, MOST_BYTES);
    let text = bytes.split(|&byte| byte == 0).next().filter(|text| !text.is_empty())?;
    Some(String::from_utf8_lossy(text).into_owned())
}

/// As many of `len` bytes as the variable has.
fn bytes(module: &mut Module, start: Const, len: u64) -> Vec<u8> {
    let byte = |offset| load(module, start, offset, Type::I8).and_then(|it| module.constants.as_bits(it));
    (0..len.min(MOST_BYTES)).map_while(byte).map(|byte| byte as u8).collect()
}

fn load(module: &mut Module, pointer: Const, offset: u64, ty: Type) -> Option<Const> {
    let (variable, start) = address(module, pointer)?;
    let whole = module.globals[variable].value()?;
    constant_at(module.context(), whole, start.wrapping_add(offset), ty)
}

/// The constant variable that `pointer` points into, and where.
fn address(module: &Module, pointer: Const) -> Option<(Global, u64)> {
    let (base, offset) = match module.constants.kind(pointer) {
        ConstKind::Expr(Expr::Gep { source, base, indices, .. }) => {
            let indices: Vec<Value> = module.constants.list(indices).iter().map(|&index| index.into()).collect();
            (base, Offset::new(module, source, &indices).bytes)
        }
        ConstKind::Expr(Expr::Cast { op: CastOp::AddrSpace, value }) => (value, 0),
        _ => (pointer, 0),
    };
    let global = module.as_global(base.into())?;
    let data = &module.globals[global];
    // One that is not loaded yet is a declaration, but a local one is sure to be defined.
    (data.variable()?.is_constant && data.linkage.is_local()).then_some((global, offset))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_template_gives_its_literal_parts() {
        assert_eq!(template_text(b"\x04bad \xc0\x04 of \xc3\x20\0\0\0\x05\0\0").as_deref(), Some("bad {} of {}"));
        assert_eq!(template_text(b"\x09cut"), None);
    }
}
