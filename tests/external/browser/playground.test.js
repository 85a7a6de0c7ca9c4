// The playground, by mouse and by keyboard. What it shows after each step of a recorded
// scenario must be what the real JDK or Tomcat did.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { inBrowsers } from "./harness.js";

const click = (page, name) => page.click(`#playground [name=${name}]`);
const setNumber = (page, name, value) => page.fill(`#playground [name=${name}]`, value);
const setPolicy = (page, policy) => page.select("#playground [name=policy]", policy);
const says = async (page, selector, text) => assert.equal(await page.text(`#playground ${selector}`), text);

// Takes the settings of a scenario's first line. The Tomcat side always prestarts.
async function configure(page, { core, max, queue, reject } = {}) {
  await page.open("06-tomcat-growth.html");
  if (core) await setNumber(page, "core", core);
  if (max) await setNumber(page, "max", max);
  if (queue === "unbounded") await click(page, "unbounded");
  else if (queue) await setNumber(page, "queue", queue);
  if (reject) await setPolicy(page, reject);
}

// Runs in the page, and returns a trace's task, result, threads, running and queued columns.
function drawnColumns(pool) {
  const tasks = (selector) => [...pool.querySelectorAll(selector)].map((chip) => Number(chip.textContent));
  const ranges = (ids) => ids.map((id, i) => {
    if (id - 1 !== ids[i - 1]) return `,${id}`;
    return id + 1 !== ids[i + 1] ? `-${id}` : "";
  }).join("").slice(1) || "-";
  const news = pool.querySelector(".news");
  return [
    news.textContent.match(/^Task (\d+)/)?.[1] ?? "-",
    news.dataset.result,
    String(tasks(".threads button").length),
    ranges(tasks(".threads .running").sort((a, b) => a - b)),
    ranges(tasks(".queue .waiting")),
  ];
}

// Returns the words of each line, up to the first shutdown: the playground has none.
function readSteps(file) {
  const text = readFileSync(`tests/scenarios/named/${file}`, "utf8").split(/^shutdown/m)[0];
  return text.split("\n").filter((line) => /^[^#]/.test(line)).map((line) => line.trim().split(/\s+/));
}

// Returns a row of the trace for each step.
async function play(page, [[, ...words], ...steps]) {
  const settings = Object.fromEntries(words.map((word) => word.split("=")));
  const pool = `#playground .${settings.growth ?? "queue-first"}`;
  const row = async (step) => [step, ...await page.$eval(pool, drawnColumns)];
  await configure(page, settings);
  const rows = [await row("pool")];
  for (const [step, number = 1] of steps) {
    for (let left = step === "submit" ? number : 1; left > 0; left--) {
      await (step === "finish" ? page.click(`${pool} button[data-task="${number}"]`) : click(page, step));
      rows.push(await row(step));
    }
  }
  return rows;
}

async function aNewTaskMoves(page) {
  await configure(page);
  return page.$eval("[name=submit]", (button) => {
    button.click();
    return document.getAnimations().length > 0;
  });
}

inBrowsers({}, (test) => {
  test("tasks glide", async (page) => assert(await aNewTaskMoves(page)));
});

// With motion reduced, no click is aimed at a moving task.
inBrowsers({ reducedMotion: true }, (test) => {
  test("tasks do not glide", async (page) => assert(!await aNewTaskMoves(page)));

  for (const name of ["bounded-queue", "tomcat-growth", "tomcat-reuses-idle", "shrink", "policy-discard-oldest"]) {
    test(`${name} matches its recorded trace`, async (page) => {
      const recorded = readSteps(`${name}.trace`).slice(1).map((row) => [0, 1, 2, 3, 5, 6].map((i) => row[i]));
      assert.deepEqual(await play(page, readSteps(`${name}.scenario`)), recorded);
    });
  }

  test("the keyboard is enough", async (page) => {
    await configure(page);
    await page.focus("#playground [name=core]");
    await page.press("Tab", "ArrowUp"); // max 5
    await page.press("Tab", "Tab", "Tab", "Tab", "Enter", " ", "Enter"); // three tasks
    await says(page, ".spoken", "JDK pool: Task 3 waits in the queue because every thread is busy and the "
      + "queue has room. Threads 2 of 5. Queue 1 of 2. Tomcat pool: Task 3 gets a new thread because "
      + "every thread is busy and there are fewer than max. Threads 3 of 5. Queue 0 of 2.");
    await page.press("Tab", "Tab", "Tab", "Enter"); // let time pass
    await page.press("Tab", "Tab", "Tab", "ArrowRight", "Enter"); // the second thread
    await says(page, ".queue-first .news", "Task 2 finishes, and its thread takes task 3 from the head of the queue.");
    assert.equal(await page.evaluate(() => document.activeElement.ariaLabel), "Finish task 3");
  });

  test("a change of setting replays the steps", async (page) => {
    await page.open("07-rejection.html");
    await click(page, "submit");
    await says(page, ".queue-first .news strong", "Task 5 runs on the caller");
    await setPolicy(page, "discard");
    await says(page, ".queue-first .news strong", "Task 5 is silently dropped");
    await click(page, "undo");
    await click(page, "oldest");
    await says(page, ".threads-first .news strong", "Task 1 finishes,");
    await click(page, "clear");
    await says(page, ".queue-first .threads b", "0 of 2");
  });

  test("impossible settings are explained", async (page) => {
    await configure(page, { core: "5" });
    await says(page, ".problem", "Core is above max. Lower core, or raise max.");
    assert(await page.$("[name=submit]:disabled"));
    for (const core of ["-1", "1.5", "1e99", "e"]) {
      await setNumber(page, "core", core);
      await says(page, ".problem", "Core must be a whole number from 0 to 200.");
    }
    await configure(page, { max: "0" });
    await says(page, ".problem", "Max must be a whole number from 1 to 200.");
    await configure(page, { queue: "0", reject: "discard-oldest" });
    await says(page, ".problem", "Discard-oldest needs a queue to discard from.");
    await setNumber(page, "queue", "1");
    await says(page, ".problem", "");
  });

  test("the largest pool fits a phone", async (page) => {
    await page.resize(320, 700);
    await page.open("04-growth.html");
    await setNumber(page, "max", "200");
    await click(page, "unbounded");
    await page.$eval("[name=burst]", (button) => { for (let i = 0; i < 251; i++) button.click(); });
    await says(page, ".problem", "The playground takes 1000 tasks. Clear it to go on.");
    await says(page, ".queue-first .queue b", "996, no limit");
    await says(page, ".threads-first .threads b", "200 of 200");
    assert.equal(await page.overflow(), 0);
  });

  test("print keeps only the still figure", async (page) => {
    await page.open("04-growth.html");
    const labels = await page.$$eval("figure:has(+ #playground) svg text", (all) => all.map((text) => text.textContent));
    const printed = execFileSync("pdftotext", ["-raw", "-", "-"], { input: await page.pdf(), encoding: "utf8" });
    const isPrinted = (text) => printed.replace(/\s/g, "").includes(text.replace(/\s/g, ""));
    assert(labels.length > 0);
    assert.deepEqual(labels.filter((label) => !isPrinted(label)), []);
    assert(!isPrinted(await page.text("#playground header p")));
  });
});
