//! Finds the handles that the input spells as bare pointers (LLVM 15 and 16) or as `i32` (samplers, before LLVM 4).
//!
//! Values that flow into one another form a class, by union-find: through calls, returns, phis, selects and allocas.
//! Kernel metadata and the names of functions then say which classes are handles.
//!
//! Needs: nothing.
//! Leaves: such values have handle types, with a cast wherever one meets an instruction that needs the old type.
//!
//! ```text
//! kernel @k(ptr addrspace(1) %image)        =>   kernel @k(target("spirv.Image", ...) %image)
//!   get_image_width(image2d_t: %image)
//! ```

use llspv_spirv::Op as Opcode;

use super::table::Family;
use super::{family_of, signature};
use crate::error::Result;
use crate::ir::{
    Body, CastOp, ConstKind, Context, Cursor, Entity, Expr, Global, Handle, Image, Inst, Metadata, Module, Op,
    Permission, Rewrite, SideTable, Type, TypeKind, UnionFind, Value, rewrite,
};
use crate::program::Program;

pub fn infer_handles(program: &mut Program<'_>) -> Result<()> {
    let module = &mut program.module;
    let mut seeds = SideTable::<Global, Vec<Seed>>::default();
    for function in module.globals.keys() {
        let found = seeds_of(module, function);
        if !found.is_empty() {
            seeds[function] = found;
        }
    }
    if seeds.is_empty() {
        return Ok(());
    }
    program.load_all()?;
    let Program { module, bodies, .. } = program;
    let mut classes = Classes::default();
    for function in module.globals.keys().filter(|&it| module.globals[it].function().is_some()) {
        classes.add_function(module, function, bodies[function].as_deref());
    }
    let mut facts = Vec::new();
    for function in module.globals.keys() {
        if let Some(first) = classes.signatures[function] {
            facts.extend(seeds[function].iter().map(|seed| (first + seed.position, *seed)));
        }
        bodies[function].iter().for_each(|body| classes.connect(module, body, &seeds, &mut facts));
    }
    facts.sort_by_key(|fact| fact.1.is_guess);
    for (node, seed) in facts {
        classes.assign(node, seed.ty);
    }
    for body in module.globals.keys().filter_map(|function| bodies[function].as_deref()) {
        classes.assign_sampled_images(module.context(), body);
    }
    for function in module.globals.keys() {
        classes.retype_signature(module, function);
    }
    for function in module.globals.keys() {
        if let Some(body) = bodies[function].as_deref_mut() {
            classes.retype_body(module.context(), body, &seeds)?;
        }
    }
    Ok(())
}

/// A place in a function's signature that holds a handle under another type.
#[derive(Clone, Copy)]
struct Seed {
    /// 0 is the result, and the parameters follow.
    position: usize,
    ty: Type,
    /// A mangled name may leave out whether an image or a pipe is read or written, so other seeds go first.
    is_guess: bool,
}

fn seeds_of(module: &mut Module, function: Global) -> Vec<Seed> {
    let Some((result, params)) = module.types.signature(module.globals[function].value_type) else { return Vec::new() };
    let may_hide = |ty: Type| ty == Type::I32 || module.types.is_pointer(ty);
    if !may_hide(result) && !params.iter().any(|&param| may_hide(param)) {
        return Vec::new();
    }
    let declared = [&[result], params].concat();
    let mut seeds = Vec::new();
    let mut add = |module: &mut Module, position: usize, handle: Handle, is_guess| match declared.get(position) {
        Some(&old) if module.types.is_pointer(old) || old == Type::I32 && handle == Handle::Sampler => {
            seeds.push(Seed { position, ty: module.types.intern(TypeKind::Handle(handle)), is_guess });
        }
        _ => {}
    };
    let lists = ArgumentLists::of(module, function);
    for (param, &ty) in declared[1..].iter().enumerate() {
        if (ty == Type::I32 || module.types.is_pointer(ty))
            && let Some(handle) = kernel_argument(module, &lists, param)
        {
            add(module, param + 1, handle, false);
        }
    }
    let name = &module.globals[function].name;
    let may_be_builtin = name.starts_with(b"__") || module.types.is_pointer(result);
    if name.starts_with(b"_Z") && name.windows(4).any(|part| part == b"ocl_" || part == b"irv_") {
        let signature = signature(name, &mut module.types).unwrap_or_default();
        // What comes before the named parameters is `this`, or the address of the result.
        let first = declared.len().saturating_sub(signature.params.len()).max(1);
        let named = signature.result.map(|result| (0, result)).into_iter().chain((first..).zip(signature.params));
        for (position, param) in named {
            param
                .value()
                .and_then(|ty| module.types.handle(ty))
                .into_iter()
                .for_each(|it| add(module, position, it, true));
        }
    }
    if may_be_builtin && let Some(family) = family_of(module, function) {
        let writes = ["write", "_wo"].iter().any(|word| module.globals[function].display_name().contains(word));
        for (position, handle) in unnamed_handles(family, if writes { Permission::Write } else { Permission::Read }) {
            add(module, position, handle, true);
        }
    }
    seeds
}

