//! `--print-after` and `--time-passes`.

use std::fs;

use crate::{expect, folder, llspv, module};

#[test]
fn a_named_pass_is_shown_even_if_it_changes_nothing_and_the_module_is_the_same() {
    let folder = folder("print-after");
    let output = expect(&mut llspv(&folder, &["k.ll", "--print-after", "freeze"]), 0, "; after freeze\ndefine");
    let said = String::from_utf8(output.stderr).unwrap();
    assert_eq!(said.matches("; after ").count(), 1);
    assert!(said.contains("store i32 1, ptr addrspace(1) %0, align 4"), "{said}");
    assert_eq!(fs::read(folder.join("k.spv")).unwrap(), module());
}

#[test]
fn a_pass_of_another_target_is_refused_with_the_names_that_there_are() {
    let folder = folder("print-after-unknown");
    expect(
        &mut llspv(&folder, &["k.ll", "--print-after", "structurize"]),
        2,
        "no pass `structurize`; it has: all, read",
    );
    let arguments = ["k.ll", "--print-after", "structurize", "--target", "vulkan1.1"];
    expect(&mut llspv(&folder, &arguments), 0, "; after structurize");
}

#[test]
fn the_shares_of_the_passes_add_up_to_the_total() {
    let folder = folder("time-passes");
    let output =
        expect(&mut llspv(&folder, &["k.ll", "--time-passes", "--target", "vulkan1.1"]), 0, "%  structurize\n");
    let table = String::from_utf8(output.stderr).unwrap();
    let share = |line: &str| line.split_whitespace().nth(2).unwrap().trim_end_matches('%').parse::<f64>().unwrap();
    let (passes, total) = table.trim_end().rsplit_once('\n').unwrap();
    assert!(total.ends_with("100.0%  total"), "{table}");
    // Each share is rounded to a tenth.
    let rounding = 0.05 * passes.lines().count() as f64;
    assert!((passes.lines().map(share).sum::<f64>() - 100.0).abs() <= rounding, "{table}");
}
