// The explorer's map of the corpus, a scatter plot in which similar papers lie close together.
// The reader drags to move, scrolls to zoom, and clicks a dot to open its paper.

import { element, viewHash } from "./components.js";

const MARGIN = 24; // The dots keep this many pixels from the edge.
const HIT_RADIUS = 12; // The pointer is on a dot within this many pixels.
const MAX_CLICK_DRAG = 5; // A press that moves fewer pixels than this is a click.
const MAX_ZOOM = 60;
const ZOOM_STEP = 1.6;
const GOLDEN_ANGLE = 137.5; // Hues this many degrees apart stay distinct for any number of clusters.

// Returns the page's elements. `map` has the arrays `id`, `title`, `x`, `y` (from 0 to 1) and `region` (the
// cluster), with one entry for each paper, and `names`, with a [label, x, y] for each cluster.
export function mapPage(map) {
  const canvas = element("canvas", { role: "img", ariaLabel: "A map of the corpus's papers" });
  const tooltip = element("div.tip.card", { hidden: true });
  let zoom = 1;
  let left = 0, top = 0; // This is the map's offset in pixels.
  let width = 0, height = 0;
  let dragDistance = null; // This is null unless the pointer is down.
  const screenX = (x) => left + zoom * (MARGIN + x * (width - 2 * MARGIN));
  const screenY = (y) => top + zoom * (MARGIN + y * (height - 2 * MARGIN));

  function draw() {
    width = canvas.clientWidth;
    height = canvas.clientHeight;
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const context = canvas.getContext("2d");
    context.scale(devicePixelRatio, devicePixelRatio);
    drawDots(context);
    drawLabels(context);
  }

  function drawDots(context) {
    const radius = Math.min(5, Math.max(1.1, 0.17 * Math.sqrt((zoom * width * height) / map.x.length)));
    map.x.forEach((x, i) => {
      context.fillStyle = `oklch(.66 .14 ${map.region[i] * GOLDEN_ANGLE} / .75)`;
      context.beginPath();
      context.arc(screenX(x), screenY(map.y[i]), radius, 0, 2 * Math.PI);
      context.fill();
    });
  }

  // Writes the label of each cluster in view, unless it would overlap an earlier one.
  function drawLabels(context) {
    const style = getComputedStyle(canvas);
    Object.assign(context, { font: "600 12px system-ui, sans-serif", lineWidth: 4, lineJoin: "round" });
    Object.assign(context, { fillStyle: style.color, strokeStyle: style.backgroundColor });
    const labels = [];
    for (const [name, x, y] of map.names) {
      if (screenX(x) < 0 || screenX(x) > width) continue;
      const textWidth = context.measureText(name).width;
      const start = Math.max(4, Math.min(width - textWidth - 4, screenX(x) - textWidth / 2));
      const end = start + textWidth;
      const baseline = screenY(y);
      const overlaps = (other) => start < other.end && other.start < end && Math.abs(baseline - other.baseline) < 16;
      if (labels.some(overlaps)) continue;
      labels.push({ start: start - 6, end: end + 6, baseline });
      context.strokeText(name, start, baseline);
      context.fillText(name, start, baseline);
    }
  }

  // Returns the index of the dot under the pointer, or -1.
  function dotAt({ offsetX, offsetY }) {
    let nearest = -1;
    let nearestDistance = HIT_RADIUS;
    map.x.forEach((x, i) => {
      const distance = Math.hypot(screenX(x) - offsetX, screenY(map.y[i]) - offsetY);
      if (distance < nearestDistance) {
        nearest = i;
        nearestDistance = distance;
      }
    });
    return nearest;
  }

  // Zooms so that the pixel (x, y) stays in place. Zooming all the way out centres the map again.
  function zoomBy(factor, x = width / 2, y = height / 2) {
    const newZoom = Math.max(1, Math.min(MAX_ZOOM, zoom * factor));
    left = newZoom === 1 ? 0 : x - ((x - left) * newZoom) / zoom;
    top = newZoom === 1 ? 0 : y - ((y - top) * newZoom) / zoom;
    zoom = newZoom;
    draw();
  }

  canvas.onwheel = (event) => {
    event.preventDefault();
    zoomBy(Math.exp(-event.deltaY / 400), event.offsetX, event.offsetY);
  };
  canvas.onpointerdown = (event) => {
    dragDistance = 0;
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    if (dragDistance !== null) {
      dragDistance += Math.hypot(event.movementX, event.movementY);
      left += event.movementX;
      top += event.movementY;
      return draw();
    }
    const dot = dotAt(event);
    Object.assign(tooltip, { hidden: dot < 0, textContent: map.title[dot] });
    canvas.style.cursor = dot < 0 ? "" : "pointer";
  };
  canvas.onpointerup = (event) => {
    const dot = dragDistance < MAX_CLICK_DRAG ? dotAt(event) : -1;
    dragDistance = null;
    if (dot >= 0) location.hash = viewHash("paper", { id: map.id[dot] });
  };
  new ResizeObserver(draw).observe(canvas);

  const zoomButton = (sign, ariaLabel, factor) => element("button", { ariaLabel, onclick: () => zoomBy(factor) }, sign);
  const zoomButtons = element("div.zoom.controls", {},
    zoomButton("+", "Zoom in", ZOOM_STEP), zoomButton("−", "Zoom out", 1 / ZOOM_STEP));
  return [
    element("h1", {}, "Map of the corpus"),
    element("p.soft", {}, "Each dot is a paper, and alike papers lie close. Drag to move, scroll to zoom, click to open."),
    element("div.map", {}, canvas, tooltip, zoomButtons),
  ];
}
