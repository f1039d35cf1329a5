//! Work grows in step with the number of functions. Allocated bytes stand for the work, since a clock is noisy.
//!
//! The count is of the whole process, so this file holds one test.

use std::alloc::{GlobalAlloc, Layout, System};
use std::fmt::Write;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};

use llspv::Options;

struct Counting(AtomicUsize);

#[global_allocator]
static ALLOCATOR: Counting = Counting(AtomicUsize::new(0));

// SAFETY: each request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.0.fetch_add(layout.size(), Ordering::Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

fn bytes_per_function(functions: usize, threads: usize) -> usize {
    let mut text = String::from("target triple = \"spir64\"\n");
    // Helpers leave a module of very short functions alone.
    let padding = "-".repeat(512);
    for number in 0..functions {
        _ = writeln!(text, "; {padding}");
        _ = writeln!(text, "define spir_func i32 @f{number}(i32 %x) {{\n%y = xor i32 %x, {number}\nret i32 %y\n}}");
    }
    assert!(threads == 1 || text.len() > 1 << 20, "{} bytes are too few for threads", text.len());
    let mut options = Options::default();
    options.threads = NonZeroUsize::new(threads);
    let before = ALLOCATOR.0.load(Ordering::Relaxed);
    llspv::compile(text.as_bytes(), &options).unwrap();
    (ALLOCATOR.0.load(Ordering::Relaxed) - before) / functions
}

#[test]
fn a_function_costs_no_more_among_many() {
    let among_few = bytes_per_function(500, 1);
    for threads in [1, 2] {
        // A helper has its own module, and keeps the bodies that one thread would decode into the same memory.
        let (among_many, allowed) = (bytes_per_function(8000, threads), if threads == 1 { 2 } else { 6 });
        assert!(among_many < allowed * among_few, "{among_many} bytes against {among_few}, with {threads} threads");
    }
}
