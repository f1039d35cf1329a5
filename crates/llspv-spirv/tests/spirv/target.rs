//! A target's limits: which alternative is taken, what is refused, and what the builder answers when asked.

use llspv_spirv::grammar::OperandKind;
use llspv_spirv::*;

use crate::support::*;

const NO_WRAP: Extension = Extension::SPV_KHR_no_integer_wrap_decoration;

fn sum(b: &mut Builder) -> Id {
    let (uint, one) = (b.type_int(32, false), b.constant_u32(1));
    b.i_add(uint, one, one)
}

fn no_wrap(b: &mut Builder) {
    let sum = sum(b);
    b.decorate(sum, Decoration::NoSignedWrap, ());
}

fn refusal(target: Target, body: impl FnOnce(&mut Builder)) -> String {
    let mut b = kernel_builder(target);
    entry_point(&mut b, "main", body);
    let polled = b.error().cloned();
    assert_eq!(polled, b.finish().err());
    polled.unwrap().to_string()
}

#[test]
fn a_version_is_taken_before_an_extension_unless_that_is_preferred() {
    let found = |target| declarations_for(kernel_builder(target), no_wrap);
    assert_eq!(found(Target::new()), "1.4");
    assert_eq!(found(Target::new().max_version(Version::V1_3)), format!("1.0 {NO_WRAP}"));
    assert_eq!(found(Target::new().prefer_extension(NO_WRAP)), format!("1.0 {NO_WRAP}"));
    assert_eq!(found(Target::new().prefer_extension(NO_WRAP).min_version(Version::V1_5)), "1.5");
}

#[test]
fn a_preferred_extension_is_dropped_when_the_version_rises_anyway() {
    let b = kernel_builder(Target::new().prefer_extension(NO_WRAP));
    assert_eq!(declarations_for(b, |b| _ = (no_wrap(b), b.require(Op::PtrEqual))), "1.4");
}

#[test]
fn a_declared_extension_makes_its_features_free() {
    let mut b = kernel_builder(Target::new());
    b.extension(NO_WRAP);
    assert!(b.is_free(Decoration::NoSignedWrap));
    assert_eq!(declarations_for(b, no_wrap), format!("1.0 {NO_WRAP}"));
}

#[test]
fn either_name_of_a_renamed_extension_serves() {
    let found = |target| declarations_for(kernel_builder(target), |b| b.capability(Capability::OptNoneEXT));
    assert_eq!(found(Target::new()), "1.0 OptNoneEXT SPV_EXT_optnone");
    let only_intel = Target::new().forbid_all_extensions().allow_extension(Extension::SPV_INTEL_optnone);
    assert_eq!(found(only_intel), "1.0 OptNoneEXT SPV_INTEL_optnone");
}

#[test]
fn a_non_semantic_import_needs_its_extension_before_1_6() {
    let found = |target| declarations_for(shader_builder(target), |b| _ = b.import(ExtInstSet::ClspvReflection));
    assert_eq!(found(Target::new()), "1.6");
    assert_eq!(found(Target::new().max_version(Version::V1_3)), "1.0 SPV_KHR_non_semantic_info");
}

#[test]
fn a_refusal_says_what_needed_what() {
    let old = || Target::new().max_version(Version::V1_2).forbid_all_extensions();
    let needs = |subject: &str, object: &str| format!("{subject} needs {object}, which the target does not allow");
    assert_eq!(
        refusal(old(), no_wrap),
        needs("OpDecorate with Decoration NoSignedWrap", &format!("SPIR-V 1.4 or the extension {NO_WRAP}"))
    );
    assert_eq!(
        refusal(old().forbid_capability(Capability::Float64), |b| _ = b.type_float(64)),
        needs("OpTypeFloat", "the capability Float64")
    );
    assert_eq!(refusal(old(), |b| b.require(Op::PtrEqual)), needs("OpPtrEqual", "SPIR-V 1.4"));
    assert_eq!(
        refusal(old(), |b| b.require(Op::BitReverse)),
        needs("OpBitReverse", "the extension SPV_KHR_bit_instructions")
    );
    assert_eq!(
        refusal(old().forbid_capability(Capability::Int64), |b| b.capability(Capability::Int64Atomics)),
        needs("Capability Int64Atomics", "the capability Int64")
    );
    assert_eq!(refusal(old(), |b| b.require(Op::Kill)), needs("OpKill", "the capability Shader"));
}

