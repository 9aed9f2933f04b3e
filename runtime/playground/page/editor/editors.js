// The editors of PTX and of CUDA C++, and what the run shows on their lines.
import { byId, html } from "../dom.js";
import { remarkOn, together } from "../views/profile.js";
import { counted, headline, lanesOf, number, percent, shortNumber } from "../words.js";
import { attachAssistance } from "./assistance.js";
import { attachBreakpoints, attachCudaBreakpoints } from "./breakpoints.js";
import { Marks } from "./marks.js";
import { definePtxMode } from "./ptx-mode.js";

/** @import { Workbench } from "../workbench.js" */

/** One mistake can cause dozens of errors, which would bury the text. */
const MOST_NOTES = 8;

/** @param {Workbench} bench @param {"ptx" | "cuda"} language */
function makeEditor(bench, language) {
  const editor = CodeMirror(byId(language), {
    mode: language === "ptx" ? "ptx" : "text/x-c++src",
    theme: "page",
    screenReaderLabel: language === "ptx" ? "PTX" : "CUDA C++",
    lineNumbers: true,
    lineWrapping: true,
    gutters: ["breakpoints", "CodeMirror-linenumbers", ...(language === "ptx" ? ["counters"] : [])],
    indentUnit: 4,
    matchBrackets: true,
    extraKeys: {
      Tab: (own) => own.execCommand(own.somethingSelected() ? "indentMore" : "insertSoftTab"),
      "Shift-Tab": "indentLess",
      "Ctrl-/": "toggleComment",
      "Cmd-/": "toggleComment",
      Esc: () => byId("rows").focus(),
    },
  });
  editor.on("changes", (_, changes) => {
    if (changes.some(({ origin }) => origin !== "setValue")) bench.edit({ [language]: editor.getValue() });
  });
  new ResizeObserver(() => editor.refresh()).observe(byId(language));
  return editor;
}

/** As nvcc and clang write them. @param {string} messages @returns {Diagnostic[]} */
function diagnosticsIn(messages) {
  const pattern = /^kernel\.cu(?:\((\d+)\)|:(\d+):(\d+)): (?:fatal |catastrophic )?(error|warning)[^:]*: (.*)/gm;
  return Array.from(messages.matchAll(pattern), ([, nvccLine, line, column, severity, message]) => ({
    line: Number(nvccLine ?? line),
    column: Number(column ?? 1),
    isError: severity === "error",
    message,
    suggestion: "",
  }));
}

/** @param {Marks} marks @param {Analysis} analysis */
function drawAnalysis(marks, analysis) {
  for (const counters of analysis.lines) {
    const { line, runs, instructions, lanes } = counters;
    const title = `Run ${counted(runs, "time")}, by ${number(lanes / instructions)} of 32 lanes on average`;
    const style = `--share: ${percent(lanes, 32 * instructions)}`;
    marks.inGutter(line, "counters", html("span", { class: "counter", title, style }, `${shortNumber(runs)}×`));
    const remark = remarkOn(counters);
    if (remark) marks.badge(line, remark.isCostly ? "costly" : "", remark.text);
  }
  drawFindings(marks, analysis.findings, (line) => line);
}

/**
 * A line gets the message of its first finding. Other lines that take part get its kind.
 * @param {Marks} marks
 * @param {Finding[]} findings
 * @param {(line: number) => number} place From a line of the PTX to one of the editor.
 */
function drawFindings(marks, findings, place) {
  const noted = new Set();
  for (const { message, events } of findings.slice(0, MOST_NOTES)) {
    const line = place(events[0].line);
    if (!noted.has(line)) marks.note(line, "error", message);
    noted.add(line);
  }
  for (const { kind, events } of findings) {
    for (const line of events.map((event) => place(event.line))) {
      if (!noted.has(line)) marks.badge(line, "error", kind);
    }
  }
}

/** @param {CodeMirror.Editor} editor @param {number | undefined} line */
function reveal(editor, line) {
  if (line && line <= editor.lineCount()) editor.scrollIntoView({ line: line - 1, ch: 0 }, 70);
}

/**
 * Keeps the next line in sight, except when the run has only caught up with an edit.
 * @param {Workbench} bench
 * @param {CodeMirror.Editor} editor
 * @param {() => number | undefined} line
 */
function follow(bench, editor, line) {
  let isEdited = false;
  bench.on(["opened"], () => (isEdited = false));
  bench.on(["edited"], () => (isEdited = true));
  bench.on(["moved"], () => {
    if (!isEdited) reveal(editor, line());
    isEdited = false;
  });
}

