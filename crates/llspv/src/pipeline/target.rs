//! Settles the target, which a shader's triple chooses unless the options do.

use std::borrow::Cow;

use crate::error::{Error, Result};
use crate::front::hlsl;
use crate::ir::Module;
use crate::options::{Options, Pointers, Target};

/// By the triple's operating system. With no version it is LLVM's default.
const VERSIONS: [(&[u8], Target); 6] = [
    (b"vulkan", Target::Vulkan1_2),
    (b"vulkan1.0", Target::Vulkan1_1),
    (b"vulkan1.1", Target::Vulkan1_1),
    (b"vulkan1.2", Target::Vulkan1_2),
    (b"vulkan1.3", Target::Vulkan1_3),
    (b"vulkan1.4", Target::Vulkan1_4),
];

/// `options`, with the target that `module` asks for unless they name one.
pub fn with_target<'a>(options: &'a Options, module: &Module) -> Result<Cow<'a, Options>> {
    let is_shader = module.is_shader();
    hlsl::refuse_mixture(module)?;
    if is_shader && options.pointers == Pointers::Physical {
        return Err(Error::forbidden("`--pointers physical` is for kernels: a shader declares its own descriptors"));
    }
    let target = match options.target {
        Target::Auto if is_shader => version_of(&module.triple)?,
        Target::Auto => Target::OpenCl,
        Target::OpenCl | Target::WebGpu if is_shader => {
            return Err(Error::forbidden("the input is a shader, which only Vulkan runs; leave out `--target`"));
        }
        _ => return Ok(Cow::Borrowed(options)),
    };
    Ok(Cow::Owned(Options { target, ..options.clone() }))
}

fn version_of(triple: &[u8]) -> Result<Target> {
    let system = triple.split(|&byte| byte == b'-').find(|part| part.starts_with(b"vulkan")).unwrap_or_default();
    let Some(&(_, target)) = VERSIONS.iter().find(|row| row.0 == system) else {
        let system = String::from_utf8_lossy(system);
        return Err(Error::unsupported(format!("the triple's `{system}` is not known; choose one with `--target`")));
    };
    Ok(target)
}
