//! What clvk asks of a module beyond other hosts.

use llspv_spirv::{ClspvReflection as Note, ExecutionModel, FunctionControl};

use super::VulkanEmitter;
use crate::shader::interface::Home;

impl VulkanEmitter<'_> {
    /// OpenCL builds a program that has no kernel, and Vulkan takes no module without an entry point. The reflection
    /// leaves this one out.
    pub(super) fn placeholder_entry_point(&mut self) {
        let builder = &mut self.builder;
        let id = builder.id();
        let void = builder.type_void();
        let signature = builder.type_function(void, &[]);
        builder.entry_point(ExecutionModel::GLCompute, id, "llspv.no_kernel");
        builder.function(id, void, FunctionControl::None, signature);
        builder.block();
        builder.r#return();
        builder.function_end();
    }

    /// For `CL_KERNEL_LOCAL_MEM_SIZE`. Older hosts refuse a module that has this instruction.
    pub(super) fn reflect_local_variables(&mut self) {
        for (number, id) in self.dialect.variables.in_order() {
            let variable = self.dialect.interface.variables.get(number);
            if let Home::Workgroup { len, .. } = variable.home {
                let bytes = u64::from(len) * self.module.types.size(variable.element);
                self.note(Note::WorkgroupVariableSize, id, &[bytes as u32], ());
            }
        }
    }
}
