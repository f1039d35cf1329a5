define void @f(ptr addrspace(2) %p) !dbg !1 {
  store i32 0, ptr addrspace(2) %p, !dbg !3
  ret void
}

!1 = distinct !DISubprogram(name: "f", file: !2)
!2 = !DIFile(filename: "kernel.cl", directory: "")
!3 = !DILocation(line: 12, column: 6, scope: !1)
