import type { SpirvTarget, WgslModule } from "../src/index.js";
import { CompileError, compile, disassemble, Program, requestDevice, signatures } from "../src/index.js";

/** The kernel that "Run" launches, with one buffer of RGBA pixels. */
const DRAW = "draw";
const TYPING_PAUSE_MS = 200;

function element<T extends HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

const example = element<HTMLSelectElement>("example");
const target = element<HTMLSelectElement>("target");
const flags = element<HTMLInputElement>("flags");
const source = element<HTMLTextAreaElement>("source");
const run = element<HTMLButtonElement>("run");
const picture = element<HTMLCanvasElement>("picture");
const gutter = element("gutter");
const status = element("status");

let drawable: WgslModule | undefined;
let typing: ReturnType<typeof setTimeout> | undefined;

function report(text: string, isError = false): void {
  status.textContent = text;
  status.classList.toggle("error", isError);
}

function numberLines(marked?: number): void {
  const numbers = source.value.split("\n").map((_, index) => `${index + 1}\n`);
  const mark = document.createElement("mark");
  mark.textContent = numbers[(marked ?? 0) - 1] ?? "";
  gutter.replaceChildren(numbers.slice(0, (marked ?? 1) - 1).join(""), mark, numbers.slice(marked ?? 0).join(""));
  gutter.scrollTop = source.scrollTop;
}

function show(module: string, described: string): void {
  element("module").textContent = module;
  element("interface").textContent = described;
}

async function update(): Promise<void> {
  const options = flags.value.split(/\s+/).filter(Boolean);
  drawable = undefined;
  picture.hidden = true;
  try {
    if (target.value === "webgpu") {
      const module = await compile(source.value, "webgpu", options);
      show(module.wgsl, JSON.stringify(module.reflection, null, 2));
      drawable = module.reflection.kernels.some(({ name }) => name === DRAW) ? module : undefined;
      report(`${module.wgsl.length} bytes of WGSL`);
    } else {
      const { spirv, reflection } = await compile(source.value, target.value as SpirvTarget, options);
      const described = reflection ? JSON.stringify(reflection, null, 2) : (await signatures(spirv)).join("\n");
      show(await disassemble(spirv), described);
      report(`${spirv.byteLength} bytes of SPIR-V`);
    }
    numberLines();
  } catch (error) {
    show("", "");
    report(error instanceof CompileError ? error.report : String(error), true);
    numberLines(error instanceof CompileError ? error.line : undefined);
  }
  run.disabled = !drawable;
}

async function draw(module: WgslModule): Promise<void> {
  const device = await requestDevice(module);
  try {
    const pixels = new ImageData(picture.width, picture.height);
    const program = await Program.create(device, module);
    await program.run(DRAW, { size: [pixels.width, pixels.height] }, pixels.data);
    picture.getContext("2d")?.putImageData(pixels, 0, 0);
    picture.hidden = false;
    report(`${pixels.width} x ${pixels.height} pixels, drawn on WebGPU`);
  } finally {
    device.destroy();
  }
}

async function loadExample(): Promise<void> {
  const response = await fetch(new URL(`examples/${example.value}.ll`, import.meta.url));
  source.value = await response.text();
  source.scrollTop = 0;
  await update();
}

function updateSoon(): void {
  clearTimeout(typing);
  typing = setTimeout(update, TYPING_PAUSE_MS);
}

example.addEventListener("change", loadExample);
target.addEventListener("change", update);
flags.addEventListener("input", updateSoon);
source.addEventListener("input", updateSoon);
source.addEventListener("scroll", () => gutter.scrollTo(0, source.scrollTop));
run.addEventListener("click", () => drawable && draw(drawable).catch((error) => report(String(error), true)));
await loadExample();
