/** What this browser remembers, kept apart for each server that shares an origin. */

import { basePath } from "./address.js";

/**
 * @typedef {{name?: string, token?: string, password?: string, variant?: string, auto?: boolean,
 *   seat?: {code: string, tab: string}}} Memory
 */

const KEY = `milligan:1:${basePath}`;

/** Stands in for storage where the browser refuses it. @type {Memory | null} */
let unsaved = null;

/** @returns {Memory} */
export function recall() {
  try {
    return unsaved ?? JSON.parse(localStorage.getItem(KEY) ?? "{}") ?? {};
  } catch {
    return {};
  }
}

/** @param {Memory} changes */
export function remember(changes) {
  const memory = { ...recall(), ...changes };
  try {
    localStorage.setItem(KEY, JSON.stringify(memory));
    unsaved = null;
  } catch {
    unsaved = memory;
  }
}
