//! The builtins that need something of the host: images, samplers and `printf`.

use std::hash::Hash;

use llspv_spirv::grammar::Class;
use llspv_spirv::{Op as Opcode, OpenClStd as Cl};
use rustc_hash::{FxHashMap, FxHashSet};

use super::handles::{self, Candidates, Origin};
use super::images::{self, Argument};
use super::printf::Printer;
use super::replacement;
use crate::error::{Error, Result};
use crate::ir::{Body, Cursor, Features, Global, Image, Inst, Instruction, Module, Op, Rewrite, Type, Value, rewrite};
use crate::optimize;
use crate::program::Program;

/// What an image's texels are read or written as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Texel {
    Float,
    Signed,
    Unsigned,
}

/// One way to declare a kernel's image. All those of one argument share its binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageView {
    pub kernel: Global,
    pub position: u32,
    pub image: Image,
    /// `None` for a query, which any view serves.
    pub texel: Option<Texel>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sampler {
    Argument {
        kernel: Global,
        position: u32,
    },
    /// Its binding is its place in [`Resources::literal_samplers`].
    Literal {
        binding: u32,
    },
}

/// A word about an argument that only the host knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fact {
    ChannelOrder,
    ChannelType,
    /// The host then binds a sampler for normalized coordinates, whatever these bits say.
    SamplerBits,
}

/// Distinct items, in the order in which they came.
pub struct Distinct<T> {
    pub items: Vec<T>,
    places: FxHashMap<T, u32>,
}

impl<T> Default for Distinct<T> {
    fn default() -> Self {
        Self { items: Vec::new(), places: FxHashMap::default() }
    }
}

impl<T: Clone + Eq + Hash> Distinct<T> {
    pub fn place_of(&mut self, item: T) -> u32 {
        *self.places.entry(item).or_insert_with_key(|item| {
            self.items.push(item.clone());
            self.items.len() as u32 - 1
        })
    }
}

/// What the lowered instructions refer to.
#[derive(Default)]
pub struct Resources {
    pub images: Distinct<ImageView>,
    pub samplers: Distinct<Sampler>,
    /// OpenCL C's `CLK_` bits.
    pub literal_samplers: Distinct<u32>,
    /// Each with its kernel and the position of its argument. An `ImageQueryFormat` of its place here reads one.
    pub facts: Distinct<(Global, u32, Fact)>,
    pub printer: Printer,
}

/// Needs: no image or sampler in memory, or passed to a function. Leaves: no `printf`, and no such handle but the
/// parameters of kernels, which are unused.
pub fn lower_resources(program: &mut Program<'_>) -> Result<Resources> {
    let mut resources = Resources::default();
    for function in program.module.globals.keys() {
        let (module, Some(body)) = (&mut program.module, &mut program.bodies[function]) else { continue };
        resources.function(module, body).map_err(|error| error.placed_in(module, body))?;
    }
    Ok(resources)
}

fn is_on_image(opcode: Opcode) -> bool {
    opcode != Opcode::SampledImage && opcode.info().is_some_and(|info| info.class() == Class::Image)
}

/// What the image instructions of one body may work on.
#[derive(Default)]
struct Uses {
    candidates: FxHashMap<Value, Candidates>,
    /// The handle that each instruction had.
    handles: FxHashMap<Inst, Value>,
    /// The samplers among the arguments that meet an image which needs normalized coordinates.
    normalized: FxHashSet<Origin>,
}

impl Uses {
    fn of(module: &Module, body: &Body) -> Result<Self> {
        let mut uses = Self::default();
        for inst in body.all_insts() {
            let Instruction { op, ty, origin } = body.insts[inst];
            let handle = match op {
                Op::Spirv { opcode, args } if is_on_image(opcode) && !args.is_empty() => {
                    *uses.handles.entry(inst).or_insert(body.pools.values[args][0])
                }
                Op::Phi(_) | Op::Select { .. } if handles::is_resource(module, ty) => inst.into(),
                _ => continue,
            };
            let found =
                Candidates::of(module, body, handle, &uses.candidates).map_err(|error| error.at_inst(origin))?;
            let is_layered =
                |&image: &Origin| images::image_of(module, body, image).is_ok_and(|it| images::needs_normalized(it.1));
            if found.images.iter().any(is_layered) {
                uses.normalized.extend(found.samplers.iter().filter(|it| matches!(it, Origin::Argument(_))));
            }
            uses.candidates.insert(handle, found);
        }
        Ok(uses)
    }
}

