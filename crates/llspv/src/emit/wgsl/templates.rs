//! Fills in the templates of [`super::operations`], and declares the helper functions that they call.
//!
//! | In a template | Stands for |
//! | --- | --- |
//! | `$0` | That operand |
//! | `#0` | The same, as a signed integer |
//! | `?0` | The same, but never a constant, whose value WGSL might reject |
//! | `$R` | The type of the result |
//! | `$T` | The type of the first operand |
//! | `$U`, `$I`, `$F`, `$B` | As many lanes as that has, of `u32`, `i32`, `f32` or `bool` |
//! | `@name` | That helper, for these types |

use std::fmt::Write;

use super::Writer;
use super::operations::HELPERS;
use crate::error::{Error, Result};
use crate::ir::{Body, Entity, Type, Value};

impl Writer<'_> {
    pub(super) fn fill(&mut self, body: &Body, template: &str, operands: &[Value], result: Type) -> Result<String> {
        let first = operands.first().map_or(result, |&first| body.type_of(self.module, first));
        let are_all_constant = operands.iter().all(|operand| operand.as_const().is_some());
        self.substitute(template, [first, result], |writer, mark, position| {
            let &value =
                operands.get(position).ok_or_else(|| Error::invalid("an operation is given too few operands"))?;
            let text = match mark == '?' || are_all_constant {
                true => writer.runtime_operand(body, value)?,
                false => writer.operand(body, value)?,
            };
            let signed = writer.shaped(body.type_of(writer.module, value), "i32");
            Ok(if mark == '#' { format!("{signed}({text})") } else { text })
        })
    }

    /// Gives the helper's name.
    pub(super) fn helper(&mut self, name: &str, first: Type, result: Type) -> Result<String> {
        let types = &self.module.types;
        let lanes = types.lanes(first).map(|len| format!("x{len}")).unwrap_or_default();
        let own = match (types.is_aggregate(first), types.is_aggregate(result)) {
            (false, false) => format!("{name}_{}{lanes}", self.ty(types.scalar(first))?),
            (true, _) => format!("{name}_{}", first.index()),
            (_, true) => format!("{name}_{}", result.index()),
        };
        if self.is_new(&own) {
            let row = HELPERS.iter().find(|row| row.0 == name);
            let (_, signature, statements) =
                row.ok_or_else(|| Error::internal(format!("WGSL has no helper `{name}`")))?;
            let template = format!("{signature} {{\n  {}\n}}", statements.join("\n  "));
            let no_operand = |_: &mut Self, _, _| Err(Error::internal("a helper names an operand"));
            let text = self.substitute(&template, [first, result], no_operand)?;
            _ = writeln!(self.helpers, "\nfn {own}{text}");
        }
        Ok(own)
    }

    fn substitute(
        &mut self,
        template: &str,
        [first, result]: [Type; 2],
        operand: impl Fn(&mut Self, char, usize) -> Result<String>,
    ) -> Result<String> {
        let mut text = String::new();
        let mut rest = template;
        while let Some(at) = rest.find(['$', '#', '?', '@']) {
            text += &rest[..at];
            let mark = char::from(rest.as_bytes()[at]);
            rest = &rest[at + 1..];
            let len = if mark == '@' { rest.find('(').unwrap_or(rest.len()) } else { 1 };
            let (word, after) = rest.split_at(len);
            text += &match word {
                _ if mark == '@' => self.helper(word, first, result)?,
                "R" => self.ty(result)?,
                "T" => self.ty(first)?,
                "U" => self.shaped(first, "u32"),
                "I" => self.shaped(first, "i32"),
                "F" => self.shaped(first, "f32"),
                "B" => self.shaped(first, "bool"),
                _ => operand(self, mark, word.parse().unwrap_or(usize::MAX))?,
            };
            rest = after;
        }
        Ok(text + rest)
    }
}
