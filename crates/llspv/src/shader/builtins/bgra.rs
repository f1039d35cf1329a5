//! Reads a buffer image in `CL_BGRA` that the host has bound as `CL_RGBA`, as clvk does on Intel's driver.

use llspv_spirv::{ImageChannelOrder, Op as Opcode};

use crate::ir::formula::*;
use crate::ir::{Cursor, Handle, Image, Type, Value};

/// An `OpImageRead` with these operands. `None` if it needs nothing.
pub fn read(ir: &mut Cursor<'_>, args: &[Value], ty: Type) -> Option<Value> {
    let &image = args.first()?;
    let Some(Handle::Image(Image { dim: Image::DIM_BUFFER, .. })) = ir.module.types.handle(ir.type_of(image)) else {
        return None;
    };
    if ir.module.types.lanes(ty) != Some(4) {
        return None;
    }
    let texel = ir.spirv(Opcode::ImageRead, args, ty);
    let swapped = ir.shuffle(texel, texel, &[2, 1, 0, 3]);
    let order = ir.spirv(Opcode::ImageQueryOrder, &[image], Type::I32);
    let is_bgra = eq(ir, order, i64::from(ImageChannelOrder::BGRA.0));
    Some(select(ir, is_bgra, swapped, texel))
}
