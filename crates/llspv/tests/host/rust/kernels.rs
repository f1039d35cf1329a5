//! Kernels that the tests both call and compile for the devices.

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use llspv_kernel::{AtomicF32, Output, Shared, barrier, global_id, group_id, local, local_index, math};

#[derive(Clone, Copy, Debug)]
enum Step {
    Push(u64),
    Load(u8),
    MultiplyHigh,
    Divide,
}

static PROGRAM: [Step; 5] =
    [Step::Load(0), Step::Push(0x9e37_79b9_7f4a_7c15), Step::MultiplyHigh, Step::Load(2), Step::Divide];

#[inline(never)]
fn evaluate(program: &[Step], input: &[u64]) -> Result<u64, Step> {
    let (mut stack, mut top) = ([0u64; 3], 0);
    for &step in program {
        stack[top] = match step {
            Step::Push(value) => value,
            Step::Load(index) => *input.get(usize::from(index)).ok_or(step)?,
            Step::MultiplyHigh => ((u128::from(stack[top - 2]) * u128::from(stack[top - 1])) >> 64) as u64,
            Step::Divide => stack[top - 2].checked_div(stack[top - 1] >> 56).ok_or(step)?,
        };
        if matches!(step, Step::MultiplyHigh | Step::Divide) {
            stack[top - 2] = stack[top];
            top -= 2;
        }
        top += 1;
    }
    Ok(stack[0])
}

trait Mixer {
    fn mix(&self, value: u64) -> u64;
}

struct Rotate(u32);

impl Mixer for Rotate {
    fn mix(&self, value: u64) -> u64 {
        value.rotate_left(self.0)
    }
}

impl Mixer for [u64; 2] {
    fn mix(&self, value: u64) -> u64 {
        value ^ self[value as usize % 2]
    }
}

/// Enums, iterators, comparisons of slices, trait objects, function pointers, and a function of `core` that is not inlined.
#[unsafe(no_mangle)]
pub fn language(out: &Output<[u64; 4]>, input: &[u64], is_inverted: bool) {
    let (id, rest) = (global_id(0), &input[global_id(0)..]);
    let mut window = [0; 3];
    window.copy_from_slice(&input[id % 4..][..3]);
    let matches = input.windows(3).filter(|each| **each == window).count();
    let mixers: [&dyn Mixer; 2] = [&Rotate(id as u32), &[7, 9]];
    let finish: fn(u64) -> u64 = core::hint::black_box(if is_inverted { |x| !x } else { u64::swap_bytes });
    let is_text = core::str::from_utf8(&rest[0].to_le_bytes()[..id % 3]).is_ok();
    let result = evaluate(&PROGRAM, rest).unwrap_or(1);
    out.set([result, matches as u64, finish(mixers[id % 2].mix(rest[0])), is_text.into()]);
}

#[inline(never)]
fn checked(input: &[u64], id: usize) -> u64 {
    assert_ne!(id, 1, "work-item {id} of {:?}", PROGRAM[0]);
    if id == 3 {
        return evaluate(&PROGRAM, &[]).unwrap();
    }
    input[id]
}

/// Work-items 1 and 3 panic, and so do those past the input.
#[unsafe(no_mangle)]
pub fn panics(out: &Output<u64>, input: &[u64]) {
    out.set(100);
    out.set(checked(input, global_id(0)));
}

pub const GROUP: usize = 8;

/// # Safety
/// Work-groups must have `GROUP` work-items, and `sums` an element for each group.
#[unsafe(no_mangle)]
pub unsafe fn reduce(sums: &Shared<u32>, odd: &AtomicU32, total: &AtomicF32, input: &[u32]) {
    local! { static PARTS: [u32; GROUP]; }
    let (own, value) = (local_index() % GROUP, input.get(global_id(0)).copied().unwrap_or(0));
    odd.fetch_add(value & 1, Relaxed);
    total.fetch_add(value as f32);
    unsafe {
        PARTS.set(own, value);
        for half in [4, 2, 1] {
            barrier();
            if own < half {
                PARTS.set(own, PARTS.get(own).wrapping_add(*PARTS.get(own + half)));
            }
        }
        if own == 0 {
            sums.set(group_id(0), *PARTS.get(0));
        }
    }
}

#[unsafe(no_mangle)]
pub fn floats(out: &Output<[f32; 6]>, scale: f32) {
    let x = scale * (global_id(0) + 1) as f32;
    let double = math::ln(f64::from(x)) as f32;
    out.set([
        math::sqrt(x),
        math::sin(x) + math::cos(x),
        math::powf(x, 1.5),
        math::atan2(x, 2.0),
        math::round(x),
        double,
    ]);
}
