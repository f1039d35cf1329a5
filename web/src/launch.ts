import type { Program } from "./host.js";
import { type Printed, readPrinted } from "./printed.js";
import type { Dispatch } from "./range.js";
import type { Input, Kernel } from "./reflection.js";
import { download, upload } from "./transfer.js";
import { bytesOf, channelNumber, encode } from "./values.js";

/**
 * | Parameter | Argument |
 * | --- | --- |
 * | A buffer | A typed array, which is copied to the device and back; or a `GPUBuffer`, which stays there |
 * | A value | A number; or a typed array with its bytes |
 * | Local memory | The number of bytes |
 * | An image | A `GPUTexture` |
 * | A sampler | Its `CLK_` bits |
 */
export type Argument = ArrayBufferView | GPUBuffer | GPUTexture | number | bigint;

/** What one call of `run` puts on the device. */
export class Launch {
  /** By the array that each is a copy of. An array that is passed twice is one buffer. */
  readonly #copies = new Map<ArrayBufferView, GPUBuffer>();
  readonly #blocks: GPUBuffer[] = [];
  #printed: Uint8Array | undefined;

  constructor(
    readonly program: Program,
    readonly kernel: Kernel,
    readonly args: Argument[],
  ) {}

  /** The overrides, and the entries of each bind group. */
  prepare({ words }: Dispatch): { constants: Record<string, number>; groups: Map<number, GPUBindGroupEntry[]> } {
    const constants: Record<string, number> = {};
    const groups = new Map<number, GPUBindGroupEntry[]>();
    const bind = (set: number, entry: GPUBindGroupEntry) => groups.set(set, [...(groups.get(set) ?? []), entry]);
    // Values lie only in group 0.
    const blocks = new Map<number, Uint8Array>();
    const end = Math.max(0, ...this.kernel.inputs.map(({ offset = 0, size = 0 }) => offset + size));
    for (const input of this.kernel.inputs) {
      const { id, set = 0, binding = 0, offset } = input;
      try {
        if (id !== undefined) {
          constants[id] = this.#override(input, words);
        } else if (offset !== undefined) {
          const block = blocks.get(binding) ?? new Uint8Array(end);
          block.set(this.#bytes(input, words), offset);
          blocks.set(binding, block);
        } else {
          bind(set, { binding, resource: this.#resource(input) });
        }
      } catch (cause) {
        if (input.argument === undefined || !(cause instanceof Error)) throw cause;
        throw new TypeError(`argument ${input.argument} of ${this.kernel.name}: ${cause.message}`, { cause });
      }
    }
    for (const [binding, block] of blocks) {
      const buffer = upload(this.program.device, block);
      this.#blocks.push(buffer);
      bind(0, { binding, resource: { buffer } });
    }
    return { constants, groups };
  }

  #argument({ argument = -1 }: Input): Argument | undefined {
    return this.args[argument];
  }

  #override(input: Input, words: Dispatch["words"]): number {
    if (input.what !== "local_length") return words[input.what]?.[input.axis ?? 0] ?? 1;
    const bytes = this.#argument(input);
    if (typeof bytes !== "number") throw new TypeError("it takes the number of bytes of local memory");
    return Math.max(1, Math.ceil(bytes / (input.element_size ?? 1)));
  }

  #bytes(input: Input, words: Dispatch["words"]): Uint8Array {
    const { what, size = 0, argument } = input;
    if (argument === undefined) return bytesOf(Uint32Array.from(words[what] ?? []));
    if (what === "argument") return encode(this.args[argument], this.kernel.arguments[argument]?.type ?? null, size);
    return encode(
      what === "sampler_bits" ? this.args[argument] : channelNumber(what, this.#texture(input).format),
      "uint",
      4,
    );
  }

  #texture(input: Input): GPUTexture {
    const texture = this.#argument(input);
    if (typeof texture !== "object" || !("createView" in texture)) throw new TypeError("it takes a GPUTexture");
    return texture;
  }

  #resource(input: Input): GPUBindingResource {
    if (input.view_dimension) return this.#texture(input).createView({ dimension: input.view_dimension });
    if (input.what === "printf_buffer") {
      this.#printed ??= new Uint8Array(this.program.reflection.printf?.buffer_size ?? 0);
      return { buffer: this.#copy(this.#printed) };
    }
    const given = input.buffer === undefined ? this.#argument(input) : this.program.buffers[input.buffer];
    if (ArrayBuffer.isView(given)) return { buffer: this.#copy(given) };
    if (typeof given !== "object" || !("mapAsync" in given))
      throw new TypeError("it takes a typed array or a GPUBuffer");
    return { buffer: given };
  }

  #copy(array: ArrayBufferView): GPUBuffer {
    const end = array.byteOffset + array.byteLength;
    for (const other of this.#copies.keys()) {
      const overlaps = other.byteOffset < end && array.byteOffset < other.byteOffset + other.byteLength;
      if (other !== array && other.buffer === array.buffer && overlaps) throw new Error("it overlaps another array");
    }
    const buffer = this.#copies.get(array) ?? upload(this.program.device, bytesOf(array));
    this.#copies.set(array, buffer);
    return buffer;
  }

  async finish(): Promise<Printed[]> {
    const { device, reflection } = this.program;
    const downloads = [...this.#copies].map(([array, buffer]) => download(device, buffer, bytesOf(array)));
    await Promise.all([...downloads, device.queue.onSubmittedWorkDone()]);
    return this.#printed ? readPrinted(this.#printed, reflection.printf?.formats ?? []) : [];
  }

  destroy(): void {
    for (const buffer of [...this.#copies.values(), ...this.#blocks]) buffer.destroy();
  }
}
