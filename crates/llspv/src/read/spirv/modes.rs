//! Execution modes and the source language, as the metadata that a front end would write.
//!
//! ```text
//! OpExecutionMode %k LocalSize 8 8 1       =>     !reqd_work_group_size !{i32 8, i32 8, i32 1}
//! OpExecutionMode %k DenormPreserve 32     =>     !spirv.ExecutionMode = !{!{ptr @k, i32 4459, i32 32}}
//! ```

use llspv_spirv::{ExecutionMode as Mode, SourceLanguage};
use rustc_hash::FxHashMap;

use super::binary::Instruction;
use super::constants::blank;
use super::extensions::is_for_shaders;
use super::ids::is_not;
use super::outline::Outline;
use super::symbols::Declared;
use super::{Builtins, ModuleReader, nodes};
use crate::error::{Error, Result};
use crate::ir::{AddressSpace, Global, GlobalData, GlobalKind, Linkage, Metadata, Module, Role, Type, Variable};

/// The modes that are an attachment of their kernel.
const ATTACHED: [(Mode, &str); 9] = [
    (Mode::LocalSize, "reqd_work_group_size"),
    (Mode::LocalSizeId, "reqd_work_group_size"),
    (Mode::LocalSizeHint, "work_group_size_hint"),
    (Mode::LocalSizeHintId, "work_group_size_hint"),
    (Mode::SubgroupSize, "intel_reqd_sub_group_size"),
    (Mode::MaxWorkgroupSizeINTEL, "max_work_group_size"),
    (Mode::MaxWorkDimINTEL, "max_global_work_dim"),
    (Mode::NumSIMDWorkitemsINTEL, "num_simd_work_items"),
    (Mode::SchedulerTargetFmaxMhzINTEL, "scheduler_target_fmax_mhz"),
];

/// In the order of their numbers in `VecTypeHint`.
const HINTED_TYPES: [Type; 7] = [Type::I8, Type::I16, Type::I32, Type::I64, Type::F16, Type::F32, Type::F64];

/// The kernels that run when a program is loaded or released, and LLVM's list of such functions.
const SCHEDULES: [(Mode, &[u8]); 2] =
    [(Mode::Initializer, b"llvm.global_ctors"), (Mode::Finalizer, b"llvm.global_dtors")];

const DEFAULT_PRIORITY: u64 = 65_535;

/// What the modes of a module add up to.
#[derive(Default)]
struct Found {
    listed: Vec<Metadata>,
    forbids_contraction: bool,
    scheduled: [Vec<Global>; SCHEDULES.len()],
}

