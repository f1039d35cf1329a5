//! Threads that decode and verify bodies while the main one lowers others.
//!
//! Decoding interns types and constants, so each helper opens the input for itself, and its bodies are translated as
//! they are needed. No output depends on the order of those tables. The main thread takes what it needs, which is first
//! what the module exports, and the helpers work toward it from the other end.

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, Scope, ScopedJoinHandle};

use super::{Program, definitions};
use crate::ir::import::{Copies, Importer};
use crate::ir::{Body, Global, Module, SideTable};
use crate::options::Options;
use crate::read::{Input, ReadOptions};

/// What pays for one more thread. A byte of text is quicker to decode than one of bitcode, but also to lower.
const BYTES_PER_THREAD: usize = 1 << 19;
/// If the bodies are smaller than this on average, handing one over costs more than decoding it.
const BYTES_PER_BODY: usize = 512;

pub struct Helpers<'scope> {
    claims: Arc<Claims>,
    working: Vec<ScopedJoinHandle<'scope, Option<Share>>>,
    /// The modules of those that have ended.
    twins: Vec<(Module, Copies)>,
    bodies: SideTable<Global, Option<Decoded>>,
}

#[derive(Clone)]
struct Decoded {
    body: Box<Body>,
    /// The number of its module among the twins, unless the main thread decoded it.
    twin: Option<usize>,
}

/// What one helper has done.
struct Share {
    module: Module,
    copies: Copies,
    bodies: Vec<Body>,
}

/// The functions that some thread has begun on. `None` once no more are wanted.
struct Claims(Mutex<Option<SideTable<Global, bool>>>);

impl Claims {
    fn claim(&self, function: Global) -> bool {
        let mut claims = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        claims.as_mut().is_some_and(|claims| !std::mem::replace(&mut claims[function], true))
    }
}

impl<'scope> Helpers<'scope> {
    pub fn count(input: &Input<'_>, options: &Options) -> usize {
        match input.byte_len() / BYTES_PER_THREAD {
            0 | 1 => 0,
            worth => {
                worth.min(options.threads.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get))
                    - 1
            }
        }
    }

    /// A thread that cannot be started is done without.
    pub fn start(
        scope: &'scope Scope<'scope, '_>,
        count: usize,
        input: &'scope Input<'_>,
        options: ReadOptions,
    ) -> Self {
        let claims = Arc::new(Claims(Mutex::new(Some(SideTable::default()))));
        let start = |_| {
            let claims = Arc::clone(&claims);
            thread::Builder::new().spawn_scoped(scope, move || help(input, options, &claims)).ok()
        };
        Self {
            working: (0..count).filter_map(start).collect(),
            claims,
            twins: Vec::new(),
            bodies: SideTable::default(),
        }
    }

    /// Whether `function` is now the caller's to decode.
    pub(super) fn claim(&self, function: Global) -> bool {
        self.claims.claim(function)
    }

    pub(super) fn are_working(&self) -> bool {
        self.working.iter().any(|helper| !helper.is_finished())
    }

    /// Holds a body of the main thread's until it is needed.
    pub(super) fn keep(&mut self, body: Body) {
        let function = body.function;
        self.bodies[function] = Some(Decoded { body: Box::new(body), twin: None });
    }

    pub(super) fn join(&mut self) {
        for Share { module, copies, bodies } in self.working.drain(..).filter_map(|helper| helper.join().ok()?) {
            for body in bodies {
                let function = body.function;
                self.bodies[function] = Some(Decoded { body: Box::new(body), twin: Some(self.twins.len()) });
            }
            self.twins.push((module, copies));
        }
    }

    pub(super) fn has(&self, function: Global) -> bool {
        self.bodies[function].is_some()
    }

    pub(super) fn take(&mut self, function: Global, module: &mut Module) -> Option<Body> {
        let Decoded { mut body, twin } = self.bodies[function].take()?;
        if let Some((from, copies)) = twin.map(|twin| &mut self.twins[twin]) {
            let mut importer = Importer { from, to: module, copies, resolve: &mut |_, global, _| global };
            importer.whole_body(&mut body);
            importer.fill_nodes();
        }
        Some(*body)
    }
}

impl Drop for Helpers<'_> {
    fn drop(&mut self) {
        *self.claims.0.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }
}

/// Ends at a body that is faulty, or that changes the globals. The main thread then decodes that one itself.
fn help(input: &Input<'_>, options: ReadOptions, claims: &Claims) -> Option<Share> {
    let (module, reader) = input.open(options).ok()?;
    if definitions(&module).count() > input.byte_len() / BYTES_PER_BODY {
        return None;
    }
    let (copies, globals) = (Copies::between_twins(&module), module.globals.len());
    let (mut program, mut bodies) = (Program::new(module, reader).ok()?, Vec::new());
    let mut functions = program.definitions();
    functions.sort_by_key(|&function| program.module.globals[function].linkage.is_local());
    for function in functions.into_iter().rev().filter(|&function| claims.claim(function)) {
        let (mut body, attachments) = (Body::default(), program.module.globals[function].attachments.len());
        let is_read = program.take_body(function, &mut body).is_ok();
        let globals_now = &program.module.globals;
        if !is_read || (globals_now.len(), globals_now[function].attachments.len()) != (globals, attachments) {
            break;
        }
        bodies.push(body);
    }
    Some(Share { module: program.module, copies, bodies })
}
