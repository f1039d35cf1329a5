//! The collectives of work-groups and sub-groups.

use llspv_spirv::{GroupOperation, Op as Opcode, Scope};

use crate::front::builtins::names;
use crate::ir::{Type, Value};
use crate::reverse::call::{Arg, Call};

pub fn lower(call: &mut Call<'_, '_>, opcode: Opcode) -> Option<Value> {
    use Opcode as O;
    // Those with no scope are a vendor's.
    call.row.shape?;
    let (&scope, args) = call.args.split_first()?;
    let scope = Scope(call.known(scope)?);
    match (opcode, args) {
        (O::GroupBroadcast, &[value, id]) => broadcast(call, scope, value, id),
        (O::GroupNonUniformBallotBitCount, &[operation, ballot]) if scope == Scope::Subgroup => {
            let kinds = ["bit_count", "inclusive_scan", "exclusive_scan"];
            let name = format!("sub_group_ballot_{}", kinds.get(call.known(operation)? as usize)?);
            collective(call, &name, &[ballot], true, &[])
        }
        (O::GroupNonUniformRotateKHR, &[value, delta, ref cluster @ ..]) if scope == Scope::Subgroup => {
            let others = [vec![call.integer(delta, Type::I32, false)?], uints(call, cluster)?].concat();
            let name = if cluster.is_empty() { "sub_group_rotate" } else { "sub_group_clustered_rotate" };
            collective(call, name, &[value], false, &others)
        }
        (O::GroupNonUniformAllEqual, &[value]) if !call.types().is_scalar(call.type_of(value)) => None,
        (_, &[operation, value, ref cluster @ ..]) if names::operator(opcode).is_some() => {
            arithmetic(call, opcode, scope, GroupOperation(call.known(operation)?), value, cluster)
        }
        _ => {
            let (data, others) = args.split_at(args.len().min(1));
            let others = uints(call, others)?;
            let takes_ballot = (O::GroupNonUniformInverseBallot..=O::GroupNonUniformBallotFindMSB).contains(&opcode);
            collective(call, names::scoped(scope, opcode)?, data, takes_ballot, &others)
        }
    }
}

fn uints(call: &mut Call<'_, '_>, values: &[Value]) -> Option<Vec<Arg>> {
    values.iter().map(|&value| call.uint(value)).collect()
}

fn group_name(scope: Scope) -> Option<&'static str> {
    match scope {
        Scope::Workgroup => Some("work_group"),
        Scope::Subgroup => Some("sub_group"),
        _ => None,
    }
}

fn broadcast(call: &mut Call<'_, '_>, scope: Scope, value: Value, id: Value) -> Option<Value> {
    let ids = match scope {
        Scope::Subgroup => vec![call.uint(id)?],
        _ => call.ir.lanes(id).into_iter().map(|axis| call.size(axis)).collect::<Option<_>>()?,
    };
    collective(call, &format!("{}_broadcast", group_name(scope)?), &[value], false, &ids)
}

/// A reduction or a scan.
fn arithmetic(
    call: &mut Call<'_, '_>,
    opcode: Opcode,
    scope: Scope,
    operation: GroupOperation,
    value: Value,
    cluster: &[Value],
) -> Option<Value> {
    let operator = names::operator(opcode).filter(|it| !it.is_non_uniform || scope == Scope::Subgroup)?;
    let reach = if operator.is_non_uniform { "non_uniform_" } else { "" };
    let kind = match (operation, cluster) {
        (GroupOperation::Reduce, []) => format!("{reach}reduce"),
        (GroupOperation::InclusiveScan, []) => format!("{reach}scan_inclusive"),
        (GroupOperation::ExclusiveScan, []) => format!("{reach}scan_exclusive"),
        (GroupOperation::ClusteredReduce, [_]) => "clustered_reduce".into(),
        _ => return None,
    };
    let cluster = uints(call, cluster)?;
    let name = format!("{}_{kind}_{}", group_name(scope)?, operator.name);
    collective(call, &name, &[value], operator.is_unsigned, &cluster)
}

pub fn intel_shuffle(call: &mut Call<'_, '_>) -> Option<Value> {
    let (&partner, data) = call.args.split_last()?;
    let partner = call.uint(partner)?;
    collective(call, call.row.name()?, data, false, &[partner])
}

/// Calls a builtin on `data` and then `others`. Most have no overload for vectors, so each lane gets a call.
/// A truth value is an `int` there, and a count a `uint`.
fn collective(call: &mut Call<'_, '_>, name: &str, data: &[Value], unsigned: bool, others: &[Arg]) -> Option<Value> {
    let result = call.result;
    let is_lanewise = call.row.is_lanewise;
    if is_lanewise && data.iter().any(|&value| call.type_of(value) != result) {
        return None;
    }
    let lanes = call.types().lanes(result).filter(|_| is_lanewise);
    let wanted = if lanes.is_some() { call.types().scalar(result) } else { result };
    let is_word = wanted == Type::BOOL || !is_lanewise && call.types().is_scalar(wanted);
    let mut results = Vec::new();
    for lane in 0..lanes.unwrap_or(1) {
        let mut args = Vec::new();
        for &whole in data {
            let value = if lanes.is_some() { call.ir.member(whole, lane) } else { whole };
            let value = if call.type_of(value) == Type::BOOL { call.ir.resize(value, Type::I32, false) } else { value };
            args.push(call.with_sign(value, unsigned));
        }
        args.extend(others);
        results.push(call.opencl_as(name, &args, if is_word { Type::I32 } else { wanted }, wanted)?);
    }
    Some(call.ir.construct(result, &results))
}

pub fn clock(call: &mut Call<'_, '_>) -> Option<Value> {
    let [scope] = call.exactly()?;
    let scope = Scope(call.known(scope)?);
    let scope = if scope == Scope::Device { "device" } else { group_name(scope)? };
    let halves = if call.result == Type::I64 { "" } else { "hilo_" };
    call.opencl(&format!("clock_read_{halves}{scope}"), &[], call.result)
}
