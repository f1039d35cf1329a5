//! Where images and samplers are bound, and where the host pushes what it alone knows of them.

use llspv_spirv::Op as Opcode;

use super::{Argument, Home, Interface, Set, Slot, Variable};
use crate::error::Result;
use crate::ir::{Access, Align, Global, Op, Rewrite, Type, rewrite};
use crate::program::Program;
use crate::vulkan::builtins::{Fact, Resources, Sampler};

/// The facts that a kernel reads. They are pushed in this order, right after the module's own words.
pub(super) fn facts_of(resources: &Resources, kernel: Global) -> &[(Global, u32, Fact)] {
    // Kernels are lowered in order.
    let facts = &resources.facts.items;
    &facts[facts.partition_point(|fact| fact.0 < kernel)..facts.partition_point(|fact| fact.0 <= kernel)]
}

impl Interface {
    pub fn argument_slot(&self, kernel: Global, position: u32) -> Option<Slot> {
        let number = self.kernels.binary_search_by_key(&kernel, |kernel| kernel.function).ok()?;
        match *self.kernels[number].arguments.get(position as usize)? {
            Argument::Image { binding, .. } | Argument::Sampler { binding } => {
                Some(Slot { set: Set::Arguments, binding })
            }
            _ => None,
        }
    }

    /// The bits of each literal sampler, in the order of their bindings.
    pub fn literal_samplers(&self) -> &[u32] {
        &self.resources.literal_samplers.items
    }

    pub fn sampler_slot(&self, sampler: Sampler) -> Option<Slot> {
        match sampler {
            Sampler::Argument { kernel, position } => self.argument_slot(kernel, position),
            Sampler::Literal { binding } => Some(Slot { set: Set::Samplers, binding }),
        }
    }

    /// Each fact that a kernel reads, with the position of its argument and the number of its word.
    pub fn facts(&self, kernel: Global) -> Vec<(Fact, u32, u32)> {
        let words = self.pushed.bytes() / 4..;
        facts_of(&self.resources, kernel)
            .iter()
            .zip(words)
            .map(|(&(_, position, fact), word)| (fact, position, word))
            .collect()
    }

    /// Needs: memory is lowered. Leaves: loads of push constants in place of the queries for facts.
    pub fn read_facts(&mut self, program: &mut Program<'_>) -> Result<()> {
        let mut first = 0;
        for kernel in 0..self.kernels.len() {
            let function = self.kernels[kernel].function;
            let count = facts_of(&self.resources, function).len() as u32;
            if count == 0 {
                continue;
            }
            program.with_body(function, |module, body| {
                rewrite(module, body, |ir, inst| {
                    let Op::Spirv { opcode: Opcode::ImageQueryFormat, args } = ir.inst(inst).op else {
                        return Ok(Rewrite::Keep);
                    };
                    let place = ir.module.as_bits(ir.body.pools.values[args][0]).unwrap_or_default() as u32;
                    let word = ir.word(self.pushed.bytes() / 4 + place - first);
                    let pointer = self.variables.element(
                        ir,
                        Variable { home: Home::Pushed { kernel }, element: Type::I32 },
                        word,
                    );
                    Ok(Rewrite::Replace(ir.load(Type::I32, pointer, Access::aligned(Align::WORD))))
                })
            })?;
            first += count;
        }
        Ok(())
    }
}
