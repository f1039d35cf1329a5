//! Devices have no pointers to functions. But where the whole program is known, a function's address can be a number,
//! and a call through a pointer a switch over the functions of its type whose address is taken.
//!
//! Needs: all bodies loaded, and no alias. Leaves: each call names a function, or is to inline assembly.
//!
//! ```text
//! @steps = [ptr @add, ptr @mul]   =>   @steps = [inttoptr 4, inttoptr 8]
//! %y = call %step(%x)                  %y = call @dispatch.1(ptrtoint %step, %x)
//!                                      dispatch.1: switch %number, fail [4: call @add(%x), 8: call @mul(%x)]
//! ```

use rustc_hash::FxHashMap;

use super::uses::{self, Search};
use super::vtables::{self, Slots};
use super::{cxx, is_whole_program};
use crate::error::Result;
use crate::front::{calls, traps};
use crate::ir::{
    AddressSpace, Attribute, AttributeList, Body, CastOp, Const, ConstKind, Context, Cursor, Edge, Entity, Expr,
    Features, Global, GlobalData, Inst, Linkage, Module, Op, Rewrite, Role, SideTable, Type, Value, rewrite_calls,
};
use crate::options::Options;
use crate::program::Program;
use crate::program::synthesize;

/// The distance between two numbers. C++ keeps a flag in the lowest bit of a pointer to a method.
const STRIDE: u32 = 4;

pub fn keeps_pointers(options: &Options) -> bool {
    options.enables_kernel_extension("SPV_INTEL_function_pointers")
}

pub fn lower_or_keep(program: &mut Program<'_>, options: &Options) -> Result<()> {
    if keeps_pointers(options) { keep(program) } else { lower(program, options.abilities().linkage) }
}

/// Lowers the function pointers of a module, unless with linkage they may pass to or from another module or the host.
fn lower(program: &mut Program<'_>, has_linkage: bool) -> Result<()> {
    let (mut dispatch, mut search) = (Dispatch::default(), Search::default());
    search.add(uses::data_operands(program));
    search.add_initializers(&program.module);
    while let Some(global) = search.next(&program.module) {
        // A kernel's address serves only to launch it.
        if program.module.globals[global].function().is_some_and(|function| !function.is_entry_point()) {
            dispatch.note_address(&program.module, global, true);
        }
    }
    if has_linkage && (dispatch.numbers.is_empty() || !is_whole_program(program)) {
        return keep(program);
    }
    for function in program.definitions() {
        let (module, body) = program.body_mut(function)?;
        dispatch.note_calls(module, body);
    }
    if !dispatch.families.is_empty() {
        cxx::define_what_vtables_name(program)?;
    }
    dispatch.finish(program)
}

/// Leaves function pointers to their extension. A vtable holds them as global pointers, for which it has no cast, so
/// there they pass through an integer.
fn keep(program: &mut Program<'_>) -> Result<()> {
    let size_type = program.module.types.size_type();
    let Module { types, constants, .. } = &mut program.module;
    let is_cast = |constant| constants.features(constant).contains(Features::FUNCTION_POINTER | Features::FLAT_CAST);
    let all = (0..constants.len()).map(Const::new);
    if !all.clone().any(is_cast) {
        return Ok(());
    }
    let mut replaced: Vec<Const> = Vec::new();
    for constant in all {
        let ty = constants.ty(constant);
        replaced.push(match constants.kind(constant) {
            ConstKind::Expr(Expr::Cast { op: CastOp::AddrSpace, value })
                if constants.features(value) == Features::FUNCTION_POINTER
                    && types.space(ty) == Some(AddressSpace::GLOBAL) =>
            {
                let value =
                    constants.intern(types, size_type, ConstKind::Expr(Expr::Cast { op: CastOp::PtrToInt, value }));
                constants.intern(types, ty, ConstKind::Expr(Expr::Cast { op: CastOp::IntToPtr, value }))
            }
            _ => constants.map_parts(types, constant, |part| replaced[part.index()]),
        });
    }
    uses::replace_data(program, &replaced)
}

/// Learns of addresses and calls one at a time, so that a linker can leave out a function whose address is only stored.
#[derive(Default)]
pub struct Dispatch {
    numbers: SideTable<Global, Option<u32>>,
    count: u32,
    /// By function type.
    families: FxHashMap<Type, Family>,
    new_targets: Vec<Global>,
}

