//! What the readers share: putting a body together, result types, and the upgrades of older and newer forms.

use crate::error::{Error, Result};
use crate::ir::{
    Attachment, Block, Body, CastOp, Const, ConstKind, DebugKind, EarlyChecks, Expr, Field, Flags, Inst, List,
    Location, Metadata, Module, Op, Pool, Type, TypeKind, Types, UNDEFINED_LANE, Value,
};

/// An empty module with the room that so many bytes of bitcode usually take. Its tables would otherwise each grow
/// several times.
pub fn new_module(bytes: usize) -> Module {
    let mut module = Module::default();
    module.constants.reserve((bytes / 64).clamp(112, 896));
    module.globals.reserve(32);
    module.attributes.reserve(16);
    module.metadata.nodes.reserve(128);
    module.metadata.operands.reserve(128);
    module.metadata.strings.reserve(512);
    module.metadata.names.reserve(56, 768);
    module
}

/// Fills a body that was just reset, one block after another.
pub struct BodyBuilder<'a> {
    pub module: &'a mut Module,
    pub body: &'a mut Body,
    /// The open block, and where it starts in the body's order.
    open: Option<(Block, usize)>,
    checks: EarlyChecks,
    unresolved: usize,
    /// How many debug records know the instruction that they stand before.
    placed_records: usize,
    /// Convergence tokens, each after the place of its call in the body's order.
    tokens: Vec<(usize, Value)>,
}

impl<'a> BodyBuilder<'a> {
    pub fn new(module: &'a mut Module, body: &'a mut Body) -> Self {
        Self {
            module,
            body,
            open: None,
            checks: EarlyChecks::default(),
            unresolved: 0,
            placed_records: 0,
            tokens: Vec::new(),
        }
    }

