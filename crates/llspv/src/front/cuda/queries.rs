//! Answers `__isShared` and its kin, from a pointer's space where that is known by now, and else at run time.
//!
//! Needs: address spaces are inferred. Leaves: no call to [`QUERY`].
//!
//! ```text
//! %b = call @llvm.llspv.is.in(ptr addrspace(3) %p, i32 3)     =>     true
//! ```

use super::Declarations;
use crate::error::Result;
use crate::ir::{AddressSpace, Cursor, IntPredicate, Op, Rewrite, Type, Value, rewrite_calls};
use crate::program::Program;

/// Takes a pointer, and the number of a space. As an intrinsic's, its pointer may be in any.
pub const QUERY: &str = "llvm.llspv.is.in";

pub fn answer(program: &mut Program<'_>) -> Result<()> {
    if !program.is_cuda || program.module.globals.iter().all(|(_, data)| *data.name != *QUERY.as_bytes()) {
        return Ok(());
    }
    let mut declarations = Declarations::default();
    for function in program.definitions() {
        program.with_body(function, |module, body| {
            rewrite_calls(module, body, |ir, inst| {
                let Some((pointer, asked)) = query(ir, ir.inst(inst).op).filter(|_| ir.inst(inst).ty == Type::BOOL)
                else {
                    return Ok(Rewrite::Keep);
                };
                Ok(Rewrite::Replace(match ir.module.types.space(ir.type_of(pointer)) {
                    Some(AddressSpace::GENERIC) => ask_runtime(ir, &mut declarations, pointer, asked),
                    Some(AddressSpace::CONSTANT) => ir.int(Type::BOOL, (asked == AddressSpace::GLOBAL).into()),
                    space => ir.int(Type::BOOL, (space == Some(asked)).into()),
                }))
            })
        })?;
    }
    Ok(())
}

fn query(ir: &Cursor<'_>, op: Op) -> Option<(Value, AddressSpace)> {
    let Op::Call { callee, args, .. } = op else { return None };
    let &[pointer, space] = &ir.body.pools.values[args] else { return None };
    let is_query = *ir.module.globals[ir.module.as_global(callee)?].name == *QUERY.as_bytes();
    is_query.then_some((pointer, AddressSpace(ir.module.as_bits(space)? as u32)))
}

/// Intel's runtime for the CPU has one kind of memory, and finds every pointer in every space. There all count as
/// global: a library that took a buffer for private memory would not update it atomically.
fn ask_runtime(ir: &mut Cursor<'_>, declarations: &mut Declarations, pointer: Value, asked: AddressSpace) -> Value {
    let mut is_in = |ir: &mut Cursor<'_>, builtin: &str, space: AddressSpace| {
        let ty = ir.module.types_mut().pointer(space);
        let cast = declarations.call(ir, builtin, &[pointer], ty);
        let null = ir.zero(ty);
        ir.icmp(IntPredicate::Ne, cast, null)
    };
    let is_global = is_in(ir, "__to_global", AddressSpace::GLOBAL);
    let is_there = match asked {
        AddressSpace::LOCAL => is_in(ir, "__to_local", asked),
        AddressSpace::PRIVATE => is_in(ir, "__to_private", asked),
        _ => return is_global,
    };
    let is_not_global = ir.not(is_global);
    ir.and(is_there, is_not_global)
}
