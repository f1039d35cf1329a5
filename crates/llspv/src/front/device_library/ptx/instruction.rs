//! One instruction as its expansion sees it. The expansion takes the modifiers that it knows, in any order, and the
//! operands in theirs. Whatever is left over refuses the instruction.

use super::kind::{Class, Kind, coerce};
use super::registers::{Register, Registers};
use super::syntax::{Atom, Operand};
use super::{address, group};
use crate::error::{Error, Result};
use crate::front::device_library::callees::Callees;
use crate::ir::{Cursor, Rounding, Type, Value};

/// What goes to each destination.
pub type Results = Result<Vec<Value>>;

pub struct Row {
    pub name: &'static str,
    pub expand: fn(&mut Cursor<'_>, &mut Instruction<'_>) -> Results,
    /// Whether it may run where its predicate is false.
    pub is_pure: bool,
}

pub const fn pure(name: &'static str, expand: fn(&mut Cursor<'_>, &mut Instruction<'_>) -> Results) -> Row {
    Row { name, expand, is_pure: true }
}

pub const fn effect(name: &'static str, expand: fn(&mut Cursor<'_>, &mut Instruction<'_>) -> Results) -> Row {
    Row { name, expand, is_pure: false }
}

pub const ROUNDINGS: [(&str, Rounding); 4] =
    [("rn", Rounding::NearestEven), ("rz", Rounding::TowardZero), ("rp", Rounding::Up), ("rm", Rounding::Down)];

pub struct Instruction<'a> {
    pub callees: &'a mut Callees,
    pub registers: &'a mut Registers,
    /// The name, and all modifiers.
    words: &'a [&'a str],
    modifiers: Vec<&'a str>,
    operands: &'a [Operand<'a>],
    next_operand: usize,
    /// The first type, which says how a result fills a wider register.
    first_kind: Option<Kind>,
    /// The carry that the instruction leaves, as a word.
    pub carry: Option<Value>,
}

impl<'a> Instruction<'a> {
    pub fn new(
        callees: &'a mut Callees,
        registers: &'a mut Registers,
        words: &'a [&'a str],
        operands: &'a [Operand<'a>],
    ) -> Self {
        let modifiers = words[1..].to_vec();
        Self { callees, registers, words, modifiers, operands, next_operand: 1, first_kind: None, carry: None }
    }

    #[cold]
    pub fn refusal(&self) -> Error {
        unknown(self.words)
    }

    #[cold]
    pub fn misfit(&self) -> Error {
        Error::invalid(format!("the operands do not fit `{}` in inline assembly", self.words.join(".")))
    }

    /// Checks that all was taken, and pairs each result with its register.
    pub fn assignments(&mut self, results: Vec<Value>) -> Result<Vec<(Register, Value)>> {
        if !self.modifiers.is_empty() {
            return Err(self.refusal());
        }
        let destinations = if results.is_empty() { &[] } else { self.destinations() };
        if self.next_operand != self.operands.len() || destinations.len() != results.len() {
            return Err(self.misfit());
        }
        let mut assignments = Vec::new();
        for (&destination, value) in destinations.iter().zip(results) {
            match destination {
                Atom::Name("_") => {}
                Atom::Name(name) => assignments.push((self.register(self.without_selector(name)?)?, value)),
                _ => return Err(self.misfit()),
            }
        }
        if let Some(carry) = self.carry {
            assignments.push((self.registers.carry_to_write(), carry));
        }
        Ok(assignments)
    }

    pub fn has_signed_result(&self) -> bool {
        self.first_kind.is_some_and(Kind::is_signed)
    }
}

/// What is left out on purpose, and the instructions that ask for it.
#[rustfmt::skip]
const LEFT_OUT: [(&str, &[&str]); 4] = [
    ("it is for tensor cores", &["mma", "wmma", "wgmma", "tcgen05", "ldmatrix", "stmatrix", "movmatrix"]),
    ("it is for textures and surfaces", &["tex", "tld4", "txq", "suld", "sust", "sured", "suq"]),
    ("it is a barrier for a part of the block", &["mbarrier"]),
    ("write control flow outside of the assembly", &["bra", "brx", "call", "ret"]),
];

