//! `--reflect`. Hosts store the JSON and compile the interface in, so a change to the expected files breaks them.

use std::fs;

use llspv_testkit::clang;
use serde_json::Value;

use crate::{expect, folder, llspv};

const SOURCE: &str = r#"
    constant int table[3] = {1, 2, 3};
    global int total;
    global int *global last = &total;
    kernel void plain(char c, global float *data, local float4 *scratch, float3 v) {
        scratch[get_local_id(0)] = v.xyzz;
        barrier(CLK_LOCAL_MEM_FENCE);
        data[get_global_id(0)] = scratch[c].x + table[c] + get_work_dim() + get_num_groups(0);
        *last += 1;
    }
    kernel __attribute__((reqd_work_group_size(2, 4, 1))) void picture(read_only image2d_t image, long16 large) {
        const sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
        printf("%f %d\n", read_imagef(image, nearest, (int2)large.s3).x, get_image_channel_order(image));
    }"#;

#[test]
fn the_json_is_that_of_version_1() {
    let folder = folder("reflect");
    fs::write(folder.join("k.bc"), clang(SOURCE, &["-cl-std=CL2.0", "-cl-kernel-arg-info"])).unwrap();
    for (pointers, expected) in [("logical", include_str!("logical.json")), ("physical", include_str!("physical.json"))]
    {
        expect(
            &mut llspv(&folder, &["k.bc", "--target=vulkan1.2", "--pointers", pointers, "--reflect", "k.json"]),
            0,
            "",
        );
        let written = fs::read_to_string(folder.join("k.json")).unwrap();
        assert_eq!(written.parse::<Value>().unwrap(), expected.parse::<Value>().unwrap());
        // A `Value` forgets the order of the keys.
        let without_spacing = |json: &str| json.split_whitespace().collect::<String>();
        assert_eq!(without_spacing(&written), without_spacing(expected));
    }
}

#[test]
fn only_a_vulkan_module_has_one() {
    let folder = folder("reflect-opencl");
    expect(&mut llspv(&folder, &["k.ll", "--reflect", "k.json"]), 2, "needs a Vulkan `--target`");
    expect(&mut llspv(&folder, &["invalid.ll", "--target=vulkan1.1", "--reflect", "k.json"]), 1, "error");
    assert!(!folder.join("k.json").exists());
    let opencl = llspv::compile(crate::KERNEL.as_bytes(), &llspv::Options::default()).unwrap();
    assert!(llspv::reflection(&opencl).unwrap_err().message().contains("not compiled for Vulkan"));
}
