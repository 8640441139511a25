// Writes a new DICOM file from the elements of an old one that radnest reads. Nothing else is copied.
// Values keep their bytes and their encoding, so no number is rounded and no pixel is decoded.

import { joined, lengthOf, NotSent } from "./bytes.js";
import { CharacterSet, hiderFor } from "./free_text.js";
import {
  EXPLICIT_LITTLE,
  IMPLICIT_LITTLE,
  ITEM_HEAD_BYTES,
  itemsOf,
  MARKER,
  PREAMBLE_BYTES,
  readHeader,
  textOf,
  TRANSFER_SYNTAX_TAG,
  valueOf,
} from "./parsing.js";

const ITEM_TAG = "xfffee000";
const END_OF_SEQUENCE_TAG = "xfffee0dd";
const META_LENGTH_TAG = "x00020000";
const UNDEFINED_LENGTH = 0xffffffff;
const TYPES_WITH_LONG_LENGTH = ["OB", "OD", "OF", "OL", "OW", "SQ", "UC", "UN", "UR", "UT"];
const FIRST_PRIVATE_BLOCK = 0x10;
const LAST_PRIVATE_BLOCK = 0xff;
const LONGEST_PRIVATE_VALUE = 64;
const NUMBER_OR_TIME = /^[\d.eE+-]*$/;
const SPACE = 0x20;

const encoded = (text) => new TextEncoder().encode(text);
const hex = (number, digits) => number.toString(16).padStart(digits, "0");

// Gives the chunks of the stripped file. `standInFor` gives a code for the name of a patient without an ID.
export async function* strippedDicom(file, rules, standInFor) {
  const header = await readHeader(file, rules.pixels);
  const copy = new HeaderCopy(header, rules);
  const elements = copy.topLevel(standInFor);
  refuseIfUnwanted(header, copy.tagsWithValues, rules);
  yield joined([...fileMeta(header.syntax), ...elements]);
  if (header.pixels) yield* pixelData(header);
  await file.discardRest();
}

// Reports, plans and screenshots are of no use to radnest, and their pictures or texts may name the patient.
function refuseIfUnwanted({ elements, bytes, encoding }, tagsWithValues, rules) {
  const text = (keyword) => textOf(elements[rules.tags[keyword]], bytes);
  const modality = text("Modality");
  if (!modality || rules.unusedModalities.includes(modality)) throw new NotSent("unused");
  if (rules.outlineModalities.includes(modality)) return;

  const samples = elements[rules.tags.SamplesPerPixel];
  const isColour = samples?.length === 2 && valueOf(samples, bytes)[encoding.isLittle ? 0 : 1] > 1;
  if (isColour || !rules.placing.every((tag) => tagsWithValues.has(tag))) throw new NotSent("unused");
  if (text("BurnedInAnnotation") === "YES") throw new NotSent("burned in");
}

// Each method gives a list of byte arrays, which make up the copy when they are joined.
class HeaderCopy {
  constructor(header, rules) {
    Object.assign(this, { header, rules, bytes: header.bytes, tagsWithValues: new Set() });
    this.isPet = textOf(header.elements[rules.tags.Modality], header.bytes) === "PT";
    this.characters = this.charactersOf(header.elements, new CharacterSet(""));
    this.hideIdentifiers = hiderFor(header, this.characters, rules);
  }

  topLevel(standInFor) {
    const { elements, encoding } = this.header;
    const { PatientID, PatientName } = this.rules.tags;
    const written = this.keptOf(elements, encoding, this.characters);
    for (const tag of this.privateTags()) written[tag] = this.unchanged(elements[tag], encoding);

    const name = textOf(elements[PatientName], this.bytes);
    if (name && !textOf(elements[PatientID], this.bytes)) {
      written[PatientName] = element(PatientName, "PN", padded(encoded(standInFor(name)), SPACE), encoding);
    }
    return inOrderOfTags(written);
  }

  keptOf(elements, encoding, characters) {
    const written = {};
    for (const [tag, old] of Object.entries(elements)) {
      const treatment = this.rules.kept[tag];
      if (!treatment || (treatment === "for PET" && !this.isPet)) continue;
      if (old.length) this.tagsWithValues.add(tag);
      if (treatment === "sequence") written[tag] = this.sequence(old, encoding, characters);
      else if (treatment === "free text") written[tag] = this.freeText(old, encoding, characters);
      else written[tag] = this.unchanged(old, encoding);
    }
    return written;
  }

  unchanged(old, encoding) {
    const mayHoldAnything = old.hadUndefinedLength || old.vr === "SQ";
    if (mayHoldAnything) throw new NotSent("damaged");
    return element(old.tag, old.vr, valueOf(old, this.bytes), encoding);
  }

  freeText(old, encoding, characters) {
    const copy = this.unchanged(old, encoding);
    const typed = characters.decode(valueOf(old, this.bytes));
    const shown = this.hideIdentifiers(typed);
    return shown === typed
      ? copy
      : element(old.tag, old.vr, padded(characters.encode(shown), SPACE), encoding);
  }

