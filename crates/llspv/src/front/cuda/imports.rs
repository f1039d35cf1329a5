//! Refuses, by its name and at its first use, each declaration that no pass has lowered. No runtime could supply one.
//!
//! Needs: all calls that have a meaning are lowered. Leaves: no declaration in use but of builtins and intrinsics.
//!
//! ```text
//! call @llvm.nvvm.wmma.m16n16k16.load.a.row.f16(...)     =>     tensor cores are not supported
//! ```

use crate::error::{Error, Result};
use crate::front::uses::Search;
use crate::front::{builtins, cxx, host};
use crate::ir::{Global, Module};
use crate::options::Options;
use crate::program::Program;

/// What is not supported, and how the names start that ask for it. `llvm.` is left out.
#[rustfmt::skip]
const FEATURES: &[(&str, &[&str])] = &[
    ("tensor cores are not supported", &[
        "nvvm.wmma", "nvvm.mma", "nvvm.wgmma", "nvvm.tcgen05", "nvvm.ldmatrix", "nvvm.stmatrix", "amdgcn.mfma",
        "amdgcn.smfmac", "amdgcn.wmma", "amdgcn.swmmac", "__hmma_", "__imma_", "__dmma_", "__bmma_", "__mma_",
    ]),
    ("textures and surfaces are not supported", &[
        "nvvm.tex", "nvvm.tld4", "nvvm.txq", "nvvm.suld", "nvvm.sust", "nvvm.suq", "nvvm.istypep", "amdgcn.image",
        "__ockl_image", "__nv_tex_surf_handler",
    ]),
    ("dynamic parallelism is not supported: a kernel cannot call CUDA's runtime", &["cuda", "__cuda", "hipLaunch"]),
    ("a device has no heap", &["malloc", "calloc", "realloc", "_Znw", "_Zna", "__ockl_dm_"]),
    ("the blocks of a grid or a cluster cannot wait for each other", &[
        "nvvm.barrier.cluster", "nvvm.mapa", "nvvm.getctarank", "__ockl_grid_", "__ockl_multi_grid_",
    ]),
    ("a barrier for a part of the block is not supported", &[
        "nvvm.barrier", "nvvm.bar.", "nvvm.mbarrier", "amdgcn.s.barrier.",
    ]),
    ("only the sizes of a launch can be read there", &["amdgcn.dispatch.ptr", "amdgcn.implicitarg.ptr"]),
    ("`printf` is supported only with `-mprintf-kind=hostcall`", &["__printf_alloc"]),
];

/// How the names of the vendors' own functions start.
const VENDORS: [&str; 6] = ["llvm.nvvm.", "llvm.amdgcn.", "__nv_", "__nvvm_", "__ocml_", "__ockl_"];

pub fn refuse(program: &mut Program<'_>, options: &Options) -> Result<()> {
    if !program.is_cuda {
        return Ok(());
    }
    let is_library = !program.module.globals.iter().any(|(_, data)| data.is_entry_point());
    let mut search = Search::default();
    let check = |module: &mut Module, search: &mut Search| {
        while let Some(global) = search.next(module) {
            if is_missing(module, global, options, is_library) {
                provide(module, global)?;
            }
        }
        Ok::<_, Error>(())
    };
    for function in program.definitions() {
        let (module, Some(body)) = (&mut program.module, &program.bodies[function]) else { continue };
        for inst in body.all_insts() {
            body.insts[inst].op.for_each_operand(&body.pools, |operand| search.add(operand.as_const()));
            check(module, &mut search)
                .map_err(|error| error.at_inst(body.insts[inst].origin).placed_in(module, body))?;
        }
    }
    search.add_initializers(&program.module);
    check(&mut program.module, &mut search)
}

/// A library may import from another.
fn is_missing(module: &Module, global: Global, options: &Options, is_library: bool) -> bool {
    let data = &module.globals[global];
    if !data.is_declaration() || data.name.starts_with(b"__spirv_") || builtins::is_builtin(module, global) {
        return false;
    }
    let name = data.display_name();
    let is_vendors = is_vendors(&name);
    if name.starts_with("llvm.") {
        return is_vendors && !options.allowed_intrinsics.iter().any(|prefix| name.starts_with(prefix));
    }
    is_vendors || !is_library && !cxx::has_stand_in(data)
}

/// Makes a builtin of a function of libm, which Rust and Zig call. Anything else is refused.
fn provide(module: &mut Module, global: Global) -> Result<()> {
    let name = module.globals[global].display_name();
    let stem = builtins::stem(name.as_bytes()).or(name.strip_prefix("llvm.")).unwrap_or(&name);
    let fits = |start: &&str| stem.starts_with(start) || name.starts_with(start);
    match FEATURES.iter().find(|(_, starts)| starts.iter().any(fits)) {
        Some((why, _)) => Err(Error::unsupported(format!("`{name}` is used, but {why}"))),
        None if is_vendors(&name) => Err(Error::unsupported(format!("`{name}` is not supported"))),
        None => host::provide(module, global),
    }
}

fn is_vendors(name: &str) -> bool {
    VENDORS.iter().any(|start| name.starts_with(start))
}
