//! Constants, specialization constants and their operations.
//!
//! A specialization constant that has a value is a plain one, and an operation on plain ones is folded. The others are
//! instructions in the IR, and so is a literal sampler. They are deferred: each function that uses one computes it.

use llspv_spirv::{Decoration, Op as Opcode};

use super::binary::Instruction;
use super::ids::{Entry, Typed, is_not};
use super::{Binary, ModuleReader, fold, function};
use crate::error::{Error, Result};
use crate::ir::{Body, CastOp, Const, ConstKind, Expr, Module, Type, TypeKind};

/// The ids of the constants that one is made of. `instruction` is read up to its result.
pub fn parts(binary: &Binary, instruction: Instruction<'_>) -> Vec<u32> {
    use Opcode as O;
    match (instruction.op, instruction.rest) {
        (O::ConstantComposite | O::SpecConstantComposite, _) => binary.members(instruction),
        (O::ConstantCompositeReplicateEXT | O::SpecConstantCompositeReplicateEXT, parts) => parts.to_vec(),
        (O::SpecConstantOp, &[opcode, ref operands @ ..]) => {
            let ids = match Opcode(opcode) {
                O::CompositeExtract => 1,
                O::CompositeInsert | O::VectorShuffle => 2,
                _ => operands.len(),
            };
            operands.iter().take(ids).copied().collect()
        }
        _ => Vec::new(),
    }
}

/// The number of type `ty` that `words` spell.
pub fn literal(module: &mut Module, ty: Type, words: &[u32]) -> Result<Const> {
    let types = &module.types;
    let is_number = matches!(types.kind(ty), TypeKind::Int(_) | TypeKind::Float(_));
    if !is_number || words.len() as u64 != types.bits(ty).div_ceil(32) {
        return Err(Error::invalid("a literal does not fit its type"));
    }
    let join = |pair: &[u32]| pair.iter().rfold(0, |bits, &word| bits << 32 | u64::from(word));
    Ok(match words.len() {
        ..=2 => module.constants.bits(types, ty, join(words)),
        _ => module.constants.wide_bits(types, ty, &words.chunks(2).map(join).collect::<Vec<_>>(), false),
    })
}

/// What an `OpConstant`, an `OpConstantTrue` or one of their kin says. `instruction` is read up to its result.
pub fn scalar(module: &mut Module, ty: Type, instruction: Instruction<'_>) -> Result<Const> {
    let truth = match instruction.op {
        Opcode::Constant | Opcode::SpecConstant => return literal(module, ty, instruction.rest),
        opcode => matches!(opcode, Opcode::ConstantTrue | Opcode::SpecConstantTrue),
    };
    if ty != Type::BOOL {
        return Err(Error::invalid("a truth value has another type"));
    }
    Ok(module.constants.bits(&module.types, ty, truth.into()))
}

/// `OpUndef`, `OpPoisonKHR` or `OpConstantNull`.
pub fn blank(module: &mut Module, ty: Type, opcode: Opcode) -> Result<Const> {
    let types = &module.types;
    if !types.is_sized(ty) {
        return Err(Error::invalid("a constant has a type with no values"));
    }
    Ok(match opcode {
        Opcode::Undef => module.constants.undef(types, ty),
        Opcode::PoisonKHR => module.constants.poison(types, ty),
        _ => module.constants.zero(types, ty),
    })
}

/// `address` as a pointer of type `ty`.
pub fn cast_address(module: &mut Module, address: Const, ty: Type) -> Const {
    if module.constants.ty(address) == ty {
        return address;
    }
    module.constants.intern(&module.types, ty, ConstKind::Expr(Expr::Cast { op: CastOp::AddrSpace, value: address }))
}

impl<'a> ModuleReader<'a> {
    pub(super) fn constant(&mut self, whole: Instruction<'a>) -> Result<()> {
        use Opcode as O;
        let mut instruction = whole;
        let [declared, id] = instruction.words()?;
        let ty = self.tables.ids.ty(declared)?;
        let constant = match instruction.op {
            O::Constant | O::ConstantTrue | O::ConstantFalse => Some(scalar(&mut self.module, ty, instruction)?),
            O::SpecConstant | O::SpecConstantTrue | O::SpecConstantFalse => self.specialized(id, ty, instruction)?,
            O::ConstantNull | O::Undef | O::PoisonKHR => Some(blank(&mut self.module, ty, instruction.op)?),
            O::ConstantSampler | O::ConstantPipeStorage => None,
            O::ConstantFunctionPointerINTEL => {
                let function = instruction.word()?;
                let Entry::Function(global) = self.tables.ids.get(function) else {
                    return Err(is_not(function, "a function"));
                };
                let address = self.module.address_of(global);
                Some(cast_address(&mut self.module, address, ty))
            }
            O::AsmINTEL => {
                let [_signature, _target] = instruction.words()?;
                let strings = [instruction.text()?, instruction.text()?];
                let has_side_effects = self.tables.decorations.has(id, Decoration::SideEffectsINTEL);
                let Module { constants, types, .. } = &mut self.module;
                Some(constants.assembly(types, Type::PTR, [&strings[0], &strings[1]], has_side_effects))
            }
            O::ConstantComposite
            | O::SpecConstantComposite
            | O::ConstantCompositeReplicateEXT
            | O::SpecConstantCompositeReplicateEXT
            | O::SpecConstantOp => match self.are_known(&parts(self.tables.binary, instruction))? {
                true => self.evaluate(whole)?,
                false => None,
            },
            _ => return Err(instruction.unsupported()),
        };
        let entry = match constant {
            Some(constant) => Entry::Value(Typed { value: constant.into(), declared }),
            None => Entry::Deferred(whole.at),
        };
        self.tables.ids.define(id, entry)
    }

    /// `None` if the host may still change it.
    fn specialized(&mut self, id: u32, ty: Type, instruction: Instruction<'_>) -> Result<Option<Const>> {
        let default = scalar(&mut self.module, ty, instruction)?;
        let binary = self.tables.binary;
        let Some(spec_id) = self.tables.decorations.word(id, Decoration::SpecId)? else { return Ok(Some(default)) };
        let Some(value) = binary.value_of(spec_id) else { return Ok(binary.is_frozen().then_some(default)) };
        let bits = if ty == Type::BOOL { (value != 0).into() } else { value };
        Ok(Some(self.module.constants.bits(&self.module.types, ty, bits)))
    }

    /// Whether no part is deferred. Each must be defined already, so that constants form no cycle.
    fn are_known(&self, parts: &[u32]) -> Result<bool> {
        let mut are_known = true;
        for &part in parts {
            match self.tables.ids.get(part) {
                Entry::Value(_) | Entry::Type(..) | Entry::Function(_) => {}
                Entry::Deferred(_) => are_known = false,
                _ => return Err(is_not(part, "a constant")),
            }
        }
        Ok(are_known)
    }

    /// Reads a constant as a function would, and folds the instructions that this gives.
    fn evaluate(&mut self, instruction: Instruction<'a>) -> Result<Option<Const>> {
        let mut scratch = Body::default();
        let value = function::compute_constant(&mut self.tables, &mut self.module, &mut scratch, instruction)?;
        fold::all(&mut self.module, &mut scratch, &mut self.tables.allowance)?;
        Ok(scratch.resolve(value).as_const())
    }
}
