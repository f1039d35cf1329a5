target triple = "nvptx64-nvidia-cuda"

@format = private constant [6 x i8] c"%lld\0A\00"

declare i32 @vprintf(ptr, ptr)

define ptx_kernel void @k(i64 %n) {
  %arguments = alloca i64
  store i64 %n, ptr %arguments
  %count = call i32 @vprintf(ptr @format, ptr %arguments)
  ret void
}
