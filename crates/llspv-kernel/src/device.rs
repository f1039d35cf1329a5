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
    pub fn barrier(fences: u32);
}
