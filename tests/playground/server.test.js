// The server without a browser: whom it answers, what a page can make it do, and its limits.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { ENDLESS, Server, WARPEMU, onH100 } from "./server.js";

const folder = mkdtempSync(`${tmpdir()}/playground-`);
const server = await Server.start([], { cwd: folder });
after(async () => {
  await server.stop();
  rmSync(folder, { recursive: true });
});

const IDLE = ".entry idle(.param .u64 out) { ret; }";
const SPINNING = onH100({ ptx: ENDLESS, launches: [{}] });

/** @param {Row} buffer */
const withBuffer = (buffer) =>
  onH100({ ptx: IDLE, buffers: [{ name: "x", type: "u32", ...buffer }], launches: [{ args: "x" }] });

/** @param {Server} parent */
function workersOf({ child: { pid } }) {
  const childrenOf = (/** @type {string} */ task) => readFileSync(`/proc/${pid}/task/${task}/children`, "utf8");
  return readdirSync(`/proc/${pid}/task`).flatMap((task) => childrenOf(task).match(/\d+/g) ?? []);
}

test("it listens on the loopback address alone", () => {
  const port = server.port.toString(16).toUpperCase().padStart(4, "0");
  const tables = ["tcp", "tcp6"].map((name) => `/proc/net/${name}`).filter(existsSync);
  const sockets = tables.flatMap((table) => readFileSync(table, "utf8").split("\n"));
  const listeners = sockets.flatMap((line) => new RegExp(`(\\w+):${port} \\S+ 0A `).exec(line)?.[1] ?? []);
  assert.deepEqual(listeners, ["0100007F"]);
  assert.equal(server.url, `http://127.0.0.1:${server.port}/`);
});

test("a port that is taken, or is none, is refused by name", () => {
  for (const [port, message] of [
    [`${server.port}`, /cannot listen on port \d+: Address already in use/],
    ["70000", /'70000' is not a number from 0 to 65535/],
  ]) {
    const { status, stderr } = spawnSync(WARPEMU, ["playground", "--no-browser", `--port=${port}`], {
      encoding: "utf8",
    });
    assert.equal(status, 2);
    assert.match(stderr, /** @type {RegExp} */ (message));
  }
});

test("it answers only under the names of loopback", async () => {
  const statusFor = async (/** @type {string} */ host) => (await server.send("/", { headers: { host } })).status;
  for (const host of [`127.0.0.1:${server.port}`, "localhost:9000"]) assert.equal(await statusFor(host), 200);
  for (const host of ["other.test", "127.0.0.1.other.test", "localhost:1@other.test"]) {
    assert.equal(await statusFor(host), 403, host);
  }
});

test("it answers only its own page, except that a link may be followed", async () => {
  /** @param {Record<string, string>} headers */
  const statusFor = async (headers) => (await server.post("/api/about/test", "{}", headers)).status;
  assert.equal(await statusFor({ origin: server.url.slice(0, -1), "sec-fetch-site": "same-origin" }), 200);
  for (const origin of ["http://other.test", `http://127.0.0.1:${server.port + 1}`, "null"]) {
    assert.equal(await statusFor({ origin }), 403, origin);
  }
  assert.equal(await statusFor({ "sec-fetch-site": "same-site" }), 403);
  assert.equal(await statusFor({ "content-type": "text/plain" }), 415);

  /** @param {string} use */
  const fromElsewhere = (use) =>
    server.send("/", { headers: { "sec-fetch-site": "cross-site", "sec-fetch-dest": use } });
  assert.equal((await fromElsewhere("iframe")).status, 403);
  const page = await fromElsewhere("document");
  assert.equal(page.status, 200);
  assert.match(String(page.headers["content-security-policy"]), /default-src 'none'; script-src 'self'/);
});

