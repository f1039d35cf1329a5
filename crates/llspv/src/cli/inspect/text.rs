//! A summary for people.

use std::fmt::Write;

use llspv_spirv::interface::{Interface, Kernel, Need, Parameter};
use rustc_hash::FxHashSet;

use super::{Summary, failure_formats, needs_by_argument, shaders, subject};
use crate::description::{Bytes, Descriptor, Location};

pub fn print(summary: &Summary) -> String {
    let Summary { version, interface, .. } = summary;
    let mut text = format!("SPIR-V {version}");
    if let Some((addressing, memory)) = summary.models {
        let _ = write!(text, ", {addressing} addressing, {memory} memory model");
    }
    text.push('\n');
    let lists = [
        ("capabilities", &summary.capabilities),
        ("extensions", &summary.extensions),
        ("instruction sets", &summary.instruction_sets),
        ("exports", &summary.exports),
        ("imports", &summary.imports),
    ];
    for (title, names) in lists.iter().filter(|list| !list.1.is_empty()) {
        let _ = writeln!(text, "{title}: {}", names.join(", "));
    }
    let stages: FxHashSet<&str> = summary.shaders.iter().map(|shader| shader.name.as_str()).collect();
    for kernel in interface.kernels.iter().filter(|kernel| !stages.contains(kernel.name.as_str())) {
        print_kernel(&mut text, kernel, interface);
    }
    summary.shaders.iter().for_each(|shader| shaders::print(&mut text, shader));

    let shared = interface.needs.iter().map(|need| [subject(need, interface), location(need)]);
    table(&mut text, "\nevery kernel needs\n", shared.collect());
    let constants = interface.constants.iter().map(|(id, constant)| {
        let words: Vec<_> = [&constant.name, &constant.type_name].into_iter().flatten().map(String::as_str).collect();
        [id.to_string(), words.join(": ")]
    });
    table(&mut text, "\nspecialization constants\n", constants.collect());
    let variables = interface.host_variables.iter().map(|it| [it.name.clone(), format!("{} bytes", it.size)]);
    table(&mut text, "\nvariables that a host may set and read\n", variables.collect());
    let failures = failure_formats(interface).map(|(id, message)| [id.to_string(), message.replace('\n', " ")]);
    table(&mut text, "\nprintf formats that report a failure\n", failures.collect());
    // A name in a module must not drive the terminal.
    text.replace(|letter: char| letter.is_control() && letter != '\n', "\u{fffd}")
}

fn print_kernel(text: &mut String, kernel: &Kernel, interface: &Interface) {
    let _ = match kernel.required_local_size {
        Some([x, y, z]) => write!(text, "\nkernel {}, work-group size {x}x{y}x{z}", kernel.name),
        None => write!(text, "\nkernel {}, any work-group size", kernel.name),
    };
    if let Some(size) = kernel.required_sub_group_size {
        let _ = write!(text, ", sub-group size {size}");
    }
    if let Some(threads) = kernel.most_threads {
        let _ = write!(text, ", at most {threads} threads");
    }
    text.push_str(if kernel.reports_failures { ", reports failures\n" } else { "\n" });
    let passed = |need: &Need| match subject(need, interface) {
        subject if subject == "argument" => location(need),
        subject => format!("{} in {}", subject.trim_start_matches("argument "), location(need)),
    };
    let row = |(position, (parameter, needs)): (usize, (&Parameter, Vec<&Need>))| {
        [position.to_string(), parameter.to_string(), needs.into_iter().map(passed).collect::<Vec<_>>().join("; ")]
    };
    table(text, "", kernel.parameters.iter().zip(needs_by_argument(kernel)).enumerate().map(row).collect());
}

fn location(need: &Need) -> String {
    let Location { home, descriptor, bytes, id } = Location::of(need);
    let mut text = String::from(home.unwrap_or("descriptors"));
    if let Some(Descriptor { set, binding }) = descriptor {
        let _ = write!(text, " at set {set}, binding {binding}");
    }
    if let Some(Bytes { offset, size }) = bytes {
        let _ = match size {
            Some(size) => write!(text, ", offset {offset}, size {size}"),
            None => write!(text, ", offset {offset}"),
        };
    }
    if let Some(id) = id {
        let _ = write!(text, " {id}");
    }
    if let Need::LocalLength { element_size, .. } = need {
        let _ = write!(text, ", element size {element_size}");
    }
    text
}

/// Adds aligned rows, and their title unless there are none.
pub(super) fn table<const N: usize>(text: &mut String, title: &str, rows: Vec<[String; N]>) {
    /// One very long name should not push every row across the screen.
    const WIDEST: usize = 48;
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(WIDEST);
    let widths: [usize; N] = std::array::from_fn(width);
    if !rows.is_empty() {
        text.push_str(title);
    }
    for row in rows {
        let line: String = row.iter().zip(widths).map(|(cell, width)| format!("  {cell:width$}")).collect();
        let _ = writeln!(text, "{}", line.trim_end());
    }
}
