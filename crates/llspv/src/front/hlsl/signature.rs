//! Describes each input and output as Vulkan wants it, from its global's type and `!spirv.Decorations`.

use llspv_spirv::{BuiltIn, Decoration};
use rustc_hash::FxHashMap;

use super::built_ins;
use crate::error::{Error, Result};
use crate::ir::{AddressSpace, Context, Global, Module, Port, Stage, Type, TypeKind, print};

pub const OUTPUT: AddressSpace = AddressSpace(8);

/// No device has nearly so many.
const MOST_LOCATIONS: u64 = 1024;

const INTERPOLATIONS: [Decoration; 4] =
    [Decoration::Flat, Decoration::NoPerspective, Decoration::Centroid, Decoration::Sample];
const PLACES: [Decoration; 3] = [Decoration::Location, Decoration::Component, Decoration::Index];

/// The scalars that a location can hold, each with the one that holds it. Few devices pass 16 bits between stages.
const CARRIERS: [(Type, Type); 7] = [
    (Type::BOOL, Type::I32),
    (Type::I16, Type::I32),
    (Type::I32, Type::I32),
    (Type::I64, Type::I64),
    (Type::F16, Type::F32),
    (Type::F32, Type::F32),
    (Type::F64, Type::F64),
];

pub struct Declared {
    pub port: Port,
    /// The type of each element in the global, where they follow one another.
    pub stored: Type,
}

pub fn describe(module: &mut Context, stage: Stage, global: Global) -> Result<Declared> {
    let data = &module.globals[global];
    let (element, len) = elements(module, data.value_type)?;
    let is_output = data.space == OUTPUT;
    let mut port = Port { name: data.name.clone(), is_output, element, len, built_in: None, decorations: Vec::new() };
    read_decorations(module, global, &mut port)?;
    let mut declared = Declared { port, stored: element };
    match declared.port.built_in {
        Some(variable) => fit_built_in(module, stage, variable, &mut declared)?,
        None => fit_location(module, stage, &mut declared.port)?,
    }
    settle_interpolation(module, stage, &mut declared.port);
    Ok(declared)
}

/// The scalar or vector that a type consists of, and how many if it is an array.
fn elements(module: &Module, mut ty: Type) -> Result<(Type, Option<u32>)> {
    let mut count = None;
    while let TypeKind::Array { element, len } = module.types.kind(ty) {
        count = Some(len.saturating_mul(count.unwrap_or(1)));
        ty = element;
    }
    if count.is_some_and(|count| !(1..=MOST_LOCATIONS).contains(&count)) {
        return Err(Error::limit("the number of elements in an input or an output", MOST_LOCATIONS));
    }
    let name = || print::ty(module, ty);
    match module.types.lanes(ty) {
        _ if !CARRIERS.iter().any(|row| row.0 == module.types.scalar(ty)) => {
            Err(Error::unsupported(format!("an input or an output cannot have the type `{}`", name())))
        }
        Some(5..) => Err(Error::unsupported(format!(
            "a `{}` needs several locations, and clang has given it one; pass a matrix as its rows",
            name()
        ))),
        Some(1) => Ok((module.types.scalar(ty), count.map(|count| count as u32))),
        _ => Ok((ty, count.map(|count| count as u32))),
    }
}

fn read_decorations(module: &Module, global: Global, port: &mut Port) -> Result<()> {
    let metadata = &module.metadata;
    let list = module.attachment(global, "spirv.Decorations");
    for &node in list.map_or(&[][..], |list| metadata.tuple(list)).iter().flatten() {
        let number = |at| u32::try_from(module.metadata_number(metadata.operand(node, at)?)?).ok();
        let Some(decoration) = number(0).map(Decoration) else {
            return Err(Error::invalid("a decoration does not start with its number"));
        };
        let operand = match (decoration, number(1)) {
            (Decoration::BuiltIn, Some(variable)) => {
                port.built_in = Some(BuiltIn(variable));
                continue;
            }
            (_, Some(number)) if PLACES.contains(&decoration) => Some(number),
            (Decoration::Invariant | Decoration::RelaxedPrecision, _) => None,
            _ if INTERPOLATIONS.contains(&decoration) => None,
            _ => return Err(Error::unsupported(format!("an input or an output cannot be `{decoration}`"))),
        };
        if port.operand(decoration).is_none() {
            port.decorations.push((decoration, operand));
        }
    }
    Ok(())
}

