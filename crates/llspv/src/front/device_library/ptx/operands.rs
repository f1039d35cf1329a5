//! Binds the arguments and results of an `asm` to its operands, as LLVM's constraints say.

use super::registers::{Register, Registers};
use crate::error::{Error, Result};
use crate::ir::{Cursor, Module, Type, Value};

pub struct Assembly {
    text: String,
    constraints: String,
}

/// The register that each of NVPTX's letters asks for. Under any other letter an operand keeps its type.
const CLASSES: [(&str, Type); 6] =
    [("b", Type::BOOL), ("h", Type::I16), ("r", Type::I32), ("l", Type::I64), ("f", Type::F32), ("d", Type::F64)];

impl Assembly {
    pub fn of(module: &Module, callee: Value) -> Option<Self> {
        let [text, constraints] = module.as_assembly(callee)?.map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        Some(Self { text, constraints })
    }

    pub(super) fn len(&self) -> usize {
        self.text.len() + self.constraints.len()
    }

    pub fn may_set_carry(&self) -> bool {
        self.text.contains(".cc")
    }

    /// Gives the text with its immediates written out, and the register and type of each result.
    pub(super) fn bind(
        &self,
        ir: &mut Cursor<'_>,
        registers: &mut Registers,
        args: &[Value],
        ty: Type,
    ) -> Result<(String, Vec<(Register, Type)>)> {
        let misfit = || Error::invalid("a call does not fit the constraints of its inline assembly");
        let constraints = self.constraints.split(',').filter(|it| !it.is_empty() && !it.starts_with(['~', '!']));
        let is_output = |constraint: &str| constraint.starts_with('=') && !constraint.contains('*');
        let mut results = match constraints.clone().filter(|constraint| is_output(constraint)).count() {
            0 if ty == Type::VOID => Vec::new(),
            1 if ty != Type::VOID => vec![ty],
            count if count > 1 && count == ir.module.types.fields(ty).len() => ir.module.types.fields(ty).to_vec(),
            _ => return Err(misfit()),
        }
        .into_iter();

        let mut args = args.iter().copied();
        let mut outputs = Vec::new();
        let mut immediates = Vec::new();
        registers.operands.clear();
        for constraint in constraints {
            let letter = constraint.trim_start_matches(['=', '&', '%']);
            let class = CLASSES.iter().find(|class| class.0 == letter).map(|class| class.1);
            let mut immediate = None;
            let register = if is_output(constraint) {
                let ty = results.next().ok_or_else(misfit)?;
                let register = registers.operand(class.unwrap_or(ty));
                outputs.push((register, ty));
                register
            } else {
                let arg = args.next().ok_or_else(misfit)?;
                let register = match letter.parse::<usize>() {
                    Ok(tied) => *registers.operands.get(tied).ok_or_else(misfit)?,
                    Err(_) => registers.operand(class.unwrap_or(ir.type_of(arg))),
                };
                registers.write(ir, register, arg, false)?;
                if letter == "n" || letter == "i" {
                    immediate = number(ir, arg);
                }
                register
            };
            registers.operands.push(register);
            immediates.push(immediate);
        }
        if args.next().is_some() {
            return Err(misfit());
        }
        Ok((substitute(&self.text, &immediates), outputs))
    }
}

fn number(ir: &Cursor<'_>, value: Value) -> Option<i64> {
    match ir.type_of(value) {
        Type::BOOL => ir.module.as_bits(value).map(u64::cast_signed),
        _ => ir.module.constants.as_signed(&ir.module.types, value.as_const()?),
    }
}

/// Leaves each operand as `$N`, but for the immediates: they may be part of a name, or of a sum.
fn substitute(mut text: &str, immediates: &[Option<i64>]) -> String {
    let mut result = String::new();
    while let Some((before, rest)) = text.split_once('$') {
        result += before;
        let digits = rest.len() - rest.trim_start_matches(|next: char| next.is_ascii_digit()).len();
        let (reference, after) = match rest.strip_prefix('{') {
            Some(braced) => braced.split_once('}').unwrap_or((braced, "")),
            None if digits > 0 => rest.split_at(digits),
            None => rest.split_at_checked(1).unwrap_or(("", rest)),
        };
        // A modifier after a colon only chooses how a register is printed.
        let name = reference.split(':').next().unwrap_or_default();
        match name.parse::<usize>().ok().and_then(|number| *immediates.get(number)?) {
            Some(immediate) => result += &immediate.to_string(),
            None => match name {
                "(" => result.push('{'),
                ")" => result.push('}'),
                "|" => result.push('|'),
                // An escaped `$`, and the number of `${:uid}`, are only ever parts of names.
                "$" | "" => result.push('_'),
                _ => result += &format!("${name}"),
            },
        }
        text = after;
    }
    result + text
}

#[cfg(test)]
mod tests {
    use super::substitute;

    #[test]
    fn immediates_are_written_out_and_escapes_undone() {
        let text = substitute("$( ld.v$1 ${0:r}$|$10, [$0+${2}]; $$a${:uid} $) $é$", &[None, Some(4), Some(-8)]);
        assert_eq!(text, "{ ld.v4 $0|$10, [$0+-8]; _a_ } _é_");
    }
}
