// Exact: a pile for each prime of the target, with a disc for each time that it is still needed.

import { button, html } from "./dom.js";
import { numeral, short } from "./numbers.js";

/** @import { Factorization } from "./api.js" */
/** @import { Game } from "./game.js" */

const MAX_DISCS = 10;

/**
 * @param {Game} game
 * @param {Factorization} factorization
 * @param {() => void} retry
 */
export function pilesView(game, { factors = [], unfactored }, retry) {
  const perDisc = Math.ceil(Math.max(1, ...factors.map(({ exponent }) => exponent)) / MAX_DISCS);
  const piles = factors.map(({ prime, exponent }) => {
    const left = exponent - timesDivided(game.position, BigInt(prime));
    const discs = Array.from({ length: Math.ceil(exponent / perDisc) }, (_, index) =>
      index * perDisc < left ? "needed" : "taken",
    );
    const note =
      left < 0 ? `${short(-left)} too many` : `${short(left)} of ${short(exponent)} left`;
    return pile(prime, discs, note);
  });
  if (unfactored) piles.push(pile(unfactored, ["unknown"], "not yet factored"));
  if (piles.length === 0) return [];

  return [
    html("ul", { class: "piles", tabindex: 0, "aria-label": "The target's primes" }, ...piles),
    html(
      "figcaption",
      {},
      html("span", { class: "key win" }, "still needed"),
      html("span", { class: "key taken" }, "played"),
      perDisc > 1 && html("span", {}, `a disc stands for up to ${perDisc}`),
      game.target % game.position !== 0n &&
        html("span", {}, "the position no longer divides the target"),
      unfactored && button({}, retry, "Keep factoring"),
    ),
  ];
}

/**
 * @param {string} base
 * @param {string[]} discs From the bottom up.
 * @param {string} note
 */
function pile(base, discs, note) {
  return html(
    "li",
    {},
    html("div", { class: "discs" }, ...discs.map((kind) => html("span", { class: kind }))),
    numeral(base),
    html("span", { class: "hint" }, note),
  );
}

/**
 * @param {bigint} number
 * @param {bigint} prime
 */
function timesDivided(number, prime) {
  let times = 0;
  for (; number % prime === 0n; number /= prime) times++;
  return times;
}
