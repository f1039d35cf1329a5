//! Decorations that come from flags, attributes and `spirv.*` metadata.

use llspv_spirv::grammar::Info;
use llspv_spirv::{Decoration, ExecutionMode, FPFastMathMode, FunctionControl, FunctionParameterAttribute, Id};

use super::OpenClEmitter;
use super::kernels::has_id_parameters;
use crate::emit::{Literal, fast_math_mode};
use crate::error::Result;
use crate::ir::analysis::surely_used;
use crate::ir::{Align, Attribute, BinaryOp, Body, Flags, Global, Inst, Metadata, SideTable, Type};

/// The hints that are frequent, and that the options make worth their extension.
#[derive(Default)]
pub struct Hints {
    pub no_wrap: bool,
    /// In the current function. An overflow that is promised away is undefined behaviour, even if it goes unused.
    may_promise_no_wrap: SideTable<Inst, bool>,
    pub opt_none: bool,
    /// Whether a fast-math mode can allow contraction and reassociation apart from the rest.
    pub finer_math: bool,
}

impl Hints {
    pub fn wanted_by(e: &OpenClEmitter<'_>) -> Self {
        let builder = &e.builder;
        let module = &*e.module;
        let mode = |node| Some(ExecutionMode(module.metadata_number(module.metadata.operand(node, 1)?)? as u32));
        let has_defaults = e.options.extensions.enables("SPV_KHR_float_controls2")
            && module
                .metadata
                .named("spirv.ExecutionMode")
                .any(|node| mode(node) == Some(ExecutionMode::FPFastMathDefault));
        Self {
            no_wrap: builder.wants_hint(Decoration::NoSignedWrap),
            may_promise_no_wrap: SideTable::default(),
            opt_none: builder.wants_hint(FunctionControl::OptNoneEXT),
            finer_math: has_defaults || builder.wants_hint(FPFastMathMode::AllowContract),
        }
    }

    pub fn begin_function(&mut self, body: &Body) {
        if self.no_wrap {
            self.may_promise_no_wrap = surely_used(body);
        }
    }
}

const NO_WRAP: [(Flags, Decoration); 2] =
    [(Flags::NO_SIGNED_WRAP, Decoration::NoSignedWrap), (Flags::NO_UNSIGNED_WRAP, Decoration::NoUnsignedWrap)];

const INTEGER_ATTRIBUTES: [(Attribute, FunctionParameterAttribute); 2] =
    [(Attribute::ZeroExt, FunctionParameterAttribute::Zext), (Attribute::SignExt, FunctionParameterAttribute::Sext)];

const POINTER_ATTRIBUTES: [(Attribute, FunctionParameterAttribute); 6] = [
    (Attribute::ByVal, FunctionParameterAttribute::ByVal),
    (Attribute::StructRet, FunctionParameterAttribute::Sret),
    (Attribute::NoAlias, FunctionParameterAttribute::NoAlias),
    (Attribute::NoCapture, FunctionParameterAttribute::NoCapture),
    (Attribute::ReadOnly, FunctionParameterAttribute::NoWrite),
    (Attribute::ReadNone, FunctionParameterAttribute::NoWrite),
];

/// What follows from the IR itself, and so must not be copied from metadata. Some are merged with what is `stated`.
const DERIVED: [Decoration; 6] = [
    Decoration::LinkageAttributes,
    Decoration::Alignment,
    Decoration::Constant,
    Decoration::FuncParamAttr,
    Decoration::FPFastMathMode,
    Decoration::SpecId,
];

/// Hints for FPGAs whose parameters `spirv-val` fails on.
const UNREADABLE: [Decoration; 2] = [Decoration::InitModeALTERA, Decoration::FuseLoopsInFunctionALTERA];

/// SPV_INTEL_global_variable_decorations never left draft, and the extensions that replaced it have other numbers.
fn renumbered(number: u32) -> Decoration {
    match number {
        6147 => Decoration::HostAccessINTEL,
        6149 => Decoration::ImplementInRegisterMapALTERA,
        _ => Decoration(number),
    }
}

