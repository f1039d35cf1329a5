//! Entry points: their execution modes, and what hosts can ask about their arguments.

use llspv_spirv::{
    Decoration, ExecutionMode, ExecutionModel, FPFastMathMode, FunctionParameterAttribute, Id, Op as Opcode,
};

use super::OpenClEmitter;
use crate::emit::vendors::matrix_needs_size;
use crate::emit::{Literal, entry_point_name, name_if_any, printable, symbol};
use crate::error::{Error, Result};
use crate::ir::{Attribute, Body, Global, Metadata, Type};

/// Attachments that are an execution mode: the name, the mode, and how many numbers it has. Missing ones are 1.
const MODES: [(&str, ExecutionMode, usize); 7] = [
    ("reqd_work_group_size", ExecutionMode::LocalSize, 3),
    ("work_group_size_hint", ExecutionMode::LocalSizeHint, 3),
    ("intel_reqd_sub_group_size", ExecutionMode::SubgroupSize, 1),
    ("max_work_group_size", ExecutionMode::MaxWorkgroupSizeINTEL, 3),
    ("max_global_work_dim", ExecutionMode::MaxWorkDimINTEL, 1),
    ("num_simd_work_items", ExecutionMode::NumSIMDWorkitemsINTEL, 1),
    ("scheduler_target_fmax_mhz", ExecutionMode::SchedulerTargetFmaxMhzINTEL, 1),
];

/// In the order of their numbers in `VecTypeHint`.
const HINTED_TYPES: [Type; 7] = [Type::I8, Type::I16, Type::I32, Type::I64, Type::F16, Type::F32, Type::F64];

/// An execution mode and its encoded parameters.
pub type Mode = (ExecutionMode, Vec<u32>);

