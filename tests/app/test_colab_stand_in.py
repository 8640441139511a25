"""Each of the stand-in's rules trips, and what works on Colab trips none."""

import threading
from pathlib import Path

import IPython.display
import ipywidgets as widgets
import pytest


def tripped(colab):
    said = "; ".join(colab.violations)
    colab.violations.clear()
    return said


def in_background(work):
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()


def show_panel(colab, *children):
    with colab.cell():
        colab.enable_custom_widget_manager()
        IPython.display.display(widgets.VBox(children))


def mount(colab):
    with colab.cell():
        colab.mount(str(colab.mount_point))
    return colab.mount_point / "MyDrive"


def test_one_panel_and_one_updated_output_are_allowed_also_when_the_cell_runs_twice(colab):
    label = widgets.Label()
    for _ in range(2):
        show_panel(colab, label, widgets.IntSlider())
    with colab.cell():
        handle = IPython.display.display(IPython.display.HTML("before"), display_id=True)
    label.value = "clicked"
    handle.update(IPython.display.HTML("after"))
    assert colab.outputs[-1].data == "after"
    assert tripped(colab) == ""

    with colab.cell("later"):
        handle.update(IPython.display.HTML("lost"))
    assert "later cell" in tripped(colab)
    in_background(lambda: handle.update(IPython.display.HTML("lost")))
    assert "background thread" in tripped(colab)
    assert colab.outputs[-1].data == "after"


def test_a_widget_needs_the_custom_manager_first(colab):
    with colab.cell():
        IPython.display.display(widgets.VBox())
        colab.enable_custom_widget_manager()
    assert "before enable_custom_widget_manager" in tripped(colab)
    assert colab.outputs == []


@pytest.mark.parametrize("kind", ["Tab", "Accordion", "Output", "FileUpload"])
def test_the_broken_widgets_are_named(colab, kind):
    getattr(widgets, kind)()
    assert kind in tripped(colab)


def test_a_slider_must_send_continuously(colab):
    widgets.SelectionSlider(options=[1, 2], continuous_update=False)
    assert "continuous_update" in tripped(colab)
    widgets.FloatSlider().continuous_update = False
    assert "continuous_update" in tripped(colab)


def test_messages_from_a_background_thread_are_dropped(colab):
    label = widgets.Label()
    sent = []
    label.comm.send = lambda *message, **options: sent.append(options)
    for work in (lambda: setattr(label, "value", "done"), lambda: label.send({}), widgets.Label):
        in_background(work)
        assert "background thread" in tripped(colab)
    assert sent == []


def test_a_large_message_from_the_browser_is_dropped(colab):
    label, received = widgets.Label(), []
    label.on_msg(lambda _widget, content, _buffers: received.append(len(content)))
    colab.send_from_browser(label, "x" * 900_000)
    assert tripped(colab) == ""
    colab.send_from_browser(label, "x" * 500_000, [bytes(500_000)])
    assert "1 MB" in tripped(colab)
    assert received == [900_000]


def test_a_later_cell_may_neither_show_a_panel_nor_change_one(colab):
    label = widgets.Label()
    show_panel(colab, widgets.HBox([label]))
    with colab.cell("later"):
        label.value = "lost"
        assert "updated from a later cell" in tripped(colab)
        IPython.display.display(widgets.VBox())
        assert "second panel" in tripped(colab)


def test_a_click_may_neither_mount_nor_upload(colab):
    for name, call in {"files.upload": colab.upload, "drive.mount": lambda: colab.mount("drive")}.items():
        with pytest.raises(RuntimeError):
            call()
        assert f"{name} was called outside a running cell" == tripped(colab)


def test_a_new_machine_sees_only_what_was_flushed(colab):
    (mount(colab) / "kept").touch()
    in_background(colab.flush_and_unmount)
    assert not colab.mount_point.exists()
    (mount(colab) / "lost").touch()
    colab.lose_machine()
    assert [path.name for path in mount(colab).iterdir()] == ["kept"]


def test_drive_takes_no_links_and_no_writes_once_it_is_unmounted(colab):
    drive = mount(colab)
    with pytest.raises(OSError, match="not supported"):
        (drive / "link").symlink_to(Path.cwd())
    colab.flush_and_unmount()
    drive.mkdir(parents=True)
    with pytest.raises(ValueError, match="files in the mount point"):
        mount(colab)
    assert "not mounted" in tripped(colab)
    colab.lose_machine()


def test_a_second_upload_is_renamed(colab):
    colab.chosen = {"scan.nii.gz": b"scan"}
    with colab.cell():
        assert [*colab.upload(), *colab.upload()] == ["scan.nii.gz", "scan.nii (1).gz"]
