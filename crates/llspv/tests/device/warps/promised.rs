//! With `--subgroup-size`, warps are the device's own sub-groups. Of the three runtimes only Intel's has them that large.

use llspv::{Options, Pointers};
use llspv_testkit::{intel, spirv_dis};

use super::{Case, amd, check, divergence, nvidia, source};
use crate::cuda::{Vendor, device_ir};
use crate::harness::{compile, vulkan};

fn promising(size: u32, mut options: Options) -> Options {
    options.subgroup_size = Some(size);
    options
}

#[test]
fn a_reduction_has_no_barrier_and_no_local_memory() {
    let kernels = r#"
        KERNEL(sums) {
            if (t >= 64) return 0;
            for (int step = 16; step; step /= 2) v += __nvvm_shfl_sync_bfly_i32(ALL, v, step, 31);
            return v + __nvvm_redux_sync_add(lane, ALL);
        }
        KERNEL(plain) { return v + __nvvm_read_ptx_sreg_laneid(); }"#;
    let input = device_ir(&source(kernels), Vendor::Nvidia, &["-O2"]);
    for options in [Options::default(), vulkan(Pointers::Logical), vulkan(Pointers::Physical)] {
        for size in [32, 64] {
            let words = compile(&input, &promising(size, options.clone()));
            let text = spirv_dis(&words);
            assert!(text.contains("OpGroupNonUniformShuffle") && !text.contains("Barrier"), "{text}");
            assert!(!text.lines().any(|line| line.contains("OpVariable") && line.ends_with(" Workgroup")), "{text}");
            let required = [format!("SubgroupSize {size}"), format!("intel_reqd_sub_group_size({size})")];
            assert_eq!(text.lines().filter(|line| required.iter().any(|it| line.contains(it))).count(), 1, "{text}");
        }
    }
    let sums: Case = ("sums", |t| if t.index < 64 { t.sum(|_, _| true) + 496 } else { 0 });
    for size in [32, 64] {
        let program = intel().load(&compile(&input, &promising(size, Options::default()))).unwrap();
        check(&program, [96, 1, 1], 32, &[sums]);
    }
}

#[test]
fn a_smaller_size_changes_nothing() {
    let input = device_ir(&source(nvidia::KERNELS), Vendor::Nvidia, &["-O2"]);
    assert_eq!(compile(&input, &promising(16, Options::default())), compile(&input, &Options::default()));
}

#[test]
fn the_devices_own_operations_give_the_same() {
    let inputs = [
        (source(nvidia::KERNELS), Vendor::Nvidia, nvidia::CASES),
        (source(amd::KERNELS), Vendor::Amd, amd::CASES),
        (divergence::kernels(), Vendor::Nvidia, divergence::CASES),
    ];
    for (source, vendor, cases) in inputs {
        let input = device_ir(&source, vendor, &["-O2"]);
        compile(&input, &promising(64, vulkan(Pointers::Logical)));
        let program = intel().load(&compile(&input, &promising(32, Options::default()))).unwrap();
        check(&program, [84, 1, 1], 32, cases);
    }
}
