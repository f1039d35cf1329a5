//! The operations of the IR: LLVM's instructions, and the few that builtins and intrinsics are lowered to.

use llspv_spirv::{BuiltIn, GlslStd450, Op as Opcode, OpenClStd};

use super::{Align, Attributes, Block, List, Pool, Type, Value};

/// Declares an enum whose variants have a spelling in LLVM's text.
macro_rules! keywords {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $keyword:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)*
        }

        impl $name {
            #[allow(dead_code, reason = "the compiler only reads some kinds of keyword, and tests spell them")]
            pub fn keyword(self) -> &'static str {
                match self {
                    $(Self::$variant => $keyword,)*
                }
            }

            #[inline]
            #[allow(dead_code, reason = "some kinds are only spelled in messages")]
            pub fn from_keyword(keyword: &[u8]) -> Option<Self> {
                $(if keyword == $keyword.as_bytes() {
                    return Some(Self::$variant);
                })*
                None
            }
        }
    };
}
pub(crate) use keywords;

keywords! {
    BinaryOp {
        Add = "add", Sub = "sub", Mul = "mul", UDiv = "udiv", SDiv = "sdiv", URem = "urem", SRem = "srem",
        Shl = "shl", LShr = "lshr", AShr = "ashr", And = "and", Or = "or", Xor = "xor",
        FAdd = "fadd", FSub = "fsub", FMul = "fmul", FDiv = "fdiv", FRem = "frem",
    }
}

impl BinaryOp {
    pub fn is_float(self) -> bool {
        matches!(self, Self::FAdd | Self::FSub | Self::FMul | Self::FDiv | Self::FRem)
    }

    pub fn is_bitwise(self) -> bool {
        matches!(self, Self::And | Self::Or | Self::Xor)
    }
}

keywords! {
    /// Compares integers or pointers.
    IntPredicate {
        Eq = "eq", Ne = "ne", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule",
        Sgt = "sgt", Sge = "sge", Slt = "slt", Sle = "sle",
    }
}

impl IntPredicate {
    pub fn is_equality(self) -> bool {
        matches!(self, Self::Eq | Self::Ne)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::Sgt | Self::Sge | Self::Slt | Self::Sle)
    }

    pub fn unsigned(self) -> Self {
        match self {
            Self::Sgt => Self::Ugt,
            Self::Sge => Self::Uge,
            Self::Slt => Self::Ult,
            Self::Sle => Self::Ule,
            _ => self,
        }
    }

    /// Whether it holds of operands that stand in this order.
    pub fn holds(self, order: std::cmp::Ordering) -> bool {
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Ugt | Self::Sgt => order.is_gt(),
            Self::Uge | Self::Sge => order.is_ge(),
            Self::Ult | Self::Slt => order.is_lt(),
            Self::Ule | Self::Sle => order.is_le(),
        }
    }
}

keywords! {
    FloatPredicate {
        False = "false", Oeq = "oeq", Ogt = "ogt", Oge = "oge", Olt = "olt", Ole = "ole", One = "one", Ord = "ord",
        Uno = "uno", Ueq = "ueq", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule", Une = "une", True = "true",
    }
}

keywords! {
    CastOp {
        Trunc = "trunc", ZExt = "zext", SExt = "sext", FpToUi = "fptoui", FpToSi = "fptosi", UiToFp = "uitofp",
        SiToFp = "sitofp", FpTrunc = "fptrunc", FpExt = "fpext", PtrToInt = "ptrtoint", IntToPtr = "inttoptr",
        Bitcast = "bitcast", AddrSpace = "addrspacecast",
    }
}

keywords! {
    RmwOp {
        Xchg = "xchg", Add = "add", Sub = "sub", And = "and", Nand = "nand", Or = "or", Xor = "xor",
        Max = "max", Min = "min", UMax = "umax", UMin = "umin", FAdd = "fadd", FSub = "fsub", FMax = "fmax",
        FMin = "fmin", UIncWrap = "uinc_wrap", UDecWrap = "udec_wrap", USubCond = "usub_cond", USubSat = "usub_sat",
        FMaximum = "fmaximum", FMinimum = "fminimum", FMaximumNum = "fmaximumnum", FMinimumNum = "fminimumnum",
    }
}

impl RmwOp {
    pub fn is_float(self) -> bool {
        self.keyword().starts_with('f')
    }
}

keywords! {
    Ordering {
        Unordered = "unordered", Monotonic = "monotonic", Acquire = "acquire", Release = "release",
        AcqRel = "acq_rel", SeqCst = "seq_cst",
    }
}

