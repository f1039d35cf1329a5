; Metadata may state what the IR could say too, and then it is written once. A builtin's call keeps its decorations.
target triple = "spir64"

@variable = addrspace(1) global i32 1, !spirv.Decorations !{!{i32 22}, !{i32 44, i32 16}}

define spir_func i8 @test(ptr noalias align 4 %both, ptr %stated, float %x) !spirv.ParameterDecorations !{!0, !0, !{}} {
  %y = call spir_func i8 @_Z19__spirv_ConvertFToUf(float %x), !spirv.Decorations !{!{i32 28}}
  ret i8 %y
}

declare spir_func i8 @_Z19__spirv_ConvertFToUf(float)

!0 = !{!{i32 38, i32 4}, !{i32 44, i32 8}}
