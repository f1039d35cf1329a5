import type { Format } from "./reflection.js";

export type Printable = number | bigint | string;

/** One call of `printf`. A vector gives a list of its lanes. */
export interface Printed {
  format: string;
  values: (Printable | Printable[])[];
}

/** A panic, a trap or a failed assertion in a kernel. */
export class KernelFailure extends Error {
  override name = "KernelFailure";

  /** The work-item's global id is unknown if the buffer for `printf` was full. */
  constructor(
    message: string,
    readonly workItem: number[] | undefined,
  ) {
    super(workItem ? `work-item (${workItem.join(", ")}) failed: ${message}` : message);
  }
}

const CONVERSION = /%%|%[-+ #0]*\d*(?:\.\d*)?(?:v(\d+))?(?:hh|hl|h|ll|l)?([a-zA-Z])/g;

function lane(view: DataView, at: number, size: number, letter: string, formats: Format[]): Printable {
  if (letter === "s") return formats[view.getUint32(at, true)]?.text ?? "";
  if (/[aefg]/i.test(letter) && size === 4) return view.getFloat32(at, true);
  let bits = 0n;
  for (let byte = size - 1; byte >= 0; byte--) bits = (bits << 8n) | BigInt(view.getUint8(at + byte));
  const number = /[di]/.test(letter) ? BigInt.asIntN(size * 8, bits) : bits;
  return size === 8 ? number : Number(number);
}

/** Reads the buffer that a launch has left, and throws the first failure in it. */
export function readPrinted(bytes: Uint8Array, formats: Format[]): Printed[] {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const lastWord = bytes.length - 4;
  const end = Math.min(4 + 4 * view.getUint32(0, true), lastWord);
  const records: Printed[] = [];
  for (let at = 4; at < end; ) {
    const format = formats[view.getUint32(at, true)];
    const sizes = format?.argument_sizes.map((size) => Math.ceil(size / 4) * 4) ?? [];
    if (!format || sizes.reduce((sum, size) => sum + size, at + 4) > end) break;
    at += 4;
    const conversions = [...format.text.matchAll(CONVERSION)].filter(([whole]) => whole !== "%%");
    const values = format.argument_sizes.map((size, position) => {
      const [, lanes, letter = "u"] = conversions[position] ?? [];
      const start = at;
      at += sizes[position] ?? 0;
      if (!lanes) return lane(view, start, size, letter, formats);
      // Three lanes take the room of four.
      const step = size / (lanes === "3" ? 4 : Number(lanes));
      return Array.from({ length: Number(lanes) }, (_, n) => lane(view, start + n * step, step, letter, formats));
    });
    if (format.failure !== null) throw new KernelFailure(format.failure, values.slice(0, 3).map(Number));
    records.push({ format: format.text, values });
  }
  const unrecorded = formats[view.getUint32(lastWord, true) - 1]?.failure;
  if (unrecorded) throw new KernelFailure(unrecorded, undefined);
  return records;
}
