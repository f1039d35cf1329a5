//! The contents of one object in memory, and how values and constants are put there and taken out.

use std::collections::BTreeMap;

use super::operations;
use super::values::{ADDRESS_AS_NUMBER, Base, Costs, Datum, Outcome, Scalar, width};
use crate::ir::{CastOp, Const, ConstKind, Context, Expr, Flags, Module, Type, Types, data_element_size};

#[derive(Clone, Default)]
pub struct Image {
    /// Where an address lies, they hold its offset.
    pub bytes: Vec<u8>,
    addresses: BTreeMap<usize, Address>,
}

#[derive(Clone, Copy)]
struct Address {
    base: Base,
    /// What it was stored as.
    ty: Type,
    size: usize,
}

/// Each method needs the bytes that it is given to lie within the image.
impl Image {
    pub fn zeroed(size: u64, costs: &mut Costs) -> Outcome<Self> {
        costs.reserve(size)?;
        Ok(Self { bytes: vec![0; size as usize], addresses: BTreeMap::new() })
    }

    /// The addresses that have any of these bytes.
    fn addresses_in(&self, at: usize, size: usize) -> impl Iterator<Item = (usize, Address)> {
        let near = self.addresses.range(at.saturating_sub(size_of::<u128>())..at + size);
        near.map(|(&start, &address)| (start, address)).filter(move |(start, it)| size > 0 && start + it.size > at)
    }

    fn forget_addresses(&mut self, at: usize, size: usize) {
        let starts: Vec<usize> = self.addresses_in(at, size).map(|(start, _)| start).collect();
        for start in starts {
            self.addresses.remove(&start);
        }
    }

    pub fn bases(&self) -> impl Iterator<Item = Base> {
        self.addresses.values().map(|address| address.base)
    }

    fn read_scalar(&self, types: &Types, at: usize, ty: Type) -> Outcome<Scalar> {
        let (width, size) = (width(types, ty)?, types.store_size(ty) as usize);
        let bits = self.bytes[at..at + size].iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte));
        let base = match self.addresses_in(at, size).next() {
            Some((start, address)) if start == at && address.size == size => Some(address.base),
            Some(_) => return Err(ADDRESS_AS_NUMBER.into()),
            None => None,
        };
        Ok(Scalar { base, ..Scalar::new(bits, width) })
    }

    pub fn read(&self, types: &Types, at: usize, ty: Type, costs: &mut Costs) -> Outcome<Datum> {
        let Some(count) = member_count(types, ty)? else { return self.read_scalar(types, at, ty).map(Datum::Scalar) };
        costs.make_members(count)?;
        let members = members(types, at, ty).map(|(at, member)| self.read(types, at, member, costs));
        members.collect::<Outcome<_>>().map(Datum::Members)
    }

    pub fn write(&mut self, types: &Types, at: usize, ty: Type, datum: &Datum, costs: &mut Costs) -> Outcome<()> {
        if let Some(count) = member_count(types, ty)? {
            costs.step(count)?;
            let mut members = members(types, at, ty).zip(datum.members());
            return members.try_for_each(|((at, ty), member)| self.write(types, at, ty, member, costs));
        }
        width(types, ty)?;
        let (scalar, size) = (datum.scalar()?, types.store_size(ty) as usize);
        self.forget_addresses(at, size);
        self.bytes[at..at + size].copy_from_slice(&scalar.bits.to_le_bytes()[..size]);
        if let Some(base) = scalar.base {
            self.addresses.insert(at, Address { base, ty, size });
        }
        Ok(())
    }

    pub fn part(&self, at: usize, size: usize, costs: &mut Costs) -> Outcome<Self> {
        let mut addresses = BTreeMap::new();
        for (start, address) in self.addresses_in(at, size) {
            if start < at || start + address.size > at + size {
                return Err(ADDRESS_AS_NUMBER.into());
            }
            addresses.insert(start - at, address);
        }
        costs.touch(size as u64)?;
        costs.make_members(addresses.len() as u64)?;
        Ok(Self { bytes: self.bytes[at..at + size].to_vec(), addresses })
    }

    pub fn set_part(&mut self, at: usize, part: &Self) {
        self.forget_addresses(at, part.bytes.len());
        self.bytes[at..at + part.bytes.len()].copy_from_slice(&part.bytes);
        self.addresses.extend(part.addresses.iter().map(|(start, &address)| (at + start, address)));
    }

    pub fn of_constant(module: &mut Context, constant: Const, costs: &mut Costs) -> Outcome<Self> {
        let mut image = Self::zeroed(module.types.size(module.constants.ty(constant)), costs)?;
        image.write_constant(module, 0, constant, costs)?;
        Ok(image)
    }

    /// Needs: the bytes are zero. Recurses no deeper than types nest.
    fn write_constant(&mut self, module: &mut Context, at: usize, constant: Const, costs: &mut Costs) -> Outcome<()> {
        let ty = module.constants.ty(constant);
        match module.constants.kind(constant) {
            _ if module.types.size(ty) == 0 => {}
            ConstKind::Null | ConstKind::Undef | ConstKind::Poison => {}
            ConstKind::Data(bytes) if is_dense(&module.types, ty) => {
                self.bytes[at..at + bytes.len()].copy_from_slice(module.constants.bytes(bytes));
            }
            ConstKind::Aggregate(list) if module.types.is_aggregate(ty) => {
                costs.step(list.len() as u64)?;
                for (index, member) in (0..).zip(module.constants.list(list).to_vec()) {
                    self.write_constant(module, at + module.types.offset(ty, index) as usize, member, costs)?;
                }
            }
            _ => {
                let datum = operations::constant(module, constant, costs)?;
                self.write(&module.types, at, ty, &datum, costs)?;
            }
        }
        Ok(())
    }

    /// The image as a constant of type `ty`, or else as one of bytes and addresses, as a union may need.
    pub fn to_constant(&self, module: &mut Module, ty: Type) -> Outcome<Const> {
        if let Ok(typed) = self.typed(module, 0, ty)
            && let Ok(again) = Self::of_constant(module.context(), typed, &mut Costs::default())
            && again.bytes == self.bytes
            && again.addresses.keys().eq(self.addresses.keys())
        {
            return Ok(typed);
        }
        let (mut fields, mut at) = (Vec::new(), 0);
        for (&start, address) in &self.addresses {
            fields.extend(self.untyped(module, at, start));
            fields.push(self.typed(module, start, address.ty)?);
            at = start + address.size;
        }
        fields.extend(self.untyped(module, at, self.bytes.len()));
        let types: Vec<Type> = fields.iter().map(|&field| module.constants.ty(field)).collect();
        let ty = module.types.structure(&types, true);
        Ok(module.constants.aggregate(&module.types, ty, &fields))
    }

    fn untyped(&self, module: &mut Module, start: usize, end: usize) -> Option<Const> {
        let ty = module.types.array(Type::I8, (end - start) as u64);
        (start < end).then(|| module.constants.data(&module.types, ty, &self.bytes[start..end]))
    }

    fn typed(&self, module: &mut Module, at: usize, ty: Type) -> Outcome<Const> {
        let Module { types, constants, .. } = module;
        let bytes = &self.bytes[at..at + types.store_size(ty) as usize];
        let address = self.addresses_in(at, bytes.len()).next();
        if address.is_none() && bytes.iter().all(|&byte| byte == 0) {
            return Ok(constants.zero(types, ty));
        }
        if address.is_none() && is_dense(types, ty) {
            return Ok(constants.data(types, ty, bytes));
        }
        if member_count(types, ty)?.is_some() {
            let members: Vec<(usize, Type)> = members(types, at, ty).collect();
            let members =
                members.into_iter().map(|(at, ty)| self.typed(module, at, ty)).collect::<Outcome<Vec<_>>>()?;
            return Ok(module.constants.aggregate(&module.types, ty, &members));
        }
        let scalar = self.read_scalar(types, at, ty)?;
        let Some((_, Address { base, ty: stored, .. })) = address else {
            let words = [scalar.bits as u64, (scalar.bits >> 64) as u64];
            let number_type = if types.is_pointer(ty) { types.int(types.bits(ty) as u32) } else { ty };
            let number = constants.wide_bits(types, number_type, &words, false);
            return Ok(cast(module, CastOp::IntToPtr, number, ty));
        };
        // Pointers of two address spaces need not look alike.
        if types.float_kind(ty).is_some() || types.is_pointer(ty) && types.is_pointer(stored) && ty != stored {
            return Err(ADDRESS_AS_NUMBER.into());
        }
        let mut pointer = address_constant(module, base, scalar.bits as u64)?;
        if module.types.is_pointer(stored) {
            pointer = cast(module, CastOp::AddrSpace, pointer, stored);
        }
        Ok(cast(module, if module.types.is_pointer(ty) { CastOp::AddrSpace } else { CastOp::PtrToInt }, pointer, ty))
    }
}

