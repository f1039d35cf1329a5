//! Intrinsics, atomics and control flow that SPIR-V lacks. The expansions run on seeded random inputs against a model.

mod atomics;
mod control;
mod drivers;
mod floats;
mod integers;
mod memory;
mod undefined;
mod vectors;

use std::fmt::Display;

use num_bigint::BigInt;

use crate::types::model::{Kernel, Shape, Value};

/// The model of an operation on two lanes.
type Binary<'a> = &'a dyn Fn(u64, u64) -> u64;

/// A call to an intrinsic, which needs neither a declaration nor the types in its name.
fn call(result: impl Display, name: &str, args: &[&dyn Display]) -> String {
    let args: Vec<String> = args.iter().map(|arg| arg.to_string()).collect();
    format!("call {result} @llvm.{name}({})", args.join(", "))
}

/// A lane of at most 64 bits.
fn lane(value: &Value, item: usize, at: usize) -> u64 {
    u64::try_from(&value.items[item][at]).unwrap()
}

/// Checks a result of any width. The bits that pad it to whole bytes are not defined in memory.
fn check<N: Into<BigInt>>(kernel: &mut Kernel, shape: Shape, instruction: String, lane: impl FnMut(usize, usize) -> N) {
    let value = kernel.define(shape, &instruction, lane);
    let bytes = shape.with_bits((shape.bits + 1).next_multiple_of(8));
    kernel.check(bytes, format_args!("zext {value} to {bytes} ; {instruction}"), |item, at| {
        value.items[item][at].clone()
    });
}
