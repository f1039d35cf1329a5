//! The debug nodes that are written, which are those of a line table.

use crate::ir::{DebugKind, Field};

/// One number of a node's record.
#[derive(Clone, Copy)]
pub enum Slot {
    Node(Field),
    Number(Field),
    Fixed(u64),
}

pub struct Form {
    kind: DebugKind,
    pub code: u64,
    /// The lowest bit of the first says whether the node is `distinct`.
    pub slots: &'static [Slot],
    /// The fields that the text needs for what is fixed.
    pub fixed_fields: &'static str,
}

const NONE: Slot = Slot::Fixed(0);
const LINE_TABLES_ONLY: u64 = 2;

#[rustfmt::skip]
static FORMS: [Form; 5] = {
    use {Field::*, Slot::*};
    [
        Form {
            kind: DebugKind::File,
            code: 16,
            slots: &[NONE, Node(Filename), Node(Directory)],
            fixed_fields: "",
        },
        Form {
            kind: DebugKind::SubroutineType,
            code: 19,
            slots: &[Fixed(2), NONE, Node(Types), NONE],
            fixed_fields: "",
        },
        Form {
            kind: DebugKind::CompileUnit,
            code: 20,
            slots: &[
                Fixed(1), Number(Language), Node(File), Node(Producer), NONE, NONE, NONE, NONE, Fixed(LINE_TABLES_ONLY),
                NONE, NONE, NONE, NONE, NONE, NONE, NONE, Fixed(1),
            ],
            fixed_fields: ", emissionKind: LineTablesOnly",
        },
        Form {
            kind: DebugKind::Subprogram,
            code: 21,
            slots: &[
                Fixed(7), Node(Scope), Node(Name), Node(LinkageName), Node(File), Number(Line), Node(Type),
                Number(ScopeLine), NONE, Number(SpFlags), NONE, NONE, Node(Unit), NONE, NONE, NONE, NONE, NONE,
            ],
            fixed_fields: "",
        },
        Form {
            kind: DebugKind::LexicalBlockFile,
            code: 23,
            slots: &[NONE, Node(Scope), Node(File), NONE],
            fixed_fields: ", discriminator: 0",
        },
    ]
};

impl Form {
    pub fn of(kind: DebugKind) -> Option<&'static Self> {
        FORMS.iter().find(|form| form.kind == kind)
    }

    pub fn is_distinct(&self) -> bool {
        matches!(self.slots[0], Slot::Fixed(flags) if flags & 1 != 0)
    }
}
