// The entry point of the explorer, a single web page for browsing a corpus of papers. It chooses the view to
// show. The address after # names a view and its query, so that the back button and bookmarks work.

import { dropdown, element, fetchJson, paperList, rememberToken, render, viewHash } from "./components.js";
import { mapPage } from "./map.js";
import { paperPage } from "./paper.js";

const main = document.querySelector("main");
let corpus = null; // This holds the corpus's name, size and months, as the server last gave them.
let droppedFile = null;

// Each view takes the query from the address, and resolves to the elements to show.
const views = {
  // Lists a month's papers by their forecast citations.
  async digest({ month = corpus.months.at(-1), topic = "" }) {
    if (corpus.no_forecasts) throw new Error(corpus.no_forecasts);
    const answer = await fetchJson("digest", { month, topic });
    const form = element("form.controls", {},
      dropdown("Month", "month", corpus.months.toReversed(), month),
      element("input", { name: "topic", type: "search", value: topic, placeholder: "Topic", ariaLabel: "Topic" }),
      element("button", {}, "Show"));
    form.onsubmit = form.month.onchange = navigateTo("digest", form);
    const note = `${answer.about}: the number expected, with its 80% interval. Only what was known then is used.`;
    return [element("h1", {}, "What to read"), form, element("p.soft", {}, note), paperList(answer.papers)];
  },

  async search({ q }) {
    const { papers, notes } = await fetchJson("search", { q });
    const limits = notes.map((note) => element("p.soft", {}, `${note}.`));
    return [element("h1", {}, `Papers for “${q}”`), ...limits, paperList(papers)];
  },

  paper: async ({ id }) => paperPage(await fetchJson("paper", { id }), true),

  map: async () => mapPage(await fetchJson("map")),

  // Asks the reader for a file.
  upload: async () => [
    element("h1", {}, "Your paper"),
    element("p.soft", {}, "Get its forecast and its neighbours. The file stays on this computer, and is not kept."),
    element("label.drop", {}, "Drop a PDF, Word, LaTeX (zipped), HTML or XML file anywhere on the page, or choose one.",
      element("input", { type: "file", onchange: (event) => openFile(event.target.files[0]) })),
  ],

  // Shows the paper in the last file given. The file is sent only once, however often the reader returns.
  async file() {
    if (!droppedFile) return views.upload();
    if (droppedFile.size > corpus.max_upload) {
      throw new Error(`The file is over ${corpus.max_upload >> 20} MB. Give it to \`citelens score\` instead.`);
    }
    droppedFile.answer ??= fetchJson("upload", { name: droppedFile.name }, droppedFile);
    return paperPage(await droppedFile.answer, false);
  },
};

// Returns an event handler that opens a view, with the form's fields as its query.
function navigateTo(view, form) {
  return (event) => {
    event.preventDefault();
    location.hash = viewHash(view, new FormData(form));
  };
}

// Opens the view of a file. The time makes the address new, so that a second file is shown too.
function openFile(file) {
  if (!file) return;
  droppedFile = file;
  location.hash = viewHash("file", { at: Date.now() });
}

// Only a token that the server has accepted is remembered, so an old bookmark does not lock out other tabs.
async function loadCorpus() {
  corpus = await fetchJson("about");
  rememberToken();
  document.querySelector("#corpus").textContent = `${corpus.name}, ${corpus.papers.toLocaleString("en")} papers`;
}

// Shows the view that the address names.
async function showView() {
  try {
    await loadCorpus(); // This is repeated for each view, since a rerun of the workflow may have added months.
  } catch (error) {
    return render(main, () => Promise.reject(error));
  }
  const [name, query] = location.hash.slice(1).split("?");
  const defaultView = corpus.no_forecasts ? "map" : "digest";
  const view = Object.hasOwn(views, name) ? name : defaultView;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${view}` ? "page" : null;
  }
  await render(main, () => views[view](Object.fromEntries(new URLSearchParams(query))));
  document.title = `${main.querySelector("h1")?.textContent ?? corpus.name} · citelens`;
  scrollTo(0, 0);
}

const searchForm = document.querySelector("#search");
searchForm.onsubmit = navigateTo("search", searchForm);
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") openFile(event.dataTransfer.files[0]);
  });
}
addEventListener("hashchange", showView);
showView();
