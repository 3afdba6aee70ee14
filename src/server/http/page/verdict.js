// Who wins and why, and the moves so far.

import { button, html } from "./dom.js";
import { multiplierOf, resultOf } from "./game.js";
import { counted, numeral, short } from "./numbers.js";

/** @import { Verdict } from "./api.js" */
/** @import { Game } from "./game.js" */

/**
 * @param {Game} game
 * @param {Verdict} verdict
 */
export function verdictView(game, verdict) {
  const ply = game.moves.length;
  const mover = game.playerAt(ply);
  const turn = mover === "You" ? "Your move" : `${mover} to move`;
  const { bestMove, grundy, explanation, gameOver } = verdict;
  return [
    html("p", { class: "label" }, gameOver ? "Game over" : turn),
    html("h2", { class: "headline" }, headline(game, verdict)),
    html(
      "dl",
      { class: "facts" },
      fact("Position", numeral(game.position)),
      fact("Target", numeral(game.target)),
      bestMove !== undefined && fact("Best move", "×", numeral(bestMove)),
      grundy !== undefined && fact("Grundy value", `${grundy}`),
    ),
    explanation !== undefined &&
      html(
        "p",
        { class: "explanation" },
        explanation,
        ply > 0 &&
          explanation.includes("first player") &&
          " The first player is whoever is to move.",
      ),
  ];
}

/**
 * The moves played, and those that Back has undone.
 * @param {Game} game
 * @param {string[]} undone
 * @param {(ply: number) => void} goTo
 */
export function historyView(game, undone, goTo) {
  const SHOWN = 40;
  const ply = game.moves.length;
  const first = Math.max(0, ply - SHOWN);
  const items = [...game.moves, ...undone].slice(first, ply + SHOWN).map((move, offset) => {
    const index = first + offset;
    const [player, isMistake] = [game.playerAt(index), move.endsWith("?")];
    const played = `×${short(multiplierOf(move))}`;
    const attributes = {
      class: ["played", isMistake && "mistake", index >= ply && "undone"].filter(Boolean).join(" "),
      "aria-current": `${index === ply - 1}`,
      title: `${player} played ${played}${isMistake ? ", which threw away the outcome" : ""}`,
    };
    const who = html("small", {}, player.replace(/Player |The /, ""));
    const label = `${played}${isMistake ? "?" : ""}`;
    return html(
      "li",
      {},
      button(attributes, () => goTo(index + 1), who, label),
    );
  });
  if (items.length === 0) return [];

  const mistake = game.moves.findLastIndex((move) => move.endsWith("?"));
  return [
    html("h3", { class: "label" }, first > 0 ? `Played, after ${short(first)} more` : "Played"),
    html("ol", {}, ...items),
    mistake >= 0 &&
      html(
        "p",
        { class: "hint" },
        `${game.playerAt(mistake)} threw away the outcome with `,
        `×${short(multiplierOf(game.moves[mistake]))}, which is marked “?”.`,
      ),
  ];
}

/**
 * @param {Game} game
 * @param {Verdict} verdict
 */
function headline(game, verdict) {
  const result = resultOf(verdict);
  if (result === "tie") return verdict.gameOver ? "The game is a tie" : "A tie, with best play";
  const winner = game.playerAt(game.moves.length + (result === "win" ? 0 : 1));
  if (verdict.gameOver) return `${winner} won`;
  const plies = counted(verdict.plies ?? 0, "ply", "plies");
  return `${winner} ${winner === "You" ? "win" : "wins"} in ${plies}`;
}

/**
 * @param {string} name
 * @param {(Node | string)[]} value
 */
function fact(name, ...value) {
  return html("div", {}, html("dt", { class: "label" }, name), html("dd", {}, ...value));
}
