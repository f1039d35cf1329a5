//! A module together with its bodies.
//!
//! Most modules are compiled one body at a time, in the same memory. A pass that must see them all, or that changes
//! the type of a function, first has them all loaded.

use crate::error::Result;
use crate::ir::{Body, Cfg, Global, Module, SideTable, Verifier, tidy_blocks};
use crate::read::Bodies;

pub struct Program<'a> {
    pub module: Module,
    /// The bodies that are in memory. They are verified, and have no unreachable blocks.
    pub bodies: SideTable<Global, Option<Box<Body>>>,
    /// `None` once all bodies are loaded.
    reader: Option<Box<dyn Bodies + 'a>>,
    verifier: Verifier,
    cfg: Cfg,
}

impl<'a> Program<'a> {
    pub fn new(module: Module, reader: Box<dyn Bodies + 'a>) -> Result<Self> {
        let mut verifier = Verifier::default();
        verifier.module(&module)?;
        Ok(Self { module, bodies: SideTable::default(), reader: Some(reader), verifier, cfg: Cfg::default() })
    }

    /// The functions that have a body, in order.
    pub fn definitions(&self) -> Vec<Global> {
        let globals = self.module.globals.iter();
        globals
            .filter(|(_, global)| global.function().is_some_and(|function| function.has_body))
            .map(|each| each.0)
            .collect()
    }

    /// Afterwards each definition has its body in `bodies`.
    pub fn load_all(&mut self) -> Result<()> {
        if self.reader.is_some() {
            for function in self.definitions() {
                let mut body = Box::default();
                self.take_body(function, &mut body)?;
                self.bodies[function] = Some(body);
            }
            self.reader = None;
        }
        Ok(())
    }

    /// Moves or decodes the body of a definition into `body`. Each block comes after its dominators.
    pub fn take_body(&mut self, function: Global, body: &mut Body) -> Result<()> {
        match (self.bodies[function].take(), &mut self.reader) {
            (Some(loaded), _) => *body = *loaded,
            (None, Some(reader)) => {
                let read = reader.read(function, &mut self.module, body);
                read.and_then(|()| self.verifier.body(&self.module, body, &mut self.cfg))
                    .map_err(|error| error.placed_in(&self.module, body))?;
                tidy_blocks(body, &self.cfg);
            }
            (None, None) => return Err(crate::Error::internal("a body was taken twice")),
        }
        Ok(())
    }
}
