//! Runs the constructors of program-scope objects at compile time, since Vulkan has no way to run them, and few
//! runtimes of OpenCL do.
//!
//! Needs: all bodies loaded, and no alias. Leaves: no constructor, unless on OpenCL one cannot be evaluated.
//!
//! ```text
//! @llvm.global_ctors = [@fill]
//! @squares = [4 x i32] zeroinitializer   =>   @squares = [4 x i32] [0, 1, 4, 9]
//! ```

use super::evaluate::{self, Expander, Machine, Stop};
use super::uses::Search;
use crate::error::{Error, Result};
use crate::front::globals;
use crate::ir::{Const, Global, Module, SideTable};
use crate::program::Program;
use crate::program::synthesize;
use crate::target::Abilities;

/// What the constructors of a program come to.
#[derive(Default)]
pub struct Evaluation {
    /// The value of each variable that they set, or why it is not known.
    pub variables: Vec<(Global, Result<Const, String>)>,
    first_stop: Option<Stop>,
}

pub fn settle(program: &mut Program<'_>, abilities: Abilities, expander: Expander) -> Result<()> {
    // A module is never unloaded in a way that Vulkan tells it of.
    if let Some(destructors) = find_list(&program.module, globals::DESTRUCTORS).filter(|_| !abilities.initializers) {
        globals::empty(&mut program.module, destructors);
    }
    let Some(list) = find_list(&program.module, globals::CONSTRUCTORS) else { return Ok(()) };
    let constructors = listed(&mut program.module, list)?;
    let values = match evaluate_all(program, &constructors, expander).into_values(program) {
        Ok(values) => values,
        Err(_) if abilities.initializers => return Ok(()),
        Err(error) => return Err(error),
    };
    for (variable, value) in values {
        evaluate::set_initializer(&mut program.module, variable, value);
    }
    globals::empty(&mut program.module, list);
    // C++ for OpenCL makes kernels of constructors, and asks the host to launch them first. It still may.
    for constructor in constructors {
        let data = &program.module.globals[constructor];
        if data.is_entry_point() && data.linkage.is_local() {
            synthesize::define(program, constructor, |_, _| None)?;
        }
    }
    Ok(())
}

/// Runs the constructors of a program, and changes nothing in it.
pub fn evaluate(program: &mut Program<'_>, expander: Expander) -> Result<Evaluation> {
    let Some(list) = find_list(&program.module, globals::CONSTRUCTORS) else { return Ok(Evaluation::default()) };
    let constructors = listed(&mut program.module, list)?;
    Ok(evaluate_all(program, &constructors, expander))
}

fn find_list(module: &Module, name: &[u8]) -> Option<Global> {
    module
        .globals
        .keys()
        .find(|&global| *module.globals[global].name == *name && module.globals[global].variable().is_some())
}

fn listed(module: &mut Module, list: Global) -> Result<Vec<Global>> {
    let Some(entries) = module.globals[list].value() else { return Ok(Vec::new()) };
    globals::scheduled_functions(module, entries).map_err(|error| error.in_global(list))
}

/// A constructor that stops leaves unknown every variable that it can reach. The others go on without those.
fn evaluate_all(program: &mut Program<'_>, constructors: &[Global], expander: Expander) -> Evaluation {
    let mut machine = Machine::new(program, expander);
    let mut evaluation = Evaluation::default();
    let mut reached = Search::default();
    for &constructor in constructors {
        let Err(stop) = machine.run(constructor) else { continue };
        let Machine { program, memory, .. } = &mut machine;
        reached.add([program.module.address_of(constructor)]);
        while let Some(global) = reached.next(&program.module) {
            if let Some(body) = &program.bodies[global] {
                reached.add_operands(body);
            }
            let Some(&variable) = program.module.globals[global].variable() else { continue };
            reached.add(variable.initializer);
            reached.add(memory.globals_in(global).into_iter().map(|held| program.module.address_of(held)));
            if !variable.is_constant && variable.initializer.is_some() {
                memory.is_listed[global] = true;
                evaluation.variables.push((global, Err(stop.reason.clone())));
            }
        }
        evaluation.first_stop.get_or_insert(stop);
    }
    let is_unknown: SideTable<Global, bool> = machine.memory.is_listed.clone();
    evaluation.variables.extend(machine.take_results().into_iter().filter(|(variable, _)| !is_unknown[*variable]));
    evaluation
}

impl Evaluation {
    /// Fails unless every constructor has run to its end.
    fn into_values(self, program: &Program<'_>) -> Result<Vec<(Global, Const)>> {
        const WHAT: &str = "Vulkan runs no constructor, and one";
        if let Some(stop) = self.first_stop {
            return Err(stop.error(program, WHAT));
        }
        let known =
            |(variable, value): (Global, Result<Const, String>)| match value {
                Ok(value) => Ok((variable, value)),
                Err(reason) => Err(Error::unsupported(format!("{WHAT} cannot be evaluated at compile time: {reason}"))
                    .in_global(variable)),
            };
        self.variables.into_iter().map(known).collect()
    }
}
