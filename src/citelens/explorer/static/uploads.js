// The views for an author's own files. Each document gets an id, which is in the address, and under which the
// server remembers its answer. So the Back button and a reload show the right one without a second upload.

import { navigate, viewHash } from "./address.js";
import { getJson, postFiles } from "./api.js";
import { exportControls } from "./collecting.js";
import { counted, element, note, problem, section } from "./dom.js";
import { dropZone } from "./dropping.js";
import { sentenceForm, uploadedPaperPage } from "./paper.js";
import { paperItem, paperList, titleOf } from "./paper_list.js";

const LATEX_SOURCE = /\.(tex|bib|bbl|sty|cls)$/i;
const OTHER_DOCUMENT = /\.(pdf|docx)$/i;
const documents = new Map(); // This maps an id to a document's files, and to its upload once that has started.

const folderOf = (path) => path.replace(/[^/]*$/, "");
const stemOf = (path) => path.replace(/^.*\/|\.[^./]*$/g, "");

export function uploadView() {
  return [
    element("h1", {}, "Your paper"),
    note("Get a draft’s forecast, its neighbours and the citations that it lacks. ",
      "The files stay on this computer, and are not kept."),
    dropZone("Drop PDF, Word, LaTeX, HTML or XML files, or a folder of them, anywhere on the page.", openFiles),
    element("div.columns", {}, section("suggest", "What to cite in a sentence", sentenceForm())),
  ];
}

// Opens the view of some files, or of a promise of them.
export async function openFiles(files) {
  const groups = await Promise.resolve(files).then(groupIntoDocuments).catch(() => []);
  const ids = groups.map((files) => {
    const id = crypto.randomUUID().slice(0, 8);
    documents.set(id, { files });
    return id;
  });
  if (ids.length === 1) navigate("file", { id: ids[0] });
  else navigate("files", { ids: ids.join(" ") });
}

// Resolves to a list of files for each document, with its main file first.
// A LaTeX document takes the sources in its folder along. Its figures and its own PDF are no documents.
async function groupIntoDocuments(files) {
  const latex = files.filter(({ path }) => /\.tex$/i.test(path));
  const texts = await Promise.all(latex.map(({ file }) => file.text()));
  const mainFiles = latex.filter((_, index) => /^[^%\n]*\\document(class|style)/m.test(texts[index]));
  const isInside = (main, { path }) => path.startsWith(folderOf(main.path));
  const standsAlone = (main, { path }) => OTHER_DOCUMENT.test(path) && stemOf(path) !== stemOf(main.path) &&
    !texts.some((text) => text.includes(`${stemOf(path)}}`) || text.includes(`${stemOf(path)}.pdf}`)) &&
    (folderOf(path) === folderOf(main.path) || !folderOf(main.path));
  const sourcesOf = (main) =>
    files.filter((other) => other !== main && isInside(main, other) && LATEX_SOURCE.test(other.path));
  const others = files.filter((file) => mainFiles.every((main) => !isInside(main, file) || standsAlone(main, file)));
  return [...mainFiles.map((main) => [main, ...sourcesOf(main)]), ...others.map((file) => [file])];
}

// Resolves to the server's answer for a document. It is uploaded only once, unless that fails on the way.
async function answerFor(id) {
  const given = documents.get(id);
  if (!given) return getJson("upload", { id });
  given.upload ??= postFiles("upload", { id }, given.files);
  return given.upload.catch((error) => {
    if (error.status !== 400) given.upload = null;
    throw error;
  });
}

// Shows one file's paper, or the forecasts of all its papers if it is an export.
export async function fileView({ id }) {
  const page = await answerFor(id);
  if (page.paper) return uploadedPaperPage(page);
  const papers = page.papers.toSorted((a, b) => (b.score ?? -1e9) - (a.score ?? -1e9));
  return [
    element("h1", {}, `${counted(papers.length, "paper")} in ${page.name}`),
    note("The highest forecast comes first. If these are your own reading, drop the file on ",
      element("a", { href: "#library" }, "the library’s page"), " instead."),
    page.problems.slice(0, 5).map((text) => element("p.caution", {}, text)),
    exportControls(() => papers),
    paperList(papers),
  ];
}

// Lists several documents, each as soon as it has been read.
export function filesView({ ids: joinedIds }) {
  if (!joinedIds) return [problem("No file could be read in what you gave. Choose other files."), uploadView()];
  const ids = joinedIds.split(" ");
  const list = element("ol.papers");
  const progress = element("p.loading", { role: "status" });
  const read = async () => {
    for (const [index, id] of ids.entries()) {
      progress.textContent = `Reading file ${index + 1} of ${ids.length}…`;
      list.append(await answerFor(id).then(fileItem, (error) => element("li", {}, problem(error.message))));
    }
    progress.remove();
  };
  const reading = read();
  const content = [element("h1", {}, `Your ${ids.length} files`), list, progress];
  // Answers that are already there come at once, and the scroll position can then be restored.
  const areNew = ids.some((id) => documents.has(id) && !documents.get(id).upload);
  return areNew ? content : reading.then(() => content.slice(0, 2));
}

function fileItem({ id, name, paper, papers, missing }) {
  const link = (text) => element("a", { href: viewHash("file", { id }) }, text);
  if (!paper) return element("li", {}, link(`${counted(papers.length, "paper")} in ${name}`));
  const why = `${name} · ${counted(missing.papers.length, "citation")} to consider`;
  return paperItem({ ...paper, why }, link(titleOf(paper)));
}
