//! A module together with its bodies.
//!
//! Most modules are compiled one body at a time, in the same memory. A pass that must see them all, or that changes
//! the type of a function, first has them all loaded.

pub mod library;
pub mod synthesize;
mod threads;

use self::threads::Agenda;
pub use self::threads::{Board, Seat};
use crate::error::{Error, Result};
use crate::ir::{Bodies, Body, Cfg, Context, Features, Global, Module, SideTable, Verifier, tidy_blocks};
use crate::read;

pub struct Program<'a> {
    pub module: Module,
    /// The bodies that are in memory. They are verified, and have no unreachable blocks.
    pub bodies: Bodies,
    /// Whether it was compiled for a host, so that any pointer is in address space 0.
    pub is_host_code: bool,
    /// Whether it is device code of CUDA or HIP, whose pointers have been made flat.
    pub is_cuda: bool,
    /// `None` once all bodies are loaded.
    decoder: Option<Decoder<'a>>,
}

struct Decoder<'a> {
    reader: Box<dyn read::BodyReader + 'a>,
    verifier: Verifier,
    cfg: Cfg,
    /// The functions whose bodies are in the input, and have not been decoded yet.
    unread: SideTable<Global, bool>,
    assumed_absent: Features,
    restart: Option<Restart>,
    seat: Seat<'a>,
    agenda: Agenda,
}

/// How a compilation must start over, if its error says nothing of the input.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Restart {
    /// A body has failed ahead of its turn.
    Alone,
    /// A body has what was [assumed absent](Program::assume_absent).
    Loaded,
}

/// What is done to a body that was just read. It may be done on another thread, which has its own.
pub type Lower<'a> = &'a mut dyn FnMut(&mut Context, &mut Body) -> Result<()>;

/// The [`Lower`] that changes nothing.
pub fn as_read(_: &mut Context, _: &mut Body) -> Result<()> {
    Ok(())
}

/// Hands out the bodies of a [`Program`], loaded or not, while its module is borrowed.
pub struct BodySource<'p, 'a> {
    loaded: &'p mut Bodies,
    decoder: Option<&'p mut Decoder<'a>>,
}

impl<'a> Program<'a> {
    pub fn new(module: Module, reader: Box<dyn read::BodyReader + 'a>) -> Result<Self> {
        let mut verifier = Verifier::default();
        verifier.module(&module).map_err(|error| error.placed_among(&module))?;
        let mut decoder = Decoder {
            reader,
            verifier,
            cfg: Cfg::default(),
            unread: SideTable::default(),
            assumed_absent: Features::empty(),
            restart: None,
            seat: Seat::Alone,
            agenda: Agenda::default(),
        };
        definitions(&module).for_each(|function| decoder.unread[function] = true);
        Ok(Self { decoder: Some(decoder), ..Self::loaded(module) })
    }

    /// Needs: each thread on the board has opened the same input, and will run the same passes.
    pub fn take_seat(&mut self, seat: Seat<'a>) {
        let instructions = if matches!(seat, Seat::Lead(_)) { self.expected_instructions() } else { 0 };
        if let Some(decoder) = &mut self.decoder {
            decoder.seat = seat;
            decoder.agenda = Agenda::new(instructions);
        }
    }

    /// Where threads part. The lead goes on to take bodies with the same `lower`. A helper works for it, and then fails.
    pub fn help(&mut self, lower: Lower<'_>) -> Result<()> {
        match &mut self.decoder {
            Some(decoder) => decoder.help(&mut self.module, lower),
            None => Ok(()),
        }
    }

    /// From now on it is an error to decode a body that has any of `features`.
    pub fn assume_absent(&mut self, features: Features) {
        if let Some(decoder) = &mut self.decoder {
            decoder.assumed_absent = features;
        }
    }

    /// Says that an error may be one that the passes on all bodies would have prevented.
    pub fn break_assumption(&mut self) {
        if let Some(decoder) = &mut self.decoder {
            decoder.restart = Some(Restart::Loaded);
        }
    }

    /// Ask after an error.
    pub fn restart(&self) -> Option<Restart> {
        self.decoder.as_ref()?.restart
    }

    /// Whether each definition has its body in `bodies`.
    pub fn is_loaded(&self) -> bool {
        self.decoder.is_none()
    }

    /// The bodies that are in memory, in order.
    pub fn loaded_bodies(&self) -> impl Iterator<Item = &Body> {
        definitions(&self.module).filter_map(|function| self.bodies[function].as_deref())
    }

    /// About how many all bodies have, loaded or not.
    pub fn expected_instructions(&self) -> usize {
        let of_function = |function| match (&self.bodies[function], &self.decoder) {
            (Some(body), _) => body.insts.len(),
            (None, Some(decoder)) => decoder.reader.expected_instructions(function),
            (None, None) => 0,
        };
        definitions(&self.module).map(of_function).sum()
    }

    /// The caller puts the body of each definition in `bodies`.
    pub fn loaded(module: Module) -> Self {
        Self { module, bodies: SideTable::default(), is_host_code: false, is_cuda: false, decoder: None }
    }

