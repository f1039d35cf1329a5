//! Writes a Vulkan compute module that inverts the pixels of a buffer.
//!
//! `cargo run -p llspv-spirv --example invert -- FILE`

mod shader;

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: invert FILE")?;
    let bytes: Vec<u8> = shader::invert()?.into_iter().flat_map(u32::to_le_bytes).collect();
    Ok(std::fs::write(path, bytes)?)
}
