; What clang makes of a loop's closed form and of a small switch. Added bits are cleared only where they matter.
target triple = "spir64"

define spir_func i32 @triangle(i32 %n, i32 %m) {
  %wide.n = zext i32 %n to i33
  %wide.m = zext i32 %m to i33
  %product = mul i33 %wide.n, %wide.m
  %half = lshr i33 %product, 1
  %result = trunc i33 %half to i32
  ret i32 %result
}

define spir_func i32 @pick(i32 %x) {
entry:
  %low = trunc i32 %x to i2
  switch i2 %low, label %other [ i2 -1, label %three ]
three:
  ret i32 30
other:
  ret i32 0
}

define spir_func i1 @all_negative(<4 x i32> %x) {
  %signs = icmp slt <4 x i32> %x, zeroinitializer
  %mask = bitcast <4 x i1> %signs to i4
  %all = icmp eq i4 %mask, -1
  ret i1 %all
}
