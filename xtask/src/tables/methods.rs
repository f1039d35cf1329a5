//! Writes the builder's method for each instruction.

use std::fmt::Write;

use super::grammar::{Entry, Grammar, Operand};
use crate::Result;

/// Instructions whose methods are written by hand, because they do more than append their operands.
const BY_HAND: &str = "Capability Constant ConstantFalse ConstantTrue EntryPoint ExtInst ExtInstImport Extension \
    Function Label MemoryModel SpecConstant SpecConstantOp Switch TypeFloat TypeForwardPointer TypeInt";

/// Instructions besides types and constants that have no identity, so that one of each is enough.
const INTERNED: &str = "PoisonKHR String Undef";

const KEYWORDS: &str = "box final in loop match move ref return type use";

pub fn generate(grammar: &Grammar) -> Result<String> {
    let mut out = String::from("use crate::*;\n\n/// # One method for each instruction\nimpl Builder {\n");
    for entry in grammar.table("Op")?.entries.iter().filter(|entry| !lists(BY_HAND, &entry.name)) {
        write_method(&mut out, grammar, entry)?;
    }
    Ok(out + "}\n")
}

fn write_method(out: &mut String, grammar: &Grammar, entry: &Entry) -> Result<()> {
    let mut signature = String::from(if entry.has_result_type { ", result_type: Id" } else { "" });
    let mut names = vec![String::from("result_type")];
    let mut arguments = Vec::new();
    for operand in &entry.operands {
        for (stem, ty) in parameters(grammar, operand)? {
            let mut candidates = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}_{number}")));
            let name = candidates.find(|name| !names.contains(name)).expect("the candidates never end");
            write!(signature, ", {name}: {ty}")?;
            arguments.push(match (operand.kind.as_str(), operand.quantifier.as_str()) {
                ("LiteralString", "?") => format!("{name}.map(Text)"),
                ("LiteralString", _) => format!("Text({name}.as_ref())"),
                _ => name.clone(),
            });
            names.push(name);
        }
    }
    let is_id = |operand: &Operand| operand.kind.starts_with("Id") && operand.quantifier.is_empty();
    let is_array = arguments.len() > 1 && entry.operands.iter().all(is_id);
    let operands = if is_array { format!("[{}]", arguments.join(", ")) } else { tuple(&arguments) };
    let op = &entry.name;
    let result_type = if entry.has_result_type { "result_type" } else { "None" };
    let (verb, returns, call) = match entry.has_result {
        true if is_interned(entry) => ("Gets or creates", " -> Id", format!("intern(Op::{op}, {result_type}")),
        true => ("Appends", " -> Id", format!("value(Op::{op}, {result_type}")),
        false => ("Appends", "", format!("effect(Op::{op}")),
    };
    writeln!(out, "    /// {verb} an `Op{op}`.\n    #[inline]")?;
    writeln!(out, "    pub fn {}(&mut self{signature}){returns} {{ self.{call}, {operands}) }}", snake_case(op))?;
    Ok(())
}

fn is_interned(entry: &Entry) -> bool {
    entry.name.starts_with("Type") || entry.name.starts_with("Constant") || lists(INTERNED, &entry.name)
}

/// The names and types of the Rust parameters that stand for an operand.
fn parameters(grammar: &Grammar, operand: &Operand) -> Result<Vec<(String, String)>> {
    let kind = grammar.table(&operand.kind)?;
    let name = parameter_name(operand);
    if kind.entries.iter().any(|enumerant| !enumerant.operands.is_empty()) {
        return Ok(match operand.quantifier.as_str() {
            "" => vec![(name, kind.name.clone()), ("parameters".into(), "impl Operands".into())],
            _ => vec![(name, "impl Operands".into())],
        });
    }
    let single = match kind.name.as_str() {
        "LiteralString" if operand.quantifier.is_empty() => "impl AsRef<[u8]>",
        "LiteralString" => "&[u8]",
        "PairIdRefIdRef" => "(Id, Id)",
        "PairIdRefLiteralInteger" => "(Id, u32)",
        _ if kind.category == "Id" => "Id",
        _ if kind.category == "Literal" => "u32",
        enumeration => enumeration,
    };
    let ty = match operand.quantifier.as_str() {
        "?" => format!("Option<{single}>"),
        "*" => format!("&[{single}]"),
        _ => single.into(),
    };
    Ok(vec![(name, ty)])
}

fn parameter_name(operand: &Operand) -> String {
    // A list is named like "Member 0 type, member 1 type, ...".
    let first =
        operand.name.split([',', '\n']).next().unwrap_or_default().replace("The name of the opaque type", "Name");
    let words = first.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let is_list = operand.quantifier == "*";
    let words: Vec<&str> = words.filter(|word| !is_list || word.parse::<u32>().is_err()).collect();
    let name = snake_case(&if words.is_empty() { operand.kind.clone() } else { words.join("_") });
    if is_list && !name.ends_with('s') { name.replace("r#", "") + "s" } else { name }
}

/// Turns `ConvertFToU` into `convert_f_to_u`.
fn snake_case(name: &str) -> String {
    let name = name.replace("NDrange", "Ndrange").replace("NDRange", "Ndrange").replace("DPd", "Dpd");
    let name = name.replace("2DBlock", "_2d_Block");
    let letters: Vec<char> = name.chars().collect();
    let mut out = String::new();
    for (index, letter) in letters.iter().enumerate() {
        let previous = index.checked_sub(1).map_or('_', |index| letters[index]);
        let starts_word = previous.is_ascii_lowercase() || letters.get(index + 1).is_some_and(char::is_ascii_lowercase);
        let starts_vendor = previous.is_ascii_digit() && letters.get(index + 1).is_some_and(char::is_ascii_uppercase);
        if letter.is_ascii_uppercase() && previous != '_' && (starts_word || starts_vendor) {
            out.push('_');
        }
        out.push(letter.to_ascii_lowercase());
    }
    for vendor in ["intel", "altera", "ext", "khr", "nv", "amd", "qcom", "arm"] {
        // A vendor's tag may follow a capital, as in `SinCosPiFINTEL`.
        if let Some(stem) = out.strip_suffix(vendor).filter(|stem| !stem.ends_with('_'))
            && name.ends_with(&vendor.to_uppercase())
        {
            out = format!("{stem}_{vendor}");
        }
    }
    if lists(KEYWORDS, &out) { format!("r#{out}") } else { out }
}

/// `Operands` is implemented for tuples of up to eight, so longer lists nest.
fn tuple(items: &[String]) -> String {
    match items {
        [single] => single.clone(),
        _ if items.len() > 8 => format!("({}, {})", items[..7].join(", "), tuple(&items[7..])),
        _ => format!("({})", items.join(", ")),
    }
}

fn lists(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}