fn fit_built_in(module: &mut Context, stage: Stage, mut variable: BuiltIn, declared: &mut Declared) -> Result<()> {
    let Declared { port, stored } = declared;
    // HLSL has one name for both.
    if (stage, variable, port.is_output) == (Stage::Pixel, BuiltIn::Position, false) {
        variable = BuiltIn::FragCoord;
    }
    let Some(form) = built_ins::form(stage, port.is_output, variable) else {
        let direction = if port.is_output { "output" } else { "input" };
        return Err(Error::unsupported(format!("a {} shader has no built-in {direction} {variable}", stage.keyword())));
    };
    let types = module.types_mut();
    if form.is_array && port.len.is_none() {
        port.len = Some(types.lanes(*stored).unwrap_or(1));
        *stored = types.scalar(*stored);
    }
    let is_alike = types.float_kind(*stored).is_some() == types.float_kind(form.scalar).is_some();
    if !is_alike || types.lanes(*stored).unwrap_or(1) != form.lanes || port.len.is_some() != form.is_array {
        return Err(Error::invalid(format!("the built-in variable {variable} has the wrong type")));
    }
    port.element = if form.lanes == 1 { form.scalar } else { types.vector(form.scalar, form.lanes) };
    port.built_in = Some(variable);
    port.decorations.retain(|(decoration, _)| !PLACES.contains(decoration));
    Ok(())
}

fn fit_location(module: &mut Context, stage: Stage, port: &mut Port) -> Result<()> {
    let types = module.types_mut();
    let carrier = CARRIERS.iter().find(|row| row.0 == types.scalar(port.element)).map_or(Type::I32, |row| row.1);
    port.element = types.shaped_like(port.element, carrier);
    let is_target = stage == Stage::Pixel && port.is_output;
    let words = types.store_size(port.element) / 4;
    let component = port.number(Decoration::Component).map(u64::from);
    let refusal = match port.number(Decoration::Location) {
        None => "an input or an output needs a location or a built-in variable",
        Some(_) if stage == Stage::Compute => "a compute shader has no input or output at a location",
        Some(location) if u64::from(location) >= MOST_LOCATIONS => {
            return Err(Error::limit("a location", MOST_LOCATIONS));
        }
        Some(_) if is_target && types.size(carrier) == 8 => "a render target cannot have 64-bit components",
        Some(_) if port.number(Decoration::Index).is_some_and(|index| !is_target || index > 1) => {
            "only a render target has an index, which is 0 or 1"
        }
        Some(_) if component.is_some_and(|first| first + words > 4 || first % (types.size(carrier) / 4) != 0) => {
            "the components do not fit in their location"
        }
        Some(_) => return Ok(()),
    };
    Err(Error::invalid(refusal))
}

/// Only what passes from a vertex to a pixel is interpolated, and Vulkan wants to be told that an integer is not.
fn settle_interpolation(module: &Module, stage: Stage, port: &mut Port) {
    let is_received = stage == Stage::Pixel && !port.is_output;
    let is_sent = stage == Stage::Vertex && port.is_output;
    let must_be_flat = is_received && [Type::I32, Type::I64, Type::F64].contains(&module.types.scalar(port.element));
    if must_be_flat || !(is_received || is_sent) {
        port.decorations.retain(|(decoration, _)| !INTERPOLATIONS.contains(decoration));
    }
    if must_be_flat {
        port.decorations.push((Decoration::Flat, None));
    }
}

/// What the inputs and outputs of one entry point have taken so far.
#[derive(Default)]
pub struct Taken(FxHashMap<(bool, Place), Box<[u8]>>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    BuiltIn(BuiltIn),
    /// Each location has four words.
    Word {
        index: u32,
        word: u64,
    },
}

impl Taken {
    pub fn add(&mut self, module: &Module, port: &Port) -> Result<()> {
        for place in places(module, port) {
            let Some(other) = self.0.insert((port.is_output, place), port.name.clone()) else { continue };
            let what = match place {
                Place::BuiltIn(variable) => format!("the built-in variable {variable}"),
                Place::Word { word, .. } => format!("location {}", word / 4),
            };
            let [one, other] = [&port.name, &other].map(|name| String::from_utf8_lossy(name));
            return Err(Error::invalid(format!("`{other}` and `{one}` both have {what}")));
        }
        Ok(())
    }
}

fn places(module: &Module, port: &Port) -> Vec<Place> {
    if let Some(variable) = port.built_in {
        return vec![Place::BuiltIn(variable)];
    }
    let [location, component, index] = PLACES.map(|decoration| port.number(decoration).unwrap_or(0));
    let words = module.types.store_size(port.element) / 4;
    let mut places = Vec::new();
    for element in 0..port.len.unwrap_or(1) {
        let first = u64::from(location * 4 + component) + u64::from(element) * words.next_multiple_of(4);
        places.extend((first..first + words).map(|word| Place::Word { index, word }));
    }
    places
}
