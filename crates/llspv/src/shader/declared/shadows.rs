//! Follows the addresses of texels to the instructions that use them.
//!
//! Such a pointer gets a shadow of plain words, which goes with it through steps, selects and phis. The pointer itself
//! stays for the paths on which it leads into memory, and else is left unused.
//!
//! ```text
//! %p = getpointer(%image, %x)            =>     shadow of %p: (%image, %x, 0, 0, offset 0)
//! %y = getelementptr i8, %p, 4                  shadow of %y: (%image, %x, 0, 0, offset 4)
//! ```

use super::Lowering;
use super::bindings::Declared;
use super::handles::Choice;
use super::survey::{Call, Survey};
use crate::error::{Error, Result};
use crate::front::hlsl::resources::{Action, Kind};
use crate::ir::{
    BinaryOp, Body, CastOp, Context, Cursor, Edge, Flags, Global, Growth, Inst, Instruction, List, Offset, Op, Rewrite,
    SideTable, Type, Value,
};
use crate::program::Program;
use crate::shader::builtins::{Origins, replacement};

/// The number of the image, the index of its descriptor, three coordinates, and the offset in bytes into the texel.
pub type Shadow = [Value; 6];
pub const OFFSET: usize = 5;
/// The number in the shadow of a pointer into memory.
const NO_IMAGE: u32 = u32::MAX;

#[derive(Default)]
pub struct Shadows {
    places: SideTable<Inst, Option<Places>>,
    words: SideTable<Inst, Option<Shadow>>,
    /// The phis of shadows, whose edges still hold the pointers, and which word of the shadow each is.
    phis: Vec<(List<Edge>, usize)>,
}

/// Where a pointer may lead, if one of the places is a texel.
#[derive(Clone, Default)]
struct Places {
    images: Vec<u32>,
    has_memory: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Origin<'a> {
    /// A texel of one of these images.
    Texel(&'a [u32]),
    Memory,
    /// An index, or a pointer that is undefined.
    Nothing,
}

impl Shadows {
    /// Finds the pointers that need one.
    pub fn new(program: &mut Program<'_>, function: Global, survey: &Survey, declared: &Declared) -> Result<Self> {
        let mut this = Self::default();
        let is_image = |&resource: &u32| matches!(declared.resources[resource as usize].kind, Kind::Image(_));
        let gives_texel = |call: &Call| call.intrinsic.action == Action::Address && call.resources.iter().any(is_image);
        if !survey.calls().any(gives_texel) {
            return Ok(this);
        }
        let body = program.body(function)?;
        let is_pointer = |&inst: &Inst| program.module.types.is_pointer(body.insts[inst].ty);
        let pointers: Vec<Inst> = body.all_insts().filter(is_pointer).collect();
        let roots: Vec<_> = pointers.iter().map(|&pointer| (function, pointer.into())).collect();
        let origins = Origins::trace(program, &[function], &roots, |module, body, value| {
            let is_pointer = module.types.is_pointer(body.type_of(module, value));
            Ok(match (value.as_inst(), body.op_of(value)) {
                _ if !is_pointer || module.is_undefined(value) => Some(Origin::Nothing),
                (Some(inst), _) if let Some(call) = survey.call(inst).filter(|call| gives_texel(call)) => {
                    Some(Origin::Texel(&call.resources))
                }
                (_, Some(Op::Gep { .. } | Op::Select { .. } | Op::Phi(_))) => None,
                (_, Some(Op::Cast { op: CastOp::AddrSpace | CastOp::Bitcast, .. })) => None,
                _ => Some(Origin::Memory),
            })
        })?;
        for pointer in pointers {
            let mut places = Places::default();
            for &origin in origins.of(function, pointer.into()) {
                match origin {
                    Origin::Texel(images) => places.images.extend(images),
                    Origin::Memory => places.has_memory = true,
                    Origin::Nothing => {}
                }
            }
            program.module.budget.spend_steps(Growth::Lowering, places.images.len())?;
            places.images.sort_unstable();
            places.images.dedup();
            this.places[pointer] = Some(places).filter(|places| !places.images.is_empty());
        }
        Ok(this)
    }

    fn places(&self, pointer: Value) -> Option<&Places> {
        self.places[pointer.as_inst()?].as_ref()
    }

