// What dragging on a tile does, for each tool. A gesture is begun with the button's press, and then gets each move.

const PIXELS_TO_DOUBLE_THE_WINDOW = 150;
const PIXELS_TO_MOVE_BY_A_WINDOW = 400;

function point({ view, tile, place }) {
  const move = (to) => view.pointAt(to, tile.axis);
  move(place);
  return { move };
}

function move({ view, tile, event }) {
  const { rowAxis, columnAxis, rowMm, columnMm } = view.grid.plane(tile.axis);
  const centre = [...view.centre];
  const mmAPixel = view.grid.longestMm / view.zoom / (tile.position[2] * view.screen.canvas.clientWidth);
  const downwards = tile.axis === 0 ? 1 : -1; // The back is at the bottom, but the head is at the top.
  return {
    move(_, { clientX, clientY }) {
      view.centre[columnAxis] = centre[columnAxis] - ((clientX - event.clientX) * mmAPixel) / columnMm;
      view.centre[rowAxis] = centre[rowAxis] - (downwards * (clientY - event.clientY) * mmAPixel) / rowMm;
    },
  };
}

function contrast({ view, tile, event }) {
  const { level, width } = view.contrasts[tile.sequence];
  return {
    move(_, { clientX, clientY }) {
      view.contrasts[tile.sequence] = {
        width: width * 2 ** ((clientX - event.clientX) / PIXELS_TO_DOUBLE_THE_WINDOW),
        level: level + (width * (clientY - event.clientY)) / PIXELS_TO_MOVE_BY_A_WINDOW,
      };
    },
  };
}

// The two small planes then go through the middle of what was drawn in the large one.
function finish({ view, drawing, tile }, places) {
  const middle = [0, 1, 2].map((axis) => places.reduce((sum, place) => sum + place[axis], 0) / places.length);
  if (tile.axis === view.plane) view.pointAt(middle, tile.axis);
  drawing.endStep(tile.axis);
}

function paint(value, { view, drawing, tile, place, brushMm }) {
  let last = place;
  const move = (to) => {
    view.outline.paintLine(tile.axis, tile.index, last, to, brushMm / 2, value);
    last = to;
  };
  view.outline.beginStep();
  move(place);
  return { move, end: () => finish({ view, drawing, tile }, [place, last]) };
}

// While the button is down a thin line shows the way. It is then taken back, and what it encloses is painted.
function trace({ view, drawing, tile, place }) {
  const { rowMm, columnMm } = view.grid.plane(tile.axis);
  const path = [place];
  view.outline.beginStep();
  return {
    move(to) {
      view.outline.paintLine(tile.axis, tile.index, path.at(-1), to, Math.min(rowMm, columnMm) / 2, 1);
      path.push(to);
    },
    end() {
      view.outline.undo();
      view.outline.beginStep();
      view.outline.paintWithin(tile.axis, tile.index, path);
      finish({ view, drawing, tile }, path);
    },
  };
}

// A click without dragging takes the slice's box away.
function box({ view, drawing, tile, place }) {
  const { notes } = view.outline;
  view.outline.beginStep();
  if (notes.boxAxis === tile.axis) delete notes.boxes[tile.index];
  let last = place;
  return {
    move: (to) => view.outline.setBox(tile.axis, tile.index, place, (last = to)),
    end: () => finish({ view, drawing, tile }, [place, last]),
  };
}

export const LOOKING = { point, move, contrast };
export const DRAWING = { box, trace, brush: (start) => paint(1, start), eraser: (start) => paint(0, start) };
