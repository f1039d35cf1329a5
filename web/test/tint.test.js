import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { gpu } from "./dawn.js";

const FOLDER = new URL("../../target/tmp/wgsl/", import.meta.url);

test("Tint accepts each module of the compiler's own tests", async () => {
  const adapter = await gpu.requestAdapter();
  const device = await adapter.requestDevice({ requiredFeatures: ["shader-f16", "subgroups"] });
  const names = readdirSync(FOLDER);
  assert.ok(names.length >= 30, "`cargo test --test webgpu` must run first");
  for (const name of names) {
    device.pushErrorScope("validation");
    device.createShaderModule({ code: readFileSync(new URL(name, FOLDER), "utf8") });
    assert.equal((await device.popErrorScope())?.message, undefined, name);
  }
});
