// A paper's page: its forecast, its sections shaded by influence, and its neighbours.

import { ask, byline, choice, el, factor, fill, paperList, percent } from "./parts.js";

const FACETS = ["objective", "method", "result"];

export function paperPage({ paper, sections, neighbours }, inCorpus) {
  const source = paper.url && [" · ", el("a", { href: paper.url, target: "_blank", rel: "noreferrer" }, paper.arxiv ? `arXiv ${paper.arxiv}` : paper.doi)];
  const alike = (facet) => el("section", {}, el("h2", {}, `Alike in ${facet}`), paperList(neighbours[facet]));
  return [
    el("h1", {}, paper.title || paper.paper_id),
    el("p.soft", {}, byline(paper, 12), source),
    ...(paper.warnings ?? []).map((warning) => el("p.problem", {}, warning)),
    el("div.columns", {}, paper.reasons && forecast(paper), outline(sections, paper.reasons)),
    el("div.columns", {}, FACETS.map(alike)),
    inCorpus && el("div.columns", {}, contrast(paper.paper_id), suggestions(paper.paper_id)),
  ];
}

function forecast(paper) {
  const figure = (value, label) => el("div", {}, el("b", {}, value), el("span.soft", {}, label));
  const wording = paper.reasons.filter((own) => own.kind === "section").reduce((all, own) => all * own.factor, 1);
  const size = (reason) => Math.abs(Math.log(reason.factor));
  const reasons = [...paper.reasons.filter((own) => own.kind === "feature"), { name: "its wording, in all sections", factor: wording }];
  const widest = Math.max(0.3, ...reasons.map(size));
  const row = (reason) => {
    const bar = el(reason.factor >= 1 ? "i.up" : "i.down");
    bar.style.width = `${(50 * size(reason)) / widest}%`;
    return el("div.reason", {}, el("span", {}, reason.name), el("span.track", {}, bar), factor(reason));
  };
  return el("section.card", { id: "forecast" },
    el("h2", {}, `Forecast as of ${paper.as_of}`),
    el("div.figures", {},
      figure(paper.expected.toFixed(1), `citations in a year (80%: ${paper.low} to ${paper.high})`),
      figure(percent(paper.top_chance), "chance of the month’s top tenth"),
      figure(`${Math.floor(paper.percentile)}%`, "of recent papers score lower")),
    reasons.sort((a, b) => size(b) - size(a)).map(row),
    el("p.soft", {}, `It counts ${paper.counts}. The factors are against an average paper.`));
}

function outline(sections, reasons) {
  const effects = new Map((reasons ?? []).map((reason) => [reason.section, reason]));
  const rows = sections.map(([heading, text], place) => {
    const reason = effects.get(place);
    const row = el("details.section", { open: !reasons && !place },
      el("summary", {}, reason && factor(reason), heading || "(no heading)"), el("p", {}, text));
    if (reason) {
      row.style.setProperty("--tint", reason.factor >= 1 ? "var(--up)" : "var(--down)");
      row.style.setProperty("--shade", `${Math.min(30, 3 + 160 * Math.abs(Math.log(reason.factor)))}%`);
    }
    return row;
  });
  return el("section", {}, el("h2", {}, reasons ? "Sections, shaded by influence" : "Sections"), rows);
}

function contrast(id) {
  const list = el("div");
  const form = el("form.controls", {}, choice("Same", "same", ["", ...FACETS], "method"), choice("Different", "different", ["", ...FACETS], "objective"));
  form.onchange = () => fill(list, async () => paperList((await ask("similar", { id, ...Object.fromEntries(new FormData(form)) })).papers));
  form.onchange();
  return el("section", { id: "contrast" }, el("h2", {}, "Alike in one way, unlike in another"), form, list);
}

function suggestions(id) {
  const list = el("div");
  const context = el("textarea", { rows: 2, placeholder: "The sentence that you are writing", ariaLabel: "Your sentence" });
  const form = el("form.controls", {}, context, el("button", {}, "Suggest"));
  form.onsubmit = (event) => {
    event?.preventDefault();
    fill(list, async () => {
      const { papers, bibtex } = await ask("suggest", { id, context: context.value });
      return [paperList(papers), el("details", {}, el("summary", {}, "BibTeX"), el("pre", {}, bibtex))];
    });
  };
  form.onsubmit();
  return el("section", { id: "suggest" }, el("h2", {}, "What to cite beside it"), form, list);
}
