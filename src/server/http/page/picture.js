// Fetches and shows the picture of a game: its bands or its piles.

import { factor, solve } from "./api.js";
import { bandsView } from "./bands.js";
import { byId, replace } from "./dom.js";
import { load, notice } from "./panel.js";
import { pilesView } from "./piles.js";

/** @import { Factorization, Run, Verdict } from "./api.js" */
/** @import { Child } from "./dom.js" */
/** @import { Game } from "./game.js" */

const panel = byId("picture");

/**
 * What the picture needs. It is the same at every position, so it outlasts moves.
 * @type {{ key: string, calls: AbortController, data: Promise<Run[] | Factorization> } | undefined}
 */
let board;
/** @type {(() => Child[]) | undefined} Draws the picture at the current width. */
let draw;

/**
 * @param {Game} game
 * @param {Promise<Verdict>} analysis
 * @param {AbortSignal} signal
 * @param {() => void} retry
 */
export function showPicture(game, analysis, signal, retry) {
  draw = undefined;
  const key = JSON.stringify(game.rules);
  if (board?.key !== key) {
    board?.calls.abort();
    const calls = new AbortController();
    const data = game.isReach
      ? solve({ ...game.rules, details: { bands: true } }, calls.signal).then(
          ({ bands }) => bands ?? [],
        )
      : factor(game.rules.target, calls.signal);
    board = { key, calls, data };
  }
  const view = board.data.then(async (data) => {
    if (!Array.isArray(data)) return pilesView(game, data, retry);
    const line = await analysis.then(({ line }) => line ?? []).catch(() => []);
    signal.throwIfAborted();
    draw = () => bandsView(game, data, line, panel.clientWidth);
    return draw();
  });
  const doing = game.isReach ? "Finding the bands" : "Factoring the target";
  load(panel, doing, signal, view, (error) => [notice(error, retry)]);
}

export function forgetPicture() {
  board?.calls.abort();
  board = draw = undefined;
  replace(panel, []);
}

let drawnWidth = 0;
new ResizeObserver(([{ contentRect }]) => {
  if (draw && contentRect.width !== drawnWidth) replace(panel, draw());
  drawnWidth = contentRect.width;
}).observe(panel);
