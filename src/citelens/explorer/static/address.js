// Keeps the page's whole state in the address after #, as a view's name and its query.
// So the Back button, a reload and a copied address all give the same view.

import { element } from "./dom.js";

const withoutEmpty = (query) => Object.entries(query).filter(([, value]) => value);

// Returns the part of the address, from # on, that opens a view.
export function viewHash(view, query = {}) {
  const parameters = String(new URLSearchParams(withoutEmpty(query)));
  return parameters ? `#${view}?${parameters}` : `#${view}`;
}

export const currentView = () => location.hash.slice(1).split("?")[0];
export const currentQuery = () => Object.fromEntries(new URLSearchParams(location.hash.replace(/^[^?]*/, "")));
export const formValues = (form) => Object.fromEntries(new FormData(form));

// Notes a change within the view. It adds no step to the browser's history.
export function updateQuery(changes) {
  const hash = viewHash(currentView(), { ...currentQuery(), ...changes });
  if (hash !== location.hash) history.replaceState(null, "", hash);
}

// Shows the current view anew.
export const refresh = () => dispatchEvent(new Event("hashchange"));

// Opens a view. Asking for the current one again is a new attempt.
export function navigate(view, query) {
  const hash = viewHash(view, query);
  if (hash === location.hash) refresh();
  else location.hash = hash;
}

// Returns a form that opens a view with its fields as the query, when it is sent or a list's choice changes.
export function queryForm(view, ...children) {
  const form = element("form.controls", {}, children);
  form.onsubmit = (event) => {
    event.preventDefault();
    navigate(view, formValues(form));
  };
  form.onchange = (event) => event.target.matches("select") && form.requestSubmit();
  return form;
}

// Returns an element that unfolds, and whose state is kept in the address under this name.
export function foldable(name, summary, content, isOpenAtFirst = false) {
  const toggled = () => new Set(currentQuery().toggled?.split(" "));
  const details = element("details", { open: toggled().has(name) !== isOpenAtFirst },
    element("summary", {}, summary), content);
  details.ontoggle = () => {
    const names = toggled();
    if (details.open === isOpenAtFirst) names.delete(name);
    else names.add(name);
    if (details.isConnected) updateQuery({ toggled: [...names].join(" ") });
  };
  return details;
}
