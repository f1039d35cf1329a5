; The kernel that architecture.md follows through the passes:
;
;   kernel void grow(global float *y, uint n) {
;     size_t id = get_global_id(0);
;     if ((uint)id < n) y[id] = 2 * y[id] + 1;
;   }

target triple = "spirv64"

define spir_kernel void @grow(ptr addrspace(1) %y, i32 %n) {
entry:
  %id = call spir_func i64 @_Z13get_global_idj(i32 0)
  %i = trunc i64 %id to i32
  %inside = icmp ult i32 %i, %n
  br i1 %inside, label %update, label %done

update:
  %at = getelementptr inbounds float, ptr addrspace(1) %y, i64 %id
  %old = load float, ptr addrspace(1) %at, align 4
  %new = call float @llvm.fmuladd.f32(float 2.0, float %old, float 1.0)
  store float %new, ptr addrspace(1) %at, align 4
  br label %done

done:
  ret void
}

declare spir_func i64 @_Z13get_global_idj(i32)
