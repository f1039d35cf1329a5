//! SPIR-V's universal limits: a module may reach each, and not pass it.

use llspv_spirv::*;

use crate::support::kernel_builder;

/// `add` puts so many of something in a module, in the middle of a function.
#[track_caller]
fn has_limit(name: &str, limit: u32, add: impl Fn(&mut Builder, Id, u32)) {
    let error = |count| {
        let mut b = kernel_builder(Target::new());
        let (function, void) = (b.id(), b.type_void());
        let signature = b.type_function(void, &[]);
        b.function(function, void, FunctionControl::None, signature);
        b.block();
        let word = b.type_int(32, false);
        add(&mut b, word, count);
        b.error().map(ToString::to_string)
    };
    assert_eq!(error(limit), None);
    let message = error(limit + 1).unwrap();
    assert!(message.contains(name) && message.contains(&limit.to_string()), "{message}");
}

#[test]
fn a_built_in_counts_among_the_global_variables() {
    has_limit("global variables", 65_535, |b, word, count| {
        b.built_in(BuiltIn::WorkDim, word);
        (1..count).for_each(|_| _ = b.variable_of(word, StorageClass::Workgroup, None));
    });
}

#[test]
fn types_are_limited_in_width_and_depth() {
    has_limit("parameters", 255, |b, word, count| _ = b.type_function(word, &vec![word; count as usize]));
    has_limit("fields", 16_383, |b, word, count| _ = b.type_struct_unique(&vec![word; count as usize]));
    has_limit("depth", 255, |b, word, count| _ = (0..count).fold(word, |inner, _| b.type_struct_unique(&[inner])));
}

#[test]
fn operands_are_limited_also_after_a_short_instruction_of_their_kind() {
    has_limit("arguments", 255, |b, word, count| {
        let one = b.constant_u32(1);
        for count in [1, count] {
            b.ext_inst(word, OpenClStd::Printf, &vec![one; count as usize][..]);
        }
    });
    has_limit("cases", 16_383, |b, _, count| {
        let (long, label) = (b.type_int(64, false), b.id());
        let selector = b.constant(long, 0);
        for count in [1, count] {
            b.switch(long, selector, label, &(0..count.into()).map(|case| (case, label)).collect::<Vec<_>>());
        }
    });
}
