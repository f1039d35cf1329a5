//! What an invocation knows of its dispatch: the built-in variables, and what is computed from them.

use llspv_spirv::{BuiltIn, GroupOperation, Id, Op as Opcode, Scope, StorageClass};

use super::VulkanEmitter;
use crate::error::Result;
use crate::ir::{Body, Inst, Op};

/// OpenCL's size of a sub-group. Vulkan's counts places, and a driver may leave some empty in any sub-group. So each
/// entry point counts the invocations as it starts, while all are active.
#[derive(Default)]
pub struct SubGroupSize {
    variable: Option<Id>,
    /// Whether the next instruction is the first of an entry point that must count.
    is_due: bool,
}

impl VulkanEmitter<'_> {
    pub(super) fn built_in(&mut self, body: &Body, inst: Inst, built_in: BuiltIn) -> Result<()> {
        let ty = self.ty(body.insts[inst].ty)?;
        let variable = match built_in {
            BuiltIn::SubgroupSize => self.sub_group_size_variable(),
            BuiltIn::SubgroupMaxSize => self.built_in_variable(body, BuiltIn::SubgroupSize, ty),
            _ => self.built_in_variable(body, built_in, ty),
        };
        self.builder.note_use(variable);
        self.define(body, inst, Opcode::Load, variable)
    }

    fn sub_group_size_variable(&mut self) -> Id {
        *self.dialect.sub_group_size.variable.get_or_insert_with(|| {
            let word = self.builder.type_int(32, false);
            self.builder.variable_of(word, StorageClass::Private, None)
        })
    }

    /// Needs: the functions that `kernel` calls are written.
    pub(super) fn plan_sub_group_count(&mut self, kernel: &Body) {
        if !self.dialect.interface.reads_sub_group_size {
            return;
        }
        let size = &mut self.dialect.sub_group_size;
        let reads_size = |inst| matches!(kernel.insts[inst].op, Op::BuiltIn(BuiltIn::SubgroupSize));
        size.is_due = size.variable.is_some() || kernel.all_insts().any(reads_size);
    }

    #[inline(always)]
    pub(super) fn count_sub_group_if_due(&mut self) {
        if self.dialect.sub_group_size.is_due {
            self.count_sub_group();
        }
    }

    #[cold]
    fn count_sub_group(&mut self) {
        self.dialect.sub_group_size.is_due = false;
        let variable = self.sub_group_size_variable();
        let builder = &mut self.builder;
        let word = builder.type_int(32, false);
        let mask = builder.type_vector(word, 4);
        let scope = builder.constant_u32(Scope::Subgroup.0);
        let truth = builder.constant_bool(true);
        let active = builder.value(Opcode::GroupNonUniformBallot, mask, (scope, truth));
        let count = builder.value(Opcode::GroupNonUniformBallotBitCount, word, (scope, GroupOperation::Reduce, active));
        builder.effect(Opcode::Store, (variable, count));
    }

    /// A dispatch that runs has some work-groups, which a driver does not know as it compiles.
    pub(super) fn opaque_truth(&mut self, body: &Body, inst: Inst) -> Result<()> {
        let builder = &mut self.builder;
        let word = builder.type_int(32, false);
        let axes = builder.type_vector(word, 3);
        let variable = builder.built_in(BuiltIn::NumWorkgroups, axes);
        builder.note_use(variable);
        let counts = builder.value(Opcode::Load, axes, variable);
        let count = builder.value(Opcode::CompositeExtract, word, (counts, 0));
        let zero = builder.constant_u32(0);
        self.define(body, inst, Opcode::INotEqual, (count, zero))
    }
}