/// A kernel's metadata, with a string for each parameter.
struct ArgumentLists {
    base_types: Option<Metadata>,
    types: Option<Metadata>,
    accesses: Option<Metadata>,
    qualifiers: Option<Metadata>,
}

impl ArgumentLists {
    fn of(module: &Module, kernel: Global) -> Self {
        Self {
            base_types: module.attachment(kernel, "kernel_arg_base_type"),
            types: module.attachment(kernel, "kernel_arg_type"),
            accesses: module.attachment(kernel, "kernel_arg_access_qual"),
            qualifiers: module.attachment(kernel, "kernel_arg_type_qual"),
        }
    }
}

/// The handle that a kernel's metadata says that a parameter is.
fn kernel_argument(module: &mut Module, lists: &ArgumentLists, param: usize) -> Option<Handle> {
    let text = |list: Option<Metadata>| module.metadata.string(module.metadata.operand(list?, param)?);
    let name = text(lists.base_types).or_else(|| text(lists.types))?;
    let permission = || match text(lists.accesses) {
        Some(b"write_only") => Permission::Write,
        Some(b"read_write") => Permission::ReadWrite,
        _ => Permission::Read,
    };
    if text(lists.qualifiers).is_some_and(|qualifiers| qualifiers.windows(4).any(|word| word == b"pipe")) {
        return Some(Handle::Pipe(permission()));
    }
    let name = name.ends_with(b"_t").then(|| String::from_utf8_lossy(name).into_owned())?;
    let permission = permission();
    Some(match Handle::from_opencl_name(&name, &mut module.types)? {
        Handle::Image(image) => Handle::Image(Image { permission, ..image }),
        handle => handle,
    })
}

/// The handles in a builtin's signature that no mangled name gives: results, and those of unmangled builtins.
fn unnamed_handles(family: Family, pipe: Permission) -> Vec<(usize, Handle)> {
    use Opcode as O;
    let pipe = (1, Handle::Pipe(pipe));
    let opcode = match family {
        Family::Instruction(opcode) | Family::Scoped(_, opcode) => opcode,
        Family::Spirv(opcode @ (O::GroupAsyncCopy | O::CreateUserEvent | O::GetDefaultQueue), _) => opcode,
        Family::AsyncCopy => O::GroupAsyncCopy,
        Family::Sampler | Family::Spirv(O::ConstantSampler, _) => return vec![(0, Handle::Sampler)],
        Family::Enqueue { .. } => return vec![(1, Handle::Queue)],
        _ => return Vec::new(),
    };
    match opcode {
        O::GroupAsyncCopy => vec![(0, Handle::Event)],
        O::CreateUserEvent => vec![(0, Handle::DeviceEvent)],
        O::GetDefaultQueue => vec![(0, Handle::Queue)],
        O::ReadPipe | O::WritePipe | O::GetNumPipePackets | O::GetMaxPipePackets => vec![pipe],
        O::ReadPipeBlockingINTEL | O::WritePipeBlockingINTEL => vec![pipe],
        O::ReserveReadPipePackets | O::ReserveWritePipePackets => vec![(0, Handle::ReserveId), pipe],
        O::GroupReserveReadPipePackets | O::GroupReserveWritePipePackets => vec![(0, Handle::ReserveId), pipe],
        O::ReservedReadPipe | O::ReservedWritePipe | O::CommitReadPipe | O::CommitWritePipe => {
            vec![pipe, (2, Handle::ReserveId)]
        }
        O::GroupCommitReadPipe | O::GroupCommitWritePipe => vec![pipe, (2, Handle::ReserveId)],
        _ => Vec::new(),
    }
}

