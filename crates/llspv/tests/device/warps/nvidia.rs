//! Each of NVIDIA's operations, where the whole block comes to it.

use llspv::Pointers;

use super::{Case, Model, RAGGED, Thread, check, source};
use crate::cuda::{Vendor, device_ir};
use crate::harness::{on_intel, on_lavapipe, on_opencl, vulkan};

pub const KERNELS: &str = r#"
    KERNEL(shuffles) {
        return __nvvm_shfl_sync_idx_i32(ALL, v, lane * 5, 24 << 8 | 31) + 3 * __nvvm_shfl_sync_up_i32(ALL, v, 3, 16 << 8)
            + 5 * __nvvm_shfl_sync_down_i32(ALL, v, 6, 31) + 7 * __nvvm_shfl_sync_bfly_i32(ALL, v, 9, 24 << 8 | 31)
            + 11 * (unsigned)__nvvm_shfl_sync_idx_f32(ALL, (float)v, 2, 31);
    }
    KERNEL(votes) {
        unsigned tile = 0xffu << (lane & 24);
        return __nvvm_vote_ballot_sync(tile, v & 1) + __nvvm_vote_all_sync(ALL, t < 40) + 2 * __nvvm_vote_any_sync(tile, t == 43)
            + 4 * __nvvm_vote_uni_sync(ALL, t < 40);
    }
    KERNEL(matches) {
        int same;
        unsigned all = __nvvm_match_all_sync_i64p(ALL, (long long)(t > 70) << 40, &same);
        return __nvvm_match_any_sync_i32(ALL, v % 3) + 3 * __nvvm_match_any_sync_i64(ALL, (long long)(v % 2) << 35 | lane / 16)
            + 5 * all + 7 * same;
    }
    KERNEL(reductions) {
        unsigned half = 0xffffu << (lane & 16);
        return __nvvm_redux_sync_add(v, ALL) + 3 * __nvvm_redux_sync_min(v << 12, half) + 5 * __nvvm_redux_sync_umax(v << 12, ALL)
            + 7 * __nvvm_redux_sync_xor(v, half) + 11 * __nvvm_redux_sync_and(v | 0xff0, ALL);
    }
    KERNEL(registers) {
        return __nvvm_activemask() + 3 * __nvvm_read_ptx_sreg_lanemask_lt() + 5 * __nvvm_read_ptx_sreg_lanemask_le()
            + 7 * __nvvm_read_ptx_sreg_lanemask_gt() + 11 * __nvvm_read_ptx_sreg_lanemask_ge()
            + 13 * __nvvm_read_ptx_sreg_lanemask_eq() + 17 * __nvvm_read_ptx_sreg_laneid() + 1000 * __nvvm_read_ptx_sreg_warpid();
    }
"#;

pub const CASES: &[Case] = &[
    ("shuffles", |t| {
        let up = if t.lane % 16 < 3 { t.lane } else { t.lane - 3 };
        let down = if t.lane + 6 < 32 { t.lane + 6 } else { t.lane };
        // A butterfly may read an earlier segment, but no later one.
        let across = if t.lane & 8 == 0 { t.lane } else { t.lane ^ 9 };
        mix(&[t.lane & 24 | (t.lane * 5) & 7, up, down, across, 2].map(|lane| t.read(lane)))
    }),
    ("votes", |t| {
        let ballot = t.ballot(|lane, v| lane / 8 == t.lane / 8 && v & 1 == 1) as u32;
        ballot
            .wrapping_add(u32::from(t.index < 32) + 2 * u32::from(t.index / 8 == 5) + 4 * u32::from(t.index / 32 != 1))
    }),
    ("matches", |t| {
        let by_third = t.ballot(|_, v| v % 3 == t.value() % 3);
        let by_half = t.ballot(|lane, v| v % 2 == t.value() % 2 && lane / 16 == t.lane / 16);
        let are_alike = t.index < 64;
        mix(&[by_third as u32, by_half as u32, if are_alike { u32::MAX } else { 0 }, are_alike.into()])
    }),
    ("reductions", |t| {
        let half = || t.values(move |lane, _| lane / 16 == t.lane / 16);
        let whole = || t.values(|_, _| true);
        mix(&[
            whole().sum(),
            half().map(|v| (v << 12) as i32).min().unwrap() as u32,
            whole().map(|v| v << 12).max().unwrap(),
            half().fold(0, |all, v| all ^ v),
            whole().fold(u32::MAX, |all, v| all & (v | 0xff0)),
        ])
    }),
    ("registers", |t| {
        let own = 1u32 << t.lane;
        let below = own - 1;
        let sets = [t.ballot(|_, _| true) as u32, below, below | own, !(below | own), !below, own, t.lane];
        mix(&sets).wrapping_add(1000 * (t.index / 32))
    }),
];

/// The sum with the weights 1, 3, 5, 7, 11 and so on, as the kernels make it.
pub fn mix(numbers: &[u32]) -> u32 {
    assert!(numbers.len() <= 7);
    numbers
        .iter()
        .zip([1, 3, 5, 7, 11, 13, 17])
        .fold(0, |sum, (number, weight)| sum.wrapping_add(number.wrapping_mul(weight)))
}

#[test]
fn each_operation_is_right_in_short_warps_that_span_rows() {
    let input = device_ir(&source(KERNELS), Vendor::Nvidia, &["-O2"]);
    on_intel(&input, |program| check(program, RAGGED, 32, CASES));
    check(&on_lavapipe(&input, &vulkan(Pointers::Logical)), RAGGED, 32, CASES);
}

