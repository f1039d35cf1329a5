//! clspv's options, in one table that both the parser and the help read.

use crate::cli::clang::Clang;
use crate::cli::files::Stream;
use crate::cli::flags::Action::{self, Only, Path, Print, Switch, Text};
use crate::cli::flags::{choose, describe, idle, refused, version};
use crate::options::abi::{Abi, FloatModes, GlobalOffset, Values, Widths};
use crate::{Feature, Options, Pointers, Profile, Target};

type Flag = crate::cli::flags::Flag<Settings>;

pub struct Settings {
    pub output: Option<Stream>,
    pub format: Format,
    pub reads_ir: bool,
    pub standard: Standard,
    pub is_64_bit: bool,
    pub has_images: bool,
    pub has_arm_dot_products: bool,
    pub has_arm_non_uniform_groups: bool,
    /// The optional features of OpenCL C 3.0 that the device has.
    pub features: Vec<String>,
    pub clang: Clang,
    pub options: Options,
    assumes_uniform_groups: bool,
    has_global_offset: bool,
    pushes_global_offset: bool,
    has_printf: bool,
    float_modes: FloatModes,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Spirv,
    C,
    Bitcode,
    Text,
}

impl Format {
    pub fn is_ir(self) -> bool {
        matches!(self, Self::Bitcode | Self::Text)
    }

    pub fn default_output(self) -> &'static str {
        match self {
            Self::Spirv => "a.spv",
            Self::C => "a.spvinc",
            Self::Bitcode => "a.bc",
            Self::Text => "a.ll",
        }
    }
}

#[derive(Clone, Copy)]
pub struct Standard {
    pub name: &'static str,
    /// The value of `__OPENCL_VERSION__`.
    pub version: u32,
}

const fn standard(name: &'static str, version: u32) -> (&'static str, Standard) {
    (name, Standard { name, version })
}

const OPENCL_1_2: (&str, Standard) = standard("CL1.2", 120);

#[rustfmt::skip]
const STANDARDS: &[(&str, Standard)] = &[
    standard("CL1.0", 100), standard("CL1.1", 110), OPENCL_1_2, standard("CL2.0", 200), standard("CL3.0", 300),
    standard("CLC++", 200), standard("CLC++1.0", 200), standard("CLC++2021", 300),
];
const FORMATS: &[(&str, Format)] =
    &[("spv", Format::Spirv), ("c", Format::C), ("bc", Format::Bitcode), ("ll", Format::Text)];
const VERSIONS: &[(&str, u8)] = &[("1.0", 0), ("1.3", 3), ("1.4", 4), ("1.5", 5), ("1.6", 6)];
const WIDTHS: &[(&str, u32)] = &[("16", 16), ("32", 32), ("64", 64)];
/// Whether each class is that of storage buffers. The values in the others are read as words anyway.
const STORAGE_CLASSES: &[(&str, bool)] = &[("ssbo", true), ("ubo", false), ("pushconstant", false)];

/// The count, a format's id and the word for a lost report.
const LEAST_PRINTF_BYTES: u32 = 12;

const fn flag(name: &'static str, help: &'static str, action: Action<Settings>) -> Flag {
    Flag::new(name, help, action)
}

/// A switch that goes to clang under its own name, or as the argument given.
macro_rules! for_clang {
    ($name:literal) => {
        for_clang!($name, concat!("-", $name))
    };
    ($name:literal, $argument:expr) => {
        flag($name, "Goes to clang.", Switch(|s, on| s.clang.arguments.extend(on.then(|| $argument.into()))))
    };
}

#[rustfmt::skip]
const FILES: &[Flag] = &[
    flag("o", "Write here. The default is a.spv, a.spvinc, a.bc or a.ll.", Path("FILE", |s, file| s.output = Some(file))),
    flag("x", "The inputs are source (cl, the default), or LLVM IR as text or as bitcode (ir).",
        Text("LANGUAGE", |s, name| choose(name, &[("cl", false), ("ir", true)]).map(|is_ir| s.reads_ir = is_ir))),
    flag("output-format", "Write SPIR-V (spv, the default), its words as an initializer in C (c), or IR to link later (bc, ll).",
        Text("FORMAT", |s, name| choose(name, FORMATS).map(|format| s.format = format))),
    flag("help", "Print this help.", Print(help)),
    flag("version", "Print the version.", Print(version)),
];

