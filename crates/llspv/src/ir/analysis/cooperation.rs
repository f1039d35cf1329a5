//! What a builtin has to do with the other work-items: which must run it together, and which get the same result.

use llspv_spirv::grammar::{Class, OperandKind};
use llspv_spirv::{BuiltIn, GroupOperation, Op as Opcode, Scope};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    Sub,
    Work,
}

/// Between which work-items of a work-group a result may differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spread {
    /// Between those whose operands differ.
    WithOperands,
    /// Only between those of different groups of this kind.
    Between(Group),
    Anywhere,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cooperation {
    /// The group whose work-items must reach the operation together.
    pub together: Option<Group>,
    pub spread: Spread,
}

const SAME_IN_WORK_GROUP: &[BuiltIn] = &[
    BuiltIn::NumWorkgroups,
    BuiltIn::WorkgroupSize,
    BuiltIn::WorkgroupId,
    BuiltIn::WorkDim,
    BuiltIn::GlobalSize,
    BuiltIn::EnqueuedWorkgroupSize,
    BuiltIn::GlobalOffset,
    BuiltIn::SubgroupMaxSize,
    BuiltIn::NumSubgroups,
    BuiltIn::NumEnqueuedSubgroups,
];
const SAME_IN_SUB_GROUP: &[BuiltIn] = &[BuiltIn::SubgroupId, BuiltIn::SubgroupSize];

/// The collectives that give all of their group one result, beside the reductions.
const AGREEING: &[Opcode] = &[
    Opcode::GroupAll,
    Opcode::GroupAny,
    Opcode::GroupBroadcast,
    Opcode::GroupAsyncCopy,
    Opcode::GroupNonUniformAll,
    Opcode::GroupNonUniformAny,
    Opcode::GroupNonUniformAllEqual,
    Opcode::GroupNonUniformBroadcast,
    Opcode::GroupNonUniformBroadcastFirst,
    Opcode::GroupNonUniformBallot,
];

const BARRIERS: &[Opcode] = &[Opcode::ControlBarrier, Opcode::ControlBarrierArriveEXT, Opcode::ControlBarrierWaitEXT];

impl Cooperation {
    /// A function of its operands, and of the memory that they point to.
    pub const PURE: Self = Self { together: None, spread: Spread::WithOperands };
    /// An operation that each work-item does by itself, with a result of its own.
    pub const SOLITARY: Self = Self { together: None, spread: Spread::Anywhere };

    pub fn of_variable(variable: BuiltIn) -> Self {
        let spread = match variable {
            _ if SAME_IN_WORK_GROUP.contains(&variable) => Spread::Between(Group::Work),
            _ if SAME_IN_SUB_GROUP.contains(&variable) => Spread::Between(Group::Sub),
            _ => Spread::Anywhere,
        };
        Self { together: None, spread }
    }

    /// `agrees` tells whether all of the group get the same result.
    pub fn collective(scope: Scope, agrees: bool) -> Self {
        let group = if scope == Scope::Subgroup { Group::Sub } else { Group::Work };
        Self { together: Some(group), spread: if agrees { Spread::Between(group) } else { Spread::Anywhere } }
    }

    /// `operand` gives an operand of the instruction if that is a constant.
    pub fn of_instruction(opcode: Opcode, operand: impl Fn(usize) -> Option<u64>) -> Self {
        let Some(info) = opcode.info() else { return Self::SOLITARY };
        let is_kind = |position: usize, kind| info.operands().get(position).is_some_and(|spec| spec.kind == kind);
        let has_scope = is_kind(0, OperandKind::IdScope);
        match info.class() {
            Class::Group | Class::NonUniform if !has_scope => Self::collective(Scope::Subgroup, false),
            class if matches!(class, Class::Group | Class::NonUniform) || BARRIERS.contains(&opcode) => {
                let reduces =
                    is_kind(1, OperandKind::GroupOperation) && operand(1) == Some(GroupOperation::Reduce.0.into());
                let scope = operand(0).map_or(Scope::Workgroup, |scope| Scope(scope as u32));
                Self::collective(scope, reduces || AGREEING.contains(&opcode))
            }
            Class::Arithmetic
            | Class::Bit
            | Class::Composite
            | Class::ConstantCreation
            | Class::Conversion
            | Class::Image
            | Class::RelationalAndLogical => Self::PURE,
            _ => Self::SOLITARY,
        }
    }
}
