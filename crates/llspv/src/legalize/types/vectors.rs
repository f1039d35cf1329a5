//! Cuts vectors into pieces of legal lengths. Those of pointers, or of integers wider than a word, become scalars.
//!
//! Needs: such vectors in no aggregate, signature or `getelementptr`, in bitcasts only lane by lane, and in memory only
//! if they lie as arrays. Leaves: only vectors of legal lengths, whose lanes are numbers no wider than a word.

use super::memory::Place;
use super::parts::{Parts, Splitter, constant_member, no_rule};
use super::{Native, lanewise};
use crate::error::Result;
use crate::ir::{
    BinaryOp, Const, Context, Cursor, Inst, Instruction, IntPredicate, Op, Type, Types, UNDEFINED_LANE, Value,
};

pub struct Vectors(pub Native);

/// A run of lanes. One lane is a scalar.
#[derive(Clone, Copy, PartialEq)]
pub struct Piece {
    pub start: u32,
    pub len: u32,
}

impl Piece {
    pub fn ty(self, types: &mut Types, vector: Type) -> Type {
        let element = types.scalar(vector);
        if self.len == 1 { element } else { types.vector(element, self.len) }
    }

    fn lanes(self) -> std::ops::Range<u32> {
        self.start..self.start + self.len
    }
}

/// How a vector is cut: into as many of the longest pieces as fit, and then into smaller powers of two. No piece has
/// three lanes, which a device may store as four.
#[derive(Clone, Copy, PartialEq)]
pub struct Cut {
    pub len: u32,
    pub longest: u32,
}

impl Cut {
    fn piece_of(self, lane: u32) -> (usize, Piece) {
        let mut index = lane / self.longest;
        let mut piece = self.piece_at(index * self.longest);
        while !piece.lanes().contains(&lane) {
            (index, piece) = (index + 1, self.piece_at(piece.lanes().end));
        }
        (index as usize, piece)
    }

    fn piece_at(self, start: u32) -> Piece {
        let left = self.len - start;
        Piece { start, len: if left >= self.longest { self.longest } else { 1 << left.ilog2() } }
    }

    pub fn pieces(self) -> impl Iterator<Item = Piece> {
        let next = move |piece: &Piece| (piece.lanes().end < self.len).then(|| self.piece_at(piece.lanes().end));
        std::iter::successors(Some(self.piece_at(0)), next)
    }
}

/// A pass's view of the vectors that it has cut.
#[derive(Clone, Copy)]
pub struct Pieces<'a> {
    native: Native,
    parts: &'a Parts,
}

/// A legal vector is one piece.
fn cut(native: Native, types: &Types, ty: Type) -> Cut {
    let len = types.lanes(ty).unwrap_or(1);
    let longest = match types.int_bits(ty) {
        Some(bits) if bits > native.word_bits() && !native.has_width(bits) => 1,
        _ if types.space(ty).is_some() => 1,
        _ if native.has_length(len) => len,
        _ => native.max_lanes,
    };
    Cut { len, longest }
}

impl Splitter for Vectors {
    fn splits(&mut self, types: &Types, ty: Type) -> bool {
        types.lanes(ty).is_some_and(|len| len == 1 || cut(self.0, types, ty).piece_at(0).len != len)
    }

    fn part_types(&mut self, types: &mut Types, ty: Type) -> Result<Vec<Type>> {
        Ok(cut(self.0, types, ty).pieces().map(|piece| piece.ty(types, ty)).collect())
    }

    fn constant_parts(&mut self, module: &mut Context, constant: Const) -> Result<Vec<Const>> {
        let ty = module.constants.ty(constant);
        let pieces = cut(self.0, &module.types, ty).pieces();
        let part = |piece: Piece| {
            let lanes = piece.lanes().map(|lane| constant_member(module, constant, lane.into()));
            let lanes = lanes.collect::<Result<Vec<_>>>()?;
            let ty = piece.ty(module.types_mut(), ty);
            Ok(if piece.len == 1 { lanes[0] } else { module.aggregate(ty, &lanes) })
        };
        pieces.map(part).collect()
    }

