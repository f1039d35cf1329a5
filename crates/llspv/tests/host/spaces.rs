//! Generic pointers appear only where a space is unknown.

use llspv::Input;
use llspv_testkit::clang;

use crate::assembly;

fn has_generic_pointers(body: &str) -> bool {
    let source = format!(
        "static int first(const int *p) {{ return *p; }}
         static const int *next(const int *p) {{ return p + 1; }}
         static int second(const int *p) {{ return first(next(p)); }}
         void k(int *out) {{ int own[2] = {{out[2], out[3]}}; {body} }}"
    );
    let ir = clang(&source, &["-x", "c", "--target=x86_64-unknown-linux-gnu", "-O0"]);
    let text = assembly(&[Input::new("k.c", &ir)], &["k"]);
    let mut names: Vec<&str> =
        text.lines().filter(|line| line.contains("OpName")).filter_map(|line| line.split('"').nth(1)).collect();
    names.sort_unstable();
    assert!(names.windows(2).all(|pair| pair[0] != pair[1]), "runtimes merge functions of one name: {names:?}");
    text.contains("GenericPointer")
}

#[test]
fn a_function_has_a_version_for_each_space_that_it_is_called_with() {
    assert!(!has_generic_pointers("*out = second(own) + second(out);"));
}

#[test]
fn a_choice_between_spaces_is_generic() {
    assert!(has_generic_pointers("*out = second(*out ? own : out);"));
}
