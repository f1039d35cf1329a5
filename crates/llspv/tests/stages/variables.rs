//! Static, `groupshared` and specialized values, and modules of several files or entry points.

use llspv::{Input, Options};
use llspv_testkit::render::{Format, Image, Job};
use llspv_testkit::{hlsl, job, spirv_val_scalar_layout};

use crate::{LEVELS, PUT, assembly, check_compute, compile, compile_with, shader};

const OUT: &str = "[[vk::binding(0)]] RWStructuredBuffer<uint> Out;";

#[test]
fn each_thread_has_its_own_static_variables() {
    let source = "
        static const uint primes[5] = {2, 3, 5, 7, 11};
        static uint first = In[0], history[3] = {1, 2, 3};
        struct Counter { uint count; uint next() { return ++count; } };
        static Counter counter = {10};
        [noinline] uint calls() { static uint seen = In[1]; return ++seen; }
        [numthreads(2, 1, 1)] void main(uint id : SV_GroupIndex) {
          history[id] += primes[In[id]];
          counter.next();
          calls();
          Out[id] = first + history[0] * 10 + history[1] * 100;
          Out[2 + id] = counter.next() + calls() * 100;
        }";
    check_compute(source, &[4, 2], &[324, 714, 412, 412]);
}

#[test]
fn a_group_shares_its_variables() {
    let source = "
        groupshared uint cells[2][4];
        [numthreads(4, 2, 1)] void main(uint3 id : SV_GroupThreadID) {
          cells[id.y][id.x] = In[id.x] << id.y;
          GroupMemoryBarrierWithGroupSync();
          if (id.x == 0) for (uint i = 0; i < 4; i++) Out[id.y] += cells[1 - id.y][i];
        }";
    check_compute(source, &[1, 2, 3, 4], &[20, 10]);
}

#[test]
fn the_host_sets_specialization_constants() {
    let source = format!(
        "{OUT}
        [[vk::constant_id(0)]] const uint count = 3;
        [[vk::constant_id(1)]] const bool doubles = false;
        [[vk::constant_id(9)]] const float scale = -1.5;
        [numthreads(1, 1, 1)] void main() {{ Out[0] = count; Out[1] = doubles; Out[2] = scale * scale * 4; }}"
    );
    for level in LEVELS {
        let words = compile(hlsl(&source, "cs", &[level]));
        let run = |job: Job<'_>| job.storage(0, &[9u32; 3]).dispatch(&words, [1; 3]).unwrap();
        assert_eq!(run(job()).read::<u32>(0), [3, 0, 9]);
        assert_eq!(run(job().constant(0, 8u32).constant(1, 1u32).constant(9, 2f32)).read::<u32>(0), [8, 1, 16]);
    }
}

#[test]
fn a_library_has_several_entry_points() {
    let source = format!(
        r#"{OUT}
        static uint base = 10;
        [noinline] void add(uint at) {{ Out[at] = base++; }}
        [shader("compute")] [numthreads(1, 1, 1)] void one() {{ add(0); add(1); }}
        [shader("compute")] [numthreads(2, 1, 1)] void two(uint id : SV_GroupIndex) {{ add(id); }}
        [shader("pixel")] float4 paint() : SV_Target {{ add(WaveGetLaneIndex()); return 1; }}
        [shader("compute")] [numthreads(2, 1, 1)] void lanes() {{ add(WaveGetLaneIndex()); }}"#
    );
    for level in LEVELS {
        let ir = hlsl(&source, "lib", &[level]);
        let words = compile(&ir);
        let run = |entry| job().storage(0, &[0u32; 2]).entry(entry).dispatch(&words, [1; 3]).unwrap().read::<u32>(0);
        assert_eq!([run("one"), run("two")], [[10, 11], [10, 10]]);
        assert_eq!(assembly(&compile_with(&ir, &["--kernel=two"], "vulkan1.3")).matches("OpEntryPoint").count(), 1);
    }
}

#[test]
fn a_linked_library_initializes_its_variables() {
    let library = "[[vk::binding(1)]] StructuredBuffer<uint> In; static uint start = In[0];
                   export uint next() { return start++; }";
    let main = format!("{OUT} export uint next(); [numthreads(1, 1, 1)] void main() {{ next(); Out[0] = next(); }}");
    for level in LEVELS {
        let [main, library] = [hlsl(&main, "cs", &[level]), hlsl(library, "lib", &[level])];
        let words =
            llspv::link(&[Input::new("main", &main), Input::new("library", &library)], &Options::default()).unwrap();
        spirv_val_scalar_layout(&words, "vulkan1.3");
        let done = job().storage(0, &[0u32]).storage(1, &[41u32]).dispatch(&words, [1; 3]).unwrap();
        assert_eq!(done.read::<u32>(0), [42]);
    }
}

