//! Tells the host of a failure, by the channel that [`llspv_spirv::interface::failure`] describes.
//!
//! Every outer function prints the message. On OpenCL a host cannot read what is printed, so each kernel also gets a twin
//! that writes the message to one more argument.

use llspv_spirv::OpenClStd;
use llspv_spirv::interface::failure::{CHECKED_PREFIX, MESSAGE_OFFSET};

use super::messages::{Messages, report_format};
use super::unwind::{Exit, word_access};
use super::votes::STOPPED;
use crate::error::Result;
use crate::front::entry_points::inherit_modes;
use crate::ir::{
    Access, AddressSpace, Attribute, AttributeList, Body, Context, Cursor, Edge, Flags, Global, GlobalData, GlobalKind,
    IntPredicate, Linkage, Module, Op, Ordering, Rewrite, RmwOp, Role, SyncScope, Type, Value, Variable, rewrite,
};
use crate::limits;
use crate::program::Program;
use crate::program::synthesize;

pub struct Reporter {
    messages: Messages,
    makes_twins: bool,
    /// Takes the code and the work-item's id.
    printer: Option<Global>,
    /// Takes the same, and the host's buffer.
    writer: Option<Global>,
}

impl Reporter {
    pub fn new(messages: Messages, makes_twins: bool) -> Self {
        Self { messages, makes_twins, printer: None, writer: None }
    }

    pub fn add(&mut self, program: &mut Program<'_>, function: Global, exit: Exit) -> Result<()> {
        if self.makes_twins && can_have_twin(program, function)? {
            let writer = match self.writer {
                Some(writer) => writer,
                None => *self.writer.insert(define_writer(program, &self.messages)?),
            };
            let twin = add_twin(program, function)?;
            program.with_body(twin, |module, body| {
                let buffer = body.params.last().map(|&param| param.into());
                call_at_exit(module, body, exit, writer, buffer)
            })?;
        }
        let printer = match self.printer {
            Some(printer) => printer,
            None => *self.printer.insert(define_printer(program, &self.messages)?),
        };
        program.with_body(function, |module, body| call_at_exit(module, body, exit, printer, None))
    }
}

fn call_at_exit(
    module: &mut Context,
    body: &mut Body,
    exit: Exit,
    callee: Global,
    buffer: Option<Value>,
) -> Result<()> {
    let end = body.terminator(exit.block);
    rewrite(module, body, |ir, inst| {
        if Some(inst) == end {
            let mut args = vec![ir.load(Type::I32, exit.state, word_access())];
            args.extend(super::global_id(ir));
            args.extend(buffer);
            synthesize::call(ir, callee, &args);
        }
        Ok(Rewrite::Keep)
    })
}

/// The kernels that run a module's constructors and destructors are not launched by a host.
fn can_have_twin(program: &Program<'_>, function: Global) -> Result<bool> {
    let data = &program.module.globals[function];
    Ok(data.is_entry_point()
        && !data.name.starts_with(b"__llspv_")
        && program.body(function)?.params.len() < limits::FUNCTION_PARAMS as usize)
}

/// A copy of `kernel` with a buffer as its last parameter, and no debug information.
fn add_twin(program: &mut Program<'_>, kernel: Global) -> Result<Global> {
    let (module, body) = program.body_mut(kernel)?;
    let mut body = Box::new(module.budget().copy(body)?);
    body.source.locations.clear();
    body.source.debug_records.clear();
    let buffer = module.types_mut().pointer(AddressSpace::GLOBAL);
    let param = body.create(module, Op::Param(body.params.len() as u32), buffer, None);
    body.params.push(param);

    let mut data = module.globals[kernel].clone();
    let params: Vec<Type> = body.params.iter().map(|&param| body.insts[param].ty).collect();
    let result = module.types.signature(data.value_type).map_or(Type::VOID, |signature| signature.0);
    data.value_type = module.types_mut().function(result, &params, false);
    data.name = [CHECKED_PREFIX.as_bytes(), &data.name].concat().into();
    let twin = module.add_global(data);
    inherit_modes(&mut program.module, kernel, twin);
    body.function = twin;
    program.bodies[twin] = Some(body);
    Ok(twin)
}

