/// <reference types="@webgpu/types" preserve="true" />

import { type Argument, Launch } from "./launch.js";
import type { Printed } from "./printed.js";
import { dispatches, type Range } from "./range.js";
import type { Reflection, WgslModule } from "./reflection.js";
import { upload } from "./transfer.js";
import { fromHexadecimal } from "./values.js";

export type { Argument } from "./launch.js";
export { KernelFailure, type Printable, type Printed } from "./printed.js";
export type { Range } from "./range.js";

/** Opens a device that has the features and the limits which `module` needs. */
export async function requestDevice(module: WgslModule, gpu: GPU | undefined = navigator.gpu): Promise<GPUDevice> {
  const adapter = await gpu?.requestAdapter();
  if (!adapter) throw new Error("WebGPU is not available here");
  const { features = [], limits = {} } = module.reflection;
  return adapter.requestDevice({ requiredFeatures: features as GPUFeatureName[], requiredLimits: limits });
}

/** Turns what WebGPU would only log into an exception. */
async function checked<T>(device: GPUDevice, work: () => T): Promise<T> {
  const filters = ["validation", "out-of-memory", "internal"] as const;
  for (const filter of filters) device.pushErrorScope(filter);
  let scopes: Promise<GPUError | null>[];
  let result: T;
  try {
    result = work();
  } finally {
    scopes = filters.map(() => device.popErrorScope());
  }
  const error = (await Promise.all(scopes)).find(Boolean);
  if (error) throw new Error(error.message);
  return result;
}

/** A module on a device. Its program-scope variables last from one launch to the next. */
export class Program {
  readonly #module: GPUShaderModule;
  readonly #pipelines = new Map<string, GPUComputePipeline>();
  readonly reflection: Reflection;
  /** Those of the reflection, where its `variables` lie. */
  readonly buffers: GPUBuffer[];

  private constructor(
    readonly device: GPUDevice,
    { wgsl, reflection }: WgslModule,
  ) {
    this.#module = device.createShaderModule({ code: wgsl });
    this.reflection = reflection;
    this.buffers = reflection.buffers.map(({ data }) => upload(device, fromHexadecimal(data)));
  }

  static create(device: GPUDevice, module: WgslModule): Promise<Program> {
    return checked(device, () => new Program(device, module));
  }

  /** Launches a kernel and waits for it. Gives what it printed, and throws a `KernelFailure` if it failed. */
  async run(name: string, range: Range, ...args: Argument[]): Promise<Printed[]> {
    const kernel = this.reflection.kernels.find((each) => each.name === name);
    if (!kernel) throw new Error(`the module has no kernel ${name}`);
    if (args.length !== kernel.arguments.length) {
      throw new TypeError(`${name} takes ${kernel.arguments.length} arguments, and is given ${args.length}`);
    }
    const launch = new Launch(this, kernel, args);
    try {
      await checked(this.device, () => {
        const encoder = this.device.createCommandEncoder();
        const pass = encoder.beginComputePass();
        for (const dispatch of dispatches(kernel, range, this.device.limits.maxComputeWorkgroupsPerDimension)) {
          const { constants, groups } = launch.prepare(dispatch);
          const pipeline = this.#pipeline(kernel.entry_point ?? name, constants);
          pass.setPipeline(pipeline);
          for (const [group, entries] of groups) {
            pass.setBindGroup(
              group,
              this.device.createBindGroup({ layout: pipeline.getBindGroupLayout(group), entries }),
            );
          }
          pass.dispatchWorkgroups(...dispatch.groups);
        }
        pass.end();
        this.device.queue.submit([encoder.finish()]);
      });
      return await launch.finish();
    } finally {
      launch.destroy();
    }
  }

  #pipeline(entryPoint: string, constants: Record<string, number>): GPUComputePipeline {
    const key = JSON.stringify([entryPoint, constants]);
    const compute = { module: this.#module, entryPoint, constants };
    const pipeline = this.#pipelines.get(key) ?? this.device.createComputePipeline({ layout: "auto", compute });
    this.#pipelines.set(key, pipeline);
    return pipeline;
  }
}
