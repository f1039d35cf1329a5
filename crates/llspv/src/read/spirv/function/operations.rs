//! The instructions and the functions of OpenCL.std that LLVM lacks. The grammar says what their operands are.

use llspv_spirv::grammar::{Category, Class, OperandKind, OperandSpec, Quantifier};
use llspv_spirv::{Op as Opcode, OpenClStd as Cl};

use super::calls::{Argument, Code};
use super::{FunctionReader, Outcome};
use crate::error::{Error, Result};
use crate::ir::operations::{Codes, Operation};
use crate::ir::{Flags, Type, Value};
use crate::read::spirv::binary::Instruction;
use crate::read::spirv::extensions::is_for_shaders;
use crate::read::spirv::ids::Entry;

/// The functions for vectors of halves, and those for one. The translator writes the former for one that is aligned.
const SINGLE_HALVES: [(Cl, Cl); 6] = [
    (Cl::VloadHalfn, Cl::VloadHalf),
    (Cl::VloadaHalfn, Cl::VloadHalf),
    (Cl::VstoreHalfn, Cl::VstoreHalf),
    (Cl::VstoreaHalfn, Cl::VstoreHalf),
    (Cl::VstoreHalfnR, Cl::VstoreHalfR),
    (Cl::VstoreaHalfnR, Cl::VstoreHalfR),
];

