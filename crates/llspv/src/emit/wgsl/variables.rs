//! Variables and overrides, and the accesses to them.
//!
//! A binding has one variable in each entry point, so memory lowering gave each buffer one type of element. If any access
//! to a variable is atomic or volatile, all are atomic.

use std::fmt::Write;

use llspv_spirv::Op as Opcode;
use llspv_spirv::grammar::Class;
use rustc_hash::FxHashMap;

use super::{Use, Writer, names, values};
use crate::error::{Error, Result};
use crate::ir::{Body, Op, Type, Value};
use crate::program::Program;
use crate::shader::calls::Calls;
use crate::shader::interface::{Argument, Home, Interface, Qualifiers, Set, Slot, Variable};

/// The largest id of an override.
const MOST_ID: u64 = 65_535;
/// Tint rejects a constant index of 2^31 or more even where it does not know the length.
const SAFE_BUFFER_INDEX: u64 = 1 << 24;

/// A variable's number in the IR, with the kernel whose argument it is.
type Key = (u32, Option<usize>);

#[derive(Clone, Copy, Default)]
struct Facts {
    is_atomic: bool,
    /// For a block of values, one more than the last word that is read.
    words: u32,
    /// In [`Declared::all`].
    place: Option<usize>,
}

#[derive(Clone)]
pub struct Named {
    name: String,
    pub variable: Variable,
    is_atomic: bool,
}

#[derive(Default)]
pub struct Declared {
    facts: FxHashMap<Key, Facts>,
    pub all: Vec<Named>,
    /// The name and the type of each override, by its id.
    overrides: FxHashMap<u32, (String, Type)>,
}

fn key(interface: &Interface, number: u32, owner: Option<usize>) -> Key {
    let is_argument = match interface.variables.get(number).home {
        Home::Buffer { slot, .. } => slot.set == Set::Arguments,
        home => matches!(home, Home::LocalArgument { .. }),
    };
    (number, owner.filter(|_| is_argument))
}

impl Declared {
    pub fn survey(program: &Program<'_>, calls: &Calls, interface: &Interface) -> Result<Self> {
        let mut this = Self::default();
        for &function in &calls.order {
            let body = program.body(function)?;
            for inst in body.all_insts() {
                let (pointer, is_atomic) = match body.insts[inst].op {
                    Op::Load { pointer, access } | Op::Store { pointer, access, .. } => (pointer, access.volatile),
                    Op::Spirv { opcode, args } if opcode.info().is_some_and(|info| info.class() == Class::Atomic) => {
                        (body.pools.values[args][0], true)
                    }
                    _ => continue,
                };
                let Some(Op::Element { variable, index }) = body.op_of(pointer) else { continue };
                let facts = this.facts.entry(key(interface, variable, calls.owner(function))).or_default();
                match interface.variables.get(variable).home {
                    Home::Pushed { .. } | Home::Uniform { .. } => {
                        facts.words = facts.words.max(program.module.as_bits(index).unwrap_or_default() as u32 + 1);
                    }
                    Home::Buffer { qualifiers, .. } if qualifiers.contains(Qualifiers::CONSTANT) => {}
                    _ => facts.is_atomic |= is_atomic,
                }
            }
        }
        Ok(this)
    }
}

/// One element of a variable.
struct Place {
    variable: Named,
    index: String,
}

impl Place {
    fn text(&self) -> String {
        format!("{}{}", self.variable.name, self.index)
    }
}

