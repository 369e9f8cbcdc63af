// Lists of papers, which grow on request and can be collected or exported.

import { currentQuery, updateQuery, viewHash } from "./address.js";
import { getJson } from "./api.js";
import { collect, collectButton, exportControls } from "./collecting.js";
import { button, counted, element, note, problem } from "./dom.js";
import { forecastFigure, forecastSummary, formatPercent, hasForecast } from "./forecast.js";

// A facet is one respect in which papers can be alike.
export const FACETS = ["objective", "method", "result"];
const MAX_TOP = 9999; // The server lists no more than this.

// A work from a database's reference lists may have no title, but only its journal.
export const titleOf = (paper) =>
  paper.title || [paper.venue, paper.volume, paper.page].filter(Boolean).join(", ") || paper.paper_id;

export const paperLink = (id, text) => element("a", { href: viewHash("paper", { id }) }, text);
export const mineBadge = (paper) => paper.mine && element("span.badge", {}, "In my library");

// Returns a paper's first authors, its venue and date, and a link to its publisher or to arXiv.
export function byline(paper, maxAuthors = 3) {
  const names = paper.authors.slice(0, maxAuthors).join(paper.authors[0]?.includes(",") ? "; " : ", ");
  const date = paper.month ?? paper.year;
  const source = paper.arxiv ? `arXiv ${paper.arxiv}` : "DOI";
  const parts = [
    paper.authors.length > maxAuthors ? `${names} and others` : names,
    paper.title && paper.venue,
    date && element("span.whole", {}, String(date)),
    paper.url && element("a.whole", { href: paper.url, target: "_blank", rel: "noreferrer" }, source),
    paper.outside && "outside the corpus",
  ];
  return parts.filter(Boolean).flatMap((part, index) => (index ? [" · ", part] : [part]));
}

// Returns a paper's list item, with whichever it has of a forecast, reasons, similarities and a quotation.
// An uploaded paper has a `corpus_id`, which is null unless the corpus has a copy of it.
export function paperItem(paper, link = undefined) {
  const isUploaded = "corpus_id" in paper;
  const id = isUploaded ? paper.corpus_id : !paper.outside && paper.paper_id;
  const similarities = FACETS.filter((facet) => paper[facet] != null)
    .map((facet) => element("span", {}, `${facet} ${paper[facet].toFixed(2)}`));
  const chance = "sentence" in paper && `${formatPercent(paper.score)} likely: `;
  const sentence = paper.section && `${paper.section}: ${paper.sentence}`;
  return element("li", {},
    hasForecast(paper) && forecastFigure(paper),
    element("div.entry", {},
      element("div.title", {}, link ?? (id ? paperLink(id, titleOf(paper)) : titleOf(paper)), " ", mineBadge(paper)),
      element("div.soft", {}, byline(paper)),
      paper.why && element("div.why", {}, chance, paper.why),
      hasForecast(paper) && element("div.soft.facts", {}, forecastSummary(paper)),
      similarities.length > 0 && element("div.soft.facts", {}, element("span", {}, "Alike in"), similarities),
      (paper.passage || sentence) && element("blockquote", {}, paper.passage || sentence)),
    !isUploaded && collectButton(paper));
}

export const paperList = (papers) =>
  papers.length > 0 && element("ol.papers", {}, papers.map((paper) => paperItem(paper)));

// Returns the buttons for a whole list.
export const listControls = (getPapers) =>
  exportControls(getPapers, button("Collect all shown", () => collect(getPapers())));

// Asks for a list, and resolves to its elements. The address keeps its length under the name `lengthKey`.
// `describe` returns what to say above the list, given the server's answer.
export async function growingList(path, query, lengthKey, describe = (answer) => note(`${answer.about}.`)) {
  let answer = await getJson(path, { ...query, top: currentQuery()[lengthKey] });
  if (!answer.papers.length) return describe(answer);
  const list = paperList(answer.papers);
  const footer = element("div.controls");

  async function grow(top) {
    footer.replaceChildren(element("p.loading", { role: "status" }, "Loading…"));
    try {
      const known = answer.papers.length;
      answer = await getJson(path, { ...query, top });
      if (!list.isConnected) return;
      list.replaceChildren(...answer.papers.map((paper) => paperItem(paper)));
      list.children[known]?.querySelector("a, button").focus({ preventScroll: true });
      updateQuery({ [lengthKey]: top });
      showFooter();
    } catch (error) {
      footer.replaceChildren(problem(element("p", {}, error.message), button("Try again", () => grow(top))));
    }
  }

  function showFooter() {
    const { papers: { length }, total, more } = answer;
    const count = more && total ? `${length} of ${counted(total, "paper")}` : counted(length, "paper");
    footer.replaceChildren(element("span.count", {}, more && !total ? `The first ${count}` : count));
    if (more) footer.append(button("Show more", () => grow(Math.min(MAX_TOP, 2 * length))));
    if (more && total <= 500) footer.append(button("Show all", () => grow(total)));
  }

  showFooter();
  return [describe(answer), list, footer, listControls(() => answer.papers)];
}
