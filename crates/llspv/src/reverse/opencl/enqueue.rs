//! Device-side enqueue: ranges, blocks and events, by the calls that clang makes for them.

use llspv_spirv::Op as Opcode;

use crate::front::builtins::names;
use crate::ir::{Handle, Type, TypeKind, Value};
use crate::reverse::call::{Arg, Call};
use crate::reverse::mangle::{Base, Qualifier};

pub fn lower(call: &mut Call<'_, '_>, opcode: Opcode) -> Option<Value> {
    let args = match (opcode, call.args) {
        (Opcode::EnqueueKernel, _) => return kernel(call),
        (Opcode::BuildNDRange, _) => return nd_range(call),
        (Opcode::EnqueueMarker, &[queue, count, waited, returned]) => vec![
            call.signed(queue),
            call.uint(count)?,
            events(call, waited, Qualifier::Const)?,
            events(call, returned, Qualifier::None)?,
        ],
        (Opcode::CaptureEventProfilingInfo, &[event, kind, target]) => {
            let target = call.pointer_to(target, Base::Signed(Type::VOID), Qualifier::None)?;
            vec![call.signed(event), call.signed(kind), target]
        }
        (_, &[ref range @ .., invoke, literal, _size, _align]) => return query(call, opcode, range, [invoke, literal]),
        (_, args) => args.iter().map(|&arg| call.signed(arg)).collect(),
    };
    call.opencl(call.row.name()?, &args, call.result)
}

fn events(call: &mut Call<'_, '_>, pointer: Value, qualifier: Qualifier) -> Option<Arg> {
    let event = call.ir.module.types_mut().intern(TypeKind::Handle(Handle::DeviceEvent));
    let pointer = call.generic(pointer)?;
    call.pointer_to(pointer, Base::Signed(event), qualifier)
}

/// The specification passes a range by value, and most producers its address.
fn range_address(call: &mut Call<'_, '_>, range: Value) -> Value {
    if call.types().is_pointer(call.type_of(range)) { call.viewed(range).0 } else { call.spill(range) }
}

fn nd_range(call: &mut Call<'_, '_>) -> Option<Value> {
    let [global, local, offset] = call.exactly()?;
    let dimensions = call.types().member_count(call.type_of(global)).max(1);
    let size = Base::Unsigned(call.size_type());
    let mut args = Vec::new();
    for sizes in [offset, global, local] {
        args.push(match dimensions {
            1 => call.size(sizes)?,
            _ => {
                let slot = call.spill(sizes);
                call.pointer_to(slot, size, Qualifier::Const)?
            }
        });
    }
    call.opencl(&format!("ndrange_{dimensions}D"), &args, call.result)
}

fn kernel(call: &mut Call<'_, '_>) -> Option<Value> {
    let &[queue, flags, range, count, waited, returned, invoke, literal, _size, _align, ref locals @ ..] = call.args
    else {
        return None;
    };
    let mut args = vec![queue, flags, range_address(call, range), count];
    for pointer in [waited, returned, invoke, literal] {
        args.push(call.generic(pointer)?);
    }
    if locals.is_empty() {
        return call.named("__enqueue_kernel_basic_events", &args, call.result);
    }
    let sizes = locals.iter().map(|&size| local_size(call, size)).collect::<Option<Vec<_>>>()?;
    let size = call.size_type();
    let array = call.ir.module.types_mut().array(size, sizes.len() as u64);
    let sizes = call.ir.construct(array, &sizes);
    args.extend([call.ir.word(locals.len() as u32), call.spill(sizes)]);
    call.named("__enqueue_kernel_events_varargs", &args, call.result)
}

/// As with a range, most producers pass its address.
fn local_size(call: &mut Call<'_, '_>, mut size: Value) -> Option<Value> {
    if call.types().is_pointer(call.type_of(size)) {
        let (pointer, pointee) = call.viewed(size);
        let ty = if pointee == Type::I32 { pointee } else { call.size_type() };
        size = call.ir.load(ty, pointer, call.natural(ty));
    }
    Some(call.size(size)?.value)
}

fn query(call: &mut Call<'_, '_>, opcode: Opcode, range: &[Value], block: [Value; 2]) -> Option<Value> {
    let name = names::kernel_query(opcode)?;
    let mut args: Vec<Value> = range.iter().map(|&range| range_address(call, range)).collect();
    for pointer in block {
        args.push(call.generic(pointer)?);
    }
    call.named(name, &args, call.result)
}
