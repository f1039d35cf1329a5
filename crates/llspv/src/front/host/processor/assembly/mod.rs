//! Runs inline assembly that has no jumps on values, an instruction at a time.
//!
//! Every function here gives `None` for what it does not know. The call then stays, and is refused if a kernel reaches it.

mod aarch64;
mod registers;
mod syntax;
mod x86;

use self::registers::{Operand, Registers};
use super::{Architecture, rows};
use crate::front::cuda::Declarations;
use crate::ir::{Cursor, IntPredicate, Module, Type, Value};

/// Far more than a text has that makes no jump, and few enough that each use of one text may read it again.
const MOST_BYTES: usize = 1 << 12;

pub struct Assembly {
    text: String,
    constraints: String,
}

/// What the flags were last set by.
#[derive(Clone, Copy)]
struct Comparison {
    lhs: Value,
    rhs: Value,
    /// Whether the flags tell more than whether the two are equal.
    has_order: bool,
}

struct Machine<'m, 'c> {
    ir: &'m mut Cursor<'c>,
    callees: &'m mut Declarations,
    registers: Registers,
    flags: Option<Comparison>,
}

impl Assembly {
    pub fn of(module: &Module, callee: Value) -> Option<Self> {
        let cut = |bytes: &[u8]| String::from_utf8_lossy(&bytes[..bytes.len().min(MOST_BYTES)]).into_owned();
        let [text, constraints] = module.as_assembly(callee)?.map(cut);
        Some(Self { text, constraints })
    }

    pub fn on_one_line(&self) -> String {
        let lines = self.text.lines().map(str::trim).filter(|&line| !line.is_empty() && line != syntax::INTEL);
        lines.collect::<Vec<_>>().join("; ")
    }

    pub fn run(
        &self,
        ir: &mut Cursor<'_>,
        callees: &mut Declarations,
        architecture: Architecture,
        args: &[Value],
        ty: Type,
    ) -> Option<Value> {
        if self.text.len().max(self.constraints.len()) >= MOST_BYTES {
            return None;
        }
        let registers = Registers::new(ir, architecture, &self.constraints, args, ty)?;
        let mut machine = Machine { ir, callees, registers, flags: None };
        for statement in syntax::statements(&self.text, architecture) {
            match architecture {
                Architecture::X86 => machine.run_x86(&statement)?,
                Architecture::AArch64 => machine.run_aarch64(&statement)?,
                Architecture::Other => return None,
            }
        }
        if ty == Type::VOID { Some(rows::nothing(machine.ir)) } else { machine.registers.result(machine.ir, ty) }
    }
}

impl Machine<'_, '_> {
    fn operands(&mut self, texts: &[String]) -> Option<Vec<Operand>> {
        texts.iter().map(|text| self.registers.operand(self.ir, text)).collect()
    }

    fn read(&mut self, operands: &[Operand], ty: Type) -> Option<Vec<Value>> {
        operands.iter().map(|&operand| self.registers.read(self.ir, operand, ty)).collect()
    }

    /// Sets the flags as a comparison of two values does, or as a test of the bits that they share.
    fn compare(&mut self, values: &[Value], tests_bits: bool) -> Option<()> {
        let &[lhs, rhs] = values else { return None };
        self.flags = Some(match tests_bits {
            true => {
                Comparison { lhs: self.ir.and(lhs, rhs), rhs: self.ir.zero(self.ir.type_of(lhs)), has_order: false }
            }
            false => Comparison { lhs, rhs, has_order: true },
        });
        Some(())
    }

    /// Whether the flags meet the condition that has this `name` in `conditions`.
    fn holds(&mut self, conditions: &[(IntPredicate, &str)], name: &str) -> Option<Value> {
        let &(predicate, _) = conditions.iter().find(|row| row.1.split(' ').any(|each| each == name))?;
        let flags = self.flags.filter(|flags| flags.has_order || predicate.is_equality())?;
        Some(self.ir.icmp(predicate, flags.lhs, flags.rhs))
    }
}
