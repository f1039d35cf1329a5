//! The lanes of vectors and the members of aggregates. The IR has SPIR-V's own instructions for those of a matrix.

use llspv_spirv::Op as Opcode;

use super::calls::{Argument, Code};
use super::{FunctionReader, Outcome};
use crate::error::{Error, Result};
use crate::ir::{Const, Flags, Op, Type, UNDEFINED_LANE, Value};
use crate::read::spirv::binary::Instruction;

/// Where a path of indices leads. LLVM reaches into an aggregate and into a vector by different instructions.
struct Path<'a> {
    members: &'a [u32],
    /// The type that `members` lead to.
    reached: Type,
    lane: Option<u32>,
}

fn stray() -> Error {
    Error::invalid("the indices do not lead to a member of the composite")
}

impl<'a> FunctionReader<'a, '_> {
    fn path<'p>(&self, mut ty: Type, indices: &'p [u32]) -> Result<Path<'p>> {
        let types = self.types();
        for (depth, &index) in indices.iter().enumerate() {
            let member = types.member(ty, index.into()).filter(|_| u64::from(index) < types.member_count(ty));
            let member = member.ok_or_else(stray)?;
            if types.lanes(ty).is_some() && depth + 1 == indices.len() {
                return Ok(Path { members: &indices[..depth], reached: ty, lane: Some(index) });
            }
            ty = member;
        }
        Ok(Path { members: indices, reached: ty, lane: None })
    }

    fn member(&mut self, aggregate: Value, members: &[u32], ty: Type) -> Value {
        if members.is_empty() {
            return aggregate;
        }
        let indices = self.builder.body.pools.numbers.add(members);
        self.push(Op::ExtractValue { aggregate, indices }, ty)
    }

    fn with_member(&mut self, aggregate: Value, members: &[u32], element: Value) -> Value {
        if members.is_empty() {
            return element;
        }
        let indices = self.builder.body.pools.numbers.add(members);
        self.push(Op::InsertValue { aggregate, element, indices }, self.type_of(aggregate))
    }

    fn lane(&mut self, vector: Value, lane: u32) -> Value {
        let index = self.word(lane);
        self.push(Op::ExtractElement { vector, index }, self.types().scalar(self.type_of(vector)))
    }

    pub(super) fn extract(&mut self, mut instruction: Instruction<'a>, outcome: Outcome) -> Result<Value> {
        let whole = instruction;
        let [composite] = self.operands(&mut instruction)?;
        if self.types().handle(self.type_of(composite)).is_some() {
            return self.by_grammar(whole, outcome);
        }
        if instruction.op == Opcode::VectorExtractDynamic {
            let [index] = self.operands(&mut instruction)?;
            return Ok(self.push(Op::ExtractElement { vector: composite, index }, outcome.ty));
        }
        let path = self.path(self.type_of(composite), instruction.rest)?;
        let member = self.member(composite, path.members, path.reached);
        Ok(path.lane.map_or(member, |lane| self.lane(member, lane)))
    }

    pub(super) fn insert(&mut self, mut instruction: Instruction<'a>, outcome: Outcome) -> Result<Value> {
        if self.types().handle(outcome.ty).is_some() {
            return self.by_grammar(instruction, outcome);
        }
        if instruction.op == Opcode::VectorInsertDynamic {
            let [vector, element, index] = self.operands(&mut instruction)?;
            return Ok(self.push(Op::InsertElement { vector, element, index }, outcome.ty));
        }
        let [mut element, composite] = self.operands(&mut instruction)?;
        let path = self.path(self.type_of(composite), instruction.rest)?;
        if let Some(lane) = path.lane {
            let vector = self.member(composite, path.members, path.reached);
            let index = self.word(lane);
            element = self.push(Op::InsertElement { vector, element, index }, path.reached);
        }
        Ok(self.with_member(composite, path.members, element))
    }

    /// The two vectors may differ in length, which LLVM's may not.
    pub(super) fn shuffle(&mut self, mut instruction: Instruction<'a>, outcome: Outcome) -> Result<Value> {
        let vectors: [Value; 2] = self.operands(&mut instruction)?;
        let [Some(first_len), Some(second_len)] = vectors.map(|vector| self.types().lanes(self.type_of(vector))) else {
            return Err(Error::invalid("an instruction shuffles values that are no vectors"));
        };
        let len = first_len.max(second_len);
        let is_stray = |&lane: &u32| lane != UNDEFINED_LANE && lane >= first_len + second_len;
        if instruction.rest.iter().any(is_stray) {
            return Err(stray());
        }
        let first = self.lengthen(vectors[0], first_len, len)?;
        let second = self.lengthen(vectors[1], second_len, len)?;
        let moved =
            |&lane: &u32| if lane < first_len || lane == UNDEFINED_LANE { lane } else { lane - first_len + len };
        let mask = self.builder.body.pools.numbers.collect(instruction.rest.iter().map(moved));
        Ok(self.push(Op::Shuffle { first, second, mask }, outcome.ty))
    }

    fn lengthen(&mut self, vector: Value, had: u32, len: u32) -> Result<Value> {
        if had == len {
            return Ok(vector);
        }
        self.tables.allowance.spend(len.into())?;
        let element = self.types().scalar(self.type_of(vector));
        let ty = self.builder.module.types.vector(element, len);
        let lanes = (0..len).map(|lane| if lane < had { lane } else { UNDEFINED_LANE });
        let mask = self.builder.body.pools.numbers.collect(lanes);
        Ok(self.push(Op::Shuffle { first: vector, second: vector, mask }, ty))
    }

    /// `OpCompositeConstruct`, and the constants that are like it.
    pub(super) fn composite(&mut self, mut instruction: Instruction<'a>, outcome: Outcome) -> Result<Value> {
        use Opcode as O;
        let ty = outcome.ty;
        let is_replicated =
            (O::ConstantCompositeReplicateEXT..=O::CompositeConstructReplicateEXT).contains(&instruction.op);
        if self.types().handle(ty).is_some() {
            let args = self.operands::<1>(&mut instruction)?.map(Argument::plain);
            return Ok(self.operation(Code::Instruction(O::CompositeConstruct), &args, ty, Flags::empty()));
        }
        if is_replicated {
            let [member] = self.operands(&mut instruction)?;
            return self.replicate(member, ty);
        }
        self.with_values(|reader, members| {
            let is_vector = reader.types().lanes(ty).is_some();
            for id in reader.tables.binary.members(instruction) {
                let part = reader.value(id)?;
                // A vector may be joined from shorter ones.
                match reader.types().lanes(reader.type_of(part)).filter(|_| is_vector) {
                    Some(len) => {
                        reader.tables.allowance.spend(len.into())?;
                        members.extend((0..len).map(|lane| reader.lane(part, lane)));
                    }
                    None => members.push(part),
                }
            }
            reader.construct(ty, members)
        })
    }

    pub(super) fn replicate(&mut self, member: Value, ty: Type) -> Result<Value> {
        let count = self.types().member_count(ty);
        self.tables.allowance.spend(count)?;
        self.construct(ty, &vec![member; count as usize])
    }

    fn construct(&mut self, ty: Type, members: &[Value]) -> Result<Value> {
        let types = self.types();
        let is_vector = types.lanes(ty).is_some();
        if !is_vector && !types.is_aggregate(ty) || types.member_count(ty) != members.len() as u64 {
            return Err(Error::invalid("a composite has the wrong number of members"));
        }
        if members.iter().all(|member| member.as_const().is_some()) {
            let members: Vec<Const> = members.iter().filter_map(|member| member.as_const()).collect();
            return Ok(self.builder.module.context().aggregate(ty, &members).into());
        }
        if is_vector {
            let members = self.builder.body.pools.values.add(members);
            return Ok(self.push(Op::Construct(members), ty));
        }
        let mut aggregate = self.undef(ty);
        for (&member, index) in members.iter().zip(0..) {
            aggregate = self.with_member(aggregate, &[index], member);
        }
        Ok(aggregate)
    }

    /// `OpCopyLogical`. Each step goes one type deeper, which bounds the recursion.
    pub(super) fn copy_members(&mut self, value: Value, to: Type) -> Result<Value> {
        let from = self.type_of(value);
        if from == to {
            return Ok(value);
        }
        let count = self.types().member_count(from);
        if !self.types().is_aggregate(from) || self.types().member_count(to) != count {
            return Err(Error::invalid("an `OpCopyLogical` has types that do not match"));
        }
        self.tables.allowance.spend(count.saturating_add(1))?;
        let mut members = Vec::new();
        for index in 0..count {
            let [own, wanted] = [from, to].map(|ty| self.types().member(ty, index).unwrap_or(Type::VOID));
            let member = self.member(value, &[index as u32], own);
            members.push(self.copy_members(member, wanted)?);
        }
        self.construct(to, &members)
    }
}
