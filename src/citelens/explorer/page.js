// The address after # names a view and its query, so that the back button and bookmarks work.

import { mapPage } from "./map.js";
import { paperPage } from "./paper.js";
import { address, ask, choice, el, fill, paperList, rememberToken } from "./parts.js";

const main = document.querySelector("main");
let about = null;
let dropped = null;

const views = {
  async digest({ month = about.months.at(-1), topic = "" }) {
    if (about.no_forecasts) throw new Error(about.no_forecasts);
    const answer = await ask("digest", { month, topic });
    const form = el("form.controls", {},
      choice("Month", "month", about.months.toReversed(), month),
      el("input", { name: "topic", type: "search", value: topic, placeholder: "Topic", ariaLabel: "Topic" }),
      el("button", {}, "Show"));
    form.onsubmit = form.month.onchange = go("digest", form);
    const note = `${answer.about}: the number expected, with its 80% interval. Only what was known then is used.`;
    return [el("h1", {}, "What to read"), form, el("p.soft", {}, note), paperList(answer.papers)];
  },
  search: async ({ q }) => [el("h1", {}, `Papers for “${q}”`), paperList((await ask("search", { q })).papers)],
  paper: async ({ id }) => paperPage(await ask("paper", { id }), true),
  map: async () => mapPage(await ask("map")),
  upload: async () => [
    el("h1", {}, "Your paper"),
    el("p.soft", {}, "Get its forecast and its neighbours. The file stays on this computer, and is not kept."),
    el("label.drop", {}, "Drop a PDF, HTML or XML file anywhere on the page, or choose one.",
      el("input", { type: "file", onchange: (event) => take(event.target.files[0]) })),
  ],
  async file() {
    if (!dropped) return views.upload();
    if (dropped.size > about.max_upload) {
      throw new Error(`The file is over ${about.max_upload >> 20} MB. Give it to \`citelens score\` instead.`);
    }
    return paperPage(await (dropped.answer ??= ask("upload", { name: dropped.name }, dropped)), false);
  },
};

function go(view, form) {
  return (event) => {
    event.preventDefault();
    location.hash = address(view, new FormData(form));
  };
}

function take(file) {
  if (!file) return;
  dropped = file;
  location.hash = address("file", { at: Date.now() });
}

// Only a token that the server has accepted is remembered, so an old bookmark does not lock out other tabs.
async function connect() {
  about = await ask("about");
  rememberToken();
  document.querySelector("#corpus").textContent = `${about.name}, ${about.papers.toLocaleString("en")} papers`;
}

async function show() {
  try {
    await connect(); // for each view, since a rerun may have added months
  } catch (error) {
    return fill(main, () => Promise.reject(error));
  }
  const [name, query] = location.hash.slice(1).split("?");
  const view = Object.hasOwn(views, name) ? name : about.no_forecasts ? "map" : "digest";
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${view}` ? "page" : null;
  await fill(main, () => views[view](Object.fromEntries(new URLSearchParams(query))));
  document.title = `${main.querySelector("h1")?.textContent ?? about.name} · citelens`;
  scrollTo(0, 0);
}

const search = document.querySelector("#search");
search.onsubmit = go("search", search);
for (const kind of ["dragover", "dragleave", "drop"]) {
  addEventListener(kind, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", kind === "dragover");
    if (kind === "drop") take(event.dataTransfer.files[0]);
  });
}
addEventListener("hashchange", show);
show();
