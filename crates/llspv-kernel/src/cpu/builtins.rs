//! OpenCL's builtins, for the work-item that the current thread runs.

use std::cell::RefCell;
use std::sync::Arc;

use super::group::{Group, Place};

pub struct WorkItem {
    pub local_id: [usize; 3],
    pub local_size: [usize; 3],
    pub group_id: [usize; 3],
    pub group_count: [usize; 3],
    pub(super) group: Arc<Group>,
}

std::thread_local! {
    pub static CURRENT: RefCell<Option<WorkItem>> = const { RefCell::new(None) };
}

fn current<T>(ask: impl FnOnce(&WorkItem) -> T) -> T {
    CURRENT.with_borrow(|item| ask(item.as_ref().expect("a kernel is called only within `cpu::launch`")))
}

fn along(axis: u32, beyond: usize, ask: fn(&WorkItem) -> [usize; 3]) -> usize {
    current(ask).get(axis as usize).copied().unwrap_or(beyond)
}

fn linear(id: fn(u32) -> usize, size: fn(u32) -> usize) -> usize {
    (id(2) * size(1) + id(1)) * size(0) + id(0)
}

pub fn get_local_id(axis: u32) -> usize {
    along(axis, 0, |item| item.local_id)
}

pub fn get_local_size(axis: u32) -> usize {
    along(axis, 1, |item| item.local_size)
}

pub fn get_group_id(axis: u32) -> usize {
    along(axis, 0, |item| item.group_id)
}

pub fn get_num_groups(axis: u32) -> usize {
    along(axis, 1, |item| item.group_count)
}

pub fn get_global_id(axis: u32) -> usize {
    get_group_id(axis) * get_local_size(axis) + get_local_id(axis)
}

pub fn get_global_size(axis: u32) -> usize {
    get_num_groups(axis) * get_local_size(axis)
}

pub fn get_global_linear_id() -> usize {
    linear(get_global_id, get_global_size)
}

pub fn get_local_linear_id() -> usize {
    linear(get_local_id, get_local_size)
}

/// It is `unsafe` only to be like the device's.
pub unsafe fn barrier(_fences: u32) {
    current(|item| item.group.meet(Place::Barrier));
}
