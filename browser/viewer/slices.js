// The scan's slices, fetched in the order in which they are needed: those on the screen, then a coarse preview of
// the whole scan, then the neighbours in the plane that is being scrolled. So a slow line never holds scrolling up.

const IN_FLIGHT = 3;
const IN_FLIGHT_AHEAD = 2; // So that a slice which is wanted now has little to wait for.
const NEIGHBOURS = 20;
const MOST_BYTES = 150e6;

export class Slices {
  #kept = new Map(); // The one that was used last comes last.
  #bytes = 0;
  #wanted = [];
  #ahead = 0; // So many at the end of those are only fetched ahead.
  #shown = new Set();
  #underWay = new Set();

  constructor(link, grid, previewSteps, onArrival) {
    Object.assign(this, { link, grid, previewSteps, onArrival });
  }

  // Each tile is a sequence, an axis and an index. `scrolled` are those whose neighbours are fetched ahead.
  want(tiles, scrolled) {
    this.#wanted = [
      ...tiles.map(({ sequence, axis, index }) => [sequence, axis, index]),
      ...tiles.map(({ sequence }) => [sequence]),
    ];
    this.#shown = new Set(this.#wanted.map(String));
    const forNow = this.#wanted.length;
    const bytesOfAStep = 4 * scrolled.reduce((sum, { axis }) => sum + this.grid.size / this.grid.shape[axis], 0);
    const reach = Math.min(NEIGHBOURS, MOST_BYTES / 2 / bytesOfAStep);
    for (let distance = 1; distance <= reach; distance++) {
      for (const { sequence, axis, index } of scrolled) {
        const neighbours = [index + distance, index - distance].filter((one) => one >= 0 && one < this.grid.shape[axis]);
        this.#wanted.push(...neighbours.map((neighbour) => [sequence, axis, neighbour]));
      }
    }
    this.#ahead = this.#wanted.length - forNow;
    this.#fetchNext();
  }

  stop() {
    this.#wanted = [];
  }

  // Says what there is to show of a slice: "sharp", "coarse" or "none".
  quality({ sequence, axis, index }) {
    if (this.#get([sequence, axis, index])) return "sharp";
    return this.#get([sequence]) ? "coarse" : "none";
  }

  levels({ sequence, axis, index }) {
    return this.#get([sequence, axis, index]) ?? this.#enlarge(this.#get([sequence]), axis, index);
  }

  #get(name) {
    const key = name.join();
    const levels = this.#kept.get(key);
    if (this.#kept.delete(key)) this.#kept.set(key, levels);
    return levels;
  }

  #enlarge(preview, axis, index) {
    const { rows, columns, rowAxis, columnAxis } = this.grid.plane(axis);
    const levels = new Uint16Array(rows * columns);
    if (!preview) return levels;
    const shape = this.grid.shape.map((length, one) => Math.ceil(length / this.previewSteps[one]));
    const strides = [shape[1] * shape[2], shape[2], 1];
    const offset = (one, at) => Math.min(Math.round(at / this.previewSteps[one]), shape[one] - 1) * strides[one];
    const columnOffsets = Int32Array.from({ length: columns }, (_, column) => offset(columnAxis, column));
    for (let row = 0; row < rows; row++) {
      const start = offset(axis, index) + offset(rowAxis, row);
      for (let column = 0; column < columns; column++) {
        levels[row * columns + column] = preview[start + columnOffsets[column]];
      }
    }
    return levels;
  }

  #fetchNext() {
    while (this.#underWay.size < IN_FLIGHT && this.#wanted.length) {
      if (this.#wanted.length <= this.#ahead && this.#underWay.size >= IN_FLIGHT_AHEAD) return;
      const name = this.#wanted.shift();
      const key = name.join();
      if (this.#kept.has(key) || this.#underWay.has(key)) continue;
      this.#underWay.add(key);
      this.link.values(name[0], name.slice(1)).then((levels) => this.#keep(key, levels), () => this.stop()).finally(() => {
        this.#underWay.delete(key);
        this.#fetchNext();
      });
    }
  }

  #keep(key, levels) {
    this.#kept.set(key, levels);
    this.#bytes += levels.byteLength;
    for (const [oldKey, old] of this.#kept) {
      if (this.#bytes <= MOST_BYTES) break;
      this.#kept.delete(oldKey);
      this.#bytes -= old.byteLength;
    }
    if (this.#shown.has(key)) this.onArrival();
  }
}
