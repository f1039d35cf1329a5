//! Finds each `printf` of a program, the formats that it may have, and where its arguments are.

use rustc_hash::FxHashSet;

use super::super::strings::{base_and_offset, bytes_at};
use crate::error::{Error, Result};
use crate::front::traps::taken_addresses;
use crate::ir::{Body, Global, Inst, Module, Op, SideTable, Type, Value};
use crate::program::Program;

/// Bounds each search, so that the time stays linear.
const MOST_STEPS: usize = 1024;

/// The functions that compilers make of `printf`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Callee {
    /// `printf` itself.
    Variadic,
    /// NVIDIA's takes a format, and the address of a struct of the arguments.
    Packed,
    /// AMD's start a message, and hand it from one call to the next.
    Begin,
    /// Takes the message, a string, its length, and whether it is the last.
    AppendString,
    /// Takes the message, a count, seven numbers, and whether they are the last.
    AppendNumbers,
}

const CALLEES: [(&str, Callee); 5] = [
    ("printf", Callee::Variadic),
    ("vprintf", Callee::Packed),
    ("__ockl_printf_begin", Callee::Begin),
    ("__ockl_printf_append_string_n", Callee::AppendString),
    ("__ockl_printf_append_args", Callee::AppendNumbers),
];

pub fn callee(module: &Module, function: Global) -> Option<Callee> {
    let data = &module.globals[function];
    CALLEES.iter().find(|row| *data.name == *row.0.as_bytes() && data.is_declaration()).map(|row| row.1)
}

/// What `inst` calls and passes, if it is one of those calls and has their types.
pub fn call<'a>(module: &Module, body: &'a Body, inst: Inst) -> Option<(Callee, &'a [Value])> {
    let Op::Call { args, .. } = body.insts[inst].op else { return None };
    let callee = callee(module, body.named_callee(module, inst)?)?;
    let args = &body.pools.values[args];
    let types: Vec<Type> = args.iter().map(|&arg| body.type_of(module, arg)).collect();
    let fits = match (callee, &types[..], body.insts[inst].ty) {
        (Callee::Variadic, [Type::PTR, ..], Type::I32) | (Callee::Packed, [Type::PTR, Type::PTR], Type::I32) => true,
        (Callee::Begin, _, Type::I64) | (Callee::AppendString, [Type::I64, Type::PTR, _, _], Type::I64) => true,
        (Callee::AppendNumbers, [Type::I64, _, numbers @ .., _], Type::I64) => {
            numbers == [Type::I64; 7] && module.as_bits(args[1]).is_some_and(|count| count <= 7)
        }
        _ => false,
    };
    let is_append = matches!(callee, Callee::AppendString | Callee::AppendNumbers);
    (fits && (!is_append || module.as_bits(args[args.len() - 1]).is_some())).then_some((callee, args))
}

/// What one of AMD's calls adds to its message.
pub fn appended<'a>(module: &Module, callee: Callee, args: &'a [Value]) -> &'a [Value] {
    match callee {
        Callee::AppendString => &args[1..2],
        Callee::AppendNumbers => &args[2..2 + module.as_bits(args[1]).unwrap_or(0) as usize],
        _ => &[],
    }
}

/// A string in a constant.
#[derive(Clone, Copy)]
pub struct Literal {
    pub global: Global,
    pub offset: u64,
}

#[derive(Clone)]
pub enum Arguments {
    /// The format, and then the others.
    Listed(Vec<Value>),
    /// The operands of NVIDIA's call, and what was last stored in the struct, by its offset, the latest first.
    Packed { format: Value, buffer: Value, stored: Vec<(u64, Value)> },
    /// In the function's own buffer, since the optimizer has merged the ends of AMD's messages.
    Appended,
}

#[derive(Clone)]
pub struct Print {
    pub formats: Vec<Literal>,
    pub arguments: Arguments,
}

pub struct Finder<'a> {
    program: &'a Program<'a>,
    /// The calls of each function, each after its caller.
    calls: SideTable<Global, Vec<(Global, Inst)>>,
    has_address_taken: SideTable<Global, bool>,
}

impl<'a> Finder<'a> {
    pub fn new(program: &'a Program<'a>) -> Self {
        let mut calls = SideTable::<Global, Vec<_>>::default();
        for body in program.loaded_bodies() {
            for inst in body.all_insts() {
                if let Some(callee) = body.named_callee(&program.module, inst) {
                    calls[callee].push((body.function, inst));
                }
            }
        }
        Self { program, calls, has_address_taken: taken_addresses(program) }
    }

