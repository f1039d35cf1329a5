//! Copies parts of one module into another: each type, constant, attribute list and node once, when it is first used.

use super::renumber::{Renumbering, renumber};
use super::{
    Attachment, Attributes, Body, CastOp, Const, ConstKind, Entity, Expr, Features, FieldValue, ForeignConst, Global,
    GlobalData, GlobalKind, Handle, Image, Inst, List, Metadata, MetadataName, Module, Node, Op, SideTable, Type,
    TypeKind,
};

/// What has been copied from one module.
#[derive(Default)]
pub struct Copies {
    types: SideTable<Type, Option<Type>>,
    constants: SideTable<Const, Option<Const>>,
    attributes: SideTable<Attributes, Option<Attributes>>,
    nodes: SideTable<Metadata, Option<Metadata>>,
    /// Nodes that have a number but no contents yet, each with its original. Nodes form cycles and long chains.
    unfilled: Vec<(Metadata, Metadata)>,
    /// The first copy of a type that the two data layouts do not place alike.
    pub misplaced: Option<Type>,
}

impl Copies {
    /// For two modules that were read from one input, so that all that `module` has now is in both.
    pub fn between_twins(module: &Module) -> Self {
        fn unchanged<K: Entity + Clone>(keys: impl DoubleEndedIterator<Item = K>) -> SideTable<K, Option<K>> {
            let mut copies = SideTable::default();
            keys.rev().for_each(|key| copies[key] = Some(key));
            copies
        }
        Self {
            types: unchanged(module.types.all()),
            constants: unchanged((0..module.constants.len()).map(Const::new)),
            attributes: unchanged(module.attributes.keys()),
            nodes: unchanged(module.metadata.nodes.keys()),
            ..Self::default()
        }
    }

    /// Has `copy` stand for `original`, in other types too. Needs: nothing is copied yet.
    pub fn replace_type(&mut self, original: Type, copy: Type) {
        self.types[original] = Some(copy);
    }
}

/// Gives the global that stands for one of the other module's, whose type it is given a copy of.
pub type Resolve<'a> = &'a mut dyn FnMut(&mut Module, Global, Type) -> Global;

pub struct Importer<'a> {
    pub from: &'a Module,
    pub to: &'a mut Module,
    pub copies: &'a mut Copies,
    pub resolve: Resolve<'a>,
}

