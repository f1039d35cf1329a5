//! Launches SPIR-V kernels on OpenCL or Vulkan.
