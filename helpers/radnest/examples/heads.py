"""Head-like MRI of an invented patient, in which the patient's hidden traits can be seen.

Arrays are in z, y, x order with LPS axes. The order of the random draws and each array's precision are part
of the cohort: whoever changes an image raises `synthetic._ALGORITHM`.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
import scipy

from radnest.examples.patients import SyntheticPatient

# fmt: off
_TISSUES =  ("air", "scalp", "bone", "fluid", "grey", "white", "dura", "oedema", "tumour")
SEQUENCES = {
    "T1C":   (0,     560,     70,     110,     330,    430,     470,    270,      720),
    "T2":    (0,     480,     60,     950,     470,    350,     250,    780,      540),
    "FLAIR": (0,     420,     50,     70,      480,    390,     300,    800,      600),
}
"""For each sequence, the intensity of each tissue."""
# fmt: on
USUAL_SEQUENCE = "T1C"

_SHAPE = (68, 120, 100)
_SPACING_MM = np.array([2.0, 1.6, 1.6])
_HEAD_SIZES = (0.95, 1.0, 1.05)
_INNER_SKULL_MM = np.array([55.0, 81.0, 65.0])
"""The distance from the centre of the head to the dura, along each axis."""
_LONGEST_REACH_MM = 44
"""A tumour changes the scan no further than this from its centre."""
_WAVES = 12
_LOBE_FREQUENCY = 4.5
_NOISE_SD_BY_SITE = (11, 14, 17)


@dataclass(frozen=True)
class Tumour:
    """A tumour's shape and its place in the head."""

    box: tuple[slice, ...]
    """The part of the head that the other arrays cover."""
    level: np.ndarray
    """Each voxel's distance from the tumour's centre, scaled to be 1 on its surface."""
    depth: np.ndarray
    """Each voxel's distance from the centre of the head, scaled to be 1 on the dura."""

    @property
    def inside(self) -> np.ndarray:
        """Whether each voxel of the box belongs to the tumour, which never crosses the dura."""
        return (self.level <= 1) & (self.depth < 1)


def spacing_mm(patient: SyntheticPatient) -> np.ndarray:
    """Give the size of a voxel. The field of view is fitted to the head, which comes in three sizes."""
    return _SPACING_MM * patient.random("head size").choice(_HEAD_SIZES)


def grow_tumour(patient: SyntheticPatient) -> Tumour:
    """Make a lobulated mass with its base on the dura, of the patient's volume to within a voxel."""
    random = patient.random("shape")
    radius_mm = _radius_mm(patient)
    outward = random.standard_normal(3)
    outward /= np.linalg.norm(outward)
    # The centre lies about half a radius under the dura, which therefore cuts a flat base.
    centre_mm = outward * (_INNER_SKULL_MM - 0.55 * radius_mm)
    box = _box_around(centre_mm, reach_mm=min(_LONGEST_REACH_MM, 2.2 * radius_mm + 10))

    offsets_mm = []
    for coordinates, part, centre in zip(_voxel_coordinates_mm(), box, centre_mm, strict=True):
        offsets_mm.append(coordinates[part] - centre)
    points = np.stack(np.meshgrid(*offsets_mm, indexing="ij"), axis=-1).astype(np.float32)

    # An ellipsoid, whose surface is then pushed in and out: the more so, the more irregular the tumour.
    stretch = random.uniform(0.87, 1.15, 3).astype(np.float32)
    distance = np.linalg.norm(points * stretch, axis=-1)
    directions = points / (distance[..., None] + 1e-3)
    lobe_height = 0.12 + 0.045 * patient.irregularity
    level = distance * np.exp(-lobe_height * _random_waves(directions, random))

    # The surface is put at the level that encloses the right number of voxels within the dura.
    depth = _depth_in_head()[box]
    voxels = round(1000 * patient.volume_cm3 / spacing_mm(patient).prod())
    surface_level = np.partition(level[depth < 1], voxels - 1)[voxels - 1]
    return Tumour(box, level / surface_level, depth)


def draw_outline(tumour: Tumour) -> np.ndarray:
    """Give the tumour's true outline, as a mask of the whole head."""
    return _mask_of_head(tumour.box, tumour.inside)


