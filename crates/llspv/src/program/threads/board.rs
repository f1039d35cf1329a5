//! What the threads of a compilation share: which bodies are wanted, who has begun on them, and those that are done.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use super::mirror::Mirror;
use crate::ir::{Body, Budget, Global, SideTable};
use crate::options::Options;
use crate::read::Input;

/// So many bytes of text take about as long as one of bitcode. The other figures are of bitcode.
const TEXT_PER_BITCODE: usize = 2;
/// What pays for a thread.
const BYTES_PER_THREAD: usize = 128 << 10;
/// More cannot help, since the lead has all emission to do.
const MOST_HELPERS: usize = 2;

/// How many instructions may wait for the lead. More would take fresh memory, which costs more than it gains.
const MOST_AHEAD: usize = 100_000;
/// A helper that had to stop sleeps until there is room for so many.
const ROOM_TO_WAKE: usize = 10_000;
/// What a body takes beside its instructions, counted as so many more.
const EMPTY_BODY: usize = 256;
/// In instructions.
const LARGEST_SPARE: usize = 2048;

pub struct Board {
    /// One for each helper.
    mirrors: Vec<Mirror>,
    state: Mutex<State>,
    has_task: Condvar,
    has_result: Condvar,
}

#[derive(Default)]
struct State {
    jobs: SideTable<Global, Job>,
    /// The lead may have taken some of them since.
    queue: VecDeque<Global>,
    has_only_checks: bool,
    /// The weight of the parcels that are ready.
    ahead: usize,
    #[expect(clippy::vec_box, reason = "a parcel keeps its box as it goes from job to job")]
    spares: Vec<Box<Parcel>>,
    /// To notify is a system call even if nobody waits.
    is_helper_waiting: bool,
    is_lead_waiting: bool,
    is_closed: bool,
}

#[derive(Clone, Default)]
enum Job {
    #[default]
    Open,
    Begun,
    Ready(Box<Parcel>),
    Checked,
    /// The lead has it, or must do it itself.
    Closed,
}

/// A body that was lowered ahead of its turn.
#[derive(Clone, Default)]
pub struct Parcel {
    pub body: Body,
    pub budget: Budget,
    /// `None` if the lead has lowered it.
    pub origin: Option<Origin>,
}

#[derive(Clone, Copy)]
pub struct Origin {
    pub helper: usize,
    /// Whether the body names the lead's types and constants by now, in place of the helper's.
    pub is_renumbered: bool,
}

pub struct Task {
    pub function: Global,
    /// Whether the body need only be verified.
    pub is_check: bool,
    pub parcel: Box<Parcel>,
}

/// What the lead is to do about the body that it wants.
pub enum Turn {
    Yours,
    Ready(Box<Parcel>),
    /// A helper is at it. Do this other task, and ask again.
    Meanwhile(Task),
}

impl Board {
    /// `None` if one thread will do.
    pub fn new(input: &Input<'_>, options: &Options) -> Option<Self> {
        let bytes = input.byte_len() / if input.text().is_some() { TEXT_PER_BITCODE } else { 1 };
        let worth = bytes / BYTES_PER_THREAD;
        if worth < 2 {
            return None;
        }
        let allowed = options.threads.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
        let helpers = MOST_HELPERS.min(worth.min(allowed) - 1);
        (helpers > 0).then(|| Self {
            mirrors: (0..helpers).map(|_| Mirror::default()).collect(),
            state: Mutex::default(),
            has_task: Condvar::new(),
            has_result: Condvar::new(),
        })
    }

    pub fn helpers(&self) -> usize {
        self.mirrors.len()
    }

    /// No more tasks are handed out.
    pub fn close(&self) {
        self.lock().is_closed = true;
        self.has_task.notify_all();
    }

    pub(super) fn mirror(&self, helper: usize) -> &Mirror {
        &self.mirrors[helper]
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wake_helpers(&self, mut state: MutexGuard<'_, State>) {
        if state.is_helper_waiting && !state.queue.is_empty() && state.ahead + ROOM_TO_WAKE <= MOST_AHEAD {
            state.is_helper_waiting = false;
            drop(state);
            self.has_task.notify_all();
        }
    }

    fn wake_lead(&self, mut state: MutexGuard<'_, State>) {
        if std::mem::take(&mut state.is_lead_waiting) {
            drop(state);
            self.has_result.notify_one();
        }
    }

    fn wait_for_result<'a>(&self, mut state: MutexGuard<'a, State>) -> MutexGuard<'a, State> {
        state.is_lead_waiting = true;
        self.has_result.wait(state).unwrap_or_else(PoisonError::into_inner)
    }
}

