//! The instructions that go through a pointer.

use llspv_spirv::Op as Opcode;

use crate::ir::{Access, Body, CastOp, Inst, Module, Op, Type, Value};

/// Whether an operation neither takes nor gives a pointer, as most do. No vector holds one in legal IR.
#[inline(always)]
pub fn is_on_numbers(op: &Op) -> bool {
    match op {
        Op::Binary { .. } | Op::FNeg { .. } | Op::FCmp { .. } | Op::Glsl { .. } | Op::Convert { .. } => true,
        Op::ExtractElement { .. } | Op::InsertElement { .. } | Op::Shuffle { .. } | Op::BuiltIn(_) => true,
        Op::Jump(_) | Op::Branch { .. } | Op::Switch { .. } => true,
        Op::Cast { op, .. } => !matches!(op, CastOp::PtrToInt | CastOp::IntToPtr | CastOp::Bitcast | CastOp::AddrSpace),
        _ => false,
    }
}

#[derive(Clone, Copy)]
pub struct Site {
    pub inst: Inst,
    pub pointer: Value,
    /// What lies there.
    pub ty: Type,
    pub access: Access,
    pub kind: SiteKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SiteKind {
    Read,
    Write,
    /// It may read and write, and the memory must have exactly its type.
    Typed,
    /// It asks which address space a generic pointer is in.
    Query,
    /// It asks how many of its type fit in a shader's buffer.
    Length,
}

impl Site {
    #[inline(always)]
    pub fn at(module: &Module, body: &Body, inst: Inst) -> Option<Self> {
        match body.insts[inst].op {
            Op::Load { pointer, access } if access.ordering.is_none() => {
                Some(Self { inst, pointer, ty: body.insts[inst].ty, access, kind: SiteKind::Read })
            }
            Op::Store { pointer, value, access } if access.ordering.is_none() => {
                Some(Self { inst, pointer, ty: body.type_of(module, value), access, kind: SiteKind::Write })
            }
            Op::Load { .. } | Op::Store { .. } | Op::AtomicRmw { .. } | Op::CmpXchg { .. } | Op::Spirv { .. } => {
                Self::describe(module, body, inst)
            }
            _ => None,
        }
    }

    fn describe(module: &Module, body: &Body, inst: Inst) -> Option<Self> {
        let type_of = |value| body.type_of(module, value);
        let (pointer, ty, access, kind) = match body.insts[inst].op {
            Op::Load { pointer, access } => (pointer, body.insts[inst].ty, access, SiteKind::Read),
            Op::Store { pointer, value, access } => (pointer, type_of(value), access, SiteKind::Write),
            Op::AtomicRmw { pointer, value, access, .. } | Op::CmpXchg { pointer, desired: value, access, .. } => {
                (pointer, type_of(value), access, SiteKind::Typed)
            }
            Op::Spirv { opcode, args } => {
                let pointer = *body.pools.values[args].iter().find(|&&arg| module.types.is_pointer(type_of(arg)))?;
                match (opcode, body.op_of(pointer)) {
                    (Opcode::GenericCastToPtrExplicit | Opcode::GenericPtrMemSemantics, _) => {
                        (pointer, Type::VOID, Access::default(), SiteKind::Query)
                    }
                    (Opcode::ArrayLength, Some(Op::View { pointee, .. })) => {
                        (pointer, pointee, Access::default(), SiteKind::Length)
                    }
                    (_, Some(Op::View { pointee, .. })) => {
                        (pointer, pointee, Access::aligned(module.types.align(pointee)), SiteKind::Typed)
                    }
                    _ => return None,
                }
            }
            _ => return None,
        };
        // Every device has atomics on integers, and only arithmetic needs to know a float from one.
        let is_moved = !matches!(body.insts[inst].op, Op::AtomicRmw { op, .. } if op.is_float());
        let ty = match ty {
            Type::F32 if access.ordering.is_some() && is_moved => Type::I32,
            Type::F64 if access.ordering.is_some() && is_moved => Type::I64,
            _ => ty,
        };
        Some(Self { inst, pointer, ty, access, kind })
    }

    pub fn may_write(&self) -> bool {
        matches!(self.kind, SiteKind::Write | SiteKind::Typed)
    }

    /// Whether the memory must have exactly its type.
    pub fn is_typed(&self) -> bool {
        self.kind == SiteKind::Typed || self.access.ordering.is_some()
    }
}
