//! The work-item functions, and built-in variables that are called as functions.

use llspv_spirv::BuiltIn;

use crate::front::builtins::call::{Call, Lowered, Refusal, require};
use crate::front::builtins::variables;
use crate::ir::{IntPredicate, Op};

pub fn lower(call: &mut Call<'_, '_>, variable: BuiltIn, lane: Option<u32>) -> Lowered {
    let dimension = match (call.args, lane) {
        ([], None) => return variables::read(call.cursor, variable, call.result).ok_or(Refusal::Misfit),
        ([], Some(lane)) => call.word(lane),
        (&[dimension], None) => dimension,
        _ => return Err(Refusal::Misfit),
    };
    let known = call.known(dimension)?;
    let result = call.result;
    let ty = variables::type_of(variable, call.cursor.module.types_mut()).ok_or(Refusal::Misfit)?;
    let lanes = call.types().lanes(ty).ok_or(Refusal::Misfit)?;
    require(call.types().int_bits(result).is_some() && call.types().is_scalar(result))?;

    // Past the last dimension, sizes are 1 and ids are 0.
    let sizes = [BuiltIn::GlobalSize, BuiltIn::WorkgroupSize, BuiltIn::EnqueuedWorkgroupSize, BuiltIn::NumWorkgroups];
    let cursor = &mut *call.cursor;
    let beyond = cursor.int(result, sizes.contains(&variable).into());
    if known.is_some_and(|dimension| dimension >= lanes.into()) {
        return Ok(beyond);
    }
    let vector = cursor.push(Op::BuiltIn(variable), ty);
    let mut read = |lane| {
        let value = cursor.member(vector, lane);
        cursor.resize(value, result, false)
    };
    if let Some(lane) = known {
        return Ok(read(lane as u32));
    }
    // Runtimes turn each lane into a call, and some cannot when the index is not constant.
    let values: Vec<_> = (0..lanes).map(read).collect();
    Ok(values.into_iter().zip(0..).fold(beyond, |others, (value, lane)| {
        let is_chosen = cursor.icmp(IntPredicate::Eq, dimension, lane);
        cursor.select(is_chosen, value, others)
    }))
}
