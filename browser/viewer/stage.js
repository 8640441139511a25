// The viewer on the page: the controls of templates/viewer.html, the mouse and the keyboard.

import { Drawing } from "./drawing.js";
import { DRAWING, LOOKING } from "./gestures.js";
import { PLANE_NAMES } from "./grid.js";

const ZOOM_STEP = 1.4;
const WHEEL_PIXELS_A_SLICE = 40;
const TOOL_OF_BUTTON = { 1: "move", 2: "contrast" };
const KEYS = { ArrowUp: 1, ArrowRight: 1, ArrowDown: -1, ArrowLeft: -1, PageUp: 5, PageDown: -5 };

const rounded = (value) => (Math.abs(value) >= 100 ? Math.round(value) : Number(value.toPrecision(3)));

export class Stage {
  #tool = "point";
  #isDrawing = false;
  #gesture = null;
  #wheelPixels = 0;

  constructor(element, view) {
    Object.assign(this, { element, view, drawing: new Drawing(view), screen: view.screen });
    this.glass = this.#one(".rn-glass");
    this.captions = document.createElement("div");
    this.brush = Object.assign(document.createElement("div"), { className: "rn-brush", hidden: true });
    this.glass.replaceChildren(this.screen.canvas, this.captions, this.brush);
    this.glass.tabIndex = 0;
    this.glass.ariaLabel = "The scan. The arrow keys go through the slices.";
    this.brushMm = rounded(Math.max(2, Math.round(view.grid.longestMm / view.zoom / 25)));
    if (this.#one("[data-action=edit]") && (view.outline.count === 0 || view.outline.isChanged)) this.#beginDrawing();
    this.#listen();
    view.onDrawn = () => this.#showState();
    this.glass.focus({ preventScroll: true });
    new ResizeObserver(() => view.redraw()).observe(this.glass);
  }

  get hasDraft() {
    return this.element.isConnected && this.view.outline.isChanged;
  }

  #one(selector) {
    return this.element.querySelector(selector);
  }

