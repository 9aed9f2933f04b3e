// Completion, and help for what is under the pointer, both from the instruction table.
import { html, prose, show } from "../dom.js";
import { NAME } from "./ptx-mode.js";

const DIRECTIVES = `.entry .func .visible .extern .reg .param .shared .global .const .local .align .maxntid .maxnreg
  .pred .b8 .b16 .b32 .b64 .u8 .u16 .u32 .u64 .s8 .s16 .s32 .s64 .f16 .f32 .f64 .v2 .v4`.split(/\s+/);
const MOST_FORMS = 4;
const HOVER_MS = 350;

/**
 * The pages for an opcode such as `add.rn.f32`, the best first: the longest name, and then the most modifiers.
 * @param {About} about
 * @param {string} opcode
 */
export function pagesFor(about, opcode) {
  const [mnemonic, ...modifiers] = opcode.split(".");
  /** @param {InstructionPage} page */
  function fit(page) {
    const named = page.name.split(".").slice(1);
    const known = modifiers.filter((modifier) => page.modifiers.includes(modifier));
    return known.length + (named.every((part) => modifiers.includes(part)) ? named.length : -100);
  }
  return about.instructions.filter(({ name }) => name.split(".")[0] === mnemonic).sort((a, b) => fit(b) - fit(a));
}

/** @param {About} about @param {CodeMirror.Editor} editor */
function completions(about, editor) {
  const cursor = editor.getCursor();
  const before = editor.getLine(cursor.line).slice(0, cursor.ch);
  const word = /[\w$%.:]*$/.exec(before)?.[0] ?? "";
  const startsStatement = /(^|[;{:])\s*(@!?[\w$%]+\s+)?$/.test(before.slice(0, before.length - word.length));
  let typed = word;
  let choices;
  if (word.startsWith(".")) {
    choices = DIRECTIVES;
  } else if (startsStatement && word.includes(".")) {
    typed = word.slice(word.lastIndexOf(".") + 1);
    const used = word.slice(0, word.lastIndexOf("."));
    choices = pagesFor(about, used)
      .flatMap((page) => page.modifiers)
      .filter((modifier) => !used.split(".").includes(modifier));
  } else if (startsStatement) {
    choices = about.instructions.map(({ name }) => name);
  } else {
    const code = editor.getValue().replace(/\/\/.*|(^|[;{:])\s*(@\S+\s+)?[a-z]\w*(?=\.)|\.[\w:]+|\b\d\w*/gm, " ");
    const specials = about.specials
      .filter(({ name }) => !name.includes("#"))
      .flatMap(({ name, isVector }) => (isVector ? ["x", "y", "z"].map((axis) => `${name}.${axis}`) : name));
    choices = [...(code.match(new RegExp(NAME, "g")) ?? []), ...specials];
  }
  const list = [...new Set(choices)].filter((choice) => choice.startsWith(typed) && choice !== typed);
  return { list, from: { line: cursor.line, ch: cursor.ch - typed.length }, to: cursor };
}

/** @param {About} about @param {CodeMirror.Editor} editor @param {CodeMirror.Position} place */
function helpAt(about, editor, place) {
  const { type, string, start } = editor.getTokenAt({ line: place.line, ch: place.ch + 1 });
  if (type === "builtin") {
    const names = [string.split(".")[0], string.replace(/\d+/, "#")];
    const special = about.specials.find(({ name }) => names.includes(name));
    return special && [html("h3", {}, string), html("p", {}, prose(special.help))];
  }
  if (type !== "keyword" && type !== "attribute") return undefined;
  const line = editor.getLine(place.line);
  const opcode = `${/[\w.]*$/.exec(line.slice(0, start))}${/^[\w.:]*/.exec(line.slice(start))}`;
  const page = pagesFor(about, opcode).at(0);
  return (
    page && [
      html("h3", {}, page.name),
      html("p", {}, prose(page.help)),
      html("pre", {}, page.forms.slice(0, MOST_FORMS).join("\n"), page.forms.length > MOST_FORMS && "\n…"),
      html("pre", { class: "example" }, page.example.trim()),
    ]
  );
}

/** @param {About} about @param {CodeMirror.Editor} editor */
export function attachAssistance(about, editor) {
  const complete = () => editor.showHint({ hint: () => completions(about, editor), completeSingle: false });
  editor.on("inputRead", (_, change) => {
    const isInComment = editor.getTokenTypeAt(editor.getCursor()) === "comment";
    if (/^[A-Za-z%.]$/.test(change.text.join("")) && !isInComment) complete();
  });

  const tip = document.body.appendChild(html("div", { class: "tip", role: "tooltip", hidden: true }));
  let timer = 0;
  function hide() {
    clearTimeout(timer);
    tip.hidden = true;
  }
  /** @param {CodeMirror.Position} place */
  function explain(place) {
    const help = helpAt(about, editor, place);
    if (!help) return;
    show(tip, help);
    tip.hidden = false;
    const { left, top, bottom } = editor.charCoords(place, "window");
    tip.style.left = `${Math.max(0, Math.min(left, innerWidth - tip.offsetWidth))}px`;
    tip.style.top = `${bottom + tip.offsetHeight < innerHeight ? bottom + 4 : top - tip.offsetHeight - 4}px`;
  }
  const wrapper = editor.getWrapperElement();
  wrapper.addEventListener("mousemove", ({ clientX, clientY, target }) => {
    hide();
    if (!(target instanceof HTMLElement && target.matches(".cm-keyword, .cm-attribute, .cm-builtin"))) return;
    timer = window.setTimeout(
      () => explain(editor.coordsChar({ left: clientX - 3, top: clientY }, "window")),
      HOVER_MS,
    );
  });
  for (const event of ["mouseleave", "keydown", "focusout", "wheel"]) wrapper.addEventListener(event, hide, true);
  editor.addKeyMap({ "Ctrl-Space": complete, F1: () => explain(editor.getCursor()) });
}
