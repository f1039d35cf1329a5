//! OpenCL's builtins in Vulkan's terms.
//! `docs/reference/math.md` and `docs/reference/vulkan-builtins.md` say what a user can count on.
//!
//! Needs: legal IR.
//! Leaves: no `Op::Math` but `printf`, no `frem`, no event, no `Op::Convert` but of a matrix, and of the instructions
//! that are for kernels only, just those on images, pointers, barriers and atomics. An operation whose row in
//! [`crate::ir::operations`] says that Vulkan lacks it is refused by name.
//!
//! ```text
//! %s = u_sub_sat(%x, %y)   =>   %s = sub %x, UMin(%x, %y)
//! %e = exp(%f)             =>   %e = call @llspv.exp_f32(%f)
//! ```

mod bgra;
mod bits;
mod convert;
mod division;
mod formats;
mod glsl;
mod handles;
mod images;
mod instructions;
mod integer;
mod math;
mod matrix;
mod memory;
mod operator;
mod origins;
mod printf;
mod resources;
mod roots;
mod shading;
mod special;
mod speculated;
mod subgroup;
mod workgroup;

use llspv_spirv::{BuiltIn, GlslStd450, OpenClStd as Cl};

pub use self::convert::{HALF, from_half_bits, to_short_float};
pub use self::integer::high_product_by_halves;
use self::math::Math;
pub use self::origins::Origins;
pub use self::printf::Printer;
pub use self::resources::{Distinct, Fact, ImageView, Resources, Sampler, Texel, lower_resources};
use self::workgroup::Scratch;
use super::device::Device;
use crate::error::{Error, Result};
use crate::ir::{
    BinaryOp, Body, Context, Cursor, Features, Flags, Global, Handle, Inst, Instruction, Module, Op, Rewrite, Type,
    Value, accuracy, rewrite, rewrite_where,
};
use crate::legalize::Native;
use crate::program::Program;
use crate::program::library::{Library, Lower};

/// Makes what brings the bodies of a program to legal IR.
type Legalizer = fn(&mut Program<'_>, Native) -> Result<Lower>;

/// Adds the functions of the math library that are called, and the local memory that collectives need.
pub fn lower(program: &mut Program<'_>, device: &Device, legalizer: Legalizer) -> Result<()> {
    let mut lowering =
        Lowering { device, library: Library::default(), scratch: Scratch::default(), is_in_library: false };
    accuracy::restore(&mut program.module, &mut program.bodies);
    let own: Vec<Global> = program.module.globals.keys().collect();
    lowering.functions(program, &own)?;
    let added = lowering.library.define_all(program, |library| legalizer(library, device.native()))?;
    lowering.is_in_library = true;
    lowering.functions(program, &added)
}

/// Lowers the few functions that splitting integers into words leaves behind.
pub fn lower_word_functions(module: &mut Context, body: &mut Body) -> Result<()> {
    rewrite(module, body, |ir, inst| {
        let Instruction { op: Op::Math { function, args, flags }, ty, .. } = ir.inst(inst) else {
            return Ok(Rewrite::Keep);
        };
        let args = ir.values(args);
        let value = match function {
            // The operands are whole numbers, for which the device's is exact.
            Cl::Ldexp => Some(ir.glsl(GlslStd450::Ldexp, &args, ty, flags)),
            _ => integer::function(ir, function, &args, ty),
        };
        Ok(replacement(value, ty))
    })
}

struct Lowering<'a> {
    device: &'a Device,
    library: Library,
    scratch: Scratch,
    /// The library is written for the device's own division.
    is_in_library: bool,
}

