//! PTX that reaches memory or other statements, as clang passes it on, and what is refused.

use llspv::{ErrorKind, Options, Pointers};
use llspv_testkit::run::{Arg, Program, Range};
use llspv_testkit::spirv_dis;

use super::module;
use crate::cuda::{Vendor, device_ir};
use crate::harness::{compile, on_each_device, on_intel, on_lavapipe, vulkan};

fn run(program: &Program, kernel: &str) -> [u32; 32] {
    let counting: [u32; 32] = std::array::from_fn(|at| at as u32);
    let mut out = [0; 32];
    program.run(kernel, Range::new([32]).local([32]), [Arg::buffer(&mut out), Arg::input(&counting)]).unwrap();
    out
}

fn each(result: impl Fn(u32) -> u32) -> [u32; 32] {
    std::array::from_fn(|thread| result(thread as u32))
}

fn check(program: &Program) {
    assert_eq!(run(program, "across"), each(|t| 100 + u32::from(t >= 16) + 10 * (t & 1)));
    assert_eq!(run(program, "memory"), each(|t| 4 + 6 + t + if t == 0 { 9 } else { 1000 } - 2));
    let atomics = [496, -26i32 as u32, 2, 7, 31 * 7, 16f32.to_bits(), 0x5400_5000, 0x4200_0000];
    assert_eq!(run(program, "atomics")[..8], atomics);
    assert_eq!(run(program, "shared"), each(|t| if t % 3 == 0 { t } else { 2 * t }));
    assert_eq!(run(program, "pointers")[..8], [3, 5, 2, 5, 0, 1, 13, 0]);
}

#[test]
fn assembly_reaches_memory_and_later_statements() {
    let source = include_str!("programs.cu");
    on_each_device(&device_ir(source, Vendor::Nvidia, &["-O2"]), check);
    let unoptimized = device_ir(source, Vendor::Nvidia, &["-O0"]);
    on_intel(&unoptimized, check);
    check(&on_lavapipe(&unoptimized, &vulkan(Pointers::Logical)));
}

/// Both divisions call one function of the library, and only one of them differs between threads.
#[test]
fn a_loop_that_math_bounds_stays_uniform() {
    let source = r#"extern "C" __global__ void k(float *out, int n) {
        __shared__ float tile[32];
        for (int turn = 0; turn < n / 3.0f; turn++) {
            tile[threadIdx.x] = out[turn] / threadIdx.x;
            __syncthreads();
            out[n + threadIdx.x] += tile[31 - threadIdx.x];
            __syncthreads();
        }
    }"#;
    let assembly = spirv_dis(&compile(&device_ir(source, Vendor::Nvidia, &["-O2"]), &Options::default()));
    assert!(assembly.contains("divide_fused"));
    // Two more are in the loop that never runs, for PoCL.
    assert_eq!(assembly.matches("OpControlBarrier").count(), 4);
    assert_eq!(assembly.matches(" Workgroup\n").count(), 1);
}

#[test]
fn what_has_no_meaning_is_refused_by_name() {
    use ErrorKind::{Invalid, Unsupported};
    let assembly = |text: &str| format!("call i32 asm \"{text}\", \"=r,r\"(i32 %x)");
    let cases = [
        (assembly("tex.1d.v4.s32.s32 {$0, _, _, _}, [t, {$1}];"), Unsupported, "`tex.1d.v4.s32.s32`"),
        (assembly("add.s32 $0, $1, 1; add.twice.s32 $0, $1, 1;"), Unsupported, "`add.twice.s32`"),
        (assembly("popc.f32 $0, $1;"), Unsupported, "`popc.f32`"),
        (assembly("again: bra again;"), Unsupported, "the label `again`"),
        (assembly("mov.u32 $0, table;"), Unsupported, "`table`"),
        (assembly("mov.u32 $0, %nonsense;"), Unsupported, "nonsense"),
        (assembly("addc.u32 $0, $1, 0;"), Unsupported, "a carry"),
        (assembly("ld.shared.u32 $0, [$1];"), Unsupported, "cut to 32 bits"),
        (assembly("add.s32 $0, $1;"), Invalid, "do not fit `add.s32`"),
        (assembly("add.s32 $0, $1, $1, $1;"), Invalid, "do not fit `add.s32`"),
        (assembly("}"), Invalid, "closes nothing"),
        ("call i32 asm \"\", \"=r,r,r\"(i32 %x)".into(), Invalid, "constraints"),
        ("call i32 @__nv_sinf(i32 %x)".into(), Invalid, "`__nv_sinf`"),
        ("call i32 @llvm.nvvm.ff2f16x2.rs(i32 %x, i32 %x)".into(), Unsupported, "`llvm.nvvm.ff2f16x2.rs`"),
        ("call i32 @llvm.amdgcn.cubeid(i32 %x)".into(), Unsupported, "`llvm.amdgcn.cubeid`"),
    ];
    let declarations = "declare i32 @__nv_sinf(i32)\ndeclare i32 @llvm.nvvm.ff2f16x2.rs(i32, i32)\ndeclare i32 @llvm.amdgcn.cubeid(i32)";
    for (call, kind, words) in cases {
        let input = module(&format!("%x = load i32, ptr %in\n%y = {call}\nstore i32 %y, ptr %out"), declarations);
        let error = llspv::compile(&input, &Options::default()).unwrap_err();
        assert!(error.kind() == kind && error.message().contains(words), "{call}: {error}");
        assert!(error.report("input").to_string().contains("%y = call"), "{}", error.report("input"));
    }
}
