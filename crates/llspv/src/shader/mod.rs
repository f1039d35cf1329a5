//! The passes that make a Vulkan shader of legal IR: its builtins, its interface, its memory and its control flow.
//!
//! They work on the whole program at once, whose `bodies` hold exactly the functions that the kernels reach.

pub mod barriers;
pub mod builtins;
pub mod calls;
pub mod contraction;
pub mod declared;
mod device;
pub mod emulate;
pub mod exits;
pub mod inlining;
pub mod interface;
mod memory;
mod native;
pub mod reach;
pub mod stage;
pub mod structurize;
mod thread_ids;
pub mod web;
mod work_item;

use self::builtins::Resources;
use self::calls::Calls;
pub use self::device::Device;
use self::interface::{Interface, Variables};
use self::structurize::Structure;
use crate::error::{Error, Result};
use crate::ir::{Body, Cfg, Context, Global, Module, SideTable};
use crate::options::Options;
use crate::program::Program;

/// What the passes find out, for those after them.
pub struct Shader {
    pub device: Device,
    /// Until the interface takes them.
    resources: Resources,
    /// If lowering the resources has found them. No call changes from then until the interface takes them.
    calls: Option<Calls>,
    layout: Option<(Calls, Interface)>,
    structures: SideTable<Global, Structure>,
    /// Room for the structurizer's graphs.
    cfg: Cfg,
}

/// All that the emitter needs beside the program.
pub struct Lowered {
    pub device: Device,
    pub calls: Calls,
    pub interface: Interface,
    pub structures: SideTable<Global, Structure>,
}

impl Shader {
    pub fn new(options: &Options, module: &Module) -> Result<Self> {
        let device = Device::new(options, module)?;
        Ok(Self {
            device,
            resources: Resources::default(),
            calls: None,
            layout: None,
            structures: SideTable::default(),
            cfg: Cfg::default(),
        })
    }

    pub fn lower_resources(&mut self, program: &mut Program<'_>) -> Result<()> {
        (self.resources, self.calls) = builtins::lower_resources(program, &self.device)?;
        Ok(())
    }

    pub fn lower_declared_resources(&mut self, program: &mut Program<'_>) -> Result<()> {
        self.resources.declared = declared::lower(program)?;
        Ok(())
    }

    pub fn lay_out_interface(&mut self, program: &mut Program<'_>) -> Result<()> {
        let calls = self.calls.take().map_or_else(|| Calls::new(program), Ok)?;
        if calls.kernels.is_empty() && !self.device.clvk {
            return Err(Error::unsupported("a Vulkan module needs a kernel, and there is none; `--kernel` names one"));
        }
        let interface = Interface::new(program, &calls, &self.device, std::mem::take(&mut self.resources))?;
        self.layout = Some((calls, interface));
        Ok(())
    }

    pub fn lower_memory(&mut self, program: &mut Program<'_>, options: &Options) -> Result<()> {
        let (calls, interface) = self.layout.as_mut().ok_or_else(no_interface)?;
        memory::lower(program, calls, interface, &self.device, options)?;
        interface.read_facts(program)
    }

    pub fn callees_first(&self) -> Result<Vec<Global>> {
        let (calls, _) = self.layout.as_ref().ok_or_else(no_interface)?;
        Ok(calls.order.iter().rev().copied().collect())
    }

    /// Needs: callees come first, so that a kernel knows which of its push constants they read.
    pub fn lower_work_items(&mut self, module: &mut Context, body: &mut Body) -> Result<()> {
        let (calls, interface) = self.layout.as_mut().ok_or_else(no_interface)?;
        let kernel = calls.entry_point(body.function);
        if self.device.is_shader {
            return thread_ids::lower(module, body, kernel.and_then(|it| interface.kernels[it].required_size));
        }
        work_item::lower(module, body, interface, kernel)?;
        match kernel {
            Some(kernel) if calls.makes_calls(body.function) => interface.fill_mirror(module, body, kernel),
            _ => Ok(()),
        }
    }

    pub fn fit_stage(&self, module: &mut Context, body: &mut Body) -> Result<()> {
        let (_, interface) = self.layout.as_ref().ok_or_else(no_interface)?;
        stage::fit(module, body, interface, &self.device)
    }

    /// Needs: the interface is laid out.
    pub fn variables(&self) -> Result<&Variables> {
        Ok(&self.layout.as_ref().ok_or_else(no_interface)?.1.variables)
    }

    pub fn check_ordering(&self, program: &Program<'_>) -> Result<()> {
        let (calls, interface) = self.layout.as_ref().ok_or_else(no_interface)?;
        web::ordering::check(program, calls, &interface.variables)
    }

    pub fn structurize(&mut self, module: &mut Context, body: &mut Body) -> Result<()> {
        self.structures[body.function] = structurize::structurize(module, body, &mut self.cfg)?;
        Ok(())
    }

    pub fn finish(self) -> Result<Lowered> {
        let (calls, interface) = self.layout.ok_or_else(no_interface)?;
        Ok(Lowered { device: self.device, calls, interface, structures: self.structures })
    }
}

fn no_interface() -> Error {
    Error::internal("a pass needs the interface before it is laid out")
}
