//! Lowers memory to what logical addressing allows, with no guess at any type.
//!
//! 1. `analysis` finds the regions that each pointer may reach (`targets`), and `regions` gives each a variable.
//! 2. `foreign` and `overlap` find what only a launch can tell, and `checks` has the launch report it.
//! 3. `lower` makes each pointer a region's number and an offset (`pointer`), or under physical pointers an address.
//! 4. `access` and `atomics` turn what goes through a pointer into loads and stores of whole elements (`cells`).
//!
//! A shader's buffers are regions like a kernel's; `declared` has what differs. It has no launch that could report.
//!
//! Needs: the interface is laid out, and each call names its callee. Leaves: no pointer but an `Op::Element`, and no
//! parameter in a kernel.
//!
//! ```text
//! kernel @k(ptr addrspace(1) %out, i32 %i):      =>     kernel @k():
//!   %at = getelementptr i32, %out, %i                     %i = load from the push constants
//!   store i32 7, %at                                      %at = element %i of the buffer of %out
//!                                                         store i32 7, %at
//! ```

mod abi_types;
mod access;
mod addresses;
mod alignment;
mod analysis;
mod atomics;
mod cells;
mod checks;
mod declared;
mod flows;
mod foreign;
mod initializers;
mod lower;
mod overlap;
mod pairs;
mod pointer;
mod prepare;
mod regions;
mod sites;
mod switch;
mod targets;
mod usage;
mod values;
mod versions;

use self::abi_types::AbiTypes;
use self::analysis::Analysis;
use self::checks::Checks;
use self::regions::Regions;
use self::sites::Site;
pub use self::sites::is_on_numbers;
pub use self::switch::switch;
pub use self::targets::MOST_BUFFERS;
use self::targets::Region;
use super::Device;
use super::calls::Calls;
use super::interface::Interface;
use crate::error::Result;
use crate::ir::{Entity, Global, Growth, SideTable};
use crate::options::Options;
use crate::program::Program;

/// What is known of the whole program while its functions are lowered.
struct Lowering<'a> {
    device: &'a Device,
    interface: &'a mut Interface,
    analysis: &'a Analysis,
    checks: &'a Checks,
    regions: Regions,
    abi_types: AbiTypes,
}

/// Functions may be copied or added, and `calls` and `interface` are kept up to date.
pub fn lower(
    program: &mut Program<'_>,
    calls: &mut Calls,
    interface: &mut Interface,
    device: &Device,
    options: &Options,
) -> Result<()> {
    let mut wide_movers = Vec::new();
    for &function in &calls.order {
        let kernel = calls.entry_point(function).map(|number| &interface.kernels[number]);
        program.with_body(function, |module, body| {
            let needs = prepare::Needs::of(module, body);
            if needs.has_wide_access {
                wide_movers.push(function);
            }
            prepare::run(module, body, kernel, needs)
        })?;
        if device.is_shader {
            program.with_body(function, |module, body| alignment::correct(module, body))?;
        }
    }
    if !device.physical {
        pairs::split(program, &wide_movers)?;
    }
    let mut abi_types = AbiTypes::new(device.physical);
    let mut analysis = Analysis::new(program, calls, interface, device, &mut abi_types)?;
    if calls.separate(program, users_of_arguments(calls, &analysis))? {
        *calls = Calls::new(program)?;
        analysis = Analysis::new(program, calls, interface, device, &mut abi_types)?;
    }
    expect_switches(program, calls, &analysis)?;
    let mut checks = Checks::default();
    if !device.physical && !device.is_shader {
        foreign::mark(program, calls, &mut analysis, &mut abi_types)?;
        let dependences = match device.is_web {
            true => Default::default(),
            false => overlap::find(program, calls, interface, &analysis, &mut abi_types)?,
        };
        let solitary = foreign::solitary_kernels(program, calls, &analysis, &interface.data)?;
        checks = Checks::new(calls, &analysis, dependences, solitary, Regions::are_cramped(&program.module, &analysis));
    }
    if !options.silent_failures && checks.add_reporters(program, calls, &mut interface.resources.printer)? {
        // A report needs the buffer of `printf`, and the work-item's id.
        *interface = Interface::new(program, calls, device, std::mem::take(&mut interface.resources))?;
        analysis = Analysis::new(program, calls, interface, device, &mut abi_types)?;
        foreign::mark(program, calls, &mut analysis, &mut abi_types)?;
    }
    let regions = Regions::new(program, calls, &analysis, interface, device, &mut abi_types)?;
    let mut lowering = Lowering { device, interface, analysis: &analysis, checks: &checks, regions, abi_types };
    lowering.write_initializers(&program.module)?;
    for &function in &calls.order {
        program.with_body(function, |module, body| lower::run(&mut lowering, module, body, calls))?;
    }
    Ok(())
}

/// Refuses before any work is done for each region that each access may reach, if the cases would be too many.
fn expect_switches(program: &mut Program<'_>, calls: &Calls, analysis: &Analysis) -> Result<()> {
    /// A case has at least an element, an access and a jump.
    const CASE_INSTRUCTIONS: u64 = 3;
    let mut cases = 0;
    for &function in &calls.order {
        let reached = |site: &Site| analysis.targets(function, site.pointer).count() as u64;
        cases += analysis.of(function).sites.iter().map(reached).sum::<u64>();
        let expected = program.module.budget.expect_instructions(Growth::Accesses, cases * CASE_INSTRUCTIONS);
        expected.map_err(|error| error.in_global(function))?;
    }
    Ok(())
}

fn users_of_arguments(calls: &Calls, analysis: &Analysis) -> SideTable<Global, bool> {
    let mut users = SideTable::default();
    for &function in &calls.order {
        let own = analysis.of(function);
        let mut pointers = own.sites.iter().map(|site| &site.pointer).chain(&own.inspected);
        users[function] = pointers.any(|&pointer| analysis.targets(function, pointer).has_arguments());
    }
    users
}

impl Lowering<'_> {
    /// The region and the offset of a global, unless it has a device address.
    fn locate(&self, global: Global) -> (Region, u32) {
        match (self.interface.data.places[global], self.analysis.local_variables[global]) {
            (Some((bank, offset)), _) => (Region::Data(bank as u8), offset),
            (_, Some(object)) => (Region::Merged(self.analysis.objects.root(object)), self.regions.offset(object)),
            // Apart, and aligned, as code is.
            _ => (Region::Code, (global.index() as u32).wrapping_mul(16)),
        }
    }
}
