//! Files of CUDA and HIP. They get llspv's own header, whatever toolkit is installed.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::{Folder, finish};

const NO_TOOLKIT: &str = "--clang-arg=-nogpuinc";

const PROGRAM: &str = r#"
    #ifdef __HIP__
    #include <hip/hip_runtime.h>
    #else
    #include <cuda_runtime.h>
    #endif
    namespace tally { __device__ int seen[2]; }
    template <class T, int STEP> __global__ void count(T *values, unsigned n) {
        unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i >= n) return;
        assert(values[i] != 13);
        values[i] -= STEP;
        atomicAdd(&tally::seen[1], tally::seen[0]);
        if (i == 1) printf("%s %lld %.1f %c 5%\n", "thread", -1ll * i << 40, 0.5f * i, 'x');
    }
    int main() {
        dim3 blockDim(4);
        count<unsigned, 1><<<1, blockDim>>>(nullptr, 0);
        count<float, 2><<<1, blockDim, 0, 0>>>(nullptr, 0);
    }"#;

#[test]
fn the_examples_give_what_the_docs_show() {
    let root = Folder(concat!(env!("CARGO_MANIFEST_DIR"), "/../..").into());
    let pages = [include_str!("../../../../docs/guide/cuda.md"), include_str!("../../../../README.md")];
    let blocks = pages.iter().flat_map(|page| page.split("```console\n").skip(1));
    let steps = blocks.flat_map(|block| block.split_once("```").unwrap().0.split("$ ").skip(1));
    let steps: Vec<_> = steps.filter_map(|step| step.strip_prefix("llspv-run ")?.split_once('\n')).collect();
    let steps: Vec<_> =
        steps.into_iter().filter(|(line, _)| line.starts_with("examples/") && line.contains(".cu ")).collect();
    assert_eq!(steps.len(), 3);
    steps.into_iter().for_each(|(line, output)| assert_eq!(root.run(&format!("{line} {NO_TOOLKIT}")), output));
}

#[test]
fn a_template_is_named_as_in_the_source_and_variables_are_set_and_printed() {
    let folder = Folder::new();
    for (file, device) in [("count.cu", "opencl"), ("count.hip", "vulkan")] {
        folder.write(file, PROGRAM);
        let line = format!("{file} {NO_TOOLKIT} -w -d {device} --block 2 -k count<unsigned,1>");
        let printed = folder.run(&format!("{line} values=0,1,2 n=3 --set seen=10 -p values -p tally::seen"));
        assert_eq!(printed, "thread -1099511627776 0.5 x 5%\nvalues = [4294967295, 0, 1]\ntally::seen = [10, 30]\n");
        let (_, said) = finish(&mut folder.command(&format!("{line} 13 1")), 1);
        assert!(said.contains(&format!("assertion `values[i] != 13`, at {file}:11")), "{said}");
    }
}

#[test]
fn a_launch_that_cuda_would_refuse_is_a_wrong_call() {
    let folder = Folder::new();
    folder.write(
        "k.ll",
        r#"target triple = "nvptx64-nvidia-cuda"
           @limit = addrspace(1) externally_initialized global i32 0
           @tile = external addrspace(3) global [0 x i32]
           define ptx_kernel void @_Z4fillv() "nvvm.maxntid"="64" { store i32 0, ptr addrspace(3) @tile ret void }"#,
    );
    folder.fails("k.ll --block 4", 2, "`--shared BYTES`");
    folder.fails("k.ll --shared 4 --grid 2", 2, "`--grid` needs `--block`");
    folder.fails("k.ll --shared 4 --block 128", 2, "at most 64 threads");
    folder.fails("k.ll --shared 4 --global 6 --local 4", 2, "no whole blocks");
    folder.fails("k.ll --shared 4 --set limit=1,2", 2, "it has 4 bytes");
    folder.fails("k.ll --shared 4 --set other=1", 2, "one of these: limit");
}

#[test]
fn warps_are_native_where_the_device_and_the_block_allow() {
    use llspv_testkit::{intel, lavapipe, pocl};
    assert_eq!(intel().sub_group_size_for_warps(&[64, 2]), Some(32));
    assert_eq!(intel().sub_group_size_for_warps(&[16, 4]), None);
    assert_eq!([pocl(), lavapipe()].map(|device| device.sub_group_size_for_warps(&[64])), [None; 2]);

    let folder = Folder::new();
    folder.write("reduce.cu", include_str!("../../../../examples/reduce.cu"));
    let line =
        format!("reduce.cu {NO_TOOLKIT} 0 ones:100 100 --grid 1 --block 64 --shared 8 -d opencl --print-after spaces");
    let (printed, ir) = finish(&mut folder.command(&line), 0);
    assert!(printed == "total = [100.0]\n" && ir.contains("GroupNonUniformShuffle"), "{printed}{ir}");
}

#[test]
fn a_toolkit_is_found_and_its_version_is_passed_on() {
    let folder = Folder::new();
    folder.write("k.cu", "");
    folder.write("clang", "#!/bin/sh\necho \"$@\" >&2\nexit 1\n");
    fs::set_permissions(folder.0.join("clang"), Permissions::from_mode(0o755)).unwrap();
    for part in ["toolkit/bin", "toolkit/include"] {
        fs::create_dir_all(folder.0.join(part)).unwrap();
    }
    for name in ["cuda.h", "cuda_runtime.h", "curand_mtgp32_kernel.h"] {
        folder.write(&format!("toolkit/include/{name}"), "#define CUDA_VERSION 12040\n");
    }
    let arguments = |more: &str| {
        let mut command = folder.command(&format!("k.cu --clang ./clang -d vulkan {more}"));
        finish(command.env("CUDA_PATH", "toolkit"), 1).1
    };
    let given = arguments("");
    assert!(given.contains("--cuda-path=toolkit -Xclang -target-sdk-version=12.4") && !given.contains("llspv_cuda.h"));
    let given = arguments(&format!("{NO_TOOLKIT} --clang-arg=--offload-arch=sm_60"));
    assert!(given.contains("llspv_cuda.h") && !given.contains("--cuda-path") && !given.contains("sm_80"), "{given}");
}

#[test]
fn a_kernel_may_ask_for_the_size_of_its_shared_memory() {
    let folder = Folder::new();
    folder.write(
        "last.cu",
        r#"extern __shared__ float tile[];
           __device__ __attribute__((noinline)) float &last() {
               unsigned bytes;
               asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
               return tile[bytes / 4 - 1];
           }
           extern "C" __global__ void copy(unsigned *to, const unsigned *from) {
               tile[9] = __uint_as_float(*from);
               *to = __float_as_uint(last());
           }"#,
    );
    folder.prints(&format!("last.cu {NO_TOOLKIT} f32:0 f32:2.5 --block 1 --shared 40"), "to = [2.5]");
}
