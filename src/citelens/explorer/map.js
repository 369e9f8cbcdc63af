// The map of the corpus: drag to move, scroll to zoom, click a dot to open its paper.

import { address, el } from "./parts.js";

const MARGIN = 24, REACH = 12, MAX_ZOOM = 60;

export function mapPage(map) {
  const canvas = el("canvas", { role: "img", ariaLabel: "A map of the corpus's papers" });
  const tip = el("div.tip.card", { hidden: true });
  let zoom = 1, left = 0, top = 0, dragged = null, width = 0, height = 0;
  const across = (x) => left + zoom * (MARGIN + x * (width - 2 * MARGIN));
  const down = (y) => top + zoom * (MARGIN + y * (height - 2 * MARGIN));

  function draw() {
    ({ clientWidth: width, clientHeight: height } = canvas);
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const pen = canvas.getContext("2d"), style = getComputedStyle(canvas);
    const radius = Math.min(5, Math.max(1.1, 0.17 * Math.sqrt((zoom * width * height) / map.x.length)));
    pen.scale(devicePixelRatio, devicePixelRatio);
    map.x.forEach((x, i) => {
      pen.fillStyle = `oklch(.66 .14 ${map.region[i] * 137.5} / .75)`;
      pen.beginPath();
      pen.arc(across(x), down(map.y[i]), radius, 0, 2 * Math.PI);
      pen.fill();
    });
    Object.assign(pen, { font: "600 12px system-ui, sans-serif", lineWidth: 4, lineJoin: "round" });
    Object.assign(pen, { fillStyle: style.color, strokeStyle: style.backgroundColor });
    const written = [];
    for (const [name, x, y] of map.names) {
      const span = pen.measureText(name).width, line = down(y);
      if (across(x) < 0 || across(x) > width) continue;
      const start = Math.max(4, Math.min(width - span - 4, across(x) - span / 2));
      if (written.some(([a, b, c]) => start < b && a < start + span && Math.abs(line - c) < 16)) continue;
      written.push([start - 6, start + span + 6, line]);
      pen.strokeText(name, start, line);
      pen.fillText(name, start, line);
    }
  }

  function nearest({ offsetX, offsetY }) {
    let best = -1, least = REACH;
    map.x.forEach((x, i) => {
      const distance = Math.hypot(across(x) - offsetX, down(map.y[i]) - offsetY);
      if (distance < least) [best, least] = [i, distance];
    });
    return best;
  }

  function scale(by, x = width / 2, y = height / 2) {
    const next = Math.max(1, Math.min(MAX_ZOOM, zoom * by));
    [left, top] = next === 1 ? [0, 0] : [x - ((x - left) * next) / zoom, y - ((y - top) * next) / zoom];
    zoom = next;
    draw();
  }

  canvas.onwheel = (event) => {
    event.preventDefault();
    scale(Math.exp(-event.deltaY / 400), event.offsetX, event.offsetY);
  };
  canvas.onpointerdown = (event) => {
    dragged = 0;
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    if (dragged !== null) {
      dragged += Math.hypot(event.movementX, event.movementY);
      [left, top] = [left + event.movementX, top + event.movementY];
      return draw();
    }
    const found = nearest(event);
    Object.assign(tip, { hidden: found < 0, textContent: map.title[found] });
    canvas.style.cursor = found < 0 ? "" : "pointer";
  };
  canvas.onpointerup = (event) => {
    const found = dragged < 5 ? nearest(event) : -1;
    dragged = null;
    if (found >= 0) location.hash = address("paper", { id: map.id[found] });
  };
  new ResizeObserver(draw).observe(canvas);
  const button = (sign, ariaLabel, by) => el("button", { ariaLabel, onclick: () => scale(by) }, sign);
  return [
    el("h1", {}, "Map of the corpus"),
    el("p.soft", {}, "Each dot is a paper, and alike papers lie close. Drag to move, scroll to zoom, click to open."),
    el("div.map", {}, canvas, tip, el("div.zoom.controls", {}, button("+", "Zoom in", 1.6), button("−", "Zoom out", 1 / 1.6))),
  ];
}
