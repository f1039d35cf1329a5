//! Draws the times as bars. Each class has a scale of its own.

use std::fmt::Write;

use super::Class;

const WIDTH: usize = 720;
const LINE: usize = 22;
const LABELS: usize = 210;
const LONGEST_BAR: f64 = 420.0;

/// An SVG of the first `bars` rows of each class.
pub fn draw(classes: &[Class], bars: usize) -> String {
    let (mut shapes, mut y) = (String::new(), 0);
    for class in classes {
        y += LINE;
        _ = writeln!(shapes, r#"<text x="10" y="{y}" font-weight="bold">Bitcode {}</text>"#, class.name);
        let rows = || class.rows.iter().take(bars);
        let slowest = rows().map(|row| row.seconds).fold(0.0, f64::max);
        for (row, place) in rows().zip(0..) {
            y += LINE;
            let (length, fill) = (row.seconds / slowest * LONGEST_BAR, if place == 0 { "#1f6feb" } else { "#9aa4b2" });
            _ = writeln!(shapes, r#"<text x="20" y="{y}">{}</text>"#, row.name);
            _ = writeln!(
                shapes,
                r#"<rect x="{LABELS}" y="{}" width="{length:.1}" height="16" fill="{fill}"/>"#,
                y - 13
            );
            _ = writeln!(
                shapes,
                r#"<text x="{:.1}" y="{y}">{:.1} ms</text>"#,
                LABELS as f64 + length + 6.0,
                row.seconds * 1e3
            );
        }
        y += LINE / 2;
    }
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{y}\" font-family=\"sans-serif\" font-size=\"13\">\n\
         <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{shapes}</svg>\n"
    )
}
