import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { CompileError, compile, disassemble, Program, requestDevice, signatures } from "../dist/src/index.js";
import { gpu } from "./dawn.js";

function opencl(source) {
  const flags = ["--no-default-config", "-x", "cl", "-cl-std=CL2.0", "--target=spir64", "-emit-llvm", "-c", "-O2"];
  return execFileSync("clang", [...flags, "-", "-o", "-"], { input: source });
}

async function load(source, flags) {
  const module = await compile(opencl(source), "webgpu", flags);
  return Program.create(await requestDevice(module, gpu), module);
}

test("values of each type arrive", async () => {
  const program = await load(`kernel void k(global long *out, char a, ushort b, long c, float d, int2 e) {
    out[0] = a, out[1] = b, out[2] = c, out[3] = d * 2, out[4] = e.y;
  }`);
  const out = new BigInt64Array(5);
  await program.run("k", { size: [1] }, out, -3, 65535, -(2n ** 40n), 1.5, Int32Array.of(1, -9));
  assert.deepEqual([...out], [-3n, 65535n, -(2n ** 40n), 3n, -9n]);
  await assert.rejects(program.run("k", { size: [1] }, out, 1.5, 0, 0, 0, new Int32Array(2)), /argument 1 of k/);
  await assert.rejects(program.run("k", { size: [1] }, out, 0, 0, 0, 0, 7), /typed array of 8 bytes/);
  await assert.rejects(program.run("k", { size: [1] }, out), /takes 6 arguments/);
});

test("a range may be ragged, offset, and longer than one dispatch", async () => {
  const program = await load(`kernel void k(global uint4 *out) {
    out[get_global_linear_id()] = (uint4)(get_global_id(0), get_group_id(0), get_local_size(0), get_num_groups(1));
  }`);
  const ragged = new Uint32Array(5 * 3 * 4);
  await program.run("k", { size: [5, 3], groupSize: [2, 2], offset: [10, 1] }, ragged);
  assert.deepEqual([...ragged.slice(-8)], [13, 1, 2, 2, 14, 2, 1, 2]);
  const long = new Uint32Array(70000 * 4);
  await program.run("k", { size: [70000], groupSize: [1] }, long);
  assert.deepEqual([...long.slice(-4)], [69999, 69999, 1, 1]);
});

test("local memory, variables and buffers that stay on the device", async () => {
  const program = await load(`global int launches = 10;
    kernel void turn(global int *data, local int *tile, int n) {
      int id = get_local_id(0);
      if (id >= n) return;
      tile[id] = data[id];
      barrier(CLK_LOCAL_MEM_FENCE);
      data[id] = tile[(id + 1) % n] + (id == 0 ? ++launches : 0);
    }
    kernel void copy(global const int *from, global int *to) { to[get_global_id(0)] = from[get_global_id(0)]; }`);
  const kept = program.device.createBuffer({ size: 12, usage: 0x80 });
  const numbers = Int32Array.of(1, 2, 3);
  await program.run("copy", { size: [3] }, numbers, kept);
  for (let launch = 0; launch < 2; launch++) await program.run("turn", { size: [8], groupSize: [8] }, kept, 12, 3);
  await program.run("copy", { size: [3] }, kept, numbers);
  assert.deepEqual([...numbers], [15, 1, 13]);
  await assert.rejects(program.run("copy", { size: [3] }, kept, kept), /writable|usage/i);
  await assert.rejects(program.run("copy", { size: [2] }, numbers, numbers.subarray(1)), /overlaps another array/);
});

test("an image is sampled and written", async () => {
  const source = `kernel void blend(read_only image2d_t in, sampler_t sampler, write_only image2d_t out) {
      write_imagef(out, 0, read_imagef(in, sampler, (float2)(2, 0.5f)));
    }
    kernel void fetch(read_only image2d_t in, global float4 *out) { *out = read_imagef(in, 0) * 255; }`;
  const program = await load(source, ["--image-format=rgba8unorm"]);
  const input = program.device.createTexture({ size: [2, 1], format: "r32float", usage: 0x6 });
  const output = program.device.createTexture({ size: [1, 1], format: "rgba8unorm", usage: 0xc });
  program.device.queue.writeTexture({ texture: input }, Float32Array.of(0, 0.4), {}, [2, 1]);
  const linearWithBorder = 0x24;
  await program.run("blend", { size: [1] }, input, linearWithBorder, output);
  const texel = new Float32Array(4);
  await program.run("fetch", { size: [1] }, output, texel);
  assert.deepEqual([...texel].map(Math.round), [51, 0, 0, 255]);
});

test("what a kernel prints, and its failure, reach the caller", async () => {
  const program = await load(`kernel void k(int n, float x) {
    if (get_global_id(0) == n) __builtin_trap();
    if (get_global_id(0) == 0) printf("%d%% %s %f %v2hd", -n, "of", x, (short2)(n, -1));
  }`);
  const printed = await program.run("k", { size: [4] }, 9, 0.5);
  assert.deepEqual(printed, [{ format: "%d%% %s %f %v2hd", values: [-9, "of", 0.5, [9, -1]] }]);
  await assert.rejects(program.run("k", { size: [4] }, 3, 0), { name: "KernelFailure", workItem: [3, 0, 0] });
});

test("several inputs are linked for SPIR-V", async () => {
  const library = "define i32 @answer() { ret i32 42 }";
  const kernel = opencl("int answer(void); kernel void ask(global int *out) { *out = answer(); }");
  const { spirv, reflection } = await compile({ kernel, library }, "opencl");
  assert.equal(reflection, undefined);
  assert.match(await disassemble(spirv), /OpConstant %uint 42/);
  assert.match((await signatures(spirv)).join(), /^ask\(/);
  assert.equal((await compile({ kernel, library }, "vulkan1.1")).reflection.kernels[0].name, "ask");
});

test("a refusal has its place", async () => {
  const error = await compile({ "bad.ll": "\ndefine void @f() { ret i32 0 }" }, "webgpu").catch((thrown) => thrown);
  assert.ok(error instanceof CompileError);
  assert.deepEqual([error.input, error.line, error.column], ["bad.ll", 2, 20]);
  await assert.rejects(compile("", "webgpu", ["--no-such"]), /--no-such/);
});
