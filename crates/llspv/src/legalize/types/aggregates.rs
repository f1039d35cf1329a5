//! Splits structs and arrays that hold illegal types into their members, and expands `select` on the others.
//!
//! Needs: no such aggregate in memory operations or signatures. Leaves: only legal aggregates.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::parts::{Parts, Splitter, Walk, constant_member, expand, no_rule, operands, push_with};
use super::storage::is_empty;
use super::{Native, lanewise};
use crate::error::Result;
use crate::ir::{Body, Const, Context, Cursor, Inst, Instruction, List, Op, Rewrite, Type, TypeKind, Types, Value};
use crate::limits;

/// The parts of an illegal aggregate are those of its members. A legal member is one part, and an empty one is none.
pub struct Aggregates {
    native: Native,
    legal: FxHashMap<Type, bool>,
    shapes: FxHashMap<Type, Rc<Shape>>,
}

#[derive(Default)]
struct Shape {
    parts: Vec<Type>,
    /// Where the parts of each member start, and where the last end.
    bounds: Vec<usize>,
}

impl Aggregates {
    pub fn new(native: Native) -> Self {
        Self { native, legal: FxHashMap::default(), shapes: FxHashMap::default() }
    }

    /// Whether a value may have this type.
    pub fn is_legal(&mut self, types: &Types, ty: Type) -> bool {
        if !types.is_aggregate(ty) {
            return self.native.has(types, ty);
        }
        if !self.native.may_lack(types.features(ty)) {
            return true;
        }
        if let Some(&known) = self.legal.get(&ty) {
            return known;
        }
        let is_legal = match types.kind(ty) {
            _ if is_empty(types, ty) => false,
            TypeKind::Array { element, len } => len <= u32::MAX.into() && self.is_legal(types, element),
            _ => {
                let fields = types.fields(ty);
                fields.len() <= limits::STRUCT_MEMBERS as usize && fields.iter().all(|&it| self.is_legal(types, it))
            }
        };
        self.legal.insert(ty, is_legal);
        is_legal
    }

    fn shape(&mut self, types: &Types, ty: Type) -> Result<Rc<Shape>> {
        if let Some(shape) = self.shapes.get(&ty) {
            return Ok(Rc::clone(shape));
        }
        let mut shape = Shape::default();
        let mut walk = Walk::default();
        for index in self.members(types, ty, &mut walk)? {
            shape.bounds.push(shape.parts.len());
            self.flatten_type(types, types.member(ty, index.into()).unwrap_or(ty), &mut walk, &mut shape.parts)?;
        }
        shape.bounds.push(shape.parts.len());
        Ok(Rc::clone(self.shapes.entry(ty).or_insert(Rc::new(shape))))
    }

    fn members(&self, types: &Types, ty: Type, walk: &mut Walk) -> Result<Range<u32>> {
        if is_empty(types, ty) { Ok(0..0) } else { walk.members(types, ty) }
    }

    fn flatten_type(&mut self, types: &Types, ty: Type, walk: &mut Walk, parts: &mut Vec<Type>) -> Result<()> {
        if !self.splits(types, ty) {
            parts.push(ty);
            return Ok(());
        }
        let members = self.members(types, ty, walk)?.filter_map(|index| types.member(ty, index.into()));
        members.into_iter().try_for_each(|member| self.flatten_type(types, member, walk, parts))
    }

    fn flatten(
        &mut self,
        module: &mut Context,
        constant: Const,
        walk: &mut Walk,
        parts: &mut Vec<Const>,
    ) -> Result<()> {
        let ty = module.constants.ty(constant);
        if !self.splits(&module.types, ty) {
            parts.push(constant);
            return Ok(());
        }
        self.members(&module.types, ty, walk)?.try_for_each(|index| {
            let member = constant_member(module, constant, index.into())?;
            self.flatten(module, member, walk, parts)
        })
    }

    /// The parts that `indices` lead to. If they go on inside one part, also the rest of them.
    fn locate(
        &mut self,
        cursor: &Cursor<'_>,
        whole: Value,
        mut indices: List<u32>,
    ) -> Result<(Range<usize>, List<u32>)> {
        let types = &cursor.module.types;
        let mut ty = cursor.type_of(whole);
        let mut range = 0..0;
        while let Some(&index) = cursor.body.pools.numbers[indices].first().filter(|_| self.splits(types, ty)) {
            let shape = self.shape(types, ty)?;
            let bound = |member: usize| range.start + shape.bounds.get(member).copied().unwrap_or(0);
            range = bound(index as usize)..bound(index as usize + 1);
            (ty, indices) = (types.member(ty, index.into()).unwrap_or(ty), indices.skip(1));
        }
        Ok((range, indices))
    }
}

