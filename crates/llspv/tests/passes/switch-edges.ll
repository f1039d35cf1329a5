target triple = "spirv64"

define i32 @is_listed(i32 %n) {
entry:
  switch i32 %n, label %other [i32 2, label %join i32 5, label %join]
other:
  br label %join
join:
  %listed = phi i32 [1, %entry], [1, %entry], [0, %other]
  ret i32 %listed
}
