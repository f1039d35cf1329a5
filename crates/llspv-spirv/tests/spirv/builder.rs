//! Interning, the order of sections, and instructions that cannot be written.

use llspv_spirv::*;

use crate::support::*;

fn fault_of(body: impl FnOnce(&mut Builder)) -> (Op, Fault) {
    let mut b = kernel_builder(Target::new());
    body(&mut b);
    match b.finish() {
        Err(Error::Malformed { op, fault, .. }) => (op, fault),
        other => panic!("expected a malformed instruction, not {other:?}"),
    }
}

#[test]
fn equal_types_and_constants_are_shared_unless_unique() {
    let mut b = kernel_builder(Target::new());
    let (uint, byte) = (b.type_int(32, false), b.type_int(8, false));
    assert_eq!(b.type_int(32, true), uint);
    assert_eq!(b.constant(uint, 7), b.constant_u32(7));
    assert_eq!(b.constant(byte, u64::MAX), b.constant(byte, 255));
    assert_ne!(b.constant(byte, 7), b.constant(uint, 7));
    assert_ne!(b.constant_f32(0.0), b.constant_f32(-0.0));
    assert_eq!(b.string("a.cl"), b.string("a.cl"));
    assert_ne!(b.spec_constant(uint, 7), b.spec_constant(uint, 7));
    let (unique, shared) = (b.type_struct_unique(&[uint]), b.type_struct(&[uint]));
    assert_ne!(unique, shared);
    assert_eq!(b.type_struct(&[uint]), shared);
    assert_ne!(b.type_struct_unique(&[uint]), shared);
    let many: Vec<Id> = (0..5000).map(|value| b.constant_u32(value)).collect();
    assert!((0..5000).all(|value| b.constant_u32(value) == many[value as usize]));
    assert!((0..5000).all(|value| b.definition(many[value as usize]).unwrap().operands() == [value]));
    finish_valid(b);
}

#[test]
fn a_narrow_signed_constant_is_sign_extended() {
    let mut b = shader_builder(Target::new());
    let (short, long) = (b.type_int(16, true), b.type_int(64, true));
    let (narrow, wide) = (b.constant(short, 0x8000), b.constant(long, -2_i64 as u64));
    assert_eq!(b.definition(narrow).unwrap().operands(), [0xFFFF_8000]);
    assert_eq!(b.definition(wide).unwrap().operands(), [0xFFFF_FFFE, 0xFFFF_FFFF]);
    finish_valid(b);
}

#[test]
fn a_struct_can_point_to_itself() {
    let mut b = kernel_builder(Target::new());
    let next = b.type_forward_pointer(StorageClass::CrossWorkgroup);
    let node = b.type_struct_unique(&[next]);
    b.complete_pointer(next, StorageClass::CrossWorkgroup, node);
    assert_eq!(b.type_pointer(StorageClass::CrossWorkgroup, node), next);
    finish_valid(b);
}

#[test]
fn anything_can_be_added_in_the_middle_of_a_function() {
    let mut b = kernel_builder(Target::new());
    let main = entry_point(&mut b, "main", |b| {
        let (void, later, import) = (b.type_void(), b.id(), b.id());
        b.branch(later);
        b.label(later);
        let uint = b.type_int(32, false);
        let first = b.variable_of(uint, StorageClass::Function, None);
        let helper = function(b, |b| _ = b.variable_of(uint, StorageClass::Function, None));
        b.function_call(void, helper, &[]);
        let signature = b.type_function(void, &[uint]);
        b.function(import, void, FunctionControl::None, signature);
        b.function_parameter(uint);
        b.function_end();
        b.decorate(import, Decoration::LinkageAttributes, (Text(b"import"), LinkageType::Import));
        b.module_processed("tested");
        b.name(first, "first");
        let file = b.string("main.cl");
        b.source(SourceLanguage::OpenCL_C, 120, Some(file), Some(b"kernel void main() {}"));
        let value = b.load(uint, first, ());
        b.function_call(void, import, &[value]);
        b.variable_of(uint, StorageClass::Function, None);
    });
    let module = finish_valid(b);
    let body: Vec<Op> = module.function(main).map(Instruction::op).collect();
    let [variable, call] = [Op::Variable, Op::FunctionCall];
    assert_eq!(
        body,
        [Op::Function, Op::Label, variable, variable, Op::Branch, Op::Label, call, Op::Load, call, Op::Return]
    );
    assert_reassembles(&module);
}

#[test]
fn a_phi_can_use_a_value_that_is_defined_later() {
    let mut b = kernel_builder(Target::new());
    entry_point(&mut b, "count", |b| {
        let (uint, boolean, one) = (b.type_int(32, false), b.type_bool(), b.constant_u32(1));
        let [before, header, exit, next] = [(); 4].map(|()| b.id());
        b.branch(before);
        b.label(before);
        b.branch(header);
        b.label(header);
        let counter = b.phi(uint, &[(one, before), (next, header)]);
        b.emit(Op::IAdd, Some(uint), Some(next), &[counter.word(), one.word()][..]);
        let is_done = b.i_equal(boolean, next, one);
        b.branch_conditional(is_done, exit, header, &[]);
        b.label(exit);
    });
    finish_valid(b);
}

