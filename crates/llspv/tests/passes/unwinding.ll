target triple = "spirv64"

declare void @work() nounwind
declare i32 @personality(...)

define spir_kernel void @k() personality ptr @personality {
entry:
  invoke void @work() to label %done unwind label %clean
clean:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
done:
  ret void
}
