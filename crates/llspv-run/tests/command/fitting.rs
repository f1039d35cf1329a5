//! Fitting a kernel to the device, or refusing it by name.

use crate::{Folder, finish};

impl Folder {
    fn with_kernel(source: &str) -> Self {
        let folder = Self::new();
        folder.write("k.cl", source);
        folder
    }

    #[track_caller]
    fn fails_on_vulkan(&self, line: &str, message: &str) {
        let (_, said) = finish(&mut self.command(&format!("{line} -d vulkan")), 1);
        assert!(said.contains(message), "{said}");
    }
}

#[test]
fn a_buffer_is_padded_to_whole_words() {
    let folder = Folder::with_kernel(
        "kernel void k(global uchar *a, global const short *b) { size_t i = get_global_id(0); a[i] += b[i]; }",
    );
    for options in ["--without storage8,storage16,int8,int16", "--disable storageBuffer8BitAccess,shaderInt8"] {
        folder.prints(&format!("k.cl 1,2,3,4,5 10,20,30,40,50 {options}"), "a = [11, 22, 33, 44, 55]");
    }
}

#[test]
fn what_the_device_lacks_is_emulated_or_not_offered() {
    let folder = Folder::with_kernel(
        "kernel void k(global long *a) {
           a[0] = a[0] * a[1];
         #ifdef cl_khr_fp64
           a[1] = 64;
         #endif
         }",
    );
    let line = "k.cl 3000000000,3 -n 1 -d vulkan --validate";
    assert_eq!(folder.run(line), "a = [9000000000, 64]\n");
    assert_eq!(folder.run(&format!("{line} --disable shaderInt64,shaderFloat64")), "a = [9000000000, 3]\n");
}

#[test]
fn the_version_follows_the_device() {
    let folder = Folder::with_kernel("kernel void k(global int *a) { *a = dot_4x8packed_uu_uint(*a, 0x0302); }");
    let line = "k.cl 0x0504 -cl-std=CL3.0 --validate --disable VK_VERSION_1_2,VK_KHR_shader_integer_dot_product";
    assert_eq!(folder.run(&format!("{line} -d vulkan")), "a = [23]\n");
    folder.fails_on_vulkan(&format!("{line} --target vulkan1.3"), "SPIR-V 1.6 (it has 1.4)");
}

#[test]
fn macros_follow_an_opencl_device() {
    let source = "kernel void k(global int *a) {
                  #if !defined(cl_amd_media_ops) && defined(cl_khr_fp64)
                    *a = 1;
                  #endif
                  }";
    Folder::with_kernel(source).prints("k.cl 0", "a = [1]");
}

#[test]
fn a_required_sub_group_size_is_met_or_refused() {
    let folder = Folder::with_kernel(
        "kernel void own(global int *a) { *a = get_max_sub_group_size(); }
         __attribute__((intel_reqd_sub_group_size(SIZE)))
         kernel void k(global int *a) { a[get_global_id(0)] = sub_group_reduce_add(1); }",
    );
    let own = folder.run("k.cl -k own 0 -DSIZE=8 -cl-std=CL3.0 -d vulkan");
    let size: usize = own.trim_matches(|letter: char| !letter.is_ascii_digit()).parse().unwrap();
    let line = |size| format!("k.cl -k k zeros:{size} -l {size} -DSIZE={size} -cl-std=CL3.0");
    folder.prints(&line(size), &format!("a = {:?}", vec![size; size]));
    folder.fails_on_vulkan(&line(2 * size), &format!("`k` requires a sub-group size of {}", 2 * size));
}

#[test]
fn local_memory_counts_for_the_kernel_that_reaches_it() {
    let folder = Folder::with_kernel(
        "#define SWAP(t) int i = get_local_id(0); t[a[i]] = i + 5; barrier(CLK_LOCAL_MEM_FENCE); a[i] = t[a[i] ^ 1];
         kernel void large(global int *a) { local int t[1 << 20]; SWAP(t) }
         kernel void both(global int *a, local int *more) {
           local int t[6000];
           more[a[get_local_id(0)]] = 1;
           SWAP(t)
           a[i] += more[i];
         }",
    );
    folder.fails_on_vulkan("k.cl -k large 0,1", "the kernel takes 4194304 bytes of local memory");
    folder.fails("k.cl -k large 0,1", 1, "bytes of local memory, and the device has");
    folder.fails_on_vulkan("k.cl -k both 0,1 local:16000", "the kernel takes 40000 bytes of local memory");
    assert_eq!(folder.run("k.cl -k both 0,1 local:8000 -d vulkan"), "a = [7, 6]\n");
}

