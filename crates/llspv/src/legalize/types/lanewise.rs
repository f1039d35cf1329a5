//! Arithmetic and library functions on vectors that are cut into pieces.

use llspv_spirv::{BuiltIn, Op as Opcode, OpenClStd};

use super::parts::{operands, push_with};
use super::vectors::{Cut, Piece, Pieces};
use crate::ir::operations::Operation;
use crate::ir::{BinaryOp, Cursor, IntPredicate, Op, Type, Value};

pub fn is_lanewise(op: Op) -> bool {
    match op {
        Op::FNeg { .. } | Op::Binary { .. } | Op::ICmp { .. } | Op::FCmp { .. } | Op::Cast { .. } => true,
        Op::Select { .. } | Op::Convert { .. } => true,
        Op::Math { function, .. } => Operation::of_function(function).is_lanewise,
        Op::Spirv { opcode, .. } => Operation::of_instruction(opcode).is_lanewise,
        _ => false,
    }
}

/// The parts of the result, or `None` if the operation cannot be cut.
pub fn lower(cursor: &mut Cursor<'_>, pieces: Pieces<'_>, op: Op, ty: Type) -> Option<Vec<Value>> {
    use OpenClStd as Cl;
    let args = operands(cursor, op);
    match op {
        Op::Spirv { opcode: Opcode::Any, .. } => reduce(cursor, pieces, op, ty, BinaryOp::Or),
        Op::Spirv { opcode: Opcode::All | Opcode::GroupNonUniformAllEqual, .. } => {
            reduce(cursor, pieces, op, ty, BinaryOp::And)
        }
        Op::Spirv { opcode: Opcode::Dot, .. } => reduce(cursor, pieces, op, ty, BinaryOp::FAdd),
        Op::Math { function: Cl::Shuffle | Cl::Shuffle2, .. } => shuffle(cursor, pieces, &args, ty),
        Op::Math { function: Cl::Vloadn | Cl::VloadHalfn | Cl::VloadaHalfn, .. } => transfer(cursor, pieces, op, ty),
        Op::Math {
            function: Cl::Vstoren | Cl::VstoreHalfn | Cl::VstoreHalfnR | Cl::VstoreaHalfn | Cl::VstoreaHalfnR,
            ..
        } => transfer(cursor, pieces, op, ty),
        Op::Spirv { opcode: Opcode::SubgroupBlockReadINTEL | Opcode::SubgroupBlockWriteINTEL, .. } => {
            block_transfer(cursor, pieces, op, ty)
        }
        Op::Math { function: Cl::Printf, .. } => print(cursor, pieces, op, &args, ty),
        _ if is_lanewise(op) => each_piece(cursor, pieces, op, &args, ty),
        _ => None,
    }
}

fn each_piece(cursor: &mut Cursor<'_>, pieces: Pieces<'_>, op: Op, args: &[Value], ty: Type) -> Option<Vec<Value>> {
    let own = pieces.cut(cursor, ty);
    let cuts = args.iter().map(|&arg| cursor.type_of(arg)).filter(|&ty| cursor.module.types.lanes(ty).is_some());
    let cuts: Vec<Cut> = cuts.map(|ty| pieces.cut(cursor, ty)).collect();
    if cursor.module.types.lanes(ty).is_none() || !cuts.iter().any(|cut| cut.len == own.len) {
        return None;
    }
    // Vectors of one length are cut alike, unless one of them is all scalars.
    let agree = cuts.iter().all(|&cut| cut == own || cut.len != own.len);
    let cut = if agree { own } else { Cut { longest: 1, ..own } };
    let compute = |piece: Piece| {
        let args: Vec<Value> = args.iter().map(|&arg| operand(cursor, pieces, arg, own.len, piece)).collect();
        let ty = piece.ty(cursor.module.types_mut(), ty);
        match (op, &args[..]) {
            // On a scalar, this function tests the whole of its condition and not just the sign.
            (Op::Math { function: OpenClStd::Select, .. }, &[otherwise, then, signs]) if piece.len == 1 => {
                let condition = cursor.icmp(IntPredicate::Slt, signs, 0);
                cursor.select(condition, then, otherwise)
            }
            _ => push_with(cursor, op, &args, ty),
        }
    };
    let results: Vec<Value> = cut.pieces().map(compute).collect();
    Some(if agree { results } else { pieces.regroup(cursor, ty, &results) })
}

/// What a piece of an operation on `len` lanes takes for `arg`. A function's second result goes through a view.
fn operand(cursor: &mut Cursor<'_>, pieces: Pieces<'_>, arg: Value, len: u32, piece: Piece) -> Value {
    if let (Some(view), Some(Op::View { pointer, pointee })) = (arg.as_inst(), cursor.body.op_of(arg)) {
        let element = cursor.module.types.scalar(pointee);
        let piece_type = piece.ty(cursor.module.types_mut(), pointee);
        // The whole view is left unused, but it must have a legal type.
        cursor.set_op(view, Op::View { pointer, pointee: element });
        let pointer = cursor.element_address(element, pointer, i64::from(piece.start));
        return cursor.view(pointer, piece_type);
    }
    if cursor.module.types.lanes(cursor.type_of(arg)) == Some(len) { pieces.piece(cursor, arg, piece) } else { arg }
}

