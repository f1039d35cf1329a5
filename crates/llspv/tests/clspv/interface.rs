//! The options that change what a host binds, pushes and specializes.

use llspv_testkit::job;
use llspv_testkit::render::Format;
use llspv_testkit::run::{Arg, Range};

use crate::{CLVK, check, compile, load, refuse, run};

const RANGE: &str = "void note(global uint *out) {
      size_t facts[] = {get_global_id(0), get_global_offset(0), get_group_id(0), get_num_groups(0), get_global_size(0),
                        get_local_size(0)};
      for (int i = 0; i < 6; i++) out[i] = facts[i];
    }
    kernel void k(global uint *out) { if (get_global_id(0) - get_global_offset(0) == 9) note(out); }";

#[test]
fn by_default_a_host_pushes_nothing_but_the_values() {
    let source = "kernel void k(global uint *out, uint a, uint b) {
                    out[get_global_id(0)] = a * get_group_id(0) + b * get_global_size(0);
                  }";
    let host = job().storage(0, &[0u32; 4]).push(&[10u32, 100]).constant(0, 2u32);
    let done = host.dispatch(compile(source, "").words(), [2, 1, 1]).unwrap();
    assert_eq!(done.read::<u32>(0), [400, 400, 410, 410]);
}

#[test]
fn the_range_reaches_a_kernel_as_the_options_say() {
    let whole = || Range::new([12]).local([4]);
    let ragged = || Range::new([10]).local([4]).offset([100]);
    let shifted = [109, 100, 2, 3, 12, 4];
    let cases = [
        ("", whole(), [9, 0, 2, 3, 12, 4], ["!GlobalOffset", "!PushConstant"]),
        ("-global-offset -O0", whole().offset([100]), shifted, ["SpecConstantGlobalOffset", "!PushConstant"]),
        ("-global-offset-push-constant", whole().offset([100]), shifted, ["PushConstantGlobalOffset", "!Region"]),
        ("-cl-std=CL2.0 -uniform-workgroup-size", whole(), [9, 0, 2, 3, 12, 4], ["!GlobalOffset", "!Region"]),
        ("-cl-std=CL2.0", Range::new([10]).local([4]), [9, 0, 2, 3, 10, 2], ["!GlobalOffset", "RegionOffset"]),
        (CLVK, ragged(), [109, 100, 2, 3, 10, 2], ["PushConstantGlobalOffset", "RegionOffset"]),
    ];
    for (options, range, expected, parts) in cases {
        let module = compile(RANGE, options);
        check(&module, &parts);
        let mut facts = [0u32; 6];
        load(&module).run("k", range, [Arg::buffer(&mut facts)]).unwrap();
        assert_eq!(facts, expected, "{options}");
    }
}

#[test]
fn a_whole_range_has_linear_ids_and_an_enqueued_size() {
    let source = "kernel void k(global uint *out) { out[get_global_linear_id()] = get_global_id(1) * get_enqueued_local_size(0); }";
    let program = load(&compile(source, "-cl-std=CL2.0 -uniform-workgroup-size -global-offset"));
    let mut out = [0u32; 8];
    program.run("k", Range::new([4, 2]).local([2, 1]).offset([3, 5]), [Arg::buffer(&mut out)]).unwrap();
    assert_eq!(out, [10, 10, 10, 10, 12, 12, 12, 12]);
}

#[test]
fn values_go_where_the_options_leave_room() {
    let source = "typedef struct { uint words[40]; } Many;  kernel void k(global uint *out, Many many) { *out = many.words[39]; }";
    let cases = [
        ("", "ArgumentPodUniform"),
        ("-max-pushconstant-size=160", "ArgumentPodPushConstant"),
        ("-max-pushconstant-size=160 -pod-pushconstant", "ArgumentPodPushConstant"),
        ("-max-pushconstant-size=160 -pod-ubo", "ArgumentPodUniform"),
        ("-max-ubo-size=156", "ArgumentPodStorageBuffer"),
    ];
    for (options, home) in cases {
        let module = compile(source, options);
        check(&module, &[home]);
        let mut out = [0u32];
        let many: [u32; 40] = std::array::from_fn(|at| at as u32);
        load(&module)
            .run("k", Range::new([1]), [Arg::buffer(&mut out), Arg::Value(bytemuck::cast_slice(&many).to_vec())])
            .unwrap();
        assert_eq!(out, [39], "{options}");
    }
    refuse(source, "-pod-pushconstant", 1, "a kernel's push constants");
    refuse(source, "-pod-ubo -max-ubo-size=156", 1, "a kernel's uniform buffer");
}

#[test]
fn physical_buffers_are_addresses_in_every_version() {
    let source = "kernel void k(global ulong *p) { *(global ulong *)((ulong)p + 8) = sizeof p; }";
    for version in ["1.0", "1.3", "1.5"] {
        let module = compile(source, &format!("-arch=spir64 -physical-storage-buffers -spv-version={version}"));
        check(&module, &["ArgumentPointerPushConstant"]);
        assert_eq!(run(&module, [0u64; 2]), [0, 8]);
    }
    refuse(source, "-physical-storage-buffers", 2, "needs `-arch=spir64`");
}

