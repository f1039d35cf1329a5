//! Code that is too large to inline, or too crowded for phis, and so takes another form on Vulkan.

use llspv::{Options, Pointers, Target};
use llspv_spirv::{Module, Op};
use llspv_testkit::clang;
use llspv_testkit::run::{Addressing, Arg, Filter, Range, Sampler, Shape};

use crate::harness::{compile, counting, ir, on_lavapipe, on_vulkan, vulkan};

/// `LARGE` opens a function that no choice inlines, and `BULK` is a statement that makes it so.
fn at_each_level(source: &str) -> [Vec<u8>; 2] {
    let bulk = format!("volatile int bulk; {}", "bulk = 0;".repeat(420));
    let source = source.replace("BULK", &bulk).replace("LARGE", "__attribute__((noinline))");
    ["-O0", "-O2"].map(|level| clang(&source, &["-cl-std=CL2.0", "-g", level]))
}

fn bulk() -> String {
    format!("%bulk = alloca i32\n{}", "store volatile i32 0, ptr %bulk\n".repeat(420))
}

fn count(input: &[u8], options: &Options, op: Op) -> usize {
    let module = Module::from_words(compile(input, options)).unwrap();
    module.instructions().filter(|instruction| instruction.op() == op).count()
}

#[test]
fn two_kernels_pass_their_own_images_and_samplers_down() {
    let source = "
        constant sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
        LARGE float leaf(image3d_t image, sampler_t sampler, float x) {
            BULK
            return read_imagef(image, sampler, (float4)(x, 0, 0, 0)).x + 1000 * (get_image_channel_order(image) == CLK_R);
        }
        LARGE float both(image3d_t one, image3d_t other, sampler_t sampler, float x) {
            BULK
            return leaf(one, sampler, x) + 2 * leaf(other, border, x);
        }
        kernel void first(global float *out, image3d_t a, image3d_t b, sampler_t edge) {
            out[0] = both(a, b, edge, 1);
            out[1] = both(b, a, edge, 5);
        }
        kernel void second(sampler_t edge, image3d_t unused, image3d_t a, global float *out) {
            out[0] = both(a, a, edge, 0);
            out[1] = both(a, a, border, 5);
        }";
    for input in at_each_level(source) {
        assert_eq!(count(&input, &vulkan(Pointers::Logical), Op::Function), 6);
        on_vulkan(&input, |program| {
            let shape = Shape::D3 { width: 2, height: 2, depth: 2 };
            let [mut a, mut b] = [10.0, 20.0].map(|first| counting(shape, 8, first));
            let edge = Sampler::new(Addressing::ClampToEdge, Filter::Nearest);
            let mut out = [0f32; 2];
            let args = [Arg::buffer(&mut out), Arg::Image(&mut a), Arg::Image(&mut b), Arg::Sampler(edge)];
            program.run("first", Range::new([1]), args).unwrap();
            assert_eq!(out, [3053.0, 3021.0]);
            let args = [Arg::Sampler(edge), Arg::Image(&mut b), Arg::Image(&mut a), Arg::buffer(&mut out)];
            program.run("second", Range::new([1]), args).unwrap();
            assert_eq!(out, [3030.0, 3000.0]);
        });
    }
}

const IMAGE: &str = r#"target("spirv.Image", void, 0, 0, 0, 0, 0, 0, 0)"#;

#[test]
fn an_image_is_kept_in_private_memory_and_returned() {
    let text = "
        define spir_func IMAGE @pick(ptr %table, i64 %index) {
          BULK
          %at = getelementptr { i8, IMAGE }, ptr %table, i64 %index, i32 1
          %image = load IMAGE, ptr %at
          ret IMAGE %image
        }
        define spir_kernel void @test(ptr addrspace(1) %out, IMAGE %narrow, IMAGE %wide) {
          %table = alloca [2 x { i8, IMAGE }]
          %first = getelementptr { i8, IMAGE }, ptr %table, i64 0, i32 1
          %second = getelementptr { i8, IMAGE }, ptr %table, i64 1, i32 1
          store IMAGE %wide, ptr %first
          store IMAGE %narrow, ptr %second
          %id = call spir_func i64 @_Z13get_global_idj(i32 0)
          %own = call spir_func IMAGE @pick(ptr %table, i64 %id)
          %last = call spir_func IMAGE @pick(ptr %table, i64 1)
          %width = call spir_func i32 @_Z15get_image_width14ocl_image1d_ro(IMAGE %own)
          %factor = call spir_func i32 @_Z15get_image_width14ocl_image1d_ro(IMAGE %last)
          %product = mul i32 %width, %factor
          %at = getelementptr i32, ptr addrspace(1) %out, i64 %id
          store i32 %product, ptr addrspace(1) %at
          ret void
        }
        declare spir_func i32 @_Z15get_image_width14ocl_image1d_ro(IMAGE)";
    on_vulkan(&ir(&text.replace("IMAGE", IMAGE).replace("BULK", &bulk())), |program| {
        let [mut narrow, mut wide] = [2, 7].map(|width| counting(Shape::D1 { width: width.into() }, width, 0.0));
        let mut out = [0; 2];
        let args = [Arg::buffer(&mut out), Arg::Image(&mut narrow), Arg::Image(&mut wide)];
        program.run("test", Range::new([2]), args).unwrap();
        assert_eq!(out, [14, 4]);
    });
}

