/** Writes a number as the type that a kernel's source gave it. */
const WRITERS: [RegExp, (view: DataView, value: number | bigint) => void][] = [
  [/^float$/, (view, value) => view.setFloat32(0, Number(value), true)],
  [/^(unsigned |u)?(char|short|int|long)$|^bool$/, (view, value) => view.setBigInt64(0, BigInt(value), true)],
];

export function bytesOf(view: ArrayBufferView): Uint8Array {
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
}

/** The bytes of an argument that is passed by value. */
export function encode(value: unknown, type: string | null, size: number): Uint8Array {
  if (ArrayBuffer.isView(value) && value.byteLength === size) return bytesOf(value);
  const writer = WRITERS.find(([pattern]) => pattern.test(type ?? ""))?.[1];
  if (!writer || (typeof value !== "number" && typeof value !== "bigint")) {
    throw new TypeError(`it takes ${writer ? "a number, or " : ""}a typed array of ${size} bytes`);
  }
  const view = new DataView(new ArrayBuffer(8));
  writer(view, value);
  return new Uint8Array(view.buffer, 0, size);
}

export function fromHexadecimal(digits: string): Uint8Array {
  return Uint8Array.from(digits.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
}

/** OpenCL's `CL_R`, `CL_RG`, `CL_RGB`, `CL_RGBA`, `CL_BGRA` and `CL_DEPTH`, by the start of a texture's format. */
const CHANNEL_ORDERS: [RegExp, number][] = [
  [/^r\d/, 0x10b0],
  [/^rg11b|^rgb9/, 0x10b4],
  [/^rg\d/, 0x10b2],
  [/^rgb/, 0x10b5],
  [/^bgra/, 0x10b6],
  [/^depth/, 0x10bd],
];

/** From `CL_SNORM_INT8` to `CL_FLOAT`, with a gap for the packed ones. */
const CHANNEL_TYPES: [RegExp, number][] = [
  [/8snorm/, 0x10d0],
  [/16snorm/, 0x10d1],
  [/8unorm/, 0x10d2],
  [/16unorm/, 0x10d3],
  [/8sint/, 0x10d7],
  [/16sint/, 0x10d8],
  [/32sint/, 0x10d9],
  [/8uint/, 0x10da],
  [/16uint/, 0x10db],
  [/32uint/, 0x10dc],
  [/16float/, 0x10dd],
  [/32float/, 0x10de],
];

/** OpenCL's number for the `channel_order` or the `channel_type` of a format. */
export function channelNumber(what: string, format: string): number {
  const row = (what === "channel_order" ? CHANNEL_ORDERS : CHANNEL_TYPES).find(([pattern]) => pattern.test(format));
  if (!row) throw new TypeError(`OpenCL has no name for the format ${format}`);
  return row[1];
}