#[test]
fn a_removed_feature_caps_the_version() {
    let weak = Op::AtomicCompareExchangeWeak;
    let found = declarations_for(kernel_builder(Target::new()), |b| _ = (no_wrap(b), b.require(weak)));
    assert_eq!(found, format!("1.0 {NO_WRAP}"));
    let too_new = refusal(Target::new(), |b| _ = (b.require(Op::PtrEqual), b.require(weak)));
    assert!(too_new.starts_with("OpAtomicCompareExchangeWeak needs SPIR-V 1.3 or earlier"), "{too_new}");
    let too_old = refusal(Target::new(), |b| _ = (b.require(weak), b.require(Op::PtrEqual)));
    assert!(too_old.starts_with("OpPtrEqual needs SPIR-V 1.4"), "{too_old}");
}

#[test]
fn asking_changes_nothing() {
    let listed = [Capability::Kernel, Capability::Addresses, Capability::Linkage, Capability::Int8];
    let target = listed.into_iter().fold(Target::new().forbid_all_capabilities(), Target::allow_capability);
    let mut b = kernel_builder(target.max_version(Version::V1_4));
    assert!(b.allows(Capability::Int8) && !b.is_free(Capability::Int8));
    assert!(b.allows(Op::PtrEqual) && !b.is_free(Op::PtrEqual));
    assert!(b.is_free(Op::IAdd) && b.is_free(MemoryAccess::Aligned | MemoryAccess::Volatile));
    assert!(!b.allows(Capability::Int16) && !b.allows(Version::V1_5) && !b.allows(Op(0xFFFF)));
    assert!(!b.allows(MemoryAccess::Aligned | MemoryAccess::NonPrivatePointer));
    b.type_int(8, false);
    assert!(b.is_free(Capability::Int8));
    assert_eq!(declarations(&finish_valid(b)), "1.0 Linkage Int8");
}

#[test]
fn a_hint_is_kept_only_if_it_is_free_in_the_end_or_preferred() {
    let outcome = |target, later: Version| {
        let mut b = kernel_builder(target);
        entry_point(&mut b, "main", |b| {
            let sum = sum(b);
            b.decorate_hint(sum, Decoration::NoUnsignedWrap, ());
        });
        b.require(later);
        let module = finish_valid(b);
        (module.to_string().contains("NoUnsignedWrap"), declarations(&module))
    };
    assert_eq!(outcome(Target::new(), Version::V1_3), (false, "1.3".into()));
    assert_eq!(outcome(Target::new(), Version::V1_4), (true, "1.4".into()));
    assert_eq!(outcome(Target::new().prefer_extension(NO_WRAP), Version::V1_0), (true, format!("1.0 {NO_WRAP}")));
}

/// With the version capped, capabilities have to come by their extensions, some of which need a version too.
#[test]
fn every_capability_gets_what_the_validator_asks_for() {
    // These are valid only along with a memory model or an instruction of their own.
    let needs_more = [Capability::VulkanMemoryModel, Capability::BindlessTextureNV, Capability::GraphARM];
    let capabilities = (0..8000).filter(|&value| OperandKind::Capability.enumerant(value).is_some()).map(Capability);
    // The validator does not know these drafts.
    let drafts = [Extension::SPV_INTEL_joint_matrix, Extension::SPV_INTEL_hw_thread_queries];
    let is_draft =
        |capability: &Capability| capability.info().unwrap().extensions().iter().any(|it| drafts.contains(it));
    let mut complaints = Vec::new();
    for capability in capabilities.filter(|capability| !needs_more.contains(capability) && !is_draft(capability)) {
        let mut builders = [Version::V1_0, Version::V1_4, Version::V1_6].into_iter().flat_map(|version| {
            [kernel_builder, shader_builder].map(|builder| builder(Target::new().max_version(version)))
        });
        let mut b = builders.find(|b| b.allows(capability)).unwrap();
        b.require(capability);
        complaints.extend(validate(&finish(b)).err().map(|complaint| format!("{capability}: {complaint}")));
    }
    assert!(complaints.is_empty(), "{}", complaints.concat());
}
