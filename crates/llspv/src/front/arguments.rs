//! Puts each pointer argument of a kernel in an address space that a host can pass.
//!
//! Needs: handles are no longer pointers. Leaves: a kernel's parameter is in address space 0 exactly if it is `byval`.
//!
//! ```text
//! @k(ptr %buffer)                         =>   @k(ptr addrspace(1) %0)    %buffer = addrspacecast %0 to ptr
//! @k(ptr addrspace(2) byref(%S) %value)   =>   @k(ptr byval(%S) %value)
//! ```

use crate::error::{Error, Result};
use crate::front::calls;
use crate::ir::{
    AddressSpace, Attribute, Body, CastOp, Context, Flags, Global, Inst, Module, Op, Rewrite, SideTable, Type, Value,
    callee_like, rewrite,
};
use crate::program::Program;

#[derive(Clone, Copy)]
enum Change {
    /// A flat pointer is a buffer.
    Buffer,
    /// The host passes what it points to, and that lies in private memory.
    Value,
}

pub fn prepare(program: &mut Program<'_>) -> Result<()> {
    let mut kernels = program.definitions();
    kernels.retain(|&function| !changes(&program.module, function).is_empty());
    if kernels.is_empty() {
        return Ok(());
    }
    program.load_all()?;
    give_callers_copies(program, &kernels)?;
    kernels.into_iter().try_for_each(|kernel| program.with_body(kernel, retype))
}

/// By the number of the parameter.
fn changes(module: &Module, function: Global) -> Vec<(usize, Change)> {
    let data = &module.globals[function];
    let (true, Some((_, params))) = (data.is_entry_point(), module.types.signature(data.value_type)) else {
        return Vec::new();
    };
    let change = |(index, &ty): (usize, &Type)| {
        let attributes = module.attributes_of(function).param(index);
        match (attributes.has(Attribute::ByVal), ty == Type::PTR) {
            _ if !module.types.is_pointer(ty) => None,
            _ if attributes.has(Attribute::ByRef) => Some((index, Change::Value)),
            (true, false) => Some((index, Change::Value)),
            (false, true) => Some((index, Change::Buffer)),
            _ => None,
        }
    };
    params.iter().enumerate().filter_map(change).collect()
}

/// Within the module, a kernel may be called with any pointers that its type allows.
fn give_callers_copies(program: &mut Program<'_>, kernels: &[Global]) -> Result<()> {
    let mut is_changing = SideTable::<Global, bool>::default();
    kernels.iter().for_each(|&kernel| is_changing[kernel] = true);
    let mut copies = SideTable::<Global, Option<Global>>::default();
    let mut copied = Vec::new();
    for function in program.definitions() {
        let (module, body) = program.body_mut(function)?;
        for inst in body.all_insts().collect::<Vec<_>>() {
            let Op::Call { callee, .. } = &mut body.insts[inst].op else { continue };
            let Some(kernel) = calls::target(module, *callee).filter(|&target| is_changing[target]) else { continue };
            let copy = *copies[kernel].get_or_insert_with(|| {
                copied.push(kernel);
                declare_copy(module, kernel)
            });
            *callee = module.address_of(copy).into();
        }
    }
    for kernel in copied {
        let (Some(copy), (module, body)) = (copies[kernel], program.body_mut(kernel)?) else { continue };
        let mut body = Box::new(module.budget().copy(body)?);
        body.function = copy;
        program.bodies[copy] = Some(body);
    }
    Ok(())
}

fn declare_copy(module: &mut Context, kernel: Global) -> Global {
    // Runtimes merge functions of one name, and refuse two that share their debug information.
    let mut data = callee_like(&module.globals[kernel], b".called");
    data.attachments.clear();
    module.add_global(data)
}

