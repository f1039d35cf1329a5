//! Reductions, rearrangements, predicated operations and matrices.

use super::{Binary, call, check, lane};
use crate::types::model::{Kernel, Shape, Value, int, vector};

const SHAPES: [Shape; 3] = [vector(4, 32), vector(6, 13), vector(1, 8)];

fn lanes(value: &Value, item: usize) -> Vec<u64> {
    (0..value.shape.len()).map(|at| lane(value, item, at)).collect()
}

/// The lanes of `value` that `mask` selects.
fn selected(value: &Value, mask: &Value, item: usize) -> Vec<u64> {
    (0..value.shape.len()).filter(|&at| lane(mask, item, at) != 0).map(|at| lane(value, item, at)).collect()
}

/// A mask, a length, and the lanes that count under both.
pub fn predicate(kernel: &mut Kernel, shape: Shape) -> [Value; 3] {
    let (mask, len) = (kernel.input(shape.with_bits(1)), kernel.input_below(int(32), shape.len() as u32 + 1));
    let mut active = mask.clone();
    for (item, lanes) in active.items.iter_mut().enumerate() {
        lanes[lane(&len, item, 0) as usize..].fill(0u8.into());
    }
    [mask, len, active]
}

#[test]
fn reductions() {
    let mut kernel = Kernel::new();
    for shape in [vector(4, 32), vector(6, 13), vector(1, 8), vector(9, 1)] {
        let scalar = int(shape.bits);
        let signed = |bits: &u64| scalar.signed(&(*bits).into());
        let steps: [(&str, Binary); 9] = [
            ("add", &u64::wrapping_add),
            ("mul", &u64::wrapping_mul),
            ("and", &|a, b| a & b),
            ("or", &|a, b| a | b),
            ("xor", &|a, b| a ^ b),
            ("umin", &u64::min),
            ("umax", &u64::max),
            ("smin", &|a, b| std::cmp::min_by_key(a, b, signed)),
            ("smax", &|a, b| std::cmp::max_by_key(a, b, signed)),
        ];
        let (a, start, [mask, len, active]) =
            (kernel.input(shape), kernel.input(scalar), predicate(&mut kernel, shape));
        for (name, step) in steps {
            let all = |item, _| lanes(&a, item).into_iter().reduce(step).unwrap();
            check(&mut kernel, scalar, call(scalar, &format!("vector.reduce.{name}"), &[&a]), all);
            let some = |item, _| selected(&a, &active, item).into_iter().fold(lane(&start, item, 0), step);
            check(&mut kernel, scalar, call(scalar, &format!("vp.reduce.{name}"), &[&start, &a, &mask, &len]), some);
        }
    }
    // In any other order the ones would not be lost.
    let ordered = call(
        "float",
        "vector.reduce.fadd",
        &[&"float 0x4170000000000000, <3 x float> <float 1.0, float 1.0, float -2.0>"],
    );
    let sum = kernel.push(ordered);
    kernel.check(int(32), format_args!("fptosi float {sum} to i32"), |_, _| (1 << 24) - 2);
    kernel.run();
}

#[test]
fn rearrangements() {
    let mut kernel = Kernel::new();
    for shape in SHAPES {
        let (count, double) = (shape.len(), vector(2 * shape.len() as u32, shape.bits));
        let (a, b, offset, kernel) =
            (kernel.input(shape), kernel.input(shape), kernel.input_below(int(32), count as u32 + 1), &mut kernel);
        let joined = |item, at: usize| [lanes(&a, item), lanes(&b, item)].concat()[at];
        let by = |item| lane(&offset, item, 0) as usize;
        check(kernel, shape, call(shape, "vector.reverse", &[&a]), |item, at| lane(&a, item, count - 1 - at));
        check(kernel, shape, call(shape, "vector.splice", &[&a, &b, &"i32 -1"]), |item, at| {
            joined(item, count - 1 + at)
        });
        let splice = |name| call(shape, name, &[&a, &b, &offset]);
        check(kernel, shape, splice("vector.splice.left"), |item, at| joined(item, by(item) + at));
        check(kernel, shape, splice("vector.splice.right"), |item, at| joined(item, count - by(item) + at));
        check(kernel, shape, call(shape, "stepvector", &[]), |_, at| at);

        let alternate = |item, at: usize| joined(item, at % 2 * count + at / 2);
        let woven = kernel.define(double, call(double, "vector.interleave2", &[&a, &b]), alternate);
        let (pair_type, half) = (format!("{{ {shape}, {shape} }}"), format!("i64 {count}"));
        let pair = kernel.push(call(&pair_type, "vector.deinterleave2", &[&woven]));
        check(kernel, shape, format!("extractvalue {pair_type} {pair}, 1"), |item, at| lane(&b, item, at));
        check(kernel, shape, call(shape, "vector.extract", &[&woven, &half]), |item, at| alternate(item, count + at));
        let inserted = |item, at| if at < count { alternate(item, at) } else { joined(item, at) };
        check(kernel, double, call(double, "vector.insert", &[&woven, &b, &half]), inserted);
    }
    kernel.run();
}

