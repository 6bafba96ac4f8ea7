"""Download and convert the pretrained models that the tests use, by running each once."""

import numpy as np

from recognition.features.dinov2 import PATCH, patch_features
from robot_stack.speech.models import model_folder, model_names

for name in model_names():
    model_folder(name)
patch_features(np.zeros((PATCH, PATCH, 3), np.uint8), (PATCH, PATCH))
