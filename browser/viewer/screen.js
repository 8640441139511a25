// NiiVue lays the planes out, turns and labels them, zooms, draws the crosshair, and finds the place under the mouse.
//
// It is not given the scan itself, since it would need all of it before the first picture, and would work through
// all of it again at each change of contrast. It gets an empty cube around the scan, and a shader of ours fills each
// tile with the one slice that is shown there.

import { Niivue, NVImage } from "@niivue/niivue";

const CUBE_MM = 200;
const TEXTURE_UNIT = 4; // NiiVue leaves this one free.
const RIM = [[-1, -1], [-1, 1], [1, -1], [1, 1]];

// A pixel's alpha holds these bits, and the shader draws a line around each kind.
export const MARKS = { outline: 32, second: 64, box: 128 };

const SHADER = `#version 300 es
precision highp float;
precision highp int;
uniform highp sampler2D picture;
uniform vec3 voxelsAcrossCube;
uniform vec3 middle;
uniform int axCorSag;
in vec3 texPos;
out vec4 color;

bool isInside(vec2 cell) {
  return all(greaterThanEqual(cell, vec2(0.0))) && all(lessThan(cell, vec2(textureSize(picture, 0))));
}

int marksAt(vec2 cell) {
  return isInside(cell) ? int(texelFetch(picture, ivec2(cell), 0).a * 255.0 + 0.5) : 0;
}

void main() {
  vec3 xyz = (texPos - 0.5) * voxelsAcrossCube + middle;
  vec2 cell = axCorSag == 0 ? xyz.xy : axCorSag == 1 ? xyz.xz : xyz.yz;
  vec2 across = dFdx(cell), up = dFdy(cell);
  vec4 blended = isInside(cell) ? textureLod(picture, cell / vec2(textureSize(picture, 0)), 0.0) : vec4(0.0);
  color = vec4(blended.rgb, 1.0);
  if (blended.a == 0.0) return;
  int here = marksAt(cell);
  int edges = (here ^ marksAt(cell + across)) | (here ^ marksAt(cell - across))
    | (here ^ marksAt(cell + up)) | (here ^ marksAt(cell - up));
  bool isDash = mod(gl_FragCoord.x + gl_FragCoord.y, 7.0) < 4.0;
  if ((edges & ${MARKS.outline}) != 0) color.rgb = vec3(1.0, 0.69, 0.0);
  if ((edges & ${MARKS.second}) != 0 && isDash) color.rgb = vec3(0.22, 0.71, 1.0);
  if ((edges & ${MARKS.box}) != 0) color.rgb = vec3(0.4, 1.0, 0.7);
}`;

export class Screen extends Niivue {
  #textures = [];
  #grid;
  #hasCrosshair;

  static async start() {
    const screen = new Screen({
      interactive: false,
      isResizeCanvas: false,
      isRadiologicalConvention: true,
      sagittalNoseLeft: true,
      showAllOrientationMarkers: true,
      fontColor: [1, 1, 1, 1],
      crosshairColor: [0.2, 0.5, 0.7, 1],
      crosshairWidthUnit: "mm",
      loadingText: "",
      logLevel: "error",
    });
    const canvas = document.createElement("div").appendChild(document.createElement("canvas"));
    await screen.attachToCanvas(canvas, false);
    const half = CUBE_MM / 2;
    const affine = [half, 0, 0, -half / 2, 0, half, 0, -half / 2, 0, 0, half, -half / 2, 0, 0, 0, 1];
    const cube = NVImage.createNiftiArray([2, 2, 2], [half, half, half], affine, 2, Uint8Array.of(0, 1, 0, 1, 0, 1, 0, 1));
    screen.addVolume(await NVImage.new(cube.buffer, "cube.nii"));
    screen.setCustomSliceShader(SHADER);
    return screen;
  }

