//! The buffers that a host makes once for the module: constants, and program-scope variables.

use super::{Set, Slot};
use crate::error::{Error, Result};
use crate::ir::{AddressSpace, Const, ConstKind, Global, Module, SideTable};
use crate::limits;
use crate::program::Program;
use crate::sort::Sort;
use crate::vulkan::Device;
use crate::vulkan::calls::Calls;

#[derive(Default)]
pub struct Data {
    pub buffers: Vec<DataBuffer>,
    /// The buffer and the offset of each variable that is in one.
    pub places: SideTable<Global, Option<(usize, u32)>>,
    /// The variables that the kernels reach, in order. Those in local memory have no place.
    pub reached: Vec<Global>,
}

#[derive(Default)]
pub struct DataBuffer {
    pub is_writable: bool,
    /// If so it is the last, and has no bytes: the host gives it its size.
    pub is_for_printf: bool,
    /// Zeros, until memory lowering knows what the addresses in the initializers look like.
    pub bytes: Vec<u8>,
    /// Each is an offset whose device address the host stores, and the offset that it stores it at.
    pub relocations: Vec<(u32, u32)>,
}

impl Data {
    pub(super) fn place(program: &Program<'_>, calls: &Calls, device: &Device, printf: Option<Global>) -> Result<Self> {
        let (module, mut search) = (&program.module, Search::default());
        for &function in &calls.order {
            let body = program.body(function)?;
            for inst in body.all_insts() {
                body.insts[inst].op.for_each_operand(&body.pools, |operand| {
                    operand.as_const().into_iter().for_each(|constant| search.visit(module, constant));
                });
            }
        }
        search.reached.retain(|&global| Some(global) != printf);
        search.reached.order();
        // Hosts relocate only within the buffer of variables.
        let all_in_one = device.physical && search.has_stored_address;
        let mut this = Self::default();
        for &global in &search.reached {
            this.add(module, global, all_in_one).map_err(|error| error.in_global(global))?;
        }
        if device.clvk && this.buffers.iter().any(|buffer| buffer.is_writable) {
            return Err(Error::forbidden(
                "clvk has no program-scope variables, nor constants that hold device addresses",
            ));
        }
        // A word that overhangs the end of a buffer is out of bounds.
        for DataBuffer { bytes, .. } in &mut this.buffers {
            bytes.resize(bytes.len().max(1).next_multiple_of(4), 0);
        }
        if let Some(printf) = printf {
            this.places[printf] = Some((this.buffers.len(), 0));
            this.buffers.push(DataBuffer { is_writable: true, is_for_printf: true, ..DataBuffer::default() });
        }
        Ok(Self { reached: search.reached, ..this })
    }

    /// Where a buffer is bound, under logical pointers.
    pub fn slot(&self, number: usize) -> Slot {
        match self.buffers[number].is_for_printf {
            true => Slot { set: Set::Printf, binding: 0 },
            false => Slot { set: Set::Data, binding: number as u32 },
        }
    }

    fn add(&mut self, module: &Module, global: Global, all_in_one: bool) -> Result<()> {
        let data = &module.globals[global];
        let Some(variable) = data.variable() else { return Ok(()) };
        if variable.initializer.is_none() {
            let name = data.display_name();
            return Err(Error::unsupported(format!("`{name}` is not defined, and a Vulkan module cannot import it")));
        }
        if data.space == AddressSpace::LOCAL {
            return Ok(());
        }
        let is_writable = all_in_one || !(variable.is_constant || data.space == AddressSpace::CONSTANT);
        let align = variable.align.unwrap_or_default().max(module.types.align(data.value_type));
        let (size, most) = (module.types.size(data.value_type), u64::from(limits::DATA_BYTES));
        let start = |buffer: &DataBuffer| align.pad(buffer.bytes.len() as u64);
        let has_room = |buffer: &DataBuffer| start(buffer).saturating_add(size) <= most;
        let last = self.buffers.iter().rposition(|buffer| buffer.is_writable == is_writable);
        let number = match last {
            Some(last) if has_room(&self.buffers[last]) => last,
            _ if size > most || (is_writable && last.is_some()) => {
                let what = if is_writable { "all program-scope variables" } else { "a constant" };
                return Err(Error::limit(&format!("on Vulkan, the size in bytes of {what}"), most));
            }
            _ if self.buffers.len() == limits::DATA_BUFFERS as usize => {
                return Err(Error::limit("the number of buffers that the constants fill", limits::DATA_BUFFERS));
            }
            _ => {
                self.buffers.push(DataBuffer { is_writable, ..DataBuffer::default() });
                self.buffers.len() - 1
            }
        };
        let buffer = &mut self.buffers[number];
        let offset = start(buffer);
        buffer.bytes.resize((offset + size) as usize, 0);
        self.places[global] = Some((number, offset as u32));
        Ok(())
    }
}

/// Finds the variables that constants name, and those that their initializers name.
#[derive(Default)]
struct Search {
    is_seen: SideTable<Const, bool>,
    reached: Vec<Global>,
    has_stored_address: bool,
    initializer_parts: SideTable<Const, bool>,
}

impl Search {
    #[inline]
    fn visit(&mut self, module: &Module, constant: Const) {
        if module.constants.as_bits(constant).is_none() && !self.is_seen[constant] {
            self.visit_parts(module, constant);
        }
    }

    fn visit_parts(&mut self, module: &Module, root: Const) {
        let mut pending = vec![(root, false)];
        while let Some((constant, is_stored)) = pending.pop() {
            let is_new = !std::mem::replace(&mut self.is_seen[constant], true);
            let is_newly_stored = is_stored && !std::mem::replace(&mut self.initializer_parts[constant], true);
            match module.constants.kind(constant) {
                ConstKind::Global(global) => {
                    let Some(variable) = module.globals[global].variable() else { continue };
                    self.has_stored_address |= is_stored;
                    if is_new {
                        self.reached.push(global);
                        pending.extend(variable.initializer.map(|initializer| (initializer, true)));
                    }
                }
                kind if is_new || is_newly_stored => {
                    module.constants.for_each_part(kind, |part| pending.push((part, is_stored)));
                }
                _ => {}
            }
        }
    }
}
