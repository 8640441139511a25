"""The text of the notebooks' setup cell. It runs before radnest is there, on the standard library alone."""

from radnest.app.hosts import colab
from radnest.app.software import SOFTWARE

_CELL = """\
#@title Set up radnest (nothing to fill in; a minute or two the first time)
import importlib.util, os, subprocess, sys, tempfile, zipfile
from pathlib import Path

REPOSITORY = {repository!r}


class NotSetUp(Exception):
    def _render_traceback_(self):
        return [str(self)]


def _pip(*words):
    command = [sys.executable, "-m", "pip", "--quiet", *map(str, words)]
    env = dict(os.environ, GIT_TERMINAL_PROMPT="0")
    done = subprocess.run(command, capture_output=True, text=True, env=env)
    if done.returncode:
        raise NotSetUp("radnest could not be installed. Check the internet connection and run this cell "
                       "again. The installer said:\\n" + done.stderr[-800:])


def _build(source):
    folder = Path(tempfile.mkdtemp())
    _pip("wheel", "--no-deps", "--wheel-dir", folder, source)
    return next(folder.glob("*.whl"))


def _from_zip():
    ask = "Download radnest's ZIP (on its GitHub page: Code, then Download ZIP)"
    if "google.colab" in sys.modules and not any(map(zipfile.is_zipfile, Path().glob("radnest*.zip"))):
        print(ask, "and choose it here.")
        names = importlib.import_module("google.colab.files").upload()
    else:
        names = sorted(Path().glob("radnest*.zip"), key=os.path.getmtime, reverse=True)
    for name in filter(zipfile.is_zipfile, names):
        folder = Path(tempfile.mkdtemp())
        zipfile.ZipFile(name).extractall(folder)
        for found in folder.glob("**/helpers/radnest/__init__.py"):
            return _build(found.parents[2])
    raise NotSetUp(f"radnest was not found. {{ask}}, put it beside this notebook or choose it when asked, "
                   "and run this cell again.")


def _wheel(study):
    for folder in [Path.cwd(), *Path.cwd().parents]:
        if (folder / "helpers/radnest/__init__.py").is_file():
            return _build(folder)
    for kept in filter(zipfile.is_zipfile, study.glob({kept!r})):
        return kept
    if REPOSITORY:
        try:
            return _build("git+" + REPOSITORY)
        except NotSetUp:
            print("radnest could not be fetched from", REPOSITORY)
    return _from_zip()


_root = Path.cwd() / "studies"
if "google.colab" in sys.modules and str(use_drive).lower() in ("true", "yes", "1"):
    try:
        if not Path({mount_point!r}, "MyDrive").is_dir():
            importlib.import_module("google.colab.drive").mount({mount_point!r})
        _root = Path({mount_point!r}, "MyDrive", "radnest")
    except Exception:
        use_drive = False
        print({no_drive!r})
_name, _last = str(study_folder).strip(), _root / {last_study!r}
if not _name and _last.is_file():
    _name = _last.read_text(encoding="utf-8")
_study = _root / Path(_name).expanduser()
if not getattr(importlib.util.find_spec("radnest"), "origin", None):
    print("Installing radnest...")
    _pip("install", _wheel(_study))
    importlib.invalidate_caches()
print("radnest", importlib.import_module("radnest").__version__, "is ready.")"""


def source(repository: str) -> str:
    """The cell, which reads the form's `study_folder` and `use_drive`.

    `repository` is the project's git address, such as ``https://github.com/OWNER/radnest``; empty if unknown.
    If Drive is refused, the cell turns `use_drive` off, so that the user is not asked twice.
    """
    return _CELL.format(
        repository=repository,
        kept=f"{SOFTWARE}/radnest-*.whl",
        last_study=colab.LAST_STUDY,
        mount_point=colab.MOUNT_POINT.as_posix(),
        no_drive=colab.NO_DRIVE,
    )
