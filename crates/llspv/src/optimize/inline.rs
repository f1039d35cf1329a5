//! Puts the bodies of callees in place of their calls.

use rustc_hash::FxHashMap;

use super::calls::callee;
use crate::error::Result;
use crate::ir::{
    Attribute, Block, Body, CastOp, DebugKind, DebugRecord, Edge, Entity, Field, FieldValue, Global, GlobalKind,
    Growth, Inst, Instruction, List, Location, Metadata, MetadataTable, Module, Node, Op, Pools, Rewrite, SideTable,
    Type, Value, rewrite,
};

/// A callee that folds to nothing keeps its records, which would otherwise double with each level of calls.
const RECORDS_PER_INSTRUCTION: usize = 4;

/// Inlines each call whose callee `chosen` gives a body for, and such calls in what was inlined. Tells whether there
/// were any.
///
/// Needs: no recursion, and no `byval` in the chosen bodies. Leaves: blocks that may be unreachable, or want merging.
pub fn inline_calls<'a>(
    module: &mut Module,
    body: &mut Body,
    chosen: impl Fn(Global) -> Option<&'a Body>,
) -> Result<bool> {
    let mut inliner = Inliner::default();
    inliner.pending.extend(body.layout.drain(..).rev().map(|block| Piece { block, whole: block }));
    let mut last_piece = SideTable::<Block, Option<Block>>::default();
    while let Some(Piece { block, whole }) = inliner.pending.pop() {
        body.layout.push(block);
        let is_chosen = |(at, &inst): (usize, &Inst)| Some((at, inst, chosen(callee(module, body, inst)?)?));
        let Some((at, call, source)) = body.block(block).iter().enumerate().find_map(is_chosen) else { continue };
        let insts = body.blocks[block];
        let rest = body.blocks.push(insts.skip(at + 1));
        last_piece[whole] = Some(rest);
        inliner.pending.push(Piece { block: rest, whole });
        let entry = inliner.copy(module, body, source, call, rest);
        body.order[insts][at] = body.create(module, Op::Jump(entry), Type::VOID, Some(body.insts[call].origin));
        body.blocks[block] = insts.take(at + 1);
        module.budget.settle(Growth::Inlining, body).map_err(|error| error.at_inst(body.insts[call].origin))?;
    }
    if last_piece.is_empty() {
        return Ok(false);
    }
    body.rename_predecessors(&last_piece);
    body.resolve_aliases();
    Ok(true)
}

/// A block, which is what follows a call in `whole` unless the two are one.
struct Piece {
    block: Block,
    whole: Block,
}

#[derive(Default)]
struct Inliner {
    /// The rest of the layout, last first.
    pending: Vec<Piece>,
    /// What each instruction and block of the current callee becomes.
    values: SideTable<Inst, Option<Value>>,
    blocks: SideTable<Block, Option<Block>>,
}

