//! Loads, stores and atomics on a texel, or on some of its channels.
//!
//! ```text
//! store float %v, (the texel of %image at %x) + 4     =>     %old = ImageRead(%image, %x)
//!                                                            ImageWrite(%image, %x, insertelement %old, %v, 1)
//! ```

use llspv_spirv::{ImageFormat, MemorySemantics, Op as Opcode};

use super::Lowering;
use super::images::{Descriptor, Use, converted, lanes_of};
use super::shadows::{OFFSET, Shadow};
use crate::error::{Error, Result};
use crate::front::hlsl::resources::Kind;
use crate::ir::atomics::atomic_opcode;
use crate::ir::{BinaryOp, Cursor, Flags, Inst, Instruction, IntPredicate, Op, Ordering, RmwOp, Type, Value, print};
use crate::shader::barriers::Fence;

impl Lowering<'_> {
    /// Does what `inst` does, to the texel of the image `resource` that `shadow` names.
    pub(super) fn access_texel(
        &mut self,
        ir: &mut Cursor<'_>,
        inst: Inst,
        resource: u32,
        shadow: Shadow,
    ) -> Result<Value> {
        let Instruction { op, ty, .. } = ir.inst(inst);
        let Kind::Image(image) = self.declared.resources[resource as usize].kind else {
            return Err(Error::internal("a texel lies in no image"));
        };
        let mut descriptor = Descriptor { image, name: [shadow[0], shadow[1]] };
        let count = descriptor.coordinate_count();
        let at_type = lanes_of(ir, Type::I32, count);
        let at = ir.construct(at_type, &shadow[2..][..count as usize]);
        let how = match op {
            Op::Load { access, .. } if access.ordering.is_none() => Use::Reads,
            Op::Store { value, access, .. } if access.ordering.is_none() => {
                let bytes = ir.module.types.store_size(ir.type_of(value));
                let is_whole =
                    bytes >= channel_count(ImageFormat(image.format.into())) * ir.module.types.size(image.texel);
                if is_whole && ir.is_zero(shadow[OFFSET]) { Use::Writes } else { Use::Updates }
            }
            _ => Use::Updates,
        };
        descriptor.name = self.name_descriptor(ir, resource, shadow[1], how)?;
        let texel = Texel { descriptor, at, offset: shadow[OFFSET] };
        let value = match op {
            Op::Load { .. } if how == Use::Reads => texel.load(ir, ty),
            Op::Store { value, access, .. } if access.ordering.is_none() => texel.store(ir, value, how),
            _ => texel.atomic(ir, op, ty),
        };
        value.ok_or_else(|| {
            let name = String::from_utf8_lossy(&self.declared.resources[resource as usize].name);
            let instruction = print::instruction(ir.module, ir.body, inst);
            Error::unsupported(format!("`{instruction}` does not fit the texels of `{name}`"))
        })
    }
}

/// An unknown format may have all four.
fn channel_count(format: ImageFormat) -> u64 {
    match format.name().unwrap_or_default().as_bytes() {
        [b'R', b'g', b'0'..=b'9', ..] => 2,
        _ if format == ImageFormat::R11fG11fB10f => 3,
        [b'R', b'0'..=b'9', ..] => 1,
        _ => 4,
    }
}

/// A place within one texel. Its methods give `None` for an access that the image does not allow.
#[derive(Clone, Copy)]
struct Texel {
    descriptor: Descriptor,
    at: Value,
    offset: Value,
}

impl Texel {
    /// The indices of the channels that a value of type `ty` covers.
    fn covered(self, ir: &mut Cursor<'_>, ty: Type) -> Option<Vec<Value>> {
        let types = &ir.module.types;
        let width = types.size(self.descriptor.image.texel);
        let bytes = types.store_size(ty);
        let is_number = types.int_bits(ty).is_some() || types.float_kind(ty).is_some();
        let offset = ir.module.as_bits(self.offset).unwrap_or(0);
        if !is_number || !bytes.is_multiple_of(width) || !offset.is_multiple_of(width) || offset + bytes > 4 * width {
            return None;
        }
        let first = ir.fold(BinaryOp::LShr, self.offset, i64::from(width.ilog2()));
        Some((0..bytes / width).map(|lane| ir.fold(BinaryOp::Add, first, lane as i64)).collect())
    }

