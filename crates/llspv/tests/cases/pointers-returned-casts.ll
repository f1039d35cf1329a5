;
; The cast that one return needs is of no use to another.
define ptr @twice(ptr %p, i1 %early) {
entry:
  br label %body
body:
  %q = getelementptr i64, ptr %p, i64 1
  br i1 %early, label %first, label %second
first:
  ret ptr %q
second:
  ret ptr %q
}
