//! The members of vectors, aggregates and cooperative matrices, and the specialization constants made of them.

use llspv_spirv::Op as Opcode;

use crate::front::builtins::call::{Call, Lowered, Refusal, require};
use crate::ir::operations::shape::Class;
use crate::ir::{CastOp, Handle, Op, Type, Value};

pub fn spec_constant(call: &mut Call<'_, '_>, args: &[Value]) -> Lowered {
    let &[id, default] = args else { return Err(Refusal::Misfit) };
    let id = call.literal(id)?;
    // C++ front ends pass a `bool` default as a byte.
    let default = if call.result == Type::BOOL { call.coerce(default, Type::BOOL)? } else { default };
    call.cursor.module.as_bits(default).ok_or(Refusal::NotConstant)?;
    let id = call.word(id);
    Ok(call.cursor.spirv(Opcode::SpecConstant, &[id, default], call.type_of(default)))
}

pub fn construct(call: &mut Call<'_, '_>, opcode: Opcode, members: &[Value]) -> Lowered {
    let types = call.types();
    let ty = call.result;
    let suits = |(index, &member): (usize, &Value)| types.member(ty, index as u64) == Some(call.type_of(member));
    let is_matrix = match (types.handle(ty), members) {
        (Some(Handle::CooperativeMatrix { element, .. }), &[member]) => call.type_of(member) == element,
        _ => false,
    };
    let is_whole = !members.is_empty() && members.len() as u64 == types.member_count(ty);
    require(is_matrix || is_whole && members.iter().enumerate().all(suits))?;
    let is_constant = |&member: &Value| match call.cursor.body.op_of(member) {
        Some(Op::Spirv { opcode, .. }) => matches!(opcode, Opcode::SpecConstant | Opcode::SpecConstantComposite),
        op => op.is_none(),
    };
    Ok(match opcode {
        Opcode::SpecConstantComposite if members.iter().all(is_constant) => call.cursor.spirv(opcode, members, ty),
        _ if is_matrix => call.cursor.spirv(Opcode::CompositeConstruct, members, ty),
        _ => call.cursor.construct(ty, members),
    })
}

pub fn matrix_length(call: &mut Call<'_, '_>, args: &[Value]) -> Lowered {
    require(matches!(*args, [matrix] if Class::Matrix.admits(call.types(), call.type_of(matrix))))?;
    // SYCL declares the result as a `size_t`, and Intel's reader fails on the 32 bits that the specification asks for.
    let is_wide = call.result == Type::I64 && call.options.extensions.names("SPV_INTEL_joint_matrix");
    let length =
        call.cursor.spirv(Opcode::CooperativeMatrixLengthKHR, args, if is_wide { Type::I64 } else { Type::I32 });
    call.coerce(length, call.result)
}

/// An M by K matrix times a K by N one, plus an M by N one, all of one scope.
pub fn matrix_product(call: &mut Call<'_, '_>, args: &[Value]) -> Lowered {
    let form = |index: usize| match call.types().handle(call.type_of(*args.get(index)?))? {
        Handle::CooperativeMatrix { scope, rows, columns, usage, .. } => Some([scope, rows, columns, usage]),
        _ => None,
    };
    let (Some([scope, m, k, 0]), Some([_, _, n, _])) = (form(0), form(1)) else { return Err(Refusal::Misfit) };
    require(form(1) == Some([scope, k, n, 1]) && form(2) == Some([scope, m, n, 2]))?;
    call.instruction(Opcode::CooperativeMatrixMulAddKHR, args)
}

fn matrix_element(call: &Call<'_, '_>, ty: Type) -> Option<Type> {
    let Handle::CooperativeMatrix { element, .. } = call.types().handle(ty)? else { return None };
    Some(element)
}

