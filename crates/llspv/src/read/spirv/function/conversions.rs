//! Conversions of numbers and pointers. Each is one of LLVM's casts, unless it rounds or saturates otherwise.

use llspv_spirv::{FPEncoding, Op as Opcode};

use super::{FunctionReader, Outcome};
use crate::error::{Error, Result};
use crate::ir::{CastOp, Flags, Handle, Op, Rounding, Type, Types, Value};
use crate::read::spirv::binary::Instruction;

/// The elements of two scalars, vectors or cooperative matrices that differ in nothing else.
fn elements(types: &Types, from: Type, to: Type) -> Option<[Type; 2]> {
    let split = |ty| match types.handle(ty) {
        Some(Handle::CooperativeMatrix { element, scope, rows, columns, .. }) => (element, [scope, rows, columns]),
        _ => (types.scalar(ty), [types.lanes(ty).unwrap_or(0), 0, 0]),
    };
    let ((from, from_shape), (to, to_shape)) = (split(from), split(to));
    (from_shape == to_shape).then_some([from, to])
}

fn misfit() -> Error {
    Error::invalid("a conversion has types that do not suit it")
}

impl<'a> FunctionReader<'a, '_> {
    /// Pushes nothing if `value` has the type already.
    pub(super) fn cast(&mut self, op: CastOp, value: Value, ty: Type) -> Value {
        if self.type_of(value) == ty { value } else { self.push(Op::Cast { op, flags: Flags::empty(), value }, ty) }
    }

    /// Cuts or extends an integer to `ty`.
    #[inline]
    pub(super) fn resize(&mut self, value: Value, ty: Type, signed: bool) -> Value {
        let from = self.type_of(value);
        let op = match self.types().bits(ty) < self.types().bits(from) {
            true => CastOp::Trunc,
            false if signed => CastOp::SExt,
            false => CastOp::ZExt,
        };
        self.cast(op, value, ty)
    }

    pub(super) fn convert(&mut self, mut instruction: Instruction<'a>, outcome: Outcome) -> Result<Value> {
        let opcode = instruction.op;
        let operand = self.typed(instruction.word()?)?;
        let (value, ty) = (operand.value, outcome.ty);
        let qualities = self.tables.decorations.qualities(outcome.id)?;
        let types = self.types();
        let [from, to] = elements(types, self.type_of(value), ty).ok_or_else(misfit)?;

        let encodings = [operand.declared, outcome.declared].map(|declared| self.tables.ids.encoding(declared));
        if encodings != [None, None] {
            let is_float = |element, encoding: Option<_>| encoding.is_some() || types.float_kind(element).is_some();
            let is_plain =
                opcode == Opcode::FConvert && qualities.rounding.is_none_or(|it| it == Rounding::NearestEven);
            if !is_plain || !is_float(from, encodings[0]) || !is_float(to, encodings[1]) {
                return Err(Error::unsupported(
                    "a float of 8 or 4 bits converts only to or from a float, to the nearest",
                ));
            }
            return Ok(self.recode(value, encodings, qualities.saturates, ty));
        }

        let widens = types.bits(to) > types.bits(from);
        let resize = |extend| if widens { extend } else { CastOp::Trunc };
        let (are_floats, cast) = match opcode {
            Opcode::ConvertFToS => ([true, false], CastOp::FpToSi),
            Opcode::ConvertFToU => ([true, false], CastOp::FpToUi),
            Opcode::ConvertSToF => ([false, true], CastOp::SiToFp),
            Opcode::ConvertUToF => ([false, true], CastOp::UiToFp),
            Opcode::FConvert => ([true, true], if widens { CastOp::FpExt } else { CastOp::FpTrunc }),
            Opcode::SConvert => ([false, false], resize(CastOp::SExt)),
            _ => ([false, false], resize(CastOp::ZExt)),
        };
        let suits = |ty, is_float| if is_float { types.float_kind(ty).is_some() } else { types.int_bits(ty) > Some(1) };
        if !suits(from, are_floats[0]) || !suits(to, are_floats[1]) {
            return Err(misfit());
        }

        let keeps_class = are_floats[0] == are_floats[1];
        let is_exact = keeps_class && (widens || from == to);
        let rounding = qualities.rounding.filter(|&rounding| match are_floats {
            [false, false] => false,
            [true, false] => rounding != Rounding::TowardZero,
            _ => !is_exact,
        });
        let changes_sign = matches!(opcode, Opcode::SatConvertSToU | Opcode::SatConvertUToS);
        let saturate = qualities.saturates && !changes_sign && !are_floats[1] && !is_exact;
        // No cast goes between `half` and `bfloat`, or between matrices.
        let has_cast = types.handle(ty).is_none() && (!keeps_class || from == to || types.bits(from) != types.bits(to));
        if has_cast && rounding.is_none() && !saturate && !changes_sign {
            return Ok(self.cast(cast, value, ty));
        }
        Ok(self.push(Op::Convert { opcode, value, rounding, saturate }, ty))
    }

    /// Converts between floats, of which one or both are held in integers.
    fn recode(&mut self, value: Value, encodings: [Option<FPEncoding>; 2], clamps: bool, ty: Type) -> Value {
        let [from, to] = encodings.map(|encoding| match encoding {
            Some(encoding) => self.word(encoding.0),
            None => self.undef(Type::I32),
        });
        let args = [value, from, to, self.word(clamps.into())];
        let args = self.builder.body.pools.values.add(&args);
        self.push(Op::Spirv { opcode: Opcode::FConvert, args }, ty)
    }

    /// The conversions that keep the bits, or the address.
    pub(super) fn reinterpret(&mut self, mut instruction: Instruction<'a>, outcome: Outcome) -> Result<Value> {
        let whole = instruction;
        let [value] = self.operands(&mut instruction)?;
        let (from, to) = (self.type_of(value), outcome.ty);
        if from == to {
            return Ok(value);
        }
        let size = self.builder.module.types.size_type();
        let types = self.types();
        Ok(match (instruction.op, types.is_pointer(from), types.is_pointer(to)) {
            (Opcode::ConvertPtrToU, ..) => self.cast(CastOp::PtrToInt, value, to),
            (Opcode::ConvertUToPtr, ..) => self.cast(CastOp::IntToPtr, value, to),
            (Opcode::Bitcast, ..) if matches!(types.handle(to), Some(Handle::CooperativeMatrix { .. })) => {
                self.by_grammar(whole, outcome)?
            }
            (Opcode::Bitcast, true, false) if types.handle(to).is_none() => {
                let address = self.cast(CastOp::PtrToInt, value, size);
                self.cast(CastOp::Bitcast, address, to)
            }
            (Opcode::Bitcast, false, true) if types.handle(from).is_none() => {
                let address = self.cast(CastOp::Bitcast, value, size);
                self.cast(CastOp::IntToPtr, address, to)
            }
            (Opcode::Bitcast, false, _) | (Opcode::Bitcast, _, false) => self.cast(CastOp::Bitcast, value, to),
            _ => self.cast(CastOp::AddrSpace, value, to),
        })
    }
}
