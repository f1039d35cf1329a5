//! Computes the integers that a device lacks in 32-bit words.

use super::involves;
use crate::error::{Error, Result};
use crate::ir::{BinaryOp, Body, CastOp, Global, Inst, Module, Op, Type};
use crate::legalize::{Native, TypeLegalizer};
use crate::optimize;
use crate::program::Program;
use crate::vulkan::builtins::lower_word_functions;
use crate::vulkan::device::Device;

/// A module that has 64-bit integers only for its indices is given words too, since many devices have no others.
///
/// Needs: memory lowered to types that the device has, and optimized bodies. Leaves: optimized bodies.
pub fn integers(program: &mut Program<'_>, device: &Device) -> Result<()> {
    let (module, bodies) = (&mut program.module, &mut program.bodies);
    let functions: Vec<Global> = module.globals.keys().filter(|&function| bodies[function].is_some()).collect();
    let usage = functions.iter().flat_map(|&function| &bodies[function]).map(|body| usage(module, body)).max();
    let int64 = device.int64 && usage != Some(Usage::Indices);
    if device.int8 && device.int16 && int64 {
        return Ok(());
    }
    let native = Native { int8: device.int8, int16: device.int16, int64, ..device.native() };
    let mut legalizer = TypeLegalizer::for_values(module, &functions, native);
    for function in functions {
        let Some(body) = &mut bodies[function] else { continue };
        let types = &module.types;
        let may_lack =
            |ty: Type| types.is_aggregate(ty) || types.int_bits(ty).is_some_and(|bits| !native.has_width(bits));
        let has_param = body.params.iter().any(|&param| may_lack(body.insts[param].ty));
        if !int64 && let Some(atomic) = body.all_insts().find(|&inst| is_wide_atomic(module, body, inst)) {
            let error = Error::forbidden("a 64-bit atomic needs the feature `int64`, which `--without` rules out");
            return Err(error.at_inst(body.insts[atomic].origin).placed_in(module, body));
        }
        if has_param || body.all_insts().any(|inst| involves(module, body, inst, may_lack)) {
            emulate(module, body, &mut legalizer).map_err(|error| error.placed_in(module, body))?;
        }
    }
    Ok(())
}

fn emulate(module: &mut Module, body: &mut Body, legalizer: &mut TypeLegalizer) -> Result<()> {
    legalizer.run(module, body)?;
    lower_word_functions(module, body)?;
    optimize::function(module, body)
}

fn is_wide_atomic(module: &Module, body: &Body, inst: Inst) -> bool {
    let Op::Spirv { opcode, .. } = body.insts[inst].op else { return false };
    opcode.name().is_some_and(|name| name.contains("Atomic")) && involves(module, body, inst, |ty| ty == Type::I64)
}

/// What 64-bit integers are used for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Usage {
    None,
    /// Only for what costs little in two words.
    Indices,
    Data,
}

fn usage(module: &Module, body: &Body) -> Usage {
    let wide = body.all_insts().filter(|&inst| optimize::involves_wide(module, body, inst));
    wide.map(|inst| if suits_an_index(body, inst) { Usage::Indices } else { Usage::Data }).max().unwrap_or(Usage::None)
}

fn suits_an_index(body: &Body, inst: Inst) -> bool {
    use BinaryOp::{AShr, Add, And, LShr, Mul, Or, Shl, Sub, UDiv, URem};
    match body.insts[inst].op {
        Op::Binary { op: Shl | LShr | AShr, rhs, .. } => rhs.as_const().is_some(),
        // Dividing is cheap while the high words are zero, which that of a product seldom is.
        Op::Binary { op: UDiv | URem, lhs, .. } => !matches!(body.op_of(lhs), Some(Op::Binary { op: Mul, .. })),
        Op::Binary { op, .. } => matches!(op, Add | Sub | Mul | And | Or),
        Op::Cast { op, .. } => !matches!(op, CastOp::FpToSi | CastOp::FpToUi),
        Op::ICmp { .. } | Op::Select { .. } | Op::Phi(_) | Op::Switch { .. } | Op::Call { .. } | Op::Return(_) => true,
        Op::ExtractElement { .. } | Op::InsertElement { .. } | Op::Shuffle { .. } | Op::Construct(_) => true,
        Op::ExtractValue { .. } | Op::InsertValue { .. } => true,
        _ => false,
    }
}
