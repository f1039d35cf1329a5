//! Makes barriers of the meetings that the whole block comes to together. No mask can then be kept waiting.
//!
//! Needs: `rounds` has taken all other meetings. Leaves: no meeting.
//!
//! ```text
//! %lanes = call @llspv.warp.exchange(-1, %x)     =>     barrier
//!                                                       store %x, @llspv.offers[index]
//!                                                       barrier
//!                                                       %lanes = those that have a thread
//! ```

use super::Warps;
use super::meeting::{Fenced, Meeting, Purpose};
use super::thread::rewrite_as_thread;
use crate::error::Result;
use crate::ir::{Body, Context, Rewrite};
use crate::program::Program;

pub fn lower(program: &mut Program<'_>, warps: &mut Warps) -> Result<()> {
    if !program.is_cuda {
        return Ok(());
    }
    for function in program.definitions() {
        program.with_body(function, |module, body| lower_body(module, body, warps))?;
    }
    Ok(())
}

fn lower_body(module: &mut Context, body: &mut Body, warps: &mut Warps) -> Result<()> {
    if !body.all_insts().any(|inst| matches!(Meeting::at(module, body, inst), Some(Meeting::Warp { .. }))) {
        return Ok(());
    }
    rewrite_as_thread(module, body, warps.width, |ir, thread, inst| {
        let Some(Meeting::Warp { purpose, word, .. }) = Meeting::at(ir.module, ir.body, inst) else {
            return Ok(Rewrite::Keep);
        };
        match purpose {
            Purpose::Census | Purpose::Pause => {}
            Purpose::Order => warps.barrier(ir, Fenced::Everything),
            Purpose::Exchange => {
                // Another thread may still be reading the last offers.
                warps.barrier(ir, Fenced::Shared);
                warps.offers.store(ir, thread.index, word);
                warps.barrier(ir, Fenced::Shared);
            }
        }
        Ok(Rewrite::Replace(thread.present(ir)))
    })
}
