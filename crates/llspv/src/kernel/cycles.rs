//! Initializers that lead back to their own variable, as those of a circular list do.
//!
//! SPIR-V can name only a variable that is defined earlier. So each other address starts as a mark, and is filled in
//! whenever the module is entered and finds that not yet done. Many work-items may do so at once, and one may be slow:
//! a compare-exchange keeps it from undoing what another has stored since.
//!
//! PoCL 7.1 loses the other members of an initializer that holds the address of a variable that can change. So in an
//! object that a constructor has made, every such address is filled in.
//!
//! Needs: address spaces are inferred. Leaves: no such cycle in global memory. Constant memory cannot be filled in.
//!
//! ```text
//! @ring = global ptr @ring     =>     @ring = global ptr <mark>
//! kernel @k:                          kernel @k: if not yet done: cmpxchg @ring, <mark>, @ring
//! ```

use crate::error::{Error, Result};
use crate::front::globals;
use crate::ir::{
    Access, AddressSpace, Align, Attributes, CastOp, Const, ConstKind, Cursor, Entity, Expr, Global, GlobalData,
    GlobalKind, IntPredicate, Linkage, Module, Op, Ordering, Rewrite, Role, SideTable, SyncScope, Type, Value,
    Variable, rewrite,
};
use crate::limits;
use crate::program::Program;
use crate::program::synthesize;

/// No object has this address.
const MARK: i64 = -3;

/// A member of a variable that waits for its value.
struct Gap {
    variable: Global,
    offset: u64,
    mark: Const,
    value: Const,
}

pub fn cut(program: &mut Program<'_>) -> Result<()> {
    let mut cutter = Cutter { ranks: ranks(&program.module), module: &mut program.module, gaps: Vec::new() };
    for variable in cutter.module.globals.keys() {
        cutter.cut_variable(variable).map_err(|error| error.in_global(variable))?;
    }
    let gaps = cutter.gaps;
    if gaps.is_empty() {
        return Ok(());
    }
    program.load_all()?;
    let entries = program.definitions().into_iter().filter(|&function| globals::is_linked(&program.module, function));
    let entries: Vec<Global> = entries.collect();
    let fill = define_filling(program, &gaps)?;
    // A library's variables may be read with no call to it.
    if !entries.iter().any(|&entry| program.module.globals[entry].is_entry_point()) {
        globals::add_initializer(program, fill)?;
    }
    for entry in entries {
        let Some(body) = &mut program.bodies[entry] else { continue };
        let mut is_first = true;
        rewrite(program.module.context(), body, |ir, _| {
            if std::mem::take(&mut is_first) {
                synthesize::call(ir, fill, &[]);
            }
            Ok(Rewrite::Keep)
        })?;
    }
    Ok(())
}

fn initializer(module: &Module, global: Global) -> Option<Const> {
    module.globals[global].variable()?.initializer
}

/// An order in which the variables can be defined, but for cycles.
#[derive(Default)]
struct Ranks {
    /// From 1, for those that have an initializer.
    variables: SideTable<Global, u32>,
    /// The greatest rank among the variables that a constant names.
    constants: SideTable<Const, u32>,
    /// Whether any of those is in global memory and is not constant.
    names_changing_variable: SideTable<Const, bool>,
}

fn ranks(module: &Module) -> Ranks {
    enum Step {
        Enter(Const),
        Leave(Global),
    }
    let (constants, mut ranks, mut count) = (&module.constants, Ranks::default(), 0);
    let mut seen = SideTable::<Const, bool>::default();
    let mut steps: Vec<Step> =
        module.globals.keys().filter_map(|it| initializer(module, it)).map(Step::Enter).collect();
    while let Some(step) = steps.pop() {
        match step {
            Step::Enter(constant) if std::mem::replace(&mut seen[constant], true) => {}
            Step::Enter(constant) => match constants.kind(constant) {
                ConstKind::Global(global) => {
                    steps.extend(
                        initializer(module, global).into_iter().flat_map(|it| [Step::Leave(global), Step::Enter(it)]),
                    );
                }
                kind => constants.for_each_part(kind, |part| steps.push(Step::Enter(part))),
            },
            Step::Leave(global) => {
                count += 1;
                ranks.variables[global] = count;
            }
        }
    }
    // Parts come before the constants that they are in.
    for constant in (0..constants.len()).map(Const::new).filter(|&constant| count != 0 && seen[constant]) {
        let global = module.as_global(constant.into());
        let mut rank = global.map_or(0, |global| ranks.variables[global]);
        let mut can_change = global.map(|global| &module.globals[global]).is_some_and(|data| {
            data.space == AddressSpace::GLOBAL && data.variable().is_some_and(|variable| !variable.is_constant)
        });
        constants.for_each_part(constants.kind(constant), |part| {
            rank = rank.max(ranks.constants[part]);
            can_change |= ranks.names_changing_variable[part];
        });
        ranks.constants[constant] = rank;
        ranks.names_changing_variable[constant] = can_change;
    }
    ranks
}

struct Cutter<'a> {
    module: &'a mut Module,
    ranks: Ranks,
    gaps: Vec<Gap>,
}

