//! Asks for IEEE arithmetic. Unasked, a driver may reassociate, and assume that there is no NaN, infinity or -0.

use llspv_spirv::{Decoration, ExecutionMode};

use super::VulkanEmitter;
use crate::ir::{Body, Flags, Inst, Type, Types};
use crate::options::FpContract;

/// The widths of the floats that the module computes with, as a set of bits.
#[derive(Default)]
pub struct Widths(u32);

impl Widths {
    pub fn note(&mut self, types: &Types, ty: Type) {
        self.0 |= types.float_kind(ty).map_or(0, |kind| kind.bits());
    }
}

impl VulkanEmitter<'_> {
    /// One decoration forbids both fusing and reassociating, so it goes only if both are allowed.
    pub(super) fn keep_exact(&mut self, body: &Body, inst: Inst, flags: Flags) {
        let is_loose = match self.options.fp_contract {
            FpContract::Off => false,
            FpContract::On => flags.contains(Flags::CONTRACT | Flags::REASSOCIATE),
            FpContract::Fast => flags.contains(Flags::REASSOCIATE),
        };
        if !flags.contains(Flags::FAST) {
            self.dialect.floats.note(&self.module.types, body.insts[inst].ty);
        }
        if !is_loose {
            let result = self.result_id(inst);
            self.builder.decorate(result, Decoration::NoContraction, ());
        }
    }

    pub(super) fn float_modes(&mut self) {
        if !self.dialect.device.float_controls {
            return;
        }
        for kernel in self.dialect.interface.kernels.iter().filter_map(|kernel| self.dialect.functions[kernel.function])
        {
            for width in [16, 32, 64].into_iter().filter(|width| self.dialect.floats.0 & width != 0) {
                self.builder.execution_mode(kernel, ExecutionMode::SignedZeroInfNanPreserve, width);
                self.builder.execution_mode(kernel, ExecutionMode::RoundingModeRTE, width);
            }
        }
    }
}
