//! The text of an annotation, as decorations.
//!
//! SYCL writes a vendor's decorations as `{NUMBER:"PARAMETER,..."}...`, and before that wrote them by name. Any other
//! text is a `UserSemantic`.

use llspv_spirv::grammar::{Category, Info, OperandKind, Quantifier};
use llspv_spirv::{Capability, Decoration};
use rustc_hash::FxHashMap;

use super::Mark;
use crate::emit::push_string;
use crate::ir::{Body, Const, ConstKind, Expr, Global, Module, Op, Value};
use crate::options::Options;

/// A longer annotation is dropped, so that its uses cannot take quadratic time.
const MOST_BYTES: usize = 4096;
/// How many casts may lie between a use and a declaration.
const MOST_CASTS: usize = 8;

#[rustfmt::skip]
const NAMED: [(&str, Decoration); 16] = [
    ("bank_bits", Decoration::BankBitsALTERA), ("bankwidth", Decoration::BankwidthALTERA),
    ("cache-size", Decoration::CacheSizeALTERA), ("force_pow2_depth", Decoration::ForcePow2DepthALTERA),
    ("max_replicates", Decoration::MaxReplicatesALTERA), ("memory", Decoration::MemoryALTERA),
    ("merge", Decoration::MergeALTERA), ("numbanks", Decoration::NumbanksALTERA),
    ("private_copies", Decoration::MaxPrivateCopiesALTERA), ("pump:1", Decoration::SinglepumpALTERA),
    ("pump:2", Decoration::DoublepumpALTERA), ("register", Decoration::RegisterALTERA),
    ("simple_dual_port", Decoration::SimpleDualPortALTERA), ("stride_size", Decoration::StridesizeALTERA),
    ("true_dual_port", Decoration::TrueDualPortALTERA), ("word_size", Decoration::WordsizeALTERA),
];

/// The bits of `{params:N}` that are a decoration. The remaining one says that `cache-size` counts.
const ACCESS_BITS: [(u32, Decoration, &[u32]); 3] = [
    (1, Decoration::BurstCoalesceALTERA, &[]),
    (4, Decoration::DontStaticallyCoalesceALTERA, &[]),
    (8, Decoration::PrefetchALTERA, &[0]),
];
const HAS_CACHE_SIZE: u32 = 2;

pub fn parse(text: &[u8], options: &Options) -> Vec<Mark> {
    let list = str::from_utf8(text).ok().and_then(|text| text.strip_prefix('{')?.strip_suffix('}'));
    let mut marks = Vec::new();
    let mut access = HAS_CACHE_SIZE;
    for item in list.into_iter().flat_map(|list| list.split("}{")) {
        let (name, parameters) = item.split_once(':').unwrap_or((item, ""));
        if let ("params", Ok(bits)) = (name, parameters.parse::<u32>()) {
            access = bits;
            marks.extend(ACCESS_BITS.iter().filter(|row| bits & row.0 != 0).map(|row| (row.1, row.2.to_vec())));
        } else if name != "cache-size" || access & HAS_CACHE_SIZE != 0 {
            let named = || NAMED.iter().find(|row| row.0 == name || row.0 == item).map(|row| row.1);
            let decoration = name.parse().ok().map(Decoration).or_else(named);
            marks.extend(decoration.and_then(|decoration| Some((decoration, encode(decoration.info()?, parameters)?))));
        }
    }
    marks.retain(|mark| capabilities(mark).any(|capability| is_named(capability, options)));
    if marks.is_empty() && !text.is_empty() {
        let mut words = Vec::new();
        push_string(text, &mut words);
        marks.push((Decoration::UserSemantic, words));
    }
    marks
}

/// `None` if the parameters do not suit the grammar.
fn encode(info: Info, parameters: &str) -> Option<Vec<u32>> {
    let parameters = parameters.split([',', ':']).map(|parameter| parameter.trim_matches(['"', ' ']));
    let mut parameters = parameters.filter(|parameter| !parameter.is_empty());
    let mut words = Vec::new();
    for operand in info.operands() {
        let given: Vec<&str> = match operand.quantifier {
            Quantifier::One => vec![parameters.next()?],
            _ => parameters.by_ref().collect(),
        };
        for parameter in given {
            let number = || parameter.parse::<i64>().ok().map(|number| number as u32);
            match (operand.kind, operand.kind.category()) {
                (OperandKind::LiteralString, _) => push_string(parameter.as_bytes(), &mut words),
                (OperandKind::LiteralInteger, _) => words.push(number()?),
                (kind, Category::ValueEnum) => words.push(kind.enumerant(number()?)?.value()),
                _ => return None,
            }
        }
    }
    Some(words)
}

fn capabilities(mark: &Mark) -> impl Iterator<Item = Capability> + use<> {
    mark.0.info().into_iter().flat_map(Info::capabilities).copied()
}

