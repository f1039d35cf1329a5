//! The precise math functions: `mathlib/library.bc`, of which only what a program calls is ever decoded.

use rustc_hash::FxHashMap;

use crate::error::{Error, Result};
use crate::ir::{
    AddressSpace, Attributes, Body, Const, ConstKind, Cursor, Global, GlobalData, Linkage, Module, Op, SideTable, Type,
    TypeKind, Value,
};
use crate::legalize::{Legalizer, Native, synthesize};
use crate::options::Options;
use crate::program::Program;
use crate::read::{ReadOptions, bitcode};

static BITCODE: &[u8] = include_bytes!("../../../mathlib/library.bc");

/// Keeps the library's names apart from a program's own.
const PREFIX: &str = "llspv.";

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
        let ty = ir.module.types.function(result, &params, false);
        let function = self.declare(ir.module, name, ty);
        synthesize::call(ir, function, args).unwrap_or_else(|| ir.undef(result))
    }

    fn declare(&mut self, module: &mut Module, name: &str, ty: Type) -> Global {
        if let Some(&function) = self.declared.get(name) {
            return function;
        }
        let kind = synthesize::definition(false, Attributes::NONE, Vec::new());
        let data = GlobalData::new(format!("{PREFIX}{name}").as_bytes(), AddressSpace::PRIVATE, ty, kind);
        let function = module.globals.push(GlobalData { linkage: Linkage::Internal, ..data });
        self.declared.insert(name.into(), function);
        self.pending.push((name.into(), function));
        function
    }

    /// Gives a legal body to each function that was called, and to all that those call. Returns the functions.
    pub fn define_all(&mut self, program: &mut Program<'_>, native: Native) -> Result<Vec<Global>> {
        let mut defined = Vec::new();
        if self.pending.is_empty() {
            return Ok(defined);
        }
        let (module, reader) = bitcode::open(BITCODE, ReadOptions { debug_info: false })?;
        let (mut source, options) = (Program::new(module, Box::new(reader))?, Options::default());
        let mut legalizer = Legalizer::new(&mut source, &options, native)?;
        let mut constants = SideTable::default();
        while let Some((name, function)) = self.pending.pop() {
            let original = source.module.globals.iter().find(|(_, global)| *global.name == *name.as_bytes());
            let (original, _) = original.ok_or_else(|| Error::internal(format!("the math library lacks `{name}`")))?;
            let mut body = Box::<Body>::default();
            source.take_body(original, &mut body)?;
            legalizer.function(&mut source.module, &mut body)?;
            Import { from: &source.module, to: &mut program.module, library: self, constants: &mut constants }
                .body(&mut body, function);
            program.bodies[function] = Some(body);
            defined.push(function);
        }
        Ok(defined)
    }
}

/// Moves a body from the library's module to the program's. The library has only numbers, vectors and functions.
struct Import<'a> {
    from: &'a Module,
    to: &'a mut Module,
    library: &'a mut Library,
    constants: &'a mut SideTable<Const, Option<Const>>,
}

impl Import<'_> {
    fn body(&mut self, body: &mut Body, function: Global) {
        body.function = function;
        body.source = Default::default();
        let mut is_live = SideTable::default();
        body.all_insts().chain(body.params.iter().copied()).for_each(|inst| is_live[inst] = true);
        for inst in body.insts.keys() {
            let instruction = &mut body.insts[inst];
            if !is_live[inst] {
                (instruction.op, instruction.ty) = (Op::Forward, Type::VOID);
                continue;
            }
            instruction.ty = self.ty(instruction.ty);
            instruction.op.map_operands(&mut body.pools, |operand| self.value(operand));
            match &mut instruction.op {
                Op::Call { attributes, .. } => *attributes = Attributes::NONE,
                Op::Switch { cases, .. } => {
                    body.pools.edges[*cases].iter_mut().for_each(|case| case.value = self.value(case.value));
                }
                _ => {}
            }
        }
    }

    fn ty(&mut self, ty: Type) -> Type {
        match self.from.types.kind(ty) {
            TypeKind::Vector { element, len } => {
                let element = self.ty(element);
                self.to.types.vector(element, len)
            }
            TypeKind::Function { result, params, variadic } => {
                let params: Vec<Type> = self.from.types.list(params).iter().map(|&param| self.ty(param)).collect();
                let result = self.ty(result);
                self.to.types.function(result, &params, variadic)
            }
            scalar => self.to.types.intern(scalar),
        }
    }

    fn value(&mut self, value: Value) -> Value {
        value.as_const().map_or(value, |constant| self.constant(constant).into())
    }

    fn constant(&mut self, constant: Const) -> Const {
        if let Some(imported) = self.constants[constant] {
            return imported;
        }
        let (from, ty) = (self.from, self.ty(self.from.constants.ty(constant)));
        let imported = match from.constants.kind(constant) {
            ConstKind::Bits(bits) => self.to.constants.bits(&self.to.types, ty, bits),
            ConstKind::Aggregate(lanes) => {
                let lanes: Vec<Const> = from.constants.list(lanes).iter().map(|&lane| self.constant(lane)).collect();
                self.to.constants.aggregate(&self.to.types, ty, &lanes)
            }
            ConstKind::Global(callee) => {
                let ty = self.ty(from.globals[callee].value_type);
                let callee = self.library.declare(self.to, &from.globals[callee].display_name(), ty);
                self.to.address_of(callee)
            }
            tableless => self.to.constants.intern(&self.to.types, ty, tableless),
        };
        *self.constants[constant].insert(imported)
    }
}
