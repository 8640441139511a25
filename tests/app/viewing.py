"""Working the viewer without a browser, by the messages that browser/viewer sends."""

import base64
import re
import zlib

import numpy as np


class Viewing:
    """Arrays are on the viewer's grid, whose axes run to the head, the back and the left."""

    def __init__(self, page):
        self.page = page
        self.request = {"ask": "view", "ticket": re.search(r'data-view="(\w+)"', page.markup())[1]}
        self.scene = self.ask("scene")

    def ask(self, want, **details):
        answer = self.page.panel.answer(self.request | {"want": want, **details})
        self.page.wait()
        return answer

    def _fetch(self, want, **details):
        return zlib.decompress(self.page.fetch(self.request | {"want": want, **details}))

    def crop(self, name=0):
        content = self._fetch("crop", name=name)
        corner, shape = np.frombuffer(content, "<i4", 6).reshape(2, 3)
        whole = np.zeros(self.scene["shape"], np.uint8)
        box = tuple(slice(start, start + length) for start, length in zip(corner, shape, strict=True))
        whole[box] = np.frombuffer(content, np.uint8, offset=24).reshape(shape)
        return whole

    def values(self, sequence=0, axis=0):
        """The whole scan, put together from its slices across this axis."""
        about = self.scene["sequences"][sequence]
        slices = []
        for index in range(self.scene["shape"][axis]):
            content = self._fetch("values", sequence=sequence, slice=[axis, index])
            high, low = np.frombuffer(content, np.uint8).reshape(2, *np.delete(self.scene["shape"], axis))
            slices.append(about["low"] + about["step"] * (256.0 * high + low))
        return np.stack(slices, axis)

    def draw(self, mask, origin="edited"):
        header = np.array([0, 0, 0, *mask.shape], "<i4").tobytes()
        content = zlib.compress(header + mask.astype(np.uint8).tobytes())
        self.ask("put", index=0, data=base64.b64encode(content).decode())
        self.ask("draft", chunks=1, notes={"origin": origin}, has_changes=True)

    def accept(self, mask, origin="edited"):
        self.draw(mask, origin)
        self.ask("accept")
