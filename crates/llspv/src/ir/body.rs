//! The body of one function: an arena of instructions, and the blocks that put some of them in order.

use std::cell::Cell;

use llspv_spirv::Op as Opcode;

use super::{
    Attachment, BinaryOp, Block, CastOp, DebugRecord, Definition, Entity, Features, Global, Inst, List, Location,
    Metadata, Module, Op, Pool, Pools, Settled, SideTable, Table, Type, Value,
};
use crate::limits;

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub op: Op,
    /// `void` if there is no result.
    pub ty: Type,
    /// The instruction of the input that this one is, or was made for. What the input said of it is kept under that key.
    pub origin: Inst,
}

const _: () = assert!(size_of::<Instruction>() == 28);

/// One value of this type serves for function after function, and keeps its memory.
#[derive(Clone, Debug)]
pub struct Body {
    pub function: Global,
    pub params: Vec<Inst>,
    pub insts: Table<Inst, Instruction>,
    pub pools: Pools,
    /// The blocks in use, the entry first.
    pub layout: Vec<Block>,
    /// Each block's run of `order`: phis, then other instructions, then one terminator.
    pub blocks: Table<Block, List<Inst>>,
    /// To change a block, add its new contents here and point the block at them.
    pub order: Pool<Inst>,
    pub features: Features,
    pub source: Source,
    has_aliases: bool,
    /// Only ever grows.
    pub(super) alias_count: usize,
    pub(super) settled: Settled,
    /// Whether it was just read, and passed all of the [`EarlyChecks`](super::EarlyChecks).
    pub(super) passed_early_checks: Cell<bool>,
    /// The instructions whose operands those could not tell to be available.
    pub(super) far_users: Vec<Inst>,
}

/// What the input said beside the instructions, keyed by their origins.
#[derive(Clone, Debug, Default)]
pub struct Source {
    /// For each parameter that has a name, in order.
    pub param_names: Vec<(u32, Box<[u8]>)>,
    /// Where each instruction starts in a text, in bytes. Empty for bitcode.
    pub offsets: SideTable<Inst, u32>,
    pub locations: SideTable<Inst, Option<Location>>,
    /// Sorted by instruction. `!dbg` is in `locations`, and readers leave out what we never use, such as `!tbaa`.
    pub attachments: Vec<(Inst, Attachment)>,
    /// Each call that names a convergence token, with that token unless it is a constant.
    pub tokens: Vec<(Inst, Option<Inst>)>,
    /// In the order of the input.
    pub debug_records: Vec<DebugRecord>,
    /// For a jump that went when two blocks were joined, what came after it. Only debug records need it.
    pub joins: SideTable<Inst, Option<Inst>>,
}

impl Default for Body {
    fn default() -> Self {
        Self {
            function: Global::new(0),
            params: Vec::new(),
            insts: Table::default(),
            pools: Pools::default(),
            layout: Vec::new(),
            blocks: Table::default(),
            order: Pool::default(),
            features: Features::empty(),
            source: Source::default(),
            has_aliases: false,
            alias_count: 0,
            settled: Settled::default(),
            passed_early_checks: Cell::new(false),
            far_users: Vec::new(),
        }
    }
}

impl Body {
    /// Starts over with no blocks, and the parameters of `function`.
    pub fn reset(&mut self, module: &Module, function: Global) {
        self.function = function;
        self.params.clear();
        self.insts.clear();
        self.pools.clear();
        self.layout.clear();
        self.blocks.clear();
        self.order.clear();
        self.features = Features::empty();
        self.source.param_names.clear();
        self.source.offsets.clear();
        self.source.locations.clear();
        self.source.attachments.clear();
        self.source.tokens.clear();
        self.source.debug_records.clear();
        self.source.joins.clear();
        self.has_aliases = false;
        self.settled.set(None);
        self.passed_early_checks.set(false);
        self.far_users.clear();
        let Some((result, params)) = module.types.signature(module.globals[function].value_type) else { return };
        self.features |= module.types.features(result);
        for (number, &ty) in params.iter().enumerate() {
            let param = self.create(module, Op::Param(number as u32), ty, None);
            self.params.push(param);
        }
    }

