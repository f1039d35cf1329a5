//! Khronos's tools, and the scaffolding of a module.

use llspv_spirv::*;
use llspv_testkit::{spirv_as, try_spirv_val};

/// What `spirv-val` says of a module, by the rules of the module's own version.
pub fn validate(module: &Module) -> Result<(), String> {
    try_spirv_val(module.words(), &format!("spv{}", module.version()))
}

/// The module that `spirv-as` makes of `text`.
pub fn assemble(text: &str) -> Module {
    Module::from_words(spirv_as(text, "spv1.6")).unwrap()
}

/// Checks that `spirv-as` makes the same instructions of a module's assembly, whatever numbers it gives the ids.
pub fn assert_reassembles(module: &Module) {
    let again = assemble(&module.to_string());
    let results = |module: &Module| module.instructions().filter_map(Instruction::result).collect::<Vec<_>>();
    let original: std::collections::HashMap<Id, Id> = results(&again).into_iter().zip(results(module)).collect();
    let renumbered = again.instructions().map(|instruction| {
        let mut operands = instruction.operands().to_vec();
        for operand in again.operands(instruction) {
            operands[operand.index] = operand.id().map_or(operand.words[0], |id| original[&id].word());
        }
        (instruction.op(), instruction.result_type().map(|id| original[&id]), operands)
    });
    assert_eq!(again.instructions().count(), module.instructions().count());
    for (found, expected) in renumbered.zip(module.instructions()) {
        assert_eq!(found, (expected.op(), expected.result_type(), expected.operands().to_vec()));
    }
}

pub fn kernel_builder(target: Target) -> Builder {
    Builder::new(target, AddressingModel::Physical64, MemoryModel::OpenCL)
}

pub fn shader_builder(target: Target) -> Builder {
    Builder::new(target, AddressingModel::Logical, MemoryModel::GLSL450)
}

/// Adds a function with no parameters and no result. `body` starts in its first block, and ends in its last.
pub fn function(b: &mut Builder, body: impl FnOnce(&mut Builder)) -> Id {
    let (id, void) = (b.id(), b.type_void());
    let signature = b.type_function(void, &[]);
    b.function(id, void, FunctionControl::None, signature);
    b.block();
    body(b);
    b.r#return();
    b.function_end();
    id
}

/// Finishes a module, and reads it back.
pub fn finish(b: Builder) -> Module {
    Module::from_words(b.finish().unwrap()).unwrap()
}

/// Finishes a module, and checks it with `spirv-val`.
pub fn finish_valid(b: Builder) -> Module {
    let module = finish(b);
    validate(&module).unwrap_or_else(|complaint| panic!("{complaint}\n{module}"));
    module
}

/// Loads a built-in that is one integer, and gives its variable.
pub fn built_in_scalar(b: &mut Builder, built_in: BuiltIn) -> Id {
    let uint = b.type_int(32, false);
    let variable = b.built_in(built_in, uint);
    b.load(uint, variable, ());
    variable
}

/// Adds an entry point of the module's flavour around `body`.
pub fn entry_point(b: &mut Builder, name: &str, body: impl FnOnce(&mut Builder)) -> Id {
    let id = function(b, body);
    if b.is_free(Capability::Kernel) {
        b.entry_point(ExecutionModel::Kernel, id, name);
    } else {
        b.entry_point(ExecutionModel::GLCompute, id, name);
        b.local_size(id, [1, 1, 1]);
    }
    id
}

/// The version, capabilities and extensions of a module, without the `Addresses`, `Kernel` or `Shader` that all have.
pub fn declarations(module: &Module) -> String {
    let common = [Capability::Addresses, Capability::Kernel, Capability::Shader];
    let capabilities = module.capabilities().filter(|found| !common.contains(found)).map(|found| found.to_string());
    let extensions = module.extensions().map(|name| String::from_utf8(name).unwrap());
    [module.version().to_string()].into_iter().chain(capabilities).chain(extensions).collect::<Vec<_>>().join(" ")
}

/// What a valid module declares whose one entry point is `body`.
pub fn declarations_for(mut b: Builder, body: impl FnOnce(&mut Builder)) -> String {
    entry_point(&mut b, "main", body);
    declarations(&finish_valid(b))
}
