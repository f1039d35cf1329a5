; options: --target=vulkan1.3
target triple = "spirv1.6-unknown-vulkan1.3-compute"

@shared = external addrspace(3) global i32

define void @main() convergent "hlsl.shader"="compute" "hlsl.numthreads"="4,1,1" {
  %entry = call token @llvm.experimental.convergence.entry()
  br label %head
head:
  %iteration = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %entry) ]
  %x = load volatile i32, ptr addrspace(3) @shared
  switch i32 %x, label %head [ i32 3, label %last
                               i32 8, label %last ]
last:
  %sum = call i32 @llvm.spv.wave.reduce.sum.i32(i32 %x) [ "convergencectrl"(token %iteration) ]
  store i32 %sum, ptr addrspace(3) @shared
  ret void
}
