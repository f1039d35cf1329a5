; The cast that a `ret` makes serves no later block, and no later function.
target triple = "spir64"

define spir_func ptr @field(ptr %pair, i1 %which) {
entry:
  %second = getelementptr { i32, i32 }, ptr %pair, i64 0, i32 1
  br i1 %which, label %one, label %other
one:
  ret ptr %second
other:
  ret ptr %second
}

define spir_func ptr @same_numbers(ptr %pair, i1 %which) {
  %second = getelementptr { i32, i32 }, ptr %pair, i64 0, i32 1
  ret ptr %second
}
