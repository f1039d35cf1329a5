//! Calls each operation in the table, on each sample type that fits its shape, and holds Vulkan to what its row says.

use llspv_spirv::grammar::{Info, OperandKind};
use llspv_spirv::{Op, OpenClStd};

use super::compile;
use crate::error::ErrorKind;
use crate::ir::Handle;
use crate::ir::operations::shape::{Class, Shape, Slot};
use crate::ir::operations::{Codes, Operation, Vulkan};
use crate::options::{Options, Target};

/// A value for the type variable of a shape.
#[derive(Clone, Copy)]
struct Sample {
    element: &'static str,
    bits: u32,
    lanes: u32,
}

const SAMPLES: [Sample; 9] = [
    Sample { element: "i1", bits: 1, lanes: 4 },
    Sample { element: "i8", bits: 8, lanes: 4 },
    Sample { element: "i16", bits: 16, lanes: 8 },
    Sample { element: "i32", bits: 32, lanes: 1 },
    Sample { element: "i64", bits: 64, lanes: 1 },
    Sample { element: "float", bits: 32, lanes: 1 },
    Sample { element: "float", bits: 32, lanes: 4 },
    Sample { element: "float", bits: 32, lanes: 8 },
    Sample { element: "double", bits: 64, lanes: 1 },
];

impl Sample {
    fn lanes_of(self, element: &str) -> String {
        if self.lanes == 1 { element.into() } else { format!("<{} x {element}>", self.lanes) }
    }

    fn matrix(self, usage: usize) -> String {
        format!("target(\"spirv.CooperativeMatrixKHR\", {}, 3, 16, 16, {usage})", self.element)
    }

    /// The type of the slot at `position`.
    fn fill(self, shape: Shape, slot: Slot, position: usize) -> String {
        let t = if shape.class == Class::Matrix { self.matrix(2) } else { self.lanes_of(self.element) };
        match slot {
            Slot::T | Slot::Spread | Slot::Of(Class::Lanes(Class::Number, 2, _)) => t,
            Slot::Of(Class::Matrix) => self.matrix(position),
            Slot::Element | Slot::Of(Class::Lanes(Class::Number, ..)) => self.element.into(),
            Slot::Ints => self.lanes_of(&format!("i{}", self.bits)),
            Slot::Doubled => self.lanes_of(&format!("i{}", 2 * self.bits)),
            Slot::Words => self.lanes_of("i32"),
            Slot::Bools => self.lanes_of("i1"),
            Slot::Pair => format!("{{ {t}, {t} }}"),
            Slot::Exactly(crate::ir::Type::VOID) => "void".into(),
            Slot::Exactly(crate::ir::Type::BOOL) => "i1".into(),
            Slot::Exactly(crate::ir::Type::F32) => "float".into(),
            Slot::Size | Slot::Of(Class::Time) => "i64".into(),
            Slot::Ballot => "<4 x i32>".into(),
            Slot::Object(Handle::Event) => "target(\"spirv.Event\")".into(),
            Slot::Object(Handle::Sampler) => "target(\"spirv.Sampler\")".into(),
            Slot::In(_) | Slot::Out(_) | Slot::Generic(_) | Slot::Any => "ptr addrspace(1)".into(),
            _ => "i32".into(),
        }
    }
}

/// A kernel that stores what the operation gives for operands from memory. `number` makes its names unique.
fn kernel(prefix: &str, info: Info, shape: Shape, sample: Sample, number: usize) -> String {
    let name = info.name();
    let mut loads = String::new();
    let mut types = Vec::new();
    let mut args = Vec::new();
    for (at, &slot) in shape.params.iter().enumerate().filter(|(_, slot)| **slot != Slot::Rest) {
        let ty = sample.fill(shape, slot, at);
        let (ty, value) = match slot {
            Slot::Any => match info.operands()[at].kind {
                OperandKind::IdScope => ("i32".into(), "3".into()),
                _ => ("i32".into(), "0".into()),
            },
            Slot::In(_) if info.name() == "printf" => ("ptr addrspace(2)".into(), "@text".into()),
            Slot::Out(_) if info.name() == "GroupAsyncCopy" => ("ptr addrspace(3)".into(), "%local".into()),
            Slot::In(_) | Slot::Out(_) | Slot::Generic(_) => (ty, "%out".into()),
            Slot::Count => (ty, sample.lanes.to_string()),
            _ if ty.starts_with("target") => (ty, "zeroinitializer".into()),
            Slot::Exactly(_) | Slot::Of(_) if ty == "i32" => (ty, "1".into()),
            _ => {
                loads += &format!("%p{at} = getelementptr [64 x i8], ptr addrspace(1) %in, i64 {at}\n");
                loads += &format!("%x{at} = load {ty}, ptr addrspace(1) %p{at}\n");
                (ty, format!("%x{at}"))
            }
        };
        args.push(format!("{ty} {value}"));
        types.push(ty);
    }
    let result = sample.fill(shape, shape.result, 0);
    let mut callee = format!("{prefix}{name}_R{number}");
    if name == "GroupAsyncCopy" {
        // Only a mangled name gives the size of the elements.
        callee = format!("_Z{}{callee}jPU3AS3iPU3AS1Kimm9ocl_event", callee.len());
    }
    let call = format!("call {result} @{callee}({})", args.join(", "));
    let action = match result.as_str() {
        ty if ty == "void" || ty.starts_with("target") || ty.starts_with("ptr") => call,
        _ => format!("%result = {call}\nstore {result} %result, ptr addrspace(1) %out"),
    };
    let params = "ptr addrspace(1) %in, ptr addrspace(1) %out, ptr addrspace(3) %local";
    let declaration = format!("declare {result} @{callee}({})", types.join(", "));
    format!("{declaration}\ndefine spir_kernel void @{name}_{number}({params}) {{\n{loads}{action}\nret void\n}}\n")
}