keywords! {
    /// Instructions that are read only so that they can be refused by name, or ignored where they are unreachable.
    Foreign {
        VaArg = "va_arg", LandingPad = "landingpad", CatchPad = "catchpad", CleanupPad = "cleanuppad",
        Resume = "resume", CatchSwitch = "catchswitch", CatchRet = "catchret", CleanupRet = "cleanupret",
        IndirectBr = "indirectbr",
        /// Follows the [`Op::Call`] that it made. Its successors are the normal one, then the unwinding one.
        Invoke = "invoke",
        /// Follows the [`Op::Call`] that it made.
        CallBr = "callbr",
    }
}

impl Foreign {
    pub fn is_terminator(self) -> bool {
        !matches!(self, Self::VaArg | Self::LandingPad | Self::CatchPad | Self::CleanupPad)
    }
}

/// Who an atomic operation synchronizes with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum SyncScope {
    Invocation,
    Subgroup,
    Workgroup,
    Device,
    #[default]
    System,
}

impl SyncScope {
    /// Its name in `syncscope("...")`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Invocation => "singlethread",
            Self::Subgroup => "subgroup",
            Self::Workgroup => "workgroup",
            Self::Device => "device",
            Self::System => "",
        }
    }

    /// Each target names its own scopes. The widest is always right for one that we do not know.
    pub fn from_name(name: &[u8]) -> Self {
        match name.strip_suffix(b"-one-as").unwrap_or(name) {
            b"singlethread" | b"work_item" => Self::Invocation,
            b"subgroup" | b"sub_group" | b"wavefront" => Self::Subgroup,
            b"workgroup" | b"work_group" | b"block" => Self::Workgroup,
            b"device" | b"agent" => Self::Device,
            _ => Self::System,
        }
    }
}

/// How an instruction touches memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access {
    pub align: Align,
    pub volatile: bool,
    /// `None` unless the access is atomic.
    pub ordering: Option<Ordering>,
    pub scope: SyncScope,
    /// Whether each lane of a vector may be updated by itself.
    pub elementwise: bool,
}

impl Access {
    pub fn aligned(align: Align) -> Self {
        Self { align, ..Self::default() }
    }

    /// The access to a part that lies `offset` bytes in.
    pub fn at_offset(self, offset: u64) -> Self {
        Self { align: self.align.at_offset(offset), ..self }
    }
}

bitflags::bitflags! {
    /// Promises about an operation. Dropping one is always right, so readers drop those that are not here.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u16 {
        const NO_SIGNED_WRAP = 1 << 0;
        const NO_UNSIGNED_WRAP = 1 << 1;
        const EXACT = 1 << 2;
        const DISJOINT = 1 << 3;
        const NON_NEGATIVE = 1 << 4;
        const IN_BOUNDS = 1 << 5;
        const NO_NANS = 1 << 6;
        const NO_INFS = 1 << 7;
        const NO_SIGNED_ZEROS = 1 << 8;
        const RECIPROCAL = 1 << 9;
        const CONTRACT = 1 << 10;
        const APPROXIMATE = 1 << 11;
        const REASSOCIATE = 1 << 12;
        const FAST = 0x7f << 6;
    }
}

impl Flags {
    /// The spellings in LLVM's text. A flag that stands for several comes before them.
    pub const KEYWORDS: &[(Self, &str)] = &[
        (Self::IN_BOUNDS, "inbounds"),
        (Self::NO_UNSIGNED_WRAP, "nuw"),
        (Self::NO_SIGNED_WRAP, "nsw"),
        (Self::EXACT, "exact"),
        (Self::DISJOINT, "disjoint"),
        (Self::NON_NEGATIVE, "nneg"),
        (Self::FAST, "fast"),
        (Self::REASSOCIATE, "reassoc"),
        (Self::NO_NANS, "nnan"),
        (Self::NO_INFS, "ninf"),
        (Self::NO_SIGNED_ZEROS, "nsz"),
        (Self::RECIPROCAL, "arcp"),
        (Self::CONTRACT, "contract"),
        (Self::APPROXIMATE, "afn"),
    ];
}

/// Numbered as SPIR-V's `FPRoundingMode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    NearestEven,
    TowardZero,
    Up,
    Down,
}

/// A phi's value from a predecessor, or a switch's target for a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    pub block: Block,
    pub value: Value,
}

/// In a shuffle's mask, a lane whose value does not matter.
pub const UNDEFINED_LANE: u32 = u32::MAX;

/// What an instruction does. Its lists lie in the [`Pools`] of its body, and no two instructions share a list of values
/// or edges that either may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[rustfmt::skip]
pub enum Op {
    /// The function's parameter with this number. It is in no block.
    Param(u32),
    /// Stands for another value: what is left of a replaced instruction. It is in no block.
    Alias(Value),
    /// A value that was used before it was read. It is in no block.
    Forward,

