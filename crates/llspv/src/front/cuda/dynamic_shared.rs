//! Makes an argument of the shared memory whose size the launch gives. All `extern __shared__` arrays start there.
//!
//! OpenCL does not tell a kernel that size. So one that asks for it, as Numba's do, gains an argument for that too.
//!
//! Needs: flat pointers, and direct calls. Leaves: no body names such an array. Each function that reaches one has a
//! last, local parameter for it, and each that reaches its size has one before that.
//!
//! ```text
//! @tile = external addrspace(3) global [0 x float]
//! kernel @k():                                          =>     kernel @k(ptr addrspace(3) %shared):
//!   store float 1.0, addrspacecast @tile to ptr                  store float 1.0, addrspacecast %shared to ptr
//! ```

use llspv_spirv::interface::cuda::SHARED_BYTES;

use super::declarations::note_parameters;
use crate::error::{Error, Result};
use crate::front::uses::{Search, data_operands};
use crate::front::{calls, constant_expressions};
use crate::ir::analysis::CallGraph;
use crate::ir::{
    AddressSpace, Body, Const, ConstKind, Context, Entity, Features, Global, Module, Op, Rewrite, SideTable, Type,
    Value, rewrite,
};
use crate::program::Program;

/// A parameter that the source does not have.
struct Hidden {
    name: &'static str,
    ty: Type,
    /// Whether it takes the place of a variable's address, or of a call to a function.
    stands_for: fn(&Module, Global) -> bool,
}

fn is_array(module: &Module, global: Global) -> bool {
    let data = &module.globals[global];
    data.space == AddressSpace::LOCAL && data.variable().is_some() && data.is_declaration()
}

fn gives_size(module: &Module, global: Global) -> bool {
    let data = &module.globals[global];
    *data.name == *b"llvm.nvvm.read.ptx.sreg.dynamic_smem_size"
        && module.types.signature(data.value_type).is_some_and(|signature| signature.0 == Type::I32)
}

pub fn pass_as_argument(program: &mut Program<'_>) -> Result<()> {
    if !program.is_cuda {
        return Ok(());
    }
    let local = program.module.types.pointer(AddressSpace::LOCAL);
    Hidden { name: SHARED_BYTES, ty: Type::I32, stands_for: gives_size }.add(program)?;
    Hidden { name: "shared", ty: local, stands_for: is_array }.add(program)
}

impl Hidden {
    fn add(&self, program: &mut Program<'_>) -> Result<()> {
        if !program.module.globals.keys().any(|global| (self.stands_for)(&program.module, global)) {
            return Ok(());
        }
        let users = self.expose_uses(program)?;
        let takes_parameter = CallGraph::new(&program.module, &program.bodies).reaching(users);
        self.refuse_addresses(program, &takes_parameter)?;
        let mut functions = program.definitions();
        functions.retain(|&function| takes_parameter[function]);
        for &function in &functions {
            let (module, body) = program.body_mut(function)?;
            let position = body.params.len() as u32;
            let param = body.create(module, Op::Param(position), self.ty, None);
            body.source.param_names.push((position, self.name.as_bytes().into()));
            body.params.push(param);
            note_parameters(module, body);
        }
        for function in functions {
            program.with_body(function, |module, body| self.use_parameter(module, body, &takes_parameter))?;
        }
        Ok(())
    }

    /// Makes each use an operand of its own, and each call plain. Gives the functions that have a use.
    fn expose_uses(&self, program: &mut Program<'_>) -> Result<Vec<Global>> {
        let is_use = self.constants_with_use(&program.module);
        let mut users = Vec::new();
        for function in program.definitions() {
            program.with_body(function, |module, body| {
                let mut is_user = false;
                for inst in body.all_insts() {
                    let note = |operand: Value| is_user |= operand.as_const().is_some_and(|it| is_use[it]);
                    body.insts[inst].op.for_each_operand(&body.pools, note);
                }
                if is_user {
                    users.push(function);
                    constant_expressions::expand(module, body)?;
                }
                if body.features.contains(Features::IRREGULAR_CALL) { calls::adapt(module, body) } else { Ok(()) }
            })?;
        }
        Ok(users)
    }

    /// Parts come first, so one sweep does it.
    fn constants_with_use(&self, module: &Module) -> SideTable<Const, bool> {
        let mut is_use = SideTable::default();
        for constant in (0..module.constants.len()).map(Const::new) {
            let mut has_use = false;
            match module.constants.kind(constant) {
                ConstKind::Global(global) => has_use = (self.stands_for)(module, global),
                kind => module.constants.for_each_part(kind, |part| has_use |= is_use[part]),
            }
            is_use[constant] = has_use;
        }
        is_use
    }

    /// An initializer has no parameter, and a call through a pointer would not pass it on.
    fn refuse_addresses(&self, program: &Program<'_>, takes_parameter: &SideTable<Global, bool>) -> Result<()> {
        let module = &program.module;
        let mut search = Search::default();
        search.add_initializers(module);
        while let Some(global) = search.next(module) {
            if (self.stands_for)(module, global) {
                let message = "an initializer cannot hold the address of dynamic shared memory";
                return Err(Error::unsupported(message).in_global(global));
            }
        }
        let mut search = Search::default();
        search.add_initializers(module);
        search.add(data_operands(program));
        while let Some(global) = search.next(module) {
            if takes_parameter[global] {
                let message = "a function that uses dynamic shared memory cannot be called through a pointer";
                return Err(Error::unsupported(message).in_global(global));
            }
        }
        Ok(())
    }

    fn use_parameter(
        &self,
        module: &mut Context,
        body: &mut Body,
        takes_parameter: &SideTable<Global, bool>,
    ) -> Result<()> {
        let Some(param) = body.params.last().map(|&param| Value::from(param)) else { return Ok(()) };
        rewrite(module, body, |ir, inst| {
            let mut op = ir.inst(inst).op;
            let is_replaced =
                |value| ir.module.as_global(value).is_some_and(|global| (self.stands_for)(ir.module, global));
            if matches!(op, Op::Call { callee, .. } if is_replaced(callee)) && ir.inst(inst).ty == self.ty {
                return Ok(Rewrite::Replace(param));
            }
            let fits = |value: Value| value.as_const().is_some_and(|it| ir.module.constants.ty(it) == self.ty);
            op.map_operands(
                &mut ir.body.pools,
                |operand| if is_replaced(operand) && fits(operand) { param } else { operand },
            );
            if let Op::Call { callee, args, .. } = &mut op
                && ir.module.as_global(*callee).is_some_and(|callee| takes_parameter[callee])
            {
                let all = [ir.values(*args), vec![param]].concat();
                *args = ir.body.pools.values.add(&all);
            }
            ir.set_op(inst, op);
            Ok(Rewrite::Keep)
        })
    }
}
