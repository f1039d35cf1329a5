//! What clang seldom writes: records that cannot be kept, and graphs that are odd or broken.

use llspv::Options;
use llspv_spirv::{Capability, Module, Op};
use llspv_testkit::llvm_as;

use crate::view::{View, assert_has};
use crate::{FORMATS, compile, in_format};

const GRAPH: &str = include_str!("graph.ll");

/// A function of `%a`, `%c` and `%p`. `x(VALUE)` and `x(VALUE; OPERATIONS)` are records, and `&x` declares an address.
fn function(body: &str) -> String {
    let line = |line: &str| {
        let Some((kind, rest)) = line.trim().split_once("x(").filter(|it| it.0.len() < 2) else {
            return line.to_owned();
        };
        let inside = rest.strip_suffix(')').unwrap();
        let (value, operations) = inside.split_once(';').unwrap_or((inside, ""));
        let kind = if kind == "&" { "declare" } else { "value" };
        format!("#dbg_{kind}({value}, !7, !DIExpression({operations}), !8)")
    };
    let body: Vec<_> = body.lines().map(line).collect();
    format!("{GRAPH}define void @f(i32 %a, i1 %c, ptr %p) !dbg !3 {{\n{}\nret void, !dbg !9\n}}", body.join("\n"))
}

/// The records of `x`, which are the same from text and from bitcode.
fn records_with(body: &str, options: &Options) -> Vec<String> {
    let text = function(body);
    let words = compile(text.as_bytes(), options);
    assert!(llspv::compile(&llvm_as(&text), options).unwrap() == words);
    View::new(&words).records().into_iter().filter(|record| record.starts_with("x ")).collect()
}

fn records(body: &str) -> Vec<String> {
    records_with(body, &Options::default())
}

#[test]
fn an_intrinsic_is_the_same_as_a_record() {
    let call = "call void @llvm.dbg.value(metadata i32 %a, metadata !7, metadata !DIExpression()), !dbg !8";
    assert_eq!(records(call), ["x = OpFunctionParameter []"]);
    assert_eq!(records("x(i32 %a)"), records(call));
}

#[test]
fn a_value_that_does_not_dominate_is_unavailable() {
    let body = "x(i32 %sum)
                br i1 %c, label %then, label %end
                then:
                %sum = add i32 %a, 1
                x(i32 %sum)
                br label %end
                end:
                x(i32 %sum)";
    assert_eq!(records(body), ["x = OpUndef []", "x = OpIAdd []", "x = OpUndef []"]);
}

#[test]
fn a_value_that_was_split_is_unavailable() {
    let body = "%wide = zext i32 %a to i128
                x(i128 %wide; DW_OP_LLVM_fragment, 0, 16)
                store i128 %wide, ptr %p, align 8
                x(!DIArgList(i32 %a, i32 %a); DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value)";
    assert_eq!(records(body), ["x = OpUndef [9 0 16]", "x = OpUndef []"]);
}

#[test]
fn a_record_outlives_the_instruction_that_it_stood_before() {
    let body = "%slot = alloca i32
                &x(ptr %slot)
                call void @llvm.lifetime.start.p0(ptr %slot)
                store i32 %a, ptr %slot";
    assert_eq!(records(body), ["x in OpVariable []"]);
}

#[test]
fn a_computed_address_becomes_a_value_to_load_from() {
    let body = "%field = getelementptr i32, ptr %p, i32 1
                &x(ptr %field)
                %generic = addrspacecast ptr %p to ptr addrspace(4)
                &x(ptr addrspace(4) %generic)";
    assert_eq!(records(body), ["x in OpFunctionParameter []", "x = OpPtrAccessChain [0]"]);
}

#[test]
fn a_constant_brings_in_no_capability() {
    let body = "x(double 1.0)\nx(i32 7)";
    assert_eq!(records(body), ["x = OpUndef []", "x = 7 []"]);
    let module = Module::from_words(compile(function(body).as_bytes(), &Options::default())).unwrap();
    assert!(module.capabilities().all(|capability| capability != Capability::Float64));
}