/// What the lead does.
impl Board {
    /// Moves `functions` to the board.
    pub(super) fn post(&self, functions: &mut VecDeque<Global>) {
        let mut state = self.lock();
        state.queue.append(functions);
        self.wake_helpers(state);
    }

    /// The helpers work toward the lead from the other end.
    pub(super) fn post_checks(&self, functions: &mut dyn Iterator<Item = Global>) {
        let mut state = self.lock();
        state.has_only_checks = true;
        for function in functions {
            state.queue.push_front(function);
        }
        self.wake_helpers(state);
    }

    pub(super) fn turn(&self, function: Global, spare: Option<Box<Parcel>>) -> Turn {
        let mut state = self.lock();
        state.spares.extend(spare);
        while let Job::Begun = state.jobs[function] {
            match state.begin_task() {
                Some(task) => return Turn::Meanwhile(task),
                None => state = self.wait_for_result(state),
            }
        }
        let Job::Ready(parcel) = std::mem::replace(&mut state.jobs[function], Job::Closed) else { return Turn::Yours };
        state.ahead -= parcel.weight();
        self.wake_helpers(state);
        Turn::Ready(parcel)
    }

    /// Whether a helper has found the body sound. If not, it is the lead's to check.
    pub(super) fn is_checked(&self, function: Global) -> bool {
        let mut state = self.lock();
        while let Job::Begun = state.jobs[function] {
            state = self.wait_for_result(state);
        }
        matches!(std::mem::replace(&mut state.jobs[function], Job::Closed), Job::Checked)
    }
}

/// What a thread does that works ahead.
impl Board {
    /// `None` once the board is closed.
    pub(super) fn wait_for_task(&self) -> Option<Task> {
        let mut state = self.lock();
        while !state.is_closed {
            if let Some(task) = state.begin_task() {
                return Some(task);
            }
            state.is_helper_waiting = true;
            state = self.has_task.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
        None
    }

    pub(super) fn finish(&self, Task { function, is_check, parcel }: Task) {
        let mut state = self.lock();
        if is_check {
            state.spares.push(parcel);
            state.jobs[function] = Job::Checked;
        } else {
            state.ahead += parcel.weight();
            state.jobs[function] = Job::Ready(parcel);
        }
        self.wake_lead(state);
    }

    /// A parcel that is ready, unless the lead has it or is about to want it.
    pub(super) fn take_back(&self, function: Global) -> Option<Task> {
        let mut state = self.lock();
        let is_next = matches!(&state.jobs[function], Job::Ready(parcel) if parcel.weight() == state.ahead);
        match std::mem::replace(&mut state.jobs[function], Job::Begun) {
            Job::Ready(parcel) if !is_next => {
                state.ahead -= parcel.weight();
                Some(Task { function, is_check: false, parcel })
            }
            job => {
                state.jobs[function] = job;
                None
            }
        }
    }

    /// To return memory takes time too, which the lead is spared.
    pub(super) fn free_spares(&self) {
        let spares = std::mem::take(&mut self.lock().spares);
        drop(spares);
    }

    pub(super) fn give_back(&self, function: Global) {
        let mut state = self.lock();
        state.jobs[function] = Job::Closed;
        self.wake_lead(state);
    }
}

impl State {
    fn begin_task(&mut self) -> Option<Task> {
        while self.ahead < MOST_AHEAD {
            let function = self.queue.pop_front()?;
            if let Job::Open = self.jobs[function] {
                self.jobs[function] = Job::Begun;
                let parcel = self.spares.pop().unwrap_or_default();
                return Some(Task { function, is_check: self.has_only_checks, parcel });
            }
        }
        None
    }
}

impl Parcel {
    fn weight(&self) -> usize {
        EMPTY_BODY + self.body.insts.len()
    }

    /// A parcel keeps the room of its largest body, and in time each would have had the largest of all. So only a small
    /// one serves again.
    pub fn into_spare(self: Box<Self>) -> Option<Box<Self>> {
        (self.body.insts.capacity() <= LARGEST_SPARE).then_some(self)
    }
}