impl Inliner {
    /// Copies `source` so that it returns to `rest`, and gives its entry.
    fn copy(&mut self, module: &mut Module, body: &mut Body, source: &Body, call: Inst, rest: Block) -> Block {
        let Instruction { op, ty, origin } = body.insts[call];
        if let Op::Call { args, .. } = op {
            for (&param, &arg) in source.params.iter().zip(&body.pools.values[args]) {
                self.values[param] = Some(arg);
            }
        }
        let first = body.insts.len();
        for (inst, number) in source.all_insts().zip(first..) {
            self.values[inst] = Some(Inst::new(number).into());
        }
        let (exit, entry) = (body.create_block(), body.blocks.next_key());
        source.layout.iter().for_each(|&block| self.blocks[block] = Some(body.create_block()));
        let (values, blocks) = (&self.values, &self.blocks);
        let new_value = |value: Value| value.as_inst().and_then(|inst| values[inst]).unwrap_or(value);
        let new_block = |block: Block| blocks[block].unwrap_or(block);

        let mut site = CallSite::new(&mut module.metadata, body.source.locations[origin]);
        let mut results = Vec::new();
        for &block in &source.layout {
            let start = body.order.mark();
            for &inst in source.block(block) {
                let mut op = copy_lists(source.insts[inst].op, &source.pools, &mut body.pools);
                op.map_operands(&mut body.pools, new_value);
                op.map_successors(&mut body.pools, new_block);
                if let Op::Phi(incoming) = op {
                    body.pools.edges[incoming].iter_mut().for_each(|edge| edge.block = new_block(edge.block));
                } else if let Op::Return(result) = op {
                    results.extend(result.map(|value| Edge { block: new_block(block), value }));
                    op = Op::Jump(exit);
                }
                let copy =
                    body.insts.push(Instruction { op, ty: source.insts[inst].ty, origin: body.insts.next_key() });
                body.order.push(copy);
                site.describe(&mut module.metadata, body, copy, source, source.insts[inst].origin);
            }
            body.blocks[new_block(block)] = body.order.since(start);
        }
        body.features |= source.features;
        // A record may name what is in no block, for which `values` still has something of an earlier callee.
        let copy_of = |value: Value| match source.op_of(value) {
            None | Some(Op::Param(_)) => Some(new_value(value)),
            _ => values[value.as_inst()?].filter(|copy| copy.as_inst().is_some_and(|copy| copy.index() >= first)),
        };
        site.copy_records(module, body, source, copy_of);

        let start = body.order.mark();
        match results[..] {
            [] if ty == Type::VOID => {}
            [] => body.alias(call, module.constants.undef(&module.types, ty).into()),
            [only] => body.alias(call, only.value),
            _ => {
                body.insts[call].op = Op::Phi(body.pools.edges.add(&results));
                body.order.push(call);
            }
        }
        // It is its own origin, so that what stood before the call does not come to stand after the callee.
        let jump = body.create(module, Op::Jump(rest), Type::VOID, None);
        if site.location.is_some() {
            body.source.locations[jump] = site.location;
        }
        body.order.push(jump);
        body.blocks[exit] = body.order.since(start);
        let copies = source.layout.iter().map(|&block| new_block(block)).chain([exit]);
        self.pending.extend(copies.rev().map(|block| Piece { block, whole: block }));
        entry
    }
}

/// The same operation, with its lists in other pools.
fn copy_lists(mut op: Op, from: &Pools, to: &mut Pools) -> Op {
    match &mut op {
        Op::Phi(edges) | Op::Switch { cases: edges, .. } => *edges = to.edges.add(&from.edges[*edges]),
        Op::Foreign { successors, .. } => *successors = to.blocks.add(&from.blocks[*successors]),
        _ => {}
    }
    let (values, numbers) = lists(&mut op);
    values.into_iter().for_each(|list| *list = to.values.add(&from.values[*list]));
    numbers.into_iter().for_each(|list| *list = to.numbers.add(&from.numbers[*list]));
    op
}

/// An operation's list of values, and its list of numbers.
pub fn lists(op: &mut Op) -> (Option<&mut List<Value>>, Option<&mut List<u32>>) {
    match op {
        Op::Construct(values)
        | Op::Gep { indices: values, .. }
        | Op::Call { args: values, .. }
        | Op::Math { args: values, .. }
        | Op::Glsl { args: values, .. }
        | Op::Spirv { args: values, .. } => (Some(values), None),
        Op::Shuffle { mask: numbers, .. }
        | Op::ExtractValue { indices: numbers, .. }
        | Op::InsertValue { indices: numbers, .. } => (None, Some(numbers)),
        _ => (None, None),
    }
}

/// Carries what the input said of a callee's instructions over to their copies.
struct CallSite {
    location: Option<Location>,
    /// For each `inlinedAt` of the callee, the same chain with this call at its end.
    chains: FxHashMap<Option<Metadata>, Metadata>,
}

impl CallSite {
    fn new(metadata: &mut MetadataTable, location: Option<Location>) -> Self {
        Self { location, chains: location.iter().map(|&location| (None, location_node(metadata, location))).collect() }
    }

    fn describe(&mut self, metadata: &mut MetadataTable, body: &mut Body, copy: Inst, source: &Body, origin: Inst) {
        if source.source.offsets[origin] != 0 {
            body.source.offsets[copy] = source.source.offsets[origin];
        }
        let own = source.source.locations[origin].map(|location| self.inlined(metadata, location));
        if let Some(location) = own.or(self.location) {
            body.source.locations[copy] = Some(location);
        }
        let attachments = &source.source.attachments;
        let from_first = &attachments[attachments.partition_point(|entry| entry.0 < origin)..];
        let attached = from_first.iter().take_while(|entry| entry.0 == origin);
        body.source.attachments.extend(attached.map(|entry| (copy, entry.1)));
    }

