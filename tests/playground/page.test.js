// The page in Chromium, as a user drives it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { Tab, fragmentOf, startBrowser } from "./browser.js";
import { ENDLESS, Server } from "./server.js";

const [server, browser] = await Promise.all([Server.start(), startBrowser()]);
const { whyNoCompiler } = await server.call("about");
// CI installs a compiler, but cannot choose its kernel.
const lacksCompiler = (process.env.CI ? /Landlock/ : /./).test(whyNoCompiler) && whyNoCompiler;
const tab = await Tab.open(browser, server.url);
const { page } = tab;
after(() => tab.close().finally(() => Promise.all([browser.close(), server.stop()])));

/** @param {string} ptx @param {object} more */
const openKernel = (ptx, more = {}) => tab.follow(fragmentOf({ ptx, launches: [{ block: "32" }], ...more }));

/** @param {number} count */
const elements = async (count) => (await page.locator(".elements td").allInnerTexts()).slice(0, count);

/** @param {string} name */
const registerRow = (name) => page.locator(".registers tr", { has: page.locator(`th:text-is("${name}")`) });

test("an edit shows its error, and then runs", async () => {
  await tab.choose("own/ptx");
  await tab.replace(/(?=ld.param)/, "mull.lo.u32 i, i, 1;\n");
  assert.match(await tab.text("#ptx .note.error"), /mull.*mul/);
  await tab.replace(/mull.lo.u32 i, i, 1;/, "");
  await tab.replace(/(?=st.global)/, "mul.lo.u32 i, i, 3;\n");
  assert.equal(await page.locator("#ptx .note").count(), 0);
  await tab.click("Memory", "tab");
  await tab.click("Run");
  assert.deepEqual(await elements(4), ["0", "3", "6", "9"]);
});

test("the form changes the launch, and names a mistake", async () => {
  await tab.fill("Block of launch 1", "2");
  assert.deepEqual(await elements(4), ["0", "3", "0", "0"]);
  await tab.fill("Arguments of launch 1", "owt");
  assert.match(await tab.text("#status"), /owt.*did you mean 'out'/);
  await tab.fill("Arguments of launch 1", "out");
});

test("work survives a reload", async () => {
  await page.reload();
  await tab.settle();
  assert.match(await tab.source(), /mul.lo.u32 i, i, 3;/);
  assert.deepEqual(await elements(4), ["0", "3", "0", "0"]);
});

test("a tab takes over what was edited in another", async () => {
  const other = await Tab.openIn(page.context(), server.url);
  await other.replace(/i, i, 3/, "i, i, 4");
  await other.close();
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await tab.settle();
  assert.deepEqual(await elements(2), ["0", "4"]);
});

test("the editor completes and explains", async () => {
  await page.locator("#ptx .CodeMirror").click();
  await page.keyboard.press("Control+End");
  await page.keyboard.type("shfl.bf");
  assert.deepEqual(await page.locator(".CodeMirror-hint").allInnerTexts(), ["bfly"]);
  await tab.press("Enter");
  assert.match(await tab.source(), /shfl\.bfly$/);
  await page.locator("#ptx .cm-keyword", { hasText: "mad" }).hover();
  assert.match(await tab.text(".tip:visible"), /^mad\n/);
});

test("steps go both ways, and show the lanes, the groups and the registers", async () => {
  // The input is 5, 8, 11, ..., so the odd lanes have even values.
  await tab.choose("lesson/divergence");
  await tab.clickRow("shr.u32");
  assert.equal(await tab.next(), "Line 14, shr.u32 x, x, 1, 16 lanes");
  assert.equal(await page.locator("#groups .row").count(), 2);
  const oddLanes = async () => (await registerRow("x").locator("td:nth-of-type(even)").allInnerTexts()).slice(0, 3);
  assert.deepEqual(await oddLanes(), ["8", "14", "20"]);
  await tab.click("Step");
  assert.deepEqual(await oddLanes(), ["4", "7", "10"]);
  assert.equal(await registerRow("x").locator(".changed").count(), 16);
  await tab.click("Step back");
  assert.deepEqual(await oddLanes(), ["8", "14", "20"]);

  await page.locator("#rows").focus();
  await tab.press("Home");
  await tab.press("ArrowDown");
  assert.equal(await tab.next(), "Line 8, ld.param.u64 address, [in_param], lanes 0–31");
  assert.equal(await page.locator("#groups .row").count(), 0);
});

