//! Each of AMD's operations, in waves of 32 and of 64.

use llspv::Pointers;

use super::nvidia::mix;
use super::{Case, RAGGED, Thread, check, source};
use crate::cuda::{Vendor, device_ir};
use crate::harness::{on_intel, on_lavapipe, vulkan};

pub const KERNELS: &str = r#"
    #define AMD(name) __builtin_amdgcn_##name
    typedef unsigned long long u64;
    extern "C" __device__ unsigned __ockl_activelane_u32(), __ockl_wfscan_max_u32(unsigned, bool), __ockl_wfbcast_u32(unsigned, unsigned);
    extern "C" __device__ u64 __ockl_wfred_add_u64(u64);
    extern "C" __device__ float __ockl_wfred_min_f32(float);
    extern "C" __device__ bool __ockl_wfall_i32(int), __ockl_wfany_i32(int), __ockl_wfsame_i32(int);
    static __device__ unsigned folded(u64 set) { return set ^ set >> 29; }
    KERNEL(permutes) {
        return AMD(ds_bpermute)(4 * (t * 3 + 1), v) + 3 * AMD(ds_permute)(4 * (t % AMD(wavefrontsize)() / 2), v)
            + 5 * AMD(readlane)(v, 17) + 7 * AMD(mbcnt_hi)(0x55555555, AMD(mbcnt_lo)(0x33333333, 2));
    }
    KERNEL(swizzles) {
        return AMD(ds_swizzle)(v, 0x801b) + 3 * AMD(ds_swizzle)(v, 0x0c5c) + 5 * AMD(ds_swizzle)(v, 0xc0b0) + 7 * AMD(ds_swizzle)(v, 0xe010);
    }
    KERNEL(rows) {
        return AMD(update_dpp)(1u, v, 0x113, 15, 15, false) + 3 * AMD(update_dpp)(2u, v, 0x102, 5, 11, true)
            + 5 * AMD(update_dpp)(3u, v, 0x125, 15, 15, true) + 7 * AMD(mov_dpp)(v, 0x141, 15, 15, true) + 11 * AMD(mov_dpp)(v, 0x39, 15, 15, true);
    }
    KERNEL(some) {
        if (v % 3 == 0) return 0;
        return folded(AMD(ballot_w64)(v & 1)) + 3 * AMD(readfirstlane)(v) + 5 * __ockl_activelane_u32() + 7 * folded(AMD(uicmp)(v, 500000, 36))
            + 11 * folded(AMD(fcmpf)(v, 300000, 2)) + 13 * AMD(wave_reduce_max_u32)(v, 0) + 17 * AMD(ds_bpermute)(20, v);
    }
    KERNEL(library) {
        if (t % 4 == 1) return 0;
        return __ockl_wfscan_max_u32(v << 12, false) + 3 * (__ockl_wfred_add_u64((u64)v << 24) >> 24) + 5 * (unsigned)__ockl_wfred_min_f32(v)
            + 7 * __ockl_wfbcast_u32(v, 6) + 11 * __ockl_wfall_i32(t % 4 != 1) + 13 * __ockl_wfany_i32(t == 66) + 17 * __ockl_wfsame_i32(t < 70);
    }
    #ifdef __gfx1030__
    KERNEL(generation) {
        return AMD(mov_dpp8)(v, 05342716) + 3 * AMD(permlane16)(1, v, 0x89abcdef, 0x76543210, false, false)
            + 5 * AMD(permlanex16)(2, v, 0x76543210, 0xfedcba98, false, true) + 7 * AMD(mov_dpp)(v, 0x153, 15, 15, true)
            + 11 * AMD(mov_dpp)(v, 0x166, 15, 15, true);
    }
    #else
    KERNEL(generation) {
        return AMD(update_dpp)(1u, v, 0x142, 10, 15, false) + 3 * AMD(update_dpp)(2u, v, 0x143, 12, 15, false)
            + 5 * AMD(update_dpp)(3u, v, 0x138, 15, 15, false) + 7 * AMD(mov_dpp)(v, 0x134, 15, 15, true);
    }
    #endif
"#;

fn folded(set: u64) -> u32 {
    (set ^ set >> 29) as u32
}

/// The value of `lane`, or `old` if it has no thread.
fn read_or(t: Thread, lane: u32, old: u32) -> u32 {
    if t.lanes().contains(&lane) { t.read(lane) } else { old }
}

