//! The resources that a shader declares, as LLVM spells them. `shader::declared` lowers them once their numbers are
//! constants.
//!
//! The pass here ties each member of a `cbuffer` to its handle, and gives each entry point a copy of the push constants.
//! Vulkan lets only a uniform index into those, and a copy that has none but constant ones is promoted to values.
//!
//! Needs: only entry points have a body. Leaves: no constant expression, no store to the handle of a `cbuffer`, and
//! push constants that are only read in words, at constant offsets.
//!
//! ```text
//! !hlsl.cbs = !{!{@Scene.cb, @shift, @scale}}
//! store %handle, @Scene.cb       =>     call @llvm.spv.resource.member(%handle, @shift, 0)
//!                                       call @llvm.spv.resource.member(%handle, @scale, 8)
//! %p = load float, @push         =>     %copy = alloca, with each word of @push
//!                                       %p = load float, %copy
//! ```

mod calls;
mod kinds;

use rustc_hash::FxHashMap;

pub use self::calls::{Action, Answer, Intrinsic, Slot, is_resource_intrinsic};
pub use self::kinds::Kind;
use super::variables::replace_globals;
use crate::error::{Error, Result};
use crate::front::constant_expressions;
use crate::ir::{
    Access, AddressSpace, Align, Attributes, Body, CastOp, Context, Cursor, Function, Global, GlobalData, GlobalKind,
    Metadata, Module, Op, Rewrite, Role, Type, Value, rewrite,
};
use crate::program::{Program, synthesize};

const CONSTANT_BUFFER: AddressSpace = AddressSpace(12);
const PUSH_CONSTANTS: AddressSpace = AddressSpace(13);

/// Far more than any device has.
const MOST_PUSHED_BYTES: u64 = 1 << 14;

/// The members of a `cbuffer`, with their offsets.
type Members = Vec<(Global, u64)>;

pub fn prepare(program: &mut Program<'_>) -> Result<()> {
    let module = &program.module;
    let mut buffers = FxHashMap::default();
    for node in module.metadata.named("hlsl.cbs") {
        if let Some(handle) = module.metadata.operand(node, 0).and_then(|handle| global_in(module, handle)) {
            buffers.insert(handle, members(module, handle, node).map_err(|error| error.in_global(handle))?);
        }
    }
    for entry_point in program.definitions() {
        program.with_body(entry_point, |module, body| {
            constant_expressions::expand(module, body)?;
            tie_members(module, body, &buffers)?;
            replace_globals(module, body, is_pushed, copy_of_push_constants).map(drop)
        })?;
    }
    Ok(())
}

pub fn is_pushed(module: &Module, global: Global) -> bool {
    module.globals[global].space == PUSH_CONSTANTS
}

/// Has `body` use what `make` gives for each member of a `cbuffer`, and for the push constants.
pub fn replace_members(
    module: &mut Context,
    body: &mut Body,
    make: impl FnMut(&mut Cursor<'_>, Global) -> Result<Value>,
) -> Result<()> {
    let is_member = |module: &Module, global| matches!(module.globals[global].space, CONSTANT_BUFFER | PUSH_CONSTANTS);
    replace_globals(module, body, is_member, make).map(drop)
}

fn global_in(module: &Module, node: Metadata) -> Option<Global> {
    module.as_global(module.metadata.constant(node)?.into())
}

/// The optimizer leaves a null in the list for a member that it has removed.
fn members(module: &Module, handle: Global, list: Metadata) -> Result<Members> {
    let misfit = || Error::invalid("`!hlsl.cbs` does not fit the type of this constant buffer");
    let Kind::Constants { contents } = Kind::of(module, module.globals[handle].value_type)? else {
        return Err(misfit());
    };
    let offsets = kinds::member_offsets(&module.types, contents);
    let mut members = Members::new();
    for (position, &member) in module.metadata.tuple(list).iter().skip(1).enumerate() {
        if let Some(member) = member.and_then(|member| global_in(module, member)) {
            members.push((member, *offsets.get(position).ok_or_else(misfit)?));
        }
    }
    Ok(members)
}

fn tie_members(module: &mut Context, body: &mut Body, buffers: &FxHashMap<Global, Members>) -> Result<()> {
    rewrite(module, body, |ir, inst| match ir.inst(inst).op {
        Op::Store { pointer, value, .. }
            if let Some(members) = ir.module.as_global(pointer).and_then(|handle| buffers.get(&handle)) =>
        {
            for &(member, offset) in members {
                let args = [value, ir.module.address_of(member).into(), ir.word(offset as u32)];
                let tie = declare_tie(ir, args);
                synthesize::call(ir, tie, &args);
            }
            Ok(Rewrite::Remove)
        }
        // LLVM's own backend reaches the push constants through this.
        Op::Call { callee, args, .. }
            if let Some(callee) = ir.module.as_global(callee)
                && ir.module.globals[callee].name.starts_with(b"llvm.spv.pushconstant.getpointer")
                && let &[block] = &ir.body.pools.values[args]
                && ir.type_of(block) == ir.inst(inst).ty =>
        {
            Ok(Rewrite::Replace(block))
        }
        _ => Ok(Rewrite::Keep),
    })
}

fn declare_tie(ir: &mut Cursor<'_>, args: [Value; 3]) -> Global {
    let params = args.map(|arg| ir.type_of(arg));
    let ty = ir.module.types_mut().function(Type::VOID, &params, false);
    let function = Function { role: Role::Callee, has_body: false, attributes: Attributes::NONE, pointees: Vec::new() };
    ir.module.add_global(GlobalData::new(calls::MEMBER, AddressSpace::PRIVATE, ty, GlobalKind::Function(function)))
}

fn copy_of_push_constants(ir: &mut Cursor<'_>, block: Global) -> Result<Value> {
    let bytes = kinds::pushed_bytes(ir.module, ir.module.globals[block].value_type)?;
    if bytes > MOST_PUSHED_BYTES {
        return Err(Error::limit("the size in bytes of the push constants", MOST_PUSHED_BYTES));
    }
    let words = bytes.div_ceil(4);
    let ty = ir.module.types_mut().array(Type::I32, words);
    let copy = ir.temporary(ty, Align::WORD);
    let original = ir.module.address_of(block).into();
    let access = Access::aligned(Align::WORD);
    for index in 0..words as i64 {
        let source = ir.element_address(Type::I32, original, index);
        let word = ir.load(Type::I32, source, access);
        let target = ir.element_address(Type::I32, copy, index);
        ir.store(target, word, access);
    }
    Ok(ir.cast(CastOp::AddrSpace, copy, ir.type_of(original)))
}
