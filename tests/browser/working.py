"""Working the app in Chromium as a person would: by what its buttons and labels say."""

import os
from pathlib import Path

from playwright.sync_api import expect

AT_REST = """document.querySelector('.rn-app[data-link=live] .rn-screen')
    && !document.querySelector('.rn-stale, .rn-waiting, .rn-progress')"""


class User:
    def __init__(self, page):
        self.page = page
        self.app = page.locator(".rn-app:not(.rn-printed)")

    def wait(self, seconds=120):
        """Until nothing is being read or worked out, twice in a row."""
        for _ in range(2):
            self.page.wait_for_timeout(200)
            self.page.wait_for_function(AT_REST, timeout=1000 * seconds, polling=100)

    def button(self, words):
        return self.app.get_by_role("button", name=words, exact=True).first

    def press(self, words, then=None):
        """`then` is what the page must come to say."""
        self.button(words).click()
        if then:
            self.sees(then)
        self.wait()

    def sees(self, words):
        expect(self.app).to_contain_text(words, timeout=120_000, use_inner_text=True)

    def pick(self, label, words):
        field = self.app.get_by_label(label, exact=True)
        options = [" ".join(option.split()) for option in field.locator("option").all_text_contents()]
        field.select_option(index=options.index(words))
        self.wait()

    def type(self, label, text):
        self.app.get_by_label(label).first.fill(text)

    def zone(self, box):
        return self.app.locator(f'.rn-zone[data-box="{box}"]')

    def choose(self, box, words, *paths):
        with self.page.expect_file_chooser() as dialogue:
            self.zone(box).get_by_role("button", name=words).click()
        dialogue.value.set_files(paths)

    def drop(self, box, *paths):
        """Drag files or folders from the desktop onto a box, through the browser's own machinery."""
        self.zone(box).scroll_into_view_if_needed()
        place = self.zone(box).bounding_box()
        middle = {"x": place["x"] + place["width"] / 2, "y": place["y"] + place["height"] / 2}
        data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
        session = self.page.context.new_cdp_session(self.page)
        for step in ("dragEnter", "dragOver", "drop"):
            session.send("Input.dispatchDragEvent", {"type": step, "data": data, **middle})
        session.detach()

    def download(self, button):
        with self.page.expect_download() as download:
            button.click()
        self.wait()
        return download.value.suggested_filename, Path(download.value.path())

    def shoot(self, name, part=None, height=900):
        """With SCREENSHOTS set to a folder, save the top of the app, or of a part of it, for the docs."""
        folder = os.environ.get("SCREENSHOTS")
        if folder:
            self.page.set_viewport_size({"width": 1100, "height": 3000})
            self.page.mouse.move(0, 0)
            self.wait()
            clip = (self.app.locator(part) if part else self.app).bounding_box()
            clip["height"] = min(clip["height"], height)
            self.page.screenshot(path=Path(folder, f"{name}.png"), clip=clip)
