//! Inline PTX becomes plain IR, and calls to the intrinsics that stand for its barriers, warps and special registers.
//!
//! An instruction is a [`Row`] in the table of its family. The device libraries are written in these instructions too,
//! wherever one has their meaning. `docs/reference/ptx.md` lists them.
//!
//! ```text
//! %r = call i32 asm "{ .reg .pred p; setp.gt.s32 p, $1, 0; mov.b32 $0, 1; @p add.s32 $0, $1, $1; }", "=r,r"(%x)
//!     =>     %r = select (icmp sgt %x, 0), (add %x, %x), 1
//! ```

mod address;
mod bits;
mod compare;
mod convert;
mod float;
mod group;
mod instruction;
mod integer;
mod kind;
mod memory;
mod operands;
mod registers;
mod syntax;
mod video;

pub use self::bits::field;
pub use self::convert::saturate;
use self::instruction::{Instruction, Row, unknown};
pub use self::kind::coerce;
use self::kind::{Kind, size};
pub use self::operands::Assembly;
pub use self::registers::Registers;
use self::syntax::{Atom, Operand, Parser, Statement};
use super::callees::Callees;
use crate::error::Result;
use crate::ir::{Cursor, Edge, Growth, Type, Value};

const FAMILIES: [&[Row]; 8] =
    [integer::ROWS, bits::ROWS, compare::ROWS, convert::ROWS, memory::ROWS, group::ROWS, video::ROWS, float::ROWS];

/// The result of an `asm`. `registers` are those of its function.
pub fn expand(
    ir: &mut Cursor<'_>,
    callees: &mut Callees,
    registers: &mut Registers,
    assembly: &Assembly,
    args: &[Value],
    ty: Type,
) -> Result<Option<Value>> {
    // Many calls may share one long text.
    ir.module.budget().spend_steps(Growth::Lowering, assembly.len() / 8)?;
    let (text, outputs) = assembly.bind(ir, registers, args, ty)?;
    run(ir, callees, registers, &text)?;
    let mut values = Vec::new();
    for (register, ty) in outputs {
        let value = registers.read(ir, register);
        values.push(coerce(ir, value, ty, false)?);
    }
    registers.finish(ir)?;
    Ok((ty != Type::VOID).then(|| ir.construct(ty, &values)))
}

/// Runs our own PTX, in which `$0` is the result and the arguments follow. A text with no `;` is the name of one
/// instruction, which takes them all in that order. A `void` result is a meaningless word.
pub fn evaluate(ir: &mut Cursor<'_>, callees: &mut Callees, text: &str, args: &[Value], ty: Type) -> Result<Value> {
    let ty = if ty == Type::VOID { Type::I32 } else { ty };
    let mut registers = Registers::default();
    let result = registers.operand(ty);
    registers.operands.push(result);
    let mut operands = String::from(" $0");
    for &arg in args {
        let register = registers.operand(ir.type_of(arg));
        registers.write(ir, register, arg, false)?;
        operands += &format!(", ${}", registers.operands.len());
        registers.operands.push(register);
    }
    registers.declare("t".into(), Type::I32);
    let operands = if text.contains(';') { "" } else { &operands };
    run(ir, callees, &mut registers, &format!("{text}{operands}"))?;
    let value = registers.read(ir, result);
    coerce(ir, value, ty, false)
}

fn run(ir: &mut Cursor<'_>, callees: &mut Callees, registers: &mut Registers, text: &str) -> Result<()> {
    let mut parser = Parser::new(text);
    while let Some(statement) = parser.statement()? {
        match statement {
            Statement::Open => registers.open_scope(),
            Statement::Close => registers.close_scope()?,
            Statement::Declare { kind, names } => {
                let ty = Kind::named(kind).ok_or_else(|| unknown(&["", "reg", kind]))?.ty(ir);
                ir.module.budget().spend_steps(Growth::Lowering, names.len())?;
                names.into_iter().for_each(|name| registers.declare(name, ty));
            }
            Statement::Instruction { guard, words } => {
                let row = find_row(&words).ok_or_else(|| unknown(&words))?;
                let operands: Vec<Operand<'_>> = parser.operands()?;
                execute(ir, row, guard, Instruction::new(callees, registers, &words, &operands))?;
            }
        }
        ir.settle(Growth::Lowering)?;
    }
    Ok(())
}

/// A name such as `add` has one row for floats, and another for integers.
fn find_row(words: &[&str]) -> Option<&'static Row> {
    let is_float = words.iter().filter_map(|word| Kind::named(word)).any(Kind::is_real);
    let preferred = if is_float { float::ROWS } else { &[] };
    preferred.iter().chain(FAMILIES.into_iter().flatten()).find(|row| row.name == words[0])
}

fn execute(ir: &mut Cursor<'_>, row: &Row, guard: Option<Atom<'_>>, mut it: Instruction<'_>) -> Result<()> {
    let condition = guard.map(|guard| it.read(ir, guard, Type::BOOL)).transpose()?;
    let results = match condition {
        Some(condition) if !row.is_pure => under_branch(ir, condition, |ir| (row.expand)(ir, &mut it))?,
        _ => (row.expand)(ir, &mut it)?,
    };
    let signed = it.has_signed_result();
    for (register, mut value) in it.assignments(results)? {
        if let Some(condition) = condition {
            let own_type = ir.type_of(value);
            let fills = size(ir, own_type)? == size(ir, it.registers.ty(register))?;
            let ty = if fills { own_type } else { it.registers.ty(register) };
            let old = it.registers.read(ir, register);
            let choices = [coerce(ir, value, ty, signed)?, coerce(ir, old, ty, false)?];
            value = ir.fold_select(condition, choices[0], choices[1]);
        }
        it.registers.write(ir, register, value, signed)?;
    }
    Ok(())
}

/// What `then` gives where `condition` holds, and zeros elsewhere.
fn under_branch(
    ir: &mut Cursor<'_>,
    condition: Value,
    then: impl FnOnce(&mut Cursor<'_>) -> Result<Vec<Value>>,
) -> Result<Vec<Value>> {
    let before = ir.block();
    let mut inside = before;
    let mut results = Vec::new();
    ir.when(condition, &[], |ir| {
        results = then(ir)?;
        inside = ir.block();
        Ok(Vec::new())
    })?;
    let merge = |value| {
        let ty = ir.type_of(value);
        let skipped = ir.zero(ty);
        ir.phi(ty, &[Edge { block: before, value: skipped }, Edge { block: inside, value }])
    };
    Ok(results.into_iter().map(merge).collect())
}
