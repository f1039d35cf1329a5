//! Builtins that take an address: vector loads and stores, copies, casts from the generic space, and `printf`.

use llspv_spirv::{MemoryAccess, Op as Opcode, OpenClStd as Cl, Scope, StorageClass};

use super::{convert, find, split_lanes};
use crate::error::Error;
use crate::front::builtins::call::{Call, Lowered, Refusal, require};
use crate::front::builtins::table::Family;
use crate::ir::{Access, AddressSpace, Align, CastOp, Op, Rounding, Type, Value};

/// Reads what follows `vload`.
pub fn parse_load(name: &str) -> Option<Family> {
    let (function, rest) = parse_vector(name, [Cl::Vloadn, Cl::VloadHalf, Cl::VloadHalfn, Cl::VloadaHalfn])?;
    rest.is_empty().then_some(Family::VectorLoad(function))
}

/// Reads what follows `vstore`.
pub fn parse_store(name: &str) -> Option<Family> {
    let (function, rest) = parse_vector(name, [Cl::Vstoren, Cl::VstoreHalf, Cl::VstoreHalfn, Cl::VstoreaHalfn])?;
    if rest.is_empty() {
        return Some(Family::VectorStore(function, None));
    }
    let rounded =
        [(Cl::VstoreHalf, Cl::VstoreHalfR), (Cl::VstoreHalfn, Cl::VstoreHalfnR), (Cl::VstoreaHalfn, Cl::VstoreaHalfnR)];
    Some(Family::VectorStore(find(&rounded, function)?, Some(convert::parse_rounding(rest.strip_prefix('_')?)?)))
}

fn parse_vector(name: &str, [plain, half, halves, aligned]: [Cl; 4]) -> Option<(Cl, &str)> {
    let forms = [("a_half", Some(half), aligned), ("_half", Some(half), halves), ("", None, plain)];
    let (rest, scalar, vector) = forms.iter().find_map(|form| Some((name.strip_prefix(form.0)?, form.1, form.2)))?;
    let (lanes, rest) = split_lanes(rest);
    Some((if lanes == 1 { scalar? } else { vector }, rest))
}

pub fn vector_load(call: &mut Call<'_, '_>, function: Cl) -> Lowered {
    require(function == Cl::Vloadn || call.types().scalar(call.result) == Type::F32)?;
    match (call.args, call.types().lanes(call.result)) {
        (&[offset, pointer], Some(lanes)) => {
            let lanes = call.word(lanes);
            call.math(function, &[offset, pointer, lanes])
        }
        (args, _) => call.math(function, args),
    }
}

pub fn vector_store(call: &mut Call<'_, '_>, function: Cl, rounding: Option<Rounding>) -> Lowered {
    let mut args = call.exactly::<3>()?.to_vec();
    require(function == Cl::Vstoren || call.types().scalar(call.type_of(args[0])) != Type::F16)?;
    args.extend(rounding.map(|rounding| call.word(rounding as u32)));
    call.math(function, &args)
}

pub fn prefetch(call: &mut Call<'_, '_>) -> Lowered {
    let [pointer, count] = call.exactly()?;
    // A hint, and only global memory can take it.
    if call.space_of(pointer)?.without_usm() != AddressSpace::GLOBAL && call.result == Type::VOID {
        return Ok(pointer);
    }
    call.math(Cl::Prefetch, &[pointer, count])
}

pub fn async_copy(call: &mut Call<'_, '_>) -> Lowered {
    let size = call.cursor.module.types_mut().size_type();
    let scope = call.word(Scope::Workgroup.0);
    let one = call.cursor.int(size, 1);
    match *call.args {
        [target, source, count, event] => group_copy(call, &[scope, target, source, count, one, event]),
        [target, source, count, stride, event] => group_copy(call, &[scope, target, source, count, stride, event]),
        _ => Err(Refusal::Misfit),
    }
}

