//! Runs the example, and checks its file against rays that the host traces through a true sphere.

#[path = "../src/scene.rs"]
mod scene;

use std::f32::consts::TAU;
use std::fs::File;
use std::io::BufReader;
use std::process::Command;

use scene::{BACKGROUND, FINENESS, SCENE, SIDE};

/// The colour at a point of the sphere, in the viewer's axes. `None` between the bands.
fn color(normal: [f32; 3]) -> Option<[f32; 3]> {
    let spot = [0, 1, 2].map(|axis| (0..3).map(|row| SCENE[row][axis] * normal[row]).sum::<f32>());
    let turns = spot[2].atan2(spot[0]) * 4.0 / TAU + spot[1].clamp(-1.0, 1.0).asin() * 2.5;
    if turns.rem_euclid(1.0) < 0.5 {
        return None;
    }
    let light = SCENE[3];
    let facing: f32 = (0..3).map(|axis| normal[axis] * light[axis]).sum();
    if normal[2] <= 0.0 {
        return Some([0.7, 0.12, 0.1].map(|paint| paint * (0.3 + 0.7 * (-facing).max(0.0))));
    }
    let shine = (2.0 * facing * normal[2] - light[2]).max(0.0).powi(24);
    Some([1.0, 0.75, 0.2].map(|paint| (paint * (0.3 + 0.7 * facing.max(0.0)) + 0.5 * shine).min(1.0)))
}

fn trace(column: usize, row: usize) -> [f32; 3] {
    let [x, y] = [column, row].map(|at| ((2 * at + 1) as f32 / (SIDE * FINENESS) as f32 - 1.0) / 0.9);
    let z = (1.0 - x * x - y * y).sqrt();
    let hit = if z.is_nan() { None } else { color([x, -y, z]).or_else(|| color([x, -y, -z])) };
    [0, 1, 2].map(|channel| hit.map_or(f32::from(BACKGROUND[channel]), |color| color[channel] * 255.0))
}

#[test]
fn the_file_holds_the_sphere() {
    let path = format!("{}/spirals.png", env!("CARGO_TARGET_TMPDIR"));
    assert!(Command::new(env!("CARGO_BIN_EXE_spirals")).arg(&path).status().unwrap().success());
    let mut reader = png::Decoder::new(BufReader::new(File::open(path).unwrap())).read_info().unwrap();
    let mut found = vec![0; SIDE * SIDE * 3];
    assert_eq!(reader.next_frame(&mut found).unwrap().width as usize, SIDE);

    let mut expected = vec![0.0; found.len()];
    for row in 0..SIDE * FINENESS {
        for column in 0..SIDE * FINENESS {
            let pixel = row / FINENESS * SIDE + column / FINENESS;
            for (channel, value) in trace(column, row).into_iter().enumerate() {
                expected[pixel * 3 + channel] += value / FINENESS.pow(2) as f32;
            }
        }
    }
    // The edges of the bands lie a little apart, since the triangles only approach the sphere.
    let wrong = found.iter().zip(&expected).filter(|&(&found, expected)| (f32::from(found) - expected).abs() > 2.0);
    let wrong = wrong.count();
    assert!(wrong < found.len() / 100, "{wrong} values differ");
}
