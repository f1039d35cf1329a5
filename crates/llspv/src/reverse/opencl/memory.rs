//! Builtins that take an address: vector loads and stores, copies, blocks, casts from the generic space, and `printf`.

use llspv_spirv::Scope;

use super::math::ROUNDINGS;
use crate::ir::{AddressSpace, Handle, Type, TypeKind, Value};
use crate::reverse::call::{Arg, Call};
use crate::reverse::mangle::{Base, Qualifier};
use crate::reverse::source_types::{is_number, lanes};

/// From `vloada_halfn` or the like to `vloada_half4`.
fn with_lanes(call: &Call<'_, '_>, own: &str, data: Type) -> String {
    own.strip_suffix('n').unwrap_or(own).to_owned() + &lanes(call.types(), data)
}

/// The pointer of a vector load or store, whose pointee follows from the function.
fn elements(call: &Call<'_, '_>, own: &str, pointer: Value, data: Type, qualifier: Qualifier) -> Option<Arg> {
    let element = if own.contains("half") { Type::F16 } else { call.types().scalar(data) };
    call.pointer_to(pointer, Base::Signed(element), qualifier)
}

pub fn vector_load(call: &mut Call<'_, '_>, own: &str) -> Option<Value> {
    let &[offset, pointer, ..] = call.args else { return None };
    let args = [call.size(offset)?, elements(call, own, pointer, call.result, Qualifier::Const)?];
    call.opencl(&with_lanes(call, own, call.result), &args, call.result)
}

pub fn vector_store(call: &mut Call<'_, '_>, own: &str) -> Option<Value> {
    let &[data, offset, pointer, ref rounding @ ..] = call.args else { return None };
    let ty = call.type_of(data);
    let mut name = with_lanes(call, own.strip_suffix("_r").unwrap_or(own), ty);
    if let &[rounding] = rounding {
        name += ROUNDINGS.get(call.known(rounding)? as usize)?;
    }
    let args = [call.signed(data), call.size(offset)?, elements(call, own, pointer, ty, Qualifier::None)?];
    call.opencl(&name, &args, Type::VOID)
}

/// What a pointer's elements are to OpenCL C, and how many of them it has in `count` of its own.
/// Those of no type that a builtin takes are bytes.
fn counted(call: &mut Call<'_, '_>, pointer: Value, count: Value) -> Option<(Type, Arg)> {
    let pointee = call.viewed(pointer).1;
    let count = call.size(count)?;
    if is_number(call.types(), pointee) {
        return Some((pointee, count));
    }
    let bytes = call.ir.mul(count.value, call.types().size(pointee) as i64);
    Some((Type::I8, call.with_sign(bytes, true)))
}

pub fn prefetch(call: &mut Call<'_, '_>) -> Option<Value> {
    let [pointer, count] = call.exactly()?;
    let (element, count) = counted(call, pointer, count)?;
    let pointer = call.pointer_to(pointer, Base::Signed(element), Qualifier::Const)?;
    call.opencl("prefetch", &[pointer, count], Type::VOID)
}

pub fn async_copy(call: &mut Call<'_, '_>) -> Option<Value> {
    let [scope, target, source, count, stride, event] = call.exactly()?;
    let is_dense = call.known(stride) == Some(1);
    if call.known(scope)? != Scope::Workgroup.0 || !is_dense && !is_number(call.types(), call.viewed(target).1) {
        return None;
    }
    let (element, count) = counted(call, target, count)?;
    let element = call.base(element, true);
    let target = call.pointer_to(target, element, Qualifier::None)?;
    let source = call.pointer_to(source, element, Qualifier::Const)?;
    let args = [target, source, count, call.size(stride)?, call.signed(event)];
    call.opencl("async_work_group_strided_copy", &args, call.result)
}

pub fn wait(call: &mut Call<'_, '_>) -> Option<Value> {
    let [scope, count, events] = call.exactly()?;
    let event = call.ir.module.types_mut().intern(TypeKind::Handle(Handle::Event));
    let args = [call.integer(count, Type::I32, false)?, call.pointer_to(events, Base::Signed(event), Qualifier::None)?];
    call.known(scope).filter(|&scope| scope == Scope::Workgroup.0)?;
    call.opencl("wait_group_events", &args, Type::VOID)
}

pub fn to_space(call: &mut Call<'_, '_>) -> Option<Value> {
    let name = match call.types().space(call.result)? {
        AddressSpace::GLOBAL => "__to_global",
        AddressSpace::LOCAL => "__to_local",
        AddressSpace::PRIVATE => "__to_private",
        _ => return None,
    };
    let pointer = call.generic(*call.args.first()?)?;
    call.named(name, &[pointer], call.result)
}

/// The flags for local and global memory are those of SPIR-V's semantics, shifted.
pub fn fence_of(call: &mut Call<'_, '_>) -> Option<Value> {
    let [pointer] = call.exactly()?;
    let pointer = call.pointer_to(pointer, Base::Signed(Type::VOID), Qualifier::Const)?;
    let flags = call.opencl_as("get_fence", &[pointer], Type::I32, call.result)?;
    Some(call.ir.shl(flags, 8))
}

pub fn printf(call: &mut Call<'_, '_>) -> Option<Value> {
    let args: Vec<Value> = call.args.iter().map(|&arg| call.viewed(arg).0).collect();
    call.variadic("printf", &args, call.result)
}

/// What the name of Intel's block read or write says of its data, such as `_us4`.
fn block_suffix(call: &Call<'_, '_>, data: Type) -> Option<String> {
    let sizes = [(Type::I8, "_uc"), (Type::I16, "_us"), (Type::I32, "_ui"), (Type::I64, "_ul")];
    let size = sizes.iter().find(|row| row.0 == call.types().scalar(data))?.1;
    Some(size.to_owned() + &lanes(call.types(), data))
}

/// The type that is read, or else that of the last operand.
fn block_data(call: &Call<'_, '_>) -> Option<Type> {
    if call.result == Type::VOID { call.args.last().map(|&data| call.type_of(data)) } else { Some(call.result) }
}

/// The arguments of a block builtin. Only the data is unsigned.
fn block_args(call: &Call<'_, '_>) -> Vec<Arg> {
    let is_data = |position: usize| call.result == Type::VOID && position + 1 == call.args.len();
    call.args.iter().enumerate().map(|(position, &arg)| call.with_sign(arg, is_data(position))).collect()
}

pub fn block(call: &mut Call<'_, '_>, verb: &str) -> Option<Value> {
    let data = block_data(call)?;
    let mut args = block_args(call);
    let first = args.first_mut()?;
    let qualifier = if call.result == Type::VOID { Qualifier::None } else { Qualifier::Const };
    *first = call.pointer_to(first.value, Base::Unsigned(call.types().scalar(data)), qualifier).unwrap_or(*first);
    // The names for words had no suffix at first, and every runtime has those.
    let name = format!("intel_sub_group_block_{verb}{}", block_suffix(call, data)?.trim_start_matches("_ui"));
    call.opencl(&name, &args, call.result)
}

/// OpenCL C has the image last, and SPIR-V first.
pub fn media_block(call: &mut Call<'_, '_>, verb: &str) -> Option<Value> {
    let name = format!("intel_sub_group_media_block_{verb}{}", block_suffix(call, block_data(call)?)?);
    let mut args = block_args(call);
    args.rotate_left(call.args.len().min(1));
    call.opencl(&name, &args, call.result)
}