    FNeg { flags: Flags, value: Value },
    Binary { op: BinaryOp, flags: Flags, lhs: Value, rhs: Value },
    ICmp { predicate: IntPredicate, lhs: Value, rhs: Value },
    FCmp { predicate: FloatPredicate, flags: Flags, lhs: Value, rhs: Value },
    Cast { op: CastOp, flags: Flags, value: Value },
    Select { condition: Value, then: Value, otherwise: Value },
    Freeze(Value),
    Phi(List<Edge>),

    ExtractElement { vector: Value, index: Value },
    InsertElement { vector: Value, element: Value, index: Value },
    Shuffle { first: Value, second: Value, mask: List<u32> },
    ExtractValue { aggregate: Value, indices: List<u32> },
    InsertValue { aggregate: Value, element: Value, indices: List<u32> },
    /// A vector, array or struct from one value for each member. Only passes make it.
    Construct(List<Value>),

    Alloca { allocated: Type, count: Value, align: Align },
    Gep { flags: Flags, source: Type, base: Value, indices: List<Value> },
    Load { pointer: Value, access: Access },
    Store { pointer: Value, value: Value, access: Access },
    AtomicRmw { op: RmwOp, pointer: Value, value: Value, access: Access },
    /// A weak exchange is read as a strong one, which is one of its behaviours.
    CmpXchg { pointer: Value, expected: Value, desired: Value, access: Access, failure: Ordering },
    Fence { ordering: Ordering, scope: SyncScope },

    Call { callee: Value, args: List<Value>, flags: Flags, attributes: Attributes },

    /// A function of OpenCL.std, with the operands that it has there. Literals are `i32` constants.
    Math { function: OpenClStd, args: List<Value>, flags: Flags },
    /// A function of GLSL.std.450, on values alone. Only the Vulkan target makes it.
    Glsl { function: GlslStd450, args: List<Value>, flags: Flags },
    /// One SPIR-V instruction, with the operands that it has there. Literals and enumerants are `i32` constants, and
    /// comparisons give `i1`. A struct result is a literal struct. A value stands for its type where the operand is one.
    /// `FConvert` takes a value, its encoding and the result's (`undef` unless held in an integer), and whether to clamp.
    Spirv { opcode: Opcode, args: List<Value> },
    /// A numeric conversion that rounds or saturates otherwise than LLVM's casts.
    Convert { opcode: Opcode, value: Value, rounding: Option<Rounding>, saturate: bool },
    /// The whole value of a built-in variable.
    BuiltIn(BuiltIn),
    /// One element of a shader's input, by the number of its [`super::Port`]. `index` is 0 unless that is an array.
    Input { port: u32, index: u32 },
    /// Sets one element of a shader's output.
    Output { port: u32, index: u32, value: Value },
    /// Marks the start of a loop's iteration, or the end of a call that belongs to one. It names the start of the
    /// iteration that it lies in, if any. Only the structurizer looks at it.
    Token(Option<Value>),
    /// `pointer` itself, as an operand of a `Math` or `Spirv` instruction that needs it to point to `pointee`.
    View { pointer: Value, pointee: Type },
    /// A pointer to one element of a variable of the Vulkan target, or to what lies at an address. SPIR-V's logical
    /// pointers cannot go through a phi, so it is used only in its own block.
    Element { variable: u32, index: Value },
    /// Copies `size` bytes between regions that do not overlap, or that are the same.
    Copy { target: Value, source: Value, size: Value, align: Align, volatile: bool },

    Return(Option<Value>),
    Jump(Block),
    Branch { condition: Value, then: Block, otherwise: Block },
    Switch { value: Value, default: Block, cases: List<Edge> },
    Unreachable,
    /// Its operands are not kept.
    Foreign { what: Foreign, successors: List<Block> },
}

/// The lists of one body's instructions.
#[derive(Clone, Debug, Default)]
pub struct Pools {
    pub values: Pool<Value>,
    pub edges: Pool<Edge>,
    pub numbers: Pool<u32>,
    pub blocks: Pool<Block>,
}

impl Pools {
    pub fn clear(&mut self) {
        self.values.clear();
        self.edges.clear();
        self.numbers.clear();
        self.blocks.clear();
    }
}