#[rustfmt::skip]
const LANGUAGE: &[Flag] = &[
    flag("cl-std", "CL1.0, CL1.1, CL1.2 (the default), CL2.0, CL3.0, CLC++ or CLC++2021.",
        Text("STANDARD", |s, name| choose(name, STANDARDS).map(|standard| s.standard = standard))),
    flag("arch", "Pointers have 32 bits (spir, the default) or 64 (spir64).",
        Text("TRIPLE", |s, name| choose(name, &[("spir", false), ("spir64", true)]).map(|is_64| s.is_64_bit = is_64))),
    flag("enable-feature-macros", "In OpenCL C 3.0, offer these optional features.",
        Text("NAME,...", |s, list| { s.features.extend(items(list).map(String::from)); Ok(()) })),
    flag("images", "Offer images, as by default.", Switch(|s, on| s.has_images = on)),
    flag("cl-arm-integer-dot-product", "Offer arm_dot and its kin.", Switch(|s, on| s.has_arm_dot_products = on)),
    flag("O", "Goes to clang.", Text("LEVEL", |s, level| { s.clang.arguments.push(format!("-O{level}").into()); Ok(()) })),
    for_clang!("g"),
    for_clang!("w"),
    for_clang!("Werror"),
    for_clang!("cl-opt-disable", "-O0"),
    for_clang!("cl-single-precision-constant"),
    for_clang!("cl-fp32-correctly-rounded-divide-sqrt"),
    for_clang!("cl-mad-enable"),
    for_clang!("cl-no-signed-zeros"),
    for_clang!("cl-finite-math-only"),
    for_clang!("cl-unsafe-math-optimizations"),
    for_clang!("cl-fast-relaxed-math"),
    for_clang!("cl-uniform-work-group-size"),
];

#[rustfmt::skip]
const DEVICE: &[Flag] = &[
    flag("spv-version", "Use at most this version of SPIR-V: 1.0 (the default), 1.3, 1.4, 1.5 or 1.6.",
        Text("VERSION", |s, name| choose(name, VERSIONS).map(|minor| s.options.max_version = Some((1, minor))))),
    flag("int8", "The device has 8-bit integers, as by default.", Switch(|s, on| s.set(Feature::Int8, on))),
    flag("fp16", "The device has half, as by default.", Switch(|s, on| s.set(Feature::Float16, on))),
    flag("fp64", "The device has double, as by default.", Switch(|s, on| s.set(Feature::Float64, on))),
    flag("no-8bit-storage", "It has no 8-bit access to these: ssbo, ubo, pushconstant.",
        Text("CLASS,...", |s, list| s.lack_storage(Feature::Storage8, list))),
    flag("no-16bit-storage", "It has no 16-bit access to these.",
        Text("CLASS,...", |s, list| s.lack_storage(Feature::Storage16, list))),
    flag("rounding-mode-rte", "Ask that floats of these widths round to nearest: 16, 32, 64.",
        Text("WIDTH,...", |s, list| add_widths(&mut s.float_modes.rounding_to_even, list))),
    flag("signed-zero-inf-nan-preserve", "Ask that they keep signed zeros, infinities and NaNs.",
        Text("WIDTH,...", |s, list| add_widths(&mut s.float_modes.special_values, list))),
    flag("denorm-preserve", "Ask that they keep denormals.",
        Text("WIDTH,...", |s, list| add_widths(&mut s.float_modes.kept_denormals, list))),
    flag("denorm-flush-to-zero", "Ask that they flush denormals.",
        Text("WIDTH,...", |s, list| add_widths(&mut s.float_modes.flushed_denormals, list))),
    flag("spv-khr-fma", "Use OpFmaKHR for their fma.", Text("WIDTH,...", |s, list| add_widths(&mut s.options.abi.fused, list))),
    flag("use-native-builtins", "Take the device's own instruction for these functions.",
        Text("NAME,...", |s, list| { s.options.native_builtins.extend(items(list).map(String::from)); Ok(()) })),
    flag("cl-native-math", "Take it for all of them, and imply -cl-fast-relaxed-math.", Switch(native_math)),
    flag("hack-mul-extended", "Avoid OpUMulExtended and OpSMulExtended.", Switch(|s, on| s.options.abi.has_extended_products = !on)),
    flag("hack-image1d-buffer-bgra", "The host binds a buffer image in CL_BGRA as CL_RGBA.",
        Switch(|s, on| s.options.abi.binds_bgra_as_rgba = on)),
];