#[derive(Default)]
struct Family {
    members: Vec<Global>,
    is_called: bool,
}

impl Dispatch {
    pub fn note_calls(&mut self, module: &mut Context, body: &Body) {
        if !body.features.contains(Features::IRREGULAR_CALL) {
            return;
        }
        for inst in body.all_insts() {
            let Some(ty) = type_called_by_pointer(module, body, inst) else { continue };
            let family = self.families.entry(ty).or_default();
            if !std::mem::replace(&mut family.is_called, true) {
                self.new_targets.extend(&family.members);
            }
        }
    }

    /// A call through a pointer to a function that is not `callable` fails.
    pub fn note_address(&mut self, module: &Module, function: Global, callable: bool) {
        let data = &module.globals[function];
        if self.numbers[function].is_some() {
            return;
        }
        if data.linkage == Linkage::ExternWeak {
            return self.numbers[function] = Some(0);
        }
        self.count += 1;
        self.numbers[function] = Some(self.count * STRIDE);
        if callable {
            let family = self.families.entry(data.value_type).or_default();
            family.members.push(function);
            self.new_targets.extend(family.is_called.then_some(function));
        }
    }

    /// A function that may be called through a pointer, and has not been given before.
    pub fn next_target(&mut self) -> Option<Global> {
        self.new_targets.pop()
    }

    /// Puts the numbers in place of the addresses, and switches in place of the calls.
    pub fn finish(self, program: &mut Program<'_>) -> Result<()> {
        if self.numbers.is_empty() && self.families.is_empty() {
            return Ok(());
        }
        let mut switches = Switches::new(&self.families, &Slots::find(program));
        let replaced = self.with_numbers(&mut program.module);
        uses::replace_data(program, &replaced)?;
        for function in program.definitions() {
            program.with_body(function, |module, body| {
                rewrite_calls(module, body, |ir, it| Ok(switches.redirect(ir, it)))
            })?;
        }
        while let Some((ty, scope, function)) = switches.undefined.pop() {
            let fallback = match scope {
                Scope::Slot(_) => switches.for_loose_functions(&mut program.module, ty),
                _ => None,
            };
            let members = switches.members.get(&(ty, scope)).map_or(&[][..], Vec::as_slice);
            synthesize::define(program, function, |ir, args| self.switch(ir, members, fallback, &args))?;
        }
        Ok(())
    }

    /// The new form of every constant.
    fn with_numbers(&self, module: &mut Module) -> Vec<Const> {
        let (size_type, count) = (module.types.size_type(), module.constants.len());
        let (types, constants) = (&module.types, &mut module.constants);
        let mut numbers = SideTable::<Const, Option<u32>>::default();
        let mut replaced: Vec<Const> = Vec::with_capacity(count);
        for constant in (0..count).map(Const::new) {
            let ty = constants.ty(constant);
            numbers[constant] = match constants.kind(constant) {
                ConstKind::Global(global) => self.numbers[global],
                ConstKind::Expr(Expr::Cast { op: CastOp::AddrSpace | CastOp::PtrToInt, value }) => numbers[value],
                _ => None,
            };
            replaced.push(match numbers[constant] {
                Some(0) => constants.zero(types, ty),
                Some(number) if types.is_pointer(ty) => {
                    let value = constants.bits(types, size_type, number.into());
                    constants.intern(types, ty, ConstKind::Expr(Expr::Cast { op: CastOp::IntToPtr, value }))
                }
                Some(number) => constants.bits(types, ty, number.into()),
                None => constants.map_parts(types, constant, |part| replaced[part.index()]),
            });
        }
        replaced
    }

    /// `args` are a number, then the arguments of the member that has it. Any other number goes to `fallback`.
    fn switch(
        &self,
        ir: &mut Cursor<'_>,
        members: &[Global],
        fallback: Option<Global>,
        args: &[Value],
    ) -> Option<Value> {
        let case = |&member: &Global| Edge {
            block: ir.body.create_block(),
            value: ir.word(self.numbers[member].unwrap_or(0)),
        };
        let cases: Vec<Edge> = members.iter().map(case).collect();
        let default = ir.body.create_block();
        let mut terminator = Op::Switch { value: args[0], default, cases: ir.body.pools.edges.add(&cases) };
        for (&member, case) in members.iter().zip(cases) {
            ir.continue_in(terminator, case.block);
            terminator = Op::Return(synthesize::call(ir, member, &args[1..]));
        }
        ir.continue_in(terminator, default);
        if let Some(fallback) = fallback {
            return synthesize::call(ir, fallback, args);
        }
        traps::fail(ir, "a call through a pointer that is null, pure virtual, or to no function of its type");
        let (result, _) = ir.module.types.signature(ir.module.globals[ir.body.function].value_type)?;
        (result != Type::VOID).then(|| ir.undef(result))
    }
}

