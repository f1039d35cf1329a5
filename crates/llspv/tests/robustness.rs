//! Valid input in awkward forms: other encodings, odd names, and nesting at the limits.

use std::io::Write;
use std::process::{Command, Stdio};

use llspv::{ErrorKind, Options, Target};
use llspv_spirv::Module;
use llspv_testkit::{llvm_as, spirv_as, spirv_val};

fn compile(input: impl AsRef<[u8]>) -> Vec<u32> {
    llspv::compile(input.as_ref(), &Options::default()).unwrap_or_else(|error| panic!("{error}"))
}

#[test]
fn text_as_people_save_it_gives_the_same_module() {
    let text = format!("; größe 𝛑\n{}", include_str!("../../../examples/saxpy.ll"));
    let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect::<Vec<u8>>();
    let from_windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let variants = [
        utf16(&from_windows, u16::to_le_bytes),
        utf16(&from_windows, u16::to_be_bytes),
        utf16(&text, u16::to_le_bytes),
        from_windows.into_bytes(),
        text.replace('\n', "\r").into_bytes(),
        text.replace(", ", ",\t").replace("  ", "\t").into_bytes(),
        text.trim_end().into(),
        [b"; Latin-1: gr\xf6\xdfe\n", text.as_bytes()].concat(),
    ];
    for (number, variant) in variants.iter().enumerate() {
        assert_eq!(compile(variant), compile(&text), "variant {number}");
    }
}

/// The usual spellings take a short cut, and any other spacing the whole grammar.
#[test]
fn a_type_is_the_same_however_it_is_spaced() {
    let types = "i1, i8, i16, i32, i64, i128, float, ptr, ptr addrspace(1), float addrspace(1)*, <1 x i8>, <2 x i1>, \
                 <2 x i16>, <3 x i32>, <4 x float>, <8 x i64>, <16 x i8>, <2 x i32 addrspace(1)*>";
    let copying = |ty: &str| {
        format!(
            "define spir_kernel void @k(ptr addrspace(1) %from, ptr addrspace(1) %to) {{
               %v = load {ty}, ptr addrspace(1) %from
               store {ty} %v, ptr addrspace(1) %to
               ret void
             }}"
        )
    };
    for ty in types.split(", ") {
        let spaced = ty.replace(' ', "\t").replace('<', "< ").replace('>', " >").replace('(', "( ") + "\t";
        assert_eq!(compile(copying(ty)), compile(copying(&spaced)), "{ty}");
    }
}

#[test]
fn odd_names_stay_names() {
    let names: [(&str, &[u8]); 6] = [
        (r"a\22b\5C", b"a\"b\\"),
        (r"two\0Alines\0D", b"two\nlines\r"),
        (r"\FF\C3", b"\xff\xc3"),
        ("größe ; %1", "größe ; %1".as_bytes()),
        ("7", b"7"),
        (r"tab\09\1B", b"tab\t\x1b"),
    ];
    for (spelled, name) in names {
        let text = format!(
            "%\"{spelled}\" = type {{ i32 }}
             @\"g{spelled}\" = addrspace(1) global %\"{spelled}\" {{ i32 1 }}
             define spir_kernel void @\"{spelled}\"(i32 %\"{spelled}\") {{ ret void }}"
        );
        let words = compile(&text);
        spirv_val(&words, "spv1.0");
        assert_eq!(compile(llvm_as(&text)), words);
        let from_assembly = spirv_as(&llspv_spirv::disassemble(&words).unwrap(), "spv1.0");
        for module in [words, from_assembly].map(|words| Module::from_words(words).unwrap()) {
            assert_eq!(module.entry_points().next().unwrap().name, name);
            assert!(module.find([b"g", name].concat()).is_some(), "{spelled}");
        }
    }
}

fn nest(open: &str, core: &str, close: &str, depth: usize) -> String {
    format!("{}{core}{}", open.repeat(depth), close.repeat(depth))
}

/// A program that loads, chooses, passes and stores a value of `ty`.
fn moving(ty: &str) -> String {
    format!(
        "%T = type {ty}
         @g = addrspace(1) global %T zeroinitializer
         define %T @same(%T %x) {{ ret %T %x }}
         define spir_kernel void @k(ptr addrspace(1) %p, i1 %c) {{
           %v = load %T, ptr addrspace(1) %p
           %chosen = select i1 %c, %T %v, %T undef
           %frozen = freeze %T %chosen
           %same = call %T @same(%T %frozen)
           store %T %same, ptr addrspace(1) @g
           ret void
         }}"
    )
}

/// An unoptimized build takes several times the stack that `docs/reference/llvm-ir.md` promises.
fn on_a_small_stack(input: &[u8], target: Target) -> Result<Vec<u32>, llspv::Error> {
    let mut options = Options::default();
    options.target = target;
    let small = std::thread::Builder::new().stack_size(if cfg!(debug_assertions) { 1 << 20 } else { 1 << 18 });
    let compile = || llspv::compile(input, &options);
    let compiled = std::thread::scope(|scope| small.spawn_scoped(scope, compile).unwrap().join().unwrap());

    // CI names its release build here, which holds to the promise itself without a long link of these tests.
    if let Some(optimized) = std::env::var_os("LLSPV_OPTIMIZED") {
        let script = r#"ulimit -s 256 && exec "$0" - --threads=1 --target="$1" -o /dev/null"#;
        let target = if target == Target::OpenCl { "opencl" } else { "vulkan1.1" };
        let mut shell = Command::new("sh");
        let mut child = shell.args(["-c", script]).arg(optimized).arg(target).stdin(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(compiled.is_err().into()));
    }
    compiled
}

