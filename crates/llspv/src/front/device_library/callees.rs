//! What expansions call: intrinsics by name, and the math library wherever the target's own arithmetic is not enough.

use llspv_spirv::{Op as Opcode, OpenClStd as Cl};

use super::folded::{builtin, like};
use crate::front::cuda::{Declarations, shared_variable};
use crate::ir::formula::{by_lanes, element_of};
use crate::ir::numbers::flagged;
use crate::ir::{Access, AddressSpace, BinaryOp, CastOp, Cursor, Flags, Global, Module, Op, Rounding, Type, Value};
use crate::options::Options;
use crate::program::library::Library;

/// Cooperative groups keep a barrier and a value for each warp in the memory that CUDA's driver reserves.
const RESERVED_WORDS: u64 = 40;
pub const RESERVED_NAME: &str = "llspv.reserved_shared";

pub struct Callees {
    declarations: Declarations,
    pub library: Library,
    /// Whether the target takes its math from the library anyway.
    has_library_math: bool,
    has_half_arithmetic: bool,
    reserved_shared: Option<Value>,
    pub only_shared_variable: Option<Global>,
}

impl Callees {
    pub fn new(module: &Module, options: &Options) -> Self {
        let mut shared = module.globals.iter().filter(|(_, data)| data.space == AddressSpace::LOCAL);
        Self {
            declarations: Declarations::default(),
            library: Library::default(),
            has_library_math: options.abilities().library_math,
            has_half_arithmetic: options.abilities().half_arithmetic,
            reserved_shared: None,
            only_shared_variable: shared.next().filter(|_| shared.next().is_none()).map(|(global, _)| global),
        }
    }

    pub fn named(&mut self, ir: &mut Cursor<'_>, name: &str, args: &[Value], result: Type) -> Value {
        self.declarations.call(ir, name, args, result)
    }

    /// `classes` is a mask of `llvm.is.fpclass`.
    pub fn is_in_class(&mut self, ir: &mut Cursor<'_>, x: Value, classes: u32) -> Value {
        let args = [x, ir.word(classes)];
        let ty = ir.shaped_like(x, Type::BOOL);
        self.named(ir, "llvm.is.fpclass", &args, ty)
    }

    /// Rounds toward zero. NaN gives zero.
    pub fn saturated_integer(&mut self, ir: &mut Cursor<'_>, x: Value, ty: Type, signed: bool) -> Value {
        self.named(ir, if signed { "llvm.fptosi.sat" } else { "llvm.fptoui.sat" }, &[x], ty)
    }

    pub fn reserved_shared_memory(&mut self, ir: &mut Cursor<'_>) -> Value {
        *self.reserved_shared.get_or_insert_with(|| {
            let ty = ir.module.types_mut().array(Type::I64, RESERVED_WORDS);
            shared_variable(ir.module, RESERVED_NAME, ty)
        })
    }

    /// Calls the library's function for scalars of type `real`. Halves go as floats, and a result that is one stays one.
    pub fn widened(&mut self, ir: &mut Cursor<'_>, stem: &str, real: Type, args: &[Value], result: Type) -> Value {
        let widen = |&arg| if ir.type_of(arg) == Type::F16 { ir.cast(CastOp::FpExt, arg, Type::F32) } else { arg };
        let args: Vec<Value> = args.iter().map(widen).collect();
        let bits = match real {
            Type::F16 if stem == "fract" => 16,
            Type::F64 => 64,
            _ => 32,
        };
        let types = ir.module.types_mut();
        let result = if types.scalar(result) == Type::F16 { types.shaped_like(result, Type::F32) } else { result };
        self.library.call(ir, &format!("{stem}_f{bits}"), &args, result)
    }

    /// A function of the library on each lane, whose result is a `ty`.
    pub fn lanewise(&mut self, ir: &mut Cursor<'_>, stem: &str, args: &[Value], ty: Type) -> Value {
        let real = ir.module.types.scalar(ty);
        by_lanes(ir, args, ty, |ir, args| {
            let result = self.widened(ir, stem, real, args, real);
            ir.cast(CastOp::FpTrunc, result, real)
        })
    }

    /// A function of OpenCL.std within CUDA's bound, which is tighter than OpenCL's. Fast math gives that up.
    pub fn tight(&mut self, ir: &mut Cursor<'_>, function: Cl, args: &[Value], flags: Flags) -> Value {
        let ty = ir.type_of(args[0]);
        if self.has_library_math || flags.contains(Flags::APPROXIMATE) {
            return ir.math(function, args, ty, flags);
        }
        self.lanewise(ir, function.name().unwrap_or_default(), args, ty)
    }

    /// CUDA and OpenCL agree on the bound for float.
    pub fn inverse_root(&mut self, ir: &mut Cursor<'_>, x: Value, flags: Flags) -> Value {
        match element_of(ir, x) {
            Type::F64 => self.tight(ir, Cl::Rsqrt, &[x], flags),
            _ => ir.math(Cl::Rsqrt, &[x], ir.type_of(x), flags),
        }
    }

