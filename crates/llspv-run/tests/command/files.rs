//! Arrays and pictures in files.

use std::io::Cursor;

use crate::{BOTH, Folder};

fn npy(description: &str, is_fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{description}', 'fortran_order': {is_fortran}, 'shape': {shape}, }}");
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes(), data].concat()
}

#[test]
fn numpy_arrays_of_either_order_in_and_out() {
    let folder = Folder::new();
    folder.write("a.npy", npy(">i4", "True", "(2, 3)", [1, 4, 2, 5, 3, 6].map(i32::to_be_bytes).as_flattened()));
    folder.write("b.bin", [10; 6].map(i32::to_le_bytes).as_flattened());
    let sum = [11, 12, 13, 14, 15, 16].map(i32::to_le_bytes);
    for device in BOTH {
        let line = format!("kernels.cl -k add a.npy b.bin like:a -o sum={device}.npy -o 2={device}.bin -d {device}");
        assert_eq!(folder.run(&line), "");
        assert_eq!(folder.read(&format!("{device}.npy")), npy("<i4", "False", "(2, 3,)", sum.as_flattened()));
        assert_eq!(folder.read(&format!("{device}.bin")), sum.as_flattened());
    }
}

#[test]
fn a_file_of_another_type_is_converted_only_on_request() {
    let folder = Folder::new();
    folder.write("x.npy", npy("<f8", "False", "(2,)", [1.5, -2.0].map(f64::to_le_bytes).as_flattened()));
    folder.fails("saxpy.cl 2 x.npy like:x", 2, "the numbers are f64, not f32; `f32:x.npy` would convert them");
    assert_eq!(folder.run("saxpy.cl 2 f32:x.npy like:x"), "y = [3.0, -4.0]\n");
    folder.fails("kernels.cl -k add i32:x.npy like:a like:a", 2, "x.npy: 1.5 is no i32");
}

#[test]
fn a_bad_file_is_refused() {
    let folder = Folder::new();
    let files = [
        ("short.npy", npy("<f4", "False", "(3,)", &[0; 8]), "8 bytes are not 3 numbers of type f32"),
        ("complex.npy", npy("<c8", "False", "(1,)", &[0; 8]), "its type `<c8` is no integer or float"),
        ("empty.npy", npy("<f4", "True", "(0, 2)", &[]), "a buffer cannot be empty"),
        ("text.npy", b"1, 2, 3".into(), "it is no .npy file"),
        ("text.png", b"not a picture at all".into(), "text.png: "),
    ];
    for (name, contents, mistake) in files {
        folder.write(name, contents);
        folder.fails(&format!("saxpy.cl 2 {name} like:x"), 2, mistake);
    }
    folder.fails("saxpy.cl 2 1 1 -o y=y.png", 2, "a PNG holds floats, or integers of 8 or 16 bits, in the shape HxW");
    folder.fails("saxpy.cl 2 1 1 -o y=y.txt", 2, "does not end in .npy, .png or .bin");
}

#[test]
fn pictures_are_images() {
    let folder = Folder::new();
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 3, 1);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(&[1, 2, 3, 40, 50, 60, 255, 0, 128]).unwrap();
    folder.write("in.png", file);

    for (device, blank) in BOTH.into_iter().zip(["like:in", "zeros:1x3x4"]) {
        folder.run(&format!("images.cl -k shift in.png nearest,clamp {blank} --save out={device}.png -d {device}"));
        let mut reader = png::Decoder::new(Cursor::new(folder.read(&format!("{device}.png")))).read_info().unwrap();
        let mut pixels = [9; 12];
        assert_eq!(reader.next_frame(&mut pixels).unwrap().width, 3);
        assert_eq!(pixels, [40, 50, 60, 255, 255, 0, 128, 255, 0, 0, 0, 0]);
    }
}

#[test]
fn an_integer_image_of_three_dimensions() {
    let folder = Folder::new();
    folder.prints("images.cl -k corner u8:range:2x2x3x4 zeros:1 -n 1", "out = [\n  [44, 45, 46, 47]\n]");
    folder.fails("images.cl -k corner u8:range:2x2 zeros:1", 2, "its shape is DEPTHxHEIGHTxWIDTH, ");
}

#[test]
fn a_picture_of_16_bits_keeps_them() {
    let folder = Folder::new();
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 2, 1);
    encoder.set_depth(png::BitDepth::Sixteen);
    encoder.write_header().unwrap().write_image_data(&[0, 0, 0x12, 0x34]).unwrap();
    folder.write("in.png", file);

    folder.run("images.cl -k shift in.png nearest like:in --save out=out.png -d vulkan");
    let mut reader = png::Decoder::new(Cursor::new(folder.read("out.png"))).read_info().unwrap();
    let mut pixels = [0; 16];
    reader.next_frame(&mut pixels).unwrap();
    assert_eq!(pixels[..8], [0x12, 0x34, 0x12, 0x34, 0x12, 0x34, 0xFF, 0xFF]);
}

#[test]
fn files_are_saved_together_or_not_at_all() {
    let folder = Folder::new();
    folder.write("x.bin", [0; 8]);
    folder.fails("saxpy.cl 2 1,2,3 1,2,3 -o x=x.bin -o x=new.npy -o y=missing/y.bin", 1, "cannot write missing/y.bin");
    folder.fails("saxpy.cl 2 1,2,3 1,2,3 -o x=x.bin -o y=./x.bin", 1, "another output goes to the same file");
    assert!(folder.read("x.bin") == [0; 8] && !folder.0.join("new.npy").exists());
}
