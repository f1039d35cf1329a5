//! Gives global variables regular types, and initializers with the same bytes that fit in SPIR-V's instructions.

use rustc_hash::FxHashMap;

use super::parts::constant_member;
use super::refuse;
use super::storage::{ROW, Slot, Storage, is_empty, slots};
use crate::error::Result;
use crate::ir::Offset;
use crate::ir::{Const, ConstKind, Expr, GlobalKind, Module, Type, TypeKind, Value};
use crate::limits;

pub fn legalize(module: &mut Module, storage: &mut Storage) -> Result<()> {
    let mut lowering = Initializers { module, storage, known: FxHashMap::default() };
    for global in lowering.module.globals.keys() {
        let data = &lowering.module.globals[global];
        let (Some(&variable), ty) = (data.variable(), data.value_type) else { continue };
        // These speak to the compiler, and are never emitted.
        if data.name.starts_with(b"llvm.") {
            continue;
        }
        let initializer = variable.initializer.map(|constant| lowering.stored(constant));
        let initializer = initializer.transpose().map_err(|error| error.in_global(global))?;
        let Module { types, constants, globals, .. } = &mut *lowering.module;
        let stored = initializer.map_or_else(|| lowering.storage.of(types, ty), |constant| constants.ty(constant));
        let align = variable.align.or((stored != ty).then(|| types.align(ty)));
        globals[global].value_type = stored;
        globals[global].kind = GlobalKind::Variable(crate::ir::Variable { initializer, align, ..variable });
    }
    Ok(())
}

struct Initializers<'a> {
    module: &'a mut Module,
    storage: &'a mut Storage,
    known: FxHashMap<Const, Const>,
}

