//! Finds a kernel or a variable by the name that it has in C++, where a module has only the mangled symbol.
//!
//! ```
//! use llspv_spirv::interface::names::{matching, source_name};
//!
//! let symbols = ["_ZN4sums6reduceIfLi256EEEvPT_", "_ZN4sums6reduceIiLi64EEEvPT_", "_Z5saxpyfPf"];
//! assert_eq!(source_name(symbols[0]).unwrap(), "sums::reduce<float, 256>");
//! assert_eq!(matching(symbols, "saxpy"), [2]);
//! assert_eq!(matching(symbols, "reduce"), [0, 1]);
//! assert_eq!(matching(symbols, "reduce<int,64>"), [1]);
//! ```

#[rustfmt::skip]
const TYPES: [(char, &str); 14] = [
    ('b', "bool"), ('c', "char"), ('a', "signed char"), ('h', "unsigned char"), ('s', "short"), ('t', "unsigned short"),
    ('i', "int"), ('j', "unsigned"), ('l', "long"), ('m', "unsigned long"), ('x', "long long"),
    ('y', "unsigned long long"), ('f', "float"), ('d', "double"),
];

/// The positions of the symbols that `name` may stand for. A symbol stands only for itself.
///
/// A name may leave out its outer namespaces, and all of its template arguments.
pub fn matching<'a>(symbols: impl IntoIterator<Item = &'a str>, name: &str) -> Vec<usize> {
    let wanted = format!("::{}", name.replace(' ', ""));
    let mut found = Vec::new();
    for (position, symbol) in symbols.into_iter().enumerate() {
        if symbol == name {
            return vec![position];
        }
        let Some(source) = source_name(symbol) else { continue };
        let whole = format!("::{}", source.replace(' ', ""));
        if whole.ends_with(&wanted) || whole.split('<').next().is_some_and(|path| path.ends_with(&wanted)) {
            found.push(position);
        }
    }
    found
}

/// The name in a mangled symbol, with its namespaces. Template arguments are there if all are numbers or plain types.
pub fn source_name(symbol: &str) -> Option<String> {
    let mut rest = symbol.strip_prefix("_Z")?;
    let is_nested = eat(&mut rest, 'N');
    let mut path = Vec::new();
    while is_nested || path.is_empty() {
        // An `L` marks what is `static`, and a `B` a tag.
        eat(&mut rest, 'L');
        let Some(part) = identifier(&mut rest) else { break };
        while eat(&mut rest, 'B') {
            identifier(&mut rest)?;
        }
        if !part.starts_with("_GLOBAL__N") {
            path.push(part);
        }
    }
    let name = Some(path.join("::")).filter(|name| !name.is_empty())?;
    Some(match template_arguments(rest) {
        Some(arguments) => format!("{name}<{}>", arguments.join(", ")),
        None => name,
    })
}

fn eat(rest: &mut &str, letter: char) -> bool {
    rest.strip_prefix(letter).inspect(|after| *rest = after).is_some()
}

fn digits<'a>(rest: &mut &'a str) -> &'a str {
    let (digits, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    *rest = after;
    digits
}

fn identifier<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let length = digits(rest).parse().ok()?;
    let (identifier, after) = rest.split_at_checked(length)?;
    *rest = after;
    Some(identifier)
}

fn template_arguments(mut rest: &str) -> Option<Vec<String>> {
    rest = rest.strip_prefix('I')?;
    let mut arguments = Vec::new();
    while !eat(&mut rest, 'E') {
        arguments.push(if eat(&mut rest, 'L') { number(&mut rest)? } else { plain_type(&mut rest)?.to_owned() });
    }
    Some(arguments)
}

fn plain_type<'a>(rest: &mut &'a str) -> Option<&'a str> {
    match TYPES.iter().find(|(letter, _)| eat(rest, *letter)) {
        Some((_, name)) => Some(name),
        None => identifier(rest),
    }
}

fn number(rest: &mut &str) -> Option<String> {
    let is_bool = plain_type(rest)? == "bool";
    let sign = if eat(rest, 'n') { "-" } else { "" };
    let digits = digits(rest);
    eat(rest, 'E').then(|| if is_bool { (digits != "0").to_string() } else { format!("{sign}{digits}") })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_the_source_does_not_spell_is_left_out() {
        let names = [
            ("_ZL5scalePf", Some("scale")),
            ("_ZN12_GLOBAL__N_14fillEPi", Some("fill")),
            ("_ZN8__main__8featuresB2v5B3abcE5ArrayIdE", Some("__main__::features")),
            ("_Z4pickILb1ELin3E6__halfEvv", Some("pick<true, -3, __half>")),
            ("_Z5applyIN2op3SumEEvv", Some("apply")),
            ("_Z99short", None),
            ("plain", None),
        ];
        for (symbol, name) in names {
            assert_eq!(source_name(symbol).as_deref(), name);
        }
    }
}