#[test]
fn an_image_that_the_host_puts_in_memory_is_refused() {
    for pointer in ["ptr addrspace(1)", "ptr byval(IMAGE)"] {
        let text = format!(
            "define spir_kernel void @test(ptr addrspace(1) %out, {pointer} %place) {{
               %image = load IMAGE, {} %place
               %width = call spir_func i32 @_Z15get_image_width14ocl_image1d_ro(IMAGE %image)
               store i32 %width, ptr addrspace(1) %out
               ret void
             }}
             declare spir_func i32 @_Z15get_image_width14ocl_image1d_ro(IMAGE)",
            pointer.trim_end_matches(" byval(IMAGE)")
        );
        let error = llspv::compile(&ir(&text.replace("IMAGE", IMAGE)), &vulkan(Pointers::Logical)).unwrap_err();
        assert!(error.message().contains("an image or a sampler cannot be"), "{error}");
    }
}

#[test]
fn formats_and_events_are_passed_down() {
    let source = r#"
        LARGE int say(constant char *format, int n) { BULK return printf(format, n); }
        LARGE int twice(constant char *format, int n) { BULK return say(format, n) + say("-> %d\n", n + 1); }
        LARGE event_t fetch(local int *to, global int *from, event_t event) {
            BULK
            return async_work_group_copy(to, from, 1, event);
        }
        kernel void test(global int *data) {
            local int copy[2];
            event_t event = fetch(copy + 1, data, fetch(copy, data + 1, 0));
            wait_group_events(1, &event);
            data[0] = twice("%d ", copy[0]) + twice(copy[1] ? "%x " : "none ", copy[1]);
        }"#;
    for input in at_each_level(source) {
        on_vulkan(&input, |program| {
            let mut data = [255, 3];
            let report = program.run("test", Range::new([1]), [Arg::buffer(&mut data)]).unwrap();
            assert_eq!(report.printed, "3 -> 4\nff -> 256\n");
            assert_eq!(data[0], 0);
        });
    }
}

#[test]
fn a_matrix_is_passed_and_returned() {
    let text = "
        define spir_func MATRIX @twice(MATRIX %matrix) {
          BULK
          %sum = call spir_func MATRIX @__spirv_FAdd(MATRIX %matrix, MATRIX %matrix)
          ret MATRIX %sum
        }
        define spir_kernel void @test(ptr addrspace(1) %data) !reqd_work_group_size !0 {
          %once = call spir_func MATRIX @__spirv_CooperativeMatrixLoadKHR(ptr addrspace(1) %data, i32 0, i32 8)
          %twice = call spir_func MATRIX @twice(MATRIX %once)
          %result = call spir_func MATRIX @twice(MATRIX %twice)
          call spir_func void @__spirv_CooperativeMatrixStoreKHR(ptr addrspace(1) %data, MATRIX %result, i32 0, i32 8)
          ret void
        }
        declare spir_func MATRIX @__spirv_FAdd(MATRIX, MATRIX)
        declare spir_func MATRIX @__spirv_CooperativeMatrixLoadKHR(ptr addrspace(1), i32, i32)
        declare spir_func void @__spirv_CooperativeMatrixStoreKHR(ptr addrspace(1), MATRIX, i32, i32)
        !0 = !{i32 8, i32 1, i32 1}";
    let matrix = r#"target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2)"#;
    let input = ir(&text.replace("MATRIX", matrix).replace("BULK", &bulk()));
    let mut options = vulkan(Pointers::Logical);
    options.target = Target::Vulkan1_3;
    assert_eq!(count(&input, &options, Op::FunctionCall), 2);
    let mut data: [f32; 64] = std::array::from_fn(|at| at as f32);
    on_lavapipe(&input, &options).run("test", Range::new([8]).local([8]), [Arg::buffer(&mut data)]).unwrap();
    assert_eq!(data, std::array::from_fn(|at| 4.0 * at as f32));
}

