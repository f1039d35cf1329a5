//! Samples an image by fetching its texels, with the formulas of OpenCL's specification.
//!
//! WebGPU's samplers take only normalized coordinates, have no border, and apply to neither integers nor 32-bit floats.
//! A literal sampler's bits fold away. Those of an argument come from the host.

use llspv_spirv::{GlslStd450 as Glsl, ImageOperands, Op as Opcode, SamplerAddressingMode as Addressing};

use super::{Argument, Details, FIRST_ORDER};
use crate::error::{Error, Result};
use crate::ir::formula::*;
use crate::ir::{CastOp, Cursor, Flags, Type, Value};
use crate::legalize::resize_float;
use crate::shader::builtins::glsl::{fabs, glsl, max, min};
use crate::shader::builtins::handles::{NEAREST, NORMALIZED, Origin};
use crate::shader::builtins::resources::Fact;

/// `CL_R`, `CL_RG` and `CL_RGB`, from the first order. Their border is opaque.
const ORDERS_WITHOUT_ALPHA: [i64; 3] = [0, 2, 4];

/// What a sampler's bits say, each as a truth value.
struct Modes {
    is_normalized: Value,
    has_border: Value,
    repeats: Value,
    mirrors: Value,
}

/// What all texels of one sampling share.
struct Grid {
    modes: Modes,
    view: Value,
    sizes: Vec<Value>,
    layer: Option<Value>,
    /// `None` if the sampler is known to have none.
    border: Option<Value>,
    texel_type: Type,
}

impl Argument<'_> {
    pub(super) fn sample_by_fetching(
        &mut self,
        ir: &mut Cursor<'_>,
        sampler: Origin,
        lanes: &[Value],
        details: &Details<'_>,
        ty: Type,
    ) -> Result<Value> {
        let is_base_level = |&level: &Value| level.as_const().is_some_and(|level| ir.module.constants.is_zero(level));
        if !details.values.iter().all(is_base_level) || details.mask.contains(ImageOperands::Grad) {
            return Err(Error::unsupported("WebGPU samples only the first mip level of an image"));
        }
        let literal = match sampler {
            Origin::Literal(bits) => Some(bits),
            Origin::Argument(_) => None,
        };
        let bits = match sampler {
            Origin::Literal(bits) => ir.word(bits),
            Origin::Argument(position) => self.resources.fact(ir, self.kernel, position, Fact::SamplerBits),
        };
        let (texel, texel_type) = details.texel(ir, ty);
        let axes = self.image.axes() as usize;
        let sizes = self.size(ir, None);
        let sizes = ir.lanes(sizes);
        let may_have_border = literal.is_none_or(|bits| bits >> 1 & 7 == Addressing::Clamp.0);
        let grid = Grid {
            modes: Modes::of(ir, bits),
            view: self.view(ir, Some(texel)),
            layer: lanes.get(axes).map(|&layer| nearest_layer(ir, layer, sizes[axes])),
            sizes: sizes[..axes].to_vec(),
            border: may_have_border.then(|| self.border(ir, texel_type)),
            texel_type,
        };

        let is_float = |ir: &Cursor<'_>, ty| ir.module.types.float_kind(ty).is_some();
        if !is_float(ir, ir.type_of(lanes[0])) {
            let indices: Vec<Value> = lanes[..axes].iter().map(|&lane| resize(ir, lane, Type::I32, true)).collect();
            let fetched = grid.fetch(ir, &indices);
            return Ok(details.convert(ir, fetched, ty));
        }
        let places: Vec<Value> = (0..axes).map(|axis| grid.place(ir, lanes[axis], axis)).collect();
        let sampled = match literal.map(|bits| bits & NEAREST != 0) {
            _ if !is_float(ir, texel_type) => grid.nearest(ir, &places),
            Some(true) => grid.nearest(ir, &places),
            Some(false) => grid.linear(ir, &places),
            None => {
                let nearest = grid.nearest(ir, &places);
                let is_linear = formula!(ir, eq(and(bits, { i64::from(NEAREST) }), 0));
                ir.when(is_linear, &[nearest], |ir| Ok(vec![grid.linear(ir, &places)]))?[0]
            }
        };
        Ok(details.convert(ir, sampled, ty))
    }

    fn border(&mut self, ir: &mut Cursor<'_>, texel_type: Type) -> Value {
        let order = self.resources.fact(ir, self.kernel, self.position, Fact::ChannelOrder);
        let mut is_opaque = ir.zero(Type::BOOL);
        for without_alpha in ORDERS_WITHOUT_ALPHA {
            is_opaque = formula!(ir, or(is_opaque, eq(order, { FIRST_ORDER + without_alpha })));
        }
        let element = ir.module.types.scalar(texel_type);
        let zero = ir.zero(element);
        let one = if element == Type::F32 { like(ir, zero, 1.0) } else { like(ir, zero, 1) };
        let alpha = select(ir, is_opaque, one, zero);
        ir.construct(texel_type, &[zero, zero, zero, alpha])
    }
}

