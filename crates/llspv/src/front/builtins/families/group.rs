//! Work-group and sub-group collectives, and Intel's block reads and writes.

use llspv_spirv::{GroupOperation, Op as Opcode, Scope};

use super::{find, spirv, split_lanes};
use crate::front::builtins::call::{Call, Lowered, Refusal, require};
use crate::front::builtins::table::{ByType, Family, by_sign, by_type};
use crate::ir::Value;

/// A reduction or a scan.
#[derive(Clone, Copy)]
pub struct Collective {
    pub scope: Scope,
    pub operation: GroupOperation,
    opcodes: ByType<Opcode>,
}

const fn always(opcode: Opcode) -> ByType<Opcode> {
    by_sign(opcode, opcode)
}

/// For each operator, the instructions that all of a group must reach, and those that only some need to.
#[rustfmt::skip]
pub const OPERATORS: &[(&str, [ByType<Opcode>; 2])] = {
    use Opcode as O;
    &[
        ("add", [by_type(O::GroupFAdd, O::GroupIAdd, O::GroupIAdd),
                 by_type(O::GroupNonUniformFAdd, O::GroupNonUniformIAdd, O::GroupNonUniformIAdd)]),
        ("mul", [by_type(O::GroupFMulKHR, O::GroupIMulKHR, O::GroupIMulKHR),
                 by_type(O::GroupNonUniformFMul, O::GroupNonUniformIMul, O::GroupNonUniformIMul)]),
        ("min", [by_type(O::GroupFMin, O::GroupSMin, O::GroupUMin),
                 by_type(O::GroupNonUniformFMin, O::GroupNonUniformSMin, O::GroupNonUniformUMin)]),
        ("max", [by_type(O::GroupFMax, O::GroupSMax, O::GroupUMax),
                 by_type(O::GroupNonUniformFMax, O::GroupNonUniformSMax, O::GroupNonUniformUMax)]),
        ("and", [always(O::GroupBitwiseAndKHR), always(O::GroupNonUniformBitwiseAnd)]),
        ("or", [always(O::GroupBitwiseOrKHR), always(O::GroupNonUniformBitwiseOr)]),
        ("xor", [always(O::GroupBitwiseXorKHR), always(O::GroupNonUniformBitwiseXor)]),
        ("logical_and", [always(O::GroupLogicalAndKHR), always(O::GroupNonUniformLogicalAnd)]),
        ("logical_or", [always(O::GroupLogicalOrKHR), always(O::GroupNonUniformLogicalOr)]),
        ("logical_xor", [always(O::GroupLogicalXorKHR), always(O::GroupNonUniformLogicalXor)]),
    ]
};

/// Reads `non_uniform_scan_inclusive_add` and the like.
pub fn parse(scope: Scope, name: &str) -> Option<Family> {
    const KINDS: [(&str, GroupOperation, bool); 7] = [
        ("reduce_", GroupOperation::Reduce, false),
        ("scan_inclusive_", GroupOperation::InclusiveScan, false),
        ("scan_exclusive_", GroupOperation::ExclusiveScan, false),
        ("non_uniform_reduce_", GroupOperation::Reduce, true),
        ("non_uniform_scan_inclusive_", GroupOperation::InclusiveScan, true),
        ("non_uniform_scan_exclusive_", GroupOperation::ExclusiveScan, true),
        ("clustered_reduce_", GroupOperation::ClusteredReduce, true),
    ];
    let (operator, operation, non_uniform) =
        KINDS.iter().find_map(|it| Some((name.strip_prefix(it.0)?, it.1, it.2)))?;
    let opcodes = find(OPERATORS, operator)?[usize::from(non_uniform)];
    (scope == Scope::Subgroup || !non_uniform).then_some(Family::Collective(Collective { scope, operation, opcodes }))
}

/// Reads what follows `intel_sub_group_`, such as `block_read_us4`.
pub fn parse_block(name: &str) -> Option<Family> {
    let families = [
        ("block_read", Family::Block(Opcode::SubgroupBlockReadINTEL, Opcode::SubgroupImageBlockReadINTEL)),
        ("block_write", Family::Block(Opcode::SubgroupBlockWriteINTEL, Opcode::SubgroupImageBlockWriteINTEL)),
        ("block_prefetch", Family::BlockPrefetch(0)),
        ("media_block_read", Family::MediaBlock(Opcode::SubgroupImageMediaBlockReadINTEL)),
        ("media_block_write", Family::MediaBlock(Opcode::SubgroupImageMediaBlockWriteINTEL)),
    ];
    let Some((rest, family)) = families.iter().find_map(|row| Some((name.strip_prefix(row.0)?, row.1))) else {
        return parse(Scope::Subgroup, name);
    };
    let sizes = [("_uc", 1), ("_us", 2), ("_ui", 4), ("_ul", 8), ("", 4)];
    let (rest, bytes) = sizes.iter().find_map(|row| Some((rest.strip_prefix(row.0)?, row.1)))?;
    let (lanes, "") = split_lanes(rest) else { return None };
    Some(if matches!(family, Family::BlockPrefetch(_)) { Family::BlockPrefetch(bytes * lanes) } else { family })
}

