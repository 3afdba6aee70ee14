// Drives the page in Chromium, against real servers.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { checkPrimeSync } from "node:crypto";
import { after, test } from "node:test";

import axe from "axe-core";

import { settled, startBrowser } from "./browser.js";
import { TOKEN, startServer } from "./server.js";

/** @import { TestContext } from "node:test" */
/** @import { BrowserContextOptions, Page } from "playwright-core" */

const [server, browser] = await Promise.all([startServer(), startBrowser()]);
after(() => Promise.all([server.stop(), browser.close()]));

/** @param {bigint} odd */
function primeFrom(odd) {
  while (!checkPrimeSync(odd)) odd += 2n;
  return odd;
}

/** No budget is enough to split it. Primes of a special form, such as Mersenne's, would not do. */
const HARD_TARGET = primeFrom(3n ** 200n) * primeFrom(7n ** 120n);

/**
 * The test fails if the page throws, breaks its security policy, or asks another host.
 * @param {TestContext} t
 * @param {string} hash
 * @param {BrowserContextOptions & { url?: string }} options
 */
async function open(t, hash, { url = server.url, ...options } = {}) {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(120_000);
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(`${error}`));
  page.on(
    "console",
    (line) => /Content Security|Trusted/.test(line.text()) && faults.push(line.text()),
  );
  page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(`${url}/#${hash}`);
  await settled(page);
  return page;
}

/**
 * @param {Page} page
 * @param {string} hash
 */
async function visit(page, hash) {
  await page.evaluate((hash) => {
    location.hash = hash;
    return new Promise((resolve) => addEventListener("hashchange", () => resolve(true)));
  }, hash);
  await settled(page);
}

/**
 * @param {Page} page
 * @param {string | RegExp} name
 */
async function press(page, name) {
  await page.getByRole("button", { name }).click();
  await settled(page);
}

/** @param {Page} page @param {number | string} multiplier */
const play = (page, multiplier) => press(page, `Play ${multiplier}:`);
/** @param {Page} page */
const headline = (page) => page.locator("#verdict h2").textContent();
/** @param {Page} page @param {string} selector */
const texts = (page, selector) => page.locator(selector).allTextContents();

test("a whole game of reach, back and forward", async (t) => {
  const page = await open(t, "");
  assert.equal(await headline(page), "Player A wins in 5 plies");
  assert.deepEqual(await texts(page, ".value"), ["Wins in 5", "Loses in 6", "Loses in 4"]);
  assert.deepEqual(await texts(page, ".band text"), ["W5", "L4", "W3", "L2", "W1", "end"]);
  assert.equal(await page.locator(".arc.best").count(), 5);

  for (const multiplier of [4, 2, 7, 2, 9]) await play(page, multiplier);
  assert.equal(await headline(page), "Player A won");
  assert.ok(page.url().endsWith("#game=reach&target=1000&moves=4,2,7,2,9"));

  await press(page, "Back");
  assert.equal(await headline(page), "Player A wins in 1 ply");
  await press(page, "Restart");
  await press(page, "Forward");
  assert.equal(await headline(page), "Player A wins in 4 plies");
  await page.goBack();
  await page.getByText("Player A wins in 5 plies").waitFor();
});

test("a whole game of exact, chosen in the form", async (t) => {
  const page = await open(t, "");
  await page.getByLabel("Exact").check();
  await page.getByLabel("Target", { exact: true }).fill("2^2 * 3");
  await press(page, "Solve");
  assert.equal(await headline(page), "Player A wins in 3 plies");
  const piles = [];
  for (const multiplier of [2, 3, 2]) {
    await play(page, multiplier);
    piles.push(await page.locator(".discs .needed").count());
  }
  assert.deepEqual(piles, [2, 1, 0]);
  assert.equal(await headline(page), "Player A won");

  await page.getByLabel("Misère play").check();
  await settled(page);
  assert.equal(await headline(page), "A tie, with best play");
});