impl OpenClEmitter<'_> {
    pub(super) fn entry_point(&mut self, id: Id, body: &Body) -> Result<()> {
        let kernel = body.function;
        let name = entry_point_name(&self.module.globals[kernel])?;
        self.builder.entry_point(ExecutionModel::Kernel, id, name);
        name_if_any(&mut self.builder, id, name);
        let mut modes = self.listed_modes(kernel)?;
        modes.extend(MODES.iter().filter_map(|&(name, mode, count)| self.attached_mode(kernel, name, mode, count)));
        modes.extend(self.vector_hint(kernel));
        modes.extend(self.vendor_modes(kernel));
        if !modes.iter().any(|mode| matches!(mode.0, ExecutionMode::LocalSize | ExecutionMode::LocalSizeId)) {
            self.dialect.kernel_of_any_size.get_or_insert(kernel);
        }
        self.execution_modes(id, modes)?;
        self.describe_arguments(body)
    }

    /// Needs: all functions are written.
    pub(super) fn check_work_group_matrices(&self) -> Result<()> {
        match self.dialect.kernel_of_any_size {
            Some(kernel) if self.dialect.has_work_group_matrix => Err(matrix_needs_size().in_global(kernel)),
            _ => Ok(()),
        }
    }

    fn execution_modes(&mut self, id: Id, mut modes: Vec<Mode>) -> Result<()> {
        // This mode takes the place of two older ones, and may not stand beside them.
        if modes.iter().any(|mode| mode.0 == ExecutionMode::FPFastMathDefault) {
            modes.retain(|mode| {
                !matches!(mode.0, ExecutionMode::ContractionOff | ExecutionMode::SignedZeroInfNanPreserve)
            });
        }
        let mut written = rustc_hash::FxHashSet::default();
        for (mode, words) in modes {
            let Some(info) = mode.info().filter(|&info| self.is_enabled(info)) else { continue };
            if mode == ExecutionMode::LocalSize && words.contains(&0) {
                return Err(Error::invalid("a kernel requires a work-group size of zero"));
            }
            // A mode may come once, or once for each width or type of float.
            let per_float =
                info.name().contains("Denorm") || info.name().contains("Mode") || info.name().contains("Preserve");
            let key = words.first().copied().filter(|_| per_float || mode == ExecutionMode::FPFastMathDefault);
            if mode == ExecutionMode::ContractionOff || mode == ExecutionMode::FPFastMathDefault {
                self.dialect.reach.note_stated_mode();
            }
            if written.insert((mode, key)) {
                let opcode = if has_id_parameters(info) { Opcode::ExecutionModeId } else { Opcode::ExecutionMode };
                self.builder.effect(opcode, (id, mode, &words[..]));
            }
        }
        Ok(())
    }

    /// From `!spirv.ExecutionMode = !{!{ptr @kernel, i32 MODE, PARAMETERS...}, ...}`.
    fn listed_modes(&mut self, kernel: Global) -> Result<Vec<Mode>> {
        let mut modes = Vec::new();
        for node in self.dialect.functions.listed_modes(self.module, kernel) {
            let operands: Vec<Metadata> = self.module.metadata.tuple(node).iter().skip(1).copied().flatten().collect();
            let mode = operands.first().and_then(|&mode| self.module.metadata_number(mode));
            let Some(info) = mode.and_then(|mode| ExecutionMode(mode as u32).info()) else {
                return Err(Error::unsupported("`spirv.ExecutionMode` names a mode that SPIR-V does not have"));
            };
            if !self.is_enabled(info) {
                continue;
            }
            let mode = ExecutionMode(info.value());
            let mut words = Vec::new();
            let mut parameters = &operands[1..];
            // The float type is given by a value of it.
            if let (ExecutionMode::FPFastMathDefault, [value, flags]) = (mode, parameters)
                && let Some((value, flags)) =
                    self.module.metadata.constant(*value).zip(self.module.metadata_number(*flags))
            {
                check_default_fast_math(FPFastMathMode(flags as u32))?;
                words = vec![
                    self.ty(self.module.constants.ty(value))?.word(),
                    self.builder.constant_u32(flags as u32).word(),
                ];
                parameters = &[];
            }
            if words.is_empty() {
                self.encode(info, parameters.iter().copied().map(Literal::Node), &mut words)?;
            }
            modes.push((mode, words));
        }
        Ok(modes)
    }

    fn attached_mode(&self, kernel: Global, name: &str, mode: ExecutionMode, count: usize) -> Option<Mode> {
        let node = self.kernel_metadata(kernel, name)?;
        let number = |index: usize| self.module.metadata_number(node.get(index).copied()??);
        // A subgroup size may be a name, or -1 for the device's own. The runtime chooses then.
        if mode == ExecutionMode::SubgroupSize && number(0).is_none_or(|size| size as i32 <= 0) {
            return None;
        }
        Some((mode, (0..count).map(|index| number(index).unwrap_or(1) as u32).collect()))
    }

    fn vector_hint(&self, kernel: Global) -> Option<Mode> {
        let value = self.module.metadata.constant((*self.kernel_metadata(kernel, "vec_type_hint")?.first()?)?)?;
        let types = &self.module.types;
        let ty = self.module.constants.ty(value);
        let scalar = HINTED_TYPES.iter().position(|&each| each == types.scalar(ty))? as u32;
        Some((ExecutionMode::VecTypeHint, vec![types.lanes(ty).unwrap_or(0) << 16 | scalar]))
    }

    fn kernel_metadata(&self, kernel: Global, name: &str) -> Option<&[Option<Metadata>]> {
        Some(self.module.metadata.tuple(self.module.attachment(kernel, name)?))
    }

    fn argument_strings(&self, kernel: Global, name: &str) -> Option<Vec<&[u8]>> {
        let strings = self.kernel_metadata(kernel, name)?.iter();
        Some(strings.map(|node| node.and_then(|node| self.module.metadata.string(node)).unwrap_or_default()).collect())
    }

    fn describe_arguments(&mut self, body: &Body) -> Result<()> {
        let kernel = body.function;
        let qualifiers = self.module.attachment(kernel, "kernel_arg_type_qual");
        for (index, &param) in body.params.iter().enumerate() {
            if !self.module.types.is_pointer(body.insts[param].ty) {
                continue;
            }
            let metadata = &self.module.metadata;
            let Some(list) = qualifiers.and_then(|all| metadata.string(metadata.operand(all, index)?)) else {
                continue;
            };
            let has = |word: &[u8]| list.split(|&byte| byte == b' ').any(|each| each == word);
            let (volatile, restrict) = (has(b"volatile"), has(b"restrict"));
            let id = self.result_id(param);
            if volatile && self.dialect.vendors.is_first(id, Decoration::Volatile) {
                self.builder.decorate(id, Decoration::Volatile, ());
            }
            if restrict && !self.module.attributes_of(kernel).param(index).has(Attribute::NoAlias) {
                self.builder.decorate(id, Decoration::FuncParamAttr, FunctionParameterAttribute::NoAlias);
            }
        }
        // SPIR-V's types have neither signs nor typedefs. Runtimes answer `clGetKernelArgInfo` from these strings.
        if self.options.keep_argument_types || self.module.attachment(kernel, "kernel_arg_name").is_some() {
            for name in ["kernel_arg_type", "kernel_arg_type_qual"] {
                let Some(strings) = self.argument_strings(kernel, name) else { continue };
                let mut record = [name.as_bytes(), b".", symbol(&self.module.globals[kernel])?, b"."].concat();
                strings.iter().for_each(|string| record.extend(string.iter().chain(b",")));
                if printable(&record) == record {
                    self.builder.string(record);
                }
            }
        }
        Ok(())
    }
}

pub fn has_id_parameters(info: llspv_spirv::grammar::Info) -> bool {
    info.operands().iter().any(|operand| operand.kind.category() == llspv_spirv::grammar::Category::Id)
}

fn check_default_fast_math(mode: FPFastMathMode) -> Result<()> {
    use FPFastMathMode as M;
    let has = |flags: M| mode.0 & flags.0 == flags.0;
    if has(M::Fast) || has(M::AllowTransform) && !has(M::AllowContract | M::AllowReassoc) {
        let rule = "cannot have `Fast`, nor `AllowTransform` without `AllowContract` and `AllowReassoc`";
        return Err(Error::invalid(format!("the mode `FPFastMathDefault` {rule}")));
    }
    Ok(())
}
