//! What `cargo xtask tables` writes from Khronos's grammar, and the macros that it is written in.

/// Associated constants in the specification's spelling.
macro_rules! constants {
    ($type:ty: $($name:ident = $value:literal,)*) => {
        #[allow(missing_docs, non_upper_case_globals)]
        impl $type {
            $(pub const $name: Self = Self($value);)*
        }
    };
}

/// An open set of numbers, some of which the grammar names.
macro_rules! newtype {
    ($(#[$doc:meta])* $type:ident in $table:literal: $($constants:tt)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $type(pub u32);

        constants!($type: $($constants)*);

        impl $type {
            pub(crate) const TABLE: crate::grammar::Table = crate::grammar::Table($table);

            /// The grammar's name for this number, if it has one. An opcode's name comes without its `Op`.
            pub fn name(self) -> Option<&'static str> {
                self.info().map(crate::grammar::Info::name)
            }

            /// Finds the number that has this name or alias in the grammar. An opcode's `Op` is optional.
            pub fn from_name(name: &str) -> Option<Self> {
                Self::TABLE.value_of(name).map(Self)
            }

            /// What the grammar says of this number.
            #[inline]
            pub fn info(self) -> Option<crate::grammar::Info> {
                Self::TABLE.find(self.0)
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                Self::TABLE.write_value(self.0, f)
            }
        }

        impl std::fmt::Debug for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, f)
            }
        }

        impl crate::operands::Encode for $type {
            #[inline]
            fn encode(&self, out: &mut crate::operands::Encoder) {
                out.words.push(self.0);
            }
        }
    };
}

macro_rules! values {
    ($(#[$doc:meta])* $type:ident in $($rest:tt)*) => {
        newtype!($(#[$doc])* $type in $($rest)*);

        impl From<$type> for crate::Feature {
            fn from(value: $type) -> Self {
                Self::Enumerant(crate::grammar::OperandKind::$type, value.0)
            }
        }
    };
}

macro_rules! flags {
    ($(#[$doc:meta])* $type:ident in $($rest:tt)*) => {
        values!($(#[$doc])* #[derive(Default)] $type in $($rest)*);

        impl $type {
            /// Whether every flag of `other` is set.
            pub const fn contains(self, other: Self) -> bool {
                self.0 & other.0 == other.0
            }
        }

        impl std::ops::BitOr for $type {
            type Output = Self;

            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }

        impl std::ops::BitOrAssign for $type {
            fn bitor_assign(&mut self, other: Self) {
                self.0 |= other.0;
            }
        }
    };
}

#[rustfmt::skip]
#[allow(clippy::too_many_arguments, clippy::wrong_self_convention)]
mod methods;
#[rustfmt::skip]
pub(crate) mod rows;
#[rustfmt::skip]
pub(crate) mod types;
