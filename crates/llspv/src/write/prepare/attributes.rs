//! Drops the attributes that LLVM's verifier refuses where they stand. SPIR-V allows more, and so does our IR.
//!
//! Needs: nothing. Leaves: each attribute suits its place, its type and the others beside it.
//!
//! ```text
//! optnone void @f(float zeroext, ptr readnone readonly)   =>   noinline optnone void @f(float, ptr readnone)
//! ```

use rustc_hash::FxHashMap;

use crate::ir::Attribute::*;
use crate::ir::{
    Attribute, AttributeList, AttributeSet, Attributes, Context, Cursor, GlobalKind, List, Module, Type, Types, Value,
};

#[rustfmt::skip]
const OF_FUNCTIONS: &[Attribute] = &[
    AlwaysInline, Convergent, InlineHint, MustProgress, NoBuiltin, NoInline, NoRecurse, NoReturn, NoUnwind, OptNone,
    ReadNone, ReadOnly, StrictFp, WillReturn, WriteOnly,
];
const OF_INTEGERS: &[Attribute] = &[NoUndef, SignExt, ZeroExt];
const OF_POINTER_RESULTS: &[Attribute] = &[NoAlias, NoUndef];
const OF_POINTER_PARAMS: &[Attribute] =
    &[ByRef, ByVal, NoAlias, NoCapture, NoUndef, ReadNone, ReadOnly, StructRet, WriteOnly];

const WITH_POINTEE: &[Attribute] = &[ByVal, StructRet, ByRef];

/// Of each of these lists only the first that is there stays.
const EXCLUSIVE: [&[Attribute]; 4] =
    [&[ReadNone, ReadOnly, WriteOnly], &[ZeroExt, SignExt], &[NoInline, AlwaysInline], WITH_POINTEE];

#[derive(Default)]
pub struct Fitter {
    /// What each list has become, by the type of the function or the call that has it.
    fitted: FxHashMap<(Attributes, Type), Attributes>,
    /// For the types of one call.
    params: Vec<Type>,
}

impl Fitter {
    pub fn fit_functions(&mut self, module: &mut Module) {
        for global in module.globals.keys() {
            let data = &module.globals[global];
            let Some(function) = data.function() else { continue };
            let (given, signature) = (function.attributes, data.value_type);
            let fitted = self.fit(module.context(), given, signature);
            if let GlobalKind::Function(function) = &mut module.globals[global].kind {
                function.attributes = fitted;
            }
        }
    }

    pub fn fit_call(&mut self, ir: &mut Cursor<'_>, given: Attributes, result: Type, args: List<Value>) -> Attributes {
        if given == Attributes::NONE {
            return given;
        }
        self.params.clear();
        self.params.extend(ir.body.pools.values[args].iter().map(|&arg| ir.type_of(arg)));
        let signature = ir.module.types_mut().function(result, &self.params, false);
        self.fit(ir.module, given, signature)
    }

    fn fit(&mut self, module: &mut Context, given: Attributes, signature: Type) -> Attributes {
        *self.fitted.entry((given, signature)).or_insert_with(|| {
            let mut list = module.attributes[given].clone();
            fit_list(&module.types, &mut list, signature);
            if list == module.attributes[given] { given } else { module.add_attributes(list) }
        })
    }
}

fn fit_list(types: &Types, list: &mut AttributeList, signature: Type) {
    let Some((result, params)) = types.signature(signature) else { return };
    if list.function.has(OptNone) {
        list.function.add(NoInline);
    }
    keep_only(&mut list.function, OF_FUNCTIONS);
    forget_address(&mut list.function);
    fit_value(types, &mut list.result, result, OF_POINTER_RESULTS);
    list.params.truncate(params.len());
    let mut may_return = result == Type::VOID;
    for (position, (set, &ty)) in list.params.iter_mut().zip(params).enumerate() {
        if set.has(StructRet) && !(position < 2 && std::mem::take(&mut may_return)) {
            set.remove(StructRet);
        }
        fit_value(types, set, ty, OF_POINTER_PARAMS);
    }
}

fn fit_value(types: &Types, set: &mut AttributeSet, ty: Type, of_pointers: &[Attribute]) {
    if set == AttributeSet::EMPTY {
        return;
    }
    if !set.pointee.is_some_and(|pointee| types.is_sized(pointee)) {
        WITH_POINTEE.iter().for_each(|&attribute| set.remove(attribute));
    }
    match ty {
        Type::VOID => *set = AttributeSet::default(),
        _ if types.is_pointer(ty) => keep_only(set, of_pointers),
        _ => {
            let is_integer = types.is_scalar(ty) && types.int_bits(ty).is_some();
            keep_only(set, if is_integer { OF_INTEGERS } else { &[NoUndef] });
            forget_address(set);
        }
    }
}

fn forget_address(set: &mut AttributeSet) {
    set.align = None;
    set.dereferenceable = None;
    set.element_type = None;
}

fn keep_only(set: &mut AttributeSet, allowed: &[Attribute]) {
    set.retain(allowed);
    for rivals in EXCLUSIVE {
        if let Some(first) = rivals.iter().position(|&each| set.has(each)) {
            rivals[first + 1..].iter().for_each(|&each| set.remove(each));
        }
    }
    if !WITH_POINTEE.iter().any(|&each| set.has(each)) {
        set.pointee = None;
    }
}
