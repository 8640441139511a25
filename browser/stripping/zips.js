// Reads the members of a ZIP and writes a new one, a chunk at a time, with zip.js.

import { configure, Reader, ZipReader, ZipWriter } from "@zip.js/zip.js/lib/zip-core-custom.js";
import { chunksOfStream, NotSent, readPart, streamOf, UploadFailure } from "./bytes.js";

const STORED = 0;
const DEFLATED = 8;
const WORTH_PACKING = 0.95;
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

// Gives the files of a ZIP one by one, since zip.js's record of each takes several kilobytes.
// Each has its `name` there, a `path` for messages, `chunks()` and `blob()`.
export async function membersOf(blob, path, onRead) {
  async function* entries() {
    try {
      yield* new ZipReader(new BlockReader(blob, path, onRead), { checkCrc32: true }).getEntriesGenerator();
    } catch (error) {
      throw explained(error, "unreadable zip");
    }
  }

  const lastWithName = new Map(); // Of two with one name, the later counts, as it does in unpacking.
  for await (const entry of entries()) {
    if (entry.encrypted) throw new NotSent("password");
    if (![STORED, DEFLATED].includes(entry.compressionMethod)) throw new NotSent("unreadable zip");
    lastWithName.set(nameOf(entry), entry.offset);
  }

  async function* members() {
    for await (const entry of entries()) {
      const name = nameOf(entry);
      if (entry.directory || name.endsWith("/") || lastWithName.get(name) !== entry.offset) continue;
      yield {
        name,
        path: `${path}/${name}`,
        isPacked: entry.compressedSize < WORTH_PACKING * entry.uncompressedSize,
        chunks: () => unpacked(entry),
        blob: () => blobOf(entry),
        onRead: () => {},
      };
    }
  }
  return members();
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