fn address_constant(module: &mut Module, base: Base, offset: u64) -> Outcome<Const> {
    let base = match base {
        Base::Global(global) => module.address_of(global),
        Base::Stack { .. } => return Err("it leaves the address of a local variable behind".into()),
        Base::Distance => return Err(ADDRESS_AS_NUMBER.into()),
    };
    if offset == 0 {
        return Ok(base);
    }
    let (size_type, Module { types, constants, .. }) = (module.types.size_type(), module);
    let index = constants.bits(types, size_type, offset);
    let address = Expr::Gep { flags: Flags::empty(), source: Type::I8, base, indices: constants.intern_list(&[index]) };
    Ok(constants.intern(types, constants.ty(base), ConstKind::Expr(address)))
}

fn cast(module: &mut Module, op: CastOp, value: Const, ty: Type) -> Const {
    if module.constants.ty(value) == ty {
        return value;
    }
    module.constants.intern(&module.types, ty, ConstKind::Expr(Expr::Cast { op, value }))
}

/// Whether it is an array of numbers with nothing between them.
fn is_dense(types: &Types, ty: Type) -> bool {
    data_element_size(types, ty).is_some_and(|size| types.offset(ty, 1) == size as u64)
}

/// `None` for a scalar.
fn member_count(types: &Types, ty: Type) -> Outcome<Option<u64>> {
    let lane = types.scalar(ty);
    if lane != ty && types.bits(lane) != 8 * types.size(lane) {
        return Err("it keeps a vector of odd integers in memory".into());
    }
    Ok((lane != ty || types.is_aggregate(ty)).then(|| types.member_count(ty)))
}

/// The place and the type of each member of a value that lies at `at`.
fn members(types: &Types, at: usize, ty: Type) -> impl Iterator<Item = (usize, Type)> {
    (0..types.member_count(ty)).filter_map(move |it| Some((at + types.offset(ty, it) as usize, types.member(ty, it)?)))
}
