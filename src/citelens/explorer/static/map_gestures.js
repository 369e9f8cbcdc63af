// Moves and zooms the map with the mouse, with fingers and with the keyboard.

const MARGIN = 24; // Unzoomed, the dots keep this many pixels from the edge.
const MAX_ZOOM = 60;
const ZOOM_STEP = 1.6;
const KEY_STEP = 60; // An arrow key moves the map by this many pixels.
const MAX_TAP_DISTANCE = 5; // A press that moves fewer pixels than this is a tap.
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const ZOOM_KEYS = { "+": 1, "=": 1, "-": -1 };

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

// The part of the map that is in view. The map runs from 0 to 1, and its point (x, y) is in the view's centre.
export class Camera {
  width = 0; // The view's size is in pixels.
  height = 0;

  constructor(zoom, x, y) {
    Object.assign(this, { zoom, x, y });
    this.#keepInside();
  }

  screenX = (x) => this.width / 2 + (x - this.x) * this.zoom * (this.width - 2 * MARGIN);
  screenY = (y) => this.height / 2 + (y - this.y) * this.zoom * (this.height - 2 * MARGIN);

  // Moves the map by some pixels.
  pan(dx, dy) {
    this.x -= dx / (this.zoom * (this.width - 2 * MARGIN));
    this.y -= dy / (this.zoom * (this.height - 2 * MARGIN));
    this.#keepInside();
  }

  // Zooms so that the pixel (x, y) stays in place.
  zoomAt(factor, x = this.width / 2, y = this.height / 2) {
    const applied = clamp(this.zoom * factor, 1, MAX_ZOOM) / this.zoom;
    this.zoom *= applied;
    this.pan((1 - applied) * (x - this.width / 2), (1 - applied) * (y - this.height / 2));
  }

  #keepInside() {
    this.zoom = clamp(this.zoom, 1, MAX_ZOOM);
    const half = 0.5 / this.zoom;
    this.x = clamp(this.x, half, 1 - half);
    this.y = clamp(this.y, half, 1 - half);
  }
}

// Lets the reader steer the camera on the canvas. Returns a function that zooms by some steps.
export function steer(canvas, camera, { onMove, onHover, onTap }) {
  const pointers = new Map(); // This holds the place of each pointer that is down.
  let distance = 0; // This is how far the gesture has moved. With a second finger it can no longer be a tap.
  const placeOf = ({ offsetX: x, offsetY: y }) => ({ x, y });

  function zoomBy(steps, x, y) {
    camera.zoomAt(ZOOM_STEP ** steps, x, y);
    onMove();
  }

  canvas.onpointerdown = (event) => {
    if (event.button) return;
    distance = pointers.size ? Infinity : 0;
    pointers.set(event.pointerId, placeOf(event));
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    const from = pointers.get(event.pointerId);
    const to = placeOf(event);
    if (!from) return onHover(to.x, to.y);
    const other = [...pointers.values()].find((place) => place !== from);
    if (other) {
      // The map stays fixed under the other finger, and stretches with the gap between the two.
      const gap = ({ x, y }) => Math.max(1, Math.hypot(x - other.x, y - other.y));
      camera.zoomAt(gap(to) / gap(from), other.x, other.y);
    } else {
      camera.pan(to.x - from.x, to.y - from.y);
    }
    distance += Math.hypot(to.x - from.x, to.y - from.y);
    pointers.set(event.pointerId, to);
    onMove();
  };
  canvas.onpointerup = (event) => {
    if (pointers.delete(event.pointerId) && distance < MAX_TAP_DISTANCE) onTap(event.offsetX, event.offsetY);
  };
  canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
  canvas.onwheel = (event) => {
    event.preventDefault();
    // A pinch on a trackpad comes as a wheel with Ctrl, in much smaller steps.
    zoomBy(-clamp(event.deltaY / (event.ctrlKey ? 40 : 180), -1, 1), event.offsetX, event.offsetY);
  };
  canvas.onkeydown = (event) => {
    const arrow = ARROWS[event.key];
    const steps = ZOOM_KEYS[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey || !(arrow || steps)) return;
    event.preventDefault();
    if (arrow) camera.pan(KEY_STEP * arrow[0], KEY_STEP * arrow[1]);
    zoomBy(steps ?? 0);
  };
  return zoomBy;
}
