//! Arguments on the command line, and what is printed of the results.

use crate::{Folder, finish};

#[test]
fn lists_generators_and_names() {
    let folder = Folder::new();
    folder.prints("kernels.cl -k add b=range:3 -1,0x10,7 like:a", "sum = [-1, 17, 9]");
    let brief = "y = [1.0, 0.5, 0.0, -0.5, -1.0, -1.5, ..., -46.0, -46.5, -47.0, -47.5, -48.0, -48.5] (10x10 of f32)";
    folder.prints("saxpy.cl -0.5 range:100 ones:10x10", brief);
}

#[test]
fn scalars_vectors_and_structs() {
    let line = "kernels.cl -k values zeros:6 -3 0xf000000000000000 1,2,2.5 struct:char:7,float2:8,9.5,i16:-10 -n 1";
    Folder::new().prints(line, "out = [-3.0, 15.0, 2.5, 7.0, 9.5, -10.0]");
}

#[test]
fn local_memory_and_the_range() {
    let folder = Folder::new();
    folder.prints("kernels.cl -k reverse range:6 u32:local:3 --local 3", "numbers = [2, 1, 0, 5, 4, 3]");
    let expected = "out = [\n  [[5, 16], [6, 16]],\n  [[5, 17], [6, 17]]\n]";
    folder.prints("kernels.cl -k ids zeros:2x2 --global 2x2 --offset 5x16", expected);
}

#[test]
fn aliases_and_halves() {
    let folder = Folder::new();
    folder.prints("kernels.cl -k add 1,2 same:a same:0", "a = [2, 4]");
    let expected = "in = [0.099975586, -inf]\nout = [0.099975586, -inf]";
    folder.prints("kernels.cl -k widen 0.1,-1e9 like:in -p in -p 1", expected);
}

#[test]
fn random_numbers_differ_by_argument_and_not_by_run() {
    let folder = Folder::new();
    let run = || folder.run("saxpy.cl 0 random:50 random:50 -p x -p y -d opencl");
    let printed = run();
    let numbers: Vec<f32> = printed.split(['[', ',', ']']).filter_map(|text| text.trim().parse().ok()).collect();
    assert!(numbers.len() == 100 && numbers.iter().all(|number| (0.0..1.0).contains(number)), "{printed}");
    assert!(numbers[..50] != numbers[50..] && (35.0..65.0).contains(&numbers.iter().sum::<f32>()), "{printed}");
    assert_eq!(run(), printed);
}

#[test]
fn a_wrong_argument_is_refused_with_the_signature() {
    let folder = Folder::new();
    let module = llspv::cli::compile([folder.0.join("saxpy.cl")]).unwrap();
    folder.write("saxpy.spv", bytemuck::cast_slice(&module));
    let mistakes = [
        ("", "the kernel takes 3 arguments, not 0"),
        ("two 1 1", "argument 0 (a: float): `two` is no f32"),
        ("1,2 1 1", "it takes 1 number, not 2"),
        ("2 i32:1 1", "the numbers are i32, not f32; `f32:1` would convert them"),
        ("2 1 local:4", "`local:` is neither a type nor one of zeros, ones, range and random"),
        ("2 like:y 1", "`y` names no earlier buffer or image"),
        ("2 1 z=1", "no parameter is named `z`"),
        ("2 x=1 x=1", "`x` is given twice"),
        ("2 ones:2 ones:3", "give the number of work-items with `--global`"),
        ("2 1 zeros:9999999999x9999999999", "there is no memory for 9999999999x9999999999 numbers"),
        ("2 1 1 --print a", "`a` names no buffer or image"),
    ];
    for (arguments, mistake) in mistakes {
        let message = format!("{mistake}\nnote: the kernel is saxpy(a: float, x: buffer of float, y: buffer of float)");
        folder.fails(&format!("saxpy.spv {arguments}"), 2, &message);
    }
    folder.fails("kernels.cl -k reverse -1 local:4", 2, "-1 does not fit u32");
    folder.fails("kernels.cl", 2, "choose one with `--kernel`\nnote: there is add(a: buffer of int, ");
    folder.fails("saxpy.cl 2 1 1 --no-such-option", 2, "--no-such-option");
    assert_eq!(folder.run("saxpy.spv 2 1,2 ones:2 --device vulkan"), "y = [3.0, 5.0]\n");
    folder.fails("saxpy.spv 2 1 1 -DN=1", 2, "which is compiled already");
}

