//! `printf`, as a record in a buffer that the host formats.
//!
//! The buffer's first word counts the words that follow. A record is the id of a format, then each argument in whole
//! words. A string is the id of its text.

use rustc_hash::FxHashSet;

use super::formula::*;
use super::resources::Distinct;
use super::{integer, memory};
use crate::error::{Error, Result};
use crate::ir::{
    Access, AddressSpace, Align, CastOp, ConstKind, Cursor, Global, GlobalData, GlobalKind, Module, Offset, Op,
    Ordering, RmwOp, SyncScope, Type, Value, Variable,
};
use crate::legalize::numbers::{to_bits, width};

/// A text that the host knows by its place in [`Printer::formats`].
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Format {
    pub text: Vec<u8>,
    /// In bytes.
    pub argument_sizes: Vec<u32>,
}

/// What a module's calls to `printf` need of the host.
#[derive(Default)]
pub struct Printer {
    /// A variable in global memory that stands for the buffer. `None` if nothing prints.
    pub buffer: Option<Global>,
    pub formats: Distinct<Format>,
}

/// A place in a constant variable, where a string starts.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Literal {
    global: Global,
    offset: u64,
}

impl Printer {
    /// The least that OpenCL's full profile allows.
    pub const BUFFER_BYTES: u32 = 1 << 20;

    /// Gives 0, or -1 if the buffer is full.
    pub fn lower(&mut self, ir: &mut Cursor<'_>, args: &[Value]) -> Result<Value> {
        let (&format, args) = args.split_first().ok_or_else(|| Error::invalid("`printf` has no format"))?;
        let format = memory::viewed(ir, format).0;
        let formats = literals(ir, format).ok_or_else(|| not_literal("the format of `printf`"))?;
        let mut is_string = vec![false; args.len()];
        for (_, text) in &formats {
            conversions(text).zip(&mut is_string).for_each(|(letter, is_string)| *is_string |= letter == b's');
        }
        let (mut record, mut sizes) = (vec![format], Vec::new());
        for (&arg, is_string) in args.iter().zip(is_string) {
            let arg = self.argument(ir, memory::viewed(ir, arg).0, is_string)?;
            let (size, start) = (ir.module.types.size(ir.type_of(arg)) as usize, record.len());
            append_words(ir, arg, &mut record);
            record.resize(start + size.div_ceil(4), ir.word(0));
            sizes.push(size as u32);
        }
        record[0] = self.id(ir, format, formats, &sizes);
        self.append(ir, &record)
    }

    /// An argument as the number, vector or array that the host gets.
    fn argument(&mut self, ir: &mut Cursor<'_>, arg: Value, is_string: bool) -> Result<Value> {
        let ty = ir.type_of(arg);
        if ir.module.types.is_pointer(ty) {
            if !is_string {
                let size = ir.module.types.size_type();
                return Ok(ir.cast(CastOp::PtrToInt, arg, size));
            }
            let texts = literals(ir, arg).ok_or_else(|| not_literal("a string that `printf` prints"))?;
            return Ok(self.id(ir, arg, texts, &[]));
        }
        let types = &ir.module.types;
        let piece = types.member(ty, 0).filter(|_| types.fields(ty).is_empty()).unwrap_or(ty);
        if !types.is_scalar(types.scalar(piece)) || types.is_pointer(piece) || types.size(ty) > 16 * 8 {
            return Err(Error::unsupported("`printf` can print only numbers, vectors, pointers and strings"));
        }
        // C promotes a float to double, which the device need not have.
        Ok(match (ir.body.op_of(arg), ir.module.as_bits(arg).map(f64::from_bits)) {
            (Some(Op::Cast { op: CastOp::FpExt, value, .. }), _) if ty == Type::F64 => value,
            (_, Some(number)) if ty == Type::F64 && f64::from(number as f32) == number => {
                ir.bits(Type::F32, (number as f32).to_bits().into())
            }
            _ if ir.module.types.scalar(ty) == Type::BOOL => to_word(ir, arg),
            _ => arg,
        })
    }

    /// The id of whichever of `texts` the pointer points to.
    fn id(&mut self, ir: &mut Cursor<'_>, pointer: Value, texts: Vec<(Literal, Vec<u8>)>, sizes: &[u32]) -> Value {
        let mut chosen = None;
        for (Literal { global, offset }, text) in texts {
            let id = ir.word(self.formats.place_of(Format { text, argument_sizes: sizes.to_vec() }));
            chosen = Some(chosen.map_or(id, |other| {
                let start = ir.module.address_of(global).into();
                let address = ir.byte_address(start, offset as i64);
                let address = ir.cast(CastOp::AddrSpace, address, ir.type_of(pointer));
                formula!(ir, select(eq(pointer, address), id, other))
            }));
        }
        chosen.unwrap_or_else(|| ir.word(0))
    }

