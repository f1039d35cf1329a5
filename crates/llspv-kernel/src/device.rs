//! OpenCL's builtins, which llspv supplies.

unsafe extern "C" {
    pub safe fn get_global_id(axis: u32) -> usize;
    pub safe fn get_global_size(axis: u32) -> usize;
    pub safe fn get_local_id(axis: u32) -> usize;
    pub safe fn get_local_size(axis: u32) -> usize;
    pub safe fn get_group_id(axis: u32) -> usize;
    pub safe fn get_num_groups(axis: u32) -> usize;
    pub safe fn get_global_linear_id() -> usize;
    pub safe fn get_local_linear_id() -> usize;
    #[link_name = "barrier"]
    fn bare_barrier(fences: u32);
}

/// # Safety
/// As for [`crate::barrier`].
#[inline]
pub unsafe fn barrier(fences: u32) {
    // SAFETY: the caller's promise is the builtin's condition, and the assembly does nothing.
    unsafe {
        // rustc's own optimizer knows nothing of convergence and copies calls into branches, but never assembly.
        core::arch::asm!("", options(nomem, nostack, preserves_flags));
        bare_barrier(fences);
    }
}