impl Splitter for Aggregates {
    fn splits(&mut self, types: &Types, ty: Type) -> bool {
        types.is_aggregate(ty) && !self.is_legal(types, ty)
    }

    fn part_types(&mut self, types: &mut Types, ty: Type) -> Result<Vec<Type>> {
        Ok(self.shape(types, ty)?.parts.clone())
    }

    fn constant_parts(&mut self, module: &mut Context, constant: Const) -> Result<Vec<Const>> {
        let mut parts = Vec::new();
        self.flatten(module, constant, &mut Walk::default(), &mut parts).map(|()| parts)
    }

    fn lower(&mut self, cursor: &mut Cursor<'_>, parts: &Parts, inst: Inst) -> Result<Vec<Value>> {
        let Instruction { op, ty, .. } = cursor.inst(inst);
        Ok(match op {
            Op::Select { condition, then, otherwise } => parts.select(cursor, condition, then, otherwise),
            Op::Construct(members) => cursor.values(members).iter().flat_map(|it| parts.of(it)).copied().collect(),
            Op::ExtractValue { aggregate, indices } => match self.locate(cursor, aggregate, indices)? {
                (range, rest) if rest.is_empty() => parts.of(&aggregate)[range].to_vec(),
                (range, indices) => {
                    vec![cursor.push(Op::ExtractValue { aggregate: parts.of(&aggregate)[range.start], indices }, ty)]
                }
            },
            Op::InsertValue { aggregate, element, indices } => {
                let (range, indices) = self.locate(cursor, aggregate, indices)?;
                let mut result = parts.of(&aggregate).to_vec();
                if indices.is_empty() {
                    result[range].copy_from_slice(parts.of(&element));
                } else {
                    let aggregate = result[range.start];
                    let part_type = cursor.type_of(aggregate);
                    result[range.start] = cursor.push(Op::InsertValue { aggregate, element, indices }, part_type);
                }
                result
            }
            Op::Spirv { .. } if lanewise::is_lanewise(op) && is_vector_pair(&cursor.module.types, ty) => {
                pair_by_lanes(cursor, op, ty)
            }
            _ => return Err(no_rule(cursor, self, inst)),
        })
    }
}

fn is_vector_pair(types: &Types, ty: Type) -> bool {
    matches!(*types.fields(ty), [first, second] if first == second && types.lanes(first).is_some())
}

/// The two results of an instruction such as `OpIAddCarry` on vectors.
fn pair_by_lanes(cursor: &mut Cursor<'_>, op: Op, ty: Type) -> Vec<Value> {
    let types = cursor.module.types_mut();
    let vector = types.fields(ty)[0];
    let pair = types.structure(&[types.scalar(vector); 2], false);
    let len = types.member_count(vector) as u32;
    let whole = operands(cursor, op);
    let lane = |lane| {
        let operands: Vec<Value> = whole.iter().map(|&operand| cursor.member(operand, lane)).collect();
        let pair = push_with(cursor, op, &operands, pair);
        (cursor.member(pair, 0), cursor.member(pair, 1))
    };
    let (first, second): (Vec<Value>, Vec<Value>) = (0..len).map(lane).unzip();
    vec![cursor.construct(vector, &first), cursor.construct(vector, &second)]
}

/// Up to this many members are selected one by one. More are cheaper with a branch.
const SELECTED_MEMBERS: u64 = 8;

/// Needs: only legal aggregates. Leaves: no `select` on an aggregate or a handle.
pub fn expand_selects(module: &mut Context, body: &mut Body) -> Result<()> {
    let is_composite = |types: &Types, ty| types.is_aggregate(ty) || types.handle(ty).is_some();
    expand(module, body, |cursor, inst| {
        let Instruction { op, ty, .. } = cursor.inst(inst);
        let types = &cursor.module.types;
        let Op::Select { condition, then, otherwise } = op else { return Ok(Rewrite::Keep) };
        if !is_composite(types, ty) {
            return Ok(Rewrite::Keep);
        }
        let count = types.member_count(ty);
        let mut members = (0..count).filter_map(|index| types.member(ty, index));
        if !(1..=SELECTED_MEMBERS).contains(&count) || members.any(|member| is_composite(types, member)) {
            return Ok(Rewrite::Replace(cursor.when(condition, &[otherwise], |_| Ok(vec![then]))?[0]));
        }
        let select = |index| {
            let (then, otherwise) = (cursor.member(then, index), cursor.member(otherwise, index));
            cursor.select(condition, then, otherwise)
        };
        let members: Vec<Value> = (0..count as u32).map(select).collect();
        Ok(Rewrite::Replace(cursor.construct(ty, &members)))
    })
}
