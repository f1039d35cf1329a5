//! Assembles a module around a few instructions, compiles it, and runs it.

use llspv::{Error, Options, Pointers, Target};
use llspv_testkit::run::{Arg, Device, LoadOptions, Range};
use llspv_testkit::{intel, lavapipe, spirv_as, spirv_val};

const DECLARATIONS: &str = "
    %void = OpTypeVoid
    %bool = OpTypeBool
    %byte = OpTypeInt 8 0
    %int = OpTypeInt 32 0
    %long = OpTypeInt 64 0
    %float = OpTypeFloat 32
    %int2 = OpTypeVector %int 2
    %int3 = OpTypeVector %int 3
    %int4 = OpTypeVector %int 4
    %long3 = OpTypeVector %long 3
    %global = OpTypePointer CrossWorkgroup %int
    %private = OpTypePointer Function %int
    %generic = OpTypePointer Generic %int
    %signature = OpTypeFunction %void %global
    %minus7 = OpConstant %int 0xfffffff9
    %minus3 = OpConstant %int 0xfffffffd";

/// A module whose kernel `test` takes the buffer `%out`. It has the usual types, and the integers `%c0` to `%c31`.
#[derive(Clone, Copy, Default)]
pub struct Kernel<'a> {
    /// Capabilities and extensions.
    pub needs: &'a str,
    /// Execution modes, strings, names and decorations.
    pub notes: &'a str,
    pub declarations: &'a str,
    pub functions: &'a str,
    /// The instructions of the kernel, after its first label.
    pub code: &'a str,
    /// The integers that it then stores, each with the value that it must have.
    pub results: &'a [(&'a str, i32)],
}

impl Kernel<'_> {
    pub fn words(&self) -> Vec<u32> {
        let Self { needs, notes, declarations, functions, code, results } = self;
        let numbers: String = (0..32).map(|number| format!("%c{number} = OpConstant %int {number}\n")).collect();
        let store = |(at, (id, _)): (usize, &(&str, i32))| {
            format!("%out{at} = OpPtrAccessChain %global %out %c{at}\n OpStore %out{at} {id}\n")
        };
        let stores: String = results.iter().enumerate().map(store).collect();
        let assembly = format!(
            "OpCapability Addresses OpCapability Kernel OpCapability Linkage OpCapability GenericPointer
             OpCapability Int8 OpCapability Int64
             {needs}
             %std = OpExtInstImport \"OpenCL.std\"
             OpMemoryModel Physical64 OpenCL
             OpEntryPoint Kernel %test \"test\"
             {notes} {DECLARATIONS} {numbers} {declarations} {functions}
             %test = OpFunction %void None %signature
             %out = OpFunctionParameter %global
             %entry = OpLabel
             {code}
             {stores}
             OpReturn OpFunctionEnd"
        );
        spirv_as(&assembly, "spv1.6")
    }

    pub fn bytes(&self) -> Vec<u8> {
        bytes(&self.words())
    }

    /// Runs it on both targets.
    #[track_caller]
    pub fn check(&self) {
        self.check_with(&Options::default(), &LoadOptions::default());
    }

    #[track_caller]
    pub fn check_with(&self, options: &Options, load: &LoadOptions) {
        let input = self.bytes();
        let expected: Vec<i32> = self.results.iter().map(|result| result.1).collect();
        for (device, options) in targets(options) {
            let program = device.load_with(&compile(&input, &options), load).unwrap();
            let mut out = vec![0; expected.len()];
            program.run("test", Range::new([1]), [Arg::buffer(&mut out)]).unwrap();
            assert_eq!(out, expected, "on {}", device.info().name);
        }
    }

    /// The assembly of the module that it gives for OpenCL.
    #[track_caller]
    pub fn recompiled(&self, options: &Options) -> String {
        llspv_spirv::disassemble(&compile(&self.bytes(), options)).unwrap()
    }

    #[track_caller]
    pub fn refusal(&self) -> Error {
        llspv::compile(&self.bytes(), &Options::default()).expect_err("the module is accepted")
    }
}

pub fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub fn for_vulkan(options: &Options, pointers: Pointers) -> Options {
    let mut options = options.clone();
    options.target = Target::Vulkan1_2;
    options.pointers = pointers;
    options
}

/// A device of each target, with `options` for it.
pub fn targets(options: &Options) -> [(&'static Device, Options); 2] {
    [(intel(), options.clone()), (lavapipe(), for_vulkan(options, Pointers::Logical))]
}

/// A valid module.
#[track_caller]
pub fn compile(input: &[u8], options: &Options) -> Vec<u32> {
    let words = llspv::compile(input, options).unwrap_or_else(|error| panic!("{}", error.report("the test's input")));
    spirv_val(&words, if options.target == Target::Vulkan1_2 { "vulkan1.2" } else { "spv1.6" });
    words
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in\n{text}");
    }
}