fn declare(module: &mut Module, name: &str, params: &[Type]) -> Global {
    let ty = module.types.function(Type::VOID, params, false);
    let mut attributes = AttributeList::default();
    attributes.function.add(Attribute::NoInline);
    let kind = synthesize::definition(Role::Callee, module.attributes.push(attributes), Vec::new());
    let data = GlobalData::new(name.as_bytes(), AddressSpace::PRIVATE, ty, kind);
    module.globals.push(GlobalData { linkage: Linkage::Internal, ..data })
}

pub fn constant_text(module: &mut Context, name: &str, bytes: &[u8]) -> Value {
    let ty = module.types_mut().array(Type::I8, bytes.len() as u64);
    let initializer = Some(module.data(ty, bytes));
    let kind = GlobalKind::Variable(Variable { initializer, is_constant: true, ..Variable::default() });
    let data = GlobalData::new(name.as_bytes(), AddressSpace::CONSTANT, ty, kind);
    let global = module.add_global(GlobalData { linkage: Linkage::Private, ..data });
    module.address_of(global).into()
}

/// Each message has a `printf` of its own, since GPUs take only a literal for a format or a string.
fn define_printer(program: &mut Program<'_>, messages: &Messages) -> Result<Global> {
    let printer = declare(&mut program.module, "llspv.print_failure", &[Type::I32; 4]);
    synthesize::define(program, printer, |ir, args| {
        let case = |&(code, _): &(u32, String)| Edge { block: ir.body.create_block(), value: ir.word(code) };
        let cases: Vec<Edge> = messages.all().iter().map(case).collect();
        let end = ir.body.create_block();
        let mut terminator = Op::Switch { value: args[0], default: end, cases: ir.body.pools.edges.add(&cases) };
        for ((code, message), case) in messages.all().iter().zip(cases) {
            ir.continue_in(terminator, case.block);
            let format = report_format(message) + "\0";
            let format = constant_text(ir.module, &format!("llspv.failure.{code}"), format.as_bytes());
            ir.math(OpenClStd::Printf, &[&[format], &args[1..]].concat(), Type::I32, Flags::empty());
            terminator = Op::Jump(end);
        }
        ir.continue_in(terminator, end);
        None
    })?;
    Ok(printer)
}

fn define_writer(program: &mut Program<'_>, messages: &Messages) -> Result<Global> {
    let module = &mut program.module;
    let buffer = module.types.pointer(AddressSpace::GLOBAL);
    let writer = declare(module, "llspv.write_failure", &[Type::I32, Type::I32, Type::I32, Type::I32, buffer]);
    let table = constant_text(module.context(), "llspv.failures", messages.table());
    let mut written = Ok(());
    synthesize::define(program, writer, |ir, args| {
        written = write_first(ir, table, args[0], &args[1..4], args[4]);
        None
    })?;
    written.map(|()| writer)
}

/// Writes the report, unless another work-item has taken the buffer.
fn write_first(ir: &mut Cursor<'_>, table: Value, code: Value, id: &[Value], buffer: Value) -> Result<()> {
    let has_failed = ir.icmp(IntPredicate::Ne, code, i64::from(STOPPED));
    let no = ir.zero(Type::BOOL);
    let is_first = ir.when(has_failed, &[no], |ir| {
        let access = Access { ordering: Some(Ordering::Monotonic), scope: SyncScope::Device, ..word_access() };
        let value = ir.word(1);
        let taken = ir.push(Op::AtomicRmw { op: RmwOp::Or, pointer: buffer, value, access }, Type::I32);
        Ok(vec![ir.icmp(IntPredicate::Eq, taken, 0)])
    })?;
    ir.when(is_first[0], &[], |ir| {
        for (word, &axis) in (1..).zip(id) {
            let address = ir.element_address(Type::I32, buffer, word);
            ir.store(address, axis, word_access());
        }
        let start = ir.sub(code, 1);
        let source = ir.byte_address(table, start);
        let target = ir.byte_address(buffer, MESSAGE_OFFSET as i64);
        let zero = ir.word(0);
        ir.repeat(&[zero], |ir, state| {
            let [from, to] = [source, target].map(|text| ir.byte_address(text, state[0]));
            let byte = ir.load(Type::I8, from, Access::default());
            ir.store(to, byte, Access::default());
            Ok((vec![ir.add(state[0], 1)], ir.icmp(IntPredicate::Ne, byte, 0)))
        })?;
        Ok(Vec::new())
    })?;
    Ok(())
}
