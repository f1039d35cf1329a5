//! Runs shaders with each kind of resource on lavapipe, and compares the numbers.
//!
//! Every module must be valid without scalar block layout.

mod arrays;
mod bindings;
mod buffers;
mod constants;
mod refusals;
mod support;
mod texels;
mod textures;
