//! Every pass, in the order that it runs. A target's pipeline is the rows that name it.

use std::sync::LazyLock;

use super::runner::{Order, Output, Pass, Targets, each, function, loaded, program, run_shared};
use crate::emit::opencl::Vendors;
use crate::error::{Error, Result};
use crate::front::builtins::{self, Builtins};
use crate::front::warps::{self, Warps};
use crate::front::{self, Expander, aliases, arguments, calls, constant_expressions, constructors, convergence};
use crate::front::{cuda, cxx, device_library, dispatch, globals, guards, hlsl, recursion, spaces, traps, unsupported};
use crate::ir::Features as F;
use crate::kernel::{by_value, cycles, long_math, scopes, switches};
use crate::legalize::{Intrinsics, Native, TypeLegalizer, allocas, atomics, bfloat, freeze, zeroing};
use crate::options::{Options, Target};
use crate::program::Program;
use crate::program::library::Lower;
use crate::shader::{self, Shader, barriers, emulate, exits, structurize, web};
use crate::{emit, optimize};

const OPENCL: Targets = Targets::OPENCL;
const VULKAN: Targets = Targets::VULKAN;
const KERNELS: Targets = Targets::KERNELS;
const SHADERS: Targets = Targets::SHADERS;
const WEB: Targets = Targets::WEB;
const BOTH: Targets = Targets::all();
const ALWAYS: F = F::empty();