#[test]
fn the_longest_instruction_fits_and_one_more_word_does_not() {
    let construct = |b: &mut Builder, members: usize| {
        function(b, |b| {
            let id = b.type_void();
            b.composite_construct(id, &[]);
            b.composite_construct(id, &vec![id; members]);
        });
    };
    let mut b = kernel_builder(Target::new());
    construct(&mut b, MAX_INSTRUCTION_WORDS - 3);
    assert_eq!(finish(b).instructions().map(|found| found.words().len()).max(), Some(MAX_INSTRUCTION_WORDS));
    assert_eq!(fault_of(|b| construct(b, MAX_INSTRUCTION_WORDS - 2)), (Op::CompositeConstruct, Fault::TooLong));
    let structure = |b: &mut Builder, members| [b.type_bool()].map(|member| b.type_struct(&vec![member; members]));
    for members in [MAX_INSTRUCTION_WORDS - 1, MAX_INSTRUCTION_WORDS, 200_000] {
        assert_eq!(fault_of(|b| _ = structure(b, members)), (Op::TypeStruct, Fault::TooLong));
    }
    assert_eq!(fault_of(|b| _ = b.string(vec![b'x'; 1 << 18])), (Op::String, Fault::TooLong));
    let huge = |b: &mut Builder| _ = [b.type_int(u32::MAX, false)].map(|ty| b.constant(ty, 1));
    assert_eq!(fault_of(huge), (Op::Constant, Fault::TooLong));
}

#[test]
fn mistakes_are_errors() {
    assert_eq!(fault_of(|b| _ = (b.string("a"), b.string("a\0"))), (Op::String, Fault::NulInString));
    assert_eq!(fault_of(|b| b.source_extension("a\0b")), (Op::SourceExtension, Fault::NulInString));
    assert_eq!(fault_of(|b| _ = (function(b, |_| ()), b.r#return())), (Op::Return, Fault::OutsideFunction));
    assert_eq!(fault_of(|b| b.effect(Op(0xFFFF), ())), (Op(0xFFFF), Fault::UnknownOpcode));
    assert_eq!(fault_of(|b| b.effect(Op::TypeVoid, ())), (Op::TypeVoid, Fault::MissingOperand));
    assert_eq!(fault_of(|b| _ = b.intern(Op::TypeInt, None, ())), (Op::TypeInt, Fault::MissingOperand));
    assert_eq!(fault_of(|b| _ = [b.type_bool()].map(|ty| b.constant(ty, 1))), (Op::Constant, Fault::NotANumberType));
    let decorate = |decoration| move |b: &mut Builder| _ = [b.id()].map(|id| b.decorate(id, decoration, ()));
    assert_eq!(fault_of(decorate(Decoration::Alignment)), (Op::Decorate, Fault::MissingOperand));
    let unknown = Fault::UnknownValue(grammar::OperandKind::Decoration, 99_999);
    assert_eq!(fault_of(decorate(Decoration(99_999))), (Op::Decorate, unknown));
    let open = |b: &mut Builder| _ = [b.id()].map(|id| b.function(id, id, FunctionControl::None, id));
    assert_eq!(fault_of(open), (Op::Function, Fault::UnfinishedFunction));
}

#[test]
fn the_id_bound_is_kept() {
    let with_constants = |count| {
        let mut b = kernel_builder(Target::new().max_id_bound(10));
        (0..count).for_each(|value| _ = b.constant_u32(value));
        b.finish().map(|words| words[3])
    };
    assert_eq!(with_constants(8), Ok(10));
    assert!(matches!(with_constants(9), Err(Error::TooManyIds { limit: 10, .. })));
}

#[test]
fn a_mistake_is_found_after_a_sound_instruction_of_the_same_kind() {
    let fault_after_name = |text: &[u32]| {
        fault_of(|b| {
            let id = b.id();
            b.name(id, "sound");
            b.effect(Op::Name, (id, text));
        })
    };
    assert_eq!(fault_after_name(&[u32::MAX]), (Op::Name, Fault::UnterminatedString));
    assert_eq!(fault_after_name(&[0, 0]), (Op::Name, Fault::ExtraOperand));
    let ends_twice = |b: &mut Builder| {
        function(b, |_| ());
        b.function_end();
    };
    assert_eq!(fault_of(ends_twice), (Op::FunctionEnd, Fault::OutsideFunction));
}

#[test]
fn a_lanewise_selection_needs_no_later_version() {
    let mut b = kernel_builder(Target::new());
    function(&mut b, |b| {
        let (truth, uint) = (b.type_bool(), b.type_int(32, false));
        let (truths, uints) = (b.type_vector(truth, 2), b.type_vector(uint, 2));
        let (condition, zeros) = (b.constant_null(truths), b.constant_null(uints));
        let result = b.id();
        b.select_lanewise(uints, result, condition, [zeros, zeros]);
    });
    assert_eq!(b.version(), Version::V1_0);
    assert!(finish_valid(b).instructions().any(|instruction| instruction.op() == Op::Select));
}

#[test]
fn variables_keep_their_order_at_the_top_and_controls_can_be_edited() {
    let mut b = kernel_builder(Target::new());
    let uint = b.type_int(32, false);
    let (mut variables, mut inner) = (Vec::new(), None);
    let outer = function(&mut b, |b| {
        variables.extend([(); 2].map(|()| b.variable_of(uint, StorageClass::Function, None)));
        b.load(uint, variables[0], ());
        inner = Some(function(b, |b| _ = b.variable_of(uint, StorageClass::Function, None)));
        variables.push(b.variable_of(uint, StorageClass::Function, None));
    });
    b.edit_function_controls(|id, _| if id == outer { FunctionControl::Inline } else { FunctionControl::DontInline });
    let module = finish_valid(b);
    let top: Vec<Id> = module.function(outer).skip(2).take(3).filter_map(Instruction::result).collect();
    assert_eq!(top, variables);
    let control = |id: Id| FunctionControl(module.function(id).next().unwrap().operands()[0]);
    assert_eq!([outer, inner.unwrap()].map(control), [FunctionControl::Inline, FunctionControl::DontInline]);
}
