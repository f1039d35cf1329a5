//! Addresses in buffers and in the push constants, the lengths of buffers, and their counters.

use llspv_spirv::Op as Opcode;
use rustc_hash::FxHashMap;

use super::handles::Choice;
use super::survey::Call;
use super::{Lowering, misfit};
use crate::error::{Error, Result};
use crate::front::hlsl::resources::{self, Action, Kind};
use crate::ir::{
    Access, Align, BinaryOp, Body, Context, Cursor, Global, IntPredicate, Op, Ordering, RmwOp, SyncScope, Type,
    TypeKind, Value,
};
use crate::shader::memory::MOST_BUFFERS;

impl Lowering<'_> {
    /// Replaces the globals that stand for the members of a `cbuffer`, and for the push constants.
    pub(super) fn place_members(&mut self, module: &mut Context, body: &mut Body) -> Result<()> {
        let mut places = FxHashMap::<Global, (u32, u64)>::default();
        for call in self.survey.calls().filter(|call| call.intrinsic.action == Action::Member) {
            let args = &body.pools.values[call.args];
            if let (Some(member), &[buffer], Some(offset)) =
                (module.as_global(args[1]), &call.resources[..], module.as_bits(args[2]))
            {
                places.insert(member, (buffer, offset));
            }
            // The tie itself is no use of the member.
            let ty = body.type_of(module, args[1]);
            body.pools.values[call.args][1] = module.undef(ty).into();
        }
        resources::replace_members(module, body, |ir, global| {
            let data = &ir.module.globals[global];
            let (buffer, offset) = match places.get(&global) {
                Some(&place) => place,
                None if !resources::is_pushed(ir.module, global) => {
                    return Err(Error::invalid(format!(
                        "`{}` is in no constant buffer that is bound",
                        data.display_name()
                    )));
                }
                None => (self.declared.declare_pushed(ir.body.function, &data.name)?, 0),
            };
            let space = data.space;
            let ty = ir.module.types_mut().pointer(space);
            let first = ir.word(0);
            let start = self.start(ir, buffer, first, ty)?;
            Ok(ir.byte_address(start, offset as i64))
        })
    }

    pub(super) fn on_buffer(
        &mut self,
        ir: &mut Cursor<'_>,
        call: &Call,
        kind: Kind,
        buffer: Choice<'_>,
        args: &[Value],
        ty: Type,
    ) -> Result<Value> {
        let (Kind::Storage { contents, .. } | Kind::Constants { contents }) = kind else { return Err(misfit(call)) };
        let pointer_type = if call.intrinsic.action == Action::Address { ty } else { Type::PTR };
        let start = self.start_of_any(ir, buffer, pointer_type)?;
        let element = match ir.module.types.kind(contents) {
            TypeKind::Array { element, .. } => element,
            _ => contents,
        };
        match (call.intrinsic.action, args) {
            (Action::Address, [_]) => Ok(start),
            (Action::Address | Action::UpdateCounter, &[_, index])
                if ir.module.types.lanes(ir.type_of(index)).is_some() =>
            {
                Err(misfit(call))
            }
            (Action::Address, &[_, index]) if matches!(ir.module.types.kind(contents), TypeKind::Struct { .. }) => {
                let offsets = ir.module.types.field_offsets(contents);
                let offset = ir.module.as_bits(index).and_then(|field| offsets.get(field as usize));
                Ok(ir.byte_address(start, *offset.ok_or_else(|| misfit(call))? as i64))
            }
            (Action::Address, &[_, index]) if ir.module.types.handle(contents).is_none() => {
                let index = ir.resize(index, Type::I32, false);
                Ok(ir.element_address(element, start, index))
            }
            (Action::UpdateCounter, &[_, step]) if kind.is_writable() => Ok(update_counter(ir, start, step)),
            (Action::Measure(_), _) if matches!(kind, Kind::Storage { .. }) => Ok(length(ir, start, element)),
            _ => Err(misfit(call)),
        }
    }

    fn start_of_any(&mut self, ir: &mut Cursor<'_>, buffer: Choice<'_>, ty: Type) -> Result<Value> {
        let mut start = self.start(ir, buffer.resources[0], buffer.index, ty)?;
        for &other in &buffer.resources[1..] {
            let is_other = ir.fold_icmp(IntPredicate::Eq, buffer.number, i64::from(other));
            let other = self.start(ir, other, buffer.index, ty)?;
            start = ir.fold_select(is_other, other, start);
        }
        Ok(start)
    }

    fn start(&mut self, ir: &mut Cursor<'_>, buffer: u32, index: Value, ty: Type) -> Result<Value> {
        let region = self.declared.buffers.place_of(buffer);
        if region as usize >= MOST_BUFFERS {
            return Err(Error::limit("the number of buffers that a module's shaders use", MOST_BUFFERS));
        }
        let index = if self.declared.used(buffer).is_array() { index } else { ir.word(0) };
        let region = ir.word(region);
        Ok(ir.spirv(Opcode::Variable, &[region, index], ty))
    }
}

/// Gives the count before a step up, and after a step down: either way the index of the element that changes hands.
fn update_counter(ir: &mut Cursor<'_>, pointer: Value, step: Value) -> Value {
    let value = ir.resize(step, Type::I32, true);
    let access =
        Access { ordering: Some(Ordering::Monotonic), scope: SyncScope::Device, ..Access::aligned(Align::WORD) };
    let old = ir.push(Op::AtomicRmw { op: RmwOp::Add, pointer, value, access }, Type::I32);
    let is_down = ir.fold_icmp(IntPredicate::Slt, value, 0);
    let correction = ir.fold_select(is_down, value, 0);
    ir.fold(BinaryOp::Add, old, correction)
}

/// How many of `element` fit in a buffer. One that is addressed in bytes holds whole words.
fn length(ir: &mut Cursor<'_>, start: Value, element: Type) -> Value {
    let stride = ir.module.types.size(element).clamp(1, u32::MAX.into());
    let unit_bytes = if element == Type::I8 { 4 } else { 1 << stride.trailing_zeros().min(2) };
    let unit = ir.module.types_mut().int(8 * unit_bytes as u32);
    let view = ir.view(start, unit);
    let units = ir.spirv(Opcode::ArrayLength, &[view], Type::I32);
    match stride / unit_bytes {
        0 => ir.fold(BinaryOp::Mul, units, unit_bytes as i64),
        1 => units,
        units_in_element => ir.fold(BinaryOp::UDiv, units, units_in_element as i64),
    }
}
