//! The header that stands in for a toolkit's.

use llspv_testkit::run::{Arg, Range};

use super::{Vendor, device_ir, on_every_route};

#[test]
fn it_draws_no_warning() {
    let flags = ["-Wall", "-Wextra", "-Werror", "-Wno-unused-function", "--no-system-header-prefix=llspv_"];
    for vendor in [Vendor::Nvidia, Vendor::Amd] {
        device_ir("#include <llspv_half.h>", vendor, &flags);
    }
}

#[test]
fn its_functions_compute_what_cudas_do() {
    let source = r#"
        #include <llspv_half.h>
        static_assert(alignof(float4) == 16 && alignof(char4) == 4 && alignof(double2) == 16 && sizeof(int3) == 12);
        extern "C" __global__ void test(float *out, float x) {
            int lane = threadIdx.x;
            float sine, cosine, exponent = x;
            int power;
            sincosf(x - 4, &sine, &cosine);
            half2 pair = __hfma2(__float2half2_rn(x), make_half2(2, 3), __floats2half2_rn(1, lane));
            double wide = __shfl_xor_sync(~0u, lane + 0.5, 1);
            float results[] = {
                sqrt(x) + powf(x, 2) + cosine + sine, frexp(exponent, &power) + power, (float)min(-1, 2u),
                (float)(__popc(lane) + __clz(lane) + __float2int_rd(-x / 3)), __low2float(pair) * __high2float(pair),
                (float)wide, (float)__shfl_up_sync(~0u, lane, 2, 4), (float)__shfl_down_sync(~0u, lane, 2, 8),
                (float)__shfl_sync(~0u, lane, 9, 4), (float)__ballot_sync(~0u, lane < 3), (float)__all_sync(~0u, lane),
            };
            if (lane == 5) memcpy(out, results, sizeof results);
        }"#;
    on_every_route(source, |program| {
        let mut out = [0f32; 11];
        program.run("test", Range::blocks([1], [32]), [Arg::buffer(&mut out), Arg::value(4f32)]).unwrap();
        let expected = [19.0, 3.5, 2.0, 29.0, 153.0, 4.5, 5.0, 7.0, 5.0, 7.0, 0.0];
        assert!(out.iter().zip(expected).all(|(ours, right)| (ours - right).abs() < 1e-4), "{out:?}");
    });
}
