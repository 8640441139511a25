#@title Set up radnest (nothing to fill in; a minute or two the first time)
import contextlib, fnmatch, importlib, os, pathlib, shutil, subprocess, sys, packaging.version
NEEDED, REPOSITORY = "{version}", "{repository}"
KEPT = pathlib.Path("{mount_point}/MyDrive/radnest-software.zip")  # Beside the folder of studies, not in it.
colab, here = sys.modules.get("google.colab"), pathlib.Path.cwd()
def is_trusted(folder):  # A study may be a stranger's, so no code is taken from inside one.
    return not any(os.path.exists(above / "protocol.yaml") for above in [folder, *folder.parents])
def is_ready():  # Is radnest installed, and new enough?
    importlib.invalidate_caches()
    with contextlib.suppress(ImportError, AttributeError):
        found = importlib.import_module("radnest").__version__
        if packaging.version.parse(found) >= packaging.version.parse(NEEDED):
            return True
        print(f"This notebook needs radnest {NEEDED} or later, but found only {found}.")
    sys.modules.pop("radnest", None)
def sources():  # In turn: a checkout around this notebook, the repository, the kept copy, and the user's ZIP.
    yield from filter(is_trusted, [up for up in [here, *here.parents] if (up / "helpers/radnest").is_dir()])
    yield from [f"git+{REPOSITORY}"] if REPOSITORY else []
    yield from KEPT.parent.glob(KEPT.name)
    print("Download radnest's newest ZIP (on its GitHub page: Code, then Download ZIP).")
    print("Choose it here." if colab else "Put it beside this notebook, outside any study.")
    offered = colab.files.upload() if colab else sorted(os.listdir(here), reverse=True)
    yield from [here / name for name in fnmatch.filter(offered, "radnest*.zip") if colab or is_trusted(here)]
def install(source):  # Tell whether this source gave a radnest that is new enough.
    print("Installing radnest from", source)
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--no-input", source]
    pip = subprocess.run(command, cwd=sys.prefix, capture_output=True, text=True, errors="replace")
    if pip.returncode:
        print("That failed. Check the internet connection. The installer said:", pip.stderr[-800:])
    elif is_ready():
        with contextlib.suppress(OSError):  # Only a new ZIP can be kept, and only if Drive is connected.
            shutil.copyfile(source, KEPT)
        return True

sys.path[:] = [entry for entry in sys.path if is_trusted(here) or pathlib.Path(entry).resolve() != here]
if colab and globals()["use_drive"] and not KEPT.parent.is_dir():
    with contextlib.suppress(Exception):  # A refusal, a timeout and a local runtime each raise another type.
        colab.drive.mount("{mount_point}")
    use_drive = KEPT.parent.is_dir()  # After a refusal, the user is not asked a second time.
if not is_ready() and not any(map(install, sources())):
    stop = RuntimeError("radnest is not set up yet. Follow the advice above, and run this cell again.")
    vars(stop)["_render_traceback_"] = lambda: [str(stop)]  # IPython shows this in place of a traceback.
    raise stop
print("radnest", sys.modules["radnest"].__version__, "is ready.")