    /// Adds an instruction to the arena but to no block, and notes its features. With no `origin` it is its own.
    #[inline(always)]
    pub fn create(&mut self, module: &Module, op: Op, ty: Type, origin: Option<Inst>) -> Inst {
        self.features |= self.features_of(module, &op, ty);
        let origin = origin.unwrap_or(self.insts.next_key());
        self.insts.push(Instruction { op, ty, origin })
    }

    /// An empty block, not yet in the layout.
    pub fn create_block(&mut self) -> Block {
        self.blocks.push(List::EMPTY)
    }

    #[inline]
    pub fn block(&self, block: Block) -> &[Inst] {
        &self.order[self.blocks[block]]
    }

    pub fn set_block(&mut self, block: Block, insts: &[Inst]) {
        self.blocks[block] = self.order.add(insts);
    }

    /// The instructions of all blocks, in order.
    pub fn all_insts(&self) -> impl Iterator<Item = Inst> {
        Insts { body: self, blocks: self.layout.iter(), insts: [].iter() }
    }

    #[inline]
    pub fn phis(&self, block: Block) -> &[Inst] {
        let insts = self.block(block);
        &insts[..insts.iter().take_while(|&&inst| matches!(self.insts[inst].op, Op::Phi(_))).count()]
    }

    #[inline]
    pub fn terminator(&self, block: Block) -> Option<Inst> {
        self.block(block).last().copied()
    }

    /// A block may come more than once.
    #[inline]
    pub fn for_each_successor(&self, block: Block, visit: impl FnMut(Block)) {
        if let Some(terminator) = self.terminator(block) {
            self.insts[terminator].op.for_each_successor(&self.pools, visit);
        }
    }

    #[inline]
    pub fn type_of(&self, module: &Module, value: Value) -> Type {
        self.type_inline(module, value)
    }

    /// For the few places that every instruction passes.
    #[inline(always)]
    pub fn type_inline(&self, module: &Module, value: Value) -> Type {
        match value.definition() {
            Definition::Inst(inst) => self.insts[inst].ty,
            Definition::Const(constant) => module.constants.ty(constant),
        }
    }

    /// The operation that gives `value`, unless it is a constant.
    #[inline]
    pub fn op_of(&self, value: Value) -> Option<Op> {
        Some(self.insts[value.as_inst()?].op)
    }

    /// The node attached under `name` to the instruction that `inst` came from.
    pub fn attachment(&self, module: &Module, inst: Inst, name: &str) -> Option<Metadata> {
        let (origin, all) = (self.insts[inst].origin, &self.source.attachments);
        let from_first = &all[all.partition_point(|entry| entry.0 < origin)..];
        module.metadata.find(from_first.iter().take_while(|entry| entry.0 == origin).map(|entry| &entry.1), name)
    }

    /// Changes the blocks that all phis name.
    pub fn rename_predecessors(&mut self, renamed: &SideTable<Block, Option<Block>>) {
        (0..self.layout.len()).for_each(|at| self.rename_in_phis(self.layout[at], renamed));
    }

    /// Changes the blocks that the phis of `block` name.
    pub fn rename_in_phis(&mut self, block: Block, renamed: &SideTable<Block, Option<Block>>) {
        for &inst in &self.order[self.blocks[block]] {
            let Op::Phi(incoming) = self.insts[inst].op else { break };
            for edge in &mut self.pools.edges[incoming] {
                edge.block = renamed[edge.block].unwrap_or(edge.block);
            }
        }
    }

    /// Makes `inst`, which the caller takes out of its block, stand for `value`, which must not lead back to it.
    /// Uses keep the old name until [`Self::resolve_aliases`].
    pub fn alias(&mut self, inst: Inst, value: Value) {
        self.insts[inst].op = Op::Alias(value);
        self.has_aliases = true;
        self.alias_count += 1;
    }

    /// The value that `value` stands for.
    #[inline]
    pub fn resolve(&self, value: Value) -> Value {
        resolve(&self.insts, value)
    }

    /// Replaces the aliases among the operands of one instruction.
    #[inline(always)]
    pub fn resolve_operands(&mut self, inst: Inst) {
        if self.has_aliases && self.uses_alias(inst) {
            self.replace_aliases(inst);
        }
    }

    #[inline(always)]
    pub(super) fn uses_alias(&self, inst: Inst) -> bool {
        let mut found = false;
        self.insts[inst].op.for_each_operand(
            &self.pools,
            #[inline(always)]
            |operand| found |= operand.as_inst().is_some_and(|used| matches!(self.insts[used].op, Op::Alias(_))),
        );
        found
    }

