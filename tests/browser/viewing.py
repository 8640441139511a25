"""Working the viewer in Chromium as a person would: by what is seen on the screen."""

import io
import re

import numpy as np
from PIL import Image

IS_SHARP = """() => {
    const captions = [...document.querySelectorAll('.rn-viewer .rn-caption')];
    return captions.length > 0 && captions.every(caption => !caption.textContent.includes('loading'));
}"""
ORANGE = (255, 176, 0)
BLUE = (56, 181, 255)


class Looking:
    """Points are x and y on the page. Tile 0 is the large picture."""

    def __init__(self, user):
        self.user = user
        self.page = user.page
        self.stage = user.app.locator(".rn-stage")
        self.wait()

    def wait(self):
        self.page.wait_for_function(IS_SHARP, polling=20)
        self.page.evaluate("() => new Promise(go => requestAnimationFrame(() => requestAnimationFrame(go)))")
        self.page.wait_for_function(IS_SHARP, polling=20)

    def press(self, words):
        self.stage.get_by_role("button", name=words, exact=True).click()
        self.wait()

    def captions(self):
        return self.stage.locator(".rn-caption").all_inner_texts()

    def slice_number(self):
        return int(re.search(r"(\d+) of", self.captions()[0])[1])

    def go_to_slice(self, number):
        self.stage.get_by_label("Slice", exact=True).fill(str(number - 1))
        self.wait()

    def tile(self, number=0):
        self.stage.locator(".rn-glass").scroll_into_view_if_needed()
        return self.page.evaluate(
            "n => document.querySelectorAll('.rn-caption')[n].getBoundingClientRect().toJSON()", number
        )

    def pixels(self, number=0):
        """What the tile shows, and the point at its top left."""
        place = self.tile(number)
        clip = {side: round(place[side]) for side in ("x", "y", "width", "height")}
        hidden = ".rn-brush, .rn-caption { visibility: hidden }"
        picture = Image.open(io.BytesIO(self.page.screenshot(clip=clip, style=hidden))).convert("RGB")
        return np.asarray(picture).astype(int), np.array([clip["x"], clip["y"]])

    def points_in(self, colour, number=0):
        pixels, corner = self.pixels(number)
        return np.argwhere(np.abs(pixels - colour).max(axis=2) < 4)[:, ::-1] + corner + 0.5

    def drag(self, *points, button="left"):
        self.page.mouse.move(*map(float, points[0]))
        self.page.mouse.down(button=button)
        for point in points[1:]:
            self.page.mouse.move(*map(float, point))
        self.page.mouse.up(button=button)
        self.wait()

    def scroll(self, slices, number=0):
        place = self.tile(number)
        self.page.mouse.move(place["x"] + place["width"] / 2, place["y"] + place["height"] / 2)
        for _ in range(abs(slices)):
            self.page.mouse.wheel(0, -100 * np.sign(slices).item())
            self.wait()

    def volume_cm3(self):
        return float(self.stage.locator("[data-show=volume]").inner_text().split()[0])
