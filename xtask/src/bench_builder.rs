//! Times `llspv-spirv`'s builder beside `rspirv`'s. Both write the same words, which is checked.

use std::time::{Duration, Instant};

use crate::Result;

const FUNCTIONS: u32 = 1_000;
/// Each step is a load, an addition, a multiplication and a store.
const STEPS_PER_FUNCTION: u32 = 250;
/// Each comes with the constant that is its length.
const ARRAY_TYPES: u32 = 5_000;
const RUNS: usize = 15;
/// The least lead over `rspirv` that passes.
const REQUIRED_RATIO: f64 = 10.0;

type Workload = fn() -> Result<Vec<u32>>;

pub fn run() -> Result<()> {
    let workloads: [(&str, [Workload; 2]); 2] = [
        ("1,000,000 instructions", [ours::instructions, theirs::instructions]),
        ("10,000 types and constants", [ours::types, theirs::types]),
    ];
    println!("{:28}{:>14}{:>14}{:>8}", format!("median of {RUNS} runs"), "llspv-spirv", "rspirv", "ratio");
    let mut lowest_ratio = f64::INFINITY;
    for (name, [ours, theirs]) in workloads {
        // The headers differ in the word that names the generator.
        if ours()?[3..] != theirs()?[3..] {
            return Err(format!("the builders wrote different modules for {name}").into());
        }
        let (ours, theirs) = (median_time(ours)?, median_time(theirs)?);
        let ratio = theirs.div_duration_f64(ours);
        println!("{name:28}{ours:>14.2?}{theirs:>14.2?}{ratio:>8.1}");
        lowest_ratio = lowest_ratio.min(ratio);
    }
    if lowest_ratio < REQUIRED_RATIO { Err(format!("a ratio is below {REQUIRED_RATIO}").into()) } else { Ok(()) }
}

/// The time from nothing to the module's words, with everything else freed.
fn median_time(workload: Workload) -> Result<Duration> {
    let mut times = Vec::new();
    for _ in 0..RUNS {
        let start = Instant::now();
        let _words = std::hint::black_box(workload()?);
        times.push(start.elapsed());
    }
    times.sort();
    Ok(times[RUNS / 2])
}

mod ours {
    use llspv_spirv::{AddressingModel, Builder, FunctionControl, MemoryAccess, MemoryModel, StorageClass, Target};

    use super::{ARRAY_TYPES, FUNCTIONS, Result, STEPS_PER_FUNCTION};

    fn start() -> Builder {
        Builder::new(Target::new(), AddressingModel::Physical64, MemoryModel::OpenCL)
    }

    pub fn instructions() -> Result<Vec<u32>> {
        let mut b = start();
        let (void, uint) = (b.type_void(), b.type_int(32, false));
        let pointer = b.type_pointer(StorageClass::CrossWorkgroup, uint);
        let signature = b.type_function(void, &[pointer, uint]);
        for _ in 0..FUNCTIONS {
            let function = b.id();
            b.function(function, void, FunctionControl::None, signature);
            let (address, mut value) = (b.function_parameter(pointer), b.function_parameter(uint));
            b.block();
            for _ in 0..STEPS_PER_FUNCTION {
                let loaded = b.load(uint, address, (MemoryAccess::Aligned, 4));
                let sum = b.i_add(uint, loaded, value);
                value = b.i_mul(uint, sum, loaded);
                b.store(address, value, ());
            }
            b.r#return();
            b.function_end();
        }
        Ok(b.finish()?)
    }

    pub fn types() -> Result<Vec<u32>> {
        let mut b = start();
        let uint = b.type_int(32, false);
        for length in 1..=ARRAY_TYPES {
            let length = b.constant(uint, length.into());
            b.type_array(uint, length);
        }
        Ok(b.finish()?)
    }
}

mod theirs {
    use rspirv::binary::Assemble;
    use rspirv::dr::{Builder, Operand};
    use rspirv::spirv::{AddressingModel, Capability, FunctionControl, MemoryAccess, MemoryModel, StorageClass};

    use super::{ARRAY_TYPES, FUNCTIONS, Result, STEPS_PER_FUNCTION};

    fn start() -> Builder {
        let mut b = Builder::new();
        for capability in [Capability::Addresses, Capability::Linkage, Capability::Kernel] {
            b.capability(capability);
        }
        b.memory_model(AddressingModel::Physical64, MemoryModel::OpenCL);
        b
    }

    pub fn instructions() -> Result<Vec<u32>> {
        let mut b = start();
        let (void, uint) = (b.type_void(), b.type_int(32, 0));
        let pointer = b.type_pointer(None, StorageClass::CrossWorkgroup, uint);
        let signature = b.type_function(void, [pointer, uint]);
        for _ in 0..FUNCTIONS {
            b.begin_function(void, None, FunctionControl::NONE, signature)?;
            let (address, mut value) = (b.function_parameter(pointer)?, b.function_parameter(uint)?);
            b.begin_block(None)?;
            for _ in 0..STEPS_PER_FUNCTION {
                let loaded = b.load(uint, None, address, Some(MemoryAccess::ALIGNED), [Operand::LiteralBit32(4)])?;
                let sum = b.i_add(uint, None, loaded, value)?;
                value = b.i_mul(uint, None, sum, loaded)?;
                b.store(address, value, None, [])?;
            }
            b.ret()?;
            b.end_function()?;
        }
        Ok(b.module().assemble())
    }

    pub fn types() -> Result<Vec<u32>> {
        let mut b = start();
        let uint = b.type_int(32, 0);
        for length in 1..=ARRAY_TYPES {
            let length = b.constant_bit32(uint, length);
            b.type_array(uint, length);
        }
        Ok(b.module().assemble())
    }
}
