// What the buttons for drawing do. Python fills, suggests and accepts, each time from the draft that is sent first.

const REST_MS = 700;
const POLL_MS = 250;
const NOTHING = { corner: [0, 0, 0], shape: [0, 0, 0], voxels: new Uint8Array() };

export class Drawing {
  isBusy = false;
  message = "";
  #drawnPlane;
  #sending = Promise.resolve();
  #timer;

  constructor(view) {
    this.view = view;
    this.link = view.link;
  }

  // Says which slices have a box, or how much of a suggestion is still to be looked at.
  get standing() {
    const { boxes, unseen } = this.view.outline.notes;
    const boxed = Object.keys(boxes).map((index) => Number(index) + 1);
    if (boxed.length === 1) return `Slice ${boxed} has a box. Box the tumour's first and last slice, and up to three between.`;
    if (boxed.length) return `Slices ${boxed.join(", ")} have a box. A click takes one away. When ready, choose “Suggest the outline”.`;
    if (!unseen || !this.view.outline.isChanged) return "";
    if (!unseen.slices.length) return "You have seen every slice of the suggestion. Mend what is wrong, and then accept it.";
    return `This is a suggestion. Scroll through it, and mend what is wrong. Slices not yet seen: ${unseen.slices.length}.`;
  }

  // Makes one change of the outline, which Undo takes back whole.
  step(change) {
    this.view.outline.beginStep();
    change(this.view.outline);
    this.endStep();
  }

  endStep(plane = this.#drawnPlane) {
    this.#drawnPlane = plane;
    this.view.outline.endStep();
    this.#noteChange();
  }

  undo() {
    this.view.outline.undo();
    this.#noteChange();
  }

  clearSlice() {
    this.step((outline) => outline.clearSlice(this.view.plane, this.view.index(this.view.plane)));
  }

  clearAll() {
    this.step((outline) => {
      outline.replaceWith(NOTHING);
      outline.notes.boxes = {};
    });
  }

  async discard() {
    const given = await this.link.crop(0);
    this.view.setOutline(given);
    await this.#send();
  }

  async fill() {
    const axis = this.#drawnPlane ?? this.view.plane;
    await this.#send();
    await this.link.ask("fill", { axis });
    const filled = await this.link.crop("result");
    let slices;
    this.step((outline) => (slices = outline.replaceWith(filled, axis)));
    this.message = `Filled: ${slices.length} ${slices.length === 1 ? "slice" : "slices"}. Scroll through to check.`;
    if (!slices.length) this.message = "There is nothing to fill. Draw over the same place on two slices, with empty slices between.";
  }

  async suggest() {
    const { boxAxis: axis, boxes } = this.view.outline.notes;
    const listed = Object.entries(boxes).map(([index, corners]) => [Number(index), ...corners]);
    if (listed.length < 2) {
      this.message = "First choose Box, and drag one around the tumour on at least its first and its last slice.";
      if (listed.length) this.message = "One more box is needed. Scroll to the tumour's other end, and box it there too.";
      return;
    }
    this.message = "Working out a suggestion…";
    await this.#send();
    let state = await this.link.ask("suggest", { axis, boxes: listed });
    while (state.is_at_work) {
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      state = await this.link.ask("state");
    }
    this.message = "No outline was suggested. The reason stands below the viewer. You can still draw by hand.";
    if (!state.has_result) return;
    const suggested = await this.link.crop("result");
    const first = listed[0][0];
    const slices = Array.from({ length: listed.at(-1)[0] - first + 1 }, (_, step) => first + step);
    this.step((outline) => {
      outline.replaceWith(suggested);
      Object.assign(outline.notes, { origin: "assisted", boxes: {}, unseen: { axis, slices } });
    });
    this.view.plane = axis;
    this.view.goToSlice(axis, first);
  }

  async accept() {
    const { unseen } = this.view.outline.notes;
    if (unseen?.slices.length) {
      this.message = "Look at every slice of the suggestion first. This is one that you had not seen. Scroll on from here.";
      this.view.shows.outline = true;
      this.view.plane = unseen.axis;
      this.view.goToSlice(unseen.axis, unseen.slices[0]);
      return;
    }
    await this.#send();
    await this.link.ask("accept");
  }

  #noteChange() {
    this.message = "";
    const { isChanged, notes } = this.view.outline;
    if (isChanged) this.link.ask("changed").catch(() => {});
    if (Object.keys(notes.boxes).length) this.link.ask("boxed").catch(() => {});
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#send().catch(() => {}), REST_MS);
  }

  // Drafts go one after the other, so that Python ends up with the latest.
  #send() {
    clearTimeout(this.#timer);
    this.#sending = this.#sending.catch(() => {}).then(() => {
      const { outline } = this.view;
      return this.link.sendDraft(outline.crop(), { notes: outline.notes, has_changes: outline.isChanged });
    });
    return this.#sending;
  }
}
