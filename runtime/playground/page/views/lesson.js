// A lesson's text, and its task, which is checked by running it.
import { button, byId, html, prose, show } from "../dom.js";
import { LESSONS } from "../lessons/lessons.js";
import { call, messageOf } from "../server.js";
import { setupOf, stateFrom } from "../state.js";
import { headline } from "../words.js";

/** @import { Lesson } from "../lessons/lessons.js" */
/** @import { Workbench } from "../workbench.js" */
/** @typedef {{met: boolean[], text: string}} Verdict */

/** The learner's kernel and launches run on the lesson's own buffers and device. @param {Lesson} lesson @param {State} state */
async function judge({ start, goals }, state) {
  const { buffers, device } = stateFrom(start);
  const setup = { ...setupOf(state), buffers, device };
  /** @type {Analysis} */
  const analysis = await call("analyse", "lesson", setup);
  if (analysis.fault) throw new Error(analysis.fault.report);
  const met = goals.map(({ isMet }) => isMet(analysis));
  return { met, text: met.every(Boolean) ? "Passed." : "Not yet." };
}

/** @param {Workbench} bench @param {(key: string) => Promise<void>} open */
export function attachLesson(bench, open) {
  /** @type {Verdict | null} */
  let verdict = null;
  let showsHint = false;
  let isOpen = true;

  /** @param {Lesson} lesson */
  async function check(lesson) {
    const mine = (verdict = { met: [], text: "Running…" });
    draw();
    const result = await judge(lesson, bench.state).catch((error) => ({
      met: lesson.goals.map(() => false),
      text: `Not yet: ${headline(messageOf(error))}`,
    }));
    if (verdict !== mine) return;
    verdict = result;
    if (result.met.every(Boolean)) bench.pass(lesson.id);
    draw();
  }

  /** @param {string} text @param {boolean | undefined} isMet */
  function goal(text, isMet) {
    const [kind, sign] = isMet === undefined ? ["open", "○"] : isMet ? ["met", "✓"] : ["missed", "✗"];
    return html("li", { class: kind }, html("span", { role: "img", "aria-label": kind }, sign), prose(text));
  }

  function draw() {
    const index = LESSONS.findIndex(({ id }) => id === bench.state.lesson);
    byId("lesson").hidden = index < 0;
    if (index < 0) return;
    const [lesson, next] = LESSONS.slice(index);
    const hasPassed = verdict !== null && verdict.met.length > 0 && verdict.met.every(Boolean);
    show(
      byId("lesson"),
      html(
        "details",
        { open: isOpen, ontoggle: ({ target }) => (isOpen = target.open) },
        html(
          "summary",
          {},
          html("h2", {}, lesson.title),
          html("small", {}, `lesson ${index + 1} of ${LESSONS.length}`),
        ),
        lesson.text.map((paragraph) => html("p", {}, prose(paragraph))),
      ),
      html("p", {}, html("strong", {}, "Task. "), prose(lesson.task)),
      showsHint && html("p", { class: "hint" }, prose(lesson.hint)),
      html(
        "ul",
        {},
        lesson.goals.map(({ text }, at) => goal(text, verdict?.met[at])),
      ),
      html(
        "div",
        { class: "bar" },
        button("Check", () => check(lesson), { class: "main" }),
        button("Hint", () => ((showsHint = !showsHint), draw()), { "aria-pressed": showsHint }),
        html("span", { id: "verdict", role: "status", class: hasPassed && "met" }, verdict?.text),
        hasPassed && next && button(`Next: ${next.title}`, () => open(`lesson/${next.id}`)),
      ),
    );
  }

  bench.on(["opened"], () => {
    [verdict, showsHint] = [null, false];
    const lesson = LESSONS.find(({ id }) => id === bench.state.lesson);
    byId("form").toggleAttribute("open", Boolean(lesson?.needsForm) || bench.key.startsWith("own/"));
    draw();
  });
  bench.on(["edited"], () => verdict && ((verdict = null), draw()));
}