    fn of(&self, module: &mut Context, pointer: Value) -> Shadow {
        let known = pointer.as_inst().and_then(|inst| self.words[inst]);
        known.unwrap_or_else(|| [NO_IMAGE, 0, 0, 0, 0, 0].map(|word| module.bits(Type::I32, word.into()).into()))
    }

    pub fn connect_phis(&self, module: &mut Context, body: &mut Body) {
        for &(edges, word) in &self.phis {
            for edge in &mut body.pools.edges[edges] {
                edge.value = self.of(module, edge.value)[word];
            }
        }
    }
}

impl Lowering<'_> {
    pub(super) fn texel_address(
        &mut self,
        ir: &mut Cursor<'_>,
        call: Inst,
        image: Choice<'_>,
        at: Value,
    ) -> Result<Rewrite> {
        let zero = ir.word(0);
        let mut shadow = [image.number, image.index, zero, zero, zero, zero];
        for (word, lane) in shadow[2..OFFSET].iter_mut().zip(ir.lanes(at)) {
            *word = ir.resize(lane, Type::I32, false);
        }
        self.shadows.words[call] = Some(shadow);
        let nowhere = ir.undef(ir.inst(call).ty);
        ir.set_op(call, Op::Cast { op: CastOp::Bitcast, flags: Flags::empty(), value: nowhere });
        Ok(Rewrite::Keep)
    }

    /// `None` for an instruction that has nothing to do with texels.
    pub(super) fn on_texel(&mut self, ir: &mut Cursor<'_>, inst: Inst) -> Result<Option<Rewrite>> {
        let Instruction { op, ty, .. } = ir.inst(inst);
        if self.shadows.places(inst.into()).is_some() {
            self.shadows.words[inst] = Some(self.derived_shadow(ir, op)?);
            return Ok(Some(Rewrite::Keep));
        }
        let mut texel_operands = Vec::new();
        op.for_each_operand(&ir.body.pools, |operand| {
            texel_operands.extend(self.shadows.places(operand).map(|found| (operand, found)));
        });
        let (pointer, found) = match (op, &texel_operands[..]) {
            (_, []) => return Ok(None),
            (
                Op::Load { pointer, .. }
                | Op::Store { pointer, .. }
                | Op::AtomicRmw { pointer, .. }
                | Op::CmpXchg { pointer, .. },
                &[only],
            ) if only.0 == pointer => only,
            _ => {
                return Err(Error::unsupported("the address of a texel can only be loaded from, stored to or updated"));
            }
        };
        let shadow = self.shadows.of(ir.module, pointer);
        let mut resources = found.images.clone();
        resources.extend(found.has_memory.then_some(NO_IMAGE));
        let choice = Choice { resources: &resources, number: shadow[0], index: shadow[1] };
        let value = choice.each(ir, ty, |ir, resource| match resource {
            NO_IMAGE => Ok(ir.push(op, ty)),
            _ => self.access_texel(ir, inst, resource, shadow),
        })?;
        Ok(Some(replacement(Some(value), ty)))
    }

    fn derived_shadow(&mut self, ir: &mut Cursor<'_>, op: Op) -> Result<Shadow> {
        let shadows = &mut self.shadows;
        Ok(match op {
            Op::Cast { value, .. } => shadows.of(ir.module, value),
            Op::Gep { source, base, indices, .. } => {
                let mut shadow = shadows.of(ir.module, base);
                let step = Offset::new(ir.module, source, &ir.body.pools.values[indices]);
                shadow[OFFSET] = ir.fold(BinaryOp::Add, shadow[OFFSET], step.bytes as i64);
                for (index, stride) in step.scaled {
                    let index = ir.resize(index, Type::I32, true);
                    let bytes = ir.fold(BinaryOp::Mul, index, stride as i64);
                    shadow[OFFSET] = ir.fold(BinaryOp::Add, shadow[OFFSET], bytes);
                }
                shadow
            }
            Op::Select { condition, then, otherwise } => {
                let [then, otherwise] = [then, otherwise].map(|pointer| shadows.of(ir.module, pointer));
                std::array::from_fn(|word| ir.fold_select(condition, then[word], otherwise[word]))
            }
            Op::Phi(incoming) => {
                let incoming = ir.body.pools.edges[incoming].to_vec();
                std::array::from_fn(|word| {
                    let edges = ir.body.pools.edges.add(&incoming);
                    shadows.phis.push((edges, word));
                    ir.push(Op::Phi(edges), Type::I32)
                })
            }
            _ => return Err(Error::internal("the address of a texel has no shadow")),
        })
    }
}
