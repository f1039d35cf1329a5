//! The `llspv` command.

#![deny(unsafe_code)]
#![cfg_attr(all(target_os = "linux", target_env = "gnu", not(test)), no_main)]

#[cfg(not(all(target_os = "linux", target_env = "gnu", not(test))))]
fn main() -> std::process::ExitCode {
    run(|| ()).into()
}

fn run(widen_heap: fn()) -> u8 {
    llspv::cli::survive_file_size_limit();
    llspv::cli::main_with(llspv::cli::own_arguments(), widen_heap)
}

/// Most of a small compilation is the start of its process, which this shortens.
#[cfg(all(target_os = "linux", target_env = "gnu", not(test)))]
#[allow(unsafe_code, reason = "these calls to the C library have no safe wrappers")]
mod glibc {
    use nix::libc::{self, c_int};

    // With the unwinder from GCC's archive the command loads one library less.
    #[cfg(not(target_feature = "crt-static"))]
    #[link(name = "gcc_eh", kind = "static", modifiers = "-bundle")]
    unsafe extern "C" {}

    /// In place of Rust's own entry, which reads `/proc/self/maps` only to word a stack's overflow.
    #[unsafe(no_mangle)]
    extern "C" fn main() -> c_int {
        guard_standard_streams();
        super::run(ask_for_huge_pages).into()
    }

    /// No output file may get the number of a closed stream, and a write to a closed pipe must be an error.
    fn guard_standard_streams() {
        // SAFETY: the path ends with a NUL, and no handler is installed.
        unsafe {
            for stream in 0..3 {
                if libc::fcntl(stream, libc::F_GETFD) == -1 {
                    libc::open(c"/dev/null".as_ptr(), libc::O_RDWR);
                }
            }
            libc::signal(libc::SIGPIPE, libc::SIG_IGN);
        }
    }

    /// Page faults can take a third of a compilation, and a huge page takes one for 512. So this widens `malloc`'s heap,
    /// and asks for huge pages in it. If any step fails, the heap works as before.
    fn ask_for_huge_pages() {
        const HUGE_PAGE: usize = 2 << 20;
        const HEAP: usize = 128 << 20;
        const USUAL_MAPPINGS: c_int = 65536;
        // SAFETY: no other thread runs yet. `block` is never read or written, and advice changes no contents.
        unsafe {
            // All threads share the heap, it keeps its size, and `block` is no mapping apart from it.
            libc::mallopt(libc::M_ARENA_MAX, 1);
            libc::mallopt(libc::M_TRIM_THRESHOLD, 2 * HEAP as c_int);
            libc::mallopt(libc::M_MMAP_MAX, 0);
            let block = libc::malloc(HEAP);
            libc::mallopt(libc::M_MMAP_MAX, USUAL_MAPPINGS);
            if block.is_null() {
                return;
            }
            let to_huge_pages = (block.addr() + 1).next_multiple_of(HUGE_PAGE) - block.addr();
            libc::madvise(block.byte_add(to_huge_pages), HEAP - to_huge_pages, libc::MADV_HUGEPAGE);
            // What stays of the block is never used, and puts the next allocation in the first huge page.
            std::hint::black_box(libc::realloc(block, to_huge_pages));
        }
    }
}
