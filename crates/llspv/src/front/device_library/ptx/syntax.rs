//! Reads the statements of PTX one at a time. An instruction's name comes apart from its operands, so that an unknown
//! one is refused by that name whatever follows it.

use crate::error::{Error, Result};

const MAX_NESTING: u32 = 32;
/// How many registers `.reg .b32 r<N>` may declare.
const MAX_NUMBERED: i64 = 1024;

pub enum Statement<'a> {
    Open,
    Close,
    Declare {
        kind: &'a str,
        names: Vec<String>,
    },
    /// Its operands are next.
    Instruction {
        guard: Option<Atom<'a>>,
        words: Vec<&'a str>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Atom<'a> {
    /// A register, with whatever follows a dot: `$1`, `t.b0`, `%tid.x`.
    Name(&'a str),
    /// `!p`.
    Not(&'a str),
    Integer(i64),
    /// The bits of a float.
    Single(u32),
    Double(f64),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operand<'a> {
    One(Atom<'a>),
    /// `{a, b}`, or `a|b`.
    List(Vec<Atom<'a>>),
    /// `[base + offset]`.
    Address(Atom<'a>, i64),
}

type Operator = fn(i64, i64) -> Option<i64>;

/// The operators of constant expressions, with their precedence.
const OPERATORS: [(&str, u32, Operator); 9] = [
    ("|", 1, |a, b| Some(a | b)),
    ("^", 2, |a, b| Some(a ^ b)),
    ("&", 3, |a, b| Some(a & b)),
    ("<<", 4, |a, b| a.checked_shl(b.try_into().ok()?)),
    (">>", 4, |a, b| a.checked_shr(b.try_into().ok()?)),
    ("+", 5, |a, b| Some(a.wrapping_add(b))),
    ("-", 5, |a, b| Some(a.wrapping_sub(b))),
    ("*", 6, |a, b| Some(a.wrapping_mul(b))),
    ("/", 6, i64::checked_div),
];

pub struct Parser<'a> {
    /// It never starts with space or a comment.
    rest: &'a str,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut parser = Self { rest: text };
        parser.advance(0);
        parser
    }

    /// `None` at the end of the text.
    pub fn statement(&mut self) -> Result<Option<Statement<'a>>> {
        while self.eat(";") || self.skip_pragma() {}
        if self.rest.is_empty() {
            return Ok(None);
        }
        if self.eat("{") {
            return Ok(Some(Statement::Open));
        }
        if self.eat("}") {
            return Ok(Some(Statement::Close));
        }
        let guard = if self.eat("@") { Some(self.atom()?) } else { None };
        let first = self.word()?;
        if self.rest.starts_with(':') {
            return Err(Error::unsupported(format!("the label `{first}` in inline assembly is not supported")));
        }
        let mut words: Vec<&str> = first.split('.').collect();
        while self.rest.starts_with('.') {
            words.extend(self.word()?.split('.').skip(1));
        }
        Ok(Some(match words[..] {
            ["", "reg", kind] => Statement::Declare { kind, names: self.names()? },
            _ => Statement::Instruction { guard, words },
        }))
    }

    pub fn operands(&mut self) -> Result<Vec<Operand<'a>>> {
        let mut operands = Vec::new();
        while !self.eat(";") && !self.rest.is_empty() {
            if !operands.is_empty() {
                self.expect(",")?;
            }
            operands.push(self.operand()?);
        }
        Ok(operands)
    }

    fn skip_pragma(&mut self) -> bool {
        let is_pragma = self.rest.starts_with(".pragma");
        if is_pragma {
            self.advance(self.rest.find(';').unwrap_or(self.rest.len()));
        }
        is_pragma
    }

    fn names(&mut self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        loop {
            let name = self.word()?;
            if self.eat("<") {
                let count = self.primary(0)?;
                if count > MAX_NUMBERED {
                    return Err(Error::limit("the number of registers in one declaration", MAX_NUMBERED));
                }
                names.extend((0..count).map(|number| format!("{name}{number}")));
                self.expect(">")?;
            } else {
                names.push(name.into());
            }
            if !self.eat(",") {
                return Ok(names);
            }
        }
    }

    fn operand(&mut self) -> Result<Operand<'a>> {
        if self.eat("[") {
            let base = self.atom()?;
            let offset = if self.rest.starts_with(']') { 0 } else { self.expression(0, 0)? };
            self.expect("]")?;
            return Ok(Operand::Address(base, offset));
        }
        let is_vector = self.eat("{");
        let mut atoms = vec![self.atom()?];
        while self.eat(if is_vector { "," } else { "|" }) {
            atoms.push(self.atom()?);
        }
        if is_vector {
            self.expect("}")?;
        }
        Ok(if let [atom] = atoms[..] { Operand::One(atom) } else { Operand::List(atoms) })
    }

    fn atom(&mut self) -> Result<Atom<'a>> {
        if self.eat("!") {
            return Ok(Atom::Not(self.word()?));
        }
        if self.rest.starts_with(|first: char| first.is_ascii_alphabetic() || "_$%".contains(first)) {
            let name = self.word()?;
            return Ok(if name == "WARP_SZ" { Atom::Integer(32) } else { Atom::Name(name) });
        }
        let start = self.rest;
        let is_negative = self.eat("-");
        match self.word().ok().and_then(float) {
            Some(Atom::Single(bits)) if is_negative => Ok(Atom::Single(bits ^ 1 << 31)),
            Some(Atom::Double(number)) if is_negative => Ok(Atom::Double(-number)),
            Some(atom) => Ok(atom),
            None => {
                self.rest = start;
                self.expression(0, 0).map(Atom::Integer)
            }
        }
    }

    /// Takes the operators that bind tighter than `weakest`.
    fn expression(&mut self, weakest: u32, depth: u32) -> Result<i64> {
        let mut value = self.primary(depth)?;
        while let Some(&(symbol, precedence, apply)) =
            OPERATORS.iter().find(|row| row.1 > weakest && self.rest.starts_with(row.0))
        {
            self.advance(symbol.len());
            value =
                apply(value, self.expression(precedence, depth)?).ok_or_else(|| self.fault("a defined constant"))?;
        }
        Ok(value)
    }

    fn primary(&mut self, depth: u32) -> Result<i64> {
        if depth > MAX_NESTING {
            return Err(Error::limit("the nesting of a constant in inline assembly", MAX_NESTING));
        }
        if self.eat("(") {
            let value = self.expression(0, depth + 1)?;
            self.expect(")")?;
            Ok(value)
        } else if self.eat("-") {
            Ok(self.primary(depth + 1)?.wrapping_neg())
        } else if self.eat("~") {
            Ok(!self.primary(depth + 1)?)
        } else if self.eat("+") {
            self.primary(depth + 1)
        } else {
            let start = Self { rest: self.rest };
            self.word().ok().and_then(integer).ok_or_else(|| start.fault("a number"))
        }
    }

    /// A name with its dots, or a number.
    fn word(&mut self) -> Result<&'a str> {
        let bytes = self.rest.as_bytes();
        let is_decimal = matches!(bytes, [b'0'..=b'9', b'0'..=b'9' | b'.' | b'e' | b'E', ..]);
        let mut end = 0;
        loop {
            end += match bytes[end..] {
                [b':', b':', ..] => 2,
                [b'e' | b'E', b'+' | b'-', ..] if is_decimal => 2,
                [b'$' | b'%', ..] if end == 0 => 1,
                [next, ..] if next.is_ascii_alphanumeric() || next == b'_' || next == b'.' => 1,
                _ => break,
            };
        }
        if end == 0 {
            return Err(self.fault("a name"));
        }
        let word = &self.rest[..end];
        self.advance(end);
        Ok(word)
    }

    fn eat(&mut self, symbol: &str) -> bool {
        let is_next = self.rest.starts_with(symbol);
        if is_next {
            self.advance(symbol.len());
        }
        is_next
    }

    fn expect(&mut self, symbol: &str) -> Result<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.fault(&format!("`{symbol}`"))) }
    }

    fn advance(&mut self, bytes: usize) {
        self.rest = self.rest[bytes..].trim_start();
        while let Some((_, end)) = [("//", "\n"), ("/*", "*/")].iter().find(|pair| self.rest.starts_with(pair.0)) {
            self.rest = self.rest[2..].split_once(end).map_or("", |(_, rest)| rest.trim_start());
        }
    }

    #[cold]
    fn fault(&self, expected: &str) -> Error {
        let found: String = self.rest.chars().take_while(|&next| next != '\n').take(24).collect();
        Error::invalid(format!("expected {expected} in inline assembly, at `{}`", found.escape_debug()))
    }
}

