// Builds DOM elements, and fills them with answers that take time.
// Strings become text nodes, so a paper's text is never read as markup.

const LOADING_DELAY_MS = 150; // An answer that is quicker than this gets no sign of loading, which would flicker.
const unfinished = new Set(); // This holds a promise for each call of `render` that is under way.

const flattened = (children) => [children].flat(Infinity).filter(Boolean);

// Creates an element from a selector such as "div.card". Falsy children are left out.
export function element(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes);
  node.append(...flattened(children));
  return node;
}

export const note = (...children) => element("p.soft", {}, children);
export const problem = (...children) => element("div.problem", { role: "alert" }, children);
export const button = (label, onclick, properties) =>
  element("button.quiet", { type: "button", onclick, ...properties }, label);

// Returns a section with a heading, to which the keyboard can be sent.
export const section = (id, heading, ...children) =>
  element("section", { id }, element("h2", { tabIndex: -1 }, heading), children);

// Returns a labelled text field.
export const field = (label, name, value = "", properties = {}) =>
  element("label", {}, element("span.soft", {}, label), element("input", { name, value, ...properties }));

// Returns a labelled drop-down list. A choice is a value, or a value and its text.
export function dropdown(label, name, choices, selectedValue) {
  const options = choices.map((choice) => {
    const [value, text = value] = [choice].flat();
    return element("option", { value, selected: value === selectedValue }, text);
  });
  return element("label", {}, element("span.soft", {}, label), element("select", { name }, options));
}

// Returns a count with its noun, such as "1,200 papers".
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// Fills a container with what `makeContent` resolves to, or with its error and a button to try again.
// Resolves to false if a later call has overtaken this one.
export function render(container, makeContent, retry = () => render(container, makeContent)) {
  const thisCall = Symbol();
  const show = (content) => container.latestCall === thisCall && container.replaceChildren(...flattened(content));
  container.latestCall = thisCall;
  container.ariaBusy = "true";
  const timer = setTimeout(show, LOADING_DELAY_MS, element("p.loading", { role: "status" }, "Loading…"));
  const done = (async () => makeContent())()
    .catch((error) => problem(element("p", {}, error.message), button("Try again", retry)))
    .then((content) => {
      clearTimeout(timer);
      unfinished.delete(done);
      if (container.latestCall !== thisCall) return false;
      show(content);
      container.ariaBusy = "false";
      return true;
    });
  unfinished.add(done);
  return done;
}

// Returns an element that fills itself with what `makeContent` resolves to.
export function lazy(makeContent) {
  const container = element("div");
  render(container, makeContent);
  return container;
}

// Resolves once every part of the page has its content.
export async function allRendered() {
  while (unfinished.size) await Promise.all(unfinished);
}
