// One slice as the shader takes it: the greys with any map's colours over them, and the marks in place of alpha.

import { MARKS } from "./screen.js";

const MAP_OPACITY = 0.8;

// `black` and `white` are in the units of `levels`. `outline`, `second` and `map` are arrays of the whole grid.
export function pixelsOf(grid, { axis, index }, levels, { black, white, outline, second, box, map, mapColours }) {
  const { rows, columns, rowStride, columnStride, sliceStride } = grid.plane(axis);
  const pixels = new Uint8ClampedArray(4 * rows * columns);
  const greysALevel = 255 / (white - black);
  for (let row = 0, pixel = 0; row < rows; row++) {
    const isRowOfBox = box && row >= box[1] && row <= box[3];
    let voxel = index * sliceStride + row * rowStride;
    for (let column = 0; column < columns; column++, pixel += 4, voxel += columnStride) {
      pixels[pixel] = pixels[pixel + 1] = pixels[pixel + 2] = (levels[pixel / 4] - black) * greysALevel;
      if (map?.[voxel]) {
        for (let channel = 0; channel < 3; channel++) {
          pixels[pixel + channel] += MAP_OPACITY * (mapColours[4 * map[voxel] + channel] - pixels[pixel + channel]);
        }
      }
      let marks = outline?.[voxel] ? MARKS.outline : 0;
      if (second?.[voxel]) marks |= MARKS.second;
      if (isRowOfBox && column >= box[0] && column <= box[2]) marks |= MARKS.box;
      pixels[pixel + 3] = marks;
    }
  }
  return pixels;
}
