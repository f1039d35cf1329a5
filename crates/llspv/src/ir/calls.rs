//! Reads and changes whom a body calls.

use super::{Body, Context, Global, GlobalData, GlobalKind, Inst, Linkage, Module, Op, Role, SideTable};
use crate::error::Result;

/// The bodies that are in memory, by their functions.
pub type Bodies = SideTable<Global, Option<Box<Body>>>;

impl Body {
    /// What `inst` calls, if it is a call that names its callee.
    pub fn named_callee(&self, module: &Module, inst: Inst) -> Option<Global> {
        let Op::Call { callee, .. } = self.insts[inst].op else { return None };
        module.as_global(callee)
    }

    /// The same, if the call also has the callee's type.
    pub fn exact_callee(&self, module: &Module, inst: Inst) -> Option<Global> {
        let Op::Call { callee, args, .. } = self.insts[inst].op else { return None };
        let callee = module.as_global(callee)?;
        let (result, params) = module.types.signature(module.globals[callee].value_type)?;
        let arg_types = self.pools.values[args].iter().take(params.len()).map(|&arg| self.type_of(module, arg));
        (result == self.insts[inst].ty && arg_types.eq(params.iter().copied())).then_some(callee)
    }

    /// Whether `inst` is a call that has no [`Self::exact_callee`].
    pub fn is_indirect_call(&self, module: &Module, inst: Inst) -> bool {
        matches!(self.insts[inst].op, Op::Call { .. }) && self.exact_callee(module, inst).is_none()
    }

    /// Has each call of a function that has a `stand_in` name that instead.
    pub fn redirect_calls(&mut self, module: &mut Context, stand_in: impl Fn(Global) -> Option<Global>) {
        for inst in self.insts.keys() {
            if let Op::Call { callee, .. } = &mut self.insts[inst].op
                && let Some(stand_in) = module.as_global(*callee).and_then(&stand_in)
            {
                *callee = module.address_of(stand_in).into();
            }
        }
    }

    /// A copy, as the body of a new function. See [`callee_like`].
    pub fn copy_as_callee(&self, module: &mut Context, suffix: &[u8]) -> Result<Box<Body>> {
        let mut body = Box::new(module.budget().copy(self)?);
        let data = callee_like(&module.globals[self.function], suffix);
        body.function = module.add_global(data);
        Ok(body)
    }
}

/// A function like `original`, but internal and no entry point. Its name gains `suffix`.
pub fn callee_like(original: &GlobalData, suffix: &[u8]) -> GlobalData {
    let mut data = original.clone();
    data.name = [&data.name, suffix].concat().into();
    data.linkage = Linkage::Internal;
    if let GlobalKind::Function(function) = &mut data.kind {
        function.role = Role::Callee;
    }
    data
}
