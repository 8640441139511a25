// What is being looked at: the place, the zoom, the contrast and the layout. It turns those into tiles on the screen.

import { clamp, Grid, PLANE_NAMES } from "./grid.js";
import { Outline } from "./outline.js";
import { pixelsOf } from "./pixels.js";
import { Slices } from "./slices.js";

const NARROWEST_MM = 10;
const NARROWEST_AT_FIRST_MM = 60;
const OUTLINES_ACROSS_AT_FIRST = 2.2;

export class View {
  zoom = 1;
  shows = { outline: true, second: true, crosshair: true, sideBySide: false };
  active = 0; // The sequence whose contrast the fields show.
  tiles = [];
  map = null;
  onDrawn = () => {};
  #isDue = false;
  #isShown = true;

  static async load(link, screen) {
    const scene = await link.ask("scene");
    const view = new View(link, screen, scene);
    const crops = Promise.all([
      link.crop(scene.draft ? "draft" : 0),
      scene.has_second && link.crop("second"),
      ...scene.sequences.slice(1).map((_, number) => link.crop(number + 1)),
    ]);
    view.slices.want(view.#layOut(), []);
    const [crop, second, ...others] = await crops;
    view.givenOrigin = scene.origin || "edited";
    view.setOutline(crop, scene.draft);
    view.second = second ? view.grid.expand(second) : null;
    view.otherOutlines = [null, ...others.map((other) => view.grid.expand(other))];
    view.#closeIn(crop);
    return view;
  }

  constructor(link, screen, scene) {
    Object.assign(this, { link, screen, sequences: scene.sequences });
    this.grid = new Grid(scene.shape, scene.spacing);
    this.slices = new Slices(link, this.grid, scene.preview_steps, () => this.redraw());
    this.place = scene.start.map((index) => index + 0.5);
    this.plane = this.scrolledPlane = this.grid.scannedPlane;
    this.mapColours = screen.colormap("viridis");
    this.showWhole();
    this.resetContrast();
  }

  // `notes` are given if the crop is a draft that Python has kept.
  setOutline(crop, notes) {
    const origin = crop.voxels.length ? this.givenOrigin : "drawn";
    const version = this.outline?.version ?? 0;
    this.outline = new Outline(this.grid, crop, notes ?? { origin, boxAxis: 0, boxes: {}, unseen: null }, Boolean(notes));
    this.outline.version = version + 1;
  }

  async loadMap(ticket) {
    if (ticket === this.mapTicket) return;
    this.mapTicket = ticket;
    const voxels = ticket && this.grid.expand(await this.link.crop("map"));
    if (ticket !== this.mapTicket) return;
    this.map = ticket ? { ticket, voxels } : null;
    this.redraw();
  }

  setShown(isShown) {
    this.#isShown = isShown;
    if (isShown) this.redraw();
    else this.slices.stop();
  }

  index(axis) {
    return Math.floor(this.place[axis]);
  }

  goToSlice(axis, index) {
    this.place[axis] = clamp(index, 0, this.grid.shape[axis] - 1) + 0.5;
    this.scrolledPlane = axis;
  }

  // The slices of the other planes then go through that place, which is brought into their tiles if it is outside.
  pointAt(place, axis) {
    const voxel = this.grid.voxelAt(place);
    for (const other of [0, 1, 2].filter((one) => one !== axis)) this.place[other] = voxel[other] + 0.5;
    this.keepInSight(axis);
  }

  keepInSight(axis) {
    const reach = (0.45 * this.grid.longestMm) / this.zoom / this.grid.spacing[axis];
    this.centre[axis] = clamp(this.centre[axis], this.place[axis] - reach, this.place[axis] + reach);
  }

  // The place `around` stays where it is on the screen.
  zoomBy(factor, around = this.place) {
    const zoom = clamp(this.zoom * factor, 1, Math.max(1, this.grid.longestMm / NARROWEST_MM));
    this.centre = this.centre.map((value, axis) => around[axis] + ((value - around[axis]) * this.zoom) / zoom);
    this.zoom = zoom;
    if (zoom === 1 && factor < 1) this.showWhole();
  }

  showWhole() {
    this.zoom = 1;
    this.centre = this.grid.shape.map((length) => length / 2);
  }

  resetContrast() {
    this.contrasts = this.sequences.map(({ window: [black, white] }) => ({ level: (black + white) / 2, width: white - black || 1 }));
  }

  noteSeen(tile) {
    if (this.shows.outline && this.slices.quality(tile) === "sharp") this.outline.noteSeen(tile.axis, tile.index);
  }

  valueAt(tile, place) {
    if (this.slices.quality(tile) !== "sharp") return null;
    const { rowAxis, columnAxis, columns } = this.grid.plane(tile.axis);
    const voxel = this.grid.voxelAt(place);
    const { low, step } = this.sequences[tile.sequence];
    return low + step * this.slices.levels(tile)[voxel[rowAxis] * columns + voxel[columnAxis]];
  }

  // However many things change, the screen is drawn once a frame.
  redraw() {
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => {
      this.#isDue = false;
      if (this.#isShown && this.outline) this.#draw();
    });
  }

  #draw() {
    this.tiles = this.#layOut().map((tile) => this.#withPicture(tile));
    this.slices.want(this.tiles, this.tiles.filter(({ axis }) => axis === this.scrolledPlane));
    const { place, centre, zoom } = this;
    this.screen.showTiles(this.grid, this.tiles, { place, centre, zoom, hasCrosshair: this.shows.crosshair });
    for (const tile of this.tiles) this.noteSeen(tile);
    this.onDrawn();
  }

