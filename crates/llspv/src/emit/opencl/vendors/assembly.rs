//! Inline assembly, under SPV_INTEL_inline_assembly. Its text means something to the runtime alone.

use llspv_spirv::{Decoration, Id, Op as Opcode, Text};

use crate::emit::opencl::OpenClEmitter;
use crate::error::Result;
use crate::ir::{Body, ConstKind, ForeignConst, Inst, Type, Value};

impl OpenClEmitter<'_> {
    /// Writes the call `inst`, if `callee` is assembly. Tells whether it was.
    pub(in crate::emit::opencl) fn call_assembly(
        &mut self,
        body: &Body,
        inst: Inst,
        callee: Value,
        args: &[Value],
    ) -> Result<bool> {
        let Some(assembly) = self.assembly(body, body.insts[inst].ty, callee, args)? else { return Ok(false) };
        self.with_words(
            |e, words| e.push_operands(body, args, words),
            |e, words| e.define(body, inst, Opcode::AsmCallINTEL, (assembly, words)),
        )?;
        Ok(true)
    }

    fn assembly(&mut self, body: &Body, result: Type, callee: Value, args: &[Value]) -> Result<Option<Id>> {
        let Some(constant) = callee.as_const() else { return Ok(None) };
        let ConstKind::Foreign(ForeignConst::InlineAsm { text, constraints, has_side_effects }) =
            self.module.constants.kind(constant)
        else {
            return Ok(None);
        };
        let result = self.ty(result)?;
        let params = self.tys(args.iter().map(|&arg| body.type_of(self.module, arg)).collect())?;
        let builder = &mut self.builder;
        let module = &*self.module;
        let ty = builder.type_function(result, &params);
        Ok(Some(*self.dialect.vendors.assemblies.entry((constant, ty)).or_insert_with(|| {
            let target = builder.intern(Opcode::AsmTargetINTEL, None, Text(&module.triple));
            let strings = (Text(module.constants.bytes(text)), Text(module.constants.bytes(constraints)));
            let id = builder.value(Opcode::AsmINTEL, result, (ty, target, strings));
            if has_side_effects {
                builder.decorate(id, Decoration::SideEffectsINTEL, ());
            }
            id
        })))
    }
}
