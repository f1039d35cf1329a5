//! Gives a variable in local memory its zeros. Runtimes ignore such an initializer, and Vulkan has it only from 1.3 on.
//!
//! Needs: address spaces are inferred. Leaves: each kernel starts by clearing the zeroed variables that it reaches, and
//! those have no initializer, unless another module may use them.
//!
//! ```text
//! @count = addrspace(3) global [8 x i32] zeroinitializer     =>     @count = addrspace(3) global [8 x i32] undef
//! kernel @k:                                                        kernel @k:
//!                                                                     for i from local index to 8 by local size:
//!                                                                       store i32 0, @count[i]
//!                                                                     barrier
//! ```

use llspv_spirv::BuiltIn;
use rustc_hash::FxHashSet;

use crate::error::{Error, Result};
use crate::ir::analysis::CallGraph;
use crate::ir::work_items;
use crate::ir::{
    Access, AddressSpace, Align, Body, Const, Context, Cursor, Entity, Features, Global, GlobalKind, Growth,
    IntPredicate, Module, Rewrite, SideTable, Type, TypeKind, Value, rewrite,
};
use crate::program::Program;

/// `has_exports` tells whether other modules can call this one's functions.
pub fn clear_local_variables(program: &mut Program<'_>, has_exports: bool) -> Result<()> {
    let variables: Vec<Global> = program.module.globals.keys().filter(|&it| is_zeroed(&program.module, it)).collect();
    if variables.is_empty() {
        return Ok(());
    }
    program.load_all()?;
    let calls = CallGraph::new(&program.module, &program.bodies);
    let users = users(program);
    let mut cleared = SideTable::<Global, Vec<Global>>::default();
    for variable in variables {
        let module = &mut program.module;
        let mut is_shared = !module.globals[variable].linkage.is_local();
        for function in functions_reaching(module, &users, variable)? {
            match module.globals[function].is_entry_point() {
                true => cleared[function].push(variable),
                false => is_shared |= !module.globals[function].linkage.is_local(),
            }
        }
        let data = &mut module.globals[variable];
        if let GlobalKind::Variable(variable) = &mut data.kind
            && !(is_shared && has_exports)
        {
            variable.initializer = Some(module.constants.undef(&module.types, data.value_type));
            variable.is_constant = false;
        }
    }
    for kernel in program.module.globals.keys().filter(|&kernel| !cleared[kernel].is_empty()) {
        if !calls.callers(kernel).is_empty() {
            let message = "a kernel that is also called cannot use a variable in local memory that starts as zero";
            return Err(Error::unsupported(message).in_global(kernel));
        }
        program.with_body(kernel, |module, body| clear_at_entry(module, body, &cleared[kernel]))?;
    }
    Ok(())
}

fn is_zeroed(module: &Module, global: Global) -> bool {
    let data = &module.globals[global];
    data.space == AddressSpace::LOCAL
        && data.variable().and_then(|variable| variable.initializer).is_some_and(|it| module.constants.is_zero(it))
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum User {
    Constant(Const),
    Variable(Global),
    Function(Global),
}

/// What directly uses each constant.
fn users(program: &Program<'_>) -> SideTable<Const, Vec<User>> {
    let module = &program.module;
    let mut users = SideTable::<Const, Vec<User>>::default();
    let mut note = |constant: Const, user: User| {
        if module.constants.as_bits(constant).is_none() {
            users[constant].push(user);
        }
    };
    for whole in (0..module.constants.len()).map(Const::new) {
        module.constants.for_each_part(module.constants.kind(whole), |part| note(part, User::Constant(whole)));
    }
    for (global, data) in module.globals.iter() {
        if let Some(initializer) = data.value() {
            note(initializer, User::Variable(global));
        }
        let Some(body) = &program.bodies[global] else { continue };
        for inst in body.all_insts() {
            body.insts[inst].op.for_each_operand(&body.pools, |operand| {
                if let Some(constant) = operand.as_const() {
                    note(constant, User::Function(global));
                }
            });
        }
    }
    users
}

/// The functions that reach `variable`: by calls, and by way of the initializers of others.
fn functions_reaching(
    module: &mut Module,
    users: &SideTable<Const, Vec<User>>,
    variable: Global,
) -> Result<Vec<Global>> {
    let mut seen = FxHashSet::default();
    let mut found = Vec::new();
    let mut pending = vec![User::Variable(variable)];
    while let Some(user) = pending.pop() {
        module.budget.spend_steps(Growth::Lowering, 1)?;
        let constant = match user {
            _ if !seen.insert(user) => continue,
            User::Constant(constant) => constant,
            User::Variable(global) => module.address_of(global),
            User::Function(function) => {
                found.push(function);
                module.address_of(function)
            }
        };
        pending.extend(&users[constant]);
    }
    Ok(found)
}

fn clear_at_entry(module: &mut Context, body: &mut Body, variables: &[Global]) -> Result<()> {
    let start = work_items::first_after_variables(body);
    rewrite(module, body, |ir, inst| {
        if Some(inst) == start {
            let id = work_items::words(ir, BuiltIn::LocalInvocationId);
            let size = work_items::words(ir, BuiltIn::WorkgroupSize);
            let index = work_items::linear(ir, &id, &size);
            let area = ir.mul(size[0], size[1]);
            let count = ir.mul(area, size[2]);
            for &variable in variables {
                clear(ir, variable, index, count)?;
            }
            work_items::local_barrier(ir);
        }
        Ok(Rewrite::Keep)
    })
}

/// Each work-item clears every `stride`-th unit from `first` on.
fn clear(ir: &mut Cursor<'_>, variable: Global, first: Value, stride: Value) -> Result<()> {
    let data = &ir.module.globals[variable];
    let ty = data.value_type;
    let align = data.variable().and_then(|variable| variable.align).unwrap_or(ir.module.types.align(ty));
    let unit = unit_of(ir.module, ty, align);
    let unit_size = ir.module.types.size(unit);
    let len = i32::try_from(ir.module.types.size(ty) / unit_size)
        .map_err(|_| Error::limit("the number of elements in local memory", i32::MAX).in_global(variable))?;
    let base = ir.module.address_of(variable).into();
    let has_share = ir.icmp(IntPredicate::Ult, first, i64::from(len));
    ir.when(has_share, &[], |ir| {
        ir.repeat(&[first], |ir, state| {
            let address = ir.element_address(unit, base, state[0]);
            let zero = ir.zero(unit);
            ir.store(address, zero, Access::aligned(align.at_offset(unit_size)));
            let next = ir.add(state[0], stride);
            Ok((vec![next], ir.icmp(IntPredicate::Ult, next, i64::from(len))))
        })?;
        Ok(Vec::new())
    })?;
    Ok(())
}

/// The elements' own type where that is a plain number, so that on Vulkan the variable keeps to one type.
fn unit_of(module: &mut Context, ty: Type, align: Align) -> Type {
    let types = module.types_mut();
    let mut element = ty;
    while let TypeKind::Array { element: inner, .. } = types.kind(element) {
        element = inner;
    }
    let is_number = types.int_bits(element).is_some() || types.float_kind(element).is_some();
    if is_number && types.features(element) == Features::empty() && types.store_size(element) == types.size(element) {
        return element;
    }
    types.int(8 * align.at_offset(types.size(ty)).bytes().min(4) as u32)
}
