//! Chooses a readable and distinct name for each id that can have one.

use std::fmt;

use rustc_hash::FxHashMap;

use super::numbers;
use crate::number::{NumberFormat, NumberKind};
use crate::{BuiltIn, Decoration, Dim, Id, Instruction, Module, Op, StorageClass};

/// A name from the module is cut to this length, so that the text stays linear in the module's size.
const LONGEST_GIVEN: usize = 120;

/// A type or constant whose description is longer than this keeps its number.
const LONGEST_DERIVED: usize = 60;

#[derive(Default)]
pub(super) struct Names {
    by_id: FxHashMap<Id, String>,
    /// The names in use, each with the last suffix that was tried on it.
    taken: FxHashMap<String, u32>,
}

impl Names {
    pub fn of(module: &Module) -> Self {
        let mut names = Self::default();
        // Raw words may hold ids, which would no longer match if the assembler numbered names afresh.
        if module.has_unknown_parts {
            return names;
        }
        for (id, name) in module.names() {
            names.give(id, &name[..name.len().min(LONGEST_GIVEN)]);
        }
        for instruction in module.instructions().take_while(|instruction| instruction.op() != Op::Function) {
            let (id, name) = match *instruction.operands() {
                [_, decoration, built_in]
                    if instruction.op() == Op::Decorate && decoration == Decoration::BuiltIn.0 =>
                {
                    (instruction.id_at(0), BuiltIn(built_in).name().map(String::from))
                }
                _ => (instruction.result(), names.describe(module, instruction)),
            };
            if let Some((id, name)) = id.zip(name.filter(|name| name.len() <= LONGEST_DERIVED)) {
                names.give(id, name.as_bytes());
            }
        }
        names
    }

    /// An id as assembly spells it.
    pub fn get(&self, id: Id) -> impl fmt::Display {
        fmt::from_fn(move |f| match self.by_id.get(&id) {
            Some(name) => write!(f, "%{name}"),
            None => write!(f, "{id}"),
        })
    }

    /// Gives an id something close to `wish`, unless it has a name already.
    fn give(&mut self, id: Id, wish: &[u8]) {
        let Some(first) = wish.first().filter(|_| !self.by_id.contains_key(&id)) else { return };
        // A name that began with a digit could be taken for another id's number.
        let mut stem = String::from(if first.is_ascii_digit() { "_" } else { "" });
        stem.extend(wish.iter().map(|&byte| if byte.is_ascii_alphanumeric() { char::from(byte) } else { '_' }));
        let mut name = stem.clone();
        while self.taken.contains_key(&name) {
            let suffix = self.taken.entry(stem.clone()).or_default();
            *suffix += 1;
            name = format!("{stem}_{suffix}");
        }
        self.taken.insert(name.clone(), 0);
        self.by_id.insert(id, name);
    }

    /// A name that says what a type, a constant or an import is.
    fn describe(&self, module: &Module, instruction: Instruction<'_>) -> Option<String> {
        let bare = |id: Option<Id>| Some(self.get(id?).to_string().split_off(1));
        let operand = |index| bare(instruction.id_at(index));
        let (op, operands) = (instruction.op(), instruction.operands());
        let of_type = |suffix: &str| Some(format!("{}_{suffix}", bare(instruction.result_type())?));
        Some(match op {
            Op::ExtInstImport => String::from_utf8(instruction.text_at(0)?).ok()?,
            Op::TypeInt | Op::TypeFloat => number_type(NumberFormat::of(instruction)?),
            Op::TypeVector => format!("v{}{}", operands[1], operand(0)?),
            Op::TypeMatrix => format!("mat{}{}", operands[1], operand(0)?),
            Op::TypeImage => format!("image{}", Dim(operands[1])),
            Op::TypeRuntimeArray => format!("array_{}", operand(0)?),
            Op::TypeArray => {
                let length = module.definition(instruction.id_at(1)?).and_then(|length| value_of(module, length));
                format!("array{}_{}", length.unwrap_or_default(), operand(0)?)
            }
            Op::TypePointer => format!("ptr_{}_{}", StorageClass(operands[0]), operand(1)?),
            Op::TypeUntypedPointerKHR => format!("ptr_{}", StorageClass(operands[0])),
            Op::TypeFunction => format!("fn_{}", operand(0)?),
            Op::TypeOpaque => String::from_utf8(instruction.text_at(0)?).ok()?,
            Op::ConstantTrue => "true".into(),
            Op::ConstantFalse => "false".into(),
            Op::Constant => of_type(&value_of(module, instruction)?.replace('-', "n").replace('+', ""))?,
            Op::ConstantNull => of_type("null")?,
            Op::Undef => of_type("undef")?,
            _ => op.name()?.strip_prefix("Type")?.to_lowercase(),
        })
    }
}

fn value_of(module: &Module, constant: Instruction<'_>) -> Option<String> {
    let format = module.literal_format(constant).filter(|_| constant.op() == Op::Constant)?;
    numbers::spell(format, constant.operands())
}

fn number_type(NumberFormat { width, kind }: NumberFormat) -> String {
    let sign = if kind == NumberKind::Unsigned { "u" } else { "" };
    match (kind, width) {
        (NumberKind::Float(Some(encoding)), _) => encoding.to_string(),
        (NumberKind::Float(None), 16) => "half".into(),
        (NumberKind::Float(None), 32) => "float".into(),
        (NumberKind::Float(None), 64) => "double".into(),
        (NumberKind::Float(None), _) => format!("float{width}"),
        (_, 8) => format!("{sign}char"),
        (_, 16) => format!("{sign}short"),
        (_, 32) => format!("{sign}int"),
        (_, 64) => format!("{sign}long"),
        _ => format!("{sign}int{width}"),
    }
}
