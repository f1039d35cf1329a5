//! Gives every flat pointer the space that was found, and casts it where it meets a wider one.

use rustc_hash::FxHashMap;

use super::constants::{self, Mapping};
use super::flow::{Solution, is_overloaded, stored_operands};
use crate::error::Result;
use crate::ir::{
    AddressSpace, Align, Attribute, Block, Body, CastOp, Context, Cursor, Edge, Global, GlobalData, GlobalKind, Inst,
    List, Module, Node, Op, Rewrite, SideTable, Type, TypeKind, Value, rewrite,
};
use crate::program::Program;

pub fn apply(program: &mut Program<'_>, solution: &Solution) -> Result<()> {
    let definitions = program.definitions();
    let module = &mut program.module;
    let mapping = Mapping::new(module, solution);
    let mut retyper = Retyper {
        solution,
        mapping,
        is_host_code: program.is_host_code,
        overloads: FxHashMap::default(),
        flat_arguments: FxHashMap::default(),
    };
    module.globals.keys().for_each(|global| retyper.global(module, global));
    for node in module.metadata.nodes.keys() {
        if let Node::Const(constant) = &mut module.metadata.nodes[node] {
            *constant = retyper.mapping.constant(*constant);
        }
    }
    for function in definitions {
        if let Some(body) = &mut program.bodies[function] {
            retyper.body(module.context(), body)?;
        }
    }
    Ok(())
}

struct Retyper<'a> {
    solution: &'a Solution,
    mapping: Mapping,
    is_host_code: bool,
    /// The declaration of an intrinsic or a builtin for each type that it is now called with.
    overloads: FxHashMap<(Global, Type), Global>,
    /// For each call through a pointer in the current body, which of its arguments were flat.
    flat_arguments: FxHashMap<List<Value>, Vec<usize>>,
}

