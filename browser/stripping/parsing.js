// Finds where each element of a DICOM header lies, with dicom-parser. No value is decoded here.
// Tags are written as that library writes them: "x00100010" for (0010,0010).

import dicomParser from "dicom-parser";
import { Inflate } from "fflate";
import { ascii, ByteQueue, NotSent } from "./bytes.js";

export const PREAMBLE_BYTES = 128;
export const MARKER = "DICM";
export const TRANSFER_SYNTAX_TAG = "x00020010";
export const IMPLICIT_LITTLE = { isExplicit: false, isLittle: true };
export const EXPLICIT_LITTLE = { isExplicit: true, isLittle: true };
export const ITEM_HEAD_BYTES = 8;

const IMPLICIT_UID = "1.2.840.10008.1.2";
const EXPLICIT_UID = "1.2.840.10008.1.2.1";
const DEFLATED_UID = "1.2.840.10008.1.2.1.99";
const BIG_ENDIAN_UID = "1.2.840.10008.1.2.2";
const FIRST_LOOK_BYTES = 2 ** 16;
const LONGEST_HEADER_BYTES = 2 ** 28;
const INFLATE_STEP = 2 ** 14;

// dicom-parser does not know the 64-bit types, which are laid out as OB is.
class ElementStream extends dicomParser.ByteStream {
  constructor(bytes, { isLittle }, position = 0) {
    super(isLittle ? dicomParser.littleEndianByteArrayParser : dicomParser.bigEndianByteArrayParser, bytes);
    this.position = position;
  }

  readFixedString(length) {
    const type = super.readFixedString(length);
    return ["OV", "SV", "UV"].includes(type) ? "OB" : type;
  }

  nextTag() {
    const tag = dicomParser.readTag(this);
    this.seek(-4);
    return tag;
  }

  // Reads an element with all that is nested in it. Of one with the tag `headOnly`, only the head is read.
  readElement({ isExplicit }, headOnly) {
    if (isExplicit) return dicomParser.readDicomElementExplicit(this, this.warnings, headOnly);
    return dicomParser.readDicomElementImplicit(this, headOnly);
  }

  // Looks into an element only to find its end, so that a flaw in one that is not kept does no harm.
  stepOverElement(encoding) {
    const start = this.position;
    const element = this.readElement(encoding, this.nextTag());
    this.position = element.hadUndefinedLength ? start : this.position + element.length;
    return element.hadUndefinedLength ? this.readElement(encoding) : element;
  }
}

export const hasMarker = (start) => ascii(start.subarray(PREAMBLE_BYTES, PREAMBLE_BYTES + 4)) === MARKER;

// The first element shows whether types are written out. Some files state one thing and do the other.
function encodingOf(start, isLittle = start[0] !== 0 || start[1] === 0) {
  return { isExplicit: /^[A-Z]{2}$/.test(ascii(start.subarray(4, 6))), isLittle };
}

// Tells whether bytes begin with three tags in rising order, from the groups with which a header opens.
export function beginsWithElements(start) {
  try {
    const encoding = encodingOf(start);
    const stream = new ElementStream(start, encoding);
    const tags = [stream.readElement(encoding).tag, stream.readElement(encoding).tag, stream.nextTag()];
    return tags[0] < tags[1] && tags[1] < tags[2] && tags[2] < "x0011";
  } catch {
    return false;
  }
}

