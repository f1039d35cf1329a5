//! The extended instruction sets whose grammars are built in.

use crate::grammar::{Info, Table};
use crate::{ClspvReflection, GlslStd450, OpenClDebugInfo, OpenClStd, Operands, ShaderDebugInfo};

/// An instruction of an extended set, such as [`OpenClStd::Fma`].
pub trait ExtInst: Operands + Copy {
    /// The set that it belongs to.
    const SET: ExtInstSet;
}

macro_rules! sets {
    ($($set:ident = $name:literal,)*) => {
        /// An extended instruction set whose grammar is built in.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum ExtInstSet {
            $(#[doc = concat!("`", $name, "`")] $set,)*
        }

        impl ExtInstSet {
            const ALL: &[Self] = &[$(Self::$set),*];

            /// The name by which a module imports the set.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$set => $name,)*
                }
            }

            fn table(self) -> Table {
                match self {
                    $(Self::$set => $set::TABLE,)*
                }
            }
        }

        $(impl ExtInst for $set {
            const SET: ExtInstSet = ExtInstSet::$set;
        })*
    };
}

sets! {
    OpenClStd = "OpenCL.std",
    GlslStd450 = "GLSL.std.450",
    OpenClDebugInfo = "OpenCL.DebugInfo.100",
    ShaderDebugInfo = "NonSemantic.Shader.DebugInfo.100",
    ClspvReflection = "NonSemantic.ClspvReflection.5",
}

impl ExtInstSet {
    /// The set that is imported by this name. The name of a non-semantic set may end in any revision.
    pub fn from_name(name: impl AsRef<[u8]>) -> Option<Self> {
        let name = name.as_ref();
        Self::ALL.iter().copied().find(|set| match set.name() {
            known if known.starts_with("NonSemantic.") => {
                name.starts_with(known.trim_end_matches(char::is_numeric).as_bytes())
            }
            known => name == known.as_bytes(),
        })
    }

    /// What the grammar says of the instruction with this number.
    pub fn instruction(self, number: u32) -> Option<Info> {
        self.table().find(number)
    }
}
