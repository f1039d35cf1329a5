//! Function definitions, imports and calls. A function is defined only if it is exported or something refers to it.

use std::collections::VecDeque;
use std::rc::Rc;

use llspv_spirv::grammar::OperandKind;
use llspv_spirv::{FunctionControl, Id, Op as Opcode};

use super::globals::is_exported;
use super::signatures::Signature;
use super::spaces::Site;
use super::{OpenClEmitter, exported_kernels};
use crate::emit::name_if_any;
use crate::error::{Error, Result};
use crate::ir::{AddressSpace, Attribute, Body, Global, Inst, Metadata, Module, SideTable, Type, Value};
use crate::program::BodySource;

/// A function that is to be defined.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub function: Global,
    pub id: Id,
    /// SPIR-V forbids a call to an entry point, so a kernel that is called and not exported is defined twice.
    pub is_entry_point: bool,
}

#[derive(Clone)]
struct Callee {
    id: Id,
    signature: Rc<Signature>,
}

#[derive(Default)]
pub struct Functions {
    callees: SideTable<Global, Option<Callee>>,
    entry_points: SideTable<Global, Option<Id>>,
    requests: VecDeque<Request>,
    /// How many of them the source of bodies has heard of.
    announced: usize,
    /// The nodes of `!spirv.ExecutionMode`, by kernel.
    listed_modes: Option<SideTable<Global, Vec<Metadata>>>,
    /// The kernels whose code is an exported function, with an entry point in front of it.
    exported_kernels: SideTable<Global, bool>,
    has_indirect_call: bool,
    has_null_block_function: bool,
}

impl Functions {
    /// Also tells `bodies` which will follow.
    pub fn next_request(&mut self, bodies: &mut BodySource<'_, '_>) -> Option<Request> {
        let next = self.requests.pop_front()?;
        for later in self.requests.range(self.announced.saturating_sub(1)..) {
            bodies.announce(later.function);
        }
        self.announced = self.requests.len();
        Some(next)
    }

    pub fn listed_modes(&mut self, module: &Module, kernel: Global) -> Vec<Metadata> {
        let by_kernel = self.listed_modes.get_or_insert_with(|| {
            let (metadata, mut by_kernel) = (&module.metadata, SideTable::<Global, Vec<_>>::default());
            for node in metadata.named("spirv.ExecutionMode") {
                let first = metadata.operand(node, 0).and_then(|first| metadata.constant(first));
                if let Some(kernel) = first.and_then(|first| module.as_global(first.into())) {
                    by_kernel[kernel].push(node);
                }
            }
            by_kernel
        });
        by_kernel[kernel].clone()
    }

    fn check_blocks_are_called_directly(&self) -> Result<()> {
        if self.has_indirect_call && self.has_null_block_function {
            let message =
                "a block may be called through a pointer; `--spirv-ext=+SPV_INTEL_function_pointers` would allow it";
            return Err(Error::forbidden(message));
        }
        Ok(())
    }
}

