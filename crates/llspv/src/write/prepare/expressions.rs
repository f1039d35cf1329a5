//! Expands the constant expressions that some LLVM lacks. Each release has fewer kinds than the one before.
//!
//! Needs: nothing. Leaves: only addresses, their casts, and their sums and differences are expressions.
//!
//! ```text
//! store i64 mul (ptrtoint (@a), 2), %p   =>   %n = ptrtoint @a
//!                                             %m = mul %n, 2
//!                                             store i64 %m, %p
//! ```

use crate::error::{Error, Result};
use crate::front::constant_expressions;
use crate::ir::{
    BinaryOp, Body, CastOp, Const, ConstKind, Context, Entity, Expr, Features, Module, SideTable, Value, print,
};
use crate::limits;

/// How deep the expressions in each constant nest.
pub struct Expressions(SideTable<Const, u8>);

/// The depth of an expression that is of no use at any.
const UNWRITABLE: u8 = u8::MAX;

impl Expressions {
    /// Refuses an initializer that cannot be written, since no instruction can stand in for it.
    pub fn of(module: &Module) -> Result<Self> {
        let mut depths = SideTable::<Const, u8>::default();
        for constant in (0..module.constants.len()).map(Const::new) {
            if !module.constants.features(constant).contains(Features::CONSTANT_EXPRESSION) {
                continue;
            }
            let kind = module.constants.kind(constant);
            let mut deepest = 0;
            module.constants.for_each_part(kind, |part| deepest = deepest.max(depths[part]));
            depths[constant] = match kind {
                ConstKind::Expr(expr) if is_everywhere(module, constant, expr) => deepest.saturating_add(1),
                ConstKind::Expr(_) => UNWRITABLE,
                _ => deepest,
            };
        }
        let expressions = Self(depths);
        for (global, data) in module.globals.iter() {
            if let Some(value) = data.value().filter(|&value| !expressions.is_writable(value)) {
                let value = print::constant(module, value);
                let error = Error::unsupported(format!("not every LLVM can compute `{value}` as a constant"));
                return Err(error.in_global(global).placed_among(module));
            }
        }
        Ok(expressions)
    }

    pub fn is_writable(&self, constant: Const) -> bool {
        self.0[constant] <= limits::WRITTEN_DEPTH
    }

    pub fn expand_if_needed(&self, module: &mut Context, body: &mut Body) -> Result<()> {
        if !body.features.contains(Features::CONSTANT_EXPRESSION) {
            return Ok(());
        }
        let mut is_needed = false;
        let mut check = |operand: Value| is_needed |= operand.as_const().is_some_and(|it| !self.is_writable(it));
        body.all_insts().for_each(|inst| body.insts[inst].op.for_each_operand(&body.pools, &mut check));
        if is_needed { constant_expressions::expand(module, body) } else { Ok(()) }
    }
}

fn is_everywhere(module: &Module, constant: Const, expr: Expr) -> bool {
    use CastOp::{AddrSpace, Bitcast, IntToPtr, PtrToInt, Trunc};
    let is_handle = |constant: Const| module.types.handle(module.constants.ty(constant)).is_some();
    match expr {
        Expr::Gep { .. } | Expr::Binary { op: BinaryOp::Add | BinaryOp::Sub | BinaryOp::Xor, .. } => true,
        Expr::Cast { op: Trunc | PtrToInt | IntToPtr | Bitcast | AddrSpace, value } => {
            !is_handle(value) && !is_handle(constant)
        }
        _ => false,
    }
}