/// Reads what follows `clock_read_`.
pub fn parse_clock(name: &str) -> Option<Family> {
    let scopes = [("device", Scope::Device), ("work_group", Scope::Workgroup), ("sub_group", Scope::Subgroup)];
    Some(Family::Scoped(find(&scopes, name.strip_prefix("hilo_").unwrap_or(name))?, Opcode::ReadClockKHR))
}

pub fn scoped(call: &mut Call<'_, '_>, scope: Scope, opcode: Opcode) -> Lowered {
    let scope = call.word(scope.0);
    spirv::operation(call, opcode, &[&[scope], call.args].concat())
}

pub fn broadcast(call: &mut Call<'_, '_>, scope: Scope) -> Lowered {
    let (&value, ids) = call.args.split_first().ok_or(Refusal::Misfit)?;
    let id = match *ids {
        [id] => id,
        [_, _] | [_, _, _] if scope == Scope::Workgroup => {
            let size = call.cursor.module.types_mut().size_type();
            let ids = ids.iter().map(|&id| call.coerce(id, size)).collect::<Lowered<Vec<_>>>()?;
            let ty = call.cursor.module.types_mut().vector(size, ids.len() as u32);
            call.cursor.construct(ty, &ids)
        }
        _ => return Err(Refusal::Misfit),
    };
    call.in_scope(scope, Opcode::GroupBroadcast, &[value, id])
}

pub fn collective(call: &mut Call<'_, '_>, Collective { scope, operation, opcodes }: Collective) -> Lowered {
    let opcode = opcodes.choose(call, 0, 0)?;
    let head = [scope.0, operation.0].map(|word| call.word(word));
    arithmetic(call, opcode, &[&head, call.args].concat())
}

/// A reduction or a scan, which has a last operand exactly if it is clustered.
pub fn arithmetic(call: &mut Call<'_, '_>, opcode: Opcode, args: &[Value]) -> Lowered {
    let &[_, operation, _, ref cluster @ ..] = args else { return Err(Refusal::Misfit) };
    require(cluster.len() == usize::from(call.literal(operation)? == GroupOperation::ClusteredReduce.0))?;
    cluster.iter().try_for_each(|&size| cluster_size(call, size))?;
    call.instruction(opcode, args)
}

pub fn ballot_count(call: &mut Call<'_, '_>, operation: GroupOperation) -> Lowered {
    let [ballot] = call.exactly()?;
    let operation = call.word(operation.0);
    call.in_scope(Scope::Subgroup, Opcode::GroupNonUniformBallotBitCount, &[operation, ballot])
}

fn cluster_size(call: &Call<'_, '_>, size: Value) -> Lowered<()> {
    require(call.literal(size)?.is_power_of_two())
}

/// Before SPIR-V 1.5 only a shuffle takes an id that is not constant.
pub fn non_uniform_broadcast(call: &mut Call<'_, '_>, args: &[Value]) -> Lowered {
    let is_constant = args.last().is_some_and(|id| id.as_const().is_some());
    call.instruction(if is_constant { Opcode::GroupNonUniformBroadcast } else { Opcode::GroupNonUniformShuffle }, args)
}

pub fn rotate(call: &mut Call<'_, '_>, args: &[Value]) -> Lowered {
    let [_, _, _, cluster @ ..] = args else { return Err(Refusal::Misfit) };
    cluster.iter().try_for_each(|&size| cluster_size(call, size))?;
    call.instruction(Opcode::GroupNonUniformRotateKHR, args)
}

pub fn block(call: &mut Call<'_, '_>, on_pointer: Opcode, on_image: Opcode) -> Lowered {
    let is_pointer = call.args.first().is_some_and(|&first| call.space_of(first).is_ok());
    call.instruction(if is_pointer { on_pointer } else { on_image }, call.args)
}

/// OpenCL C has the image last, and SPIR-V first.
pub fn media_block(call: &mut Call<'_, '_>, opcode: Opcode) -> Lowered {
    let (&image, rest) = call.args.split_last().ok_or(Refusal::Misfit)?;
    call.instruction(opcode, &[&[image], rest].concat())
}

pub fn block_prefetch(call: &mut Call<'_, '_>, bytes: u32) -> Lowered {
    let [pointer] = call.exactly()?;
    let bytes = call.word(bytes);
    call.instruction(Opcode::SubgroupBlockPrefetchINTEL, &[pointer, bytes])
}
