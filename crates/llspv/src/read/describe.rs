//! All that a reader found, as text in which the numbering of globals, values and nodes plays no part. Tests compare it.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::BodyReader;
use crate::error::Result;
use crate::ir::{
    Attachment, Body, DebugKind, FieldValue, Global, Inst, Location, Metadata, Module, Node, SideTable, Value, print,
};

/// The printed IR alone.
pub fn code(mut module: Module, mut bodies: impl BodyReader) -> Result<String> {
    let (mut text, mut body) = (print::globals(&module).to_string(), Body::default());
    for function in definitions(&module) {
        bodies.read(function, &mut module, &mut body)?;
        write!(text, "\n{}", print::body(&module, &body)).unwrap();
    }
    Ok(text)
}

/// The printed IR, with what the printer leaves out: metadata, locations, debug records, names and pointees.
pub fn everything(mut module: Module, mut bodies: impl BodyReader) -> Result<String> {
    let (mut description, mut body) = (Description::default(), Body::default());
    description.header(&module);
    for function in definitions(&module) {
        bodies.read(function, &mut module, &mut body)?;
        description.body(&module, &body);
    }
    description.nodes(&module);
    Ok(description.text)
}

fn definitions(module: &Module) -> Vec<Global> {
    module.globals.keys().filter(|&each| module.globals[each].function().is_some_and(|each| each.has_body)).collect()
}

#[derive(Default)]
struct Description {
    text: String,
    /// The nodes that were named, in that order.
    nodes: Vec<Metadata>,
    numbers: FxHashMap<Metadata, usize>,
}

impl Description {
    fn line(&mut self, line: impl std::fmt::Display) {
        writeln!(self.text, "{line}").unwrap();
    }

    fn header(&mut self, module: &Module) {
        self.line(format_args!("source {}, assembly {}", module.source_filename.escape_ascii(), module.has_assembly));
        self.line(print::globals(module));
        let mut globals: Vec<_> = module.globals.iter().map(|each| each.1).collect();
        globals.sort_by_key(|global| (&global.name, global.function().is_some()));
        for global in globals {
            let pointees = global.function().map_or(&[][..], |function| &function.pointees);
            for (param, pointee) in pointees.iter().enumerate().filter_map(|(param, ty)| Some((param, (*ty)?))) {
                self.line(format_args!("@{} %{param} points to {}", global.display_name(), print::ty(module, pointee)));
            }
            self.attachments(module, &format!("@{}", global.display_name()), global.attachments.iter().copied());
        }
        for &(name, operands) in &module.metadata.named {
            let operands = self.list(module, &module.metadata.operands[operands]);
            self.line(format_args!("!{} = {operands}", module.metadata.names[name].escape_ascii()));
        }
    }

    fn attachments(&mut self, module: &Module, owner: &str, attachments: impl Iterator<Item = Attachment>) {
        let mut attachments: Vec<_> = attachments.map(|each| (&module.metadata.names[each.name], each.node)).collect();
        attachments.sort_by_key(|each| each.0);
        for (name, node) in attachments {
            let node = self.node(module, Some(node));
            self.line(format_args!("{owner} !{} {node}", name.escape_ascii()));
        }
    }

    /// Here an instruction goes by its place among the parameters and the instructions.
    fn body(&mut self, module: &Module, body: &Body) {
        self.line(print::body(module, body));
        for (param, name) in &body.source.param_names {
            self.line(format_args!("%{param} is named {}", name.escape_ascii()));
        }
        let mut places = SideTable::<Inst, usize>::default();
        body.params.iter().copied().chain(body.all_insts()).enumerate().for_each(|(place, inst)| places[inst] = place);
        for (inst, attachment) in &body.source.attachments {
            self.attachments(module, &format!("#{}", places[*inst]), [*attachment].into_iter());
        }
        for inst in body.all_insts().filter(|&inst| body.source.locations[inst].is_some()) {
            let location = self.location(module, body.source.locations[inst]);
            self.line(format_args!("#{} at {location}", places[inst]));
        }
        let operand = |value: Value| match (value.as_const(), value.as_inst()) {
            (Some(constant), _) => print::constant(module, constant).to_string(),
            (_, inst) => format!("#{}", inst.map_or(0, |inst| places[inst])),
        };
        for record in &body.source.debug_records {
            let kind = if record.is_address { "address" } else { "value" };
            let (before, value) = (places[record.before], record.value.map_or("none".into(), operand));
            let nodes = self.list(module, &[Some(record.variable), Some(record.expression)]);
            let location = self.location(module, record.location);
            self.line(format_args!("before #{before}: {kind} {value} of {nodes} at {location}"));
        }
    }

    fn location(&mut self, module: &Module, location: Option<Location>) -> String {
        let Some(Location { line, column, scope, inlined_at }) = location else { return "none".into() };
        format!("{line}:{column} in {}", self.list(module, &[Some(scope), inlined_at]))
    }

    fn list(&mut self, module: &Module, nodes: &[Option<Metadata>]) -> String {
        format!("!{{{}}}", nodes.iter().map(|&node| self.node(module, node)).collect::<Vec<_>>().join(", "))
    }

    /// Spells out what the text spells out at each use, and numbers the rest.
    fn node(&mut self, module: &Module, node: Option<Metadata>) -> String {
        let Some(node) = node else { return "null".into() };
        match module.metadata.nodes[node] {
            Node::Tuple(_) | Node::Debug { .. } if module.metadata.debug_kind(node) != Some(DebugKind::Expression) => {
                let number = *self.numbers.entry(node).or_insert_with(|| {
                    self.nodes.push(node);
                    self.nodes.len() - 1
                });
                format!("!{number}")
            }
            _ => self.contents(module, node),
        }
    }

    fn contents(&mut self, module: &Module, node: Metadata) -> String {
        let metadata = &module.metadata;
        match metadata.nodes[node] {
            Node::String(bytes) => format!("\"{}\"", metadata.strings[bytes].escape_ascii()),
            Node::Const(constant) => print::constant(module, constant).to_string(),
            Node::Tuple(operands) => self.list(module, &metadata.operands[operands]),
            Node::Skipped => "skipped".into(),
            Node::Debug { kind, fields } => {
                let mut fields = metadata.fields[fields].to_vec();
                fields.sort_by_key(|field| field.0.keyword());
                let fields = fields.into_iter().map(|(field, value)| match value {
                    FieldValue::Number(number) => format!("{}: {}", field.keyword(), number as i64),
                    FieldValue::Node(node) => format!("{}: {}", field.keyword(), self.node(module, Some(node))),
                });
                format!("{}({})", kind.keyword(), fields.collect::<Vec<_>>().join(", "))
            }
        }
    }

    fn nodes(&mut self, module: &Module) {
        let mut number = 0;
        while let Some(&node) = self.nodes.get(number) {
            let contents = self.contents(module, node);
            self.line(format_args!("!{number} = {contents}"));
            number += 1;
        }
    }
}
