//! Writes a function with its debug information. What that adds lies between the instructions, and changes none.

use llspv_spirv::{Id, Op as Opcode};

use super::constants::Defined;
use super::{Dialect, Emitter};
use crate::emit::debug::Subject;
use crate::error::Result;
use crate::ir::{
    Block, Body, CastOp, Cfg, Const, ConstKind, DebugRecord, Definition, Features, Inst, Op, SideTable, Value,
};

/// How far the walk over a function has come.
struct Progress {
    cfg: Cfg,
    block: Block,
    /// The block of each parameter and instruction that is written.
    written: SideTable<Inst, Option<Block>>,
}

impl<D: Dialect> Emitter<'_, D> {
    /// Gives the open function, `id`, its scopes and variables. Without this call it has only lines.
    pub fn describe_function(&mut self, id: Id, body: &Body) {
        let subprogram = self.module.attachment(body.function, "dbg");
        let is_kernel = self.module.globals[body.function].is_entry_point();
        self.debug.begin_function(&mut self.builder, &self.module.metadata, subprogram, id, is_kernel);
    }

    /// Writes the notes for the host, and ends the debug information. It must follow the last function.
    pub fn describe_module(&mut self) {
        for note in crate::front::cuda::interface::notes(self.module) {
            self.builder.string(super::printable(note));
        }
        let mut variables = Vec::new();
        for global in self.module.globals.keys() {
            if self.module.globals[global].variable().is_none() || self.module.attachment(global, "dbg").is_none() {
                continue;
            }
            let address = self.module.address_of(global);
            if let Some(id) = self.defined(address).filter(|&id| self.is_global_variable(id)) {
                let attached = self.module.globals[global].attachments.iter();
                let pairs = attached.filter(|each| self.module.metadata.names[each.name] == *b"dbg");
                variables.extend(pairs.map(|pair| (pair.node, id)));
            }
        }
        std::mem::take(&mut self.debug).finish(&mut self.builder, self.module, &variables);
    }

    #[inline(never)]
    pub(super) fn blocks_with_source(&mut self, body: &Body) -> Result<()> {
        let mut records = SideTable::<Inst, Vec<_>>::default();
        if self.debug.has_scopes() {
            for (inst, record) in body.placed_debug_records() {
                records[inst].push(record);
            }
        }
        let cfg = if records.is_empty() { Cfg::default() } else { Cfg::of(body) };
        let mut progress = Progress { cfg, block: body.layout[0], written: SideTable::default() };
        body.params.iter().for_each(|&param| progress.written[param] = Some(progress.block));
        for &block in &body.layout {
            let label = self.label(block);
            self.builder.label(label);
            self.debug.begin_block();
            progress.block = block;
            for &inst in body.block(block) {
                let location = body.source.locations[body.insts[inst].origin];
                match body.insts[inst].op {
                    _ if self.has_aborted => {}
                    Op::Alloca { .. } => {}
                    Op::Phi(_) => self.debug.mark_line(&mut self.builder, &self.module.metadata, location),
                    _ => {
                        if !records.is_empty() {
                            for record in std::mem::take(&mut records[inst]) {
                                let subject = self.subject(body, record, &progress).unwrap_or(Subject::Unavailable);
                                self.debug.record(&mut self.builder, &self.module.metadata, record, subject);
                            }
                        }
                        self.debug.mark(&mut self.builder, &self.module.metadata, location);
                    }
                }
                self.instruction(body, block, inst)?;
                progress.written[inst] = Some(block);
            }
        }
        Ok(())
    }

    /// The value of a record, unless it is gone, has changed its type, or is not yet computed.
    fn subject(&mut self, body: &Body, record: &DebugRecord, progress: &Progress) -> Option<Subject> {
        let mut value = record.current_value(self.module, body)?;
        let types = &self.module.types;
        let ty = body.type_of(self.module, value);
        if !types.is_sized(ty) || types.features(ty).contains(Features::HANDLE) {
            return None;
        }
        if let (true, Some(Op::Cast { op: CastOp::AddrSpace, value: uncast, .. })) =
            (record.is_address, body.op_of(value))
        {
            value = body.resolve(uncast);
        }
        let id = self.available(value, progress)?;
        let is_storage = record.is_address
            && value.as_inst().map_or_else(|| self.is_global_variable(id), |inst| D::is_storage(self, body, inst));
        Some(if is_storage { Subject::Storage(id) } else { Subject::Value(id) })
    }

    fn available(&mut self, value: Value, progress: &Progress) -> Option<Id> {
        match value.definition() {
            Definition::Inst(inst) => {
                progress.written[inst].filter(|&block| progress.cfg.dominates(block, progress.block))?;
                self.known_id(inst)
            }
            // A constant must not bring in a global, or a type that needs a capability.
            Definition::Const(constant) => match self.module.constants.kind(constant) {
                ConstKind::Bits(_) | ConstKind::Null => {
                    let ty = self.module.constants.ty(constant);
                    let is_free = self.types[ty].is_some()
                        || self.module.types.bits(ty) == 32 && !self.module.types.is_pointer(ty);
                    (self.module.types.is_scalar(ty) && is_free).then(|| self.constant(constant).ok())?
                }
                _ => self.defined(constant),
            },
        }
    }

    fn defined(&self, constant: Const) -> Option<Id> {
        match self.constants[constant]? {
            Defined::As(id) => Some(id),
            Defined::Pending => None,
        }
    }

    fn is_global_variable(&self, id: Id) -> bool {
        self.builder.definition(id).is_some_and(|definition| definition.op() == Opcode::Variable)
    }
}
