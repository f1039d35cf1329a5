//! Arrays of resources, and the indices that differ between invocations.

use llspv_testkit::job;
use llspv_testkit::render::{Address, Format, Image, Sampler};

use crate::support::*;

const NON_UNIFORM: &str = "StorageBufferArrayNonUniformIndexing";

#[test]
fn an_unbounded_array_and_its_counters_take_an_index_that_is_not_uniform() {
    let source = "RWStructuredBuffer<uint> Lists[] : register(u0);
        [numthreads(4, 1, 1)] void main(uint id : SV_GroupIndex) {
          RWStructuredBuffer<uint> list = Lists[NonUniformResourceIndex(id % 3)];
          list[list.IncrementCounter()] = 10 + id % 3;
        }";
    for module in at_each_level(source) {
        let job = (0..3).fold(job(), |job, _| job.storage(0, &[0; 2]).counter(1, 0));
        let done = job.dispatch(&module, [1; 3]).unwrap();
        assert_eq!(done.read::<u32>(0), [10, 10, 11, 0, 12, 0]);
        assert_eq!(done.read::<u32>(1), [2, 1, 1]);
        assert!(declares(&module, NON_UNIFORM) && declares(&module, "RuntimeDescriptorArray"));
    }
}

#[test]
fn a_uniform_index_needs_no_more_than_dynamic_indexing() {
    let source = "RWStructuredBuffer<uint> Lists[3] : register(u0);
        cbuffer Range : register(b1) { uint first; };
        [numthreads(2, 1, 1)] void main(uint id : SV_GroupIndex) {
          for (uint list = first; list < 3; list++) Lists[list][id] = list;
        }";
    for module in at_each_level(source) {
        let job = (0..3).fold(job().uniform(1, &[1, 0, 0, 0]), |job, _| job.storage(0, &[9; 2]));
        assert_eq!(job.dispatch(&module, [1; 3]).unwrap().read::<u32>(0), [9, 9, 1, 1, 2, 2]);
        assert!(declares(&module, "StorageBufferArrayDynamicIndexing") && !declares(&module, NON_UNIFORM));
    }
}

#[test]
fn a_choice_between_constant_elements_is_not_uniform() {
    let mut shader = Shader::default();
    let [first, second] = ["i32 0", "i32 1"].map(|index| shader.bind_element(&buffer("i32"), 0, 2, index));
    let single = shader.bind(&buffer("i32"), 1);
    let id = shader.thread();
    let [first, second, single] = [first, second, single].map(|handle| shader.address(&handle, &id));
    let [is_first, is_last] = [0, 2].map(|number| shader.value("i1", &format!("icmp eq {id}, {number}")));
    let element = shader.value("ptr addrspace(11)", &format!("select {is_first}, {first}, {second}"));
    let chosen = shader.value("ptr addrspace(11)", &format!("select {is_last}, {single}, {element}"));
    shader.line(&format!("store i32 7, {chosen}"));
    let module = shader.compute(3);
    let done = job().storage(0, &[0; 3]).storage(0, &[0; 3]).storage(1, &[0; 3]).dispatch(&module, [1; 3]).unwrap();
    assert_eq!([done.read::<i32>(0), done.read(1)].concat(), [7, 0, 0, 0, 7, 0, 0, 0, 7]);
    assert!(declares(&module, NON_UNIFORM));
}

#[test]
fn textures_and_samplers_are_chosen_by_each_invocation() {
    let mut shader = Shader::default();
    let id = shader.thread();
    let low = shader.value("i32", &format!("and {id}, 1"));
    let high = shader.value("i32", &format!("lshr {id}, 1"));
    let texture = shader.bind_element(&image("float, 1, 2, 0, 0, 1, 0"), 0, 0, &low);
    let sampler = shader.bind_element(SAMPLER, 1, 2, &high);
    let texel =
        shader.call("float", "samplelevel", &[&texture, &sampler, &floats(&[1.25, 0.5]), "float 0.0", &ints(&[0, 0])]);
    shader.output_at(&texel, &id);
    let module = shader.compute(4);
    let picture = |texels: [f32; 2]| Image::d2(Format::R32F, 2, 1).texels(&texels);
    let job = job().texture(0, picture([1.0, 2.0])).texture(0, picture([3.0, 4.0])).storage(OUT, &[0; 16]);
    let job = job.sampler(1, Sampler::NEAREST).sampler(1, Sampler::NEAREST.address(Address::REPEAT));
    let found = job.dispatch(&module, [1; 3]).unwrap().read::<[f32; 4]>(OUT);
    assert_eq!(found.iter().map(|row| row[0]).collect::<Vec<_>>(), [2.0, 4.0, 1.0, 3.0]);
    assert!(declares(&module, "SampledImageArrayNonUniformIndexing"));
}

#[test]
fn thousands_of_handles_of_one_array_may_meet() {
    let ty = buffer("i32");
    let mut shader = Shader::default();
    let id = shader.thread();
    let mut chosen = shader.bind_element(&ty, 0, 3, "i32 0");
    for step in 1..=5000 {
        let element = shader.bind_element(&ty, 0, 3, &format!("i32 {}", step % 3));
        let is_reached = shader.value("i1", &format!("icmp uge {id}, {step}"));
        chosen = shader.value(&ty, &format!("select {is_reached}, {element}, {chosen}"));
    }
    let address = shader.address(&chosen, &id);
    shader.line(&format!("store i32 7, {address}"));
    assert!(declares(&shader.compute(3), NON_UNIFORM));
}