impl ModuleReader<'_> {
    pub(super) fn execution_modes(&mut self, outline: &Outline<'_>, functions: &[Declared]) -> Result<()> {
        let mut kernels = FxHashMap::<u32, Vec<Global>>::with_capacity_and_hasher(functions.len(), Default::default());
        for &Declared { global, code, entry } in functions {
            let Some(entry) = entry else { continue };
            kernels.entry(entry.id).or_default().push(global);
            if code.id != entry.id {
                kernels.entry(code.id).or_default().push(global);
            }
        }

        let mut found = Found::default();
        for mut instruction in outline.modes.iter().copied() {
            let read = instruction.words().and_then(|[function, mode]| {
                let kernels = kernels.get(&function).ok_or_else(|| is_not(function, "an entry point"))?;
                self.tables.allowance.spend(kernels.len() as u64)?;
                kernels.iter().try_for_each(|&kernel| self.execution_mode(kernel, Mode(mode), instruction, &mut found))
            });
            read.map_err(|error| instruction.place(error))?;
        }

        if !found.listed.is_empty() {
            nodes::add_named(&mut self.module, "spirv.ExecutionMode", &found.listed);
        }
        for ((_, list), functions) in SCHEDULES.into_iter().zip(found.scheduled) {
            self.schedule(list, &functions);
        }
        if let Some(source) = outline.source.filter(|source| SourceLanguage(source[0]) != SourceLanguage::Unknown) {
            let numbers = source.map(|word| self.module.constants.bits(&self.module.types, Type::I32, word.into()));
            self.module.metadata.add_named("spirv.Source", &numbers);
        }
        // A library may be linked with a kernel that forbids it. LLVM's consumers fuse by a rule of their own.
        let is_allowed = !found.forbids_contraction && !outline.controls_contraction && !kernels.is_empty();
        self.tables.may_contract = is_allowed && self.tables.builtins == Builtins::Calls;
        Ok(())
    }

    fn execution_mode(
        &mut self,
        kernel: Global,
        mode: Mode,
        mut rest: Instruction<'_>,
        found: &mut Found,
    ) -> Result<()> {
        let Some(info) = mode.info().filter(|&info| !is_for_shaders(info)) else {
            return Err(Error::unsupported(format!("the execution mode `{mode}` is not supported in a kernel")));
        };
        found.forbids_contraction |= mode == Mode::ContractionOff;
        let module = &mut self.module;
        let ids = &self.tables.ids;

        if let Some(index) = SCHEDULES.iter().position(|row| row.0 == mode)
            && self.tables.builtins == Builtins::Calls
        {
            found.scheduled[index].push(kernel);
            return Ok(());
        }
        let operands = match mode {
            Mode::VecTypeHint => return attach_vector_hint(module, kernel, rest.word()?),
            Mode::FPFastMathDefault => {
                let [ty, flags] = rest.words()?;
                let flags = ids.word(module, flags, "`FPFastMathDefault`")?;
                let example = blank(module, ids.ty(ty)?, llspv_spirv::Op::PoisonKHR)?;
                vec![nodes::constant(module, example), nodes::word(module, flags)]
            }
            _ => nodes::parameters(module, ids, info, rest)?,
        };
        match ATTACHED.iter().find(|row| row.0 == mode) {
            Some((_, name)) if module.attachment(kernel, name).is_some() => {}
            Some((_, name)) => nodes::attach_tuple(module, kernel, name, &operands),
            None => {
                let address = module.address_of(kernel);
                let head = [nodes::constant(module, address), nodes::word(module, mode.0)];
                found.listed.push(nodes::tuple(module, &[&head, &operands[..]].concat()));
            }
        }
        Ok(())
    }

    /// Makes constructors or destructors of kernels, so that every target runs them. A module that has kept LLVM's list
    /// names them there already.
    fn schedule(&mut self, list: &[u8], functions: &[Global]) {
        if functions.is_empty() {
            return;
        }
        let module = &mut self.module;
        let entry_type = module.types.structure(&[Type::I32, Type::PTR, Type::PTR], false);
        let priority = module.constants.bits(&module.types, Type::I32, DEFAULT_PRIORITY);
        let null = module.constants.zero(&module.types, Type::PTR);
        let mut entries = Vec::new();
        for &function in functions {
            let data = &mut module.globals[function];
            data.linkage = Linkage::Internal;
            // The front makes a kernel that may have this very name.
            data.name = Box::default();
            if let GlobalKind::Function(function) = &mut data.kind {
                function.role = Role::Callee;
            }
            let address = module.address_of(function);
            entries.push(module.constants.aggregate(&module.types, entry_type, &[priority, address, null]));
        }
        if !self.tables.linked.contains_key(list) {
            let ty = module.types.array(entry_type, entries.len() as u64);
            let initializer = Some(module.constants.aggregate(&module.types, ty, &entries));
            let kind = GlobalKind::Variable(Variable { initializer, ..Variable::default() });
            self.add_linked(GlobalData {
                linkage: Linkage::Appending,
                ..GlobalData::new(list, AddressSpace::GLOBAL, ty, kind)
            });
        }
    }
}

/// The low half of `hint` is the type of a lane, and the high half their number.
fn attach_vector_hint(module: &mut Module, kernel: Global, hint: u32) -> Result<()> {
    const NAME: &str = "vec_type_hint";
    let ty = match (HINTED_TYPES.get((hint & 0xffff) as usize), hint >> 16) {
        _ if module.attachment(kernel, NAME).is_some() => return Ok(()),
        (Some(&lane), 0 | 1) => lane,
        (Some(&lane), len @ (2 | 3 | 4 | 8 | 16)) => module.types.vector(lane, len),
        _ => return Err(Error::invalid("a `VecTypeHint` names no type")),
    };
    let example = module.constants.undef(&module.types, ty);
    let is_signed = module.types.int_bits(ty).is_some();
    let operands = [nodes::constant(module, example), nodes::word(module, is_signed.into())];
    nodes::attach_tuple(module, kernel, NAME, &operands);
    Ok(())
}