#[cold]
pub fn unknown(words: &[&str]) -> Error {
    let reason =
        LEFT_OUT.iter().find(|row| row.1.contains(&words[0])).map_or(String::new(), |row| format!("; {}", row.0));
    Error::unsupported(format!("the instruction `{}` in inline assembly is not supported{reason}", words.join(".")))
}

/// Modifiers.
impl<'a> Instruction<'a> {
    /// Takes the first modifier that `meaning` knows.
    pub fn take<T>(&mut self, meaning: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let (at, found) = self.modifiers.iter().enumerate().find_map(|(at, word)| Some((at, meaning(word)?)))?;
        self.modifiers.remove(at);
        Some(found)
    }

    pub fn flag(&mut self, name: &str) -> bool {
        self.take(|word| (word == name).then_some(())).is_some()
    }

    pub fn choose<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        self.take(|word| choices.iter().find(|choice| choice.0 == word).map(|choice| choice.1))
    }

    pub fn require<T: Copy>(&mut self, choices: &[(&str, T)]) -> Result<T> {
        self.choose(choices).ok_or_else(|| self.refusal())
    }

    pub fn one_of(&mut self, names: &[&str]) -> Result<&'a str> {
        self.take(|word| names.contains(&word).then_some(word)).ok_or_else(|| self.refusal())
    }

    /// Drops the modifiers that make no difference here.
    pub fn ignore(&mut self, is_idle: impl Fn(&str) -> bool) {
        self.modifiers.retain(|word| !is_idle(word));
    }

    /// The next type, which must be as `suits` asks.
    pub fn kind(&mut self, suits: impl Fn(Kind) -> bool) -> Result<Kind> {
        let kind = self.take(Kind::named).filter(|&kind| suits(kind)).ok_or_else(|| self.refusal())?;
        self.first_kind.get_or_insert(kind);
        Ok(kind)
    }

    pub fn integer(&mut self) -> Result<Kind> {
        self.kind(|kind| kind.is_integer() && kind.lanes == 1 && (16..=64).contains(&kind.bits))
    }

    /// An integer type of 32 bits. Tells whether it is signed.
    pub fn word_kind(&mut self) -> Result<bool> {
        Ok(self.kind(|kind| kind.is_integer() && kind.lanes == 1 && kind.bits == 32)?.is_signed())
    }
}

