//! Finds the values that are used outside the braces that define them, and so need a `var` at the top of the function.

use crate::ir::{Body, Inst, Op, SideTable, Value};
use crate::shader::web::statements::Statement;

struct Scopes<'a> {
    body: &'a Body,
    /// By number.
    is_open: Vec<bool>,
    homes: SideTable<Inst, usize>,
    is_hoisted: SideTable<Inst, bool>,
}

/// Phis are among them.
pub fn hoisted(body: &Body, statements: &[Statement]) -> SideTable<Inst, bool> {
    let mut scopes =
        Scopes { body, is_open: Vec::new(), homes: SideTable::default(), is_hoisted: SideTable::default() };
    scopes.scope(statements);
    scopes.is_hoisted
}

impl Scopes<'_> {
    fn scope(&mut self, statements: &[Statement]) {
        let own = self.is_open.len();
        self.is_open.push(true);
        statements.iter().for_each(|statement| self.statement(statement, own));
        self.is_open[own] = false;
    }

    fn note_use(&mut self, value: Value) {
        if let Some(inst) = value.as_inst().filter(|&inst| !self.is_open[self.homes[inst]]) {
            self.is_hoisted[inst] = true;
        }
    }

    fn statement(&mut self, statement: &Statement, scope: usize) {
        let body = self.body;
        match statement {
            Statement::Block(block) => {
                for &inst in body.block(*block) {
                    self.homes[inst] = scope;
                    match body.insts[inst].op {
                        Op::Phi(_) => self.is_hoisted[inst] = true,
                        op => op.for_each_operand(&body.pools, |operand| self.note_use(operand)),
                    }
                }
            }
            Statement::Copies(copies) => copies.iter().for_each(|copy| self.note_use(copy.value)),
            Statement::If { arms, .. } | Statement::BreakIf { arms, .. } => arms.iter().for_each(|arm| self.scope(arm)),
            Statement::Switch { cases, .. } => cases.iter().for_each(|case| self.scope(&case.body)),
            // A `continue` may not skip a declaration that `continuing` uses, so that sees none of the body's.
            Statement::Loop { body, continuing, .. } => {
                self.scope(body);
                self.scope(continuing);
            }
            Statement::Break | Statement::BreakBoth | Statement::Continue | Statement::Return(_) => {}
        }
    }
}
