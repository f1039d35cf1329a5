//! Lowers the resources that a shader declares. `docs/reference/shader-resources.md` says what a user can count on.
//!
//! | Part | What it owns |
//! | --- | --- |
//! | `declarations`, `bindings` | The list of resources, with their sets and bindings |
//! | `survey` | Which resources each handle may stand for |
//! | `indices` | Whether all invocations agree on an index |
//! | `handles` | Handles as pairs of words, which phis and private memory can carry |
//! | `buffers` | Addresses in buffers, which `shader::memory` takes from there |
//! | `shadows`, `texels` | The addresses of texels, and the loads, stores and atomics through them |
//! | `images`, `sampling` | The instructions on images, without and with a sampler |
//!
//! Needs: only entry points have a body, and their private memory is promoted.
//! Leaves: no handle of a resource, and no call for one. `Variable` gives the start of a buffer, and an instruction on
//! an image names its descriptors: each by a number and an index.
//!
//! ```text
//! %h = handlefrombinding(0, 3, 8, %i)     =>     %start = Variable(buffer 0, %i)
//! %p = getpointer(%h, %n)                        %p = getelementptr float, %start, %n
//! %t = samplelevel(%image, %s, %at, 0)    =>     %t = ImageSampleExplicitLod(resource 1, 0, resource 2, 0, %at, Lod, 0)
//! ```

mod bindings;
mod buffers;
mod declarations;
mod handles;
mod images;
mod indices;
mod sampling;
mod shadows;
mod survey;
mod texels;

pub use self::bindings::{Declared, Resource};
use self::handles::{Choice, Pairs};
use self::shadows::Shadows;
use self::survey::{Call, Survey};
use super::builtins::replacement;
use super::reach;
use crate::error::{Error, Result};
use crate::front::hlsl::resources::{Action, Kind};
use crate::ir::analysis::{Effect, effect};
use crate::ir::{AddressSpace, Body, Context, Cursor, Rewrite, Value, remove_dead, rewrite};
use crate::program::Program;

pub fn lower(program: &mut Program<'_>) -> Result<Declared> {
    if program.module.types.layout().pointer_bits(AddressSpace::GLOBAL) != 64 {
        return Err(Error::unsupported("the data layout of a shader must have pointers of 64 bits"));
    }
    let mut declared = Declared::default();
    for entry_point in reach::kernels(&program.module) {
        program.with_body(entry_point, survey::prepare)?;
        let survey = Survey::new(program, entry_point, &mut declared)?;
        program
            .with_body(entry_point, |module, body| indices::mark_non_uniform(module, body, &survey, &mut declared))?;
        let shadows = Shadows::new(program, entry_point, &survey, &declared)?;
        let mut lowering = Lowering { survey: &survey, declared: &mut declared, pairs: Pairs::default(), shadows };
        program.with_body(entry_point, |module, body| lowering.body(module, body))?;
    }
    declared.bind_implicitly();
    Ok(declared)
}

struct Lowering<'a> {
    survey: &'a Survey,
    declared: &'a mut Declared,
    pairs: Pairs,
    shadows: Shadows,
}

impl Lowering<'_> {
    fn body(&mut self, module: &mut Context, body: &mut Body) -> Result<()> {
        self.pairs.forget_debug_values(module, body);
        self.place_members(module, body)?;
        rewrite(module, body, |ir, inst| {
            if let Some(call) = self.survey.call(inst) {
                return self.call(ir, call);
            }
            match self.on_texel(ir, inst)? {
                Some(rewrite) => Ok(rewrite),
                None => self.pairs.retype(ir, inst),
            }
        })?;
        self.shadows.connect_phis(module, body);
        remove_dead(body, |body, inst| effect(body.insts[inst].op) >= Effect::Observable);
        Ok(())
    }

    fn call(&mut self, ir: &mut Cursor<'_>, call: &Call) -> Result<Rewrite> {
        let ty = ir.inst(call.inst).ty;
        let mut args = ir.values(call.args);
        args.iter_mut().for_each(|arg| *arg = self.pairs.constant(ir, *arg));
        let action = call.intrinsic.action;
        let value = match (action, call.makes) {
            (Action::Member, _) => return Ok(Rewrite::Remove),
            (Action::NonUniformIndex, _) => args[0],
            (Action::Bind | Action::BindImplicitly, Some(resource)) => handles::pair(ir, resource, args[3]),
            (_, Some(counter)) => {
                let index = ir.member(args[0], 1);
                handles::pair(ir, counter, index)
            }
            _ => {
                let resource = self.choice(ir, args[0], &call.resources)?;
                match self.declared.resources[call.resources[0] as usize].kind {
                    Kind::Image(_) if action == Action::Address => {
                        return self.texel_address(ir, call.inst, resource, args[1]);
                    }
                    Kind::Image(image) => self.on_image(ir, call, image, resource, &args, ty)?,
                    kind => self.on_buffer(ir, call, kind, resource, &args, ty)?,
                }
            }
        };
        Ok(replacement(Some(value), ty))
    }

    fn choice<'a>(&self, ir: &mut Cursor<'_>, handle: Value, resources: &'a [u32]) -> Result<Choice<'a>> {
        if resources.is_empty() {
            return Err(Error::invalid("a resource is used, but was never bound"));
        }
        Ok(Choice { resources, number: ir.member(handle, 0), index: ir.member(handle, 1) })
    }
}

#[cold]
fn misfit(call: &Call) -> Error {
    Error::invalid(format!("`llvm.spv.resource.{}` does not fit its resource", call.intrinsic.name))
}