impl Resources {
    pub(super) fn sampler(&mut self, ir: &mut Cursor<'_>, origin: Origin) -> Value {
        let sampler = match origin {
            Origin::Argument(position) => Sampler::Argument { kernel: ir.body.function, position },
            Origin::Literal(bits) => Sampler::Literal { binding: self.literal_samplers.place_of(bits) },
        };
        ir.word(self.samplers.place_of(sampler))
    }

    pub(super) fn fact(&mut self, ir: &mut Cursor<'_>, position: u32, fact: Fact) -> Value {
        let place = ir.word(self.facts.place_of((ir.body.function, position, fact)));
        ir.spirv(Opcode::ImageQueryFormat, &[place], Type::I32)
    }

    fn function(&mut self, module: &mut Module, body: &mut Body) -> Result<()> {
        if body.all_insts().any(|inst| matches!(body.insts[inst].op, Op::Math { .. })) {
            rewrite(module, body, |ir, inst| match ir.inst(inst).op {
                Op::Math { function: Cl::Printf, args, .. } => {
                    self.printer.lower(ir, &ir.values(args)).map(Rewrite::Replace)
                }
                _ => Ok(Rewrite::Keep),
            })?;
            // The strings go, and take no room among the constants.
            optimize::function(module, body)?;
        }
        if !body.features.contains(Features::HANDLE) {
            return Ok(());
        }
        let uses = Uses::of(module, body)?;
        rewrite(module, body, |ir, inst| self.instruction(ir, inst, &uses))
    }

    fn instruction(&mut self, ir: &mut Cursor<'_>, inst: Inst, uses: &Uses) -> Result<Rewrite> {
        let Instruction { op, ty, .. } = ir.inst(inst);
        if let Op::Binary { .. } | Op::ICmp { .. } | Op::FCmp { .. } | Op::Glsl { .. } | Op::ExtractElement { .. } = op
        {
            return Ok(Rewrite::Keep);
        }
        let is_resource = |ir: &Cursor<'_>, value: Value| handles::is_resource(ir.module, ir.type_of(value));
        let mut involved = is_resource(ir, inst.into()) || uses.handles.contains_key(&inst);
        op.for_each_operand(&ir.body.pools, |operand| involved |= is_resource(ir, operand));
        if !involved {
            return Ok(Rewrite::Keep);
        }
        let value = match op {
            Op::Spirv { opcode: Opcode::ConstantSampler, .. } => handles::number(ir, inst.into()),
            Op::Spirv { opcode: Opcode::SampledImage, args } => {
                let [image, sampler] = [0, 1].map(|at| handles::number(ir, ir.body.pools.values[args][at]));
                handles::combine(ir, image, sampler)
            }
            Op::Spirv { opcode, args } if is_on_image(opcode) => {
                let (args, candidates) = (ir.values(args), &uses.candidates[&uses.handles[&inst]]);
                self.access(ir, opcode, &args, ty, candidates, &uses.normalized)?
            }
            Op::Select { condition, then, otherwise } => {
                let [then, otherwise] = [then, otherwise].map(|handle| handles::number(ir, handle));
                ir.select(condition, then, otherwise)
            }
            Op::Phi(incoming) => {
                for at in 0..incoming.len() {
                    ir.body.pools.edges[incoming][at].value =
                        handles::number(ir, ir.body.pools.edges[incoming][at].value);
                }
                ir.body.insts[inst].ty = Type::I32;
                return Ok(Rewrite::Keep);
            }
            _ => return Err(handles::escapes()),
        };
        Ok(replacement(Some(value), ty))
    }

    fn access(
        &mut self,
        ir: &mut Cursor<'_>,
        opcode: Opcode,
        args: &[Value],
        ty: Type,
        candidates: &Candidates,
        normalized: &FxHashSet<Origin>,
    ) -> Result<Value> {
        let (&handle, args) = args.split_first().ok_or_else(|| Error::internal("an image instruction has no image"))?;
        let (number, is_sampling) = (handles::number(ir, handle), opcode == Opcode::ImageSampleExplicitLod);
        let [image, sampler] = if is_sampling { handles::separate(ir, number) } else { [number; 2] };
        handles::choose(ir, image, &candidates.images, ty, |ir, origin| {
            let (position, image) = images::image_of(ir.module, ir.body, origin)?;
            let mut argument = Argument { resources: self, position, image };
            if !is_sampling {
                return argument.instruction(ir, opcode, args, ty);
            }
            handles::choose(ir, sampler, &candidates.samplers, ty, |ir, sampler| {
                argument.sample(ir, sampler, images::needs_normalized(image) || normalized.contains(&sampler), args, ty)
            })
        })
    }
}
