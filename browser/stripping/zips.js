// Reads the members of a ZIP and writes a new one, a chunk at a time, with zip.js.

import { configure, Reader, ZipReader, ZipWriter } from "@zip.js/zip.js/lib/zip-core-custom.js";
import { chunksOfStream, NotSent, readPart, streamOf, UploadFailure } from "./bytes.js";

const STORED = 0;
const DEFLATED = 8;
const BLOCK_BYTES = 2 ** 20;
// The same files must give the same bytes, or a stopped upload could not go on where it was.
const SAME_EACH_TIME = { lastModDate: new Date(2000, 0, 1), extendedTimestamp: false };

// A chunk of an empty mask unpacks to a thousand times its size, so chunks are small.
configure({ useWebWorkers: false, chunkSize: 2 ** 16, maxWorkers: 64 });

// zip.js asks for many small pieces, and the browser is slow to give each. So a block is read at a time.
class BlockReader extends Reader {
  constructor(blob, path, onRead) {
    super();
    Object.assign(this, {
      blob,
      path,
      onRead,
      size: blob.size,
      block: { start: 0, bytes: new Uint8Array(0) },
    });
  }

  async readUint8Array(start, length) {
    let { block } = this;
    if (start < block.start || start + length > block.start + block.bytes.length) {
      block = { start, bytes: await readPart(this.blob, this.path, start, Math.max(length, BLOCK_BYTES)) };
      this.block = block;
    }
    this.onRead(length);
    return block.bytes.slice(start - block.start, start - block.start + length);
  }
}

const explained = (error, reason) => (error instanceof UploadFailure ? error : new NotSent(reason));

// Gives the files of a ZIP. Each has its `name` there, a `path` for messages, `chunks()` and `blob()`.
export async function membersOf(blob, path, onRead) {
  let entries;
  try {
    entries = await new ZipReader(new BlockReader(blob, path, onRead), { checkCrc32: true }).getEntries();
  } catch (error) {
    throw explained(error, "unreadable zip");
  }
  if (entries.some((entry) => entry.encrypted)) throw new NotSent("password");
  if (entries.some((entry) => ![STORED, DEFLATED].includes(entry.compressionMethod))) {
    throw new NotSent("unreadable zip");
  }
  const members = new Map(); // Of two with one name, the later counts, as it does in unpacking.
  for (const entry of entries) {
    const name = nameOf(entry);
    if (entry.directory || name.endsWith("/")) continue;
    members.set(name, {
      name,
      path: `${path}/${name}`,
      isPacked: entry.compressionMethod === DEFLATED && entry.compressedSize < 0.95 * entry.uncompressedSize,
      chunks: () => unpacked(entry),
      blob: () => blobOf(entry),
      onRead: () => {},
    });
  }
  return [...members.values()];
}

// Some Windows tools write backslashes, and a Mac writes UTF-8 without saying so.
function nameOf(entry) {
  const asUtf8 = new TextDecoder().decode(entry.rawFilename);
  return (asUtf8.includes("\ufffd") ? entry.filename : asUtf8).replaceAll("\\", "/");
}

// Gives what `write` puts into the stream that it is handed, no faster than the chunks are taken.
async function* chunksWrittenBy(write) {
  let controller;
  const { readable, writable } = new TransformStream({ start: (given) => void (controller = given) });
  const writing = write(writable);
  writing.catch((error) => controller.error(error));
  yield* chunksOfStream(readable);
  await writing;
}

async function* unpacked(entry) {
  try {
    yield* chunksWrittenBy((writable) => entry.getData(writable));
  } catch (error) {
    throw explained(error, "damaged");
  }
}

// An inner ZIP is listed from its end, so it is unpacked first. The browser moves large blobs to the disk.
async function blobOf(entry) {
  try {
    return await new Response(streamOf(unpacked(entry))).blob();
  } catch {
    throw new NotSent("unreadable zip");
  }
}

// Gives the chunks of a ZIP of these members. Each has a `name`, `chunks`, and whether it `isPacked`.
export function zipOf(members) {
  return chunksWrittenBy(async (writable) => {
    const writer = new ZipWriter(writable, SAME_EACH_TIME);
    for await (const { name, chunks, isPacked } of members) {
      await writer.add(name, streamOf(chunks), isPacked ? {} : { level: 0 });
    }
    await writer.close();
  });
}
