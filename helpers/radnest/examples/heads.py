"""Head-like MRI of an invented patient. Arrays are in z, y, x order with LPS axes."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
import scipy

from radnest.examples.patients import Patient

_SHAPE = (68, 120, 100)
_SPACING_MM = np.array([2.0, 1.6, 1.6])
_INNER_SKULL_MM = np.array([55.0, 81.0, 65.0])
_REACH_MM = 44

# fmt: off
_TISSUES =  ("air", "scalp", "bone", "fluid", "grey", "white", "dura", "oedema", "tumour")
SEQUENCES = {
    "T1C":   (0,     560,     70,     110,     330,    430,     470,    270,      720),
    "T2":    (0,     480,     60,     950,     470,    350,     250,    780,      540),
    "FLAIR": (0,     420,     50,     70,      480,    390,     300,    800,      600),
}
# fmt: on
USUAL_SEQUENCE = "T1C"


@dataclass(frozen=True)
class Tumour:
    box: tuple[slice, ...]
    """The part of the head that the other arrays cover."""
    level: np.ndarray
    """0 at the centre and 1 on the surface."""
    depth: np.ndarray
    """0 at the centre of the head and 1 on the dura."""

    @property
    def inside(self) -> np.ndarray:
        return (self.level <= 1) & (self.depth < 1)


def spacing_mm(patient: Patient) -> np.ndarray:
    """The field of view is fitted to the head, which comes in three sizes."""
    return _SPACING_MM * patient.random("head size").choice([0.95, 1.0, 1.05])


def grow_tumour(patient: Patient) -> Tumour:
    """A lobulated mass with its base on the dura, of the patient's volume to within a voxel."""
    random = patient.random("shape")
    outward = random.standard_normal(3)
    outward /= np.linalg.norm(outward)
    centre = outward * (_INNER_SKULL_MM - 0.55 * _radius_mm(patient))
    middle = centre / _SPACING_MM + np.array(_SHAPE) / 2
    reach = min(_REACH_MM, 2.2 * _radius_mm(patient) + 10) / _SPACING_MM
    box = tuple(slice(max(0, int(at - by)), int(at + by)) for at, by in zip(middle, reach, strict=True))
    offsets = [axis[part] - at for axis, part, at in zip(_axes(), box, centre, strict=True)]
    points = np.stack(np.meshgrid(*offsets, indexing="ij"), axis=-1).astype(np.float32)
    distance = np.linalg.norm(points * random.uniform(0.87, 1.15, 3).astype(np.float32), axis=-1)
    lobes = _waves(points / (distance[..., None] + 1e-3), 4.5, random)
    level = distance * np.exp(-(0.12 + 0.045 * patient.irregularity) * lobes)
    depth = _depth()[box]
    voxels = round(1000 * patient.volume_cm3 / spacing_mm(patient).prod())
    return Tumour(box, level / np.partition(level[depth < 1], voxels - 1)[voxels - 1], depth)


def outline(tumour: Tumour) -> np.ndarray:
    return _in_head(tumour.box, tumour.inside)


def second_outline(patient: Patient, tumour: Tumour) -> np.ndarray:
    """Another reader's outline: a little wider or tighter overall, and wandering by about a millimetre."""
    random = patient.random("second reader")
    error_mm = random.normal(0, 0.4) + 0.8 * _blobs(tumour.level.shape, 5, random)
    return _in_head(tumour.box, (tumour.level <= 1 + error_mm / _radius_mm(patient)) & (tumour.depth < 1))


def scan(patient: Patient, tumour: Tumour, sequence: str) -> np.ndarray:
    """The head with its tumour as a scanner would give it: blurred, shaded, noisy, in arbitrary units."""
    image = _healthy_head(sequence).copy()
    image[tumour.box] = _with_tumour(image[tumour.box], patient, tumour, sequence)
    random = patient.random(f"scanner {sequence}")
    z, y, x = (1 + random.normal(0, 0.025) * axis / axis[-1] for axis in _axes())
    image *= z[:, None, None] * (y[:, None] * x)
    head = image > 0
    noise = (11, 14, 17)[patient.site] * random.standard_normal(head.sum(), dtype=np.float32)
    image[head] = np.abs(image[head] + noise) * random.lognormal(0, 0.3)
    return image.astype(np.int16)