impl OpenClEmitter<'_> {
    pub(super) fn note_float_arithmetic(&mut self, inst: Inst, op: BinaryOp, flags: Flags) {
        self.dialect.reach.note_arithmetic(op, flags);
        if flags.intersects(Flags::FAST) {
            let mode = fast_math_mode(flags, self.dialect.hints.finer_math);
            if mode != FPFastMathMode::default() {
                let id = self.result_id(inst);
                self.builder.decorate(id, Decoration::FPFastMathMode, mode);
            }
        }
    }

    pub(super) fn promise_no_wrap(&mut self, inst: Inst, op: BinaryOp, flags: Flags) {
        if self.dialect.hints.may_promise_no_wrap[inst]
            && matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl)
        {
            for (_, decoration) in NO_WRAP.into_iter().filter(|entry| flags.contains(entry.0)) {
                let id = self.result_id(inst);
                self.builder.decorate(id, decoration, ());
            }
        }
    }

    pub(super) fn decorate_function(&mut self, id: Id, function: Global) -> Result<()> {
        let result = self.module.types.signature(self.module.globals[function].value_type).map(|signature| signature.0);
        let attributes = &self.module.attributes_of(function).result;
        if let Some(entry) = INTEGER_ATTRIBUTES.iter().find(|entry| attributes.has(entry.0))
            && result.is_some_and(|result| self.is_extensible(result))
        {
            self.builder.decorate(id, Decoration::FuncParamAttr, entry.1);
        }
        self.describe_global(id, function);
        self.decorate_all(id, self.module.attachment(function, "spirv.Decorations"))
    }

    fn is_extensible(&self, ty: Type) -> bool {
        matches!(ty, Type::BOOL | Type::I8 | Type::I16 | Type::I32)
    }

    /// `lists` is the function's `!spirv.ParameterDecorations`.
    pub(super) fn decorate_param(
        &mut self,
        id: Id,
        function: Global,
        index: usize,
        lists: Option<Metadata>,
    ) -> Result<()> {
        self.decorate_param_properties(id, function, index);
        let data = &self.module.globals[function];
        let Some(ty) = self.module.types.signature(data.value_type).map(|signature| signature.1[index]) else {
            return Ok(());
        };
        let attributes = self.module.attributes_of(function).param(index);
        let is_pointer = self.module.types.is_pointer(ty);
        if !is_pointer && lists.is_none() && !INTEGER_ATTRIBUTES.iter().any(|entry| attributes.has(entry.0)) {
            return Ok(());
        }
        let table: &[_] = match is_pointer {
            true => &POINTER_ATTRIBUTES,
            false if self.is_extensible(ty) => &INTEGER_ATTRIBUTES,
            false => &[],
        };
        let list = lists.and_then(|lists| self.module.metadata.operand(lists, index));
        let mut last = None;
        // A host passes a kernel's `byref` argument by value too.
        if is_pointer && attributes.has(Attribute::ByRef) && data.is_entry_point() {
            last = Some(FunctionParameterAttribute::ByVal);
            self.builder.decorate(id, Decoration::FuncParamAttr, FunctionParameterAttribute::ByVal);
        }
        for &(attribute, given) in table {
            // How an argument is passed is for the IR alone to say.
            let is_stated = list.is_some()
                && given >= FunctionParameterAttribute::NoAlias
                && self.stated(list, Decoration::FuncParamAttr).any(|stated| stated == given.0);
            if (attributes.has(attribute) || is_stated) && last.replace(given) != Some(given) {
                self.builder.decorate(id, Decoration::FuncParamAttr, given);
            }
        }
        let align = attributes.align.or_else(|| self.stated_alignment(Some(list?)));
        if let Some(align) = align.filter(|_| is_pointer) {
            self.builder.decorate(id, Decoration::Alignment, align.bytes() as u32);
        }
        if let Some(bytes) =
            attributes.dereferenceable.and_then(|bytes| u32::try_from(bytes).ok()).filter(|_| is_pointer)
        {
            self.builder.decorate_hint(id, Decoration::MaxByteOffset, bytes);
        }
        self.decorate_all(id, list)
    }

    /// The first parameter, or zero, of each decoration of one kind in a list.
    pub(super) fn stated(&self, list: Option<Metadata>, kind: Decoration) -> impl Iterator<Item = u32> {
        let metadata = &self.module.metadata;
        let number = |node, index| Some(self.module.metadata_number(metadata.operand(node, index)?)? as u32);
        let nodes = list.into_iter().flat_map(|list| metadata.tuple(list)).copied().flatten();
        nodes.filter(move |&node| number(node, 0) == Some(kind.0)).map(move |node| number(node, 1).unwrap_or(0))
    }

    pub(super) fn stated_alignment(&self, list: Option<Metadata>) -> Option<Align> {
        let bytes = self.stated(list, Decoration::Alignment).find(|bytes| bytes.is_power_of_two())?;
        Some(Align::of_offset(bytes.into()))
    }

    pub(super) fn decorate_from_metadata(&mut self, body: &Body, inst: Inst) -> Result<()> {
        let is_original = body.insts[inst].origin == inst;
        match self.known_id(inst).filter(|_| is_original) {
            Some(id) => self.decorate_all(id, body.attachment(self.module, inst, "spirv.Decorations")),
            None => Ok(()),
        }
    }

    fn decorate_all(&mut self, id: Id, list: Option<Metadata>) -> Result<()> {
        if list.is_some() {
            let decorations = self.listed_decorations(list)?;
            self.apply_decorations(id, decorations);
        }
        Ok(())
    }

    /// Encodes a list of `!{i32 DECORATION, PARAMETERS...}`, less those that are unknown or not allowed.
    /// The constants that they name must be defined before a variable that they decorate.
    pub(super) fn listed_decorations(&mut self, list: Option<Metadata>) -> Result<Vec<(Info, Vec<u32>)>> {
        let mut decorations = Vec::new();
        for node in list.map(|list| self.module.metadata.tuple(list).to_vec()).into_iter().flatten().flatten() {
            let operands: Vec<Metadata> = self.module.metadata.tuple(node).iter().copied().flatten().collect();
            let number = operands.first().and_then(|&first| self.module.metadata_number(first));
            let decoration = number
                .map(|number| renumbered(number as u32))
                .filter(|&each| !DERIVED.contains(&each) && !UNREADABLE.contains(&each) && self.builder.allows(each));
            if let Some(info) = decoration.and_then(Decoration::info).filter(|&info| self.is_enabled(info)) {
                let mut words = Vec::new();
                self.encode(info, operands[1..].iter().copied().map(Literal::Node), &mut words)?;
                decorations.push((info, words));
            }
        }
        Ok(decorations)
    }

    pub(super) fn apply_decorations(&mut self, id: Id, decorations: Vec<(Info, Vec<u32>)>) {
        for (info, words) in decorations {
            let decoration = Decoration(info.value());
            match decoration {
                Decoration::UserSemantic => self.builder.decorate_hint(id, decoration, &words[..]),
                _ if !self.dialect.vendors.is_first(id, decoration) => {}
                _ if has_id_parameters(info) => self.builder.decorate_id(id, decoration, &words[..]),
                _ => self.builder.decorate(id, decoration, &words[..]),
            }
        }
    }

    /// Whether a decoration or a mode that metadata asks for is in core SPIR-V, or comes with an enabled extension.
    pub(super) fn is_enabled(&self, info: Info) -> bool {
        let provided = |info: Info| {
            info.version().is_some()
                || info.extensions().iter().any(|each| self.options.extensions.enables(each.name()))
        };
        info.capabilities().is_empty() && provided(info)
            || info.capabilities().iter().filter_map(|each| each.info()).any(provided)
    }
}
