//! The module, and the error, are the same for any number of threads.

use std::fmt::Write;
use std::num::NonZeroUsize;

use llspv::{Error, Options, Target};
use llspv_testkit::{clang, llvm_as};

/// Enough for two threads as bitcode, and for three as text.
const FUNCTIONS: usize = 1000;
const STEPS: usize = 60;

/// Each function has types, constants and attributes that no other has, and calls one that lies far from it.
fn program(fault_in: &[usize]) -> String {
    let mut text =
        String::from("target triple = \"spir64\"\n@table = addrspace(2) constant [2 x i32] [i32 3, i32 4]\n");
    for number in 0..FUNCTIONS {
        let (len, other) = (number + 1, (number + FUNCTIONS / 2) % FUNCTIONS);
        _ = writeln!(text, "define spir_func i32 @f{number}(i32 %x) {{\n%array = alloca [{len} x i32]");
        _ = writeln!(text, "%slot = getelementptr i32, ptr %array, i32 %x\nstore i32 {number}, ptr %slot");
        _ = writeln!(text, "%first = load i32, ptr addrspace(2) getelementptr (i8, ptr addrspace(2) @table, i64 4)");
        _ = match number < other {
            true => writeln!(text, "%v0 = call spir_func i32 @f{other}(i32 noundef %first) \"note\"=\"{number}\""),
            false => writeln!(text, "%v0 = load i32, ptr %array"),
        };
        for step in 0..STEPS {
            let constant = (number * STEPS + step) * 40_503;
            _ = writeln!(text, "%m{step} = mul i32 %v{step}, {constant}\n%v{} = xor i32 %m{step}, %x", step + 1);
        }
        let fault = if fault_in.contains(&number) { "%late = add i32 %later, 1\n%later = add i32 %x, 1\n" } else { "" };
        _ = writeln!(text, "{fault}ret i32 %v{STEPS}\n}}");
    }
    text + "define spir_kernel void @k(ptr addrspace(1) %out, i32 %x) {
              %r = call spir_func i32 @f7(i32 %x)
              store i32 %r, ptr addrspace(1) %out
              ret void
            }"
}

fn with_threads(input: &[u8], target: Target, threads: usize) -> Result<Vec<u32>, Error> {
    assert!(input.len() > 1 << 20, "{} bytes are too few for threads", input.len());
    let mut options = Options::default();
    (options.target, options.threads) = (target, NonZeroUsize::new(threads));
    llspv::compile(input, &options)
}

#[test]
fn the_words_do_not_depend_on_the_threads() {
    let text = program(&[]);
    for target in [Target::OpenCl, Target::Vulkan1_1] {
        let alone = with_threads(text.as_bytes(), target, 1).unwrap();
        assert!(with_threads(text.as_bytes(), target, 3).unwrap() == alone, "as text, for {target:?}");
        assert!(with_threads(&llvm_as(&text), target, 3).unwrap() == alone, "as bitcode, for {target:?}");
    }
}

#[test]
fn nor_does_debug_information() {
    let function = |number| {
        let steps: String =
            (0..STEPS).map(|step| format!("int v{} = v{step} * {step} ^ {number};\n", step + 1)).collect();
        format!("kernel void k{number}(global int *p) {{ int v0 = *p;\n{steps} *p = v{STEPS}; }}\n")
    };
    let bitcode = clang(&(0..FUNCTIONS / 4).map(function).collect::<String>(), &["-g", "-O0"]);
    assert!(with_threads(&bitcode, Target::OpenCl, 3).unwrap() == with_threads(&bitcode, Target::OpenCl, 1).unwrap());
}

#[test]
fn the_first_fault_is_the_one_that_is_reported() {
    let text = program(&[150, FUNCTIONS - 1]);
    for target in [Target::OpenCl, Target::Vulkan1_1] {
        let error = with_threads(text.as_bytes(), target, 3).unwrap_err().to_string();
        assert!(error.contains("f150") && error.contains("does not dominate"), "{error}");
    }
}