#[test]
fn extra_operations_need_a_set_that_can_have_them() {
    let body = "x(i32 %a; DW_OP_constu, 3, DW_OP_mul, DW_OP_stack_value)";
    let (kept, dropped) = ("x = OpFunctionParameter [8 3, 30, 7]", "x = OpUndef []");
    for (format, expected) in FORMATS.into_iter().zip([[dropped, dropped], [dropped, kept], [kept, kept]]) {
        let mut extra = llspv::cli::options(["--spirv-allow-extra-diexpressions"]).unwrap();
        extra.debug_format = format;
        assert_eq!([records_with(body, &in_format(format)), records_with(body, &extra)].concat(), expected);
    }
}

#[test]
fn what_has_no_storage_is_still_described() {
    for format in FORMATS {
        let view = View::new(&compile(function("").as_bytes(), &in_format(format)));
        assert_has(&view.records(), &["table in OpVariable", "answer in 42"]);
        assert!(view.symbols().iter().any(|symbol| symbol.starts_with("n::f::{3}::unused: List")));
        assert_has(&view.types(), &["Sign/32 {Minus = 4294967295}"]);
        let end = &view.marked(Op::Return)[0];
        assert_eq!((&*end.line, &*end.scope), ("/include/b.h:3", "n::f::{3} inlined at 2 of n::f"));
    }
}

#[test]
fn an_instruction_with_no_location_has_no_line_but_keeps_its_scope() {
    let body = "%sum = add i32 %a, 1, !dbg !8\n%product = mul i32 %sum, %a";
    let view = View::new(&compile(function(body).as_bytes(), &in_format(FORMATS[1])));
    let (sum, product) = (&view.marked(Op::IAdd)[0], &view.marked(Op::IMul)[0]);
    assert_eq!(product.instruction.id_at(0), sum.instruction.result());
    assert_eq!([&sum.line, &sum.debug_line], ["/source/a.cl:2"; 2]);
    assert_eq!([&product.line, &product.debug_line, &product.scope], ["", "", "n::f"]);
}

#[test]
fn without_a_compile_unit_there_are_still_lines() {
    let text = function("x(i32 %a)").replace("!llvm.dbg.cu = !{!0}", "");
    let view = View::new(&compile(text.as_bytes(), &Options::default()));
    assert_eq!((view.set(), &*view.marked(Op::Return)[0].line), (None, "/include/b.h:3"));
}

#[test]
fn a_long_chain_of_types_needs_no_deep_stack() {
    const END: usize = 30_000;
    let link = |at: usize| format!("!{at} = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !{})\n", at + 1);
    let chain: String = (100..END).map(link).collect();
    let text = function("x(i32 %a)").replace("line: 2, type: !6", "line: 2, type: !100");
    let text = format!("{text}\n{chain}!{END} = !DIDerivedType(tag: DW_TAG_const_type, baseType: !100)");
    let module = Module::from_words(llspv::compile(text.as_bytes(), &Options::default()).unwrap()).unwrap();
    assert!(module.instructions().filter(|each| each.op() == Op::ExtInst).count() > END - 100);
}

#[test]
fn a_graph_with_any_references_gives_a_valid_module() {
    let (text, mut random) = (function("x(i32 %a)"), fastrand::Rng::with_seed(1));
    let (start, end) = (text.find("\n!3 =").unwrap(), text.find("define void").unwrap());
    let is_reference = |at: usize| text[at + 1..].starts_with(char::is_numeric) && !text[..at].ends_with('\n');
    let references: Vec<_> = (start..end).filter(|&at| text[at..].starts_with('!') && is_reference(at)).collect();
    for round in 0..150 {
        let mut changed = text.clone();
        for &at in &references.iter().rev().copied().filter(|_| random.u32(..5) == 0).collect::<Vec<_>>() {
            let digits = changed[at + 1..].find(|letter: char| !letter.is_numeric()).unwrap();
            changed.replace_range(at + 1..at + 1 + digits, &random.u32(..=38).to_string());
        }
        let words = llspv::compile(changed.as_bytes(), &in_format(FORMATS[round % 3])).unwrap();
        llspv_testkit::try_spirv_val(&words, "spv1.6").unwrap_or_else(|message| panic!("{message}\n{changed}"));
    }
}