    /// Makes room for about so many instructions. Growing would copy them, but a huge page is cleared whole, so room
    /// to spare is not free either.
    pub fn reserve(&mut self, insts: usize) {
        self.body.insts.reserve(insts);
        self.body.order.reserve(2 * insts);
        self.body.pools.values.reserve(insts / 2);
        self.body.pools.edges.reserve(insts / 16);
    }

    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.body.type_of(self.module, value)
    }

    /// Whether a block was begun and has no terminator yet.
    #[inline]
    pub fn in_block(&self) -> bool {
        self.open.is_some()
    }

    /// Starts a block made by [`Body::create_block`]. A terminator ends it.
    pub fn begin_block(&mut self, block: Block) {
        self.checks.begin_block(self.body);
        self.body.layout.push(block);
        self.open = Some((block, self.body.order.mark()));
    }

    /// As [`Self::push`], for a reader that changes no instruction afterwards. If all are pushed so, the verifier has
    /// little left to do.
    #[inline(always)]
    pub fn push_final(&mut self, op: Op, ty: Type) -> Inst {
        let inst = self.checks.create(self.module, self.body, op, ty);
        self.place(inst, op.is_terminator())
    }

    /// The same in one copy, where `op` is rare or not known.
    #[inline(never)]
    pub fn push_any_final(&mut self, op: Op, ty: Type) -> Inst {
        self.push_final(op, ty)
    }

    /// Always inlined: where `op` is known, all but its own case folds away.
    #[inline(always)]
    pub fn push(&mut self, op: Op, ty: Type) -> Inst {
        let inst = self.body.create(self.module, op, ty, None);
        self.place(inst, op.is_terminator())
    }

    #[inline(always)]
    fn place(&mut self, inst: Inst, is_terminator: bool) -> Inst {
        self.body.order.push(inst);
        if self.placed_records != self.body.source.debug_records.len() {
            self.place_debug_records(inst);
        }
        if is_terminator && let Some((block, start)) = self.open.take() {
            self.body.blocks[block] = self.body.order.since(start);
        }
        inst
    }

    /// Pushes a cast, unless it only changes a pointee or turns bytes into an integer: then the result is `value`.
    pub fn cast(&mut self, op: CastOp, flags: Flags, value: Value, ty: Type) -> Value {
        match upgrade_cast(&self.module.types, op, self.type_of(value), ty) {
            Some(op) => self.push_any_final(Op::Cast { op, flags, value }, ty).into(),
            None => value,
        }
    }

    /// Stands in for a value that is used before it is read.
    pub fn forward(&mut self, ty: Type) -> Inst {
        self.unresolved += 1;
        self.body.create(self.module, Op::Forward, ty, None)
    }

    /// Gives a stand-in its value, once.
    pub fn define(&mut self, forward: Inst, value: Value) -> Result<()> {
        let mut value = self.body.resolve(value);
        if self.body.insts[forward].ty != self.type_of(value) {
            return Err(Error::invalid("a value is used with a type other than its own"));
        }
        if value == forward.into() {
            // Only unreachable code can define a value as a cast of itself.
            value = self.module.constants.undef(&self.module.types, self.type_of(value)).into();
        }
        // No instruction has noted the features of a constant that it used by a stand-in.
        self.body.features |= self.module.operand_features(value);
        self.body.alias(forward, value);
        self.unresolved -= 1;
        Ok(())
    }

    /// Adds a debug record, which stands before the next instruction. A record whose variable is unknown is dropped.
    pub fn debug_record(
        &mut self,
        is_address: bool,
        value: Option<Value>,
        nodes: [Metadata; 2],
        location: Option<Location>,
    ) {
        let [variable, expression] = nodes;
        if self.module.metadata.debug_kind(variable) == Some(DebugKind::LocalVariable) {
            let before = self.body.insts.next_key();
            let record = crate::ir::DebugRecord { before, is_address, value, variable, expression, location };
            self.body.source.debug_records.push(record);
        }
    }

    /// Makes the debug records that wait for the next instruction stand before `inst`.
    #[inline(never)]
    pub fn place_debug_records(&mut self, inst: Inst) {
        for record in &mut self.body.source.debug_records[self.placed_records..] {
            record.before = inst;
            self.placed_records += 1;
        }
    }

    /// Attaches a node other than `!dbg`, in any order. The caller has asked [`is_kept_attachment`].
    pub fn attach(&mut self, inst: Inst, attachment: Attachment) {
        self.body.source.attachments.push((inst, attachment));
    }

    /// Notes the convergence token of the call that is pushed next.
    pub fn note_token(&mut self, token: Value) {
        self.tokens.push((self.body.order.mark(), token));
    }

    pub fn finish(self) -> Result<()> {
        let body = self.body;
        if body.layout.is_empty() || self.open.is_some() {
            return Err(Error::invalid("a function ends without a terminator"));
        }
        if body.layout.len() != body.blocks.len() {
            return Err(Error::invalid("a block is named but never defined"));
        }
        if self.unresolved != 0 {
            return Err(Error::invalid("a value is used but never defined"));
        }
        body.source.debug_records.truncate(self.placed_records);
        for (place, token) in self.tokens {
            let call = body.order[body.order.since(place)].first().copied();
            body.source.tokens.extend(call.map(|call| (call, body.resolve(token).as_inst())));
        }
        body.source.attachments.sort_by_key(|entry| entry.0);
        body.source.param_names.sort_unstable();
        self.checks.finish(body);
        Ok(())
    }
}

/// Whether any pass looks at an instruction's attachment of this name.
pub fn is_kept_attachment(name: &[u8]) -> bool {
    const KEPT: [&[u8]; 6] =
        [b"llvm.loop", b"hlsl.controlflow.hint", b"nontemporal", b"fpmath", b"alias.scope", b"noalias"];
    KEPT.contains(&name) || name.starts_with(b"spirv.")
}

/// The text of inline assembly, with the directive that `inteldialect` stands for.
pub fn in_dialect(text: &[u8], is_intel: bool) -> Vec<u8> {
    let directive: &[u8] = if is_intel && !text.is_empty() { b".intel_syntax\n" } else { b"" };
    [directive, text].concat()
}

