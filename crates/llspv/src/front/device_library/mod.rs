//! Expands what device code takes from its vendor: libdevice, ocml and ockl, the arithmetic intrinsics, and inline PTX.
//! `docs/reference/device-libraries.md` has the functions and their bounds.
//!
//! A call is known by its name alone, which is looked up once. One that is not known stays, for a later pass to lower
//! or to refuse. OpenCL's functions are looser than CUDA's, and so are its division and square root: for those the math
//! library is copied in.
//!
//! Needs: flat pointers, and all bodies. Leaves: no inline assembly, and none of those calls.
//!
//! ```text
//! %n = call i32 @__nv_umulhi(%a, %b)     =>   %n = u_mul_hi(%a, %b)
//! %e = call float @__nv_expf(%x)         =>   %e = call @llspv.exp_f32(%x)
//! %s = call @llvm.nvvm.add.rz.f(%x, %y)  =>   %s = call @llspv.fma_directed_f32(%x, 1.0, %y, 1)
//! ```

mod amd;
mod amd_formulas;
mod callees;
mod folded;
mod libdevice;
mod math;
mod nvvm;
mod ptx;
mod rows;

use rustc_hash::FxHashMap;

use self::callees::{Callees, RESERVED_NAME};
use self::ptx::{Assembly, Registers};
use self::rows::{Call, Meaning};
use crate::error::{Error, ErrorKind, Result};
use crate::ir::analysis::{Effect, FORMULA_ATTRIBUTE, effect};
use crate::ir::import::note_features;
use crate::ir::{
    AttributeList, BinaryOp, Body, Context, Cursor, Entity, Flags, Global, GlobalKind, Inst, Instruction, Module, Op,
    Rewrite, SideTable, Type, Value, remove_dead, rewrite,
};
use crate::options::Options;
use crate::program::Program;