/// A `program` pass sees the whole program, and a `loaded` one runs only if all bodies are in memory by then. `each` takes
/// one body at a time through the `function` passes after it, each of which runs only on a body with one of its features.
#[rustfmt::skip]
pub(super) static PASSES: &[Pass] = &[
    // The front: whatever the input's dialect, one is left.
    program("load", BOTH, |s, p| front::load_if_needed(p, s.options)),
    loaded("cuda", KERNELS, |s, p| cuda::flatten::run(p, s.options)),
    loaded("aliases", BOTH, |_, p| aliases::resolve(p)),
    program("tokens", SHADERS, |_, p| hlsl::tokens::keep(p)),
    program("flatten", SHADERS, |_, p| hlsl::constructors::call(p).and_then(|()| shader::inlining::flatten(p))),
    program("subprograms", SHADERS, |_, p| hlsl::subprograms::attach(p)),
    program("shader-resources", SHADERS, |_, p| hlsl::resources::prepare(p)),
    program("shader-variables", SHADERS, |_, p| hlsl::variables::localize(p)),
    program("ports", SHADERS, |_, p| hlsl::ports::connect(p)),
    loaded("rust-print", KERNELS, |_, p| front::print::lower(p)),
    loaded("cuda-printf", KERNELS, |_, p| cuda::printf::lower(p)),
    loaded("device-library", KERNELS, |s, p| device_library::expand(p, s.options)),
    loaded("cuda-calls", KERNELS, |_, p| cuda::calls::lower(p)),
    loaded("exit-handlers", BOTH, |_, p| cxx::remove_all_exit_handlers(p)),
    loaded("constructors", KERNELS, |s, p| constructors::settle(p, s.options.abilities(), expander())),
    loaded("guards", BOTH, |_, p| guards::evaluate(p, expander())),
    loaded("dispatch", KERNELS, |s, p| dispatch::lower_or_keep(p, s.options)),
    loaded("cuda-shared", KERNELS, |_, p| cuda::dynamic_shared::pass_as_argument(p)),
    loaded("warp-calls", KERNELS, |s, p| warps::calls::lower(p, &mut s.warps, s.options)),
    loaded("rounds", KERNELS, |s, p| warps::rounds::lower(p, &mut s.warps, s.options, optimize::inline_demanded)),
    loaded("meetings", KERNELS, |s, p| warps::together::lower(p, &mut s.warps)),
    loaded("cuda-inlining", OPENCL, |_, p| cuda::inlining::ask_for(p)),
    loaded("cuda-interface", KERNELS, |s, p| cuda::interface::describe(p, s.options)),
    program("annotations", OPENCL, |s, p| s.note_annotations(p)),
    program("handles", KERNELS, |_, p| builtins::infer_handles(p)),
    program("globals", BOTH, |_, p| globals::prepare(p)),
    program("arguments", KERNELS, |_, p| arguments::prepare(p)),
    program("convergence", KERNELS, |_, p| convergence::check(p)),
    loaded("recursion-depth", KERNELS, |s, p| recursion::guard_calls(p, s.options)),
    program("traps", BOTH, |s, p| traps::propagate(p, s.options)),
    loaded("idle-loops", OPENCL, |_, p| traps::idle_loop::add_for_cuda(p)),
    loaded("cuda-imports", KERNELS, |s, p| cuda::imports::refuse(p, s.options)),
    program("spaces", KERNELS, |_, p| spaces::infer(p)),
    loaded("cuda-queries", KERNELS, |_, p| cuda::queries::answer(p)),
    loaded("recursion", KERNELS, |s, p| recursion::make_loops(p, s.options)),

    // Legalization: only what SPIR-V can express is left.
    program("zeroing", BOTH, |s, p| zeroing::clear_local_variables(p, s.options.abilities().linkage)),
    program("cycles", OPENCL, |_, p| cycles::cut(p)),
    program("global-types", BOTH, |s, p| TypeLegalizer::new(p, s.native).map(|types| s.types = Some(types))),
    each(OPENCL, Order::AsEmitted),
    each(VULKAN, Order::FromKernels),
    function("scopes", OPENCL, F::ATOMIC, |_, cx, body| scopes::narrow_default(cx, body)),
    function("unwinding", BOTH, F::UNSUPPORTED, |_, cx, body| calls::remove_unwinding(cx, body, false)),
    function("unsupported", BOTH, F::UNSUPPORTED, |s, cx, body| unsupported::refuse(cx, body, s.enables("SPV_INTEL_inline_assembly"))),
    function("calls", BOTH, F::IRREGULAR_CALL, |s, cx, body| calls::adapt_or_keep(cx, body, s.enables("SPV_INTEL_function_pointers"))),
    function("constant-expressions", BOTH, F::CONSTANT_EXPRESSION, |_, cx, body| constant_expressions::expand(cx, body)),
    function("builtins", BOTH, ALWAYS, |s, cx, body| s.builtins.lower(cx, body, s.options)),
    function("private-allocas", BOTH, F::ALLOCA, |_, cx, body| allocas::make_private(cx, body)),
    function("looping-allocas", BOTH, F::ALLOCA, |s, cx, body| allocas::separate_iterations(cx, body, s.options)),
    function("intrinsics", BOTH, F::INTRINSIC, |s, cx, body| s.intrinsics.expand(cx, body, s.options)),
    function("atomics", BOTH, F::ATOMIC, |s, cx, body| atomics::expand(cx, body, s.options)),
    function("bfloat", BOTH, F::BFLOAT, |s, cx, body| bfloat::compute_in_float(cx, body, s.options)),
    function("freeze", BOTH, F::FREEZE, |_, cx, body| freeze::remove(cx, body)),
    function("unreachable", BOTH, F::UNREACHABLE, |_, cx, body| traps::return_from_unreachable(cx, body)),
    function("types", BOTH, ALWAYS, |s, cx, body| ready(&mut s.types)?.run(cx, body)),

    // A kernel for OpenCL. Its body is then emitted, before the next is read.
    function("by-value", OPENCL, ALWAYS, |_, cx, body| by_value::copy_if_written(cx, body)),
    function("switch-edges", OPENCL, F::SWITCH, |_, cx, body| switches::separate_edges(cx, body)),
    function("long-math", OPENCL, F::ODD_VECTOR, |_, cx, body| long_math::split(cx, body)),

    // A shader for Vulkan or WebGPU.
    program("wide-atomics", WEB, |_, p| web::wide_atomics::lock(p)),
    program("shader-builtins", VULKAN, |s, p| shader::builtins::lower(p, &ready(&mut s.shader)?.device, library_legalizer)),
    program("inline", VULKAN, |s, p| s.inline(p)),
    program("resources", Targets::VULKAN_KERNELS.union(WEB), |s, p| ready(&mut s.shader)?.lower_resources(p)),
    program("declared", SHADERS, |s, p| ready(&mut s.shader)?.lower_declared_resources(p)),
    program("small-floats", VULKAN, |s, p| emulate::floats(p, &ready(&mut s.shader)?.device)),
    program("interface", VULKAN, |s, p| ready(&mut s.shader)?.lay_out_interface(p)),
    program("memory", VULKAN, |s, p| ready(&mut s.shader)?.lower_memory(p, s.options)),
    each(VULKAN, Order::CalleesFirst),
    function("barriers", VULKAN, ALWAYS, |_, cx, body| barriers::lower(cx, body)),
    function("work-items", VULKAN, ALWAYS, |s, cx, body| ready(&mut s.shader)?.lower_work_items(cx, body)),
    function("simplify", VULKAN, ALWAYS, |s, cx, body| s.optimizer.finish(cx, body)),
    function("half-bits", WEB, ALWAYS, |_, cx, body| web::half_bits::remove_bitcasts(cx, body)),
    program("small-integers", VULKAN, |s, p| emulate::integers(p, &ready(&mut s.shader)?.device)),
    program("contraction", Targets::VULKAN_KERNELS, |_, p| shader::contraction::allow_isolated(p)),
    program("ordering", WEB, |s, p| ready(&mut s.shader)?.check_ordering(p)),
    each(VULKAN, Order::CalleesFirst),
    function("roundings", WEB, ALWAYS, |s, cx, body| web::roundings::protect(cx, body, ready(&mut s.shader)?.variables()?)),
    function("uniform-barriers", WEB, ALWAYS, |s, cx, body| web::rounds::unify_barriers(cx, body, ready(&mut s.shader)?.variables()?)),
    function("switch-trees", Targets::VULKAN_KERNELS.union(SHADERS), F::SWITCH, |_, cx, body| structurize::switches::make_trees(cx, body)),
    function("stage", SHADERS, ALWAYS, |s, cx, body| ready(&mut s.shader)?.fit_stage(cx, body)),
    function("exits", Targets::VULKAN_KERNELS.union(SHADERS), F::EXIT, |_, cx, body| exits::end_blocks(cx, body)),
    function("structurize", VULKAN, ALWAYS, |s, cx, body| ready(&mut s.shader)?.structurize(cx, body)),
    program("emit", VULKAN, |s, p| s.emit_shader(p)),
];