impl<'a> FunctionReader<'a, '_> {
    /// An instruction that has a row in the table of operations, or one of an extension that only computes or acts.
    pub(super) fn listed(&mut self, mut instruction: Instruction<'a>, outcome: Outcome) -> Result<Value> {
        use Class::{
            Annotation, ConstantCreation, ControlFlow, Debug, Extension, Function, ModeSetting, TypeDeclaration,
        };
        if instruction.op == Opcode::AtomicCompareExchangeWeak {
            instruction.op = Opcode::AtomicCompareExchange;
        }
        let info = instruction.info()?;
        let shapes_module = matches!(
            info.class(),
            Annotation | ConstantCreation | ControlFlow | Debug | Extension | Function | ModeSetting | TypeDeclaration
        );
        let has_row = !matches!(Operation::of_instruction(instruction.op).codes, Codes::Instructions([]));
        let is_core = instruction.op <= Opcode::PtrDiff;
        if shapes_module || is_core && (!has_row || is_for_shaders(info)) || info.has_result() != info.has_result_type()
        {
            return Err(instruction.unsupported());
        }
        self.by_grammar(instruction, outcome)
    }

    pub(super) fn by_grammar(&mut self, instruction: Instruction<'a>, outcome: Outcome) -> Result<Value> {
        let flags = self.fast_math(outcome)?;
        self.with_arguments(instruction.info()?.operands(), instruction, |reader, args| {
            Ok(reader.operation(Code::Instruction(instruction.op), args, outcome.ty, flags))
        })
    }

    /// A function of OpenCL.std.
    pub(super) fn extended(&mut self, mut instruction: Instruction<'a>, outcome: Outcome) -> Result<Value> {
        let [_set, number] = instruction.words()?;
        let mut function = Cl(number);
        let info = function.info().ok_or_else(|| Error::invalid(format!("OpenCL.std has no function {number}")))?;
        let rounding = self.tables.decorations.qualities(outcome.id)?.rounding;
        let flags = self.fast_math(outcome)?;
        self.with_arguments(info.operands(), instruction, |reader, mut args| {
            match (function, rounding) {
                (_, None) => {}
                (Cl::Sqrt, Some(rounding)) => {
                    return reader.rounded("llvm.experimental.constrained.sqrt", &[args[0].value], rounding);
                }
                _ => return Err(Error::unsupported(format!("`{function}` cannot have a rounding mode"))),
            }
            if let Some(&(_, single)) = SINGLE_HALVES.iter().find(|row| row.0 == function) {
                let is_load = single == Cl::VloadHalf;
                let data = if is_load { outcome.ty } else { reader.type_of(args[0].value) };
                if reader.types().lanes(data).is_none() {
                    function = single;
                    args = if is_load { &args[..2] } else { args };
                }
            }
            Ok(reader.operation(Code::Function(function), args, outcome.ty, flags))
        })
    }

    /// Reads all that is left of `instruction` as `specs` say, and hands it to `build`.
    fn with_arguments(
        &mut self,
        specs: &[OperandSpec],
        mut instruction: Instruction<'a>,
        build: impl FnOnce(&mut Self, &[Argument]) -> Result<Value>,
    ) -> Result<Value> {
        let mut args = std::mem::take(&mut self.arguments);
        args.clear();
        self.arguments(specs, &mut instruction, &mut args)?;
        if !instruction.rest.is_empty() {
            return Err(Error::invalid("an instruction has too many operands"));
        }
        let built = build(self, &args);
        self.arguments = args;
        built
    }

    /// The recursion follows the grammar, in which only an enumerant has operands of its own.
    fn arguments(
        &mut self,
        specs: &[OperandSpec],
        instruction: &mut Instruction<'_>,
        args: &mut Vec<Argument>,
    ) -> Result<()> {
        for &OperandSpec { kind, quantifier, .. } in specs {
            let mut is_required = quantifier == Quantifier::One;
            while is_required || !instruction.rest.is_empty() {
                let word = instruction.word()?;
                match kind.category() {
                    Category::Id => args.push(self.argument(word, instruction.op)?),
                    Category::ValueEnum | Category::BitEnum => {
                        args.push(Argument::plain(self.word(word)));
                        for value in kind.split(word) {
                            let unknown = || Error::unsupported(format!("{value} is no known `{}`", kind.name()));
                            self.arguments(kind.enumerant(value).ok_or_else(unknown)?.operands(), instruction, args)?;
                        }
                    }
                    _ if kind == OperandKind::LiteralInteger => args.push(Argument::plain(self.word(word))),
                    _ => return Err(instruction.unsupported()),
                }
                is_required = false;
                if quantifier != Quantifier::Any {
                    break;
                }
            }
        }
        Ok(())
    }

    fn argument(&mut self, id: u32, user: Opcode) -> Result<Argument> {
        match self.tables.ids.get(id) {
            Entry::Type(ty, _) if user == Opcode::CooperativeMatrixLengthKHR => Ok(Argument::plain(self.undef(ty))),
            Entry::Function(_) => self.value(id).map(Argument::plain),
            _ => {
                let typed = self.typed(id)?;
                let is_pointer = self.types().is_pointer(self.type_of(typed.value));
                let pointee = || self.tables.ids.pointee(typed.declared).map_or(Type::I8, |pointee| pointee.ty);
                Ok(Argument { value: typed.value, pointee: is_pointer.then(pointee) })
            }
        }
    }

    /// `OpSampledImage`, and `OpImage`, which gives its image back.
    pub(super) fn sampled_image(&mut self, mut instruction: Instruction<'a>, outcome: Outcome) -> Result<Value> {
        let whole = instruction;
        let [operand] = self.operands(&mut instruction)?;
        if instruction.op == Opcode::Image {
            let unknown = || Error::unsupported("an `OpImage` needs the result of an `OpSampledImage`");
            return self.images.get(&operand).copied().ok_or_else(unknown);
        }
        let sampled = self.by_grammar(whole, outcome)?;
        self.images.insert(sampled, operand);
        Ok(sampled)
    }

    pub(super) fn untyped_prefetch(&mut self, mut instruction: Instruction<'a>) -> Result<()> {
        let [pointer, bytes] = self.operands(&mut instruction)?;
        let args = [Argument { value: pointer, pointee: Some(Type::I8) }, Argument::plain(bytes)];
        self.operation(Code::Function(Cl::Prefetch), &args, Type::VOID, Flags::empty());
        Ok(())
    }

    /// `OpUntypedGroupAsyncCopyKHR`, as a copy of integers or vectors of the same size.
    pub(super) fn untyped_copy(&mut self, mut instruction: Instruction<'a>, outcome: Outcome) -> Result<Value> {
        let [scope, target, source, bytes, count, stride, event] = self.operands(&mut instruction)?;
        let module = &mut *self.builder.module;
        let element = match module.as_bits(bytes) {
            Some(bytes @ (1 | 2 | 4 | 8)) => module.types.int(8 * bytes as u32),
            Some(bytes @ (16 | 32 | 64 | 128)) => module.types.vector(Type::I64, bytes as u32 / 8),
            _ => return Err(Error::unsupported("the elements of an asynchronous copy must have the size of a vector")),
        };
        let mut args = [scope, target, source, count, stride, event].map(Argument::plain);
        args[1..3].iter_mut().for_each(|end| end.pointee = Some(element));
        Ok(self.operation(Code::Instruction(Opcode::GroupAsyncCopy), &args, outcome.ty, Flags::empty()))
    }
}
