// The browser's half of the app: it asks Python for news, sends the user's files, and fetches downloads.
// All that is shown comes from Python, but for the attribute data-link, which says whether Python answers.

const PATIENCE_MS = 4000;
const POLL_MS = 60;
const PROGRESS_MS = 250;
const IN_FLIGHT = 6;
const TRIES = 4;

const token = () => Math.random().toString(36).slice(2);
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// Requests to Python. None is lost, whether the kernel is busy or the connection drops.
class Channel {
  constructor(model, onSilence) {
    Object.assign(this, { model, onSilence, pending: new Map(), closed: false });
    model.on("msg:custom", (answer) => this.pending.get(answer.id)?.(answer));
  }

  close() {
    this.closed = true;
    for (const settle of this.pending.values()) settle({ problem: "Stopped." });
  }

  // Messages keep their order. So if a later ping is answered first, the request was lost and is sent again;
  // and a kernel that is merely busy collects pings, not copies of the data.
  async ask(request) {
    let answer;
    while (!answer) {
      const sent = this.send(request);
      answer = await Promise.race([sent, pause(PATIENCE_MS)]);
      if (!answer) answer = await Promise.race([sent, this.pingUntilAnswered()]);
    }
    this.onSilence(false);
    if (answer.problem) throw new Error(answer.problem);
    return answer;
  }

  pingUntilAnswered() {
    this.onSilence(true);
    this.pinging ??= (async () => {
      while (!(await Promise.race([this.send({ ask: "ping" }), pause(PATIENCE_MS)])));
      this.pinging = undefined;
    })();
    return this.pinging;
  }

  send(request) {
    if (this.closed) return Promise.resolve({ problem: "Stopped." });
    const id = token();
    return new Promise((resolve) => {
      this.pending.set(id, (answer) => {
        this.pending.delete(id);
        resolve(answer);
      });
      try {
        this.model.send({ ...request, id });
      } catch {
        // Jupyter throws while it is disconnected. The request counts as lost.
      }
    });
  }
}

// Uploads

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

// Cuts a stream of chunks of any size into those of a message. An empty file has one, which is empty.
async function* inMessages(chunks) {
  let bytes = new Uint8Array(CHUNK);
  let filled = 0;
  for await (let chunk of chunks) {
    while (chunk.length) {
      if (filled === CHUNK) {
        yield { bytes, isLast: false };
        bytes = new Uint8Array(CHUNK);
        filled = 0;
      }
      const part = chunk.subarray(0, CHUNK - filled);
      bytes.set(part, filled);
      filled += part.length;
      chunk = chunk.subarray(part.length);
    }
  }
  yield { bytes: bytes.subarray(0, filled), isLast: true };
}

// Runs the jobs a few at a time, so that the line stays busy while answers are on their way.
// They may come from a generator, which then makes each only when it is due.
async function inParallel(jobs) {
  const queue = Array.isArray(jobs) ? jobs.values() : jobs;
  await Promise.all(Array.from({ length: IN_FLIGHT }, async () => {
    for await (const job of queue) await job();
  }));
}

// Gives a job for each chunk of a file. Whichever finishes last has the whole file checked.
async function* jobsFor({ path, chunks }, ask, resuming) {
  const crcs = [];
  let held;
  let size = 0;
  let sent = 0;
  let isAllRead = false;
  for await (const { bytes, isLast } of inMessages(chunks)) {
    const index = crcs.length;
    const crc = (crcs[index] = crc32(bytes));
    size += bytes.length;
    isAllRead = isLast;
    yield async () => {
      held ??= resuming ? ask({ ask: "held", path }) : { crcs: [] };
      let stored = (await held).crcs[index] === crc;
      for (let tries = 0; !stored; tries++) {
        if (tries === TRIES) throw new Error(`${path} keeps arriving damaged. Check the connection.`);
        ({ stored } = await ask({ ask: "store", path, index, crc, data: base64(bytes) }));
      }
      if (++sent < crcs.length || !isAllRead) return;
      await ask({ ask: "seal", path, size, checksum: crc32(new TextEncoder().encode(crcs.join())) });
    };
  }
}

// Only what the stripping gives is sent. So if that cannot be loaded, nothing is.
async function transfer(channel, box, items) {
  const batch = token();
  const ask = (request) => channel.ask({ ...request, batch });
  const size = items.reduce((sum, { file }) => sum + file.size, 0);
  let begun;
  while ((begun = await ask({ ask: "begin", box, size })).wait) await pause(200);
  const { Stripping } = await library(channel, "stripping");
  const stripping = new Stripping(items, begun.rules);
  let count = 0;
  let isOver = false;

  async function* jobs() {
    for await (const file of stripping.files()) {
      count++;
      for await (const job of jobsFor(file, ask, begun.resuming)) {
        if (isOver) return;
        yield job;
      }
    }
  }

  // This also notices a Stop while no chunk is on its way.
  async function tellProgress() {
    for (await pause(PROGRESS_MS); !isOver; await pause(PROGRESS_MS)) {
      await ask({ ask: "progress", done: stripping.bytesRead });
    }
  }

  await Promise.race([inParallel(jobs()), tellProgress()]).finally(() => (isOver = true));
  await ask({ ask: "finish", count, report: stripping.report });
}

async function upload(channel, box, listing) {
  try {
    const items = await listing;
    if (!items.length) throw new Error("There were no files in that.");
    await transfer(channel, box, items);
  } catch (error) {
    await channel.ask({ ask: "failed", box, problem: error.message }).catch(() => {});
  }
}

// Downloads

