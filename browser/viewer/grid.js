// The scan's voxels. Axis 0 runs to the head, 1 to the back and 2 to the patient's left, as in Python's arrays.
// A plane goes by the axis that it lies across, so 0 is axial, 1 coronal and 2 sagittal, as in NiiVue.
// A place is three numbers in that order. Voxel 5 reaches from 5 to 6.

export const PLANE_NAMES = ["Axial", "Coronal", "Sagittal"];

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export class Grid {
  constructor(shape, spacing) {
    this.shape = shape;
    this.spacing = spacing;
    this.strides = [shape[1] * shape[2], shape[2], 1];
    this.size = shape[0] * shape[1] * shape[2];
    this.longestMm = Math.max(...shape.map((length, axis) => length * spacing[axis]));
  }

  // Says how the slices of a plane lie in an array of the whole grid.
  plane(axis) {
    const [rowAxis, columnAxis] = [0, 1, 2].filter((other) => other !== axis);
    return {
      rowAxis,
      columnAxis,
      rows: this.shape[rowAxis],
      columns: this.shape[columnAxis],
      rowMm: this.spacing[rowAxis],
      columnMm: this.spacing[columnAxis],
      rowStride: this.strides[rowAxis],
      columnStride: this.strides[columnAxis],
      sliceStride: this.strides[axis],
    };
  }

  voxelAt(place) {
    return place.map((value, axis) => clamp(Math.floor(value), 0, this.shape[axis] - 1));
  }

  // The plane in which the scan was taken, going by the thickness of its slices.
  get scannedPlane() {
    const thickest = this.spacing.indexOf(Math.max(...this.spacing));
    return this.spacing[thickest] > 1.2 * this.spacing[0] ? thickest : 0;
  }

  // A crop is a corner, a shape and the voxels of that box, outside of which all is 0.
  expand({ corner, shape, voxels }) {
    const whole = new Uint8Array(this.size);
    this.#eachRow(corner, shape, (inWhole, inCrop) => whole.set(voxels.subarray(inCrop, inCrop + shape[2]), inWhole));
    return whole;
  }

  crop(whole, corner, shape) {
    const voxels = new Uint8Array(shape[0] * shape[1] * shape[2]);
    this.#eachRow(corner, shape, (inWhole, inCrop) => voxels.set(whole.subarray(inWhole, inWhole + shape[2]), inCrop));
    return { corner, shape, voxels };
  }

  #eachRow(corner, shape, copy) {
    for (let z = 0; z < shape[0]; z++) {
      for (let y = 0; y < shape[1]; y++) {
        const inWhole = (corner[0] + z) * this.strides[0] + (corner[1] + y) * this.strides[1] + corner[2];
        copy(inWhole, (z * shape[1] + y) * shape[2]);
      }
    }
  }
}
