//! Damaged modules, and small ones that stand for very much.

use llspv::{ErrorKind, Options, Pointers};
use llspv_spirv::{AddressingModel, Builder, Decoration, ExecutionModel, FunctionControl, Id, MemoryModel, Op, Target};
use llspv_testkit::{llvm_as, spirv_val};

use crate::kernel::{Kernel, bytes, for_vulkan};
use crate::specialization::OPERATIONS;
use crate::values::{ARITHMETIC, COMPOSITES, CONTROL, MEMORY};

/// The module that some words give, unless they are refused. A panic would come back as an internal error.
#[track_caller]
fn survive(words: &[u32], options: &Options, change: &str) -> Option<Vec<u32>> {
    let compiled = llspv::compile(&bytes(words), options);
    if let Err(error) = &compiled {
        assert_ne!(error.kind(), ErrorKind::Internal, "{change}: {error}");
    }
    compiled.ok()
}

#[test]
fn any_word_may_be_wrong() {
    // The validator is slow, so it sees a sample.
    const VALIDATED: usize = 40;
    let vulkan = for_vulkan(&Options::default(), Pointers::Logical);
    let mut accepted = 0;
    for kernel in [ARITHMETIC, COMPOSITES, CONTROL, MEMORY, OPERATIONS] {
        let original = Kernel { results: &kernel.results[..2], ..kernel }.words();
        for at in 1..original.len() {
            let word = original[at];
            for wrong in [word ^ 1, [0, u32::MAX, word.wrapping_sub(2), word ^ 1 << 16][at % 4]] {
                let mut words = original.clone();
                words[at] = wrong;
                let change = format!("{wrong:#x} at word {at} of\n{}", kernel.code);
                let Some(module) = survive(&words, &Options::default(), &change) else { continue };
                accepted += 1;
                if accepted % VALIDATED == 0 {
                    spirv_val(&module, "spv1.6");
                    // This direction folds even the constants that nothing uses, and so may refuse more.
                    match llspv::to_llvm_text(&bytes(&words), &Options::default()) {
                        Ok(text) => drop(llvm_as(text)),
                        Err(error) => assert_ne!(error.kind(), ErrorKind::Internal, "{change}: {error}"),
                    }
                    survive(&words, &vulkan, &change).iter().for_each(|shader| spirv_val(shader, "vulkan1.2"));
                }
            }
        }
    }
    assert!(accepted > 10 * VALIDATED);
}

#[test]
fn a_module_may_end_anywhere() {
    let whole = CONTROL.bytes();
    for length in (4..whole.len()).step_by(3) {
        let compiled = llspv::compile(&whole[..length], &Options::default());
        // Before its entry point it is a library with nothing in it.
        assert!(
            compiled.as_ref().map_or_else(|error| error.kind() == ErrorKind::Invalid, |_| length < 128),
            "{length}"
        );
    }
}

fn builder() -> Builder {
    Builder::new(Target::new(), AddressingModel::Physical64, MemoryModel::OpenCL)
}

/// Adds a kernel that keeps `value` in a variable.
fn add_kernel(builder: &mut Builder, name: &str, ty: Id, value: Id) {
    let void = builder.type_void();
    let signature = builder.type_function(void, &[]);
    let kernel = builder.id();
    builder.entry_point(ExecutionModel::Kernel, kernel, name);
    builder.function(kernel, void, FunctionControl::None, signature);
    builder.block();
    builder.value(Op::IAdd, ty, (value, value));
    builder.r#return();
    builder.function_end();
}

/// Kernels that all use the last of a chain of operations on one specialization constant.
fn chain(length: usize, kernels: usize) -> Vec<u8> {
    let mut builder = builder();
    let int = builder.type_int(32, false);
    let first = builder.spec_constant(int, 1);
    builder.decorate(first, Decoration::SpecId, 0);
    let last = (0..length).fold(first, |sum, _| builder.intern(Op::SpecConstantOp, int, (Op::IAdd, sum, first)));
    (0..kernels).for_each(|number| add_kernel(&mut builder, &format!("k{number}"), int, last));
    bytes(&builder.finish().unwrap())
}

#[test]
fn constants_may_nest_to_any_depth() {
    let module = chain(30_000, 1);
    let small_stack = std::thread::Builder::new().stack_size(1 << 19);
    let compiled = small_stack.spawn(move || llspv::compile(&module, &Options::default())).unwrap().join().unwrap();
    assert!(compiled.unwrap().len() > 5 * 30_000);
}

#[test]
fn what_multiplies_is_refused_past_a_limit() {
    let targets = "%c1 ".repeat(3000);
    let group = "OpDecorate %group Restrict\n".repeat(3000)
        + &format!("%group = OpDecorationGroup OpGroupDecorate %group {targets}");
    let vast = "%length = OpConstant %long 0x10000000000 %row = OpTypeArray %int %length %zeros = OpConstantNull %row";
    let replicated = format!("{vast} %ones = OpConstantCompositeReplicateEXT %row %c1");
    let inserted = format!("{vast} %one = OpSpecConstantOp %row CompositeInsert %c1 %zeros 0");
    for (notes, declarations) in [(&*group, ""), ("", &*replicated), ("", &*inserted)] {
        assert_eq!(Kernel { notes, declarations, ..Kernel::default() }.refusal().kind(), ErrorKind::Limit);
    }
}
