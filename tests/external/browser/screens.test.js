// Every page of the book on a phone, where the faults of layout show, and what the pages
// share on a desktop too. The browser asks for dark colours; search.test.js sees the light ones.

import assert from "node:assert/strict";
import { readFileSync, readdirSync, statSync } from "node:fs";
import { BOOK, inBrowsers } from "./harness.js";

// The pages that show source files share a template, so the largest will do.
const size = (name) => statSync(BOOK + name).size;
const names = readdirSync(BOOK).filter((name) => name.endsWith(".html")).sort((a, b) => size(b) - size(a));
const isFile = (name) => name.startsWith("file-");
const pages = [...names.filter((name) => !isFile(name)), names.find(isFile)];
assert(pages.includes("index.html"), `${BOOK} has no book`);

const hasLightText = (body) => getComputedStyle(body).color.match(/\d+/)[0] > 127;

// Runs in the page.
function layoutFaults() {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const faults = all(".predict + .output, .predict + .listing:has(pre.text)").map(() => "an output gives a Predict away");
  for (const answer of all("details")) answer.open = true;

  const root = document.documentElement;
  if (root.scrollWidth > root.clientWidth) faults.push("it scrolls sideways");
  for (const svg of all("figure > .scroll > svg")) {
    const sizes = [...svg.querySelectorAll("text")].map((text) => parseFloat(getComputedStyle(text).fontSize));
    const smallest = Math.min(...sizes) * svg.getBoundingClientRect().width / svg.viewBox.baseVal.width;
    if (smallest < 10.9) faults.push(`a figure has text of ${smallest.toFixed(1)} pixels`);
  }
  for (const table of all(".scroll > table").filter((table) => table.offsetWidth > table.parentElement.clientWidth + 1)) {
    table.style.cssText = "min-width: 0; width: min-content";
    if (table.offsetWidth <= table.parentElement.clientWidth) faults.push("a table that would fit is cut off");
  }
  for (const link of all(":is(.listing, .output) > .label a:not([href*='lines='])")) faults.push(`${link.text} opens unmarked`);
  return faults;
}

const isInView = (element) => {
  const { top, bottom } = element.getBoundingClientRect();
  return top >= 0 && bottom > top && bottom <= innerHeight;
};
const follow = (page, selector) => Promise.all([page.waitForNavigation(), page.click(selector)]);

inBrowsers({ dark: true }, (test) => {
  test("every page is readable on a phone", async (page) => {
    const faults = [];
    await page.resize(360);
    for (const name of pages) {
      await page.open(name);
      faults.push(...(await page.evaluate(layoutFaults)).map((fault) => `${name}: ${fault}`));
    }
    assert.deepEqual(faults, []);
  });

  test("on a phone, the symptom index is on the first screen and the menu opens at the chapter", async (page) => {
    await page.resize(360, 740);
    await page.open("index.html");
    assert(await page.$eval(".shortcuts [href^=A-symptoms]", isInView));
    await page.open("J-changes.html");
    await page.click("#book-menu");
    assert(await page.$eval("#book-sidebar [aria-current=page]", isInView));
    const parts = [...readFileSync("chapters/theme/book.yaml", "utf8").matchAll(/from: .*title: (.*) }/g)];
    assert.deepEqual(await page.$$eval("#book-sidebar p", (all) => all.map((p) => p.textContent)), parts.map((part) => part[1]));
  });

  test("on a desktop, a chapter fits, follows the colour scheme and its switch, and animates", async (page) => {
    await page.open("04-growth.html");
    assert.deepEqual(await page.evaluate(layoutFaults), []);
    assert(await page.$eval("body", hasLightText));
    await page.click("#book-theme");
    assert(!await page.$eval("body", hasLightText));
    assert(await page.$eval("#playground [name=submit]", (button) => button.click() ?? document.getAnimations().length));
  });

  test("a listing is copied, opens its file with its lines marked, and is returned to", async (page) => {
    await page.open("02-smallest-pool.html");
    const listing = ".listing:has([href*='smallest-pool.h'])";
    const code = await page.$eval(`${listing} pre`, (pre) => pre.textContent);
    // A test may not read the clipboard, so it notes what is written there.
    await page.evaluate(() => { navigator.clipboard.writeText = async (text) => { window.copied = text; }; });
    await page.click(`${listing} .copy`);
    assert.equal(await page.evaluate(() => window.copied), code);

    await follow(page, `${listing} .label a`);
    const marked = await page.$$eval(".listed", (lines) => lines.map((line) => line.textContent));
    assert.deepEqual(marked.filter(Boolean), code.split("\n").filter(Boolean));
    assert(await page.$eval(".listed", isInView) && await page.$eval(".back a", isInView));
    await follow(page, ".back a");
    assert(await page.$eval(`${listing} .label a`, isInView));
  });
});
