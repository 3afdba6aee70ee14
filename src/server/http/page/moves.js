// Every move with its value, best first.

import { button, html, prompt } from "./dom.js";
import { resultOf } from "./game.js";
import { InputError, counted, numeral, parseNumber, short } from "./numbers.js";

/** @import { Run, Value } from "./api.js" */
/** @typedef {(multiplier: bigint, value: Value) => void} Play */

/** A longer run shows only its ends. */
const LONGEST_RUN = 12n;
const MAX_RUNS = 24;

/**
 * @param {Run[]} runs
 * @param {Play} play
 */
export function movesView(runs, play) {
  const byMerit = [...Map.groupBy(runs, merit)].sort(([a], [b]) => b - a);
  const groups = byMerit.map(([, group]) => group);
  const hidesSome =
    runs.some((run) => width(run) > LONGEST_RUN) || groups.some(({ length }) => length > MAX_RUNS);
  return [
    html("ol", { class: "values" }, ...groups.map((group) => row(group, play))),
    hidesSome && anyMove(runs, play),
  ];
}

/** @param {Value} value */
function merit(value) {
  const sign = { win: 1, tie: 0, loss: -1 }[resultOf(value)];
  return sign * (Number.MAX_SAFE_INTEGER - (value.plies ?? 0));
}

/** @param {Value} value */
function describe(value) {
  const plies = short(value.plies ?? 0);
  return { win: `Wins in ${plies}`, tie: "Ties", loss: `Loses in ${plies}` }[resultOf(value)];
}

/** @param {Run} run */
function width({ min, max }) {
  return BigInt(max) - BigInt(min) + 1n;
}

/**
 * @param {Run[]} runs They share one value.
 * @param {Play} play
 */
function row(runs, play) {
  const [value] = runs;
  /** @param {bigint} multiplier */
  const move = (multiplier) => {
    const label = `Play ${short(multiplier)}: ${describe(value).toLowerCase()}`;
    const attributes = { class: "move", "aria-label": label };
    return button(attributes, () => play(multiplier, value), "×", numeral(multiplier));
  };
  /** @param {string} text */
  const gap = (text) => html("span", { class: "hint" }, text);
  const moves = runs.slice(0, MAX_RUNS).flatMap((run) => {
    const min = BigInt(run.min);
    if (width(run) > LONGEST_RUN) return [move(min), gap("to"), move(BigInt(run.max))];
    return Array.from({ length: Number(width(run)) }, (_, step) => move(min + BigInt(step)));
  });
  const count = runs.reduce((sum, run) => sum + width(run), 0n);
  return html(
    "li",
    { class: resultOf(value) },
    html("span", { class: "value" }, describe(value)),
    html("div", {}, ...moves, runs.length > MAX_RUNS && gap("and more")),
    html("span", { class: "hint count" }, counted(count, "move", "moves")),
  );
}

/**
 * @param {Run[]} runs
 * @param {Play} play
 */
function anyMove(runs, play) {
  const label = "Any other multiplier";
  const input = html("input", { placeholder: label, "aria-label": label, required: "" });
  input.addEventListener("input", () => input.setCustomValidity(""));
  return prompt(input, "Play", (text) => {
    try {
      const multiplier = parseNumber(text, "A multiplier");
      const run = runs.find(
        ({ min, max }) => BigInt(min) <= multiplier && multiplier <= BigInt(max),
      );
      if (!run) throw new InputError(`${short(multiplier)} is not a legal move.`);
      play(multiplier, run);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      input.setCustomValidity(error.message);
      input.reportValidity();
    }
  });
}
