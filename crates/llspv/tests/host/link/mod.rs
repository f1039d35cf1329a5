//! The rules of linking.

mod objects;

use std::fs;
use std::process::Command;

use llspv::{Input, Target};
use llspv_testkit::llvm_as;
use llspv_testkit::run::{Arg, Range};

use crate::{assembly, folder, on_each_device, options, refusal, run};

/// A kernel that stores what `@answer` gives.
const ASK: &str = "declare i32 @answer()
define spir_kernel void @ask(ptr addrspace(1) %out) {
  %answer = call i32 @answer()
  store i32 %answer, ptr addrspace(1) %out
  ret void
}";

fn texts<'a>(texts: &[&'a str]) -> Vec<Input<'a>> {
    texts.iter().zip(["a.ll", "b.ll", "c.ll", "d.ll"]).map(|(text, name)| Input::new(name, text.as_bytes())).collect()
}

fn answer(linkage: &str, value: u32) -> String {
    format!("define {linkage} i32 @answer() {{ ret i32 {value} }}\n")
}

/// The members are named `0`, `1` and so on.
fn archive(members: &[&[u8]]) -> Vec<u8> {
    let mut archive = b"!<arch>\n".to_vec();
    for (index, member) in members.iter().enumerate() {
        archive.extend(format!("{:48}{:<10}`\n", format!("{index}/"), member.len()).bytes());
        archive.extend(member.iter().chain(&b"\n"[..member.len() % 2]));
    }
    archive
}

#[test]
fn versions_forms_and_local_names_mix() {
    let typed = "%pair = type { i32, i32 }
        @table = internal addrspace(2) constant [2 x i32] [i32 100, i32 200]
        define internal i32 @helper(i32* %at) noinline {
          %index = load i32, i32* %at
          %p = getelementptr [2 x i32], [2 x i32] addrspace(2)* @table, i32 0, i32 %index
          %x = load i32, i32 addrspace(2)* %p
          ret i32 %x
        }
        define %pair @look_up(i32* %at) {
          %x = call i32 @helper(i32* %at)
          %pair = insertvalue %pair { i32 0, i32 3000 }, i32 %x, 0
          ret %pair %pair
        }";
    let opaque = llvm_as(
        "%pair.1 = type { i32, i32 }
        @table = internal addrspace(2) constant [2 x i32] [i32 1, i32 2]
        declare %pair.1 @look_up(ptr)
        define internal i32 @helper(i32 %index) noinline {
          %p = getelementptr i32, ptr addrspace(2) @table, i32 %index
          %x = load i32, ptr addrspace(2) %p
          ret i32 %x
        }
        @answer = alias i32 (), ptr @compute
        define i32 @compute() {
          %at = alloca i32
          store i32 1, ptr %at
          %pair = call %pair.1 @look_up(ptr %at)
          %a = extractvalue %pair.1 %pair, 0
          %b = extractvalue %pair.1 %pair, 1
          %c = call i32 @helper(i32 1)
          %ab = add i32 %a, %b
          %abc = add i32 %ab, %c
          ret i32 %abc
        }",
    );
    let inputs = [texts(&[typed, ASK]), vec![Input::new("c.bc", &opaque)]].concat();
    on_each_device(&inputs, &[], |program| {
        let mut out = [0];
        program.run("ask", Range::new([1]), [Arg::buffer(&mut out)]).unwrap();
        assert_eq!(out, [3202]);
    });
}