/// The location that a `!DILocation` node gives.
pub fn location(module: &Module, node: Metadata) -> Option<Location> {
    let metadata = &module.metadata;
    (metadata.debug_kind(node)? == DebugKind::Location).then_some(Location {
        line: metadata.field_number(node, Field::Line) as u32,
        column: metadata.field_number(node, Field::Column) as u32,
        scope: metadata.field_node(node, Field::Scope)?,
        inlined_at: metadata.field_node(node, Field::InlinedAt),
    })
}

/// The cast that is left once pointees are erased and bytes are integers; `None` if that changes nothing.
/// A reader passes `ptrtoaddr` as `ptrtoint`.
#[inline]
pub fn upgrade_cast(types: &Types, op: CastOp, from: Type, to: Type) -> Option<CastOp> {
    if op != CastOp::Bitcast {
        return Some(op);
    }
    let same_shape = types.lanes(from) == types.lanes(to) && types.bits(from) == types.bits(to);
    match (types.kind(types.scalar(from)), types.kind(types.scalar(to))) {
        _ if from == to => None,
        (TypeKind::Pointer(_), TypeKind::Int(_)) if same_shape => Some(CastOp::PtrToInt),
        (TypeKind::Int(_), TypeKind::Pointer(_)) if same_shape => Some(CastOp::IntToPtr),
        _ => Some(op),
    }
}

/// A constant expression, with the same upgrades as an instruction gets.
pub fn expression(module: &mut Module, expr: Expr, ty: Type) -> Const {
    let expr = match expr {
        Expr::Cast { op, value } => match upgrade_cast(&module.types, op, module.constants.ty(value), ty) {
            Some(op) => Expr::Cast { op, value },
            None => return value,
        },
        _ => expr,
    };
    module.constants.intern(&module.types, ty, ConstKind::Expr(expr))
}

/// The type of a `getelementptr`: its base's, in a vector if any index is one.
#[inline]
pub fn gep_type(types: &mut Types, base: Type, indices: impl IntoIterator<Item = Type>) -> Type {
    match indices.into_iter().find_map(|index| types.lanes(index)) {
        Some(len) if types.is_pointer(base) => types.vector(base, len),
        _ => base,
    }
}

/// The type that the indices of `extractvalue` or `insertvalue` lead to.
pub fn member_type(types: &Types, aggregate: Type, indices: &[u32]) -> Result<Type> {
    let member = types.nested_member(aggregate, indices);
    member.ok_or_else(|| Error::invalid("the indices do not lead to a member of the aggregate"))
}

/// The lanes that the constant mask of a `shufflevector` picks.
pub fn shuffle_mask(module: &Module, mask: Value) -> Result<Vec<u32>> {
    let mut pool = Pool::default();
    let lanes = add_shuffle_mask(module, mask, &mut pool)?;
    Ok(pool[lanes].to_vec())
}

/// The same, as a list of `pool`.
pub fn add_shuffle_mask(module: &Module, mask: Value, pool: &mut Pool<u32>) -> Result<List<u32>> {
    let invalid = || Error::invalid("the mask of a `shufflevector` is not a constant vector of `i32`");
    let (types, constants) = (&module.types, &module.constants);
    let mask = mask.as_const().filter(|&mask| types.scalar(constants.ty(mask)) == Type::I32).ok_or_else(invalid)?;
    let len = types.lanes(constants.ty(mask)).ok_or_else(invalid)? as usize;
    let start = pool.mark();
    for index in 0..len {
        let lane = match constants.kind(mask) {
            ConstKind::Aggregate(lanes) => constants.kind(*constants.list(lanes).get(index).ok_or_else(invalid)?),
            ConstKind::Null => ConstKind::Bits(0),
            ConstKind::Undef | ConstKind::Poison => ConstKind::Undef,
            _ => return Err(invalid()),
        };
        pool.push(match lane {
            ConstKind::Bits(lane) => lane as u32,
            ConstKind::Undef | ConstKind::Poison => UNDEFINED_LANE,
            _ => return Err(invalid()),
        });
    }
    Ok(pool.since(start))
}