def draw_second_outline(patient: SyntheticPatient, tumour: Tumour) -> np.ndarray:
    """Give another reader's outline: a little wider or tighter overall, and wandering by about 1 mm."""
    random = patient.random("second reader")
    bias_mm = random.normal(0, 0.4)
    wander_mm = 0.8 * _smooth_noise(tumour.level.shape, size_mm=5, random=random)
    surface_level = 1 + (bias_mm + wander_mm) / _radius_mm(patient)
    return _mask_of_head(tumour.box, (tumour.level <= surface_level) & (tumour.depth < 1))


def draw_scan(patient: SyntheticPatient, tumour: Tumour, sequence: str) -> np.ndarray:
    """Give the head with its tumour as a scanner would: blurred, shaded, noisy, and in arbitrary units."""
    image = _healthy_head(sequence).copy()
    image[tumour.box] = _paint_tumour(image[tumour.box], patient, tumour, sequence)
    random = patient.random(f"scanner {sequence}")

    # The bias field rises or falls by a few percent along each axis.
    shading = []
    for coordinates in _voxel_coordinates_mm():
        slope = random.normal(0, 0.025)
        shading.append(1 + slope * coordinates / coordinates[-1])
    along_z, along_y, along_x = shading
    image *= along_z[:, None, None] * (along_y[:, None] * along_x)

    in_head = image > 0
    noise = _NOISE_SD_BY_SITE[patient.site] * random.standard_normal(in_head.sum(), dtype=np.float32)
    gain = random.lognormal(0, 0.3)
    image[in_head] = np.abs(image[in_head] + noise) * gain
    return image.astype(np.int16)


def _paint_tumour(
    healthy: np.ndarray, patient: SyntheticPatient, tumour: Tumour, sequence: str
) -> np.ndarray:
    """Give the tumour's box of a healthy scan, with the oedema, the tumour and its dural tail put in."""
    intensity = dict(zip(_TISSUES, SEQUENCES[sequence], strict=True))
    outside_mm = np.maximum(tumour.level - 1, 0) * _radius_mm(patient)

    # With more oedema, the swollen rim is both wider and more strongly changed.
    rim_width_mm = 5 * math.exp(0.35 * patient.oedema)
    in_brain = tumour.depth < 0.95
    oedema_fraction = np.exp(-((outside_mm / rim_width_mm) ** 2)) * in_brain
    oedema_fraction *= (2.5 + patient.oedema) / 5
    image = healthy + oedema_fraction * (intensity["oedema"] - healthy)

    # Enhancement sets the tumour's brightness, and heterogeneity the contrast of its patches.
    random = patient.random("texture")
    coarse_patches = _smooth_noise(image.shape, size_mm=1.9, random=random)
    fine_patches = _smooth_noise(image.shape, size_mm=1.0, random=random)
    patches = 0.8 * coarse_patches + 0.6 * fine_patches
    brightness = intensity["tumour"] * (1 + 0.08 * patient.enhancement + 0.02 * (patient.site - 1))
    patch_contrast = 0.085 * math.exp(0.42 * patient.heterogeneity)
    tumour_intensity = brightness * (1 + patch_contrast * patches)

    along_dura = np.abs(tumour.depth - 0.985) < 0.015
    dural_tail = 0.8 * np.exp(-outside_mm / 7) * along_dura
    tumour_fraction = scipy.ndimage.gaussian_filter(np.maximum(tumour.inside, dural_tail), sigma=0.4)
    return image + tumour_fraction * (tumour_intensity - image)


@cache
def _healthy_head(sequence: str) -> np.ndarray:
    """Give the slightly blurred scan that all patients start from."""
    intensities = np.array(SEQUENCES[sequence], dtype=np.float32)
    return scipy.ndimage.gaussian_filter(intensities[_tissue_map()], sigma=0.55)