impl Lowering<'_> {
    fn functions(&mut self, program: &mut Program<'_>, functions: &[Global]) -> Result<()> {
        for &function in functions {
            let (module, Some(body)) = (&mut program.module, &mut program.bodies[function]) else { continue };
            self.body(module.context(), body).map_err(|error| error.placed_in(module, body))?;
        }
        Ok(())
    }

    fn body(&mut self, module: &mut Context, body: &mut Body) -> Result<()> {
        let survey = Survey::of(body);
        let first_new = body.insts.len();
        if survey.has_builtins || self.is_in_library {
            special::loosen_roundings(body, &survey.roundings, self.is_in_library);
            let is_in_library = self.is_in_library;
            let concerns = |module: &Module, body: &Body, inst| may_change(module, body.insts[inst], is_in_library);
            rewrite_where(module, body, concerns, |ir, inst| self.instruction(ir, inst))?;
        }
        let is_conversion = |new| speculated::may_overflow(body.insts[new].op);
        if survey.has_conversion || body.insts.keys().skip(first_new).any(is_conversion) {
            speculated::bound_conversions(module, body)?;
        }
        Ok(())
    }

    fn instruction(&mut self, ir: &mut Cursor<'_>, inst: Inst) -> Result<Rewrite> {
        let Instruction { op, ty, .. } = ir.inst(inst);
        let first_new = ir.body.insts.next_key();
        let is_ieee = matches!(ir.module.types.scalar(ty), Type::F16 | Type::F32 | Type::F64);
        let value = match op {
            Op::Math { function: Cl::Printf, .. } if self.device.is_shader => {
                return Err(Error::unsupported("a shader has no buffer for `printf`, nor for the report of a failure"));
            }
            Op::Math { function: Cl::Printf, .. } => None,
            Op::Math { function: Cl::Prefetch, .. } => return Ok(Rewrite::Remove),
            Op::Math { function, args, flags } => Some(self.function(ir, inst, function, &ir.values(args), flags)?),
            Op::Binary { op, flags, lhs, rhs } if self.is_in_library && flags.contains(Flags::CONTRACT) => {
                special::library_mad(ir, self.device, op, [lhs, rhs])
            }
            Op::Binary { .. } if self.device.is_shader => None,
            Op::Binary { op: BinaryOp::FRem, flags, lhs, rhs } if is_ieee => {
                Some(self.function(ir, inst, Cl::Fmod, &[lhs, rhs], flags)?)
            }
            Op::Binary { op: BinaryOp::FDiv, flags, lhs, rhs } if is_ieee && !self.is_in_library => {
                Some(self.math(ir, inst, flags).divide(ir, lhs, rhs))
            }
            Op::Convert { opcode, value, rounding, saturate } if ir.module.types.handle(ty).is_none() => {
                Some(convert::lower(ir, opcode, value, rounding, saturate, ty)?)
            }
            Op::Spirv { opcode, args } => return self.spirv(ir, inst, opcode, &ir.values(args)),
            Op::BuiltIn(BuiltIn::NumEnqueuedSubgroups) => Some(subgroup::enqueued_count(ir)),
            // A copy is complete when it returns, so one event is as good as another, and none need be kept.
            Op::Store { value, .. } if is_event(ir.module, ir.type_of(value)) => return Ok(Rewrite::Remove),
            Op::Store { pointer, value, .. } => matrix::element(ir, pointer, Some(value), ty),
            Op::Load { pointer, .. } if !is_event(ir.module, ty) => matrix::element(ir, pointer, None, ty),
            Op::Call { .. } => None,
            _ => is_event(ir.module, ty).then(|| ir.zero(ty)),
        };
        Ok(ir.in_place(inst, first_new, replacement(value, ty)))
    }

    fn function(
        &mut self,
        ir: &mut Cursor<'_>,
        inst: Inst,
        function: Cl,
        args: &[Value],
        flags: Flags,
    ) -> Result<Value> {
        let ty = ir.inst(inst).ty;
        integer::function(ir, function, args, ty)
            .or_else(|| bits::choice(ir, function, args, ty))
            .or_else(|| memory::transfer(ir, function, args, ty))
            .or_else(|| if self.device.is_shader { shading::function(ir, function, args, ty, flags) } else { None })
            .or_else(|| self.math(ir, inst, flags).function(ir, function, args, ty))
            .ok_or_else(|| Error::unsupported(format!("Vulkan lacks `{}`", function.name().unwrap_or_default())))
    }

    fn math(&mut self, ir: &Cursor<'_>, inst: Inst, flags: Flags) -> Math<'_> {
        let tolerance = accuracy::tolerance(ir.module, ir.body, inst);
        Math { device: self.device, library: &mut self.library, flags, tolerance }
    }
}

/// What there is to do in a body, found in one walk.
#[derive(Default)]
struct Survey {
    has_builtins: bool,
    has_conversion: bool,
    roundings: Vec<Inst>,
}

impl Survey {
    fn of(body: &Body) -> Self {
        let mut survey = Self { has_builtins: body.features.contains(Features::HANDLE), ..Self::default() };
        for inst in body.all_insts() {
            match body.insts[inst].op {
                Op::Math { function: Cl::Floor | Cl::Ceil | Cl::Trunc | Cl::Rint, .. } => survey.roundings.push(inst),
                Op::Math { .. } | Op::Spirv { .. } | Op::Convert { .. } | Op::BuiltIn(_) => survey.has_builtins = true,
                Op::Binary { op: BinaryOp::FDiv | BinaryOp::FRem, .. } => survey.has_builtins = true,
                op @ Op::Cast { .. } => survey.has_conversion |= speculated::may_overflow(op),
                _ => {}
            }
        }
        survey.has_builtins |= !survey.roundings.is_empty();
        survey
    }
}

fn may_change(module: &Module, Instruction { op, ty, .. }: Instruction, is_in_library: bool) -> bool {
    match op {
        Op::Binary { op: BinaryOp::FDiv | BinaryOp::FRem, .. } => true,
        Op::Binary { flags, .. } => is_in_library && flags.contains(Flags::CONTRACT),
        Op::Math { .. } | Op::Spirv { .. } | Op::Convert { .. } | Op::BuiltIn(_) => true,
        Op::Load { .. } | Op::Store { .. } => true,
        _ => is_event(module, ty),
    }
}

fn is_event(module: &Module, ty: Type) -> bool {
    module.types.handle(ty) == Some(Handle::Event)
}

/// What becomes of an instruction of type `ty`, if a value was computed in its place.
pub(super) fn replacement(value: Option<Value>, ty: Type) -> Rewrite {
    match value {
        None => Rewrite::Keep,
        Some(_) if ty == Type::VOID => Rewrite::Remove,
        Some(value) => Rewrite::Replace(value),
    }
}

fn find<K: PartialEq, V: Copy>(rows: &[(K, V)], key: K) -> Option<V> {
    rows.iter().find(|row| row.0 == key).map(|row| row.1)
}
