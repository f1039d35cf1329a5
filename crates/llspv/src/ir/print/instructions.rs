//! Printing instructions.

use std::fmt::{self, Display, Formatter};

use super::operands::{flags, space};
use super::{BodyPrinter, list, name, when};
use crate::ir::{
    Access, Block, Definition, Edge, Inst, Instruction, Op, Ordering, SyncScope, Type, UNDEFINED_LANE, Value,
};

/// `%N`, or `%?` for what is in no block of the layout.
fn local(number: Option<u32>) -> impl Display {
    fmt::from_fn(move |f| if let Some(number) = number { write!(f, "%{number}") } else { f.write_str("%?") })
}

fn synchronization(scope: SyncScope, ordering: Option<Ordering>) -> impl Display {
    let named = fmt::from_fn(move |f| write!(f, " syncscope(\"{}\")", scope.name()));
    let scope = when(scope != SyncScope::System, named);
    fmt::from_fn(move |f| ordering.map_or(Ok(()), |ordering| write!(f, "{scope} {}", ordering.keyword())))
}

/// What follows the operands of an access.
fn manner(access: Access) -> impl Display {
    fmt::from_fn(move |f| {
        write!(f, "{}, align {}", synchronization(access.scope, access.ordering), access.align.bytes())
    })
}

