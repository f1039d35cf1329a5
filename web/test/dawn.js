import { create } from "webgpu";

/** Chrome's implementation of WebGPU, on lavapipe. */
export const gpu = create(["backend=vulkan"]);