// Reads a file up to the value of its pixels, which is then next in `body`.
// `pixels` is the element that holds them, if there is one. `syntax` is the UID that the copy must state.
export async function readHeader(file, pixelTags) {
  if (hasMarker(await file.peek(FIRST_LOOK_BYTES))) file.skip(PREAMBLE_BYTES + MARKER.length);
  const meta = await readElements(
    file,
    encodingOf(await file.peek(6), true),
    (tag) => !tag.startsWith("x0002"),
  );
  let syntax = textOf(meta.elements[TRANSFER_SYNTAX_TAG], meta.bytes);
  if (!/^[\d.]{0,64}$/.test(syntax)) throw new NotSent("damaged");

  let body = file;
  if (syntax === DEFLATED_UID) {
    body = new ByteQueue(inflated(file.rest()));
    syntax = EXPLICIT_UID;
  }
  const start = await body.peek(6);
  const encoding = syntax ? encodingOf(start, syntax !== BIG_ENDIAN_UID) : encodingOf(start);
  if (!syntax && !encoding.isLittle) syntax = BIG_ENDIAN_UID;
  syntax ||= encoding.isExplicit ? EXPLICIT_UID : IMPLICIT_UID;

  const { elements, bytes } = await readElements(body, encoding, (tag) => pixelTags.includes(tag));
  return { elements, bytes, encoding, syntax, body, pixels: await readHeadOfPixels(body, encoding) };
}

// Gives the value of a UID, a code or a number as text, which is empty if there is no such element.
export function textOf(element, bytes) {
  return element ? new TextDecoder("latin1").decode(valueOf(element, bytes)).replace(/^ +|[ \0]+$/g, "") : "";
}

export const valueOf = (element, bytes) =>
  bytes.subarray(element.dataOffset, element.dataOffset + element.length);

// Gives the elements of each item of a sequence. `encoding` is that of the items.
export function itemsOf(element, bytes, encoding) {
  if (!element.items) {
    const stream = new ElementStream(bytes, encoding, element.dataOffset);
    try {
      if (encoding.isExplicit) dicomParser.readSequenceItemsExplicit(stream, element, stream.warnings);
      else dicomParser.readSequenceItemsImplicit(stream, element);
    } catch {
      throw new NotSent("damaged");
    }
    if (stream.position !== element.dataOffset + element.length) throw new NotSent("damaged");
  }
  return element.items.map((item) => item.dataSet.elements);
}

// The length of a header is not stated, so ever more of the file is taken until the header's end is in it.
async function readElements(queue, encoding, isBeyond) {
  for (let length = FIRST_LOOK_BYTES; length <= LONGEST_HEADER_BYTES; length *= 4) {
    const bytes = await queue.peek(length);
    const isWholeFile = bytes.length < length;
    const found = elementsIn(bytes, encoding, isBeyond);
    if (found && (found.hasMetEnd || isWholeFile)) {
      queue.skip(found.length);
      return { elements: found.elements, bytes };
    }
    if (isWholeFile) break;
  }
  throw new NotSent("damaged");
}

// Gives the elements before the first tag that `isBeyond`, or nothing if one is faulty or cut short.
function elementsIn(bytes, encoding, isBeyond) {
  const elements = {};
  try {
    const stream = new ElementStream(bytes, encoding);
    while (stream.position + ITEM_HEAD_BYTES <= bytes.length) {
      if (isBeyond(stream.nextTag())) return { elements, length: stream.position, hasMetEnd: true };
      const element = stream.stepOverElement(encoding);
      const end = element.dataOffset + element.length + (element.hadUndefinedLength ? ITEM_HEAD_BYTES : 0);
      if (stream.position !== end || end > bytes.length) return undefined;
      elements[element.tag] = element;
    }
  } catch {
    return undefined;
  }
  return { elements, length: bytes.length, hasMetEnd: false };
}

async function readHeadOfPixels(body, encoding) {
  const head = await body.peek(12);
  if (!head.length) return undefined;
  try {
    const stream = new ElementStream(head, encoding);
    const element = stream.readElement(encoding, stream.nextTag());
    body.skip(element.dataOffset);
    return element;
  } catch {
    throw new NotSent("damaged");
  }
}

// The browser's own inflating fails at the byte with which DICOM pads a file to an even length.
async function* inflated(chunks) {
  const parts = [];
  const inflate = new Inflate((part) => parts.push(part));
  function push(bytes, isLast) {
    try {
      inflate.push(bytes, isLast);
    } catch {
      throw new NotSent("damaged");
    }
    return parts.splice(0);
  }
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at += INFLATE_STEP)
      yield* push(chunk.subarray(at, at + INFLATE_STEP), false);
  }
  yield* push(new Uint8Array(0), true);
}
