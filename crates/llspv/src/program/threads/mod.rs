//! Threads that decode, verify and lower bodies ahead of the one that takes them, the lead.
//!
//! Each of those steps interns types and constants, so each helper compiles the input for itself, exactly as the lead
//! does, up to where bodies are wanted. From there on it works for the [`Board`], and each finished body is renumbered for
//! the lead's module. Both sides take work from the one that is behind: a helper renumbers the bodies that still wait, and
//! a lead that would have to wait decodes.
//!
//! The lead takes bodies in the order that it would alone, and no output depends on the order of a module's tables. So
//! the words are the same for any number of threads. So are errors: a helper that meets one gives the body back.

mod board;
mod mirror;

use std::collections::VecDeque;

pub use self::board::Board;
use self::board::{Origin, Parcel, Task, Turn};
use self::mirror::{Extent, Mirror, Tracer};
use super::{Decoder, Lower, Restart};
use crate::error::{Error, Result, without_panic};
use crate::ir::{Body, Budget, Global, Module};

/// A thread's part in a compilation.
#[derive(Clone, Copy)]
pub enum Seat<'a> {
    Alone,
    Lead(&'a Board),
    /// With its number.
    Helper(&'a Board, usize),
}

/// What the lead keeps to itself.
#[derive(Default)]
pub(super) struct Agenda {
    /// The functions that it will want, and has not yet put on the board.
    announced: VecDeque<Global>,
    /// The instructions that they are expected to have.
    announced_instructions: usize,
    /// A body with more is most of the input. Others could only watch the thread that has it.
    most_instructions: usize,
    /// Memory for another body, on its way back to the board.
    spare: Option<Box<Parcel>>,
}

impl Agenda {
    /// For an input with about so many instructions.
    pub fn new(instructions: usize) -> Self {
        Self { most_instructions: instructions / 2, ..Self::default() }
    }
}

/// The lead.
impl Decoder<'_> {
    pub(super) fn announce(&mut self, function: Global) {
        /// What pays for waking a helper.
        const INSTRUCTIONS_PER_BATCH: usize = 1000;
        let Seat::Lead(board) = self.seat else { return };
        let (agenda, instructions) = (&mut self.agenda, self.reader.expected_instructions(function));
        if self.unread[function] && instructions <= agenda.most_instructions {
            agenda.announced.push_back(function);
            agenda.announced_instructions += instructions;
            if agenda.announced_instructions >= INSTRUCTIONS_PER_BATCH {
                agenda.announced_instructions = 0;
                board.post(&mut agenda.announced);
            }
        }
    }

    /// Puts the lowered body of `function` in `body`, if some thread has worked on it ahead. Tells whether one has.
    pub(super) fn collect(
        &mut self,
        function: Global,
        module: &mut Module,
        body: &mut Body,
        lower: Lower<'_>,
    ) -> Result<bool> {
        let Seat::Lead(board) = self.seat else { return Ok(false) };
        self.agenda.announced.pop_front_if(|&mut next| next == function);
        loop {
            match board.turn(function, self.agenda.spare.take()) {
                Turn::Yours => return Ok(false),
                Turn::Ready(mut parcel) => {
                    let is_booked = module.budget.book(&parcel.budget);
                    std::mem::swap(body, &mut parcel.body);
                    if let Some(Origin { helper, is_renumbered }) = parcel.origin {
                        let mirror = board.mirror(helper);
                        mirror.copy_news(module);
                        if !is_renumbered {
                            mirror.renumber(body);
                        }
                        mirror.rename_attachments(body, module);
                    }
                    self.agenda.spare = parcel.into_spare();
                    return Ok(is_booked);
                }
                Turn::Meanwhile(mut task) => {
                    // One thread may never come to this error, or may come to another first.
                    self.work_ahead(&mut task, module, lower).inspect_err(|_| self.restart = Some(Restart::Alone))?;
                    task.parcel.origin = None;
                    board.finish(task);
                }
            }
        }
    }

    /// Has the helpers check the bodies that are still unread.
    pub(super) fn share_checks(&self, module: &Module) {
        if let Seat::Lead(board) = self.seat {
            board.post_checks(&mut module.globals.keys().filter(|&function| self.unread[function]));
        }
    }

    pub(super) fn is_checked_elsewhere(&self, function: Global) -> bool {
        matches!(self.seat, Seat::Lead(board) if board.is_checked(function))
    }

    /// Lets the helpers end.
    pub(super) fn go_on_alone(&mut self) {
        if let Seat::Lead(board) = std::mem::replace(&mut self.seat, Seat::Alone) {
            board.close();
        }
    }
}

/// A helper.
impl Decoder<'_> {
    /// Does nothing on the lead. A helper works until the board closes or a task fails, and then ends by an error.
    pub(super) fn help(&mut self, module: &mut Module, lower: Lower<'_>) -> Result<()> {
        let Seat::Helper(board, number) = self.seat else { return Ok(()) };
        let mirror = board.mirror(number);
        let mut tracer = Tracer::new(module, mirror);
        let mut finished = VecDeque::new();
        while let Some(mut task) = board.wait_for_task() {
            let done = without_panic(|| {
                if task.is_check {
                    return self.read(task.function, module, &mut task.parcel.body);
                }
                self.work_ahead(&mut task, module, lower)?;
                task.parcel.origin = Some(Origin { helper: number, is_renumbered: false });
                finished.push_back((task.function, tracer.catch_up(module, &mut task.parcel.body)?));
                Ok(())
            });
            if done.is_err() {
                board.give_back(task.function);
                break;
            }
            board.finish(task);
            renumber_waiting(board, mirror, &mut finished);
        }
        board.free_spares();
        Err(Error::internal("a helper has ended"))
    }

    fn work_ahead(&mut self, task: &mut Task, module: &mut Module, lower: Lower<'_>) -> Result<()> {
        let Parcel { body, budget, .. } = &mut *task.parcel;
        let globals_before = module.globals.len();
        let attachments_before = module.globals[task.function].attachments.len();
        let own_budget = std::mem::replace(&mut module.budget, Budget::advance());
        self.decode(task.function, module, body)?;
        lower(module.context(), body)?;
        *budget = std::mem::replace(&mut module.budget, own_budget);
        if module.globals.len() != globals_before
            || module.globals[task.function].attachments.len() != attachments_before
        {
            return Err(Error::internal("a body changes the globals, which it may do only in its turn"));
        }
        Ok(())
    }
}

/// Renumbers those of a helper's `finished` bodies that the lead has made numbers for, and has not yet come to.
fn renumber_waiting(board: &Board, mirror: &Mirror, finished: &mut VecDeque<(Global, Extent)>) {
    while let Some((function, _)) = finished.pop_front_if(|&mut (_, extent)| mirror.has_numbers_for(extent)) {
        let Some(mut task) = board.take_back(function) else { continue };
        // The lead must hear of the task, whatever happens.
        let done = without_panic(|| {
            mirror.renumber(&mut task.parcel.body);
            Ok(())
        });
        match (done, &mut task.parcel.origin) {
            (Ok(()), Some(origin)) => {
                origin.is_renumbered = true;
                board.finish(task);
            }
            _ => board.give_back(function),
        }
    }
}
