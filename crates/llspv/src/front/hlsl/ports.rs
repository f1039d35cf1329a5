//! Reads a stage's inputs as it starts, and sets its outputs as it returns.
//!
//! In between each is a local, so code may index it, copy its bytes or read back what it wrote.
//!
//! Needs: only entry points have a body, and no constant expression is in one. Leaves: no use of a global in the address
//! spaces of inputs and outputs.
//!
//! ```text
//! @main:                                  =>     @main:
//!   %uv = load <2 x float>, @UV                    store (input 0 of port 0), %UV
//!   store %uv, @Target                             %uv = load <2 x float>, %UV
//!   ret                                            store %uv, %Target
//!                                                  output (load %Target) to 0 of port 1
//!                                                  ret
//! ```

use llspv_spirv::BuiltIn;

use super::built_ins::is_thread_id;
use super::signature::{self, Declared, OUTPUT, Taken};
use super::variables::{local_like, replace_globals};
use crate::error::Result;
use crate::front::globals;
use crate::ir::{
    Access, AddressSpace, Body, CastOp, Context, Cursor, Global, GlobalKind, Module, Op, Port, Rewrite, Stage, Type,
    Value, rewrite,
};
use crate::program::Program;

pub fn connect(program: &mut Program<'_>) -> Result<()> {
    for entry_point in program.definitions() {
        let stage = program.module.globals[entry_point].stage().unwrap_or(Stage::Compute);
        program.with_body(entry_point, |module, body| connect_stage(module, body, stage))?;
    }
    let module = &mut program.module;
    for global in module.globals.keys() {
        if is_port(module, global) {
            globals::empty(module, global);
        }
        if let GlobalKind::Variable(variable) = &mut module.globals[global].kind {
            variable.thread_local = false;
        }
    }
    Ok(())
}

/// Those that are named as SPIR's built-in variables are left to the pass for those.
fn is_port(module: &Module, global: Global) -> bool {
    let data = &module.globals[global];
    [AddressSpace::INPUT, OUTPUT].contains(&data.space)
        && data.variable().is_some()
        && !data.name.starts_with(b"__spirv_BuiltIn")
}

/// A port, and the local that stands for it.
struct Local {
    declared: Declared,
    /// `None` for a thread's id.
    number: Option<u32>,
    pointer: Value,
}

fn connect_stage(module: &mut Context, body: &mut Body, stage: Stage) -> Result<()> {
    let mut locals = Vec::new();
    let mut taken = Taken::default();
    replace_globals(module, body, is_port, |ir, global| {
        let declared = signature::describe(ir.module, stage, global).map_err(|error| error.in_global(global))?;
        let number = number_of(ir.module, &declared.port, &locals, &mut taken)?;
        let local = Local { declared, number, pointer: local_like(ir, global) };
        if !local.declared.port.is_output {
            local.read_input(ir);
        } else if let Some(initializer) = ir.module.globals[global].value()
            && !ir.module.constants.is_undefined(initializer)
        {
            ir.store(local.pointer, initializer.into(), Access::default());
        }
        Ok(locals.push_mut(local).pointer)
    })?;
    if locals.is_empty() {
        return Ok(());
    }
    rewrite(module, body, |ir, inst| {
        let callee = ir.body.named_callee(ir.module, inst);
        if callee.is_some_and(|callee| *ir.module.globals[callee].name == *b"llvm.spv.discard") {
            locals.iter().for_each(|local| local.note_discard(ir));
        } else if let Op::Return(_) = ir.inst(inst).op {
            locals.iter().for_each(|local| local.set_output(ir));
        }
        Ok(Rewrite::Keep)
    })
}

/// Several globals may name one built-in input.
fn number_of(module: &mut Context, port: &Port, earlier: &[Local], taken: &mut Taken) -> Result<Option<u32>> {
    if port.built_in.is_some() && !port.is_output {
        let is_same = |other: &Port| other.built_in == port.built_in && !other.is_output && other.len == port.len;
        if let Some(same) = earlier.iter().find(|local| is_same(&local.declared.port)) {
            return Ok(same.number);
        }
    }
    taken.add(module, port)?;
    Ok((!port.built_in.is_some_and(is_thread_id)).then(|| module.add_port(port.clone())))
}

impl Local {
    fn indices(&self) -> std::ops::Range<u32> {
        0..self.declared.port.len.unwrap_or(1)
    }

    fn element(&self, ir: &mut Cursor<'_>, index: u32) -> (Value, Access) {
        let stored = self.declared.stored;
        let access = Access::aligned(ir.module.types.align(ir.module.types.scalar(stored)));
        (ir.element_address(stored, self.pointer, i64::from(index)), access)
    }

    fn put(&self, ir: &mut Cursor<'_>, index: u32, value: Value) {
        let value = convert(ir, value, self.declared.stored);
        let (pointer, access) = self.element(ir, index);
        ir.store(pointer, value, access);
    }

    fn read_input(&self, ir: &mut Cursor<'_>) {
        let port = &self.declared.port;
        for index in self.indices() {
            let read = match (self.number, port.built_in) {
                (Some(port), _) => Op::Input { port, index },
                (None, Some(variable)) => Op::BuiltIn(variable),
                (None, None) => return,
            };
            let value = ir.push(read, port.element);
            self.put(ir, index, value);
        }
    }

    /// A pixel that is discarded becomes a helper.
    fn note_discard(&self, ir: &mut Cursor<'_>) {
        if self.declared.port.built_in == Some(BuiltIn::HelperInvocation) {
            let truth = ir.int(Type::BOOL, 1);
            self.put(ir, 0, truth);
        }
    }

    fn set_output(&self, ir: &mut Cursor<'_>) {
        let Some(port) = self.number.filter(|_| self.declared.port.is_output) else { return };
        for index in self.indices() {
            let (pointer, access) = self.element(ir, index);
            let stored = ir.load(self.declared.stored, pointer, access);
            let value = convert(ir, stored, self.declared.port.element);
            ir.push(Op::Output { port, index, value }, Type::VOID);
        }
    }
}

/// Between two types of integers, or two of floats, with as many lanes.
fn convert(ir: &mut Cursor<'_>, value: Value, ty: Type) -> Value {
    let types = &ir.module.types;
    let from = ir.type_of(value);
    if from == ty {
        value
    } else if types.float_kind(ty).is_some() {
        let cast = if types.bits(from) < types.bits(ty) { CastOp::FpExt } else { CastOp::FpTrunc };
        ir.cast(cast, value, ty)
    } else if types.scalar(ty) == Type::BOOL {
        ir.ne(value, 0)
    } else {
        ir.resize(value, ty, false)
    }
}
