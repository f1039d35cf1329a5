//! Functions and their statements.

use std::collections::BTreeSet;
use std::fmt::{Arguments, Write};

use rustc_hash::FxHashSet;

use super::{Use, Writer, names, scopes};
use crate::error::{Error, Result};
use crate::ir::{Body, Entity, Global, Inst, SideTable, Type, Value};
use crate::limits;
use crate::shader::structurize::Structure;
use crate::shader::web::statements::{self, Case, Copy, Statement};

/// The function that is being written.
#[derive(Default)]
pub struct Current {
    pub uses: BTreeSet<Use>,
    /// The kernel that it runs for, if there is only one.
    pub owner: Option<usize>,
    pub is_kernel: bool,
    /// Its `var`s, which come first.
    pub variables: String,
    statements: String,
    depth: usize,
    is_hoisted: SideTable<Inst, bool>,
    temporaries: usize,
    /// The flag of the innermost switch within the innermost loop, if a case of it leaves that loop.
    leaving: Option<String>,
}

impl Writer<'_> {
    /// Gives all of a function, or just the statements of a kernel.
    pub(super) fn function(&mut self, body: &Body, structure: &Structure) -> Result<String> {
        let statements = statements::build(body, structure)?;
        self.current = Current {
            owner: self.calls.owner(body.function),
            is_kernel: self.calls.entry_point(body.function).is_some(),
            is_hoisted: scopes::hoisted(body, &statements),
            ..Current::default()
        };
        let ends_in_return = matches!(statements.last(), Some(Statement::Return(_)));
        let is_needless = matches!(statements.last(), Some(Statement::Return(None)));
        self.nested(body, &statements[..statements.len() - usize::from(is_needless)])?;
        let mut text = std::mem::take(&mut self.current.variables) + &self.current.statements;
        if self.current.is_kernel {
            return Ok(text);
        }

        if body.params.len() > limits::FUNCTION_PARAMS as usize {
            return Err(Error::limit("the number of a function's parameters", limits::FUNCTION_PARAMS));
        }
        let mut params = Vec::new();
        for &param in &body.params {
            params.push(format!("v{}: {}", param.index(), self.ty(body.insts[param].ty)?));
        }
        let signature = self.module.types.signature(self.module.globals[body.function].value_type);
        let mut arrow = String::new();
        if let Some((result, _)) = signature.filter(|signature| signature.0 != Type::VOID) {
            let result = self.ty(result)?;
            arrow = format!(" -> {result}");
            // What is unreachable falls through to here.
            if !ends_in_return {
                _ = writeln!(text, "  return {result}();");
            }
        }
        Ok(format!("\nfn {}({}){arrow} {{\n{text}}}\n", self.function_name(body.function), params.join(", ")))
    }

    pub(super) fn function_name(&self, function: Global) -> String {
        names::derived(self.module.globals[function].display_name().as_bytes(), format_args!("f{}", function.index()))
    }

    pub(super) fn line(&mut self, text: Arguments<'_>) {
        let Current { statements, depth, .. } = &mut self.current;
        _ = writeln!(statements, "{:1$}{text}", "", *depth * 2);
    }

    /// Gives `inst` its value.
    pub(super) fn define(&mut self, body: &Body, inst: Inst, expression: &str) -> Result<()> {
        if self.current.is_hoisted[inst] {
            let name = self.hoist(body, inst)?;
            self.line(format_args!("{name} = {expression};"));
        } else {
            self.line(format_args!("let v{} = {expression};", inst.index()));
        }
        Ok(())
    }

    /// Declares the value of `inst` as a `var` of the whole function, and gives its name.
    pub(super) fn hoist(&mut self, body: &Body, inst: Inst) -> Result<String> {
        let name = format!("v{}", inst.index());
        let ty = self.ty(body.insts[inst].ty)?;
        _ = writeln!(self.current.variables, "  var {name}: {ty};");
        Ok(name)
    }

    fn temporary(&mut self) -> String {
        self.current.temporaries += 1;
        format!("t{}", self.current.temporaries)
    }

    fn nested(&mut self, body: &Body, statements: &[Statement]) -> Result<()> {
        self.current.depth += 1;
        statements.iter().try_for_each(|statement| self.statement(body, statement))?;
        self.current.depth -= 1;
        Ok(())
    }

    fn statement(&mut self, body: &Body, statement: &Statement) -> Result<()> {
        match statement {
            Statement::Block(block) => {
                for &inst in body.block(*block).iter().filter(|&&inst| !body.insts[inst].op.is_terminator()) {
                    self.instruction(body, inst).map_err(|error| error.at_inst(body.insts[inst].origin))?;
                }
            }
            Statement::Copies(copies) => self.copies(body, copies)?,
            Statement::If { condition, arms } => {
                let condition = self.operand(body, *condition)?;
                self.choice(body, &condition, arms)?;
            }
            Statement::Switch { value, cases, leaves_loop } => self.switch(body, *value, cases, *leaves_loop)?,
            Statement::Loop { body: inside, continuing, has_break } => {
                let outer_flag = self.current.leaving.take();
                self.line(format_args!("loop {{"));
                // WGSL rejects a loop that nothing leaves.
                if !has_break {
                    self.line(format_args!("  if false {{ break; }}"));
                }
                self.nested(body, inside)?;
                if !continuing.is_empty() {
                    self.current.depth += 1;
                    self.line(format_args!("continuing {{"));
                    self.nested(body, continuing)?;
                    self.line(format_args!("}}"));
                    self.current.depth -= 1;
                }
                self.line(format_args!("}}"));
                self.current.leaving = outer_flag;
            }
            Statement::BreakIf { condition, when, arms } => {
                // The copies may change the condition's own variable.
                let condition = self.operand(body, *condition)?;
                let kept = self.temporary();
                self.line(format_args!("let {kept} = {condition};"));
                self.choice(body, &kept, arms)?;
                self.line(format_args!("break if {}{kept};", if *when { "" } else { "!" }));
            }
            Statement::BreakBoth => {
                let flag = self.current.leaving.clone().ok_or_else(|| Error::internal("a break has no switch"))?;
                self.line(format_args!("{flag} = true;"));
                self.line(format_args!("break;"));
            }
            Statement::Break => self.line(format_args!("break;")),
            Statement::Continue => self.line(format_args!("continue;")),
            Statement::Return(None) => self.line(format_args!("return;")),
            Statement::Return(Some(value)) => {
                let value = self.operand(body, *value)?;
                self.line(format_args!("return {value};"));
            }
        }
        Ok(())
    }

    /// A value that one copy reads and another writes is saved first.
    fn copies(&mut self, body: &Body, copies: &[Copy]) -> Result<()> {
        let written: FxHashSet<Value> = copies.iter().map(|copy| copy.phi.into()).collect();
        let mut assignments = Vec::new();
        for copy in copies {
            if self.module.is_undefined(copy.value) {
                continue;
            }
            let mut value = self.operand(body, copy.value)?;
            if written.contains(&copy.value) {
                let saved = self.temporary();
                self.line(format_args!("let {saved} = {value};"));
                value = saved;
            }
            assignments.push((copy.phi.index(), value));
        }
        assignments.iter().for_each(|(phi, value)| self.line(format_args!("v{phi} = {value};")));
        Ok(())
    }

    fn choice(&mut self, body: &Body, condition: &str, [then, otherwise]: &[Vec<Statement>; 2]) -> Result<()> {
        let is_idle =
            |statement: &Statement| matches!(statement, Statement::Block(block) if body.block(*block).len() == 1);
        let (negation, first, second) = match [then, otherwise].map(|arm| arm.iter().all(is_idle)) {
            [true, true] => return Ok(()),
            [true, false] => ("!", otherwise, None),
            [false, true] => ("", then, None),
            [false, false] => ("", then, Some(otherwise)),
        };
        self.line(format_args!("if {negation}{condition} {{"));
        self.nested(body, first)?;
        if let Some(second) = second {
            self.line(format_args!("}} else {{"));
            self.nested(body, second)?;
        }
        self.line(format_args!("}}"));
        Ok(())
    }

    fn switch(&mut self, body: &Body, value: Value, cases: &[Case], leaves_loop: bool) -> Result<()> {
        let flag = leaves_loop.then(|| self.temporary());
        if let Some(flag) = &flag {
            self.line(format_args!("var {flag} = false;"));
        }
        let outer_flag = std::mem::replace(&mut self.current.leaving, flag);
        let value = self.operand(body, value)?;
        self.line(format_args!("switch {value} {{"));
        self.current.depth += 1;
        for case in cases {
            let values = case.values.iter().map(|&value| self.operand(body, value)).collect::<Result<Vec<_>>>()?;
            let label = if case.is_default { "default".into() } else { format!("case {}", values.join(", ")) };
            self.line(format_args!("{label}: {{"));
            self.nested(body, &case.body)?;
            self.line(format_args!("}}"));
        }
        self.current.depth -= 1;
        self.line(format_args!("}}"));
        if let Some(flag) = std::mem::replace(&mut self.current.leaving, outer_flag) {
            // Within another switch, that one's flag passes it on.
            let passed = self.current.leaving.as_ref().map(|outer| format!("{outer} = true; ")).unwrap_or_default();
            self.line(format_args!("if {flag} {{ {passed}break; }}"));
        }
        Ok(())
    }
}
