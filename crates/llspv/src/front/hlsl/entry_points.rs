//! Finds a module's shaders.
//!
//! Needs: a module as it was read. Leaves: each shader is an entry point, and the triple says that it has shaders.
//!
//! ```text
//! define void @main() "hlsl.shader"="compute"     =>     an entry point of the compute stage,
//!                     "hlsl.numthreads"="8,8,1"          with !reqd_work_group_size !{8, 8, 1}
//! ```

use super::variables::define_provided;
use crate::error::{Error, Result};
use crate::front::globals;
use crate::ir::{Attachment, Global, GlobalKind, Module, Node, Role, Stage, Type};

const STAGE: &str = "hlsl.shader";

/// The stages that are refused, by HLSL's name, each with what it belongs to.
const OTHER_STAGES: [(&[&str], &str); 5] = [
    (&["raygeneration", "intersection", "anyhit", "closesthit", "miss", "callable"], "ray tracing"),
    (&["mesh", "amplification"], "mesh shading"),
    (&["hull", "domain"], "tessellation"),
    (&["geometry"], "geometry shading"),
    (&["node"], "work graphs"),
];

/// Whether a function is marked as a shader, whatever the triple says.
pub fn is_marked(module: &Module, function: Global) -> bool {
    module.attributes_of(function).function.string(STAGE).is_some()
}

pub fn recognize(module: &mut Module) -> Result<()> {
    if !module.is_shader() {
        module.triple = b"spirv-unknown-vulkan".as_slice().into();
    }
    let mut has_entry_point = false;
    for global in module.globals.keys() {
        define_provided(module, global);
        has_entry_point |= mark(module, global).map_err(|error| error.in_global(global).placed_among(module))?;
    }
    // Clang starts each entry point with the calls that these list.
    for global in module.globals.keys().filter(|_| has_entry_point) {
        if [globals::CONSTRUCTORS, globals::DESTRUCTORS].contains(&&*module.globals[global].name) {
            globals::empty(module, global);
            module.globals[global].name = Box::default();
        }
    }
    Ok(())
}

/// Gives whether `global` is an entry point.
fn mark(module: &mut Module, global: Global) -> Result<bool> {
    let data = &module.globals[global];
    let Some(function) = data.function() else { return Ok(false) };
    if function.role != Role::Callee {
        return Err(mixture());
    }
    let attributes = &module.attributes_of(global).function;
    let Some(name) = attributes.string(STAGE).filter(|_| function.has_body) else { return Ok(false) };
    let stage = Stage::from_keyword(name).ok_or_else(|| other_stage(&String::from_utf8_lossy(name)))?;
    if module.types.signature(data.value_type) != Some((Type::VOID, &[])) {
        return Err(Error::invalid("a shader's entry point has no parameter and no result"));
    }
    if attributes.string("hlsl.wavesize").is_some() {
        return Err(Error::unsupported(
            "a Vulkan module cannot ask for a `WaveSize`; the host sets it in the pipeline",
        ));
    }
    if stage == Stage::Compute {
        let size = attributes.string("hlsl.numthreads").and_then(parse_size);
        let size = size.ok_or_else(|| Error::invalid("a compute shader needs `numthreads`: three numbers above 0"))?;
        require_size(module, global, size);
    }
    if let GlobalKind::Function(function) = &mut module.globals[global].kind {
        function.role = Role::EntryPoint(stage);
    }
    Ok(true)
}

fn mixture() -> Error {
    Error::unsupported("a module of shaders cannot have a kernel; compile the two apart")
}

fn other_stage(name: &str) -> Error {
    match OTHER_STAGES.iter().find(|(stages, _)| stages.contains(&name)) {
        Some((_, feature)) => Error::unsupported(format!(
            "the stage `{name}` belongs to {feature}, which is not supported; compute, vertex and pixel shaders are"
        )),
        None => Error::invalid(format!("`{name}` is no stage of a shader")),
    }
}

fn parse_size(text: &[u8]) -> Option<[u32; 3]> {
    let sides = str::from_utf8(text).ok()?.split(',').map(|side| side.trim().parse().ok().filter(|&side| side > 0));
    sides.collect::<Option<Vec<u32>>>()?.try_into().ok()
}

fn require_size(module: &mut Module, entry_point: Global, size: [u32; 3]) {
    let Module { types, constants, metadata, globals, .. } = module;
    let sides = size.map(|side| Some(metadata.nodes.push(Node::Const(constants.bits(types, Type::I32, side.into())))));
    let node = metadata.nodes.push(Node::Tuple(metadata.operands.add(&sides)));
    let name = metadata.names.intern(b"reqd_work_group_size");
    globals[entry_point].attachments.insert(0, Attachment { name, node });
}

/// Linking may bring shaders and kernels together.
pub fn refuse_mixture(module: &Module) -> Result<()> {
    let is_shader = module.is_shader();
    if module.globals.iter().any(|(global, data)| data.is_entry_point() && is_marked(module, global) != is_shader) {
        return Err(mixture());
    }
    Ok(())
}
