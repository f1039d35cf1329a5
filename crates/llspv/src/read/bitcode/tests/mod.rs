//! The reader on what LLVM's own tools write.

mod damage;

use llspv_testkit::{clang, llvm_as, llvm_dis};

use super::open;
use crate::error::Result;
use crate::ir::{Attribute, Body, Field, Global, Module, Op, print};
use crate::read::{BodyReader, ReadOptions, describe, text};

const WITH_DEBUG_INFO: ReadOptions = ReadOptions { debug_info: true };

const INSTRUCTIONS: &str = include_str!("../../../../tests/bitcode/instructions.ll");

macro_rules! samples {
    ($($version:literal),*) => {
        [$(($version, include_bytes!(concat!("../../../../tests/bitcode/clang-", $version, ".bc")) as &[u8])),*]
    };
}

/// One program from several versions of clang.
const SAMPLES: &[(&str, &[u8])] = &samples!["3.8", "3.9", "6", "9", "23"];

fn code(bitcode: &[u8]) -> Result<String> {
    open(bitcode, WITH_DEBUG_INFO).and_then(|(module, bodies)| describe::code(module, bodies))
}

fn everything(bitcode: &[u8], options: ReadOptions) -> String {
    open(bitcode, options).and_then(|(module, bodies)| describe::everything(module, bodies)).unwrap()
}

fn global(module: &Module, name: &str) -> Global {
    module.globals.keys().find(|&global| *module.globals[global].name == *name.as_bytes()).unwrap()
}

#[track_caller]
fn assert_has_lines(text: &str, lines: &[&str]) {
    for line in lines {
        assert!(text.lines().any(|each| each.trim() == *line), "no line `{line}` in\n{text}");
    }
}

#[test]
fn instructions_and_constants_are_read_as_they_were_written() {
    assert_eq!(code(&llvm_as(INSTRUCTIONS)).unwrap(), INSTRUCTIONS);
}

#[track_caller]
fn assert_same_as_text(bitcode: &[u8], text: &str) {
    for debug_info in [true, false] {
        let (module, bodies) = text::open(text.as_bytes(), ReadOptions { debug_info }).unwrap();
        let from_text = describe::everything(module, bodies).unwrap();
        let from_bitcode = everything(bitcode, ReadOptions { debug_info });
        // The first line has the name of the source file, which only the bitcode may know.
        from_bitcode.lines().zip(from_text.lines()).skip(1).for_each(|(ours, theirs)| assert_eq!(ours, theirs));
        assert_eq!(from_bitcode.lines().count(), from_text.lines().count());
    }
}

#[test]
fn bitcode_and_text_give_the_same_module() {
    let opencl = include_str!("../../../../tests/bitcode/sample.cl");
    let host = include_str!("../../../../tests/bitcode/host.cpp");
    let for_host = ["-O1", "-g", "-x", "c++", "--target=x86_64-linux-gnu"];
    for bitcode in [clang(opencl, &["-O0", "-g"]), clang(opencl, &["-O2", "-g"]), clang(host, &for_host)] {
        // On reading, LLVM gives each intrinsic its usual attributes, so the bitcode is made again from the text.
        let text = llvm_dis(&bitcode);
        assert_same_as_text(&llvm_as(&text), &text);
    }
}

#[test]
fn the_forms_of_llvm_23_are_read() {
    let bitcode = include_bytes!("../../../../tests/bitcode/llvm-23.bc");
    assert_same_as_text(bitcode, include_str!("../../../../tests/bitcode/llvm-23.ll"));
    assert_has_lines(&code(bitcode).unwrap(), &["@byte = global i32 -2", "%5 = inttoptr i64 %1 to ptr"]);
}

#[test]
fn a_wrapper_and_its_padding_are_passed() {
    let bitcode = SAMPLES[0].1;
    let header = [0x0b17_c0de, 0, 20, bitcode.len() as u32, 7].map(u32::to_le_bytes);
    assert_eq!(code(&[header.as_flattened(), bitcode, &[0; 12]].concat()).unwrap(), code(bitcode).unwrap());
}

