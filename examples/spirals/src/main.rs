//! Compiles a vertex and a pixel shader from HLSL, draws with them, and writes the picture to a PNG file.
//!
//! Usage, in `examples/`: `cargo run -p spirals -- OUTPUT.png`

mod scene;

use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::fs::File;
use std::process::{Command, Stdio};

use llspv_render::{Format, HLSL_INCLUDE, Image, Renderer, Result};
use llspv_run::Api;

use scene::{BACKGROUND, FINENESS, SCENE, SIDE};

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/spirals.hlsl");

fn main() -> Result<()> {
    let path = std::env::args().nth(1).ok_or("usage: spirals OUTPUT.png")?;
    let vertex = compile("vs_6_0", "vertex")?;
    let pixel = compile("ps_6_0", "pixel")?;

    let device = llspv_run::devices(Api::Vulkan)?.first().ok_or("there is no Vulkan device")?.open()?;
    let places = sphere();
    let side = (SIDE * FINENESS) as u32;
    let drawn = Renderer::new(&device)?
        .job()
        .uniform(0, &SCENE)
        .attribute(0, Format::RG32F, &places)
        .target(Image::d2(Format::RGBA8, side, side).texels(&BACKGROUND))
        .depth(Image::d2(Format::D32F, side, side).texels(&[1f32]))
        .draw(&vertex, &pixel, places.len() as u32)?;

    let mut encoder = png::Encoder::new(File::create(&path)?, SIDE as u32, SIDE as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&shrink(&drawn.target(0)))?;
    writer.finish()?;
    println!("wrote {path} on {}", device.info());
    Ok(())
}

/// Clang turns one entry point into LLVM IR, and llspv turns that into SPIR-V.
fn compile(profile: &str, entry: &str) -> Result<Vec<u32>> {
    let mut clang = Command::new(std::env::var_os("CLANG").unwrap_or("clang".into()));
    clang.args(["--driver-mode=dxc", "-spirv", "-fspv-target-env=vulkan1.3", "-T", profile, "-E", entry]);
    clang.args(["-I", HLSL_INCLUDE, "-Xclang", "-emit-llvm", "-Fo", "-", "--", SOURCE]);
    let ir = clang.stderr(Stdio::inherit()).output().map_err(|cause| format!("cannot run clang: {cause}"))?;
    if !ir.status.success() {
        return Err("clang failed; this needs version 22 or later".into());
    }
    Ok(llspv::compile(&ir.stdout, &llspv::Options::default())?)
}

/// The longitude and the latitude of each corner of each triangle.
fn sphere() -> Vec<[f32; 2]> {
    const STEPS: u16 = 128;
    let mut places = Vec::new();
    for row in 0..STEPS {
        for column in 0..STEPS {
            for (east, north) in [(0, 0), (1, 0), (0, 1), (0, 1), (1, 0), (1, 1)] {
                let share = |steps: u16| f32::from(steps) / f32::from(STEPS);
                places.push([share(column + east) * TAU, share(row + north) * PI - FRAC_PI_2]);
            }
        }
    }
    places
}

/// The red, green and blue of the picture.
fn shrink(fine: &[[u8; 4]]) -> Vec<u8> {
    let mut sums = vec![0; SIDE * SIDE * 3];
    for (y, row) in fine.chunks(SIDE * FINENESS).enumerate() {
        for (x, color) in row.iter().enumerate() {
            let pixel = y / FINENESS * SIDE + x / FINENESS;
            for channel in 0..3 {
                sums[pixel * 3 + channel] += usize::from(color[channel]);
            }
        }
    }
    sums.into_iter().map(|sum| (sum / FINENESS.pow(2)) as u8).collect()
}
