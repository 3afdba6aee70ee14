// Calls the service. The types are those parts of `solver.proto` that the page uses; protobuf's JSON
// leaves out a field that has its default value.

/**
 * @typedef {"OUTCOME_FIRST_PLAYER_WINS" | "OUTCOME_SECOND_PLAYER_WINS" | "OUTCOME_TIE"} Outcome
 * @typedef {{ outcome: Outcome, plies?: number }} Value
 * @typedef {Value & { min: string, max: string }} Run
 * @typedef {{ factors?: { prime: string, exponent: number }[], unfactored?: string }} Factorization
 *
 * @typedef {object} Query
 * @property {"GAME_REACH" | "GAME_EXACT"} game
 * @property {string} target
 * @property {string} [position]
 * @property {{ min: string, max: string }} [range]
 * @property {{ values: string[] }} [set]
 * @property {boolean} [misere]
 * @property {Record<string, boolean | undefined>} [details]
 *
 * @typedef {object} Analysis
 * @property {string} [bestMove]
 * @property {boolean} [gameOver]
 * @property {number} [grundy]
 * @property {string} [explanation]
 * @property {Run[]} [moves]
 * @property {string[]} [line]
 * @property {Run[]} [bands]
 *
 * @typedef {Value & Analysis} Verdict
 */

export const SERVICE = "mulgame.v1.SolverService";

/** A call failed. `code` is Connect's, or "unreachable" if the service did not answer. */
export class CallError extends Error {
  /**
   * @param {string} code
   * @param {string} text The server's `REASON: message`.
   */
  constructor(code, text) {
    const [, reason = "", message = text] = /^([A-Z_]+): (.*)$/s.exec(text) ?? [];
    super(message);
    this.code = code;
    this.reason = reason;
  }
}

let token = "";

/** @param {string} text It is kept in memory only. */
export function setToken(text) {
  token = text;
}

export function hasToken() {
  return token !== "";
}

/**
 * Relative to the page, which a proxy may serve under any path.
 * @param {string} method
 */
export function urlOf(method) {
  return new URL(`./${SERVICE}/${method}`, location.href).href;
}

/**
 * @param {Query} query
 * @param {AbortSignal} signal
 * @returns {Promise<Verdict>}
 */
export async function solve(query, signal) {
  return (await call("Solve", { query }, signal)).verdict;
}

/**
 * @param {string} target
 * @param {AbortSignal} signal
 * @returns {Promise<Factorization>}
 */
export async function factor(target, signal) {
  const { factorizations, errors } = await call("Factor", { targets: [target] }, signal);
  if (errors) throw new CallError("unknown", `${errors[0].reason}: ${errors[0].message}`);
  return factorizations[0];
}

/**
 * @param {string} method
 * @param {object} request
 * @param {AbortSignal} signal
 */
async function call(method, request, signal) {
  const headers = new Headers({ "content-type": "application/json" });
  if (hasToken()) headers.set("authorization", `Bearer ${token}`);
  let response, body;
  try {
    response = await fetch(urlOf(method), {
      method: "POST",
      headers,
      body: JSON.stringify(request),
      signal,
    });
    body = await response.json();
  } catch {
    signal.throwIfAborted();
    const cause = response ? `The reply was not the solver's (HTTP ${response.status}).` : "";
    throw new CallError("unreachable", `${cause} Check that it is running, and try again.`.trim());
  }
  if (!response.ok) throw new CallError(body.code, body.message ?? `HTTP ${response.status}`);
  return body;
}
