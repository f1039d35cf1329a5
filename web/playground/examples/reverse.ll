; What clang makes of this CUDA, without its attributes.
;
;   extern "C" __global__ void reverse(float *data) {
;     __shared__ float tile[64];
;     tile[threadIdx.x] = data[blockIdx.x * 64 + threadIdx.x];
;     __syncthreads();
;     data[blockIdx.x * 64 + threadIdx.x] = tile[63 - threadIdx.x];
;   }
target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

@_ZZ7reverseE4tile = internal unnamed_addr addrspace(3) global [64 x float] undef, align 4

define ptx_kernel void @reverse(ptr %data) {
entry:
  %0 = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %mul = shl i32 %0, 6
  %1 = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %add = add i32 %mul, %1
  %idxprom = zext i32 %add to i64
  %arrayidx = getelementptr inbounds nuw float, ptr %data, i64 %idxprom
  %2 = load float, ptr %arrayidx, align 4
  %idxprom3 = zext nneg i32 %1 to i64
  %arrayidx4 = getelementptr inbounds nuw float, ptr addrspacecast (ptr addrspace(3) @_ZZ7reverseE4tile to ptr), i64 %idxprom3
  store float %2, ptr %arrayidx4, align 4
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %sub = sub nsw i32 63, %1
  %idxprom6 = zext i32 %sub to i64
  %arrayidx7 = getelementptr inbounds nuw float, ptr addrspacecast (ptr addrspace(3) @_ZZ7reverseE4tile to ptr), i64 %idxprom6
  %3 = load float, ptr %arrayidx7, align 4
  store float %3, ptr %arrayidx, align 4
  ret void
}

declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32)

declare range(i32 0, 2147483647) i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()

declare range(i32 0, 1024) i32 @llvm.nvvm.read.ptx.sreg.tid.x()
