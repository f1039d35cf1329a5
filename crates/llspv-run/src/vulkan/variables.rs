//! Reaches a variable in the module's buffers.

use std::ops::Range;

use super::Program;
use super::buffer::Buffer;
use crate::Variable;
use crate::error::{Result, error};

impl Program {
    pub(crate) fn write_variable(&self, variable: &Variable, offset: usize, bytes: &[u8]) -> Result<()> {
        self.for_each_part(variable, offset, bytes.len(), |buffer, at, part| buffer.write(at, &bytes[part]))
    }

    pub(crate) fn read_variable(&self, variable: &Variable, offset: usize, bytes: &mut [u8]) -> Result<()> {
        self.for_each_part(variable, offset, bytes.len(), |buffer, at, part| buffer.read(at, &mut bytes[part]))
    }

    /// A large variable lies in several buffers. `visit` gets each, a place in it, and the part of `length` that is there.
    fn for_each_part(
        &self,
        variable: &Variable,
        offset: usize,
        length: usize,
        mut visit: impl FnMut(&Buffer, usize, Range<usize>) -> Result<()>,
    ) -> Result<()> {
        super::loader::prepare_thread();
        let misplaced = || error!(Module, "the variable `{}` lies outside the module's buffers", variable.name);
        let place = variable.place.ok_or_else(misplaced)?;
        let mut at = place.offset.saturating_add(offset);
        let mut done = 0;
        for (buffer, contents) in self.buffers.iter().zip(&self.interface.buffers).skip(place.buffer) {
            let here = contents.len().saturating_sub(at).min(length - done);
            if let Some(buffer) = buffer.as_ref().filter(|_| here > 0) {
                visit(buffer, at, done..done + here)?;
            }
            done += here;
            at = at.saturating_sub(contents.len());
        }
        if done == length { Ok(()) } else { Err(misplaced()) }
    }
}