/// Each instruction has two nodes: its value, and what an alloca holds or a comparison compares.
#[derive(Default)]
struct Classes {
    sets: UnionFind,
    /// The handle type of each root that has one.
    handles: Vec<Option<Type>>,
    /// The first node of each function's result and parameters. A builtin has none: each call stands alone.
    signatures: SideTable<Global, Option<usize>>,
    /// The first node of each body.
    bodies: SideTable<Global, usize>,
    /// The functions' types as the input has them.
    declared: SideTable<Global, Option<Type>>,
}

/// Where an operand flows to.
#[derive(Clone, Copy)]
enum Flow {
    Into(usize),
    /// A builtin takes it with whatever type it gets.
    Builtin,
    /// It is used as the pointer or integer that it was.
    Nowhere,
}

impl Classes {
    fn add_nodes(&mut self, count: usize) -> usize {
        let first = self.sets.add(count);
        self.handles.resize(first + count, None);
        first
    }

    fn add_function(&mut self, module: &Module, function: Global, body: Option<&Body>) {
        let ty = module.globals[function].value_type;
        self.declared[function] = Some(ty);
        if family_of(module, function).is_none() && !module.globals[function].name.starts_with(b"llvm.") {
            let params = module.types.signature(ty).map_or(0, |signature| signature.1.len());
            self.signatures[function] = Some(self.add_nodes(1 + params));
        }
        self.bodies[function] = self.add_nodes(body.map_or(0, |body| 2 * body.insts.len()));
    }

    fn assign(&mut self, node: usize, ty: Type) {
        let root = self.sets.root(node);
        self.handles[root].get_or_insert(ty);
    }

    fn handle(&self, node: usize) -> Option<Type> {
        let root = self.sets.root(node);
        self.handles[root]
    }

    fn node(&self, body: &Body, inst: Inst) -> usize {
        self.bodies[body.function] + 2 * inst.index()
    }

    /// The node of what `pointer` holds, if it is an alloca of `ty`, or one cast to the generic address space.
    fn contents(&self, body: &Body, mut pointer: Value, ty: Type) -> Option<usize> {
        if let Some(Op::Cast { op: CastOp::AddrSpace, value, .. }) = body.op_of(pointer) {
            pointer = value;
        }
        let is_slot = matches!(body.op_of(pointer)?, Op::Alloca { allocated, .. } if allocated == ty);
        is_slot.then_some(self.node(body, pointer.as_inst()?) + 1)
    }

    /// The first node of the function that a call names, if the call has that function's type.
    fn callee(&self, module: &Module, body: &Body, inst: Inst) -> Option<(usize, usize)> {
        let Op::Call { callee, args, .. } = body.insts[inst].op else { return None };
        let function = module.as_global(callee)?;
        let (result, params) = module.types.signature(self.declared[function]?)?;
        let args = body.pools.values[args].iter().map(|&arg| body.type_of(module, arg));
        let suits = result == body.insts[inst].ty && args.take(params.len()).eq(params.iter().copied());
        Some((self.signatures[function].filter(|_| suits)?, params.len()))
    }

    /// Where each operand of an instruction flows to, in order.
    fn flows(&self, module: &Module, body: &Body, inst: Inst) -> Vec<(Value, Flow)> {
        let (op, own) = (body.insts[inst].op, Flow::Into(self.node(body, inst)));
        let into = |node: Option<usize>| node.map_or(Flow::Nowhere, Flow::Into);
        let callee = self.callee(module, body, inst);
        let calls_builtin = matches!(op, Op::Call { callee, .. }
            if module.as_global(callee).is_some_and(|function| family_of(module, function).is_some()));
        let mut flows = Vec::new();
        op.for_each_operand(&body.pools, |operand| {
            let flow = match (op, flows.len()) {
                (Op::Phi(_) | Op::Freeze(_) | Op::Cast { op: CastOp::AddrSpace, .. }, _) | (Op::Select { .. }, 1..) => {
                    own
                }
                (Op::ICmp { .. }, _) => Flow::Into(self.node(body, inst) + 1),
                (Op::Return(_), _) => into(self.signatures[body.function]),
                (Op::Store { pointer, .. }, 0) => into(self.contents(body, pointer, body.type_of(module, operand))),
                (Op::Call { .. }, 1..) if calls_builtin => Flow::Builtin,
                (Op::Call { .. }, position @ 1..) => {
                    into(callee.filter(|it| position <= it.1).map(|it| it.0 + position))
                }
                _ => Flow::Nowhere,
            };
            flows.push((operand, flow));
        });
        flows
    }

