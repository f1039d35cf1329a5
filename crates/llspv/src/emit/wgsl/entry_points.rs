//! The header of an entry point, and the built-in values that it takes.
//!
//! Only an entry point has those. It copies each to a private variable, which is all that a called function sees.

use std::fmt::Write;

use llspv_spirv::BuiltIn;

use super::{Use, Writer};
use crate::error::{Error, Result};
use crate::ir::{Body, Type, Value};

const AXES: &str = "vec3<u32>";

/// Each with its name in WGSL and its type.
const BUILT_INS: [(BuiltIn, &str, &str); 9] = [
    (BuiltIn::GlobalInvocationId, "global_invocation_id", AXES),
    (BuiltIn::LocalInvocationId, "local_invocation_id", AXES),
    (BuiltIn::LocalInvocationIndex, "local_invocation_index", "u32"),
    (BuiltIn::WorkgroupId, "workgroup_id", AXES),
    (BuiltIn::NumWorkgroups, "num_workgroups", AXES),
    (BuiltIn::SubgroupLocalInvocationId, "subgroup_invocation_id", "u32"),
    (BuiltIn::SubgroupMaxSize, "subgroup_size", "u32"),
    (BuiltIn::SubgroupId, "subgroup_id", "u32"),
    (BuiltIn::NumSubgroups, "num_subgroups", "u32"),
];

/// OpenCL's size of a sub-group counts its work-items, and WGSL's its places.
const SUB_GROUP_COUNT: &str = "subgroup_count";
/// A dispatch that runs has some work-groups, which a driver does not know as it compiles.
const OPAQUE_TRUTH: &str = "is_running";

/// WGSL takes only what `workgroupUniformLoad` gives as the same for all, and not every compiler has that for an atomic.
/// Where local memory starts with old values, the first vote may be true, which costs only a round.
const VOTE: &str = "
var<workgroup> group_votes: atomic<u32>;
var<workgroup> group_verdict: u32;

fn any_in_group(a0: bool, a1: u32) -> bool {
  if a0 { atomicStore(&group_votes, 1u); }
  workgroupBarrier();
  if a1 == 0u { group_verdict = atomicExchange(&group_votes, 0u); }
  return workgroupUniformLoad(&group_verdict) != 0u;
}
";
/// WebGPU rounds each variable of local memory up to 16 bytes.
pub const VOTE_BYTES: u64 = 32;

/// What stands before a kernel's name, and between that and its statements.
pub struct Header {
    pub attributes: String,
    pub rest: String,
}

impl Writer<'_> {
    pub(super) fn built_in(&mut self, variable: BuiltIn) -> Result<String> {
        self.current.uses.insert(Use::BuiltIn(variable));
        if variable == BuiltIn::SubgroupSize {
            self.need_sub_groups()?;
            return Ok(self.private(SUB_GROUP_COUNT, "u32"));
        }
        let row = BUILT_INS.iter().find(|row| row.0 == variable);
        let (_, name, ty) =
            row.ok_or_else(|| Error::unsupported(format!("WebGPU has no built-in value {variable}")))?;
        if name.contains("subgroup") {
            self.need_sub_groups()?;
        }
        Ok(if self.current.is_kernel { (*name).into() } else { self.private(&format!("own_{name}"), ty) })
    }

    pub(super) fn opaque_truth(&mut self) -> String {
        self.current.uses.insert(Use::BuiltIn(BuiltIn::NumWorkgroups));
        self.private(OPAQUE_TRUTH, "bool")
    }

    fn private(&mut self, name: &str, ty: &str) -> String {
        if self.is_new(name) {
            _ = writeln!(self.declarations, "var<private> {name}: {ty};");
        }
        name.into()
    }

    pub(super) fn vote(&mut self, body: &Body, vote: Value) -> Result<String> {
        self.current.uses.insert(Use::Vote);
        if self.is_new("any_in_group") {
            self.helpers += VOTE;
        }
        Ok(format!("any_in_group({}, {})", self.operand(body, vote)?, self.built_in(BuiltIn::LocalInvocationIndex)?))
    }

    /// Needs: all functions are written.
    pub(super) fn entry_header(&mut self, kernel: usize, uses: &[Use]) -> Result<Header> {
        let mut params = Vec::new();
        let mut start = String::new();
        for (variable, name, ty) in BUILT_INS.into_iter().filter(|row| uses.contains(&Use::BuiltIn(row.0))) {
            params.push(format!("@builtin({name}) {name}: {ty}"));
            if self.declared.contains(&format!("own_{name}")) {
                _ = writeln!(start, "  own_{name} = {name};");
            }
            if variable == BuiltIn::NumWorkgroups && self.declared.contains(OPAQUE_TRUTH) {
                _ = writeln!(start, "  {OPAQUE_TRUTH} = {name}.x != 0u;");
            }
        }
        if uses.contains(&Use::BuiltIn(BuiltIn::SubgroupSize)) {
            _ = writeln!(start, "  {SUB_GROUP_COUNT} = subgroupAdd(1u);");
        }
        let sides = match (self.interface.kernels[kernel].required_size, self.interface.group_size_ids) {
            (Some(size), _) => size.map(|side| side.to_string()).to_vec(),
            (_, ids) => ids.iter().flatten().map(|&id| self.overridden(id, Type::I32, "1u")).collect::<Result<_>>()?,
        };
        let attributes = format!("@compute @workgroup_size({})", sides.join(", "));
        Ok(Header { attributes, rest: format!("({}) {{\n{start}", params.join(", ")) })
    }
}
