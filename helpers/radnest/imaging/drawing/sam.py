"""This module runs the network SAM 2.1 (Ravi et al. 2024) on one grey picture with boxes.

The libraries of the extra `outline` are imported inside the functions, since they take seconds to load.
"""

import json
import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from radnest.errors import InputError
from radnest.extras import OUTLINE, install_command
from radnest.imaging.drawing.weights import weights_folder

PICTURE_SIDE = 256
"""The side of a picture in pixels. The network was trained at 1,024, which is too slow without a GPU."""

# The network expects colours that were standardised by ImageNet's means and standard deviations.
_COLOUR_MEANS = np.array([0.485, 0.456, 0.406]).reshape(3, 1, 1)
_COLOUR_DEVIATIONS = np.array([0.229, 0.224, 0.225]).reshape(3, 1, 1)
_FEATURE_STRIDES = (4, 8, 16)


class Proposals(NamedTuple):
    """These are the objects that the network sees in one picture, one for each box that it was given."""

    scores: np.ndarray
    """For each box, the log-odds that each patch of 4 × 4 pixels belongs to the object."""
    confidences: np.ndarray
    """For each box, the network's own estimate of its overlap with the true object, from 0 to 1."""


def propose_objects(picture: np.ndarray, boxes: Sequence[tuple[float, float, float, float]]) -> Proposals:
    """Find the object in each box. Nearly all the time goes on the picture, and little on a further box.

    The picture is a square of `PICTURE_SIDE` pixels with values from 0 to 1, and a box is x0, y0, x1, y1 in
    pixels.
    """
    network = load_network()
    import torch

    colours = (picture - _COLOUR_MEANS) / _COLOUR_DEVIATIONS
    with torch.inference_mode():
        answer = network(
            pixel_values=torch.tensor(colours[np.newaxis], dtype=torch.float32),
            input_boxes=torch.tensor([boxes], dtype=torch.float32),
            multimask_output=False,
        )
    return Proposals(answer.pred_masks[0, :, 0].numpy(), answer.iou_scores[0, :, 0].numpy())


@cache
def load_network() -> Any:
    """Load the network, once in each process. The weights are plain arrays, so no code comes with them."""
    # By default PyTorch's threads spin while they wait, which doubles the work on a busy computer.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    try:
        folder = weights_folder()
        from safetensors import SafetensorError
        from transformers import Sam2Model
        from transformers.utils import logging
    except ImportError as error:
        raise InputError(
            f"The packages that suggest outlines are too old or incomplete ({error}). "
            f"Install them with: {install_command(*OUTLINE)}"
        ) from error

    showed_progress = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        settings = _settings_for_small_pictures(folder)
        return Sam2Model.from_pretrained(folder, config=settings, use_safetensors=True, local_files_only=True)
    except (OSError, ValueError, SafetensorError) as error:
        raise InputError(
            "The downloaded network that suggests outlines is damaged. "
            f"Delete the folder {folder.parents[1]}, and try again."
        ) from error
    finally:
        if showed_progress:
            logging.enable_progress_bar()


def _settings_for_small_pictures(folder: Path) -> Any:
    """Give the published settings without the parts for video, and for pictures of `PICTURE_SIDE` pixels."""
    from transformers import Sam2Config

    published = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    vision = published["vision_config"]
    vision["backbone_feature_sizes"] = [[PICTURE_SIDE // stride] * 2 for stride in _FEATURE_STRIDES]
    prompts = published["prompt_encoder_config"]
    prompts["image_size"] = PICTURE_SIDE
    return Sam2Config(
        vision_config=vision,
        prompt_encoder_config=prompts,
        mask_decoder_config=published["mask_decoder_config"],
    )