  #listen() {
    const on = (target, name, handle) => target.addEventListener(name, (event) => {
      handle(event);
      this.view.redraw();
    }, { passive: false });
    on(this.element, "click", (event) => this.#click(event.target.closest("button")));
    on(this.element, "input", (event) => this.#input(event.target));
    on(this.element, "keydown", (event) => this.#key(event));
    on(this.glass, "wheel", (event) => this.#wheel(event));
    on(this.glass, "pointerdown", (event) => this.#press(event));
    on(this.glass, "lostpointercapture", () => this.#release());
    this.glass.addEventListener("pointermove", (event) => this.#move(event));
    this.glass.addEventListener("pointerleave", () => (this.brush.hidden = true));
    this.glass.addEventListener("contextmenu", (event) => {
      event.preventDefault();
      event.stopPropagation();
    });
  }

  // The controls

  #beginDrawing() {
    this.#isDrawing = true;
    this.view.shows.crosshair = false;
    this.#tool = this.view.outline.count ? "brush" : this.#one(".rn-when-drawing [data-tool]").dataset.tool;
  }

  #click(button) {
    if (!button) return;
    const { plane, tool, action } = button.dataset;
    const { view } = this;
    if (plane) view.plane = view.scrolledPlane = Number(plane);
    if (tool) {
      this.#tool = tool;
      this.drawing.message = "";
    }
    const ofTheView = {
      zoomIn: () => view.zoomBy(ZOOM_STEP),
      zoomOut: () => view.zoomBy(1 / ZOOM_STEP),
      showWhole: () => view.showWhole(),
      resetContrast: () => view.resetContrast(),
      edit: () => this.#beginDrawing(),
    };
    if (action in ofTheView) ofTheView[action]();
    else if (action) this.#actOnOutline(action);
  }

  // Nothing else can change the outline meanwhile.
  async #actOnOutline(action) {
    const { drawing } = this;
    if (drawing.isBusy || this.#gesture) return;
    drawing.isBusy = true;
    try {
      await drawing[action]();
      if (this.#tool === "box" && this.view.outline.notes.unseen) this.#tool = "point";
    } catch (error) {
      drawing.message = error.message;
    }
    drawing.isBusy = false;
    this.view.redraw();
  }

  #input({ dataset, checked, valueAsNumber: number }) {
    const { view } = this;
    if (dataset.shows) view.shows[dataset.shows] = checked;
    if (dataset.shows === "sideBySide") view.active = 0;
    if (!Number.isFinite(number)) return;
    if (dataset.field === "slice") this.#goToSlice(view.plane, number);
    if (dataset.field === "level") view.contrasts[view.active].level = number;
    if (dataset.field === "width" && number > 0) view.contrasts[view.active].width = number;
    if (dataset.field === "size" && number > 0) this.brushMm = number;
  }

  #goToSlice(axis, index) {
    if (this.#gesture) return;
    this.view.goToSlice(axis, index);
    this.view.keepInSight(axis);
    this.drawing.message = "";
  }

  // The mouse and the keyboard

  #key(event) {
    event.stopPropagation(); // A notebook would take the key for a command, such as to delete the cell.
    const { view } = this;
    if (event.target.matches("input:not([type=checkbox])")) return;
    if (event.key in KEYS) this.#goToSlice(view.plane, view.index(view.plane) + KEYS[event.key]);
    else if (event.key === "z" && (event.ctrlKey || event.metaKey) && this.#isDrawing) this.#actOnOutline("undo");
    else return;
    event.preventDefault();
  }

  #wheel(event) {
    const number = this.screen.tileAt(event);
    if (number < 0) return;
    event.preventDefault();
    const { axis } = this.view.tiles[number];
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : event.deltaY * WHEEL_PIXELS_A_SLICE;
    if (event.ctrlKey || event.metaKey) {
      this.view.zoomBy(ZOOM_STEP ** -Math.max(-1, Math.min(1, pixels / 50)), this.screen.placeAt(event, number));
      return;
    }
    this.#wheelPixels += pixels;
    if (Math.abs(this.#wheelPixels) < WHEEL_PIXELS_A_SLICE) return;
    this.#goToSlice(axis, this.view.index(axis) - Math.sign(this.#wheelPixels));
    this.#wheelPixels = 0;
    this.view.noteSeen({ ...this.view.tiles[number], index: this.view.index(axis) }); // A frame may skip it.
  }

  #press(event) {
    const number = this.screen.tileAt(event);
    if (number < 0 || this.#gesture) return;
    event.preventDefault();
    this.glass.focus({ preventScroll: true });
    const { view, drawing, brushMm } = this;
    const tile = view.tiles[number];
    const tool = TOOL_OF_BUTTON[event.button] ?? this.#tool;
    view.active = tile.sequence;
    if (tool in DRAWING) {
      if (drawing.isBusy || tile.quality === "none") return;
      const { boxes, boxAxis } = view.outline.notes;
      if (tool === "box" && boxAxis !== tile.axis && Object.keys(boxes).length) {
        drawing.message = `Your other boxes are in the ${PLANE_NAMES[boxAxis].toLowerCase()} plane. Put them all there.`;
        return;
      }
      view.shows.outline = true;
    }
    const begin = LOOKING[tool] ?? DRAWING[tool];
    this.#gesture = { number, ...begin({ view, drawing, brushMm, tile, event, place: this.screen.placeAt(event, number) }) };
    this.glass.setPointerCapture(event.pointerId);
  }

  #move(event) {
    const number = this.#gesture?.number ?? this.screen.tileAt(event);
    const tile = this.view.tiles[number];
    this.brush.hidden = !tile || !["brush", "eraser"].includes(this.#tool);
    if (!tile) return;
    const place = this.screen.placeAt(event, number);
    if (this.#gesture) {
      this.#gesture.move(place, event);
      this.view.redraw();
    }
    const { left, top, width } = this.glass.getBoundingClientRect();
    const side = `${(this.brushMm * this.view.zoom * tile.position[2] * width) / this.view.grid.longestMm}px`;
    Object.assign(this.brush.style, { left: `${event.clientX - left}px`, top: `${event.clientY - top}px`, width: side, height: side });
    const value = this.view.valueAt(tile, place);
    const { unit } = this.view.sequences[tile.sequence];
    this.#one("[data-show=value]").textContent = value === null ? "" : `Value: ${rounded(value)} ${unit}`;
  }

  #release() {
    const gesture = this.#gesture;
    this.#gesture = null;
    gesture?.end?.();
  }

  // Bringing the controls in line with what is shown

  #showState() {
    const { view, drawing } = this;
    const all = (selector, show) => this.element.querySelectorAll(selector).forEach((one) => show(one, one.dataset));
    this.element.classList.toggle("rn-drawing", this.#isDrawing);
    all("[data-plane]", (button, { plane }) => (button.ariaPressed = Number(plane) === view.plane));
    all("[data-tool]", (button, { tool }) => (button.ariaPressed = tool === this.#tool));
    all("[data-for-tools]", (one, { forTools }) => one.classList.toggle("rn-on", forTools.split(" ").includes(this.#tool)));
    all("[data-shows]", (tick, { shows }) => (tick.checked = view.shows[shows]));

    const { canUndo, isChanged, volumeCm3 } = view.outline;
    const canBeUsed = { undo: canUndo, accept: isChanged, discard: isChanged };
    all(".rn-when-drawing [data-action], .rn-when-drawing[data-action]", (button, { action }) => {
      button.disabled = drawing.isBusy || canBeUsed[action] === false;
    });

    this.#one("[data-field=slice]").max = view.grid.shape[view.plane] - 1;
    const { level, width } = view.contrasts[view.active];
    const values = { slice: view.index(view.plane), size: this.brushMm, level: rounded(level), width: rounded(width) };
    all("[data-field]", (input, { field }) => {
      if (field === "slice" || input !== document.activeElement) input.value = values[field];
    });
    this.#say("volume", `${rounded(volumeCm3)} cm³`);
    this.#say("message", drawing.message || drawing.standing);
    this.captions.replaceChildren(...view.tiles.map(captionOf));
  }

  #say(name, words) {
    const element = this.#one(`[data-show=${name}]`);
    if (element.textContent !== words) element.textContent = words;
  }
}

function captionOf({ caption, position }) {
  const element = Object.assign(document.createElement("div"), { className: "rn-caption", textContent: caption });
  const [left, top, width, height] = position.map((fraction) => `${100 * fraction}%`);
  Object.assign(element.style, { left, top, width, height });
  return element;
}
