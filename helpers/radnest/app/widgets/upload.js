const IN_FLIGHT = 6;
const TRIES = 4;

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, value) => {
  for (let bit = 0; bit < 8; bit++) value = (value >>> 1) ^ (value & 1 ? 0xedb88320 : 0);
  return value;
});

// The browser's own digests exist only on https pages and localhost.
function crc32(bytes) {
  let crc = -1;
  for (let at = 0; at < bytes.length; at++) crc = (crc >>> 8) ^ CRC_TABLE[(crc ^ bytes[at]) & 255];
  return ~crc >>> 0;
}

function base64(bytes) {
  if (bytes.toBase64) return bytes.toBase64();
  let text = "";
  for (let at = 0; at < bytes.length; at += 8192) text += String.fromCharCode(...bytes.subarray(at, at + 8192));
  return btoa(text);
}

async function filesUnder(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [{ path: entry.fullPath.replace(/^\//, ""), file }];
  }
  const reader = entry.createReader();
  const found = [];
  for (;;) {
    // A folder is listed a hundred entries at a time.
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!entries.length) return found.flat();
    for (const child of entries) found.push(await filesUnder(child));
  }
}

async function dropped(transfer) {
  const groups = [...transfer.items].filter((item) => item.kind === "file").map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry ? filesUnder(entry) : chosen([item.getAsFile()]);
  });
  return (await Promise.all(groups)).flat();
}

const chosen = (files) => [...files].map((file) => ({ path: file.webkitRelativePath || file.name, file }));

async function readChunk({ path, file }, index) {
  try {
    return new Uint8Array(await file.slice(index * CHUNK, (index + 1) * CHUNK).arrayBuffer());
  } catch {
    throw new Error(`${path} could not be read. Was it moved or changed just now? Choose it again.`);
  }
}

// Runs the jobs a few at a time, so that the line stays busy while answers are on their way.
async function inParallel(jobs) {
  const queue = jobs.values();
  await Promise.all(Array.from({ length: IN_FLIGHT }, async () => {
    for (const job of queue) await job();
  }));
}

async function transfer(channel, items, size, onProgress) {
  const batch = token();
  const ask = (request) => channel.ask({ ...request, batch });
  const { resuming } = await ask({ ask: "begin", size });
  let sent = 0;

  function jobsFor(item) {
    const { path, file } = item;
    const crcs = Array(Math.max(1, Math.ceil(file.size / CHUNK))).fill(0);
    let left = crcs.length;
    let held;
    return crcs.map((_, index) => async () => {
      const bytes = await readChunk(item, index);
      const crc = (crcs[index] = crc32(bytes));
      held ??= resuming ? ask({ ask: "held", path }) : { crcs: [] };
      let stored = (await held).crcs[index] === crc;
      for (let tries = 0; !stored; tries++) {
        if (tries === TRIES) throw new Error(`${path} keeps arriving damaged. Check the connection.`);
        ({ stored } = await ask({ ask: "store", path, index, crc, data: base64(bytes) }));
      }
      onProgress((sent += bytes.length));
      if (--left) return;
      await ask({ ask: "seal", path, size: file.size, checksum: crc32(new TextEncoder().encode(crcs.join())) });
    });
  }

  await inParallel(items.flatMap(jobsFor));
  await ask({ ask: "finish", count: items.length });
}

const MARKUP = `
  <div class="radnest-label"></div>
  <div class="radnest-notice"></div>
  <div class="radnest-zone">
    <svg viewBox="0 0 24 24" aria-hidden="true"><path d="M12 16V4M7 9l5-5 5 5M4 15v5h16v-5"/></svg>
    <span class="radnest-invitation">Drop files, a folder or a ZIP here</span>
    <button type="button" class="radnest-files">Choose files</button>
    <button type="button" class="radnest-folder">Choose a folder</button>
  </div>
  <input type="file" multiple hidden>
  <input type="file" webkitdirectory hidden>
  <div class="radnest-report">
    <progress max="1"></progress>
    <span class="radnest-status" role="status"></span>
    <button type="button" class="radnest-stop">Stop</button>
    <button type="button" class="radnest-retry">Try again</button>
  </div>`;

function render({ model, el }) {
  const box = Object.assign(document.createElement("div"), { className: "radnest-upload", innerHTML: MARKUP });
  const part = (name) => box.querySelector(`.radnest-${name}`);
  const [fileInput, folderInput] = box.querySelectorAll("input");
  let channel, last;

  function show(state, text = "") {
    box.dataset.state = state;
    part("status").textContent = text;
  }

  async function upload(listing) {
    if (box.dataset.state === "sending") return;
    last = listing;
    let progress = "Reading the list of files…";
    const mine = (channel = new Channel(model, (waiting) => report(waiting ? WAITING : progress)));
    const report = (text) => mine.closed || show("sending", text);
    box.querySelector("progress").value = 0;
    report(progress);
    try {
      const items = await listing;
      if (!items.length) throw new Error("There were no files in that.");
      const size = items.reduce((sum, { file }) => sum + file.size, 0);
      const what = items.length === 1 ? items[0].path : `${items.length.toLocaleString("en")} files`;
      await transfer(mine, items, size, (sent) => {
        box.querySelector("progress").value = sent / (size || 1);
        report((progress = `Sending ${what}: ${inWords(sent)} of ${inWords(size)}`));
      });
      show("done", `✓ Received and checked: ${what} (${inWords(size)})`);
    } catch (error) {
      show("failed", error.message);
    }
    mine.close();
  }

  const zone = part("zone");
  for (const name of ["dragenter", "dragover", "dragleave", "drop"]) {
    box.addEventListener(name, (event) => {
      event.preventDefault();
      event.stopPropagation();
      zone.classList.toggle("radnest-over", name === "dragenter" || name === "dragover");
      if (name === "drop") upload(dropped(event.dataTransfer));
    });
  }
  zone.onclick = (event) => (event.target === part("folder") ? folderInput : fileInput).click();
  for (const input of [fileInput, folderInput]) {
    input.onchange = () => {
      upload(chosen(input.files));
      input.value = "";
    };
  }
  part("stop").onclick = () => channel.close();
  part("retry").onclick = () => upload(last);
  model.on("msg:custom", ({ refused }) => refused && setTimeout(() => show("refused", refused)));
  model.on("change:forgotten", () => box.dataset.state === "sending" || show("idle"));

  part("label").textContent = model.get("label");
  part("notice").textContent = model.get("notice");
  show("idle");
  el.append(box);
}

export default { render };
