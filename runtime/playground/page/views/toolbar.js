// Moving through the run: buttons, keys, the slider, and a line that says where that has led.
import { byId, html, prose, select, show, svg } from "../dom.js";
import { headline, number } from "../words.js";

/** @import { Workbench } from "../workbench.js" */

/** A move that is over sooner is not worth announcing. */
const PATIENCE_MS = 250;
const PLAY_MS = 450;
const TRIANGLE = "M4 3l8 5-8 5z";
const TWO_TRIANGLES = "M1 4l6 4-6 4zM8 4l6 4-6 4z";
const ARC = "M2 9a6 6 0 0 1 11-2l1.5-2v6H9l2.4-2.6A4 4 0 0 0 4 9zM6.5 11h3v3h-3z";
const TO_BAR = "M2 3l8 5-8 5zM11 3h2v10h-2z";

/** @type {{title: string, label?: string, icon: string, keys: string, move: Move}[]} */
export const MOVES = [
  { title: "Run backwards", icon: TWO_TRIANGLES, keys: "Shift+F8", move: { how: "resume", backwards: true } },
  {
    title: "Back to the call or the start",
    icon: TO_BAR,
    keys: "Alt+PageUp",
    move: { how: "finish", backwards: true },
  },
  { title: "Step back over calls", icon: ARC, keys: "Alt+Shift+ArrowUp", move: { how: "next", backwards: true } },
  { title: "Step back", label: "Back", icon: TRIANGLE, keys: "Alt+ArrowUp", move: { how: "step", backwards: true } },
  { title: "Step", label: "Step", icon: TRIANGLE, keys: "Alt+ArrowDown", move: { how: "step" } },
  { title: "Step over calls", icon: ARC, keys: "Alt+Shift+ArrowDown", move: { how: "next" } },
  { title: "Finish the call, or the warp, block or grid", icon: TO_BAR, keys: "Alt+PageDown", move: { how: "finish" } },
  { title: "Run forwards", icon: TWO_TRIANGLES, keys: "F8", move: { how: "resume" } },
];

const SCOPES = [
  ["warp", "this warp"],
  ["block", "this block"],
  ["grid", "this grid"],
  ["all", "everything"],
];

/** @param {string} path */
const icon = (path, isMirrored = false) =>
  svg("svg", { viewBox: "0 0 16 16", class: isMirrored ? "icon mirrored" : "icon" }, svg("path", { d: path }));

/** @param {Workbench} bench @returns {[kind: string, text: string]} */
function statusOf(bench) {
  const { problem, view, isFresh, isAtEnd, state } = bench;
  if (problem) return ["error", problem];
  if (!view || !isFresh) return ["", "Loading…"];
  if (view.complaint) return ["error", view.complaint];
  if (view.fault && isAtEnd) return ["error", `Fault: ${headline(view.fault.report)}`];
  if (isAtEnd) return ["", "The run has ended."];
  const line = view.warp?.groups.at(0)?.line;
  const name = (/** @type {number} */ ptx) => `line ${bench.sourceOf(ptx) || ptx}`;
  const place = line ? `before ${name(line)}` : "after this warp has exited";
  if (view.writer !== null) {
    return ["notice", `At a write to a watched element, by ${view.writer ? name(view.writer) : "a copy"}.`];
  }
  if (view.reason === "breakpoint") return ["notice", `At a breakpoint, ${place}.`];
  if (view.reason === "interrupted") return ["notice", `Paused ${place}. The run has not ended.`];
  if (view.reason === "end-of-scope") {
    const where = line ? "is at its start" : "has ended. Choose another, or step everything";
    return ["", `This ${state.scope} ${where}.`];
  }
  return ["", view.now === 0 ? "At the start." : `Paused ${place}.`];
}

