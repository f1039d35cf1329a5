//! Places an error in the IR, and puts that place into words while the IR is still there.

use super::{Body, Entity, Global, Inst, Module, print};
use crate::error::Error;

impl Error {
    /// Places the error at an instruction of the current body, named by its origin.
    #[cold]
    pub(crate) fn at_inst(mut self, origin: Inst) -> Self {
        self.place_mut().inst.get_or_insert(origin.index());
        self
    }

    #[cold]
    pub(crate) fn in_global(mut self, global: Global) -> Self {
        self.place_mut().global.get_or_insert(global.index());
        self
    }

    /// Puts into words the place of an error that arose in `body`.
    #[cold]
    pub(crate) fn placed_in(mut self, module: &Module, body: &Body) -> Self {
        if let Some(inst) = self.place_mut().inst.take().map(Inst::new).filter(|&inst| body.insts.get(inst).is_some()) {
            match body.source.offsets[inst] {
                0 => self.place_mut().instruction = Some(print::instruction(module, body, inst).to_string()),
                offset => self = self.at_offset(offset as usize),
            }
            self.place_mut().source = body.source.locations[inst].and_then(|location| location.describe(module));
        }
        self.in_global(body.function).placed_among(module)
    }

    /// Puts into words which global of `module` an error arose in.
    #[cold]
    pub(crate) fn placed_among(mut self, module: &Module) -> Self {
        let global = self.place_mut().global.take();
        let Some(global) = global.and_then(|global| module.globals.get(Global::new(global))) else { return self };
        let noun = if global.function().is_some() { "function" } else { "global" };
        self.place_mut().subject.get_or_insert_with(|| format!("{noun} `{}`", global.display_name()));
        match global.offset {
            Some(offset) => self.at_offset(offset as usize),
            None => self,
        }
    }
}
