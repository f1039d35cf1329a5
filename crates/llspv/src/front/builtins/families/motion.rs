//! `cl_intel_device_side_avc_motion_estimation`, whose functions have the names of their instructions, but for a few.

use llspv_spirv::Op as Opcode;

use super::find;
use crate::front::builtins::call::{Call, Lowered, Refusal};
use crate::front::builtins::table::Family;
use crate::ir::{Handle, Type, TypeKind, Value};

/// The functions that differ from their instruction, less `ime_` or the like. Of two, the number of arguments decides.
#[rustfmt::skip]
const RENAMED: [(&str, [&str; 2]); 8] = [
    ("configure_ipe", ["ConfigureIpeLuma", "ConfigureIpeLumaChroma"]),
    ("evaluate_with_multi_reference", ["EvaluateWithMultiReference", "EvaluateWithMultiReferenceInterlaced"]),
    ("get_best_inter_distortion", ["GetBestInterDistortions"; 2]),
    ("get_inter_minor_shapes", ["GetInterMinorShape"; 2]),
    ("get_streamout_major_shape_distortions",
        ["GetStreamoutSingleReferenceMajorShapeDistortions", "GetStreamoutDualReferenceMajorShapeDistortions"]),
    ("get_streamout_major_shape_motion_vectors",
        ["GetStreamoutSingleReferenceMajorShapeMotionVectors", "GetStreamoutDualReferenceMajorShapeMotionVectors"]),
    ("get_streamout_major_shape_reference_ids",
        ["GetStreamoutSingleReferenceMajorShapeReferenceIds", "GetStreamoutDualReferenceMajorShapeReferenceIds"]),
    ("set_skc_bilinear_filter_enable", ["SetBilinearFilterEnable"; 2]),
];

#[derive(Clone, Copy)]
pub struct Motion {
    overloads: [Opcode; 2],
    wrapper: Option<Wrapper>,
}

/// What all phases have in common has instructions only for the `Mce` payload or result, which is the last argument.
#[derive(Clone, Copy)]
struct Wrapper {
    to_common: Opcode,
    /// For a payload, which is also what the function gives.
    from_common: Option<Opcode>,
}

/// Reads what follows `intel_sub_group_avc_`.
pub fn parse(name: &str) -> Option<Family> {
    let (phase, name) = name.split_once('_')?;
    let (phase, own) = (camel_case(phase), camel_case(name));
    let names = find(&RENAMED, name).unwrap_or([&own, &own]);
    let opcode = |phase: &str, name: &str| Opcode::from_name(&format!("SubgroupAvc{phase}{name}INTEL"));
    let overloads = |phase: &str| Some([opcode(phase, names[0])?, opcode(phase, names[1])?]);
    if let Some(overloads) = overloads(&phase) {
        return Some(Family::Motion(Motion { overloads, wrapper: None }));
    }
    let is_payload = name.starts_with("set_");
    let to_common = opcode(&phase, if is_payload { "ConvertToMcePayload" } else { "ConvertToMceResult" })?;
    let from_common = opcode("Mce", &format!("ConvertTo{phase}Payload")).filter(|_| is_payload);
    Some(Family::Motion(Motion { overloads: overloads("Mce")?, wrapper: Some(Wrapper { to_common, from_common }) }))
}

fn camel_case(name: &str) -> String {
    let capitalized = |word: &str| {
        word.chars().take(1).map(|c| c.to_ascii_uppercase()).chain(word.chars().skip(1)).collect::<String>()
    };
    name.split('_').map(capitalized).collect()
}

pub fn lower(call: &mut Call<'_, '_>, Motion { overloads, wrapper }: Motion) -> Lowered {
    let mut args = with_sampler_in_images(call);
    let fits = |opcode: &Opcode| opcode.info().is_some_and(|info| info.operands().len() == args.len());
    let opcode = overloads.into_iter().find(fits).ok_or(Refusal::Misfit)?;
    let Some((Wrapper { to_common, from_common }, last)) = wrapper.zip(args.last_mut()) else {
        return call.instruction(opcode, &args);
    };
    let name = if from_common.is_some() { "spirv.AvcMcePayloadINTEL" } else { "spirv.AvcMceResultINTEL" };
    let common = handle_type(call, name, &[]);
    *last = call.cursor.spirv(to_common, &[*last], common);
    let Some(from_common) = from_common else { return call.instruction(opcode, &args) };
    let changed = call.cursor.spirv(opcode, &args, common);
    call.instruction(from_common, &[changed])
}

/// The instructions take no sampler, but images that each have it.
fn with_sampler_in_images(call: &mut Call<'_, '_>) -> Vec<Value> {
    let mut args = call.args.to_vec();
    let is_sampler = |&arg: &Value| call.types().handle(call.type_of(arg)) == Some(Handle::Sampler);
    let Some(sampler) = args.iter().position(is_sampler).map(|position| args.remove(position)) else { return args };
    for arg in &mut args {
        let image = call.type_of(*arg);
        if let Some(Handle::Image(_)) = call.types().handle(image) {
            let ty = handle_type(call, "spirv.VmeImageINTEL", &[image]);
            *arg = call.cursor.spirv(Opcode::VmeImageINTEL, &[*arg, sampler], ty);
        }
    }
    args
}

fn handle_type(call: &mut Call<'_, '_>, name: &str, params: &[Type]) -> Type {
    let types = call.cursor.module.types_mut();
    let handle = Handle::from_target(name.as_bytes(), params, &[], types);
    types.intern(TypeKind::Handle(handle))
}