/** @param {Workbench} bench */
function attachSlider(bench) {
  const slider = /** @type {HTMLInputElement} */ (byId("time"));
  let isFollowing = false;
  slider.addEventListener("input", async () => {
    if (isFollowing) return;
    isFollowing = true;
    for (let moment = -1; moment !== slider.valueAsNumber;) {
      moment = slider.valueAsNumber;
      await bench.move({ how: "go", moment });
    }
    isFollowing = false;
  });
  bench.on(["opened", "moved"], () => {
    const { now = 0, latest = 0, hasEnded = true } = bench.view ?? {};
    byId("clock").textContent = `${number(now)} of ${number(latest)}${hasEnded ? "" : "+"}`;
    if (!isFollowing) Object.assign(slider, { max: latest, value: now });
  });
}

/** In an editor, Escape has other uses while an edit is being checked. @param {Workbench} bench @param {Event} event */
const isRunning = ({ pending, isFresh }, { target }) =>
  pending > 0 && (isFresh || !(target instanceof HTMLTextAreaElement));

/** @param {Workbench} bench */
function attachKeys(bench) {
  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const { ctrlKey, metaKey, altKey, shiftKey, key } = event;
    const keys = `${ctrlKey || metaKey ? "Ctrl+" : ""}${altKey ? "Alt+" : ""}${shiftKey ? "Shift+" : ""}${key}`;
    if (keys === "Escape" && isRunning(bench, event)) bench.stop();
    const move = MOVES.find((one) => one.keys === keys)?.move;
    if (!move && keys !== "Ctrl+Enter") return;
    event.preventDefault();
    if (event.repeat && bench.pending > 0) return;
    if (move) bench.move(move);
    else bench.run();
  }
  addEventListener("keydown", onKey, true);
}

/** A button that steps by itself, for an audience. @param {Workbench} bench @param {HTMLElement} stop */
function makePlayer(bench, stop) {
  let timer = 0;
  const player = html("button", { title: "Step slowly, by itself", "aria-pressed": false }, "Play");
  const isPlaying = () => player.ariaPressed === "true";
  function pause() {
    clearTimeout(timer);
    player.ariaPressed = "false";
  }
  async function play() {
    player.ariaPressed = "true";
    await bench.move(bench.isAtEnd ? { how: "go", moment: 0 } : { how: "step" });
    clearTimeout(timer);
    if (bench.problem || bench.isAtEnd || bench.view?.reason !== "arrived") pause();
    if (isPlaying()) timer = window.setTimeout(play, PLAY_MS);
  }
  player.addEventListener("click", () => (isPlaying() ? pause() : play()));
  stop.addEventListener("click", pause);
  addEventListener("keydown", ({ key }) => key === "Escape" && pause());
  bench.on(["opened", "edited"], pause);
  return player;
}

/** @param {Workbench} bench */
export function attachToolbar(bench) {
  const run = html("button", { class: "main", title: "Ctrl+Enter", onclick: () => bench.run() }, icon(TRIANGLE), "Run");
  const stop = html("button", { title: "Escape", onclick: () => bench.stop() }, icon("M3 3h10v10H3z"), "Stop");
  const moves = MOVES.map(({ title, label, icon: path, keys, move }) => {
    const parts = [label, icon(path, move.backwards)];
    const attributes = { title: `${title} (${keys.replace("Arrow", "")})`, "aria-label": title };
    return html("button", { ...attributes, onclick: () => bench.move(move) }, move.backwards ? parts.reverse() : parts);
  });
  const player = makePlayer(bench, stop);
  bench.on(["opened"], () => {
    const scope = select("What steps", SCOPES, bench.state.scope, (chosen) => bench.adjust({ scope: chosen }));
    show(byId("toolbar"), run, player, stop, html("span", { class: "toggle" }, moves), html("label", {}, "of", scope));
  });

  let timer = 0;
  /** @param {[kind: string, text: string]} status */
  function say([kind, text]) {
    byId("status").className = kind;
    show(byId("status"), prose(text));
  }
  bench.on(["status", "edited"], () => {
    clearTimeout(timer);
    byId("machine").setAttribute("aria-busy", String(bench.isBusy));
    byId("views").classList.toggle("is-stale", !bench.isFresh);
    if (bench.pending === 0 || bench.problem) say(statusOf(bench));
    else timer = window.setTimeout(() => say(["", bench.isFresh ? "Running…" : "Loading…"]), PATIENCE_MS);
  });
  attachSlider(bench);
  attachKeys(bench);
}
