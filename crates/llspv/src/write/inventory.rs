//! Finds what a module uses of its tables, and refuses what cannot be written.
//!
//! The parts of a type or a constant come before it, so one sweep from the end finds them all, and the table's own order
//! has no forward reference.

use rustc_hash::FxHashMap;

use crate::error::{Error, Result};
use crate::ir::{
    Attachment, Attributes, Body, Const, ConstKind, Entity, Expr, FieldValue, Global, GlobalKind, Inst, List, Metadata,
    Module, Node, Op, SideTable, Type, TypeKind, UNDEFINED_LANE, Value, print,
};
use crate::program::Program;

#[derive(Default)]
pub struct Inventory {
    pub types: SideTable<Type, bool>,
    pub constants: SideTable<Const, bool>,
    /// A declaration that nothing refers to is left out.
    pub globals: SideTable<Global, bool>,
    pub attributes: SideTable<Attributes, bool>,
    /// In the order that they were met.
    pub nodes: Vec<Metadata>,
    /// The constant that LLVM has for each mask of a shuffle.
    masks: FxHashMap<Box<[u32]>, Const>,
    /// The function type of each call that does not have its callee's.
    signatures: FxHashMap<(Global, Inst), Type>,
    /// Inline assembly, with each type that it is called at.
    pub assemblies: Vec<(Const, Type)>,
    is_listed: SideTable<Metadata, bool>,
}

impl Inventory {
    pub fn of(program: &mut Program<'_>) -> Result<Self> {
        let mut inventory = Self::default();
        let Program { module, bodies, .. } = program;
        inventory.constants.reset(module.constants.len());
        inventory.is_listed.reset(module.metadata.nodes.len());
        inventory.types[Type::I32] = true;
        inventory.add_roots(module);
        for global in module.globals.keys() {
            if let Some(body) = bodies[global].as_deref() {
                inventory.add_body(module, body).map_err(|error| error.placed_in(module, body))?;
            }
        }
        inventory.add_parts_of_nodes(module);
        inventory.add_parts_of_constants(module)?;
        inventory.add_types_of_globals(module)?;
        inventory.add_parts_of_types(module)?;
        Ok(inventory)
    }

    pub fn mask(&self, lanes: &[u32]) -> Const {
        self.masks[lanes]
    }

    /// The function type that a call is made at.
    pub fn signature(&self, module: &Module, body: &Body, call: Inst) -> Type {
        match (self.signatures.get(&(body.function, call)), body.named_callee(module, call)) {
            (Some(&own), _) => own,
            (None, callee) => module.globals[callee.unwrap_or(body.function)].value_type,
        }
    }

    fn add_roots(&mut self, module: &Module) {
        for &(_, operands) in &module.metadata.named {
            module.metadata.operands[operands].iter().flatten().for_each(|&node| self.add_node(node));
        }
        for (global, data) in module.globals.iter() {
            // The text numbers the globals that have no name, and may skip no number.
            self.globals[global] = !data.is_declaration() || data.name.is_empty() || !data.attachments.is_empty();
            data.attachments.iter().for_each(|attachment| self.add_node(attachment.node));
            if let Some(value) = data.value() {
                self.constants[value] = true;
            }
        }
    }

    fn add_node(&mut self, node: Metadata) {
        if !std::mem::replace(&mut self.is_listed[node], true) {
            self.nodes.push(node);
        }
    }

    fn add_body(&mut self, module: &mut Module, body: &Body) -> Result<()> {
        let has_nodes = !body.source.locations.is_empty() || !body.source.attachments.is_empty();
        for inst in body.all_insts() {
            self.add_instruction(module, body, inst).map_err(|error| error.at_inst(body.insts[inst].origin))?;
            if !has_nodes {
                continue;
            }
            if let Some(location) = body.source.locations[body.insts[inst].origin] {
                self.add_node(location.scope);
            }
            attachments(body, inst).for_each(|attachment| self.add_node(attachment.node));
        }
        Ok(())
    }

    fn add_instruction(&mut self, module: &mut Module, body: &Body, inst: Inst) -> Result<()> {
        let op = body.insts[inst].op;
        self.types[body.insts[inst].ty] = true;
        match op {
            Op::Call { callee, args, attributes, .. } => {
                self.attributes[attributes] = true;
                self.add_call(module, body, inst, callee, args);
                return Ok(());
            }
            Op::Alloca { allocated: ty, .. } | Op::Gep { source: ty, .. } => self.types[ty] = true,
            Op::Switch { cases, .. } => body.pools.edges[cases].iter().for_each(|case| self.add_value(case.value)),
            Op::Shuffle { mask, .. } => {
                let lanes = &body.pools.numbers[mask];
                if !self.masks.contains_key(lanes) {
                    let mask = mask_constant(module, lanes);
                    self.masks.insert(lanes.into(), mask);
                    self.constants[mask] = true;
                }
            }
            Op::Foreign { what, .. } => return Err(cannot_write(format_args!("`{}`", what.keyword()))),
            _ => {}
        }
        op.for_each_operand(&body.pools, |operand| self.add_value(operand));
        Ok(())
    }

    #[inline]
    fn add_value(&mut self, value: Value) {
        if let Some(constant) = value.as_const() {
            self.constants[constant] = true;
        }
    }

