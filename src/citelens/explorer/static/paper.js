// The page of one paper: its forecast, its sections shaded by influence, what it cites and what cites it, and
// the papers that are like it. An uploaded paper has its missing citations in place of the further questions.

import { currentQuery, foldable, formValues, refresh, updateQuery } from "./address.js";
import { getJson, postJson } from "./api.js";
import { collectButton, exportControls } from "./collecting.js";
import { allRendered, button, counted, dropdown, element, lazy, note, problem, render, section } from "./dom.js";
import { effectSize, factorLabel, forecastCard, hasForecast, reasonDetails } from "./forecast.js";
import { FACETS, byline, growingList, listControls, mineBadge, paperLink, paperList, titleOf } from "./paper_list.js";

const MAX_AUTHORS = 12;
// The page's parts that have a button at its top, by their ids.
const SHORTCUTS = {
  forecast: "Forecast",
  missing: "Missing citations",
  references: "What it cites",
  citations: "What cites it",
  neighbours: "Similar papers",
  suggest: "Cite beside it",
};

export async function paperView({ id }) {
  const page = await getJson("paper", { id });
  const { paper } = page;
  const controls = exportControls(() => [paper], collectButton(paper), !paper.mine && addToLibraryButton(paper));
  return paperPage(page, controls, [
    element("div.columns", {}, referencesPanel(paper.paper_id), citationsPanel(paper.paper_id)),
    element("div", { id: "neighbours" }, lazy(() => getJson("neighbours", { id }).then(neighbourPanels))),
    element("div.columns", {},
      contrastPanel(paper.paper_id), section("suggest", "What to cite beside it", sentenceForm(paper.paper_id))),
  ]);
}

export function uploadedPaperPage(page) {
  const { paper, missing } = page;
  const copy = paper.corpus_id && [" It is also in the corpus: ", paperLink(paper.corpus_id, "open its page"), "."];
  const missingPanel = section("missing", "Missing citations",
    note(`${missing.about}.`),
    paperList(missing.papers),
    missing.papers.length > 0 && listControls(() => missing.papers));
  return paperPage(page, element("p", {}, `This was read from ${page.name}.`, copy), [
    element("div.columns", {}, missingPanel), element("div", { id: "neighbours" }, neighbourPanels(page.neighbours)),
  ]);
}

function paperPage({ paper, sections, no_forecast: whyNoForecast }, introduction, panels) {
  const reasons = hasForecast(paper) ? paper.reasons : [];
  const body = element("div", {},
    element("div.columns", {}, forecastCard(paper, whyNoForecast), sectionList(sections, reasons)), panels);
  return [
    element("h1", {}, titleOf(paper)),
    note(byline(paper, MAX_AUTHORS), " ", mineBadge(paper)),
    shortcuts(body),
    introduction,
    paper.warnings?.map((warning) => element("p.caution", {}, warning)),
    body,
  ];
}

// Returns buttons that move the view and the keyboard to the page's parts.
function shortcuts(body) {
  const buttons = Object.entries(SHORTCUTS).map(([id, label]) => {
    const part = body.querySelector(`#${id}`);
    return part && element("button.link", {
      type: "button",
      onclick: async () => {
        await allRendered(); // A list that came later would push the part out of view.
        part.scrollIntoView();
        (part.querySelector("textarea") ?? part.querySelector("h2"))?.focus({ preventScroll: true });
      },
    }, label);
  });
  return element("nav.shortcuts", { ariaLabel: "On this page" }, buttons);
}

function addToLibraryButton(paper) {
  const add = button("Add to my library", () => postJson("library/papers", { names: [paper.paper_id] })
    .then(refresh, (error) => add.after(problem(error.message))));
  return add;
}

// Returns the sections as rows that unfold, each tinted by its effect on the forecast if there is one.
function sectionList(sections, reasons) {
  const reasonBySection = new Map(reasons.map((reason) => [reason.section, reason]));
  const rows = sections.map(([heading, text], index) => {
    const reason = reasonBySection.get(index);
    const content = [element("p", {}, text || "There is no text."), reason && reasonDetails(reason)];
    const summary = [reason && factorLabel(reason), heading || "(no heading)"];
    const row = foldable(`section${index}`, summary, content, index === 0);
    row.classList.add("section");
    if (reason) {
      row.style.setProperty("--tint", reason.factor >= 1 ? "var(--up)" : "var(--down)");
      row.style.setProperty("--shade", `${Math.min(20, 3 + 120 * effectSize(reason))}%`);
    }
    return row;
  });
  return section("sections", reasons.length ? "Sections, shaded by their effect on the forecast" : "Sections", rows);
}

const ofMine = ({ mine }) => (mine ? ` Your library has ${mine} of them.` : "");

function referencesPanel(id) {
  const describe = (answer) => note(answer.total
    ? `It cites ${counted(answer.total, "work")}, ${answer.in_corpus} of them in the corpus.${ofMine(answer)}`
    : "Its references are unknown.");
  return section("references", "What it cites",
    lazy(() => growingList("links", { id, kind: "references" }, "references", describe)));
}

function citationsPanel(id) {
  const describe = (answer) => note(answer.total
    ? `It is cited by ${counted(answer.total, "paper")} of the corpus.${ofMine(answer)}`
    : "No paper of the corpus is known to cite it.");
  return section("citations", "What cites it",
    lazy(() => growingList("links", { id, kind: "citations" }, "citations", describe)));
}

function neighbourPanels(neighbours) {
  const panel = (facet) =>
    section(facet, `Alike in ${facet}`, paperList(neighbours[facet]) || note("No paper can be compared with it."));
  return element("div.columns", {}, FACETS.map(panel));
}

// Returns a form that lists the papers which are like this one in one facet and unlike it in another.
function contrastPanel(id) {
  const { same = "method", different = "objective" } = currentQuery();
  const form = element("form.controls", {},
    dropdown("Alike in", "same", ["any", ...FACETS], same),
    dropdown("Unlike in", "different", ["none", ...FACETS], different));
  const makeList = () => {
    const facets = Object.entries(formValues(form)).filter(([, value]) => FACETS.includes(value));
    return growingList("similar", { id, ...Object.fromEntries(facets) }, "similar");
  };
  const list = lazy(makeList);
  form.onchange = () => {
    updateQuery(formValues(form));
    render(list, makeList);
  };
  return section("contrast", "Alike in one way, unlike in another", form, list);
}

// Returns a form that lists what to cite in a sentence that the reader types, and beside a paper if given.
// The address keeps the sentence that was sent as `context`, and any later edit of it as `typed`.
export function sentenceForm(id = undefined) {
  const { context = "", typed = context } = currentQuery();
  const box = element("textarea",
    { rows: 2, value: typed, placeholder: "The sentence that you are writing", ariaLabel: "Your sentence" });
  const form = element("form.controls", {}, box, element("button", {}, "Suggest"));
  const suggestions = (context) => () => (id || context) && growingList("suggest", { id, context }, "suggested");
  const list = lazy(suggestions(context));
  box.oninput = () => updateQuery({ typed: box.value });
  box.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    updateQuery({ context: box.value, typed: null, suggested: null });
    render(list, suggestions(box.value));
  };
  return [form, list];
}
