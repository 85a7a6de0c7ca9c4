// Saves a picture of a page of the book, or of a server on 127.0.0.1, in each browser.

import { mkdirSync } from "node:fs";
import { BUILD, newPage } from "./harness.js";
import { BROWSERS, launch } from "./launch.js";

const [address, width = "1280", scheme = "light"] = process.argv.slice(2);
if (!address || !/^[1-9]\d{2,3}$/.test(width) || !["light", "dark"].includes(scheme)) {
  console.error("usage: node tests/external/browser/screenshot.js PAGE[#ID] [WIDTH] [light|dark]");
  process.exit(2);
}

mkdirSync(`${BUILD}/screenshots`, { recursive: true });
for (const name of BROWSERS) {
  const path = `${BUILD}/screenshots/${address.replace(/\W+/g, "-")}-${width}-${scheme}-${name}.png`;
  const browser = await launch(name, { dark: scheme === "dark", reducedMotion: true });
  try {
    const page = await newPage(browser);
    await page.resize(Number(width), 1200);
    await page.open(address);
    await page.waitForFunction(() => !document.querySelector("[aria-busy=true]"));
    await page.screenshot({ path });
    console.log(path);
  } catch (error) {
    console.error(`screenshot: ${error.message}`);
    process.exitCode = 1;
  } finally {
    await browser.close();
  }
}
