//! Development tasks of llspv.

fn main() {}
