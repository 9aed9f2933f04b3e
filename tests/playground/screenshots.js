// Writes a picture of every view, at a laptop's size: `node screenshots.js FOLDER light|dark [NAME...]`.
import { Tab, startBrowser } from "./browser.js";
import { Server } from "./server.js";
import { SOLUTIONS } from "./solutions.js";

/** Each starts from what the menu's key opens. @type {Record<string, [string, ((tab: Tab) => Promise<unknown>)?]>} */
const SCENES = {
  threads: ["lesson/threads"],
  divergence: ["lesson/divergence"],
  sectors: ["lesson/coalescing"],
  barrier: [
    "lesson/barriers",
    async (tab) => {
      await SOLUTIONS.barriers(tab);
      await tab.page.locator("#time").fill("21");
      await tab.settle();
    },
  ],
  banks: ["lesson/banks"],
  shuffle: ["lesson/shuffles"],
  findings: ["lesson/atomics"],
  occupancy: ["lesson/occupancy"],
  tree: ["lesson/nesting"],
  streams: ["lesson/streams"],
  table: ["sample/matrix_product", (tab) => tab.click("Run")],
  image: ["sample/mandelbrot", (tab) => tab.click("Run")],
  fault: ["sample/out_of_bounds", (tab) => tab.click("Run").then(() => tab.click("Findings", "tab"))],
  recursion: ["sample/quicksort", (tab) => tab.click("Run").then(() => tab.click("Launches", "tab"))],
  cuda: ["own/cuda", (tab) => tab.click("Overview")],
  queues: [
    "sample/hyper_q",
    async (tab) => {
      await tab.page.getByLabel("Device").selectOption("m2090");
      await tab.click("Run");
      await tab.click("Launches", "tab");
      await tab.click("On the m2090");
    },
  ],
  advice: ["sample/bank_conflicts", (tab) => tab.click("Run").then(() => tab.click("Profile", "tab"))],
  keys: ["sample/hello", (tab) => tab.click("Run").then(() => tab.click("Keys"))],
  editor: [
    "own/ptx",
    async (tab) => {
      await tab.replace(/mov.u32/, "move.u32");
      await tab.page.locator("#ptx .cm-keyword", { hasText: "mad" }).hover();
      await tab.page.locator(".tip:visible").waitFor();
    },
  ],
};

const [folder, theme, ...names] = process.argv.slice(2);
const [server, browser] = await Promise.all([Server.start(), startBrowser()]);
const tab = await Tab.open(browser, server.url, { colorScheme: theme === "dark" ? "dark" : "light" });
for (const name of names.length > 0 ? names : Object.keys(SCENES)) {
  const [key, prepare] = SCENES[name];
  await tab.choose(key);
  await prepare?.(tab);
  await tab.page.screenshot({ path: `${folder}/${name}-${theme}.png` });
  await tab.press("Escape");
}
await tab.close().finally(() => Promise.all([browser.close(), server.stop()]));
