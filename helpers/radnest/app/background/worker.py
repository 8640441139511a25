"""This module is the process that does the app's jobs, one at a time.

It reads pickled orders from its standard input, and writes news to its standard output. Both ends are
radnest's own. When its input closes, because of Stop or because the notebook has ended, it is interrupted as
by Ctrl-C: finished pieces of work are saved, and it ends.
"""

import _thread
import os
import pickle
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import Any, BinaryIO

import psutil
from tqdm import tqdm

from radnest.app.background.progress import Progress
from radnest.errors import InputError
from radnest.study.parallel import Workers

_SECONDS_BETWEEN_NEWS = 0.25
_NICENESS = 19

Tell = Callable[[str, Any], None]


class _ToldBar(tqdm):
    """This progress bar draws nothing, and tells the app instead."""

    def __init__(self, tell: Tell, *items: Any, **options: Any) -> None:
        self._tell = tell
        super().__init__(*items, **options, file=sys.stderr, mininterval=_SECONDS_BETWEEN_NEWS, miniters=1)

    def display(self, *_: Any, **__: Any) -> bool:
        state = self.format_dict
        self._tell("progress", Progress.after(self.desc, self.n, self.total or 0, state["elapsed"]))
        return True


def main() -> None:
    """Do each job as it comes, until the input closes."""
    orders = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    news = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (sys.stdin, sys.stdout):  # Libraries that print, and child processes, stay off the line.
        os.dup2(nowhere, stream.fileno())

    _give_way()

    def tell(kind: str, content: Any) -> None:
        news.write(pickle.dumps((kind, content), pickle.HIGHEST_PROTOCOL))
        news.flush()

    waiting: SimpleQueue[bytes] = SimpleQueue()
    Thread(target=_listen, args=(orders, waiting), daemon=True).start()
    with suppress(KeyboardInterrupt, BrokenPipeError):
        import_module("radnest.app.jobs.overview")
        if waiting.empty():
            import_module("radnest.imaging.dicom.export")
        while order := waiting.get():
            _give_way()  # Linux may have refused at first: it takes only ten such requests a second.
            _do(order, tell)
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            child.kill()
    os._exit(0)


def _give_way() -> None:
    """Let the app and the browser go first, so that clicks are answered while all cores are busy.

    Desktop Linux shares the cores equally between sessions, whatever their processes' niceness. There, this
    process's session has to give way as a whole.
    """
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    with suppress(OSError):
        Path("/proc/self/autogroup").write_text(str(_NICENESS))


def _listen(orders: BinaryIO, waiting: "SimpleQueue[bytes]") -> None:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            waiting.put(pickle.load(orders))
    _thread.interrupt_main()
    waiting.put(b"")


def _do(order: bytes, tell: Tell) -> None:
    try:
        folder, cores, job, arguments = pickle.loads(order)
        os.chdir(folder)
        workers = Workers(cores, partial(tell, "said"), partial(_ToldBar, tell))
        tell("result", job(workers, *arguments))
    except InputError as error:
        tell("refusal", str(error))
    except OSError as error:
        tell("refusal", f"{error.filename or 'A file'} could not be used: {error.strerror}.")
    except Exception:
        tell("fault", traceback.format_exc())


if __name__ == "__main__":
    main()
