// The building blocks of the explorer's views: DOM elements, requests to the server, and lists of papers.
// Strings become text nodes, so a paper's text is never read as markup.

// A facet is one respect in which papers can be alike.
export const FACETS = ["objective", "method", "result"];

// Creates an element from a selector such as "div.card". Falsy children are left out.
export function element(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes);
  node.append(...children.flat().filter(Boolean));
  return node;
}

// The server answers only requests with its token, which is in the address that it prints.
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

// Returns the server's answer from /api/VIEW, or throws an error with a message for the reader.
export async function fetchJson(view, query = {}, body) {
  const token = tokenInAddress() ?? localStorage.getItem("token") ?? "";
  const headers = { Authorization: `token ${encodeURIComponent(token)}` };
  const request = { method: body ? "POST" : "GET", headers, body };
  const reply = await fetch(`api/${view}?${new URLSearchParams(query)}`, request).catch(() => {
    throw new Error("The explorer does not answer. Start `citelens explore` again.");
  });
  // Only the refusal of an overlong address is not JSON.
  const answer = await reply.json().catch(() => ({ error: "The question is too long. Shorten it." }));
  if (answer.error) throw new Error(answer.error);
  return answer;
}

// Fills a container with what `makeContent` resolves to, or with its error, unless a later call overtakes it.
export async function render(container, makeContent) {
  const thisCall = Symbol();
  container.latestCall = thisCall;
  container.ariaBusy = "true";
  const content = await makeContent().catch((error) => element("p.problem", { role: "alert" }, error.message));
  if (container.latestCall !== thisCall) return;
  container.replaceChildren(...[content].flat().filter(Boolean));
  container.ariaBusy = "false";
}

// Returns the part of the address, from # on, that opens a view.
export const viewHash = (view, query) => `#${view}?${new URLSearchParams(query)}`;

export const formatPercent = (share) => (share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);

// A reason is a feature or a section of a paper, with the factor by which it moves the expected citations.
export function factorLabel({ factor }) {
  return element(factor >= 1 ? "span.up" : "span.down", {}, `×${factor.toFixed(2)}`);
}

// Features have no section number, and number 0 is the title and abstract.
const reasonName = ({ section, name }) => (section ? `the section “${name}”` : name.toLowerCase());

// Returns a labelled drop-down list, in which the empty option reads "any".
export function dropdown(label, name, values, selectedValue) {
  const options = values.map((value) =>
    element("option", { value, selected: value === selectedValue }, value || "any"));
  return element("label", {}, `${label} `, element("select", { name }, options));
}

// Returns a paper's first authors and its date.
export function byline(paper, maxAuthors = 3) {
  let names = paper.authors.slice(0, maxAuthors).join(", ");
  if (paper.authors.length > maxAuthors) names += " and others";
  const date = paper.month ?? paper.year;
  return [names, names && date && " · ", date && element("time", {}, date)];
}

export function paperList(papers) {
  if (!papers.length) return element("p.soft", {}, "No paper was found. Try other words.");
  return element("ol.papers", {}, papers.map(paperItem));
}

// Returns a paper's list item, with whichever it has of a forecast, cosines by facet and a quoted passage.
function paperItem(paper) {
  const hasForecast = Boolean(paper.reasons);
  const expectedCitations = hasForecast && paper.expected != null && element("div.lead", {},
    element("b", {}, paper.expected.toFixed(1)),
    paper.low != null && element("span.soft", {}, `${paper.low} to ${paper.high}`));
  const reasons = hasForecast && [
    paper.top_chance != null && element("span", {}, `top tenth: ${formatPercent(paper.top_chance)}`),
    ...paper.reasons.slice(0, 2).map((reason) => element("span", {}, factorLabel(reason), ` ${reasonName(reason)}`)),
  ];
  const cosines = FACETS.filter((facet) => facet in paper)
    .map((facet) => element("span", {}, `${facet} ${paper[facet].toFixed(2)}`));
  return element("li", {}, expectedCitations, element("div", {},
    element("a", { href: viewHash("paper", { id: paper.paper_id }) }, paper.title || paper.paper_id),
    element("div.soft", {}, byline(paper)),
    element("div.soft.reasons", {}, reasons, cosines),
    paper.why && element("div.soft", {}, paper.why),
    paper.passage && element("blockquote", {}, paper.passage),
  ));
}
