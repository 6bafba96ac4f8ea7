"""Writes dinov2_reference.npz: the published network's output, from PyTorch. Needs torch and transformers."""

from pathlib import Path

import numpy as np
import torch
from PIL import Image
from skimage import data
from transformers import AutoImageProcessor, Dinov2Model

REPOSITORY = "facebook/dinov2-small"

rgb = np.ascontiguousarray(
    np.asarray(Image.open(Path(data.__file__).with_name("coffee.png")))[::5, ::5][:70, :112]
)  # CC0
processor = AutoImageProcessor.from_pretrained(REPOSITORY)
network = Dinov2Model.from_pretrained(REPOSITORY, attn_implementation="eager")
with torch.inference_mode():
    output = network(
        **processor(rgb, do_resize=False, do_center_crop=False, return_tensors="pt"), output_attentions=True
    )
np.savez_compressed(
    Path(__file__).with_name("dinov2_reference.npz"),
    rgb=rgb,
    tokens=output.last_hidden_state[0].numpy().astype(np.float16),
    attention=output.attentions[9][0].mean(dim=0).numpy().astype(np.float16),
)