    /// By the call that ends each.
    pub fn prints(&self, body: &Body) -> Result<SideTable<Inst, Option<Print>>> {
        let module = &self.program.module;
        let mut prints = SideTable::default();
        for &block in &body.layout {
            for (at, &inst) in body.block(block).iter().enumerate() {
                let (formats, arguments) = match call(module, body, inst) {
                    Some((Callee::Variadic, args)) => (Some(vec![args[0]]), Arguments::Listed(args.to_vec())),
                    Some((Callee::Packed, &[format, buffer])) => {
                        let stored = stored_in(module, body, &body.block(block)[..at], buffer);
                        (Some(vec![format]), Arguments::Packed { format, buffer, stored })
                    }
                    Some((Callee::AppendString | Callee::AppendNumbers, [.., last]))
                        if module.as_bits(*last) != Some(0) =>
                    {
                        let arguments =
                            whole_message(module, body, inst).map_or(Arguments::Appended, Arguments::Listed);
                        (first_strings(module, body, inst), arguments)
                    }
                    _ => continue,
                };
                let formats = formats.and_then(|formats| self.literals(body.function, &formats));
                let formats = formats.ok_or_else(|| unknown_format().at_inst(body.insts[inst].origin))?;
                prints[inst] = Some(Print { formats, arguments });
            }
        }
        Ok(prints)
    }

    /// The literals that some pointers of `function` may lead to, through its callers too.
    fn literals(&self, function: Global, pointers: &[Value]) -> Option<Vec<Literal>> {
        let module = &self.program.module;
        let mut pending: Vec<_> = pointers.iter().map(|&pointer| (function, pointer, 0u64)).collect();
        let mut seen = FxHashSet::default();
        let mut found = Vec::new();
        for _ in 0..MOST_STEPS {
            let Some((function, pointer, offset)) = pending.pop() else { return Some(found) };
            let body = self.program.bodies[function].as_deref()?;
            let (base, step) = base_and_offset(module, body, pointer);
            let offset = offset.wrapping_add(step);
            if !seen.insert((base.as_inst().map(|_| function), base, offset)) {
                continue;
            }
            match body.op_of(base) {
                Some(Op::Select { then, otherwise, .. }) => {
                    pending.extend([then, otherwise].map(|it| (function, it, offset)))
                }
                Some(Op::Phi(incoming)) => {
                    pending.extend(
                        body.pools.edges[incoming].iter().take(MOST_STEPS).map(|it| (function, it.value, offset)),
                    );
                }
                Some(Op::Param(index)) if self.has_known_callers(function) => {
                    for &(caller, call) in self.calls[function].iter().take(MOST_STEPS) {
                        let body = self.program.bodies[caller].as_deref()?;
                        let Op::Call { args, .. } = body.insts[call].op else { return None };
                        pending.push((caller, *body.pools.values[args].get(index as usize)?, offset));
                    }
                }
                _ if module.is_undefined(base) => {}
                _ => {
                    let global = module.as_global(base)?;
                    bytes_at(module, global, offset)?;
                    found.push(Literal { global, offset });
                }
            }
        }
        None
    }

    fn has_known_callers(&self, function: Global) -> bool {
        let data = &self.program.module.globals[function];
        data.linkage.is_local() && !data.is_entry_point() && !self.has_address_taken[function]
    }
}

fn unknown_format() -> Error {
    Error::unsupported("the format of `printf` must be a string literal, or a choice between some")
}

/// The stores into `buffer` among the last instructions of `before`, up to anything else that may write.
fn stored_in(module: &Module, body: &Body, before: &[Inst], buffer: Value) -> Vec<(u64, Value)> {
    let (variable, start) = base_and_offset(module, body, buffer);
    let mut stored = Vec::new();
    for &inst in before.iter().rev().take(MOST_STEPS) {
        match body.insts[inst].op {
            Op::Store { pointer, value, .. } => match base_and_offset(module, body, pointer) {
                (base, offset) if base == variable && offset >= start => stored.push((offset - start, value)),
                _ => break,
            },
            Op::Call { .. } | Op::AtomicRmw { .. } | Op::CmpXchg { .. } | Op::Copy { .. } => break,
            _ => {}
        }
    }
    stored
}

/// All that was appended to the message that `last` ends, if only one way leads there.
fn whole_message(module: &Module, body: &Body, last: Inst) -> Option<Vec<Value>> {
    let mut reversed = Vec::new();
    let mut inst = last;
    for _ in 0..MOST_STEPS {
        let (callee, args) = call(module, body, inst)?;
        if callee == Callee::Begin {
            return Some(reversed.into_iter().rev().collect());
        }
        reversed.extend(appended(module, callee, args).iter().rev());
        inst = args[0].as_inst()?;
    }
    None
}

/// The strings that the message which `last` ends may have begun with.
fn first_strings(module: &Module, body: &Body, last: Inst) -> Option<Vec<Value>> {
    // Each message comes with the string that is appended to it next, if a string is.
    let mut pending = vec![(last, None)];
    let mut found = Vec::new();
    for _ in 0..MOST_STEPS {
        let Some((message, next)) = pending.pop() else { return Some(found) };
        if let Op::Phi(incoming) = body.insts[message].op {
            for edge in body.pools.edges[incoming].iter().take(MOST_STEPS) {
                pending.push((edge.value.as_inst()?, next));
            }
            continue;
        }
        match call(module, body, message)? {
            (Callee::Begin, _) => found.push(next?),
            (Callee::AppendString, args) => pending.push((args[0].as_inst()?, Some(args[1]))),
            (_, args) => pending.push((args[0].as_inst()?, None)),
        }
    }
    None
}