pub const CASES: &[Case] = &[
    ("permutes", |t| {
        let last_sender = t.lanes().filter(|lane| lane / 2 == t.lane).max();
        let below = (0x5555_5555_3333_3333u64 & ((1 << t.lane) - 1)).count_ones();
        mix(&[t.read((t.index * 3 + 1) % t.width), last_sender.map_or(0, |lane| t.read(lane)), t.read(17), below + 2])
    }),
    ("swizzles", |t| {
        let rotated = t.lane & !15 | (t.lane + 5) & 15;
        let transformed = t.lane & 48 | (t.lane & 15).reverse_bits() >> 28;
        mix(&[t.lane ^ 3, t.lane & !3 | 1, rotated, transformed].map(|lane| t.read(lane)))
    }),
    ("rows", |t| {
        let place = t.lane % 16;
        let right = if place >= 3 { t.read(t.lane - 3) } else { 1 };
        let left = if place < 14 { t.read(t.lane + 2) } else { 0 };
        let is_written = t.lane & 16 == 0 && place / 4 != 2;
        let rotated = t.read(t.lane - place + (place + 11) % 16);
        mix(&[
            right,
            if is_written { left } else { 2 },
            rotated,
            t.read(t.lane ^ 7),
            t.read(t.lane & !3 | (t.lane + 1) & 3),
        ])
    }),
    ("some", |t| {
        let stays = |_, v: u32| !v.is_multiple_of(3);
        if !stays(0, t.value()) {
            return 0;
        }
        mix(&[
            folded(t.ballot(|lane, v| stays(lane, v) && v & 1 == 1)),
            t.values(stays).next().unwrap(),
            t.ballot(|lane, v| stays(lane, v) && lane < t.lane).count_ones(),
            folded(t.ballot(|lane, v| stays(lane, v) && v < 500_000)),
            folded(t.ballot(|lane, v| stays(lane, v) && v > 300_000)),
            t.values(stays).max().unwrap(),
            t.sum(|lane, v| stays(lane, v) && lane == 5),
        ])
    }),
    ("library", |t| {
        let stays = |lane: u32, _| lane % 4 != 1;
        if !stays(t.lane, 0) {
            return 0;
        }
        let before = t.values(|lane, v| stays(lane, v) && lane < t.lane).map(|v| v << 12).max().unwrap_or(0);
        let is_last = t.index >= 64;
        mix(&[before, t.sum(stays), t.values(stays).min().unwrap(), t.read(6), 1, is_last.into(), (!is_last).into()])
    }),
];

#[test]
fn each_operation_is_right_in_waves_of_32() {
    let own: Case = ("generation", |t| {
        let eighth = t.lane & !7 | [6, 1, 7, 2, 4, 3, 5, 0][t.lane as usize % 8];
        let in_row = if t.lane & 8 == 0 { t.lane ^ 15 } else { t.lane ^ 8 };
        mix(&[t.read(eighth), read_or(t, in_row, 1), t.read(t.lane ^ 16), t.read(t.lane & 16 | 3), t.read(t.lane ^ 6)])
    });
    let input = device_ir(&source(KERNELS), Vendor::Amd, &["-O2"]);
    let cases = [CASES, &[own]].concat();
    on_intel(&input, |program| check(program, RAGGED, 32, &cases));
    check(&on_lavapipe(&input, &vulkan(Pointers::Logical)), RAGGED, 32, &cases);
}

#[test]
fn code_for_waves_of_64_gets_them() {
    let own: Case = ("generation", |t| {
        let from_row = if t.lane & 16 == 0 { 1 } else { t.read(t.lane & 32 | 15) };
        let from_half = if t.lane < 32 { 2 } else { t.read(31) };
        mix(&[from_row, from_half, read_or(t, t.lane.wrapping_sub(1), 3), t.read((t.lane + 1) % 64)])
    });
    let flags = ["-O2", "--no-offload-arch=all", "--offload-arch=gfx90a"];
    let input = device_ir(&source(KERNELS), Vendor::Amd, &flags);
    check(&on_lavapipe(&input, &vulkan(Pointers::Physical)), RAGGED, 64, &[CASES, &[own]].concat());
}

#[test]
fn older_and_newer_forms_are_right() {
    let text = r#"
        target triple = "amdgcn-amd-amdhsa"
        define amdgpu_kernel void @forms(ptr addrspace(1) %out, ptr addrspace(1) %in) {
          %t = call i32 @llvm.amdgcn.workitem.id.x()
          %from = getelementptr i32, ptr addrspace(1) %in, i32 %t
          %pointer = call ptr addrspace(1) @llvm.amdgcn.readlane.p1(ptr addrspace(1) %from, i32 3)
          %third = load i32, ptr addrspace(1) %pointer
          %v = load i32, ptr addrspace(1) %from
          %exec = call i32 @llvm.read_register.i32(metadata !{!"exec_lo"})
          %swapped = call {i32, i32} @llvm.amdgcn.permlane16.swap(i32 %v, i32 %t, i1 false, i1 false)
          %first = extractvalue {i32, i32} %swapped, 0
          %written = call i32 @llvm.amdgcn.writelane.i32(i32 9, i32 2, i32 %first)
          %difference = call i32 @llvm.amdgcn.wave.reduce.sub.i32(i32 %v, i32 0)
          %is_named = call i1 @llvm.amdgcn.inverse.ballot.i32(i32 6)
          %chosen = select i1 %is_named, i32 %third, i32 %exec
          %partial = add i32 %chosen, %written
          %result = add i32 %partial, %difference
          %to = getelementptr i32, ptr addrspace(1) %out, i32 %t
          store i32 %result, ptr addrspace(1) %to
          ret void
        }
        declare i32 @llvm.amdgcn.workitem.id.x()
        declare ptr addrspace(1) @llvm.amdgcn.readlane.p1(ptr addrspace(1), i32)
        declare i32 @llvm.read_register.i32(metadata)
        declare {i32, i32} @llvm.amdgcn.permlane16.swap(i32, i32, i1, i1)
        declare i32 @llvm.amdgcn.writelane.i32(i32, i32, i32)
        declare i32 @llvm.amdgcn.wave.reduce.sub.i32(i32, i32)
        declare i1 @llvm.amdgcn.inverse.ballot.i32(i32)"#;
    let case: Case = ("forms", |t| {
        let chosen = if matches!(t.lane, 1 | 2) { t.read(3) } else { t.ballot(|_, _| true) as u32 };
        let written = match t.lane {
            2 => 9,
            16.. => t.index - 16,
            _ => t.value(),
        };
        chosen.wrapping_add(written).wrapping_sub(t.sum(|_, _| true))
    });
    check(&on_lavapipe(text.as_bytes(), &vulkan(Pointers::Logical)), [52, 1, 1], 32, &[case]);
}
