; Debug nodes of every kind, for the functions of `records.rs`. Each node is on a line of its own.
target triple = "spir64"

@table = addrspace(1) global i32 0, !dbg !30

declare void @llvm.dbg.value(metadata, metadata, metadata)
declare void @llvm.lifetime.start.p0(ptr)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug, enums: !35, globals: !32)
!1 = !DIFile(filename: "a.cl", directory: "/source")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", scope: !27, file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !38)
!4 = !DISubroutineType(types: !5)
!5 = !{null, !6, !14}
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !DILocalVariable(name: "x", scope: !3, file: !1, line: 2, type: !6)
!8 = !DILocation(line: 2, column: 5, scope: !3)
!9 = !DILocation(line: 3, column: 5, scope: !11, inlinedAt: !8)
!10 = distinct !DILexicalBlock(scope: !3, file: !1, line: 3, column: 1)
!11 = !DILexicalBlockFile(scope: !10, file: !12, discriminator: 0)
!12 = !DIFile(filename: "/include/b.h", directory: "/source")
!13 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "List", scope: !27, file: !1, size: 128, elements: !15, templateParams: !28)
!14 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !13, size: 64, dwarfAddressSpace: 4)
!15 = !{!16, !17, !18}
!16 = !DIDerivedType(tag: DW_TAG_inheritance, scope: !13, baseType: !19)
!17 = !DIDerivedType(tag: DW_TAG_member, name: "next", scope: !13, baseType: !14, size: 64)
!18 = !DIDerivedType(tag: DW_TAG_member, name: "rest", scope: !13, baseType: !20, offset: 64)
!19 = !DICompositeType(tag: DW_TAG_class_type, name: "Base", flags: DIFlagFwdDecl)
!20 = !DICompositeType(tag: DW_TAG_array_type, baseType: !23, elements: !21)
!21 = !{!22}
!22 = !DISubrange(count: -1)
!23 = !DIDerivedType(tag: DW_TAG_typedef, name: "word", file: !1, baseType: !6)
!24 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "Sign", baseType: !6, size: 32, elements: !25)
!25 = !{!26}
!26 = !DIEnumerator(name: "Minus", value: -1)
!27 = !DINamespace(name: "n", scope: null)
!28 = !{!29}
!29 = !DITemplateTypeParameter(name: "T", type: !24)
!30 = !DIGlobalVariableExpression(var: !31, expr: !DIExpression())
!31 = distinct !DIGlobalVariable(name: "table", scope: !0, file: !1, line: 9, type: !36)
!32 = !{!30, !33}
!33 = !DIGlobalVariableExpression(var: !34, expr: !DIExpression(DW_OP_constu, 42, DW_OP_stack_value))
!34 = distinct !DIGlobalVariable(name: "answer", scope: !27, file: !1, line: 10, type: !6, isLocal: true)
!35 = !{!24}
!36 = !DIDerivedType(tag: DW_TAG_volatile_type, baseType: !23)
!37 = !DILocalVariable(name: "unused", scope: !10, file: !1, line: 4, type: !14)
!38 = !{!37}
