//! Changes to LLVM's text that often leave it valid. Changes to its bytes seldom get past the reader.

use std::ops::Range;

use fastrand::Rng;

/// Spellings that may stand for one another, with `|` between them.
const FAMILIES: &[&str] = &[
    "i1|i2|i7|i8|i16|i24|i32|i48|i64|i65|i128|i200|b32|<1 x i32>|<2 x i1>|<3 x i8>|<5 x i16>|<2 x i128>|<20 x i3>",
    "half|bfloat|float|double|fp128|<1 x float>|<3 x half>|<5 x double>|<2 x bfloat>",
    "ptr|ptr addrspace(1)|ptr addrspace(4)|i8*|<2 x ptr>|i64|{}|[0 x i8]|{ i1, ptr }|<{ i8, i24 }>|target(\"spirv.Event\")",
    "addrspace(0)|addrspace(1)|addrspace(2)|addrspace(3)|addrspace(4)|addrspace(5)|addrspace(7)|addrspace(9)",
    "add|sub|mul|udiv|sdiv|urem|srem|shl|lshr|ashr|and|or|xor",
    "xchg|add|nand|max|umin|uinc_wrap|usub_sat|fadd|fmax|fminimum",
    "fadd|fsub|fmul|fdiv|frem",
    "trunc|zext|sext|fptoui|fptosi|uitofp|sitofp|fptrunc|fpext|ptrtoint|inttoptr|bitcast|addrspacecast",
    "eq|ne|ult|sge|oeq|uno|une|true|false",
    "unordered|monotonic|acquire|release|acq_rel|seq_cst",
    "0|1|2|3|4|5|8|16|17|64|255|256|65536|4294967295|-1|undef|poison|null|zeroinitializer",
    "define|define internal|define linkonce_odr|define available_externally",
    "global|constant|internal global|external global|thread_local global",
    "spir_kernel|spir_func",
    "load|load volatile|load atomic",
    "spir64|spir|spirv64|spirv32|x86_64|i686|wasm32|nvptx64",
];

/// `None` if the change that was drawn does not apply.
pub fn text(text: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let words = words(text);
    let word = random.choice(&words)?.clone();
    match random.u8(..12) {
        0..4 => replace_within_family(text, &words, random),
        4..9 => replace_operand(text, &words, random),
        9 => {
            // A name for one of its kind, or any word for one like it.
            let is_alike = |other: &&Range<usize>| text[other.start] == text[word.start];
            let other = random.choice(words.iter().filter(is_alike).collect::<Vec<_>>())?;
            Some([&text[..word.start], &text[other.clone()], &text[word.end..]].concat())
        }
        _ => {
            let mut lines: Vec<&[u8]> = text.split_inclusive(|&byte| byte == b'\n').collect();
            let [from, to] = [(); 2].map(|()| random.usize(..lines.len()));
            match random.u8(..3) {
                0 => drop(lines.remove(from)),
                1 => lines.insert(to, lines[from]),
                _ => lines.swap(from, from.saturating_sub(1)),
            }
            Some(lines.concat())
        }
    }
}

/// Gives an operand for another that follows the same type, or the same word such as `label`.
fn replace_operand(text: &[u8], words: &[Range<usize>], random: &mut Rng) -> Option<Vec<u8>> {
    let is_typed = |pair: &&[Range<usize>]| text[pair[0].end..pair[1].start] == *b" " && text[pair[0].start] != b'%';
    let typed: Vec<&[Range<usize>]> = words.windows(2).filter(is_typed).collect();
    let names: Vec<usize> = (0..typed.len()).filter(|&at| text[typed[at][1].start] == b'%').collect();
    let at = random.choice(names)?;
    let [ty, old] = typed[at] else { return None };
    // What was used shortly before is likely to be defined on each path.
    let is_alike = |pair: &&&[Range<usize>]| text[pair[0].clone()] == text[ty.clone()];
    let earlier: Vec<_> = typed[..at].iter().rev().filter(is_alike).take(8).collect();
    let new = match random.u8(..6) {
        0 => random.choice(["undef", "poison", "zeroinitializer"])?.as_bytes(),
        _ => &text[random.choice(earlier)?[1].clone()],
    };
    Some([&text[..old.start], new, &text[old.end..]].concat())
}

/// Respells one word, or else each that is spelled so, which keeps the types consistent.
fn replace_within_family(text: &[u8], words: &[Range<usize>], random: &mut Rng) -> Option<Vec<u8>> {
    let family: Vec<&[u8]> = random.choice(FAMILIES)?.split('|').map(str::as_bytes).collect();
    let members: Vec<_> = words.iter().filter(|&word| family.contains(&&text[word.clone()])).collect();
    let (chosen, new, everywhere) = (*random.choice(&members)?, random.choice(family)?, random.bool());
    let (mut changed, mut copied) = (Vec::new(), 0);
    for word in members {
        if word == chosen || everywhere && text[word.clone()] == text[chosen.clone()] {
            changed.extend([&text[copied..word.start], new].concat());
            copied = word.end;
        }
    }
    changed.extend(&text[copied..]);
    Some(changed)
}

/// Names, keywords and numbers. An address space is one word.
fn words(text: &[u8]) -> Vec<Range<usize>> {
    let (mut words, mut start) = (Vec::new(), 0);
    for (at, byte) in text.iter().enumerate() {
        let in_space = text[start..at].starts_with(b"addrspace") && !text[start..at].ends_with(b")");
        if !(byte.is_ascii_alphanumeric() || b"%@!#._-".contains(byte) || in_space && b"()".contains(byte)) {
            words.extend((start < at).then_some(start..at));
            start = at + 1;
        }
    }
    words
}