#[test]
fn deep_nesting_fits_a_small_stack() {
    const LONG: usize = 5000;
    let chain = |link: fn(usize) -> String| (0..LONG).map(link).collect::<String>();
    let (deep, offset) = (nest("{ ", "i1", " }", 255), "getelementptr (i8, ptr addrspace(1) ");
    let deep_value =
        (0..255).fold("true".into(), |inner: String, depth| format!("{{ {} {inner} }}", nest("{ ", "i1", " }", depth)));
    let texts = [
        moving(&nest("{ i8, ", "<5 x i7>", " }", 255)),
        moving(&nest("[1 x ", "i200", "]", 255)),
        format!("@g = addrspace(1) global {deep} {deep_value}"),
        format!("!all = !{{!0}}\n!0 = {}", nest("!{", "null", "}", 256)),
        format!("@a = addrspace(1) global ptr addrspace(1) {}", nest(offset, "@b", ", i64 1)", LONG))
            + "\n@b = addrspace(1) global i8 0",
        chain(|at| format!("!{at} = !{{!{}}}\n", at + 1)) + &format!("!{LONG} = !{{}}\n!all = !{{!0}}"),
        chain(|at| format!("@g{at} = addrspace(1) global ptr addrspace(1) @g{}\n", (at + 1) % LONG)),
        chain(|at| format!("define void @f{at}() {{ call void @f{}() ret void }}\n", at + 1))
            + &format!("define void @f{LONG}() {{ call void @llvm.trap() ret void }}"),
    ];
    for text in texts {
        let words = on_a_small_stack(text.as_bytes(), Target::OpenCl).unwrap_or_else(|error| panic!("{error}"));
        if words.len() < 50_000 {
            spirv_val(&words, "spv1.6");
        }
    }
    on_a_small_stack(&llvm_as(moving(&deep)), Target::OpenCl).unwrap();
}

#[test]
fn deep_nesting_fits_a_small_stack_on_vulkan() {
    const LONG: usize = 5000;
    let chain = |link: fn(usize) -> String| (0..LONG).map(link).collect::<String>();
    let kernel = |body: String| {
        format!(
            "define spir_kernel void @k(ptr addrspace(1) %p0, i1 %c) {{
               {body}
               store i8 1, ptr addrspace(1) %p{LONG}
               ret void
             }}"
        )
    };
    let offsets = nest("getelementptr (i8, ptr addrspace(1) ", "@g", ", i64 1)", LONG);
    let texts = [
        moving(&nest("{ i8, ", "<5 x i7>", " }", 255)),
        moving(&nest("{ i8, ", "ptr addrspace(1)", " }", 255)),
        moving(&nest("[1 x ", "i200", "]", 255)),
        kernel(chain(|at| format!("%p{} = getelementptr i8, ptr addrspace(1) %p{at}, i1 %c\n", at + 1))),
        kernel(chain(|at| format!("%p{} = select i1 %c, ptr addrspace(1) %p{at}, ptr addrspace(1) null\n", at + 1))),
        kernel(chain(|at| format!("%p{} = load ptr addrspace(1), ptr addrspace(1) @g{at}\n", at + 1)))
            + &chain(|at| format!("@g{at} = addrspace(1) global ptr addrspace(1) @g{}\n", (at + 1) % LONG)),
        kernel(format!("%p{LONG} = bitcast ptr addrspace(1) {offsets} to ptr addrspace(1)"))
            + "@g = addrspace(1) global [8000 x i8] zeroinitializer",
        kernel(format!("%p{LONG} = call ptr addrspace(1) @f0(ptr addrspace(1) %p0)"))
            + &chain(|at| {
                let call = format!("%r = call ptr addrspace(1) @f{}(ptr addrspace(1) %p)", at + 1);
                format!("define ptr addrspace(1) @f{at}(ptr addrspace(1) %p) {{ {call} ret ptr addrspace(1) %r }}\n")
            })
            + &format!("define ptr addrspace(1) @f{LONG}(ptr addrspace(1) %p) {{ ret ptr addrspace(1) %p }}"),
    ];
    for text in texts {
        let words = on_a_small_stack(text.as_bytes(), Target::Vulkan1_1).unwrap_or_else(|error| panic!("{error}"));
        if words.len() < 50_000 {
            spirv_val(&words, "vulkan1.1");
        }
    }
}

#[test]
fn what_is_past_a_limit_is_refused_by_name() {
    let list = |item: &str, count: usize| vec![item; count].join(", ");
    let doubling: String = (0..40).map(|at| format!("%T{at} = type {{ %T{0}, %T{0} }}\n", at + 1)).collect();
    let cases = [
        (moving(&nest("{ ", "i8", " }", 256)), "nesting depth"),
        (moving("i4097"), "width of an integer"),
        (moving("<4097 x i8>"), "length of a vector"),
        (moving("<65 x i4096>"), "bits in a vector"),
        (doubling + "%T40 = type { i3 }\n" + &moving("{ %T0 }"), "members in a value"),
        (format!("define void @f({}) {{ ret void }}", list("i8", 256)), "parameters"),
        (format!("define void @{}() {{ ret void }}", "a".repeat(65_536)), "length of a name"),
    ];
    for (text, name) in cases {
        let error = on_a_small_stack(text.as_bytes(), Target::OpenCl).unwrap_err();
        assert!(error.kind() == ErrorKind::Limit && error.message().contains(name), "{name}: {}", error.message());
    }
}
