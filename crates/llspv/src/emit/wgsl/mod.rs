//! Writes WGSL for WebGPU, from the structured IR that Vulkan's emitter gets too.
//!
//! Each instruction becomes one `let`, and each phi a `var`. All integers are `u32`, and a signed operation converts its
//! operands. Of the input's text, only names reach the module, and of those only ASCII letters and digits.
//!
//! ```text
//! %q = sdiv i32 %a, %b    =>    let v7 = u32(i32(v5) / i32(v6));
//! store %q, element %i          out_0[v3] = v7;
//! ```

mod entry_points;
mod functions;
mod images;
mod instructions;
mod interface;
mod limits;
mod names;
mod operations;
mod scopes;
mod templates;
mod values;
mod variables;

use std::fmt::Write;

use llspv_spirv::BuiltIn;
use rustc_hash::FxHashSet;

pub use self::images::Texture;
pub use self::interface::Reflected;
use crate::error::{Error, Result};
use crate::ir::{Global, Module, SideTable};
use crate::options::WebGpu;
use crate::program::Program;
use crate::shader::Lowered;
use crate::shader::calls::Calls;
use crate::shader::interface::Interface;

pub struct Written {
    pub source: String,
    pub reflected: Reflected,
}

struct Writer<'a> {
    module: &'a mut Module,
    options: &'a WebGpu,
    calls: &'a Calls,
    interface: &'a Interface,
    /// Types, overrides and variables, as they are first used.
    declarations: String,
    /// The functions of our own that the module calls.
    helpers: String,
    /// The names of both.
    declared: FxHashSet<String>,
    variables: variables::Declared,
    images: images::Declared,
    has_sub_groups: bool,
    has_halves: bool,
    /// Of the function that is being written.
    current: functions::Current,
}

/// What a function itself names of the module. An entry point's layout has just what it and its callees name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    BuiltIn(BuiltIn),
    /// By its place among those that are declared.
    Variable(usize),
    Image(usize),
    Vote,
}

pub fn module(program: &mut Program<'_>, shader: Lowered, options: &WebGpu) -> Result<Written> {
    let Lowered { calls, interface, structures, .. } = shader;
    let limits = limits::Limits::new(options)?;
    let mut writer = Writer {
        variables: variables::Declared::survey(program, &calls, &interface)?,
        images: images::Declared::survey(&interface),
        module: &mut program.module,
        options,
        calls: &calls,
        interface: &interface,
        declarations: String::new(),
        helpers: String::new(),
        declared: FxHashSet::default(),
        has_sub_groups: false,
        has_halves: false,
        current: functions::Current::default(),
    };
    writer.check_format_options()?;
    let mut functions = String::new();
    let mut kernels = vec![String::new(); calls.kernels.len()];
    let mut uses = SideTable::<Global, Vec<Use>>::default();
    for &function in calls.order.iter().rev() {
        let body = program.bodies[function].take().ok_or_else(|| Error::internal("a function has no body"))?;
        let text =
            writer.function(&body, &structures[function]).map_err(|error| error.placed_in(writer.module, &body))?;
        uses[function] = std::mem::take(&mut writer.current.uses).into_iter().collect();
        match calls.entry_point(function) {
            Some(kernel) => kernels[kernel] = text,
            None => functions += &text,
        }
    }

    let reached: Vec<Vec<Use>> = calls.kernels.iter().map(|&kernel| reached_from(kernel, &calls, &uses)).collect();
    let mut headers = Vec::new();
    for (kernel, reached) in reached.iter().enumerate() {
        headers.push(writer.entry_header(kernel, reached)?);
    }
    let mut source = writer.directives() + &writer.declarations + &writer.helpers + &functions;
    let texts = [&source].into_iter().chain(&kernels).chain(headers.iter().map(|header| &header.rest));
    let names = names::entry_points(writer.module, &calls.kernels, texts.map(String::as_str))?;
    for ((header, name), statements) in headers.iter().zip(&names).zip(&kernels) {
        _ = write!(source, "\n{}\nfn {name}{}{statements}}}\n", header.attributes, header.rest);
    }
    Ok(Written { source, reflected: writer.reflect(&reached, names, limits)? })
}

/// What a kernel and all that it calls use, in order.
fn reached_from(kernel: Global, calls: &Calls, uses: &SideTable<Global, Vec<Use>>) -> Vec<Use> {
    let mut all = Vec::new();
    let mut seen = FxHashSet::default();
    let mut pending = vec![kernel];
    while let Some(function) = pending.pop() {
        all.extend(&uses[function]);
        pending.extend(calls.callees(function).iter().filter(|&&callee| seen.insert(callee)));
    }
    all.sort_unstable();
    all.dedup();
    all
}

impl Writer<'_> {
    /// Whether `name` is yet to be declared, which the caller then does.
    fn is_new(&mut self, name: &str) -> bool {
        !self.declared.contains(name) && self.declared.insert(name.to_owned())
    }

    fn features(&self) -> Vec<&'static str> {
        let features = [("shader-f16", self.has_halves), ("subgroups", self.has_sub_groups)];
        features.into_iter().filter(|feature| feature.1).map(|feature| feature.0).collect()
    }

    fn directives(&self) -> String {
        let mut text = String::new();
        if self.has_halves {
            text += "enable f16;\n";
        }
        // A collective is for the work-items that reach it, as on Vulkan.
        if self.has_sub_groups {
            text += "enable subgroups;\ndiagnostic(off, subgroup_uniformity);\n";
        }
        text
    }

    fn need_sub_groups(&mut self) -> Result<()> {
        self.has_sub_groups = true;
        if !self.options.subgroups {
            return Err(Error::forbidden("core WebGPU has no sub-groups; `--enable subgroups` asks for that feature"));
        }
        Ok(())
    }
}
