//! Math on the vectors of any length that an extension allows. OpenCL.std has only the usual lengths. Only intrinsics give
//! it others, and they all work lane by lane.
//!
//! Needs: a legal body. Leaves: no function of OpenCL.std on a vector of an unusual length.
//!
//! ```text
//! %y = math sqrt <5 x float> %x     =>     %y = construct (math sqrt %x[0]), ..., (math sqrt %x[4])
//! ```

use crate::error::Result;
use crate::ir::{Body, Context, Features, Instruction, Module, Op, Rewrite, Value, rewrite};
use crate::legalize::Native;
use crate::options::Options;

/// The types of an OpenCL module.
pub fn native(module: &Module, options: &Options) -> Native {
    // `spirv-val` does not know that SPV_INTEL_vector_compute allows any length, so it serves only where there is no
    // other way: for Intel's `llvm.genx.*` intrinsics, which must get their vectors whole.
    let needs_any_length = options.extensions.enables("SPV_INTEL_vector_compute")
        && module.globals.iter().any(|(_, global)| global.name.starts_with(b"llvm.genx."));
    let native = Native::opencl(&options.extensions);
    Native { any_length: native.any_length || needs_any_length, ..native }
}

pub fn split(module: &mut Context, body: &mut Body) -> Result<()> {
    rewrite(module, body, |ir, inst| {
        let Instruction { op: Op::Math { function, args, flags }, ty, .. } = ir.inst(inst) else {
            return Ok(Rewrite::Keep);
        };
        let types = &ir.module.types;
        let Some(len) = types.lanes(ty).filter(|_| types.features(ty).contains(Features::ODD_VECTOR)) else {
            return Ok(Rewrite::Keep);
        };
        let element = types.scalar(ty);
        let args = ir.values(args);
        let compute = |lane| {
            let args: Vec<Value> = args.iter().map(|&arg| ir.member(arg, lane)).collect();
            ir.math(function, &args, element, flags)
        };
        let lanes: Vec<Value> = (0..len).map(compute).collect();
        Ok(Rewrite::Replace(ir.construct(ty, &lanes)))
    })
}