    fn load(self, ir: &mut Cursor<'_>, ty: Type) -> Option<Value> {
        let Descriptor { image, .. } = self.descriptor;
        let covered = self.covered(ir, ty)?;
        let vector = self.descriptor.read(ir, self.at, None)?;
        let mut lanes = Vec::new();
        for index in covered {
            let channel = ir.push(Op::ExtractElement { vector, index }, self.descriptor.channel());
            lanes.push(converted(ir, channel, image.texel, image.signed)?);
        }
        let declared = lanes_of(ir, image.texel, lanes.len() as u32);
        let value = ir.construct(declared, &lanes);
        Some(ir.bitcast(value, ty))
    }

    /// A store that leaves some channels alone must read them first.
    fn store(self, ir: &mut Cursor<'_>, value: Value, how: Use) -> Option<Value> {
        let Descriptor { image, .. } = self.descriptor;
        let covered = self.covered(ir, ir.type_of(value))?;
        let ty = self.descriptor.channels(ir);
        let mut vector = if how == Use::Writes { ir.zero(ty) } else { self.descriptor.read(ir, self.at, None)? };
        let declared = lanes_of(ir, image.texel, covered.len() as u32);
        let value = ir.bitcast(value, declared);
        for (index, lane) in covered.into_iter().zip(ir.lanes(value)) {
            let element = converted(ir, lane, self.descriptor.channel(), image.signed)?;
            vector = ir.push(Op::InsertElement { vector, element, index }, ty);
        }
        self.descriptor.write(ir, self.at, vector)
    }

    /// The instruction takes the descriptor and the coordinates in place of its pointer.
    fn atomic(self, ir: &mut Cursor<'_>, op: Op, ty: Type) -> Option<Value> {
        use ImageFormat as F;
        let channel = self.descriptor.image.texel;
        let format = ImageFormat(self.descriptor.image.format.into());
        if !matches!(format, F::R32i | F::R32ui | F::R32f | F::R64i | F::R64ui) {
            return None;
        }
        let (opcode, access, mut values) = match op {
            Op::Load { access, .. } => (Opcode::AtomicLoad, access, Vec::new()),
            Op::Store { value, access, .. } => (Opcode::AtomicStore, access, vec![value]),
            Op::AtomicRmw { op, .. } if op != RmwOp::Xchg && op.is_float() != (channel == Type::F32) => return None,
            Op::AtomicRmw { op: RmwOp::FSub, value, access, .. } => {
                (Opcode::AtomicFAddEXT, access, vec![ir.push(Op::FNeg { flags: Flags::empty(), value }, ty)])
            }
            Op::AtomicRmw { op, value, access, .. } => (atomic_opcode(op)?, access, vec![value]),
            Op::CmpXchg { expected, desired, access, .. } if channel != Type::F32 => {
                (Opcode::AtomicCompareExchange, access, vec![desired, expected])
            }
            _ => return None,
        };
        let accessed = values.first().map_or(ty, |&value| ir.type_of(value));
        if self.covered(ir, accessed)?.len() != 1 || ir.module.types.size(channel) < 4 {
            return None;
        }
        values.iter_mut().for_each(|value| *value = ir.bitcast(*value, channel));
        let fence = Fence::of(access.ordering.unwrap_or(Ordering::Monotonic), access.scope).on_images();
        let mut operands = vec![self.at];
        operands.extend(match opcode {
            Opcode::AtomicLoad => fence.only(MemorySemantics::Acquire).operands(ir),
            Opcode::AtomicStore => fence.only(MemorySemantics::Release).operands(ir),
            _ => fence.operands(ir),
        });
        if opcode == Opcode::AtomicCompareExchange {
            operands.push(fence.only(MemorySemantics::Acquire).operands(ir)[1]);
        }
        operands.extend(&values);
        let old = self.descriptor.instruction(ir, opcode, &operands, if ty == Type::VOID { ty } else { channel });
        if let Op::CmpXchg { expected, .. } = op {
            let is_exchanged = ir.icmp(IntPredicate::Eq, old, expected);
            return Some(ir.construct(ty, &[old, is_exchanged]));
        }
        Some(ir.bitcast(old, ty))
    }
}