    fn connect(
        &mut self,
        module: &Module,
        body: &Body,
        seeds: &SideTable<Global, Vec<Seed>>,
        facts: &mut Vec<(usize, Seed)>,
    ) {
        for (number, &param) in body.params.iter().enumerate() {
            self.signatures[body.function]
                .into_iter()
                .for_each(|it| self.sets.unite(it + 1 + number, self.node(body, param)));
        }
        for inst in body.all_insts() {
            let (op, own, flows) = (body.insts[inst].op, self.node(body, inst), self.flows(module, body, inst));
            for &(operand, flow) in &flows {
                if let (Some(operand), Flow::Into(node)) = (operand.as_inst(), flow) {
                    self.sets.unite(self.node(body, operand), node);
                }
            }
            let source = match op {
                Op::Load { pointer, .. } => self.contents(body, pointer, body.insts[inst].ty),
                _ => self.callee(module, body, inst).map(|callee| callee.0),
            };
            if let Some(source) = source {
                self.sets.unite(source, own);
            }
            let Some(builtin) = builtin_called(module, op) else { continue };
            for seed in &seeds[builtin] {
                let value =
                    if seed.position == 0 { Some(inst.into()) } else { flows.get(seed.position).map(|it| it.0) };
                let may_hide = |&value: &Value| module.types.is_scalar(body.type_of(module, value));
                facts.extend(value.filter(may_hide).and_then(Value::as_inst).map(|it| (self.node(body, it), *seed)));
            }
        }
    }

    /// The type of `__spirv_SampledImage` follows from that of its image.
    fn assign_sampled_images(&mut self, module: &mut Context, body: &Body) {
        for inst in body.all_insts().filter(|&inst| module.types.is_pointer(body.insts[inst].ty)).collect::<Vec<_>>() {
            let op = body.insts[inst].op;
            if let Op::Call { args, .. } = op
                && let Some(Family::Spirv(Opcode::SampledImage, _)) =
                    builtin_called(module, op).and_then(|it| family_of(module, it))
                && let Some(image) = body.pools.values[args].first().and_then(|image| image.as_inst())
                && let Some(Handle::Image(image)) =
                    module.types.handle(self.handle(self.node(body, image)).unwrap_or(body.insts[image].ty))
            {
                let root = self.sets.root(self.node(body, inst));
                self.handles[root] = Some(module.types_mut().intern(TypeKind::Handle(Handle::SampledImage(image))));
            }
        }
    }

    fn retype_signature(&mut self, module: &mut Module, function: Global) {
        let (Some(first), TypeKind::Function { result, params, variadic }) =
            (self.signatures[function], module.types.kind(module.globals[function].value_type))
        else {
            return;
        };
        let declared = [&[result], module.types.list(params)].concat();
        let types: Vec<_> = (first..).zip(declared).map(|(node, old)| self.handle(node).unwrap_or(old)).collect();
        module.globals[function].value_type = module.types.function(types[0], &types[1..], variadic);
    }

