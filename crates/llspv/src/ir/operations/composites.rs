//! Operations that choose or build values: of lanes, of specialization constants, and of cooperative matrices.

use llspv_spirv::OpenClStd as Cl;

use super::functions;
use super::prelude::*;

#[rustfmt::skip]
pub(super) static ROWS: &[Operation] = &[
    functions(&[Cl::Bitselect], shape(Number, &[T, T, T], T), Pure, Lowered).called("bitselect").lanewise(),
    functions(&[Cl::Select], shape(Number, &[T, T, Ints], T), Pure, Lowered).called("select").lanewise(),
    functions(&[Cl::Shuffle], shape(VECTOR, &[Of(VECTOR), Ints], T), Pure, Lowered).called("shuffle"),
    functions(&[Cl::Shuffle2], shape(VECTOR, &[Of(VECTOR), Of(VECTOR), Ints], T), Pure, Lowered).called("shuffle2"),
    instructions(&[Op::CopyObject], plain(&[T], T), Pure, Lowered).lanewise(),
    instructions(&[Op::SpecConstant, Op::SpecConstantComposite], None, Removable, Native),

    // These are for matrices. On other values they are the IR's own operations.
    instructions(
        &[Op::CompositeConstruct, Op::VectorExtractDynamic, Op::VectorInsertDynamic, Op::Bitcast],
        None, Removable, Native,
    ),
    instructions(&[Op::AccessChain], None, Removable, ByItsPass),
    instructions(&[Op::MatrixTimesScalar], shape(Matrix, &[T, Of(SCALAR_NUMBER)], T), Removable, Native),
    instructions(&[Op::CooperativeMatrixLengthKHR], None, Convergent, Native),
    instructions(&[Op::CooperativeMatrixLoadKHR], shape(Matrix, &[In(&Named), WORD, Rest], T), Convergent, Lowered),
    instructions(&[Op::CooperativeMatrixStoreKHR], shape(Matrix, &[Out(&Named), T, WORD, Rest], VOID), Convergent, Lowered),
    instructions(&[Op::CooperativeMatrixMulAddKHR], shape(Matrix, &[Of(Matrix), Of(Matrix), T, Rest], T), Convergent, Native),
    instructions(&[Op::CooperativeMatrixLoadCheckedINTEL], shape(Matrix, &[In(&Named), Rest], T), Convergent, INTEL_ONLY),
    instructions(
        &[Op::CooperativeMatrixStoreCheckedINTEL],
        shape(Matrix, &[Out(&Named), WORD, WORD, T, Rest], VOID), Convergent, INTEL_ONLY,
    ),
    instructions(
        &[Op::CooperativeMatrixConstructCheckedINTEL],
        shape(Matrix, &[WORD, WORD, WORD, WORD, Of(SCALAR_NUMBER)], T), Convergent, INTEL_ONLY,
    ),
    instructions(
        &[Op::CooperativeMatrixGetElementCoordINTEL],
        shape(Matrix, &[T, INTEGER], Of(Lanes(&Int32, 2, 2))), Convergent, INTEL_ONLY,
    ),
];
