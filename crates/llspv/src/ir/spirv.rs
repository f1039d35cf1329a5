//! The numbers of SPIR-V that the IR carries.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Op(pub u16);
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OpenClStd(pub u32);
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BuiltIn(pub u32);
