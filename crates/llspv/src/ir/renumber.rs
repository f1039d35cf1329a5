//! Gives what a body names the numbers that it has in another module.

use super::{Attributes, Body, Const, Location, Metadata, Op, Type, Value};

/// The other module's number for each entity.
pub trait Renumbering {
    fn ty(&mut self, ty: Type) -> Type;
    fn constant(&mut self, constant: Const) -> Const;
    fn attributes(&mut self, attributes: Attributes) -> Attributes;
    fn node(&mut self, node: Metadata) -> Metadata;
}

/// In place, and also in what the code no longer uses. The names of attachments are left as they are.
pub fn renumber(body: &mut Body, to: &mut impl Renumbering) {
    for data in body.insts.values_mut() {
        data.ty = to.ty(data.ty);
        data.op.map_operands(&mut body.pools, |operand| value(operand, to));
        match &mut data.op {
            Op::Alloca { allocated: ty, .. } | Op::Gep { source: ty, .. } | Op::View { pointee: ty, .. } => {
                *ty = to.ty(*ty);
            }
            Op::Call { attributes, .. } => *attributes = to.attributes(*attributes),
            Op::Switch { cases, .. } => {
                body.pools.edges[*cases].iter_mut().for_each(|case| case.value = value(case.value, to));
            }
            _ => {}
        }
    }
    let source = &mut body.source;
    source.locations.values_mut().flatten().for_each(|place| *place = location(*place, to));
    source.attachments.iter_mut().for_each(|(_, attachment)| attachment.node = to.node(attachment.node));
    for record in &mut source.debug_records {
        record.value = record.value.map(|known| value(known, to));
        (record.variable, record.expression) = (to.node(record.variable), to.node(record.expression));
        record.location = record.location.map(|place| location(place, to));
    }
}

#[inline(always)]
fn value(value: Value, to: &mut impl Renumbering) -> Value {
    value.as_const().map_or(value, |constant| to.constant(constant).into())
}

fn location(location: Location, to: &mut impl Renumbering) -> Location {
    let inlined_at = location.inlined_at.map(|node| to.node(node));
    Location { scope: to.node(location.scope), inlined_at, ..location }
}
