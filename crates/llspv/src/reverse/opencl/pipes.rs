//! Pipes. Clang calls these functions by plain names, with the instructions' own operands.

use llspv_spirv::{Op as Opcode, Scope};

use crate::front::builtins::names;
use crate::ir::{Handle, Value};
use crate::reverse::call::Call;
use crate::reverse::source_types::permission_suffix;

pub fn lower(call: &mut Call<'_, '_>, opcode: Opcode) -> Option<Value> {
    let (&first, rest) = call.args.split_first()?;
    let (name, operands) = match (opcode, call.row.name()) {
        (Opcode::IsValidReserveId, Some(name)) => return call.opencl(name, &[call.signed(first)], call.result),
        (Opcode::GetNumPipePackets | Opcode::GetMaxPipePackets, Some(name)) => {
            let Handle::Pipe(permission) = call.types().handle(call.type_of(first))? else { return None };
            (format!("{name}{}", permission_suffix(permission)), call.args)
        }
        (_, Some(name)) => (name.to_owned(), call.args),
        (_, None) => (names::scoped(Scope(call.known(first)?), opcode)?.to_owned(), rest),
    };
    let mut args = Vec::new();
    for &operand in operands {
        let is_packet = call.types().is_pointer(call.type_of(operand));
        args.push(if is_packet { call.generic(operand)? } else { operand });
    }
    call.named(&name, &args, call.result)
}
