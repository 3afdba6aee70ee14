// Starts the system's Chromium, headless.

import { chromium } from "playwright-core";

export function startBrowser() {
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
    args: ["--disable-gpu", "--disable-quic"],
  });
}

/**
 * Waits until every part of the page has its answer.
 * @param {import("playwright-core").Page} page
 */
export async function settled(page) {
  await page.locator("#verdict[aria-busy=false]").waitFor();
  await page.locator("[aria-busy=true]").first().waitFor({ state: "detached" });
}