  // Each tile has an `axis`, its `position` on the canvas, and `pixels()`, which is called only if its `key` is new.
  showTiles(grid, tiles, { place, centre, zoom, hasCrosshair }) {
    this.#grid = grid;
    this.#fitCanvas();
    tiles.forEach((tile, number) => this.#load(number, tile));
    this.scene.crosshairPos = this.#inCube(place);
    this.scene.pan2Dxyzmm = [...this.#inCube(centre).map((fraction) => (0.5 - fraction) * CUBE_MM * zoom), zoom];
    this.#hasCrosshair = hasCrosshair;
    this.setCustomLayout(tiles.map(({ axis, position }) => ({ sliceType: axis, position })));
  }

  // Gives the place under the pointer, or at the tile's nearest edge if the pointer has left it.
  placeAt(event, number) {
    const [x, y] = this.#onCanvas(event);
    const [left, top, width, height] = this.screenSlices[number].leftTopWidthHeight;
    const within = (value, start, length) => Math.min(Math.max(value, start + 0.01), start + length - 0.01);
    const fractions = this.screenXY2TextureFrac(within(x, left, width), within(y, top, height), number, false);
    const across = this.#voxelsAcrossCube();
    return [2, 1, 0].map((xyz, axis) => (fractions[xyz] - 0.5) * across[xyz] + this.#grid.shape[axis] / 2);
  }

  tileAt(event) {
    return this.tileIndex(...this.#onCanvas(event));
  }

  // NiiVue calls this for each tile in turn.
  draw2D(place, ...details) {
    if (!this.#grid) return;
    this.#fitCrosshair(place[2]);
    const { gl, customSliceShader: shader } = this;
    shader.use(gl);
    gl.activeTexture(gl.TEXTURE0 + TEXTURE_UNIT);
    gl.bindTexture(gl.TEXTURE_2D, this.#textures[this.screenSlices.length].texture);
    gl.uniform1i(shader.uniforms.picture, TEXTURE_UNIT);
    gl.uniform3fv(shader.uniforms.voxelsAcrossCube, this.#voxelsAcrossCube());
    gl.uniform3fv(shader.uniforms.middle, this.#grid.shape.map((length) => length / 2).reverse());
    super.draw2D(place, ...details);
  }

  // The letters for the sides stand off from the tile's edge, and have a dark rim so that they show on white.
  drawSliceOrientationText([left, top, width, height], axis) {
    const margin = this.fontPx / 3;
    super.drawSliceOrientationText([left + margin, top + margin, width - 2 * margin, height - 3 * margin], axis);
  }

  drawText([x, y], text, scale, colour) {
    for (const [across, down] of RIM) super.drawText([x + across, y + down], text, scale, [0, 0, 0, 1]);
    super.drawText([x, y], text, scale, colour);
  }

  // The crosshair is a pixel wide at any zoom. NiiVue makes it anew only if its place seems to have changed.
  #fitCrosshair(tilePixels) {
    const zoom = this.scene.pan2Dxyzmm[3];
    this.opts.crosshairWidth = this.#hasCrosshair ? (1.05 * CUBE_MM) / zoom / tilePixels : 0;
    this.opts.crosshairGap = (0.3 * CUBE_MM) / zoom;
    if (this.crosshairs3D) this.crosshairs3D.mm[0] = NaN;
  }

  // NiiVue's x and y run to the right and the front, which is against the grid's.
  #voxelsAcrossCube() {
    const { longestMm, spacing } = this.#grid;
    return [-longestMm / spacing[2], -longestMm / spacing[1], longestMm / spacing[0]];
  }

  #inCube(place) {
    const across = this.#voxelsAcrossCube();
    return [2, 1, 0].map((axis, xyz) => 0.5 + (place[axis] - this.#grid.shape[axis] / 2) / across[xyz]);
  }

  #onCanvas({ clientX, clientY }) {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    return [((clientX - left) * this.canvas.width) / width, ((clientY - top) * this.canvas.height) / height];
  }

  // With a width that 12 divides, every tile is a square of whole pixels.
  #fitCanvas() {
    const width = 12 * Math.max(1, Math.round((this.canvas.clientWidth * devicePixelRatio) / 12));
    if (this.canvas.width !== width || this.canvas.height !== (width * 2) / 3) {
      Object.assign(this.canvas, { width, height: (width * 2) / 3 });
    }
    this.fontPx = 18 * devicePixelRatio;
  }

  #load(number, tile) {
    const { gl } = this;
    const kept = (this.#textures[number] ??= { texture: gl.createTexture() });
    if (kept.key === tile.key) return;
    kept.key = tile.key;
    const { rows, columns } = this.#grid.plane(tile.axis);
    gl.activeTexture(gl.TEXTURE0 + TEXTURE_UNIT);
    gl.bindTexture(gl.TEXTURE_2D, kept.texture);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    for (const side of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) gl.texParameteri(gl.TEXTURE_2D, side, gl.CLAMP_TO_EDGE);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, columns, rows, 0, gl.RGBA, gl.UNSIGNED_BYTE, tile.pixels());
  }
}