impl BodyPrinter<'_> {
    pub fn value(&self, value: Value) -> impl Display {
        fmt::from_fn(move |f| match self.body.resolve(value).definition() {
            Definition::Inst(inst) => match self.names[inst] {
                Some(bytes) => write!(f, "%{}", name(bytes)),
                None => local(self.values[inst]).fmt(f),
            },
            Definition::Const(constant) => self.printer.write_constant(f, constant, 0),
        })
    }

    pub fn type_of(&self, value: Value) -> impl Display {
        self.printer.ty(self.body.type_of(self.printer.module, value))
    }

    fn typed(&self, value: Value) -> impl Display {
        fmt::from_fn(move |f| write!(f, "{} {}", self.type_of(value), self.value(value)))
    }

    fn label(&self, block: Block) -> impl Display {
        fmt::from_fn(move |f| write!(f, "label {}", local(self.blocks[block])))
    }

    pub fn instruction(&self, f: &mut Formatter<'_>, inst: Inst) -> fmt::Result {
        let Instruction { op, ty, .. } = self.body.insts[inst];
        when(ty != Type::VOID, format_args!("{} = ", local(self.values[inst]))).fmt(f)?;
        self.operation(f, op, ty)
    }

    fn operation(&self, f: &mut Formatter<'_>, op: Op, ty: Type) -> fmt::Result {
        let (pools, result) = (&self.body.pools, self.printer.ty(ty));
        let mut operands = Vec::new();
        op.for_each_operand(pools, |operand| operands.push(operand));
        let all = list(operands.iter().map(|&operand| self.typed(operand)));
        let pair = |lhs, rhs| fmt::from_fn(move |f| write!(f, "{}, {}", self.typed(lhs), self.value(rhs)));
        let volatile = |access: Access| when(access.volatile, " volatile");
        let atomic = |access: Access| when(access.ordering.is_some(), " atomic");
        match op {
            Op::Param(number) => write!(f, "param {result} {number}"),
            Op::Alias(_) => write!(f, "alias {all}"),
            Op::Forward => write!(f, "forward {result}"),
            Op::FNeg { flags: set, .. } => write!(f, "fneg{} {all}", flags(set)),
            Op::Binary { op, flags: set, lhs, rhs } => write!(f, "{}{} {}", op.keyword(), flags(set), pair(lhs, rhs)),
            Op::ICmp { predicate, lhs, rhs } => write!(f, "icmp {} {}", predicate.keyword(), pair(lhs, rhs)),
            Op::FCmp { predicate, flags: set, lhs, rhs } => {
                write!(f, "fcmp{} {} {}", flags(set), predicate.keyword(), pair(lhs, rhs))
            }
            Op::Cast { op, flags: set, .. } => write!(f, "{}{} {all} to {result}", op.keyword(), flags(set)),
            Op::Select { .. } => write!(f, "select {all}"),
            Op::Freeze(_) => write!(f, "freeze {all}"),
            Op::Phi(edges) => write!(f, "phi {result} {}", list(pools.edges[edges].iter().map(|e| self.incoming(e)))),
            Op::ExtractElement { .. } => write!(f, "extractelement {all}"),
            Op::InsertElement { .. } => write!(f, "insertelement {all}"),
            Op::Shuffle { mask, .. } => {
                let lanes = pools.numbers[mask].iter().map(|&lane| match lane {
                    UNDEFINED_LANE => "i32 poison".to_owned(),
                    _ => format!("i32 {lane}"),
                });
                write!(f, "shufflevector {all}, <{} x i32> <{}>", mask.len(), list(lanes))
            }
            Op::ExtractValue { indices, .. } => {
                write!(f, "extractvalue {all}, {}", list(pools.numbers[indices].iter()))
            }
            Op::InsertValue { indices, .. } => write!(f, "insertvalue {all}, {}", list(pools.numbers[indices].iter())),
            Op::Construct(_) => write!(f, "construct {result} ({all})"),
            Op::Alloca { allocated, count, align } => {
                let is_one = self.printer.module.as_bits(count) == Some(1)
                    && self.body.type_of(self.printer.module, count) == Type::I32;
                write!(f, "alloca {}{}", self.printer.ty(allocated), when(!is_one, format_args!(", {all}")))?;
                let within = self.printer.module.types.space(ty).unwrap_or_default();
                write!(f, ", align {}{}{}", align.bytes(), when(within.0 != 0, ','), space(within))
            }
            Op::Gep { flags: set, source, .. } => {
                write!(f, "getelementptr{} {}, {all}", flags(set), self.printer.ty(source))
            }
            Op::Load { access, .. } => {
                write!(f, "load{}{} {result}, {all}{}", atomic(access), volatile(access), manner(access))
            }
            Op::Store { access, .. } => {
                write!(f, "store{}{} {all}{}", atomic(access), volatile(access), manner(access))
            }
            Op::AtomicRmw { op, access, .. } => {
                let elementwise = if access.elementwise { " elementwise" } else { "" };
                write!(f, "atomicrmw{}{elementwise} {} {all}{}", volatile(access), op.keyword(), manner(access))
            }
            Op::CmpXchg { access, failure, .. } => {
                write!(f, "cmpxchg{} {all}{}", volatile(access), synchronization(access.scope, access.ordering))?;
                write!(f, " {}, align {}", failure.keyword(), access.align.bytes())
            }
            Op::Fence { ordering, scope } => write!(f, "fence{}", synchronization(scope, Some(ordering))),
            Op::Call { callee, args, flags: set, attributes } => {
                let (printer, attributes) = (self.printer, &self.printer.module.attributes[attributes]);
                let within = printer.module.types.space(self.body.type_of(printer.module, callee)).unwrap_or_default();
                write!(f, "call{}{}{}", flags(set), printer.attributes(&attributes.result), space(within))?;
                write!(f, " {result} {}(", self.value(callee))?;
                for (at, &arg) in pools.values[args].iter().enumerate() {
                    let attributes = printer.attributes(attributes.param(at));
                    write!(f, "{}{}{attributes} {}", when(at > 0, ", "), self.type_of(arg), self.value(arg))?;
                }
                write!(f, "){}", printer.attributes(&attributes.function))
            }
            Op::Math { function, flags: set, .. } => write!(f, "math{} {result} {function:?}({all})", flags(set)),
            Op::Glsl { function, flags: set, .. } => write!(f, "glsl{} {result} {function:?}({all})", flags(set)),
            Op::Spirv { opcode, .. } => write!(f, "spirv {result} {opcode:?}({all})"),
            Op::Convert { opcode, rounding, saturate, .. } => {
                write!(f, "convert{} {opcode:?} {all} to {result}", when(saturate, " saturate"))?;
                rounding.map_or(Ok(()), |rounding| write!(f, ", round {rounding:?}"))
            }
            Op::BuiltIn(variable) => write!(f, "builtin {result} {variable:?}"),
            Op::Token(None) => write!(f, "token"),
            Op::Token(Some(_)) => write!(f, "token in {all}"),
            Op::Input { port, index } => write!(f, "input {result} {index} of port {port}"),
            Op::Output { port, index, .. } => write!(f, "output {all} to {index} of port {port}"),
            Op::Element { variable, .. } => write!(f, "element {all} of variable {variable}"),
            Op::View { pointee, .. } => write!(f, "view {all} as {}", self.printer.ty(pointee)),
            Op::Copy { align, volatile, .. } => {
                write!(f, "copy{} {all}, align {}", when(volatile, " volatile"), align.bytes())
            }
            Op::Return(None) => f.write_str("ret void"),
            Op::Return(Some(_)) => write!(f, "ret {all}"),
            Op::Jump(target) => write!(f, "br {}", self.label(target)),
            Op::Branch { then, otherwise, .. } => {
                write!(f, "br {all}, {}, {}", self.label(then), self.label(otherwise))
            }
            Op::Switch { default, cases, .. } => {
                write!(f, "switch {all}, {} [", self.label(default))?;
                for case in &pools.edges[cases] {
                    write!(f, " {}, {}", self.typed(case.value), self.label(case.block))?;
                }
                f.write_str(" ]")
            }
            Op::Unreachable => f.write_str("unreachable"),
            Op::Foreign { what, successors } => {
                write!(f, "{}{}", what.keyword(), when(ty != Type::VOID, format_args!(" {result}")))?;
                let labels = list(pools.blocks[successors].iter().map(|&block| self.label(block)));
                when(!successors.is_empty(), format_args!(" [{labels}]")).fmt(f)
            }
        }
    }

    fn incoming(&self, edge: &Edge) -> impl Display {
        fmt::from_fn(move |f| write!(f, "[ {}, {} ]", self.value(edge.value), local(self.blocks[edge.block])))
    }
}
