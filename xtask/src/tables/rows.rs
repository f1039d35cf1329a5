//! Writes the grammar's data. Rows refer to names and lists by offset, so that loading them needs no relocation.

use std::collections::HashMap;
use std::fmt::Write;

use super::grammar::{Entry, Grammar, Operand};
use super::wrap;
use crate::Result;

/// Opcodes below this are found by index, and the rest by search.
const DIRECT_OPCODES: u32 = 512;

/// Lists laid end to end, each stored once.
#[derive(Default)]
struct Pool {
    items: Vec<String>,
    starts: HashMap<Vec<String>, usize>,
}

impl Pool {
    /// Adds a list, and gives the source of its `Span`.
    fn add(&mut self, list: impl Iterator<Item = String>) -> String {
        let list: Vec<String> = list.collect();
        let length = list.len();
        let start = *self.starts.entry(list).or_insert_with_key(|list| {
            self.items.extend_from_slice(list);
            if length == 0 { 0 } else { self.items.len() - length }
        });
        format!("Span({start}, {length})")
    }
}

#[derive(Default)]
struct Pools {
    text: Pool,
    operands: Pool,
    capabilities: Pool,
    extensions: Pool,
    needs: Vec<String>,
}

impl Pools {
    fn name(&mut self, name: &str) -> String {
        self.text.add(name.chars().map(String::from))
    }

    fn row(&mut self, entry: &Entry) -> String {
        let name = self.name(&entry.name);
        let operands = self.operands.add(entry.operands.iter().map(operand));
        let results = u8::from(entry.has_result) + u8::from(entry.has_result_type);
        format!("row({}, {name}, {operands}, {}, {results}, Class::{})", entry.value, self.needs(entry), entry.class())
    }

    fn needs(&mut self, entry: &Entry) -> usize {
        let capabilities = self.capabilities.add(entry.capabilities.iter().map(|name| format!("C::{name}")));
        let extensions = self.extensions.add(entry.extensions.iter().map(|name| format!("E::{name}")));
        let version = |minor: Option<u8>| minor.map_or("None".into(), |minor| format!("Some(Version::V1_{minor})"));
        let (first, last) = (version(entry.version), version(entry.last_version));
        let source = format!("needs({first}, {last}, {capabilities}, {extensions})");
        self.needs.iter().position(|known| *known == source).unwrap_or_else(|| {
            self.needs.push(source);
            self.needs.len() - 1
        })
    }
}

fn operand(operand: &Operand) -> String {
    let quantifier = match operand.quantifier.as_str() {
        "?" => "Optional",
        "*" => "Any",
        _ => "One",
    };
    format!("operand(K::{}, {quantifier})", operand.kind)
}

pub fn generate(grammar: &Grammar) -> Result<String> {
    let mut pools = Pools::default();
    // These two pools start with every member in order, so that any single one can be borrowed as a list.
    pools.capabilities.add(grammar.table("Capability")?.entries.iter().map(|entry| format!("C::{}", entry.name)));
    pools.extensions.add(grammar.extensions.iter().map(|name| format!("E::{name}")));
    let (mut tables, mut rows, mut by_name) = (Vec::new(), Vec::new(), Vec::new());
    for table in &grammar.tables {
        let entries = table.entries.iter();
        let mut names: Vec<_> = entries.flat_map(|entry| entry.names().map(|name| (name, entry.value))).collect();
        names.sort();
        let (name, category) = (pools.name(&table.name), &table.category);
        let spans = format!("Span({}, {}), Span({}, {})", rows.len(), table.entries.len(), by_name.len(), names.len());
        tables.push(format!("table({name}, Category::{category}, {spans})"));
        rows.extend(table.entries.iter().map(|entry| pools.row(entry)));
        by_name.extend(names.iter().map(|(name, value)| format!("({}, {value})", pools.name(name))));
    }
    let extension_names = grammar.extensions.iter().map(|name| pools.name(name)).collect();
    let opcodes = &grammar.table("Op")?.entries;
    let direct = (0..DIRECT_OPCODES).map(|opcode| opcodes.iter().position(|entry| entry.value == opcode));
    let direct = direct.map(|row| row.unwrap_or(u16::MAX.into()).to_string()).collect();

    let mut out = String::from(
        "use crate::grammar::Quantifier::{Any, One, Optional};\n\
         use crate::grammar::storage::{NeedsRow, Row, Span, TableRow, needs, operand, row, table};\n\
         use crate::grammar::{Category, Class, OperandKind as K, OperandSpec};\n\
         use crate::{Capability as C, Extension as E, Version};\n",
    );
    let lines: Vec<String> = pools.text.items.chunks(114).map(<[String]>::concat).collect();
    writeln!(out, "\npub(crate) const TEXT: &str = \"\\\n    {}\";", lines.join("\\\n    "))?;
    for (name, element, items) in [
        ("TABLES", "TableRow", tables),
        ("ROWS", "Row", rows),
        ("ROW_OF_OPCODE", "u16", direct),
        ("BY_NAME", "(Span, u32)", by_name),
        ("OPERANDS", "OperandSpec", pools.operands.items),
        ("NEEDS", "NeedsRow", pools.needs),
        ("CAPABILITIES", "C", pools.capabilities.items),
        ("EXTENSIONS", "E", pools.extensions.items),
        ("EXTENSION_NAMES", "Span", extension_names),
    ] {
        writeln!(out, "\npub(crate) static {name}: [{element}; {}] = [\n{}];", items.len(), wrap(items))?;
    }
    Ok(out)
}
