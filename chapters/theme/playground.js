// Draws the playground in playground.html. Where a task goes, and why, is for the C in
// code/playground to say: this file passes the reader's steps on and shows the answers.
"use strict";

(() => {
  const bytes = Uint8Array.from(atob(PLAYGROUND_WASM), (char) => char.charCodeAt(0));
  const model = new WebAssembly.Instance(new WebAssembly.Module(bytes)).exports;

  const box = document.getElementById("playground");
  const find = (selector, within = box) => within.querySelector(selector);
  const form = find("form");
  const settings = form.elements;
  const views = [...box.querySelectorAll(".pool")];

  const MOST_PLACES = 24; // a row of empty or queued places is cut short after this many
  const MOST_ENDED = 4;

  // For each result of a submit, by its name in a trace: its colour, its words, and
  // the heading under which a task that ends this way is listed.
  const RESULTS = {
    "new-thread": ["running", "gets a new thread"],
    "idle-thread": ["running", "starts at once"],
    "queued": ["waiting", "waits in the queue"],
    "rejected": ["lost", "is rejected", "Rejected"],
    "ran-on-caller": ["caller", "runs on the caller", "Ran on the caller"],
    "discarded": ["lost", "is silently dropped", "Dropped"],
    "displaced": ["lost", "pushes out task", "Dropped"],
  };

  let steps = []; // what the reader has done; each takes a side and returns its news
  let submitted = 0;
  let stories = []; // for each side, the news of every step
  let workable = false;

  function textAt(address) {
    const memory = new Uint8Array(model.memory.buffer, address);
    return new TextDecoder().decode(memory.subarray(0, memory.indexOf(0)));
  }

  const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
  const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

  // Steps

  function submit(side) {
    const task = submitted;
    const name = textAt(model.submit(side, task));
    const [colour, words, heading] = RESULTS[name];
    const displaced = model.last_displaced(side);
    return {
      result: displaced ? `${name}:${displaced}` : name,
      colour,
      what: `Task ${task} ${words}${displaced ? ` ${displaced}` : ""}`,
      why: `because ${textAt(model.last_reason(side))}.`,
      ended: heading && { heading, task: displaced || task },
    };
  }

  const finish = (task) => (side) => {
    const next = model.finish(side, task);
    if (next < 0) return { what: `Task ${task} is not running here,`, why: "so nothing changes." };
    return {
      colour: "finished",
      what: `Task ${task} finishes,`,
      why: next
        ? `and its thread takes task ${next} from the head of the queue.`
        : "and its thread goes idle, because nothing is waiting.",
      ended: { heading: "Finished", task },
    };
  };

  function finishOldest(side) {
    const task = model.oldest_running(side);
    return task ? finish(task)(side) : { what: "No task is running,", why: "so none can finish." };
  }

  function expire(side) {
    const left = model.expire(side);
    return left
      ? { what: `The pool loses ${plural(left, "thread")},`, why: "because idle threads above core time out." }
      : { what: "No thread leaves,", why: "because only idle threads above core time out." };
  }

  function opening(side) {
    const threads = model.thread_count(side);
    return threads
      ? { what: `The pool starts with ${plural(threads, "idle thread")},`, why: "because Tomcat prestarts its core." }
      : { what: "The pool starts with no threads.", why: "Submit a task." };
  }

  function play(step) {
    if (step === submit) submitted++;
    const row = find("tbody").insertRow(0);
    stories.forEach((story, side) => {
      const news = step(side);
      story.push(news);
      row.append(make("td", news.colour ?? "", `${news.what} ${news.why}`));
    });
  }

  // Drawing

  function make(tag, className, textContent = "") {
    return Object.assign(document.createElement(tag), { className, textContent });
  }

  function chip(colour, task, tag = "span") {
    const element = make(tag, `chip ${colour}`, task);
    if (task) element.dataset.task = task;
    return element;
  }

  const more = (count) => (count > 0 ? [make("span", "more", `+${count}`)] : []);

  function vacancies(taken, limit) {
    const shown = Math.max(0, Math.min(limit, MOST_PLACES) - taken);
    return [...times(shown, () => chip("vacant", "")), ...more(limit - taken - shown)];
  }

  function threadButton(task) {
    const button = chip(task ? "running" : "idle", task || "", "button");
    button.title = task ? `Finish task ${task}` : "Idle thread";
    button.setAttribute("aria-label", button.title);
    button.setAttribute("aria-disabled", !task);
    button.tabIndex = -1;
    return button;
  }

  // A pool's threads are one stop for Tab, and the arrow keys move among them.
  function drawThreads(view, side) {
    const row = find(".threads div", view);
    const focused = [...row.children].indexOf(document.activeElement);
    const count = model.thread_count(side);
    const buttons = times(count, (nth) => threadButton(model.thread_task(side, nth)));
    const stop = buttons[focused] ?? buttons.find((button) => button.dataset.task);
    find(".threads b", view).textContent = `${count} of ${settings.max.valueAsNumber}`;
    row.replaceChildren(...buttons, ...vacancies(count, settings.max.valueAsNumber));
    if (stop) stop.tabIndex = 0;
    if (focused >= 0) stop?.focus({ preventScroll: true });
  }

  function drawQueue(view, side) {
    const count = model.queued_count(side);
    const shown = Math.min(count, MOST_PLACES);
    const unbounded = settings.unbounded.checked;
    const capacity = settings.queue.valueAsNumber;
    find(".queue b", view).textContent = unbounded ? `${count}, no limit` : `${count} of ${capacity}`;
    find(".queue div", view).replaceChildren(
      ...times(shown, (place) => chip("waiting", model.queued_task(side, place))),
      ...(count > shown ? more(count - shown) : unbounded ? [chip("vacant", "")] : vacancies(count, capacity)),
    );
  }

  function drawNews(view, news) {
    const line = find(".news", view);
    line.className = `news ${news.colour ?? ""}`;
    line.dataset.result = news.result ?? "-";
    find("strong", line).textContent = news.what;
    find("span", line).textContent = news.why;
  }

  function drawEnded(view, story) {
    const ended = story.filter((news) => news.ended);
    const headings = new Set(ended.map((news) => news.ended.heading));
    find(".ended", view).replaceChildren(...[...headings].sort().flatMap((heading) => {
      const all = ended.filter((news) => news.ended.heading === heading);
      const label = make("p", "", `${heading} `);
      const row = make("div", "");
      label.append(make("b", "", all.length));
      row.append(...all.slice(-MOST_ENDED).map((news) => chip(news.colour, news.ended.task)));
      if (all.length > MOST_ENDED) row.prepend(make("span", "more", "…"));
      return [label, row];
    }));
  }

  // Each task glides from where it was, or swells into view if it has just arrived.
  function withMotion(view, redraw) {
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return redraw();
    const places = () => new Map([...view.querySelectorAll("[data-task]")].map(
      (element) => [element.dataset.task, { element, ...element.getBoundingClientRect().toJSON() }]));
    const before = places();
    redraw();
    for (const [task, { element, x, y }] of places()) {
      const old = before.get(task);
      if (old?.x === x && old.y === y) continue;
      const from = old ? { translate: `${old.x - x}px ${old.y - y}px` } : { scale: 0.4, opacity: 0 };
      element.animate([{ ...from, offset: 0 }], { duration: 240, easing: "ease-out" });
    }
  }

  function draw() {
    views.forEach((view, side) => withMotion(view, () => {
      drawThreads(view, side);
      drawQueue(view, side);
      drawNews(view, stories[side].at(-1));
      drawEnded(view, stories[side]);
    }));
  }

  function speak() {
    const words = (view) => [...view.querySelectorAll(".news, .threads p, .queue p")].map((p) => p.textContent);
    find(".spoken").replaceChildren(...views.map((view) => {
      const [threads, queue, news] = words(view);
      return make("span", "", `${view.getAttribute("aria-label")}: ${news} ${threads}. ${queue}. `);
    }));
  }

  // Controls

  function replay() {
    settings.queue.disabled = settings.unbounded.checked;
    const problem = model.start(settings.core.valueAsNumber, settings.max.valueAsNumber,
      settings.queue.valueAsNumber, settings.unbounded.checked, settings.policy.selectedIndex);
    workable = !problem;
    find(".problem").textContent = problem ? textAt(problem) : "";
    find(".pools").inert = !workable;
    for (const button of find(".actions").children) button.disabled = !workable;
    if (!workable) return;

    submitted = 0;
    stories = views.map((_, side) => [opening(side)]);
    find("tbody").replaceChildren();
    steps.forEach(play);
    draw();
  }

  function act(step, count = 1) {
    const fits = step !== submit || submitted + count <= model.most_tasks();
    find(".problem").textContent = fits ? "" : `The playground takes ${model.most_tasks()} tasks. Clear it to go on.`;
    if (!fits) return;
    times(count, () => {
      steps.push(step);
      play(step);
    });
    draw();
  }

  function keep(count) {
    steps = steps.slice(0, count);
    replay();
  }

  const actions = {
    submit: () => act(submit),
    burst: () => act(submit, 4),
    oldest: () => act(finishOldest),
    expire: () => act(expire),
    undo: () => keep(-1),
    clear: () => keep(0),
  };

  box.addEventListener("click", ({ target }) => {
    if (target.matches(".actions button")) actions[target.name]();
    else if (target.matches("button.running")) act(finish(Number(target.dataset.task)));
    else return;
    speak();
  });

  find(".pools").addEventListener("keydown", (event) => {
    const buttons = [...event.target.parentElement.querySelectorAll("button")];
    const at = buttons.indexOf(event.target);
    const moves = { ArrowLeft: at - 1, ArrowUp: at - 1, ArrowRight: at + 1, ArrowDown: at + 1, Home: 0, End: -1 };
    if (!(event.key in moves) || event.altKey) return;
    event.preventDefault();
    const next = buttons.at(moves[event.key] % buttons.length);
    event.target.tabIndex = -1;
    next.tabIndex = 0;
    next.focus();
  });

  form.addEventListener("input", replay);
  form.addEventListener("change", ({ target }) => {
    // A number's change comes as the focus leaves it, and a redraw then would eat a click.
    if (target.type !== "number") replay();
    if (workable) speak();
  });

  settings.core.max = settings.max.max = model.most_threads();
  settings.queue.max = model.most_tasks();
  find(".limits").textContent = `${model.most_threads()} threads and ${model.most_tasks()} tasks`;
  steps = times(Number(box.dataset.tasks), () => submit);
  replay();
  box.hidden = false;
})();
