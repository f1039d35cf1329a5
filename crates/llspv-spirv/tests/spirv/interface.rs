//! An entry point lists exactly the global variables that it reaches.

use llspv_spirv::*;

use crate::support::*;

fn interfaces(b: Builder) -> Vec<Vec<Id>> {
    finish_valid(b).entry_points().map(|entry| entry.interface).collect()
}

fn call(b: &mut Builder, callee: Id) {
    let void = b.type_void();
    b.function_call(void, callee, &[]);
}

#[test]
fn calls_are_followed_and_1_4_lists_every_storage_class() {
    for version in [Version::V1_3, Version::V1_4] {
        let mut b = kernel_builder(Target::new());
        let uint = b.type_int(32, false);
        let input = b.built_in(BuiltIn::WorkDim, uint);
        let [used, _unused] = [(); 2].map(|()| b.variable_of(uint, StorageClass::CrossWorkgroup, None));
        let leaf = function(&mut b, |b| _ = (built_in_scalar(b, BuiltIn::WorkDim), b.load(uint, used, ())));
        let middle = function(&mut b, |b| _ = [leaf, leaf].map(|callee| call(b, callee)));
        entry_point(&mut b, "deep", |b| call(b, middle));
        entry_point(&mut b, "none", |_| ());
        entry_point(&mut b, "both", |b| _ = [middle, leaf].map(|callee| call(b, callee)));
        b.require(version);
        let reached = if version == Version::V1_4 { vec![input, used] } else { vec![input] };
        assert_eq!(interfaces(b), [reached.clone(), vec![], reached]);
    }
}

#[test]
fn initializers_and_constant_expressions_are_followed() {
    let mut b = kernel_builder(Target::new().min_version(Version::V1_4));
    let global = StorageClass::CrossWorkgroup;
    let (uint, byte) = (b.type_int(32, false), b.type_int(8, false));
    let (target, pointer) = (b.variable_of(uint, global, None), b.type_pointer(global, byte));
    let address = b.spec_constant_op(pointer, Op::Bitcast, target);
    let record = b.type_struct(&[pointer]);
    let initializer = b.spec_constant_composite(record, &[address]);
    let table = b.variable_of(record, global, Some(initializer));
    entry_point(&mut b, "table", |b| _ = b.load(record, table, ()));
    entry_point(&mut b, "address", |b| _ = b.load(byte, address, ()));
    entry_point(&mut b, "local", |b| _ = b.variable_of(pointer, StorageClass::Function, Some(address)));
    assert_eq!(interfaces(b), [vec![target, table], vec![target], vec![target]]);
}

#[test]
fn a_literal_is_not_taken_for_an_id() {
    let mut b = kernel_builder(Target::new());
    let (uint, file) = (b.type_int(32, false), b.string("main.cl"));
    let input = b.built_in(BuiltIn::WorkDim, uint);
    entry_point(&mut b, "main", |b| {
        let (same_number, next) = (b.constant_u32(input.word()), b.id());
        b.line(file, input.word(), input.word());
        b.switch(uint, same_number, next, &[(input.word().into(), next)]);
        b.label(next);
    });
    assert_eq!(interfaces(b), [[]]);
}

#[test]
fn what_the_caller_listed_stays_and_is_not_repeated() {
    let mut b = kernel_builder(Target::new().min_version(Version::V1_4));
    let uint = b.type_int(32, false);
    let [used, listed, both] = [(); 3].map(|()| b.variable_of(uint, StorageClass::Workgroup, None));
    let main = function(&mut b, |b| _ = [used, both].map(|variable| b.load(uint, variable, ())));
    b.effect(Op::EntryPoint, (ExecutionModel::Kernel, main, Text(b"main"), [both, listed]));
    assert_eq!(interfaces(b), [[both, listed, used]]);
}

#[test]
fn a_long_chain_of_calls_needs_no_stack() {
    let mut b = kernel_builder(Target::new());
    let leaf = function(&mut b, |b| _ = built_in_scalar(b, BuiltIn::WorkDim));
    let top = (0..30_000).fold(leaf, |callee, _| function(&mut b, |b| call(b, callee)));
    b.entry_point(ExecutionModel::Kernel, top, "top");
    let input = b.find_built_in(BuiltIn::WorkDim).unwrap();
    assert_eq!(finish(b).entry_points().next().unwrap().interface, [input]);
}

#[test]
fn noted_uses_stand_in_for_the_search_until_other_variables_count() {
    for version in [Version::V1_3, Version::V1_4] {
        let mut b = kernel_builder(Target::new().min_version(version));
        let uint = b.type_int(32, false);
        let input = b.built_in(BuiltIn::WorkDim, uint);
        let global = b.variable_of(uint, StorageClass::CrossWorkgroup, None);
        let leaf = function(&mut b, |b| {
            b.note_use(input);
            b.load(uint, input, ());
            b.load(uint, global, ());
        });
        entry_point(&mut b, "caller", |b| {
            b.note_use(leaf);
            call(b, leaf);
        });
        entry_point(&mut b, "none", |_| ());
        b.rely_on_noted_uses();
        let reached = if version == Version::V1_4 { vec![input, global] } else { vec![input] };
        assert_eq!(interfaces(b), [reached, vec![]]);
    }
}

/// The variable is not noted, so it is listed only if the code is searched.
#[test]
fn a_literal_that_equals_the_id_of_a_function_causes_no_search() {
    let mut b = kernel_builder(Target::new());
    let uint = b.type_int(32, false);
    let input = b.built_in(BuiltIn::WorkDim, uint);
    let main = entry_point(&mut b, "main", |b| _ = b.load(uint, input, ()));
    let (side, pair) = (b.spec_constant(uint, main.word().into()), b.type_vector(uint, 2));
    b.value(Op::SpecConstantComposite, pair, [side, side]);
    b.rely_on_noted_uses();
    let module = Module::from_words(b.finish().unwrap()).unwrap();
    assert_eq!(module.entry_points().next().unwrap().interface, []);
}
