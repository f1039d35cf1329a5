//! The vectors of any length that an extension allows.

use crate::error::Result;
use crate::ir::{Body, Features, Module, Op, Rewrite, Value, rewrite};
use crate::opencl::OpenClEmitter;
use crate::options::Options;

/// `spirv-val` does not know that SPV_INTEL_vector_compute allows any length, so it serves only where there is no other
/// way: for Intel's `llvm.genx.*` intrinsics, which must get their vectors whole.
pub fn needs_any_length(module: &Module, options: &Options) -> bool {
    options.extensions.enables("SPV_INTEL_vector_compute")
        && module.globals.iter().any(|(_, global)| global.name.starts_with(b"llvm.genx."))
}

impl OpenClEmitter<'_> {
    /// OpenCL.std has only the usual lengths. Only intrinsics give it others, and they all work lane by lane.
    ///
    /// Needs: a legal body.
    pub(in crate::opencl) fn split_long_math(&mut self, body: &mut Body) -> Result<()> {
        if !(self.dialect.vendors.has_extensions && body.features.contains(Features::ODD_VECTOR)) {
            return Ok(());
        }
        rewrite(self.module, body, |ir, inst| {
            let (Op::Math { function, args, flags }, ty) = (ir.inst(inst).op, ir.inst(inst).ty) else {
                return Ok(Rewrite::Keep);
            };
            let types = &ir.module.types;
            let Some(len) = types.lanes(ty).filter(|_| types.features(ty).contains(Features::ODD_VECTOR)) else {
                return Ok(Rewrite::Keep);
            };
            let (element, args) = (types.scalar(ty), ir.values(args));
            let compute = |lane| {
                let args: Vec<Value> = args.iter().map(|&arg| ir.member(arg, lane)).collect();
                ir.math(function, &args, element, flags)
            };
            let lanes: Vec<Value> = (0..len).map(compute).collect();
            Ok(Rewrite::Replace(ir.construct(ty, &lanes)))
        })
    }
}
