/** The JSON of `llspv --reflect`, as far as kernels go. Keys are only ever added. */
export interface Reflection {
  format: "llspv-reflection";
  version: number;
  /** The device's `requiredFeatures`. */
  features?: string[];
  /** Its `requiredLimits`. */
  limits?: Record<string, number>;
  kernels: Kernel[];
  /** Those that last as long as the program, with their first bytes in hexadecimal. */
  buffers: { writable: boolean; data: string }[];
  /** CUDA's `__device__` and `__constant__` variables, each within one of `buffers`. */
  variables?: { name: string; size: number; buffer: number; offset: number }[];
  printf: { buffer_size: number; formats: Format[] } | null;
}

export interface Kernel {
  name: string;
  /** Its function in the WGSL, if that has another name. */
  entry_point?: string;
  required_local_size: Axes | null;
  /** CUDA's bound on the size of a work-group. */
  most_threads?: number;
  reports_failures: boolean;
  arguments: { name: string | null; kind: string; type: string | null }[];
  inputs: Input[];
}

export type Axes = [number, number, number];

/** One thing that a launch needs: `what` goes `to` where. */
export interface Input {
  what: string;
  to: string;
  argument?: number;
  buffer?: number;
  axis?: number;
  element_size?: number;
  id?: number;
  set?: number;
  binding?: number;
  offset?: number;
  size?: number;
  view_dimension?: "1d" | "2d" | "2d-array" | "3d";
  sample_type?: string;
  format?: string;
}

export interface Format {
  id: number;
  text: string;
  argument_sizes: number[];
  /** The message of the panic, trap or assertion that it reports. */
  failure: string | null;
}

/** A module for WebGPU: the two files of `llspv --target webgpu`. */
export interface WgslModule {
  wgsl: string;
  reflection: Reflection;
}
