// The viewer. The bridge hands over the element that Python has put on the page for it, many times a second.
//
// `stage` is the controls and `gestures` the mouse. They change the `view`, whose `slices` come over the `link` and
// become `pixels` on NiiVue's `screen`, and the `outline`, with which `drawing` has Python do the rest.

import { Link } from "./link.js";
import { Screen } from "./screen.js";
import { Stage } from "./stage.js";
import { View } from "./view.js";

export class Viewers {
  #element = null;
  #stage = null;
  #present = null; // The scene that was shown last: its ticket, its stage's element, and the promise of its view.

  constructor(bridge) {
    this.bridge = bridge;
    this.#startScreen();
    addEventListener("beforeunload", (event) => this.#stage?.hasDraft && event.preventDefault());
  }

  // Python may draw the element anew at any time. The same ticket then gets its stage back, just as it was.
  show(element) {
    if (element === this.#element) return;
    this.#element = element;
    this.#present?.view.then((view) => view?.setShown(false));
    if (!element) return;
    const { view: ticket, map } = element.dataset;
    const fresh = element.querySelector(".rn-stage");
    if (this.#present?.ticket === ticket) fresh.replaceWith(this.#present.stage);
    else this.#present = { ticket, stage: fresh, view: this.#load(ticket, fresh) };
    this.#present.view.then(async (view) => {
      if (!(await this.screen)) element.dataset.state = "failed";
      if (element !== this.#element || !view) return;
      view.setShown(true);
      await view.loadMap(map).catch(() => {});
    });
  }

  async #load(ticket, stage) {
    const screen = await this.screen;
    if (!screen) {
      stage.querySelector(".rn-waiting")?.remove();
      return null;
    }
    try {
      const view = await View.load(new Link(this.bridge, ticket), screen);
      view.setShown(false);
      if (this.#present.ticket === ticket) this.#stage = new Stage(stage, view);
      return view;
    } catch (error) {
      stage.querySelector(".rn-waiting")?.remove();
      stage.querySelector("[data-show=message]").textContent = error.message;
      return null;
    }
  }

  // A browser takes its WebGL away when the computer sleeps. The scene then comes from Python again, with the draft.
  #startScreen() {
    this.screen = Screen.start().catch((error) => console.warn("radnest could not start its viewer.", error));
    this.screen.then((screen) => screen?.canvas.addEventListener("webglcontextlost", () => {
      this.#present?.view.then((view) => view?.setShown(false));
      this.#present?.stage.replaceWith(this.#present.stage.cloneNode(true));
      this.#present = this.#element = null;
      this.#startScreen();
    }));
  }
}