/// `OpGroupAsyncCopy` counts elements, so their type must be known. Those of `void` are bytes.
pub fn group_copy(call: &mut Call<'_, '_>, args: &[Value]) -> Lowered {
    let &[_, target, source, ..] = args else { return Err(Refusal::Misfit) };
    // C++ front ends reach both kinds of memory through generic pointers.
    let named = |pointer| {
        if matches!(call.space_of(pointer), Ok(AddressSpace::GENERIC)) { call.uncast(pointer) } else { pointer }
    };
    let (target, source) = (named(target), named(source));
    let mut spaces = [call.space_of(target)?, call.space_of(source)?].map(AddressSpace::without_usm);
    spaces.sort_unstable();
    require(spaces == [AddressSpace::GLOBAL, AddressSpace::LOCAL])?;
    if call.named_pointee().is_none() && !call.signature.params.iter().any(|param| param.base == Some(Type::VOID)) {
        return Err(Error::unsupported("the name of an asynchronous copy does not say what its elements are").into());
    }
    call.instruction(Opcode::GroupAsyncCopy, &[&[args[0], target, source], &args[3..]].concat())
}

/// Casts a generic pointer to the result's address space, or to null if it points elsewhere.
pub fn to_space(call: &mut Call<'_, '_>, space: AddressSpace) -> Lowered {
    let classes = [
        (AddressSpace::PRIVATE, StorageClass::Function),
        (AddressSpace::GLOBAL, StorageClass::CrossWorkgroup),
        (AddressSpace::LOCAL, StorageClass::Workgroup),
    ];
    let (&[pointer] | &[pointer, _]) = call.args else { return Err(Refusal::Misfit) };
    require(call.result == call.cursor.module.types_mut().pointer(space))?;
    let class = call.word(find(&classes, space).ok_or(Refusal::Misfit)?.0);
    call.instruction(Opcode::GenericCastToPtrExplicit, &[pointer, class])
}

/// `get_fence`. The flags for local and global memory are those of SPIR-V's semantics, shifted.
pub fn fence_of(call: &mut Call<'_, '_>) -> Lowered {
    let semantics = call.instruction(Opcode::GenericPtrMemSemantics, call.args)?;
    Ok(call.cursor.lshr(semantics, 8))
}

/// `__spirv_PtrCastToGeneric` and `__spirv_GenericCastToPtr`, which check nothing.
pub fn unchecked_cast(call: &mut Call<'_, '_>, args: &[Value]) -> Lowered {
    let (&[pointer] | &[pointer, _]) = args else { return Err(Refusal::Misfit) };
    require(call.space_of(pointer).is_ok() && call.types().is_pointer(call.result))?;
    Ok(call.cursor.cast(CastOp::AddrSpace, pointer, call.result))
}

/// `__spirv_Load` and `__spirv_Store`, with their memory operands.
pub fn access(call: &mut Call<'_, '_>, opcode: Opcode, args: &[Value]) -> Lowered {
    let (pointer, stored, operands) = match (opcode, args) {
        (Opcode::Load, [pointer, operands @ ..]) => (*pointer, None, operands),
        (_, [pointer, value, operands @ ..]) if call.is_writable(*pointer) => (*pointer, Some(*value), operands),
        _ => return Err(Refusal::Misfit),
    };
    let ty = stored.map_or(call.result, |value| call.type_of(value));
    require(call.space_of(pointer).is_ok() && call.types().is_sized(ty))?;
    let flags = MemoryAccess(operands.first().map_or(Ok(0), |&flags| call.literal(flags))?);
    let align = match operands {
        [_, bytes, ..] if flags.contains(MemoryAccess::Aligned) => {
            Align::of_offset(call.literal(*bytes)?.max(1).into())
        }
        _ => call.types().align(ty),
    };
    let access = Access { volatile: flags.contains(MemoryAccess::Volatile), ..Access::aligned(align) };
    Ok(match stored {
        Some(value) => call.cursor.push(Op::Store { pointer, value, access }, Type::VOID),
        None => call.cursor.load(ty, pointer, access),
    })
}

pub fn printf(call: &mut Call<'_, '_>) -> Lowered {
    let mut args = call.args.to_vec();
    for (position, arg) in args.iter_mut().enumerate() {
        // Runtimes want strings in constant memory, which C++ front ends reach through generic pointers.
        let origin = call.uncast(*arg);
        if matches!(call.space_of(origin), Ok(AddressSpace::CONSTANT)) {
            *arg = origin;
        }
        if position > 0 && call.space_of(*arg).is_ok() {
            *arg = call.cursor.view(*arg, Type::I8);
        }
    }
    call.math(Cl::Printf, &args)
}
