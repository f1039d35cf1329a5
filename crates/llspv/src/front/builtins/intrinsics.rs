//! The intrinsics of LLVM's own SPIR-V target, `llvm.spv.*`, which clang emits for its `__builtin_spirv_*` functions.

use super::table::Family;
use crate::ir::SyncScope;

/// Each intrinsic, and the builtin that takes the same arguments.
const SYNONYMS: &[(&str, &str)] = &[
    ("abort", "__spirv_AbortKHR"),
    ("cross", "cross"),
    ("degrees", "degrees"),
    ("distance", "distance"),
    ("fdot", "dot"),
    ("flattened.thread.id.in.group", "get_local_linear_id"),
    ("generic.cast.to.ptr.explicit", "__spirv_GenericCastToPtrExplicit"),
    ("global.offset", "get_global_offset"),
    ("global.size", "get_global_size"),
    ("group.id", "get_group_id"),
    ("isfinite", "isfinite"),
    ("isinf", "isinf"),
    ("isnan", "isnan"),
    ("isnormal", "isnormal"),
    ("length", "length"),
    ("lerp", "mix"),
    ("nclamp", "__spirv_ocl_fclamp"),
    ("normalize", "normalize"),
    ("num.subgroups", "get_num_sub_groups"),
    ("num.workgroups", "get_num_groups"),
    ("radians", "radians"),
    ("rsqrt", "rsqrt"),
    ("sclamp", "__spirv_ocl_s_clamp"),
    ("smoothstep", "smoothstep"),
    ("step", "step"),
    ("subgroup.ballot", "sub_group_ballot"),
    ("subgroup.id", "get_sub_group_id"),
    ("subgroup.local.invocation.id", "get_sub_group_local_id"),
    ("subgroup.max.size", "get_max_sub_group_size"),
    ("subgroup.size", "get_sub_group_size"),
    ("thread.id", "get_global_id"),
    ("thread.id.in.group", "get_local_id"),
    ("uclamp", "__spirv_ocl_u_clamp"),
    ("wave.all", "sub_group_non_uniform_all"),
    ("wave.any", "sub_group_non_uniform_any"),
    ("wave.ballot", "sub_group_ballot"),
    ("wave.get.lane.count", "get_sub_group_size"),
    ("wave.is.first.lane", "sub_group_elect"),
    ("wave.readlane", "sub_group_shuffle"),
    ("workgroup.size", "get_local_size"),
];

const BARRIER_SCOPES: [(&str, SyncScope); 3] =
    [("group", SyncScope::Workgroup), ("device", SyncScope::Device), ("all", SyncScope::Device)];

/// Reads what follows `llvm.spv.`.
pub fn parse(mut name: &str) -> Option<Family> {
    while let Some((stem, _)) = name.rsplit_once('.').filter(|(_, last)| is_type(last)) {
        name = stem;
    }
    if let Some((memory, rest)) = name.split_once(".memory.barrier") {
        let scope = BARRIER_SCOPES.iter().find(|row| row.0 == memory)?.1;
        return matches!(rest, "" | ".with.group.sync").then_some(Family::FullFence { scope, waits: !rest.is_empty() });
    }
    Family::of(SYNONYMS.iter().find(|row| row.0 == name)?.1)
}

/// Whether a part of a name is a type, such as `i64`, `v4f32` or `p1`. No other part has a digit second.
fn is_type(part: &str) -> bool {
    part.as_bytes().get(1).is_some_and(u8::is_ascii_digit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_synonym_is_a_builtin() {
        for (name, _) in SYNONYMS {
            assert!(parse(name).is_some() && parse(&format!("{name}.v4f32.p1")).is_some(), "{name}");
        }
        assert!(parse("thread.id.elsewhere").is_none() && parse("group.memory.barrier.soon").is_none());
    }
}
