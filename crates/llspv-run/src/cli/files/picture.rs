//! PNG files. A channel is a byte, or a float from 0 to 1.

use std::io::Cursor;

use png::{ColorType, Decoder, Encoder, Transformations};

use crate::array::{Array, format_sizes};
use crate::number::{Number, Scalar};

/// Gives rows of RGBA pixels, whatever the file has.
pub fn decode(file: Vec<u8>, scalar: Option<Scalar>) -> Result<Array, String> {
    let mut decoder = Decoder::new(Cursor::new(file));
    decoder.set_transformations(Transformations::normalize_to_color8());
    let mut reader = decoder.read_info().map_err(|cause| cause.to_string())?;
    let mut stored = Vec::new();
    let size = reader.output_buffer_size().filter(|&size| stored.try_reserve_exact(size).is_ok());
    stored.resize(size.ok_or("there is no memory for the picture")?, 0);
    let frame = reader.next_frame(&mut stored).map_err(|cause| cause.to_string())?;

    let rgba = |pixel: &[u8]| match *pixel {
        [grey] => [grey, grey, grey, u8::MAX],
        [grey, alpha] => [grey, grey, grey, alpha],
        _ => [pixel[0], pixel[1], pixel[2], pixel.get(3).copied().unwrap_or(u8::MAX)],
    };
    let bytes = stored[..frame.buffer_size()].chunks(frame.color_type.samples()).flat_map(rgba).collect();
    let array = Array::from_bytes(Scalar::U8, vec![frame.height as usize, frame.width as usize, 4], bytes)?;
    match scalar.filter(|scalar| scalar.is_float()) {
        Some(float) => array.map(float, |channel| Number::Float(channel.to_f64() / 255.0)),
        None => Ok(array),
    }
}

/// The width, height and channels of the picture that an array is.
pub fn layout(array: &Array) -> Result<(u32, u32, ColorType), String> {
    let layout = || {
        let (height, width, color) = match *array.shape {
            [height, width] | [height, width, 1] => (height, width, ColorType::Grayscale),
            [height, width, 3] => (height, width, ColorType::Rgb),
            [height, width, 4] => (height, width, ColorType::Rgba),
            _ => return None,
        };
        let is_channel = array.scalar.is_float() || array.scalar.size == 1;
        Some((width.try_into().ok()?, height.try_into().ok()?, color)).filter(|_| is_channel)
    };
    layout().ok_or_else(|| {
        let (shape, scalar) = (format_sizes(&array.shape), array.scalar);
        format!("a PNG holds bytes or floats in the shape HxW, HxWx3 or HxWx4, and not {shape} of {scalar}")
    })
}

pub fn encode(array: &Array) -> Result<Vec<u8>, String> {
    let (width, height, color) = layout(array)?;
    let byte = |channel: Number| Number::Integer(((channel.to_f64() * 255.0).round() as u8).into());
    let converted = array.scalar.is_float().then(|| array.map(Scalar::U8, byte)).transpose()?;
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, width, height);
    encoder.set_color(color);
    let written = encoder.write_header().and_then(|mut writer| {
        writer.write_image_data(&converted.as_ref().unwrap_or(array).bytes)?;
        writer.finish()
    });
    written.map(|()| file).map_err(|cause| cause.to_string())
}
