//! What a failure says, and the codes that stand for the messages at run time.
//!
//! A failure is a call to a declaration of `llvm.trap` of its own, whose attributes hold the message and the place.

use llspv_spirv::interface::failure::{FORMAT_PREFIX, MESSAGE_OFFSET, REPORT_BYTES};
use rustc_hash::FxHashMap;

use crate::front::builtins;
use crate::front::entry_points::CLANG_PREFIX;
use crate::ir::{
    AddressSpace, AttributeList, Attributes, Body, Context, Cursor, Function, Global, GlobalData, GlobalKind, Inst,
    Module, Role, Type,
};
use crate::program::synthesize;

const MESSAGE: &str = "llspv-message";
const PLACE: &str = "llspv-place";

/// What fits in a twin's buffer, beside the NUL.
const MOST_BYTES: usize = REPORT_BYTES - MESSAGE_OFFSET - 1;

/// Pushes a trap, which the host sees as `message` and the place of the cursor.
pub fn fail(ir: &mut Cursor<'_>, message: &str) {
    let trap = failure(ir.module, &[]);
    set_message(ir.module, trap, message, None);
    synthesize::call(ir, trap, &[]);
}

/// Declares a trap. Its arguments mean nothing, and only keep what they name alive.
pub fn failure(module: &mut Context, params: &[Type]) -> Global {
    let ty = module.types_mut().function(Type::VOID, params, false);
    let function = Function { role: Role::Callee, has_body: false, attributes: Attributes::NONE, pointees: Vec::new() };
    module.add_global(GlobalData::new(b"llvm.trap", AddressSpace::PRIVATE, ty, GlobalKind::Function(function)))
}

/// With no `place`, the report names that of the call.
pub fn set_message(module: &mut Context, trap: Global, message: &str, place: Option<&str>) {
    let mut attributes = AttributeList::default();
    attributes.function.add_string(MESSAGE.as_bytes(), message.as_bytes());
    if let Some(place) = place {
        attributes.function.add_string(PLACE.as_bytes(), place.as_bytes());
    }
    module.set_function_attributes(trap, attributes);
}

/// The format by which `printf` reports `message`.
pub fn report_format(message: &str) -> String {
    format!("{FORMAT_PREFIX}{}\n", message.replace('%', "%%"))
}

/// The distinct messages of a module. A message's code is 1 more than where it starts in [`Self::table`].
#[derive(Default)]
pub struct Messages {
    is_silent: bool,
    codes: FxHashMap<String, u32>,
    all: Vec<(u32, String)>,
    table: Vec<u8>,
}

impl Messages {
    pub fn new(is_silent: bool) -> Self {
        Self { is_silent, ..Self::default() }
    }

    /// The code for `call`, a call to `trap`.
    pub fn code(&mut self, module: &Module, body: &Body, call: Inst, trap: Global) -> u32 {
        if self.is_silent {
            return 1;
        }
        *self.codes.entry(describe(module, body, call, trap)).or_insert_with_key(|message| {
            let code = self.table.len() as u32 + 1;
            self.table.extend(message.bytes().chain([0]));
            self.all.push((code, message.clone()));
            code
        })
    }

    /// Each message after its code.
    pub fn all(&self) -> &[(u32, String)] {
        &self.all
    }

    /// The messages, each with a NUL after it.
    pub fn table(&self) -> &[u8] {
        &self.table
    }
}

/// One line that fits in a report.
fn describe(module: &Module, body: &Body, call: Inst, trap: Global) -> String {
    let said = |key| module.attributes_of(trap).function.string(key).map(String::from_utf8_lossy);
    let source = || body.source.locations[body.insts[call].origin]?.describe(module);
    let place = match said(PLACE).map(String::from).or_else(source) {
        Some(place) => format!("at {place}"),
        None => format!("in `{}`", source_name(&module.globals[body.function])),
    };
    let message = said(MESSAGE).unwrap_or("trap".into());
    let line = format!("{}, {}", shortened(&message, MOST_BYTES / 2), shortened(&place, MOST_BYTES / 2 - 2));
    line.replace(|character: char| character.is_ascii_control(), " ")
}

fn shortened(text: &str, most_bytes: usize) -> &str {
    &text[..text.floor_char_boundary(most_bytes)]
}

/// What the source calls a function.
fn source_name(function: &GlobalData) -> String {
    let name = function.display_name();
    let name = name.strip_prefix(super::unwind::PREFIX).unwrap_or(&name);
    let name = name.strip_prefix(&*String::from_utf8_lossy(CLANG_PREFIX)).unwrap_or(name);
    let name = name.strip_suffix(".body").unwrap_or(name);
    match rustc_demangle::try_demangle(name) {
        Ok(path) => format!("{path:#}"),
        // An `L` marks a function of C++ that is `static`.
        Err(_) => builtins::stem(name.replacen("_ZL", "_Z", 1).as_bytes()).unwrap_or(name).to_owned(),
    }
}