    #[inline(never)]
    fn replace_aliases(&mut self, inst: Inst) {
        let mut op = self.insts[inst].op;
        op.map_operands(&mut self.pools, |value| resolve_and_shorten(&mut self.insts, value));
        self.insts[inst].op = op;
    }

    /// As [`Self::resolve_aliases`], where only phis and the instructions from `first_new` on can use one.
    pub(super) fn resolve_late_aliases(&mut self, first_new: Inst) {
        if !self.has_aliases {
            return;
        }
        for at in 0..self.layout.len() {
            for &inst in &self.order[self.blocks[self.layout[at]]] {
                let Op::Phi(incoming) = self.insts[inst].op else { break };
                for edge in &mut self.pools.edges[incoming] {
                    edge.value = resolve_and_shorten(&mut self.insts, edge.value);
                }
            }
        }
        (first_new.index()..self.insts.len()).for_each(|new| self.resolve_operands(Inst::new(new)));
        debug_assert!(!self.all_insts().any(|inst| self.uses_alias(inst)), "a block came before its dominator");
        self.has_aliases = false;
    }

    /// Replaces every use of an alias.
    pub fn resolve_aliases(&mut self) {
        if !self.has_aliases {
            return;
        }
        (0..self.layout.len()).for_each(|at| self.resolve_run(self.blocks[self.layout[at]]));
        self.has_aliases = false;
    }

    /// Replaces the aliases among the operands of a run of `order`.
    #[inline]
    pub(super) fn resolve_run(&mut self, run: List<Inst>) {
        if self.has_aliases {
            self.replace_aliases_in(run);
        }
    }

    fn replace_aliases_in(&mut self, mut run: List<Inst>) {
        while let Some(at) = self.order[run].iter().position(|&inst| self.uses_alias(inst)) {
            self.replace_aliases(self.order[run][at]);
            run = run.skip(at + 1);
        }
    }

    /// The features of one instruction, less those of the instructions that it uses.
    #[inline(always)]
    pub fn features_of(&self, module: &Module, op: &Op, ty: Type) -> Features {
        let types = &module.types;
        match *op {
            Op::Call { callee, args, .. } => return self.features_of_call(module, callee, args, ty),
            Op::Gep { source, base, indices, .. } => return self.features_of_gep(module, source, base, indices, ty),
            _ => {}
        }
        let mut features = types.result_features(ty);
        op.for_each_operand(
            &self.pools,
            #[inline(always)]
            |operand| features |= module.operand_features(operand),
        );
        let of_value = |value: Value| types.features(self.type_of(module, value));
        let numeric = match *op {
            Op::Binary { op: BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, .. } => Features::empty(),
            Op::Binary { .. } | Op::Load { .. } | Op::AtomicRmw { .. } => types.features(ty),
            Op::ICmp { predicate, lhs, .. } if !predicate.is_equality() => of_value(lhs),
            Op::Cast { op: CastOp::ZExt | CastOp::SExt | CastOp::UiToFp | CastOp::SiToFp, .. } => Features::empty(),
            Op::Cast { value, .. } => types.features(ty) | of_value(value),
            Op::Store { value, .. } => types.features(self.type_inline(module, value)),
            Op::Switch { value, .. } | Op::CmpXchg { desired: value, .. } => of_value(value),
            Op::ExtractElement { index, .. } | Op::InsertElement { index, .. } => of_value(index),
            Op::Copy { size, .. } => of_value(size),
            Op::View { pointee, .. } => types.features(pointee),
            Op::Alloca { allocated, count, .. } => types.features(allocated) | of_value(count),
            _ => Features::empty(),
        };
        features |= as_numbers(numeric);
        features
            | match *op {
                Op::Cast { op: CastOp::AddrSpace, value, .. } => types.cast_features(self.type_of(module, value), ty),
                Op::Alloca { .. } => Features::ALLOCA,
                Op::Unreachable => Features::UNREACHABLE,
                Op::Load { access, .. } | Op::Store { access, .. } if access.ordering.is_some() => Features::ATOMIC,
                Op::AtomicRmw { .. } | Op::CmpXchg { .. } | Op::Fence { .. } => Features::ATOMIC,
                Op::Spirv { opcode: Opcode::AbortKHR | Opcode::Kill, .. } => Features::EXIT,
                Op::Freeze(_) => Features::FREEZE,
                Op::Switch { .. } => Features::SWITCH,
                Op::ExtractValue { .. } => Features::AGGREGATE_VALUE,
                Op::Select { .. } if types.is_aggregate(ty) || types.handle(ty).is_some() => Features::COMPOSITE_SELECT,
                Op::Foreign { .. } => Features::UNSUPPORTED,
                _ => Features::empty(),
            }
    }

