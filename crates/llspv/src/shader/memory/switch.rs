//! A `switch` around one access, where a number says which variable it goes to.

use crate::ir::{Cursor, Edge, Op, Type, Value};

/// Calls `arm` with the place of each key, and gives what the arm for `selector` gives. The last is the default.
pub fn switch<E>(
    ir: &mut Cursor<'_>,
    selector: Value,
    keys: &[u32],
    result: Type,
    mut arm: impl FnMut(&mut Cursor<'_>, usize) -> Result<Value, E>,
) -> Result<Value, E> {
    let mut cases: Vec<Edge> =
        keys.iter().map(|&key| Edge { block: ir.body.create_block(), value: ir.word(key) }).collect();
    let after = ir.body.create_block();
    let (default, others) = cases.split_last().map_or((after, &[][..]), |(last, others)| (last.block, others));
    let mut terminator = Op::Switch { value: selector, default, cases: ir.body.pools.edges.add(others) };
    for (place, case) in cases.iter_mut().enumerate() {
        ir.continue_in(terminator, case.block);
        let value = arm(ir, place)?;
        *case = Edge { block: ir.block(), value };
        terminator = Op::Jump(after);
    }
    ir.continue_in(terminator, after);
    Ok(if result == Type::VOID { selector } else { ir.phi(result, &cases) })
}
