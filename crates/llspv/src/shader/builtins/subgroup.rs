//! Sub-group variables and collectives. Vulkan has the latter for a part of a sub-group, which serves for all of one.
//!
//! Only 32-bit data, truth values and doubles need no further feature of the device, so other data is converted.

use llspv_spirv::{BuiltIn, GroupOperation, Op as Opcode, Scope, Version};

use super::operator::Operator;
use super::{integer, workgroup};
use crate::error::Result;
use crate::ir::formula::*;
use crate::ir::numbers::{to_bits, width};
use crate::ir::{Cursor, Op, Type, Value};
use crate::legalize::resize_float;
use crate::shader::device::Device;

pub fn own_id(ir: &mut Cursor<'_>) -> Value {
    ir.push(Op::BuiltIn(BuiltIn::SubgroupLocalInvocationId), Type::I32)
}

/// The places in a sub-group, filled or not.
pub fn max_size(ir: &mut Cursor<'_>) -> Value {
    ir.push(Op::BuiltIn(BuiltIn::SubgroupMaxSize), Type::I32)
}

pub fn size(ir: &mut Cursor<'_>) -> Value {
    ir.push(Op::BuiltIn(BuiltIn::SubgroupSize), Type::I32)
}

pub fn enqueued_count(ir: &mut Cursor<'_>) -> Value {
    let all = workgroup::size(ir, BuiltIn::EnqueuedWorkgroupSize);
    let most = max_size(ir);
    formula!(ir, add(udiv(sub(all, 1), most), 1))
}

fn instruction(ir: &mut Cursor<'_>, opcode: Opcode, args: &[Value], ty: Type) -> Value {
    let scope = ir.word(Scope::Subgroup.0);
    ir.spirv(opcode, &[&[scope], args].concat(), ty)
}

/// A collective that is no reduction or scan, without its scope. `None` if Vulkan takes it as it is.
pub fn collective(ir: &mut Cursor<'_>, device: &Device, opcode: Opcode, args: &[Value], ty: Type) -> Option<Value> {
    use Opcode as O;
    Some(match (opcode, args) {
        (O::GroupAll, _) => instruction(ir, O::GroupNonUniformAll, args, ty),
        (O::GroupAny, _) => instruction(ir, O::GroupNonUniformAny, args, ty),
        (O::GroupBroadcast, &[x, id]) => {
            // Before SPIR-V 1.5 only a shuffle takes an id that is not constant.
            let id = first_lane(ir, id);
            let broadcasts = id.as_const().is_some() || device.max_version() >= Version::V1_5;
            if broadcasts { exchange(ir, O::GroupNonUniformBroadcast, x, &[id]) } else { shuffle(ir, x, id) }
        }
        (O::GroupNonUniformAllEqual, &[x]) if width(ir, x) != 32 && element_of(ir, x) != Type::BOOL => {
            let first = exchange(ir, O::GroupNonUniformBroadcastFirst, x, &[]);
            let is_float = ir.module.types.float_kind(ir.type_of(x)).is_some();
            let same = if is_float { feq(ir, x, first) } else { eq(ir, x, first) };
            let same = if ir.type_of(same) == ty { same } else { ir.spirv(O::All, &[same], ty) };
            instruction(ir, O::GroupNonUniformAll, &[same], ty)
        }
        (O::GroupNonUniformBallotBitExtract, &[ballot, index]) => {
            let index = to_word(ir, index);
            instruction(ir, opcode, &[ballot, index], ty)
        }
        (O::GroupNonUniformBallotBitCount | O::GroupNonUniformBallotFindLSB | O::GroupNonUniformBallotFindMSB, _) => {
            let word = instruction(ir, opcode, args, Type::I32);
            ir.resize(word, ty, false)
        }
        // clvk lacks their capability.
        (O::GroupNonUniformShuffleUp | O::GroupNonUniformShuffleDown, &[x, step]) if device.clvk => {
            let id = own_id(ir);
            let step = to_word(ir, step);
            let source = if opcode == O::GroupNonUniformShuffleUp { sub(ir, id, step) } else { add(ir, id, step) };
            shuffle(ir, x, source)
        }
        (_, [x, rest @ ..]) if EXCHANGES.contains(&opcode) => {
            let rest: Vec<Value> = rest.iter().map(|&operand| to_word(ir, operand)).collect();
            exchange(ir, opcode, *x, &rest)
        }
        _ => return None,
    })
}

