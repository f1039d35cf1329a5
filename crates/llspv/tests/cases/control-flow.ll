; Blocks out of dominance order, an unreachable one, repeated edges into a phi, and a hint for a loop.
target triple = "spir64"

define spir_func i32 @f(i64 %key) {
entry:
  br label %choose
join:
  %start = phi i32 [ 1, %choose ], [ 1, %choose ], [ 2, %other ], [ 3, %orphan ]
  br label %loop
orphan:
  br label %join
choose:
  switch i64 %key, label %other [ i64 -1, label %join
                                  i64 7, label %join ]
other:
  br i1 true, label %join, label %done
loop:
  %i = phi i32 [ %start, %join ], [ %next, %loop ]
  %next = shl i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %after, !llvm.loop !0
after:
  ret i32 %next
done:
  ret i32 0
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
