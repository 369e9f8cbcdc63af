// Shows a citation forecast and says what its numbers mean. A forecast comes with reasons. Each is a feature or
// a section of the paper, with the factor by which it moves the expected citations.

import { foldable } from "./address.js";
import { corpus } from "./api.js";
import { counted, element, note } from "./dom.js";

const WORDING = "its wording, in all sections";
// The server names each feature by one of these keys.
export const REASON_MEANINGS = {
  "its authors' record": "How much its authors had published, and how often they were cited, before this paper.",
  "its length and form": "Counts such as those of its words, sections and references, and the style of its title.",
  "how recent its references are": "How much of its reference list is new work.",
  "how fast its references gain citations": "How often the papers that it cites were being cited at the time.",
  "how similar papers fare": "How often earlier papers with a similar text have been cited.",
  "the works that it cites": "How earlier papers that cited the same works went on to be cited.",
  "the venues that it cites": "How earlier papers that cited the same journals went on to be cited.",
  "the number and age of its references": "How long its reference list is, and how recent.",
  "its venue": "How earlier papers in the same journal or conference have been cited.",
  "its document type": "How earlier papers of its type, such as reviews, have been cited.",
  "its full text": "How earlier papers with the same words in their text have been cited.",
  [WORDING]: "How earlier papers with the same words and phrases have been cited.",
};

export const hasForecast = (paper) => "reasons" in paper && paper.score != null;
export const formatPercent = (share) => (share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);
const formatCount = (count) => count.toFixed(count < 99.95 ? 1 : 0);

// Returns an 80% interval of citations in words.
function formatRange(low, high) {
  if (high === 0) return "none";
  return low === high ? `${high}` : `${low} to ${high}`;
}

// Returns how strongly a reason moves the forecast, whether up or down.
export const effectSize = (reason) => Math.abs(Math.log(reason.factor));

export const factorLabel = ({ factor }) =>
  element(factor >= 1 ? "span.factor.up" : "span.factor.down", {}, `×${factor.toFixed(2)}`);

// Returns the authors, works or words behind a reason.
export const reasonDetails = ({ details }) => details?.length > 0 && element("div.soft", {}, details.join(", "));

// Returns the forecast's number for a list: the expected citations, or the rank where there are no counts.
export function forecastFigure({ expected, low, high, percentile }) {
  const [value, label] = expected != null
    ? [formatCount(expected), low == null ? "expected" : `likely ${formatRange(low, high)}`]
    : [percentile != null && `${Math.floor(percentile)}%`, "rank lower"];
  return value && element("div.lead", {}, element("b", {}, value), element("span.soft", {}, label));
}

// Returns the largest reasons and what really happened, for a list.
export function forecastSummary(paper) {
  // Features have no section number, and number 0 is the title and abstract.
  const name = ({ section, name }) => (section ? `the section “${name}”` : name.toLowerCase());
  return [
    paper.reasons.slice(0, 2).map((reason) => element("span", {}, factorLabel(reason), ` ${name(reason)}`)),
    paper.cited_by != null && element("span", {}, `${counted(paper.cited_by, "citation")} in all`),
  ];
}

// Returns a large number with a label. Nothing is shown for a value that is missing.
const figure = (value, format, label) =>
  value != null && element("div", {}, element("b", {}, format(value)), element("span.soft", {}, label));

// Returns what an 80% interval says, as a sentence.
function rangeSentence(low, high) {
  if (low == null) return "";
  if (high === 0) return "Most papers with this forecast get no citation in their first year, and a few get some.";
  return `About 8 in 10 papers with this forecast get ${formatRange(low, high)} in their first year.`;
}

// Returns the card with a paper's forecast, its reasons and its outcome, or with the reason why it has none.
export function forecastCard(paper, whyNone) {
  const card = (heading, ...children) =>
    element("section.card", { id: "forecast" }, element("h2", { tabIndex: -1 }, heading), children);
  if (!hasForecast(paper)) {
    const counts = paper.citations_so_far != null && note(`This counts ${paper.counts}.`);
    return card("No forecast", element("p", {}, whyNone), outcome(paper), counts);
  }
  const meaning = paper.expected == null
    ? "The model ranks papers, but has too few recent counts to forecast a number of citations."
    : `${rangeSentence(paper.low, paper.high)} The expected number is an average, and counts ${paper.counts}.`;
  return card(`Forecast as of ${paper.as_of}`,
    element("div.figures", {},
      figure(paper.expected, formatCount, "citations expected in its first year"),
      figure(paper.top_chance, formatPercent, "chance to be in its month’s most cited tenth"),
      figure(paper.percentile, (share) => `${Math.floor(share)}%`, "of recent papers have a lower forecast")),
    element("p", {}, meaning),
    withoutAuthors(paper),
    outcome(paper),
    reasonChart(paper),
    corpus.accuracy.length > 0 && foldable("accuracy", "How accurate are these forecasts?", accuracyNotes()));
}

