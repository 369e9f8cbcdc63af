// The view that describes the corpus: how accurate its forecasts are, and how they have fared since.

import { corpus, getJson } from "./api.js";
import { counted, element, lazy, note, section } from "./dom.js";
import { accuracyNotes, formatPercent } from "./forecast.js";

export function aboutView() {
  return [
    element("h1", {}, `About ${corpus.name}`),
    element("p", {}, `The corpus has ${counted(corpus.papers, "paper")}. Nothing that you ask leaves this computer.`),
    element("div.prose", {},
      corpus.accuracy.length > 0 && section("accuracy", "How accurate are its forecasts?", accuracyNotes()),
      corpus.has_forecasts && section("track-record", "Track record", lazy(trackRecord)),
      section("similarity", "What does “alike” mean?",
        element("p", {},
          "Papers are compared in three respects: their objective, or the problem that they take on; their method; ",
          "and their result. A higher similarity means more alike, and 1 is the most."))),
  ];
}

async function trackRecord() {
  const { about, months } = await getJson("track-record");
  return [note(`${about}.`), months.toReversed().map(monthOfRecord)];
}

// Returns a paragraph on the forecasts of one month, with the figures for which there is evidence yet.
function monthOfRecord(month) {
  const rho = (value) => (100 * value).toFixed(1);
  const sentences = [
    `${counted(month.papers, "paper")} forecast.`,
    month.citations_since != null && `They have had ${counted(month.citations_since, "citation")} since.`,
    month.rho == null
      ? "That is too little to judge the ranking."
      : `rho is ${rho(month.rho)} (95%: ${rho(month.rho_low)} to ${rho(month.rho_high)}).`,
    month.references_rho != null && `The number of references alone has ${rho(month.references_rho)}.`,
    month.top_tenth_share != null &&
      `The forecast’s top tenth got ${formatPercent(month.top_tenth_share)} of the citations.`,
    month.within_interval != null &&
      `Of ${counted(month.first_years, "finished first year")}, ${formatPercent(month.within_interval)} were in range.`,
  ];
  return element("p", {}, element("b", {}, `${month.made}: `), sentences.filter(Boolean).join(" "));
}