fn retype(module: &mut Context, body: &mut Body) -> Result<()> {
    let kernel = body.function;
    let mut attributes = module.attributes_of(kernel).clone();
    let wanted = spaces_cast_to(module, body);
    let mut is_private = SideTable::<Inst, bool>::default();
    let mut entry = Vec::new();
    for (index, change) in changes(module, kernel) {
        let param = body.params[index];
        let space = match change {
            Change::Buffer => wanted[param].unwrap_or(AddressSpace::GLOBAL),
            Change::Value => {
                attributes.param_mut(index).remove(Attribute::ByRef);
                attributes.param_mut(index).add(Attribute::ByVal);
                if module.types.space(body.insts[param].ty) != Some(AddressSpace::GENERIC) {
                    is_private[param] = true;
                    continue;
                }
                AddressSpace::PRIVATE
            }
        };
        // The old parameter becomes a cast of the new one, and so keeps its uses.
        let ty = module.types_mut().pointer(space);
        body.params[index] = body.create(module, Op::Param(index as u32), ty, None);
        let cast = Op::Cast { op: CastOp::AddrSpace, flags: Flags::empty(), value: body.params[index].into() };
        body.features |= body.features_of(module, &cast, body.insts[param].ty);
        body.insts[param].op = cast;
        entry.push(param);
    }
    entry.extend_from_slice(body.block(body.layout[0]));
    body.set_block(body.layout[0], &entry);
    if !is_private.is_empty() {
        make_private(module, body, is_private)?;
    }
    let params: Vec<Type> = body.params.iter().map(|&param| body.insts[param].ty).collect();
    let ty = module.types_mut().function(Type::VOID, &params, false);
    module.set_function_type(kernel, ty);
    module.set_function_attributes(kernel, attributes);
    Ok(())
}

/// For each parameter, local or constant memory if it or an offset from it is cast to that.
fn spaces_cast_to(module: &Module, body: &Body) -> SideTable<Inst, Option<AddressSpace>> {
    let (mut roots, mut spaces) = (SideTable::<Inst, Option<Inst>>::default(), SideTable::default());
    body.params.iter().for_each(|&param| roots[param] = Some(param));
    for inst in body.all_insts() {
        match (body.insts[inst].op, module.types.space(body.insts[inst].ty)) {
            (Op::Gep { base, .. }, _) => roots[inst] = base.as_inst().and_then(|base| roots[base]),
            (Op::Cast { value, .. }, space @ Some(AddressSpace::LOCAL | AddressSpace::CONSTANT)) => {
                if let Some(param) = value.as_inst().and_then(|value| roots[value]) {
                    spaces[param] = space;
                }
            }
            _ => {}
        }
    }
    spaces
}

/// Moves some parameters to private memory, with the pointers that are computed from them. No cast leads from there
/// back to their old space, so such a pointer cannot meet another.
fn make_private(module: &mut Context, body: &mut Body, mut is_private: SideTable<Inst, bool>) -> Result<()> {
    let insts: Vec<Inst> = body.params.iter().copied().chain(body.all_insts()).collect();
    let mut was_elsewhere = SideTable::<Inst, bool>::default();
    for inst in insts {
        let (op, ty) = (body.insts[inst].op, body.insts[inst].ty);
        let mut is_derived = is_private[inst];
        if matches!(op, Op::Gep { .. } | Op::Phi(_) | Op::Select { .. } | Op::Freeze(_)) && module.types.is_pointer(ty)
        {
            op.for_each_operand(&body.pools, |operand| {
                is_derived |= operand.as_inst().is_some_and(|it| is_private[it])
            });
        }
        is_private[inst] = is_derived;
        if is_derived && ty != Type::PTR {
            (body.insts[inst].ty, was_elsewhere[inst]) = (Type::PTR, true);
        }
    }
    let has_moved = |value: Value| value.as_inst().is_some_and(|inst| was_elsewhere[inst]);
    rewrite(module, body, |ir, inst| {
        let (op, ty) = (ir.inst(inst).op, ir.inst(inst).ty);
        let (mut uses_moved, mut uses_other) = (false, false);
        op.for_each_operand(&ir.body.pools, |operand| {
            uses_moved |= has_moved(operand);
            uses_other |= !has_moved(operand) && ir.module.types.is_pointer(ir.type_of(operand));
        });
        let is_sound = match op {
            _ if !uses_moved => true,
            Op::Cast { op: CastOp::AddrSpace, value, .. } if ty == Type::PTR => return Ok(Rewrite::Replace(value)),
            Op::Cast { .. } => ir.module.types.space(ty) == Some(AddressSpace::GENERIC),
            Op::Gep { .. } | Op::Phi(_) | Op::Select { .. } | Op::Freeze(_) => was_elsewhere[inst] && !uses_other,
            Op::ICmp { .. } => !uses_other,
            Op::Load { .. } => true,
            Op::Store { value, .. } => !has_moved(value),
            Op::Call { callee, .. } => {
                let is_intrinsic = |callee: Global| ir.module.globals[callee].name.starts_with(b"llvm.");
                ir.module.as_global(callee).is_some_and(is_intrinsic) && !ir.module.types.is_pointer(ty)
            }
            _ => false,
        };
        if !is_sound {
            return Err(Error::unsupported(
                "an argument that the host passes by value is in private memory, but its address is used as another kind",
            ));
        }
        Ok(Rewrite::Keep)
    })
}
