//! Ends a block at an instruction that is a terminator in SPIR-V, though not in the IR.
//!
//! Inlining and the joining of blocks may have put code after one.
//!
//! Needs: only the structurizer follows. Leaves: a `ret` right after each `OpAbortKHR` and `OpKill`.
//!
//! ```text
//! AbortKHR(%message)          =>     AbortKHR(%message)
//! %failed = load %state              ret
//! br %failed, %report, %end
//! ```

use llspv_spirv::Op as Opcode;

use crate::error::Result;
use crate::ir::{Body, Cfg, Context, Inst, Op, Type, tidy_blocks};

pub fn end_blocks(module: &mut Context, body: &mut Body) -> Result<()> {
    let signature = module.types.signature(module.globals[body.function].value_type);
    let result = signature.map(|(result, _)| result).filter(|&result| result != Type::VOID);
    let mut has_changed = false;
    for block in body.layout.clone() {
        let is_exit =
            |&inst: &Inst| matches!(body.insts[inst].op, Op::Spirv { opcode: Opcode::AbortKHR | Opcode::Kill, .. });
        let Some(at) = body.block(block).iter().position(is_exit) else { continue };
        let mut insts = body.block(block)[..=at].to_vec();
        let (origin, value) = (body.insts[insts[at]].origin, result.map(|result| module.undef(result).into()));
        insts.push(body.create(module, Op::Return(value), Type::VOID, Some(origin)));
        body.set_block(block, &insts);
        has_changed = true;
    }
    if has_changed {
        let cfg = Cfg::of(body);
        tidy_blocks(body, &cfg);
    }
    Ok(())
}
