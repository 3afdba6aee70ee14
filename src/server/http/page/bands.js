// Reach: the bands on a logarithmic axis, with the moves played and the best line above them.

import { html, svg } from "./dom.js";
import { multiplierOf, resultOf } from "./game.js";
import { counted, log10, short, tiny } from "./numbers.js";

/** @import { Run } from "./api.js" */
/** @import { Game } from "./game.js" */
/** @typedef {(number: bigint | string) => number} Scale */

// In pixels.
const [TOP, BOTTOM, HEIGHT] = [62, 106, 132];
const FINISH_WIDTH = 44;
const PIXELS_PER_BAND = 26;
const PIXELS_PER_CHARACTER = 7;

/**
 * @param {Game} game
 * @param {Run[]} bands
 * @param {string[]} line
 * @param {number} width
 */
export function bandsView(game, bands, line, width) {
  if (bands.length === 0) return [];
  const shown = around(game.position, bands, Math.floor(width / PIXELS_PER_BAND));
  const edges = [...shown.map(({ min }) => BigInt(min)), BigInt(shown[shown.length - 1].max) + 1n];
  const [low, high] = [edges[0], edges[shown.length]];
  const showsFinish = high === game.target;
  const axisWidth = width - (showsFinish ? FINISH_WIDTH : 0);
  const [logLow, logHigh] = [log10(low), log10(high)];
  /** @type {Scale} */
  const x = (number) => ((log10(number) - logLow) / (logHigh - logLow || 1)) * axisWidth;
  /** @param {bigint} position It spans from itself to the next; this is the middle. */
  const place = (position) =>
    position >= game.target && showsFinish
      ? axisWidth + FINISH_WIDTH / 2
      : (x(position) + x(position + 1n)) / 2;

  const arcs = [];
  const multipliers = [...game.moves.map(multiplierOf), ...line.map(BigInt)];
  for (let ply = 0, from = game.positions[0]; ply < multipliers.length && from < high; ply++) {
    const to = from * multipliers[ply];
    const kind = ply < game.moves.length ? "past" : "best";
    if (to >= low) arcs.push(arc(place(from), place(to), multipliers[ply], kind));
    from = to;
  }

  const description = `${counted(bands.length, "band", "bands")} of winning and losing positions`;
  const picture = svg(
    "svg",
    { class: "bands", width, height: HEIGHT, role: "img", "aria-label": description },
    hatching(),
    ...shown.map((run, index) => band(run, x(edges[index]), x(edges[index + 1]))),
    showsFinish && box("finish", axisWidth, width, "end"),
    ...ticks(edges, x, width),
    ...arcs,
    svg("circle", { class: "position", cx: place(game.position), cy: TOP, r: 6.5 }),
  );
  return [picture, legend(shown.length, bands.length)];
}

/**
 * As many bands as fit, starting a little before the position.
 * @param {bigint} position
 * @param {Run[]} bands
 * @param {number} room
 */
function around(position, bands, room) {
  const found = bands.findIndex(({ max }) => position <= BigInt(max));
  const index = found < 0 ? bands.length : found;
  const first = Math.max(0, Math.min(index - Math.floor(room / 4), bands.length - room));
  return bands.slice(first, first + Math.max(room, 1));
}

/**
 * @param {Run} run
 * @param {number} left
 * @param {number} right
 */
function band(run, left, right) {
  const [result, plies] = [resultOf(run), run.plies ?? 0];
  const letter = result === "win" ? "W" : "L";
  const label = [`${letter}${plies}`, letter].find((text) => fits(text, right - left));
  const fares = result === "win" ? "wins" : "loses";
  const title = `From ${short(run.min)} to ${short(run.max)}, the player to move ${fares} in ${plies}`;
  const group = box(result, left, right, label);
  group.prepend(svg("title", {}, title));
  return group;
}

/**
 * @param {string} kind
 * @param {number} left
 * @param {number} right
 * @param {string} [label]
 */
function box(kind, left, right, label) {
  const width = Math.max(right - left - 1, 0.5);
  return svg(
    "g",
    { class: `band ${kind}` },
    svg("rect", { x: left, y: TOP, width, height: BOTTOM - TOP, rx: 3 }),
    label && svg("text", { x: left + width / 2, y: (TOP + BOTTOM) / 2 + 5 }, label),
  );
}

/**
 * Labels the edges that have room, from the last one back.
 * @param {bigint[]} edges
 * @param {Scale} x
 * @param {number} width
 */
function ticks(edges, x, width) {
  let takenFrom = Infinity;
  return edges.toReversed().flatMap((edge) => {
    const label = tiny(edge);
    const half = (label.length * PIXELS_PER_CHARACTER) / 2;
    const middle = Math.min(Math.max(x(edge), half), width - half);
    if (middle + half + 10 > takenFrom) return [];
    takenFrom = middle - half;
    return [
      svg("path", { class: "tick", d: `M${x(edge)} ${BOTTOM + 2}v6` }),
      svg("text", { class: "tick", x: middle, y: HEIGHT - 4 }, label),
    ];
  });
}

/**
 * @param {number} from
 * @param {number} to
 * @param {bigint} multiplier
 * @param {string} kind
 */
function arc(from, to, multiplier, kind) {
  const [middle, rise] = [(from + to) / 2, Math.min(38, 8 + (to - from) / 4)];
  const label = `×${tiny(multiplier)}`;
  return svg(
    "g",
    { class: `arc ${kind}` },
    svg("path", { d: `M${from} ${TOP}Q${middle} ${TOP - 2 * rise} ${to} ${TOP}` }),
    svg("circle", { cx: to, cy: TOP, r: 3 }),
    fits(label, to - from) && svg("text", { x: middle, y: TOP - rise - 6 }, label),
  );
}

/**
 * @param {string} text
 * @param {number} width
 */
function fits(text, width) {
  return (text.length + 1) * PIXELS_PER_CHARACTER <= width;
}

/** Losing bands differ from winning ones in texture as well as in colour. */
function hatching() {
  const size = { width: 7, height: 7 };
  return svg(
    "pattern",
    { id: "hatching", ...size, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" },
    svg("rect", size),
    svg("path", { d: "M1 0v7" }),
  );
}

/**
 * @param {number} shown
 * @param {number} all
 */
function legend(shown, all) {
  /** @param {string} kind @param {string} text */
  const key = (kind, text) => html("span", { class: `key ${kind}` }, text);
  return html(
    "figcaption",
    {},
    key("win", "W: the mover wins"),
    key("loss", "L: loses"),
    key("here", "position"),
    key("best", "best line"),
    html("span", {}, shown < all ? `${shown} of ${short(all)} bands, log scale` : "log scale"),
  );
}
