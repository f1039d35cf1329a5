//! Which lanes run a wave operation together. Four threads are one wave on every lavapipe.

use llspv_testkit::hlsl;

use crate::{assembly, check_compute, compile, shader};

fn check(functions: &str, code: &str, input: &[u32], expected: &[u32]) {
    let source = format!(
        "{functions}
        [numthreads(4, 1, 1)] void main(uint id : SV_GroupIndex) {{ uint bit = 1u << id; {code} }}"
    );
    check_compute(&source, input, expected);
}

#[test]
fn what_comes_before_a_break_belongs_to_its_iteration() {
    let code = "
        for (uint i = 0;; i++)
          if (In[i] == id / 2) { Out[id] = 100 * i + WaveActiveSum(bit); break; }
        Out[4 + id] = WaveActiveSum(bit);";
    check("", code, &[7, 1, 0], &[203, 203, 112, 112, 15, 15, 15, 15]);
}

#[test]
fn so_does_a_call_or_a_loop_there() {
    let functions = "
        [noinline] uint lanes(uint bit) { return WaveActiveSum(bit); }
        uint find(uint id, uint bit) {
          for (uint i = 0; i < In[0]; i++)
            for (uint j = 1; j < In[0]; j++)
              if (In[i] + In[j] == 6 + id % 3) return lanes(bit);
          return 100 + WaveActiveSum(bit);
        }";
    let code = "
        Out[id] = find(id, bit);
        for (uint i = 0;; i++)
          if (In[i] == 3 + id % 2) {
            for (uint j = 0; j < id / 2 + 1; j++) Out[4 + id] += 100 * i + WaveActiveSum(bit);
            break;
          }
        Out[8 + id] = WaveActiveSum(bit);";
    check(functions, code, &[3, 4, 3], &[9, 2, 4, 9, 5, 110, 9, 218, 15, 15, 15, 15]);
}

#[test]
fn lanes_rejoin_after_a_continue_and_after_a_chain_of_conditions() {
    let code = "
        for (uint i = 0; i < In[0]; i++) {
          Out[id] += WaveActiveSum(bit);
          if (i == id) continue;
          Out[4 + id] += WaveActiveSum(bit);
        }
        if (In[id] > 1 && id != 3 || id == 1) Out[8 + id] = WaveActiveSum(bit);
        else Out[8 + id] = 100 + WaveActiveSum(bit);";
    check("", code, &[2, 0, 0, 5], &[30, 30, 30, 30, 13, 14, 27, 27, 3, 3, 112, 112]);
}

#[test]
fn the_cases_of_a_switch_that_share_their_code_run_it_together() {
    let code = "
        switch (In[id]) {
          case 1: case 9: Out[id] = WaveActiveSum(bit);
          case 5: Out[4 + id] = WaveActiveSum(bit); break;
          default: Out[id] = 100 + WaveActiveSum(bit);
        }";
    check("", code, &[1, 9, 5, 7], &[3, 3, 0, 108, 7, 7, 7, 0]);
}

#[test]
fn a_wave_has_all_its_lanes_though_few_are_active() {
    let code = "Out[id] = WaveGetLaneIndex(); Out[4] = WaveGetLaneCount() >= 4; Out[5] = WaveActiveBallot(id != 1).x;";
    check("", code, &[0], &[0, 1, 2, 3, 1, 13]);
}

#[test]
fn a_token_that_the_optimizer_has_lost_is_refused() {
    let code = r#"%sum = call i32 @llvm.spv.wave.reduce.sum.i32(i32 1) [ "convergencectrl"(token poison) ]"#;
    let error = llspv::compile(shader("compute", "", code).as_bytes(), &llspv::Options::default()).unwrap_err();
    assert!(error.message().contains("deleted the loop"), "{error}");
}

#[test]
fn maximal_reconvergence_is_asked_for_only_if_the_input_does() {
    let source = "[numthreads(4, 1, 1)] void main() {}";
    for (flags, is_asked) in [(&[][..], false), (&["-fspv-enable-maximal-reconvergence"], true)] {
        assert_eq!(assembly(&compile(hlsl(source, "cs", flags))).contains("MaximallyReconvergesKHR"), is_asked);
    }
}

/// The mode restricts which blocks may have several predecessors.
#[test]
fn any_control_flow_is_valid_under_maximal_reconvergence() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut module =
        String::from("target triple = \"spirv-unknown-vulkan1.3\"\n@x = external addrspace(3) global i32\n");
    for number in 0..150 {
        module += &format!(
            "define void @f{number}() \"hlsl.shader\"=\"compute\" \"hlsl.numthreads\"=\"4,1,1\"
               \"enable-maximal-reconvergence\"=\"true\" {{\nbr label %b0\n"
        );
        let count = random.u32(3..12);
        for block in 0..count {
            let [a, b, c] = [(); 3].map(|()| {
                let first = if random.u8(..5) == 0 { 0 } else { block + 1 };
                random.u32(first..=count)
            });
            module += &format!("b{block}:\n%v{block} = load volatile i32, ptr addrspace(3) @x\n");
            module += &match random.u8(..6) {
                0 => format!("br label %b{a}\n"),
                1 => format!("switch i32 %v{block}, label %b{a} [i32 1, label %b{b} i32 2, label %b{c}]\n"),
                _ => format!("%c{block} = icmp eq i32 %v{block}, 0\nbr i1 %c{block}, label %b{a}, label %b{b}\n"),
            };
        }
        module += &format!("b{count}:\nstore i32 0, ptr addrspace(3) @x\nret void\n}}\n");
    }
    compile(module);
}
