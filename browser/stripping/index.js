// Decides what becomes of each file of an upload: it is stripped, goes as it is, or stays behind.
// The rules come from app/widgets/stripping.py, and docs/privacy.md explains them.

import { ByteQueue, chunksOfBlob, NotSent, UploadFailure } from "./bytes.js";
import { strippedDicom } from "./dicom.js";
import { kindOf, START_BYTES } from "./kinds.js";
import { membersOf, zipOf } from "./zips.js";

const HELD_BACK_BYTES = 2 ** 24;
const CLUTTER = /(^|\/)(__MACOSX\/|\.[^/]*$|Thumbs\.db$|desktop\.ini$)/i;

// This is one drop of files, each given as its `path` and the browser's `file`.
export class Stripping {
  constructor(items, rules) {
    this.items = [...items].sort((one, other) => (one.path < other.path ? -1 : 1));
    this.rules = rules;
    this.bytesRead = 0; // This counts the bytes of the dropped files, for the progress bar.
    this.report = { stripped: 0, unchanged: 0, withoutId: 0, notSent: {} };
    this.standIns = new Map();
    this.holdsDicom = false;
  }

  // Gives the `path` and the `chunks` of each file to be sent. They must be taken before the next file is.
  async *files() {
    const clean = new Set();
    for (const item of this.items) {
      this.holdsDicom = await this.mayHoldDicom(sourceOf(item), 0);
      if (this.holdsDicom) break;
      clean.add(item);
    }
    for (const item of this.items) {
      const end = this.bytesRead + item.file.size;
      const source = sourceOf(item, (length) => (this.bytesRead = Math.min(end, this.bytesRead + length)));
      const chunks = await this.chunksToSend(source, 0, clean.has(item));
      if (chunks) yield { path: item.path, chunks };
      this.bytesRead = end;
    }
  }

  // What cannot be looked into may hold DICOM too.
  async mayHoldDicom(source, depth) {
    const file = new ByteQueue(source.chunks());
    try {
      const kind = kindOf(await file.peek(START_BYTES), source.path, this.rules);
      await file.close();
      if (kind !== "zip") return kind !== "other";
      for await (const member of await this.open(source, depth)) {
        if (await this.mayHoldDicom(member, depth + 1)) return true;
      }
      return false;
    } catch (error) {
      if (error instanceof NotSent) return true;
      throw error;
    }
  }

  async open(zip, depth) {
    if (depth >= this.rules.mostZipsDeep) throw new NotSent("unreadable zip");
    return membersOf(await zip.blob(), zip.path, zip.onRead);
  }

  // Gives nothing for a file that stays behind. `depth` counts the ZIPs around it.
  async chunksToSend(source, depth, isKnownClean = false) {
    const file = new ByteQueue(source.chunks());
    try {
      const kind = kindOf(await file.peek(START_BYTES), source.path, this.rules);
      if (kind === "archive") throw new NotSent("archive");
      if (kind === "dicom") {
        const stripped = strippedDicom(file, this.rules, (name) => this.standInFor(name));
        const chunks = await heldBack(stripped, source.path);
        this.report.stripped++;
        return chunks;
      }
      if (kind === "zip" && (await this.needsRepacking(source, depth, isKnownClean))) {
        await file.close();
        return zipOf(this.membersToSend(await this.open(source, depth), depth + 1));
      }
      if (!this.goesAsItIs(source.path, kind)) throw new NotSent("beside dicom");
      const chunks = depth ? await heldBack(file.rest(), source.path) : file.rest(); // A ZIP may be damaged.
      this.report.unchanged++;
      return chunks;
    } catch (error) {
      if (!(error instanceof NotSent)) throw error;
      await file.close();
      this.noteNotSent(source.path, error.reason);
      return undefined;
    }
  }

  async *membersToSend(members, depth) {
    for await (const member of members) {
      const chunks = await this.chunksToSend(member, depth);
      if (chunks) yield { ...member, chunks };
    }
  }

  // A ZIP that lies somewhere in an export is sorted as a folder is. Any other is opened only for its DICOM.
  async needsRepacking(zip, depth, isKnownClean) {
    if (!this.holdsDicom) return false;
    if (/\/.*\.zip$/i.test(zip.path)) return true;
    return !isKnownClean && this.mayHoldDicom({ ...zip, onRead: () => {} }, depth);
  }

  // The viewer on a hospital's CD comes with pages and notes that name the patient.
  goesAsItIs(path, kind) {
    if (!this.holdsDicom) return true;
    if (CLUTTER.test(path)) return false;
    if (kind === "zip" && /\.zip$/i.test(path)) return true;
    return [this.rules.volumeNames, this.rules.sheetAndModelNames].some((names) =>
      new RegExp(names, "i").test(path),
    );
  }

  // Without IDs, radnest tells patients apart by their names. A running number does that as well.
  standInFor(name) {
    if (!this.standIns.has(name)) this.standIns.set(name, `anonymous-${++this.report.withoutId}`);
    return this.standIns.get(name);
  }

  noteNotSent(path, reason) {
    if (CLUTTER.test(path)) return;
    const files = (this.report.notSent[reason] ??= { count: 0, paths: [] });
    if (++files.count <= this.rules.mostFilesNamed) files.paths.push(path);
  }
}

function sourceOf({ path, file }, onRead = () => {}) {
  return { path, onRead, chunks: () => chunksOfBlob(file, path, onRead), blob: async () => file };
}

// Reads ahead before anything is sent, so that a damaged file of ordinary size can stay behind whole.
async function heldBack(chunks, path) {
  const held = [];
  for (let length = 0; length < HELD_BACK_BYTES; length += held.at(-1).length) {
    const { done, value } = await chunks.next();
    if (done) break;
    held.push(value);
  }
  async function* all() {
    try {
      yield* held.splice(0);
      yield* chunks;
    } catch (error) {
      if (!(error instanceof NotSent)) throw error;
      throw new UploadFailure(`${path} is damaged or cut short. Replace it or take it out, and try again.`);
    }
  }
  return all();
}
