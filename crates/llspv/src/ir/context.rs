//! What a pass over one body may do to the module around it: read all of it, and add to it.
//!
//! Nothing that is there can change but a function's signature, and that only as the signature itself decides. So no body
//! depends on which others were lowered before it, except in the numbers of what was added. That is the seam along which
//! bodies can go to several threads.

use std::ops::Deref;

use ref_cast::RefCast;

use super::{
    AttributeList, AttributeSet, Attributes, Budget, Const, ConstKind, Constants, Global, GlobalData, GlobalKind,
    MetadataTable, Module, Port, Type, Types,
};

#[derive(RefCast)]
#[repr(transparent)]
pub struct Context(Module);

impl Module {
    pub fn context(&mut self) -> &mut Context {
        Context::ref_cast_mut(self)
    }
}

impl Deref for Context {
    type Target = Module;

    #[inline]
    fn deref(&self) -> &Module {
        &self.0
    }
}

/// Shorthands for the methods of [`Constants`] that have the same names.
macro_rules! constant_makers {
    ($($name:ident($($param:ident: $ty:ty),*) -> $result:ty;)*) => {
        $(#[inline]
        pub fn $name(&mut self, $($param: $ty),*) -> $result {
            self.0.constants.$name(&self.0.types, $($param),*)
        })*
    };
}

impl Context {
    /// Types are interned, so they can only be added to.
    #[inline]
    pub fn types_mut(&mut self) -> &mut Types {
        &mut self.0.types
    }

    /// So are constants, which are made with the types at hand.
    #[inline]
    pub fn constants_mut(&mut self) -> (&Types, &mut Constants) {
        (&self.0.types, &mut self.0.constants)
    }

    constant_makers! {
        bits(ty: Type, bits: u64) -> Const;
        wide_bits(ty: Type, words: &[u64], sign_extend: bool) -> Const;
        int(ty: Type, value: i64) -> Const;
        zero(ty: Type) -> Const;
        undef(ty: Type) -> Const;
        aggregate(ty: Type, members: &[Const]) -> Const;
        data(ty: Type, bytes: &[u8]) -> Const;
        member(whole: Const, index: u64) -> Option<Const>;
        intern(ty: Type, kind: ConstKind) -> Const;
    }

    pub fn address_of(&mut self, global: Global) -> Const {
        self.0.address_of(global)
    }

    pub fn add_global(&mut self, data: GlobalData) -> Global {
        self.0.globals.push(data)
    }

    /// Gives its number.
    pub fn add_port(&mut self, port: Port) -> u32 {
        self.0.ports.push(port);
        self.0.ports.len() as u32 - 1
    }

    pub fn add_attributes(&mut self, attributes: AttributeList) -> Attributes {
        self.0.attributes.push(attributes)
    }

    /// For the nodes that debug information gains.
    pub fn metadata_mut(&mut self) -> &mut MetadataTable {
        &mut self.0.metadata
    }

    pub fn set_function_type(&mut self, function: Global, ty: Type) {
        self.0.globals[function].value_type = ty;
    }

    pub fn set_function_attributes(&mut self, function: Global, attributes: AttributeList) {
        if let GlobalKind::Function(function) = &mut self.0.globals[function].kind {
            function.attributes = self.0.attributes.push(attributes);
        }
    }

    /// For the types that the parameters of a signature or a call point to.
    pub fn params_mut(&mut self, attributes: Attributes) -> (&mut Types, &mut [AttributeSet]) {
        (&mut self.0.types, &mut self.0.attributes[attributes].params)
    }

    #[inline]
    pub fn budget(&mut self) -> &mut Budget {
        &mut self.0.budget
    }
}
