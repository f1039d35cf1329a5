//! The built-in variables of a shader. Its dispatch has no offset, and its work-groups have one size.
//!
//! Needs: the body is that of an entry point. Leaves: only Vulkan's own variables, in 32 bits.
//!
//! ```text
//! %id = builtin <3 x i64> GlobalInvocationId     =>     %own = builtin <3 x i32> GlobalInvocationId
//!                                                       %id = zext %own, lane by lane
//! ```

use llspv_spirv::BuiltIn;

use crate::error::{Error, Result};
use crate::ir::{Body, Context, Cursor, Instruction, Op, Rewrite, Type, Value, rewrite};

/// `group_size` is `None` in a stage that has no work-groups.
pub fn lower(module: &mut Context, body: &mut Body, group_size: Option<[u32; 3]>) -> Result<()> {
    if !body.all_insts().any(|inst| matches!(body.insts[inst].op, Op::BuiltIn(_))) {
        return Ok(());
    }
    rewrite(module, body, |ir, inst| {
        let Instruction { op: Op::BuiltIn(variable), ty, .. } = ir.inst(inst) else { return Ok(Rewrite::Keep) };
        let words = read(ir, variable, group_size)?;
        let element = ir.module.types.scalar(ty);
        let lanes: Vec<Value> = words.into_iter().map(|word| ir.resize(word, element, false)).collect();
        Ok(Rewrite::Replace(ir.construct(ty, &lanes)))
    })
}

fn read(ir: &mut Cursor<'_>, variable: BuiltIn, group_size: Option<[u32; 3]>) -> Result<Vec<Value>> {
    use BuiltIn as B;
    Ok(match (variable, group_size) {
        // HLSL counts a wave's places, filled or not.
        (B::SubgroupSize | B::SubgroupMaxSize, _) => native(ir, B::SubgroupMaxSize, 1),
        (B::SubgroupLocalInvocationId, _) => native(ir, variable, 1),
        _ if (B::SubgroupEqMask..=B::SubgroupLtMask).contains(&variable) => native(ir, variable, 4),
        (_, None) => return Err(Error::unsupported(format!("only a compute shader has the variable {variable}"))),
        (B::LocalInvocationIndex | B::SubgroupId | B::NumSubgroups, _) => native(ir, variable, 1),
        (B::LocalInvocationId | B::GlobalInvocationId | B::WorkgroupId | B::NumWorkgroups, _) => {
            native(ir, variable, 3)
        }
        (B::WorkgroupSize | B::EnqueuedWorkgroupSize, Some(size)) => size.map(|side| ir.word(side)).into(),
        (B::GlobalOffset, _) => vec![ir.word(0); 3],
        (B::GlobalSize, Some(size)) => {
            let counts = native(ir, B::NumWorkgroups, 3);
            counts.into_iter().zip(size).map(|(count, side)| ir.mul(count, i64::from(side))).collect()
        }
        _ => return Err(Error::unsupported(format!("a shader has no built-in variable {variable}"))),
    })
}

fn native(ir: &mut Cursor<'_>, variable: BuiltIn, lanes: u32) -> Vec<Value> {
    let ty = if lanes == 1 { Type::I32 } else { ir.module.types_mut().vector(Type::I32, lanes) };
    let whole = ir.push(Op::BuiltIn(variable), ty);
    ir.lanes(whole)
}