/// An instruction whose last operands are vectors, and whose result combines those of the pieces.
fn reduce(cursor: &mut Cursor<'_>, pieces: Pieces<'_>, op: Op, ty: Type, combine: BinaryOp) -> Option<Vec<Value>> {
    let args = operands(cursor, op);
    let cut = pieces.cut(cursor, cursor.type_of(*args.last()?));
    let mut total = None;
    for piece in cut.pieces() {
        let args: Vec<Value> = args.iter().map(|&arg| operand(cursor, pieces, arg, cut.len, piece)).collect();
        let result = match (op, &args[..]) {
            (Op::Spirv { opcode: Opcode::Any | Opcode::All, .. }, &[lane]) if piece.len == 1 => lane,
            (Op::Spirv { opcode: Opcode::Dot, .. }, &[lhs, rhs]) if piece.len == 1 => {
                cursor.binary(BinaryOp::FMul, lhs, rhs)
            }
            _ => push_with(cursor, op, &args, ty),
        };
        total = Some(total.map_or(result, |total| cursor.binary(combine, total, result)));
    }
    Some(vec![total?])
}

/// OpenCL C's `shuffle` and `shuffle2`, which use only as many bits of each index as there are lanes to pick from.
fn shuffle(cursor: &mut Cursor<'_>, pieces: Pieces<'_>, args: &[Value], ty: Type) -> Option<Vec<Value>> {
    let (&mask, sources) = args.split_last()?;
    let &first = sources.first()?;
    let &last = sources.last()?;
    let len = i64::from(cursor.module.types.lanes(cursor.type_of(first))?);
    let count = cursor.module.types.lanes(cursor.type_of(mask))?;
    let pick = |lane| {
        let index = pieces.lane(cursor, mask, lane);
        let within = cursor.fold(BinaryOp::And, index, len - 1);
        let from_first = pieces.extract(cursor, first, within);
        if first == last {
            return from_first;
        }
        let from_last = pieces.extract(cursor, last, within);
        let source = cursor.fold(BinaryOp::And, index, len);
        let is_first = cursor.fold_icmp(IntPredicate::Eq, source, 0);
        cursor.fold_select(is_first, from_first, from_last)
    };
    let lanes: Vec<Value> = (0..count).map(pick).collect();
    Some(pieces.regroup(cursor, ty, &lanes))
}

/// The `vload` and `vstore` functions, whose operands start `offset, pointer, n` and `data, offset, pointer`. The
/// offset counts whole vectors, so all pieces must be alike.
fn transfer(cursor: &mut Cursor<'_>, pieces: Pieces<'_>, op: Op, ty: Type) -> Option<Vec<Value>> {
    let whole = operands(cursor, op);
    let is_store = ty == Type::VOID;
    let &[first, second, _, ..] = &whole[..] else { return None };
    let (offset, cut) = match is_store {
        true => (second, pieces.cut(cursor, cursor.type_of(first))),
        false => (first, pieces.cut(cursor, ty)),
    };
    if cut.longest == 1 || cut.len % cut.longest != 0 {
        return None;
    }
    let start = cursor.fold(BinaryOp::Mul, offset, i64::from(cut.len / cut.longest));
    let mut loaded = Vec::new();
    for (index, piece) in (0..).zip(cut.pieces()) {
        let mut args = whole.clone();
        let offset = cursor.fold(BinaryOp::Add, start, index);
        if is_store {
            (args[0], args[1]) = (pieces.piece(cursor, first, piece), offset);
            push_with(cursor, op, &args, ty);
        } else {
            (args[0], args[2]) = (offset, cursor.word(piece.len));
            let ty = piece.ty(cursor.module.types_mut(), ty);
            loaded.push(push_with(cursor, op, &args, ty));
        }
    }
    Some(loaded)
}

/// Intel's block reads and writes, in which each lane lies a whole sub-group past the one before.
fn block_transfer(cursor: &mut Cursor<'_>, pieces: Pieces<'_>, op: Op, ty: Type) -> Option<Vec<Value>> {
    let args = operands(cursor, op);
    let (Op::View { pointer, pointee }, data) = (cursor.body.op_of(*args.first()?)?, args.get(1).copied()) else {
        return None;
    };
    let cut = pieces.cut(cursor, data.map_or(ty, |data| cursor.type_of(data)));
    let size = cursor.push(Op::BuiltIn(BuiltIn::SubgroupMaxSize), Type::I32);
    let mut loaded = Vec::new();
    for piece in cut.pieces() {
        let start = cursor.fold(BinaryOp::Mul, size, i64::from(piece.start));
        let start = cursor.element_address(pointee, pointer, start);
        let view = cursor.view(start, pointee);
        if let Some(data) = data {
            let part = pieces.piece(cursor, data, piece);
            push_with(cursor, op, &[view, part], ty);
        } else {
            let ty = piece.ty(cursor.module.types_mut(), ty);
            loaded.push(push_with(cursor, op, &[view], ty));
        }
    }
    Some(loaded)
}

/// On a target with short vectors, `printf` gets a longer one of OpenCL's as an array of its pieces.
fn print(cursor: &mut Cursor<'_>, pieces: Pieces<'_>, op: Op, args: &[Value], ty: Type) -> Option<Vec<Value>> {
    let gather = |&arg: &Value| match pieces.cut(cursor, cursor.type_of(arg)) {
        cut if cut.len <= cut.longest && cursor.module.types.lanes(cursor.type_of(arg)) != Some(1) => Some(arg),
        cut @ Cut { len: 8 | 16, longest: 4 } => {
            let parts: Vec<Value> = cut.pieces().map(|piece| pieces.piece(cursor, arg, piece)).collect();
            let piece = cursor.type_of(parts[0]);
            let array = cursor.module.types_mut().array(piece, parts.len() as u64);
            Some(cursor.construct(array, &parts))
        }
        _ => None,
    };
    let args = args.iter().map(gather).collect::<Option<Vec<_>>>()?;
    Some(vec![push_with(cursor, op, &args, ty)])
}