#[rustfmt::skip]
const INTERFACE: &[Flag] = &[
    flag("physical-storage-buffers", "Reach buffers by their addresses. It needs -arch=spir64.",
        Switch(|s, on| s.options.pointers = if on { Pointers::Physical } else { Pointers::Logical })),
    flag("max-pushconstant-size", "Push at most this much. The default is 128.",
        Text("BYTES", |s, bytes| number(bytes).map(|bytes| s.options.abi.push_constant_bytes = Some(bytes & !3)))),
    flag("max-ubo-size", "Put at most this much in a uniform buffer. The default is 65536.",
        Text("BYTES", |s, bytes| number(bytes).map(|bytes| s.options.abi.uniform_buffer_bytes = bytes & !3))),
    flag("pod-pushconstant", "Always push a kernel's values.", Switch(|s, on| s.place_values(Values::Pushed, on))),
    flag("pod-ubo", "Always put them in a uniform buffer.", Switch(|s, on| s.place_values(Values::Uniform, on))),
    flag("global-offset", "The host gives a global offset.", Switch(|s, on| s.has_global_offset = on)),
    flag("global-offset-push-constant", "It pushes that offset.", Switch(|s, on| s.pushes_global_offset = on)),
    flag("cl-arm-non-uniform-work-group-size", "It splits a range into dispatches, as by default from OpenCL C 2.0 on.",
        Switch(|s, on| s.has_arm_non_uniform_groups = on)),
    flag("uniform-workgroup-size", "It never does.", Switch(|s, on| s.assumes_uniform_groups = on)),
    flag("module-constants-in-storage-buffer", "It makes a buffer for the module's constants.",
        Switch(|s, on| s.options.abi.binds_constants = on)),
    flag("enable-printf", "It has a buffer for printf, and for the reports of failures.", Switch(|s, on| s.has_printf = on)),
    flag("printf-buffer-size", "The size of that buffer. The default is 1048576.", Text("BYTES", printf_buffer_size)),
];

const GROUPS: [(&str, &[Flag]); 4] =
    [("Files", FILES), ("The language", LANGUAGE), ("The device", DEVICE), ("The interface", INTERFACE)];

const NO_WORKAROUND: &str = "llspv lacks this workaround for a driver";

/// Options that the help leaves out. `docs/reference/clspv.md` says why each has nothing to do, or is refused.
#[rustfmt::skip]
const UNLISTED: &[Flag] = &[
    idle("cl-denorms-are-zero"), idle("cl-kernel-arg-info"), idle("cl-no-signed-zeroes"), idle("cl-no-subgroup-ifp"),
    idle("cl-strict-aliasing"), idle("create-library"), idle("enable-link-options"),
    idle("long-vector"), idle("rewrite-packed-structs"), idle("work-dim"), idle("enable-opaque-pointers"),
    idle("decorate-nonuniform"), idle("relaxed-ubo-layout"), idle("scalar-block-layout"), idle("std430-ubo-layout"),
    idle("untyped-pointers"),
    idle("inline-entry-points"), idle("no-dra"), idle("no-inline-single"), idle("no-smsv"), idle("no-zero-allocas"),
    idle("vec3-to-vec4"), idle("no-vec3-to-vec4"),
    idle("hack-block-order"), idle("hack-convert-to-float"), idle("hack-dis"), idle("hack-initializers"),
    idle("hack-logical-ptrtoint"),
    flag("cluster-pod-kernel-args", "", Only(true, "llspv always keeps a kernel's values together")),
    flag("constant-args-ubo", "", Only(false, "llspv binds every buffer argument as a storage buffer")),
    flag("distinct-kernel-descriptor-sets", "", Only(false, "llspv has one set for the arguments of all kernels")),
    refused("hack-clamp-width", NO_WORKAROUND), refused("hack-inserts", NO_WORKAROUND),
    refused("hack-phis", NO_WORKAROUND), refused("hack-scf", NO_WORKAROUND), refused("hack-undef", NO_WORKAROUND),
    refused("show-ids", "`llspv -S` shows the module"),
    refused("verify", "it is for clspv's own tests"),
];

pub fn find(name: &[u8]) -> Option<&'static Flag> {
    GROUPS.iter().flat_map(|group| group.1).chain(UNLISTED).find(|flag| flag.name.as_bytes() == name)
}

