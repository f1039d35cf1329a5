//! What goes through a pointer: a switch among the regions that it may reach, and in each an access of any type.

use super::cells::Cell;
use super::lower::{Function, needs_physical_pointers};
use super::pointer::Pointer;
use super::sites::Site;
use super::switch::switch;
use super::targets::{Doubts, Region};
use crate::error::{Error, Result};
use crate::ir::{Access, Cursor, Growth, Op, Type, Value};
use crate::sort::Sort;

impl Function<'_, '_> {
    /// Gives the carrier of the result.
    pub fn through(&mut self, ir: &mut Cursor<'_>, site: Site) -> Result<Value> {
        self.check_origin(site.pointer)?;
        let (analysis, pointer, ty) = (self.cx.analysis, self.pointer(ir, site.pointer)?, ir.inst(site.inst).ty);
        let (targets, carrier) =
            (analysis.targets(self.function, site.pointer), self.cx.carriers.of(&mut ir.module.types, ty));
        let mut regions =
            targets.regions(&analysis.objects).filter(|&region| self.cx.regions.memory(region, self.kernel).is_some());
        let (first, second) = (regions.next(), regions.next());
        let Some(second) = second else {
            return match first {
                Some(only) => self.in_region(ir, site, only, pointer),
                None if targets.doubts.contains(Doubts::RECOVERED) && !self.cx.device.physical => {
                    Err(needs_physical_pointers())
                }
                // Only null is left, and no access to it has a meaning.
                None => Ok(ir.zero(if carrier == Type::VOID { Type::I32 } else { carrier })),
            };
        };
        let mut regions: Vec<Region> = first.into_iter().chain([second]).chain(regions).collect();
        // A device address has no number of its own, so it must be the default.
        regions.order_by_key(|&region| region == Region::Addressed);
        let numbers: Vec<u32> = regions.iter().map(|&region| self.cx.regions.number(region)).collect();
        let number = pointer.split(ir).0;
        switch(ir, number, &numbers, carrier, |ir, case| self.in_region(ir, site, regions[case], pointer))
    }

    fn in_region(&mut self, ir: &mut Cursor<'_>, site: Site, region: Region, pointer: Pointer) -> Result<Value> {
        let cell =
            self.cell(ir, region, pointer, site.access).ok_or_else(|| Error::internal("a region has no memory"))?;
        match ir.inst(site.inst).op {
            _ if site.is_typed() => self.typed(ir, site, cell),
            Op::Store { value, .. } => {
                let carried = self.carried(ir, value)?;
                self.store(ir, cell, carried, site.ty).map(|()| carried)
            }
            _ => self.load(ir, cell, site.ty),
        }
    }

    pub fn cell(&mut self, ir: &mut Cursor<'_>, region: Region, pointer: Pointer, access: Access) -> Option<Cell> {
        Some(Cell::new(ir, self.cx.regions.memory(region, self.kernel)?, pointer, access))
    }

    /// Gives a carrier. Recursion is as deep as the type.
    pub fn load(&mut self, ir: &mut Cursor<'_>, cell: Cell, ty: Type) -> Result<Value> {
        ir.settle(Growth::Accesses)?;
        let carrier = self.cx.carriers.of(&mut ir.module.types, ty);
        if ir.module.types.is_aggregate(ty) {
            let members = members(ir, cell, ty).into_iter().map(|(cell, ty)| self.load(ir, cell, ty));
            let members = members.collect::<Result<Vec<_>>>()?;
            return Ok(ir.construct(carrier, &members));
        }
        let stored = self.cx.carriers.stored(&mut ir.module.types, ty);
        let value = self.cx.load_leaf(ir, cell, stored);
        if stored == ty || stored == Type::I64 {
            return Ok(value);
        }
        let pointer = match *ir.lanes(value) {
            [low, high] => Pointer::from_words(ir, [low, high]),
            _ => Pointer::from_integer(ir, value, self.cx.regions.offset_bits),
        };
        let parts = pointer.parts(ir);
        Ok(ir.construct(carrier, &parts))
    }

    /// Takes a carrier for a value of type `ty`.
    pub fn store(&mut self, ir: &mut Cursor<'_>, cell: Cell, mut value: Value, ty: Type) -> Result<()> {
        ir.settle(Growth::Accesses)?;
        if ir.module.types.is_aggregate(ty) {
            return members(ir, cell, ty).into_iter().zip(0..).try_for_each(|((cell, ty), index)| {
                let member = ir.member(value, index);
                self.store(ir, cell, member, ty)
            });
        }
        let stored = self.cx.carriers.stored(&mut ir.module.types, ty);
        if stored != ty && stored != Type::I64 {
            let parts = ir.lanes(value);
            let pointer = Pointer::from_parts(ir, &parts);
            value = if stored == Type::I32 {
                pointer.to_integer(ir, stored, self.cx.regions.offset_bits)
            } else {
                let words = pointer.to_words(ir);
                ir.construct(stored, &words)
            };
        }
        self.cx.store_leaf(ir, cell, value);
        Ok(())
    }
}

fn members(ir: &mut Cursor<'_>, cell: Cell, ty: Type) -> Vec<(Cell, Type)> {
    let count = ir.module.types.member_count(ty);
    let member = |index| {
        let (offset, member) = (ir.module.types.offset(ty, index), ir.module.types.member(ty, index)?);
        Some((cell.plus(ir, offset), member))
    };
    (0..count).map_while(member).collect()
}
