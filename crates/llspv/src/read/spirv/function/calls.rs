//! Calls: those of the module, and those of the builtins and intrinsics that instructions become.

use std::fmt::Write;

use llspv_spirv::{Decoration, FunctionParameterAttribute, Op as Opcode, OpenClStd};
use rustc_hash::FxHashMap;

use super::{FunctionReader, Outcome};
use crate::error::{Error, Result};
use crate::ir::{
    AddressSpace, Align, Attribute, AttributeList, Attributes, ConstKind, Flags, Function, GlobalData, GlobalKind,
    Handle, List, Op, Role, Rounding, Type, TypeKind, Types, Value, print,
};
use crate::read::spirv::binary::Instruction;
use crate::read::spirv::ids::{Entry, is_not};
use crate::read::spirv::{Builtins, nodes};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Code {
    Instruction(Opcode),
    Function(OpenClStd),
    /// Its name, less the types that it is for.
    Intrinsic(&'static str),
}

#[derive(Clone, Copy)]
pub struct Argument {
    pub value: Value,
    /// `Some` for a pointer to data.
    pub pointee: Option<Type>,
}

impl Argument {
    pub fn plain(value: Value) -> Self {
        Self { value, pointee: None }
    }
}

/// What has been added to the module for its bodies.
#[derive(Default)]
pub struct Declarations {
    /// By the code, the function's type and its pointees.
    functions: FxHashMap<(Code, Type, List<Type>), Value>,
    /// The attributes of a copy, by the alignments of its ends.
    copies: FxHashMap<[Align; 2], Attributes>,
    /// For the types of one call.
    types: Vec<Type>,
}

/// How the translator says that an argument of an indirect call is passed: its number, then a `FuncParamAttr`.
const ARGUMENT_ATTRIBUTE: Decoration = Decoration(6409);

const ROUNDINGS: [&str; 4] = ["round.tonearest", "round.towardzero", "round.upward", "round.downward"];

/// How the name of an intrinsic spells a number, a vector or a pointer.
fn suffix(types: &Types, ty: Type) -> String {
    match types.kind(ty) {
        TypeKind::Vector { element, len } => format!("v{len}{}", suffix(types, element)),
        TypeKind::Pointer(space) => format!("p{}", space.0),
        TypeKind::Int(bits) => format!("i{bits}"),
        _ => format!("f{}", types.bits(ty)),
    }
}

impl<'a> FunctionReader<'a, '_> {
    pub(super) fn call(&mut self, mut instruction: Instruction<'a>, outcome: Outcome) -> Result<Value> {
        let id = instruction.word()?;
        let callee = self.value(id)?;
        let attributes = match self.tables.ids.get(id) {
            Entry::Function(global) => self.tables.functions[global].call_attributes,
            _ if instruction.op == Opcode::FunctionCall => return Err(is_not(id, "a function")),
            _ => self.indirect_attributes(outcome.id, instruction.rest)?,
        };
        let flags = self.fast_math(outcome)?;
        self.with_values(|reader, args| {
            for &id in instruction.rest {
                args.push(reader.value(id)?);
            }
            let args = reader.builder.body.pools.values.add(args);
            Ok(reader.push(Op::Call { callee, args, flags, attributes }, outcome.ty))
        })
    }

    fn indirect_attributes(&mut self, call: u32, args: &[u32]) -> Result<Attributes> {
        let stated: Vec<_> = self.tables.decorations.of(call).filter(|each| each.kind == ARGUMENT_ATTRIBUTE).collect();
        if stated.is_empty() {
            return Ok(Attributes::NONE);
        }
        let mut attributes = AttributeList::default();
        for mut decorated in stated {
            let [index, passing] = decorated.parameters.words()?;
            let &arg =
                args.get(index as usize).ok_or_else(|| Error::invalid("a call decorates an argument that it lacks"))?;
            let declared = self.typed(arg)?.declared;
            let set = attributes.param_mut(index as usize);
            self.tables.add_passing(self.builder.module, set, declared, FunctionParameterAttribute(passing))?;
        }
        Ok(self.builder.module.attributes.push(attributes))
    }

    /// LLVM allows these flags only on a call that gives floats.
    pub(super) fn fast_math(&self, outcome: Outcome) -> Result<Flags> {
        let flags = self.tables.decorations.qualities(outcome.id)?.fast_math;
        Ok(if self.types().float_kind(outcome.ty).is_some() { flags } else { Flags::empty() })
    }

    /// An instruction or a function that LLVM lacks, in the form that was asked for.
    pub(super) fn operation(&mut self, code: Code, args: &[Argument], ty: Type, flags: Flags) -> Value {
        let is_call = self.tables.builtins == Builtins::Calls;
        let mut values = std::mem::take(&mut self.values);
        values.clear();
        for &Argument { value, pointee } in args {
            // The builtins of a queue pass a range and sizes on as they come, and runtimes go by their pointees.
            let is_viewed = !is_call || matches!(code, Code::Instruction(opcode) if ENQUEUES.contains(&opcode));
            values.push(match pointee.filter(|_| is_viewed) {
                Some(pointee) => self.push(Op::View { pointer: value, pointee }, self.type_of(value)),
                None => value,
            });
        }
        let list = self.builder.body.pools.values.add(&values);
        self.values = values;

        let op = match code {
            Code::Instruction(opcode) if !is_call => Op::Spirv { opcode, args: list },
            Code::Function(function) if !is_call => Op::Math { function, args: list, flags },
            _ => Op::Call { callee: self.declared(code, args, ty), args: list, flags, attributes: Attributes::NONE },
        };
        self.push(op, ty)
    }

    pub(super) fn memcpy(
        &mut self,
        ends: [Value; 2],
        size: Value,
        aligns: [Align; 2],
        is_volatile: bool,
    ) -> Result<()> {
        let types = self.types();
        let is_size = matches!(types.kind(self.type_of(size)), TypeKind::Int(2..));
        if !is_size || !ends.iter().all(|&end| types.is_pointer(self.type_of(end))) {
            return Err(Error::invalid("a copy needs two pointers and a size"));
        }
        let module = &mut *self.builder.module;
        let attributes = *self.tables.declarations.copies.entry(aligns).or_insert_with(|| {
            let mut attributes = AttributeList::default();
            attributes.param_mut(0).align = Some(aligns[0]);
            attributes.param_mut(1).align = Some(aligns[1]);
            module.attributes.push(attributes)
        });
        let values = [ends[0], ends[1], size, self.int(Type::BOOL, is_volatile.into())];
        let callee = self.declared(Code::Intrinsic("llvm.memcpy"), &values.map(Argument::plain), Type::VOID);
        let args = self.builder.body.pools.values.add(&values);
        self.push(Op::Call { callee, args, flags: Flags::empty(), attributes }, Type::VOID);
        Ok(())
    }

    /// A quotient or a root under SPV_INTEL_rounded_divide_sqrt, as one of LLVM's constrained intrinsics.
    pub(super) fn rounded(&mut self, intrinsic: &'static str, operands: &[Value], rounding: Rounding) -> Result<Value> {
        let ty = self.type_of(operands[0]);
        let is_ieee = [Type::F16, Type::F32, Type::F64].contains(&self.types().scalar(ty));
        if !is_ieee || operands.iter().any(|&operand| self.type_of(operand) != ty) {
            return Err(Error::invalid("an instruction with a rounding mode needs floats of one type"));
        }
        let mut args: Vec<Argument> = operands.iter().copied().map(Argument::plain).collect();
        for text in [ROUNDINGS[rounding as usize], "fpexcept.ignore"] {
            let node = nodes::string(self.builder.module, text.as_bytes());
            let constant = self.builder.module.context().intern(Type::METADATA, ConstKind::Metadata(node));
            args.push(Argument::plain(constant.into()));
        }
        Ok(self.operation(Code::Intrinsic(intrinsic), &args, ty, Flags::empty()))
    }

    /// The address of a function for `code` that takes `args`. Builtins of one name may differ in type, as after linking.
    fn declared(&mut self, code: Code, args: &[Argument], result: Type) -> Value {
        let mut list = std::mem::take(&mut self.tables.declarations.types);
        list.clear();
        list.extend(args.iter().map(|arg| self.type_of(arg.value)));
        let ty = self.builder.module.types.function(result, &list, false);
        list.clear();
        if args.iter().any(|arg| arg.pointee.is_some()) {
            list.extend(args.iter().map(|arg| self.telling_pointee(arg).unwrap_or(Type::VOID)));
        }
        let key = (code, ty, self.builder.module.types.intern_list(&list));
        self.tables.declarations.types = list;
        if let Some(&known) = self.tables.declarations.functions.get(&key) {
            return known;
        }

        let name = self.name_of(code, args);
        let pointees = args.iter().map(|arg| self.telling_pointee(arg)).collect();
        let module = &mut *self.builder.module;
        let imported = self
            .tables
            .linked
            .get(name.as_bytes())
            .copied()
            .filter(|&global| matches!(code, Code::Intrinsic(_)) && module.globals[global].value_type == ty);
        let global = imported.unwrap_or_else(|| {
            let mut attributes = AttributeList::default();
            attributes.function.add(Attribute::NoUnwind);
            if !matches!(code, Code::Intrinsic(_)) {
                attributes.function.add(Attribute::Convergent);
            }
            let attributes = module.attributes.push(attributes);
            let kind = GlobalKind::Function(Function { role: Role::Callee, has_body: false, attributes, pointees });
            module.globals.push(GlobalData::new(name.as_bytes(), AddressSpace::PRIVATE, ty, kind))
        });
        let address = module.address_of(global).into();
        self.tables.declarations.functions.insert(key, address);
        address
    }

    /// The pointee of an argument, if it is one that a builtin can depend on: a number, a vector or a matrix.
    fn telling_pointee(&self, arg: &Argument) -> Option<Type> {
        arg.pointee.filter(|&pointee| {
            let kind = self.types().kind(self.types().scalar(pointee));
            matches!(kind, TypeKind::Int(2..) | TypeKind::Float(_) | TypeKind::Handle(Handle::CooperativeMatrix { .. }))
        })
    }

    /// The linker tells builtins apart by their names and types, so the name has the pointees.
    fn name_of(&self, code: Code, args: &[Argument]) -> String {
        let mut name = match code {
            Code::Instruction(opcode) => format!("__spirv_{}", opcode.name().unwrap_or_default()),
            Code::Function(function) => format!("__spirv_ocl_{}", function.name().unwrap_or_default()),
            Code::Intrinsic(stem) => {
                let overloaded = if stem == "llvm.memcpy" { 3 } else { 1 };
                let suffixes = args[..overloaded].iter().map(|arg| suffix(self.types(), self.type_of(arg.value)));
                return [stem.to_owned()].into_iter().chain(suffixes).collect::<Vec<_>>().join(".");
            }
        };
        for pointee in args.iter().filter_map(|arg| self.telling_pointee(arg)) {
            _ = write!(name, "_R{}", print::ty(self.builder.module, pointee));
        }
        name
    }
}

const ENQUEUES: [Opcode; 3] =
    [Opcode::EnqueueKernel, Opcode::GetKernelNDrangeSubGroupCount, Opcode::GetKernelNDrangeMaxSubGroupSize];
