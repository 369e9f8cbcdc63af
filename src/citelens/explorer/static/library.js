// The view of the reader's library, for which the digest is ranked and whose papers are marked in every list.

import { navigate, refresh } from "./address.js";
import { corpus, postFiles, postJson, remove, totalSize } from "./api.js";
import { button, counted, element, note, problem, section } from "./dom.js";
import { dropZone } from "./dropping.js";
import { growingList } from "./paper_list.js";

const FILES_PER_REQUEST = 20;

// Runs a change to the library, with a line that tells how far it is, and then shows the library anew.
async function change(run) {
  const progress = element("p.loading", { role: "status" }, "Reading…");
  const place = document.querySelector("#library-status") ?? element("div");
  place.replaceChildren(progress);
  try {
    await run(progress);
    if (place.isConnected) refresh();
  } catch (error) {
    place.replaceChildren(problem(error.message));
  }
}

// Splits files into groups that each fit into one request.
function batches(files) {
  const groups = [];
  for (const file of files) {
    const last = groups.at(-1);
    if (last?.length < FILES_PER_REQUEST && totalSize([...last, file]) <= corpus.max_upload) last.push(file);
    else groups.push([file]);
  }
  return groups;
}

// Adds some files, or a promise of them, to the library.
export const addToLibrary = (given) => change(async (progress) => {
  const files = await given;
  let done = 0;
  for (const batch of batches(files)) {
    progress.textContent = `Reading ${batch[0].path} (${done} of ${counted(files.length, "file")} done)…`;
    await postFiles("library/files", {}, batch);
    done += batch.length;
  }
});

export function libraryView() {
  return growingList("library", {}, "top", (library) => [
    element("h1", {}, "Your library"),
    library.size
      ? element("p", {}, `It has ${counted(library.size, "paper")}, and the corpus has ${library.in_corpus} of them. `,
        button("See what is new for it", () => navigate("digest")))
      : note("Add your papers, and the digest will rank new ones for you. Every list will mark those that you have."),
    element("div", { id: "library-status" }, library.problems.map((text) => element("p.caution", {}, text))),
    element("div.columns", {},
      dropZone("Drop an export of Zotero, EndNote or a database (.bib, .ris, .csv), PDFs or a folder.", addToLibrary),
      namesForm()),
    element("div.columns", {}, sourceList(library)),
    library.in_corpus > 0 && element("h2.apart", {}, "Your papers in the corpus"),
  ]);
}

function namesForm() {
  const box = element("textarea", { rows: 4, required: true });
  const label = element("span.soft", {}, "Or name papers by id, DOI or title, one to a line");
  const form = element("form.controls", {}, element("label.wide", {}, label, box), element("button", {}, "Add"));
  form.onsubmit = (event) => {
    event.preventDefault();
    change(() => postJson("library/papers", { names: box.value.split("\n") }));
  };
  return form;
}

function sourceList({ given, files, names, folder }) {
  const item = (text, query) => element("li", {}, element("span.entry", {}, text),
    query && button("Remove", () => change(() => remove("library", query)), { ariaLabel: `Remove ${text}` }));
  const items = [
    ...given.map((path) => item(`${path} (given with --for)`)),
    ...files.map((file) => item(file, { file })),
    ...names.map(({ name, title }) => item(title || name, { name })),
  ];
  return section("sources", "Its sources",
    note(`Copies of what you add are kept in ${folder}. A file replaces an earlier one of its name.`),
    items.length > 0 && element("ul.papers", {}, items));
}
