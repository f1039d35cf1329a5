//! Ids and barriers, for the code that passes add to a kernel.

use llspv_spirv::{BuiltIn, MemorySemantics, Op as Opcode, Scope};

use crate::ir::{Body, Cursor, Inst, Op, Type, Value};

/// The number of a `position` within a range of that `size`, where the first axis varies fastest.
pub fn linear(ir: &mut Cursor<'_>, position: &[Value], size: &[Value]) -> Value {
    let plane = ir.mul(position[2], size[1]);
    let row = ir.add(plane, position[1]);
    let row_start = ir.mul(row, size[0]);
    ir.add(row_start, position[0])
}

/// The three axes of an id or a size, in 32 bits each.
pub fn words(ir: &mut Cursor<'_>, variable: BuiltIn) -> [Value; 3] {
    let size = ir.module.types_mut().size_type();
    let ty = ir.module.types_mut().vector(size, 3);
    let vector = ir.push(Op::BuiltIn(variable), ty);
    [0, 1, 2].map(|axis| {
        let lane = ir.member(vector, axis);
        ir.resize(lane, Type::I32, false)
    })
}

/// A barrier of the work-group that orders local memory.
pub fn local_barrier(ir: &mut Cursor<'_>) {
    let semantics = MemorySemantics::SequentiallyConsistent | MemorySemantics::WorkgroupMemory;
    let operands = [Scope::Workgroup.0, Scope::Workgroup.0, semantics.0].map(|word| ir.word(word));
    ir.spirv(Opcode::ControlBarrier, &operands, Type::VOID);
}

/// Where a function's work starts. Code with branches may go before it, and leave the variables in the first block.
pub fn first_after_variables(body: &Body) -> Option<Inst> {
    body.all_insts().find(|&inst| !matches!(body.insts[inst].op, Op::Alloca { .. }))
}