test("a page reads no file, through a path, a buffer or a device", async () => {
  const file = `${folder}/values.csv`;
  writeFileSync(file, "271828\n");
  for (const path of [file, "/values.csv", `/../..${file}`]) assert.equal((await server.send(path)).status, 404);
  for (const fill of [file, "values.csv", `csv:${file}`, `1,${file}`]) {
    const { error } = await server.call("analyse", withBuffer({ shape: "1", fill }));
    assert.match(error, /the playground reads no files/);
  }
  assert.match((await server.call("analyse", { ...withBuffer({}), device: file })).error, /unknown device/);
  assert.deepEqual((await server.call("analyse", withBuffer({ shape: "1", fill: "7" }))).buffers, { x: ["7"] });
});

test("a bad request gets its reason", async () => {
  assert.match((await server.post("/api/check/test", "[1,")).body, /not a JSON object/);
  assert.match((await server.call("check", { ptx: 5, device: "h100" })).error, /'ptx' has the wrong type/);
  assert.match((await server.call("open", withBuffer({ shape: "many" }))).error, /buffer 'x': .*'many' is not a size/);
  assert.equal((await server.call("move", { how: "step" }, "unopened")).kind, "gone");
  assert.equal((await server.post("/api/erase/test", "{}")).status, 404);
  assert.equal((await server.post("/api/check/test", " ".repeat(5 << 20))).status, 413);
});

test("a run's memory is limited", async () => {
  assert.match((await server.call("open", withBuffer({ shape: "100000000" }))).error, /256 MiB in all/);
  const touchesEachPage = `.global .b8 huge[2147483648];
    .entry touch() {
      .reg .u32 i, block; .reg .u64 address;
      mov.u32 i, %tid.x; mov.u32 block, %ctaid.x; mad.lo.u32 i, block, 1024, i;
      mov.u64 address, huge; mad.wide.u32 address, i, 4096, address; st.global.u32 [address], i;
    }`;
  const setup = onH100({ ptx: touchesEachPage, launches: [{ grid: "512", block: "1024" }] });
  assert.match((await server.call("analyse", setup)).error, /more than the playground's 1024 MiB/);
});

test("a run's time is limited, and a paused run goes on", async () => {
  const hasty = await Server.start(["--timeout", "0.2"]);
  assert.match((await hasty.call("analyse", SPINNING)).error, /stopped at the limit of 0.2 seconds/);
  assert.deepEqual(await hasty.call("open", SPINNING), {});
  const paused = await hasty.call("move", { how: "resume" });
  assert.equal(paused.reason, "interrupted");
  assert.equal((await hasty.call("move", { how: "step" })).now, paused.now + 1);
  await hasty.stop();
});

test("workers are few, and none outlives the server", async () => {
  const doomed = await Server.start();
  for (let page = 0; page < 10; ++page) await doomed.call("open", SPINNING, `page-${page}`);
  const workers = workersOf(doomed);
  assert.equal(workers.length, 8);
  const running = assert.rejects(doomed.call("move", { how: "resume" }, "page-9"));
  await sleep(50);
  doomed.child.kill("SIGKILL");
  await Promise.all([running, once(doomed.child, "exit")]);
  const lives = (/** @type {string} */ pid) =>
    spawnSync("grep", ["-q", "^State:.[^Z]", `/proc/${pid}/status`]).status === 0;
  for (let tries = 0; tries < 200 && workers.some(lives); ++tries) await sleep(25);
  assert.deepEqual(workers.filter(lives), []);
});

test("each sample opens, and all that have a launch file are there", async () => {
  const { samples } = JSON.parse((await server.send("/library.json")).body);
  const root = new URL("../../samples/", import.meta.url);
  const folders = readdirSync(root).filter((name) => existsSync(new URL(`${name}/launch.toml`, root)));
  const names = samples.map((/** @type {{name: string}} */ { name }) => name);
  assert.deepEqual(
    folders.filter((name) => !names.includes(name)),
    [],
  );
  for (const { name, state } of samples) {
    assert.deepEqual(await server.call("open", onH100(state)), {}, name);
    const view = await server.call("move", { how: "step", panel: "instruction" });
    assert.equal(view.warp?.current, 1, name);
    assert.equal(view.fault !== null, name === "out_of_bounds", name);
  }
});