#[test]
fn what_an_instruction_needs_is_named() {
    let folder = Folder::with_kernel(
        "kernel void k(global long *a, global float *x) {
           *x = fma(x[0], x[1], x[2]);
           a[1] = sub_group_reduce_add(a[0]) + clock_read_device();
         }",
    );
    let line = "k.cl 1,2 1,2,3 -n 1 -cl-std=CL3.0 --spirv-ext +SPV_KHR_fma,+SPV_KHR_shader_clock,+SPV_KHR_non_semantic_info,\
                +SPV_KHR_float_controls --disable shaderFmaFloat32,shaderDeviceClock,shaderSubgroupExtendedTypes";
    folder.fails_on_vulkan(line, "shaderDeviceClock, shaderFmaFloat32, shaderSubgroupExtendedTypes");
}

#[test]
fn a_portability_driver_is_found() {
    let folder = Folder::new();
    let original = std::path::PathBuf::from(std::env::var_os("VK_DRIVER_FILES").unwrap());
    let manifest = std::fs::read_to_string(&original).unwrap();
    let library = manifest.split('"').find(|quoted| quoted.ends_with(".so")).unwrap();
    let path = if library.contains('/') { original.with_file_name(library) } else { library.into() };
    let driver =
        format!(r#""library_path": "{}", "api_version": "1.3.0", "is_portability_driver": true"#, path.display());
    folder.write("icd.json", format!(r#"{{"file_format_version": "1.0.1", "ICD": {{{driver}}}}}"#));
    let mut command = folder.command("saxpy.cl 2 1 1 -d vulkan");
    assert_eq!(finish(command.env("VK_DRIVER_FILES", folder.0.join("icd.json")), 0).0, "y = [3.0]\n");
}

#[test]
fn the_compilers_options_take_each_of_their_forms() {
    let folder = Folder::new();
    let options =
        "--spirv-fp-contract off -spirv-debug-info-version ocl-100 -strip-debug -threads 1 --silent-failures -D A";
    folder.prints(&format!("saxpy.cl {options} -2 1 1"), "y = [-1.0]");
    folder.fails("saxpy.cl 2 1 1 --spirv-fp-contract", 2, "`--spirv-fp-contract` needs a value");
    folder.fails("saxpy.cl 2 1 1 --reflect k.json", 2, "`--reflect`");
    assert!(
        finish(&mut folder.command("saxpy.cl 2 1 1 --reflect k.json -d vulkan"), 2).1.contains("no file is written")
    );
    folder.fails("saxpy.cl 2 1 1 --no-such-option", 2, "--no-such-option");
}

#[test]
fn a_typedef_of_a_float_takes_a_float() {
    Folder::with_kernel("typedef float real; kernel void k(global float *a, real x) { *a = x; }")
        .prints("k.cl 0 2", "a = [2.0]");
}

#[test]
fn a_trap_is_a_failure_that_saves_nothing_and_loses_no_text() {
    let folder = Folder::with_kernel(
        r#"kernel void k(global int *a) { if (a[get_global_id(0)]) { printf("before\n"); __builtin_trap(); } }"#,
    );
    for device in crate::BOTH {
        let (printed, said) = finish(&mut folder.command(&format!("k.cl 0,0,1,0 -o a=a.bin -d {device}")), 1);
        assert!(printed == "before\n" && said.starts_with("error: work-item (2, 0, 0) failed: "), "{printed}{said}");
        assert!(!folder.0.join("a.bin").exists());
        assert_eq!(folder.run(&format!("k.cl 0,0,1,0 --silent-failures -q -d {device}")), "before\n");
    }
}

#[test]
fn cpp_has_the_builtins_for_generic_pointers() {
    let source =
        "void count(atomic_int *p) { atomic_fetch_add(p, 1); }  kernel void k(global atomic_int *a) { count(a); }";
    Folder::with_kernel(source).prints("k.cl -cl-std=CLC++ -O0 0 -n 3", "a = [3]");
}
