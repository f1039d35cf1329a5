//! Collectives on the types and sizes that take other ways than a word in one small group.

use llspv::Pointers;
use llspv_testkit::run::{Arg, Range};

use super::{bitcode, in_words_alone};
use crate::harness::{on_lavapipe, vulkan};

/// Runs one work-group. `body` gets `id`, and states with `CHECK` what each invocation must find.
#[track_caller]
fn holds(body: &str, size: &[usize]) {
    let source = format!(
        "#define CHECK(holds) checks++; if (!(holds)) failures[id] = checks
        void __attribute__((overloadable)) intel_sub_group_block_write8(global uint *, uint8);
        kernel void test(global int *failures, global uint *scratch) {{
            int id = get_local_linear_id(), checks = 0;
            failures[id] = 0;
            {body}
        }}"
    );
    let input = bitcode(&source);
    for options in [vulkan(Pointers::Logical), vulkan(Pointers::Physical), in_words_alone()] {
        let program = on_lavapipe(&input, &options);
        let (mut failures, mut scratch) = (vec![-1; size.iter().product()], [0; 256]);
        let args = [Arg::buffer(&mut failures), Arg::buffer(&mut scratch)];
        program.run("test", Range::new(size).local(size), args).unwrap();
        assert_eq!(failures, vec![0; failures.len()], "for each invocation, the number of a check that failed");
    }
}

#[test]
fn a_work_group_larger_than_the_scratch_memory() {
    let body = "
        CHECK(work_group_reduce_add(id) == 299 * 150);
        CHECK(work_group_scan_inclusive_add((long)id << 32) == (long)(id * (id + 1) / 2) << 32);
        CHECK(work_group_scan_exclusive_min(-1.0 * id) == (id ? 1.0 - id : INFINITY));
        CHECK(work_group_scan_exclusive_max((half)id) == (id ? id - 1 : -INFINITY));
        CHECK(work_group_any(id == 299) && !work_group_all(id != 128) && work_group_all(id < 300));
        CHECK(work_group_broadcast(id, 3, 2, 4) == 3 + 10 * (2 + 6 * 4));";
    holds(body, &[10, 6, 5]);
}

#[test]
fn sub_groups_of_narrow_and_wide_data() {
    let body = "
        uint own = get_sub_group_local_id(), size = get_sub_group_size();
        CHECK(sub_group_scan_exclusive_min((char)-own) == (own ? (char)(1 - own) : CHAR_MAX));
        CHECK(sub_group_scan_exclusive_max((short)own) == (own ? (short)(own - 1) : SHRT_MIN));
        CHECK(sub_group_reduce_add((uchar)200) == (uchar)(200 * size) && sub_group_reduce_add((half)0.5f) == 0.5f * size);
        CHECK(sub_group_scan_inclusive_add(0xffffffffl) == 0xffffffffl * (own + 1));
        CHECK(sub_group_scan_exclusive_max((long)own) == (own ? own - 1 : LONG_MIN));
        CHECK(sub_group_clustered_reduce_add((ulong)own << 40, 2) == (ulong)((own | 1) * 2 - 1) << 40);
        CHECK(sub_group_shuffle_xor(0x100000001l * own, 1) == 0x100000001l * (own ^ 1));
        CHECK(all(sub_group_broadcast((char8)own, *scratch + 1) == (char8)1) && sub_group_shuffle((half)own, 1) == 1);
        CHECK(sub_group_non_uniform_all_equal(5l) && !sub_group_non_uniform_all_equal((long)own << 32));
        if (own % 2) {
            CHECK(sub_group_non_uniform_reduce_add(1l << 32) == (long)(size / 2) << 32);
        }";
    holds(body, &[32]);
}

#[test]
fn the_last_sub_group_has_what_is_left() {
    let body = "
        CHECK(get_sub_group_size() == sub_group_reduce_add(1) && get_max_sub_group_size() >= get_sub_group_size());
        CHECK(get_enqueued_num_sub_groups() == get_num_sub_groups());";
    holds(body, &[19]);
}

#[test]
fn a_sub_group_has_its_size_in_any_shape_and_under_any_branch() {
    let body = "
        uint count = sub_group_reduce_add(1);
        if (id % 3 == 0) { CHECK(get_sub_group_size() == count); }";
    holds(body, &[3, 3]);
    holds(body, &[5, 2, 3]);
}

#[test]
fn long_blocks_and_long_elements() {
    let body = "
        intel_sub_group_block_write8(scratch, (uint8)(0, 1, 2, 3, 4, 5, 6, 7) * 10 + id);
        barrier(CLK_GLOBAL_MEM_FENCE);
        CHECK(scratch[6 * get_max_sub_group_size() + 1] == 61);
        local uint8 copies[8];
        event_t copied = async_work_group_copy(copies, (global uint8 *)scratch, 8, 0);
        wait_group_events(1, &copied);
        CHECK(all(copies[7 - id] == vload8(7 - id, scratch)));";
    holds(body, &[4]);
}
