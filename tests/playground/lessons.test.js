// Each lesson fails as it is given, and passes once it is solved.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Tab, startBrowser } from "./browser.js";
import { Server } from "./server.js";
import { SOLUTIONS } from "./solutions.js";

const [server, browser] = await Promise.all([Server.start(), startBrowser()]);
const tab = await Tab.open(browser, server.url);
after(() => tab.close().finally(() => Promise.all([browser.close(), server.stop()])));

async function check() {
  await tab.click("Check");
  await tab.page.locator("#verdict", { hasText: /Passed|Not yet/ }).waitFor();
  return tab.text("#verdict");
}

test("a kernel that faults, or does not load, fails with the reason", async () => {
  await tab.replace(/mov.u32 i, thread;/, "mad.lo.u32 i, block, size, thread;");
  assert.match(await check(), /^Not yet: .*out-of-bounds store/);
  await tab.replace(/mad.lo.u32 i, block, size, thread;/, "mov.u32 i, thraed;");
  assert.match(await check(), /^Not yet: .*thraed/);
  await tab.click("Reset");
  await tab.click("Discard my changes");
});

for (const [id, solve] of Object.entries(SOLUTIONS)) {
  test(id, async () => {
    assert.equal(await tab.page.getByLabel("Open", { exact: true }).inputValue(), `lesson/${id}`);
    assert.equal(await check(), "Not yet.");
    await solve(tab);
    assert.equal(await check(), "Passed.");
    if (id !== "streams") await tab.click(/^Next: /);
  });
}

test("the menu has ten lessons, all passed", async () => {
  const lessons = await tab.page.locator("optgroup[label=Lessons] option").allTextContents();
  assert.deepEqual(
    lessons.map((title) => title.at(-1)),
    Array(10).fill("✓"),
  );
});
