//! On Vulkan, llspv itself inlines calls and promotes variables, and the source must stay in sight.

use llspv::{Options, Target};
use llspv_spirv::Op;
use llspv_testkit::{clang, lavapipe, spirv_val};

use crate::code::{check_result, code, stripping};
use crate::view::{View, assert_has};
use crate::{FORMATS, KERNEL, compile, in_format, line_of};

fn on(target: Target, mut options: Options) -> Options {
    options.target = target;
    options
}

fn view_of(source: &str) -> View {
    View::new(&compile(&clang(source, &["-g", "-O0"]), &on(Target::Vulkan1_3, Options::default())))
}

#[test]
fn the_code_and_its_result_are_those_of_a_stripped_module() {
    for level in ["-O0", "-O2"] {
        let input = clang(KERNEL, &["-g", level]);
        let stripped = code(&compile(&input, &stripping(on(Target::Vulkan1_1, Options::default()))));
        for format in [FORMATS[0], FORMATS[2]] {
            let words = compile(&input, &on(Target::Vulkan1_1, in_format(format)));
            spirv_val(&words, "vulkan1.1");
            assert_eq!(code(&words), stripped, "{level} {format:?}");
            check_result(&lavapipe().load(&words).unwrap());
        }
    }
}

#[test]
fn an_inlined_call_keeps_its_lines_scopes_and_variables() {
    let (view, at) = (view_of(KERNEL), |text| line_of(KERNEL, text));
    assert_eq!(view.set(), Some("NonSemantic.Shader.DebugInfo.100"));
    let line = format!("/source/kernel.cl:{}", at("int product"));
    let product = view.marked(Op::IMul).into_iter().find(|product| product.line == line).unwrap();
    assert_eq!(product.debug_line, line);
    assert!(product.scope.starts_with(&format!("scale inlined at {} of test::", at("int term"))), "{}", product.scope);
    assert_has(&view.symbols(), &[format!("scale::product: int @{}", at("int product"))]);
    assert_has(&view.records(), &["product = OpIMul []", "total = 0 []", "total = OpIAdd []"]);
}

#[test]
fn each_store_to_a_promoted_variable_is_a_value_in_order() {
    let source = "
        static void set(int *to, int value) { *to = value; }
        kernel void test(global int *out) {
            struct { int low, high; } pair;
            int x = 1;
            pair.high = 7;
            set(&x, 2);
            do { x = 3; } while (0);
            x = out[1];
            out[0] = x + pair.high;
        }";
    let records = view_of(source).records();
    let of = |name: &str| records.iter().filter(|record| record.starts_with(name)).collect::<Vec<_>>();
    assert_eq!(of("x "), ["x = 1 []", "x = 2 []", "x = 3 []", "x = OpLoad []"]);
    assert_eq!(of("pair "), ["pair = 7 [9 32 32]"]);
    assert_eq!(of("value "), ["value = 2 []"]);
}
