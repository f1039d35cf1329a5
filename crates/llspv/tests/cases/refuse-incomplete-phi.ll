define i32 @f(i1 %c) {
entry:
  br i1 %c, label %then, label %done
then:
  br label %done
done:
  %x = phi i32 [ 1, %then ]
  ret i32 %x
}
