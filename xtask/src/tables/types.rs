//! Writes the public constants: a newtype for each instruction set and enumeration, the operand kinds, the extensions.

use std::fmt::Write;

use super::grammar::{Grammar, INSTRUCTIONS, Table, camel_case};
use super::wrap;
use crate::Result;

pub fn generate(grammar: &Grammar) -> Result<String> {
    let mut out = String::new();
    let mut kinds = Vec::new();
    for (index, table) in grammar.tables.iter().enumerate() {
        let name = &table.name;
        let (generator, summary) = match table.category.as_str() {
            INSTRUCTIONS if name == "Op" => ("newtype", "An opcode.".into()),
            INSTRUCTIONS => {
                ("newtype", format!("An instruction of the [`ExtInstSet::{name}`](crate::ExtInstSet) set."))
            }
            "ValueEnum" => ("values", format!("A value of the operand kind `{name}`.")),
            "BitEnum" => ("flags", format!("A set of `{name}` flags.")),
            _ => ("", String::new()),
        };
        if table.category != INSTRUCTIONS {
            kinds.push(format!("{name} = {index}"));
        }
        if !generator.is_empty() {
            writeln!(
                out,
                "{generator}! {{\n    /// {summary}\n    {name} in {index}:\n{}}}\n",
                wrap(constants(table))
            )?;
        }
    }
    writeln!(out, "constants! {{\n    crate::grammar::OperandKind:\n{}}}\n", wrap(kinds))?;
    let extensions = grammar.extensions.iter().enumerate().map(|(index, name)| format!("{name} = {index}"));
    writeln!(out, "constants! {{\n    crate::Extension:\n{}}}", wrap(extensions))?;
    Ok(out)
}

fn constants(table: &Table) -> impl Iterator<Item = String> {
    table.entries.iter().flat_map(move |entry| {
        entry.names().map(move |name| match table.category.as_str() {
            "BitEnum" => format!("{} = {:#x}", identifier(table, name), entry.value),
            _ => format!("{} = {}", identifier(table, name), entry.value),
        })
    })
}

fn identifier(table: &Table, name: &str) -> String {
    match name {
        "fclamp" => "FClamp".into(),
        _ if table.name == "OpenClStd" => camel_case(name),
        _ if name.starts_with(|first: char| first.is_ascii_digit()) => format!("{}{name}", table.name),
        _ => name.into(),
    }
}