#[test]
fn constants_have_a_buffer_only_if_the_host_makes_one() {
    let source = "constant uint primes[] = {2, 3, 5, 7};  kernel void k(global uint *p) { *p = primes[*p]; }";
    let bound = compile(source, "-module-constants-in-storage-buffer");
    check(&bound, &["ConstantDataStorageBuffer"]);
    assert_eq!(run(&bound, [2u32]), [5]);
    let embedded = compile(source, "");
    check(&embedded, &["!ConstantData"]);
    assert_eq!(run(&embedded, [3u32]), [7]);

    let large = "constant uint table[40000] = {1};  kernel void k(global uint *p) { *p = table[*p]; }";
    refuse(large, CLVK, 1, "for clvk, which makes one buffer of them");
}

#[test]
fn embedded_constants_mix_with_arguments_in_called_functions() {
    let source = "typedef struct { char tag; short4 shorts; double scale; constant char *name; } Row;
                  constant Row rows[] = {{1, {2, 3, 4, 5}, 0.5, \"abc\"}, {6, {7, 8, 9, 10}, 2.0, \"xyz\"}};
                  __attribute__((noinline)) int second(constant char *bytes) { return bytes[1]; }
                  kernel void k(global int *p, constant char *given) {
                    constant Row *row = rows + p[0];
                    p[1] = row->tag + row->shorts.z * row->scale;
                    p[2] = second(row->name);
                    p[3] = second(p[0] ? given : row->name);
                  }
                  kernel void other(global int *p) { *p = second(rows[*p].name); }";
    for options in ["", "-O0", "-int8=0", "-arch=spir64 -physical-storage-buffers"] {
        let module = compile(source, options);
        check(&module, &["!ConstantData"]);
        let mut p = [1, 0, 0, 0];
        load(&module).run("k", Range::new([1]), [Arg::buffer(&mut p), Arg::input(&[40u8, 41, 42, 43])]).unwrap();
        assert_eq!(p, [1, 24, i32::from(b'y'), 41], "{options}");
    }
}

#[test]
fn constants_may_hold_addresses_though_clvk_relocates_none() {
    let source = "constant uint odd[] = {1, 3}, even[] = {2, 4};  constant uint *constant lists[] = {odd, even};
                  kernel void k(global uint *p) { p[0] = lists[p[0]][p[1]]; }";
    for options in ["", "-arch=spir64 -physical-storage-buffers"] {
        let module = compile(source, &format!("{CLVK} {options}"));
        check(&module, &["!ProgramScope"]);
        assert_eq!(run(&module, [1u32, 1]), [4, 1]);
    }
    let mixed = format!("{source} kernel void other(read_only image2d_t image) {{}}");
    refuse(&mixed, &format!("{CLVK} -arch=spir64 -physical-storage-buffers"), 1, "constants that hold addresses");
}

#[test]
fn printf_has_the_buffer_that_the_host_offers() {
    let source = r#"kernel void k(global int *p) { for (int i = 0; i < 4; i++) p[i] = printf("%d;", i); }"#;
    let module = compile(source, "-enable-printf -printf-buffer-size=32");
    let mut results = [9; 4];
    let report = load(&module).run("k", Range::new([1]), [Arg::buffer(&mut results)]).unwrap();
    assert_eq!((report.printed.as_str(), results), ("0;1;2;", [0, 0, 0, -1]));

    refuse(source, "", 1, "-enable-printf");
    refuse("kernel void k(global int *p) { if (*p) __builtin_trap(); }", "", 1, "-enable-printf");
    refuse(source, "-enable-printf -printf-buffer-size=4", 2, "4 is not between");
}

#[test]
fn local_variables_are_reflected_with_their_sizes() {
    let source = "kernel void k(global int *p, local int *given) {
                    local int ten[10];
                    local float4 seven[7];
                    ten[p[0]] = given[0] = 1;
                    seven[p[1]] = 2;
                    barrier(CLK_LOCAL_MEM_FENCE);
                    p[0] = ten[p[2]] + seven[p[3]].x + given[p[2]];
                  }";
    let module = compile(source, CLVK);
    let text = module.to_string();
    let lines = text.lines().filter(|line| line.contains("WorkgroupVariableSize"));
    let sizes: Vec<_> = lines.filter_map(|line| line.rsplit(' ').next()).collect();
    assert_eq!(sizes, ["%uint_40", "%uint_112"]);
    let mut p = [0, 4, 0, 4];
    load(&module).run("k", Range::new([1]), [Arg::buffer(&mut p), Arg::local::<i32>(1)]).unwrap();
    assert_eq!(p[0], 4);
}

#[test]
fn a_buffer_image_in_bgra_may_be_bound_as_rgba() {
    const CL_RGBA: u32 = 0x10B5;
    const CL_BGRA: u32 = 0x10B6;
    let source =
        "kernel void k(global float4 *out, read_only image1d_buffer_t image) { *out = read_imagef(image, 0); }";
    let module = compile(source, "-hack-image1d-buffer-bgra");
    for (order, expected) in [(CL_RGBA, [1.0, 0.0, 0.0, 1.0]), (CL_BGRA, [0.0, 0.0, 1.0, 1.0])] {
        let host = job().storage(0, &[0f32; 4]).texel_buffer(1, Format::RGBA8, &[255u8, 0, 0, 255]).push(&[order]);
        assert_eq!(host.dispatch(module.words(), [1, 1, 1]).unwrap().read::<f32>(0), expected);
    }
}

#[test]
fn a_program_may_have_no_kernel() {
    for source in ["", "constant int table[] = {1, 2};  int helper(int x) { return table[x]; }"] {
        for options in ["", CLVK] {
            assert_eq!(load(&compile(source, options)).kernels(), []);
        }
    }
}
