// Draws the map's dots and labels. `map` has the arrays `id`, `title`, `x`, `y` (from 0 to 1) and `region`, with
// one entry for each dot. `mine` lists the library's dots, and `labels` has [text, x, y], the most important first.

import { element } from "./dom.js";

const HIT_RADIUS = 12; // The pointer is on a dot within this many pixels.
const GOLDEN_ANGLE = 137.5; // Hues this many degrees apart stay distinct for any number of regions.
const LABEL_GAP = { x: 10, y: 22 }; // Labels keep these pixels between their ends, and between their baselines.
const PIXELS_PER_LABEL = 11000; // One label is drawn for this much of the canvas, at most.

export class MapCanvas {
  canvas = element("canvas", { role: "img", tabIndex: 0 });
  #highlighted = new Set();
  #labels;
  #frame = null;

  constructor(map, camera) {
    Object.assign(this, { map, camera });
    this.#labels = map.labels;
    this.dotsByRegion = Map.groupBy(map.region.keys(), (dot) => map.region[dot]);
    new ResizeObserver(() => this.#draw()).observe(this.canvas);
  }

  // Makes these dots stand out, and fades the others. The labels that `isWanted` accepts are drawn first.
  highlight(dots, isWanted) {
    this.#highlighted = new Set(dots);
    this.#labels = this.map.labels.toSorted(([a], [b]) => isWanted(b) - isWanted(a));
    this.drawSoon();
  }

  drawSoon() {
    this.#frame ??= requestAnimationFrame(() => {
      this.#frame = null;
      this.#draw();
    });
  }

  // Returns the dot that is nearest to a pixel, or -1 if none is near.
  dotAt(x, y) {
    const { map, camera } = this;
    let nearest = -1;
    let nearestDistance = HIT_RADIUS;
    for (const dot of map.x.keys()) {
      const distance = Math.hypot(camera.screenX(map.x[dot]) - x, camera.screenY(map.y[dot]) - y);
      if (distance < nearestDistance) [nearest, nearestDistance] = [dot, distance];
    }
    return nearest;
  }

  #draw() {
    const { canvas, camera, map } = this;
    const { clientWidth: width, clientHeight: height } = canvas;
    if (!width) return;
    Object.assign(camera, { width, height });
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const context = canvas.getContext("2d");
    const style = getComputedStyle(canvas);
    context.scale(devicePixelRatio, devicePixelRatio);

    const radius = Math.min(5, Math.max(1.1, 0.17 * Math.sqrt((camera.zoom * width * height) / map.x.length)));
    for (const [region, dots] of this.dotsByRegion) {
      context.fillStyle = `oklch(.66 .14 ${region * GOLDEN_ANGLE} / ${this.#highlighted.size ? 0.2 : 0.75})`;
      this.#circles(context, dots, radius, "fill");
    }
    Object.assign(context, { fillStyle: style.accentColor, strokeStyle: style.color, lineWidth: 1.5 });
    this.#circles(context, this.#highlighted, radius + 1, "fill");
    this.#circles(context, map.mine, radius + 3, "stroke");
    const labels = this.#drawLabels(context, style);
    canvas.ariaLabel = `A map of the corpus’s papers. In view: ${labels.join(", ") || "no labels"}.`;
  }

  // Draws the dots that are in view. `paint` is "fill" or "stroke".
  #circles(context, dots, radius, paint) {
    const { camera, map } = this;
    for (const dot of dots) {
      const x = camera.screenX(map.x[dot]);
      const y = camera.screenY(map.y[dot]);
      if (x < 0 || y < 0 || x > camera.width || y > camera.height) continue;
      context.beginPath();
      context.arc(x, y, radius, 0, 2 * Math.PI);
      context[paint]();
    }
  }

  // Writes the labels in view, except those that would touch a more important one, and returns their texts.
  #drawLabels(context, style) {
    const { width, height, screenX, screenY } = this.camera;
    Object.assign(context, { font: "600 12px system-ui, sans-serif", lineWidth: 4, lineJoin: "round" });
    Object.assign(context, { fillStyle: style.color, strokeStyle: style.backgroundColor });
    const drawn = [];
    for (const [text, x, y] of this.#labels) {
      if (drawn.length * PIXELS_PER_LABEL > width * height) break;
      const baseline = screenY(y);
      if (screenX(x) < 0 || screenX(x) > width || baseline < 12 || baseline > height - 4) continue;
      const textWidth = context.measureText(text).width;
      const start = Math.max(4, Math.min(width - textWidth - 4, screenX(x) - textWidth / 2));
      const end = start + textWidth + LABEL_GAP.x;
      const touches = (other) =>
        start < other.end && other.start < end && Math.abs(baseline - other.baseline) < LABEL_GAP.y;
      if (drawn.some(touches)) continue;
      drawn.push({ text, start, end, baseline });
      context.strokeText(text, start, baseline);
      context.fillText(text, start, baseline);
    }
    return drawn.map(({ text }) => text);
  }
}