impl Modes {
    fn of(ir: &mut Cursor<'_>, bits: Value) -> Self {
        let addressing = formula!(ir, and(lshr(bits, 1), 7));
        let [has_border, repeats, mirrors] = [Addressing::Clamp, Addressing::Repeat, Addressing::RepeatMirrored]
            .map(|mode| eq(ir, addressing, i64::from(mode.0)));
        let is_normalized = formula!(ir, ne(and(bits, { i64::from(NORMALIZED) }), 0));
        Self { is_normalized, has_border, repeats, mirrors }
    }
}

impl Grid {
    /// A coordinate in texels. It is at most two outside the image, so that it fits an integer.
    fn place(&self, ir: &mut Cursor<'_>, coordinate: Value, axis: usize) -> Value {
        let Modes { is_normalized, repeats, mirrors, .. } = self.modes;
        let at = resize_float(ir, coordinate, Type::F32);
        let size = ir.cast(CastOp::UiToFp, self.sizes[axis], Type::F32);
        let repeated = formula!(ir, fsub(at, glsl({ Glsl::Floor }, at)));
        let mirrored = formula!(ir, fabs(fsub(at, fmul(glsl({ Glsl::RoundEven }, fmul(at, 0.5)), 2.0))));
        let folded = formula!(ir, select(repeats, repeated, select(mirrors, mirrored, at)));
        let scaled = formula!(ir, select(is_normalized, fmul(folded, size), at));
        let bounds = [like(ir, at, -2.0), fadd(ir, size, 2.0)];
        ir.glsl(Glsl::FClamp, &[scaled, bounds[0], bounds[1]], Type::F32, Flags::empty())
    }

    fn nearest(&self, ir: &mut Cursor<'_>, places: &[Value]) -> Value {
        let indices: Vec<Value> =
            places.iter().map(|&place| formula!(ir, to_index(glsl({ Glsl::Floor }, place)))).collect();
        self.fetch(ir, &indices)
    }

    fn linear(&self, ir: &mut Cursor<'_>, places: &[Value]) -> Value {
        let mut firsts = Vec::new();
        let mut weights = Vec::new();
        for &place in places {
            let centred = fsub(ir, place, 0.5);
            let first = glsl(ir, Glsl::Floor, centred);
            firsts.push(to_index(ir, first));
            weights.push(fsub(ir, centred, first));
        }
        // Bit `n` of a corner's number is its step along axis `n`.
        let mut corners = Vec::new();
        for corner in 0..1_i64 << places.len() {
            let indices: Vec<Value> =
                (0..).zip(&firsts).map(|(axis, &first)| add(ir, first, corner >> axis & 1)).collect();
            corners.push(self.fetch(ir, &indices));
        }
        for weight in weights {
            let weight = ir.splat(weight, self.texel_type);
            let rest = formula!(ir, fsub(like(weight, 1.0), weight));
            let mix = |pair: &[Value]| formula!(ir, fadd(fmul({ pair[0] }, rest), fmul({ pair[1] }, weight)));
            corners = corners.chunks(2).map(mix).collect();
        }
        corners[0]
    }

    /// The texel at indices that may lie outside the image.
    fn fetch(&self, ir: &mut Cursor<'_>, indices: &[Value]) -> Value {
        let Modes { has_border, repeats, .. } = self.modes;
        let mut is_outside = ir.zero(Type::BOOL);
        let mut lanes = Vec::new();
        for (&index, &size) in indices.iter().zip(&self.sizes) {
            let is_inside = ult(ir, index, size);
            is_outside = formula!(ir, or(is_outside, not(is_inside)));
            let wrapped = formula!(ir, select(slt(index, 0), add(index, size), sub(index, size)));
            let index = formula!(ir, select(and(repeats, not(is_inside)), wrapped, index));
            lanes.push(clamp_index(ir, index, size));
        }
        lanes.extend(self.layer);
        let len = lanes.len() as u32;
        let at = if len == 1 { Type::I32 } else { ir.module.types_mut().vector(Type::I32, len) };
        let args = [self.view, ir.construct(at, &lanes), ir.word(ImageOperands::Lod.0), ir.word(0)];
        let texel = ir.spirv(Opcode::ImageFetch, &args, self.texel_type);
        match self.border {
            Some(border) => formula!(ir, select(and(has_border, is_outside), border, texel)),
            None => texel,
        }
    }
}

fn to_index(ir: &mut Cursor<'_>, whole: Value) -> Value {
    ir.cast(CastOp::FpToSi, whole, Type::I32)
}

fn clamp_index(ir: &mut Cursor<'_>, index: Value, size: Value) -> Value {
    formula!(ir, min(max(index, 0, true), sub(size, 1), true))
}

fn nearest_layer(ir: &mut Cursor<'_>, layer: Value, count: Value) -> Value {
    let index = match ir.module.types.float_kind(ir.type_of(layer)) {
        Some(_) => formula!(ir, to_index(glsl({ Glsl::RoundEven }, resize_float(layer, { Type::F32 })))),
        None => resize(ir, layer, Type::I32, true),
    };
    clamp_index(ir, index, count)
}