/// PoCL's first method loads `other` only in the branch, once it has been overwritten.
#[test]
fn a_loaded_value_outlasts_the_next_meetings() {
    let kernels = r#"
        extern "C" __global__ void late(unsigned *out, const unsigned *in) {
            __shared__ unsigned s[64];
            unsigned t = threadIdx.x;
            s[t] = in[t];
            __syncwarp();
            unsigned other = s[t ^ 1];
            __syncwarp();
            s[t] = 0;
            __syncwarp();
            if (t % 8 == 3) out[t] = other + s[t ^ 2];
        }"#;
    let late: Case = ("late", |t| if t.lane % 8 == 3 { t.read(t.lane ^ 1) } else { 0 });
    on_opencl(&device_ir(&source(kernels), Vendor::Nvidia, &["-O2"]), |program| {
        check(program, [64, 1, 1], 32, &[late])
    });
}

/// The forms that clang has no builtin for, or not on this processor.
const OTHER_FORMS: &str = r#"
    target triple = "nvptx64-nvidia-cuda"
    define ptx_kernel void @forms(ptr %out, ptr %in) {
      %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
      %from = getelementptr i32, ptr %in, i32 %t
      %v = load i32, ptr %from
      %odd = trunc i32 %v to i1
      BODY
      %to = getelementptr i32, ptr %out, i32 %t
      store i32 %result, ptr %to
      ret void
    }
    define i32 @flagged({i32, i1} %pair) {
      %value = extractvalue {i32, i1} %pair, 0
      %flag = extractvalue {i32, i1} %pair, 1
      %flipped = xor i32 %value, -1
      %result = select i1 %flag, i32 %value, i32 %flipped
      ret i32 %result
    }
    declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
    declare {i32, i1} @llvm.nvvm.shfl.down.i32p(i32, i32, i32)
    declare {i32, i1} @llvm.nvvm.shfl.sync.i32(i32, i32, i32, i32, i32)
    declare {i32, i1} @llvm.nvvm.vote.sync(i32, i32, i1)
    declare {i32, i1} @llvm.nvvm.elect.sync(i32)
    declare i32 @llvm.nvvm.vote.ballot(i1)
    declare float @llvm.nvvm.redux.sync.fmin(float, i32)
    declare float @llvm.nvvm.redux.sync.fmax.abs.NaN(float, i32)
"#;

fn flagged(value: u32, flag: bool) -> u32 {
    if flag { value } else { !value }
}

#[test]
fn older_and_newer_forms_are_right() {
    let pair = "%pair = call {i32, i1}";
    let unpack = "%result = call i32 @flagged({i32, i1} %pair)";
    let floats = "%is_five = icmp eq i32 %t, 5
        %bits = shl i32 %v, 12
        %finite = and i32 %bits, -1073741825
        %chosen = select i1 %is_five, i32 -1, i32 %finite
        %x = bitcast i32 %chosen to float";
    let extremum =
        |name: &str| format!("{floats}\n%y = call float @{name}(float %x, i32 -1)\n%result = bitcast float %y to i32");
    fn numbers(t: Thread) -> impl Iterator<Item = f32> {
        t.values(move |lane, _| t.index >= 32 || lane != 5).map(|v| f32::from_bits(v << 12 & !(1 << 30)))
    }
    let bodies: [(String, Model); 7] = [
        (format!("{pair} @llvm.nvvm.shfl.down.i32p(i32 %v, i32 4, i32 31)\n{unpack}"), |t| {
            flagged(t.read(if t.lane < 28 { t.lane + 4 } else { t.lane }), t.lane < 28)
        }),
        (
            format!(
                "%mode = lshr i32 %t, 5\n{pair} @llvm.nvvm.shfl.sync.i32(i32 -1, i32 %mode, i32 %v, i32 3, i32 31)\n{unpack}"
            ),
            |t| {
                let lane = [3, 32, t.lane + 3, t.lane ^ 3][t.index as usize / 32];
                flagged(t.read(if lane < 32 { lane } else { t.lane }), lane < 32)
            },
        ),
        (format!("%mode = lshr i32 %t, 5\n{pair} @llvm.nvvm.vote.sync(i32 -1, i32 %mode, i1 %odd)\n{unpack}"), |t| {
            flagged(t.ballot(|_, v| v & 1 == 1) as u32, t.index / 32 == 1)
        }),
        (
            format!(
                "%shift = and i32 %t, 16\n%mask = shl i32 65535, %shift\n{pair} @llvm.nvvm.elect.sync(i32 %mask)\n{unpack}"
            ),
            |t| flagged(t.lane & 16, t.lane % 16 == 0),
        ),
        ("%result = call i32 @llvm.nvvm.vote.ballot(i1 %odd)".into(), |t| t.ballot(|_, v| v & 1 == 1) as u32),
        (extremum("llvm.nvvm.redux.sync.fmin"), |t| numbers(t).reduce(f32::min).unwrap().to_bits()),
        (extremum("llvm.nvvm.redux.sync.fmax.abs.NaN"), |t| match t.index {
            ..32 => 0x7fff_ffff,
            _ => numbers(t).map(f32::abs).reduce(f32::max).unwrap().to_bits(),
        }),
    ];
    for (body, model) in bodies {
        let text = OTHER_FORMS.replace("BODY", &body);
        let program = on_lavapipe(text.as_bytes(), &vulkan(Pointers::Logical));
        check(&program, [128, 1, 1], 32, &[("forms", model)]);
    }
}
