//! A function's static variable in C++ is initialized by the first caller to take its guard, while the others wait.
//! Work-items cannot wait for one another, so it is initialized at compile time, if that depends on nothing else.
//!
//! Needs: all bodies loaded, and no alias. Leaves: each such guard is set from the start, and the code under it is gone.
//!
//! ```text
//! @guard = i64 0    @n = i32 0                          =>   @guard = i64 1    @n = i32 55
//! if (__cxa_guard_acquire(@guard)) @n = fibonacci(10)
//! ```

use rustc_hash::FxHashMap;

use super::Expander;
use super::evaluate::{self, Machine};
use crate::error::{Error, Result};
use crate::ir::{
    Body, Cfg, Const, ConstKind, Context, Expr, Global, GlobalData, Inst, Module, Op, Rewrite, SideTable, rewrite,
    tidy_blocks,
};
use crate::program::Program;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GuardCall {
    Acquire,
    Release,
    Abort,
}

impl GuardCall {
    pub fn of(data: &GlobalData) -> Option<Self> {
        match data.name.strip_prefix(b"__cxa_guard_").filter(|_| data.is_declaration())? {
            b"acquire" => Some(Self::Acquire),
            b"release" => Some(Self::Release),
            b"abort" => Some(Self::Abort),
            _ => None,
        }
    }
}

/// A call that takes a guard.
#[derive(Clone, Copy)]
struct Site {
    function: Global,
    origin: Inst,
}

/// In host code a variable that cannot be initialized is refused. Elsewhere its guard stays an import.
pub fn evaluate(program: &mut Program<'_>, expander: Expander) -> Result<()> {
    if program.module.globals.iter().all(|(_, data)| GuardCall::of(data).is_none()) {
        return Ok(());
    }
    let mut sites = SideTable::<Global, Vec<Site>>::default();
    let mut callers = Vec::new();
    for body in program.loaded_bodies() {
        for inst in body.all_insts() {
            if let Some((GuardCall::Acquire, guard)) = guard_call(&program.module, body, inst) {
                sites[guard].push(Site { function: body.function, origin: body.insts[inst].origin });
                callers.push(body.function);
            }
        }
    }
    callers.dedup();
    let guarded = guarded_variables(&program.module);
    let mut is_set = SideTable::<Global, bool>::default();
    let mut machine = Machine::new(program, expander);
    machine.memory.admits_only_listed = true;
    for guard in machine.program.module.globals.keys().filter(|&guard| !sites[guard].is_empty()) {
        let own = [&[guard], &guarded[guard][..]].concat();
        own.iter().for_each(|&variable| machine.memory.is_listed[variable] = true);
        match initialize(&mut machine, guard, &sites[guard]) {
            Ok(()) => is_set[guard] = true,
            Err(error) if machine.program.is_host_code => return Err(error),
            Err(_) => {}
        }
        own.iter().for_each(|&variable| machine.memory.is_listed[variable] = false);
    }
    callers.into_iter().try_for_each(|caller| program.with_body(caller, |module, body| skip(module, body, &is_set)))
}

/// Removes the code that runs under a guard that is set, since a device may be unable to run it.
fn skip(module: &mut Context, body: &mut Body, is_set: &SideTable<Global, bool>) -> Result<()> {
    rewrite(module, body, |ir, inst| {
        if guard_call(ir.module, ir.body, inst).is_some_and(|(call, guard)| call == GuardCall::Acquire && is_set[guard])
        {
            return Ok(Rewrite::Replace(ir.zero(ir.inst(inst).ty)));
        }
        match ir.inst(inst).op {
            Op::ICmp { predicate, lhs, rhs } if ir.module.as_bits(lhs).and(ir.module.as_bits(rhs)).is_some() => {
                return Ok(Rewrite::Replace(ir.fold_icmp(predicate, lhs, rhs)));
            }
            Op::Branch { condition, then, otherwise } => match ir.module.as_bits(condition) {
                Some(0) => ir.set_op(inst, Op::Jump(otherwise)),
                Some(_) => ir.set_op(inst, Op::Jump(then)),
                None => {}
            },
            _ => {}
        }
        Ok(Rewrite::Keep)
    })?;
    tidy_blocks(body, &Cfg::of(body));
    Ok(())
}

/// Inlining makes many sites of one, each perhaps with its own arguments. It must not matter which runs first.
fn initialize(machine: &mut Machine<'_, '_>, guard: Global, sites: &[Site]) -> Result<()> {
    const WHAT: &str = "the initializer of a static variable";
    let mut agreed: Option<Vec<(Global, Const)>> = None;
    for &Site { function, origin } in sites {
        let outcome = machine.run_guarded(function, origin, guard);
        let results = machine.take_results();
        outcome.map_err(|stop| stop.error(machine.program, WHAT))?;
        let refusal = |reason: &str| {
            Error::unsupported(format!("{WHAT} cannot be evaluated at compile time: {reason}")).in_global(function)
        };
        let results = results.into_iter().map(|(variable, value)| Ok((variable, value.map_err(|it| refusal(&it))?)));
        let results = results.collect::<Result<Vec<_>>>()?;
        if *agreed.get_or_insert_with(|| results.clone()) != results {
            return Err(refusal("it depends on which caller comes first"));
        }
    }
    for (variable, value) in agreed.into_iter().flatten() {
        evaluate::set_initializer(&mut machine.program.module, variable, value);
    }
    Ok(())
}

/// For each guard, the variable that is named after it, and the temporary that this refers to.
fn guarded_variables(module: &Module) -> SideTable<Global, Vec<Global>> {
    // Linking gives a name that is in use a suffix.
    let stem = |name: &'_ [u8]| name.split(|&byte| byte == b'.').next().unwrap_or_default().to_vec();
    let mut guards = FxHashMap::<Vec<u8>, Vec<Global>>::default();
    for (guard, data) in module.globals.iter() {
        if let Some(name) = data.name.strip_prefix(b"_ZGV") {
            guards.entry(stem(name)).or_default().push(guard);
        }
    }
    let mut guarded = SideTable::<Global, Vec<Global>>::default();
    for (variable, data) in module.globals.iter().filter(|(_, data)| data.variable().is_some()) {
        let name = stem(&data.name);
        let name = name.strip_prefix(b"_ZGR").and_then(|name| name.strip_suffix(b"_")).or(name.strip_prefix(b"_Z"));
        for &guard in name.and_then(|name| guards.get(name)).into_iter().flatten() {
            guarded[guard].push(variable);
        }
    }
    guarded
}

/// What `inst` does to which guard.
fn guard_call(module: &Module, body: &Body, inst: Inst) -> Option<(GuardCall, Global)> {
    let Op::Call { callee, args, .. } = body.insts[inst].op else { return None };
    let call = GuardCall::of(&module.globals[module.as_global(callee)?])?;
    let mut guard = body.pools.values[args].first()?.as_const()?;
    if let ConstKind::Expr(Expr::Cast { value, .. }) = module.constants.kind(guard) {
        guard = value;
    }
    Some((call, module.as_global(guard.into())?))
}
