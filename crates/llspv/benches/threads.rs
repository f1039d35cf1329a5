//! Times the library on one thread and on two, within this process: `cargo bench -p llspv --bench threads -- FILE...`.

use std::error::Error;
use std::num::NonZeroUsize;
use std::time::{Duration, Instant};
use std::{env, fs};

const ROUNDS: usize = 25;

fn main() -> Result<(), Box<dyn Error>> {
    for path in env::args().skip(1).filter(|argument| argument != "--bench") {
        let input = fs::read(&path)?;
        let mut best = [Duration::MAX; 2];
        for _ in 0..ROUNDS {
            for (threads, best) in (1..).zip(&mut best) {
                let mut options = llspv::Options::default();
                options.threads = NonZeroUsize::new(threads);
                let start = Instant::now();
                llspv::compile(&input, &options)?;
                *best = start.elapsed().min(*best);
            }
        }
        let [one, two] = best.map(|time| time.as_secs_f64() * 1e3);
        println!("{one:8.2} ms {two:8.2} ms {:5.2} times  {path}", one / two);
    }
    Ok(())
}