test("a breakpoint stops a run either way, on its condition", async () => {
  await tab.choose("lesson/coalescing");
  await page.locator("#ptx .CodeMirror-linenumber", { hasText: /^18$/ }).click();
  // One on the closing brace is never reached, and is in nobody's way.
  await page.locator("#ptx .CodeMirror-line", { hasText: /^}$/ }).click();
  await page.keyboard.press("F9");
  await tab.click("Breakpoints", "tab");
  await tab.fill("Condition at line 18", "k == 2 || k == 5");
  await tab.click("Registers", "tab");
  const round = () => registerRow("k").locator("td").innerText();
  for (const [move, k] of [
    ["Run", "2"],
    ["Run", "5"],
    ["Run backwards", "2"],
  ]) {
    await tab.click(move);
    assert.equal(await tab.text("#status"), "At a breakpoint, before line 18.");
    assert.equal(await round(), k);
  }
});

test("an element says who wrote it, and can be watched", async () => {
  await tab.choose("sample/saxpy");
  await tab.click("Run");
  await page.locator(".elements").hover();
  await page.mouse.wheel(0, 21 * 34);
  await page.locator(".elements td:text-is('751')").click();
  await tab.settle();
  assert.match(await tab.text("#panel > p"), /y\[300\] was last written by line \d+: block 1, warp 1, lane 12\./);
  await tab.click("Watch");
  await tab.click("Run backwards");
  assert.match(await tab.next(), /st\.global/);
  assert.equal(await tab.text(".elements [aria-selected=true]"), "1");
  assert.match(await tab.text("#status"), /^At a write to a watched element, by line \d+\.$/);
});

test("accesses, shuffles and barriers are drawn, and counters and findings stand on their lines", async () => {
  await tab.choose("lesson/coalescing");
  await tab.click("Instruction", "tab");
  await tab.clickRow("ld.global");
  assert.match(await tab.text("#panel strong"), /^32 sectors, 13% used/);
  await tab.choose("lesson/banks");
  assert.match(await tab.text("#panel strong"), /^32 passes: a bank conflict/);
  assert.equal(await tab.text("#ptx .CodeMirror-line:has-text('ld.shared') .badge"), "32 passes");
  await tab.clickRow("bar.sync");
  await tab.click("Step");
  await tab.click("Warps", "tab");
  assert.equal(await page.locator("#panel .chip").count(), 32);
  await tab.choose("lesson/shuffles");
  assert.match(String(await page.locator(".diagram").getAttribute("aria-label")), /lane 15 from 31, lane 16 from 16/);
  await tab.choose("lesson/atomics");
  assert.match(await tab.text("#ptx .note.error"), /race/);
});

test("a child launch can be followed, and left", async () => {
  await tab.choose("lesson/nesting");
  assert.equal(await page.locator("#panel .node").count(), 5);
  await tab.click("↓ Child");
  assert.equal(await tab.text("#whose strong"), "fill_row");
  await tab.click("↑ Parent");
  assert.match(await tab.next(), /launch fill_row/);
});

test("the device decides what loads", async () => {
  await tab.choose("sample/async_pipeline");
  await page.getByLabel("Device").selectOption("k20");
  await tab.settle();
  assert.match(await tab.text("#status"), /cp\.async.*sm_80/);
});

test("an endless loop can be stopped, and stepped back from", async () => {
  await openKernel(ENDLESS);
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await page.locator("#status", { hasText: "Running" }).waitFor();
  await tab.click("Stop");
  assert.match(await tab.text("#status"), /^Paused .* The run has not ended/);
  const moment = async () => Number(await page.locator("#time").inputValue());
  const stopped = await moment();
  await tab.click("Step back");
  assert.equal(await moment(), stopped - 1);
});

