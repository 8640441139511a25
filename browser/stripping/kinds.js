// Tells what a file is from its first bytes, since DICOM files go by any name.

import { Gunzip } from "fflate";
import { ascii, joined } from "./bytes.js";
import { beginsWithElements, hasMarker } from "./parsing.js";

export const START_BYTES = 40000;
const GZIP_STEP = 1024;
const FIRST_GROUPS = ["\x02\0", "\x08\0", "\0\x08"]; // The last is group 0008 in big-endian order.
const OTHER_ARCHIVES = [
  [0, "7z\xbc\xaf\x27\x1c"],
  [0, "Rar!\x1a\x07"],
  [0, "\xfd7zXZ\0"],
  [0, "\x28\xb5\x2f\xfd"], // Zstandard
  [0, "MSCF\0\0\0\0"], // A Windows cabinet
  [257, "ustar"],
  [32769, "CD001"], // The image of a CD
];
const ARCHIVE_NAME = /\.(tar|tgz|tbz2?|7z|rar|iso|dmg|zipx|z\d\d|(7z|zip)\.\d{3})$/i;
const APPLE_DOUBLE = "\0\x05\x16\x07"; // A Mac puts such a ._P7.zip beside P7.zip.
const BZIP2 = /^BZh[1-9]1AY&SY/;

const has = (start, at, signature) => ascii(start.subarray(at, at + signature.length)) === signature;

// Gives "dicom", "zip", "archive" for any other packing that may hold DICOM, or "other".
export function kindOf(start, path, rules) {
  const isVolume = new RegExp(rules.volumeNames, "i").test(path);
  if (hasMarker(start)) return "dicom";
  if (has(start, 0, APPLE_DOUBLE)) return "other";
  if (has(start, 0, "PK\x03\x04") || /\.zip$/i.test(path)) return "zip";
  if (FIRST_GROUPS.some((group) => has(start, 0, group))) {
    // Older planning systems leave the marker out. Bare voxels may begin in the same way by chance.
    if (!isVolume || beginsWithElements(start)) return "dicom";
  }
  if (has(start, 0, "\x1f\x8b\x08")) {
    const inner = startWithinGzip(start);
    return inner && kindOf(inner, path.replace(/\.gz$/i, ""), rules) === "other" ? "other" : "archive";
  }
  if (BZIP2.test(ascii(start.subarray(0, 10)))) return isVolume ? "other" : "archive";
  if (ARCHIVE_NAME.test(path) || OTHER_ARCHIVES.some(([at, text]) => has(start, at, text))) return "archive";
  return "other";
}

// Gives the first bytes that a gzip file unpacks to, or nothing if they cannot be read.
function startWithinGzip(start) {
  const parts = [];
  let length = 0;
  const gunzip = new Gunzip((part) => {
    parts.push(part);
    length += part.length;
  });
  try {
    for (let at = 0; at < start.length && length < START_BYTES; at += GZIP_STEP) {
      gunzip.push(start.subarray(at, at + GZIP_STEP));
    }
  } catch {
    if (!length) return undefined;
  }
  return joined(parts).subarray(0, START_BYTES);
}
