//! The one atomic type that kernels often need and `core` lacks.

use core::sync::atomic::{AtomicU32, Ordering};

/// An `f32` that work-items may update at once. For integers, use [`core::sync::atomic`].
///
/// It has the layout of an `f32`. Its operations are [`Ordering::Relaxed`].
#[derive(Default)]
#[repr(transparent)]
pub struct AtomicF32(AtomicU32);

impl AtomicF32 {
    /// An atomic that holds `value`.
    #[inline]
    pub const fn new(value: f32) -> Self {
        Self(AtomicU32::new(value.to_bits()))
    }

    /// The current value.
    #[inline]
    pub fn load(&self) -> f32 {
        f32::from_bits(self.0.load(Ordering::Relaxed))
    }

    /// Replaces the value.
    #[inline]
    pub fn store(&self, value: f32) {
        self.0.store(value.to_bits(), Ordering::Relaxed);
    }

    /// Replaces the value by what `change` makes of it, and returns the old one. `change` may run several times.
    #[inline]
    pub fn update(&self, mut change: impl FnMut(f32) -> f32) -> f32 {
        let on_bits = |bits| change(f32::from_bits(bits)).to_bits();
        f32::from_bits(self.0.update(Ordering::Relaxed, Ordering::Relaxed, on_bits))
    }

    /// Adds `value`, and returns the old value. How a sum rounds depends on the order in which work-items arrive.
    #[inline]
    pub fn fetch_add(&self, value: f32) -> f32 {
        self.update(|old| old + value)
    }
}

impl core::fmt::Debug for AtomicF32 {
    #[inline]
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        self.load().fmt(f)
    }
}