#[test]
fn masks() {
    let mut kernel = Kernel::new();
    for shape in SHAPES {
        let (scalar, bools, count) = (int(shape.bits), shape.with_bits(1), shape.len());
        let (a, b, start) = (kernel.input_below(shape, 5), kernel.input_below(shape, 5), kernel.input(scalar));
        let ([mask, len, active], kernel) = (predicate(&mut kernel, shape), &mut kernel);
        let packed = |item, at: usize| selected(&a, &mask, item).get(at).copied().unwrap_or(lane(&b, item, at));
        check(kernel, shape, call(shape, "experimental.vector.compress", &[&a, &mask, &b]), packed);
        let last = |item, _| selected(&a, &mask, item).pop().unwrap_or(lane(&start, item, 0));
        check(kernel, scalar, call(scalar, "experimental.vector.extract.last.active", &[&a, &mask, &start]), last);
        let matched = |item, at| lane(&mask, item, at) != 0 && lanes(&b, item).contains(&lane(&a, item, at));
        check(kernel, bools, call(bools, "experimental.vector.match", &[&a, &b, &mask]), matched);
        let first = |item, _| lanes(&mask, item).iter().position(|&bit| bit != 0).unwrap_or(count);
        check(kernel, int(8), call("i8", "experimental.cttz.elts", &[&mask, &"i1 false"]), first);
        let end = kernel.input(scalar);
        let below = |item, at| lane(&start, item, 0) + (at as u64) < lane(&end, item, 0);
        check(kernel, bools, call(bools, "get.active.lane.mask", &[&start, &end]), below);

        // A merge hides the lanes that a predicated operation leaves undefined.
        let mut check_active =
            |name: &str, args: &[&dyn std::fmt::Display], mask: &Value, model: &dyn Fn(usize, usize) -> u64| {
                let result = format!("{shape} {}", kernel.push(call(shape, name, args)));
                let counts = |item, at| lane(mask, item, at) != 0 && (at as u64) < lane(&len, item, 0);
                let merged = |item, at| if counts(item, at) { model(item, at) } else { lane(&b, item, at) };
                check(kernel, shape, call(shape, "vp.merge", &[mask, &result, &b, &len]), merged);
            };
        let length = |item| lane(&len, item, 0) as usize;
        check_active("vp.umax", &[&a, &b, &mask, &len], &mask, &|item, at| lane(&a, item, at).max(lane(&b, item, at)));
        let reversed = |item, at| lane(&a, item, length(item) - 1 - at);
        check_active("experimental.vp.reverse", &[&a, &mask, &len], &mask, &reversed);
        let spliced = |item, at| if at == 0 { lane(&a, item, length(item) - 1) } else { lane(&b, item, at - 1) };
        check_active("experimental.vp.splice", &[&a, &b, &"i32 -1", &mask, &len, &len], &mask, &spliced);
        let nonzero =
            kernel.define(bools, format_args!("icmp ne {b}, zeroinitializer"), |item, at| lane(&b, item, at) != 0);
        let quotient = kernel.push(call(shape, "vp.udiv", &[&a, &b, &nonzero, &format_args!("i32 {count}")]));
        let divided = |item, at| lane(&a, item, at).checked_div(lane(&b, item, at)).unwrap_or(0);
        check(kernel, shape, format!("select {nonzero}, {shape} {quotient}, {b}"), divided);
        let first_active = |item, _| selected(&active, &active, item).first().map_or(length(item), |_| first(item, 0));
        check(kernel, int(32), call("i32", "vp.cttz.elts", &[&mask, &"i1 false", &mask, &len]), first_active);
    }
    kernel.run();
}

#[test]
fn matrices() {
    let mut kernel = Kernel::new();
    let (a, b, start) = (kernel.input(vector(6, 16)), kernel.input(vector(12, 16)), kernel.input(vector(4, 16)));
    let transposed = |item, at: usize| lane(&a, item, [0, 2, 4, 1, 3, 5][at]);
    check(&mut kernel, a.shape, call(a.shape, "matrix.transpose", &[&a, &"i32 2, i32 3"]), transposed);
    let entry =
        |item, at: usize| (0..3).map(|k| lane(&a, item, k * 2 + at % 2) * lane(&b, item, at / 2 * 3 + k)).sum::<u64>();
    let product = vector(8, 16);
    check(&mut kernel, product, call(product, "matrix.multiply", &[&a, &b, &"i32 2, i32 3, i32 4"]), entry);
    let partial = kernel.push(call(start.shape, "vector.partial.reduce.add", &[&start, &b]));
    let total = |item, _| lanes(&start, item).iter().chain(&lanes(&b, item)).sum::<u64>();
    check(&mut kernel, int(16), call("i16", "vector.reduce.add", &[&format_args!("<4 x i16> {partial}")]), total);
    kernel.run();
}