// Returns how this index's forecasts did on held-out papers.
export const accuracyNotes = () => [
  corpus.accuracy.map((line) => element("p", {}, line)),
  corpus.has_forecasts && note(
    "rho compares two rankings of papers of the same age: 100 is full agreement, and 0 is chance. ",
    "A forecast says what tends to get cited, which is not merit."),
];

// Returns the forecast without the authors' record, where that record has a part in it.
function withoutAuthors(paper) {
  if (paper.score_without_authors === paper.score) return null;
  const { expected_without_authors: expected, percentile_without_authors: percentile } = paper;
  const phrases = [
    expected != null && `${formatCount(expected)} citations`,
    percentile != null && `above ${Math.floor(percentile)}% of recent papers`,
  ].filter(Boolean);
  return phrases.length > 0 && element("p", {}, `Without the authors’ record: ${phrases.join(", ")}.`);
}

// Returns what is known since the first day: what happened in the year, or else the forecast as of now.
function outcome(paper) {
  const { observed, low, high, updated_expected: updated } = paper;
  const sentences = [];
  if (observed != null) {
    const place = observed < low ? "below" : observed > high ? "above" : "inside";
    const comparison = low == null ? "" : `, which is ${place} the forecast’s range`;
    sentences.push(`It got ${counted(observed, "citation")} in its first year${comparison}.`);
  } else if (paper.citations_so_far != null) {
    sentences.push(`By ${paper.updated_as_of} it had ${counted(paper.citations_so_far, "citation")} so far.`);
    if (updated != null) {
      const range = paper.updated_low == null ? "" : ` (likely ${formatRange(paper.updated_low, paper.updated_high)})`;
      const toCome = formatCount(paper.expected_to_come);
      sentences.push(`That makes ${formatCount(updated)} expected in its first year${range}, ${toCome} still to come.`);
    }
  }
  if (paper.cited_by != null) {
    const when = paper.cited_by_date ? `, as counted in ${paper.cited_by_date.slice(0, 7)}` : "";
    sentences.push(`It has ${counted(paper.cited_by, "citation")} in all${when}.`);
  }
  return sentences.length > 0 && [element("h3", {}, "What happened"), element("p", {}, sentences.join(" "))];
}

// Returns a bar for each feature and one for all sections together, each with its meaning and its evidence.
function reasonChart(paper) {
  const reasons = paper.reasons.filter((reason) => reason.kind !== "section");
  const sections = paper.reasons.filter((reason) => reason.kind === "section");
  if (sections.length) {
    const factor = sections.reduce((product, reason) => product * reason.factor, 1);
    const details = sections.find((reason) => reason.factor >= 1 === factor >= 1)?.details;
    reasons.push({ name: WORDING, factor, details });
  }
  if (!reasons.length) return null;
  reasons.sort((a, b) => effectSize(b) - effectSize(a));
  const largestEffect = Math.max(0.3, ...reasons.map(effectSize));

  function row(reason, index) {
    const bar = element(reason.factor >= 1 ? "i.up" : "i.down");
    bar.style.width = `${(50 * effectSize(reason)) / largestEffect}%`;
    const summary = element("span.reason", {},
      element("span", {}, reason.name), element("span.track", {}, bar), factorLabel(reason));
    const explanation = [element("div.soft", {}, REASON_MEANINGS[reason.name]), reasonDetails(reason)];
    return foldable(`reason${index}`, summary, explanation, index === 0);
  }

  const start = paper.baseline == null
    ? "Each factor compares it with an average paper."
    : `An average paper has ${paper.baseline.toFixed(2)} citations, and these factors multiply that.`;
  return [
    element("h3", {}, "Why"),
    note(`${start} Above 1 raises the forecast. They explain the model, and are no advice on writing.`),
    element("div.reasons", {}, reasons.map(row)),
  ];
}