fn integer(word: &str) -> Option<i64> {
    let word = word.strip_suffix(['U', 'u']).unwrap_or(word);
    let (digits, radix) = match word.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&word[2..], 16),
        [b'0', b'b' | b'B', ..] => (&word[2..], 2),
        [b'0', _, ..] => (&word[1..], 8),
        _ => (word, 10),
    };
    u64::from_str_radix(digits, radix).ok().map(u64::cast_signed)
}

fn float(word: &str) -> Option<Atom<'static>> {
    match word.as_bytes() {
        [b'0', b'f' | b'F', ..] => u32::from_str_radix(&word[2..], 16).ok().map(Atom::Single),
        [b'0', b'd' | b'D', ..] => u64::from_str_radix(&word[2..], 16).ok().map(f64::from_bits).map(Atom::Double),
        [b'0'..=b'9', ..] if integer(word).is_none() => word.parse().ok().map(Atom::Double),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::Atom::*;
    use super::*;

    fn operands(text: &str) -> Result<Vec<Operand<'_>>> {
        let mut parser = Parser::new(text);
        parser.statement()?;
        parser.operands()
    }

    #[test]
    fn numbers_have_the_spellings_of_c_and_of_bits() {
        let text = "op 10, 0X1fU, 017, 0b101, -3, (0xf0 & ~0xcc) ^ 1 << 2, 0f3F800000, -0d4000000000000000, 1.5e-1;";
        let numbers = [10, 31, 15, 5, -3, 0x34].map(Integer);
        let atoms = numbers.into_iter().chain([Single(0x3f80_0000), Double(-2.0), Double(0.15)]);
        assert_eq!(operands(text).unwrap(), atoms.map(Operand::One).collect::<Vec<_>>());
    }

    #[test]
    fn operands_may_be_lists_and_addresses() {
        let found = operands("ld.L2::128B .v2 /* , */ {a, _}, r|p, [$1 + -4 * 2], !q // no stop").unwrap();
        let lists = [[Name("a"), Name("_")], [Name("r"), Name("p")]].map(|atoms| Operand::List(atoms.into()));
        assert_eq!(found[..2], lists);
        assert_eq!(found[2..], [Operand::Address(Name("$1"), -8), Operand::One(Not("q"))]);
    }

    #[test]
    fn a_damaged_text_is_an_error() {
        for text in ["op a b;", "op {a;", "op [a;", "op 1 / 0;", "op 09x;", "op é;", &format!("op {};", "(".repeat(99))]
        {
            assert!(operands(text).is_err(), "{text}");
        }
    }
}
