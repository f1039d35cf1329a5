//! OpenCL C with a kernel for each function.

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
}

impl Subject {
    /// OpenCL C has no names for the correctly rounded division and square root, and the compiler itself writes the
    /// shortest functions.
    pub fn has(self, function: &Function) -> bool {
        match self {
            Self::Builtins => !function.name.ends_with("_exact"),
            Self::Library => !["copysign", "divide"].contains(&function.name),
        }
    }
}

pub fn source(subject: Subject, format: Format, functions: &[&Function]) -> String {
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
            Subject::Library => library_call(function, format),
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
