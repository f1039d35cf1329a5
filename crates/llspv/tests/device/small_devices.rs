//! `--without` and `--profile`: the same results on Vulkan, with fewer capabilities.

use llspv::{ErrorKind, Feature, Options, Pointers, Profile, Target};
use llspv_spirv::{Capability, Module};
use llspv_testkit::run::{Arg, Program, Range};
use llspv_testkit::{clang, lavapipe};

use crate::harness::compile;

const INTEGERS: [Feature; 3] = [Feature::Int8, Feature::Int16, Feature::Int64];

fn without(features: &[Feature]) -> Options {
    let mut options = Options::default();
    (options.target, options.without) = (Target::Vulkan1_2, features.to_vec());
    options
}

/// The program, and those of `asked` that its module declares.
fn load(source: &str, level: &str, options: &Options, asked: &[Capability]) -> (Program, Vec<Capability>) {
    let words = compile(&clang(source, &[level]), options);
    let declared = Module::from_words(&words[..]).unwrap().capabilities().filter(|it| asked.contains(it)).collect();
    (lavapipe().load(&words).unwrap(), declared)
}

#[test]
fn integers_of_every_width_are_computed_in_words() {
    let source = "
        __attribute__((noinline)) static long mix(long x, char c) { return x / c + (long)mul_hi((ulong)x, (ulong)x); }
        kernel void test(global long *wide, global short *shorts, global char *bytes, global float *floats, long n) {
            size_t i = get_global_id(0);
            floats[i] = wide[i];
            wide[i] = mix(wide[i], bytes[i]) ^ mix(n, 3) << (bytes[i] & 63);
            shorts[i] = add_sat(shorts[i], (short)30000);
            bytes[i] = rotate(bytes[i], (char)3);
        }";
    let mix = |x: i64, c: i8| (x / i64::from(c)).wrapping_add((u128::from(x as u64).pow(2) >> 64) as i64);
    let (old_wide, old_shorts, old_bytes) = ([7, -1 << 40, i64::MAX, -99], [1i16, 5000, -5, 2767], [2i8, -7, 100, 33]);
    for (level, pointers) in [("-O0", Pointers::Logical), ("-O2", Pointers::Logical), ("-O2", Pointers::Physical)] {
        let mut options = without(&INTEGERS);
        options.pointers = pointers;
        let (program, declared) =
            load(source, level, &options, &[Capability::Int8, Capability::Int16, Capability::Int64]);
        assert_eq!(declared, []);
        let (mut wide, mut shorts, mut bytes, mut floats, n) = (old_wide, old_shorts, old_bytes, [0f32; 4], 5i64 << 33);
        let args = [
            Arg::buffer(&mut wide),
            Arg::buffer(&mut shorts),
            Arg::buffer(&mut bytes),
            Arg::buffer(&mut floats),
            Arg::value(n),
        ];
        program.run("test", Range::new([4]), args).unwrap();
        assert_eq!(wide, [0, 1, 2, 3].map(|i| mix(old_wide[i], old_bytes[i]) ^ mix(n, 3) << (old_bytes[i] & 63)));
        assert_eq!(shorts, old_shorts.map(|short| short.saturating_add(30000)));
        assert_eq!(bytes, old_bytes.map(|byte| byte.rotate_left(3)));
        assert_eq!(floats, old_wide.map(|wide| wide as f32));
    }
}

#[test]
fn narrow_storage_serves_without_its_integers_and_words_serve_without_it() {
    let source = "kernel void test(global char *c, global short *s) { c[2] = c[1] >> 1; s[0] = s[1] + c[0]; }";
    let storage = [Capability::StorageBuffer8BitAccess, Capability::StorageBuffer16BitAccess];
    let all = [Feature::Int8, Feature::Int16, Feature::Storage8, Feature::Storage16];
    // Only narrow storage can reach the end of a buffer that is not padded.
    for (features, len, count) in [(&all[..2], 3, 2), (&all[..], 4, 0)] {
        let (program, declared) = load(source, "-O2", &without(features), &storage);
        assert_eq!(declared.len(), count);
        let (mut c, mut s) = ([-1i8, -8, 0, 9], [300i16, -400]);
        program.run("test", Range::new([1]), [Arg::buffer(&mut c[..len]), Arg::buffer(&mut s)]).unwrap();
        assert_eq!((c, s), ([-1, -8, -4, 9], [-401, -400]));
    }
}