#[test]
fn the_spellings_of_a_handle_mix() {
    let spellings = [
        "target(\"spirv.Image\", void, 1, 0, 0, 0, 0, 0, 0)",
        "%opencl.image2d_ro_t addrspace(1)*",
        "ptr addrspace(1)",
    ];
    let prelude = "%opencl.image2d_ro_t = type opaque";
    for (caller, callee) in spellings.iter().flat_map(|caller| spellings.map(|callee| (caller, callee))) {
        let kernel = format!(
            "{prelude}
            declare i32 @width({caller})
            define spir_kernel void @k({caller} %image, i32 addrspace(1)* %out) !kernel_arg_base_type !0 !kernel_arg_access_qual !1 {{
              %width = call i32 @width({caller} %image)
              store i32 %width, i32 addrspace(1)* %out
              ret void
            }}
            !0 = !{{!\"image2d_t\", !\"int*\"}}
            !1 = !{{!\"read_only\", !\"none\"}}"
        );
        let library = format!(
            "{prelude}
            declare i32 @_Z15get_image_width14ocl_image2d_ro({callee})
            define i32 @width({callee} %image) {{
              %width = call i32 @_Z15get_image_width14ocl_image2d_ro({callee} %image)
              ret i32 %width
            }}"
        );
        println!("from {caller} to {callee}");
        assert!(assembly(&texts(&[&kernel, &library]), &[]).contains("OpImageQuerySizeLod"));
    }
}

#[test]
fn the_firmest_definition_wins_and_among_equals_the_first() {
    let cases = [
        ("weak", "", 22),
        ("", "linkonce_odr", 11),
        ("linkonce", "weak", 11),
        ("available_externally", "weak", 22),
        ("internal", "", 22),
    ];
    for (first, second, expected) in cases {
        let text = assembly(&texts(&[ASK, &answer(first, 11), &answer(second, 22)]), &[]);
        assert!(
            text.contains(&format!("%uint {expected}")) && !text.contains(&format!("%uint {}", 33 - expected)),
            "{first} and {second}"
        );
    }
    let common = |len: u32| format!("@shared = common addrspace(1) global [{len} x i8] zeroinitializer");
    assert!(assembly(&texts(&[&common(5), &common(77), &common(9)]), &[]).contains("_77"));
}

#[test]
fn what_no_kernel_reaches_is_neither_read_nor_kept() {
    let library = answer("", 42) + "@unused = addrspace(1) global i32 0\ndefine void @unread() { nonsense }";
    let text = assembly(&texts(&[ASK, &library]), &[]);
    assert!(text.contains("%uint 42") && !text.contains("unused") && !text.contains("\"answer\" Export"), "{text}");
}

#[test]
fn with_no_kernel_all_exports_stay() {
    let text = assembly(&texts(&[&answer("", 42), "define void @other() { ret void }"]), &[]);
    assert!(text.contains("\"answer\" Export") && text.contains("\"other\" Export"));
}

#[test]
fn naming_a_kernel_drops_the_others() {
    let text = assembly(&texts(&[ASK, "define spir_kernel void @idle() { ret void }"]), &["idle"]);
    assert!(text.contains("\"idle\"") && !text.contains("\"ask\""));
}

#[test]
fn the_constructors_of_all_inputs_run_by_priority() {
    let unit = |digit: u32, priority: u32| {
        format!(
            "@llvm.global_ctors = appending global [1 x {{ i32, ptr, ptr }}] [{{ i32, ptr, ptr }} {{ i32 {priority}, ptr @append, ptr null }}]
             @digits = weak addrspace(1) global i32 0
             define internal void @append() {{
               %old = load i32, ptr addrspace(1) @digits
               %shifted = mul i32 %old, 10
               %new = add i32 %shifted, {digit}
               store i32 %new, ptr addrspace(1) @digits
               ret void
             }}"
        )
    };
    let text = assembly(&texts(&[&unit(3, 9), &unit(1, 2), &unit(2, 5)]), &[]);
    assert!(text.contains("%uint 123") && !text.contains("Initializer"), "{text}");
}

#[test]
fn a_member_of_an_archive_supplies_only_what_is_missing() {
    let library = archive(&[b"not bitcode", &llvm_as(answer("", 11)), &llvm_as(answer("", 22))]);
    let (library, own) = (Input::new("lib.a", &library), answer("weak", 33));
    assert!(assembly(&[library, texts(&[ASK])[0]], &[]).contains("%uint 11"));
    assert!(assembly(&[&[library], &texts(&[ASK, &own])[..]].concat(), &[]).contains("%uint 33"));
    let error = refusal(&[Input::new("lib.a", &archive(&[b"not bitcode"]))], &[]);
    assert!(error.to_string().starts_with("lib.a: the archive holds no LLVM bitcode"), "{error}");
}

#[test]
fn a_big_endian_library_is_refused() {
    let error = refusal(&texts(&[ASK, &format!("target datalayout = \"E\"\n{}", answer("", 1))]), &[]);
    assert!(error.message().contains("big-endian") && error.input() == Some("b.ll"), "{error}");
}

#[test]
fn a_duplicate_names_both_files() {
    let error = refusal(&texts(&[&answer("", 1), ASK, &format!("\n{}", answer("", 2))]), &[]);
    assert_eq!(error.message(), "`answer` is defined in both a.ll and c.ll");
    assert_eq!((error.input(), error.line_and_column().map(|place| place.0)), (Some("c.ll"), Some(2)));
}

#[test]
fn a_missing_symbol_is_an_import_on_opencl_and_an_error_on_vulkan() {
    let inputs = texts(&["; nothing", ASK]);
    assert!(assembly(&inputs, &[]).contains("\"answer\" Import"));
    let mut options = options(&[]);
    options.target = Target::Vulkan1_1;
    let error = llspv::link(&inputs, &options).unwrap_err();
    assert!(error.message().contains("`answer`") && error.input() == Some("b.ll"), "{error}");
}

#[test]
fn an_error_of_any_stage_has_its_file_and_line() {
    let faults = ["ret i64 0", "ret i32 %nowhere", "%x = call i32 @llvm.unheard.of()\nret i32 %x"];
    for fault in faults {
        let library = format!("declare i32 @llvm.unheard.of()\ndefine i32 @answer() {{\n{fault}\n}}");
        let error = refusal(&texts(&[ASK, &library, "; nothing"]), &[]);
        assert!(error.to_string().starts_with("b.ll:3:"), "{error}");
    }
    let bitcode =
        llvm_as("define i32 @answer() { %x = fptoui fp128 0xL0 to i32 ret i32 %x }".replace("0xL0", "zeroinitializer"));
    let error = refusal(&[texts(&[ASK])[0], Input::new("lib.a", &archive(&[&bitcode]))], &[]);
    assert_eq!((error.input(), error.line_and_column()), (Some("lib.a(0)"), None));
}

#[test]
fn data_layouts_must_agree_on_the_types_that_are_used() {
    let kernel = format!("target triple = \"spir64\"\n{ASK}");
    let library =
        |ty: &str| format!("target datalayout = \"e-i64:32\"\ndefine i32 @answer() {{ %p = alloca {ty} ret i32 0 }}");
    assembly(&texts(&[&kernel, &library("{ i64, i64 }")]), &[]);
    let error = refusal(&texts(&[&kernel, &library("{ i32, i64 }")]), &[]);
    assert!(error.to_string().starts_with("b.ll: the data layout places `{ i32, i64 }` otherwise"), "{error}");
}

#[test]
fn each_input_keeps_its_debug_information() {
    let compile = |source, file: &str| {
        llspv_testkit::clang(source, &["-g", "-O0", "-Xclang", "-main-file-name", "-Xclang", file])
    };
    let first = compile("int twice(int); kernel void k(global int *p) { *p = twice(*p); }", "first.cl");
    let second = compile("int twice(int argument) { return 2 * argument; } void unused(void) {}", "second.cl");
    let text = assembly(&[Input::new("first", &first), Input::new("second", &second)], &[]);
    assert_eq!(text.matches("DebugCompilationUnit").count(), 2);
    assert!(text.contains("OpString \"argument\"") && !text.contains("unused\""));
}

#[test]
fn the_command_links_and_names_its_output_after_the_first_input() {
    let folder = folder("command");
    fs::write(folder.join("host.ll"), ASK.replace("spir_kernel", "").replace("addrspace(1)", "")).unwrap();
    fs::write(folder.join("answer.bc"), llvm_as(answer("", 42))).unwrap();
    run(Command::new(env!("CARGO_BIN_EXE_llspv")).current_dir(&folder).args([
        "host.ll",
        "answer.bc",
        "--kernel",
        "ask",
        "-S",
    ]));
    let text = fs::read_to_string(folder.join("host.spvasm")).unwrap();
    assert!(text.contains("OpEntryPoint Kernel %ask \"ask\"") && text.contains("%uint 42"), "{text}");
}