function fromBase64(text) {
  return Uint8Array.fromBase64?.(text) ?? Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
}

// Fetches what Python gives a chunk at a time. The first answer says how large the whole is.
async function fetchWhole(channel, request) {
  const first = await channel.ask({ ...request, offset: 0 });
  const parts = [fromBase64(first.data)];
  const later = Array.from({ length: Math.ceil(first.size / CHUNK) - 1 }, (_, index) => index + 1);
  await inParallel(later.map((index) => async () => {
    parts[index] = fromBase64((await channel.ask({ ...request, offset: index * CHUNK })).data);
  }));
  return new Blob(parts, { type: "application/octet-stream" });
}

async function download(channel, { name, ticket }) {
  const href = URL.createObjectURL(await fetchWhole(channel, { ask: "read", ticket }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

// Libraries

const libraries = new Map();

// Gives one of the modules in the folder `built`. They come from Python, so the page asks no other host.
function library(channel, name) {
  async function load() {
    const packed = await fetchWhole(channel, { ask: "library", name });
    const code = await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).blob();
    return import(URL.createObjectURL(new Blob([code], { type: "text/javascript" })));
  }
  if (!libraries.has(name)) {
    libraries.set(name, load());
    libraries.get(name).catch(() => libraries.delete(name));
  }
  return libraries.get(name);
}

// The page

export function start(model) {
  const selector = `.${model.get("root_class")}`;
  const stopped = new AbortController();
  let link = "";
  const showLink = () => document.querySelectorAll(selector).forEach((root) => (root.dataset.link = link));
  const channel = new Channel(model, (isSilent) => {
    link = isSilent ? "lost" : "live";
    if (!channel.closed) showLink();
  });

  // Python draws the upload boxes anew whenever it likes, so their events are caught on the whole page.
  function listen(name, within, handle) {
    document.addEventListener(name, (event) => {
      const element = event.target.closest?.(`${selector} ${within}`);
      if (element) handle(event, element);
    }, { capture: true, signal: stopped.signal });
  }

  let input;
  let uploads = Promise.resolve();
  function queue(zone, listing) {
    uploads = uploads.then(() => upload(channel, zone.dataset.box, listing));
  }

  function listenForFiles() {
    for (const name of ["dragenter", "dragover", "dragleave", "drop"]) {
      listen(name, "", (event) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault(); // A file dropped beside the box would otherwise replace the page.
        event.stopPropagation();
        const zone = event.target.closest(".rn-zone");
        zone?.classList.toggle("rn-over", name === "dragenter" || name === "dragover");
        if (zone && name === "drop") queue(zone, dropped(event.dataTransfer));
      });
    }
    // The input belongs to no box, since a box may be drawn anew while the browser's dialogue is open.
    listen("click", ".rn-zone button", (_, button) => {
      const zone = button.closest(".rn-zone");
      const { chooses } = button.dataset;
      input = document.createElement("input");
      Object.assign(input, { type: "file", multiple: chooses === "files", webkitdirectory: chooses === "folder" });
      input.onchange = ({ target }) => target.files.length && queue(zone, chosen(target.files));
      input.click();
    });
  }

  // The viewer is fetched as soon as a gallery is on the screen, so that it is ready when it is wanted.
  let viewers;
  function attendToViewer() {
    const element = document.querySelector(`${selector} .rn-viewer`);
    if (!viewers && !element && !document.querySelector(`${selector} :is(.rn-gallery, .rn-may-draw)`)) return;
    viewers ??= library(channel, "viewer").then((module) => new module.Viewers({
      ask: (request) => channel.ask(request),
      fetchWhole: (request) => fetchWhole(channel, request),
      base64,
      chunk: CHUNK,
    }));
    viewers.then((ready) => ready.show(document.querySelector(`${selector} .rn-viewer`)), () => (viewers = undefined));
  }

  // A question or a refusal stands under its control, which may be at the foot of the window.
  let lastNotice;
  function showNewNotice() {
    const notice = document.querySelector(`${selector} .rn-notice :is(.rn-question, .problem)`);
    if (notice !== lastNotice) notice?.scrollIntoView({ block: "nearest" });
    lastNotice = notice;
  }

  async function keepInTouch() {
    const page = token();
    for (let tries = 0; !(await Promise.race([channel.send({ ask: "hello", page }), pause(1500)])); tries++) {
      if (tries === 4) link = "saved"; // So it is in a notebook that was saved with its widgets.
      showLink();
    }
    link = "live";
    listenForFiles();
    listen("click", "", () => channel.ask({ ask: "ping" }).catch(() => {}));
    const watch = setInterval(() => {
      attendToViewer();
      showNewNotice();
    }, POLL_MS);
    stopped.signal.addEventListener("abort", () => clearInterval(watch));
    let wasInSight = true;
    while (!channel.closed) {
      showLink();
      // While the user was in another tab, the notebook there may have changed the study.
      const isInSight = !document.hidden && Boolean(document.querySelector(selector)?.offsetParent);
      const isBack = isInSight && !wasInSight;
      wasInSight = isInSight;
      if (model.get("polling") || isBack) await channel.ask({ ask: "news" }).catch(() => {});
      await pause(POLL_MS);
    }
  }

  model.on("change:download", () => download(channel, model.get("download")).catch(() => {}));
  model.on("change:place", () => {
    const top = document.querySelector(`${selector} .rn-steps, ${selector} .rn-header`);
    top?.scrollIntoView({ block: "nearest" });
  });
  keepInTouch();
  return () => {
    stopped.abort();
    channel.close();
  };
}