/// `OpCompositeExtract`, and `OpCompositeInsert`, which takes the new member first.
pub fn by_constant_index(call: &mut Call<'_, '_>, opcode: Opcode, args: &[Value]) -> Lowered {
    let (whole, inserted, indices) = match (opcode, args) {
        (Opcode::CompositeExtract, &[whole, ref indices @ ..]) => (whole, None, indices),
        (Opcode::CompositeInsert, &[member, whole, ref indices @ ..]) => (whole, Some(member), indices),
        _ => return Err(Refusal::Misfit),
    };
    let numbers = indices.iter().map(|&index| call.literal(index)).collect::<Lowered<Vec<_>>>()?;
    let ty = call.type_of(whole);
    if !call.types().is_aggregate(ty) {
        let &[index] = indices else { return Err(Refusal::Misfit) };
        return element(call, whole, inserted, index);
    }
    let member = call.types().nested_member(ty, &numbers).ok_or(Refusal::Misfit)?;
    require(!numbers.is_empty() && inserted.is_none_or(|value| call.type_of(value) == member))?;
    let indices = call.cursor.body.pools.numbers.add(&numbers);
    Ok(match inserted {
        Some(element) => call.cursor.push(Op::InsertValue { aggregate: whole, element, indices }, ty),
        None => call.cursor.push(Op::ExtractValue { aggregate: whole, indices }, member),
    })
}

/// `OpVectorExtractDynamic` and `OpVectorInsertDynamic`.
pub fn by_any_index(call: &mut Call<'_, '_>, opcode: Opcode, args: &[Value]) -> Lowered {
    match (opcode, args) {
        // Intel's joint matrices take these instructions as vectors do.
        (_, &[whole, ..]) if matches!(call.types().handle(call.type_of(whole)), Some(Handle::Other { .. })) => {
            call.instruction(opcode, args)
        }
        (Opcode::VectorExtractDynamic, &[whole, index]) => element(call, whole, None, index),
        (Opcode::VectorInsertDynamic, &[whole, inserted, index]) => element(call, whole, Some(inserted), index),
        _ => Err(Refusal::Misfit),
    }
}

/// Reads or replaces one element of a vector, or one of those that a work-item has of a matrix.
fn element(call: &mut Call<'_, '_>, whole: Value, inserted: Option<Value>, index: Value) -> Lowered {
    let types = call.types();
    let ty = call.type_of(whole);
    let lane = types.lanes(ty).map(|_| types.scalar(ty));
    let element = lane.or_else(|| matrix_element(call, ty)).ok_or(Refusal::Misfit)?;
    require(call.known(index).is_ok() && inserted.is_none_or(|value| call.type_of(value) == element))?;
    if lane.is_some() {
        return Ok(match inserted {
            Some(element) => call.cursor.push(Op::InsertElement { vector: whole, element, index }, ty),
            None => call.cursor.push(Op::ExtractElement { vector: whole, index }, element),
        });
    }
    // Only an access chain takes any index into a matrix.
    let slot = call.cursor.temporary(ty, call.types().align(ty));
    call.store(slot, whole)?;
    let address = element_address(call, slot, ty, index);
    let Some(inserted) = inserted else { return call.load(element, address) };
    call.store(address, inserted)?;
    call.load(ty, slot)
}

/// `OpAccessChain` into a cooperative matrix, which no `getelementptr` can index.
pub fn access_chain(call: &mut Call<'_, '_>, args: &[Value]) -> Lowered {
    let &[pointer, index] = args else { return Err(Refusal::Misfit) };
    require(call.space_of(pointer).is_ok() && call.known(index).is_ok() && call.types().is_pointer(call.result))?;
    let origin = Some(call.uncast(pointer)).filter(|&origin| call.space_of(origin).is_ok()).unwrap_or(pointer);
    let allocated = match call.cursor.body.op_of(origin) {
        Some(Op::Alloca { allocated, .. }) => Some(allocated),
        Some(Op::Gep { source, indices, .. }) => {
            call.cursor.module.reached_type(source, &call.cursor.body.pools.values[indices])
        }
        _ => None,
    };
    // C++ keeps a matrix as the first member of a class.
    let unwrapped = std::iter::successors(allocated, |&ty| call.types().member(ty, 0));
    let named = call.signature.params.first().and_then(|param| param.base).or(call.typed_pointee(0));
    let matrix = unwrapped.chain(named).find(|&ty| matrix_element(call, ty).is_some()).ok_or(Refusal::Misfit)?;
    let address = element_address(call, origin, matrix, index);
    Ok(call.cursor.cast(CastOp::AddrSpace, address, call.result))
}

fn element_address(call: &mut Call<'_, '_>, pointer: Value, matrix: Type, index: Value) -> Value {
    let view = call.cursor.view(pointer, matrix);
    call.cursor.spirv(Opcode::AccessChain, &[view, index], call.type_of(pointer))
}
