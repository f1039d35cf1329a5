//! Something with edges to find.

pub const WIDTH: usize = 480;
pub const HEIGHT: usize = 360;

/// The Mandelbrot set in black, among bands of colour.
pub fn pixel(x: usize, y: usize) -> [u8; 4] {
    let scale = 3.2 / WIDTH as f32;
    let c = (x as f32 * scale - 2.2, (y as f32 - HEIGHT as f32 / 2.0) * scale);
    let mut z = c;
    for step in 0..48u8 {
        if z.0 * z.0 + z.1 * z.1 > 4.0 {
            return [step.wrapping_mul(90), step.wrapping_mul(50), 255 - 5 * step, 255];
        }
        z = (z.0 * z.0 - z.1 * z.1 + c.0, 2.0 * z.0 * z.1 + c.1);
    }
    [0, 0, 0, 255]
}
