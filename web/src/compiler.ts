import initialize, * as wasm from "../generated/llspv.js";
import type { Reflection, WgslModule } from "./reflection.js";

export type SpirvTarget = "opencl" | "vulkan1.1" | "vulkan1.2" | "vulkan1.3" | "vulkan1.4";

/** LLVM IR as text or bitcode, or OpenCL's SPIR-V. Several inputs are linked, and errors name them by their keys. */
export type Source = string | Uint8Array | Record<string, string | Uint8Array>;

export interface SpirvModule {
  spirv: Uint32Array;
  /** A module for OpenCL has none. */
  reflection: Reflection | undefined;
}

/** A refusal of the input or of an option. */
export class CompileError extends Error {
  override name = "CompileError";
  /** The cause and the place, as the command shows them. */
  readonly report: string;
  readonly input: string | undefined;
  /** In a text, counted from 1. */
  readonly line: number | undefined;
  readonly column: number | undefined;

  constructor(refusal: wasm.Refusal) {
    super(refusal.message);
    this.report = refusal.report;
    this.input = refusal.input || undefined;
    this.line = refusal.line;
    this.column = refusal.column;
  }
}

let loading: Promise<unknown> | undefined;

/** Loads the compiler if this is its first use, and runs `work`. */
async function withCompiler<T>(work: () => T): Promise<T> {
  if (!loading) {
    const url = new URL("../generated/llspv_bg.wasm", import.meta.url);
    // Node's `fetch` reads no files.
    const module = url.protocol === "file:" ? process.getBuiltinModule("node:fs").readFileSync(url) : url;
    loading = initialize({ module_or_path: module });
  }
  await loading;
  try {
    return work();
  } catch (thrown) {
    if (!(thrown instanceof wasm.Refusal)) throw thrown;
    const error = new CompileError(thrown);
    thrown.free();
    throw error;
  }
}

/** Compiles for a target. `flags` are further options of the command, such as `["--kernel", "blur"]`. */
export function compile(source: Source, target: "webgpu", flags?: string[]): Promise<WgslModule>;
export function compile(source: Source, target: SpirvTarget, flags?: string[]): Promise<SpirvModule>;
export function compile(source: Source, target: string, flags: string[] = []): Promise<WgslModule | SpirvModule> {
  const inputs = typeof source === "string" || source instanceof Uint8Array ? { "": source } : source;
  return withCompiler(() => {
    const compilation = new wasm.Compilation();
    for (const [name, content] of Object.entries(inputs)) {
      compilation.add(name, typeof content === "string" ? new TextEncoder().encode(content) : content);
    }
    const compiled = compilation.finish([...flags, `--target=${target}`]);
    const { wgsl, spirv, reflection: json } = compiled;
    compiled.free();
    const reflection = json === undefined ? undefined : JSON.parse(json);
    return spirv ? { spirv, reflection } : { wgsl: wgsl ?? "", reflection };
  });
}

/** The assembly of a SPIR-V module, as `spirv-as` takes it. */
export function disassemble(spirv: Uint32Array): Promise<string> {
  return withCompiler(() => wasm.disassemble(spirv));
}

/** A line for each entry point of a SPIR-V module, with what it takes. */
export function signatures(spirv: Uint32Array): Promise<string[]> {
  return withCompiler(() => wasm.signatures(spirv));
}
