// The entry point of the explorer, a single web page for browsing a corpus of papers.
// It shows the view that the address names, and restores the scroll position that the address keeps as `y`.

import { aboutView } from "./about.js";
import { currentQuery, currentView, formValues, navigate, updateQuery } from "./address.js";
import { corpus, loadCorpus } from "./api.js";
import { collectionView, digestView, searchView } from "./browse.js";
import { showCollected } from "./collecting.js";
import { allRendered, counted, render } from "./dom.js";
import { onDrop } from "./dropping.js";
import { addToLibrary, libraryView } from "./library.js";
import { mapView } from "./map.js";
import { paperView } from "./paper.js";
import { fileView, filesView, openFiles, uploadView } from "./uploads.js";

// Each view takes the query from the address, and returns or resolves to the elements to show.
const VIEWS = {
  digest: digestView,
  search: searchView,
  paper: paperView,
  map: mapView,
  upload: uploadView,
  file: fileView,
  files: filesView,
  library: libraryView,
  collection: collectionView,
  about: aboutView,
};
const SAVE_DELAY_MS = 120; // Browsers limit how often the address may change.

const main = document.querySelector("main");
const searchForm = document.querySelector("#search");
let shownView = null;
let loadingView = null; // While a view is loading, the scroll position is not the reader's choice.
let saveTimer;

async function showView() {
  const thisView = (loadingView = Symbol());
  const query = currentQuery();
  // A reader who has changed a filter stays on that field.
  const focusedField = main.contains(document.activeElement) && document.activeElement.name;
  if (!(await render(main, () => makeView(query), showView))) return;
  document.title = `${main.querySelector("h1")?.textContent ?? "Explorer"} · citelens`;
  focusContent(focusedField);
  if (query.y) await allRendered();
  if (loadingView !== thisView) return;
  scrollTo(0, Number(query.y) || 0);
  loadingView = null;
}

async function makeView(query) {
  await loadCorpus(); // This is repeated for each view, since a rerun of the workflow may have added months.
  const defaultView = corpus.has_forecasts || corpus.library ? "digest" : "map";
  shownView = Object.hasOwn(VIEWS, currentView()) ? currentView() : defaultView;
  document.querySelector("#corpus").textContent = `${corpus.name}, ${counted(corpus.papers, "paper")}`;
  for (const link of document.querySelectorAll("header nav a")) {
    link.ariaCurrent = link.hash === `#${shownView}` ? "page" : null;
  }
  searchForm.q.value = shownView === "search" ? (query.q ?? "") : "";
  showCollected();
  return VIEWS[shownView](query);
}

// Moves the keyboard to the field of this name, or else to the view's heading, which a screen reader then reads.
function focusContent(fieldName) {
  const heading = main.querySelector("h1") ?? main;
  heading.tabIndex = -1;
  const field = fieldName && main.querySelector(`[name=${fieldName}]`);
  (field || heading).focus({ preventScroll: true });
}

function saveScrollPosition() {
  clearTimeout(saveTimer);
  if (!loadingView) updateQuery({ y: Math.round(scrollY) });
}

history.scrollRestoration = "manual";
addEventListener("scroll", () => {
  clearTimeout(saveTimer);
  saveTimer = setTimeout(saveScrollPosition, SAVE_DELAY_MS);
});
addEventListener("click", saveScrollPosition, { capture: true }); // The click may lead to another view.
addEventListener("hashchange", showView);
addEventListener("storage", showCollected); // Another tab has changed the collection.
document.querySelector("#skip").onclick = () => focusContent();
searchForm.onsubmit = (event) => {
  event.preventDefault();
  navigate("search", formValues(searchForm));
};
onDrop((files) => (shownView === "library" ? addToLibrary(files) : openFiles(files)));
showView();