    fn add_call(&mut self, module: &mut Module, body: &Body, call: Inst, callee: Value, args: List<Value>) {
        let args = &body.pools.values[args];
        for &arg in args {
            match metadata_argument(module, arg) {
                Some(node) => self.add_node(node),
                None => self.add_value(arg),
            }
        }
        let is_exact = body.exact_callee(module, call).is_some_and(|callee| {
            let kind = module.types.kind(module.globals[callee].value_type);
            matches!(kind, TypeKind::Function { params, variadic, .. } if variadic || params.len() == args.len())
        });
        if is_exact {
            return self.add_value(callee);
        }
        let params: Vec<Type> = args.iter().map(|&arg| body.type_of(module, arg)).collect();
        let signature = module.types.function(body.insts[call].ty, &params, false);
        self.signatures.insert((body.function, call), signature);
        self.types[signature] = true;
        match callee.as_const().filter(|&callee| module.as_assembly(callee.into()).is_some()) {
            Some(assembly) => {
                self.types[module.constants.ty(assembly)] = true;
                self.assemblies.push((assembly, signature));
            }
            None => self.add_value(callee),
        }
    }

    fn add_parts_of_nodes(&mut self, module: &Module) {
        let metadata = &module.metadata;
        let mut next = 0;
        while let Some(&node) = self.nodes.get(next) {
            match metadata.nodes[node] {
                Node::Const(constant) => self.constants[constant] = true,
                Node::Tuple(parts) => metadata.operands[parts].iter().flatten().for_each(|&part| self.add_node(part)),
                Node::Debug { fields, .. } => {
                    for field in &metadata.fields[fields] {
                        if let FieldValue::Node(part) = field.1 {
                            self.add_node(part);
                        }
                    }
                }
                Node::String(_) | Node::Skipped => {}
            }
            next += 1;
        }
    }

    fn add_parts_of_constants(&mut self, module: &Module) -> Result<()> {
        for constant in (0..module.constants.len()).rev().map(Const::new) {
            if !self.constants[constant] {
                continue;
            }
            let kind = module.constants.kind(constant);
            match kind {
                ConstKind::Global(global) => self.globals[global] = true,
                ConstKind::Expr(Expr::Gep { source, .. }) => self.types[source] = true,
                ConstKind::Foreign(_) | ConstKind::Metadata(_) => {
                    return Err(cannot_write(format_args!("the constant `{}`", print::constant(module, constant))));
                }
                _ => {}
            }
            self.types[module.constants.ty(constant)] = true;
            module.constants.for_each_part(kind, |part| self.constants[part] = true);
        }
        Ok(())
    }

    fn add_types_of_globals(&mut self, module: &Module) -> Result<()> {
        for (global, data) in module.globals.iter().filter(|&(global, _)| self.globals[global]) {
            self.types[data.value_type] = true;
            match &data.kind {
                GlobalKind::Function(function) => self.attributes[function.attributes] = true,
                GlobalKind::Variable(variable) => self.attributes[variable.attributes] = true,
                GlobalKind::Alias(_) => {}
                GlobalKind::IFunc => return Err(cannot_write("an `ifunc`").in_global(global).placed_among(module)),
            }
        }
        for (_, list) in module.attributes.iter().filter(|&(id, _)| self.attributes[id]) {
            for ty in list.params.iter().flat_map(|set| [set.pointee, set.element_type]).flatten() {
                self.types[ty] = true;
            }
        }
        Ok(())
    }

    fn add_parts_of_types(&mut self, module: &Module) -> Result<()> {
        let types = &module.types;
        for ty in types.all().rev() {
            if !self.types[ty] {
                continue;
            }
            let mut add = |parts: &[Type]| parts.iter().for_each(|&part| self.types[part] = true);
            match types.kind(ty) {
                TypeKind::Vector { element, .. } | TypeKind::Array { element, .. } => add(&[element]),
                TypeKind::Struct { fields, .. } => add(types.list(fields)),
                TypeKind::Function { result, params, .. } => {
                    add(&[result]);
                    add(types.list(params));
                }
                TypeKind::Handle(handle) => add(&handle.to_target(types).1),
                TypeKind::Unsupported(_) => {
                    return Err(cannot_write(format_args!("the type `{}`", print::ty(module, ty))));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

fn mask_constant(module: &mut Module, lanes: &[u32]) -> Const {
    let Module { types, constants, .. } = module;
    let lane = |&lane: &u32| match lane {
        UNDEFINED_LANE => constants.poison(types, Type::I32),
        _ => constants.bits(types, Type::I32, lane.into()),
    };
    let lanes: Vec<Const> = lanes.iter().map(lane).collect();
    let ty = types.vector(Type::I32, lanes.len() as u32);
    constants.aggregate(types, ty, &lanes)
}

/// The node that an argument of type `metadata` is.
pub fn metadata_argument(module: &Module, arg: Value) -> Option<Metadata> {
    match module.constants.kind(arg.as_const()?) {
        ConstKind::Metadata(node) => Some(node),
        _ => None,
    }
}

/// What is attached to an instruction: its own metadata, or that of the one whose value it has taken over.
pub fn attachments(body: &Body, inst: Inst) -> impl Iterator<Item = Attachment> {
    let origin = body.insts[inst].origin;
    let mut all = &body.source.attachments[..];
    if !all.is_empty() && body.resolve(origin.into()) != inst.into() {
        all = &[];
    }
    let from_first = &all[all.partition_point(|entry| entry.0 < origin)..];
    from_first.iter().take_while(move |entry| entry.0 == origin).map(|entry| entry.1)
}

/// Whether a tuple must be written `distinct`, as those that name a loop or a scope by themselves must.
pub fn names_itself(module: &Module, tuple: Metadata) -> bool {
    module.metadata.operand(tuple, 0) == Some(tuple)
}

#[cold]
fn cannot_write(what: impl std::fmt::Display) -> Error {
    Error::unsupported(format!("{what} cannot be written as LLVM IR"))
}

/// For an operation or a node that the steps before were to remove.
#[cold]
pub fn unprepared() -> Error {
    Error::internal("the IR has something that LLVM lacks")
}
