//! Prints a module as assembly from which `spirv-as` makes the same instructions.

mod names;
mod numbers;

use std::fmt::{self, Formatter};

use crate::grammar::{Category, OperandKind};
use crate::operands::{Encode, Encoder};
use crate::{Error, Instruction, Module, Op, Operand, Text};
use names::Names;

/// Opcodes line up in this column, unless a result's name is too long.
const OPCODE_COLUMN: usize = 15;

/// Gives the assembly for a module's words. It is short for [`Module::from_words`] and `to_string`.
///
/// Ids get names such as `%uint`, `%float_1` or a kernel's own, and the others keep their numbers. What assembly cannot
/// spell, such as a string that is not UTF-8 or an integer of 128 bits, is written as raw words after a `!`.
pub fn disassemble(words: &[u32]) -> Result<String, Error> {
    Ok(Module::from_words(words)?.to_string())
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "; SPIR-V\n; Version: {}", self.version())?;
        let names = Names::of(self);
        for instruction in self.instructions() {
            if instruction.op() == Op::Function {
                writeln!(f)?;
            }
            Line { module: self, names: &names, instruction, out: f, is_raw: false, comment: None }.write()?;
        }
        Ok(())
    }
}

/// The printing of one instruction.
struct Line<'a, 'f> {
    module: &'a Module,
    names: &'a Names,
    instruction: Instruction<'a>,
    out: &'a mut Formatter<'f>,
    /// After a raw word the assembler no longer follows the grammar, and takes only ids and more raw words.
    is_raw: bool,
    /// A readable form of a string that had to be raw.
    comment: Option<String>,
}

impl Line<'_, '_> {
    fn write(mut self) -> fmt::Result {
        let instruction = self.instruction;
        match instruction.result() {
            Some(result) => write!(self.out, "{:>1$} = ", self.names.get(result).to_string(), OPCODE_COLUMN - 3)?,
            None => write!(self.out, "{:OPCODE_COLUMN$}", "")?,
        }
        if instruction.op().info().is_some() {
            write!(self.out, "{}", instruction.op())?;
        } else {
            self.is_raw = true;
            write!(self.out, "!{:#010x}", instruction.words()[0])?;
        }
        if let Some(result_type) = instruction.result_type() {
            write!(self.out, " {}", self.names.get(result_type))?;
        }
        let mut outcome = Ok(());
        _ = self.module.visit_operands(instruction, |operand| outcome = outcome.and_then(|()| self.operand(operand)));
        outcome?;
        match self.comment {
            Some(comment) => writeln!(self.out, " ; {comment}"),
            None => writeln!(self.out),
        }
    }

    fn operand(&mut self, operand: Operand<'_>) -> fmt::Result {
        if let Some(id) = operand.id() {
            return write!(self.out, " {}", self.names.get(id));
        }
        if let Some(spelling) = self.spelling(operand).filter(|_| !self.is_raw) {
            return write!(self.out, " {spelling}");
        }
        self.is_raw = true;
        if let Some(text) = operand.text() {
            self.comment = Some(format!("\"{}\"", text.escape_ascii()));
        }
        operand.words.iter().try_for_each(|word| write!(self.out, " !{word:#x}"))
    }

    /// How assembly spells a literal or an enumerant, if it can.
    fn spelling(&self, operand: Operand<'_>) -> Option<String> {
        let (kind, word) = (operand.kind, operand.words[0]);
        match kind {
            OperandKind::LiteralString => quoted(operand),
            OperandKind::LiteralFloat => numbers::spell(numbers::FLOAT, operand.words),
            OperandKind::LiteralContextDependentNumber => {
                numbers::spell(self.module.literal_format(self.instruction)?, operand.words)
            }
            OperandKind::LiteralSpecConstantOpInteger => Op(word).name().map(String::from),
            OperandKind::LiteralExtInstInteger => {
                let info = self.module.set_of(self.instruction).and_then(|set| set.instruction(word));
                Some(info.map_or_else(|| word.to_string(), |info| info.name().into()))
            }
            _ if kind.category() == Category::Literal => Some(word.to_string()),
            _ if kind.split(word).all(|part| kind.enumerant(part).is_some()) => {
                let mut spelling = String::new();
                kind.table().write_value(word, &mut spelling).ok().map(|()| spelling)
            }
            _ => None,
        }
    }
}

/// A string in quotes, if it is UTF-8 and padded with zeros. The assembler's only escape makes a character literal.
fn quoted(operand: Operand<'_>) -> Option<String> {
    let text = String::from_utf8(operand.text()?).ok()?;
    let mut encoded = Encoder::default();
    Text(text.as_bytes()).encode(&mut encoded);
    (encoded.words == operand.words).then(|| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")))
}
