//! Gives address spaces the numbers that the caller wants, and makes handles the pointers that OpenCL C's libraries take.
//!
//! Needs: what the writer's preparation leaves. Leaves: types that no longer compare by index, so only a writer may follow.
//!
//! ```text
//! target("spirv.Image", ...) %image   =>   ptr addrspace(1) %image
//! ```

use super::source_types::{HandleType, handle_space};
use crate::error::{Error, Result};
use crate::ir::{
    AddressSpace, Body, CastOp, Const, ConstKind, Entity, Expr, GlobalKind, Module, Node, Op, Type, TypeKind, Types,
    Variable,
};
use crate::options::{BuiltinNames, ReverseOptions};
use crate::program::Program;

const LAST_SPACE: u32 = (1 << 24) - 1;

#[derive(Clone, Copy)]
struct Numbering<'a>(&'a ReverseOptions);

impl Numbering<'_> {
    /// Functions that the caller wants elsewhere first move to the space for code.
    fn of(self, space: AddressSpace) -> AddressSpace {
        let for_functions = self.0.function_space.filter(|_| space == AddressSpace::CODE);
        AddressSpace(for_functions.unwrap_or_else(|| self.0.address_space(space.0)))
    }

    /// A cast between two spaces that become one is no longer an `addrspacecast`.
    fn cast(self, types: &Types, from: Type, to: Type) -> CastOp {
        let [from, to] = [from, to].map(|ty| types.space(ty).map(|space| self.of(space)));
        if from == to { CastOp::Bitcast } else { CastOp::AddrSpace }
    }
}

pub fn respell(program: &mut Program<'_>, options: &ReverseOptions) -> Result<()> {
    let numbering = Numbering(options);
    if let Some(highest) = options.address_spaces.iter().map(|pair| pair.1).chain(options.function_space).max() {
        if highest > LAST_SPACE {
            return Err(Error::limit("the number of an address space", LAST_SPACE));
        }
        renumber(program, numbering);
    }
    let types = &mut program.module.types;
    for ty in types.all() {
        let space = match types.kind(ty) {
            TypeKind::Pointer(space) => space,
            TypeKind::Handle(handle) if options.builtins != BuiltinNames::Spirv && HandleType::of(handle).is_some() => {
                handle_space(handle)
            }
            _ => continue,
        };
        types.respell(ty, TypeKind::Pointer(numbering.of(space)));
    }
    Ok(())
}

/// Changes all that has an address space, but for types.
fn renumber(program: &mut Program<'_>, numbering: Numbering<'_>) {
    let Program { module, bodies, .. } = program;
    let function_space = if numbering.0.function_space.is_some() { AddressSpace::CODE } else { AddressSpace::PRIVATE };
    for global in module.globals.keys() {
        let data = &mut module.globals[global];
        if data.function().is_some() && data.space == AddressSpace::PRIVATE {
            data.space = function_space;
        }
    }
    let constants = renumbered_constants(module, numbering);
    for node in module.metadata.nodes.keys() {
        if let Node::Const(constant) = module.metadata.nodes[node] {
            let address = module.as_global(constant.into()).map(|global| module.address_of(global));
            module.metadata.nodes[node] = Node::Const(address.unwrap_or(constants[constant.index()]));
        }
    }
    for global in module.globals.keys() {
        if let Some(body) = bodies[global].as_deref_mut() {
            renumber_body(module, body, &constants, numbering);
        }
        let data = &mut module.globals[global];
        data.space = numbering.of(data.space);
        if let GlobalKind::Variable(Variable { initializer: Some(value), .. }) | GlobalKind::Alias(Some(value)) =
            &mut data.kind
        {
            *value = constants[value.index()];
        }
    }
    let mut layout = module.types.layout().clone();
    layout.alloca_space = numbering.of(AddressSpace::PRIVATE);
    layout.program_space = numbering.of(function_space);
    module.types.set_layout(layout);
}

/// What stands for each constant. The address of a function that has moved is cast back to the type that it had.
fn renumbered_constants(module: &mut Module, numbering: Numbering<'_>) -> Vec<Const> {
    let mut new: Vec<Const> = Vec::new();
    for constant in (0..module.constants.len()).map(Const::new) {
        let ty = module.constants.ty(constant);
        let uncast = match module.constants.kind(constant) {
            ConstKind::Global(global) => Some(module.address_of(global)).filter(|&moved| moved != constant),
            ConstKind::Expr(Expr::Cast { op: CastOp::AddrSpace, value }) => Some(new[value.index()]),
            _ => None,
        };
        let Module { types, constants, .. } = module;
        new.push(match uncast {
            Some(value) => {
                let op = numbering.cast(types, constants.ty(value), ty);
                constants.intern(types, ty, ConstKind::Expr(Expr::Cast { op, value }))
            }
            None => constants.map_parts(types, constant, |part| new[part.index()]),
        });
    }
    new
}

fn renumber_body(module: &Module, body: &mut Body, constants: &[Const], numbering: Numbering<'_>) {
    for inst in body.all_insts().collect::<Vec<_>>() {
        let old = body.insts[inst].op;
        let mut op = old;
        op.map_operands(&mut body.pools, |value| value.as_const().map_or(value, |it| constants[it.index()].into()));
        match (&mut op, old) {
            // A call names its function wherever that lies.
            (Op::Call { callee, .. }, Op::Call { callee: named, .. }) if module.as_global(named).is_some() => {
                *callee = named
            }
            (Op::Cast { op: cast @ CastOp::AddrSpace, value, .. }, _) => {
                *cast = numbering.cast(&module.types, body.type_of(module, *value), body.insts[inst].ty);
            }
            _ => {}
        }
        body.insts[inst].op = op;
    }
}
