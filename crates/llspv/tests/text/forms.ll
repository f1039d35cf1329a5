; The rarer forms of the text, each as LLVM itself accepts it. What it means is what its bitcode means.
source_filename = "a \22b\22\\c.cl"
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-G1"
target triple = "spir64-unknown-unknown"
module asm ".text; }"

$group = comdat any
%Outer = type { %"in ner", <{ i8, i32 }>, [2 x %0] }
%"in ner" = type <{ i1, {} }>
%0 = type { half }
%Opaque = type opaque

@0 = private unnamed_addr addrspace("G") constant [4 x i8] c"a;}\00", comdat($group), align 2
@"odd\0Aname" = dso_local hidden thread_local(initialexec) global %Outer zeroinitializer, section "s", partition "p" #1
@early = global { ptr, ptr addrspace(1) } { ptr @late, ptr addrspace(1) @0 }, !note !{i32 2}
@late = weak global <3 x i16> splat (i16 -2), no_sanitize_address
@hidden = extern_weak global %Opaque
@numbers = global [3 x i70] [i70 -1, i70 u0x20000000000000001, i70 s0x00F0]
@small = global { half, half, bfloat, float, float, double } { half 0xH3C01, half -2.5, bfloat 0xR7FC1, float 0x36A0000000000000, float 0x7FF0000020000000, double +1.e+300 }
@large = global { x86_fp80, fp128, ppc_fp128 } { x86_fp80 0xK4000C000000000000001, fp128 0xL00000000000000014000800000000000, ppc_fp128 0xM3FF00000000000000000000000000000 }
@sum = global i64 xor (i64 add (i64 ptrtoint (ptr getelementptr inbounds inrange(-8, 8) (i8, ptr @late, i64 8) to i64), i64 1), i64 2)
@label = global ptr blockaddress(@control, %"far away")
@alias = internal alias i8, getelementptr (i8, ptr addrspace(1) @0, i64 1)
@chosen = ifunc void (), ptr @resolve

declare !note !0 noalias align 8 dereferenceable(16) ptr @allocate()
define ptr @resolve() { ret ptr null }
declare cc 76 void @kernel(ptr byval(%Outer) align(4) "key", i8 range(i8 0, 3) zeroext, target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 1)) #0 #1
declare float @variadic(i32, ...) memory(read) align 16

define internal i32 @control(i32, i32 %"a b", ptr %5) local_unnamed_addr #0 section "code" prefix { i8 } { i8 1 } personality ptr null !note !0 {
  /* Numbers may have gaps, and a definition with no name takes the next. } */
  add i32 %0, %"a b"
  %10 = invoke float (i32, ...) @variadic(i32 %7, <2x i8> <i8 1, i8 undef>) cold to label %20 unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr null filter [1 x ptr] [ptr @late]
  resume { ptr, i32 } %caught
-1.x$:
  %again = mul i32 %later, 2
  callbr void asm sideeffect "; {", "!i"() to label %"far away" [label %20]
20:
  %later = va_arg ptr %5, i32
  indirectbr ptr %5, [label %-1.x$, label %"far away"]
"far away":
  %x = load atomic i32, ptr %5 syncscope("agent") seq_cst, align 4, !nontemporal !0, !noundef !{}
  %y = atomicrmw volatile xchg ptr %5, i64 1 acquire
  %z = cmpxchg weak ptr %5, i16 1, i16 2 seq_cst acquire, !spirv.mine !1
  %slot = alloca [3 x i16], i64 2
  store <3 x i16> poison, ptr %slot
  %less = icmp samesign ult i32 %x, %7
  %step = getelementptr nusw nuw %Outer, ptr %5, i32 1, i32 2
  %any = select nnan i1 %less, float 0.5, float 1.0
  notail call void %step() [ "bundle"(i32 %x) ]
  ret i32 %x
  unreachable
}

@same = global ptr dso_local_equivalent @control

attributes #0 = { nounwind alignstack=8 "b"="2" "a" vscale_range(1,2) }
attributes #1 = { "c"="\41" }

!all\20of = !{!0, !1}
!0 = !{i32 1}
!1 = distinct !{!1, null, !"text", !{!4000000000}, ptr @late}
!4000000000 = !{}

^0 = module: (path: "a.o", hash: (0, 0, 0, 0, 0))
^1 = flags: 8
