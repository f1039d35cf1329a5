//! The named metadata by which LLVM's tools know a module as SPIR, and of which version of OpenCL C.

use llspv_spirv::{AddressingModel, ExecutionMode, MemoryModel, SourceLanguage};

use crate::ir::{AddressSpace, Const, List, Metadata, Module, Type};
use crate::options::BuiltinNames;

pub fn describe(module: &mut Module, builtins: BuiltinNames) {
    let is_wide = module.types.layout().pointer_bits(AddressSpace::GLOBAL) == 64;
    let addressing = if is_wide { AddressingModel::Physical64 } else { AddressingModel::Physical32 };
    set(module, "spirv.MemoryModel", [addressing.0, MemoryModel::OpenCL.0]);

    let source = module.metadata.named("spirv.Source").next();
    let stated = source.filter(|&source| number(module, source, 0) == Some(SourceLanguage::OpenCL_C.0));
    let stated = stated.and_then(|source| number(module, source, 1)).filter(|&version| version != 0);
    let version = match builtins {
        BuiltinNames::OpenCl1_2 => stated.or(Some(102_000)),
        BuiltinNames::OpenCl2_0 => stated.or(Some(200_000)),
        BuiltinNames::Spirv => stated,
    };
    if let Some(version) = version {
        // llvm-spirv takes a call for a builtin of OpenCL C only in a module that says it is in that language.
        set(module, "spirv.Source", [SourceLanguage::OpenCL_C.0, version]);
        set(module, "opencl.ocl.version", [version / 100_000, version / 1000 % 100]);
        set(module, "opencl.spir.version", if version < 200_000 { [1, 2] } else { [2, 0] });
    }

    let forbids_fusing = |mode| number(module, mode, 1) == Some(ExecutionMode::ContractionOff.0);
    if !module.metadata.named("spirv.ExecutionMode").any(forbids_fusing) {
        let name = module.metadata.names.intern(b"opencl.enable.FP_CONTRACT");
        module.metadata.named.push((name, List::EMPTY));
    }
}

fn number(module: &Module, tuple: Metadata, position: usize) -> Option<u32> {
    module.metadata_number(module.metadata.operand(tuple, position)?)?.try_into().ok()
}

/// Makes `!name` one pair of numbers.
fn set(module: &mut Module, name: &str, numbers: [u32; 2]) {
    let constants: [Const; 2] = numbers.map(|number| module.context().int(Type::I32, number.into()));
    let interned = module.metadata.names.intern(name.as_bytes());
    module.metadata.named.retain(|entry| entry.0 != interned);
    module.metadata.add_named(name, &constants);
}