/// The instructions that hand an invocation the value of another.
#[rustfmt::skip]
const EXCHANGES: [Opcode; 9] = [
    Opcode::GroupNonUniformBroadcast, Opcode::GroupNonUniformBroadcastFirst, Opcode::GroupNonUniformShuffle,
    Opcode::GroupNonUniformShuffleXor, Opcode::GroupNonUniformShuffleUp, Opcode::GroupNonUniformShuffleDown,
    Opcode::GroupNonUniformRotateKHR, Opcode::GroupNonUniformQuadBroadcast, Opcode::GroupNonUniformQuadSwap,
];

fn first_lane(ir: &mut Cursor<'_>, id: Value) -> Value {
    let lane = ir.member(id, 0);
    to_word(ir, lane)
}

fn shuffle(ir: &mut Cursor<'_>, x: Value, id: Value) -> Value {
    exchange(ir, Opcode::GroupNonUniformShuffle, x, &[id])
}

fn exchange(ir: &mut Cursor<'_>, opcode: Opcode, x: Value, operands: &[Value]) -> Value {
    let send = |ir: &mut Cursor<'_>, x: Value| instruction(ir, opcode, &[&[x], operands].concat(), ir.type_of(x));
    if matches!(element_of(ir, x), Type::BOOL | Type::I32 | Type::F32 | Type::F64) {
        return send(ir, x);
    }
    let bits = to_bits(ir, x);
    let (low, high) = integer::words(ir, bits);
    let low = formula!(ir, resize_like(send(low), bits));
    let whole = high.map_or(low, |high| formula!(ir, or(low, shl(resize_like(send(high), bits), 32))));
    ir.bitcast(whole, ir.type_of(x))
}

/// A reduction or a scan.
pub fn combine(
    ir: &mut Cursor<'_>,
    operator: Operator,
    operation: GroupOperation,
    x: Value,
    cluster: Option<Value>,
    device: &Device,
) -> Result<Value> {
    let cluster = cluster.map(|size| to_word(ir, size));
    let operation_word = ir.word(operation.0);
    let native = |ir: &mut Cursor<'_>, x: Value| {
        instruction(ir, operator.opcode, &[&[operation_word, x], cluster.as_slice()].concat(), ir.type_of(x))
    };
    let has_scans = operator.is_sum_or_product();
    let is_in_wgsl =
        cluster.is_none() && element_of(ir, x) != Type::BOOL && (has_scans || operation == GroupOperation::Reduce);
    Ok(match element_of(ir, x) {
        _ if device.is_web && !is_in_wgsl => return combine_in_turn(ir, operator, operation, x, cluster),
        Type::I64 if !device.long_subgroup_data() => return combine_in_turn(ir, operator, operation, x, cluster),
        // At the top of a word, the extremes of the word are those of the narrow type.
        Type::I8 | Type::I16 if operator.is_integer_extremum() => {
            let spare = 32 - i64::from(width(ir, x));
            formula!(ir, resize_like(lshr(native(shl(to_word(x), spare)), spare), x))
        }
        Type::I8 | Type::I16 => formula!(ir, resize_like(native(to_word(x)), x)),
        Type::F16 => {
            let ty = ir.type_of(x);
            let floats = ir.shaped_like(x, Type::F32);
            formula!(ir, resize_float(native(resize_float(x, floats)), ty))
        }
        _ => native(ir, x),
    })
}

/// Fetches the value of each invocation in turn, and takes in those that count.
fn combine_in_turn(
    ir: &mut Cursor<'_>,
    operator: Operator,
    operation: GroupOperation,
    x: Value,
    cluster: Option<Value>,
) -> Result<Value> {
    let ballot_type = ir.module.types_mut().vector(Type::I32, 4);
    let truth = ir.int(Type::BOOL, 1);
    let active = instruction(ir, Opcode::GroupNonUniformBallot, &[truth], ballot_type);
    let id = own_id(ir);
    let places = max_size(ir);
    let initial = [operator.identity(ir, x), ir.word(0)];
    let last = ir.repeat(&initial, |ir, state| {
        let (sum, other) = (state[0], state[1]);
        let is_active = instruction(ir, Opcode::GroupNonUniformBallotBitExtract, &[active, other], Type::BOOL);
        let counts = match (operation, cluster) {
            (GroupOperation::InclusiveScan, _) => formula!(ir, and(is_active, not(ugt(other, id)))),
            (GroupOperation::ExclusiveScan, _) => formula!(ir, and(is_active, ult(other, id))),
            (_, Some(size)) => formula!(ir, and(is_active, ult(xor(other, id), size))),
            _ => is_active,
        };
        let fetched = shuffle(ir, x, other);
        let more = operator.apply(ir, sum, fetched);
        let next = add(ir, other, 1);
        Ok((vec![select(ir, counts, more, sum), next], ult(ir, next, places)))
    })?;
    Ok(last[0])
}