#[test]
fn narrow_integers_that_stay_in_registers_need_no_capability() {
    let source = "
        kernel void test(global uint *p) {
            uchar4 bytes = as_uchar4(p[0]);
            p[0] = (uchar)(bytes.x + bytes.y) / 3 + (short)p[1] % (short)-7;
            p[1] = as_uint(bytes.wzyx + (uchar)200);
        }";
    for level in ["-O0", "-O2"] {
        let (program, declared) = load(source, level, &without(&[]), &[Capability::Int8, Capability::Int16]);
        assert_eq!(declared, [], "{level}");
        let mut data = [0x0140_c8c8u32, 0x1_fff6];
        program.run("test", Range::new([1]), [Arg::buffer(&mut data)]).unwrap();
        assert_eq!(data, [144 / 3 - 3, 0x9090_08c9], "{level}");
    }
}

#[test]
fn size_t_alone_needs_no_int64() {
    let source = "
        kernel void test(global float *out, int n, ulong end) {
            size_t id = get_global_id(0);
            if (id * n >= end) return;
            for (size_t i = id; i < n; i += get_global_size(0)) out[i] = id + 1 + i / 4 + id % n + id / n;
        }";
    for level in ["-O0", "-O2"] {
        let (program, declared) = load(source, level, &without(&[]), &[Capability::Int64]);
        assert_eq!(declared, [], "{level}");
        for (end, expected) in [(1u64 << 32, [1.0, 3.0, 5.0, 1.0, 4.0, 6.0]), (7, [1.0, 3.0, 0.0, 1.0, 4.0, 0.0])] {
            let mut out = [0f32; 6];
            program.run("test", Range::new([3]), [Arg::buffer(&mut out), Arg::value(6), Arg::value(end)]).unwrap();
            assert_eq!(out, expected, "{level}");
        }
    }
}

#[test]
fn half_is_computed_in_float_and_rounded_each_time() {
    let source = "
        #pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void test(global half2 *x, half y, global float *wide) { *x = *x + y + y; *wide = fmax(x->x, x->y); }";
    for features in [&[Feature::Float16][..], &[Feature::Float16, Feature::Int16]] {
        let (program, declared) = load(source, "-O2", &without(features), &[Capability::Float16]);
        assert_eq!(declared, []);
        // 2048 + 1 is a tie that rounds back down, and 0.5 + 1 is exact.
        let (mut x, mut wide) = ([0x6800u16, 0x3800], [0f32]);
        program
            .run("test", Range::new([1]), [Arg::buffer(&mut x), Arg::value(0x3c00u16), Arg::buffer(&mut wide)])
            .unwrap();
        assert_eq!((x, wide), ([0x6800, 0x4100], [2048.0]));
    }
}

#[test]
fn clvk_gets_no_capability_that_it_would_refuse() {
    let source = "kernel void test(global char *c, global short *s, global float *f) { c[1] = s[1] + *f; *f *= 3; }";
    let mut options = without(&[]);
    options.profile = Some(Profile::Clvk);
    let unknown = [
        Capability::StorageBuffer8BitAccess,
        Capability::StorageBuffer16BitAccess,
        Capability::SignedZeroInfNanPreserve,
    ];
    assert_eq!(load(source, "-O2", &without(&[]), &unknown).1.len(), 3);
    let (program, declared) = load(source, "-O2", &options, &unknown);
    assert_eq!(declared, []);
    let (mut c, mut s, mut f) = ([1i8, 2], [3i16, 4], [5f32]);
    program.run("test", Range::new([1]), [Arg::buffer(&mut c), Arg::buffer(&mut s), Arg::buffer(&mut f)]).unwrap();
    assert_eq!((c, f), ([1, 9], [15.0]));
}

#[test]
fn what_is_not_emulated_is_refused_by_name() {
    let mut clvk = without(&[]);
    clvk.profile = Some(Profile::Clvk);
    let cases = [
        (
            "%x = load double, ptr addrspace(1) %p\n%y = fadd double %x, %x\nstore double %y, ptr addrspace(1) %p",
            without(&[Feature::Float64]),
            "float64",
        ),
        ("atomicrmw add ptr addrspace(1) %p, i64 1 monotonic", without(&[Feature::Int64Atomics]), "int64-atomics"),
        ("atomicrmw add ptr addrspace(1) %p, i64 1 monotonic", without(&[Feature::Int64]), "int64"),
        ("store volatile i32 1, ptr addrspace(1) @kept", clvk, "clvk"),
    ];
    for (body, options, name) in cases {
        let text = format!(
            "@kept = addrspace(1) global i32 0\ndefine spir_kernel void @k(ptr addrspace(1) %p) {{\n{body}\nret void }}"
        );
        let error = llspv::compile(text.as_bytes(), &options).unwrap_err();
        assert!(error.kind() == ErrorKind::Forbidden && error.message().contains(name), "{error}");
    }
}
