// A way to pass each lesson.

/** @import { Tab } from "./browser.js" */

/** @param {number} distance */
const fold = (distance) => `shfl.sync.down.b32 other, sum, ${distance}, 31, -1;\n    add.u32 sum, sum, other;\n    `;

/** @param {number} k */
const addPair = (k) =>
  `ld.global.v2.u64 {a0, b0}, [pair+${1024 * k}];\n add.u64 sum, sum, a0;\n add.u64 sum, sum, b0;\n`;

/** @type {Record<string, (tab: Tab) => Promise<void>>} */
export const SOLUTIONS = {
  threads: (tab) =>
    tab.replace(/mov.u32 i, thread;/, "mad.lo.u32 i, block, size, thread;\nsetp.ge.u32 beyond, i, n;\n@beyond ret;"),
  divergence: (tab) =>
    tab.replace(
      /@odd bra[^]*JOIN:/,
      "@!odd shr.u32 x, x, 1;\n@!odd add.u32 x, x, 7;\n@odd mad.lo.u32 x, x, 3, 1;\n@odd mul.lo.u32 x, x, x;",
    ),
  coalescing: (tab) => tab.replace(/i, thread, 8, k;.*/, "i, k, 32, thread;"),
  barriers: (tab) => tab.replace(/sub.u32/, "bar.sync 0;\n    sub.u32"),
  async banks(tab) {
    await tab.replace(/\[32\];/, "[33];");
    await tab.replace(/word, y, 32/, "word, y, 33");
    await tab.replace(/word, x, 32/, "word, x, 33");
  },
  shuffles: (tab) => tab.replace(/(?=setp.eq)/, [4, 2, 1].map(fold).join("")),
  atomics: (tab) => tab.replace(/ld.global.u32 count[^]*count;/, "red.global.add.u32 [address], 1;"),
  async occupancy(tab) {
    await tab.replace(/ld.global[^]*b7;/, [0, 1, 2, 3, 4, 5, 6, 7].map(addPair).join(""));
    await tab.page.locator("#form-summary").click();
    await tab.fill("Grid of launch 1", "1");
    await tab.fill("Block of launch 1", "64");
  },
  nesting: (tab) =>
    tab.replace(
      /launch fill_row, 1/,
      "add.u32 blocks, length, 63;\nshr.u32 blocks, blocks, 6;\nlaunch fill_row, blocks",
    ),
  async streams(tab) {
    await tab.fill("Stream of launch 2", "two");
    await tab.fill("Record of launch 2", "done");
    await tab.fill("Wait of launch 3", "done");
  },
};