  sequence(old, encoding, characters) {
    // A sequence of unknown type (UN) is implicit and little-endian within.
    const isOfUnknownType = encoding.isExplicit && old.vr !== "SQ";
    const inner = isOfUnknownType ? IMPLICIT_LITTLE : encoding;
    const items = itemsOf(old, this.bytes, inner).flatMap((elements) => {
      delete elements[this.rules.tags.PatientID]; // Only the one at the top is read.
      const parts = inOrderOfTags(this.keptOf(elements, inner, this.charactersOf(elements, characters)));
      return [head(ITEM_TAG, "", lengthOf(parts), inner), ...parts];
    });
    if (!isOfUnknownType) return [head(old.tag, "SQ", lengthOf(items), encoding), ...items];
    // Only by its undefined length does every reader know that this is a sequence.
    return [
      head(old.tag, "UN", UNDEFINED_LENGTH, encoding),
      ...items,
      head(END_OF_SEQUENCE_TAG, "", 0, inner),
    ];
  }

  charactersOf(elements, inherited) {
    const stated = textOf(elements[this.rules.tags.SpecificCharacterSet], this.bytes);
    return stated ? new CharacterSet(stated) : inherited;
  }

  // Gives the tags of the manufacturers' fields that SUV needs, and of their creators. A field whose creator
  // was removed is looked for in its usual place, as imaging/dicom/suv_header.py does.
  privateTags() {
    const { elements } = this.header;
    const text = (tag) => textOf(elements[tag], this.bytes);
    if (!this.isPet) return [];
    const tags = [];
    for (const { creator, group, offset } of this.rules.privateFields) {
      for (let block = FIRST_PRIVATE_BLOCK; block <= LAST_PRIVATE_BLOCK; block++) {
        const creatorTag = `x${hex(group, 4)}${hex(block, 4)}`;
        const tag = `x${hex(group, 4)}${hex(block, 2)}${hex(offset, 2)}`;
        if (!elements[tag] || elements[tag].length > LONGEST_PRIVATE_VALUE) continue;
        const isOrphan = block === FIRST_PRIVATE_BLOCK && !elements[creatorTag];
        if (text(creatorTag) === creator) tags.push(creatorTag, tag);
        else if (isOrphan && NUMBER_OR_TIME.test(text(tag))) tags.push(tag);
      }
    }
    return tags;
  }
}

// The preamble is blank, and the file's meta information says only how the rest is encoded.
function fileMeta(syntax) {
  const stated = element(TRANSFER_SYNTAX_TAG, "UI", padded(encoded(syntax), 0), EXPLICIT_LITTLE);
  const length = element(META_LENGTH_TAG, "UL", Uint8Array.of(lengthOf(stated), 0, 0, 0), EXPLICIT_LITTLE);
  return [new Uint8Array(PREAMBLE_BYTES), encoded(MARKER), ...length, ...stated];
}

// Compressed pixels come in fragments, whose lengths lead to their end. What follows them is left out.
async function* pixelData({ pixels, body, encoding }) {
  yield head(pixels.tag, pixels.vr, pixels.length, encoding);
  if (!pixels.hadUndefinedLength) return yield* body.take(pixels.length);
  const isHeadOf = (tag, bytes) =>
    head(tag, "", 0, encoding)
      .subarray(0, 4)
      .every((byte, at) => byte === bytes[at]);
  for (;;) {
    const next = await body.peek(ITEM_HEAD_BYTES);
    if (isHeadOf(END_OF_SEQUENCE_TAG, next)) return yield head(END_OF_SEQUENCE_TAG, "", 0, encoding);
    if (next.length < ITEM_HEAD_BYTES || !isHeadOf(ITEM_TAG, next)) throw new NotSent("damaged");
    yield* body.take(
      ITEM_HEAD_BYTES + new DataView(next.buffer, next.byteOffset).getUint32(4, encoding.isLittle),
    );
  }
}

const inOrderOfTags = (written) =>
  Object.keys(written)
    .sort()
    .flatMap((tag) => written[tag]);

const padded = (value, filler) => (value.length % 2 ? joined([value, Uint8Array.of(filler)]) : value);

const element = (tag, type, value, encoding) => [head(tag, type, value.length, encoding), value];

// Gives what stands before a value: its tag, its type if the encoding has one, and its length (PS3.5, 7.1).
function head(tag, type, length, { isExplicit, isLittle }) {
  const hasType = isExplicit && Boolean(type);
  const hasLongLength = !hasType || TYPES_WITH_LONG_LENGTH.includes(type);
  const bytes = new Uint8Array(hasType && hasLongLength ? 12 : 8);
  const view = new DataView(bytes.buffer);
  view.setUint16(0, parseInt(tag.slice(1, 5), 16), isLittle);
  view.setUint16(2, parseInt(tag.slice(5), 16), isLittle);
  if (hasType) bytes.set([type.charCodeAt(0), type.charCodeAt(1)], 4);
  if (hasLongLength) view.setUint32(bytes.length - 4, length, isLittle);
  else view.setUint16(6, length, isLittle);
  return bytes;
}
