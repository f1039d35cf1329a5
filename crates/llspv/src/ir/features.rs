//! The rare things that a function may contain. A pass runs only on functions that have its feature.

bitflags::bitflags! {
    /// An over-estimate: a feature may be set though the function no longer has it, never the reverse.
    ///
    /// A type or a constant has the features of all its parts. A function has those of its instructions, of their
    /// types, and of their constant operands.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Features: u32 {
        /// An integer whose width is not 1, 8, 16, 32 or 64.
        const ODD_INTEGER = 1 << 0;
        /// A vector of pointers, or one whose length is not 2, 3, 4, 8 or 16.
        const ODD_VECTOR = 1 << 1;
        /// A vector of more than four elements.
        const LONG_VECTOR = 1 << 2;
        /// The type `i1`. Nearly every function has it; see `BOOL_AS_INTEGER`.
        const BOOL = 1 << 3;
        /// An `i1` in memory or in an operation that SPIR-V's booleans lack.
        const BOOL_AS_INTEGER = 1 << 4;
        /// A type that the data layout places otherwise than OpenCL C would, or one of no size. Also a type, constant
        /// or `getelementptr` with more members or indices than SPIR-V allows.
        const IRREGULAR_LAYOUT = 1 << 5;
        /// A struct or an array as the result of an instruction, or as what one takes apart.
        const AGGREGATE_VALUE = 1 << 6;
        /// A type, constant or instruction that has no meaning on a device.
        const UNSUPPORTED = 1 << 7;
        const CONSTANT_EXPRESSION = 1 << 8;
        /// A call to an `llvm.*` function.
        const INTRINSIC = 1 << 9;
        /// A call to any other function that the module does not define: it may be a builtin.
        const EXTERNAL_CALL = 1 << 10;
        /// An atomic instruction of LLVM's, or a fence.
        const ATOMIC = 1 << 11;
        const FREEZE = 1 << 12;
        const HANDLE = 1 << 13;
        const SWITCH = 1 << 14;
        /// A call that does not name a function of its own type.
        const IRREGULAR_CALL = 1 << 15;
        const ALLOCA = 1 << 16;
        const UNREACHABLE = 1 << 17;
        const BFLOAT = 1 << 18;
        /// The address of a function, other than as a callee, or a call through a pointer.
        const FUNCTION_POINTER = 1 << 19;
        /// A cast between address space 0 and one that is not generic.
        const FLAT_CAST = 1 << 20;
        /// An instruction of SPIR-V that ends the work-item.
        const EXIT = 1 << 21;
        /// An `UNSUPPORTED` type that memory cannot even have room for.
        const UNKNOWN_LAYOUT = 1 << 30;
        /// A `select` between structs, arrays or handles.
        const COMPOSITE_SELECT = 1 << 24;
    }
}
