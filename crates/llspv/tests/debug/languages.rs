//! The lines, names and types in the module are those of the source, for each front end.

use std::process::Command;

use llspv::DebugFormat;
use llspv_spirv::Op;
use llspv_testkit::{clang, llvm_dis};

use crate::view::{View, assert_has};
use crate::{FORMATS, KERNEL, compile, in_format, line_of};

#[test]
fn each_format_has_its_set() {
    let input = clang(KERNEL, &["-g", "-O0"]);
    let sets = ["OpenCL.DebugInfo.100", "NonSemantic.Shader.DebugInfo.100", "NonSemantic.Shader.DebugInfo.200"];
    for (name, set) in ["ocl-100", "nonsemantic-shader-100", "nonsemantic-shader-200"].into_iter().zip(sets) {
        let options = llspv::cli::options(["--spirv-debug-info-version", name, "--spirv-ext=-all"]).unwrap();
        let words = compile(&input, &options);
        assert_eq!((View::new(&words).set(), words[1]), (Some(set), 0x1_0000));
    }
}

#[test]
fn opencl_c_keeps_its_variables_and_types() {
    let (input, at) = (clang(KERNEL, &["-g", "-O0"]), |text| line_of(KERNEL, text));
    for format in FORMATS {
        let view = View::new(&compile(&input, &in_format(format)));
        let the_loop = format!("test::{{{}}}", at("for (int i"));
        let symbols = [
            format!("test: void(int global*, Node global*, int) @{}", at("kernel void")),
            format!("scale: int(int, int) @{}", at("static int scale")),
            format!("weights: int[4] @{}", at("constant int")),
            format!("test::shared: int[8] @{}", at("local int")),
            format!("test::count: int @{}", at("kernel void")),
            format!("test::particle: Particle @{}", at("Particle particle")),
            format!("test::mode: Mode @{}", at("Mode mode")),
            format!("test::wide: short[8] @{}", at("short8 wide")),
            format!("test::total: uint=unsigned int @{}", at("uint total")),
            format!("{the_loop}::i: int @{}", at("for (int i")),
            format!("scale::product: int @{}", at("int product")),
        ];
        assert_has(&view.symbols(), &symbols);
        // Only the first set lets a type lead back to itself.
        let next = if format == DebugFormat::OpenCl100 { "Node" } else { "declared Node" };
        let types = [
            "Particle/256 {position: float<4> +0, flags: uchar=unsigned char[3][2] +128}",
            &format!("Node/128 {{next: {next} global* +0, value: int +64}}"),
            "Mode/32 {Off = 0, On = 5}",
        ];
        assert_has(&view.types(), &types);
        assert_has(
            &view.records(),
            &["total in OpVariable [8 0, 5, 6]", "weights in OpVariable", "shared in OpVariable"],
        );
    }
}

#[test]
fn an_inlined_instruction_has_its_line_and_its_call() {
    let (input, at) = (clang(KERNEL, &["-g", "-O1"]), |text| line_of(KERNEL, text));
    for format in FORMATS {
        let view = View::new(&compile(&input, &in_format(format)));
        let (line, the_loop) = (format!("/source/kernel.cl:{}", at("int product")), at("for (int i"));
        let product = &view.marked(Op::IMul)[0];
        assert_eq!(product.line, line);
        assert_eq!(product.debug_line, if format == DebugFormat::OpenCl100 { "" } else { &line });
        let call = format!("scale inlined at {} of test{}", at("int term"), format!("::{{{the_loop}}}").repeat(3));
        assert!(product.scope.starts_with(&call), "{}", product.scope);
        assert_eq!(view.marked(Op::ControlBarrier)[0].line, format!("/source/kernel.cl:{}", at("barrier(")));
        assert_has(
            &view.records(),
            &["product = OpIMul [8 0, 5, 6]", "total = 0 [8 0, 5, 6]", "i = OpPhi [8 0, 5, 6]"],
        );
    }
}

#[test]
fn line_tables_alone_give_lines_and_functions() {
    let view = View::new(&compile(&clang(KERNEL, &["-gline-tables-only", "-O0"]), &Default::default()));
    assert_has(&view.symbols(), &[format!("scale: void() @{}", line_of(KERNEL, "static int scale"))]);
    assert_eq!(view.marked(Op::IMul)[0].line, format!("/source/kernel.cl:{}", line_of(KERNEL, "int product")));
    assert!(view.records().is_empty());
}

#[test]
fn cpp_keeps_its_namespaces_classes_and_templates() {
    let source = include_str!("classes.cpp");
    let (input, at) = (clang(source, &["-x", "c++", "-g", "-O0", "-fno-exceptions"]), |text| line_of(source, text));
    for format in FORMATS {
        let view = View::new(&compile(&input, &in_format(format)));
        let symbols = [
            format!("measure::shape: Shape<float, 3>& @{}", at("int measure")),
            format!("measure::field: int Base::* @{}", at("int measure")),
            format!("measure::raw: void const* @{}", at("int measure")),
            format!("geometry::Shape<float, 3>::first: float(Shape<float, 3> const*) @{}", at("T first")),
            format!("measure::::operator()::offset: int @{}", at("auto read")),
        ];
        assert_has(&view.symbols(), &symbols);
        let base = if format == DebugFormat::OpenCl100 { "base Base" } else { "Base: Base" };
        let types = [
            &format!("geometry::Shape<float, 3>/128 {{{base} +0, sides: float[3] +32, limit: int const = 9}}"),
            "template<T: float = none, N: int = 3>",
            "geometry::Kind/8 {Flat = 1, Solid = 200}",
            "Bits/32 {real: float +0, whole: unsigned int +0}",
        ];
        assert_has(&view.types(), &types);
    }
}

#[test]
fn rust_keeps_its_structs_and_variants() {
    let (source, path) =
        (include_str!("library.rs.txt"), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/debug/library.rs.txt"));
    let mut rustc = Command::new("rustc");
    rustc.args([path, "--crate-name=library", "--crate-type=lib", "--edition=2024", "-g", "-Cpanic=abort"]);
    let output = rustc.args(["--emit=llvm-ir=-", "--out-dir", env!("CARGO_TARGET_TMPDIR")]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let at = |text| line_of(source, text);
    for format in FORMATS {
        let view = View::new(&compile(&output.stdout, &in_format(format)));
        let symbols = [
            format!("library::advance: void(Point*, Step*) @{}", at("fn advance")),
            format!("library::advance::{{{0}}}::distance: f32 @{0}", at("let distance")),
        ];
        assert_has(&view.symbols(), &symbols);
        let types =
            ["library::Point/64 {x: f32 +0, y: f32 +32}", "library::Step/64 {: u32 +0, Stay: Stay +0, Move: Move +0}"];
        assert_has(&view.types(), &types);
        assert!(view.types().iter().any(|ty| ty.ends_with("Move/64 {__0: f32 +32}")));
        assert_eq!(view.marked(Op::FMul)[0].line, format!("{path}:{}", at("point.y =")));
    }
}

#[test]
fn text_and_bitcode_give_the_same_module() {
    let cpp = clang(include_str!("classes.cpp"), &["-x", "c++", "-g", "-O0", "-fno-exceptions"]);
    for bitcode in [clang(KERNEL, &["-g", "-O2"]), cpp] {
        let text = llvm_dis(&bitcode);
        for options in FORMATS.map(in_format) {
            assert!(llspv::compile(text.as_bytes(), &options).unwrap() == llspv::compile(&bitcode, &options).unwrap());
        }
    }
}