const TEXT: &str = "@text = internal addrspace(2) constant [2 x i8] c\"a\\00\"\n";

fn vulkan() -> Options {
    Options { target: Target::Vulkan1_3, ..Options::default() }
}

#[test]
fn vulkan_has_a_valid_lowering_for_each_row_that_does_not_say_it_lacks_one() {
    let mut kernels = Vec::new();
    let mut faults = Vec::new();
    let mut number = 0;
    for row in Operation::all().filter(|row| !matches!(row.vulkan, Vulkan::Lacks(_) | Vulkan::InShaders)) {
        let (prefix, infos): (_, Vec<Info>) = match row.codes {
            Codes::Instructions(opcodes) => ("__spirv_", opcodes.iter().copied().filter_map(Op::info).collect()),
            Codes::Functions(codes) => ("__spirv_ocl_", codes.iter().copied().filter_map(OpenClStd::info).collect()),
        };
        let Some(shape) = row.shape else {
            assert_ne!(row.vulkan, Vulkan::Lowered, "`{}` needs a shape, to be called by", infos[0].name());
            continue;
        };
        let fits_vulkan = |sample: &Sample| sample.lanes <= 4 || row.is_lanewise;
        for info in infos {
            let mut is_called = false;
            for sample in SAMPLES.into_iter().filter(fits_vulkan) {
                number += 1;
                let kernel = kernel(prefix, info, shape, sample, number);
                // What OpenCL accepts is a sound call.
                if compile(&format!("{TEXT}{kernel}"), &Options::default()).is_ok() {
                    is_called = true;
                    kernels.push(kernel);
                }
                let is_generic = shape.class != Class::Anything || shape.params.contains(&Slot::T);
                if is_called && !is_generic {
                    break;
                }
            }
            if !is_called {
                faults.push(info.name());
            }
        }
    }
    assert!(faults.is_empty(), "no sample fits {faults:?}");
    let faults = faults_on_vulkan(&kernels);
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// Takes the kernels as one module, and halves that until it finds those that are refused or invalid.
fn faults_on_vulkan(kernels: &[String]) -> Vec<String> {
    let words = compile(&format!("{TEXT}{}", kernels.concat()), &vulkan()).map_err(|error| error.to_string());
    match (words.and_then(|words| llspv_testkit::try_spirv_val(&words, "vulkan1.3")), kernels) {
        (Ok(()), _) => Vec::new(),
        (Err(fault), [kernel]) => vec![format!("{fault}\n{kernel}")],
        (Err(fault), _) => {
            let faults: Vec<String> = kernels.chunks(kernels.len().div_ceil(2)).flat_map(faults_on_vulkan).collect();
            if faults.is_empty() { vec![fault] } else { faults }
        }
    }
}

#[test]
fn what_vulkan_lacks_is_refused_by_name() {
    // The first has a row that says so, and the second has no row.
    for (name, params) in [("BitwiseFunctionINTEL", 4), ("IsHelperInvocationEXT", 0)] {
        let types = vec!["i32"; params].join(", ");
        let args = vec!["i32 1"; params].join(", ");
        let module = format!(
            "declare i32 @__spirv_{name}({types})
            define spir_kernel void @k() {{
              call i32 @__spirv_{name}({args})
              ret void
            }}"
        );
        let error = compile(&module, &vulkan()).unwrap_err();
        assert!(error.kind() == ErrorKind::Unsupported && error.to_string().contains(name), "{error}");
    }
}
