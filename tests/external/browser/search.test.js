// The book's search, from its files and by keyboard.

import assert from "node:assert/strict";
import { inBrowsers } from "./harness.js";

inBrowsers({}, (test) => {
  test("the / key leads from a chapter to the search box", async (page) => {
    await page.open("04-growth.html");
    await Promise.all([page.waitForNavigation(), page.press("/")]);
    await page.waitForFunction(() => document.activeElement.id === "query");
  });

  test("a word is found in another form or case, and inside a C name", async (page) => {
    await page.open("search.html");
    for (const [query, excerpt] of [
      ["reject", "rejected"],
      ["submit", "executor_submit"],
      ["REJECTED", "rejection"],
      ["pthread_cond_wait(&", "pthread_cond_wait(&"],
    ]) {
      await page.fill("#query", query);
      assert((await page.text("#results")).includes(excerpt), `${query} does not find ${excerpt}`);
    }
  });

  test("a query stays text", async (page) => {
    await page.open("search.html");
    await page.fill("#query", "<img src=x>.*(");
    assert.equal(await page.$("main img"), null);
    assert((await page.text("#found")).includes("<img src=x>.*("));
  });

  test("Down and Enter open a result, and Back returns to the results", async (page) => {
    await page.open("search.html");
    await page.fill("#query", "maximum you never reach");
    await page.press("ArrowDown");
    assert.equal(await page.text("#results a:focus"), "The maximum you never reach");
    await Promise.all([page.waitForNavigation(), page.press("Enter")]);
    assert.match(new URL(page.url()).pathname, /\/04-growth\.html$/);
    // Not page.goBack(): it waits for a load event, and Firefox restores the page without one.
    await page.evaluate(() => history.back());
    await page.waitForText("#results a", "The maximum you never reach");
  });
});
