//! Finds the arrays of resources that the invocations of a draw or a work-group may index differently.
//!
//! `NonUniformResourceIndex` is not enough to go by: the optimizer merges two accesses under a branch into one, whose
//! index has no such mark. So an index counts as non-uniform unless it provably is the same for all.

use super::bindings::Declared;
use super::survey::{Call, Survey};
use crate::error::Result;
use crate::front::hlsl::resources::{Action, Intrinsic};
use crate::ir::analysis::{Control, Cooperation, Group, Uniformity};
use crate::ir::{Body, Cfg, Context, Features, Inst, Op, Value};

pub fn mark_non_uniform(module: &mut Context, body: &Body, survey: &Survey, declared: &mut Declared) -> Result<()> {
    let resources = &mut declared.resources;
    let mut arrays: Vec<(&Call, usize)> = Vec::new();
    for call in survey.calls() {
        if let Some(made) = call.makes.filter(|&made| resources[made as usize].is_array()) {
            arrays.push((call, made as usize));
        }
    }
    if arrays.is_empty() {
        return Ok(());
    }
    let control = Control::new(body, &Cfg::of(body), module.budget(), |_| true)?;
    let cooperation = |global, _: &[Value]| match Intrinsic::of(module, global) {
        Some(intrinsic) if intrinsic.action.has_effect() => Cooperation::SOLITARY,
        _ => Cooperation::PURE,
    };
    let uniformity = Uniformity::new(module, &[(body, control)], Group::Work, &cooperation);
    let varies = |value: Value| value.as_inst().is_some_and(|inst| uniformity.differs(body.function, inst));
    let is_choice = |inst: Inst| {
        let ty = body.insts[inst].ty;
        matches!(body.insts[inst].op, Op::Phi(_) | Op::Select { .. } | Op::Load { .. })
            && (module.types.is_pointer(ty) || module.types.features(ty).contains(Features::HANDLE))
    };
    let has_varying_choice = body.all_insts().any(|inst| is_choice(inst) && varies(inst.into()));
    for (call, array) in arrays {
        let has_varying_index = match call.intrinsic.action {
            Action::Bind | Action::BindImplicitly => varies(body.pools.values[call.args][3]),
            // A counter has the index of its buffer, whose handle was made before.
            _ => call.resources.iter().any(|&buffer| resources[buffer as usize].is_non_uniform),
        };
        resources[array].is_non_uniform |= has_varying_index || has_varying_choice;
    }
    Ok(())
}