/// The type of the function that `inst` calls, if it does so through a pointer.
fn type_called_by_pointer(module: &mut Context, body: &Body, inst: Inst) -> Option<Type> {
    let Op::Call { callee, args, .. } = body.insts[inst].op else { return None };
    let is_assembly = callee.as_const().is_some_and(|it| matches!(module.constants.kind(it), ConstKind::Foreign(_)));
    if is_assembly || calls::target(module, callee).is_some() {
        return None;
    }
    let params: Vec<Type> = body.pools.values[args].iter().map(|&arg| body.type_of(module, arg)).collect();
    Some(module.types_mut().function(body.insts[inst].ty, &params, false))
}

/// Which functions of a type a switch has. Were there one switch for each type, a virtual function that calls another
/// of its type would count as recursive.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Scope {
    All,
    /// Those at this offset in a vtable.
    Slot(i64),
    /// Those whose address is taken otherwise than by a vtable.
    Loose,
}

#[derive(Default)]
struct Switches {
    members: FxHashMap<(Type, Scope), Vec<Global>>,
    functions: FxHashMap<(Type, Scope), Global>,
    undefined: Vec<(Type, Scope, Global)>,
}

impl Switches {
    fn new(families: &FxHashMap<Type, Family>, slots: &Slots) -> Self {
        let mut switches = Self::default();
        for (&ty, family) in families {
            for &member in &family.members {
                let scopes = match slots.of(member) {
                    Some(slots) => slots.iter().copied().map(Scope::Slot).collect(),
                    None => vec![Scope::Loose],
                };
                for scope in scopes.into_iter().chain([Scope::All]) {
                    switches.members.entry((ty, scope)).or_default().push(member);
                }
            }
        }
        switches
    }

    fn redirect(&mut self, ir: &mut Cursor<'_>, inst: Inst) -> Rewrite {
        let (Some(ty), Op::Call { callee, args, .. }) =
            (type_called_by_pointer(ir.module, ir.body, inst), ir.inst(inst).op)
        else {
            return Rewrite::Keep;
        };
        let scope = match vtables::slot_read(ir.module, ir.body, callee).map(Scope::Slot) {
            Some(slot) if self.members.contains_key(&(ty, slot)) => slot,
            Some(_) => Scope::Loose,
            None => Scope::All,
        };
        // A device may keep an address space in the upper half of a generic pointer.
        let args = [vec![ir.cast(CastOp::PtrToInt, callee, Type::I32)], ir.values(args)].concat();
        let function = self.function(ir.module, ty, scope);
        synthesize::call(ir, function, &args).map_or(Rewrite::Remove, Rewrite::Replace)
    }

    fn for_loose_functions(&mut self, module: &mut Module, ty: Type) -> Option<Global> {
        self.members.contains_key(&(ty, Scope::Loose)).then(|| self.function(module.context(), ty, Scope::Loose))
    }

    fn function(&mut self, module: &mut Context, ty: Type, scope: Scope) -> Global {
        let count = self.functions.len();
        *self.functions.entry((ty, scope)).or_insert_with(|| {
            let (result, params) = module.types.signature(ty).unwrap_or((Type::VOID, &[]));
            let params = [&[Type::I32], params].concat();
            let value_type = module.types_mut().function(result, &params, false);
            let mut attributes = AttributeList::default();
            attributes.function.add(Attribute::Convergent);
            let kind = synthesize::definition(Role::Callee, module.add_attributes(attributes), Vec::new());
            let name = format!("dispatch.{}", count + 1);
            let data = GlobalData::new(name.as_bytes(), AddressSpace::PRIVATE, value_type, kind);
            let function = module.add_global(GlobalData { linkage: Linkage::Internal, ..data });
            self.undefined.push((ty, scope, function));
            function
        })
    }
}
