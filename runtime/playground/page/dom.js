// Making elements. Text only ever becomes text nodes, so nothing from a kernel or a link can turn into markup.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[] | (Leaf | Leaf[])[]} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

/** @param {Child[]} children */
const nodesOf = (children) =>
  children
    .flat(2)
    .flatMap((child) => (child instanceof Node ? child : child || child === 0 ? new Text(String(child)) : []));

/**
 * @template {HTMLElement | SVGElement} Made
 * @param {Made} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    // The page's security policy forbids the attribute.
    else if (name === "style") element.style.cssText = String(value);
    else if (name.startsWith("aria-") && typeof value === "boolean") element.setAttribute(name, String(value));
    else if (value || value === 0 || value === "") element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...nodesOf(children));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** Makes `parent` hold `wanted`, and leaves alone what it has already. @param {Node} parent @param {Node[]} wanted */
export function reconcile(parent, wanted) {
  const kept = new Set(wanted);
  for (const old of [...parent.childNodes]) if (!kept.has(old)) old.remove();
  let next = parent.firstChild;
  for (const node of wanted) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/**
 * Replaces what an element holds. The focus passes to the new element with the same `data-key`.
 * @param {HTMLElement} element
 * @param {Child[]} children
 */
export function show(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement?.getAttribute("data-key");
  reconcile(element, nodesOf(children));
  const again = key && element.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (again instanceof HTMLElement) again.focus({ preventScroll: true });
}

/**
 * A function that calls `make` only when its inputs differ from those of the time before.
 * @returns {<Made>(inputs: unknown, make: () => Made) => Made}
 */
export function memo() {
  /** @type {{key: string, made: any} | undefined} */
  let last;
  return (inputs, make) => {
    const key = JSON.stringify(inputs);
    if (last?.key !== key) last = { key, made: make() };
    return last.made;
  };
}

/**
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {Attributes} attributes
 */
export const button = (label, onclick, attributes = {}) =>
  html("button", { type: "button", "data-key": label, onclick, ...attributes }, label);

/** @typedef {string | string[]} Choice A value that is its own label, or a value and a label. */

/**
 * @param {Choice[]} choices
 * @param {string} chosen
 */
export const options = (choices, chosen) =>
  choices.map((choice) => {
    const [value, label = value] = [choice].flat();
    return html("option", { value, selected: value === chosen }, label);
  });

/**
 * @param {string} label
 * @param {Choice[]} choices
 * @param {string} chosen
 * @param {(value: string) => unknown} choose
 */
export function select(label, choices, chosen, choose) {
  const element = html("select", { "aria-label": label, "data-key": label }, options(choices, chosen));
  element.addEventListener("change", () => choose(element.value));
  return element;
}

/**
 * A row of buttons, one of which is pressed.
 * @param {string[]} labels
 * @param {number} chosen
 * @param {(index: number) => unknown} choose
 */
export const toggle = (labels, chosen, choose) =>
  html(
    "span",
    { class: "toggle", role: "group" },
    labels.map((label, index) => button(label, () => choose(index), { "aria-pressed": index === chosen })),
  );

/** What a view says when it has nothing to show. @param {string} text */
export const nothing = (text) => html("p", { class: "nothing" }, text);

/** Text in which `this` is code. @param {string} text */
export const prose = (text) => text.split("`").map((part, index) => (index % 2 ? html("code", {}, part) : part));
