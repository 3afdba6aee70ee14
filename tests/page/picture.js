// Takes the picture of the page that the manual shows.

import { join } from "node:path";

import { settled, startBrowser } from "./browser.js";
import { startServer } from "./server.js";

const [server, browser] = await Promise.all([startServer(), startBrowser()]);
try {
  const page = await browser.newPage({
    viewport: { width: 1180, height: 600 },
    deviceScaleFactor: 1.5,
  });
  await page.goto(`${server.url}/#game=reach&target=100000&moves=2,5?`);
  await settled(page);
  await page.screenshot({ path: join(import.meta.dirname, "../../docs/page.png"), fullPage: true });
} finally {
  await Promise.all([server.stop(), browser.close()]);
}
