//! Functions: their headers, their calls, and what is attached to their instructions.

use std::fmt::{self, Display, Formatter};

use super::Writer;
use crate::ir::print::{self, BodyPrinter, quoted, when};
use crate::ir::{
    AddressSpace, Attribute, AttributeSet, Body, ConstKind, ForeignConst, Global, Inst, Instruction, Location, Op,
    Type, TypeKind, Value,
};
use crate::write::Convention;
use crate::write::inventory::{attachments, metadata_argument};

impl Writer<'_> {
    pub(super) fn function(&self, f: &mut Formatter<'_>, function: Global) -> fmt::Result {
        let attached = fmt::from_fn(|f| {
            self.module.globals[function].attachments.iter().try_for_each(|&it| write!(f, " {}", self.attachment(it)))
        });
        let Some(body) = self.bodies[function].as_deref() else {
            write!(f, "\ndeclare{attached} ")?;
            self.header(f, function, None)?;
            return writeln!(f);
        };
        let values = BodyPrinter::new(&self.printer, body);
        f.write_str("\ndefine ")?;
        self.header(f, function, Some((body, &values)))?;
        writeln!(f, "{attached} {{")?;
        for &block in &body.layout {
            writeln!(f, "{}:", values.block_number(block))?;
            body.block(block).iter().try_for_each(|&inst| self.instruction(f, body, &values, inst))?;
        }
        writeln!(f, "}}")
    }

    fn header(&self, f: &mut Formatter<'_>, function: Global, body: Option<(&Body, &BodyPrinter<'_>)>) -> fmt::Result {
        let data = &self.module.globals[function];
        let attributes = self.module.attributes_of(function);
        let TypeKind::Function { result, params, variadic } = self.module.types.kind(data.value_type) else {
            return Ok(());
        };
        write!(f, "{}{}", print::linkage(data), Convention::of_function(self.module, function).keyword)?;
        write!(f, "{}{} ", self.leading(&attributes.result), self.printer.ty(result))?;
        write!(f, "{}(", self.printer.global_name(function))?;
        for (at, &ty) in self.module.types.list(params).iter().enumerate() {
            write!(f, "{}{}{}", when(at > 0, ", "), self.printer.ty(ty), self.attributes(attributes.param(at)))?;
            if let Some((body, values)) = body {
                write!(f, " {}", values.value(body.params[at].into()))?;
            }
        }
        write!(f, "{})", when(variadic, if params.is_empty() { "..." } else { ", ..." }))?;
        write!(
            f,
            "{}{}",
            when(self.must_name(data.space), format_args!(" addrspace({})", data.space.0)),
            self.attributes(&attributes.function)
        )?;
        when(!data.section.is_empty(), format_args!(" section {}", quoted(&data.section))).fmt(f)
    }

    /// Whether the address space of a function must be spelled out. The default is that of the data layout.
    fn must_name(&self, space: AddressSpace) -> bool {
        space.0 != 0 || self.module.types.layout().program_space.0 != 0
    }

    /// Each attribute, after a space.
    pub(super) fn attributes(&self, set: &AttributeSet) -> impl Display {
        fmt::from_fn(|f| write!(f, "{}{}", when(set.has(Attribute::NoUndef), " noundef"), self.printer.attributes(set)))
    }

    /// Each attribute, before a space.
    fn leading(&self, set: &AttributeSet) -> String {
        let trailing = self.attributes(set).to_string();
        trailing.strip_prefix(' ').map(|words| format!("{words} ")).unwrap_or_default()
    }

    fn instruction(&self, f: &mut Formatter<'_>, body: &Body, values: &BodyPrinter<'_>, inst: Inst) -> fmt::Result {
        f.write_str("  ")?;
        match body.insts[inst].op {
            Op::Call { .. } => self.call(f, body, values, inst)?,
            _ => values.instruction(f, inst)?,
        }
        if let Some(Location { line, column, scope, .. }) = body.source.locations[body.insts[inst].origin] {
            write!(f, ", !dbg !DILocation(line: {line}, column: {column}, scope: {})", self.node(Some(scope)))?;
        }
        attachments(body, inst).try_for_each(|attachment| write!(f, ", {}", self.attachment(attachment)))?;
        writeln!(f)
    }

    fn call(&self, f: &mut Formatter<'_>, body: &Body, values: &BodyPrinter<'_>, inst: Inst) -> fmt::Result {
        let Instruction { op: Op::Call { callee, args, flags, attributes }, ty, .. } = body.insts[inst] else {
            return Ok(());
        };
        let module = self.module;
        let attributes = &module.attributes[attributes];
        let signature = self.inventory.signature(module, body, inst);
        let is_variadic = matches!(module.types.kind(signature), TypeKind::Function { variadic: true, .. });
        let space = match module.as_global(callee) {
            Some(function) => module.globals[function].space,
            None => module.types.space(body.type_of(module, callee)).unwrap_or_default(),
        };
        when(ty != Type::VOID, format_args!("{} = ", values.value(inst.into()))).fmt(f)?;
        write!(f, "call{} {}", print::flags(flags), Convention::of_callee(module, callee).keyword)?;
        write!(
            f,
            "{}{}",
            self.leading(&attributes.result),
            when(self.must_name(space), format_args!("addrspace({}) ", space.0))
        )?;
        write!(f, "{} ", self.printer.ty(if is_variadic { signature } else { ty }))?;
        self.operand(f, values, callee)?;
        f.write_str("(")?;
        for (at, &arg) in body.pools.values[args].iter().enumerate() {
            write!(f, "{}{}{} ", when(at > 0, ", "), values.type_of(arg), self.attributes(attributes.param(at)))?;
            self.operand(f, values, arg)?;
        }
        write!(f, "){}", self.attributes(&attributes.function))
    }

    /// Only a call can have assembly or metadata as an operand.
    fn operand(&self, f: &mut Formatter<'_>, values: &BodyPrinter<'_>, value: Value) -> fmt::Result {
        let constants = &self.module.constants;
        match (metadata_argument(self.module, value), value.as_const().map(|constant| constants.kind(constant))) {
            (Some(node), _) => self.node(Some(node)).fmt(f),
            (_, Some(ConstKind::Foreign(ForeignConst::InlineAsm { text, constraints, has_side_effects }))) => {
                let [text, constraints] = [text, constraints].map(|string| quoted(constants.bytes(string)));
                write!(f, "asm {}{text}, {constraints}", when(has_side_effects, "sideeffect "))
            }
            _ => values.value(value).fmt(f),
        }
    }
}