#[test]
fn a_function_of_host_code_in_linked_files() {
    let folder = Folder::new();
    let compile = |source| llspv_testkit::clang(source, &["-x", "c", "--target=x86_64-linux-gnu", "-O1"]);
    let scale = "unsigned long get_global_id(unsigned); float cube(float);
                 void scale(float *p, float by) { p[get_global_id(0)] = cube(p[get_global_id(0)]) * by; }";
    folder.write("scale.bc", compile(scale));
    folder.write("cube.bc", compile("float cube(float x) { return x * x * x; }"));
    folder.prints("scale.bc --link cube.bc -k scale f32:1,2,3 2", "argument 0 = [2.0, 16.0, 54.0]");
    folder.fails("scale.bc --link cube.bc -k scale 1,2,3 0.5", 2, "write it, as in `f32:1,2,3`");
}

#[test]
fn a_guess_at_a_type_is_noted() {
    let folder = Folder::new();
    folder.write("count.cl", "typedef int count; kernel void set(global int *p, count n) { *p = n; }");
    let note = "note: argument 1 has no recorded type, so `7` is taken as an integer\n";
    assert_eq!(finish(&mut folder.command("count.cl 0 7"), 0), ("p = [7]\n".into(), note.into()));
    assert_eq!(finish(&mut folder.command("count.cl 0 i32:7"), 0).1, "");
}

#[test]
fn a_shader_with_a_specialization_constant() {
    let folder = Folder::new();
    let shader = llspv_testkit::spirv_as(include_str!("../devices/modules/plain.spvasm"), "vulkan1.1");
    folder.write("plain.spv", bytemuck::cast_slice(&shader));
    assert_eq!(folder.run("plain.spv 1,2 zeros:2 3 --constant 5=true"), "out = [1003, 1006]\n");
    let (_, said) = finish(&mut folder.command("plain.spv 1,2 zeros:2 3 --constant 6=1"), 2);
    assert_eq!(said, "error: specialization constant `6`: the module has none such\n");
}

#[test]
fn what_the_kernel_prints_comes_first() {
    let folder = Folder::new();
    folder.write("hello.cl", r#"kernel void hello(global int *p) { printf("%s %d\n", "hello", (*p)++); }"#);
    folder.prints("hello.cl 41", "hello 41\np = [42]");
}

#[test]
fn a_vector_in_a_struct_has_all_of_its_numbers() {
    let folder = Folder::new();
    folder.write("k.cl", "struct s { float2 v; }; kernel void k(global float *p, struct s s) { *p = s.v.y; }");
    folder.fails("k.cl 0 struct:float2:1", 2, "a vector takes 2 numbers, not 1");
}

#[test]
fn a_struct_of_the_wrong_size_is_refused() {
    let folder = Folder::new();
    let source = "struct __attribute__((packed)) tight { char c; int i; };
                  struct s { char c; float3 v; struct tight t[3]; };
                  kernel void k(global int *p, struct s s, struct tight t) { *p = s.c + t.c; }";
    folder.write("k.cl", source);
    let s = format!("struct:i8:1,float3:0,0,0,u8:0{}", ",0".repeat(14));
    folder.prints(&format!("k.cl 0 {s} struct:u8:2,0,0,0,0"), "p = [3]");
    folder.fails("k.cl 0 struct:i8:1 struct:u8:2,0,0,0,0", 2, "it takes 48 bytes");
    folder.fails(&format!("k.cl 0 {s} struct:i8:2,i32:0"), 2, "it takes 5 bytes");
}
