// What the browser keeps: the user's version of each lesson, sample and link, and a few preferences.
import { VERSION } from "./state.js";

const PREFIX = `warpemu.v${VERSION}.`;

/** @param {string} key @returns {any} Null when there is nothing, or the browser keeps nothing. */
export function recall(key, isOfThisTab = false) {
  try {
    return JSON.parse((isOfThisTab ? sessionStorage : localStorage).getItem(PREFIX + key) ?? "null");
  } catch {
    return null;
  }
}

/** Says whether it could. Null forgets. @param {string} key @param {unknown} value */
export function remember(key, value, isOfThisTab = false) {
  try {
    const storage = isOfThisTab ? sessionStorage : localStorage;
    if (value === null) storage.removeItem(PREFIX + key);
    else storage.setItem(PREFIX + key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** @param {(key: string) => void} listener */
export function whenAnotherTabStores(listener) {
  addEventListener("storage", ({ key }) => key?.startsWith(PREFIX) && listener(key.slice(PREFIX.length)));
}
