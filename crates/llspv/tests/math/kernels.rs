//! A source with a kernel for each function.

use crate::format::Format;
use crate::functions::{Function, Operands, Results};

/// The library counts on Vulkan's 2 ulp, where OpenCL promises nothing. This one is off by up to 1.5, either way.
const VULKAN_RSQRT: &str = "
    __attribute__((overloadable)) float native_rsqrt(float x) {
        return as_float(as_int((float)rsqrt((double)x)) + (as_int(x) & 1 ? 1 : -1));
    }\n";

/// What the kernels call.
#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    /// OpenCL C's builtins, which the target implements.
    Builtins,
    /// The functions of `mathlib`, linked in by clang.
    Library,
    /// The functions of CUDA, which LLVM IR calls.
    Libdevice,
}

impl Subject {
    /// OpenCL C has no names for the correctly rounded division and square root, and the compiler itself writes the
    /// shortest functions.
    pub fn has(self, function: &Function) -> bool {
        match self {
            Self::Builtins => !function.name.ends_with("_exact"),
            Self::Library => !["copysign", "divide"].contains(&function.name),
            Self::Libdevice => true,
        }
    }
}

pub fn source(subject: Subject, format: Format, functions: &[&Function]) -> String {
    if subject == Subject::Libdevice {
        return nvptx_source(format, functions);
    }
    let (real, computed) = (format.name(), format.name().replace("half", "float"));
    let mut text = String::from("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n");
    for (alias, name) in [("real", real), ("computed", &computed)] {
        text.extend(["", "2", "3", "4"].map(|lanes| format!("typedef {name}{lanes} {alias}{lanes};\n")));
    }
    if subject == Subject::Library {
        text += VULKAN_RSQRT;
    }
    for function in functions {
        let (declaration, value) = match subject {
            Subject::Builtins => (String::new(), builtin_call(function, format)),
            _ => library_call(function, format),
        };
        let (label, output) = (function.label(), if function.gives_int() { "int" } else { "real" });
        // Only 7 bits of the quotient are promised.
        let modulus = if function.name == "remquo" && function.second { "% 128" } else { "" };
        text += &format!(
            "{declaration}
            kernel void {label}(global {output} *out, global const real *operands, global const int *ints) {{
                size_t i = get_global_id(0);
                real x = operands[3 * i], y = operands[3 * i + 1], z = operands[3 * i + 2], stored_real;
                int n = ints[i], stored_int;
                out[i] = ({output})({value}) {modulus};
            }}\n"
        );
    }
    text
}

fn builtin_call(function: &Function, format: Format) -> String {
    let (name, operands) = (function.name, operands(function));
    let stored = if function.results == Results::WithIntOut { "stored_int" } else { "stored_real" };
    match function.results {
        _ if name == "divide" => "x / y".into(),
        _ if name == "nan" => format!("nan(({})n)", ["ushort", "uint", "ulong"][format as usize]),
        _ if name == "length" => format!("length((real3)({operands}))"),
        _ if name == "normalize" => format!("normalize((real3)({operands})).x"),
        Results::Real | Results::Int => format!("{name}({operands})"),
        _ if function.second => format!("{name}({operands}, &{stored}), {stored}"),
        _ => format!("{name}({operands}, &{stored})"),
    }
}

/// The function's declaration, and the call.
fn library_call(function: &Function, format: Format) -> (String, String) {
    let width = match format {
        Format::Half if ["fma", "fract", "nextafter"].contains(&function.name) => 16,
        Format::Half | Format::Float => 32,
        Format::Double => 64,
    };
    let (result, lane) = match function.results {
        _ if function.name == "normalize" => ("computed4", ".x"),
        Results::Real => ("computed", ""),
        Results::Int => ("int", ""),
        _ => ("computed2", if function.second { ".y" } else { ".x" }),
    };
    let padding = if function.operands == Operands::Vector { ", 0" } else { "" };
    let operands = format!("{}{padding}", operands(function));
    let types: Vec<_> = operands.split(", ").map(|operand| if operand == "n" { "int" } else { "computed" }).collect();
    let name = format!("{}_f{width}", function.name);
    (format!("{result} {name}({});", types.join(", ")), format!("{name}({operands}){lane}"))
}

fn operands(function: &Function) -> &'static str {
    match function.operands {
        _ if function.name == "nan" => "n",
        Operands::One => "x",
        Operands::Two => "x, y",
        Operands::WithInt => "x, n",
        Operands::Three | Operands::Vector => "x, y, z",
    }
}

fn nvptx_source(format: Format, functions: &[&Function]) -> String {
    let real = format.name();
    let mut text = String::from("target triple = \"nvptx64-nvidia-cuda\"\n");
    text.extend(["tid", "ntid", "ctaid"].map(|id| format!("declare i32 @llvm.nvvm.read.ptx.sreg.{id}.x()\n")));
    for function in functions {
        let order = if ["jn", "yn"].contains(&function.name) { "n, x" } else { operands(function) };
        let typed = |operand| format!("{} %{operand}", if operand == "n" { "i32" } else { real });
        let args = order.split(", ").map(typed).collect::<Vec<_>>().join(", ");
        let callee = match function.name {
            name if name.contains("_rt") => format!("__ocml_{name}_f{}", if real == "float" { 32 } else { 64 }),
            name if real == "float" && !name.ends_with("_rn") => format!("__nv_{name}f"),
            name => format!("__nv_{name}"),
        };
        let value = match function.name {
            "divide" => format!("fdiv contract {real} %x, %y"),
            _ => format!("call {real} @{callee}({args})"),
        };
        text += &format!(
            "declare {real} @{callee}({args})
            define ptx_kernel void @{}(ptr %out, ptr %operands, ptr %ints) {{
              %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
              %size = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
              %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
              %first = mul i32 %block, %size
              %i = add i32 %first, %thread
              %to_x = getelementptr [3 x {real}], ptr %operands, i32 %i, i32 0
              %to_y = getelementptr [3 x {real}], ptr %operands, i32 %i, i32 1
              %to_z = getelementptr [3 x {real}], ptr %operands, i32 %i, i32 2
              %to_n = getelementptr i32, ptr %ints, i32 %i
              %to_result = getelementptr {real}, ptr %out, i32 %i
              %x = load {real}, ptr %to_x
              %y = load {real}, ptr %to_y
              %z = load {real}, ptr %to_z
              %n = load i32, ptr %to_n
              %result = {value}
              store {real} %result, ptr %to_result
              ret void
            }}\n",
            function.label()
        );
    }
    text
}
