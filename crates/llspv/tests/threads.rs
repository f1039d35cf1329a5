//! The module, and the error, are the same for any number of threads.

use std::fmt::Write;
use std::num::NonZeroUsize;

use llspv::{Error, Options, Target};
use llspv_testkit::{clang, llvm_as};

/// Enough for two threads as bitcode, and for three as text.
const FUNCTIONS: usize = 440;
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
    assert!(input.len() > 256 << 10, "{} bytes are too few for threads", input.len());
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

/// Functions that each need `body`, between arithmetic that makes the input large. Only every third is exported.
fn program_with(declarations: &str, body: impl Fn(usize) -> String) -> String {
    let mut text = format!("target triple = \"spir64\"\n{declarations}\n");
    for number in 0..FUNCTIONS {
        let linkage = if number % 3 == 0 { "" } else { "internal" };
        _ = writeln!(
            text,
            "define {linkage} spir_func i32 @f{number}(ptr addrspace(1) %p, i32 %v0) {{\n{}",
            body(number)
        );
        for step in 0..STEPS {
            _ = writeln!(
                text,
                "%m{step} = mul i32 %v{step}, {}\n%v{} = xor i32 %m{step}, %v0",
                number + step,
                step + 1
            );
        }
        // So the last of each three is never called.
        if number % 3 == 0 && number + 1 < FUNCTIONS {
            _ = writeln!(text, "call spir_func i32 @f{}(ptr addrspace(1) %p, i32 %v{STEPS})", number + 1);
        }
        _ = writeln!(text, "ret i32 %v{STEPS}\n}}");
    }
    text
}

fn assert_same_outcome(text: &str) -> Result<Vec<u32>, String> {
    let outcome = |threads| with_threads(text.as_bytes(), Target::OpenCl, threads).map_err(|error| error.to_string());
    let alone = outcome(1);
    assert!(outcome(2) == alone && outcome(4) == alone);
    alone
}

#[test]
fn lowering_may_add_types_constants_and_globals() {
    let declarations = "declare void @llvm.memset.p1.i64(ptr addrspace(1), i8, i64, i1)
                        declare spir_func i64 @_Z13get_global_idj(i32)";
    let body = |number: usize| {
        let (bits, lanes) = (65 + number % 60, 5 + number % 9);
        format!(
            "call void @llvm.memset.p1.i64(ptr addrspace(1) align 4 %p, i8 0, i64 {}, i1 false)
             %id = call spir_func i64 @_Z13get_global_idj(i32 0)
             %wide = zext i64 %id to i{bits}
             %square = mul i{bits} %wide, {number}
             store i{bits} %square, ptr addrspace(1) %p
             %vector = load <{lanes} x i16>, ptr addrspace(1) %p, !nontemporal !{{i32 1}}
             %sum = add <{lanes} x i16> %vector, splat (i16 {number})
             store <{lanes} x i16> %sum, ptr addrspace(1) %p",
            4 * number
        )
    };
    assert_same_outcome(&program_with(declarations, body)).unwrap();
}

#[test]
fn a_body_may_declare_its_intrinsics_by_calling_them() {
    let body = |number: usize| {
        let bits = 2 + number / 10;
        format!(
            "%narrow = load i{bits}, ptr addrspace(1) %p\n%count = call i{bits} @llvm.ctpop.i{bits}(i{bits} %narrow)"
        )
    };
    assert_same_outcome(&program_with("", body)).unwrap();
}

#[test]
fn a_late_body_may_need_the_whole_program() {
    let body = |number: usize| match number {
        300 => {
            "%callee = select i1 true, ptr @f1, ptr @f4\ncall spir_func i32 %callee(ptr addrspace(1) %p, i32 1)".into()
        }
        _ => String::new(),
    };
    let kernel = "define spir_kernel void @k() {\nret void\n}";
    assert_same_outcome(&program_with(kernel, body)).unwrap();
}

#[test]
fn a_function_that_nothing_calls_is_verified_but_not_lowered() {
    let in_function = |wanted: usize, code: &str| {
        let body = |number| if number == wanted { code.to_owned() } else { String::new() };
        assert_same_outcome(&program_with("declare void @llvm.unheard.of()", body))
    };
    in_function(302, "call void @llvm.unheard.of()").unwrap();
    assert!(
        in_function(301, "call void @llvm.unheard.of()").unwrap_err().contains("`llvm.unheard.of` is not supported")
    );
    assert!(in_function(302, "%early = add i32 %m3, 1").unwrap_err().contains("does not dominate"));
}
