//! Whatever types a call to an intrinsic has, the outcome is a valid module or a refusal.

mod operations;

use super::{Watch, run};
use crate::error::{ErrorKind, Result};
use crate::front;
use crate::legalize::sample_calls;
use crate::options::Options;
use crate::read::{Input, ReadOptions};

fn compile(functions: &str, options: &Options) -> Result<Vec<u32>> {
    let text = format!("target triple = \"spir64\"\n{functions}");
    let input = Input::new(text.as_bytes())?;
    let mut program = front::open(&input, ReadOptions { debug_info: true })?;
    program.load_all()?;
    run(&mut program, options, &mut Watch::default())?.into_words()
}

#[test]
fn any_call_to_an_intrinsic_is_expanded_to_valid_code_or_refused() {
    let mut accepted = Vec::new();
    for function in sample_calls() {
        match compile(&function, &Options::default()) {
            Ok(_) => accepted.push(function),
            Err(error) => assert_ne!(error.kind(), ErrorKind::Internal, "{error} in\n{function}"),
        }
    }
    assert!(accepted.len() > 3000, "only {} calls were accepted", accepted.len());
    llspv_testkit::spirv_val(&compile(&accepted.concat(), &Options::default()).unwrap(), "spv1.6");
}