    fn append(&mut self, ir: &mut Cursor<'_>, record: &[Value]) -> Result<Value> {
        const WORDS: i64 = Printer::BUFFER_BYTES as i64 / 4;
        let module = &mut *ir.module;
        let buffer = *self.buffer.get_or_insert_with(|| {
            let (ty, kind) = (module.types.array(Type::I32, WORDS as u64), GlobalKind::Variable(Variable::default()));
            module.globals.push(GlobalData::new(b"llspv.printf", AddressSpace::GLOBAL, ty, kind))
        });
        let (pointer, len) = (module.address_of(buffer).into(), record.len() as i64);
        let (access, value) = (Access::aligned(Align::covering(4)), ir.int(Type::I32, len));
        let atomic = Access { ordering: Some(Ordering::Monotonic), scope: SyncScope::Device, ..access };
        let used = ir.push(Op::AtomicRmw { op: RmwOp::Add, pointer, value, access: atomic }, Type::I32);
        let (fits, failure) = (ult(ir, used, (WORDS - len).max(0)), ir.int(Type::I32, -1));
        let results = ir.when(fits, &[failure], |ir| {
            for (at, &word) in (1..).zip(record) {
                let index = add(ir, used, at);
                let place = ir.element_address(Type::I32, pointer, index);
                ir.store(place, word, access);
            }
            Ok(vec![ir.word(0)])
        })?;
        Ok(results[0])
    }
}

#[cold]
fn not_literal(what: &str) -> Error {
    Error::unsupported(format!("on Vulkan {what} must be a string literal, or a choice between some"))
}

/// The letter of each conversion in a format.
fn conversions(mut text: &[u8]) -> impl Iterator<Item = u8> {
    let next = move || {
        text = &text[text.iter().position(|&byte| byte == b'%')? + 1..];
        let end = text.iter().position(|byte| b"%diouxXfFeEgGaAcsp".contains(byte))?;
        let letter = text[end];
        text = &text[end + 1..];
        Some(letter)
    };
    std::iter::from_fn(next).filter(|&letter| letter != b'%')
}

/// The literals that a pointer may point to, with their texts.
fn literals(ir: &Cursor<'_>, pointer: Value) -> Option<Vec<(Literal, Vec<u8>)>> {
    /// Bounds the search, which a loop that steps through a string would never end.
    const MOST_STEPS: usize = 4096;
    let (mut pending, mut seen, mut found) = (vec![(pointer, 0u64)], FxHashSet::default(), Vec::new());
    while let Some((pointer, offset)) = pending.pop() {
        if !seen.insert((pointer, offset)) {
            continue;
        }
        match ir.body.op_of(pointer).filter(|_| seen.len() < MOST_STEPS) {
            Some(Op::Cast { op: CastOp::AddrSpace | CastOp::Bitcast, value, .. }) => pending.push((value, offset)),
            Some(Op::Select { then, otherwise, .. }) => pending.extend([(then, offset), (otherwise, offset)]),
            Some(Op::Phi(incoming)) => {
                pending.extend(ir.body.pools.edges[incoming].iter().map(|it| (it.value, offset)))
            }
            Some(Op::Gep { source, base, indices, .. }) => {
                let within = Offset::new(ir.module, source, &ir.body.pools.values[indices]);
                within.scaled.is_empty().then(|| pending.push((base, offset.wrapping_add(within.bytes))))?;
            }
            _ => {
                let literal = Literal { global: ir.module.as_global(pointer)?, offset };
                found.push((literal, text_of(ir.module, literal)?));
            }
        }
    }
    Some(found)
}

fn text_of(module: &Module, Literal { global, offset }: Literal) -> Option<Vec<u8>> {
    let data = &module.globals[global];
    let variable = data.variable().filter(|variable| variable.is_constant || data.space == AddressSpace::CONSTANT)?;
    let bytes = match module.constants.kind(variable.initializer?) {
        ConstKind::Data(bytes) => module.constants.bytes(bytes).get(usize::try_from(offset).ok()?..)?,
        ConstKind::Null => &[],
        _ => return None,
    };
    Some(bytes.iter().copied().take_while(|&byte| byte != 0).collect())
}

/// The words of a value as it lies in memory. A long vector comes as an array of its pieces.
fn append_words(ir: &mut Cursor<'_>, value: Value, words: &mut Vec<Value>) {
    let ty = ir.type_of(value);
    if ir.module.types.is_aggregate(ty) {
        for at in 0..ir.module.types.member_count(ty) as u32 {
            let piece = ir.member(value, at);
            append_words(ir, piece, words);
        }
        return;
    }
    let (lanes, bits) = (ir.lanes(value), i64::from(width(ir, value)));
    if element_of(ir, value) == Type::F64 {
        let pair = ir.module.types.vector(Type::I32, 2);
        for lane in lanes {
            let both = ir.bitcast(lane, pair);
            words.extend(ir.lanes(both));
        }
        return;
    }
    for together in lanes.chunks((32 / bits).max(1) as usize) {
        let first = to_bits(ir, together[0]);
        let (mut low, high) = integer::words(ir, first);
        for (place, &lane) in (1..).zip(&together[1..]) {
            low = formula!(ir, or(low, shl(to_word(to_bits(lane)), { place * bits })));
        }
        words.extend([low].into_iter().chain(high));
    }
}
