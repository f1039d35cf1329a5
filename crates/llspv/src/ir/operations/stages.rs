//! What only the stages of a shader have.

use super::prelude::*;

#[rustfmt::skip]
pub(super) static ROWS: &[Operation] = &[
    instructions(
        &[Op::DPdx, Op::DPdy, Op::Fwidth, Op::DPdxFine, Op::DPdyFine, Op::FwidthFine, Op::DPdxCoarse, Op::DPdyCoarse,
          Op::FwidthCoarse],
        shape(Float32, &[T], T), Convergent, InShaders,
    ).lanewise(),
    instructions(&[Op::DemoteToHelperInvocation], plain(&[], VOID), Observable, InShaders),
];
