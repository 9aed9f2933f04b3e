// Drives the page in the Chromium that CHROMIUM names, or else PATH has.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { deflateSync } from "node:zlib";
import { chromium } from "playwright-core";

/** @import { Browser, BrowserContext, BrowserContextOptions, Page } from "playwright-core" */

const PATIENCE_MS = 60_000;

/** A link's fragment, made as docs/playground.md says. @param {object} state */
export const fragmentOf = (state) => `#v1.${deflateSync(JSON.stringify(state)).toString("base64url")}`;

export function startBrowser() {
  const found = process.env.PATH?.split(":")
    .map((folder) => `${folder}/chromium`)
    .find(existsSync);
  const executablePath = process.env.CHROMIUM ?? found;
  assert(executablePath, "there is no chromium in PATH; install it, or set CHROMIUM");
  return chromium.launch({
    executablePath,
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"],
  });
}

/** A user's tab. Each action returns once the page has finished what it set off. */
export class Tab {
  /** What the page threw, what its security policy blocked, and requests that left the server. @type {string[]} */
  errors = [];

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
  }

  /** With empty storage. @param {Browser} browser @param {string} url @param {BrowserContextOptions} options */
  static async open(browser, url, options = {}) {
    return Tab.openIn(await browser.newContext({ viewport: { width: 1366, height: 768 }, ...options }), url);
  }

  /** @param {BrowserContext} context @param {string} url */
  static async openIn(context, url) {
    const page = await context.newPage();
    const tab = new Tab(page);
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", (error) => tab.errors.push(String(error.stack)));
    page.on("console", (message) => message.type() === "error" && tab.errors.push(message.text()));
    page.on("request", (request) => request.url().startsWith(new URL(url).origin) || tab.errors.push(request.url()));
    await page.goto(url);
    await tab.settle();
    return tab;
  }

  async close() {
    await this.page.close();
    assert.deepEqual(this.errors, []);
  }

  /** It listens, since Playwright's own waits poll, ever more slowly. */
  async settle() {
    await this.page.evaluate(
      (patience) =>
        new Promise((resolve, reject) => {
          const machine = /** @type {HTMLElement} */ (document.getElementById("machine"));
          const look = () => machine.ariaBusy === "false" && resolve(null);
          new MutationObserver(look).observe(machine, { attributes: true });
          setTimeout(() => reject(new Error("the page stays busy")), patience);
          look();
        }),
      PATIENCE_MS,
    );
  }

  /** As if a link were pasted into the address bar. @param {string} fragment */
  async follow(fragment) {
    await this.page.evaluate((hash) => {
      location.hash = hash;
      return new Promise((resolve) => addEventListener("hashchange", resolve, { once: true }));
    }, fragment);
    await this.settle();
  }

  /** @param {string} key */
  async choose(key) {
    await this.page.getByLabel("Open", { exact: true }).selectOption(key);
    await this.settle();
  }

  /** @param {string | RegExp} name @param {"button" | "tab"} role */
  async click(name, role = "button") {
    await this.page.getByRole(role, { name, exact: role === "button" }).click();
    await this.settle();
  }

  /** @param {string} keys */
  async press(keys) {
    await this.page.keyboard.press(keys);
    await this.settle();
  }

  /** @param {string} label @param {string} text */
  async fill(label, text) {
    await this.page.getByLabel(label, { exact: true }).fill(text);
    await this.settle();
  }

  /** Replaces a match in an editor, as pasting over it would. @param {RegExp} pattern @param {string} replacement */
  async replace(pattern, replacement, editor = "#ptx") {
    await this.page
      .locator(`${editor} .CodeMirror`)
      .evaluate((/** @type {any} */ { CodeMirror: code }, [old, text]) => {
        const match = /** @type {RegExpExecArray} */ (new RegExp(old).exec(code.getValue()));
        const [from, to] = [match.index, match.index + match[0].length].map((index) => code.posFromIndex(index));
        code.replaceRange(text, from, to, "paste");
      }, /** @type {const} */ ([pattern, replacement]));
    await this.settle();
  }

  /** @returns {Promise<string>} */
  source(editor = "#ptx") {
    return this.page
      .locator(`${editor} .CodeMirror`)
      .evaluate((/** @type {any} */ { CodeMirror }) => CodeMirror.getValue());
  }

  /** @param {string} selector */
  text(selector) {
    return this.page.locator(selector).first().innerText();
  }

  /** The picture's row that runs next, as a screen reader has it. */
  async next() {
    return (await this.page.locator("#rows [aria-selected=true]").getAttribute("aria-label")) ?? "";
  }

  /** @param {string} text */
  async clickRow(text) {
    await this.page.locator("#rows .row", { hasText: text }).first().locator(".strip").click();
    await this.settle();
  }
}
