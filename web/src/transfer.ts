// Node has no globals for these.
const MAP_READ = 0x1;
const COPY_SRC = 0x4;
const COPY_DST = 0x8;
const UNIFORM = 0x40;
const STORAGE = 0x80;

/** The size of the largest element, a `vec4`. */
const PADDING = 16;

export function upload(device: GPUDevice, bytes: Uint8Array): GPUBuffer {
  const size = Math.max(1, Math.ceil(bytes.length / PADDING)) * PADDING;
  const buffer = device.createBuffer({ size, usage: STORAGE | UNIFORM | COPY_SRC | COPY_DST, mappedAtCreation: true });
  new Uint8Array(buffer.getMappedRange()).set(bytes);
  buffer.unmap();
  return buffer;
}

export async function download(device: GPUDevice, buffer: GPUBuffer, into: Uint8Array): Promise<void> {
  const staging = device.createBuffer({ size: buffer.size, usage: MAP_READ | COPY_DST });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, staging, 0, buffer.size);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(MAP_READ);
  into.set(new Uint8Array(staging.getMappedRange(), 0, into.length));
  staging.destroy();
}
