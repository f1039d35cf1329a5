//! What is drawn, and how large.

/// The side of the picture, in pixels.
pub const SIDE: usize = 320;
/// Each pixel is the mean of this many along each side.
pub const FINENESS: usize = 3;
pub const BACKGROUND: [u8; 4] = [20, 24, 40, 255];

/// The shaders' constant buffer: the viewer's three axes, and the direction of the lamp.
pub const SCENE: [[f32; 4]; 4] =
    [[0.96, 0.28, 0.0, 0.0], [-0.224, 0.768, -0.6, 0.0], [-0.168, 0.576, 0.8, 0.0], [-0.48, 0.6, 0.64, 0.0]];
