//! Device-side enqueue: ranges, blocks, and the queries about them.

use llspv_spirv::Op as Opcode;

use crate::front::builtins::call::{Call, Lowered, Refusal, require};
use crate::ir::{AddressSpace, Attribute, Op, Type, Value};

/// A block has at most as many parameters as a function.
const MAX_LOCAL_SIZES: u32 = 254;

/// The type of `ndrange_t`: its dimensions, then its offsets, global sizes and local sizes.
fn range_type(call: &mut Call<'_, '_>) -> Type {
    let types = call.cursor.module.types_mut();
    let size = types.size_type();
    let sizes = types.array(size, 3);
    types.structure(&[Type::I32, sizes, sizes, sizes], false)
}

pub fn nd_range(call: &mut Call<'_, '_>, dimensions: u64) -> Lowered {
    let (&target, given) = call.args.split_first().ok_or(Refusal::Misfit)?;
    let size = call.cursor.module.types_mut().size_type();
    let ty = if dimensions == 1 { size } else { call.cursor.module.types_mut().array(size, dimensions) };
    let read = |&arg| if dimensions == 1 { call.coerce(arg, ty) } else { call.load(ty, arg) };
    let given = given.iter().map(read).collect::<Lowered<Vec<_>>>()?;
    let zero = call.cursor.zero(ty);
    let args = match *given {
        [global] => [global, zero, zero],
        [global, local] => [global, local, zero],
        [offset, global, local] => [global, local, offset],
        _ => return Err(Refusal::Misfit),
    };
    call.result = call.pointee_with(0, Attribute::StructRet).unwrap_or_else(|| range_type(call));
    let range = call.instruction(Opcode::BuildNDRange, &args)?;
    call.store(target, range)
}

/// The four operands that describe a block: its kernel, its literal, and the literal's size and alignment.
fn block(call: &mut Call<'_, '_>, kernel: Value, literal: Value) -> Lowered<[Value; 4]> {
    let module = &*call.cursor.module;
    let object = call.uncast(literal);
    let kernel = call.as_function(kernel).ok_or(Refusal::NotConstant)?;
    let layout = match (call.cursor.body.op_of(object), module.as_global(object).map(|it| &module.globals[it])) {
        (Some(Op::Alloca { allocated, align, .. }), _) => Some((allocated, align)),
        (_, Some(global)) => global.variable().and_then(|variable| Some((global.value_type, variable.align?))),
        _ => None,
    };
    let [size, align] = match layout {
        Some((ty, align)) => [module.types.size(ty), align.bytes()].map(|bytes| call.cursor.bits(Type::I32, bytes)),
        // Every literal starts with these two numbers.
        None => {
            let size = call.load(Type::I32, literal)?;
            let second = call.cursor.element_address(Type::I32, literal, 1);
            [size, call.load(Type::I32, second)?]
        }
    };
    Ok([kernel, literal, size, align])
}

/// The specification passes a range, and the sizes of local memory, by value. Runtimes take only their addresses.
fn range(call: &mut Call<'_, '_>, pointer: Value) -> Lowered {
    call.space_of(pointer)?;
    let ty = range_type(call);
    Ok(call.cursor.view(pointer, ty))
}

pub fn kernel(call: &mut Call<'_, '_>, has_events: bool) -> Lowered {
    let &[queue, flags, nd_range, ref rest @ ..] = call.args else { return Err(Refusal::Misfit) };
    let (events, rest) = match (has_events, rest) {
        (true, &[count, waited, returned, ref rest @ ..]) => ([count, waited, returned], rest),
        _ => {
            let generic = call.cursor.module.types_mut().pointer(AddressSpace::GENERIC);
            let null = call.cursor.zero(generic);
            ([call.word(0), null, null], rest)
        }
    };
    let &[kernel, literal, ref locals @ ..] = rest else { return Err(Refusal::Misfit) };
    let mut args = vec![queue, flags, range(call, nd_range)?];
    args.extend(events);
    args.extend(block(call, kernel, literal)?);
    if let &[count, sizes] = locals {
        let count = call.literal(count)?;
        let size = call.cursor.module.types_mut().size_type();
        require(count <= MAX_LOCAL_SIZES && call.space_of(sizes).is_ok())?;
        for index in 0..count {
            let address = call.cursor.element_address(size, sizes, i64::from(index));
            args.push(call.cursor.view(address, size));
        }
    } else {
        require(locals.is_empty())?;
    }
    call.instruction(Opcode::EnqueueKernel, &args)
}

pub fn query(call: &mut Call<'_, '_>, opcode: Opcode) -> Lowered {
    let &[ref nd_range @ .., kernel, literal] = call.args else { return Err(Refusal::Misfit) };
    let mut args = nd_range.iter().map(|&pointer| range(call, pointer)).collect::<Lowered<Vec<_>>>()?;
    args.extend(block(call, kernel, literal)?);
    call.instruction(opcode, &args)
}
