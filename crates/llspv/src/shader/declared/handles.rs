//! A handle as a pair of words: the number of its resource, and the index of one descriptor in that.
//!
//! A shader cannot choose between variables, so each use of a handle is a choice among the few that it may stand for.

use crate::error::{Error, Result};
use crate::front::hlsl::resources::Kind;
use crate::ir::{
    Access, Body, Context, Cursor, Features, Growth, Inst, Instruction, Op, Rewrite, SideTable, Type, TypeKind, Types,
    Value, rewrite,
};
use crate::shader::memory::switch;

/// A handle, with the resources that it may stand for. They all have one type.
#[derive(Clone, Copy)]
pub struct Choice<'a> {
    pub resources: &'a [u32],
    pub number: Value,
    pub index: Value,
}

impl Choice<'_> {
    /// Runs `access` with the number of the resource that the handle stands for. It gives a value of type `ty`.
    pub fn each(
        self,
        ir: &mut Cursor<'_>,
        ty: Type,
        mut access: impl FnMut(&mut Cursor<'_>, u32) -> Result<Value>,
    ) -> Result<Value> {
        if let &[only] = self.resources {
            return access(ir, only);
        }
        switch(ir, self.number, self.resources, ty, |ir, case| {
            ir.settle(Growth::Lowering)?;
            access(ir, self.resources[case])
        })
    }
}

pub fn pair(ir: &mut Cursor<'_>, resource: u32, index: Value) -> Value {
    let ty = ir.module.types_mut().vector(Type::I32, 2);
    let number = ir.word(resource);
    ir.construct(ty, &[number, index])
}

/// Types and values with a pair in place of each handle.
#[derive(Default)]
pub struct Pairs {
    types: SideTable<Type, Option<Type>>,
}

impl Pairs {
    /// Recursion is as deep as the type.
    fn ty(&mut self, types: &mut Types, ty: Type) -> Type {
        if !types.features(ty).contains(Features::HANDLE) {
            return ty;
        }
        if let Some(known) = self.types[ty] {
            return known;
        }
        let new = match types.kind(ty) {
            _ if Kind::is_handle(types, ty) => types.vector(Type::I32, 2),
            TypeKind::Array { element, len } => {
                let element = self.ty(types, element);
                types.array(element, len)
            }
            TypeKind::Struct { packed, .. } => {
                let mut fields = types.fields(ty).to_vec();
                fields.iter_mut().for_each(|field| *field = self.ty(types, *field));
                if fields == types.fields(ty) { ty } else { types.structure(&fields, packed) }
            }
            _ => ty,
        };
        *self.types[ty].insert(new)
    }

    /// A constant handle stands for no resource. Any other value stays as it is. Recursion is as deep as the type.
    pub fn constant(&mut self, ir: &mut Cursor<'_>, value: Value) -> Value {
        let Some(constant) = value.as_const() else { return value };
        let old = ir.type_of(value);
        let ty = self.ty(ir.module.types_mut(), old);
        if ty == old {
            return value;
        }
        if ir.module.constants.is_undefined(constant) || ir.is_zero(value) {
            return ir.zero(ty);
        }
        let count = ir.module.types.member_count(old) as u32;
        let member = |index| {
            let member = ir.member(value, index);
            self.constant(ir, member)
        };
        let members: Vec<Value> = (0..count).map(member).collect();
        ir.construct(ty, &members)
    }

    /// Gives pairs to an instruction that only passes handles on.
    pub fn retype(&mut self, ir: &mut Cursor<'_>, inst: Inst) -> Result<Rewrite> {
        let Instruction { mut op, ty, .. } = ir.inst(inst);
        let mut operands = Vec::new();
        op.for_each_operand(&ir.body.pools, |operand| operands.push(operand));
        let new_type = self.ty(ir.module.types_mut(), ty);
        let mut is_involved = new_type != ty;
        for operand in &mut operands {
            let old = *operand;
            *operand = self.constant(ir, old);
            is_involved |= *operand != old;
        }
        if !is_involved {
            return Ok(Rewrite::Keep);
        }
        use Op::{Construct, ExtractValue, InsertValue, Load, Phi, Select, Store};
        if !matches!(
            op,
            Phi(_)
                | Select { .. }
                | Load { .. }
                | Store { .. }
                | Construct(_)
                | ExtractValue { .. }
                | InsertValue { .. }
        ) {
            return Err(Error::unsupported("the handle of a resource can only be copied, or given to an intrinsic"));
        }
        let mut operands = operands.into_iter();
        op.map_operands(&mut ir.body.pools, |old| operands.next().unwrap_or(old));
        ir.body.insts[inst].ty = new_type;
        ir.set_op(inst, op);
        Ok(Rewrite::Keep)
    }

    /// A debugger would show the pair as the handle.
    pub fn forget_debug_values(&mut self, module: &mut Context, body: &mut Body) {
        let mut records = std::mem::take(&mut body.source.debug_records);
        for record in &mut records {
            record.value.take_if(|value| {
                let ty = body.type_of(module, *value);
                self.ty(module.types_mut(), ty) != ty
            });
        }
        body.source.debug_records = records;
    }
}

/// Loads and stores each handle of an aggregate by itself, since a pair need not be aligned as a handle is.
pub fn split_accesses(module: &mut Context, body: &mut Body) -> Result<()> {
    rewrite(module, body, |ir, inst| match ir.inst(inst) {
        Instruction { op: Op::Load { pointer, access }, ty, .. } if holds_handles(ir, ty) => {
            load(ir, ty, pointer, access).map(Rewrite::Replace)
        }
        Instruction { op: Op::Store { pointer, value, access }, .. } if holds_handles(ir, ir.type_of(value)) => {
            store(ir, value, pointer, access).map(|()| Rewrite::Remove)
        }
        _ => Ok(Rewrite::Keep),
    })
}

fn holds_handles(ir: &Cursor<'_>, ty: Type) -> bool {
    ir.module.types.is_aggregate(ty) && ir.module.types.features(ty).contains(Features::HANDLE)
}

/// The address of a member of an aggregate of type `ty`, and the access to it.
fn step(ir: &mut Cursor<'_>, ty: Type, index: u64, pointer: Value, access: Access) -> Result<(Value, Access)> {
    ir.settle(Growth::Lowering)?;
    let offset = ir.module.types.offset(ty, index);
    Ok((ir.byte_address(pointer, offset as i64), access.at_offset(offset)))
}

fn load(ir: &mut Cursor<'_>, ty: Type, pointer: Value, access: Access) -> Result<Value> {
    if !holds_handles(ir, ty) {
        return Ok(ir.load(ty, pointer, access));
    }
    let mut members = Vec::new();
    for index in 0..ir.module.types.member_count(ty) {
        let (pointer, access) = step(ir, ty, index, pointer, access)?;
        members.push(load(ir, ir.module.types.member(ty, index).unwrap_or(ty), pointer, access)?);
    }
    Ok(ir.construct(ty, &members))
}

fn store(ir: &mut Cursor<'_>, value: Value, pointer: Value, access: Access) -> Result<()> {
    let ty = ir.type_of(value);
    if !holds_handles(ir, ty) {
        ir.store(pointer, value, access);
        return Ok(());
    }
    for index in 0..ir.module.types.member_count(ty) {
        let (pointer, access) = step(ir, ty, index, pointer, access)?;
        let member = ir.member(value, index as u32);
        store(ir, member, pointer, access)?;
    }
    Ok(())
}