  #closeIn({ corner, shape, voxels }) {
    const lengthMm = Math.max(...shape.map((length, axis) => length * this.grid.spacing[axis]));
    const zoom = this.grid.longestMm / Math.max(NARROWEST_AT_FIRST_MM, OUTLINES_ACROSS_AT_FIRST * lengthMm);
    if (!voxels.length || zoom <= 1) return;
    this.zoom = zoom;
    this.centre = corner.map((start, axis) => start + shape[axis] / 2);
  }

  // A position is the left, the top, the width and the height, as fractions of a canvas of 3 to 2.
  #layOut() {
    const tile = (sequence, axis, position) => ({ sequence, axis, index: this.index(axis), position });
    if (!this.shows.sideBySide) {
      const [upper, lower] = [0, 1, 2].filter((axis) => axis !== this.plane);
      return [tile(0, this.plane, [0, 0, 2 / 3, 1]), tile(0, upper, [2 / 3, 0, 1 / 3, 0.5]), tile(0, lower, [2 / 3, 0.5, 1 / 3, 0.5])];
    }
    const count = this.sequences.length;
    const columns = count <= 2 ? 2 : Math.max(3, Math.ceil(Math.sqrt(1.5 * count)));
    const rows = Math.ceil(count / columns);
    const height = Math.min(1.5 / columns, 1 / rows);
    const width = height / 1.5;
    return this.sequences.map((_, number) => {
      const top = (1 - rows * height) / 2 + Math.floor(number / columns) * height;
      return tile(number, this.plane, [(number % columns) * width, top, width, height]);
    });
  }

  #withPicture(tile) {
    const { low, step, label } = this.sequences[tile.sequence];
    const { level, width } = this.contrasts[tile.sequence];
    const { notes, voxels, isChanged, version } = this.outline;
    const outline = (!isChanged && this.otherOutlines[tile.sequence]) || voxels;
    const layers = {
      black: (level - width / 2 - low) / step,
      white: (level + width / 2 - low) / step,
      outline: this.shows.outline ? outline : null,
      second: this.shows.second ? this.second : null,
      box: notes.boxAxis === tile.axis ? notes.boxes[tile.index] : null,
      map: isChanged ? null : this.map?.voxels,
      mapColours: this.mapColours,
    };
    const quality = this.slices.quality(tile);
    const key = JSON.stringify([this.link.ticket, tile, quality, level, width, version, layers.box, this.shows, this.map?.ticket]);
    const where = `${PLANE_NAMES[tile.axis]} ${tile.index + 1} of ${this.grid.shape[tile.axis]}`;
    const caption = [label, where, quality === "sharp" ? "" : "loading…"].filter(Boolean).join("\n");
    return { ...tile, quality, key, caption, pixels: () => pixelsOf(this.grid, tile, this.slices.levels(tile), layers) };
  }
}
