//! Makes every pointer flat, and drops what no kernel reaches.
//!
//! CUDA's source has no address spaces, and its compilers note only those that they happen to know. So all are forgotten
//! but the variables' own, and the pass `spaces` finds them anew. The program is copied to a module in which each type
//! of pointer has become the flat one.
//!
//! Needs: all bodies are loaded. Leaves: no pointer but a flat one, other than the address of a variable and a kernel's
//! parameter in local memory. Variables are in SPIR's spaces. If there is a kernel, no function is exported.
//! Each failed assertion and each panic is a trap.
//!
//! ```text
//! @table = addrspace(4) constant [4 x i32] ...     =>     @table = constant [4 x i32] ...
//! %slot = alloca i32, addrspace(5)                        %slot = alloca i32
//! %p = addrspacecast %slot to ptr                         store i32 1, ptr %slot
//! store i32 1, ptr %p
//! ```

use super::{kernels, parameters};
use crate::error::{Error, Result};
use crate::front::{globals, host, spaces};
use crate::ir::import::{self, Copies, Importer};
use crate::ir::{
    AddressSpace, Body, CastOp, Context, Global, GlobalData, GlobalKind, Inst, Linkage, Module, Op, Rewrite, SideTable,
    Type, TypeKind, Value, print, rewrite,
};
use crate::options::Options;
use crate::program::Program;

/// The same on all three triples.
const SHARED: AddressSpace = AddressSpace(3);

/// Named metadata that has been read, or is about to be replaced.
const DROPPED_METADATA: [&str; 2] = ["nvvm.annotations", "opencl.ocl.version"];

pub fn run(program: &mut Program<'_>, options: &Options) -> Result<()> {
    if !super::is_wanted(&program.module, options) {
        return Ok(());
    }
    let mut old = std::mem::replace(program, Program::loaded(Module::default()));
    lower_failures(&mut old)?;
    let metadata = &mut old.module.metadata;
    metadata.named.retain(|entry| !DROPPED_METADATA.iter().any(|name| metadata.names[entry.0] == *name.as_bytes()));
    let has_kernels = old.definitions().into_iter().any(|function| old.module.globals[function].is_entry_point());

    let mut copier = Copier::new(&old.module, has_kernels);
    for (global, _) in old.module.globals.iter().filter(|(_, data)| is_root(data, has_kernels)) {
        copier.globals.mention(&mut copier.to, global);
    }
    copier.import(|importer| importer.named_metadata());
    let mut next = 0;
    while let Some(&global) = copier.globals.originals.get(next) {
        next += 1;
        let body = old.bodies[global].take();
        let copied = copier.copy(global, body).map_err(|error| error.in_global(global).placed_among(&old.module))?;
        if let Some(body) = copied {
            let function = body.function;
            program.bodies[function] = Some(body);
        }
    }
    let Copier { to, globals, .. } = copier;
    program.module = to;
    program.is_cuda = true;
    for (&original, function) in globals.originals.iter().zip(program.module.globals.keys()) {
        if program.bodies[function].is_some() {
            program.with_body(function, tidy)?;
            let (module, body) = program.body_mut(function)?;
            parameters::retype(module, body, &parameters::passings(&old.module, original, !has_kernels));
        }
    }
    // Intel's runtime has only the builtins of the version that a module names.
    let version = [2, 0].map(|number| program.module.context().bits(Type::I32, number));
    program.module.metadata.add_named("opencl.ocl.version", &version);
    Ok(())
}

/// Makes traps of assertions and panics. What words and prints their messages is then not reached.
fn lower_failures(program: &mut Program<'_>) -> Result<()> {
    let mut panics = host::Panics::of_device_code();
    for function in program.definitions() {
        program.with_body(function, |module, body| {
            panics.lower(module, body)?;
            host::remove_dead(module, body)
        })?;
    }
    panics.describe(&mut program.module);
    Ok(())
}

/// Whether a global stays even if nothing names it. A module with no kernel is a library.
fn is_root(data: &GlobalData, has_kernels: bool) -> bool {
    match data.kind {
        _ if data.is_declaration() => false,
        GlobalKind::Variable(_) if data.is_message() => *data.name == *globals::CONSTRUCTORS,
        GlobalKind::Variable(variable) => variable.externally_initialized && data.linkage == Linkage::External,
        _ => data.is_entry_point() || !has_kernels && data.linkage == Linkage::External,
    }
}

/// The globals of the new module, each with its original.
struct Globals<'a> {
    from: &'a Module,
    copies: SideTable<Global, Option<Global>>,
    /// In the order of the new module.
    originals: Vec<Global>,
}

impl Globals<'_> {
    /// The copy has only its place, until [`Copier::copy`] comes to it.
    fn mention(&mut self, to: &mut Module, global: Global) -> Global {
        *self.copies[global].get_or_insert_with(|| {
            self.originals.push(global);
            let data = &self.from.globals[global];
            to.globals.push(GlobalData { space: home(data), attachments: Vec::new(), ..data.clone() })
        })
    }
}

/// A constant goes to space 0, from where `spaces` moves it to constant memory if its pointers allow that.
fn home(data: &GlobalData) -> AddressSpace {
    match data.variable() {
        Some(_) if data.space == SHARED => AddressSpace::LOCAL,
        Some(_) if is_empty_object(data) => AddressSpace::PRIVATE,
        Some(variable) if variable.externally_initialized || !variable.is_constant => AddressSpace::GLOBAL,
        _ => AddressSpace::PRIVATE,
    }
}

/// Unoptimized code passes the addresses of these objects, which nothing defines or reads.
fn is_empty_object(data: &GlobalData) -> bool {
    data.is_declaration() && matches!(&*data.name, b"threadIdx" | b"blockIdx" | b"blockDim" | b"gridDim")
}

