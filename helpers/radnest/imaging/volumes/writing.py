"""Writing an image to a file that the user names, without harm to the files that it was made from."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import SimpleITK as sitk

from radnest.errors import InputError

# Each of these formats is one file, so writing it touches no other.
_SUFFIXES = (".nii.gz", ".nii", ".nrrd", ".mha")


def check_target(target: Path, inputs: Iterable[Path]) -> None:
    """Refuse a name that cannot be written, that is one of the inputs, or that lies in a folder of them."""
    for given in inputs:
        given = given.expanduser()
        if not given.exists():
            continue
        if target.exists() and target.samefile(given):
            raise InputError(
                f"{target} is one of the input files, which are never changed. Choose another name."
            )
        # Any image in such a folder may be an input, and a new one would be taken for a scan the next time.
        folders_around = (target.parent.resolve() / target.name).parents
        if any(folder.is_dir() and folder.samefile(given) for folder in folders_around):
            raise InputError(f"{target} lies among the input files in {given}. Choose a place outside it.")

    if target.is_dir() or not target.name.endswith(_SUFFIXES):
        raise InputError(f"{target} should be a file whose name ends in .nii.gz, .nii, .nrrd or .mha.")
    if not target.parent.is_dir():
        raise InputError(f"There is no folder {target.parent} to write {target.name} in.")


def write_volume(image: sitk.Image, target: Path) -> None:
    """Write an image under another name first, so that a failure leaves no half-written file."""
    suffix = next(suffix for suffix in _SUFFIXES if target.name.endswith(suffix))
    with TemporaryDirectory(dir=target.parent, prefix=".radnest-") as folder:
        draft = Path(folder) / f"draft{suffix}"
        try:
            sitk.WriteImage(image, draft)
        except RuntimeError:
            raise InputError(f"{target} could not be written. Check that there is room for it.") from None
        draft.replace(target)