    /// The functions that have a body, in order.
    pub fn definitions(&self) -> Vec<Global> {
        definitions(&self.module).collect()
    }

    /// Afterwards each definition has its body in `bodies`.
    pub fn load_all(&mut self) -> Result<()> {
        let Some(decoder) = &mut self.decoder else { return Ok(()) };
        decoder.help(&mut self.module, &mut as_read)?;
        let missing: Vec<_> = definitions(&self.module).filter(|&function| self.bodies[function].is_none()).collect();
        missing.iter().for_each(|&function| decoder.announce(function));
        for function in missing {
            let body = self.bodies[function].insert(Box::default());
            decoder.take(function, &mut self.module, body, &mut as_read)?;
        }
        decoder.go_on_alone();
        self.decoder = None;
        Ok(())
    }

    /// See [`BodySource::take_lowered`].
    pub fn take_body(&mut self, function: Global, body: &mut Body) -> Result<()> {
        let (module, mut bodies) = self.parts();
        bodies.take_lowered(function, module, body, &mut as_read)
    }

    /// A body that is in memory.
    pub fn body(&self, function: Global) -> Result<&Body> {
        self.bodies[function].as_deref().ok_or_else(|| Error::internal("a function has no body"))
    }

    pub fn body_mut(&mut self, function: Global) -> Result<(&mut Context, &mut Body)> {
        let body = self.bodies[function].as_deref_mut().ok_or_else(|| Error::internal("a function has no body"))?;
        Ok((self.module.context(), body))
    }

    /// Runs a pass on a body that is in memory, and places its error there.
    pub fn with_body(
        &mut self,
        function: Global,
        pass: impl FnOnce(&mut Context, &mut Body) -> Result<()>,
    ) -> Result<()> {
        let (module, body) = self.body_mut(function)?;
        pass(module, body).map_err(|error| error.placed_in(module, body))
    }

    pub fn parts(&mut self) -> (&mut Module, BodySource<'_, 'a>) {
        (&mut self.module, BodySource { loaded: &mut self.bodies, decoder: self.decoder.as_mut() })
    }
}

impl BodySource<'_, '_> {
    /// Says that `function` will be taken, after those announced before, so that another thread may begin on it.
    pub fn announce(&mut self, function: Global) {
        if let Some(decoder) = &mut self.decoder
            && self.loaded[function].is_none()
        {
            decoder.announce(function);
        }
    }

    /// Moves or decodes the body of a definition into `body`, with each block after its dominators, and lowers it.
    /// Needs: if the function was announced, `lower` is what [`Program::help`] was given.
    ///
    /// Only a kernel's may be taken twice: as an entry point, and as a function that is called.
    pub fn take_lowered(
        &mut self,
        function: Global,
        module: &mut Module,
        body: &mut Body,
        lower: Lower<'_>,
    ) -> Result<()> {
        let is_kernel = module.globals[function].is_entry_point();
        let loaded = if is_kernel { self.loaded[function].clone() } else { self.loaded[function].take() };
        match (loaded, &mut self.decoder) {
            (Some(loaded), _) => *body = *loaded,
            (None, Some(decoder)) => return decoder.take(function, module, body, lower),
            (None, None) => return Err(Error::internal("a body was taken twice")),
        }
        lower(module.context(), body)
    }

    /// Reads the bodies that nothing needed, so that a damaged input is refused wherever the damage lies.
    pub fn check_unread(&mut self, module: &mut Module, scratch: &mut Body) -> Result<()> {
        let Some(decoder) = &mut self.decoder else { return Ok(()) };
        decoder.share_checks(module);
        for function in module.globals.keys() {
            if decoder.unread[function] && !decoder.is_checked_elsewhere(function) {
                decoder.read(function, module, scratch)?;
            }
        }
        decoder.go_on_alone();
        Ok(())
    }
}

impl Decoder<'_> {
    fn take(&mut self, function: Global, module: &mut Module, body: &mut Body, lower: Lower<'_>) -> Result<()> {
        if std::mem::take(&mut self.unread[function]) && self.collect(function, module, body, lower)? {
            return Ok(());
        }
        self.decode(function, module, body)?;
        lower(module.context(), body)
    }

    fn decode(&mut self, function: Global, module: &mut Module, body: &mut Body) -> Result<()> {
        self.read(function, module, body)?;
        tidy_blocks(body, &self.cfg);
        if body.features.intersects(self.assumed_absent) {
            self.restart = Some(Restart::Loaded);
            return Err(Error::internal("a body has what was assumed absent"));
        }
        Ok(())
    }

    /// Decodes and verifies.
    fn read(&mut self, function: Global, module: &mut Module, body: &mut Body) -> Result<()> {
        let read = self.reader.read(function, module, body);
        let verified = read.and_then(|()| self.verifier.body(module, body, &mut self.cfg));
        verified.map_err(|error| error.in_global(function).placed_in(module, body))
    }
}

fn definitions(module: &Module) -> impl Iterator<Item = Global> {
    let globals = module.globals.iter();
    globals.filter(|(_, global)| global.function().is_some_and(|function| function.has_body)).map(|entry| entry.0)
}
