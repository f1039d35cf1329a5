//! `printf` and `assert`. What OpenCL prints cannot be read here; the tests of `llspv-run` check that.

use llspv::Pointers;
use llspv_testkit::run::{Arg, Range};

use super::{Vendor, device_ir, on_every_route};
use crate::harness::{on_lavapipe, vulkan};

/// Checks what one thread prints for each choice, for each vendor, optimized and not.
#[track_caller]
fn check(source: &str, expected: &[&str]) {
    let routes = [(Vendor::Nvidia, "-O0"), (Vendor::Nvidia, "-O2"), (Vendor::Amd, "-O2"), (Vendor::AmdSpirv, "-O0")];
    for (vendor, level) in routes {
        let program = on_lavapipe(&device_ir(source, vendor, &[level]), &vulkan(Pointers::Logical));
        for (choice, expected) in (0..).zip(expected) {
            let report = program.run("test", Range::new([1]), [Arg::input(b"text\0"), Arg::value::<i32>(choice)]);
            assert_eq!(report.unwrap().printed, *expected);
        }
    }
}

#[test]
fn each_conversion_takes_its_argument() {
    let source = r#"
        __global__ void test(const char *text, int n) {
            printf("%d %lld %c|%5.2f %zu %hhu %s %s|%-*d|%p %x %g 100%%\n", n - 1, -5000000000ll * (n + 1), 'a' + n,
                   n + 0.5f, sizeof(long), n + 257, "literal", text, 3, n, (void *)16, 255, 1e100 + n);
            printf("done\n");
        }"#;
    check(source, &["-1 -5000000000 a| 0.50 8 1 literal text|0  |0x10 ff 1e+100 100%\ndone\n"]);
}

#[test]
fn calls_may_be_merged_or_wrapped() {
    let source = r#"
        template <class T> __device__ __attribute__((noinline)) void say(const char *format, T x) { printf(format, x); }
        __global__ void test(const char *text, int n) {
            if (n == 0) printf("zero %d\n", n);
            else if (n == 1) printf("one %f %d\n", 1.5, n);
            else printf("%s %d\n", n == 2 ? "two" : "more", n);
            say("<%d", n);
            say("%03d>\n", n);
        }"#;
    check(source, &["zero 0\n<0000>\n", "one 1.500000 1\n<1001>\n", "two 2\n<2002>\n", "more 3\n<3003>\n"]);
}

#[test]
fn a_failed_assertion_reaches_the_host() {
    let source = "__device__ int checked(int at, int size) {
                      assert(at < size);
                      return at;
                  }
                  __global__ void test(int *out, int size) {
                      int at = checked(blockIdx.x * blockDim.x + threadIdx.x, size);
                      __syncthreads();
                      out[at] = 1;
                  }";
    on_every_route(source, |program| {
        let mut out = [0; 8];
        let error = program.run("test", Range::blocks([2], [4]), [Arg::buffer(&mut out), Arg::value(7)]).unwrap_err();
        assert_eq!(
            error.failure().unwrap().to_string(),
            "work-item (7, 0, 0) failed: assertion `at < size`, at <stdin>:2"
        );
        assert_eq!(out[..4], [1; 4]);
        program.run("test", Range::blocks([2], [4]), [Arg::buffer(&mut out), Arg::value(8)]).unwrap();
        assert_eq!(out, [1; 8]);
    });
}
