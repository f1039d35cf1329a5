//! Has clang offer a source file the language, the macros and the features that clspv would.

use std::io::{self, Write};
use std::path::Path;

use tempfile::{NamedTempFile, TempPath};

use super::flags::{Format, Settings};
use crate::Feature;
use crate::cli::files::Stream;
use crate::cli::macros;

const OF_IMAGES: [&str; 7] = [
    "__opencl_c_images",
    "__opencl_c_read_write_images",
    "__opencl_c_3d_image_writes",
    "cl_khr_3d_image_writes",
    "cl_khr_depth_images",
    "cl_khr_mipmap_image",
    "cl_khr_gl_msaa_sharing",
];

/// The features of OpenCL C 3.0 that follow from other options, and need not be listed.
const IMPLIED: [&str; 4] = ["__opencl_c_images", "__opencl_c_3d_image_writes", "__opencl_c_fp64", "__opencl_c_int64"];

const ARM_DOT_PRODUCTS: [&str; 4] = [
    "cl_arm_integer_dot_product_int8",
    "cl_arm_integer_dot_product_accumulate_int8",
    "cl_arm_integer_dot_product_accumulate_int16",
    "cl_arm_integer_dot_product_accumulate_saturate_int8",
];

/// Our arguments go first, so that the user's `-D` and `-U` have the last word.
pub fn configure(settings: &mut Settings, inputs: &[Stream]) {
    let mut arguments = vec![
        format!("--target={}", if settings.is_64_bit { "spir64" } else { "spir" }),
        format!("-cl-std={}", settings.standard.name),
    ];
    arguments.extend(definitions(settings).iter().map(|definition| format!("-D{definition}")));
    let mut undefined = String::new();
    for name in macros::offered(&settings.options).filter(|name| is_withdrawn(name, settings)) {
        arguments.extend(["-Xclang".into(), format!("-cl-ext=-{name}")]);
        undefined += &format!("#undef {name}\n");
    }
    if !settings.has_images {
        undefined += "#undef __IMAGE_SUPPORT__\n";
    }
    if settings.format.is_ir() {
        // Or clang would drop the body of a function that is only `inline`, though some call to it stays.
        arguments.push("-flto".into());
    }
    if settings.format == Format::Text {
        arguments.push("-S".into());
    }
    if inputs.iter().any(|input| matches!(input, Stream::Standard)) {
        arguments.extend(["-iquote".into(), ".".into()]);
    }
    settings.clang.prelude = undefined;
    settings.clang.arguments.splice(..0, arguments.into_iter().map(Into::into));
}

fn definitions(settings: &Settings) -> Vec<String> {
    let mut definitions = vec!["VULKAN=100".into(), format!("__OPENCL_VERSION__={}", settings.standard.version)];
    if settings.has_images {
        definitions.push("__IMAGE_SUPPORT__".into());
    }
    if settings.has_arm_non_uniform_groups {
        definitions.push("cl_arm_non_uniform_work_group_size".into());
    }
    if settings.has_arm_dot_products {
        definitions.extend(ARM_DOT_PRODUCTS.map(String::from));
    }
    definitions
}

fn is_withdrawn(name: &str, settings: &Settings) -> bool {
    if OF_IMAGES.contains(&name) && !settings.has_images {
        return true;
    }
    if name == "cl_khr_fp16" {
        return settings.options.without.contains(&Feature::Float16);
    }
    let is_optional = settings.standard.version >= 300 && name.starts_with("__opencl_c_") && !IMPLIED.contains(&name);
    is_optional && !settings.features.iter().any(|feature| feature == name)
}

/// The IR of a source file, whatever its name.
pub fn compile(input: &Stream, settings: &Settings) -> Result<Vec<u8>, String> {
    let language = if settings.standard.name.contains("++") { "clcpp" } else { "cl" };
    let compile = |path: &Path| settings.clang.compile(path, language, &settings.options);
    match input {
        Stream::File(path) => compile(path),
        // Clang's own standard input carries the lines that follow its header.
        Stream::Standard => {
            let copy = temporary_copy(&input.read()?);
            compile(&copy.map_err(|error| format!("error: cannot copy standard input to a file: {error}"))?)
        }
    }
}

fn temporary_copy(source: &[u8]) -> io::Result<TempPath> {
    let mut file = NamedTempFile::with_prefix("llspv-")?;
    file.write_all(b"#line 1 \"<stdin>\"\n")?;
    file.write_all(source)?;
    Ok(file.into_temp_path())
}
