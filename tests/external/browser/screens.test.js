// Every page of the book, on a phone and a desktop, light and dark.

import assert from "node:assert/strict";
import { readdirSync, statSync } from "node:fs";
import { BOOK, inBrowsers } from "./harness.js";

// The pages that show source files share a template, so the largest of each kind will do.
const kind = (name) => (name.startsWith("file-") ? name.match(/\.(\w+)\.html$/)?.[1] ?? "folder" : name);
const size = (name) => statSync(BOOK + name).size;
const names = readdirSync(BOOK).filter((name) => name.endsWith(".html")).sort((a, b) => size(a) - size(b));
const pages = [...new Map(names.map((name) => [kind(name), name])).values()];
assert(pages.includes("index.html"), `${BOOK} has no book`);

const hasLightText = (body) => getComputedStyle(body).color.match(/\d+/)[0] > 127;

for (const dark of [false, true]) {
  inBrowsers({ dark }, (test) => {
    test("no page scrolls sideways or ignores the colour scheme", async (page) => {
      const faults = [];
      const widths = [360, 1280];
      for (const name of pages) {
        await page.open(name);
        await page.$$eval("details", (answers) => answers.forEach((answer) => { answer.open = true; }));
        // Starting at the last page's width saves a layout.
        for (const width of widths.reverse()) {
          await page.resize(width);
          const where = `${name}, ${width} wide,`;
          const excess = await page.overflow();
          if (excess > 0) faults.push(`${where} scrolls sideways by ${excess} pixels`);
          if (await page.$eval("body", hasLightText) !== dark) faults.push(`${where} has the wrong colours`);
        }
      }
      assert.deepEqual(faults, []);
    });
  });
}
