// One viewer's requests to Python. app/viewer/session.py answers them, and packed.py says what the bytes are.

const HEADER_BYTES = 24;

const through = (blob, stream) => new Response(blob.stream().pipeThrough(stream)).arrayBuffer();

export class Link {
  constructor(bridge, ticket) {
    this.bridge = bridge;
    this.ticket = ticket;
  }

  ask(want, details) {
    return this.bridge.ask({ ask: "view", ticket: this.ticket, want, ...details });
  }

  async #fetch(want, details) {
    const packed = await this.bridge.fetchWhole({ ask: "view", ticket: this.ticket, want, ...details });
    return through(packed, new DecompressionStream("deflate"));
  }

  // `slice` is an axis and an index, or is empty for the preview of the whole sequence.
  async values(sequence, slice) {
    const bytes = new Uint8Array(await this.#fetch("values", { sequence, slice }));
    const levels = new Uint16Array(bytes.length / 2);
    for (let at = 0; at < levels.length; at++) levels[at] = (bytes[at] << 8) | bytes[at + levels.length];
    return levels;
  }

  async crop(name) {
    const buffer = await this.#fetch("crop", { name });
    const header = [...new Int32Array(buffer, 0, 6)];
    return { corner: header.slice(0, 3), shape: header.slice(3), voxels: new Uint8Array(buffer, HEADER_BYTES) };
  }

  async sendDraft({ corner, shape, voxels }, details) {
    const blob = new Blob([Int32Array.from([...corner, ...shape]), voxels]);
    const bytes = new Uint8Array(await through(blob, new CompressionStream("deflate")));
    const { chunk, base64 } = this.bridge;
    const chunks = Math.ceil(bytes.length / chunk);
    for (let index = 0; index < chunks; index++) {
      await this.ask("put", { index, data: base64(bytes.subarray(index * chunk, (index + 1) * chunk)) });
    }
    await this.ask("draft", { chunks, ...details });
  }
}