impl Cutter<'_> {
    fn cut_variable(&mut self, global: Global) -> Result<()> {
        let data = &self.module.globals[global];
        let (Some(&variable), AddressSpace::GLOBAL) = (data.variable(), data.space) else { return Ok(()) };
        let align = variable.align.unwrap_or(self.module.types.align(data.value_type));
        let initializer = variable.initializer.map(|whole| self.with_gaps(global, whole, 0, align)).transpose()?;
        if initializer != variable.initializer {
            self.module.globals[global].kind =
                GlobalKind::Variable(Variable { initializer, is_constant: false, ..variable });
        }
        Ok(())
    }

    /// Whether `value`, a part of the initializer of `variable`, has an address that must be filled in.
    fn has_gap(&self, variable: Global, value: Const) -> bool {
        let (data, rank) = (&self.module.globals[variable], self.ranks.variables[variable]);
        let is_object =
            data.variable().is_some_and(|it| it.is_constructed) && self.module.types.is_aggregate(data.value_type);
        // A variable that no initializer names has no rank, and is in no cycle.
        rank != 0 && self.ranks.constants[value] >= rank || is_object && self.ranks.names_changing_variable[value]
    }

    /// `value` lies `offset` bytes into a variable of this alignment. Recurses no deeper than types nest.
    fn with_gaps(&mut self, variable: Global, value: Const, offset: u64, align: Align) -> Result<Const> {
        if !self.has_gap(variable, value) {
            return Ok(value);
        }
        let Module { types, constants, .. } = &mut *self.module;
        let ty = constants.ty(value);
        if let ConstKind::Aggregate(members) = constants.kind(value) {
            let mut members = constants.list(members).to_vec();
            for (index, member) in (0..).zip(&mut members) {
                let offset = offset.wrapping_add(self.module.types.offset(ty, index));
                *member = self.with_gaps(variable, *member, offset, align)?;
            }
            return Ok(self.module.constants.aggregate(&self.module.types, ty, &members));
        }
        let bits = types.bits(ty);
        if !types.is_scalar(ty) || !matches!(bits, 32 | 64) || align.at_offset(offset).bytes() < bits / 8 {
            return Err(Error::unsupported(
                "an initializer leads back to its own global, by a member that is not aligned",
            ));
        }
        if self.gaps.len() == limits::CYCLIC_ADDRESSES as usize {
            return Err(Error::limit(
                "the number of addresses that close a cycle of initializers",
                limits::CYCLIC_ADDRESSES,
            ));
        }
        let integer = types.int(bits as u32);
        let mut mark = constants.int(types, integer, MARK);
        if ty != integer {
            let op = if types.is_pointer(ty) { CastOp::IntToPtr } else { CastOp::Bitcast };
            mark = constants.intern(types, ty, ConstKind::Expr(Expr::Cast { op, value: mark }));
        }
        self.gaps.push(Gap { variable, offset, mark, value });
        Ok(mark)
    }
}

/// A function that fills the gaps, unless a flag says that they are filled.
fn define_filling(program: &mut Program<'_>, gaps: &[Gap]) -> Result<Global> {
    let module = &mut program.module;
    let clear = Variable { initializer: Some(module.constants.zero(&module.types, Type::I32)), ..Variable::default() };
    let (procedure, code) = (module.types.function(Type::VOID, &[], false), module.types.layout().program_space);
    let definition = synthesize::definition(Role::Callee, Attributes::NONE, Vec::new());
    let [flag, function] = [
        GlobalData::new(b"cycles.closed", AddressSpace::GLOBAL, Type::I32, GlobalKind::Variable(clear)),
        GlobalData::new(b"cycles.close", code, procedure, definition),
    ]
    .map(|data| module.globals.push(GlobalData { linkage: Linkage::Internal, ..data }));
    let flag = module.address_of(flag).into();
    synthesize::define(program, function, |ir, _| {
        let state = ir.load(Type::I32, flag, atomic(ir, Type::I32, Ordering::Acquire));
        let (condition, then, done) =
            (ir.icmp(IntPredicate::Eq, state, 0), ir.body.create_block(), ir.body.create_block());
        ir.continue_in(Op::Branch { condition, then, otherwise: done }, then);
        gaps.iter().for_each(|gap| fill(ir, gap));
        let set = ir.word(1);
        ir.store(flag, set, atomic(ir, Type::I32, Ordering::Release));
        ir.continue_in(Op::Jump(done), done);
        None
    })?;
    Ok(function)
}

fn fill(ir: &mut Cursor<'_>, gap: &Gap) {
    let (ty, base) = (ir.module.constants.ty(gap.value), Value::from(ir.module.address_of(gap.variable)));
    let (pointer, access) = (ir.byte_address(base, gap.offset as i64), atomic(ir, ty, Ordering::AcqRel));
    let (expected, desired, pair) =
        (gap.mark.into(), gap.value.into(), ir.module.types_mut().structure(&[ty, Type::BOOL], false));
    ir.push(Op::CmpXchg { pointer, expected, desired, access, failure: Ordering::Acquire }, pair);
}

fn atomic(ir: &Cursor<'_>, ty: Type, ordering: Ordering) -> Access {
    let align = Align::covering(ir.module.types.store_size(ty));
    Access { ordering: Some(ordering), scope: SyncScope::Device, ..Access::aligned(align) }
}
