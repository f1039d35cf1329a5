//! Sends each instruction to its template, or to the code that writes it.

use std::fmt::Write;

use llspv_spirv::grammar::Class;
use llspv_spirv::{GroupOperation, MemorySemantics, Op as Opcode, Scope};

use super::{Writer, operations};
use crate::error::{Error, Result};
use crate::ir::{BinaryOp, Body, Entity, Inst, Instruction, Op, Type, TypeKind, UNDEFINED_LANE, Value, print};

const LANES: [&str; 4] = ["x", "y", "z", "w"];

impl Writer<'_> {
    pub(super) fn instruction(&mut self, body: &Body, inst: Inst) -> Result<()> {
        let Instruction { op, ty, .. } = body.insts[inst];
        let values = &body.pools.values;
        let is_truth =
            |writer: &Self, value| writer.module.types.scalar(body.type_of(writer.module, value)) == Type::BOOL;
        let expression = match op {
            Op::Phi(_) => return self.hoist(body, inst).map(drop),
            Op::Alloca { allocated, .. } => {
                let ty = self.ty(allocated)?;
                _ = writeln!(self.current.variables, "  var v{}: {ty};", inst.index());
                return Ok(());
            }
            // These are written where they are used.
            Op::Element { .. } => return Ok(()),
            Op::Freeze(truth) if self.module.as_bits(truth) == Some(1) => return Ok(()),
            Op::Freeze(value) => self.runtime_operand(body, value)?,

            Op::FNeg { value, .. } => self.fill(body, "-$0", &[value], ty)?,
            Op::Binary { op: BinaryOp::Xor, lhs, rhs, .. } if is_truth(self, lhs) => {
                let template = if self.module.uniform_bits(rhs) == Some(1) { "!$0" } else { "$0 != $1" };
                self.fill(body, template, &[lhs, rhs], ty)?
            }
            Op::Binary { op, lhs, rhs, .. } => {
                let is_hazard = self.is_hazard(op, rhs);
                self.fill(body, operations::binary(op, is_hazard), &[lhs, rhs], ty)?
            }
            Op::ICmp { predicate, lhs, rhs } => {
                self.fill(body, operations::integer_comparison(predicate), &[lhs, rhs], ty)?
            }
            Op::FCmp { predicate, lhs, rhs, .. } => {
                self.fill(body, operations::float_comparison(predicate), &[lhs, rhs], ty)?
            }
            Op::Cast { op, value, .. } => {
                let template =
                    operations::cast(op, is_truth(self, value)).ok_or_else(|| self.has_no_form(body, inst))?;
                self.fill(body, template, &[value], ty)?
            }
            Op::Select { condition, then, otherwise } if self.module.types.is_aggregate(ty) => {
                let name = self.hoist(body, inst)?;
                let text = self.fill(
                    body,
                    &format!("if $0 {{ {name} = $1; }} else {{ {name} = $2; }}"),
                    &[condition, then, otherwise],
                    ty,
                )?;
                self.line(format_args!("{text}"));
                return Ok(());
            }
            Op::Select { condition, then, otherwise } => {
                self.fill(body, "select($0, $1, $2)", &[otherwise, then, condition], ty)?
            }

            Op::ExtractElement { vector, index } => {
                self.runtime_operand(body, vector)? + &self.lane(body, vector, index)?
            }
            Op::InsertElement { vector, element, index } => {
                let lane = self.lane(body, vector, index)?;
                return self.insert(body, inst, [vector, element], &lane);
            }
            Op::ExtractValue { aggregate, indices } => {
                self.operand(body, aggregate)?
                    + &self.path(body.type_of(self.module, aggregate), &body.pools.numbers[indices])
            }
            Op::InsertValue { aggregate, element, indices } => {
                return self.insert(body, inst, [aggregate, element], &self.path(ty, &body.pools.numbers[indices]));
            }
            Op::Shuffle { first, second, mask } => {
                self.shuffle(body, [first, second], &body.pools.numbers[mask], ty)?
            }
            Op::Construct(args) | Op::Spirv { opcode: Opcode::SpecConstantComposite, args } => {
                format!("{}({})", self.ty(ty)?, self.arguments(body, &values[args])?)
            }

            Op::Load { pointer, .. } => self.load(body, pointer)?,
            Op::Store { pointer, value, .. } => return self.store(body, pointer, value),
            Op::BuiltIn(variable) => self.built_in(variable)?,
            Op::Call { callee, args, .. } => {
                let callee = self.module.as_global(callee).ok_or_else(|| self.has_no_form(body, inst))?;
                format!("{}({})", self.function_name(callee), self.arguments(body, &values[args])?)
            }
            Op::Glsl { function, args, .. } => {
                let template = find(operations::FUNCTIONS, function).ok_or_else(|| self.has_no_form(body, inst))?;
                self.fill(body, template, &values[args], ty)?
            }
            Op::Spirv { opcode: Opcode::ControlBarrier, args } => return self.barrier(&values[args]),
            // The pass `ordering` has refused the kernels in which a fence matters.
            Op::Spirv { opcode: Opcode::MemoryBarrier, .. } => return Ok(()),
            Op::Spirv { opcode, args } => self.spirv(body, opcode, &values[args], ty)?,
            _ => return Err(self.has_no_form(body, inst)),
        };
        if ty == Type::VOID {
            self.line(format_args!("{expression};"));
            return Ok(());
        }
        self.define(body, inst, &expression)
    }

    fn has_no_form(&self, body: &Body, inst: Inst) -> Error {
        Error::unsupported(format!("`{}` has no form in WebGPU", print::instruction(self.module, body, inst)))
    }

    fn is_hazard(&mut self, op: BinaryOp, rhs: Value) -> bool {
        let is_shift = matches!(op, BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr);
        let lanes = rhs.as_const().map(|constant| self.members(constant)).unwrap_or_default();
        let mut numbers = lanes.into_iter().map(|lane| self.module.constants.as_bits(lane).unwrap_or(0));
        numbers.any(|number| if is_shift { number >= 32 } else { number == 0 })
    }

    fn arguments(&mut self, body: &Body, args: &[Value]) -> Result<String> {
        Ok(args.iter().map(|&arg| self.operand(body, arg)).collect::<Result<Vec<_>>>()?.join(", "))
    }

    fn lane(&mut self, body: &Body, vector: Value, index: Value) -> Result<String> {
        let len = self.module.types.member_count(body.type_of(self.module, vector));
        Ok(match self.module.as_bits(index).filter(|&lane| lane < len.min(4)) {
            Some(lane) => format!(".{}", LANES[lane as usize]),
            None => format!("[{}]", self.runtime_operand(body, index)?),
        })
    }

    fn path(&self, mut ty: Type, indices: &[u32]) -> String {
        let mut text = String::new();
        for &index in indices {
            _ = match self.module.types.kind(ty) {
                TypeKind::Struct { .. } => write!(text, ".m{index}"),
                _ => write!(text, "[{index}]"),
            };
            ty = self.module.types.member(ty, index.into()).unwrap_or(ty);
        }
        text
    }

    fn insert(&mut self, body: &Body, inst: Inst, [whole, part]: [Value; 2], path: &str) -> Result<()> {
        let name = self.hoist(body, inst)?;
        let whole = self.operand(body, whole)?;
        let part = self.operand(body, part)?;
        self.line(format_args!("{name} = {whole};"));
        self.line(format_args!("{name}{path} = {part};"));
        Ok(())
    }

    fn shuffle(&mut self, body: &Body, sources: [Value; 2], mask: &[u32], ty: Type) -> Result<String> {
        let ty = self.ty(ty)?;
        let len = self.module.types.member_count(body.type_of(self.module, sources[0])) as usize;
        let names = [self.operand(body, sources[0])?, self.operand(body, sources[1])?];
        let lane = |&lane: &u32| {
            let lane = if lane == UNDEFINED_LANE { 0 } else { lane as usize };
            format!("{}.{}", names[lane / len], LANES[lane % len])
        };
        Ok(format!("{ty}({})", mask.iter().map(lane).collect::<Vec<_>>().join(", ")))
    }

    fn barrier(&mut self, args: &[Value]) -> Result<()> {
        if self.module.as_bits(args[0]) != Some(Scope::Workgroup.0.into()) {
            return Err(Error::unsupported("WebGPU has no barrier for a sub-group"));
        }
        let memory = MemorySemantics(self.module.as_bits(args[2]).unwrap_or_default() as u32);
        let orders_buffers = memory.contains(MemorySemantics::UniformMemory);
        if orders_buffers {
            self.line(format_args!("storageBarrier();"));
        }
        if memory.contains(MemorySemantics::ImageMemory) && self.images.has_read_write {
            self.line(format_args!("textureBarrier();"));
        }
        if memory.contains(MemorySemantics::WorkgroupMemory) || !orders_buffers {
            self.line(format_args!("workgroupBarrier();"));
        }
        Ok(())
    }

    fn spirv(&mut self, body: &Body, opcode: Opcode, args: &[Value], ty: Type) -> Result<String> {
        let lacking = || Error::unsupported(format!("WebGPU has nothing for `{opcode}`"));
        match (opcode, opcode.info().ok_or_else(lacking)?.class(), args) {
            (Opcode::SpecConstant | Opcode::SpecConstantTrue | Opcode::SpecConstantFalse, ..) => {
                self.specialized(args, ty)
            }
            (Opcode::ArrayLength, _, &[pointer]) => self.length(body, pointer),
            (Opcode::GroupAny, _, &[_, vote]) => self.vote(body, vote),
            (_, Class::Atomic, _) => self.atomic(body, opcode, args),
            (_, Class::Image, _) => self.image_instruction(body, opcode, args, ty),
            (_, Class::NonUniform, [_, args @ ..]) => {
                self.need_sub_groups()?;
                self.collective(body, opcode, args, ty)?.ok_or_else(lacking)
            }
            _ => self.fill(body, find(operations::INSTRUCTIONS, opcode).ok_or_else(lacking)?, args, ty),
        }
    }

    fn collective(&mut self, body: &Body, opcode: Opcode, args: &[Value], ty: Type) -> Result<Option<String>> {
        if let Some(template) = find(operations::COLLECTIVES, opcode) {
            let has_truths =
                args.first().is_some_and(|&it| self.module.types.scalar(body.type_of(self.module, it)) == Type::BOOL);
            let template = match opcode {
                Opcode::GroupNonUniformAll | Opcode::GroupNonUniformAny | Opcode::GroupNonUniformBallot => {
                    template.into()
                }
                _ if has_truths => format!("$R({})", template.replace("$0", "$U($0)")),
                _ => template.into(),
            };
            return self.fill(body, &template, args, ty).map(Some);
        }
        let &[operation, value] = args else { return Ok(None) };
        let operation = GroupOperation(self.module.as_bits(operation).unwrap_or_default() as u32);
        let row = operations::REDUCTIONS.iter().find(|row| row.0.contains(&opcode) && row.1 == operation);
        row.map(|row| self.fill(body, row.2, &[value], ty)).transpose()
    }
}

fn find<K: PartialEq>(rows: &[(K, &'static str)], key: K) -> Option<&'static str> {
    rows.iter().find(|row| row.0 == key).map(|row| row.1)
}