impl OpenClEmitter<'_> {
    pub(super) fn request_exported_functions(&mut self) -> Result<()> {
        self.dialect.functions.exported_kernels = exported_kernels::find(self.module, self.options);
        for global in self.module.globals.keys() {
            let data = &self.module.globals[global];
            match data.function() {
                _ if self.dialect.functions.exported_kernels[global] => {
                    self.dialect.functions.entry_points[global] = Some(self.builder.id());
                    self.callee(global)?;
                }
                Some(function) if function.is_entry_point() && function.has_body => drop(self.entry_point_id(global)),
                Some(_) if is_exported(data) => drop(self.callee(global)?),
                _ => {}
            }
        }
        Ok(())
    }

    fn entry_point_id(&mut self, function: Global) -> Id {
        *self.dialect.functions.entry_points[function].get_or_insert_with(|| {
            let id = self.builder.id();
            self.dialect.functions.requests.push_back(Request { function, id, is_entry_point: true });
            id
        })
    }

    /// What a call to `function` names. The first time, it is imported or its definition is requested.
    fn callee(&mut self, function: Global) -> Result<Callee> {
        if let Some(callee) = &self.dialect.functions.callees[function] {
            return Ok(callee.clone());
        }
        let signature = Rc::new(self.signature(function, None).map_err(|error| error.in_global(function))?);
        let callee = Callee { id: self.builder.id(), signature };
        self.dialect.functions.callees[function] = Some(callee.clone());
        if self.module.globals[function].is_declaration() {
            self.open_function(callee.id, function, &callee.signature, |e, _| e.builder.id())?;
            self.name_and_link(callee.id, function)?;
            self.builder.function_end();
            self.dialect.reach.note_import(callee.id);
        } else {
            self.dialect.functions.requests.push_back(Request { function, id: callee.id, is_entry_point: false });
        }
        Ok(callee)
    }

    pub(super) fn define_function(&mut self, request: Request, body: &Body) -> Result<()> {
        let Request { function, id, is_entry_point } = request;
        let signature = match is_entry_point {
            true => Rc::new(self.signature(function, Some(body))?),
            false => self.callee(function)?.signature,
        };
        self.begin_body(body);
        self.dialect.hints.begin_function(body);
        self.dialect.reach.begin_function(id, is_entry_point);
        self.open_function(id, function, &signature, |e, index| e.result_id(body.params[index]))?;
        let is_exported_kernel = self.dialect.functions.exported_kernels[function];
        match self.module.globals[function].function() {
            _ if is_entry_point => self.entry_point(id, body)?,
            Some(called) if called.is_entry_point() && !is_exported_kernel => {}
            _ => self.name_and_link(id, function)?,
        }
        self.name_params(body, is_entry_point);
        self.check()?;
        self.begin_pointers(body, &signature.pointees)?;
        self.plan_loop_controls(body);
        self.look_for_hints(body);
        self.describe_function(id, body);
        self.blocks(body)?;
        self.builder.function_end();
        match self.dialect.functions.entry_points[function] {
            Some(entry_point) if is_exported_kernel => self.forward_entry_point(entry_point, body, id, &signature),
            _ => Ok(()),
        }
    }

    /// Few functions have any, so the others are spared a search at each instruction.
    fn look_for_hints(&mut self, body: &Body) {
        let dialect = &mut self.dialect;
        dialect.has_marks = dialect.vendors.has_marks();
        dialect.has_access_hints = dialect.vendors.has_alias_scopes();
        for (_, attachment) in &body.source.attachments {
            match &self.module.metadata.names[attachment.name] {
                b"spirv.Decorations" => dialect.has_marks = true,
                b"nontemporal" => dialect.has_access_hints = true,
                _ => {}
            }
        }
    }

    pub(super) fn open_function(
        &mut self,
        id: Id,
        function: Global,
        signature: &Signature,
        mut param_id: impl FnMut(&mut Self, usize) -> Id,
    ) -> Result<()> {
        let control = self.function_control(function);
        self.builder.function(id, signature.result, control, signature.ty);
        let lists = self.module.attachment(function, "spirv.ParameterDecorations");
        for (index, &ty) in signature.params.iter().enumerate() {
            let param = param_id(self, index);
            self.builder.emit_words(Opcode::FunctionParameter, [ty.word(), param.word()]);
            self.decorate_param(param, function, index, lists)?;
        }
        self.decorate_function(id, function)
    }

    /// Never `Pure`: runtimes have long read it as `readnone`.
    fn function_control(&self, function: Global) -> FunctionControl {
        let attributes = &self.module.attributes_of(function).function;
        let no_inline = attributes.has(Attribute::NoInline);
        let controls = [
            (no_inline, FunctionControl::DontInline),
            (attributes.has(Attribute::AlwaysInline) && !no_inline, FunctionControl::Inline),
            (attributes.has(Attribute::ReadNone), FunctionControl::Const),
            (attributes.has(Attribute::OptNone) && self.dialect.hints.opt_none, FunctionControl::OptNoneEXT),
        ];
        controls.into_iter().filter(|entry| entry.0).fold(FunctionControl::default(), |all, entry| all | entry.1)
    }

    pub(super) fn name_params(&mut self, body: &Body, is_entry_point: bool) {
        let given = self.module.attachment(body.function, "kernel_arg_name").filter(|_| is_entry_point);
        for (index, &param) in body.params.iter().enumerate() {
            let id = self.result_id(param);
            let metadata = &self.module.metadata;
            let names = &body.source.param_names;
            let own = || names.binary_search_by_key(&(index as u32), |entry| entry.0).ok().map(|at| &*names[at].1);
            let name = given.and_then(|names| metadata.string(metadata.operand(names, index)?)).or_else(own);
            name_if_any(&mut self.builder, id, name.unwrap_or_default());
        }
    }

    pub(super) fn call(&mut self, body: &Body, inst: Inst, callee: Value, args: &[Value]) -> Result<()> {
        let Some(function) = self.as_function(callee) else { return self.indirect_call(body, inst, callee, args) };
        let declared = self.module.types.signature(self.module.globals[function].value_type);
        let given = args.iter().map(|&arg| body.type_of(self.module, arg));
        if !declared.is_some_and(|(result, params)| result == body.insts[inst].ty && given.eq(params.iter().copied())) {
            let data = &self.module.globals[function];
            if !data.is_declaration() && self.options.extensions.enables("SPV_INTEL_function_pointers") {
                return self.indirect_call(body, inst, callee, args);
            }
            let name = data.display_name();
            return Err(Error::unsupported(format!(
                "a call to `{name}` passes variable arguments, or has another type than it"
            )));
        }
        let Callee { id, signature } = self.callee(function)?;
        self.dialect.reach.note_call(id);
        self.builder.note_use(id);
        let fill = |e: &mut Self, words: &mut Vec<u32>| {
            for (&arg, pointee) in args.iter().zip(&signature.pointees) {
                let arg = match *pointee {
                    Some(pointee) => e.pointer(body, arg, pointee)?,
                    None => e.id_of(arg)?,
                };
                words.push(arg.word());
            }
            Ok(())
        };
        self.with_words(fill, |e, words| e.define(body, inst, Opcode::FunctionCall, (id, words)))
    }

    pub(super) fn as_function(&self, value: Value) -> Option<Global> {
        self.module.as_global(value).filter(|&global| self.module.globals[global].function().is_some())
    }

    fn indirect_call(&mut self, body: &Body, inst: Inst, callee: Value, args: &[Value]) -> Result<()> {
        if self.call_assembly(body, inst, callee, args)? {
            return Ok(());
        }
        self.dialect.functions.has_indirect_call = true;
        self.dialect.functions.check_blocks_are_called_directly()?;
        self.dialect.reach.note_unknown_callee();
        let params: Vec<Type> = args.iter().map(|&arg| body.type_of(self.module, arg)).collect();
        let pointee = self.module.types.function(body.insts[inst].ty, &params, false);
        let space = self.module.types.space(body.type_of(self.module, callee)).unwrap_or_default();
        let callee = match self.code_space(space) {
            code if code == space => self.pointer(body, callee, pointee)?,
            code => self.id_of(callee).and_then(|id| self.reinterpret(Site::Function, id, code, pointee))?,
        };
        self.with_words(
            |e, words| e.push_operands(body, args, words),
            |e, words| e.define(body, inst, Opcode::FunctionPointerCallINTEL, (callee, words)),
        )
    }

    /// Where a function lies in the module, if the IR has it in `space`.
    fn code_space(&self, space: AddressSpace) -> AddressSpace {
        if self.options.code_section { AddressSpace::CODE } else { space }
    }

    /// The address of a function, with its pointee.
    pub(super) fn function_pointer(&mut self, function: Global) -> Result<(Id, Option<Type>)> {
        let data = &self.module.globals[function];
        let space = data.space;
        let pointee = data.value_type;
        // Clang stores a block's function in its literal, but always calls it directly.
        let is_block = data.name.windows(13).any(|window| window == b"_block_invoke");
        if is_block && !self.options.extensions.enables("SPV_INTEL_function_pointers") {
            self.dialect.functions.has_null_block_function = true;
            self.dialect.functions.check_blocks_are_called_directly()?;
            let ty = self.pointer_to(space, Type::I8)?;
            return Ok((self.builder.constant_null(ty), None));
        }
        let Callee { id, signature } = self.callee(function)?;
        let class = self.storage_class(self.code_space(space))?;
        let own = self.builder.type_pointer(class, signature.ty);
        let pointer = self.builder.constant_function_pointer_intel(own, id);
        if self.code_space(space) != space {
            return Ok((self.reinterpret(Site::Initializer, pointer, space, pointee)?, Some(pointee)));
        }
        let ty = self.pointer_to(space, pointee)?;
        let pointer = if ty == own { pointer } else { self.operation(Site::Initializer, ty, Opcode::Bitcast, pointer) };
        Ok((pointer, Some(pointee)))
    }

    /// An instruction such as `OpEnqueueKernel`, which names a function.
    pub(super) fn with_function_operands(
        &mut self,
        body: &Body,
        inst: Inst,
        opcode: Opcode,
        args: &[Value],
    ) -> Result<()> {
        let mut operands = Vec::with_capacity(args.len());
        let specs = opcode.info().map_or(&[][..], |info| info.operands());
        for (position, &arg) in args.iter().enumerate() {
            let is_literal = specs.get(position).is_some_and(|spec| spec.kind == OperandKind::LiteralInteger);
            if let Some(literal) = self.module.as_bits(arg).filter(|_| is_literal) {
                operands.push(literal as u32);
                continue;
            }
            let function = self.as_function(arg);
            let id = match function.map(|function| (function, self.module.globals[function].function())) {
                Some((function, Some(data))) if data.is_entry_point() && data.has_body => self.entry_point_id(function),
                Some((function, _)) => self.callee(function)?.id,
                None => self.operand(body, arg)?,
            };
            self.builder.note_use(id);
            operands.push(id.word());
        }
        self.define(body, inst, opcode, &operands[..])
    }
}
