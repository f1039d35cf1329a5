//! Tests of the names of intrinsics, and random calls to each for the pipeline's tests.

use super::signature::{Class, Slot};
use super::*;

fn stem(name: &str) -> Option<&'static str> {
    Some(Intrinsic::named(name.as_bytes())?.rows[0].name)
}

#[test]
fn the_longest_whole_stem_wins() {
    assert_eq!(stem("llvm.exp.f32"), Some("exp"));
    assert_eq!(stem("llvm.exp2.v4f32"), Some("exp2"));
    assert_eq!(stem("llvm.smul.fix.sat.i32"), Some("smul.fix.sat"));
    assert_eq!(stem("llvm.experimental.vector.reduce.add.v4i32"), Some("vector.reduce.add"));
    assert_eq!(stem("llvm.exponent.f32"), None);
}

#[test]
fn an_instruction_is_an_intrinsic_only_behind_a_prefix() {
    assert_eq!(stem("llvm.fadd.f32"), None);
    assert_eq!(stem("llvm.experimental.constrained.fadd.f32"), Some("fadd"));
    assert_eq!(stem("llvm.vp.reduce.fadd.v4f32"), Some("vp.reduce.fadd"));
}

const INTEGERS: &[&str] = &["i1", "i2", "i8", "i16", "i32", "i48", "i64", "i128"];
const FLOATS: &[&str] = &["half", "bfloat", "float", "double"];
const POINTERS: &[&str] = &["ptr", "ptr addrspace(1)", "ptr addrspace(3)", "ptr addrspace(4)"];
const LENGTHS: &[u32] = &[1, 2, 4, 6, 8];
const STRINGS: &[&str] = &["round.upward", "ult", "Float8E5M2"];

/// Writes a call that mostly fits a signature.
struct Caller {
    random: fastrand::Rng,
    lanes: Option<u32>,
    element: &'static str,
}

impl Caller {
    fn new(seed: u64, class: Class) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let elements = match class {
            Class::Int | Class::IntVector => INTEGERS,
            Class::Float | Class::FloatVector => FLOATS,
            Class::Address => POINTERS,
            Class::Anything | Class::Vector => [INTEGERS, FLOATS, POINTERS][random.usize(..3)],
        };
        let is_vector = matches!(class, Class::Vector | Class::IntVector | Class::FloatVector) || random.bool();
        let lanes = random.choice(LENGTHS).copied().filter(|_| is_vector);
        Self { element: elements[random.usize(..elements.len())], random, lanes }
    }

    fn any(&mut self, names: &[&str]) -> String {
        names[self.random.usize(..names.len())].to_owned()
    }

    fn shaped(&mut self, elements: &[&str]) -> String {
        let element = self.any(elements);
        self.lanes.map_or(element.clone(), |lanes| format!("<{lanes} x {element}>"))
    }

    fn ty(&mut self, slot: Slot) -> String {
        match slot {
            _ if self.random.u8(..40) == 0 => self.any(&["i32", "<3 x i1>", "float", "ptr", "{ i8, i8 }", "[2 x i8]"]),
            Slot::T | Slot::Rest => self.shaped(&[self.element]),
            Slot::Element => self.element.into(),
            Slot::Part => format!("<{} x {}>", self.random.choice(LENGTHS).unwrap(), self.element),
            Slot::Mask => self.shaped(&["i1"]),
            Slot::Integers => self.shaped(INTEGERS),
            Slot::Floats => self.shaped(FLOATS),
            Slot::Pointers => self.shaped(POINTERS),
            Slot::Pair(first, second) => format!("{{ {}, {} }}", self.ty(*first), self.ty(*second)),
            Slot::Any => format!("{{ {0}, {0} }}", self.ty(Slot::Part)),
            Slot::Exactly(_) => "i32".into(),
            Slot::Void => "void".into(),
            Slot::Bool => "i1".into(),
            Slot::Integer | Slot::Literal => self.any(INTEGERS),
            Slot::Pointer => self.any(POINTERS),
            Slot::Address => self.any(&[INTEGERS, POINTERS].concat()),
            Slot::Metadata => "metadata".into(),
            Slot::Token => "token".into(),
        }
    }

    /// A function that calls `name` on its own parameters, on undefined values and on zeros.
    fn function(&mut self, number: u64, name: &str, result: Slot, slots: &[Slot]) -> String {
        let (mut params, mut args) = (Vec::new(), Vec::new());
        for (index, &slot) in slots.iter().enumerate() {
            let ty = self.ty(slot);
            args.push(match (slot, self.random.u8(..8)) {
                _ if ty == "metadata" => format!("metadata !\"{}\"", self.any(STRINGS)),
                (Slot::Literal, _) => format!("i32 {}", self.any(&["0", "1", "1", "2", "2", "4", "-1"])),
                (_, 0) => format!("{ty} poison"),
                (_, 1) => format!("{ty} zeroinitializer"),
                _ => {
                    params.push(format!("{ty} %p{index}"));
                    format!("{ty} %p{index}")
                }
            });
        }
        let result = self.ty(result);
        let params = params.join(", ");
        let args = args.join(", ");
        let call = format!("call {result} @llvm.{name}({args})");
        match &*result {
            "void" | "token" => format!("define void @f{number}({params}) {{\n  {call}\n  ret void\n}}\n"),
            _ => format!("define {result} @f{number}({params}) {{\n  %r = {call}\n  ret {result} %r\n}}\n"),
        }
    }
}

/// The text of a function for each call.
pub fn sample_calls() -> Vec<String> {
    const TRIES: usize = 12;
    let plain = FAMILIES.iter().copied().flatten().map(|row| ("", row, &[][..]));
    let computing = || [integer::ROWS, float::ROWS, instructions::ROWS].into_iter().flatten();
    let predicated = computing().map(|row| ("vp.", row, &[Slot::Mask, Slot::Integer][..]));
    let constrained = computing().map(|row| ("experimental.constrained.", row, &[Slot::Metadata][..]));
    let mut seeds = 0..;
    let mut functions = Vec::new();
    for (prefix, Row { name, signature, .. }, more) in plain.chain(predicated).chain(constrained) {
        for seed in seeds.by_ref().take(TRIES) {
            let name = format!("{prefix}{name}");
            let slots = [signature.params, more].concat();
            functions.push(Caller::new(seed, signature.class).function(seed, &name, signature.result, &slots));
        }
    }
    functions
}
