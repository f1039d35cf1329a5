//! A variable in local memory whose initializer is zero starts as zero, in every work-group.

use llspv_testkit::run::{Arg, Range};

use crate::harness::{ir, on_each_device};

#[test]
fn each_group_finds_zeros_where_the_last_left_none() {
    let source = ir("
        @bytes = internal addrspace(3) global [7 x i8] zeroinitializer
        @record = internal addrspace(3) global { i16, [40 x float], i64 } zeroinitializer
        @count = addrspace(3) global i32 0
        declare spir_func void @_Z7barrierj(i32) convergent
        declare spir_func i64 @_Z20get_global_linear_idv()

        define internal spir_func i32 @read() noinline {
          %byte = load i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @bytes, i32 6)
          %bits = load i32, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @record, i32 160)
          %wide = zext i8 %byte to i32
          %both = add i32 %wide, %bits
          ret i32 %both
        }
        define spir_kernel void @test(ptr addrspace(1) %out) {
          %found = call spir_func i32 @read()
          atomicrmw add ptr addrspace(3) @count, i32 1 monotonic
          call spir_func void @_Z7barrierj(i32 1)
          %count = load i32, ptr addrspace(3) @count
          store i8 9, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @bytes, i32 6)
          store i32 900, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @record, i32 160)
          %id = call spir_func i64 @_Z20get_global_linear_idv()
          %own = getelementptr i32, ptr addrspace(1) %out, i64 %id
          %sum = add i32 %found, %count
          store i32 %sum, ptr addrspace(1) %own
          ret void
        }");
    on_each_device(&source, |program| {
        let mut out = [0; 192];
        program.run("test", Range::new([16, 6, 2]).local([1, 3, 2]), [Arg::buffer(&mut out)]).unwrap();
        assert_eq!(out, [6; 192]);
    });
}
