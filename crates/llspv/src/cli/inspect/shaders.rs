//! A shader's part of the summary for people.

use std::fmt::Write;

use super::text::table;
use crate::description::shaders::{Port, Resource, Shader};
use crate::description::{Bytes, Descriptor};

pub fn print(text: &mut String, shader: &Shader) {
    let _ = write!(text, "\n{} shader {}", shader.stage, shader.name);
    if let Some([x, y, z]) = shader.work_group_size {
        let _ = write!(text, ", work-group size {x}x{y}x{z}");
    }
    shader.modes.iter().for_each(|mode| _ = write!(text, ", {mode}"));
    text.push('\n');
    let mut rows: Vec<[String; 3]> = shader.inputs.iter().map(|input| port("input", input)).collect();
    rows.extend(shader.outputs.iter().map(|output| port("output", output)));
    rows.extend(shader.resources.iter().map(resource));
    if let Some(Bytes { offset, size: Some(size) }) = shader.push_constants {
        rows.push(["pushed".into(), String::new(), format!("offset {offset}, size {size}")]);
    }
    table(text, "", rows);
}

fn port(direction: &str, port: &Port) -> [String; 3] {
    let words: Vec<&str> = [&port.name, &port.r#type].into_iter().flatten().map(String::as_str).collect();
    let mut place: Vec<String> = port.built_in.iter().cloned().collect();
    for (what, number) in [("location", port.location), ("component", port.component), ("index", port.index)] {
        place.extend(number.map(|number| format!("{what} {number}")));
    }
    place.extend(port.interpolation.iter().cloned());
    [direction.into(), words.join(": "), place.join(", ")]
}

fn resource(resource: &Resource) -> [String; 3] {
    let name = resource.name.as_deref().unwrap_or_default();
    let name = match resource.count {
        Some(1) => name.to_owned(),
        Some(count) => format!("{name}[{count}]"),
        None => format!("{name}[]"),
    };
    let Descriptor { set, binding } = resource.descriptor;
    let access = if resource.writable { ", writable" } else { "" };
    ["resource".into(), name, format!("{} at set {set}, binding {binding}{access}", resource.kind.replace('_', " "))]
}