/// What the passes keep from one to the next.
pub(super) struct State<'a> {
    pub options: &'a Options,
    native: Native,
    warps: Warps,
    builtins: Builtins,
    intrinsics: Intrinsics,
    types: Option<TypeLegalizer>,
    optimizer: optimize::Optimizer,
    pub vendors: Vendors,
    pub shader: Option<Shader>,
    pub output: Option<Output>,
}

impl<'a> State<'a> {
    pub fn new(program: &Program<'_>, options: &'a Options) -> Result<Self> {
        let shader = options.target.vulkan_minor().map(|_| Shader::new(options, &program.module)).transpose()?;
        let native = match &shader {
            Some(shader) => shader.device.native(),
            None => long_math::native(&program.module, options),
        };
        Ok(Self {
            options,
            native,
            warps: Warps::default(),
            builtins: Builtins::default(),
            intrinsics: Intrinsics::default(),
            types: None,
            optimizer: optimize::Optimizer::default(),
            vendors: Vendors::default(),
            shader,
            output: None,
        })
    }

    fn enables(&self, extension: &str) -> bool {
        self.options.enables_kernel_extension(extension)
    }

    fn note_annotations(&mut self, program: &mut Program<'_>) -> Result<()> {
        self.vendors = Vendors::new(&mut program.module, self.options);
        Ok(())
    }

    fn inline(&mut self, program: &mut Program<'_>) -> Result<()> {
        let inlined = match ready(&mut self.shader)?.device.is_web {
            true => shader::inlining::inline_with_barriers(program),
            false => shader::inlining::inline(program),
        };
        // Where bodies are read one at a time, recursion shows only here. The front removes it once it has them all.
        inlined.inspect_err(|_| program.break_assumption())
    }

    fn emit_shader(&mut self, program: &mut Program<'_>) -> Result<()> {
        let shader = self.shader.take().ok_or_else(out_of_order)?;
        let device = shader.device;
        self.output = Some(if device.is_web {
            Output::Wgsl(Box::new(emit::wgsl::module(program, shader.finish()?, &self.options.webgpu)?))
        } else {
            let words = emit::vulkan::module(program, shader.finish()?, self.options)?;
            emulate::check_capabilities(&words, &device)?;
            Output::Spirv(words)
        });
        Ok(())
    }
}

/// What an earlier pass was to leave.
pub(super) fn ready<T>(slot: &mut Option<T>) -> Result<&mut T> {
    slot.as_mut().ok_or_else(out_of_order)
}

pub(super) fn out_of_order() -> Error {
    Error::internal("a pass runs before one that it needs")
}

/// The expansion of intrinsics, for the front's evaluator.
pub fn expander() -> Expander {
    let mut intrinsics = Intrinsics::default();
    Box::new(move |cx, body, options| intrinsics.expand(cx, body, options))
}

/// The function passes that both targets share, for the bodies of the math library. It needs no other.
fn library_legalizer(library: &mut Program<'_>, native: Native) -> Result<Lower> {
    static OPTIONS: LazyLock<Options> = LazyLock::new(Options::default);
    let types = Some(TypeLegalizer::new(library, native)?);
    let mut state = State { native, types, ..State::new(library, &OPTIONS)? };
    Ok(Box::new(move |cx, body| run_shared(&mut state, cx, body)))
}

/// The passes of `target`, in order.
pub fn pass_names(target: Target) -> impl Iterator<Item = &'static str> {
    PASSES.iter().filter(move |pass| pass.serves(target)).filter_map(Pass::name)
}
