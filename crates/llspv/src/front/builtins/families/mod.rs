//! The families of builtins. Each function lowers one call, and gives the value that its operation naturally has.

pub mod atomic;
pub mod barrier;
pub mod composite;
pub mod convert;
pub mod enqueue;
pub mod group;
pub mod image;
pub mod integer;
pub mod math;
pub mod memory;
pub mod motion;
pub mod recode;
pub mod spirv;
pub mod work_item;

/// Splits off the vector length that a name starts with. Without one the length is 1.
fn split_lanes(name: &str) -> (u32, &str) {
    let lengths = [("16", 16), ("2", 2), ("3", 3), ("4", 4), ("8", 8)];
    lengths.into_iter().find_map(|(digits, len)| Some((len, name.strip_prefix(digits)?))).unwrap_or((1, name))
}

/// The value of the row that has this key.
fn find<K: PartialEq, V: Copy>(rows: &[(K, V)], key: K) -> Option<V> {
    rows.iter().find(|row| row.0 == key).map(|row| row.1)
}
