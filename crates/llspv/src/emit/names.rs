//! LLVM's names, which are any bytes, as SPIR-V's strings.

use llspv_spirv::Id;

use crate::error::{Error, Result};
use crate::ir::GlobalData;
use crate::limits;

/// The name that a linker or a host sees. LLVM marks a name that is final with a leading byte 1.
pub fn symbol(global: &GlobalData) -> Result<&[u8]> {
    let name = global.name.strip_prefix(b"\x01").unwrap_or(&global.name);
    if name.len() > limits::NAME_BYTES as usize {
        return Err(Error::limit("the length of a name", limits::NAME_BYTES));
    }
    if name.contains(&0) {
        return Err(Error::unsupported("a name that is linked has a NUL byte, which a SPIR-V string cannot hold"));
    }
    Ok(name)
}

pub fn entry_point_name(kernel: &GlobalData) -> Result<&[u8]> {
    Some(symbol(kernel)?)
        .filter(|name| !name.is_empty())
        .ok_or_else(|| Error::unsupported("a kernel has no name for a host to call it by"))
}

/// As much of a name as a SPIR-V string can hold.
pub fn printable(name: &[u8]) -> &[u8] {
    let name = &name[..name.len().min(limits::NAME_BYTES as usize)];
    name.split(|&byte| byte == 0).next().unwrap_or_default()
}

pub fn name_if_any(builder: &mut llspv_spirv::Builder, id: Id, name: &[u8]) {
    if !name.is_empty() {
        builder.name(id, printable(name));
    }
}
