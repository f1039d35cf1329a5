//! Variables that a host sets and reads.

use llspv::Pointers;
use llspv_testkit::run::{Arg, Range};

use super::{Vendor, device_ir, on_every_route};
use crate::harness::{compile, on_vulkan, vulkan};

const SOURCE: &str = "
    namespace filter { __constant__ float taps[3] = {1, 2, 3}; }
    __device__ char flags[3] = {1, 1, 1};
    __device__ int unused = 5, launches;
    __global__ void __launch_bounds__(64) apply(float *values) {
        values[threadIdx.x] *= filter::taps[threadIdx.x] * flags[threadIdx.x];
        if (threadIdx.x == 0) launches++;
    }";

#[test]
fn a_host_sets_and_reads_them_by_name() {
    on_every_route(SOURCE, |program| {
        let apply = || {
            let mut values = [10f32; 3];
            program.run("apply", Range::blocks([1], [3]), [Arg::buffer(&mut values)]).unwrap();
            values
        };
        assert_eq!(apply(), [10.0, 20.0, 30.0]);
        program.write_variable("taps", 4, &[0.5f32, 7.0]).unwrap();
        program.write_variable("flags", 2, &[2u8]).unwrap();
        assert_eq!(apply(), [10.0, 5.0, 140.0]);
        for (name, expected) in [("launches", 2), ("unused", 5)] {
            let mut value = [0];
            program.read_variable(name, 0, &mut value).unwrap();
            assert_eq!(value, [expected]);
        }
        assert_eq!(program.kernels().len(), 1);
        assert!(program.write_variable("flags", 2, &[0u8; 2]).unwrap_err().to_string().contains("has 3 bytes"));
        assert!(program.write_variable("other", 0, &[0]).unwrap_err().to_string().contains("no variable is named"));
    });
}

#[test]
fn a_large_one_lies_in_several_buffers() {
    let source = "__device__ int before = 1, table[50000]; __global__ void bump(int at) { table[at] += before; }";
    on_vulkan(&device_ir(source, Vendor::Nvidia, &["-O2"]), |program| {
        let mut table: Vec<i32> = (0..50_000).collect();
        program.write_variable("table", 0, &table).unwrap();
        program.run("bump", Range::new([1]), [Arg::value(40_000)]).unwrap();
        table[40_000] += 1;
        let mut rest = vec![0; 49_999];
        program.read_variable("table", 4, &mut rest).unwrap();
        assert!(rest == table[1..]);
    });
}

#[test]
fn the_reflection_has_them_and_the_launch_bound() {
    for vendor in [Vendor::Nvidia, Vendor::Amd] {
        let words = compile(&device_ir(SOURCE, vendor, &[]), &vulkan(Pointers::Logical));
        let json: String = llspv::reflection(&words).unwrap().split_whitespace().collect();
        assert!(json.contains(r#""most_threads":64,"#), "{json}");
        assert!(
            json.contains(r#"{"name":"_ZN6filter4tapsE","size":12,"type":"float","buffer":0,"offset":0}"#),
            "{json}"
        );
        assert!(json.contains(r#""data":"0000803f0000004000004040"#), "{json}");
    }
}
