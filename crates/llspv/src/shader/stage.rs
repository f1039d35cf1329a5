//! Refuses what an entry point's stage lacks, and ends a discarded pixel where no other needs it.
//!
//! Before Vulkan 1.3 only an extension lets a discarded pixel go on as a helper.
//!
//! Needs: memory is lowered, and the body is that of an entry point. Leaves: only what its stage has.
//!
//! ```text
//! DemoteToHelperInvocation     =>     Kill          ; if nothing looks at a neighbour
//! ```

use llspv_spirv::{BuiltIn, Op as Opcode, Scope};

use super::Device;
use super::interface::{Home, Interface};
use crate::error::{Error, Result};
use crate::ir::{Body, Context, Inst, Module, Op, Port, Rewrite, Stage, Type, rewrite};

/// The instructions that take differences within a quad.
#[rustfmt::skip]
const DERIVATIVES: &[Opcode] = &[
    Opcode::DPdx, Opcode::DPdy, Opcode::Fwidth, Opcode::DPdxFine, Opcode::DPdyFine, Opcode::FwidthFine,
    Opcode::DPdxCoarse, Opcode::DPdyCoarse, Opcode::FwidthCoarse, Opcode::ImageSampleImplicitLod,
    Opcode::ImageSampleDrefImplicitLod, Opcode::ImageSparseSampleImplicitLod, Opcode::ImageSparseSampleDrefImplicitLod,
    Opcode::ImageQueryLod,
];

const QUAD_OPERATIONS: &[Opcode] = &[Opcode::GroupNonUniformQuadSwap, Opcode::GroupNonUniformQuadBroadcast];

fn is_one_of(body: &Body, inst: Inst, opcodes: &[Opcode]) -> bool {
    matches!(body.insts[inst].op, Op::Spirv { opcode, .. } if opcodes.contains(&opcode))
}

pub fn has_derivatives(body: &Body) -> bool {
    body.all_insts().any(|inst| is_one_of(body, inst, DERIVATIVES))
}

pub fn fit(module: &mut Context, body: &mut Body, interface: &Interface, device: &Device) -> Result<()> {
    let stage = module.globals[body.function].stage().unwrap_or(Stage::Compute);
    for inst in body.all_insts() {
        if let Some(what) = lacking(module, body, inst, stage, interface) {
            let error = Error::unsupported(format!("a {} shader has no {what}", stage.keyword()));
            return Err(error.at_inst(body.insts[inst].origin));
        }
    }
    if stage != Stage::Compute {
        compute_opaque_truths(module, body, stage)?;
    }
    let has_quads = || body.all_insts().any(|inst| is_one_of(body, inst, QUAD_OPERATIONS));
    if stage == Stage::Pixel && device.minor < 3 && !has_derivatives(body) && !has_quads() {
        kill_at_discards(module, body)?;
    }
    Ok(())
}

fn lacking(module: &Module, body: &Body, inst: Inst, stage: Stage, interface: &Interface) -> Option<&'static str> {
    let is_work_group = |scope| module.as_bits(scope) == Some(Scope::Workgroup.0.into());
    match body.insts[inst].op {
        Op::Spirv { opcode: Opcode::DemoteToHelperInvocation, .. } if stage != Stage::Pixel => Some("`discard`"),
        _ if stage == Stage::Compute => None,
        _ if stage == Stage::Vertex && is_one_of(body, inst, DERIVATIVES) => {
            Some("derivatives, which a sample with no level or gradient takes too")
        }
        Op::Spirv { opcode: Opcode::ControlBarrier | Opcode::MemoryBarrier, args } => {
            let has_group = body.pools.values[args].iter().rev().skip(1).copied().any(is_work_group);
            has_group.then_some("group, which this barrier is for")
        }
        Op::Element { variable, .. } => {
            matches!(interface.variables.get(variable).home, Home::Workgroup { .. }).then_some("`groupshared` memory")
        }
        _ => None,
    }
}

/// A `freeze` of `true` is a truth that no driver can foresee. A compute shader has it from its number of groups.
fn compute_opaque_truths(module: &mut Context, body: &mut Body, stage: Stage) -> Result<()> {
    if !body.all_insts().any(|inst| matches!(body.insts[inst].op, Op::Freeze(_))) {
        return Ok(());
    }
    let position = module.types_mut().vector(Type::F32, 4);
    let (variable, element) =
        if stage == Stage::Pixel { (BuiltIn::FragCoord, position) } else { (BuiltIn::InstanceIndex, Type::I32) };
    let known = body.all_insts().find_map(|inst| match body.insts[inst].op {
        Op::Input { port, .. } if module.ports[port as usize].built_in == Some(variable) => Some(port),
        _ => None,
    });
    let port = known.unwrap_or_else(|| {
        let built_in = Some(variable);
        module.add_port(Port {
            name: Box::default(),
            is_output: false,
            element,
            len: None,
            built_in,
            decorations: vec![],
        })
    });
    rewrite(module, body, |ir, inst| {
        if !matches!(ir.inst(inst).op, Op::Freeze(value) if ir.module.as_bits(value) == Some(1)) {
            return Ok(Rewrite::Keep);
        }
        let input = ir.push(Op::Input { port, index: 0 }, element);
        let first = ir.member(input, 0);
        Ok(Rewrite::Replace(if stage == Stage::Pixel { ir.fgt(first, -2.0) } else { ir.ne(first, -1) }))
    })
}

fn kill_at_discards(module: &mut Context, body: &mut Body) -> Result<()> {
    rewrite(module, body, |ir, inst| {
        if let Op::Spirv { opcode: Opcode::DemoteToHelperInvocation, args } = ir.inst(inst).op {
            ir.set_op(inst, Op::Spirv { opcode: Opcode::Kill, args });
        }
        Ok(Rewrite::Keep)
    })
}
