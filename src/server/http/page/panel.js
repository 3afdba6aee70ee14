// Fills a part of the page from a call, which may be slow or may fail.

import { CallError, hasToken, setToken } from "./api.js";
import { button, html, prompt, replace } from "./dom.js";
import { InputError } from "./numbers.js";

/** @import { Child } from "./dom.js" */

/** Until then the old content stays, so that a quick answer does not flicker. */
const SLOW_AFTER_MS = 400;

/** @type {Record<string, string | undefined>} By reason, or else by code. */
const TITLES = {
  BUDGET_EXHAUSTED: "The solver ran out of time",
  RESPONSE_TOO_LARGE: "There is too much to show",
  TOO_MANY_STATES: "The search is too large",
  invalid_argument: "That is not a valid game",
  resource_exhausted: "The server is busy",
  unavailable: "The server is unavailable",
  unreachable: "The server does not answer",
};

/**
 * @param {HTMLElement} panel
 * @param {string} doing Shown during a long wait.
 * @param {AbortSignal} signal Once it is aborted, the panel is left alone.
 * @param {Promise<Child[]>} content
 * @param {(error: unknown) => Child[]} failed
 */
export async function load(panel, doing, signal, content, failed) {
  panel.ariaBusy = "true";
  const timer = setTimeout(() => {
    const status = html("p", { class: "waiting", role: "status" }, `${doing}…`);
    if (!signal.aborted) replace(panel, [status]);
  }, SLOW_AFTER_MS);
  const children = await content.catch((error) => (signal.aborted ? [] : failed(error)));
  clearTimeout(timer);
  if (signal.aborted) return;
  replace(panel, children);
  panel.ariaBusy = "false";
}

/**
 * Says what went wrong, and offers what can mend it.
 * @param {unknown} error
 * @param {() => void} retry
 */
export function notice(error, retry) {
  if (error instanceof InputError) return box("That is not a valid game", error.message);
  if (!(error instanceof CallError)) return box("Something went wrong", `${error}`);
  if (error.code === "unauthenticated") return tokenNotice(retry);
  const title = TITLES[error.reason] ?? TITLES[error.code] ?? "The call failed";
  const isFinal =
    error.code === "invalid_argument" || /^(RESPONSE_TOO|TOO_MANY_S)/.test(error.reason);
  return box(
    title,
    error.message,
    error.reason && html("code", { class: "hint" }, error.reason),
    !isFinal && button({}, retry, "Try again"),
  );
}

/** @param {() => void} retry */
function tokenNotice(retry) {
  const input = html("input", {
    type: "password",
    "aria-label": "Token",
    placeholder: "Token",
    autocomplete: "off",
    pattern: "[ -~]+",
    required: "",
  });
  return box(
    hasToken() ? "The server refused that token" : "This server wants a token",
    "It goes to this server only, and is forgotten when you leave the page.",
    prompt(input, "Use token", (token) => {
      setToken(token);
      retry();
    }),
  );
}

/**
 * @param {string} title
 * @param {string} message
 * @param {Child[]} more
 */
function box(title, message, ...more) {
  const text = [html("h2", {}, title), html("p", {}, message)];
  return html("div", { class: "notice", role: "alert" }, ...text, ...more);
}
