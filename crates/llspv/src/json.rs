//! Writes JSON. Each function gives the text of one value.

use std::fmt::Write;

pub fn object(members: impl IntoIterator<Item = (&'static str, String)>) -> String {
    enclose('{', members.into_iter().map(|(key, value)| format!("\"{key}\": {value}")).collect(), '}')
}

pub fn array(elements: impl Iterator<Item = String>) -> String {
    enclose('[', elements.collect(), ']')
}

/// On one line if that is short, and otherwise with a line for each part.
fn enclose(open: char, parts: Vec<String>, close: char) -> String {
    match parts.join(", ") {
        line if line.len() <= 112 && !line.contains('\n') => format!("{open}{line}{close}"),
        _ => format!("{open}\n  {}\n{close}", parts.join(",\n").replace('\n', "\n  ")),
    }
}

pub fn string(text: impl AsRef<str>) -> String {
    let mut quoted = String::from('"');
    for letter in text.as_ref().chars() {
        let _ = match letter {
            '"' | '\\' => write!(quoted, "\\{letter}"),
            _ if letter.is_control() => write!(quoted, "\\u{:04x}", u32::from(letter)),
            _ => quoted.write_char(letter),
        };
    }
    quoted + "\""
}

pub fn text(text: &Option<String>) -> String {
    or_null(text.as_ref().map(string))
}

pub fn or_null(value: Option<impl ToString>) -> String {
    value.map_or("null".into(), |value| value.to_string())
}
