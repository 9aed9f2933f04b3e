// The tabs under the picture.
import { button, byId, html, memo, nothing, show } from "../dom.js";
import { breakpointsPanel } from "./breakpoints.js";
import { findingsPanel } from "./findings.js";
import { instructionPanel } from "./instruction.js";
import { launchesPanel } from "./launches.js";
import { memoryPanel } from "./memory.js";
import { profilePanel } from "./profile.js";
import { registersPanel } from "./registers.js";
import { warpsPanel } from "./warps.js";

/** @import { Child } from "../dom.js" */
/** @import { Workbench } from "../workbench.js" */

const [lastTabs, lastOutput] = [memo(), memo()];

/** @param {Workbench} _ @param {View} view */
function outputPanel(_, { output, outputBytes }) {
  if (!output) return nothing("Nothing has been printed so far.");
  const isCut = new TextEncoder().encode(output).length < outputBytes;
  return lastOutput(output, () => html("pre", { class: "output" }, isCut && "…", output));
}

/** @type {Record<string, (bench: Workbench, view: View) => Child>} */
const PANELS = {
  Instruction: instructionPanel,
  Registers: registersPanel,
  Warps: warpsPanel,
  Memory: memoryPanel,
  Launches: launchesPanel,
  Findings: findingsPanel,
  Profile: profilePanel,
  Breakpoints: breakpointsPanel,
  Output: outputPanel,
};

/** @param {Workbench} bench */
export function attachPanels(bench) {
  const names = Object.keys(PANELS);
  const chosen = () => names.find((name) => name.toLowerCase() === bench.state.panel) ?? names[0];
  const choose = (/** @type {string} */ name) => bench.adjust({ panel: name.toLowerCase() });

  bench.on(["opened", "edited", "adjusted", "moved", "analysed"], () => {
    const { view, analysis, state } = bench;
    /** @type {Record<string, number | string | undefined>} */
    const counts = {
      Findings: (analysis?.findings.length ?? 0) + Number(Boolean(view?.fault)),
      Breakpoints: state.breakpoints.length + state.watches.length,
      Output: view?.outputBytes ? "•" : 0,
    };
    const makeTabs = () =>
      names.map((name) => {
        const isChosen = name === chosen();
        const tab = button(name, () => choose(name), {
          role: "tab",
          "aria-selected": isChosen,
          tabindex: isChosen ? 0 : -1,
        });
        if (counts[name])
          tab.append(html("span", { class: name === "Findings" ? "badge error" : "badge" }, counts[name]));
        return tab;
      });
    show(byId("tabs"), lastTabs([chosen(), counts], makeTabs));
  });

  let shown = "";
  bench.on(["opened", "moved", "analysed"], () => {
    const panel = byId("panel");
    if (shown !== chosen()) panel.scrollTo(0, 0);
    shown = panel.ariaLabel = chosen();
    show(panel, bench.view && PANELS[shown](bench, bench.view));
  });
  bench.on(["adjusted"], () => {
    if (shown === "Breakpoints" && bench.view) show(byId("panel"), breakpointsPanel(bench));
  });

  byId("tabs").addEventListener("keydown", ({ key }) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (!step) return;
    choose(names[(names.indexOf(chosen()) + step + names.length) % names.length]);
    /** @type {HTMLElement} */ (byId("tabs").querySelector("[aria-selected=true]")).focus();
  });
}