impl Retyper<'_> {
    /// The new type of a value that, if it is a flat pointer, is in `space`.
    fn ty(&mut self, module: &mut Context, ty: Type, space: AddressSpace) -> Type {
        if ty == Type::PTR { module.types_mut().pointer(space) } else { self.mapping.ty(module, ty) }
    }

    fn global(&mut self, module: &mut Module, global: Global) {
        let old_type = module.globals[global].value_type;
        module.globals[global].value_type = match module.types.kind(old_type) {
            TypeKind::Function { .. } if is_overloaded(module, global) => old_type,
            TypeKind::Function { result, params, variadic } => {
                let result = self.ty(module.context(), result, self.solution.of_result(global));
                let mut params = module.types.list(params).to_vec();
                for (index, param) in params.iter_mut().enumerate() {
                    *param = self.ty(module.context(), *param, self.solution.of_param(global, index));
                }
                module.types.function(result, &params, variadic)
            }
            _ => self.mapping.ty(module.context(), old_type),
        };
        if let Some(old) = module.globals[global].variable().and_then(|variable| variable.initializer) {
            let new = self.mapping.stored_constant(module, old);
            if let GlobalKind::Variable(variable) = &mut module.globals[global].kind {
                variable.initializer = Some(new);
            }
        }
    }

    fn body(&mut self, module: &mut Context, body: &mut Body) -> Result<()> {
        // Which operands were flat pointers is known only before they are retyped.
        let mut stores_pointer = SideTable::<Inst, bool>::default();
        self.flat_arguments.clear();
        let insts: Vec<Inst> = body.params.iter().copied().chain(body.all_insts()).collect();
        for &inst in &insts {
            let stored = stored_operands(body.insts[inst].op);
            stores_pointer[inst] = stored.iter().any(|&value| body.type_of(module, value) == Type::PTR);
            if let Op::Call { callee, args, .. } = body.insts[inst].op
                && module.as_global(callee).is_none_or(|global| module.globals[global].function().is_none())
            {
                let flat = (0..args.len()).filter(|&at| body.type_of(module, body.pools.values[args][at]) == Type::PTR);
                self.flat_arguments.insert(args, flat.collect());
            }
        }
        let renew =
            |mapping: &Mapping, value: Value| value.as_const().map_or(value, |old| mapping.constant(old).into());
        let mut phi_edges = SideTable::<Block, Vec<(Inst, List<Edge>)>>::default();
        for &inst in &insts {
            let data = &mut body.insts[inst];
            data.ty = self.ty(module, data.ty, self.solution.of_inst(body.function, inst));
            data.op.map_operands(&mut body.pools, |value| renew(&self.mapping, value));
            if let (Op::Phi(incoming), true) = (data.op, module.types.is_pointer(data.ty)) {
                for (at, edge) in body.pools.edges[incoming].iter().enumerate() {
                    phi_edges[edge.block].push((inst, incoming.skip(at)));
                }
            }
        }
        for record in &mut body.source.debug_records {
            record.value = record.value.map(|value| renew(&self.mapping, value));
        }
        let rewritten = rewrite(module, body, |ir, inst| {
            if ir.inst(inst).op.is_terminator() {
                for (phi, edges) in std::mem::take(&mut phi_edges[ir.block()]) {
                    let value = ir.body.resolve(ir.body.pools.edges[edges][0].value);
                    ir.body.pools.edges[edges][0].value = cast(ir, value, ir.inst(phi).ty);
                }
            }
            Ok(self.cast_operands(ir, inst, stores_pointer[inst]))
        });
        for inst in insts {
            body.features |= body.features_of(module, &body.insts[inst].op, body.insts[inst].ty);
        }
        rewritten
    }

    fn cast_operands(&mut self, ir: &mut Cursor<'_>, inst: Inst, stores_pointer: bool) -> Rewrite {
        let mut op = ir.inst(inst).op;
        let ty = ir.inst(inst).ty;
        let (operands, wanted) = match &mut op {
            // Only the target knows whether private memory can pass for another kind.
            Op::Cast { op: CastOp::AddrSpace, value, .. } if self.leaves_private_memory(ir, *value, ty) => {
                return Rewrite::Keep;
            }
            Op::Cast { op: CastOp::AddrSpace, value, .. } => return Rewrite::Replace(cast(ir, *value, ty)),
            Op::Call { callee, args, .. } => {
                *callee = self.cast_arguments(ir, *callee, *args, ty);
                (Vec::new(), ty)
            }
            Op::Select { then, otherwise, .. } => (vec![then, otherwise], ty),
            Op::Gep { base, .. } if ir.module.types.is_pointer(ty) => (vec![base], ty),
            Op::ICmp { lhs, rhs, .. } if ir.type_of(*lhs) != ir.type_of(*rhs) => {
                (vec![lhs, rhs], ir.module.types_mut().pointer(self.solution.of_inst(ir.body.function, inst)))
            }
            Op::Return(Some(value)) => {
                let signature = ir.module.types.signature(ir.module.globals[ir.body.function].value_type);
                (vec![value], signature.map_or(ty, |(result, _)| result))
            }
            _ if !stores_pointer => return Rewrite::Keep,
            Op::CmpXchg { expected, desired, .. } => (vec![expected, desired], self.mapping.stored),
            Op::Store { value, .. }
            | Op::AtomicRmw { value, .. }
            | Op::Cast { value, .. }
            | Op::Gep { base: value, .. }
            | Op::InsertValue { element: value, .. }
            | Op::InsertElement { element: value, .. } => (vec![value], self.mapping.stored),
            _ => return Rewrite::Keep,
        };
        for operand in operands {
            *operand = cast(ir, *operand, wanted);
        }
        ir.set_op(inst, op);
        Rewrite::Keep
    }

    fn leaves_private_memory(&self, ir: &Cursor<'_>, value: Value, ty: Type) -> bool {
        let is_private = |inst: Inst| self.solution.is_private(ir.body.function, inst);
        !self.is_host_code
            && ir.type_of(value) == Type::PTR
            && ty != Type::PTR
            && value.as_inst().is_some_and(is_private)
    }

    /// Gives the callee.
    fn cast_arguments(&mut self, ir: &mut Cursor<'_>, callee: Value, args: List<Value>, result: Type) -> Value {
        let function = ir.module.as_global(callee);
        let declared =
            function.map(|function| (function, ir.module.types.kind(ir.module.globals[function].value_type)));
        let Some((function, TypeKind::Function { params, variadic, .. })) = declared else {
            for at in self.flat_arguments.remove(&args).unwrap_or_default() {
                ir.body.pools.values[args][at] = cast(ir, ir.body.pools.values[args][at], self.mapping.stored);
            }
            return callee;
        };
        let values = ir.values(args.take(params.len()));
        if is_overloaded(ir.module, function) {
            let params: Vec<Type> = values.iter().map(|&arg| ir.type_of(arg)).collect();
            let value_type = ir.module.types_mut().function(result, &params, variadic);
            let overload = *self.overloads.entry((function, value_type)).or_insert_with(|| {
                match ir.module.globals[function].clone() {
                    data if data.value_type == value_type => function,
                    data => ir.module.add_global(GlobalData { value_type, ..data }),
                }
            });
            return ir.module.address_of(overload).into();
        }
        for (index, arg) in values.into_iter().enumerate() {
            let types = &ir.module.types;
            let param = types.list(params)[index];
            // A call may differ from its callee by more than spaces. That is for `calls` to mend or refuse.
            let is_reference = |ty: Type| types.space(ty).is_some() || types.handle(ty).is_some();
            if !is_reference(param) || !is_reference(ir.type_of(arg)) {
                continue;
            }
            let attributes = ir.module.attributes_of(function).param(index);
            let by_value = attributes.pointee.filter(|_| attributes.has(Attribute::ByVal) && ir.type_of(arg) != param);
            let arg = by_value.map_or(arg, |pointee| private_copy(ir, arg, pointee));
            ir.body.pools.values[args][index] = cast(ir, arg, param);
        }
        callee
    }
}

fn private_copy(ir: &mut Cursor<'_>, source: Value, pointee: Type) -> Value {
    let size_type = ir.module.types_mut().size_type();
    let types = &ir.module.types;
    let size = types.size(pointee);
    let align = types.align(pointee);
    let target = ir.temporary(pointee, align);
    let size = ir.bits(size_type, size);
    ir.push(Op::Copy { target, source, size, align: Align::ONE, volatile: false }, Type::VOID);
    target
}

/// A pointer in the address space of `ty`. Any other value has that type already.
fn cast(ir: &mut Cursor<'_>, value: Value, ty: Type) -> Value {
    let types = &ir.module.types;
    let points_nowhere =
        ir.type_of(value) == Type::PTR && ty != Type::PTR && types.space(ty) != Some(AddressSpace::GENERIC);
    match value.as_const() {
        Some(constant) if !points_nowhere || ir.module.constants.is_zero(constant) => {
            constants::cast(ir.module, constant, ty).into()
        }
        // Only a null or made-up pointer is left private though it flows to another space.
        _ if points_nowhere => {
            let size_type = ir.module.types_mut().size_type();
            let address = ir.cast(CastOp::PtrToInt, value, size_type);
            ir.cast(CastOp::IntToPtr, address, ty)
        }
        _ => ir.cast(CastOp::AddrSpace, value, ty),
    }
}