    fn retype_body(
        &mut self,
        module: &mut Context,
        body: &mut Body,
        seeds: &SideTable<Global, Vec<Seed>>,
    ) -> Result<()> {
        // All is planned first, because the flows follow from the old types.
        let mut plans = SideTable::<Inst, Plan>::default();
        for inst in body.params.iter().copied().chain(body.all_insts()) {
            let (op, node) = (body.insts[inst].op, self.node(body, inst));
            let mut operands = Vec::new();
            for (operand, flow) in self.flows(module, body, inst) {
                operands.push(match flow {
                    Flow::Into(node) => self.handle(node),
                    // A constant is in no class, so only the builtin's name says what it is.
                    Flow::Builtin if module.is_undefined(operand) => {
                        let mut named = builtin_called(module, op).into_iter().flat_map(|builtin| &seeds[builtin]);
                        named.find(|seed| seed.position == operands.len()).map(|seed| seed.ty)
                    }
                    Flow::Builtin => None,
                    Flow::Nowhere => Some(body.type_of(module, operand)),
                });
            }
            let adopts = match op {
                Op::Call { .. } => builtin_called(module, op).is_some() || self.callee(module, body, inst).is_some(),
                Op::Load { pointer, .. } => self.contents(body, pointer, body.insts[inst].ty).is_some(),
                _ => matches!(
                    op,
                    Op::Param(_)
                        | Op::Phi(_)
                        | Op::Select { .. }
                        | Op::Freeze(_)
                        | Op::Cast { op: CastOp::AddrSpace, .. }
                ),
            };
            plans[inst] = Plan { value: self.handle(node), contents: self.handle(node + 1), adopts, operands };
        }
        for inst in body.insts.keys() {
            if let Plan { value: Some(ty), adopts: true, .. } = plans[inst] {
                body.insts[inst].ty = ty;
                body.features |= module.types.features(ty);
            }
        }
        rewrite(module, body, |cursor, inst| Ok(plans[inst].apply(cursor, inst)))
    }
}

fn builtin_called(module: &Module, op: Op) -> Option<Global> {
    let Op::Call { callee, .. } = op else { return None };
    module.as_global(callee).filter(|&function| family_of(module, function).is_some())
}

/// How one instruction changes.
#[derive(Clone, Default)]
struct Plan {
    /// The handle that its value is.
    value: Option<Type>,
    /// The handle that it holds, if it is an alloca.
    contents: Option<Type>,
    /// Whether it can give the handle itself. If not, a cast follows it.
    adopts: bool,
    /// The type that each operand must have, if any.
    operands: Vec<Option<Type>>,
}

impl Plan {
    fn apply(&self, cursor: &mut Cursor<'_>, inst: Inst) -> Rewrite {
        let (mut op, mut operands) = (cursor.inst(inst).op, Vec::new());
        op.for_each_operand(&cursor.body.pools, |operand| operands.push(operand));
        for (operand, wanted) in operands.iter_mut().zip(&self.operands) {
            match (operand.as_const(), wanted.filter(|&wanted| wanted != cursor.type_of(*operand))) {
                (Some(constant), Some(ty)) if cursor.module.constants.is_undefined(constant) => {
                    *operand = cursor.undef(ty)
                }
                (Some(value), Some(ty)) => {
                    let cast = ConstKind::Expr(Expr::Cast { op: CastOp::Bitcast, value });
                    *operand = cursor.module.intern(ty, cast).into();
                }
                // A phi's operand that is yet to be visited gets its cast where it is defined.
                (None, Some(ty)) if !matches!(op, Op::Phi(_)) => *operand = respelled(cursor, *operand, ty),
                _ => {}
            }
        }
        let mut replacements = operands.into_iter();
        op.map_operands(&mut cursor.body.pools, |old| replacements.next().unwrap_or(old));
        if let (Op::Alloca { allocated, align, .. }, Some(ty)) = (&mut op, self.contents) {
            (*allocated, *align) = (ty, cursor.module.types.align(ty).max(*align));
        }
        cursor.set_op(inst, op);
        match (self.value, op) {
            (Some(_), Op::Cast { op: CastOp::AddrSpace, value, .. }) => Rewrite::Replace(value),
            (Some(ty), _) if !self.adopts => {
                let old = cursor.push(op, cursor.inst(inst).ty);
                Rewrite::Replace(cursor.bitcast(old, ty))
            }
            _ => Rewrite::Keep,
        }
    }
}

/// A handle as the pointer or the integer that stood for it, or the reverse.
fn respelled(cursor: &mut Cursor<'_>, value: Value, ty: Type) -> Value {
    match cursor.module.types.int_bits(ty) {
        Some(_) => cursor.cast(CastOp::PtrToInt, value, ty),
        None => cursor.bitcast(value, ty),
    }
}
