// What all views are built from. Strings become text nodes, so a paper's text is never markup.

export function el(name, properties, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes);
  node.append(...children.flat().filter(Boolean));
  return node;
}

const tokenInAddress = () => new URLSearchParams(location.search).get("token");

// Moves the token from the address to local storage, where reloads and new tabs find it.
// Unlike a cookie, local storage is not shared with the host's other ports.
export function rememberToken() {
  if (!tokenInAddress()) return;
  try {
    localStorage.setItem("token", tokenInAddress());
    history.replaceState(null, "", location.pathname + location.hash);
  } catch {
    // The browser allows no storage, so the token stays in the address.
  }
}

export async function ask(view, query = {}, body) {
  const headers = { Authorization: `token ${encodeURIComponent(tokenInAddress() ?? localStorage.getItem("token") ?? "")}` };
  const reply = await fetch(`api/${view}?${new URLSearchParams(query)}`, { method: body ? "POST" : "GET", headers, body })
    .catch(() => { throw new Error("The explorer does not answer. Start `citelens explore` again."); });
  const answer = await reply.json().catch(() => ({ error: "The question is too long. Shorten it." }));
  if (answer.error) throw new Error(answer.error);
  return answer;
}

// Shows what `make` gives, unless a later call for the same place has overtaken it.
export async function fill(place, make) {
  const turn = (place.turn = Symbol());
  place.ariaBusy = "true";
  const content = await make().catch((error) => el("p.problem", { role: "alert" }, error.message));
  if (place.turn !== turn) return;
  place.replaceChildren(...[content].flat().filter(Boolean));
  place.ariaBusy = "false";
}

export const address = (view, query) => `#${view}?${new URLSearchParams(query)}`;
export const percent = (share) => (share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);
export const factor = ({ factor }) => el(factor >= 1 ? "span.up" : "span.down", {}, `×${factor.toFixed(2)}`);
export const reasonName = ({ section, name }) => (section ? `the section “${name}”` : name.toLowerCase());

export function choice(label, name, options, value) {
  const items = options.map((own) => el("option", { value: own, selected: own === value }, own || "any"));
  return el("label", {}, `${label} `, el("select", { name }, items));
}

export function byline(paper, most = 3) {
  const names = paper.authors.slice(0, most).join(", ") + (paper.authors.length > most ? " and others" : "");
  const date = paper.month ?? paper.year;
  return [names, names && date && " · ", date && el("time", {}, date)];
}

export function paperList(papers) {
  return papers.length ? el("ol.papers", {}, papers.map(item)) : el("p.soft", {}, "No paper was found. Try other words.");
}

function item(paper) {
  const facets = ["objective", "method", "result"].filter((name) => name in paper);
  const lead = paper.reasons &&
    el("div.lead", {}, el("b", {}, paper.expected.toFixed(1)), el("span.soft", {}, `${paper.low} to ${paper.high}`));
  const why = paper.reasons && [
    el("span", {}, `top tenth: ${percent(paper.top_chance)}`),
    ...paper.reasons.slice(0, 2).map((reason) => el("span", {}, factor(reason), ` ${reasonName(reason)}`)),
  ];
  return el("li", {}, lead, el("div", {},
    el("a", { href: address("paper", { id: paper.paper_id }) }, paper.title || paper.paper_id),
    el("div.soft", {}, byline(paper)),
    el("div.soft.reasons", {}, why, facets.map((name) => el("span", {}, `${name} ${paper[name].toFixed(2)}`))),
    paper.passage && el("blockquote", {}, paper.passage),
  ));
}