/** @param {Workbench} bench */
function nextLine({ view, isFresh }) {
  return isFresh ? (view?.warp?.groups.at(0)?.line ?? view?.fault?.line) : undefined;
}

/** @param {Workbench} bench @param {CodeMirror.Editor} ptx */
function attachCuda(bench, ptx) {
  const cuda = makeEditor(bench, "cuda");
  const [notes, place, twins] = [new Marks(cuda), new Marks(cuda), new Marks(ptx)];
  const ptxLinesOf = (/** @type {number} */ line) =>
    (bench.check?.origins ?? []).filter((origin) => origin.cuda === line).map((origin) => origin.ptx);
  const sourceOf = bench.sourceOf.bind(bench);

  bench.on(["opened"], () => {
    byId("cuda").hidden = bench.state.cuda === null;
    cuda.swapDoc(CodeMirror.Doc(bench.state.cuda ?? "", "text/x-c++src"));
    cuda.setOption("readOnly", !bench.canCompile);
  });
  bench.on(["opened", "edited", "compiled", "analysed"], () =>
    notes.redraw(() => {
      const { compilation, analysis, about } = bench;
      if (about.whyNoCompiler) notes.note(1, "warning", about.whyNoCompiler);
      const diagnostics = diagnosticsIn(compilation?.messages ?? "");
      for (const diagnostic of diagnostics.slice(0, MOST_NOTES)) notes.diagnose(diagnostic);
      if (compilation?.ptx === null && !diagnostics.some(({ isError }) => isError)) {
        notes.note(1, "error", compilation.messages);
      }
      for (const [line, counters] of Map.groupBy(analysis?.lines ?? [], (one) => sourceOf(one.line))) {
        const remark = remarkOn(together(counters));
        if (remark) notes.badge(line, remark.isCostly ? "costly" : "", remark.text);
      }
      drawFindings(notes, analysis?.findings ?? [], sourceOf);
    }),
  );
  bench.on(["opened", "edited", "moved"], () => place.redraw(() => place.shade(sourceOf(nextLine(bench)), "is-next")));
  follow(bench, cuda, () => sourceOf(nextLine(bench)));
  cuda.on("cursorActivity", () => {
    const lines = ptxLinesOf(cuda.getCursor().line + 1);
    twins.redraw(() => lines.forEach((line) => twins.shade(line, "is-twin")));
    reveal(ptx, lines.at(0));
  });
  attachCudaBreakpoints(bench, cuda);
}

/** @param {Workbench} bench */
export function attachEditors(bench) {
  definePtxMode(bench.about);
  const editor = makeEditor(bench, "ptx");
  bench.on(["opened"], () => {
    editor.swapDoc(CodeMirror.Doc(bench.state.ptx, "ptx"));
    editor.setOption("readOnly", bench.canCompile);
  });
  bench.on(["compiled"], () => editor.getValue() !== bench.state.ptx && editor.setValue(bench.state.ptx));
  bench.on(["pointed"], () => {
    editor.setCursor({ line: bench.pointedLine - 1, ch: 0 });
    reveal(editor, bench.pointedLine);
    editor.focus();
  });

  const [notes, results, place] = [new Marks(editor), new Marks(editor), new Marks(editor)];
  bench.on(["opened", "checked"], () =>
    notes.redraw(() => bench.check?.diagnostics.slice(0, MOST_NOTES).forEach((one) => notes.diagnose(one))),
  );
  bench.on(["opened", "edited", "analysed"], () =>
    results.redraw(() => bench.analysis && drawAnalysis(results, bench.analysis)),
  );
  bench.on(["opened", "edited", "moved"], () => {
    place.redraw(() => {
      if (!bench.isFresh) return;
      place.shade(nextLine(bench) ?? 0, "is-next");
      for (const { line, lanes } of bench.view?.warp?.groups.slice(1) ?? []) {
        place.badge(line, "waiting", `${counted(lanesOf(lanes).length, "lane waits", "lanes wait")} here`);
      }
      const fault = bench.view?.fault;
      if (fault) place.note(fault.line, "error", headline(fault.report));
    });
  });
  follow(bench, editor, () => nextLine(bench));

  attachAssistance(bench.about, editor);
  attachBreakpoints(bench, editor);
  attachCuda(bench, editor);
}
