//! Sets and bindings, stated and implicit.

use llspv::{Input, Options};
use llspv_testkit::{hlsl, job, spirv_val};

use crate::support::*;

#[test]
fn a_resource_with_no_binding_takes_the_lowest_that_no_used_one_has() {
    let source = "RWStructuredBuffer<uint> Stated : register(u1);
        RWStructuredBuffer<uint> First;
        RWStructuredBuffer<uint> UnusedAndStated : register(u2);
        RWStructuredBuffer<uint> Unused;
        RWStructuredBuffer<uint> Several[2];
        cbuffer UnusedConstants { uint nothing; };
        cbuffer Constants { uint five; };
        RWStructuredBuffer<uint> Elsewhere : register(space1);
        [[vk::binding(7, 2)]] RWStructuredBuffer<uint> Far;
        [numthreads(1, 1, 1)] void main() {
          uint dead = Unused[0];
          First[0] = 1; Stated[0] = 2; Several[1][0] = 3; Elsewhere[0] = 4; Far[0] = five;
        }";
    for module in at_each_level(source) {
        let slots = [(0, 0), (0, 1), (0, 2), (0, 2), (1, 0), (2, 7)];
        let job = slots.into_iter().fold(job().uniform(3, &[5, 0, 0, 0]), |job, slot| job.storage(slot, &[0]));
        let done = job.dispatch(&module, [1; 3]).unwrap();
        let found = [(0, 0), (0, 1), (0, 2), (1, 0), (2, 7)].map(|slot| done.read::<u32>(slot));
        assert_eq!(found.concat(), [1, 2, 0, 3, 4, 5]);
    }
}

#[test]
fn a_counter_may_state_its_binding_and_then_its_set() {
    let mut shader = Shader::default();
    let items = shader.bind(&buffer("i32"), 0);
    let ty = r#"target("spirv.VulkanBuffer", i32, 12, 1)"#;
    let counter = shader.call(ty, "counterhandlefrombinding", &[&items, "i32 3", "i32 1"]);
    for step in ["i8 1", "i8 1", "i8 -1"] {
        shader.output_call("i32", "updatecounter", &[&counter, step]);
    }
    let done = job().counter((1, 3), 10).storage(OUT, &[0; 12]).dispatch(&shader.compute(1), [1; 3]).unwrap();
    assert_eq!(done.read::<[u32; 4]>(OUT), [[10, 0, 0, 0], [11, 0, 0, 0], [11, 0, 0, 0]]);
    assert_eq!(done.read::<u32>((1, 3)), [11]);
}

#[test]
fn linked_shaders_keep_their_resources_apart() {
    let compiled = |name: &str| {
        let source = format!(
            "RWStructuredBuffer<uint> Out_{name};
            cbuffer Of_{name} : register(b5) {{ uint unused_{name}; float4 other_{name}; uint value_{name}; }};
            [numthreads(1, 1, 1)] void {name}() {{ Out_{name}[0] = value_{name}; }}"
        );
        hlsl(&source, "cs", &["-O3", "-E", name])
    };
    let irs = ["one", "two"].map(compiled);
    let module = llspv::link(&[Input::new("one", &irs[0]), Input::new("two", &irs[1])], &Options::default()).unwrap();
    spirv_val(&module, "vulkan1.3");
    for (entry, expected) in [("one", [8, 0]), ("two", [0, 8])] {
        let job =
            job().entry(entry).storage(0, &[0]).storage(1, &[0]).uniform(5, &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]);
        let done = job.dispatch(&module, [1; 3]).unwrap();
        assert_eq!([done.read::<u32>(0), done.read(1)].concat(), expected);
    }
}