struct Copier<'a> {
    from: &'a Module,
    to: Module,
    copies: Copies,
    globals: Globals<'a>,
    has_kernels: bool,
}

impl<'a> Copier<'a> {
    fn new(from: &'a Module, has_kernels: bool) -> Self {
        let mut to = Module {
            triple: from.triple.clone(),
            source_filename: from.source_filename.clone(),
            has_assembly: from.has_assembly,
            budget: from.budget.clone(),
            ..Module::default()
        };
        to.types.set_layout(from.types.layout().flattened());
        let mut copies = Copies::default();
        for pointer in from.types.all().filter(|&ty| matches!(from.types.kind(ty), TypeKind::Pointer(_))) {
            copies.replace_type(pointer, Type::PTR);
        }
        let globals = Globals { from, copies: SideTable::default(), originals: Vec::new() };
        Self { from, to, copies, globals, has_kernels }
    }

    fn import(&mut self, copy: impl FnOnce(&mut Importer<'_>)) {
        let resolve = &mut |to: &mut Module, global, _| self.globals.mention(to, global);
        let mut importer = Importer { from: self.from, to: &mut self.to, copies: &mut self.copies, resolve };
        copy(&mut importer);
        importer.fill_nodes();
    }

    fn copy(&mut self, global: Global, mut body: Option<Box<Body>>) -> Result<Option<Box<Body>>> {
        let copy = self.globals.mention(&mut self.to, global);
        if let Some(body) = &body {
            check_body(self.from, body).map_err(|error| error.placed_in(self.from, body))?;
        }
        self.import(|importer| {
            importer.signature(global, copy);
            importer.contents(global, copy);
            if let Some(body) = &mut body {
                importer.body(body);
                body.function = copy;
            }
        });
        if let Some(ty) = self.copies.misplaced {
            return Err(narrow_pointer(&format!("`{}`", print::ty(&self.to, ty))));
        }
        self.settle(copy);
        Ok(body)
    }

    fn settle(&mut self, global: Global) {
        let data = &mut self.to.globals[global];
        let is_empty_object = is_empty_object(data) && self.to.types.is_sized(data.value_type);
        let mut is_offered = data.is_declaration() || data.is_message();
        match &mut data.kind {
            GlobalKind::Variable(variable) if is_empty_object => {
                variable.is_constant = true;
                variable.initializer = Some(self.to.constants.zero(&self.to.types, data.value_type));
                is_offered = false;
            }
            GlobalKind::Variable(variable) => {
                // The host may write even a `__constant__`.
                variable.is_constant &= !variable.externally_initialized;
                is_offered |= data.space == AddressSpace::GLOBAL && !data.linkage.is_local();
            }
            _ => is_offered |= !self.has_kernels,
        }
        if !is_offered {
            data.linkage = Linkage::Internal;
        }
    }
}

fn narrow_pointer(holder: &str) -> Error {
    Error::unsupported(format!("{holder} holds a pointer of 32 bits, and all pointers here have 64"))
}

/// AMD's pointers to shared and private memory have 32 bits, and here they have 64. That must not show.
fn check_body(module: &Module, body: &Body) -> Result<()> {
    if kernels::has_clusters(module, body.function) {
        return Err(Error::unsupported("clusters of blocks are not supported"));
    }
    let is_narrow = |ty: Type| module.types.is_pointer(ty) && module.types.bits(ty) < 64;
    for inst in body.all_insts() {
        let (address, ty) = match body.insts[inst].op {
            Op::Load { pointer, .. } => (pointer, body.insts[inst].ty),
            Op::Store { pointer, value, .. } => (pointer, body.type_of(module, value)),
            Op::Cast { op: CastOp::IntToPtr, value, .. } if is_cut_address(module, body, inst, value) => {
                return Err(narrow_pointer("an integer").at_inst(body.insts[inst].origin));
            }
            _ => continue,
        };
        if is_narrow(ty) && !is_variable_of(body, address, ty) {
            return Err(narrow_pointer("memory").at_inst(body.insts[inst].origin));
        }
    }
    Ok(())
}

/// Whether `cast` makes a pointer to shared or private memory of an `integer` that has, or had, 32 bits.
fn is_cut_address(module: &Module, body: &Body, cast: Inst, integer: Value) -> bool {
    let ty = body.insts[cast].ty;
    let was_extended = matches!(body.op_of(integer), Some(Op::Cast { op: CastOp::ZExt | CastOp::SExt, .. }));
    let is_short = was_extended || module.types.bits(body.type_of(module, integer)) < 64;
    module.types.bits(ty) < 64 || is_short && module.types.space(ty) == Some(SHARED)
}

/// Whether `address` is that of a private variable of type `ty`, which grows with it.
fn is_variable_of(body: &Body, address: Value, ty: Type) -> bool {
    let uncast = match body.op_of(address) {
        Some(Op::Cast { op: CastOp::AddrSpace, value, .. }) => value,
        _ => address,
    };
    matches!(body.op_of(uncast), Some(Op::Alloca { allocated, .. }) if allocated == ty)
}

/// Removes the casts that now change nothing, and the variables in which unoptimized code keeps its pointers.
fn tidy(module: &mut Context, body: &mut Body) -> Result<()> {
    import::note_features(module, body);
    rewrite(module, body, |ir, inst| match ir.inst(inst).op {
        Op::Cast { value, .. } if ir.type_of(value) == ir.inst(inst).ty => Ok(Rewrite::Replace(value)),
        _ => Ok(Rewrite::Keep),
    })?;
    spaces::promote_slots(module, body)
}
