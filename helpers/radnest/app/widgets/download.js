async function fetchFile(channel, onProgress) {
  const { size, version } = await channel.ask({ ask: "describe" });
  const parts = [];
  for (let offset = 0; offset < size; offset += CHUNK) {
    const { data } = await channel.ask({ ask: "read", offset, version });
    parts.push(Uint8Array.from(atob(data), (character) => character.charCodeAt(0)));
    onProgress(`${inWords(offset)} of ${inWords(size)}`);
  }
  return new Blob(parts, { type: "application/octet-stream" });
}

function render({ model, el }) {
  const box = Object.assign(document.createElement("div"), { className: "radnest-download" });
  box.innerHTML = `<button type="button"></button><span class="radnest-status" role="status"></span>`;
  const [button, status] = box.children;
  const say = (text) => (status.textContent = text);
  button.textContent = `Download ${model.get("name")}`;
  button.onclick = async () => {
    const channel = new Channel(model, (waiting) => waiting && say(WAITING));
    button.disabled = true;
    try {
      const href = URL.createObjectURL(await fetchFile(channel, say));
      Object.assign(document.createElement("a"), { href, download: model.get("name") }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60000);
      say("Look in your browser's downloads.");
    } catch (error) {
      say(error.message);
    }
    channel.close();
    button.disabled = false;
  };
  el.append(box);
}

export default { render };