test("kernel text and output stay text", async () => {
  const markup = "<img id=made src=x>";
  const ptx = `// ${markup}
    .extern .func (.param .b32 count) vprintf(.param .b64 format, .param .b64 values);
    .global .b8 text[] = {${[...Buffer.from(markup), 255, 0]}};
    .entry greet() { .reg .u64 at; .reg .b32 count; cvta.global.u64 at, text; call (count), vprintf, (at, 0); }`;
  await openKernel(ptx, { launches: [{ stream: markup }], panel: "output" });
  await tab.click("Run");
  assert.equal(await tab.text("#panel"), `${markup}\ufffd`);
  await tab.click("Launches", "tab");
  assert.equal(await tab.text("#panel .node"), markup);
  await page.locator("#form-summary").click();
  await tab.fill("Kernel of launch 1", markup);
  assert.match(await tab.text("#status"), /<img id=made/);
  assert.equal(await page.locator("#made").count(), 0);
});

test("a shared link brings the whole state to another browser", async () => {
  await tab.choose("lesson/divergence");
  await tab.replace(/x, x, 7/, "x, x, 9 /* größer */");
  await page.getByLabel("Device").selectOption("t4");
  await tab.settle();
  await tab.clickRow("add.u32 x, x, 9");
  await tab.click("Share");
  const other = await Tab.open(browser, await page.getByLabel("Link", { exact: true }).inputValue());
  await tab.click("Close");
  assert.equal(await other.source(), await tab.source());
  assert.equal(await other.page.getByLabel("Device").inputValue(), "t4");
  assert.match(await other.next(), /add.u32 x, x, 9/);
  await other.close();
});

test("a link of version 1 still opens", async () => {
  await tab.follow(readFileSync(new URL("version-1.link", import.meta.url), "utf8").trim());
  assert.equal(await page.getByLabel("Device").inputValue(), "a100");
  assert.match(await tab.next(), /^Line 10, st.global/);
  assert.equal(await page.getByLabel("Warp", { exact: true }).inputValue(), "1");
  assert.equal(await page.locator("#ptx .breakpoint").count(), 1);
  await tab.click("Step");
  assert.deepEqual((await elements(34)).slice(31), ["31", "32", "33"]);
});

test("a link that cannot be opened says why, and costs no work", async () => {
  const source = await tab.source();
  for (const [fragment, complaint] of Object.entries({
    [fragmentOf({ ptx: ENDLESS }).slice(0, -9)]: /damaged/,
    [fragmentOf({ ptx: " ".repeat(5 << 20) })]: /more than the playground's 4 MiB/,
    "#v2.AAAA": /needs a newer warpemu/,
  })) {
    await tab.follow(fragment);
    assert.match(await tab.text("#status"), complaint);
    assert.equal(await tab.source(), source);
  }
});

test("CUDA C++ shows its breakpoints and errors on its own lines", { skip: lacksCompiler }, async () => {
  await tab.choose("own/cuda");
  await page.locator("#cuda .CodeMirror-linenumber", { hasText: /^7$/ }).click();
  await tab.click("Run");
  assert.equal(await tab.text("#status"), "At a breakpoint, before line 7.");
  assert.match(await tab.text("#cuda .is-next"), /out\[threadIdx.x\] = steps/);
  await tab.replace(/unsigned steps = 0;/, "unsigned steps = out[threadIdx.x] * out[3];\n  out[0] = 1;", "#cuda");
  assert.equal(await tab.text("#cuda .CodeMirror-gutter-wrapper:has(.breakpoint) .CodeMirror-linenumber"), "8");
  await tab.replace(/= steps;/, "= stops;", "#cuda");
  assert.match(await tab.text("#cuda .note.error"), /stops/);
  assert.equal(await tab.text("#status"), "The CUDA C++ does not compile.");
});
