// anywidget allows a module 2 s to start. So this one only sets the loading of bridge.js going.
// A front end may draw the widget twice, or never once it has missed that limit. One bridge is to run.
export default () => {
  let started;
  const start = (model) => {
    const address = URL.createObjectURL(new Blob([model.get("code")], { type: "text/javascript" }));
    started ??= import(address).then((bridge) => bridge.start(model));
    (globalThis.radnestBridges ??= new Set()).add(model.get("name"));
  };
  let lastingModel;
  return {
    initialize({ model }) {
      lastingModel = model;
      const timer = setTimeout(() => globalThis.radnestBridges?.has(model.get("name")) || start(model), 3000);
      return () => {
        clearTimeout(timer);
        started?.then((stop) => stop());
      };
    },
    render: () => start(lastingModel),
  };
};