/// How each family's names start, and what the rest of one means.
type Family = (&'static str, fn(&str) -> Option<Meaning>);

const FAMILIES: [Family; 5] = [
    ("__nv_", libdevice::meaning),
    ("llvm.nvvm.", nvvm::meaning),
    ("__ocml_", amd::ocml),
    ("__ockl_", amd::ockl),
    ("llvm.amdgcn.", amd::amdgcn),
];

pub fn expand(program: &mut Program<'_>, options: &Options) -> Result<()> {
    if !program.is_cuda {
        return Ok(());
    }
    let mut expander = Expander {
        callees: Callees::new(&program.module, options),
        meanings: FxHashMap::default(),
        spoils_carry: SideTable::default(),
    };
    for global in program.module.globals.keys() {
        if let Some(meaning) = meaning(&program.module, global, options) {
            expander.meanings.insert(global, meaning);
        }
    }
    let mut verdicts = FxHashMap::default();
    for body in program.loaded_bodies() {
        expander.spoils_carry[body.function] = may_set_carry(&program.module, body, &mut verdicts);
    }
    for function in program.definitions() {
        program.with_body(function, |module, body| expander.body(module, body))?;
    }
    let copies = expander.callees.library.define_all(program, |_| Ok(Box::new(|_, _| Ok(()))))?;
    let mut attributes = AttributeList::default();
    attributes.function.add_string(FORMULA_ATTRIBUTE.as_bytes(), b"");
    for function in copies {
        let (module, body) = program.body_mut(function)?;
        module.set_function_attributes(function, attributes.clone());
        note_features(module, body);
    }
    settle_additions(&mut program.module, options);
    Ok(())
}

fn meaning(module: &Module, function: Global, options: &Options) -> Option<Meaning> {
    let data = &module.globals[function];
    data.function().filter(|function| !function.has_body)?;
    let name = str::from_utf8(&data.name).ok()?;
    if name.starts_with("llvm.") && options.allowed_intrinsics.iter().any(|prefix| name.starts_with(prefix)) {
        return None;
    }
    FAMILIES.iter().find_map(|(prefix, meaning)| meaning(name.strip_prefix(prefix)?))
}

/// Whether a body sets PTX's carry, or calls a function that might. `verdicts` keeps the answer for each assembly.
fn may_set_carry(module: &Module, body: &Body, verdicts: &mut FxHashMap<Value, bool>) -> bool {
    body.all_insts().any(|inst| {
        let Op::Call { callee, .. } = body.insts[inst].op else { return false };
        match module.as_global(callee) {
            Some(callee) => !module.globals[callee].is_declaration(),
            None => *verdicts
                .entry(callee)
                .or_insert_with(|| Assembly::of(module, callee).is_none_or(|assembly| assembly.may_set_carry())),
        }
    })
}

/// The memory that CUDA reserves starts as zeros. The library counts on 2 ulp from `native_rsqrt`, which a target that
/// has math of its own promises only of `rsqrt`.
fn settle_additions(module: &mut Module, options: &Options) {
    for global in module.globals.keys() {
        let data = &mut module.globals[global];
        match &mut data.kind {
            GlobalKind::Variable(variable) if *data.name == *RESERVED_NAME.as_bytes() => {
                variable.initializer = Some(module.constants.zero(&module.types, data.value_type));
            }
            GlobalKind::Function(function)
                if !function.has_body && *data.name == *b"_Z12native_rsqrtf" && !options.abilities().library_math =>
            {
                data.name = b"_Z5rsqrtf".as_slice().into();
            }
            _ => {}
        }
    }
}

struct Expander {
    callees: Callees,
    meanings: FxHashMap<Global, Meaning>,
    spoils_carry: SideTable<Global, bool>,
}

impl Expander {
    fn body(&mut self, module: &mut Context, body: &mut Body) -> Result<()> {
        let first_new = body.insts.len();
        let mut registers = Registers::default();
        let mut is_result = SideTable::<Inst, bool>::default();
        rewrite(module, body, |ir, inst| {
            let replacement = self.instruction(ir, inst, &mut registers)?;
            if let Rewrite::Replace(value) = replacement
                && let Some(result) = value.as_inst()
            {
                is_result[result] = true;
            }
            Ok(replacement)
        })?;
        // A formula also computes the cases that its constants then rule out.
        if body.insts.len() > first_new {
            remove_dead(body, |body, inst| {
                inst.index() < first_new || is_result[inst] || effect(body.insts[inst].op) > Effect::Pure
            });
        }
        Ok(())
    }

    fn instruction(&mut self, ir: &mut Cursor<'_>, inst: Inst, registers: &mut Registers) -> Result<Rewrite> {
        let Instruction { op, ty, .. } = ir.inst(inst);
        let (callee, args, flags) = match op {
            Op::Call { callee, args, flags, .. } => (callee, ir.values(args), flags),
            Op::Binary { op: BinaryOp::FDiv, flags, lhs, rhs } if self.must_be_rounded(ir, inst, lhs, flags) => {
                return Ok(Rewrite::Replace(self.callees.quotient(ir, lhs, rhs, None)));
            }
            _ => return Ok(Rewrite::Keep),
        };
        if let Some(assembly) = Assembly::of(ir.module, callee) {
            let result = ptx::expand(ir, &mut self.callees, registers, &assembly, &args, ty)?;
            return Ok(result.map_or(Rewrite::Remove, Rewrite::Replace));
        }
        let function = ir.module.as_global(callee);
        if function.is_none_or(|function| self.spoils_carry[function]) {
            registers.carry = None;
        }
        let Some(function) = function else { return Ok(Rewrite::Keep) };
        if let &[x] = &args[..]
            && ir.module.globals[function].name.starts_with(b"llvm.sqrt.")
            && ir.type_of(x) == ty
            && self.must_be_rounded(ir, inst, x, flags)
        {
            return Ok(Rewrite::Replace(self.callees.root(ir, x, None)));
        }
        let Some(meaning) = self.meanings.get(&function) else { return Ok(Rewrite::Keep) };
        let call = Call { callees: &mut self.callees, args: &args, ty, flags, is_cuda: false };
        match meaning.expand(ir, call) {
            Ok(_) if ty == Type::VOID => Ok(Rewrite::Remove),
            Ok(value) => Ok(Rewrite::Replace(value)),
            Err(error) => Err(blame(error, ir.module, function)),
        }
    }

    /// Whether a division or a square root asks for more than the target's gives.
    fn must_be_rounded(&self, ir: &Cursor<'_>, inst: Inst, operand: Value, flags: Flags) -> bool {
        self.callees.is_loose(ir, operand)
            && !is_approximate(flags)
            && ir.body.attachment(ir.module, inst, "fpmath").is_none()
    }
}

fn is_approximate(flags: Flags) -> bool {
    flags.intersects(Flags::APPROXIMATE | Flags::RECIPROCAL)
}

/// Puts the callee's name in place of that of an instruction which the user never wrote.
#[cold]
fn blame(error: Error, module: &Module, function: Global) -> Error {
    let name = module.globals[function].display_name();
    match error.kind() {
        ErrorKind::Invalid => Error::invalid(format!("the call does not fit the signature of `{name}`")),
        ErrorKind::Unsupported => Error::unsupported(format!("`{name}` is not supported")),
        _ => error,
    }
}
