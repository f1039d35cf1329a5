//! The builtins that move data, as plain loads and stores.

use llspv_spirv::{BuiltIn, Op as Opcode, OpenClStd as Cl, Scope};

use super::convert::{HALF, from_half_bits, to_short_float};
use super::{subgroup, workgroup};
use crate::error::Result;
use crate::ir::formula::*;
use crate::ir::{Access, AddressSpace, BinaryOp, CastOp, Cursor, Op, Rounding, Type, TypeKind, Value};
use crate::legalize::resize_float;

/// The pointer behind a view, and what it is taken to point to.
pub fn viewed(ir: &Cursor<'_>, view: Value) -> (Value, Type) {
    match ir.body.op_of(view) {
        Some(Op::View { pointer, pointee }) => (pointer, pointee),
        _ => (view, Type::I8),
    }
}

/// `None` unless it is a `vload` or a `vstore`. A store gives what it stored.
pub fn transfer(ir: &mut Cursor<'_>, function: Cl, args: &[Value], ty: Type) -> Option<Value> {
    let is_aligned = matches!(function, Cl::VloadaHalfn | Cl::VstoreaHalfn | Cl::VstoreaHalfnR);
    Some(match (function, args) {
        (Cl::Vloadn, &[offset, view, _]) => {
            let (pointer, access) = locate(ir, view, offset, ty, false);
            ir.load(ty, pointer, access)
        }
        (Cl::VloadHalf | Cl::VloadHalfn | Cl::VloadaHalfn, &[offset, view, ..]) => {
            let shorts = ir.module.types_mut().shaped_like(ty, Type::I16);
            let (pointer, access) = locate(ir, view, offset, shorts, is_aligned);
            let bits = ir.load(shorts, pointer, access);
            formula!(ir, resize_float(from_half_bits(to_word(bits)), ty))
        }
        (_, &[mut data, offset, view, ref mode @ ..]) if (Cl::Vstoren..=Cl::VstoreaHalfnR).contains(&function) => {
            if function != Cl::Vstoren {
                let modes = [Rounding::NearestEven, Rounding::TowardZero, Rounding::Up, Rounding::Down];
                let rounding = *modes.get(mode.first().map_or(Some(0), |&mode| ir.module.as_bits(mode))? as usize)?;
                data = formula!(ir, resize(to_short_float(data, HALF, rounding), { Type::I16 }, false));
            }
            let (pointer, access) = locate(ir, view, offset, ir.type_of(data), is_aligned);
            ir.store(pointer, data, access);
            data
        }
        _ => return None,
    })
}

/// Where the vector numbered `offset` lies. Unless they are aligned, vectors follow one another with no padding.
fn locate(ir: &mut Cursor<'_>, view: Value, offset: Value, ty: Type, is_aligned: bool) -> (Value, Access) {
    let (base, _) = viewed(ir, view);
    let types = ir.module.types_mut();
    let step = match types.kind(ty) {
        TypeKind::Vector { element, len } if !is_aligned => types.array(element, len.into()),
        _ => ty,
    };
    let access = Access::aligned(types.align(step));
    (ir.element_address(step, base, offset), access)
}

/// `OpGroupAsyncCopy`, done at once, with the elements dealt out among the group. Waiting for it is then a barrier.
pub fn group_copy(ir: &mut Cursor<'_>, scope: Scope, [target, source, count, stride]: [Value; 4]) -> Result<()> {
    let ((target, element), (source, _)) = (viewed(ir, target), viewed(ir, source));
    let (first, step) = match scope {
        Scope::Subgroup => (subgroup::own_id(ir), subgroup::size(ir)),
        _ => (workgroup::own_id(ir), workgroup::size(ir, BuiltIn::WorkgroupSize)),
    };
    // Local memory bounds the count. The stride is that of the side in global memory.
    let count = to_word(ir, count);
    let gathers = ir.module.types.space(ir.type_of(target)) == Some(AddressSpace::LOCAL);
    let unit = copied_unit(ir, element);
    let any = ult(ir, first, count);
    let (units, access) = {
        let types = &ir.module.types;
        (types.size(element) / types.size(unit), Access::aligned(types.align(unit).min(types.align(element))))
    };
    let copy_one = |ir: &mut Cursor<'_>, state: &[Value]| {
        let dense = resize_like(ir, state[0], stride);
        let sparse = mul(ir, dense, stride);
        let (to, from) = if gathers { (dense, sparse) } else { (sparse, dense) };
        let (to, from) = (ir.element_address(element, target, to), ir.element_address(element, source, from));
        for at in 0..units as i64 {
            let (to, from) = (ir.element_address(unit, to, at), ir.element_address(unit, from, at));
            let value = ir.load(unit, from, access);
            ir.store(to, value, access);
        }
        let next = add(ir, state[0], step);
        Ok((vec![next], ult(ir, next, count)))
    };
    ir.when(any, &[], |ir| ir.repeat(&[first], copy_one)).map(drop)
}

/// The legal type that an element is copied in. A vector of three is copied with its padding, as OpenCL says.
fn copied_unit(ir: &mut Cursor<'_>, mut element: Type) -> Type {
    let types = ir.module.types_mut();
    while let Some(member) = types.member(element, 0).filter(|_| types.is_aggregate(element)) {
        element = member;
    }
    // Memory may hold halves on a device that cannot compute with them.
    let scalar = Some(types.scalar(element)).filter(|&scalar| scalar != Type::F16).unwrap_or(Type::I16);
    types.lanes(element).map_or(scalar, |len| types.vector(scalar, len.next_power_of_two().min(4)))
}

/// Intel's block read or write, in which the sub-group's invocations take turns at the elements. Gives the data.
pub fn block_transfer(ir: &mut Cursor<'_>, view: Value, stored: Option<Value>, ty: Type) -> Value {
    let (base, element) = viewed(ir, view);
    let id = subgroup::own_id(ir);
    let size = subgroup::max_size(ir);
    let ty = stored.map_or(ty, |data| ir.type_of(data));
    let access = Access::aligned(ir.module.types.align(element));
    let mut index = id;
    by_lanes(ir, stored.as_slice(), ty, |ir, stored| {
        let pointer = ir.element_address(element, base, index);
        index = add(ir, index, size);
        let &[lane] = stored else { return ir.load(element, pointer, access) };
        ir.store(pointer, lane, access);
        lane
    })
}

/// `OpPtrEqual`, `OpPtrNotEqual` or `OpPtrDiff`.
pub fn compare(ir: &mut Cursor<'_>, opcode: Opcode, [first, second]: [Value; 2], ty: Type) -> Value {
    let ((first, element), (second, _)) = (viewed(ir, first), viewed(ir, second));
    match opcode {
        Opcode::PtrEqual => eq(ir, first, second),
        Opcode::PtrNotEqual => ne(ir, first, second),
        _ => {
            let size_type = ir.module.types_mut().size_type();
            let size = ir.module.types.size(element) as i64;
            let [first, second] = [first, second].map(|pointer| ir.cast(CastOp::PtrToInt, pointer, size_type));
            let bytes = sub(ir, first, second);
            let elements = ir.binary(BinaryOp::SDiv, bytes, size);
            ir.resize(elements, ty, true)
        }
    }
}