#[test]
fn every_version_gives_globals_their_names_and_contents() {
    for &(version, bitcode) in SAMPLES {
        let (module, _) = open(bitcode, WITH_DEBUG_INFO).unwrap();
        let bias = module.globals[global(&module, "bias")].variable().unwrap().initializer.unwrap();
        assert_eq!(print::constant(&module, bias).to_string(), "[2 x i16] [i16 7, i16 -7]", "{version}");
        let node = module.attributes_of(global(&module, "weigh")).param(0);
        assert!(node.has(Attribute::ByVal), "{version}");
        assert_eq!(print::ty(&module, node.pointee.unwrap()).to_string(), "%struct.Node", "{version}");
        let kernel = &module.globals[global(&module, "total")];
        assert!(module.types.handle(module.types.signature(kernel.value_type).unwrap().1[1]).is_some(), "{version}");
        let pointee = kernel.function().unwrap().pointees.last().map(|&ty| print::ty(&module, ty.unwrap()).to_string());
        assert_eq!(pointee.as_deref(), (version != "23").then_some("i32"), "{version}");
    }
}

#[test]
fn a_kernel_has_its_attachments_before_its_body_is_read() {
    // Clang 3.8 has them in named metadata.
    for &(version, bitcode) in &SAMPLES[1..] {
        let (module, _) = open(bitcode, ReadOptions { debug_info: false }).unwrap();
        let size = module.attachment(global(&module, "total"), "reqd_work_group_size").unwrap();
        let size: Vec<_> = module.metadata.tuple(size).iter().map(|&each| module.metadata_number(each?)).collect();
        assert_eq!(size, [8, 4, 1].map(Some), "{version}");
    }
}

#[test]
fn every_version_gives_the_same_debug_information() {
    for &(version, bitcode) in SAMPLES {
        let ((mut module, mut bodies), mut body) = (open(bitcode, WITH_DEBUG_INFO).unwrap(), Body::default());
        bodies.read(global(&module, "weigh"), &mut module, &mut body).unwrap();
        assert!(!body.all_insts().any(|inst| matches!(body.insts[inst].op, Op::Call { .. })), "{version}");
        let metadata = &module.metadata;
        let child = |node, field| metadata.field_node(node, field).unwrap();
        let element = |node, index| metadata.operand(child(node, Field::Elements), index).unwrap();

        let location = body.source.locations[body.all_insts().last().unwrap()].unwrap();
        assert_eq!(location.line, 11, "{version}");
        assert_eq!(metadata.field_string(location.scope, Field::Name), b"weigh", "{version}");
        let definition_and_optimized = 8 | 16;
        assert_eq!(metadata.field_number(location.scope, Field::SpFlags), definition_and_optimized, "{version}");

        let [node, sign] = [1, 2].map(|arg| {
            let mut records = body.source.debug_records.iter();
            *records.find(|record| metadata.field_number(record.variable, Field::Arg) == arg).unwrap()
        });
        assert_eq!((node.is_address, node.value), (true, Some(body.params[0].into())), "{version}");
        assert_eq!((sign.is_address, sign.value), (false, Some(body.params[1].into())), "{version}");
        assert_eq!(node.location.unwrap().line, 10, "{version}");

        let weights = element(child(child(node.variable, Field::Type), Field::BaseType), 1);
        assert_eq!(
            [Field::Offset, Field::Size].map(|each| metadata.field_number(weights, each)),
            [64, 96],
            "{version}"
        );
        assert_eq!(metadata.field_number(element(child(weights, Field::BaseType), 0), Field::Count), 3, "{version}");
        let negative = element(child(sign.variable, Field::Type), 0);
        assert_eq!(metadata.field_number(negative, Field::Value) as i64, -1, "{version}");
    }
}

