// The explorer's page for one paper: its citation forecast, its sections shaded by influence, and its nearest
// papers in each facet (objective, method and result). A forecast comes with reasons. Each is a feature or a
// section of the paper, with the factor by which it moves the expected citations.

import {
  FACETS, byline, dropdown, element, factorLabel, fetchJson, formatPercent, paperList, render,
} from "./components.js";

// Returns the page's elements. An uploaded paper has no id in the corpus, so it gets no further questions.
export function paperPage({ paper, sections, neighbours }, inCorpus) {
  const sourceName = paper.arxiv ? `arXiv ${paper.arxiv}` : paper.doi;
  const sourceLink = paper.url &&
    [" · ", element("a", { href: paper.url, target: "_blank", rel: "noreferrer" }, sourceName)];
  const neighbourList = (facet) =>
    element("section", {}, element("h2", {}, `Alike in ${facet}`), paperList(neighbours[facet]));
  return [
    element("h1", {}, paper.title || paper.paper_id),
    element("p.soft", {}, byline(paper, 12), sourceLink),
    ...(paper.warnings ?? []).map((warning) => element("p.problem", {}, warning)),
    element("div.columns", {}, paper.reasons && forecastCard(paper), sectionList(sections, paper.reasons)),
    element("div.columns", {}, FACETS.map(neighbourList)),
    inCorpus && element("div.columns", {}, contrastPanel(paper.paper_id), suggestionPanel(paper.paper_id)),
  ];
}

// Returns how strongly a reason moves the forecast, whether up or down.
const effectSize = (reason) => Math.abs(Math.log(reason.factor));

// Returns the forecast's numbers, with a bar for each feature and one for all sections together.
function forecastCard(paper) {
  const features = paper.reasons.filter((reason) => reason.kind === "feature");
  const sections = paper.reasons.filter((reason) => reason.kind === "section");
  const textFactor = sections.reduce((product, reason) => product * reason.factor, 1);
  const reasons = [...features, { name: "its wording, in all sections", factor: textFactor }];
  reasons.sort((a, b) => effectSize(b) - effectSize(a));
  const largestEffect = Math.max(0.3, ...reasons.map(effectSize));

  function reasonRow(reason) {
    const bar = element(reason.factor >= 1 ? "i.up" : "i.down");
    bar.style.width = `${(50 * effectSize(reason)) / largestEffect}%`;
    return element("div.reason", {},
      element("span", {}, reason.name), element("span.track", {}, bar), factorLabel(reason));
  }

  const figure = (value, label) => element("div", {}, element("b", {}, value), element("span.soft", {}, label));
  return element("section.card", { id: "forecast" },
    element("h2", {}, `Forecast as of ${paper.as_of}`),
    element("div.figures", {},
      figure(paper.expected.toFixed(1), `citations in a year (80%: ${paper.low} to ${paper.high})`),
      figure(formatPercent(paper.top_chance), "chance of the month’s top tenth"),
      figure(`${Math.floor(paper.percentile)}%`, "of recent papers score lower")),
    reasons.map(reasonRow),
    element("p.soft", {}, `It counts ${paper.counts}. The factors are against an average paper.`));
}

// Returns the sections as rows that unfold, each tinted by its effect on the forecast if there is one.
function sectionList(sections, reasons) {
  const reasonBySection = new Map((reasons ?? []).map((reason) => [reason.section, reason]));
  const rows = sections.map(([heading, text], index) => {
    const reason = reasonBySection.get(index);
    const row = element("details.section", { open: !reasons && index === 0 },
      element("summary", {}, reason && factorLabel(reason), heading || "(no heading)"),
      element("p", {}, text));
    if (reason) {
      row.style.setProperty("--tint", reason.factor >= 1 ? "var(--up)" : "var(--down)");
      row.style.setProperty("--shade", `${Math.min(30, 3 + 160 * effectSize(reason))}%`);
    }
    return row;
  });
  return element("section", {}, element("h2", {}, reasons ? "Sections, shaded by influence" : "Sections"), rows);
}

// Returns a form that lists the papers which are like this one in one facet and unlike it in another.
function contrastPanel(id) {
  const list = element("div");
  const form = element("form.controls", {},
    dropdown("Same", "same", ["", ...FACETS], "method"),
    dropdown("Different", "different", ["", ...FACETS], "objective"));
  form.onchange = () => render(list, async () => {
    const { papers } = await fetchJson("similar", { id, ...Object.fromEntries(new FormData(form)) });
    return paperList(papers);
  });
  form.onchange();
  return element("section", { id: "contrast" }, element("h2", {}, "Alike in one way, unlike in another"), form, list);
}

// Returns a form that lists the papers to cite beside this one, in a sentence that the reader types.
function suggestionPanel(id) {
  const list = element("div");
  const context = element("textarea",
    { rows: 2, placeholder: "The sentence that you are writing", ariaLabel: "Your sentence" });
  const form = element("form.controls", {}, context, element("button", {}, "Suggest"));
  form.onsubmit = (event) => {
    event?.preventDefault();
    render(list, async () => {
      const { papers, bibtex } = await fetchJson("suggest", { id, context: context.value });
      return [paperList(papers), element("details", {}, element("summary", {}, "BibTeX"), element("pre", {}, bibtex))];
    });
  };
  form.onsubmit();
  return element("section", { id: "suggest" }, element("h2", {}, "What to cite beside it"), form, list);
}
