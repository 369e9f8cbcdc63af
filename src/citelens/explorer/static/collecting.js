// The reader's collection, which the browser stores, and the buttons that take papers away as BibTeX or RIS.

import { corpus, postJson } from "./api.js";
import { button, counted, element } from "./dom.js";

// These fields of a paper are enough to list it and to cite it.
const FIELDS = [
  "paper_id", "title", "authors", "month", "year", "arxiv", "doi", "url", "kind", "venue", "volume", "page", "outside",
];
const FORMATS = { bibtex: { name: "BibTeX", suffix: "bib" }, ris: { name: "RIS", suffix: "ris" } };

const essentials = (paper) => Object.fromEntries(FIELDS.map((name) => [name, paper[name]]));
const storageKey = () => `collection of ${corpus.name}`;

export function collection() {
  try {
    return JSON.parse(localStorage.getItem(storageKey())) ?? [];
  } catch {
    return []; // The browser allows no storage.
  }
}

function saveCollection(papers) {
  localStorage.setItem(storageKey(), JSON.stringify(papers));
  showCollected();
}

// Adds papers to the collection. One that it already has moves to the end.
export function collect(papers) {
  const ids = new Set(papers.map((paper) => paper.paper_id));
  saveCollection([...collection().filter((paper) => !ids.has(paper.paper_id)), ...papers.map(essentials)]);
}

export const emptyCollection = () => saveCollection([]);

// Brings the count in the header and all the buttons up to date. A paper may be in several lists of a page.
export function showCollected() {
  const ids = new Set(collection().map((paper) => paper.paper_id));
  document.querySelector("#collected").textContent = ids.size ? `(${ids.size})` : "";
  for (const toggle of document.querySelectorAll(".collect")) toggle.ariaPressed = ids.has(toggle.value);
}

// Returns a button that puts a paper into the collection, or takes it out again.
export function collectButton(paper) {
  const isOther = (other) => other.paper_id !== paper.paper_id;
  return element("button.quiet.collect", {
    type: "button",
    value: paper.paper_id,
    ariaLabel: `Collect ${paper.title}`,
    ariaPressed: !collection().every(isOther),
    onclick: () => (collection().every(isOther) ? collect([paper]) : saveCollection(collection().filter(isOther))),
  }, "Collect");
}

// Returns buttons that copy or download the papers which `getPapers` returns, followed by any others.
export function exportControls(getPapers, ...otherButtons) {
  const status = element("span.soft", { role: "status" });
  const exportButton = (label, format, deliver, done) => button(label, async () => {
    const papers = getPapers().map(essentials);
    try {
      await deliver((await postJson("export", { format, papers })).text, format);
      status.textContent = `${done} ${counted(papers.length, "paper")} as ${FORMATS[format].name}.`;
    } catch (error) {
      status.textContent = error.message;
    }
  });
  const copy = (text) => navigator.clipboard.writeText(text);
  return element("div.controls.export", {},
    exportButton("Copy BibTeX", "bibtex", copy, "Copied"),
    exportButton("Download BibTeX", "bibtex", download, "Saved"),
    exportButton("Download RIS", "ris", download, "Saved"),
    otherButtons, status);
}

function download(text, format) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  element("a", { href, download: `citelens.${FORMATS[format].suffix}` }).click();
  URL.revokeObjectURL(href);
}