impl Writer<'_> {
    pub(super) fn load(&mut self, body: &Body, pointer: Value) -> Result<String> {
        let place = self.place(body, pointer)?;
        Ok(if place.variable.is_atomic { format!("atomicLoad(&{})", place.text()) } else { place.text() })
    }

    pub(super) fn store(&mut self, body: &Body, pointer: Value, value: Value) -> Result<()> {
        let place = self.place(body, pointer)?;
        let value = self.operand(body, value)?;
        match place.variable.is_atomic {
            true => self.line(format_args!("atomicStore(&{}, {value});", place.text())),
            false => self.line(format_args!("{} = {value};", place.text())),
        }
        Ok(())
    }

    /// In words, which is what memory lowering asks for.
    pub(super) fn length(&mut self, body: &Body, pointer: Value) -> Result<String> {
        let Named { name, variable, .. } = self.place(body, pointer)?.variable;
        Ok(format!("arrayLength(&{name}) * {}u", self.module.types.size(variable.element) / 4))
    }

    pub(super) fn atomic(&mut self, body: &Body, opcode: Opcode, args: &[Value]) -> Result<String> {
        use Opcode as O;
        #[rustfmt::skip]
        const FUNCTIONS: [(Opcode, &str); 9] = [
            (O::AtomicStore, "atomicStore"), (O::AtomicExchange, "atomicExchange"), (O::AtomicIAdd, "atomicAdd"),
            (O::AtomicISub, "atomicSub"), (O::AtomicUMin, "atomicMin"), (O::AtomicUMax, "atomicMax"),
            (O::AtomicAnd, "atomicAnd"), (O::AtomicOr, "atomicOr"), (O::AtomicXor, "atomicXor"),
        ];
        let place = self.place(body, args[0])?;
        let (operation, stops, operands) = match (opcode, args) {
            (O::AtomicLoad, _) => return self.load(body, args[0]),
            (O::AtomicCompareExchange, &[.., desired, expected]) => ("exchange", "v0 != a2", vec![desired, expected]),
            (O::AtomicSMin, &[.., value]) => ("min", "i32(v0) <= i32(a1)", vec![value]),
            (O::AtomicSMax, &[.., value]) => ("max", "i32(v0) >= i32(a1)", vec![value]),
            _ => {
                let row = FUNCTIONS.iter().find(|row| row.0 == opcode);
                let (_, function) =
                    row.ok_or_else(|| Error::unsupported(format!("WebGPU has nothing for `{opcode}`")))?;
                return Ok(format!("{function}(&{}, {})", place.text(), self.operand(body, args[3])?));
            }
        };
        // WGSL's exchange may fail for no reason, and an `atomic<u32>` has no signed extremes.
        let variable = &place.variable.name;
        let helper = format!("{operation}_in_{variable}_h");
        if self.is_new(&helper) {
            let params: String = (1..=operands.len()).map(|number| format!(", a{number}: u32")).collect();
            _ = write!(
                self.helpers,
                "\nfn {helper}(a0: u32{params}) -> u32 {{\n  var v0 = atomicLoad(&{variable}[a0]);\n  loop {{\n    \
                 if {stops} {{ break; }}\n    let v1 = atomicCompareExchangeWeak(&{variable}[a0], v0, a1);\n    \
                 if v1.exchanged {{ break; }}\n    v0 = v1.old_value;\n  }}\n  return v0;\n}}\n"
            );
        }
        let mut call = format!("{helper}({}", place.index.trim_matches(['[', ']']));
        for operand in operands {
            _ = write!(call, ", {}", self.operand(body, operand)?);
        }
        Ok(call + ")")
    }

    fn place(&mut self, body: &Body, pointer: Value) -> Result<Place> {
        let Some(Op::Element { variable, index }) = body.op_of(pointer) else {
            let own = Variable { home: Home::Private { number: 0, len: 1, is_shared: false }, element: Type::VOID };
            let variable = Named { name: self.operand(body, pointer)?, variable: own, is_atomic: false };
            return Ok(Place { variable, index: String::new() });
        };
        let variable = self.variable(variable)?;
        let known = self.module.as_bits(index);
        let len = match variable.variable.home {
            Home::Pushed { .. } | Home::Uniform { .. } => {
                let word = known.ok_or_else(|| Error::internal("a value has no constant offset"))?;
                return Ok(Place { variable, index: format!("[{}][{}]", word / 4, word % 4) });
            }
            Home::Workgroup { len, .. } | Home::Private { len, .. } | Home::Mirror { len } => len.into(),
            Home::Buffer { .. } => SAFE_BUFFER_INDEX,
            _ => 1,
        };
        let index = if known.is_some_and(|known| known < len) {
            self.operand(body, index)
        } else {
            self.runtime_operand(body, index)
        };
        Ok(Place { variable, index: format!("[{}]", index?) })
    }

    fn variable(&mut self, number: u32) -> Result<Named> {
        let key = key(self.interface, number, self.current.owner);
        let facts = *self.variables.facts.entry(key).or_default();
        let place = match facts.place {
            Some(place) => place,
            None => {
                let named = self.declare(self.interface.variables.get(number), facts)?;
                self.variables.all.push(named);
                self.variables.facts.insert(key, Facts { place: Some(self.variables.all.len() - 1), ..facts });
                self.variables.all.len() - 1
            }
        };
        self.current.uses.insert(Use::Variable(place));
        Ok(self.variables.all[place].clone())
    }

    fn declare(&mut self, variable: Variable, facts: Facts) -> Result<Named> {
        let Variable { home, element } = variable;
        if facts.is_atomic && element != Type::I32 {
            return Err(Error::unsupported("WebGPU has atomics only on 32-bit integers"));
        }
        let name = names::derived(&self.stem(home), self.variables.all.len());
        let ty = if facts.is_atomic { "atomic<u32>".into() } else { self.ty(element)? };
        let declaration = match home {
            Home::Buffer { slot, qualifiers } => {
                let access = if qualifiers.contains(Qualifiers::CONSTANT) { "read" } else { "read_write" };
                format!("{} var<storage, {access}> {name}: array<{ty}>;", self.binding(slot))
            }
            Home::Pushed { .. } | Home::Uniform { .. } => {
                let slot = self.interface.uniform_slot(home).ok_or_else(|| Error::internal("a block has no slot"))?;
                format!("{} var<uniform> {name}: array<vec4<u32>, {}>;", self.binding(slot), facts.words.div_ceil(4))
            }
            Home::LocalArgument { spec_id, counts_bytes } => {
                let count = self.overridden(spec_id, Type::I32, "1u")?;
                let size = self.module.types.size(element);
                // naga 29 panics on an expression as the length.
                let len = if counts_bytes { format!("{count}_by_{size}") } else { count.clone() };
                if counts_bytes && self.is_new(&len) {
                    _ = writeln!(self.declarations, "override {len}: u32 = ({count} + {}u) / {size}u;", size - 1);
                }
                format!("var<workgroup> {name}: array<{ty}, {len}>;")
            }
            Home::Workgroup { len, .. } => format!("var<workgroup> {name}: array<{ty}, {len}>;"),
            Home::Private { len, is_shared: false, .. } => {
                let ty = self.array(element, len.into())?;
                _ = writeln!(self.current.variables, "  var {name}: {ty};");
                return Ok(Named { name, variable, is_atomic: false });
            }
            Home::Private { len, .. } | Home::Mirror { len } => {
                format!("var<private> {name}: {};", self.array(element, len.into())?)
            }
            _ => return Err(Error::internal("WGSL has no such memory")),
        };
        _ = writeln!(self.declarations, "{declaration}");
        Ok(Named { name, variable, is_atomic: facts.is_atomic })
    }

    /// What a variable is called in the source, or else what it is for.
    fn stem(&self, home: Home) -> Vec<u8> {
        let is_argument = |argument: &Argument| match (*argument, home) {
            (Argument::Buffer { binding }, Home::Buffer { slot, .. }) => slot == Slot { set: Set::Arguments, binding },
            (Argument::Local { spec_id, .. }, Home::LocalArgument { spec_id: own, .. }) => spec_id == own,
            _ => false,
        };
        if let Some(kernel) = self.current.owner.map(|owner| &self.interface.kernels[owner])
            && let Some(position) = kernel.arguments.iter().position(is_argument)
        {
            return self.argument_stem(kernel, position);
        }
        match home {
            Home::Workgroup { name, .. } => self.module.globals[name].name.to_vec(),
            Home::Buffer { slot, .. } if slot.set == Set::Printf => b"printed".into(),
            Home::Buffer { slot, .. } if slot.set == Set::Data => b"data".into(),
            Home::Private { .. } => b"own".into(),
            _ => b"values".into(),
        }
    }

    pub(super) fn binding(&self, slot: Slot) -> String {
        let slot = self.numbered(slot);
        format!("@group({}) @binding({})", slot.set, slot.binding)
    }

    /// Reads a specialization constant. `args` are its id and its default.
    pub(super) fn specialized(&mut self, args: &[Value], ty: Type) -> Result<String> {
        let number = |index: usize| self.module.as_bits(*args.get(index)?);
        let (Some(id), Some(default)) = (number(0), number(1)) else {
            return Err(Error::unsupported("the id and the default of a specialization constant must be constants"));
        };
        if id > MOST_ID {
            return Err(Error::limit("on WebGPU, the id of a specialization constant", MOST_ID));
        }
        let no_literal = || Error::unsupported("WebGPU has no literal for the default of this specialization constant");
        self.overridden(id as u32, ty, &values::literal(ty, default).ok_or_else(no_literal)?)
    }

    /// Gives the override's name.
    pub(super) fn overridden(&mut self, id: u32, ty: Type, default: &str) -> Result<String> {
        if let Some((name, known)) = self.variables.overrides.get(&id) {
            if *known != ty {
                return Err(Error::invalid(format!("the specialization constant {id} has two types")));
            }
            return Ok(name.clone());
        }
        let name = match self.interface.group_size_ids.and_then(|ids| ids.iter().position(|&own| own == id)) {
            Some(axis) => format!("local_size_{}", ["x", "y", "z"][axis]),
            None if self.interface.work_dim_id == Some(id) => "work_dim".into(),
            None => format!("override_{id}"),
        };
        let type_name = self.ty(ty)?;
        _ = writeln!(self.declarations, "@id({id}) override {name}: {type_name} = {default};");
        self.variables.overrides.insert(id, (name.clone(), ty));
        Ok(name)
    }

    pub(super) fn has_override(&self, id: u32) -> bool {
        self.variables.overrides.contains_key(&id)
    }
}
