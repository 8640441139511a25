// Puts * wherever someone typed a patient's name or birth date into a kept text, such as a series' name.
// imaging/dicom/privacy.py does so for other files, but cannot once the name is gone from the header.

import { textOf, valueOf } from "./parsing.js";

const BETWEEN_PARTS_OF_VALUE = /[\s^=,'\\[\]]+/;
const WRITTEN_WITHOUT_SPACES = /^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]+$/u;
const ESCAPE_TO_UPPER_HALF = /\x1b(-.|\$\).)/g;

// The browser's names for DICOM's character sets (PS3.3, C.12.1.1.2), by the end of their own.
const ENCODINGS = Object.entries({
  "IR 192": "utf-8",
  "IR 87": "iso-2022-jp",
  "IR 13": "shift_jis",
  "IR 149": "euc-kr",
  "IR 58": "gb18030",
  GB18030: "gb18030",
  GBK: "gb18030",
  "IR 101": "iso-8859-2",
  "IR 109": "iso-8859-3",
  "IR 110": "iso-8859-4",
  "IR 144": "iso-8859-5",
  "IR 127": "iso-8859-6",
  "IR 126": "iso-8859-7",
  "IR 138": "iso-8859-8",
  "IR 148": "iso-8859-9",
  "IR 203": "iso-8859-15",
  "IR 166": "windows-874",
});

// This reads and writes text in the character set that a header, or an item in it, states.
export class CharacterSet {
  constructor(stated) {
    const [, encoding] = ENCODINGS.find(([name]) => stated.includes(name)) ?? ["", "latin1"];
    this.decoder = new TextDecoder(encoding);
  }

  decode(bytes) {
    const text = this.decoder.decode(bytes);
    return text.replace(ESCAPE_TO_UPPER_HALF, "").replace(/^ +|[ \0]+$/g, "");
  }

  // Browsers write only UTF-8. In another set, a character that takes several bytes becomes a question mark.
  encode(text) {
    if (this.decoder.encoding === "utf-8") return new TextEncoder().encode(text);
    const characters = Array.from({ length: 256 }, (_, byte) => this.decoder.decode(Uint8Array.of(byte)));
    return Uint8Array.from(text, (one) => characters.indexOf(characters.includes(one) ? one : "?"));
  }
}

const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

// Gives a function that hides this header's identifiers in a text.
export function hiderFor({ elements, bytes }, characters, rules) {
  const read = (tag) => (elements[tag] ? characters.decode(valueOf(elements[tag], bytes)) : "");
  const words = new Set(rules.hiddenWhole.map(read));
  for (const value of rules.hiddenByWord.map(read)) {
    if (value === read(rules.tags.PatientID)) continue; // The ID is sent anyway.
    for (const word of [value, ...value.split(BETWEEN_PARTS_OF_VALUE)]) {
      words.add(word);
      if (!/\d/.test(word)) for (const half of word.split("-")) words.add(half); // As in a double name.
    }
  }

  const patterns = birthDatePatterns(textOf(elements[rules.tags.PatientBirthDate], bytes));
  for (const word of [...words].sort((one, other) => other.length - one.length)) {
    if (word.length >= rules.shortestWordHiddenWithinOthers || WRITTEN_WITHOUT_SPACES.test(word)) {
      patterns.push(escaped(word));
    } else if (word.length >= rules.shortestHiddenWord) {
      patterns.push(`(?<!\\p{L})${escaped(word)}(?!\\p{L})`);
    }
  }
  if (!patterns.length) return (text) => text;
  const identifiers = new RegExp(patterns.join("|"), "giu");
  return (text) => text.replace(identifiers, "*");
}

function birthDatePatterns(birthDate) {
  const [isDate, year, month, day] = birthDate.match(/^(\d{4})\.?(\d\d)\.?(\d\d)$/) ?? [];
  if (!isDate) return [];
  return [
    [year, month, day],
    [day, month, year],
    [month, day, year],
  ].map((order) => order.join("\\W?"));
}
