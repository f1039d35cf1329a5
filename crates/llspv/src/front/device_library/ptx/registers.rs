//! The registers of one function's assembly. Within an `asm` a register is a value. One that outlives it, as the carry
//! does, also has a variable.

use rustc_hash::FxHashMap;

use super::kind::{coerce, size};
use crate::error::{Error, Result};
use crate::ir::{Access, Cursor, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Register(usize);

struct Slot {
    ty: Type,
    /// What the current `asm` has written: any type of the register's size, so that a pointer stays one.
    value: Option<Value>,
    variable: Option<Value>,
    is_in_scope: bool,
    /// The `asm` that declared it.
    asm_number: usize,
}

impl Slot {
    fn variable(&mut self, ir: &mut Cursor<'_>) -> Value {
        *self.variable.get_or_insert_with(|| ir.temporary(self.ty, access(ir, self.ty).align))
    }
}

#[derive(Default)]
pub struct Registers {
    slots: Vec<Slot>,
    /// `$0`, `$1` and so on of the current `asm`.
    pub operands: Vec<Register>,
    /// The declarations of each name, the innermost last.
    named: FxHashMap<String, Vec<Register>>,
    /// The names that each open brace has declared.
    scopes: Vec<Vec<String>>,
    written: Vec<Register>,
    asm_number: usize,
    /// `None` while no instruction is known to have set it.
    pub carry: Option<Register>,
}

impl Registers {
    /// A register that ends with the current `asm`.
    pub fn operand(&mut self, ty: Type) -> Register {
        self.slots.push(Slot { ty, value: None, variable: None, is_in_scope: false, asm_number: self.asm_number });
        Register(self.slots.len() - 1)
    }

    fn lasting(&mut self, ty: Type) -> Register {
        let register = self.operand(ty);
        self.slots[register.0].is_in_scope = true;
        register
    }

    pub fn declare(&mut self, name: String, ty: Type) {
        let register = self.lasting(ty);
        if let Some(scope) = self.scopes.last_mut() {
            scope.push(name.clone());
        }
        self.named.entry(name).or_default().push(register);
    }

    pub fn carry_to_write(&mut self) -> Register {
        let register = self.carry.unwrap_or_else(|| self.lasting(Type::I32));
        *self.carry.insert(register)
    }

    pub fn open_scope(&mut self) {
        self.scopes.push(Vec::new());
    }

    pub fn close_scope(&mut self) -> Result<()> {
        let names = self.scopes.pop().ok_or_else(|| Error::invalid("a `}` in inline assembly closes nothing"))?;
        for name in names {
            if let Some(register) = self.named.get_mut(&name).and_then(Vec::pop) {
                self.slots[register.0].is_in_scope = false;
            }
        }
        Ok(())
    }

    pub fn find(&self, name: &str) -> Option<Register> {
        match name.strip_prefix('$').and_then(|number| number.parse::<usize>().ok()) {
            Some(number) => self.operands.get(number).copied(),
            None => self.named.get(name)?.last().copied(),
        }
    }

    pub fn ty(&self, register: Register) -> Type {
        self.slots[register.0].ty
    }

    pub fn read(&mut self, ir: &mut Cursor<'_>, register: Register) -> Value {
        let slot = &mut self.slots[register.0];
        match slot.value {
            Some(value) => value,
            // In a loop it may have been written by an `asm` that is yet to be visited.
            None if slot.is_in_scope && slot.asm_number != self.asm_number => {
                let variable = slot.variable(ir);
                ir.load(slot.ty, variable, access(ir, slot.ty))
            }
            None => ir.zero(slot.ty),
        }
    }

    /// A narrower value is extended.
    pub fn write(&mut self, ir: &mut Cursor<'_>, register: Register, value: Value, signed: bool) -> Result<()> {
        let slot = &mut self.slots[register.0];
        let fits = ir.type_of(value) == slot.ty || size(ir, ir.type_of(value))? == size(ir, slot.ty)?;
        slot.value = Some(if fits { value } else { coerce(ir, value, slot.ty, signed)? });
        self.written.push(register);
        Ok(())
    }

    /// Ends an `asm`, and keeps for the next what is still in scope.
    pub fn finish(&mut self, ir: &mut Cursor<'_>) -> Result<()> {
        self.asm_number += 1;
        for register in self.written.drain(..) {
            let slot = &mut self.slots[register.0];
            if let Some(value) = slot.value.take().filter(|_| slot.is_in_scope) {
                let variable = slot.variable(ir);
                let value = coerce(ir, value, slot.ty, false)?;
                ir.store(variable, value, access(ir, slot.ty));
            }
        }
        Ok(())
    }
}

fn access(ir: &Cursor<'_>, ty: Type) -> Access {
    Access::aligned(ir.module.types.align(ty))
}
