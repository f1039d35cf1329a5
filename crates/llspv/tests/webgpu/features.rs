//! Sub-groups and `f16`, which a module has only on request.

use llspv::Options;
use serde_json::json;

use crate::host::{Program, buffer, opencl, refusal};

#[test]
fn half_gives_the_same_with_and_without_f16() {
    let input = opencl(
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
         kernel void k(global half *data, global int *bits) {
           local half own[2];
           own[bits[0]] = data[0] * data[1];
           data[2] = own[0] + 0.25h;
           data[3] = data[0] * 60000.0h < INFINITY ? 1.0h : -fabs(data[1]);
           bits[0] = as_ushort(sqrt(data[1] * data[1]));
         }",
    );
    for f16 in [false, true] {
        let mut options = Options::default();
        options.webgpu.f16 = f16;
        let program = Program::with(&input, &options);
        assert_eq!(program.reflection.get("features"), f16.then_some(&json!(["shader-f16"])));
        // 1.5 and 3.
        let outcome = program.run("k", 1, 1, &[buffer(&[0x3e00_u16, 0x4200, 0, 0]), buffer(&[0])]);
        assert_eq!(outcome.read::<u16>(0)[2..], [0x44c0, 0xc200]);
        assert_eq!(outcome.read::<u32>(1), [0x4200]);
    }
}

#[test]
fn sub_groups_need_their_feature() {
    let input = opencl(
        "#pragma OPENCL EXTENSION cl_khr_subgroups : enable
         kernel void k(global int8 *out) {
           int lane = get_sub_group_local_id(), x = lane - 2;
           out[get_global_id(0)] = (int8)(lane, get_sub_group_size(), sub_group_reduce_min(x), sub_group_scan_inclusive_add(x),
             sub_group_scan_inclusive_max(-x), sub_group_broadcast(x, 1), sub_group_any(lane == 3), sub_group_elect());
         }",
    );
    let mut options = Options::default();
    assert!(refusal(&input, &options).contains("`--enable subgroups`"));
    options.webgpu.subgroups = true;
    let program = Program::with(&input, &options);
    assert_eq!(program.reflection["features"], json!(["subgroups"]));
    let found = program.run("k", 4, 4, &[buffer(&[[0; 8]; 4])]).read::<[i32; 8]>(0);
    for (lane, found) in (0..).zip(found) {
        assert_eq!(found, [lane, 4, -2, (-2..lane - 1).sum(), 2, -1, 1, i32::from(lane == 0)]);
    }
}