impl Settings {
    /// clspv's defaults, which ask less of a host than llspv's own.
    pub fn new() -> Self {
        let abi = Abi { uniform_buffer_bytes: 1 << 16, binds_constants: false, ..Abi::default() };
        Self {
            output: None,
            format: Format::Spirv,
            reads_ir: false,
            standard: OPENCL_1_2.1,
            is_64_bit: false,
            has_images: true,
            has_arm_dot_products: false,
            has_arm_non_uniform_groups: false,
            features: Vec::new(),
            clang: Clang::default(),
            options: Options { profile: Some(Profile::Clvk), max_version: Some((1, 0)), abi, ..Options::default() },
            assumes_uniform_groups: false,
            has_global_offset: false,
            pushes_global_offset: false,
            has_printf: false,
            float_modes: FloatModes::default(),
        }
    }

    /// Sets what follows from several options together.
    pub fn settle(&mut self) -> Result<(), &'static str> {
        let is_physical = self.options.pointers == Pointers::Physical;
        if is_physical && !self.is_64_bit {
            return Err("`-physical-storage-buffers` needs `-arch=spir64`");
        }
        if self.float_modes.kept_denormals.0 & self.float_modes.flushed_denormals.0 != 0 {
            return Err("`-denorm-preserve` and `-denorm-flush-to-zero` name the same width");
        }
        self.options.target = match self.options.max_version {
            Some((1, 6)) => Target::Vulkan1_3,
            Some((1, 5)) => Target::Vulkan1_2,
            // An older device has the addresses by an extension, which a module of an older version declares.
            _ if is_physical => Target::Vulkan1_2,
            _ => Target::Vulkan1_1,
        };

        let abi = &mut self.options.abi;
        let allows_smaller_groups = self.has_arm_non_uniform_groups || self.standard.version >= 200;
        abi.splits_ranges = allows_smaller_groups && !self.assumes_uniform_groups;
        abi.global_offset = match self.has_global_offset {
            _ if self.pushes_global_offset => GlobalOffset::Pushed,
            true if abi.splits_ranges => GlobalOffset::Pushed,
            true => GlobalOffset::Specialized,
            false => GlobalOffset::Zero,
        };
        abi.float_modes = Some(self.float_modes);
        if !self.has_printf {
            abi.printf_bytes = None;
        }
        Ok(())
    }

    fn set(&mut self, feature: Feature, is_present: bool) {
        self.options.without.retain(|&other| other != feature);
        if !is_present {
            self.options.without.push(feature);
        }
    }

    fn lack_storage(&mut self, feature: Feature, classes: &str) -> Result<(), String> {
        for class in items(classes) {
            if choose(class, STORAGE_CLASSES)? {
                self.set(feature, false);
            }
        }
        Ok(())
    }

    /// The last such option wins.
    fn place_values(&mut self, place: Values, on: bool) {
        let values = &mut self.options.abi.values;
        if on {
            *values = place;
        } else if *values == place {
            *values = Values::WhereTheyFit;
        }
    }
}

/// clvk ends some lists with a comma.
fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').filter(|item| !item.is_empty())
}

fn add_widths(widths: &mut Widths, list: &str) -> Result<(), String> {
    for name in items(list) {
        widths.0 |= choose(name, WIDTHS)?;
    }
    Ok(())
}

fn number(text: &str) -> Result<u32, String> {
    text.parse().map_err(|_| format!("`{text}` is no number of bytes below 4 GiB"))
}

fn printf_buffer_size(settings: &mut Settings, text: &str) -> Result<(), String> {
    const MOST: u32 = 1 << 30;
    let bytes = number(text)?;
    if !(LEAST_PRINTF_BYTES..=MOST).contains(&bytes) {
        return Err(format!("{bytes} is not between {LEAST_PRINTF_BYTES} and {MOST}"));
    }
    settings.options.abi.printf_bytes = Some(bytes & !3);
    Ok(())
}

fn native_math(settings: &mut Settings, on: bool) {
    if on {
        settings.options.native_builtins.push("all".into());
        settings.clang.arguments.push("-cl-fast-relaxed-math".into());
    }
}

fn help() -> String {
    let head = "llspv in the place of clspv: compiles OpenCL C, through clang, to SPIR-V for Vulkan.\n\n\
                Usage: clspv [INPUT...] [OPTION...]\n       \
                llspv clspv [INPUT...] [OPTION...]\n\n\
                The default input is standard input. An option may have one dash or two, and a switch takes =0 or =1.\n\
                -D, -U, -I and -W go to clang, which is $CLANG or the one on PATH.\n";
    head.to_owned() + &describe(&GROUPS)
}