#[test]
fn without_debug_information_the_code_is_the_same() {
    for &(version, bitcode) in SAMPLES {
        let options = ReadOptions { debug_info: false };
        let stripped = everything(bitcode, options);
        assert!(["DISubprogram", "before #", " at "].iter().all(|debug| !stripped.contains(debug)), "{stripped}");
        let (module, bodies) = open(bitcode, options).unwrap();
        assert_eq!(describe::code(module, bodies).unwrap(), code(bitcode).unwrap(), "{version}");
    }
}

#[test]
fn bodies_are_read_again_and_in_any_order() {
    for &(version, bitcode) in SAMPLES {
        let ((mut module, mut bodies), mut body) = (open(bitcode, WITH_DEBUG_INFO).unwrap(), Body::default());
        let [first, _, again] = ["total", "weigh", "total"].map(|name| {
            bodies.read(global(&module, name), &mut module, &mut body).unwrap();
            (print::body(&module, &body).to_string(), body.source.debug_records.clone(), module.metadata.nodes.len())
        });
        assert_eq!(first, again, "{version}");
    }
}

#[test]
fn attachments_count_the_casts_that_leave_no_instruction() {
    let text = r#"
        define float @f(ptr %from, float %0) !mine !0 {
          %same = bitcast ptr %from to ptr
          %value = load float, ptr %same, !nontemporal !0, !noundef !{}
          %ratio = fdiv float %value, %0, !fpmath !{float 2.5}
          call void @g(metadata !"word") [ "bundle"(i32 1) ]
          ret float %ratio
        }
        declare !mine !{null, !"text"} void @llvm.g(metadata)
        !all = !{!0}
        !0 = !{i32 1}"#;
    let found = everything(&llvm_as(text.replace("@g", "@llvm.g")), WITH_DEBUG_INFO);
    assert_has_lines(&found, &["@f !mine !0", "@llvm.g !mine !1", "!all = !{!0}", "%0 is named from"]);
    assert_has_lines(&found, &["#2 !nontemporal !0", "#3 !fpmath !2", "!1 = !{null, \"text\"}", "!2 = !{float 2.5}"]);
    assert!(!found.contains("noundef") && !found.contains("bitcast"), "{found}");
}

#[test]
fn newer_attributes_are_read_as_the_older() {
    let text = "
        declare void @none(ptr captures(none), ptr captures(address) initializes((0, 4), (8, 12))) memory(none)
        declare range(i128 -1, 5) zeroext i128 @reads(i8 range(i8 0, 4) signext) memory(argmem: read)
        declare void @writes() memory(read, inaccessiblemem: write)";
    assert_has_lines(
        &code(&llvm_as(text)).unwrap(),
        &[
            "declare void @none(ptr nocapture, ptr) readnone",
            "declare zeroext i128 @reads(i8 signext) readonly",
            "declare void @writes()",
        ],
    );
}

#[test]
fn exceptions_keep_their_edges_and_the_numbers_of_later_values() {
    let text = "
        declare i32 @may_throw()
        define i32 @f() personality ptr null {
          %result = invoke i32 @may_throw() to label %done unwind label %dispatch
        dispatch:
          %switch = catchswitch within none [label %catch] unwind label %cleanup
        catch:
          %caught = catchpad within %switch []
          catchret from %caught to label %done
        cleanup:
          %pad = cleanuppad within none []
          cleanupret from %pad unwind to caller
        done:
          %either = phi i32 [%result, %0], [0, %catch]
          ret i32 %either
        }";
    let (bitcode, mut body) = (llvm_as(text), Body::default());
    let (mut module, mut bodies) = open(&bitcode, WITH_DEBUG_INFO).unwrap();
    bodies.read(global(&module, "f"), &mut module, &mut body).unwrap();
    let mut edges = Vec::new();
    for (from, &block) in body.layout.iter().enumerate() {
        body.for_each_successor(block, |to| {
            edges.push((from, body.layout.iter().position(|&each| each == to).unwrap()))
        });
    }
    assert_eq!(edges, [(0, 4), (0, 1), (1, 2), (1, 3), (2, 4)]);
    assert_has_lines(&print::body(&module, &body).to_string(), &["%9 = phi i32 [ %1, %0 ], [ 0, %4 ]", "ret i32 %9"]);
}
