//! Memory that several work-items write to.

use core::cell::UnsafeCell;
use core::mem::MaybeUninit;
use core::ops::Deref;

use crate::global_index;

/// A buffer in which each work-item has one element to itself: that at its [`global_index`].
///
/// A launch may have more work-items than the buffer has elements.
#[repr(transparent)]
pub struct Output<T>([UnsafeCell<T>]);

// SAFETY: an element is reached only by the work-item with its index. No two of one launch share an index, and on the
// CPU no two launches overlap.
unsafe impl<T: Send> Sync for Output<T> {}

impl<T: Copy> Output<T> {
    /// Lends a slice to a kernel.
    #[inline]
    pub fn new(elements: &mut [T]) -> &Self {
        // SAFETY: the layouts are the same, and the borrow is exclusive.
        unsafe { &*(elements as *mut [T] as *const Self) }
    }

    /// This work-item's element, if it has one.
    #[inline]
    pub fn get(&self) -> Option<T> {
        // SAFETY: no other work-item reaches the element, and no reference to it exists.
        self.0.get(global_index()).map(|cell| unsafe { cell.get().read() })
    }

    /// Sets this work-item's element. Does nothing if it has none.
    #[inline]
    pub fn set(&self, value: T) {
        if let Some(cell) = self.0.get(global_index()) {
            // SAFETY: as in `get`.
            unsafe { cell.get().write(value) }
        }
    }
}

/// A buffer, or [local memory](crate::local), in which any work-item may reach any element.
///
/// Two accesses to one element *race* if they are by different work-items, at least one writes, and nothing orders
/// them, as a [`barrier`](crate::barrier) of their common work-group does. An index out of range panics.
#[repr(transparent)]
pub struct Shared<T>([UnsafeCell<MaybeUninit<T>>]);

// SAFETY: every access is `unsafe`, and its caller rules out races.
unsafe impl<T: Send + Sync> Sync for Shared<T> {}

impl<T> Shared<T> {
    /// Lends a slice to a kernel.
    #[inline]
    pub fn new(elements: &mut [T]) -> &Self {
        // SAFETY: the layouts are the same, the borrow is exclusive, and no method makes an element uninitialized.
        unsafe { &*(elements as *mut [T] as *const Self) }
    }

    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no elements.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Borrows an element, to read it or to use it as an atomic.
    ///
    /// # Safety
    /// In local memory, this work-group must have set the element. While the reference lives, this work-item must not
    /// [`set`](Self::set) the element, and no `set` may race with it.
    #[inline]
    pub unsafe fn get(&self, index: usize) -> &T {
        // SAFETY: the caller promises that the element is initialized, and that nothing writes it.
        unsafe { (*self.0[index].get()).assume_init_ref() }
    }

    /// Sets an element, without dropping the old value.
    ///
    /// # Safety
    /// No reference to the element may be alive, and no access may race with this one.
    #[inline]
    pub unsafe fn set(&self, index: usize, value: T) {
        // SAFETY: the caller promises that nothing else uses the element.
        unsafe { self.0[index].get().write(MaybeUninit::new(value)) }
    }
}

/// An array of which each work-group has its own, at first uninitialized. [`local!`](crate::local) declares one.
pub struct Local<T, const N: usize>([UnsafeCell<MaybeUninit<T>>; N]);

// SAFETY: it is only ever used as a `Shared`.
unsafe impl<T: Send + Sync, const N: usize> Sync for Local<T, N> {}

impl<T, const N: usize> Local<T, N> {
    /// For `local!` alone: it is the static's section that puts it in local memory.
    #[doc(hidden)]
    pub const fn __uninitialized() -> Self {
        Self([const { UnsafeCell::new(MaybeUninit::uninit()) }; N])
    }
}

impl<T, const N: usize> Deref for Local<T, N> {
    type Target = Shared<T>;

    #[inline]
    fn deref(&self) -> &Shared<T> {
        // SAFETY: `Shared` is a transparent wrapper of this slice.
        unsafe { &*(self.0.as_slice() as *const [_] as *const Shared<T>) }
    }
}

/// Declares statics in local memory, each a [`Local`].
///
/// ```
/// use llspv_kernel::{Output, barrier, cpu, local, local_index};
///
/// /// # Safety
/// /// Work-groups must have 4 work-items, each with an element.
/// unsafe fn reverse_in_groups(numbers: &Output<u32>) {
///     local! { static TILE: [u32; 4]; }
///     // SAFETY: each work-item sets its own element, and all reach the barrier before any reads.
///     unsafe {
///         TILE.set(local_index(), numbers.get().unwrap_or(0));
///         barrier();
///         numbers.set(*TILE.get(3 - local_index()));
///     }
/// }
///
/// let mut numbers = [1, 2, 3, 4, 5, 6, 7, 8];
/// let cells = Output::new(&mut numbers);
/// cpu::launch([8], [4], || unsafe { reverse_in_groups(cells) });
/// assert_eq!(numbers, [4, 3, 2, 1, 8, 7, 6, 5]);
/// ```
#[macro_export]
macro_rules! local {
    ($($(#[$attribute:meta])* $visibility:vis static $name:ident: [$element:ty; $len:expr];)+) => {$(
        $(#[$attribute])*
        #[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,llspv_local"))]
        #[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".data.llspv_local"))]
        $visibility static $name: $crate::Local<$element, { $len }> = $crate::Local::__uninitialized();
    )+};
}
