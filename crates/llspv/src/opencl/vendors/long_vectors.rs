//! OpenCL.std on the vectors of any length that an extension allows. The set itself has only the usual lengths.

use crate::error::Result;
use crate::ir::{Body, Features, Op, Rewrite, Value, rewrite};
use crate::opencl::OpenClEmitter;

impl OpenClEmitter<'_> {
    /// Needs: a legal body. Only intrinsics give a function such a vector, and they all work lane by lane.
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