/// Operands.
impl<'a> Instruction<'a> {
    pub fn destinations(&self) -> &'a [Atom<'a>] {
        self.operands.first().map_or(&[], atoms)
    }

    /// Makes the first operand a source too.
    pub fn without_destination(&mut self) {
        self.next_operand = 0;
    }

    pub fn sources_left(&self) -> usize {
        self.operands.len().saturating_sub(self.next_operand)
    }

    /// The atoms of the next operand, which stays.
    pub fn peek(&self) -> &'a [Atom<'a>] {
        self.operands.get(self.next_operand).map_or(&[], atoms)
    }

    pub fn next_operand(&mut self) -> Result<&'a Operand<'a>> {
        let operand = self.operands.get(self.next_operand).ok_or_else(|| self.misfit())?;
        self.next_operand += 1;
        Ok(operand)
    }

    pub fn next_atom(&mut self) -> Result<Atom<'a>> {
        match self.next_operand()? {
            Operand::One(atom) => Ok(*atom),
            _ => Err(self.misfit()),
        }
    }

    pub fn source(&mut self, ir: &mut Cursor<'_>, ty: Type) -> Result<Value> {
        let atom = self.next_atom()?;
        self.read(ir, atom, ty)
    }

    pub fn sources<const N: usize>(&mut self, ir: &mut Cursor<'_>, ty: Type) -> Result<[Value; N]> {
        let mut values = [ir.zero(ty); N];
        for value in &mut values {
            *value = self.source(ir, ty)?;
        }
        Ok(values)
    }

    pub fn sources_of<const N: usize>(&mut self, ir: &mut Cursor<'_>, kind: Kind) -> Result<[Value; N]> {
        let ty = kind.ty(ir);
        self.sources(ir, ty)
    }

    /// The next `count` sources, as the numbers of each lane.
    pub fn lanes(&mut self, ir: &mut Cursor<'_>, kind: Kind, count: usize) -> Result<Vec<Vec<Value>>> {
        let mut lanes = vec![Vec::new(); kind.lanes as usize];
        for _ in 0..count {
            let [register] = self.sources_of(ir, kind)?;
            lanes.iter_mut().zip(kind.unpack(ir, self.callees, register)?).for_each(|(lane, number)| lane.push(number));
        }
        Ok(lanes)
    }

    /// The members of `{a, b}`, or a source alone.
    pub fn source_list(&mut self, ir: &mut Cursor<'_>, ty: Type, len: usize) -> Results {
        let members = atoms(self.next_operand()?);
        if members.len() != len {
            return Err(self.misfit());
        }
        members.iter().map(|&atom| self.read(ir, atom, ty)).collect()
    }

    pub fn literal(&mut self, ir: &mut Cursor<'_>) -> Result<u64> {
        let value = self.source(ir, Type::I32)?;
        ir.module.as_bits(value).ok_or_else(|| self.misfit())
    }

    /// `[base + offset]`, as a flat pointer.
    pub fn address(&mut self, ir: &mut Cursor<'_>, is_shared: bool) -> Result<Value> {
        let &Operand::Address(base, offset) = self.next_operand()? else { return Err(self.misfit()) };
        let base = self.untyped(ir, base, Type::I64)?;
        let pointer = address::pointer(ir, self.callees, base, is_shared)?;
        Ok(ir.byte_address(pointer, offset))
    }

    pub fn read(&mut self, ir: &mut Cursor<'_>, atom: Atom<'_>, ty: Type) -> Result<Value> {
        let value = self.untyped(ir, atom, ty)?;
        coerce(ir, value, ty, false)
    }

    /// A register as it was written, or a literal of type `ty`.
    pub fn untyped(&mut self, ir: &mut Cursor<'_>, atom: Atom<'_>, ty: Type) -> Result<Value> {
        let real = |ir: &mut Cursor<'_>, number: f64| match ty {
            Type::F64 | Type::I64 => ir.bits(Type::F64, number.to_bits()),
            _ => ir.bits(Type::F32, (number as f32).to_bits().into()),
        };
        Ok(match atom {
            Atom::Name(name) => match self.registers.find(name) {
                Some(register) => self.registers.read(ir, register),
                None => group::special_register(ir, self.callees, name).ok_or_else(|| undeclared(name))?,
            },
            Atom::Not(name) => {
                let predicate = self.read(ir, Atom::Name(name), Type::BOOL)?;
                ir.not(predicate)
            }
            Atom::Integer(number) if ty == Type::F32 || ty == Type::F64 => real(ir, number as f64),
            Atom::Integer(number) => ir.int(ty, number),
            Atom::Single(bits) if ty == Type::F64 => real(ir, f32::from_bits(bits).into()),
            Atom::Single(bits) => ir.bits(Type::F32, bits.into()),
            Atom::Double(number) => real(ir, number),
        })
    }

    pub fn is_predicate(&self, atom: Atom<'_>) -> bool {
        let (Atom::Name(name) | Atom::Not(name)) = atom else { return false };
        self.registers.find(name).is_some_and(|register| self.registers.ty(register) == Type::BOOL)
    }

    fn register(&self, name: &str) -> Result<Register> {
        self.registers.find(name).ok_or_else(|| undeclared(name))
    }

    /// Only the video instructions write a part of a register, and they have seen to that.
    fn without_selector(&self, name: &'a str) -> Result<&'a str> {
        match name.split_once('.') {
            None => Ok(name),
            Some((register, _)) if super::video::ROWS.iter().any(|row| row.name == self.words[0]) => Ok(register),
            Some(_) => Err(self.misfit()),
        }
    }
}

pub fn is_storable(kind: Kind) -> bool {
    kind.class != Class::Predicate && kind.bits * kind.lanes >= 8
}

fn atoms<'a>(operand: &'a Operand<'a>) -> &'a [Atom<'a>] {
    match operand {
        Operand::One(atom) => std::slice::from_ref(atom),
        Operand::List(atoms) => atoms,
        Operand::Address(..) => &[],
    }
}

#[cold]
fn undeclared(name: &str) -> Error {
    Error::unsupported(format!("`{name}` in inline assembly is no register; pass a variable as an operand"))
}
