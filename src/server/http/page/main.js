// Shows the game that the address holds. Every action changes the address, and shows it again.

import { showAnalysis } from "./analysis.js";
import { byId, focusOn, replace } from "./dom.js";
import { onSetup, showSetup } from "./form.js";
import { Game, readAddress, writeAddress } from "./game.js";
import { notice } from "./panel.js";
import { forgetPicture } from "./picture.js";
import { historyView } from "./verdict.js";

/** @import { Address, Move } from "./game.js" */

/** @type {Game | undefined} */
let game;
/** @type {Move[]} The moves that Forward would play again. */
let undone = [];
/** Ends the calls for the position shown. */
let calls = new AbortController();

/**
 * @param {Address} address
 * @param {"pushState" | "replaceState"} how
 */
function go(address, how = "pushState") {
  const hash = writeAddress(address);
  if (hash !== location.hash) history[how](null, "", hash);
  show();
}

/**
 * Goes back or forward to a ply, or past it in that direction if it is the solver's.
 * @param {number} ply
 */
function goTo(ply) {
  if (!game) return;
  const all = [...game.moves, ...undone];
  if (game.solverMovesAt(ply)) ply += ply < game.moves.length && ply > 0 ? -1 : 1;
  go({ setup: game.setup, moves: all.slice(0, Math.max(ply, 0)) });
}

function retry() {
  forgetPicture();
  show();
}

function show() {
  calls.abort();
  calls = new AbortController();
  const [address, before] = [readAddress(location.hash), game];
  showSetup(address.setup);
  try {
    game = new Game(address);
  } catch (error) {
    game = undefined;
    forgetPicture();
    document.body.dataset.state = "invalid";
    replace(byId("verdict"), [notice(error, retry)]);
    byId("verdict").ariaBusy = "false";
    return;
  }
  const isSameGame = before && rulesOf(before) === rulesOf(game);
  const earlier = isSameGame ? [...before.moves, ...undone] : [];
  const wentAlong = game.moves.every((move, ply) => move === earlier[ply]);
  undone = wentAlong ? earlier.slice(game.moves.length) : [];
  showControls(game);
  const { setup, moves } = game;
  showAnalysis(game, calls.signal, {
    retry,
    play: (move) => go({ setup, moves: [...moves, move] }),
    // One step of the browser's history undoes a move and its reply.
    reply: (move) => go({ setup, moves: [...moves, move] }, "replaceState"),
  });
}

/** @param {Game} game */
function rulesOf(game) {
  return JSON.stringify([game.rules, `${game.positions[0]}`]);
}

/** @param {Game} game */
function showControls(game) {
  const isAtStart = game.moves.length <= (game.solverMovesAt(0) ? 1 : 0);
  // Unlike `disabled`, this lets a button keep the focus.
  byId("restart").ariaDisabled = byId("back").ariaDisabled = `${isAtStart}`;
  byId("forward").ariaDisabled = `${undone.length === 0}`;
  const hadFocus = byId("history").contains(document.activeElement);
  replace(byId("history"), historyView(game, undone, goTo));
  if (hadFocus) focusOn("#history [aria-current=true]");
}

onSetup((setup) => {
  const { setup: before, moves } = readAddress(location.hash);
  const onlySidesChanged =
    setup.solver !== before.solver &&
    JSON.stringify({ ...setup, solver: before.solver }) === JSON.stringify(before);
  go({ setup, moves: onlySidesChanged ? moves : [] });
});

const buttons = { restart: () => 0, back: () => plies() - 1, forward: () => plies() + 1 };
const plies = () => game?.moves.length ?? 0;
for (const [id, ply] of Object.entries(buttons)) {
  byId(id).addEventListener("click", () => byId(id).ariaDisabled === "true" || goTo(ply()));
}

addEventListener("keydown", (event) => {
  const isTaken = event.target instanceof HTMLInputElement || event.altKey || event.metaKey;
  const id = { ArrowLeft: "back", ArrowRight: "forward" }[event.key];
  if (id && !isTaken) byId(id).click();
});

addEventListener("hashchange", show);
show();