impl Initializers<'_> {
    fn is_legal(&self, constant: Const) -> bool {
        !self.storage.native.may_lack_in_memory(self.module.constants.features(constant))
    }

    /// A constant with the same bytes. It has the storage type, unless an array in it had to be cut into rows.
    fn stored(&mut self, constant: Const) -> Result<Const> {
        if self.is_legal(constant) {
            return Ok(constant);
        }
        if let Some(&known) = self.known.get(&constant) {
            return Ok(known);
        }
        let Module { types, constants, .. } = &mut *self.module;
        let ty = constants.ty(constant);
        let stored_type = self.storage.of(types, ty);
        let stored = match (constants.kind(constant), types.kind(ty)) {
            _ if constants.is_undefined(constant) => constants.undef(types, stored_type),
            _ if constants.is_zero(constant) || is_empty(types, ty) => constants.zero(types, stored_type),
            (ConstKind::Expr(_), _) if stored_type == ty => self.expression(constant)?,
            (ConstKind::Data(bytes), TypeKind::Array { element, .. }) if stored_type == ty => {
                let bytes = constants.bytes(bytes).to_vec();
                self.data(element, &bytes)
            }
            (_, TypeKind::Array { .. }) => {
                let members = self.members(constant)?;
                self.array(&members)
            }
            (_, TypeKind::Struct { .. }) => self.structure(constant, stored_type == ty)?,
            (_, TypeKind::Vector { element, .. }) if types.member(stored_type, 0).unwrap_or(stored_type) == element => {
                self.lanes(constant, stored_type)?
            }
            _ if stored_type == ty => constant,
            _ => self.packed_bits(constant, stored_type)?,
        };
        self.known.insert(constant, stored);
        Ok(stored)
    }

    fn members(&mut self, constant: Const) -> Result<Vec<Const>> {
        let count = self.module.types.member_count(self.module.constants.ty(constant));
        (0..count)
            .map(|index| constant_member(self.module.context(), constant, index).and_then(|it| self.stored(it)))
            .collect()
    }

    /// A vector that is stored as its lanes, and then as many more as fill its size.
    fn lanes(&mut self, constant: Const, stored_type: Type) -> Result<Const> {
        let mut lanes = self.members(constant)?;
        let Module { types, constants, .. } = &mut *self.module;
        let Some(element) = types.member(stored_type, 0) else { return Ok(lanes[0]) };
        lanes.resize(types.member_count(stored_type) as usize, constants.zero(types, element));
        Ok(constants.aggregate(types, stored_type, &lanes))
    }

    /// An integer, or a vector whose lanes follow one another bit by bit.
    fn packed_bits(&mut self, constant: Const, stored_type: Type) -> Result<Const> {
        let ty = self.module.constants.ty(constant);
        let width = self.module.types.bits(self.module.types.scalar(ty)) as usize;
        let mut bytes = vec![0u8; self.module.types.size(ty) as usize];
        for index in 0..self.module.types.lanes(ty).unwrap_or(1) as usize {
            let Module { types, constants, .. } = &mut *self.module;
            let lane = constants.member(types, constant, index as u64).unwrap_or(constant);
            if matches!(constants.kind(lane), ConstKind::Expr(_) | ConstKind::Global(_) | ConstKind::Foreign(_)) {
                return Err(refuse(self.module, "in an initializer, an address or expression", ty));
            }
            for (bit, at) in (0..width).zip(index * width..) {
                bytes[at / 8] |= ((constants.word(lane, bit / 64) >> (bit % 64)) as u8 & 1) << (at % 8);
            }
        }
        let Module { types, constants, .. } = &mut *self.module;
        Ok(match types.member(stored_type, 0) {
            Some(unit) => self.data(unit, &bytes),
            None => {
                constants.bits(types, stored_type, bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)))
            }
        })
    }

    fn structure(&mut self, constant: Const, is_regular: bool) -> Result<Const> {
        let fields = self.members(constant)?;
        let Module { types, constants, .. } = &mut *self.module;
        let ty = constants.ty(constant);
        if is_regular && fields.iter().map(|&field| constants.ty(field)).eq(types.fields(ty).iter().copied()) {
            return Ok(constants.aggregate(types, ty, &fields));
        }
        let slots = slots(types, ty);
        let member = |slot| match slot {
            Slot::Field(index) => fields[index],
            Slot::Padding(bytes) => {
                let padding = types.array(Type::I8, bytes);
                constants.zero(types, padding)
            }
        };
        let members: Vec<Const> = slots.into_iter().map(member).collect();
        Ok(self.packed(&members))
    }

    /// `members`, with no gaps.
    fn packed(&mut self, members: &[Const]) -> Const {
        if members.len() > limits::STRUCT_MEMBERS as usize {
            let groups: Vec<Const> = members.chunks(ROW).map(|group| self.packed(group)).collect();
            return self.packed(&groups);
        }
        let Module { types, constants, .. } = &mut *self.module;
        let ty = types.structure(&members.iter().map(|&member| constants.ty(member)).collect::<Vec<_>>(), true);
        constants.aggregate(types, ty, members)
    }

    /// As [`Self::packed`], but in arrays where the types allow.
    fn array(&mut self, members: &[Const]) -> Const {
        if members.len() > limits::CONSTANT_MEMBERS as usize {
            let rows: Vec<Const> = members.chunks(ROW).map(|row| self.array(row)).collect();
            return self.array(&rows);
        }
        let Module { types, constants, .. } = &mut *self.module;
        let element = constants.ty(members[0]);
        if members.iter().any(|&member| constants.ty(member) != element) {
            return self.packed(members);
        }
        let ty = types.array(element, members.len() as u64);
        constants.aggregate(types, ty, members)
    }

    /// As [`Self::array`], from the bytes of numbers.
    fn data(&mut self, element: Type, bytes: &[u8]) -> Const {
        let Module { types, constants, .. } = &mut *self.module;
        let size = types.store_size(element) as usize;
        if bytes.len() / size > limits::CONSTANT_MEMBERS as usize {
            let rows: Vec<Const> = bytes.chunks(ROW * size).map(|row| self.data(element, row)).collect();
            return self.array(&rows);
        }
        let ty = types.array(element, (bytes.len() / size) as u64);
        constants.data(types, ty, bytes)
    }

    /// Turns the steps over irregular types in an expression into byte offsets. Expressions nest to any depth.
    fn expression(&mut self, root: Const) -> Result<Const> {
        let mut pending = vec![(root, false)];
        while let Some((constant, operands_done)) = pending.pop() {
            let kind @ ConstKind::Expr(expr) = self.module.constants.kind(constant) else { continue };
            if operands_done {
                let lowered = self.operation(expr, self.module.constants.ty(constant))?;
                self.known.insert(constant, lowered);
            } else if !self.is_legal(constant) && !self.known.contains_key(&constant) {
                pending.push((constant, true));
                self.module.constants.for_each_part(kind, |part| pending.push((part, false)));
            }
        }
        Ok(self.known.get(&root).copied().unwrap_or(root))
    }

    fn operation(&mut self, expr: Expr, ty: Type) -> Result<Const> {
        let Self { module, storage, known } = self;
        if !storage.native.has(&module.types, ty) {
            return Err(refuse(module, "in an initializer, an expression", ty));
        }
        // Only an expression stands for the same value once it is stored.
        let is_expression = |constant: &Const| matches!(module.constants.kind(*constant), ConstKind::Expr(_));
        let new = |old: Const| known.get(&old).copied().filter(|_| is_expression(&old)).unwrap_or(old);
        let expr = match expr {
            Expr::Cast { op, value } => Expr::Cast { op, value: new(value) },
            Expr::Binary { op, lhs, rhs } => Expr::Binary { op, lhs: new(lhs), rhs: new(rhs) },
            Expr::Gep { flags, source, base, indices } => {
                let base = new(base);
                let steps: Vec<Value> = module.constants.list(indices).iter().map(|&index| index.into()).collect();
                let offset = Offset::new(module, source, &steps);
                let size_type = module.types.size_type();
                if offset.scaled.is_empty() {
                    let bytes = module.constants.bits(&module.types, size_type, offset.bytes);
                    Expr::Gep { flags, source: Type::I8, base, indices: module.constants.intern_list(&[bytes]) }
                } else if storage.is_regular(&mut module.types, source) {
                    Expr::Gep { flags, source, base, indices }
                } else {
                    return Err(refuse(module, "in an initializer, a computed index into memory", source));
                }
            }
            other => other,
        };
        Ok(module.constants.intern(&module.types, ty, ConstKind::Expr(expr)))
    }
}