#[test]
fn linked_stages_keep_their_own_declarations() {
    let vertex = "cbuffer Scene : register(b0) { float4 shift; float tint; };
        struct Out { float4 position : SV_Position; float shade : SHADE; };
        Out place(float4 corner : CORNER) { Out o = { corner + shift, tint }; return o; }";
    let pixel = "cbuffer Scene : register(b1) { float tint; };
        float4 paint(float4 position : SV_Position, float shade : SHADE) : SV_Target {
          return float4(position.x, shade, tint, 0);
        }";
    for level in LEVELS {
        let [vertex, pixel] = [hlsl(vertex, "vs", &[level, "-Eplace"]), hlsl(pixel, "ps", &[level, "-Epaint"])];
        let inputs = [Input::new("vertex", &vertex), Input::new("pixel", &pixel)];
        let words = llspv::link(&inputs, &Options::default()).unwrap();
        spirv_val_scalar_layout(&words, "vulkan1.3");
        let corners = [[0f32, 0.0, 0.0, 1.0], [4.0, 0.0, 0.0, 1.0], [0.0, 4.0, 0.0, 1.0]];
        let scene = job().uniform(0, &[-1f32, -1.0, 0.0, 0.0, 5.0, 0.0, 0.0, 0.0]).uniform(1, &[7f32; 4]);
        let target = scene.attribute(0, Format::RGBA32F, &corners).target(Image::d2(Format::RGBA32F, 1, 1));
        assert_eq!(target.draw(&words, &words, 3).unwrap().target::<[f32; 4]>(0), [[0.5, 5.0, 7.0, 0.0]]);
    }
}

#[test]
fn an_inline_type_is_copied_whole() {
    let array = r#"target("spirv.Type", i32, target("spirv.IntegralConstant", i32, 3), 28, 12, 4)"#;
    let unknown = r#"target("spirv.Type", target("spirv.Literal", 1), 9999, 12, 4)"#;
    let globals = format!("{PUT}\n@shared = external addrspace(3) global {unknown}");
    let code = format!(
        "%first = alloca {array}
        store [3 x i32] [i32 1, i32 2, i32 3], ptr %first
        %value = load {array}, ptr %first
        store {array} %value, ptr addrspace(3) @shared
        %copy = load {unknown}, ptr addrspace(3) @shared
        %second = alloca [2 x {unknown}]
        %at = getelementptr {unknown}, ptr %second, i32 1
        store {unknown} %copy, ptr %at
        %last = getelementptr i8, ptr %second, i32 20
        %word = load i32, ptr %last
        call void @put(i32 0, i32 %word)"
    );
    let words = compile(shader("compute", &globals, &code));
    assert_eq!(job().storage(0, &[0u32]).dispatch(&words, [1; 3]).unwrap().read::<u32>(0), [3]);
}

#[test]
fn arithmetic_is_loose_unless_the_input_is_strict() {
    let code = "%id = call i32 @llvm.spv.thread.id.i32(i32 0)
                %x = bitcast i32 %id to float
                %y = fmul FLAGS float %x, %x
                %r = bitcast float %y to i32
                call void @put(i32 0, i32 %r)";
    for (flags, is_strict) in [("reassoc nnan ninf nsz arcp afn", false), ("", true)] {
        let text = assembly(&compile(shader("compute", PUT, &code.replace("FLAGS", flags))));
        assert_eq!([text.contains("NoContraction"), text.contains("SignedZeroInfNanPreserve")], [is_strict; 2]);
        assert!(!text.contains("FPFastMathMode"));
    }
}

#[test]
fn hints_and_debug_information_reach_the_module() {
    let source = format!(
        "{OUT}
        uint twice(uint amount) {{ uint doubled = amount * 2; return doubled; }}
        float4 main(float2 uv : UV) : SV_Target {{
          [branch] if (uv.x > 0) Out[0] = twice(Out[1]);
          [flatten] if (uv.y > 0) Out[1] = 1;
          clip(uv.x);
          return uv.xyxy;
        }}"
    );
    let ir = hlsl(&source, "ps", &["-O0", "-Zi"]);
    for target in ["vulkan1.1", "vulkan1.3"] {
        let text = assembly(&compile_with(&ir, &["--target", target], target));
        for part in
            [" DontFlatten", " Flatten", "DebugLine", "DebugInlinedAt", "DebugValue", "\"doubled\"", "\"twice\""]
        {
            assert!(text.contains(part), "no `{part}` in {text}");
        }
    }
}
