//! An array in shared memory, which takes no room until it is used.

use crate::front::cuda;
use crate::ir::{Access, Cursor, Type, Value};

#[derive(Default)]
pub struct Words {
    name: &'static str,
    len: u32,
    address: Option<Value>,
}

impl Words {
    pub fn new(name: &'static str, len: u32) -> Self {
        Self { name, len, address: None }
    }

    /// All accesses to one array have the same type.
    pub fn load(&mut self, ir: &mut Cursor<'_>, ty: Type, index: Value) -> Value {
        let address = self.element(ir, ty, index);
        ir.load(ty, address, Access::aligned(ir.module.types.align(ty)))
    }

    pub fn store(&mut self, ir: &mut Cursor<'_>, index: Value, value: Value) {
        let ty = ir.type_of(value);
        let address = self.element(ir, ty, index);
        ir.store(address, value, Access::aligned(ir.module.types.align(ty)));
    }

    fn element(&mut self, ir: &mut Cursor<'_>, ty: Type, index: Value) -> Value {
        let base = *self.address.get_or_insert_with(|| {
            let array = ir.module.types_mut().array(ty, self.len.into());
            cuda::shared_variable(ir.module, self.name, array)
        });
        ir.element_address(ty, base, index)
    }
}
