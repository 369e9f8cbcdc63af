// The view of the corpus's map, a scatter plot in which similar papers lie close together, with its search.

import { currentQuery, navigate, updateQuery } from "./address.js";
import { getJson } from "./api.js";
import { button, counted, element, field, note, render } from "./dom.js";
import { MapCanvas } from "./map_canvas.js";
import { Camera, steer } from "./map_gestures.js";
import { growingList } from "./paper_list.js";

const SAVE_DELAY_MS = 120; // Browsers limit how often the address may change.

export async function mapView({ q = "", zoom, cx, cy }) {
  const map = await getJson("map");
  const camera = new Camera(Number(zoom) || 1, Number(cx ?? 0.5) || 0, Number(cy ?? 0.5) || 0);
  const plot = new MapCanvas(map, camera);
  const tooltip = element("div.tip.card", { hidden: true });
  let saveTimer;

  function onMove() {
    plot.drawSoon();
    clearTimeout(saveTimer);
    saveTimer = setTimeout(saveCamera, SAVE_DELAY_MS);
  }

  function saveCamera() {
    const place = { zoom: camera.zoom.toFixed(3), cx: camera.x.toFixed(4), cy: camera.y.toFixed(4) };
    if (plot.canvas.isConnected) updateQuery(camera.zoom > 1 ? place : { zoom: null, cx: null, cy: null });
  }

  function onHover(x, y) {
    const dot = plot.dotAt(x, y);
    Object.assign(tooltip, { hidden: dot < 0, textContent: map.title[dot] });
    plot.canvas.style.cursor = dot < 0 ? "" : "pointer";
  }

  function onTap(x, y) {
    const dot = plot.dotAt(x, y);
    if (dot < 0) return;
    clearTimeout(saveTimer);
    saveCamera();
    navigate("paper", { id: map.id[dot] });
  }

  const zoomBy = steer(plot.canvas, camera, { onMove, onHover, onTap });
  const [searchForm, results] = mapSearch(map, plot, q);
  const mine = map.mine.length ? " Those of your library have a ring." : "";
  return [
    element("h1", {}, "Map of the corpus"),
    note(`Each dot is a paper, and alike papers lie close.${mine} Drag to move, and scroll or pinch to zoom, `,
      "which shows finer labels. The arrow keys, + and − do the same. Click a dot to open it."),
    searchForm,
    element("div.map", {}, plot.canvas, tooltip, element("div.zoom", {},
      button("+", () => zoomBy(1), { ariaLabel: "Zoom in" }),
      button("−", () => zoomBy(-1), { ariaLabel: "Zoom out" }))),
    results,
  ];
}

// Returns a form and a list. The search highlights the titles that hold all its words, and the listed papers.
function mapSearch(map, plot, firstText) {
  const status = element("span.soft", { role: "status" });
  const form = element("form.controls", {},
    field("Find on the map", "q", firstText, { type: "search" }), element("button", {}, "Highlight"), status);
  const results = element("div");

  function search(text) {
    const words = text.toLowerCase().split(/\s+/).filter(Boolean);
    const hasWords = (title) => words.every((word) => title.toLowerCase().includes(word));
    const dots = map.title.flatMap((title, dot) => (words.length && hasWords(title) ? [dot] : []));
    const highlight = (dots) => {
      plot.highlight(dots, hasWords);
      status.textContent = words.length ? `${counted(new Set(dots).size, "paper")} highlighted` : "";
    };
    const describe = ({ about, papers }) => {
      const found = papers.map((paper) => map.id.indexOf(paper.paper_id)).filter((dot) => dot >= 0);
      if (text === (currentQuery().q ?? "")) highlight([...dots, ...found]);
      return note(`${about}.`);
    };
    highlight(dots);
    render(results, () => words.length > 0 && growingList("search", { q: text }, "top", describe));
  }

  form.onsubmit = (event) => {
    event.preventDefault();
    updateQuery({ q: form.q.value, top: null });
    search(form.q.value);
  };
  search(firstText);
  return [form, results];
}
