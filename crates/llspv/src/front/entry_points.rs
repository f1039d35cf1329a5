//! Entry points, and the functions that stand behind them.

use crate::ir::{Attachment, Const, Global, Module};

/// How the attachments start that belong to one function's own code or parameters.
const PERSONAL: [&[u8]; 4] = [b"dbg", b"kernel_arg_", b"spirv.Decorations", b"spirv.ParameterDecorations"];

/// From version 21 on, clang puts each kernel's code in a function whose name starts so, and other modules call that.
pub const CLANG_PREFIX: &[u8] = b"__clang_ocl_kern_imp_";

const MODES: &str = "spirv.ExecutionMode";

/// Whether `function` is a kernel or has a kernel's code, so that a whole work-group enters it.
pub fn starts_kernel(module: &Module, function: Global) -> bool {
    let data = &module.globals[function];
    data.is_entry_point() || data.name.starts_with(CLANG_PREFIX)
}

/// Gives `entry` the required sizes, hints and execution modes of `function`.
pub fn inherit_modes(module: &mut Module, function: Global, entry: Global) {
    let metadata = &module.metadata;
    let is_shared = |it: &&Attachment| !PERSONAL.iter().any(|start| metadata.names[it.name].starts_with(start));
    let attachments = module.globals[function].attachments.iter().filter(is_shared).copied().collect();
    let constants =
        |node| metadata.tuple(node).iter().map(|&it| metadata.constant(it?)).collect::<Option<Vec<Const>>>();
    let is_own = |mode: &Vec<Const>| mode.first().is_some_and(|&it| module.as_global(it.into()) == Some(function));
    let modes: Vec<Vec<Const>> = metadata.named(MODES).filter_map(constants).filter(is_own).collect();
    module.globals[entry].attachments = attachments;
    for mut mode in modes {
        mode[0] = module.address_of(entry);
        module.metadata.add_named(MODES, &mode);
    }
}
