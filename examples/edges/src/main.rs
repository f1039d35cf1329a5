//! Draws the Mandelbrot set, finds its edges with a kernel, and writes them to a PNG file.
//!
//! Usage, in `examples/`: `cargo run -p edges -- opencl|vulkan OUTPUT.png`
//!
//! For a picture of your own: `llspv-run examples/edges/edges.cl photo.png like:in --save out=edges.png`

mod picture;

use std::error::Error;
use std::fs::File;

use llspv_run::{Api, Arg, ChannelOrder, ChannelType, Image, Range, Shape};

use picture::{HEIGHT, WIDTH};

const KERNEL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/edges.cl");

fn main() -> Result<(), Box<dyn Error>> {
    let (api, target, path) = match &std::env::args().collect::<Vec<_>>()[1..] {
        [api, path] if api == "opencl" => (Api::OpenCl, "opencl", path.clone()),
        [api, path] if api == "vulkan" => (Api::Vulkan, "vulkan1.1", path.clone()),
        _ => return Err("usage: edges opencl|vulkan OUTPUT.png".into()),
    };
    let module = llspv::cli::compile([KERNEL, "--target", target])?;
    let device = llspv_run::devices(api)?[0].open()?;
    let program = device.load(&module)?;

    let pixels: Vec<_> = (0..WIDTH * HEIGHT).map(|at| picture::pixel(at % WIDTH, at / WIDTH)).collect();
    let shape = Shape::D2 { width: WIDTH, height: HEIGHT };
    let mut input = Image::new(shape, ChannelOrder::Rgba, ChannelType::Unorm8, &pixels)?;
    let mut output = input.clone();
    let report =
        program.run("edges", Range::new([WIDTH, HEIGHT]), [Arg::Image(&mut input), Arg::Image(&mut output)])?;

    let mut encoder = png::Encoder::new(File::create(&path)?, WIDTH as u32, HEIGHT as u32);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&output.pixels())?;
    writer.finish()?;
    println!("wrote {path}: {:.1?} on {}", report.time, device.info());
    Ok(())
}
