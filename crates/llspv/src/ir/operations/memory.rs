//! Operations on memory, pointers and images, and others that reach outside the work-item.

use llspv_spirv::OpenClStd as Cl;

use super::functions;
use super::prelude::*;
use crate::ir::{Handle, Type};

const HALF: Slot = Exactly(Type::F16);
const SCALAR_FLOAT: Class = Lanes(&Ieee, 1, 1);

#[rustfmt::skip]
pub(super) static ROWS: &[Operation] = &[
    functions(&[Cl::Vloadn], shape(VECTOR, &[Size, In(&Element), Count], T), Removable, Lowered),
    functions(&[Cl::VloadHalf], plain(&[Size, In(&HALF)], Exactly(Type::F32)), Removable, Lowered),
    functions(&[Cl::VloadHalfn, Cl::VloadaHalfn], shape(FLOAT_VECTOR, &[Size, In(&HALF), Count], T), Removable, Lowered),
    functions(&[Cl::Vstoren], shape(VECTOR, &[T, Size, Out(&Element)], VOID), Observable, Lowered),
    functions(&[Cl::VstoreHalf], shape(SCALAR_FLOAT, &[T, Size, Out(&HALF)], VOID), Observable, Lowered),
    functions(&[Cl::VstoreHalfR], shape(SCALAR_FLOAT, &[T, Size, Out(&HALF), WORD], VOID), Observable, Lowered),
    functions(&[Cl::VstoreHalfn, Cl::VstoreaHalfn], shape(FLOAT_VECTOR, &[T, Size, Out(&HALF)], VOID), Observable, Lowered),
    functions(
        &[Cl::VstoreHalfnR, Cl::VstoreaHalfnR],
        shape(FLOAT_VECTOR, &[T, Size, Out(&HALF), WORD], VOID), Observable, Lowered,
    ),
    functions(&[Cl::Prefetch], plain(&[In(&Named), Size], VOID), Observable, Lowered).called("prefetch"),
    functions(&[Cl::Printf], plain(&[In(&BYTE), Rest], WORD), Observable, ByItsPass).called("printf"),
    instructions(&[Op::PredicatedLoadINTEL], shape(Number, &[In(&T), BOOL, T, Rest], T), Observable, INTEL_ONLY),
    instructions(&[Op::PredicatedStoreINTEL], shape(Number, &[Out(&T), T, BOOL, Rest], VOID), Observable, INTEL_ONLY),
    instructions(&[Op::SaveMemoryINTEL, Op::RestoreMemoryINTEL], None, Observable, INTEL_ONLY),

    instructions(&[Op::PtrEqual, Op::PtrNotEqual], plain(&[In(&BYTE), In(&BYTE)], BOOL), Pure, Lowered),
    instructions(&[Op::PtrDiff], plain(&[In(&Named), In(&Named)], INTEGER), Pure, Lowered),
    instructions(&[Op::GenericPtrMemSemantics], plain(&[Generic(&BYTE)], WORD), Observable, ByItsPass),
    instructions(&[Op::GenericCastToPtrExplicit], plain(&[Generic(&BYTE), Any], Any), Observable, ByItsPass),
    instructions(&[Op::ArrayLength], None, Removable, Native),

    // After the pointer come a scope and the semantics.
    instructions(&[Op::AtomicLoad], shape(SCALAR_NUMBER, &[Out(&T), Any, Any], T), Observable, ByItsPass),
    instructions(&[Op::AtomicStore], shape(SCALAR_NUMBER, &[Out(&T), Any, Any, T], VOID), Observable, ByItsPass),
    instructions(&[Op::AtomicExchange], shape(SCALAR_NUMBER, &[Out(&T), Any, Any, T], T), Observable, ByItsPass),
    instructions(&[Op::AtomicCompareExchange], shape(SCALAR_INT, &[Out(&T), Any, Any, Any, T, T], T), Observable, ByItsPass),
    instructions(&[Op::AtomicIIncrement, Op::AtomicIDecrement], shape(SCALAR_INT, &[Out(&T), Any, Any], T), Observable, ByItsPass),
    instructions(
        &[Op::AtomicIAdd, Op::AtomicISub, Op::AtomicSMin, Op::AtomicUMin, Op::AtomicSMax, Op::AtomicUMax, Op::AtomicAnd,
          Op::AtomicOr, Op::AtomicXor],
        shape(SCALAR_INT, &[Out(&T), Any, Any, T], T), Observable, ByItsPass,
    ),
    instructions(
        &[Op::AtomicFAddEXT, Op::AtomicFMinEXT, Op::AtomicFMaxEXT],
        shape(Float, &[Out(&T), Any, Any, T], T), Observable, ByItsPass,
    ),
    instructions(&[Op::AtomicFlagTestAndSet], plain(&[Out(&WORD), Any, Any], BOOL), Observable, ByItsPass),
    instructions(&[Op::AtomicFlagClear], plain(&[Out(&WORD), Any, Any], VOID), Observable, ByItsPass),

    instructions(&[Op::ConstantSampler], plain(&[WORD, WORD, WORD], Object(Handle::Sampler)), Removable, ByItsPass),
    instructions(&[Op::SampledImage, Op::ImageSampleExplicitLod, Op::ImageFetch, Op::ImageRead], None, Removable, ByItsPass),
    // Only the lowering of a shader's resources makes these. Those that need derivatives are convergent, and have no row.
    instructions(
        &[Op::Variable, Op::ImageSampleDrefExplicitLod, Op::ImageGather, Op::ImageDrefGather],
        None, Removable, Lacks("a lowering"),
    ),
    instructions(&[Op::ImageWrite], None, Observable, ByItsPass),
    instructions(
        &[Op::ImageQueryFormat, Op::ImageQueryOrder, Op::ImageQuerySize, Op::ImageQuerySizeLod, Op::ImageQueryLevels,
          Op::ImageQuerySamples],
        None, Pure, ByItsPass,
    ),

    instructions(&[Op::ReadClockKHR], plain(&[Any], Of(Time)), Observable, Lowered),
    instructions(&[Op::AbortKHR], None, Observable, Native),
];