test("the solver answers, and a mistake is marked", async (t) => {
  const page = await open(t, "game=exact&target=24&solver=second");
  await play(page, 2);
  await page.getByRole("button", { name: "Play 2: loses in 2" }).waitFor();
  assert.deepEqual(await texts(page, ".played"), ["You×2?", "solver×2"]);
  await play(page, 2);
  await page.getByText("The solver won").waitFor();

  await page.reload();
  await page.getByText("You threw away the outcome with ×2").waitFor();
  await press(page, "Back");
  assert.ok(page.url().endsWith("moves=2?,2"));
});

test("a game can be played by keyboard alone", async (t) => {
  const page = await open(t, "game=reach&target=162&solver=second");
  while (!(await page.locator(".move:focus").count())) await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await page.getByText("You win in 1 ply").waitFor();
  await settled(page);
  await page.keyboard.press("Enter");
  await page.getByText("You won").waitFor();
  await page.keyboard.press("ArrowLeft");
  await page.getByText("You win in 1 ply").waitFor();
});

test("4,096 bits, to a last move that passes the largest number", async (t) => {
  const page = await open(t, "target=2^4096-1");
  assert.match((await headline(page)) ?? "", /wins in 1,965 plies/);
  await page.getByText("of 1,965 bands").waitFor();
  await page.getByLabel("Start from").fill("2^4095");
  await press(page, "Solve");
  await play(page, 9);
  assert.equal(await headline(page), "Player A won");
});

test("a billion multipliers", async (t) => {
  const page = await open(t, "target=10^10-1+1&multipliers=2..10^9");
  assert.deepEqual(await texts(page, ".count"), ["5 moves", "3 moves", "999,999,991 moves"]);
  await page.getByLabel("Any other multiplier").fill("10^9 + 1");
  await press(page, /^Play$/);
  assert.deepEqual(await texts(page, ".played"), []);
  await page.getByLabel("Any other multiplier").fill("123,456");
  await press(page, /^Play$/);
  assert.deepEqual(await texts(page, ".played"), ["A×123,456?"]);
});

test("a detail that is too large spoils nothing else", async (t) => {
  const page = await open(t, "target=2^4095&multipliers=2");
  assert.equal(await headline(page), "Player A wins in 4,095 plies");
  assert.deepEqual(await texts(page, ".notice h2"), ["There is too much to show"]);
  assert.deepEqual(await texts(page, ".move"), ["×2"]);
});

test("a slow query says so, and gives way to the next", async (t) => {
  const page = await open(t, "");
  await page.goto(`${server.url}/#game=exact&target=${HARD_TARGET}`);
  await page.getByText("Solving…").waitFor();
  await page.getByRole("link", { name: "A tie to throw away" }).click();
  await page.getByText("A tie, with best play").waitFor();
});

test("a budget that runs out", async (t) => {
  const { url, stop } = await startServer({ flags: ["--default-budget", "300ms"] });
  t.after(stop);
  const page = await open(t, `game=exact&target=${HARD_TARGET}`, { url });
  assert.equal(await headline(page), "The solver ran out of time");

  const partial = await open(t, `game=exact&target=6*${HARD_TARGET}`, { url });
  assert.equal(await headline(partial), "A tie, with best play");
  assert.deepEqual(await texts(partial, ".move"), ["×2"]);
  assert.equal(await partial.locator(".discs .unknown").count(), 1);
});

test("a server that goes down and comes back", async (t) => {
  const first = await startServer();
  t.after(first.stop);
  const page = await open(t, "", { url: first.url });
  await first.stop();
  await play(page, 4);
  assert.equal(await headline(page), "The server does not answer");
  t.after((await startServer({ address: first.address })).stop);
  await press(page, "Try again");
  assert.equal(await headline(page), "Player A wins in 4 plies");
});