/// Applies `$visit` to each operand of `$op`, by value or by unique reference, in the order of LLVM's text.
macro_rules! each_operand {
    ($op:expr, $pools:expr, $visit:ident, $iter:ident, $($borrow:tt)*) => {
        match $op {
            Op::Alias(a) | Op::FNeg { value: a, .. } | Op::Cast { value: a, .. } | Op::Freeze(a)
            | Op::ExtractValue { aggregate: a, .. } | Op::Alloca { count: a, .. } | Op::Load { pointer: a, .. }
            | Op::Convert { value: a, .. } | Op::Return(Some(a)) | Op::Branch { condition: a, .. }
            | Op::Switch { value: a, .. } | Op::View { pointer: a, .. } | Op::Element { index: a, .. }
            | Op::Output { value: a, .. } | Op::Token(Some(a)) => {
                $visit($($borrow)* *a)
            }
            Op::Binary { lhs: a, rhs: b, .. } | Op::ICmp { lhs: a, rhs: b, .. } | Op::FCmp { lhs: a, rhs: b, .. }
            | Op::ExtractElement { vector: a, index: b } | Op::Shuffle { first: a, second: b, .. }
            | Op::InsertValue { aggregate: a, element: b, .. } | Op::Store { value: a, pointer: b, .. }
            | Op::AtomicRmw { pointer: a, value: b, .. } => {
                $visit($($borrow)* *a);
                $visit($($borrow)* *b);
            }
            Op::Select { condition: a, then: b, otherwise: c } | Op::InsertElement { vector: a, element: b, index: c }
            | Op::CmpXchg { pointer: a, expected: b, desired: c, .. } | Op::Copy { target: a, source: b, size: c, .. } => {
                $visit($($borrow)* *a);
                $visit($($borrow)* *b);
                $visit($($borrow)* *c);
            }
            Op::Gep { base: a, indices: rest, .. } | Op::Call { callee: a, args: rest, .. } => {
                $visit($($borrow)* *a);
                for operand in $pools.values[*rest].$iter() {
                    $visit($($borrow)* *operand);
                }
            }
            Op::Construct(args) | Op::Math { args, .. } | Op::Glsl { args, .. } | Op::Spirv { args, .. } => {
                for operand in $pools.values[*args].$iter() {
                    $visit($($borrow)* *operand);
                }
            }
            Op::Phi(incoming) => {
                for edge in $pools.edges[*incoming].$iter() {
                    $visit($($borrow)* edge.value);
                }
            }
            Op::Param(_) | Op::Forward | Op::Fence { .. } | Op::BuiltIn(_) | Op::Return(None) | Op::Jump(_)
            | Op::Unreachable | Op::Foreign { .. } | Op::Input { .. } | Op::Token(None) => {}
        }
    };
}

impl Op {
    /// Visits each value that is used. The constants of a switch's cases are not operands.
    #[inline(always)]
    pub fn for_each_operand(&self, pools: &Pools, mut visit: impl FnMut(Value)) {
        each_operand!(self, pools, visit, iter,);
    }

    #[inline]
    pub fn map_operands(&mut self, pools: &mut Pools, mut map: impl FnMut(Value) -> Value) {
        let mut visit = |operand: &mut Value| *operand = map(*operand);
        each_operand!(self, pools, visit, iter_mut, &mut);
    }

    #[inline]
    pub fn is_terminator(&self) -> bool {
        match self {
            Self::Return(_) | Self::Jump(_) | Self::Branch { .. } | Self::Switch { .. } | Self::Unreachable => true,
            Self::Foreign { what, .. } => what.is_terminator(),
            _ => false,
        }
    }

    /// Visits the target of each edge that leaves a terminator. A block may come more than once.
    #[inline]
    pub fn for_each_successor(&self, pools: &Pools, mut visit: impl FnMut(Block)) {
        match *self {
            Self::Jump(target) => visit(target),
            Self::Branch { then, otherwise, .. } => [then, otherwise].into_iter().for_each(visit),
            Self::Switch { default, cases, .. } => {
                visit(default);
                pools.edges[cases].iter().for_each(|case| visit(case.block));
            }
            Self::Foreign { successors, .. } => pools.blocks[successors].iter().copied().for_each(visit),
            _ => {}
        }
    }

    pub fn map_successors(&mut self, pools: &mut Pools, mut map: impl FnMut(Block) -> Block) {
        let mut visit = |block: &mut Block| *block = map(*block);
        match self {
            Self::Jump(target) => visit(target),
            Self::Branch { then, otherwise, .. } => [then, otherwise].into_iter().for_each(visit),
            Self::Switch { default, cases, .. } => {
                visit(default);
                pools.edges[*cases].iter_mut().for_each(|case| visit(&mut case.block));
            }
            Self::Foreign { successors, .. } => pools.blocks[*successors].iter_mut().for_each(visit),
            _ => {}
        }
    }
}
