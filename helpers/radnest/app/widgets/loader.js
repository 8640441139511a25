// anywidget allows a module 2 s to start. So this one only sets the loading of bridge.js going.
export default {
  initialize({ model }) {
    const address = URL.createObjectURL(new Blob([model.get("code")], { type: "text/javascript" }));
    const started = import(address).then((bridge) => bridge.start(model));
    return () => started.then((stop) => stop());
  },
};
