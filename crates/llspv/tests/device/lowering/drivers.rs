//! Valid forms that some driver fails on, and capabilities that some driver lacks.

use llspv::Options;
use llspv_spirv::{Capability, Module, Op, Version};
use llspv_testkit::run::{Arg, Range};
use llspv_testkit::{clang, spirv_dis};

use crate::harness::{compile, ir, on_each_device, on_opencl};

fn module(input: &[u8]) -> Module {
    Module::from_words(compile(input, &Options::default())).unwrap()
}

#[test]
fn cases_that_share_a_phi_reach_it_by_one_edge() {
    let input = ir("
        define spir_kernel void @test(ptr addrspace(1) %p) {
        entry:
          %id = call spir_func i64 @_Z13get_global_idj(i32 0)
          %n = trunc i64 %id to i32
          switch i32 %n, label %join [ i32 1, label %other  i32 2, label %join  i32 3, label %other ]
        other:
          %start = phi i32 [ 10, %entry ], [ 10, %entry ]
          %sum = add i32 %start, %n
          br label %join
        join:
          %result = phi i32 [ 7, %entry ], [ 7, %entry ], [ %sum, %other ]
          %at = getelementptr i32, ptr addrspace(1) %p, i64 %id
          store i32 %result, ptr addrspace(1) %at
          ret void
        }");
    on_each_device(&input, |program| {
        let mut out = [0; 4];
        program.run("test", Range::new([4]), [Arg::buffer(&mut out)]).unwrap();
        assert_eq!(out, [7, 11, 7, 13]);
    });
    let module = module(&input);
    let code: Vec<_> = module.instructions().collect();
    let switch = code.iter().find(|instruction| instruction.op() == Op::Switch).unwrap();
    for target in switch.operands().iter().skip(1).step_by(2) {
        let label = code.iter().position(|it| it.result().is_some_and(|id| id.word() == *target)).unwrap();
        assert_eq!(code[label + 1].op(), Op::Branch);
    }
}

#[test]
fn vectors_of_booleans_are_compared_by_selection() {
    let input = ir("
        define spir_kernel void @test(ptr addrspace(1) %p) {
          %numbers = load <4 x i32>, ptr addrspace(1) %p
          %odd = trunc <4 x i32> %numbers to <4 x i1>
          %large = icmp ugt <4 x i32> %numbers, splat (i32 1)
          %differ = xor <4 x i1> %odd, %large
          %even = xor <4 x i1> %odd, splat (i1 true)
          %agree = icmp eq <4 x i1> %odd, %large
          %ones = zext <4 x i1> %differ to <4 x i32>
          %tens = select <4 x i1> %even, <4 x i32> splat (i32 10), <4 x i32> %ones
          %all = select <4 x i1> %agree, <4 x i32> %tens, <4 x i32> splat (i32 100)
          %sum = add <4 x i32> %all, %ones
          store <4 x i32> %sum, ptr addrspace(1) %p
          ret void
        }");
    on_each_device(&input, |program| {
        let mut data = [0, 1, 2, 3];
        program.run("test", Range::new([1]), [Arg::buffer(&mut data)]).unwrap();
        assert_eq!(data, [10, 101, 101, 0]);
    });
    assert!(!spirv_dis(module(&input).words()).contains("OpLogical"));
}

#[test]
fn a_name_may_have_parentheses_and_commas() {
    let input = ir(r#"
        define internal spir_func i32 @"Times(3).apply"(i32 %x) noinline { %y = mul i32 %x, 3  ret i32 %y }
        define spir_func i32 @"Plus<1, i32>"(i32 %x) noinline { %y = add i32 %x, 1  ret i32 %y }
        define spir_kernel void @test(ptr addrspace(1) %p) {
          %id = call spir_func i64 @_Z13get_global_idj(i32 0)
          %n = trunc i64 %id to i32
          %product = call spir_func i32 @"Times(3).apply"(i32 %n)
          %sum = call spir_func i32 @"Plus<1, i32>"(i32 %product)
          %at = getelementptr i32, ptr addrspace(1) %p, i64 %id
          store i32 %sum, ptr addrspace(1) %at
          ret void
        }"#);
    on_each_device(&input, |program| {
        let mut out = [0; 4];
        program.run("test", Range::new([4]), [Arg::buffer(&mut out)]).unwrap();
        assert_eq!(out, [1, 4, 7, 10]);
    });
}

#[test]
fn each_work_item_writes_its_own_copy_of_an_argument() {
    let source = "
        typedef struct { int k[4]; } Keys;
        __attribute__((noinline)) void bump(int *key) { *key += 100; }
        kernel void test(global int *out, Keys keys) {
            int id = get_global_id(0);
            bump(&keys.k[id & 3]);
            out[id] = keys.k[0] + keys.k[1];
        }";
    for level in ["-O0", "-O2"] {
        on_each_device(&clang(source, &[level]), |program| {
            let mut out = [0; 8];
            let args = [Arg::buffer(&mut out), Arg::value([1, 2, 3, 4])];
            program.run("test", Range::new([8]).local([8]), args).unwrap();
            assert_eq!(out, [103, 103, 3, 3, 103, 103, 3, 3], "{level}");
        });
    }
}

#[test]
fn half_in_memory_needs_no_arithmetic_on_it() {
    let halves = |source: &str| {
        let module = module(&clang(source, &["-O2"]));
        module
            .capabilities()
            .filter(|it| [Capability::Float16, Capability::Float16Buffer].contains(it))
            .collect::<Vec<_>>()
    };
    let in_memory = "kernel void test(global half *h) { vstore_half(vload_half(0, h) * 2, 0, h + 1); }";
    assert_eq!(halves(in_memory), [Capability::Float16Buffer]);
    on_opencl(&clang(in_memory, &["-O2"]), |program| {
        let mut data = [0x3c00u16, 0];
        program.run("test", Range::new([1]), [Arg::buffer(&mut data)]).unwrap();
        assert_eq!(data, [0x3c00, 0x4000]);
    });
    let computed = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void test(global half *h) { *h += 1; }";
    assert_eq!(halves(computed), [Capability::Float16]);
}

#[test]
fn a_dot_product_does_not_raise_the_version() {
    let input = ir("
        declare spir_func i32 @_Z21dot_4x8packed_uu_uintjj(i32, i32)
        define spir_func i32 @square(i32 %x) {
          %y = call spir_func i32 @_Z21dot_4x8packed_uu_uintjj(i32 %x, i32 %x)
          ret i32 %y
        }");
    let module = module(&input);
    assert_eq!(module.version(), Version::V1_0);
    assert!(module.instructions().any(|instruction| instruction.op() == Op::UDot));
}

#[test]
fn the_atomics_of_host_code_have_the_scope_of_the_device() {
    let scope = |triple: &str| {
        let text = format!(
            "target triple = \"{triple}\"
             define void @test(ptr %p) {{ %old = atomicrmw add ptr %p, i32 5 seq_cst  ret void }}"
        );
        let text = spirv_dis(&compile(text.as_bytes(), &Options::default()));
        let atomic = text.lines().find(|line| line.contains("OpAtomicIAdd")).unwrap();
        atomic.split_whitespace().nth(5).unwrap().to_owned()
    };
    assert_eq!(scope("x86_64-unknown-linux-gnu"), "%uint_1");
    assert_eq!(scope("spir64"), "%uint_0");
}

#[test]
fn a_kernel_is_exported_with_the_type_that_its_callers_import() {
    let linked = |text: &str| {
        let text = spirv_dis(&compile(&ir(text), &Options::default()));
        let line_with = |part: &str| text.lines().find(|line| line.contains(part)).unwrap().to_owned();
        let linkage = line_with("LinkageAttributes \"fill\"");
        let function = line_with(&format!("{} = OpFunction ", linkage.split_whitespace().nth(1).unwrap()));
        let ty = line_with(&format!("{} = OpTypeFunction", function.split_whitespace().last().unwrap()));
        [linkage.split_whitespace().last().unwrap().to_owned(), ty.split_once('=').unwrap().1.to_owned()]
    };
    let [export, defined] = linked(
        "define spir_kernel void @fill(ptr addrspace(1) %p, i32 %v) { store i32 %v, ptr addrspace(1) %p  ret void }",
    );
    let [import, declared] = linked(
        "declare spir_kernel void @fill(ptr addrspace(1), i32)
         define spir_kernel void @first(ptr addrspace(1) %p) {
           call spir_kernel void @fill(ptr addrspace(1) %p, i32 7)
           ret void
         }",
    );
    assert_eq!([export, import], ["Export", "Import"]);
    assert_eq!(defined, declared);
}
