// The views that list papers: the digest, search and the collection.

import { queryForm, refresh } from "./address.js";
import { corpus } from "./api.js";
import { collection, emptyCollection, exportControls } from "./collecting.js";
import { button, counted, dropdown, element, field, lazy, note } from "./dom.js";
import { accuracyNotes, hasForecast } from "./forecast.js";
import { growingList, paperList } from "./paper_list.js";

const ORDERS = [["library", "for my library"], ["forecast", "by forecast"]];

const dateFields = ({ since, until }) => [
  field("From", "since", since, { placeholder: "YYYY-MM", size: 8 }),
  field("To", "until", until, { placeholder: "YYYY-MM", size: 8 }),
];

// Lists a period's papers, for the reader's library if there is one, and else by their forecast citations.
export function digestView({ since, until, topic, month = "", order = "library" }) {
  const library = corpus.library > 0 && order === "library";
  if (since || until) month = "";
  const months = [["", since || until ? "as typed" : "newest"], ...corpus.months.toReversed()];
  const form = queryForm("digest",
    corpus.library > 0 && corpus.has_forecasts && dropdown("Order", "order", ORDERS, order),
    corpus.months.length > 0 && dropdown("Month", "month", months, month),
    dateFields({ since, until }),
    field("Topic", "topic", topic, { type: "search" }),
    element("button", {}, "Show"));
  // A month that is chosen replaces a period that was typed.
  form.month?.addEventListener("change", () => (form.since.value = form.until.value = ""));

  const describe = ({ about, papers, total }) => [
    element("p", {}, element("b", {}, `${counted(total, "paper")}. `), `${about}.`),
    papers.some(hasForecast) && note(
      papers.some((paper) => paper.expected != null)
        ? "The large number is the citations expected in a paper’s first year, and its likely range holds 8 in 10. "
        : "The large number is the share of recent papers that have a lower forecast. ",
      "A factor such as ×1.50 says how much one thing raises or lowers the forecast. ",
      element("a", { href: "#about" }, "How accurate is this?")),
  ];
  const canList = corpus.has_forecasts || library || topic;
  return [
    element("h1", {}, library ? "New for your library" : "What to read"),
    !corpus.library &&
      note(element("a", { href: "#library" }, "Add your library"), " to see first what matters to you."),
    form,
    canList
      ? lazy(() => growingList("digest", { month, since, until, topic, library }, "top", describe))
      : [element("p", {}, "Give a topic or a library, since there are no forecasts to rank by."), accuracyNotes()],
  ];
}

export function searchView({ q, author, since, until }) {
  return [
    element("h1", {}, q ? `Papers for “${q}”` : "Search"),
    queryForm("search",
      field("Words", "q", q, { type: "search" }),
      field("Author", "author", author),
      dateFields({ since, until }),
      element("button", {}, "Search")),
    q || author || since || until
      ? lazy(() => growingList("search", { q, author, since, until }, "top"))
      : note("Give some words, an author or a period."),
  ];
}

export function collectionView() {
  const papers = collection();
  const heading = element("h1", {}, "Collection");
  if (!papers.length) return [heading, note("Press Collect beside any paper, and take them all away from here.")];
  const empty = button("Empty the collection", () => {
    if (!confirm(`Take all ${counted(collection().length, "paper")} out of the collection?`)) return;
    emptyCollection();
    refresh();
  });
  return [heading, note("This browser keeps the collection."), exportControls(collection, empty), paperList(papers)];
}
