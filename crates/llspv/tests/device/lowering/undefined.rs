//! `freeze`, and code whose result is poison but goes unused.

use llspv::{Options, Pointers};
use llspv_testkit::run::{Arg, Range};
use llspv_testkit::spirv_dis;

use crate::harness::{compile, ir, on_each_device, vulkan};

/// `source` defines `%x`, which is undefined once everything is inlined. Two uses of its frozen value must agree.
fn stays_one_value(ty: &str, source: &str) {
    let text = format!(
        "define internal spir_func {ty} @nothing() {{ ret {ty} undef }}
         define internal spir_func i32 @differences({ty} %given, ptr addrspace(1) %p, i1 %yes) {{
           %slot = alloca {ty}
           {source}
           %frozen = freeze {ty} %x
           store volatile {ty} %frozen, ptr addrspace(1) %p
           %sevens = bitcast i64 u0x0707070707070707 to {ty}
           %chosen = select i1 %yes, {ty} %frozen, {ty} %sevens
           %stored = load volatile i64, ptr addrspace(1) %p
           %bits = bitcast {ty} %chosen to i64
           %differ = icmp ne i64 %bits, %stored
           %count = zext i1 %differ to i32
           ret i32 %count
         }}
         define spir_kernel void @test(ptr addrspace(1) %p, i32 %n, ptr addrspace(1) %out) {{
           %yes = icmp ne i32 %n, 0
           %count = call spir_func i32 @differences({ty} poison, ptr addrspace(1) %p, i1 %yes)
           store i32 %count, ptr addrspace(1) %out
           ret void
         }}"
    );
    on_each_device(&ir(&text), |program| {
        let (mut memory, mut out) = ([5u64], [9]);
        let args = [Arg::buffer(&mut memory), Arg::value(1), Arg::buffer(&mut out)];
        program.run("test", Range::new([1]), args).unwrap();
        assert_eq!(out, [0], "{source}");
    });
}

#[test]
fn a_frozen_value_is_one_value_wherever_it_came_from() {
    stays_one_value("i64", "%x = add i64 %given, 1");
    stays_one_value("double", "%x = load double, ptr %slot");
    stays_one_value("<2 x i32>", "%x = call spir_func <2 x i32> @nothing()");
    stays_one_value("<8 x i8>", "store <8 x i8> %given, ptr %slot\n%x = load <8 x i8>, ptr %slot");
    stays_one_value("i64", "%x = fptosi float 0x7ff0000000000000 to i64");
}

#[test]
fn a_frozen_value_that_is_defined_costs_nothing() {
    let text = "define spir_func i32 @f(i32 noundef %x) {
                  %sum = add nsw i32 %x, 1
                  %frozen = freeze i32 %sum
                  ret i32 %frozen
                }";
    assert!(!spirv_dis(&compile(&ir(text), &Options::default())).contains("OpSelect"));
}

#[test]
fn an_index_may_be_out_of_range_if_its_lane_goes_unused() {
    let input = ir("
        define spir_kernel void @test(ptr addrspace(1) %p) {
          %id = call spir_func i64 @_Z13get_global_idj(i32 0)
          %at = getelementptr i32, ptr addrspace(1) %p, i64 %id
          %index = load i32, ptr addrspace(1) %at
          %changed = insertelement <3 x i32> <i32 1, i32 2, i32 3>, i32 50, i32 %index
          %first = extractelement <3 x i32> %changed, i32 0
          %lane = extractelement <4 x i32> <i32 100, i32 200, i32 300, i32 400>, i32 %index
          %sum = add i32 %first, %lane
          %fits = icmp ult i32 %index, 3
          %result = select i1 %fits, i32 %sum, i32 -1
          store i32 %result, ptr addrspace(1) %at
          ret void
        }");
    on_each_device(&input, |program| {
        let mut data = [0, 1, 2, 3, 1 << 30, -5];
        program.run("test", Range::new([6]), [Arg::buffer(&mut data)]).unwrap();
        assert_eq!(data, [150, 201, 301, -1, -1, -1]);
    });
    let text = spirv_dis(&compile(&input, &Options::default()));
    assert_eq!((text.matches("OpBitwiseAnd").count(), text.matches("OpSelect").count()), (1, 2), "{text}");
}

#[test]
fn a_speculated_conversion_is_kept_in_range_and_keeps_its_value() {
    let kernel = |ty: &str, cast: &str, chosen: &str| {
        ir(&format!(
            "define spir_kernel void @test(ptr addrspace(1) %p) {{
               %id = call spir_func i64 @_Z13get_global_idj(i32 0)
               %at = getelementptr double, ptr addrspace(1) %p, i64 %id
               %x = load double, ptr addrspace(1) %at
               %float = fptrunc double %x to float
               %double = fadd double %x, 0.0
               %n = {cast} {ty} %{ty} to i32
               %fits = fcmp olt double %x, 1.0e10
               %result = select i1 {chosen}, i32 %n, i32 7
               %wide = zext i32 %result to i64
               store i64 %wide, ptr addrspace(1) %at
               ret void
             }}"
        ))
    };
    let cases = [
        ("float", "fptosi", [-2147483648.0, 2147483520.0, -3.5], [1 << 31, 2147483520, -3i32 as u32]),
        ("double", "fptosi", [-2147483648.75, 2147483647.5, -3.5], [1 << 31, 2147483647, -3i32 as u32]),
        ("double", "fptoui", [-0.75, 4294967295.5, 3.5], [0, u32::MAX, 3]),
    ];
    for (ty, cast, inputs, expected) in cases {
        on_each_device(&kernel(ty, cast, "%fits"), |program| {
            let mut data = [inputs[0], inputs[1], inputs[2], 1e30, f64::NAN].map(f64::to_bits);
            program.run("test", Range::new([5]), [Arg::buffer(&mut data)]).unwrap();
            assert_eq!(data, [expected[0], expected[1], expected[2], 7, 7].map(u64::from), "{cast} {ty}");
        });
    }
    let text = spirv_dis(&compile(&kernel("float", "fptosi", "%fits"), &vulkan(Pointers::Logical)));
    assert!(text.contains("OpSelect %float"), "{text}");
}
