//! Launches on the CPU.

use llspv_kernel::{Output, barrier, cpu, global_id, global_index, group_count, group_id, local_id, local_index};

#[test]
fn each_work_item_has_its_ids() {
    let mut ids = [[0; 7]; 24];
    let out = Output::new(&mut ids);
    cpu::launch([4, 6], [2, 3], || {
        out.set([global_id(0), global_id(1), local_id(1), group_id(0), local_index(), global_id(2), group_count(7)]);
    });
    assert_eq!(ids[0], [0, 0, 0, 0, 0, 0, 1]);
    assert_eq!(ids[4 * 4 + 3], [3, 4, 1, 1, 3, 0, 1]);
}

#[test]
fn a_work_item_past_the_end_has_no_element() {
    let mut numbers = [1, 2, 3];
    let out = Output::new(&mut numbers);
    cpu::launch([4], [2], || {
        assert_eq!(out.get().is_none(), global_index() == 3);
        out.set(out.get().unwrap_or(0) * 10);
    });
    assert_eq!(numbers, [10, 20, 30]);
}

#[test]
#[should_panic = "item 2 fails"]
fn a_panic_frees_those_that_wait_and_reaches_the_caller() {
    cpu::launch([4], [4], || {
        assert!(local_id(0) != 2, "item 2 fails");
        // SAFETY: on the CPU a barrier that is not reached by all only panics.
        unsafe { barrier() };
    });
}

#[test]
#[should_panic = "ended while others of its group waited"]
fn a_barrier_that_not_all_reach_is_reported() {
    cpu::launch([4], [4], || {
        if local_id(0) < 3 {
            // SAFETY: as above.
            unsafe { barrier() };
        }
    });
}

#[test]
#[should_panic = "cannot launch another"]
fn a_launch_within_a_launch_is_refused() {
    cpu::launch([1], [1], || cpu::launch([1], [1], || {}));
}

#[test]
#[should_panic = "only within `cpu::launch`"]
fn an_output_is_out_of_reach_outside_a_launch() {
    Output::new(&mut [0]).set(1);
}
