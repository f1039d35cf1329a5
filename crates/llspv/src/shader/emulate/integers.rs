//! Computes the integers that a device lacks in 32-bit words.
//!
//! Many devices have only those. So that a module runs on them, it also gets words if it uses 64-bit integers only for
//! indices, or narrow ones only for arithmetic.
//!
//! Needs: memory lowered to types that the device has, and optimized bodies.
//! Leaves: optimized bodies, with no integer of a width that the device lacks.
//!
//! ```text
//! %s = add i8 %a, %b    =>   %s = add i32 %a, %b, masked where its upper bits matter
//! %t = add i64 %c, %d   =>   %t.low = add i32 %c.low, %d.low
//!                            %t.high = add i32 (add %c.high, %d.high), the carry of %t.low
//! ```

use llspv_spirv::grammar::Class;

use super::involves;
use super::products::products;
use crate::error::{Error, Result};
use crate::ir::{BinaryOp, Body, CastOp, Context, Global, Inst, Module, Op, Type};
use crate::legalize::{Native, TypeLegalizer};
use crate::optimize;
use crate::program::Program;
use crate::shader::builtins::lower_word_functions;
use crate::shader::device::Device;

pub fn integers(program: &mut Program<'_>, device: &Device) -> Result<()> {
    in_words(program, device)?;
    if device.abi.has_extended_products { Ok(()) } else { products(program) }
}

fn in_words(program: &mut Program<'_>, device: &Device) -> Result<()> {
    let module = &mut program.module;
    let bodies = &mut program.bodies;
    let functions: Vec<Global> = module.globals.keys().filter(|&function| bodies[function].is_some()).collect();
    let mut usages = Usages::default();
    functions.iter().flat_map(|&function| &bodies[function]).for_each(|body| usages.note(module, body));
    let int8 = device.int8 && usages.int8 != Usage::Cheap;
    // The bits of a `half` can be reached only as a 16-bit integer.
    let int16 = device.int16 && (usages.int16 != Usage::Cheap || usages.has_half);
    let int64 = device.int64 && usages.int64 != Usage::Cheap;
    if int8 && int16 && int64 {
        return Ok(());
    }
    let native = Native { int8, int16, int64, ..device.native() };
    let mut legalizer = TypeLegalizer::for_values(module, &functions, native);
    for function in functions {
        let Some(body) = &mut bodies[function] else { continue };
        let types = &module.types;
        let may_lack =
            |ty: Type| types.is_aggregate(ty) || types.int_bits(ty).is_some_and(|bits| !native.has_width(bits));
        let has_param = body.params.iter().any(|&param| may_lack(body.insts[param].ty));
        if !int64 && let Some(atomic) = body.all_insts().find(|&inst| is_wide_atomic(module, body, inst)) {
            return Err(no_wide_atomics().at_inst(body.insts[atomic].origin).placed_in(module, body));
        }
        if has_param || body.all_insts().any(|inst| involves(module, body, inst, may_lack)) {
            emulate(module.context(), body, &mut legalizer).map_err(|error| error.placed_in(module, body))?;
        }
    }
    Ok(())
}

fn emulate(module: &mut Context, body: &mut Body, legalizer: &mut TypeLegalizer) -> Result<()> {
    legalizer.run(module, body)?;
    lower_word_functions(module, body)?;
    optimize::function(module, body)
}

/// Two words cannot be changed at once.
pub fn no_wide_atomics() -> Error {
    Error::forbidden("a 64-bit atomic needs the feature `int64`, which `--without` rules out")
}

fn is_wide_atomic(module: &Module, body: &Body, inst: Inst) -> bool {
    let Op::Spirv { opcode, .. } = body.insts[inst].op else { return false };
    opcode.info().is_some_and(|info| info.class() == Class::Atomic)
        && involves(module, body, inst, |ty| ty == Type::I64)
}

/// What the integers of one width are used for.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Usage {
    #[default]
    None,
    /// Only for what costs little in words.
    Cheap,
    Data,
}

#[derive(Default)]
struct Usages {
    int8: Usage,
    int16: Usage,
    int64: Usage,
    has_half: bool,
}

impl Usages {
    fn note(&mut self, module: &Module, body: &Body) {
        for inst in body.params.iter().copied().chain(body.all_insts()) {
            let op = body.insts[inst].op;
            let mut note_type = |ty: Type| {
                let (usage, is_cheap) = match module.types.scalar(ty) {
                    Type::I8 => (&mut self.int8, stays_in_registers(op)),
                    Type::I16 => (&mut self.int16, stays_in_registers(op)),
                    Type::I64 => (&mut self.int64, suits_an_index(body, inst)),
                    other => return self.has_half |= other == Type::F16,
                };
                *usage = (*usage).max(if is_cheap { Usage::Cheap } else { Usage::Data });
            };
            note_type(body.insts[inst].ty);
            op.for_each_operand(&body.pools, |operand| note_type(body.type_of(module, operand)));
        }
    }
}

fn stays_in_registers(op: Op) -> bool {
    !matches!(op, Op::Load { .. } | Op::Store { .. } | Op::Spirv { .. } | Op::Glsl { .. } | Op::Convert { .. })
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
        Op::ExtractValue { .. } | Op::InsertValue { .. } | Op::Param(_) => true,
        _ => false,
    }
}
