//! Attributes of functions, results, parameters and calls.

use std::sync::Arc;

use super::entity::entity;
use super::{Align, Type};

/// Declares the kinds: each with its number in bitcode and its keyword in text.
macro_rules! attribute_kinds {
    ($($code:literal $name:ident $keyword:literal,)*) => {
        /// The attributes that say something to us. Readers skip the others.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Attribute {
            $($name,)*
        }

        impl Attribute {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            pub fn from_code(code: u64) -> Option<Self> {
                match code {
                    $($code => Some(Self::$name),)*
                    _ => None,
                }
            }

            pub fn code(self) -> u64 {
                match self {
                    $(Self::$name => $code,)*
                }
            }

            pub fn from_keyword(keyword: &[u8]) -> Option<Self> {
                $(if keyword == $keyword.as_bytes() {
                    return Some(Self::$name);
                })*
                None
            }

            pub fn keyword(self) -> &'static str {
                match self {
                    $(Self::$name => $keyword,)*
                }
            }
        }
    };
}

attribute_kinds! {
    2 AlwaysInline "alwaysinline",
    3 ByVal "byval",
    4 InlineHint "inlinehint",
    9 NoAlias "noalias",
    10 NoBuiltin "nobuiltin",
    11 NoCapture "nocapture",
    14 NoInline "noinline",
    17 NoReturn "noreturn",
    18 NoUnwind "nounwind",
    20 ReadNone "readnone",
    21 ReadOnly "readonly",
    24 SignExt "signext",
    29 StructRet "sret",
    34 ZeroExt "zeroext",
    37 OptNone "optnone",
    43 Convergent "convergent",
    48 NoRecurse "norecurse",
    52 WriteOnly "writeonly",
    54 StrictFp "strictfp",
    61 WillReturn "willreturn",
    68 NoUndef "noundef",
    69 ByRef "byref",
    70 MustProgress "mustprogress",
}

/// What is said of one function, result or parameter.
///
/// Newer spellings are read as the older ones: `memory(none)` as `readnone`, a `memory(...)` that never writes as
/// `readonly`, and `captures(none)` as `nocapture`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttributeSet {
    kinds: u64,
    /// The type of `byval`, `sret` or `byref`. Old input leaves it to the typed pointer.
    pub pointee: Option<Type>,
    /// The type of `elementtype`, which some intrinsics index.
    pub element_type: Option<Type>,
    pub align: Option<Align>,
    pub dereferenceable: Option<u64>,
    /// Sorted by key, and never empty. Many sets have those of one group, and share them.
    strings: Option<Arc<Vec<Pair>>>,
}

/// `"key"="value"`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Pair {
    text: Box<[u8]>,
    key_len: usize,
}

impl Pair {
    fn parts(&self) -> (&[u8], &[u8]) {
        self.text.split_at(self.key_len)
    }
}

impl AttributeSet {
    pub const EMPTY: &Self =
        &Self { kinds: 0, pointee: None, element_type: None, align: None, dereferenceable: None, strings: None };

    pub fn has(&self, attribute: Attribute) -> bool {
        self.kinds >> attribute as u8 & 1 != 0
    }

    pub fn add(&mut self, attribute: Attribute) {
        self.kinds |= 1 << attribute as u8;
    }

    pub fn remove(&mut self, attribute: Attribute) {
        self.kinds &= !(1 << attribute as u8);
    }

    /// Removes all kinds but these.
    #[inline]
    pub fn retain(&mut self, attributes: &[Attribute]) {
        self.kinds &= attributes.iter().fold(0, |kinds, &attribute| kinds | 1 << attribute as u8);
    }

    pub fn string(&self, key: &str) -> Option<&[u8]> {
        self.strings().find(|entry| entry.0 == key.as_bytes()).map(|entry| entry.1)
    }

    pub fn strings(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.strings.as_deref().map_or(&[][..], Vec::as_slice).iter().map(Pair::parts)
    }

    pub fn add_string(&mut self, key: &[u8], value: &[u8]) {
        let pair = Pair { text: [key, value].concat().into(), key_len: key.len() };
        let strings = Arc::make_mut(self.strings.get_or_insert_default());
        match strings.binary_search_by(|entry| entry.parts().0.cmp(key)) {
            Ok(at) => strings[at] = pair,
            Err(at) => strings.insert(at, pair),
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.kinds |= other.kinds;
        self.pointee = other.pointee.or(self.pointee);
        self.element_type = other.element_type.or(self.element_type);
        self.align = other.align.or(self.align);
        self.dereferenceable = other.dereferenceable.or(self.dereferenceable);
        match self.strings {
            None => self.strings.clone_from(&other.strings),
            Some(_) => other.strings().for_each(|(key, value)| self.add_string(key, value)),
        }
    }
}

/// All that is said of a function or a call.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttributeList {
    pub function: AttributeSet,
    pub result: AttributeSet,
    /// May be shorter than the parameters.
    pub params: Vec<AttributeSet>,
}

impl AttributeList {
    pub fn param(&self, index: usize) -> &AttributeSet {
        self.params.get(index).unwrap_or(AttributeSet::EMPTY)
    }

    /// The caller has checked `index`: this makes room for it.
    pub fn param_mut(&mut self, index: usize) -> &mut AttributeSet {
        if index >= self.params.len() {
            self.params.resize_with(index + 1, AttributeSet::default);
        }
        &mut self.params[index]
    }
}

entity! {
    /// An [`AttributeList`] of the module. Functions and calls may share one.
    Attributes
}

impl Attributes {
    /// The empty list, which every module starts with.
    pub const NONE: Self = Self::at(0);
}

impl Default for Attributes {
    fn default() -> Self {
        Self::NONE
    }
}
