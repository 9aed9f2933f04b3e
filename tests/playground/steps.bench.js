// How long a step takes to show, from the click to the end of the next frame, early and late in a run.
import { Tab, fragmentOf, startBrowser } from "./browser.js";
import { Server } from "./server.js";

const LIMIT_MS = 50;
const STEPS = 30;
const [EARLY, LATE] = [1000, 1_000_000];

const ptx = `.entry walk(.param .u64 out_param) {
    .reg .u32 x, bit, i; .reg .u64 address; .reg .pred odd;
    mov.u32 x, %tid.x; ld.param.u64 address, [out_param]; mad.wide.u32 address, x, 4, address;
AGAIN:
    mad.lo.u32 x, x, 1664525, 1013904223;
    and.b32 bit, x, 65536;
    setp.ne.u32 odd, bit, 0;
    @odd bra AGAIN;
    st.global.u32 [address], x;
    bar.warp.sync -1;
    bra AGAIN;
}`;

/** In the page. The times are sorted. @param {{name: string, count: number}} steps */
async function timeClicks({ name, count }) {
  const control = /** @type {HTMLElement} */ (document.querySelector(`[aria-label="${name}"]`));
  const clock = /** @type {HTMLElement} */ (document.getElementById("clock"));
  const times = [];
  for (let step = 0; step < count; ++step) {
    const moved = new Promise((resolve) => new MutationObserver(resolve).observe(clock, { childList: true }));
    const start = performance.now();
    control.click();
    await moved;
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    times.push(performance.now() - start);
    await new Promise((resolve) => setTimeout(resolve, 40));
  }
  return times.sort((a, b) => a - b);
}

const [server, browser] = await Promise.all([Server.start(), startBrowser()]);
const tab = await Tab.open(browser, server.url);
const start = { ptx, buffers: [{ name: "out", shape: "256" }], launches: [{ block: "256", args: "out" }] };
const rows = [];
for (const panel of ["instruction", "registers", "memory"]) {
  /** @type {Record<string, number[][]>} */
  const times = { Step: [], "Step back": [] };
  for (const moment of [EARLY, LATE]) {
    await tab.follow(fragmentOf({ ...start, panel, moment }));
    for (const name in times) times[name].push(await tab.page.evaluate(timeClicks, { name, count: STEPS }));
  }
  for (const [move, [early, late]] of Object.entries(times)) {
    const [before, after] = [early[STEPS / 2], late[STEPS / 2]];
    const [medians, worst] = [[before, after].map(Math.round), Math.round(late[STEPS - 1])];
    rows.push({
      panel,
      move,
      "early, ms": medians[0],
      "late, ms": medians[1],
      ratio: +(after / before).toFixed(2),
      worst,
    });
    if (after > LIMIT_MS) process.exitCode = 1;
  }
}
console.log(`The playground's steps: medians at instructions ${EARLY} and ${LATE}; the limit is ${LIMIT_MS} ms`);
console.table(rows);
await tab.close().finally(() => Promise.all([browser.close(), server.stop()]));
