; options: --target=vulkan1.1
; A loop with two entries gets one header, and each construct its merge block.
target triple = "spir64"

define spir_kernel void @k(ptr addrspace(1) %cell, i32 %n) {
entry:
  %is_odd = trunc i32 %n to i1
  br i1 %is_odd, label %odd, label %even
odd:
  %a = phi i32 [%n, %entry], [%half, %even]
  %less = sub i32 %a, 1
  br label %even
even:
  %b = phi i32 [%n, %entry], [%less, %odd]
  %half = lshr i32 %b, 1
  %goes_on = icmp ugt i32 %half, 7
  br i1 %goes_on, label %odd, label %done
done:
  store i32 %half, ptr addrspace(1) %cell
  ret void
}
