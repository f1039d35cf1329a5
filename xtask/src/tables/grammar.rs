//! Reads the JSON grammars, and our supplement to them, into one list of tables.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use crate::Result;

/// For each extended instruction set: its Rust name, its file, and a prefix that keeps its operand kinds apart.
const EXTENDED_SETS: [(&str, &str, &str); 5] = [
    ("OpenClStd", "opencl.std.100", ""),
    ("GlslStd450", "glsl.std.450", ""),
    ("OpenClDebugInfo", "opencl.debuginfo.100", ""),
    ("ShaderDebugInfo", "nonsemantic.shader.debuginfo.100", "Shader"),
    ("ClspvReflection", "nonsemantic.clspvreflection", ""),
];

/// The category that we give to instruction sets, beside the grammar's own for operand kinds.
pub const INSTRUCTIONS: &str = "Instructions";

pub struct Grammar {
    /// The core instructions, the core operand kinds, then each extended set followed by its operand kinds.
    pub tables: Vec<Table>,
    pub extensions: BTreeSet<String>,
}

/// An instruction set or an operand kind.
pub struct Table {
    pub name: String,
    pub category: String,
    /// Sorted by value.
    pub entries: Vec<Entry>,
}

/// An instruction or an enumerant.
pub struct Entry {
    /// Without a core instruction's `Op`.
    pub name: String,
    pub aliases: Vec<String>,
    pub value: u32,
    pub class: String,
    pub has_result_type: bool,
    pub has_result: bool,
    /// Without the result and its type.
    pub operands: Vec<Operand>,
    /// The minor number of the first version that has the entry.
    pub version: Option<u8>,
    pub last_version: Option<u8>,
    pub capabilities: Vec<String>,
    /// In order of preference.
    pub extensions: Vec<String>,
}

pub struct Operand {
    pub kind: String,
    pub name: String,
    pub quantifier: String,
}

impl Grammar {
    pub fn load(folder: &Path) -> Result<Self> {
        let mut tables = read_tables(&read_json(&folder.join("spirv.core.grammar.json"))?, "Op", "")?;
        for (name, file, prefix) in EXTENDED_SETS {
            tables.extend(read_tables(
                &read_json(&folder.join(format!("extinst.{file}.grammar.json")))?,
                name,
                prefix,
            )?);
        }
        let supplement: Value = serde_json::from_str(include_str!("supplement.json"))?;
        for addition in read_tables(&supplement, "Op", "")? {
            let table = tables.iter_mut().find(|table| table.name == addition.name);
            table.ok_or_else(|| format!("the supplement names an unknown kind, {}", addition.name))?.merge(addition);
        }
        tables.iter_mut().for_each(|table| table.entries.sort_by_key(|entry| entry.value));
        let named = tables.iter().flat_map(|table| &table.entries).flat_map(|entry| entry.extensions.clone());
        let extensions = named.chain(strings(&supplement["extensions"])).collect();
        Ok(Self { tables, extensions })
    }

    pub fn table(&self, name: &str) -> Result<&Table> {
        Ok(self.tables.iter().find(|table| table.name == name).ok_or_else(|| format!("no operand kind {name}"))?)
    }
}

impl Table {
    fn merge(&mut self, additions: Table) {
        for addition in additions.entries {
            let Some(entry) = self.entries.iter_mut().find(|entry| entry.value == addition.value) else {
                self.entries.push(addition);
                continue;
            };
            if entry.name != addition.name {
                entry.aliases.push(std::mem::replace(&mut entry.name, addition.name));
            }
            for extension in addition.extensions {
                if !entry.extensions.contains(&extension) {
                    entry.extensions.push(extension);
                }
            }
        }
    }
}

impl Entry {
    pub fn names(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.name).chain(&self.aliases)
    }

    /// The grammar's class, as a Rust name. It leaves many vendors' types and constants unclassed, so names decide.
    pub fn class(&self) -> String {
        match self.class.as_str() {
            _ if self.name.starts_with("Type") => "TypeDeclaration".into(),
            _ if self.name.starts_with("Constant") || self.name.starts_with("SpecConstant") => {
                "ConstantCreation".into()
            }
            "" | "@exclude" => "Reserved".into(),
            class => camel_case(class),
        }
    }
}

/// Turns `s_abs` into `SAbs`, and `Control-Flow` into `ControlFlow`.
pub fn camel_case(name: &str) -> String {
    name.split(['_', '-']).map(|word| word[..1].to_uppercase() + &word[1..]).collect()
}

fn read_json(path: &Path) -> Result<Value> {
    let text = std::fs::read_to_string(path).map_err(|error| {
        format!(
            "{}: {error}; run scripts/test, or set SPIRV_HEADERS to where SPIRV-Headers is installed",
            path.display()
        )
    })?;
    Ok(serde_json::from_str(&text)?)
}

fn read_tables(json: &Value, set: &str, kind_prefix: &str) -> Result<Vec<Table>> {
    let entries = |list: &Value| items(list).iter().map(read_entry).collect::<Result<Vec<_>>>();
    let instructions = entries(&json["instructions"])?;
    let mut tables = vec![Table { name: set.into(), category: INSTRUCTIONS.into(), entries: instructions }];
    for kind in items(&json["operand_kinds"]) {
        let name = format!("{kind_prefix}{}", text(&kind["kind"]));
        tables.push(Table { name, category: text(&kind["category"]), entries: entries(&kind["enumerants"])? });
    }
    Ok(tables)
}

fn read_entry(json: &Value) -> Result<Entry> {
    let is_instruction = json.get("opname").is_some();
    let [name, value, operands] =
        if is_instruction { ["opname", "opcode", "operands"] } else { ["enumerant", "value", "parameters"] };
    let shorten = |name: String| name.strip_prefix("Op").filter(|_| is_instruction).map_or(name.clone(), String::from);
    let mut operands: Vec<Operand> = items(&json[operands]).iter().map(read_operand).collect();
    let mut take = |kind: &str| operands.extract_if(.., |operand| operand.kind == kind).count() > 0;
    let minor = |version: &Value| version.as_str()?.strip_prefix("1.")?.parse().ok();
    let mut extensions = strings(&json["extensions"]);
    // Runtimes know Intel's extensions by their first names, not by those that they were given later.
    extensions.sort_by_key(|name| ["SPV_KHR", "SPV_EXT", "SPV_INTEL", ""].iter().position(|p| name.starts_with(p)));
    Ok(Entry {
        name: shorten(text(&json[name])),
        aliases: strings(&json["aliases"]).into_iter().map(shorten).collect(),
        value: read_number(&json[value])?,
        class: text(&json["class"]),
        has_result_type: take("IdResultType"),
        has_result: take("IdResult"),
        operands,
        version: json.get("version").map_or(Some(0), minor),
        last_version: minor(&json["lastVersion"]),
        capabilities: strings(&json["capabilities"]),
        extensions,
    })
}

fn read_operand(json: &Value) -> Operand {
    Operand { kind: text(&json["kind"]), name: text(&json["name"]), quantifier: text(&json["quantifier"]) }
}

fn read_number(json: &Value) -> Result<u32> {
    let digits = json.as_str().map_or_else(|| json.to_string(), String::from);
    Ok(digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| u32::from_str_radix(hex, 16))?)
}

fn items(json: &Value) -> &[Value] {
    json.as_array().map_or(&[], Vec::as_slice)
}

fn text(json: &Value) -> String {
    json.as_str().unwrap_or_default().into()
}

fn strings(json: &Value) -> Vec<String> {
    items(json).iter().map(text).collect()
}