#[test]
fn a_kernel_that_is_called_copies_its_struct() {
    let text = "
        define spir_kernel void @inner(ptr addrspace(1) %out, ptr byval(i32) %number) {
          BULK
          %old = load i32, ptr %number
          store i32 0, ptr %number
          %sum = atomicrmw add ptr addrspace(1) %out, i32 %old monotonic
          ret void
        }
        define spir_kernel void @outer(ptr addrspace(1) %out, ptr byval(i32) %number) {
          call spir_kernel void @inner(ptr addrspace(1) %out, ptr byval(i32) %number)
          call spir_kernel void @inner(ptr addrspace(1) %out, ptr byval(i32) %number)
          ret void
        }";
    on_vulkan(&ir(&text.replace("BULK", &bulk())), |program| {
        for (kernel, expected) in [("inner", 7), ("outer", 14)] {
            let mut out = [0];
            program.run(kernel, Range::new([1]), [Arg::buffer(&mut out), Arg::value(7)]).unwrap();
            assert_eq!(out, [expected]);
        }
    });
}

#[test]
fn each_case_of_a_switch_changes_another_variable() {
    const CASES: usize = 300;
    let each = |line: fn(usize) -> String| (0..CASES).map(line).collect::<String>();
    let source = format!(
        "kernel void test(global int *out, global int *program) {{
            {}
            for (int at = 0; program[at] >= 0; at++) switch (program[at]) {{ {} }}
            {}
        }}",
        each(|at| format!("int v{at} = {at};")),
        each(|at| format!("case {at}: v{at} = v{at} * 2 + v{}; break;", (at + 1) % CASES)),
        each(|at| format!("out[{at}] = v{at};")),
    );
    let input = clang(&source, &["-O0"]);
    assert!(count(&input, &vulkan(Pointers::Logical), Op::Phi) < 10);
    let steps = [5, 4, 299, 5, 0, 299, -1];
    let mut expected: Vec<i32> = (0..CASES as i32).collect();
    for at in steps.into_iter().filter_map(|step| usize::try_from(step).ok()) {
        expected[at] = expected[at] * 2 + expected[(at + 1) % CASES];
    }
    let program = on_lavapipe(&input, &vulkan(Pointers::Logical));
    let mut out = vec![0; CASES];
    program.run("test", Range::new([1]), [Arg::buffer(&mut out), Arg::input(&steps)]).unwrap();
    assert_eq!(out, expected);
}

/// Each value would need a phi at the merge of each loop that it leaves.
#[test]
fn many_values_leave_many_loops_at_once() {
    const LOOPS: usize = 24;
    const VALUES: usize = 600;
    let mut text = String::from("define spir_kernel void @test(ptr addrspace(1) %data) {\nbr label %head0\n");
    for depth in 0..LOOPS {
        text += &format!("head{depth}: br label %head{}\n", depth + 1);
    }
    text += &format!(
        "head{LOOPS}:
         %old = load i32, ptr addrspace(1) %data
         %v0 = add i32 %old, 1
         store i32 %v0, ptr addrspace(1) %data\n"
    );
    for at in 0..VALUES {
        text += &format!("%v{} = mul i32 %v{at}, %v0\n", at + 1);
    }
    text += &format!("%done = icmp eq i32 %v0, 3\nbr i1 %done, label %out, label %latch{LOOPS}\n");
    for depth in 1..=LOOPS {
        let outer = depth - 1;
        text += &format!("latch{depth}: %again{depth} = icmp ult i32 %v0, {depth}\n");
        text += &format!("br i1 %again{depth}, label %head{outer}, label %latch{outer}\n");
    }
    text += "latch0: store i32 0, ptr addrspace(1) %data\nret void\nout: %sum0 = add i32 0, 0\n";
    for at in 1..=VALUES {
        text += &format!("%sum{at} = add i32 %sum{}, %v{at}\n", at - 1);
    }
    text += &format!("store i32 %sum{VALUES}, ptr addrspace(1) %data\nret void\n}}");
    let (input, options) = (ir(&text), vulkan(Pointers::Logical));
    assert!(count(&input, &options, Op::Phi) < VALUES);
    let mut data = [0u32];
    on_lavapipe(&input, &options).run("test", Range::new([1]), [Arg::buffer(&mut data)]).unwrap();
    assert_eq!(data, [(2..VALUES as u32 + 2).map(|power| 3u32.wrapping_pow(power)).fold(0, u32::wrapping_add)]);
}
