//! The variables and the stack of code that runs at compile time.

use super::image::Image;
use super::values::{Base, Costs, Datum, Outcome, Scalar};
use crate::ir::{AddressSpace, Const, Context, Global, Module, SideTable, Type};

#[derive(Default)]
pub struct Memory {
    pub costs: Costs,
    /// Whether the variables that are listed are the only ones that may be used, rather than those that may not.
    pub admits_only_listed: bool,
    pub is_listed: SideTable<Global, bool>,
    variables: SideTable<Global, Option<Box<Variable>>>,
    /// Those that have an image, in the order of their first use.
    used: Vec<Global>,
    stack: Vec<Local>,
    serial: u32,
}

#[derive(Clone)]
struct Variable {
    image: Image,
    is_written: bool,
}

struct Local {
    serial: u32,
    image: Image,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Read,
    Write,
}

/// Some bytes of an object.
struct Place<'a> {
    image: &'a mut Image,
    at: usize,
    costs: &'a mut Costs,
}

impl Memory {
    pub fn load(&mut self, module: &mut Context, pointer: Scalar, ty: Type) -> Outcome<Datum> {
        let size = module.types.store_size(ty);
        let Place { image, at, costs } = self.place(module, pointer, size, Use::Read)?;
        image.read(&module.types, at, ty, costs)
    }

    pub fn store(&mut self, module: &mut Context, pointer: Scalar, ty: Type, datum: &Datum) -> Outcome<()> {
        let size = module.types.store_size(ty);
        let Place { image, at, costs } = self.place(module, pointer, size, Use::Write)?;
        image.write(&module.types, at, ty, datum, costs)
    }

    pub fn copy(&mut self, module: &mut Context, target: Scalar, source: Scalar, size: u64) -> Outcome<()> {
        if size == 0 {
            return Ok(());
        }
        let Place { image, at, costs } = self.place(module, source, size, Use::Read)?;
        let part = image.part(at, size as usize, costs)?;
        let Place { image, at, .. } = self.place(module, target, size, Use::Write)?;
        image.set_part(at, &part);
        Ok(())
    }

    pub fn allocate(&mut self, size: u64) -> Outcome<Scalar> {
        self.costs.reserve(size_of::<Local>() as u64)?;
        let image = Image::zeroed(size, &mut self.costs)?;
        self.serial += 1;
        self.stack.push(Local { serial: self.serial, image });
        Ok(Scalar::start_of(Base::Stack { place: self.stack.len() as u32 - 1, serial: self.serial }))
    }

    pub fn stack_height(&self) -> usize {
        self.stack.len()
    }

    pub fn free_above(&mut self, height: usize) {
        for local in self.stack.drain(height..) {
            self.costs.release((size_of::<Local>() + local.image.bytes.len()) as u64);
        }
    }

    /// The globals whose addresses a variable has been given.
    pub fn globals_in(&self, variable: Global) -> Vec<Global> {
        let bases = self.variables[variable].iter().flat_map(|variable| variable.image.bases());
        bases.filter_map(|base| if let Base::Global(global) = base { Some(global) } else { None }).collect()
    }

    /// The value of each variable that was written, which is as it was at the start again.
    pub fn take_results(&mut self, module: &mut Module) -> Vec<(Global, Outcome<Const>)> {
        let mut results = Vec::new();
        for global in std::mem::take(&mut self.used) {
            let Some(variable) = self.variables[global].take() else { continue };
            self.costs.release(variable.image.bytes.len() as u64);
            if variable.is_written {
                let ty = module.globals[global].value_type;
                results.push((global, variable.image.to_constant(module, ty)));
            }
        }
        results
    }

    fn place(&mut self, module: &mut Context, pointer: Scalar, size: u64, how: Use) -> Outcome<Place<'_>> {
        let image = match pointer.base {
            Some(Base::Global(global)) => {
                self.admit(module, global, how)?;
                self.variables[global].as_mut().map(|variable| {
                    variable.is_written |= how == Use::Write;
                    &mut variable.image
                })
            }
            Some(Base::Stack { place, serial }) => {
                self.stack.get_mut(place as usize).filter(|local| local.serial == serial).map(|local| &mut local.image)
            }
            Some(Base::Distance) | None => None,
        };
        let image = image.ok_or("it follows a pointer to no object")?;
        if pointer.bits.saturating_add(size.into()) > image.bytes.len() as u128 {
            return Err("it reaches past the end of an object".into());
        }
        Ok(Place { image, at: pointer.bits as usize, costs: &mut self.costs })
    }

    /// Gives a variable its image, if it may be used so.
    fn admit(&mut self, module: &mut Context, global: Global, how: Use) -> Outcome<()> {
        let data = &module.globals[global];
        let is_constant = data.variable().is_some_and(|variable| variable.is_constant);
        let is_fixed = is_constant && data.variable().is_some_and(|variable| !variable.externally_initialized);
        let fault = match data.variable().and_then(|variable| variable.initializer) {
            None => "is not defined",
            Some(_) if is_constant && how == Use::Write => "is constant",
            Some(_) if data.space == AddressSpace::LOCAL || data.is_in_local_section() => "is in local memory",
            Some(_) if !is_fixed && self.is_listed[global] != self.admits_only_listed => "is known only at run time",
            Some(_) if self.variables[global].is_some() => return Ok(()),
            Some(initializer) => {
                let image = Image::of_constant(module, initializer, &mut self.costs)?;
                self.variables[global] = Some(Box::new(Variable { image, is_written: false }));
                self.used.push(global);
                return Ok(());
            }
        };
        let verb = if how == Use::Write { "writes" } else { "reads" };
        Err(format!("it {verb} `{}`, which {fault}", data.display_name()))
    }
}
