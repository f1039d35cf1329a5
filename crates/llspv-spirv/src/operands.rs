//! Turns Rust values into the words of operands, with no allocation between.

use crate::{Fault, Id, MAX_INSTRUCTION_WORDS, Op};

/// Anything that can be written as a run of operands.
///
/// That is an [`Id`], a `u32`, an enumerant or a [`Text`], and any `Option`, slice, array, `Vec` or tuple of them.
/// `()` is no operand at all.
///
/// ```
/// # use llspv_spirv::*;
/// # let mut b = Builder::new(Target::new(), AddressingModel::Physical64, MemoryModel::OpenCL);
/// # let global = b.id();
/// b.decorate(global, Decoration::Constant, ());
/// b.decorate(global, Decoration::Alignment, 16);
/// b.decorate(global, Decoration::LinkageAttributes, (Text(b"table"), LinkageType::Export));
/// ```
pub trait Operands: Encode {}

impl<T: Encode + ?Sized> Operands for T {}

/// A string operand. It need not be UTF-8, but it cannot hold a NUL.
#[derive(Clone, Copy, Debug)]
pub struct Text<'a>(pub &'a [u8]);

/// The private half of [`Operands`].
pub trait Encode {
    fn encode(&self, out: &mut Encoder);

    /// Single words override this, to check the capacity once for the whole run.
    #[inline]
    fn encode_all(items: &[Self], out: &mut Encoder)
    where
        Self: Sized,
    {
        items.iter().for_each(|item| item.encode(out));
    }
}

/// A growing run of instructions.
#[derive(Default)]
pub struct Encoder {
    pub(crate) words: Vec<u32>,
    /// Set by a string with a NUL in it, until that is reported.
    pub(crate) saw_nul: bool,
}

impl Encoder {
    /// Appends an instruction and gives its length, which the caller must [`check`](Self::check).
    #[inline(always)]
    pub(crate) fn instruction(&mut self, op: Op, ty: Option<Id>, result: Option<Id>, operands: impl Operands) -> usize {
        let start = self.words.len();
        self.words.push(0);
        if let Some(ty) = ty {
            self.words.push(ty.word());
        }
        if let Some(result) = result {
            self.words.push(result.word());
        }
        operands.encode(self);
        let length = self.words.len() - start;
        self.words[start] = (length as u32) << 16 | op.0;
        length
    }

    /// Whether the instruction just written, of this length, could be encoded.
    pub(crate) fn check(&mut self, op: Op, length: usize) -> Result<(), Fault> {
        match std::mem::take(&mut self.saw_nul) {
            true => Err(Fault::NulInString),
            false if op.0 > 0xFFFF => Err(Fault::UnknownOpcode),
            false if length > MAX_INSTRUCTION_WORDS => Err(Fault::TooLong),
            false => Ok(()),
        }
    }
}

impl Encode for u32 {
    #[inline]
    fn encode(&self, out: &mut Encoder) {
        out.words.push(*self);
    }

    #[inline]
    fn encode_all(words: &[Self], out: &mut Encoder) {
        // Most lists are too short to be worth a call to `memcpy`.
        if words.len() > 4 {
            return out.words.extend_from_slice(words);
        }
        for &word in words {
            out.words.push(word);
        }
    }
}

impl Encode for Id {
    #[inline]
    fn encode(&self, out: &mut Encoder) {
        out.words.push(self.word());
    }

    #[inline]
    fn encode_all(ids: &[Self], out: &mut Encoder) {
        for id in ids {
            out.words.push(id.word());
        }
    }
}

impl Encode for Text<'_> {
    fn encode(&self, out: &mut Encoder) {
        out.saw_nul |= self.0.contains(&0);
        let (whole, rest) = self.0.as_chunks::<4>();
        let mut last = [0; 4];
        last[..rest.len()].copy_from_slice(rest);
        out.words.extend(whole.iter().chain([&last]).map(|&bytes| u32::from_le_bytes(bytes)));
    }
}

impl<T: Encode + ?Sized> Encode for &T {
    #[inline]
    fn encode(&self, out: &mut Encoder) {
        T::encode(self, out);
    }
}

impl<T: Encode> Encode for [T] {
    #[inline]
    fn encode(&self, out: &mut Encoder) {
        T::encode_all(self, out);
    }
}

macro_rules! encode_as_slice {
    ($([$($generics:tt)*] $type:ty,)*) => {$(
        impl<T: Encode, $($generics)*> Encode for $type {
            #[inline]
            fn encode(&self, out: &mut Encoder) {
                self.as_slice().encode(out);
            }
        }
    )*};
}

encode_as_slice!([const N: usize] [T; N], [] Vec<T>, [] Option<T>,);

impl Encode for () {
    #[inline]
    fn encode(&self, _: &mut Encoder) {}
}

macro_rules! encode_tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Encode, $($rest: Encode),*> Encode for ($first, $($rest),*) {
            #[inline]
            #[allow(non_snake_case)]
            fn encode(&self, out: &mut Encoder) {
                let ($first, $($rest),*) = self;
                $first.encode(out);
                $($rest.encode(out);)*
            }
        }
        encode_tuples!($($rest)*);
    };
}

encode_tuples!(A B C D E F G H);
