//! Arguments and work-item functions, as the reflection describes them.

use llspv::Pointers;
use llspv_testkit::run::{Arg, LoadOptions, Program, Range};
use llspv_testkit::{clang, lavapipe};

use super::in_every_way;
use crate::harness::{compile, ir, on_each_device, on_lavapipe, on_vulkan, vulkan};

#[test]
fn values_keep_their_layout_wherever_they_lie() {
    // The three sizes are pushed, in a uniform buffer, and in a storage buffer.
    for len in [2, 100, 5000] {
        let source = format!(
            "typedef struct {{ int numbers[{len}]; }} Table;
            kernel void test(char c, global long *out, short s, float3 v, long l, Table table, int at) {{
                *out = l + c + s + (long)v.z + table.numbers[at] + table.numbers[0];
            }}"
        );
        let check = |program: &Program| {
            let table = Arg::Value((0..len).flat_map(|at: i32| (at * 1000 + 5).to_le_bytes()).collect());
            let mut out = [0i64];
            let (c, s, v, l) =
                (Arg::value(-3i8), Arg::value(-40i16), Arg::value([1f32, 2., 600., 0.]), Arg::value(1i64 << 40));
            program
                .run("test", Range::new([1]), [c, Arg::buffer(&mut out), s, v, l, table, Arg::value(len - 1)])
                .unwrap();
            assert_eq!(out, [(1 << 40) + 557 + i64::from(len - 1) * 1000 + 10]);
        };
        match len {
            5000 => check(&on_lavapipe(&clang(&source, &[]), &vulkan(Pointers::Logical))),
            _ => in_every_way(&source, check),
        }
    }
}

#[test]
fn work_item_functions_tell_of_the_whole_range() {
    let source = "
        kernel void test(global uint *out) {
            global uint *own = out + 8 * get_global_linear_id();
            own[0] = get_global_id(0) * 100 + get_global_id(1);
            own[1] = get_group_id(0) * 100 + get_local_id(0);
            own[2] = get_local_size(0) * 100 + get_enqueued_local_size(0);
            own[3] = get_num_groups(0) * 100 + get_global_size(0);
            own[4] = get_global_offset(0) * 100 + get_global_offset(1);
            own[5] = get_work_dim();
            own[6] = get_local_linear_id();
            own[7] = get_global_size(2);
        }";
    in_every_way(source, |program| {
        // The last group of each row is smaller than the others.
        let mut out = [[0u32; 8]; 10];
        program.run("test", Range::new([5, 2]).local([2, 2]).offset([7, 3]), [Arg::buffer(&mut out)]).unwrap();
        assert_eq!(out[3], [1003, 101, 202, 305, 703, 2, 1, 1]);
        assert_eq!(out[9], [1104, 200, 102, 305, 703, 2, 1, 1]);
    });
}

#[test]
fn each_kernel_has_the_size_that_it_requires() {
    let source = "
        #define KERNEL(name, side) kernel __attribute__((reqd_work_group_size(side, 1, 1))) \
            void name(global uint *out) { out[get_global_id(0)] = get_local_size(0) * 10 + get_local_id(0); }
        KERNEL(two, 2)
        KERNEL(four, 4)";
    for source in [source, &format!("{source}\nkernel void free(global uint *out) {{ *out = 1; }}")] {
        in_every_way(source, |program| {
            for (kernel, expected) in [("two", [20, 21, 20, 21]), ("four", [40, 41, 42, 43])] {
                let mut out = [0u32; 4];
                program.run(kernel, Range::new([4]), [Arg::buffer(&mut out)]).unwrap();
                assert_eq!(out, expected);
            }
        });
    }
}

#[test]
fn the_interface_leaves_a_program_its_specialization_constants() {
    let input = ir("
        declare spir_func i32 @_Z20__spirv_SpecConstantii(i32, i32)
        declare spir_func i64 @_Z14get_local_sizej(i32)
        define spir_kernel void @test(ptr addrspace(1) %out) {
          %given = call spir_func i32 @_Z20__spirv_SpecConstantii(i32 0, i32 5)
          %size = call spir_func i64 @_Z14get_local_sizej(i32 0)
          %narrow = trunc i64 %size to i32
          %sum = add i32 %given, %narrow
          store i32 %sum, ptr addrspace(1) %out
          ret void
        }");
    let words = compile(&input, &vulkan(Pointers::Logical));
    let (program, mut out) = (lavapipe().load_with(&words, &LoadOptions::default().constant(0, 70)).unwrap(), [0]);
    program.run("test", Range::new([2]).local([2]), [Arg::buffer(&mut out)]).unwrap();
    assert_eq!(out, [72]);
}

#[test]
fn a_remainder_has_the_sign_of_its_dividend() {
    let source = "kernel void test(global int2 *data) { data[get_global_id(0)].x %= data[get_global_id(0)].y; }";
    on_each_device(&clang(source, &[]), |program| {
        let mut data = [[-7, 3], [7, -3], [-7, -3]];
        program.run("test", Range::new([3]), [Arg::buffer(&mut data)]).unwrap();
        assert_eq!(data.map(|pair| pair[0]), [-1, 1, -1]);
    });
}

#[test]
fn local_memory_starts_as_zeros_in_each_group() {
    let input = ir("
        @count = internal addrspace(3) global i32 zeroinitializer
        define spir_kernel void @test(ptr addrspace(1) %out) {
          %id = call spir_func i64 @_Z13get_global_idj(i32 0)
          %before = atomicrmw add ptr addrspace(3) @count, i32 1 monotonic
          %own = getelementptr i32, ptr addrspace(1) %out, i64 %id
          store i32 %before, ptr addrspace(1) %own
          ret void
        }");
    on_vulkan(&input, |program| {
        let mut out = [9; 64];
        program.run("test", Range::new([64]).local([1]), [Arg::buffer(&mut out)]).unwrap();
        assert_eq!(out, [0; 64]);
    });
}

#[test]
fn a_value_has_the_type_of_its_parameter_where_no_other_is_recorded() {
    let input = ir("define spir_kernel void @test(float %scale, <2 x i16> %pair) { ret void }");
    let json = llspv::reflection(&compile(&input, &vulkan(Pointers::Logical))).unwrap();
    assert!(json.contains("\"float\"") && json.contains("\"short2\""), "{json}");
}
