// Asks about one position, and fills the page with the answers.

import { solve } from "./api.js";
import { commandsView } from "./commands.js";
import { byId, focusOn, html, replace } from "./dom.js";
import { resultOf } from "./game.js";
import { movesView } from "./moves.js";
import { MAX_NUMBER } from "./numbers.js";
import { load, notice } from "./panel.js";
import { showPicture } from "./picture.js";
import { verdictView } from "./verdict.js";

/** @import { Query, Value, Verdict } from "./api.js" */
/** @import { Game, Move } from "./game.js" */

/**
 * @typedef {object} Actions
 * @property {(move: Move) => void} play The user's move.
 * @property {(move: Move) => void} reply The solver's move.
 * @property {() => void} retry
 */

/** Long enough to see one's own move before the solver's. */
const REPLY_DELAY_MS = 500;

/**
 * The verdict, the moves and the picture are separate calls, since any of them may be slow or too
 * large while the others are not.
 * @param {Game} game
 * @param {AbortSignal} signal
 * @param {Actions} actions
 */
export function showAnalysis(game, signal, actions) {
  const why = { explanation: true, grundy: (game.isReach && !game.rules.misere) || undefined };
  const how = { moves: true, line: true };
  const picture = game.isReach ? { bands: true } : { factorization: true };
  replace(byId("commands"), commandsView(game.query({ ...why, ...how, ...picture })));
  const [verdict, analysis] = [ask(game, why, signal), ask(game, how, signal)];
  showPicture(game, analysis, signal, actions.retry);
  showMoves(game, verdict, analysis, signal, actions);

  const view = verdict.then((verdict) => {
    document.body.dataset.state = "solved";
    return verdictView(game, verdict);
  });
  load(byId("verdict"), "Solving", signal, view, (error) => {
    document.body.dataset.state = "failed";
    return [notice(error, actions.retry)];
  });
}

/**
 * @param {Game} game
 * @param {Query["details"]} details
 * @param {AbortSignal} signal
 * @returns {Promise<Verdict>}
 */
async function ask(game, details, signal) {
  if (game.position <= MAX_NUMBER) return solve(game.query(details), signal);
  // The last move of a game may pass the largest number that the server takes.
  const winner = game.rules.misere ? "OUTCOME_FIRST_PLAYER_WINS" : "OUTCOME_SECOND_PLAYER_WINS";
  return { gameOver: true, outcome: game.isReach ? winner : "OUTCOME_TIE" };
}

/**
 * @param {Game} game
 * @param {Promise<Verdict>} pendingVerdict
 * @param {Promise<Verdict>} pendingAnalysis
 * @param {AbortSignal} signal
 * @param {Actions} actions
 */
async function showMoves(game, pendingVerdict, pendingAnalysis, signal, actions) {
  const panel = byId("moves");
  const hadFocus = panel.contains(document.activeElement);
  /** @param {string} text */
  const remark = (text) => [html("p", { class: "hint remark" }, text)];

  const list = async () => {
    const verdict = await pendingVerdict;
    if (verdict.gameOver) return remark("No moves are left.");
    // If the budget found none, the call that lists every move still may.
    const { bestMove } = verdict.bestMove ? verdict : await pendingAnalysis.catch(() => verdict);
    if (game.solverMovesAt(game.moves.length) && bestMove) {
      setTimeout(() => signal.aborted || actions.reply(bestMove), REPLY_DELAY_MS);
      return remark("The solver is about to move.");
    }
    /** @param {bigint} multiplier @param {Value} value */
    const play = (multiplier, value) => {
      const mark = resultOf(value) === resultOf(verdict) ? "" : "?";
      if (!signal.aborted) actions.play(`${multiplier}${mark}`);
    };
    try {
      return movesView((await pendingAnalysis).moves ?? [], play);
    } catch (error) {
      const best = bestMove ? [{ ...verdict, min: bestMove, max: bestMove }] : [];
      const caveat = remark("The list of moves is incomplete.");
      return [...movesView(best, play), ...caveat, notice(error, actions.retry)];
    }
  };
  // `list` may return without waiting for it.
  pendingAnalysis.catch(() => {});
  // The panel holds the focus while its buttons are replaced.
  if (hadFocus) panel.focus({ preventScroll: true });
  await load(panel, "Valuing every move", signal, list(), () => []);
  if (document.activeElement === panel) focusOn("#moves .move");
}
