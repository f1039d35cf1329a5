//! Makes OpenCL's `printf` of NVIDIA's, which packs its arguments into a struct, and of AMD's, which is a chain of calls.
//!
//! Only the format tells what the arguments are, so it must be known. Where it is one of several, as after the optimizer
//! has merged two calls, each gets a call of its own.
//!
//! Needs: flat pointers. Leaves: each format is a literal in constant memory, and so is each string that is known.
//!
//! ```text
//! store i64 %n, %arguments                     =>     call @printf("%ld\n", %n)
//! call @vprintf("%lld\n", %arguments)
//! ```

mod calls;
mod format;

use rustc_hash::FxHashMap;

use self::calls::{Arguments, Callee, Finder, Literal, Print};
use self::format::{Kind, Piece};
use super::{Declarations, strings};
use crate::error::{Error, Result};
use crate::front::{host, traps};
use crate::ir::{
    Access, Align, Body, CastOp, Context, Cursor, Growth, Inst, IntPredicate, Op, Rewrite, SideTable, Type, Value,
    rewrite_calls,
};
use crate::program::Program;

/// The bytes that each part of one of AMD's messages takes.
const SLOT: u64 = 8;

pub fn lower(program: &mut Program<'_>) -> Result<()> {
    let module = &program.module;
    if !program.is_cuda || module.globals.keys().all(|global| calls::callee(module, global).is_none()) {
        return Ok(());
    }
    let finder = Finder::new(program);
    let mut found = Vec::new();
    for body in program.loaded_bodies() {
        found.push((body.function, finder.prints(body).map_err(|error| error.placed_in(module, body))?));
    }
    let mut printer = Printer::default();
    for (function, prints) in found {
        program.with_body(function, |module, body| printer.lower(module, body, &prints))?;
    }
    Ok(())
}

#[derive(Default)]
struct Printer {
    declarations: Declarations,
    texts: FxHashMap<Vec<u8>, Value>,
}

impl Printer {
    fn lower(&mut self, module: &mut Context, body: &mut Body, prints: &SideTable<Inst, Option<Print>>) -> Result<()> {
        let parts = body.all_insts().filter_map(|inst| calls::call(module, body, inst));
        let slots: Vec<usize> = parts.map(|(callee, args)| calls::appended(module, callee, args).len()).collect();
        if slots.is_empty() {
            return Ok(());
        }
        let message_type = module.types_mut().array(Type::I64, slots.iter().sum::<usize>() as u64 + 1);
        let mut message = None;
        rewrite_calls(module, body, |ir, inst| {
            let Some((callee, args)) = calls::call(ir.module, ir.body, inst) else { return Ok(Rewrite::Keep) };
            let args = args.to_vec();
            let message = *message.get_or_insert_with(|| ir.temporary(message_type, Align::covering(SLOT)));
            let mut result = append(ir, callee, &args, message);
            if let Some(print) = &prints[inst] {
                let count = self.print_any(ir, print, message)?;
                result = ir.resize(count, ir.inst(inst).ty, false);
            }
            Ok(Rewrite::Replace(result))
        })?;
        host::remove_dead(module, body)
    }

    /// Gives the number of arguments, as CUDA's `printf` does.
    fn print_any(&mut self, ir: &mut Cursor<'_>, print: &Print, message: Value) -> Result<Value> {
        let reader = || Reader { arguments: &print.arguments, message, next: 0 };
        if let [only] = print.formats[..] {
            return self.print(ir, only, reader());
        }
        let format = reader().format(ir);
        let mut count = ir.word(0);
        for &literal in &print.formats {
            let start = ir.module.address_of(literal.global).into();
            let start = ir.cast(CastOp::AddrSpace, start, Type::PTR);
            let address = ir.byte_address(start, literal.offset as i64);
            let is_chosen = ir.icmp(IntPredicate::Eq, format, address);
            count = ir.when(is_chosen, &[count], |ir| Ok(vec![self.print(ir, literal, reader())?]))?[0];
        }
        Ok(count)
    }

    fn print(&mut self, ir: &mut Cursor<'_>, format: Literal, mut reader: Reader<'_>) -> Result<Value> {
        let text = strings::text_at(ir.module, format.global, format.offset).unwrap_or_default();
        let mut spelling = Vec::new();
        let mut args = Vec::new();
        for piece in format::parse(&text)? {
            match piece {
                Piece::Byte(byte) => spelling.push(byte),
                Piece::Star => {
                    let number = reader.next(ir, Type::I32);
                    let number = ir.module.as_bits(number).map(|bits| bits as i32);
                    let number = number.filter(|&number| number >= 0 || spelling.last() != Some(&b'.'));
                    let refusal = || Error::unsupported("a `*` in a format of `printf` must stand for a constant");
                    spelling.extend(number.ok_or_else(refusal)?.to_string().bytes());
                }
                Piece::Argument(kind) => {
                    let value = reader.next(ir, kind.ty());
                    let literal = strings::literal(ir.module, ir.body, value).filter(|_| kind == Kind::String);
                    args.push(literal.map_or(Ok(value), |text| self.text(ir.module, text))?);
                }
            }
        }
        let count = ir.word(args.len() as u32);
        args.insert(0, self.text(ir.module, spelling)?);
        self.declarations.call(ir, "printf", &args, Type::I32);
        Ok(count)
    }

