// Starts the page: makes the model and its views, and opens a link or what was open last.
import { byId } from "./dom.js";
import { attachEditors } from "./editor/editors.js";
import { LESSONS } from "./lessons/lessons.js";
import { Library } from "./library.js";
import { readFragment } from "./link.js";
import { call, messageOf, tell } from "./server.js";
import { setupOf } from "./state.js";
import { recall, remember, whenAnotherTabStores } from "./storage.js";
import { attachForm } from "./views/form.js";
import { attachHeader } from "./views/header.js";
import { attachLayout } from "./views/layout.js";
import { attachLesson } from "./views/lesson.js";
import { attachPanels } from "./views/panels.js";
import { attachPicture } from "./views/picture.js";
import { attachToolbar } from "./views/toolbar.js";
import { Workbench } from "./workbench.js";

/**
 * Two tabs may show one thing, and neither must save over what was made of it in the other.
 * @param {Workbench} bench
 * @param {Library} library
 */
function followOtherTabs(bench, library) {
  const workOf = (/** @type {State} */ state) => JSON.stringify([setupOf(state), state.cuda]);
  const changed = new Set();
  whenAnotherTabStores((key) => changed.add(key));
  addEventListener("focus", () => {
    const saved = changed.delete(bench.key) && library.saved(bench.key);
    if (saved && workOf(saved) !== workOf(bench.state)) bench.open(bench.key, saved);
  });
}

async function start() {
  const [about, bundled] = await Promise.all([call("about", "about"), fetch("library.json")]);
  const bench = new Workbench(about);
  const library = new Library(await bundled.json());

  /** @param {string} key @param {State | null} saved */
  async function open(key, saved = library.saved(key)) {
    for (const isOfThisTab of [true, false]) remember("open", key, isOfThisTab);
    await bench.open(key, saved ?? library.original(key));
    const opening = LESSONS.find(({ id }) => !saved && id === bench.state.lesson)?.opensAt;
    const row = bench.view?.warp?.rows.find(({ text }) => opening && text.includes(opening));
    if (row) await bench.move({ how: "go", moment: row.moment });
  }

  async function openLinkOrLast() {
    const fragment = location.hash;
    // Otherwise a reload would bring the link back over what has been made of it.
    history.replaceState(null, "", location.pathname);
    byId("machine").ariaBusy = "true";
    let complaint = "";
    try {
      const state = fragment ? await readFragment(fragment) : null;
      if (state) return await open(library.addLink(state), state);
    } catch (error) {
      complaint = messageOf(error);
    }
    await open(recall("open", true) ?? recall("open") ?? `lesson/${LESSONS[0].id}`);
    if (complaint) bench.complain(complaint);
  }

  attachLayout();
  attachHeader(bench, library, open);
  attachLesson(bench, open);
  attachEditors(bench);
  attachForm(bench);
  attachToolbar(bench);
  attachPicture(bench);
  attachPanels(bench);
  followOtherTabs(bench, library);
  addEventListener("hashchange", openLinkOrLast);
  addEventListener("pagehide", () => tell("close", "run", "compile", "analyse", "lesson"));
  await openLinkOrLast();
}

start().catch((error) => (byId("status").textContent = messageOf(error)));
