//! Types and constants, with their flat pointers in the spaces that were found.

use super::flow::Solution;
use super::new_home;
use crate::ir::{AddressSpace, CastOp, Const, ConstKind, Context, Entity, Expr, Module, SideTable, Type, TypeKind};

pub struct Mapping {
    /// The type of a flat pointer that is stored.
    pub stored: Type,
    types: SideTable<Type, Option<Type>>,
    constants: Vec<Const>,
}

impl Mapping {
    /// Moves the variables, and makes the new form of every constant. Parts come first, so one sweep does it.
    pub fn new(module: &mut Module, solution: &Solution) -> Self {
        let stored = module.types.pointer(solution.stored());
        let mut mapping = Self { stored, types: SideTable::default(), constants: Vec::new() };
        for constant in (0..module.constants.len()).map(Const::new) {
            let new = mapping.rebuild(module, solution, constant);
            mapping.constants.push(new);
        }
        for global in module.globals.keys() {
            // One that nothing refers to has no address among the constants, and has not moved yet.
            if let Some(space) = new_home(module, global) {
                module.globals[global].space = space;
            }
        }
        mapping
    }

    /// The type of a value that is stored, or is no pointer.
    pub fn ty(&mut self, module: &mut Context, ty: Type) -> Type {
        if let Some(known) = self.types[ty] {
            return known;
        }
        let kind = match module.types.kind(ty) {
            _ if ty == Type::PTR => return self.stored,
            TypeKind::Vector { element, len } => TypeKind::Vector { element: self.ty(module, element), len },
            TypeKind::Array { element, len } => TypeKind::Array { element: self.ty(module, element), len },
            TypeKind::Struct { packed, name, .. } => {
                let fields = module.types.fields(ty).to_vec();
                let fields: Vec<Type> = fields.into_iter().map(|field| self.ty(module, field)).collect();
                TypeKind::Struct { fields: module.types_mut().intern_list(&fields), packed, name }
            }
            kind => kind,
        };
        *self.types[ty].insert(module.types_mut().intern(kind))
    }

    /// A constant that was made since is its own new form.
    pub fn constant(&self, constant: Const) -> Const {
        self.constants.get(constant.index()).copied().unwrap_or(constant)
    }

    /// The new form of a constant that is stored.
    pub fn stored_constant(&self, module: &mut Module, constant: Const) -> Const {
        match module.constants.ty(constant) {
            Type::PTR => cast(module.context(), self.constant(constant), self.stored),
            _ => self.constant(constant),
        }
    }

    fn rebuild(&mut self, module: &mut Module, solution: &Solution, constant: Const) -> Const {
        let old_type = module.constants.ty(constant);
        let ty = match old_type {
            Type::PTR => module.types.pointer(solution.of_constant(constant)),
            _ => self.ty(module.context(), old_type),
        };
        let kind = match module.constants.kind(constant) {
            ConstKind::Global(global) if module.globals[global].variable().is_some() => {
                let moves = new_home(module, global).is_some();
                let data = &mut module.globals[global];
                if moves {
                    data.space =
                        if old_type == Type::PTR { solution.of_constant(constant) } else { AddressSpace::GLOBAL };
                }
                let address = module.address_of(global);
                return cast(module.context(), address, ty);
            }
            ConstKind::Aggregate(members) => {
                let members = module.constants.list(members).to_vec();
                let members: Vec<Const> =
                    members.into_iter().map(|member| self.stored_constant(module, member)).collect();
                return module.constants.aggregate(&module.types, ty, &members);
            }
            ConstKind::Expr(Expr::Cast { op: CastOp::AddrSpace, value }) => {
                return cast(module.context(), self.constant(value), ty);
            }
            ConstKind::Expr(Expr::Gep { flags, source, base, indices }) => {
                let base = if old_type == Type::PTR { self.constant(base) } else { self.stored_constant(module, base) };
                let indices: Vec<Const> =
                    module.constants.list(indices).iter().map(|&index| self.constant(index)).collect();
                ConstKind::Expr(Expr::Gep { flags, source, base, indices: module.constants.intern_list(&indices) })
            }
            ConstKind::Expr(expr) => ConstKind::Expr(expr.map_operands(|part| self.stored_constant(module, part))),
            kind @ (ConstKind::Null | ConstKind::Undef | ConstKind::Poison) => kind,
            _ => return constant,
        };
        module.constants.intern(&module.types, ty, kind)
    }
}

/// A constant pointer in the address space of `ty`.
pub fn cast(module: &mut Context, pointer: Const, ty: Type) -> Const {
    let kind = match module.constants.kind(pointer) {
        _ if module.constants.ty(pointer) == ty => return pointer,
        kind @ (ConstKind::Null | ConstKind::Undef | ConstKind::Poison) => kind,
        kind @ ConstKind::Expr(Expr::Cast { op: CastOp::IntToPtr, value })
            if module.constants.as_bits(value).is_some() =>
        {
            kind
        }
        _ => ConstKind::Expr(Expr::Cast { op: CastOp::AddrSpace, value: pointer }),
    };
    module.intern(ty, kind)
}