    #[inline(always)]
    fn features_of_gep(&self, module: &Module, source: Type, base: Value, indices: List<Value>, ty: Type) -> Features {
        let types = &module.types;
        let mut features = types.result_features(ty) | module.operand_features(base);
        let mut numeric = types.features(source);
        for &index in &self.pools.values[indices] {
            features |= module.operand_features(index);
            numeric |= types.features(self.type_inline(module, index));
        }
        if indices.len() > limits::GEP_INDICES as usize {
            features |= Features::IRREGULAR_LAYOUT;
        }
        features | as_numbers(numeric)
    }

    fn features_of_call(&self, module: &Module, callee: Value, args: List<Value>, result: Type) -> Features {
        let (types, args) = (&module.types, &self.pools.values[args]);
        let mut features = types.result_features(result) | module.operand_features(callee);
        // To call a function by its name is not to take its address.
        features.remove(Features::FUNCTION_POINTER);
        features |= module.call_features(callee);
        let signature = module.as_global(callee).and_then(|callee| types.signature(module.globals[callee].value_type));
        let Some((_, params)) = signature.filter(|&(own, params)| own == result && params.len() == args.len()) else {
            return features | module.constant_features(args) | Features::IRREGULAR_CALL;
        };
        for (&arg, &param) in args.iter().zip(params) {
            features |= module.operand_features(arg);
            if self.type_inline(module, arg) != param {
                features |= Features::IRREGULAR_CALL;
            }
        }
        features
    }
}

/// The features of types that are treated as numbers, or kept in memory.
#[inline(always)]
fn as_numbers(features: Features) -> Features {
    if features.contains(Features::BOOL) { features | Features::BOOL_AS_INTEGER } else { features }
}

/// What `flat_map` would give, at a fraction of its cost for each step.
struct Insts<'a> {
    body: &'a Body,
    blocks: std::slice::Iter<'a, Block>,
    insts: std::slice::Iter<'a, Inst>,
}

impl Iterator for Insts<'_> {
    type Item = Inst;

    #[inline(always)]
    fn next(&mut self) -> Option<Inst> {
        match self.insts.next() {
            Some(&inst) => Some(inst),
            None => self.first_of_next_block(),
        }
    }
}

impl Insts<'_> {
    #[inline(never)]
    fn first_of_next_block(&mut self) -> Option<Inst> {
        self.insts = self.blocks.by_ref().map(|&block| self.body.block(block)).find(|insts| !insts.is_empty())?.iter();
        self.insts.next().copied()
    }
}

/// What `value` is an alias of, which may be another.
#[inline(always)]
fn alias_target(insts: &Table<Inst, Instruction>, value: Value) -> Option<Value> {
    match insts[value.as_inst()?].op {
        Op::Alias(target) => Some(target),
        _ => None,
    }
}

#[inline]
fn resolve(insts: &Table<Inst, Instruction>, mut value: Value) -> Value {
    while let Some(next) = alias_target(insts, value) {
        value = next;
    }
    value
}

#[inline(always)]
fn resolve_and_shorten(insts: &mut Table<Inst, Instruction>, value: Value) -> Value {
    match alias_target(insts, value) {
        None => value,
        Some(target) if alias_target(insts, target).is_none() => target,
        Some(_) => shorten(insts, value),
    }
}

/// Points each alias of a chain at its end, so that long chains cost linear time in all.
#[cold]
fn shorten(insts: &mut Table<Inst, Instruction>, mut value: Value) -> Value {
    let end = resolve(insts, value);
    while let Some(Op::Alias(next)) = value.as_inst().map(|inst| &mut insts[inst].op) {
        value = std::mem::replace(next, end);
    }
    end
}
