// The outline that is being drawn: its voxels, the boxes for a suggestion, how it came about, and the way back.

import { clamp } from "./grid.js";

const MOST_STEPS_BACK = 100;

export class Outline {
  #steps = []; // Each has the voxels that it turned on or off, and the notes as they were before it.
  #low;
  #high;

  // The notes have the outline's `origin`, the `boxes` by slice, their `boxAxis`, and the suggestion's `unseen` slices.
  constructor(grid, crop, notes, isChanged) {
    this.grid = grid;
    this.voxels = grid.expand(crop);
    this.count = crop.voxels.reduce((sum, value) => sum + value, 0);
    this.notes = notes;
    this.wasChanged = isChanged;
    this.version = 0;
    this.#low = crop.voxels.length ? [...crop.corner] : [...grid.shape];
    this.#high = crop.corner.map((start, axis) => start + crop.shape[axis]);
  }

  get canUndo() {
    return this.#steps.length > 0;
  }

  get isChanged() {
    return this.wasChanged || this.#steps.some((step) => step.turned.length > 0);
  }

  get volumeCm3() {
    return (this.count * this.grid.spacing[0] * this.grid.spacing[1] * this.grid.spacing[2]) / 1000;
  }

  // Gives a box that holds every voxel that was ever set.
  crop() {
    const shape = this.#high.map((end, axis) => Math.max(0, end - this.#low[axis]));
    return this.grid.crop(this.voxels, this.#low, shape);
  }

  // Each thing that the user does is one step, which Undo takes back whole.
  beginStep() {
    this.#steps.push({ turned: [], notes: structuredClone(this.notes) });
    if (this.#steps.length > MOST_STEPS_BACK) this.wasChanged ||= this.#steps[0].turned.length > 0;
    this.#steps = this.#steps.slice(-MOST_STEPS_BACK);
    this.version++;
  }

  endStep() {
    const step = this.#steps.at(-1);
    if (!step.turned.length && JSON.stringify(step.notes) === JSON.stringify(this.notes)) this.#steps.pop();
    if (this.count === 0) Object.assign(this.notes, { origin: "drawn", unseen: null });
    this.version++;
  }

  undo() {
    const step = this.#steps.pop();
    if (!step) return;
    for (const at of step.turned) this.#turn(at);
    this.notes = step.notes;
    this.version++;
  }

  // Paints each voxel of a slice whose centre is within the radius of the line between two places, and the one
  // under the pointer.
  paintLine(axis, index, from, to, radiusMm, value) {
    const { rows, columns, rowAxis, columnAxis, rowMm, columnMm } = this.grid.plane(axis);
    const [startY, startX] = [from[rowAxis] * rowMm, from[columnAxis] * columnMm];
    const [endY, endX] = [to[rowAxis] * rowMm, to[columnAxis] * columnMm];
    const squaredLength = (endY - startY) ** 2 + (endX - startX) ** 2 || 1;
    for (const row of span(startY, endY, radiusMm, rowMm, rows)) {
      for (const column of span(startX, endX, radiusMm, columnMm, columns)) {
        const [y, x] = [(row + 0.5) * rowMm - startY, (column + 0.5) * columnMm - startX];
        const along = clamp((y * (endY - startY) + x * (endX - startX)) / squaredLength, 0, 1);
        const distance = Math.hypot(y - along * (endY - startY), x - along * (endX - startX));
        const isUnderPointer = row === Math.floor(to[rowAxis]) && column === Math.floor(to[columnAxis]);
        if (distance <= radiusMm || isUnderPointer) this.#setInSlice(axis, index, row, column, value);
      }
    }
  }

  // Paints each voxel of a slice whose centre lies within the closed path.
  paintWithin(axis, index, path) {
    const { rows, columns, rowAxis, columnAxis } = this.grid.plane(axis);
    const shape = new Path2D();
    for (const place of path) shape.lineTo(place[columnAxis], place[rowAxis]);
    const geometry = new OffscreenCanvas(1, 1).getContext("2d");
    const reach = (one, length) => {
      const values = path.map((place) => place[one]);
      return span(Math.min(...values), Math.max(...values), 0, 1, length);
    };
    const columnsInReach = reach(columnAxis, columns);
    for (const row of reach(rowAxis, rows)) {
      for (const column of columnsInReach) {
        if (geometry.isPointInPath(shape, column + 0.5, row + 0.5)) this.#setInSlice(axis, index, row, column, 1);
      }
    }
  }

  clearSlice(axis, index) {
    const { rows, columns } = this.grid.plane(axis);
    for (let row = 0; row < rows; row++) {
      for (let column = 0; column < columns; column++) this.#setInSlice(axis, index, row, column, 0);
    }
    if (this.notes.boxAxis === axis) delete this.notes.boxes[index];
  }

  // Makes the outline that of the crop, and gives the slices across the axis that hold a voxel which is new.
  replaceWith(crop, axis = 0) {
    if (crop.voxels.length) {
      this.#include(crop.corner);
      this.#include(crop.corner.map((start, one) => start + crop.shape[one] - 1));
    }
    const wanted = this.grid.expand(crop);
    const { strides, shape } = this.grid;
    const withNewVoxels = new Set();
    for (let z = this.#low[0]; z < this.#high[0]; z++) {
      for (let y = this.#low[1]; y < this.#high[1]; y++) {
        for (let x = this.#low[2], at = z * strides[0] + y * strides[1] + x; x < this.#high[2]; x++, at++) {
          if (wanted[at] > this.voxels[at]) withNewVoxels.add(Math.floor(at / strides[axis]) % shape[axis]);
          this.#set(at, wanted[at]);
        }
      }
    }
    return [...withNewVoxels];
  }

  // A box is its first column and row, and its last. All lie in one plane, and each slice has at most one.
  setBox(axis, index, from, to) {
    if (this.notes.boxAxis !== axis) Object.assign(this.notes, { boxAxis: axis, boxes: {} });
    const { rowAxis, columnAxis } = this.grid.plane(axis);
    const ends = [this.grid.voxelAt(from), this.grid.voxelAt(to)];
    const corner = (pick) => [columnAxis, rowAxis].map((one) => pick(ends[0][one], ends[1][one]));
    this.notes.boxes[index] = [...corner(Math.min), ...corner(Math.max)];
  }

  noteSeen(axis, index) {
    const { unseen } = this.notes;
    if (unseen?.axis === axis) unseen.slices = unseen.slices.filter((slice) => slice !== index);
  }

  #setInSlice(axis, index, row, column, value) {
    const voxel = [row, column].toSpliced(axis, 0, index);
    if (value) this.#include(voxel);
    this.#set(voxel[0] * this.grid.strides[0] + voxel[1] * this.grid.strides[1] + voxel[2], value);
  }

  #include(voxel) {
    for (let axis = 0; axis < 3; axis++) {
      this.#low[axis] = Math.min(this.#low[axis], voxel[axis]);
      this.#high[axis] = Math.max(this.#high[axis], voxel[axis] + 1);
    }
  }

  #set(at, value) {
    if (this.voxels[at] === value) return;
    this.#turn(at);
    this.#steps.at(-1).turned.push(at);
    this.version++;
  }

  #turn(at) {
    this.voxels[at] ^= 1;
    this.count += this.voxels[at] ? 1 : -1;
  }
}

// Gives the indices of the voxels along one axis that lie between two positions, or within the margin of them.
function span(one, other, margin, voxelSize, length) {
  const first = Math.max(0, Math.floor((Math.min(one, other) - margin) / voxelSize));
  const last = Math.min(length - 1, Math.floor((Math.max(one, other) + margin) / voxelSize));
  return Array.from({ length: Math.max(0, last - first + 1) }, (_, step) => first + step);
}
