//! The SPIR-V reader: whatever it accepts can be searched, printed, rewritten and written back unchanged.

#![no_main]

use std::hint::black_box;

use libfuzzer_sys::fuzz_target;
use llspv_spirv::Module;

fuzz_target!(|input: &[u8]| {
    let module = match Module::from_bytes(input) {
        Ok(module) => module,
        Err(error) => return assert!(!error.to_string().is_empty()),
    };
    assert_eq!(module.to_bytes(), input);
    black_box((module.to_string(), module.version(), module.capabilities().count(), module.extensions().count()));
    for entry_point in module.entry_points() {
        black_box(module.function(entry_point.function).count());
    }
    for (id, name) in module.names().take(4) {
        black_box((module.find(name), module.name(id), module.decorations(id).count()));
    }
    for instruction in module.instructions() {
        module.operands(instruction).into_iter().for_each(|operand| drop(black_box((operand.id(), operand.text()))));
        if let Some(id) = instruction.result() {
            assert_eq!(module.definition(id).map(|definition| definition.words()), Some(instruction.words()));
        }
    }
    let rewritten = module.rewrite(|instruction, out| out.keep_mapped(instruction, |id| id));
    assert_eq!(rewritten.expect("nothing has changed").words(), module.words());
});
