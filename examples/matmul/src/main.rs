//! Multiplies two matrices with a tiled kernel, and checks the product on the host.
//!
//! Usage, in `examples/`: `cargo run -p matmul -- opencl|vulkan [M N K]`

use std::error::Error;

use llspv_run::{Api, Arg, Range};

const KERNEL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/matmul.cl");
const USAGE: &str = "usage: matmul opencl|vulkan [M N K]";
/// Every Vulkan device allows groups of 128 work-items, and no more is promised.
const TILE: usize = 8;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let (api, target) = match arguments.next().as_deref() {
        Some("opencl") => (Api::OpenCl, "opencl"),
        Some("vulkan") => (Api::Vulkan, "vulkan1.1"),
        _ => return Err(USAGE.into()),
    };
    let [m, n, k] = match arguments.map(|size| size.parse()).collect::<Result<Vec<usize>, _>>()?[..] {
        [] => [300, 200, 100],
        [m, n, k] => [m, n, k],
        _ => return Err(USAGE.into()),
    };

    let module = llspv::cli::compile([KERNEL, "--target", target, &format!("-DTILE={TILE}")])?;
    let device = llspv_run::devices(api)?[0].open()?;
    let program = device.load(&module)?;

    // Sums of such small integers are exact, so the product must equal the host's.
    let matrix = |length: usize, period: usize| (0..length).map(|at| (at % period) as f32 - 3.0).collect::<Vec<_>>();
    let (a, b, mut c) = (matrix(m * k, 7), matrix(k * n, 11), vec![0f32; m * n]);
    let range = Range::new([n.next_multiple_of(TILE), m.next_multiple_of(TILE)]);
    let sizes = [m, n, k].map(|size| Arg::value(size as u32));
    let matrices = [Arg::input(&a), Arg::input(&b), Arg::buffer(&mut c)];
    let report = program.run("matmul", range, sizes.into_iter().chain(matrices))?;

    let expected = |at: usize| (0..k).map(|i| a[at / n * k + i] * b[i * n + at % n]).sum::<f32>();
    if let Some(at) = (0..m * n).find(|&at| c[at] != expected(at)) {
        return Err(format!("element {at} is {}, not {}", c[at], expected(at)).into());
    }
    let gigaflops = (2 * m * n * k) as f64 / report.time.as_secs_f64() / 1e9;
    println!("{m}x{k} times {k}x{n} is right: {:.1?}, {gigaflops:.1} GFLOPS, on {}", report.time, device.info());
    Ok(())
}