    fn lower(&mut self, cursor: &mut Cursor<'_>, parts: &Parts, inst: Inst) -> Result<Vec<Value>> {
        let Instruction { op, ty, .. } = cursor.inst(inst);
        let pieces = Pieces { native: self.0, parts };
        let offset = |cursor: &Cursor<'_>, ty: Type, piece: Piece| {
            cursor.module.types.store_size(cursor.module.types.scalar(ty)) * u64::from(piece.start)
        };
        Ok(match op {
            Op::ExtractElement { vector, index } => vec![pieces.extract(cursor, vector, index)],
            Op::InsertElement { vector, element, index } => pieces.insert(cursor, vector, element, index),
            Op::Shuffle { first, second, mask } => {
                let mask = cursor.body.pools.numbers[mask].to_vec();
                let lanes = |piece: Piece| &mask[piece.start as usize..][..piece.len as usize];
                let all = pieces.cut(cursor, ty).pieces();
                all.map(|piece| pieces.shuffle(cursor, [first, second], lanes(piece))).collect()
            }
            Op::Construct(lanes) => pieces.regroup(cursor, ty, &cursor.values(lanes)),
            Op::Load { pointer, access } => {
                let all = pieces.cut(cursor, ty).pieces();
                let load = |piece: Piece| {
                    let piece_type = piece.ty(cursor.module.types_mut(), ty);
                    Place::new(pointer, access).after(offset(cursor, ty, piece)).load(cursor, piece_type)
                };
                all.map(load).collect()
            }
            Op::Store { pointer, value, access } => {
                let ty = cursor.type_of(value);
                for (piece, &part) in pieces.cut(cursor, ty).pieces().zip(parts.of(&value)) {
                    Place::new(pointer, access).after(offset(cursor, ty, piece)).store(cursor, part);
                }
                Vec::new()
            }
            _ => return lanewise::lower(cursor, pieces, op, ty).ok_or_else(|| no_rule(cursor, self, inst)),
        })
    }
}

