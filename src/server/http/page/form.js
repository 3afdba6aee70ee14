// The form that chooses the rules.

import { byId } from "./dom.js";
import { FIELDS } from "./game.js";

/** @import { Setup } from "./game.js" */

const form = /** @type {HTMLFormElement} */ (byId("setup"));

byId("to-setup").addEventListener("click", () => form.scrollIntoView());
byId("examples").addEventListener("click", ({ target }) => {
  if (target instanceof HTMLAnchorElement) scrollTo(0, 0);
});

/** @param {(setup: Setup) => void} action */
export function onSetup(action) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const data = new FormData(form);
    const fields = FIELDS.map((name) => [name, `${data.get(name) ?? ""}`.trim()]);
    action(Object.fromEntries(fields));
    // On a narrow screen the form is below the verdict.
    if (event.submitter) scrollTo(0, 0);
  });
  form.addEventListener("change", ({ target }) => {
    if (target instanceof HTMLInputElement && target.type !== "text") form.requestSubmit();
  });
}

/** @param {Setup} setup */
export function showSetup(setup) {
  for (const input of form.querySelectorAll("input")) {
    const text = setup[/** @type {keyof Setup} */ (input.name)];
    if (input.type === "text") input.value = text;
    else input.checked = input.value === text;
  }
  const [isExact, fares] = [setup.game === "exact", setup.misere ? "loses" : "wins"];
  form.multipliers.placeholder = isExact ? "its primes" : "2..9";
  byId("rule").textContent = isExact
    ? `Whoever lands exactly on the target ${fares}. Passing it is a tie.`
    : `Whoever makes the product at least the target ${fares}.`;
}