    /// Many calls may name one long text, and each pays for reading it.
    fn text(&mut self, module: &mut Context, mut text: Vec<u8>) -> Result<Value> {
        module.budget().spend_steps(Growth::Lowering, text.len())?;
        text.push(0);
        let name = format!("llspv.text.{}", self.texts.len());
        Ok(*self.texts.entry(text).or_insert_with_key(|text| traps::constant_text(module, &name, text)))
    }
}

/// Does the work of one of AMD's calls in `buffer`. A message is then the number of its bytes so far.
fn append(ir: &mut Cursor<'_>, callee: Callee, args: &[Value], buffer: Value) -> Value {
    if !matches!(callee, Callee::AppendString | Callee::AppendNumbers) {
        return ir.zero(Type::I64);
    }
    let mut end = args[0];
    for &value in calls::appended(ir.module, callee, args) {
        let address = ir.byte_address(buffer, end);
        ir.store(address, value, Access::aligned(Align::covering(SLOT)));
        end = ir.add(end, SLOT as i64);
    }
    end
}

/// Hands out the arguments of one call.
struct Reader<'a> {
    arguments: &'a Arguments,
    /// The buffer for AMD's messages.
    message: Value,
    /// How many arguments have been read, or of a struct how many bytes.
    next: u64,
}

impl Reader<'_> {
    fn format(&self, ir: &mut Cursor<'_>) -> Value {
        match self.arguments {
            Arguments::Listed(values) => ir.body.resolve(values[0]),
            Arguments::Packed { format, .. } => ir.body.resolve(*format),
            Arguments::Appended => load(ir, self.message, 0, Type::PTR),
        }
    }

    /// An argument that the call lacks is zero.
    fn next(&mut self, ir: &mut Cursor<'_>, ty: Type) -> Value {
        let Arguments::Packed { buffer, stored, .. } = self.arguments else {
            self.next += 1;
            return match self.arguments {
                Arguments::Listed(values) => match values.get(self.next as usize) {
                    Some(&value) => reinterpret(ir, ir.body.resolve(value), ty),
                    None => ir.zero(ty),
                },
                _ => load(ir, self.message, self.next * SLOT, ty),
            };
        };
        let size = ir.module.types.size(ty);
        let offset = self.next.next_multiple_of(size);
        self.next = offset + size;
        let buffer = ir.body.resolve(*buffer);
        let end_of = |at: u64, value: Value| at.saturating_add(ir.module.types.store_size(ir.type_of(value)));
        match stored.iter().find(|&&(at, value)| at < self.next && end_of(at, value) > offset) {
            Some(&(at, value))
                if at == offset && end_of(at, value) == self.next && ir.module.types.is_scalar(ir.type_of(value)) =>
            {
                reinterpret(ir, ir.body.resolve(value), ty)
            }
            _ if buffer == ir.zero(Type::PTR) => ir.zero(ty),
            _ => load(ir, buffer, offset, ty),
        }
    }
}

fn load(ir: &mut Cursor<'_>, buffer: Value, offset: u64, ty: Type) -> Value {
    let address = ir.byte_address(buffer, offset as i64);
    ir.load(ty, address, Access::aligned(ir.module.types.align(ty)))
}

/// The bits of a number or a pointer, as a value of type `ty`.
fn reinterpret(ir: &mut Cursor<'_>, value: Value, ty: Type) -> Value {
    let from = ir.type_of(value);
    match (ir.body.op_of(value), ir.module.as_bits(value)) {
        _ if from == ty => return value,
        _ if !ir.module.types.is_scalar(from) => return ir.zero(ty),
        (Some(Op::Cast { op: CastOp::Bitcast | CastOp::ZExt, value, .. }), _) if ir.type_of(value) == ty => {
            return value;
        }
        (_, Some(bits)) if ty != Type::PTR => return ir.bits(ty, bits),
        _ => {}
    }
    let [from_bits, to_bits] = [from, ty].map(|ty| {
        let bits = ir.module.types.bits(ty) as u32;
        ir.module.types_mut().int(bits)
    });
    let bits = ir.cast(if from == Type::PTR { CastOp::PtrToInt } else { CastOp::Bitcast }, value, from_bits);
    let bits = ir.resize(bits, to_bits, false);
    ir.cast(if ty == Type::PTR { CastOp::IntToPtr } else { CastOp::Bitcast }, bits, ty)
}
