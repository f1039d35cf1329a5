import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import sirv from "sirv";

const server = createServer(sirv(fileURLToPath(new URL("../dist", import.meta.url)))).listen(0, "127.0.0.1");
await once(server, "listening");
const args = ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader", "--disable-background-networking"];
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args });
after(() => Promise.all([browser.close(), server.close()]));

async function open() {
  const page = await browser.newPage({ viewport: { width: 1440, height: 760 } });
  page.setDefaultTimeout(120_000);
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  await shown(page, "#status", "bytes of WGSL");
  return page;
}

function shown(page, selector, text) {
  return page.locator(selector, { hasText: text }).waitFor();
}

test("the first example draws its picture on WebGPU", async () => {
  const page = await open();
  await page.click("#run");
  await shown(page, "#status", /drawn|Error/);
  assert.equal(await page.textContent("#status"), "512 x 384 pixels, drawn on WebGPU");
  const pixels = await page.$eval("#picture", (canvas) => [
    ...new Uint32Array(canvas.getContext("2d").getImageData(0, 0, 512, 384).data.buffer),
  ]);
  assert.ok(new Set(pixels).size > 300);
  // A Julia set is the same when it is turned around its centre.
  const turned = (at) => (384 - Math.floor(at / 512)) * 512 + 512 - (at % 512);
  assert.ok(pixels.every((pixel, at) => at < 512 || at % 512 === 0 || pixel === pixels[turned(at)]));
  if (process.env.LLSPV_BLESS) await page.screenshot({ path: "../docs/guide/playground.png" });
});

test("each example compiles for each kind of target", async () => {
  const page = await open();
  for (const [example, kernel] of Object.entries({ saxpy: "saxpy", reverse: "reverse", julia: "draw" })) {
    await page.selectOption("#example", example);
    for (const [target, module, described] of [
      ["opencl", "OpEntryPoint Kernel", `${kernel}(`],
      ["vulkan1.3", "OpEntryPoint GLCompute", `"name": "${kernel}"`],
      ["webgpu", `fn ${kernel}(`, `"name": "${kernel}"`],
    ]) {
      await page.selectOption("#target", target);
      await shown(page, "#module", module);
      await shown(page, "#interface", described);
    }
    assert.equal(await page.isEnabled("#run"), kernel === "draw");
  }
});

test("an error is shown at its line, and stays text", async () => {
  const page = await open();
  await page.fill("#source", 'define void @f() {\n  %x = add i32 1, 2\n  call void @"<img src=x>"()\n  ret void\n}');
  await shown(page, "#status.error", "<img src=x>");
  assert.equal(await page.textContent("#gutter mark"), "3\n");
  assert.equal(await page.locator("img").count(), 0);
  assert.equal(await page.isEnabled("#run"), false);
});