impl Pieces<'_> {
    pub fn cut(self, cursor: &Cursor<'_>, ty: Type) -> Cut {
        cut(self.native, &cursor.module.types, ty)
    }

    /// The part that holds a lane, and the lanes of that part.
    fn holder(self, cursor: &Cursor<'_>, vector: Value, lane: u32) -> (Value, Piece) {
        let (index, piece) = self.cut(cursor, cursor.type_of(vector)).piece_of(lane);
        (self.parts.of(&vector)[index], piece)
    }

    /// One of a vector's own pieces, or one lane.
    pub fn piece(self, cursor: &mut Cursor<'_>, vector: Value, wanted: Piece) -> Value {
        let (part, piece) = self.holder(cursor, vector, wanted.start);
        if piece == wanted { part } else { cursor.member(part, wanted.start - piece.start) }
    }

    pub fn lane(self, cursor: &mut Cursor<'_>, vector: Value, lane: u32) -> Value {
        self.piece(cursor, vector, Piece { start: lane, len: 1 })
    }

    /// The parts of a vector of type `ty` that has these lanes.
    pub fn regroup(self, cursor: &mut Cursor<'_>, ty: Type, lanes: &[Value]) -> Vec<Value> {
        let all = self.cut(cursor, ty).pieces();
        let construct = |piece: Piece| {
            let ty = piece.ty(cursor.module.types_mut(), ty);
            cursor.construct(ty, &lanes[piece.start as usize..][..piece.len as usize])
        };
        all.map(construct).collect()
    }

    pub fn extract(self, cursor: &mut Cursor<'_>, vector: Value, index: Value) -> Value {
        let ty = cursor.type_of(vector);
        let cut = self.cut(cursor, ty);
        let element = cursor.module.types.scalar(ty);
        match cursor.module.as_bits(index) {
            Some(lane) if lane < cut.len.into() => return self.lane(cursor, vector, lane as u32),
            Some(_) => return cursor.undef(element),
            None => {}
        }
        let index = cursor.resize(index, Type::I32, false);
        let mut result = None;
        for (piece, &part) in cut.pieces().zip(self.parts.of(&vector)) {
            let (is_inside, index) = locate(cursor, piece, index);
            let lane =
                if piece.len == 1 { part } else { cursor.push(Op::ExtractElement { vector: part, index }, element) };
            result = Some(result.map_or(lane, |earlier| cursor.fold_select(is_inside, lane, earlier)));
        }
        result.unwrap_or(vector)
    }

    fn insert(self, cursor: &mut Cursor<'_>, vector: Value, element: Value, index: Value) -> Vec<Value> {
        let index = cursor.resize(index, Type::I32, false);
        let all = self.cut(cursor, cursor.type_of(vector)).pieces().zip(self.parts.of(&vector));
        let insert = |(piece, &part): (Piece, &Value)| match locate(cursor, piece, index) {
            (is_inside, _) if cursor.is_zero(is_inside) => part,
            (is_inside, _) if piece.len == 1 => cursor.fold_select(is_inside, element, part),
            (is_inside, index) => {
                let changed = cursor.push(Op::InsertElement { vector: part, element, index }, cursor.type_of(part));
                cursor.fold_select(is_inside, changed, part)
            }
        };
        all.map(insert).collect()
    }

    /// One piece of a shuffle's result. It is a legal shuffle if its lanes come from two like parts.
    fn shuffle(self, cursor: &mut Cursor<'_>, sources: [Value; 2], mask: &[u32]) -> Value {
        let source_type = cursor.type_of(sources[0]);
        let ty = Piece { start: 0, len: mask.len() as u32 }.ty(cursor.module.types_mut(), source_type);
        let len = self.cut(cursor, source_type).len;
        let pick = |&lane: &u32| {
            let (part, piece) = self.holder(cursor, *sources.get((lane / len) as usize)?, lane % len);
            Some((part, lane % len - piece.start))
        };
        let picks: Vec<Option<(Value, u32)>> = mask.iter().map(pick).collect();
        let holders = || picks.iter().flatten().map(|pick| pick.0);
        let Some(first) = holders().next() else { return cursor.undef(ty) };
        let second = holders().find(|&part| part != first).unwrap_or(first);
        let part_type = cursor.type_of(first);
        if part_type == ty && (0..).zip(&picks).all(|(lane, pick)| pick.is_none_or(|pick| pick == (first, lane))) {
            return first;
        }
        if let Some(part_len) = cursor.module.types.lanes(part_type)
            && mask.len() > 1
            && cursor.type_of(second) == part_type
            && holders().all(|part| part == first || part == second)
        {
            let lane = |(part, lane)| if part == first { lane } else { part_len + lane };
            let mask: Vec<u32> = picks.iter().map(|pick| pick.map_or(UNDEFINED_LANE, lane)).collect();
            return cursor.shuffle(first, second, &mask);
        }
        let undefined = cursor.undef(cursor.module.types.scalar(ty));
        let lane = |pick: &Option<(Value, u32)>| pick.map_or(undefined, |(part, lane)| cursor.member(part, lane));
        let lanes: Vec<Value> = picks.iter().map(lane).collect();
        cursor.construct(ty, &lanes)
    }
}

/// Whether a lane lies in a piece, and an index that is in range there even if it does not.
fn locate(cursor: &mut Cursor<'_>, piece: Piece, index: Value) -> (Value, Value) {
    let local = cursor.fold(BinaryOp::Sub, index, i64::from(piece.start));
    let is_inside = cursor.fold_icmp(IntPredicate::Ult, local, i64::from(piece.len));
    (is_inside, cursor.fold_select(is_inside, local, 0))
}
