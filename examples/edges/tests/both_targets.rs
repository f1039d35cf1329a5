//! Runs the example, and checks its file against the same filter on the host.

#[path = "../src/picture.rs"]
mod picture;

use std::fs::File;
use std::io::BufReader;
use std::process::Command;

use picture::{HEIGHT, WIDTH};

fn filtered() -> Vec<f32> {
    let pixels: Vec<_> = (0..WIDTH * HEIGHT).map(|at| picture::pixel(at % WIDTH, at / WIDTH)).collect();
    let steepness = |x: usize, y: usize, channel: usize| {
        let at = |x: usize, y: usize| f32::from(pixels[y * WIDTH + x][channel]);
        let (left, right) = (x.saturating_sub(1), (x + 1).min(WIDTH - 1));
        let (above, below) = (y.saturating_sub(1), (y + 1).min(HEIGHT - 1));
        let column = |x| at(x, above) + 2.0 * at(x, y) + at(x, below);
        let row = |y| at(left, y) + 2.0 * at(x, y) + at(right, y);
        (column(right) - column(left)).hypot(row(below) - row(above)) / 4.0
    };
    let channel = |at: usize| if at % 4 == 3 { 255.0 } else { steepness(at / 4 % WIDTH, at / 4 / WIDTH, at % 4) };
    (0..4 * pixels.len()).map(|at| channel(at).min(255.0)).collect()
}

#[test]
fn the_file_holds_the_edges() {
    let expected = filtered();
    for api in ["opencl", "vulkan"] {
        let path = format!("{}/edges-{api}.png", env!("CARGO_TARGET_TMPDIR"));
        assert!(Command::new(env!("CARGO_BIN_EXE_edges")).args([api, &path]).status().unwrap().success());
        let mut reader = png::Decoder::new(BufReader::new(File::open(path).unwrap())).read_info().unwrap();
        let mut found = vec![0; expected.len()];
        assert_eq!(reader.next_frame(&mut found).unwrap().width as usize, WIDTH);
        let wrong =
            found.iter().zip(&expected).position(|(&found, expected)| (f32::from(found) - expected).abs() > 1.0);
        assert_eq!(wrong, None, "on {api}");
    }
}
