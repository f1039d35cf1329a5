//! Runs kernels as plain Rust, for tests. It is not meant to be fast.

pub(crate) mod builtins;
mod group;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, PoisonError};
use std::{array, thread};

use builtins::{CURRENT, WorkItem};
use group::{Group, Place};

/// Held for a whole launch: local memory is a static, and [`Output`](crate::Output) counts on ids being unique.
static DEVICE: Mutex<()> = Mutex::new(());

/// Calls `kernel` once for each work-item of a range of size `global`, in work-groups of size `local`.
///
/// The work-items of a group are threads. Groups run one after another, and so do launches.
///
/// # Panics
/// If a work-item panics, or ends while others wait at a barrier. If there are more than three axes, if `local` does not
/// divide `global`, or if a kernel calls this. Outside a launch, the functions that give ids panic.
pub fn launch<const AXES: usize>(global: [usize; AXES], local: [usize; AXES], kernel: impl Fn() + Sync) {
    assert!(AXES <= 3, "a launch has at most three axes");
    let divides = |(&global, &local): (&usize, &usize)| local != 0 && global % local == 0;
    assert!(
        global.iter().zip(&local).all(divides),
        "the local size {local:?} does not divide the global size {global:?}"
    );
    assert!(CURRENT.with_borrow(Option::is_none), "a kernel cannot launch another");
    let [global, local_size] = [global, local].map(|size| array::from_fn(|axis| size.get(axis).copied().unwrap_or(1)));
    let group_count = array::from_fn(|axis| global[axis] / local_size[axis]);
    // This also makes sure that no index wraps around.
    volume(global);

    let _device = DEVICE.lock().unwrap_or_else(PoisonError::into_inner);
    let group = Arc::new(Group::new(volume(local_size)));
    let run = |local_id| {
        for group_id in positions(group_count) {
            CURRENT.set(Some(WorkItem { local_id, local_size, group_id, group_count, group: group.clone() }));
            kernel();
            group.meet(Place::End);
        }
    };
    let guarded = |work: &dyn Fn()| catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|cause| group.fail(cause));
    thread::scope(|scope| {
        let (run, guarded) = (&run, &guarded);
        // If a thread cannot be started, the others must not wait for it.
        guarded(&|| positions(local_size).for_each(|id| drop(scope.spawn(move || guarded(&|| run(id))))));
    });
    if let Some(cause) = group.take_failure() {
        resume_unwind(cause);
    }
}

fn volume(size: [usize; 3]) -> usize {
    size.into_iter().try_fold(1, usize::checked_mul).expect("the number of work-items fits in a `usize`")
}

fn positions(size: [usize; 3]) -> impl Iterator<Item = [usize; 3]> {
    let [width, height, _] = size;
    (0..volume(size)).map(move |index| [index % width, index / width % height, index / width / height])
}