    /// Whether the target's division and square root of such numbers may be off by more than half an ulp.
    pub fn is_loose(&self, ir: &Cursor<'_>, x: Value) -> bool {
        !self.has_library_math && matches!(element_of(ir, x), Type::F16 | Type::F32)
    }
}

/// Halves that are held in integers, as CUDA's are. Many devices of OpenCL, PoCL's among them, can only convert them on
/// the way to and from memory.
impl Callees {
    pub fn float_of_half(&mut self, ir: &mut Cursor<'_>, bits: Value) -> Value {
        if self.has_half_arithmetic {
            let half = ir.bitcast(bits, Type::F16);
            return ir.cast(CastOp::FpExt, half, Type::F32);
        }
        let access = Access::aligned(ir.module.types.align(Type::I16));
        let args = [ir.zero(Type::I64), ir.temporary(Type::I16, access.align)];
        ir.store(args[1], bits, access);
        self.named(ir, "_Z10vload_halfmPKDh", &args, Type::F32)
    }

    /// Of a float or a double.
    pub fn half_of(&mut self, ir: &mut Cursor<'_>, value: Value, rounding: Rounding) -> Value {
        let is_float = ir.type_of(value) == Type::F32;
        if self.has_half_arithmetic {
            let half = match rounding {
                Rounding::NearestEven if is_float => ir.cast(CastOp::FpTrunc, value, Type::F16),
                _ => ir.push(
                    Op::Convert { opcode: Opcode::FConvert, value, rounding: Some(rounding), saturate: false },
                    Type::F16,
                ),
            };
            return ir.bitcast(half, Type::I16);
        }
        let access = Access::aligned(ir.module.types.align(Type::I16));
        let args = [value, ir.zero(Type::I64), ir.temporary(Type::I16, access.align)];
        let mode = ["rte", "rtz", "rtp", "rtn"][rounding as usize];
        self.named(ir, &format!("_Z15vstore_half_{mode}{}mPDh", if is_float { 'f' } else { 'd' }), &args, Type::VOID);
        ir.load(Type::I16, args[2], access)
    }
}

/// Correctly rounded arithmetic. Without a rounding it is to nearest, and a product and a sum may be fused.
impl Callees {
    pub fn sum(&mut self, ir: &mut Cursor<'_>, x: Value, y: Value, rounding: Option<Rounding>) -> Value {
        let args = [x, like(ir, x, 1.0), y];
        self.directed(ir, "fma", &args, rounding).unwrap_or_else(|| nearest(ir, BinaryOp::FAdd, x, y, rounding))
    }

    pub fn product(&mut self, ir: &mut Cursor<'_>, x: Value, y: Value, rounding: Option<Rounding>) -> Value {
        // This is the zero that changes no other by being added.
        let zero = like(ir, x, if rounding == Some(Rounding::Down) { 0.0 } else { -0.0 });
        self.directed(ir, "fma", &[x, y, zero], rounding).unwrap_or_else(|| nearest(ir, BinaryOp::FMul, x, y, rounding))
    }

    pub fn fused(&mut self, ir: &mut Cursor<'_>, args: [Value; 3], rounding: Option<Rounding>) -> Value {
        self.directed(ir, "fma", &args, rounding).unwrap_or_else(|| builtin(ir, Cl::Fma, &args))
    }

    pub fn quotient(&mut self, ir: &mut Cursor<'_>, x: Value, y: Value, rounding: Option<Rounding>) -> Value {
        match self.directed(ir, "divide", &[x, y], rounding) {
            Some(quotient) => quotient,
            None if self.is_loose(ir, x) => self.lanewise(ir, "divide_fused", &[x, y], ir.type_of(x)),
            None => ir.fdiv(x, y),
        }
    }

    /// The device's own, which is within CUDA's 2 ulp of the rounded quotient.
    pub fn rough_quotient(ir: &mut Cursor<'_>, x: Value, y: Value) -> Value {
        flagged(ir, BinaryOp::FDiv, x, y, Flags::APPROXIMATE)
    }

    pub fn root(&mut self, ir: &mut Cursor<'_>, x: Value, rounding: Option<Rounding>) -> Value {
        match self.directed(ir, "sqrt", &[x], rounding) {
            Some(root) => root,
            None if self.is_loose(ir, x) => self.lanewise(ir, "sqrt_exact", &[x], ir.type_of(x)),
            None => builtin(ir, Cl::Sqrt, &[x]),
        }
    }

    /// `None` if the rounding is to nearest.
    fn directed(
        &mut self,
        ir: &mut Cursor<'_>,
        stem: &str,
        args: &[Value],
        rounding: Option<Rounding>,
    ) -> Option<Value> {
        let mode = rounding.filter(|&mode| mode != Rounding::NearestEven)?;
        let ty = ir.type_of(args[0]);
        let args = [args, &[ir.word(mode as u32)]].concat();
        Some(self.widened(ir, &format!("{stem}_directed"), ty, &args, ty))
    }
}

fn nearest(ir: &mut Cursor<'_>, op: BinaryOp, x: Value, y: Value, rounding: Option<Rounding>) -> Value {
    flagged(ir, op, x, y, if rounding.is_some() { Flags::empty() } else { Flags::CONTRACT })
}
