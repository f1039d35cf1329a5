//! Links modules, as IR, into one program that has only what its kernels reach.
//! `docs/reference/linking.md` has the rules.

mod files;
mod linker;
mod symbols;

use rustc_hash::FxHashMap;

pub use self::files::{Files, Input, Role, is_archive};
pub use self::linker::{Linker, Reference};
pub use self::symbols::Symbol;
use crate::error::{Error, Result};
use crate::ir::{Const, ConstKind, Global, GlobalData, GlobalKind, Linkage, Module, SideTable, Type};
use crate::program::Program;
use crate::read::{self, ReadOptions};

/// What linking must know of the inputs' dialect.
#[derive(Clone, Copy)]
pub struct Rules {
    /// Finds the entry points of a module that was just read, or refuses it.
    pub recognize: fn(&mut Module) -> Result<()>,
    /// Whether a declaration is one of many with its name, each for other types.
    pub is_builtin: fn(&Module, Global) -> bool,
}

impl Rules {
    pub fn open<'a>(self, input: &'a read::Input<'_>, options: ReadOptions) -> Result<Program<'a>> {
        let (mut module, reader) = input.open(options)?;
        (self.recognize)(&mut module)?;
        Program::new(module, reader)
    }
}

/// A linker that has all files but the runtime's.
pub fn open<'a>(files: &'a Files<'_>, options: ReadOptions, rules: Rules) -> Result<Linker<'a>> {
    let mut linker = Linker::new(rules);
    files.iter().filter(|file| file.role != Role::Runtime).try_for_each(|file| linker.add(file, options))?;
    Ok(linker)
}

pub fn add_runtime<'a>(linker: &mut Linker<'a>, files: &'a Files<'_>, options: ReadOptions) -> Result<()> {
    files.iter().filter(|file| file.role == Role::Runtime).try_for_each(|file| linker.add(file, options))
}

/// Links the entry points that are `named`; if none is, all of them; and if there is none, all that is exported.
pub fn entry_points(linker: Linker<'_>, named: Vec<Symbol>) -> Result<Program<'static>> {
    let matching = |test: fn(&GlobalData) -> bool| -> Vec<Symbol> {
        linker.definitions().filter(|(_, data)| test(data)).map(|(symbol, _)| symbol).collect()
    };
    let kernels = if named.is_empty() { matching(GlobalData::is_entry_point) } else { named };
    let roots = if kernels.is_empty() { matching(is_exported) } else { kernels };
    link_from(linker, &roots)
}

/// Links all entry points and all that is exported, for a later link to choose from.
pub fn library(linker: Linker<'_>) -> Result<Program<'static>> {
    let offered = linker.definitions().filter(|(_, data)| data.is_entry_point() || is_exported(data));
    let roots: Vec<Symbol> = offered.map(|(symbol, _)| symbol).collect();
    link_from(linker, &roots)
}

fn link_from(mut linker: Linker<'_>, roots: &[Symbol]) -> Result<Program<'static>> {
    linker.take_target_from(roots.first().copied());
    let mut is_visible = SideTable::<Global, bool>::default();
    for &root in roots {
        is_visible[linker.need_symbol(root)?] = true;
    }
    linker.need_lists()?;
    while let Some(global) = linker.load_next()? {
        let is_listing = is_list(&linker.program.module.globals[global]);
        for Reference { global, .. } in linker.references(global) {
            is_visible[global] |= is_listing;
            linker.need(global);
        }
    }
    let mut program = linker.finish()?;
    // The host may look a variable up by its name, or launch a kernel that another calls.
    for function in program.definitions().into_iter().filter(|&function| !is_visible[function]) {
        let data = &mut program.module.globals[function];
        if !data.is_entry_point() {
            data.linkage = Linkage::Internal;
        }
    }
    Ok(program)
}

fn is_exported(data: &GlobalData) -> bool {
    !data.linkage.is_local() && data.linkage != Linkage::AvailableExternally && !is_list(data)
}

/// Whether it is a variable such as `llvm.global_ctors`, which each input may have, and which nothing refers to.
fn is_list(data: &GlobalData) -> bool {
    data.name.starts_with(b"llvm.") && data.variable().is_some()
}

/// Appends the lists of each name to the first, and leaves the others nameless declarations.
fn join_lists(module: &mut Module) -> Result<()> {
    let mut by_name = FxHashMap::<Box<[u8]>, usize>::default();
    let mut joined: Vec<(Global, Vec<Const>)> = Vec::new();
    for global in module.globals.keys() {
        let data = &mut module.globals[global];
        let Some(list) = data.value().filter(|_| is_list(data) && data.linkage == Linkage::Appending) else { continue };
        let at = *by_name.entry(data.name.clone()).or_insert(joined.len());
        match at == joined.len() {
            true => joined.push((global, Vec::new())),
            false => *data = GlobalData::new(b"", data.space, Type::I8, GlobalKind::Variable(Default::default())),
        }
        // A list of zeros says nothing, however long it claims to be.
        if let ConstKind::Aggregate(members) = module.constants.kind(list) {
            joined[at].1.extend(module.constants.list(members));
        }
    }
    for (global, members) in joined {
        let Some(element) = members.first().map(|&member| module.constants.ty(member)) else { continue };
        // Lists that only keep their members alive have done their work, whatever their address spaces.
        let (alike, others): (Vec<Const>, Vec<Const>) =
            members.iter().partition(|&&it| module.constants.ty(it) == element);
        let data = &mut module.globals[global];
        if !others.is_empty() && !data.name.ends_with(b".used") {
            return Err(Error::invalid(format!(
                "the inputs give `{}` entries of different types",
                data.display_name()
            )));
        }
        data.value_type = module.types.array(element, alike.len() as u64);
        if let GlobalKind::Variable(variable) = &mut data.kind {
            variable.initializer = Some(module.constants.aggregate(&module.types, data.value_type, &alike));
        }
    }
    Ok(())
}