def _with_tumour(healthy: np.ndarray, patient: Patient, tumour: Tumour, sequence: str) -> np.ndarray:
    signal = dict(zip(_TISSUES, SEQUENCES[sequence], strict=True))
    beyond_mm = np.maximum(tumour.level - 1, 0) * _radius_mm(patient)
    swollen = np.exp(-((beyond_mm / (5 * math.exp(0.35 * patient.oedema))) ** 2)) * (tumour.depth < 0.95)
    swollen *= (2.5 + patient.oedema) / 5
    image = healthy + swollen * (signal["oedema"] - healthy)

    random = patient.random("texture")
    patches = 0.8 * _blobs(image.shape, 1.9, random) + 0.6 * _blobs(image.shape, 1.0, random)
    brightness = signal["tumour"] * (1 + 0.08 * patient.enhancement + 0.02 * (patient.site - 1))
    mass = brightness * (1 + 0.085 * math.exp(0.42 * patient.heterogeneity) * patches)
    dural_tail = 0.8 * np.exp(-beyond_mm / 7) * (np.abs(tumour.depth - 0.985) < 0.015)
    share = scipy.ndimage.gaussian_filter(np.maximum(tumour.inside, dural_tail), 0.4)
    return image + share * (mass - image)


@cache
def _healthy_head(sequence: str) -> np.ndarray:
    image = np.array(SEQUENCES[sequence], dtype=np.float32)[_tissue_map()]
    return scipy.ndimage.gaussian_filter(image, 0.55)


@cache
def _tissue_map() -> np.ndarray:
    z, y, x = np.meshgrid(*_axes(), indexing="ij", sparse=True)
    depth = _depth()
    folds = np.abs(_blobs(_SHAPE, 4.5, np.random.default_rng(0)))
    ventricles = np.hypot(np.hypot((z - 6 + y**2 / 90) / 8, y / 30), (np.abs(x) - 7 - y**2 / 110) / 5.5) < 1
    midline = (np.abs(x) < 1) & (depth > 0.45) & (depth < 1)
    layers = [
        ("scalp", depth < 1.17),
        ("bone", depth < 1.1),
        ("dura", depth < 1.01),
        ("fluid", depth < 0.99),
        ("grey", depth < 0.96),
        ("white", (depth < 0.9) & (folds > 2.2 * (depth - 0.6))),
        ("fluid", (depth < 0.97) & (folds < 0.9 * (depth - 0.76)) | ventricles),
        ("dura", midline),
    ]
    tissues = np.zeros(_SHAPE, np.uint8)
    for name, where in layers:
        tissues[where] = _TISSUES.index(name)
    return tissues


@cache
def _depth() -> np.ndarray:
    z, y, x = np.meshgrid(*(a / r for a, r in zip(_axes(), _INNER_SKULL_MM, strict=True)), indexing="ij")
    narrow_in_front = 1 + 0.07 * y
    return np.sqrt(z**2 + y**2 + (x / narrow_in_front) ** 2).astype(np.float32)


def _axes() -> list[np.ndarray]:
    return [
        ((np.arange(size) - (size - 1) / 2) * step).astype(np.float32)
        for size, step in zip(_SHAPE, _SPACING_MM, strict=True)
    ]


def _radius_mm(patient: Patient) -> float:
    return (750 * patient.volume_cm3 / math.pi) ** (1 / 3)


def _waves(directions: np.ndarray, frequency: float, random: np.random.Generator) -> np.ndarray:
    """A smooth random function of direction, with variance about 1."""
    axes = random.standard_normal((3, 12)).astype(np.float32)
    axes *= frequency / np.linalg.norm(axes, axis=0)
    return np.cos(directions @ axes + random.uniform(0, math.tau, 12).astype(np.float32)).sum(-1) / 6**0.5


def _blobs(shape: tuple[int, ...], size_mm: float, random: np.random.Generator) -> np.ndarray:
    """Smooth noise with variance 1."""
    noise = random.standard_normal(shape, dtype=np.float32)
    smooth = scipy.ndimage.gaussian_filter(noise, size_mm / _SPACING_MM, mode="wrap")
    return smooth / smooth.std()


def _in_head(box: tuple[slice, ...], inside: np.ndarray) -> np.ndarray:
    mask = np.zeros(_SHAPE, np.uint8)
    mask[box] = inside
    return mask
