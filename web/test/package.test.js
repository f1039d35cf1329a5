import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

const WEB = fileURLToPath(new URL("..", import.meta.url));

const USER = `import { compile } from "llspv";
import { Program } from "llspv/host";
declare const process: { argv: string[] };
const module = await compile(process.argv[2] ?? "", "webgpu");
const kernel: string | undefined = module.reflection.kernels[0]?.name;
console.log(kernel, module.wgsl.includes("fn saxpy("), typeof Program.create);`;

test("the packed package compiles the example outside the checkout, and has types", (context) => {
  const folder = mkdtempSync(join(tmpdir(), "llspv-"));
  context.after(() => rmSync(folder, { recursive: true }));
  const run = (program, ...args) => execFileSync(program, args, { cwd: folder, encoding: "utf8" }).trim();
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  writeFileSync(join(folder, "user.ts"), USER);
  run("npm", "install", "--no-audit", "--prefer-offline", `./${run("npm", "pack", "--silent", WEB)}`);
  run(join(WEB, "node_modules/.bin/tsc"), "--strict", "--skipLibCheck", "--module", "nodenext", "user.ts");
  assert.equal(run("node", "user.js", run("cat", join(WEB, "../examples/saxpy.ll"))), "saxpy true function");
});