fn is_named(capability: Capability, options: &Options) -> bool {
    capability.info().into_iter().flat_map(Info::extensions).any(|each| options.extensions.names(each.name()))
}

/// Whether a decoration is for a variable or a field, and not for the accesses through one pointer.
pub fn is_for_declarations(mark: &Mark) -> bool {
    mark.0 == Decoration::UserSemantic || capabilities(mark).any(|each| each == Capability::FPGAMemoryAttributesALTERA)
}

/// The marks of `@llvm.global.annotations = [{ ptr GLOBAL, ptr TEXT, ... }, ...]`.
pub fn of_globals(module: &mut Module, options: &Options) -> FxHashMap<Global, Vec<Mark>> {
    let mut marks = FxHashMap::<Global, Vec<Mark>>::default();
    let list = module.globals.iter().find(|(_, global)| *global.name == *b"llvm.global.annotations");
    let Some(list) = list.and_then(|(_, global)| global.variable()?.initializer) else { return marks };
    let ConstKind::Aggregate(entries) = module.constants.kind(list) else { return marks };
    for entry in module.constants.list(entries).to_vec() {
        let [target, text] = [0, 1].map(|field| module.constants.member(&module.types, entry, field));
        let target = target.and_then(|target| global_in(module, target));
        if let Some((target, text)) = target.zip(text.and_then(|text| text_in(module, text))) {
            marks.entry(target).or_default().extend(parse(text, options));
        }
    }
    marks
}

/// The global that a constant address lies in.
fn global_in(module: &Module, address: Const) -> Option<Global> {
    let inner = |&address: &Const| match module.constants.kind(address) {
        ConstKind::Expr(Expr::Cast { value, .. } | Expr::Gep { base: value, .. }) => Some(value),
        _ => None,
    };
    module.as_global(std::iter::successors(Some(address), inner).take(MOST_CASTS).last()?.into())
}

fn text_in(module: &Module, address: Const) -> Option<&[u8]> {
    let initializer = module.globals[global_in(module, address)?].variable()?.initializer?;
    let ConstKind::Data(bytes) = module.constants.kind(initializer) else { return None };
    Some(module.constants.bytes(bytes)).filter(|bytes| bytes.len() <= MOST_BYTES)?.split(|&byte| byte == 0).next()
}

/// The text that an argument of an annotation intrinsic points to.
pub fn text_at<'m>(module: &'m Module, body: &Body, pointer: Value) -> Option<&'m [u8]> {
    let pointer = uncast(body, pointer);
    let base = match body.op_of(pointer) {
        Some(Op::Gep { base, .. }) => base,
        _ => pointer,
    };
    text_in(module, base.as_const()?)
}

pub fn uncast(body: &Body, pointer: Value) -> Value {
    let inner = |&pointer: &Value| match body.op_of(pointer)? {
        Op::Cast { value, .. } => Some(value),
        _ => None,
    };
    std::iter::successors(Some(pointer), inner).take(MOST_CASTS).last().unwrap_or(pointer)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(text: &str) -> Vec<(u32, Vec<u32>)> {
        let mut options = Options::default();
        for name in ["SPV_INTEL_fpga_memory_attributes", "SPV_INTEL_fpga_memory_accesses", "SPV_INTEL_cache_controls"] {
            options.extensions.set(name, true);
        }
        parse(text.as_bytes(), &options).into_iter().map(|(decoration, words)| (decoration.0, words)).collect()
    }

    #[test]
    fn numbers_and_names_give_the_same_decorations() {
        let expected = [(5827, vec![4]), (5831, vec![]), (5834, vec![0x61, 0x62]), (5835, vec![5, 4])];
        assert_eq!(parsed(r#"{5827:"4"}{5831}{5834:a,"b"}{5835:"5,4"}"#), expected);
        assert_eq!(parsed("{numbanks:4}{pump:2}{merge:a:b}{bank_bits:5,4}"), expected);
    }

    #[test]
    fn a_cache_size_counts_only_with_its_bit() {
        assert_eq!(parsed("{params:3}{cache-size:64}"), [(5899, vec![]), (5900, vec![64])]);
        assert_eq!(parsed("{params:12}{cache-size:64}"), [(5901, vec![]), (5902, vec![0])]);
    }

    #[test]
    fn what_is_no_decoration_of_a_named_extension_stays_text() {
        // Too few parameters, no such cache policy, a core decoration, an extension that is not named, and no number.
        for text in ["{5827}", "{6442:0,99}", "{44:8}", "{6172:1}", "{5827:x}", "hot", "{"] {
            let [(decoration, _)] = &parsed(text)[..] else { panic!("{text}") };
            assert_eq!(Decoration(*decoration), Decoration::UserSemantic, "{text}");
        }
    }
}
