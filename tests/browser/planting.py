"""DICOM files with a patient's name, birth date and address planted all over, and the search for those."""

import base64
import contextlib
import io
import json
import struct
import zipfile
import zlib
from collections import defaultdict

from pydicom import DataElement, Dataset, dcmread, dcmwrite, uid
from pydicom.filebase import DicomBytesIO
from pydicom.filewriter import write_dataset

from tests.imaging.dicom_files import item

NAME, BORN, ADDRESS = "Quillfeather^Ottoline", "19470823", "14 Marzipan Crescent"
PLANTED = {b"quillfeather", b"ottoline", b"19470823", b"marzipan"}
EVERYTHING = f"{NAME} {BORN} {ADDRESS}"


def plant(dataset):
    """Plant in standard, private and nested fields, in the preamble and file meta, and after the pixels."""
    dataset.preamble = EVERYTHING.encode().ljust(128, b"\0")
    dataset.file_meta.SourceApplicationEntityTitle = "QUILLFEATHER"
    dataset.ImageComments = EVERYTHING
    dataset.OtherPatientIDsSequence = [item(PatientID=BORN, IssuerOfPatientID=NAME)]
    holders = [dataset]
    for element in dataset.iterall():
        if element.VR == "SQ":
            holders += element.value[:2]
    for nested in holders[1:]:
        nested.PatientID = NAME
    for holder in holders:
        holder.update({"PatientName": NAME, "PatientBirthDate": BORN, "PatientAddress": ADDRESS})
        block = holder.private_block(0x0011, "HOSPITAL", create=True)
        block.add_new(0x01, "LO", EVERYTHING)
        block.add_new(0x02, "SQ", [item(PatientName=NAME, Modality="QUILLFEATHER")])
    dataset.private_block(0x7FE1, "AFTER THE PIXELS", create=True).add_new(0x01, "LO", EVERYTHING)
    return dataset


def plant_in(paths, save=Dataset.save_as):
    for path in paths:
        save(plant(dcmread(path)), path)


# Ways of saving


def in_syntax(syntax):
    def save(dataset, path):
        dataset.file_meta.TransferSyntaxUID = syntax
        if not syntax.is_little_endian and "PixelData" in dataset:
            stored = memoryview(dataset.PixelData).cast("h")
            dataset.PixelData = struct.pack(f">{len(stored)}h", *stored)
        encoding = {"implicit_vr": syntax.is_implicit_VR, "little_endian": syntax.is_little_endian}
        dcmwrite(path, dataset, force_encoding=not syntax.is_little_endian, **encoding)

    return save


def compressed(dataset, path):
    if "PixelData" in dataset:
        dataset.compress(uid.RLELossless, encapsulate_ext=True)
    dataset.save_as(path)


def encoded(dataset, implicit=True):
    stream = DicomBytesIO()
    stream.is_little_endian, stream.is_implicit_VR = True, implicit
    write_dataset(stream, dataset)
    return stream.getvalue()


def bare(dataset, path):
    """Without preamble or file meta, as older planning systems write."""
    path.write_bytes(encoded(dataset))


def with_undefined_lengths(syntax):
    def save(dataset, path):
        for element in dataset.iterall():
            if element.VR == "SQ":
                element.is_undefined_length = True
                for one in element.value:
                    one.is_undefined_length_sequence_item = True
        in_syntax(syntax)(dataset, path)

    return save


def with_unknown_sequences(dataset, path):
    """As a node writes that has received implicit VR, and knows no sequence."""
    for element in list(dataset):
        if element.VR == "SQ":
            unknown = DataElement(element.tag, "OB", encoded(Dataset({element.tag: element}))[8:])
            unknown.VR = "UN"
            dataset[element.tag] = unknown
    dataset.save_as(path)


# The search


def unpacked(content):
    """Give the bytes themselves, and all that is compressed within them, at any depth."""
    yield content
    if zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for name in archive.namelist():
                yield from unpacked(archive.read(name))
    elif content[128:132] == b"DICM" and uid.DeflatedExplicitVRLittleEndian.encode() in content[:1000]:
        (meta_length,) = struct.unpack("<I", content[140:144])
        yield zlib.decompress(content[144 + meta_length :], -zlib.MAX_WBITS)
    elif content.startswith(b"\x1f\x8b"):
        with contextlib.suppress(zlib.error):
            yield from unpacked(zlib.decompress(content, 16 + zlib.MAX_WBITS))


def planted_in(contents, planted=PLANTED):
    found = set()
    for content in contents:
        for part in unpacked(content):
            found |= {text for text in planted if text in part.lower()}
    return found


def contents_of_messages(log):
    """Give each message of a kernel's log as it came, and each file as its chunks make it up."""
    contents = []
    chunks = defaultdict(dict)
    for line in log.read_text().splitlines():
        frames = [base64.b64decode(frame) for frame in line.split(" ")]
        contents += frames
        request = json.loads(frames[4]).get("data", {}).get("content", {})
        if "data" in request:
            chunks[request["path"]][request["index"]] = base64.b64decode(request["data"])
    return contents + [b"".join(file[index] for index in sorted(file)) for file in chunks.values()]
