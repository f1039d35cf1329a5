//! Draws the Mandelbrot set on the CPU, and says whether each device agrees.

use example_kernels::BINS;
use example_rust::{SIZE, on_cpu, on_device};
use llspv_run::Api;

const SHADES: &[u8] = b" .:-=+*#";

fn main() {
    let picture = on_cpu();
    for row in picture.steps.chunks(SIZE[0]) {
        let shade = |&steps: &u8| char::from(SHADES[usize::from(steps.isqrt())]);
        println!("{}", row.iter().map(shade).collect::<String>());
    }
    println!("{} of {} points are inside", picture.counts[BINS - 1], picture.steps.len());
    for api in [Api::OpenCl, Api::Vulkan] {
        for info in llspv_run::devices(api).inspect_err(|error| println!("{error}")).unwrap_or_default() {
            match info.open().and_then(|device| on_device(&device)) {
                Ok(other) if other == picture => println!("{api}, {}: the same", info.name),
                Ok(_) => println!("{api}, {}: different", info.name),
                Err(error) => println!("{api}, {}: {error}", info.name),
            }
        }
    }
}