@cache
def _tissue_map() -> np.ndarray:
    """Give each voxel's tissue, as an index into `_TISSUES`."""
    z, y, x = np.meshgrid(*_voxel_coordinates_mm(), indexing="ij", sparse=True)
    depth = _depth_in_head()

    # Sulci run where smooth noise crosses 0, and widen towards the surface.
    from_sulcus = np.abs(_smooth_noise(_SHAPE, size_mm=4.5, random=np.random.default_rng(0)))
    white_matter = (depth < 0.9) & (from_sulcus > 2.2 * (depth - 0.6))
    sulci = (depth < 0.97) & (from_sulcus < 0.9 * (depth - 0.76))
    # The ventricles are two ellipsoids, whose ends bend downward and outward.
    ventricle_z = (z - 6 + y**2 / 90) / 8
    ventricle_y = y / 30
    ventricle_x = (np.abs(x) - 7 - y**2 / 110) / 5.5
    ventricles = np.hypot(np.hypot(ventricle_z, ventricle_y), ventricle_x) < 1
    falx = (np.abs(x) < 1) & (depth > 0.45) & (depth < 1)

    # Each layer is painted over the ones before it.
    layers = [
        ("scalp", depth < 1.17),
        ("bone", depth < 1.1),
        ("dura", depth < 1.01),
        ("fluid", depth < 0.99),
        ("grey", depth < 0.96),
        ("white", white_matter),
        ("fluid", sulci | ventricles),
        ("dura", falx),
    ]
    tissues = np.zeros(_SHAPE, np.uint8)
    for name, where in layers:
        tissues[where] = _TISSUES.index(name)
    return tissues


@cache
def _depth_in_head() -> np.ndarray:
    """Give each voxel's distance from the centre of an egg-shaped head, scaled to be 1 on the dura."""
    scaled_axes = []
    for coordinates, radius_mm in zip(_voxel_coordinates_mm(), _INNER_SKULL_MM, strict=True):
        scaled_axes.append(coordinates / radius_mm)
    z, y, x = np.meshgrid(*scaled_axes, indexing="ij")
    width = 1 + 0.07 * y  # A head is narrower in front.
    return np.sqrt(z**2 + y**2 + (x / width) ** 2).astype(np.float32)


def _voxel_coordinates_mm() -> list[np.ndarray]:
    """Give, for each axis, how far its voxels lie from the centre of the head."""
    coordinates = []
    for size, spacing in zip(_SHAPE, _SPACING_MM, strict=True):
        from_centre = np.arange(size) - (size - 1) / 2
        coordinates.append((from_centre * spacing).astype(np.float32))
    return coordinates


def _box_around(centre_mm: np.ndarray, reach_mm: float) -> tuple[slice, ...]:
    """Give the voxels that lie within `reach_mm` of a point along every axis."""
    centre_voxel = centre_mm / _SPACING_MM + np.array(_SHAPE) / 2
    reach_voxels = reach_mm / _SPACING_MM
    box = []
    for centre, reach in zip(centre_voxel, reach_voxels, strict=True):
        box.append(slice(max(0, int(centre - reach)), int(centre + reach)))
    return tuple(box)


def _radius_mm(patient: SyntheticPatient) -> float:
    """Give the radius of a ball of the tumour's volume: r³ = 3 / 4 × 1000 mm³ per cm³ × volume / π."""
    return (750 * patient.volume_cm3 / math.pi) ** (1 / 3)


def _random_waves(directions: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Give a smooth random function of direction, with a variance of about 1: a sum of cosine waves."""
    wave_vectors = random.standard_normal((3, _WAVES)).astype(np.float32)
    wave_vectors *= _LOBE_FREQUENCY / np.linalg.norm(wave_vectors, axis=0)
    phases = random.uniform(0, math.tau, _WAVES).astype(np.float32)
    variance_of_sum = _WAVES / 2
    return np.cos(directions @ wave_vectors + phases).sum(axis=-1) / variance_of_sum**0.5


def _smooth_noise(shape: tuple[int, ...], size_mm: float, random: np.random.Generator) -> np.ndarray:
    """Give noise with a variance of 1, smoothed by a Gaussian whose standard deviation is `size_mm`."""
    noise = random.standard_normal(shape, dtype=np.float32)
    smooth = scipy.ndimage.gaussian_filter(noise, size_mm / _SPACING_MM, mode="wrap")
    return smooth / smooth.std()


def _mask_of_head(box: tuple[slice, ...], inside: np.ndarray) -> np.ndarray:
    mask = np.zeros(_SHAPE, np.uint8)
    mask[box] = inside
    return mask
