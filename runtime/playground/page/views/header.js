// The menus, the device, links, the theme and the list of keys.
import { button, byId, html, options, select, show } from "../dom.js";
import { LESSONS } from "../lessons/lessons.js";
import { fragmentOf } from "../link.js";
import { recall, remember } from "../storage.js";
import { MOVES } from "./toolbar.js";

/** @import { Child } from "../dom.js" */
/** @import { Library } from "../library.js" */
/** @import { Workbench } from "../workbench.js" */

const OTHER_KEYS = [
  ["Ctrl+Enter", "Run to the next breakpoint, or to the end"],
  ["Escape", "Stop the run, or leave the editor"],
  ["↑ ↓ Home End", "In the picture: move through the warp's instructions"],
  ["F9", "In the editor: set or clear a breakpoint"],
  ["Ctrl+Space", "In the editor: complete"],
  ["F1", "In the editor: explain the instruction"],
];

/** @param {string} title @param {Child[]} contents */
function showDialog(title, ...contents) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("dialog"));
  dialog.setAttribute("aria-label", title);
  show(dialog, html("h2", {}, title), ...contents, html("form", { method: "dialog" }, html("button", {}, "Close")));
  dialog.showModal();
  return dialog;
}

/** @param {Workbench} bench */
async function share(bench) {
  const link = location.origin + location.pathname + (await fragmentOf(bench.state));
  const field = html("input", { value: link, readonly: true, "aria-label": "Link" });
  const note = html("p", {}, "It holds the kernel, the launch and this moment of the run. ");
  showDialog("A link to this", field, note);
  field.select();
  navigator.clipboard.writeText(link).then(
    () => note.append("It is on your clipboard."),
    () => note.append("Copy it from here."),
  );
}

function listKeys() {
  const moves = MOVES.filter(({ keys }) => keys).map(({ keys, title }) => [keys.replace("Arrow", ""), title]);
  const row = (/** @type {string[]} */ [keys, does]) =>
    html("tr", {}, html("th", {}, html("kbd", {}, keys)), html("td", {}, does));
  showDialog("Keys", html("table", {}, [...moves, ...OTHER_KEYS].map(row)));
}

/**
 * @param {Workbench} bench
 * @param {Library} library
 * @param {(key: string) => Promise<void>} open
 */
export function attachHeader(bench, library, open) {
  function reset() {
    const isLink = bench.key.startsWith("link/");
    const dialog = showDialog(
      isLink ? "Discard this link?" : "Start afresh?",
      html("p", {}, "Your changes to it will be lost."),
      button("Discard my changes", () => {
        dialog.close();
        library.forget(bench.key);
        open(isLink ? "own/ptx" : bench.key);
      }),
    );
  }

  function menu() {
    const passed = recall("passed") ?? {};
    const groups = {
      Lessons: LESSONS.map(({ id, title }, index) => [
        `lesson/${id}`,
        `${index + 1}. ${title}${passed[id] ? " ✓" : ""}`,
      ]),
      Yours: [
        ["own/ptx", "Your PTX"],
        ["own/cuda", "Your CUDA C++"],
      ],
      Samples: library.samples.map(({ name }) => [`sample/${name}`, name]),
      Links: library.links.map((link) => [`link/${link}`, `Link ${link}`]),
    };
    const element = select("Open", [], "", open);
    for (const [label, choices] of Object.entries(groups)) {
      if (choices.length > 0) element.append(html("optgroup", { label }, options(choices, bench.key)));
    }
    return element;
  }

  /** @param {string} theme */
  function setTheme(theme) {
    document.documentElement.dataset.theme = theme;
    remember("theme", theme);
  }
  setTheme(recall("theme") ?? "system");

  bench.on(["opened", "passed"], () => {
    const devices = bench.about.devices.map(({ name, architecture }) => [name, `${name} · sm_${architecture}`]);
    const themes = ["system", "light", "dark"];
    show(
      byId("menus"),
      html("label", {}, "Open", menu()),
      html(
        "label",
        {},
        "Device",
        select("Device", devices, bench.state.device, (device) => bench.edit({ device })),
      ),
      button("Reset", reset),
      html("span", { class: "gap" }),
      html("label", {}, "Theme", select("Theme", themes, recall("theme"), setTheme)),
      button("Keys", listKeys),
      button("Share", () => share(bench)),
    );
  });
}