impl Importer<'_> {
    /// The depth of types is limited.
    #[inline]
    pub fn ty(&mut self, ty: Type) -> Type {
        self.copies.types[ty].unwrap_or_else(|| self.new_type(ty))
    }

    fn new_type(&mut self, ty: Type) -> Type {
        let from = &self.from.types;
        let kind = match from.kind(ty) {
            TypeKind::Vector { element, len } => TypeKind::Vector { element: self.ty(element), len },
            TypeKind::Array { element, len } => TypeKind::Array { element: self.ty(element), len },
            TypeKind::Struct { fields, packed, name } => {
                let name = self.to.types.intern_name(from.name(name));
                TypeKind::Struct { fields: self.types(from.list(fields)), packed, name }
            }
            TypeKind::Function { result, params, variadic } => {
                TypeKind::Function { result: self.ty(result), params: self.types(from.list(params)), variadic }
            }
            TypeKind::Opaque(name) => TypeKind::Opaque(self.to.types.intern_name(from.name(name))),
            TypeKind::Unsupported(name) => TypeKind::Unsupported(self.to.types.intern_name(from.name(name))),
            TypeKind::Handle(handle) => TypeKind::Handle(self.handle(handle)),
            kind => kind,
        };
        let (copy, to) = (self.to.types.intern(kind), &self.to.types);
        if from.size(ty) != to.size(copy) || from.field_offsets(ty) != to.field_offsets(copy) {
            self.copies.misplaced.get_or_insert(copy);
        }
        *self.copies.types[ty].insert(copy)
    }

    fn types(&mut self, types: &[Type]) -> List<Type> {
        let copies: Vec<Type> = types.iter().map(|&ty| self.ty(ty)).collect();
        self.to.types.intern_list(&copies)
    }

    fn handle(&mut self, mut handle: Handle) -> Handle {
        let from = &self.from.types;
        match &mut handle {
            Handle::Image(Image { texel: ty, .. })
            | Handle::SampledImage(Image { texel: ty, .. })
            | Handle::CooperativeMatrix { element: ty, .. } => *ty = self.ty(*ty),
            Handle::Other { name, types, numbers } => {
                *name = self.to.types.intern_name(from.name(*name));
                *types = self.types(from.list(*types));
                *numbers = self.to.types.intern_numbers(from.numbers(*numbers));
            }
            _ => {}
        }
        handle
    }

    pub fn constant(&mut self, root: Const) -> Const {
        let (from, mut stack) = (&self.from.constants, Vec::new());
        loop {
            if let Some(copy) = self.copies.constants[root] {
                return copy;
            }
            let (constant, depth) = (stack.last().copied().unwrap_or(root), stack.len());
            if self.copies.constants[constant].is_none() {
                let copies = &self.copies.constants;
                from.for_each_part(from.kind(constant), |part| stack.extend(copies[part].is_none().then_some(part)));
                if stack.len() > depth {
                    continue;
                }
                self.copies.constants[constant] = Some(self.assemble(constant));
            }
            stack.pop();
        }
    }

    fn assemble(&mut self, constant: Const) -> Const {
        let from = &self.from.constants;
        let ty = self.ty(from.ty(constant));
        let kind = match from.kind(constant) {
            ConstKind::Bits(bits) => return self.to.constants.bits(&self.to.types, ty, bits),
            ConstKind::WideBits(words) => {
                return self.to.constants.wide_bits(&self.to.types, ty, from.words(words), false);
            }
            ConstKind::Data(bytes) => return self.to.constants.data(&self.to.types, ty, from.bytes(bytes)),
            ConstKind::Aggregate(members) => {
                let members = self.constants(from.list(members));
                return self.to.constants.aggregate(&self.to.types, ty, &members);
            }
            ConstKind::Global(global) => {
                let value_type = self.ty(self.from.globals[global].value_type);
                let global = (self.resolve)(self.to, global, value_type);
                let address = self.to.address_of(global);
                if self.to.constants.ty(address) == ty {
                    return address;
                }
                ConstKind::Expr(Expr::Cast { op: CastOp::AddrSpace, value: address })
            }
            ConstKind::Expr(Expr::Gep { flags, source, base, indices }) => {
                let (source, base, indices) =
                    (self.ty(source), self.constant(base), self.constants(from.list(indices)));
                ConstKind::Expr(Expr::Gep { flags, source, base, indices: self.to.constants.intern_list(&indices) })
            }
            // One type may stand for both of a cast's.
            ConstKind::Expr(Expr::Cast { value, .. }) if self.ty(from.ty(value)) == ty => return self.constant(value),
            ConstKind::Expr(expr) => ConstKind::Expr(expr.map_operands(|part| self.constant(part))),
            ConstKind::Metadata(node) => ConstKind::Metadata(self.node(node)),
            ConstKind::Foreign(ForeignConst::InlineAsm { text, constraints, has_side_effects }) => {
                let strings = [text, constraints].map(|string| from.bytes(string));
                return self.to.constants.assembly(&self.to.types, ty, strings, has_side_effects);
            }
            kind @ (ConstKind::Null | ConstKind::Undef | ConstKind::Poison | ConstKind::Foreign(_)) => kind,
        };
        self.to.constants.intern(&self.to.types, ty, kind)
    }

    fn constants(&mut self, constants: &[Const]) -> Vec<Const> {
        constants.iter().map(|&constant| self.constant(constant)).collect()
    }

    pub fn attributes(&mut self, attributes: Attributes) -> Attributes {
        if attributes == Attributes::NONE {
            return attributes;
        }
        if let Some(copy) = self.copies.attributes[attributes] {
            return copy;
        }
        let mut list = self.from.attributes[attributes].clone();
        for set in list.params.iter_mut().chain([&mut list.result, &mut list.function]) {
            set.pointee = set.pointee.map(|pointee| self.ty(pointee));
        }
        *self.copies.attributes[attributes].insert(self.to.attributes.push(list))
    }

    /// The copy is empty until [`Self::fill_nodes`].
    pub fn node(&mut self, node: Metadata) -> Metadata {
        *self.copies.nodes[node].get_or_insert_with(|| {
            let copy = self.to.metadata.nodes.push(Node::Skipped);
            self.copies.unfilled.push((copy, node));
            copy
        })
    }

    pub fn fill_nodes(&mut self) {
        let from = &self.from.metadata;
        while let Some((copy, node)) = self.copies.unfilled.pop() {
            self.to.metadata.nodes[copy] = match from.nodes[node] {
                Node::String(bytes) => Node::String(self.to.metadata.strings.add(&from.strings[bytes])),
                Node::Const(constant) => Node::Const(self.constant(constant)),
                Node::Tuple(operands) => Node::Tuple(self.operands(&from.operands[operands])),
                Node::Debug { kind, fields } => {
                    let copy_field = |&(field, value)| match value {
                        FieldValue::Node(node) => (field, FieldValue::Node(self.node(node))),
                        FieldValue::Number(_) => (field, value),
                    };
                    let fields: Vec<_> = from.fields[fields].iter().map(copy_field).collect();
                    Node::Debug { kind, fields: self.to.metadata.fields.add(&fields) }
                }
                Node::Skipped => Node::Skipped,
            };
        }
    }

    fn operands(&mut self, nodes: &[Option<Metadata>]) -> List<Option<Metadata>> {
        let copies: Vec<_> = nodes.iter().map(|node| node.map(|node| self.node(node))).collect();
        self.to.metadata.operands.add(&copies)
    }

    fn name(&mut self, name: MetadataName) -> MetadataName {
        self.to.metadata.names.intern(&self.from.metadata.names[name])
    }

    fn attachment(&mut self, Attachment { name, node }: Attachment) -> Attachment {
        Attachment { name: self.name(name), node: self.node(node) }
    }

    /// Adds the lists of `!name = !{...}` after those that there are.
    pub fn named_metadata(&mut self) {
        let from = &self.from.metadata;
        for &(name, operands) in &from.named {
            let entry = (self.name(name), self.operands(&from.operands[operands]));
            self.to.metadata.named.push(entry);
        }
    }

    /// Gives `copy` what a use of `global` must know: its type, and a function's attributes.
    pub fn signature(&mut self, global: Global, copy: Global) {
        let GlobalData { value_type, kind, .. } = &self.from.globals[global];
        let mut kind = kind.clone();
        match &mut kind {
            GlobalKind::Function(function) => {
                function.attributes = self.attributes(function.attributes);
                function.pointees.iter_mut().flatten().for_each(|pointee| *pointee = self.ty(*pointee));
            }
            GlobalKind::Variable(variable) => {
                (variable.initializer, variable.attributes) = (None, self.attributes(variable.attributes));
            }
            GlobalKind::Alias(target) => *target = None,
            GlobalKind::IFunc => {}
        }
        (self.to.globals[copy].value_type, self.to.globals[copy].kind) = (self.ty(*value_type), kind);
    }

    /// Gives `copy` all else of `global` but a body.
    pub fn contents(&mut self, global: Global, copy: Global) {
        let data = &self.from.globals[global];
        self.to.globals[copy].attachments = data.attachments.iter().map(|&each| self.attachment(each)).collect();
        let value = data.value().map(|value| self.constant(value));
        match &mut self.to.globals[copy].kind {
            GlobalKind::Variable(variable) => variable.initializer = value,
            GlobalKind::Alias(target) => *target = value,
            GlobalKind::Function(_) | GlobalKind::IFunc => {}
        }
    }

    /// Makes a body one of the other module, in place. Its features are left for [`note_features`].
    pub fn body(&mut self, body: &mut Body) {
        let mut is_in_use = SideTable::<Inst, bool>::default();
        body.all_insts().chain(body.params.iter().copied()).for_each(|inst| is_in_use[inst] = true);
        for inst in body.insts.keys().filter(|&inst| !is_in_use[inst]) {
            (body.insts[inst].op, body.insts[inst].ty) = (Op::Forward, Type::VOID);
        }
        for record in &mut body.source.debug_records {
            // The address of a global that only a debugger wants must not become a reference to it.
            let is_plain =
                |constant| matches!(self.from.constants.kind(constant), ConstKind::Bits(_) | ConstKind::Null);
            record.value = record.value.filter(|value| value.as_const().is_none_or(is_plain));
        }
        renumber(body, self);
        body.source.attachments.iter_mut().for_each(|(_, attachment)| attachment.name = self.name(attachment.name));
    }
}

impl Renumbering for Importer<'_> {
    fn ty(&mut self, ty: Type) -> Type {
        Importer::ty(self, ty)
    }

    fn constant(&mut self, constant: Const) -> Const {
        self.copies.constants[constant].unwrap_or_else(|| Importer::constant(self, constant))
    }

    fn attributes(&mut self, attributes: Attributes) -> Attributes {
        Importer::attributes(self, attributes)
    }

    fn node(&mut self, node: Metadata) -> Metadata {
        Importer::node(self, node)
    }
}

/// Needs: each function that an imported body calls has its signature. A declaration may have become a definition.
pub fn note_features(module: &Module, body: &mut Body) {
    let of_inst = |inst| body.features_of(module, &body.insts[inst].op, body.insts[inst].ty);
    body.features |= body.all_insts().chain(body.params.iter().copied()).map(of_inst).collect::<Features>();
}
