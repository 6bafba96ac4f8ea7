"""facebook/detr-resnet-50 (Carion et al., 2020), a detector trained on COCO's labelled cups, bottles and bowls."""

import re
from importlib.util import find_spec

import cv2
import numpy as np

REPOSITORY = "facebook/detr-resnet-50"
# The checkpoint names its ResNet's weights as timm does. These rename them for transformers' own ResNet, which is the
# same network and needs neither timm nor torchvision.
RENAMINGS = (
    (r"model\.backbone\.conv_encoder\.model\.", "model.backbone.model."),
    (r"\.model\.conv1\.", ".model.embedder.embedder.convolution."),
    (r"\.model\.bn1\.", ".model.embedder.embedder.normalization."),
    (r"\.layer(\d)\.", lambda match: f".encoder.stages.{int(match[1]) - 1}.layers."),
    (r"\.conv(\d)\.", lambda match: f".layer.{int(match[1]) - 1}.convolution."),
    (r"\.bn(\d)\.", lambda match: f".layer.{int(match[1]) - 1}.normalization."),
    (r"\.downsample\.0\.", ".shortcut.convolution."),
    (r"\.downsample\.1\.", ".shortcut.normalization."),
)


def available() -> bool:
    """Whether the extra `peers` is installed."""
    return all(find_spec(name) for name in ("torch", "transformers"))


class Detr:
    """Runs on as many threads as our own search."""

    def __init__(self) -> None:
        import torch
        from huggingface_hub import hf_hub_download
        from safetensors.torch import load_file
        from transformers import AutoImageProcessor, DetrConfig, DetrForObjectDetection, ResNetConfig

        torch.set_num_threads(cv2.getNumThreads())
        config = DetrConfig.from_pretrained(REPOSITORY)
        config.backbone_config = ResNetConfig(out_features=["stage4"])
        weights = {
            _renamed(key): value
            for key, value in load_file(hf_hub_download(REPOSITORY, "model.safetensors")).items()
            if not key.endswith("tracked")
        }
        self._model, report = DetrForObjectDetection.from_pretrained(
            None, config=config, state_dict=weights, output_loading_info=True
        )
        if report["missing_keys"]:
            raise RuntimeError(f"The checkpoint did not fill {sorted(report['missing_keys'])[:3]}.")
        self._processor = AutoImageProcessor.from_pretrained(REPOSITORY)

    def detect(self, rgb: np.ndarray, enlarge: bool = False) -> list[tuple[str, float, np.ndarray]]:
        """Label, score and box (x, y, width, height) of each query, best first.

        With `enlarge` the picture is first scaled to 800 px on its shorter side, as published; that is slower.
        """
        import torch

        with torch.inference_mode():
            outputs = self._model(**self._processor(images=rgb, do_resize=enlarge, return_tensors="pt"))
        found = self._processor.post_process_object_detection(outputs, 0.0, [rgb.shape[:2]])[0]
        labels, scores, boxes = (found[key].numpy() for key in ("labels", "scores", "boxes"))
        boxes[:, 2:] -= boxes[:, :2]
        names = self._model.config.id2label
        return [(names[int(labels[i])], float(scores[i]), boxes[i]) for i in np.argsort(-scores)]


def _renamed(key: str) -> str:
    for pattern, replacement in RENAMINGS if "backbone" in key else ():
        key = re.sub(pattern, replacement, key)
    return key
