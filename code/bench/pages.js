// pages.js BOOK SIZE ROUNDS: raw rows for the book's page scripts, without a page. BOOK is
// a rendered book of that size, and each figure's run is made SIZE times as long.
"use strict";

const { readFileSync } = require("node:fs");
const [book, size, rounds] = process.argv.slice(2);

const source = ["search-index.js", "tokenize.js", "rank.js", "lab-wasm.js", "simulator.js", "experiments.js"]
  .map((name) => readFileSync(`${book}/${name}`, "utf8")).join("\n");
const page = new Function(`${source}
  return { SECTIONS, makeRanker, EXPERIMENTS, Command, compileLab, runProgram, readOutcome };`)();

/** @template T @param {string} name @param {() => T} job @returns {T} */
function timed(name, job) {
  const began = performance.now();
  const result = job();
  console.log(["tools", `${name}@${size}x`, "ms", performance.now() - began].join("\t"));
  return result;
}

/** @param {WebAssembly.Module} lab @param {string} query */
function runFigure(lab, query) {
  const longer = query.replace(/duration=(\d+)/, (_, length) => `duration=${length * Number(size)}`);
  const { error } = page.readOutcome(page.runProgram(lab, new page.Command(longer).words()));
  if (error) throw new Error(error);
}

const lab = page.compileLab();
for (let round = 0; round < Number(rounds); round++) {
  const rank = timed("search, opening", () => page.makeRanker(page.SECTIONS));
  const hits = timed("search, a sentence", () => rank("why do requests wait in the queue while my thraeds are idle"));
  if (hits.length === 0) throw new Error("the search found nothing");
  timed("live figures, all", () => Object.values(page.EXPERIMENTS).forEach(({ query }) => runFigure(lab, query)));
}
