//! What marks a kernel, and how many threads its blocks may have.
//!
//! Until LLVM 20, and in Numba, both are in `!nvvm.annotations`. They are read as the calling convention and the
//! attributes that took their place.
//!
//! ```text
//! !{ptr @k, !"kernel", i32 1, !"maxntidx", i32 128}     =>     define ptx_kernel @k() "nvvm.maxntid"="128"
//! ```

use crate::ir::{Global, GlobalKind, Module, Role};

/// No GPU of either vendor runs a larger block.
const MOST_THREADS: u32 = 1024;

/// The attributes whose numbers multiply to a bound.
const NVIDIA_BOUNDS: [&str; 2] = ["nvvm.maxntid", "nvvm.reqntid"];

/// One pair of a key and a number in `!nvvm.annotations`.
struct Annotation {
    subject: Global,
    key: String,
    number: u64,
}

pub fn read_annotations(module: &mut Module) {
    for Annotation { subject, key, number } in annotations(module) {
        let GlobalKind::Function(function) = &mut module.globals[subject].kind else { continue };
        if key == "kernel" && number != 0 {
            function.role = Role::KERNEL;
        }
        // Each axis has a key of its own, and the attribute lists them.
        let Some(stem) = key.strip_suffix(['x', 'y', 'z']) else { continue };
        let name = format!("nvvm.{}", stem.trim_end_matches('_'));
        let numbers = match module.attributes[function.attributes].function.string(&name) {
            Some(others) if others.split(|&byte| byte == b',').count() >= 3 => continue,
            Some(others) => format!("{},{number}", String::from_utf8_lossy(others)),
            None => number.to_string(),
        };
        let mut attributes = module.attributes[function.attributes].clone();
        attributes.function.add_string(name.as_bytes(), numbers.as_bytes());
        function.attributes = module.attributes.push(attributes);
    }
}

fn annotations(module: &Module) -> Vec<Annotation> {
    const KEYS: [&str; 4] = ["kernel", "maxntid", "reqntid", "cluster_dim"];
    let metadata = &module.metadata;
    let mut found = Vec::new();
    for node in metadata.named("nvvm.annotations") {
        let subject = metadata.operand(node, 0).and_then(|subject| metadata.constant(subject));
        let Some(subject) = subject.and_then(|subject| module.as_global(subject.into())) else { continue };
        for pair in metadata.tuple(node)[1..].chunks_exact(2) {
            let key = pair[0].and_then(|key| metadata.string(key)).map(String::from_utf8_lossy);
            let number = pair[1].and_then(|number| module.metadata_number(number));
            if let (Some(key), Some(number)) = (key, number)
                && KEYS.contains(&key.trim_end_matches(['x', 'y', 'z', '_']))
            {
                found.push(Annotation { subject, key: key.into_owned(), number });
            }
        }
    }
    found
}

/// The most threads that a block of `kernel` may have.
pub fn most_threads(module: &Module, kernel: Global) -> u32 {
    let mut bounds: Vec<Option<u64>> =
        NVIDIA_BOUNDS.iter().map(|name| product(numbers(module, kernel, name))).collect();
    bounds.push(numbers(module, kernel, "amdgpu-flat-work-group-size").get(1).copied());
    if let Some(node) = module.attachment(kernel, "max_work_group_size") {
        let axes = module.metadata.tuple(node).iter().flatten();
        bounds.push(product(axes.filter_map(|&axis| module.metadata_number(axis)).collect()));
    }
    let stated = bounds.into_iter().flatten().filter(|&bound| bound > 0);
    stated.fold(MOST_THREADS.into(), u64::min) as u32
}

/// Whether the blocks of `kernel` come in clusters of several.
pub fn has_clusters(module: &Module, kernel: Global) -> bool {
    ["nvvm.cluster_dim", "amdgpu-cluster-dims"].iter().any(|name| product(numbers(module, kernel, name)) > Some(1))
}

/// The list of numbers that an attribute holds.
fn numbers(module: &Module, kernel: Global, attribute: &str) -> Vec<u64> {
    let list = module.attributes_of(kernel).function.string(attribute).unwrap_or_default();
    String::from_utf8_lossy(list).split(',').filter_map(|number| number.trim().parse().ok()).collect()
}

fn product(numbers: Vec<u64>) -> Option<u64> {
    numbers.into_iter().reduce(u64::saturating_mul)
}
