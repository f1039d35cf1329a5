//! What only the Vulkan target must work for: pointers with no addresses, and an interface made of descriptors.

mod interface;
mod pointers;
mod refusals;

use llspv::{Feature, Pointers};
use llspv_testkit::clang;
use llspv_testkit::run::Program;

use crate::harness::{on_lavapipe, vulkan};

/// Runs `check` on OpenCL C 2.0 in each way that takes its own path through the lowering of memory.
#[track_caller]
fn in_every_way(source: &str, mut check: impl FnMut(&Program)) {
    let mut words_only = vulkan(Pointers::Logical);
    words_only.without.extend([Feature::Storage8, Feature::Storage16]);
    let ways = [
        ("-O2", "--target=spir64", vulkan(Pointers::Logical)),
        ("-O0", "--target=spir", words_only),
        ("-O0", "--target=spir64", vulkan(Pointers::Physical)),
    ];
    for (level, triple, options) in ways {
        println!("at {level} for {triple}");
        check(&on_lavapipe(&clang(source, &["-cl-std=CL2.0", level, triple]), &options));
    }
}
