//! What an instruction does beside giving its result.

use crate::ir::Op;
pub use crate::ir::operations::Effect;
use crate::ir::operations::Operation;

#[inline(always)]
pub fn effect(op: Op) -> Effect {
    match op {
        Op::FNeg { .. } | Op::Binary { .. } | Op::ICmp { .. } | Op::FCmp { .. } | Op::Cast { .. } => Effect::Pure,
        Op::Select { .. } | Op::Convert { .. } | Op::Gep { .. } | Op::View { .. } | Op::BuiltIn(_) => Effect::Pure,
        Op::ExtractElement { .. } | Op::InsertElement { .. } | Op::Shuffle { .. } => Effect::Pure,
        Op::ExtractValue { .. } | Op::InsertValue { .. } | Op::Construct(_) | Op::Glsl { .. } => Effect::Pure,
        Op::Input { .. } => Effect::Pure,
        Op::Phi(_) | Op::Alloca { .. } | Op::Element { .. } | Op::Freeze(_) => Effect::Removable,
        Op::Load { access, .. } if !access.volatile && access.ordering.is_none() => Effect::Removable,
        Op::Math { function, .. } => Operation::of_function(function).effect,
        Op::Spirv { opcode, .. } => Operation::of_instruction(opcode).effect,
        Op::Call { .. } => Effect::Convergent,
        _ => Effect::Observable,
    }
}
