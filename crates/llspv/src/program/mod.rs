//! A module together with its bodies.
//!
//! Most modules are compiled one body at a time, in the same memory. A pass that must see them all, or that changes
//! the type of a function, first has them all loaded.

mod helpers;
pub mod library;
pub mod synthesize;

pub use self::helpers::Helpers;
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
    helpers: Option<Helpers<'a>>,
    assumed_absent: Features,
    has_broken_assumption: bool,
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
            helpers: None,
            assumed_absent: Features::empty(),
            has_broken_assumption: false,
        };
        definitions(&module).for_each(|function| decoder.unread[function] = true);
        Ok(Self { decoder: Some(decoder), ..Self::loaded(module) })
    }

    /// Takes the bodies that `helpers` decode from the same input.
    pub fn with_helpers(mut self, helpers: Option<Helpers<'a>>) -> Self {
        if let Some(decoder) = &mut self.decoder {
            decoder.helpers = helpers;
        }
        self
    }

    /// From now on it is an error to decode a body that has any of `features`.
    pub fn assume_absent(&mut self, features: Features) {
        if let Some(decoder) = &mut self.decoder {
            decoder.assumed_absent = features;
        }
    }

    /// Whether an error came of [`Self::assume_absent`], and so says nothing of the input.
    pub fn has_broken_assumption(&self) -> bool {
        self.decoder.as_ref().is_some_and(|decoder| decoder.has_broken_assumption)
    }

    /// Whether each definition has its body in `bodies`.
    pub fn is_loaded(&self) -> bool {
        self.decoder.is_none()
    }

    /// The bodies that are in memory, in order.
    pub fn loaded_bodies(&self) -> impl Iterator<Item = &Body> {
        definitions(&self.module).filter_map(|function| self.bodies[function].as_deref())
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
        for function in definitions(&self.module).collect::<Vec<_>>() {
            if self.bodies[function].is_none() {
                let body = self.bodies[function].insert(Box::default());
                decoder.decode(function, &mut self.module, body)?;
            }
        }
        self.decoder = None;
        Ok(())
    }

    /// See [`BodySource::take`].
    pub fn take_body(&mut self, function: Global, body: &mut Body) -> Result<()> {
        let (module, mut bodies) = self.parts();
        bodies.take(function, module, body)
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
    /// Moves or decodes the body of a definition into `body`. Each block comes after its dominators.
    ///
    /// Only a kernel's may be taken twice: as an entry point, and as a function that is called.
    pub fn take(&mut self, function: Global, module: &mut Module, body: &mut Body) -> Result<()> {
        let is_kernel = module.globals[function].is_entry_point();
        let loaded = if is_kernel { self.loaded[function].clone() } else { self.loaded[function].take() };
        match (loaded, &mut self.decoder) {
            (Some(loaded), _) => *body = *loaded,
            (None, Some(decoder)) => decoder.decode(function, module, body)?,
            (None, None) => return Err(Error::internal("a body was taken twice")),
        }
        Ok(())
    }

    /// Reads the bodies that nothing needed, so that a damaged input is refused wherever the damage lies.
    pub fn check_unread(&mut self, module: &mut Module, scratch: &mut Body) -> Result<()> {
        let Some(decoder) = &mut self.decoder else { return Ok(()) };
        for function in module.globals.keys() {
            if decoder.unread[function] && !decoder.is_decoded_elsewhere(function, module)? {
                decoder.decode_here(function, module, scratch)?;
            }
        }
        Ok(())
    }
}

impl Decoder<'_> {
    fn decode(&mut self, function: Global, module: &mut Module, body: &mut Body) -> Result<()> {
        if std::mem::take(&mut self.unread[function])
            && self.is_decoded_elsewhere(function, module)?
            && let Some(decoded) = self.helpers.as_mut().and_then(|helpers| helpers.take(function, module))
        {
            *body = decoded;
        } else {
            self.decode_here(function, module, body)?;
        }
        if body.features.intersects(self.assumed_absent) {
            self.has_broken_assumption = true;
            return Err(Error::internal("a body has what was assumed absent"));
        }
        Ok(())
    }

    /// If a helper has begun on `function`, this works beside the helpers until they end.
    fn is_decoded_elsewhere(&mut self, function: Global, module: &mut Module) -> Result<bool> {
        let Some(mut helpers) = self.helpers.take() else { return Ok(false) };
        if !helpers.claim(function) {
            let mut others = module.globals.keys();
            while helpers.are_working()
                && let Some(other) = others.find(|&other| self.unread[other] && helpers.claim(other))
            {
                let mut body = Body::default();
                self.decode_here(other, module, &mut body)?;
                helpers.keep(body);
            }
            helpers.join();
        }
        Ok(self.helpers.insert(helpers).has(function))
    }

    fn decode_here(&mut self, function: Global, module: &mut Module, body: &mut Body) -> Result<()> {
        let read = self.reader.read(function, module, body);
        let verified = read.and_then(|()| self.verifier.body(module, body, &mut self.cfg));
        verified.map_err(|error| error.in_global(function).placed_in(module, body))?;
        tidy_blocks(body, &self.cfg);
        Ok(())
    }
}

fn definitions(module: &Module) -> impl Iterator<Item = Global> {
    let globals = module.globals.iter();
    globals.filter(|(_, global)| global.function().is_some_and(|function| function.has_body)).map(|entry| entry.0)
}
