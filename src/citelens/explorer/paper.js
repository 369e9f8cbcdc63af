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

// Returns a large number with a label. Nothing is shown for a value that is missing.
function figure(value, format, label) {
  return value != null && element("div", {}, element("b", {}, format(value)), element("span.soft", {}, label));
}

const oneDecimal = (value) => value.toFixed(1);
const interval = (low, high) => (low == null ? "" : ` (80%: ${low} to ${high})`);

// Returns the forecast's numbers, with a bar for each feature and one for all sections together.
function forecastCard(paper) {
  const reasons = paper.reasons.filter((reason) => reason.kind !== "section");
  const sections = paper.reasons.filter((reason) => reason.kind === "section");
  if (sections.length) {
    const factor = sections.reduce((product, reason) => product * reason.factor, 1);
    const details = sections.find((reason) => reason.factor >= 1 === factor >= 1)?.details;
    reasons.push({ name: "its wording, in all sections", factor, details });
  }
  reasons.sort((a, b) => effectSize(b) - effectSize(a));
  const largestEffect = Math.max(0.3, ...reasons.map(effectSize));

  function reasonRow(reason) {
    const bar = element(reason.factor >= 1 ? "i.up" : "i.down");
    bar.style.width = `${(50 * effectSize(reason)) / largestEffect}%`;
    return element("div", {},
      element("div.reason", {},
        element("span", {}, reason.name), element("span.track", {}, bar), factorLabel(reason)),
      reasonDetails(reason));
  }

  const against = paper.baseline == null
    ? "The factors are against an average paper."
    : `The factors multiply ${paper.baseline.toFixed(2)}, the forecast for an average paper.`;
  return element("section.card", { id: "forecast" },
    element("h2", {}, `Forecast as of ${paper.as_of}`),
    element("div.figures", {},
      figure(paper.expected, oneDecimal, `citations in a year${interval(paper.low, paper.high)}`) ||
        figure(paper.score, (score) => score.toFixed(2), "a score to rank by, and no count of citations"),
      figure(paper.top_chance, formatPercent, "chance of the month’s top tenth"),
      figure(paper.percentile, (percentile) => `${Math.floor(percentile)}%`, "of recent papers score lower")),
    withoutAuthors(paper),
    reasons.map(reasonRow),
    element("p.soft", {}, `It counts ${paper.counts}. ${against}`),
    laterFigures(paper));
}

// Returns the authors, works or words behind a reason.
function reasonDetails({ details }) {
  return details?.length > 0 && element("div.soft", {}, element("small", {}, details.join(", ")));
}

// Returns the forecast without the authors' record, where that record has a part in it.
function withoutAuthors(paper) {
  if (paper.score_without_authors === paper.score) return null;
  const { expected_without_authors: expected, percentile_without_authors: percentile } = paper;
  const phrases = [
    expected != null && `${oneDecimal(expected)} citations`,
    percentile != null && `above ${Math.floor(percentile)}% of recent papers`,
  ].filter(Boolean);
  return phrases.length > 0 && element("p.soft", {}, `Without the authors’ record: ${phrases.join(", ")}.`);
}

// Returns what is known since the first day: what happened in the year, or else the forecast as of now.
function laterFigures(paper) {
  const isOver = paper.observed != null;
  const figures = isOver ? [figure(paper.observed, String, "citations in its first year")] : [
    figure(paper.citations_so_far, String, "citations so far"),
    figure(paper.updated_expected, oneDecimal,
      `expected in its first year${interval(paper.updated_low, paper.updated_high)}`),
    figure(paper.expected_to_come, oneDecimal, "still to come"),
  ];
  const counted = paper.cited_by_date ? `, as counted in ${paper.cited_by_date.slice(0, 7)}` : "";
  figures.push(figure(paper.cited_by, String, `citations in all${counted}`));
  const heading = !isOver && paper.updated_as_of ? `As of ${paper.updated_as_of}` : "What happened";
  return figures.some(Boolean) && [element("h2", {}, heading), element("div.figures", {}, figures)];
}

// Returns the sections as rows that unfold, each tinted by its effect on the forecast if there is one.
function sectionList(sections, reasons) {
  const reasonBySection = new Map((reasons ?? []).map((reason) => [reason.section, reason]));
  const rows = sections.map(([heading, text], index) => {
    const reason = reasonBySection.get(index);
    const row = element("details.section", { open: !reasons && index === 0 },
      element("summary", {}, reason && factorLabel(reason), heading || "(no heading)"),
      reason && reasonDetails(reason),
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
