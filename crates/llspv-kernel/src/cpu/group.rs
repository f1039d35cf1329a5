//! The threads of a work-group. Unlike at `std`'s barrier, none waits for a thread that will never come.

use std::any::Any;
use std::boxed::Box;
use std::panic::resume_unwind;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// What a work-item panicked with.
type Cause = Box<dyn Any + Send>;

#[derive(Clone, Copy)]
pub enum Place {
    Barrier,
    End,
}

pub struct Group {
    size: usize,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// How many threads wait at each [`Place`].
    waiting: [usize; 2],
    meetings: u64,
    failure: Option<Cause>,
}

impl Group {
    pub fn new(size: usize) -> Self {
        Self { size, state: Mutex::default(), changed: Condvar::new() }
    }

    /// Waits for all other threads. Unwinds if one has failed.
    pub fn meet(&self, place: Place) {
        let mut state = self.lock();
        let meeting = state.meetings;
        state.waiting[place as usize] += 1;
        if state.waiting.iter().sum::<usize>() == self.size && state.failure.is_none() {
            assert!(state.waiting.contains(&0), "a work-item ended while others of its group waited at a barrier");
            (state.waiting, state.meetings) = ([0; 2], meeting + 1);
            self.changed.notify_all();
        }
        let waited = self.changed.wait_while(state, |state| state.meetings == meeting && state.failure.is_none());
        if waited.unwrap_or_else(PoisonError::into_inner).failure.is_some() {
            // The first failure has been reported, and this one says nothing new.
            resume_unwind(Box::new(()));
        }
    }

    pub fn fail(&self, cause: Cause) {
        self.lock().failure.get_or_insert(cause);
        self.changed.notify_all();
    }

    pub fn take_failure(&self) -> Option<Cause> {
        self.lock().failure.take()
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
