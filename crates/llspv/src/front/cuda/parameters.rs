//! Gives the parameters that come from outside the module the types that a host, or another module, passes.
//!
//! Needs: flat pointers. Leaves: no kernel takes a struct or an array but by `byval`. Intel's runtime aborts on one.
//!
//! ```text
//! kernel @k({ i16, i32 } %pair)     =>     kernel @k(ptr byval({ i16, i32 }) %0):  %pair = load %0
//! ```

use super::declarations::note_parameters;
use crate::ir::{
    Access, AddressSpace, Attribute, Body, CastOp, Context, Features, Flags, Global, Module, Op, Type, import,
};

/// How a parameter differs for callers from outside.
#[derive(Clone, Copy)]
pub enum Passing {
    /// It points into this space, which could not be inferred.
    In(AddressSpace),
    /// It points to the value.
    ByValue,
}

/// For each parameter of a function that has not been flattened yet.
pub fn passings(module: &Module, function: Global, is_library: bool) -> Vec<Option<Passing>> {
    let data = &module.globals[function];
    let types = &module.types;
    let params = types.signature(data.value_type).map_or(&[][..], |signature| signature.1);
    let passing = |(index, &ty): (usize, &Type)| {
        let is_whole = types.is_aggregate(ty) || types.features(ty).contains(Features::ODD_INTEGER);
        let is_address = types.is_pointer(ty) && module.attributes_of(function).param(index).pointee.is_none();
        if data.is_entry_point() && is_whole {
            Some(Passing::ByValue)
        } else if data.is_entry_point() && is_address && types.space(ty) == Some(AddressSpace::LOCAL) {
            Some(Passing::In(AddressSpace::LOCAL))
        } else if is_library && is_address && !data.linkage.is_local() {
            Some(Passing::In(AddressSpace::GENERIC))
        } else {
            None
        }
    };
    params.iter().enumerate().map(passing).collect()
}

/// Each old parameter becomes an instruction on the new one, and so keeps its uses.
pub fn retype(module: &mut Context, body: &mut Body, passings: &[Option<Passing>]) {
    let mut attributes = module.attributes_of(body.function).clone();
    let mut entry = Vec::new();
    for (index, &passing) in passings.iter().enumerate() {
        let Some(passing) = passing else { continue };
        let old = body.params[index];
        let space = if let Passing::In(space) = passing { space } else { AddressSpace::PRIVATE };
        let pointer = module.types_mut().pointer(space);
        body.params[index] = body.create(module, Op::Param(index as u32), pointer, None);
        let new = body.params[index].into();
        body.insts[old].op = match passing {
            Passing::In(_) => Op::Cast { op: CastOp::AddrSpace, flags: Flags::empty(), value: new },
            Passing::ByValue => {
                let ty = body.insts[old].ty;
                let align = module.types.align(ty);
                let said = attributes.param_mut(index);
                said.add(Attribute::ByVal);
                said.align = Some(align);
                said.pointee = Some(if module.types.fields(ty).is_empty() {
                    module.types_mut().structure(&[ty], false)
                } else {
                    ty
                });
                Op::Load { pointer: new, access: Access::aligned(align) }
            }
        };
        entry.push(old);
    }
    if entry.is_empty() {
        return;
    }
    entry.extend_from_slice(body.block(body.layout[0]));
    body.set_block(body.layout[0], &entry);
    import::note_features(module, body);
    note_parameters(module, body);
    module.set_function_attributes(body.function, attributes);
}
