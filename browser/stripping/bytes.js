// Files are handled as streams of chunks, so that none has to fit into the browser's memory.

const READ_BYTES = 2 ** 20;

// This says that one file stays behind while the upload goes on. Python words each reason.
export class NotSent extends Error {
  constructor(reason) {
    super(reason);
    this.reason = reason;
  }
}

// This ends the whole upload, with a message for the user.
export class UploadFailure extends Error {}

export const ascii = (bytes) => String.fromCharCode(...bytes);

export const lengthOf = (parts) => parts.reduce((sum, part) => sum + part.length, 0);

export function joined(parts) {
  if (parts.length === 1) return parts[0];
  const whole = new Uint8Array(lengthOf(parts));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

export async function readPart(blob, path, start, length) {
  try {
    return new Uint8Array(await blob.slice(start, start + length).arrayBuffer());
  } catch {
    throw new UploadFailure(`${path} could not be read. Was it moved or changed just now? Choose it again.`);
  }
}

export async function* chunksOfBlob(blob, path, onRead) {
  for (let start = 0; start < blob.size; start += READ_BYTES) {
    const chunk = await readPart(blob, path, start, READ_BYTES);
    onRead(chunk.length);
    yield chunk;
  }
}

// Safari cannot loop over a stream itself.
export async function* chunksOfStream(stream) {
  const reader = stream.getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    reader.cancel().catch(() => {});
  }
}

export function streamOf(chunks) {
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: () => chunks.return(),
  });
}

// This lets a reader look ahead in a stream of chunks, and take as many bytes as it wants.
export class ByteQueue {
  constructor(chunks) {
    this.chunks = chunks;
    this.waiting = new Uint8Array(0);
  }

  // Gives the next bytes without taking them. They are fewer than `length` only at the end of the file.
  async peek(length) {
    const parts = this.waiting.length ? [this.waiting] : [];
    for (let held = this.waiting.length; held < length;) {
      const { done, value } = await this.chunks.next();
      if (done) break;
      parts.push(value);
      held += value.length;
    }
    this.waiting = joined(parts);
    return this.waiting.subarray(0, length);
  }

  // Passes over bytes that `peek` has given.
  skip(length) {
    this.waiting = this.waiting.subarray(length);
  }

  async *take(length) {
    while (length > 0) {
      if (!(await this.peek(1)).length) throw new NotSent("damaged");
      const part = this.waiting.subarray(0, length);
      this.skip(part.length);
      length -= part.length;
      yield part;
    }
  }

  async *rest() {
    while ((await this.peek(1)).length) yield* this.take(this.waiting.length);
  }

  // Reads to the end for the sake of a ZIP's checksum, which is compared only there.
  async discardRest() {
    while ((await this.peek(1)).length) this.skip(this.waiting.length);
  }

  close() {
    return this.chunks.return();
  }
}
