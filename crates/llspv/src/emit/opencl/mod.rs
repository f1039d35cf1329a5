//! The OpenCL target: a `Kernel` module with physical addressing.
//!
//! A pointer's pointee is fixed where it is defined, and a use that needs another gets a cast. So a poor guess at a
//! pointee can cost an instruction, but never validity.

mod atomics;
mod booleans;
mod casts;
mod decorations;
mod exported_kernels;
mod expressions;
mod functions;
mod globals;
mod handles;
mod kernels;
mod language;
mod loops;
mod memory;
mod pointers;
mod reach;
mod select;
mod signatures;
mod spaces;
mod vendors;

use llspv_spirv::{AddressingModel, Builder, Id, MemoryModel};

pub use self::vendors::Vendors;
use crate::emit::{self, Dialect, Emitter};
use crate::error::{Error, Result};
use crate::ir::{AddressSpace, Block, Body, Const, Global, Handle, Inst, Module, Op, Type, Value};
use crate::options::Options;
use crate::program::{BodySource, Lower, Program, as_read};

#[derive(Default)]
pub struct OpenCl {
    functions: functions::Functions,
    pointers: pointers::Pointers,
    loops: loops::Loops,
    reach: reach::Reach,
    hints: decorations::Hints,
    /// Whether any instruction of the current function has `!spirv.Decorations`, or a vendor's mark.
    has_marks: bool,
    /// Whether any of its accesses has metadata that becomes a memory operand.
    has_access_hints: bool,
    has_input_variable: bool,
    has_work_group_matrix: bool,
    /// The first that requires no size of its work-groups.
    kernel_of_any_size: Option<Global>,
    vendors: Vendors,
}

type OpenClEmitter<'a> = Emitter<'a, OpenCl>;

pub fn module(program: &mut Program<'_>, options: &Options, vendors: Vendors, lower: Lower<'_>) -> Result<Vec<u32>> {
    match vendors.reads_bodies() {
        true => program.help(&mut as_read)?,
        false => program.help(lower)?,
    }
    let expected_instructions = program.expected_instructions();
    let (module, mut bodies) = program.parts();
    // Other threads may begin on these while the variables are written.
    for (global, data) in module.globals.iter() {
        if data.function().is_some() && globals::is_exported(data) {
            bodies.announce(global);
        }
    }
    let builder = Builder::new(emit::allowed_by(options), addressing_model(module)?, MemoryModel::OpenCL);
    let mut e = Emitter::new(builder, module, options, OpenCl { vendors, ..OpenCl::default() });
    e.reserve(expected_instructions);
    e.dialect.hints = decorations::Hints::wanted_by(&e);
    let has_language = e.stated_language();
    e.exported_variables()?;
    e.request_exported_functions()?;
    define_functions(&mut e, &mut bodies, lower)?;
    e.check_work_group_matrices()?;
    e.settle_by_reach();
    if !has_language {
        e.implied_language();
    }
    e.auxiliary_data()?;
    e.describe_module();
    e.allow_pointers_to_half();
    // Calls and built-in variables are noted. Any instruction may use an input variable of the program's own.
    if !e.dialect.has_input_variable {
        e.builder.rely_on_noted_uses();
    }
    e.builder.finish().map_err(|error| emit::refusal(&error))
}

/// Takes each body to its final words before the next. Other threads may have read and lowered it ahead.
fn define_functions(e: &mut OpenClEmitter<'_>, bodies: &mut BodySource<'_, '_>, lower: Lower<'_>) -> Result<()> {
    let mut body = Body::default();
    while let Some(request) = e.dialect.functions.next_request(bodies) {
        if e.dialect.vendors.reads_bodies() {
            bodies.take_lowered(request.function, e.module, &mut body, &mut as_read)?;
            e.find_marks(&mut body).map_err(|error| error.placed_in(e.module, &body))?;
            lower(e.module.context(), &mut body)?;
        } else {
            bodies.take_lowered(request.function, e.module, &mut body, lower)?;
        }
        e.define_function(request, &body).map_err(|error| error.placed_in(e.module, &body))?;
    }
    bodies.check_unread(e.module, &mut body)
}

fn addressing_model(module: &Module) -> Result<AddressingModel> {
    match module.types.layout().pointer_bits(AddressSpace::GLOBAL) {
        32 => Ok(AddressingModel::Physical32),
        64 => Ok(AddressingModel::Physical64),
        bits => Err(Error::unsupported(format!("pointers have {bits} bits, and in SPIR-V they have 32 or 64"))),
    }
}

impl Dialect for OpenCl {
    fn pointer_type(e: &mut OpenClEmitter<'_>, space: AddressSpace) -> Result<Id> {
        e.pointer_to(space, pointers::BYTES)
    }

    fn handle_type(e: &mut OpenClEmitter<'_>, handle: Handle) -> Result<Id> {
        e.handle_type(handle)
    }

    fn address(e: &mut OpenClEmitter<'_>, constant: Const) -> Result<Id> {
        e.address_or_expression(constant)
    }

    fn constant_pointer(e: &mut OpenClEmitter<'_>, constant: Const) -> Result<Id> {
        e.constant_pointer(constant, pointers::BYTES)
    }

    fn pointer_operand(e: &mut OpenClEmitter<'_>, body: &Body, pointer: Value) -> Result<Id> {
        e.pointer_operand(body, pointer)
    }

    #[inline(always)]
    fn select(e: &mut OpenClEmitter<'_>, body: &Body, block: Block, inst: Inst) -> Result<()> {
        e.select_for_opencl(body, block, inst)
    }

    fn is_storage(e: &OpenClEmitter<'_>, body: &Body, pointer: Inst) -> bool {
        match body.insts[pointer].op {
            Op::Alloca { count, .. } => body.insts[pointer].ty == Type::PTR && e.module.as_bits(count).is_some(),
            op => matches!(op, Op::Param(_)),
        }
    }
}