test("a server that wants a token", async (t) => {
  const { url, stop } = await startServer({ wantsToken: true });
  t.after(stop);
  const page = await open(t, "", { url });
  assert.equal(await headline(page), "This server wants a token");
  const attempts = [
    ["wrong", "The server refused that token"],
    [TOKEN, "Player A wins in 5 plies"],
  ];
  for (const [token, expected] of attempts) {
    await page.getByRole("textbox", { name: "Token" }).fill(token);
    await press(page, "Use token");
    assert.equal(await headline(page), expected);
  }
  assert.ok(!`${page.url()} ${await page.content()}`.includes(TOKEN));
});

test("bad input is explained, and stays text", async (t) => {
  const markup = "<b id=injected>1</b>";
  const explanations = [
    [`target=${markup}`, markup],
    [`moves=${markup}`, markup],
    [`multipliers=${markup}`, markup],
    [`game=${markup}`, "reach or exact"],
    ["target=9^9^9", "a whole number"],
    ["target=9^999999999", "from 1 to 2^4096 - 1"],
    ["target=1,5", "a whole number"],
    ["multipliers=2-9", "as 2..9"],
    ["target=5&moves=9,9", "not those of a game"],
    ["multipliers=9..2", "INVALID_MULTIPLIERS"],
  ];
  const page = await open(t, "");
  for (const [hash, explanation] of explanations) {
    await visit(page, hash);
    assert.equal(await headline(page), "That is not a valid game", hash);
    assert.ok((await page.locator("#verdict").textContent())?.includes(explanation), hash);
    assert.equal(await page.locator("#injected").count(), 0);
  }
});

test("the curl command asks the same query", async (t) => {
  const page = await open(t, "target=1000&multipliers=2,9&misere=1&moves=2");
  const [curl, grpcurl] = await texts(page, "pre");
  const printed = execFileSync("sh", ["-c", curl], {
    stdio: "pipe",
    env: { PATH: process.env.PATH },
  });
  const { verdict } = JSON.parse(`${printed}`);
  assert.ok((await page.locator(".explanation").textContent())?.startsWith(verdict.explanation));
  assert.equal(/-d '.*'/.exec(grpcurl)?.[0], /-d '.*'/.exec(curl)?.[0]);
});

test("only a named origin may call from another page", async (t) => {
  const named = await startServer({ flags: ["--http-allow-origin", server.url], wantsToken: true });
  const other = await startServer();
  const page = await browser.newPage();
  t.after(() => Promise.all([named.stop(), other.stop(), page.close()]));
  // A document of that origin which has no content security policy.
  await page.goto(`${server.url}/healthz`);
  /** @param {string} url */
  const call = (url) =>
    page.evaluate(
      ([url, token]) => {
        const headers = { "content-type": "application/json", authorization: `Bearer ${token}` };
        const request = {
          method: "POST",
          headers: { ...headers, "connect-timeout-ms": "99999" },
          body: "{}",
        };
        return fetch(`${url}/mulgame.v1.SolverService/GetStats`, request).then(
          ({ ok }) => ok,
          String,
        );
      },
      [url, TOKEN],
    );
  assert.equal(await call(named.url), true);
  assert.match(`${await call(other.url)}`, /Failed to fetch/);
});

for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
  test(`it fits a phone and passes axe's checks, in ${colorScheme}`, async (t) => {
    const hashes = [
      "moves=2?",
      "target=2^4096-1",
      "game=exact&target=2^50*3^49*7&moves=7",
      "target=x",
    ];
    const page = await open(t, "", { colorScheme, viewport: { width: 340, height: 700 } });
    await page.evaluate(axe.source);
    for (const hash of hashes) {
      await visit(page, hash);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 340, hash);
      /** @type {axe.AxeResults} */
      const { violations } = await page.evaluate("axe.run()");
      const found = violations.flatMap(({ id, nodes }) =>
        nodes.map(({ html }) => `${id}: ${html}`),
      );
      assert.deepEqual(found, [], hash);
    }
  });
}
