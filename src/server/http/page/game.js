// A game in progress, and the address that holds it.

import { InputError, parseNumber } from "./numbers.js";

/** @import { Query, Value } from "./api.js" */

/** The form's fields and the address's, as typed. `solver` is the side that it plays, if any. */
export const FIELDS = /** @type {const} */ ([
  "game",
  "target",
  "multipliers",
  "start",
  "misere",
  "solver",
]);

/**
 * @typedef {Record<typeof FIELDS[number], string>} Setup
 * @typedef {string} Move A multiplier, followed by "?" if it threw away the outcome.
 * @typedef {{ setup: Setup, moves: Move[] }} Address
 */

/**
 * @param {string} hash
 * @returns {Address}
 */
export function readAddress(hash) {
  // A plus is arithmetic here, and no space.
  const fields = new URLSearchParams(hash.slice(1).replaceAll("+", "%2B"));
  const setup = /** @type {Setup} */ (
    Object.fromEntries(FIELDS.map((name) => [name, fields.get(name) ?? ""]))
  );
  setup.game ||= "reach";
  setup.target ||= "1000";
  setup.misere = ["", "0", "false"].includes(setup.misere) ? "" : "1";
  return { setup, moves: fields.get("moves")?.split(",").filter(Boolean) ?? [] };
}

/** @param {Address} address */
export function writeAddress({ setup, moves }) {
  const fields = Object.entries({ ...setup, moves: moves.join() }).filter(([, text]) => text);
  const hash = `#${new URLSearchParams(fields)}`.replaceAll("+", "%20");
  return hash.replace(/%2B|%2C|%3F|%5E/g, decodeURIComponent);
}

/** @param {Move} move */
export function multiplierOf(move) {
  return parseNumber(move.replace(/\?$/, ""), "A move");
}

/**
 * How the player to move fares.
 * @param {Value} value
 */
export function resultOf({ outcome }) {
  if (outcome === "OUTCOME_TIE") return "tie";
  return outcome === "OUTCOME_FIRST_PLAYER_WINS" ? "win" : "loss";
}

export class Game {
  /** @param {Address} address */
  constructor({ setup, moves }) {
    if (!["reach", "exact"].includes(setup.game)) {
      throw new InputError("The game must be reach or exact.");
    }
    if (!["", "first", "second"].includes(setup.solver)) {
      throw new InputError("The solver must play first or second.");
    }
    this.setup = setup;
    this.moves = moves;
    this.isReach = setup.game === "reach";
    this.target = parseNumber(setup.target, "The target");
    this.position = parseNumber(setup.start.trim() || "1", "The start");
    /** The start, and the position after each move. */
    this.positions = [this.position];
    for (const multiplier of moves.map(multiplierOf)) {
      if (multiplier < 2n || this.position >= this.target) {
        throw new InputError("The moves in the address are not those of a game.");
      }
      this.position *= multiplier;
      this.positions.push(this.position);
    }
    /** @type {Query} The query from position 1, with no details. */
    this.rules = {
      game: this.isReach ? "GAME_REACH" : "GAME_EXACT",
      target: `${this.target}`,
      ...parseMultipliers(setup.multipliers.trim()),
      misere: setup.misere ? true : undefined,
    };
  }

  /**
   * @param {Query["details"]} details
   * @returns {Query}
   */
  query(details) {
    const position = this.position > 1n ? `${this.position}` : undefined;
    return { ...this.rules, position, details };
  }

  /** @param {number} ply */
  solverMovesAt(ply) {
    return this.setup.solver === (ply % 2 === 0 ? "first" : "second");
  }

  /** @param {number} ply */
  playerAt(ply) {
    if (this.setup.solver) return this.solverMovesAt(ply) ? "The solver" : "You";
    return ply % 2 === 0 ? "Player A" : "Player B";
  }
}

/**
 * @param {string} text
 * @returns {Pick<Query, "range" | "set">}
 */
function parseMultipliers(text) {
  if (text === "") return {};
  /** @param {string} each */
  const multiplier = (each) => {
    const number = parseNumber(each, "A multiplier");
    if (number >= 2n ** 64n) throw new InputError("A multiplier must be below 2^64.");
    return `${number}`;
  };
  const ends = text.split("..");
  if (ends.length === 2) return { range: { min: multiplier(ends[0]), max: multiplier(ends[1]) } };
  // "2-9" would be read as a subtraction.
  if (/^\d+\s*-\s*\d+$/.test(text)) throw new InputError("Write a range of multipliers as 2..9.");
  return { set: { values: text.split(",").map(multiplier) } };
}