    fn copy_records(
        &mut self,
        module: &mut Module,
        body: &mut Body,
        source: &Body,
        copy_of: impl Fn(Value) -> Option<Value>,
    ) {
        if self.location.is_none() {
            return;
        }
        let most = RECORDS_PER_INSTRUCTION * source.all_insts().count();
        for (inst, record) in source.placed_debug_records().into_iter().take(most) {
            let Some(before) = copy_of(inst.into()).and_then(Value::as_inst) else { continue };
            let value = record.current_value(module, source).and_then(&copy_of);
            let location = record.location.map(|location| self.inlined(&mut module.metadata, location));
            body.source.debug_records.push(DebugRecord { before, value, location, ..*record });
        }
    }

    fn inlined(&mut self, metadata: &mut MetadataTable, location: Location) -> Location {
        Location { inlined_at: self.extend(metadata, location.inlined_at), ..location }
    }

    fn extend(&mut self, metadata: &mut MetadataTable, chain: Option<Metadata>) -> Option<Metadata> {
        let Some(&site) = self.chains.get(&None) else { return chain };
        let (mut links, mut next) = (Vec::new(), chain);
        while let Some(node) = next.filter(|_| !self.chains.contains_key(&next)) {
            // Marking it now ends the walk even in a cycle.
            self.chains.insert(next, site);
            links.push(node);
            next = metadata.field_node(node, Field::InlinedAt);
        }
        let mut outer = *self.chains.get(&next)?;
        for &node in links.iter().rev() {
            if let Some(scope) = metadata.field_node(node, Field::Scope) {
                let [line, column] =
                    [Field::Line, Field::Column].map(|field| metadata.field_number(node, field) as u32);
                outer = location_node(metadata, Location { line, column, scope, inlined_at: Some(outer) });
            }
            self.chains.insert(Some(node), outer);
        }
        Some(outer)
    }
}

fn location_node(metadata: &mut MetadataTable, location: Location) -> Metadata {
    let numbers = [(Field::Line, location.line), (Field::Column, location.column)];
    let numbers = numbers.into_iter().filter(|it| it.1 != 0).map(|it| (it.0, FieldValue::Number(it.1.into())));
    let nodes = [(Field::Scope, Some(location.scope)), (Field::InlinedAt, location.inlined_at)];
    let nodes = nodes.into_iter().filter_map(|(field, node)| Some((field, FieldValue::Node(node?))));
    let fields = metadata.fields.collect(numbers.chain(nodes));
    metadata.nodes.push(Node::Debug { kind: DebugKind::Location, fields })
}

/// Makes `body` work on its own copy of what each `byval` parameter points to. Tells whether there is one.
pub fn copy_by_value(module: &mut Module, body: &mut Body) -> Result<bool> {
    let attributes = module.attributes_of(body.function).params.iter().enumerate().take(body.params.len());
    let by_value = attributes.filter(|(_, said)| said.has(Attribute::ByVal));
    let mut copies: Vec<_> = by_value.filter_map(|(number, said)| Some((number, said.pointee?, said.align))).collect();
    if copies.is_empty() {
        return Ok(false);
    }
    rewrite(module, body, |ir, first| {
        for (number, pointee, align) in copies.drain(..) {
            let (old, natural) = (ir.body.params[number], ir.module.types.align(pointee));
            let (ty, align) = (ir.inst(old).ty, align.unwrap_or(natural));
            let source = ir.body.create(ir.module, Op::Param(number as u32), ty, Some(old));
            ir.body.params[number] = source;
            let (size_type, bytes) = (ir.module.types.size_type(), ir.module.types.size(pointee));
            let (target, size) = (ir.temporary(pointee, align.max(natural)), ir.bits(size_type, bytes));
            ir.push(Op::Copy { target, source: source.into(), size, align, volatile: false }, Type::VOID);
            let copy = ir.cast(CastOp::AddrSpace, target, ty);
            ir.body.alias(old, copy);
            ir.body.resolve_operands(first);
        }
        Ok(Rewrite::Keep)
    })?;
    Ok(true)
}

/// Once a function makes its own copies, its parameters are plain pointers.
pub fn forget_by_value(module: &mut Module, function: Global) {
    let mut attributes = module.attributes_of(function).clone();
    attributes.params.iter_mut().for_each(|said| said.remove(Attribute::ByVal));
    if let GlobalKind::Function(function) = &mut module.globals[function].kind {
        function.attributes = module.attributes.push(attributes);
    }
}
