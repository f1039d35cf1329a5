//! Kernels that another module may call.
//!
//! An entry point can be neither called nor linked. So such a kernel is an exported function, and its entry point only
//! calls that. Runtimes that read SPIR-V as LLVM IR make one function of the two, if the exported one comes first.

use llspv_spirv::{Id, Op as Opcode};

use super::OpenClEmitter;
use super::globals::escaped;
use super::signatures::Signature;
use crate::error::Result;
use crate::front::entry_points::CLANG_PREFIX;
use crate::ir::{Attribute, Body, Global, GlobalData, Linkage, Module, SideTable};
use crate::options::Options;

pub fn find(module: &Module, options: &Options) -> SideTable<Global, bool> {
    let mut exported = SideTable::default();
    if !options.kernels.is_empty() || module.globals.iter().any(|(_, global)| global.name.starts_with(CLANG_PREFIX)) {
        return exported;
    }
    for (global, data) in module.globals.iter() {
        if is_public_kernel(data) && !takes_bare_value(module, global) {
            exported[global] = true;
        }
    }
    exported
}

/// Names that start with two underscores are a compiler's own, such as those of enqueued blocks.
fn is_public_kernel(global: &GlobalData) -> bool {
    let name = &*global.name;
    global.function().is_some_and(|function| function.is_entry_point() && function.has_body)
        && global.linkage == Linkage::External
        && !name.is_empty()
        && !name.starts_with(b"__")
        && escaped(global, name) == name
}

/// Only an entry point wraps such an argument in the struct that some runtimes need.
fn takes_bare_value(module: &Module, kernel: Global) -> bool {
    let mut by_value = module.attributes_of(kernel).params.iter().filter(|said| said.has(Attribute::ByVal));
    by_value.any(|said| said.pointee.is_none_or(|pointee| module.types.fields(pointee).is_empty()))
}

impl OpenClEmitter<'_> {
    /// Defines the entry point `id`, which calls `exported`, the function that has `body`.
    pub(super) fn forward_entry_point(&mut self, id: Id, body: &Body, exported: Id, wanted: &Signature) -> Result<()> {
        let own = self.signature(body.function, Some(body))?;
        self.begin_body(body);
        self.dialect.reach.add_forwarder(id, exported);
        self.open_function(id, body.function, &own, |e, index| e.result_id(body.params[index]))?;
        self.entry_point(id, body)?;
        self.name_params(body, true);
        self.builder.block();
        let mut args = Vec::with_capacity(body.params.len());
        for (index, &param) in body.params.iter().enumerate() {
            let arg = self.result_id(param);
            let ty = wanted.params[index];
            args.push(if own.params[index] == ty { arg } else { self.builder.bitcast(ty, arg) });
        }
        self.builder.note_use(exported);
        self.builder.value(Opcode::FunctionCall, own.result, (exported, &args[..]));
        self.builder.effect(Opcode::Return, ());
        self.builder.function_end();
        self.check()
    }
}
