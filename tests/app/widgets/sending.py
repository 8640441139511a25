"""The browser's half of an upload, in Python."""

import base64
import zlib

from radnest.app.widgets.channel import CHUNK


def requests_for(files, batch="one"):
    requests = [{"ask": "begin", "size": sum(map(len, files.values()))}]
    for path, content in files.items():
        chunks = [content[start : start + CHUNK] for start in range(0, len(content) or 1, CHUNK)]
        crcs = [zlib.crc32(chunk) for chunk in chunks]
        for index, chunk in enumerate(chunks):
            data = base64.b64encode(chunk).decode()
            requests.append({"ask": "store", "path": path, "index": index, "crc": crcs[index], "data": data})
        checksum = zlib.crc32(",".join(map(str, crcs)).encode())
        requests.append({"ask": "seal", "path": path, "size": len(content), "checksum": checksum})
    requests.append({"ask": "finish", "count": len(files)})
    return [request | {"batch": batch, "id": number} for number, request in enumerate(requests)]


def send(widget, requests):
    """The first problem that the widget answers with, if any."""
    answers = []
    widget.send = answers.append
    for request in requests:
        widget._handle_custom_msg(request, [])
        if "problem" in answers[-1]:
            return answers[-1]["problem"]
    return None
