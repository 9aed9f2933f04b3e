// CUDA C++ from a page, through the compiler that CUDACXX names.
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename } from "node:path";
import { after, test } from "node:test";
import { Server, onH100 } from "./server.js";

// As on many machines, what the server finds is a script in a user's own folder.
const home = mkdtempSync(`${tmpdir()}/playground-`);
const compiler = process.env.CUDACXX ?? "nvcc";
const script = `${home}/bin/${basename(compiler)}`;
for (const name of ["bin", "include", "tmp"]) mkdirSync(`${home}/${name}`);
writeFileSync(script, `#!/bin/sh\nPATH='${process.env.PATH}' exec '${compiler}' "$@"\n`, { mode: 0o755 });
writeFileSync(`${home}/include/diary.h`, "#error dear diary\n");

const server = await Server.start([], { env: { ...process.env, CUDACXX: script, TMPDIR: `${home}/tmp` } });
after(async () => {
  await server.stop();
  assert.deepEqual(readdirSync(`${home}/tmp`), []);
  rmSync(home, { recursive: true });
});

const { whyNoCompiler } = await server.call("about");
const skip = /Landlock/.test(whyNoCompiler) && whyNoCompiler;

/** @param {string} cuda @returns {Promise<Compilation>} */
const compile = (cuda) => server.call("compile", { cuda, device: "h100" });

test("a kernel compiles, runs, and knows its source lines", { skip }, async () => {
  const { ptx, messages } = await compile("__global__ void k(int* out) {\n  out[threadIdx.x] = 7 * threadIdx.x;\n}");
  assert(ptx, messages);
  const setup = onH100({
    ptx,
    buffers: [{ name: "out", type: "u32", shape: "3" }],
    launches: [{ block: "3", args: "out" }],
  });
  assert.deepEqual((await server.call("analyse", setup)).buffers, { out: ["0", "7", "14"] });
  /** @type {Check} */
  const { origins } = await server.call("check", setup);
  const store = ptx.split("\n").findIndex((line) => /^\s*st\./.test(line)) + 1;
  assert.equal(origins?.find((origin) => origin.ptx === store)?.cuda, 2);
});

test("an include cannot read a user's file", { skip }, async () => {
  const { ptx, messages } = await compile(`#include "${home}/include/diary.h"\n`);
  assert.equal(ptx, null);
  assert.match(messages, /Permission denied/);
  assert.doesNotMatch(messages, /dear diary/);
});
