//! The precise math functions: `mathlib/library.bc`, of which only what a program calls is ever decoded.

use rustc_hash::FxHashMap;

use crate::error::{Error, Result};
use crate::ir::import::{Copies, Importer};
use crate::ir::{
    AddressSpace, Attributes, Body, Context, Cursor, Global, GlobalData, Linkage, Module, Role, Type, Value,
};
use crate::legalize::Native;
use crate::program::Program;
use crate::program::synthesize;
use crate::read::{ReadOptions, bitcode};

static BITCODE: &[u8] = include_bytes!("../../../mathlib/library.bc");

/// Keeps the library's names apart from a program's own.
const PREFIX: &str = "llspv.";

/// Brings a body to legal IR.
pub type Lower = Box<dyn FnMut(&mut Context, &mut Body) -> Result<()>>;
/// Makes one for the bodies of a program.
pub type Legalizer = fn(&mut Program<'_>, Native) -> Result<Lower>;

/// The library's functions that a program calls.
#[derive(Default)]
pub struct Library {
    declared: FxHashMap<String, Global>,
    /// Those that have no body yet, in the order of their first calls.
    pending: Vec<(String, Global)>,
}

impl Library {
    /// Calls a function by its full name, such as `exp_f32`.
    pub fn call(&mut self, ir: &mut Cursor<'_>, name: &str, args: &[Value], result: Type) -> Value {
        let params: Vec<Type> = args.iter().map(|&arg| ir.type_of(arg)).collect();
        let ty = ir.module.types_mut().function(result, &params, false);
        let function = self.declare(ir.module, name, ty);
        synthesize::call(ir, function, args).unwrap_or_else(|| ir.undef(result))
    }

    fn declare(&mut self, module: &mut Context, name: &str, ty: Type) -> Global {
        if let Some(&function) = self.declared.get(name) {
            return function;
        }
        let kind = synthesize::definition(Role::Callee, Attributes::NONE, Vec::new());
        let data = GlobalData::new(format!("{PREFIX}{name}").as_bytes(), AddressSpace::PRIVATE, ty, kind);
        let function = module.add_global(GlobalData { linkage: Linkage::Internal, ..data });
        self.declared.insert(name.into(), function);
        self.pending.push((name.into(), function));
        function
    }

    /// Gives a legal body to each function that was called, and to all that those call. Returns the functions.
    pub fn define_all(
        &mut self,
        program: &mut Program<'_>,
        native: Native,
        legalizer: Legalizer,
    ) -> Result<Vec<Global>> {
        let mut defined = Vec::new();
        if self.pending.is_empty() {
            return Ok(defined);
        }
        let (module, reader) = bitcode::open(BITCODE, ReadOptions { debug_info: false })?;
        let mut source = Program::new(module, Box::new(reader))?;
        let mut legalize = legalizer(&mut source, native)?;
        let mut copies = Copies::default();
        while let Some((name, function)) = self.pending.pop() {
            let original = source.module.globals.iter().find(|(_, global)| *global.name == *name.as_bytes());
            let (original, _) = original.ok_or_else(|| Error::internal(format!("the math library lacks `{name}`")))?;
            let mut body = Box::<Body>::default();
            source.take_body(original, &mut body)?;
            legalize(source.module.context(), &mut body)?;
            // The library has no variables.
            let from = &source.module;
            let resolve =
                &mut |to: &mut Module, callee, ty| self.declare(to.context(), &from.globals[callee].display_name(), ty);
            (body.function, body.source) = (function, Default::default());
            Importer { from, to: &mut program.module, copies: &mut copies, resolve }.body(&mut body);
            program.bodies[function] = Some(body);
            defined.push(function);
        }
        Ok(defined)
    }
}
