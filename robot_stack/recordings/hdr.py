"""HDR and wide-gamut video to sRGB, by ITU-R BT.2100 and BT.2408: HDR's reference white becomes sRGB's white.

FFmpeg's own conversion first spends seconds on a look-up table.
"""

import numpy as np
from av.video.reformatter import ColorPrimaries, ColorTrc

from recognition.arrays import Floats, Rgb
from robot_stack.files.srgb import decode_srgb, encode_srgb

FULL_SIGNAL = 65535
HLG_REFERENCE_WHITE = 0.75  # of the full signal
PQ_REFERENCE_WHITE, PQ_PEAK = 203.0, 10_000.0  # cd/m²
KNEE = 0.8  # of reference white; brighter colours are compressed, keeping their hue

_SRGB_FROM = {  # linear light, from each set of primaries
    int(ColorPrimaries.BT2020): [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]],
    int(ColorPrimaries.SMPTE432): [[1.2249, -0.2249, 0.0], [-0.0421, 1.0421, 0.0], [-0.0196, -0.0786, 1.0983]],  # P3
}


def needs_conversion(transfer: int, primaries: int) -> bool:
    """Whether video with these FFmpeg tags would look wrong if its numbers were taken for sRGB."""
    return transfer in (ColorTrc.ARIB_STD_B67, ColorTrc.SMPTE2084) or primaries in _SRGB_FROM


def to_srgb(signal: Floats, transfer: int, primaries: int) -> Rgb:
    """8-bit sRGB from an (h, w, 3) R'G'B' signal of 0 to 1, with FFmpeg's tags for its transfer and primaries."""
    hdr_light = {int(ColorTrc.ARIB_STD_B67): _hlg_light, int(ColorTrc.SMPTE2084): _pq_light}.get(transfer)
    light = (hdr_light or decode_srgb)(signal)
    if primaries == ColorPrimaries.UNSPECIFIED:
        primaries = ColorPrimaries.BT2020  # the only ones that BT.2100 allows
    if primaries in _SRGB_FROM:
        light = light @ np.array(_SRGB_FROM[primaries], np.float32).T
    return encode_srgb(_compress_highlights(light) if hdr_light else light)


def _hlg_light(signal: Floats) -> Floats:
    """Scene light over reference white's: BT.2408's scene-referred mapping, as the colours are a camera's."""
    return _hlg_inverse_oetf(signal) / _hlg_inverse_oetf(np.array(HLG_REFERENCE_WHITE, np.float32))


def _hlg_inverse_oetf(signal: Floats) -> Floats:
    """BT.2100, table 5."""
    a, b, c = 0.17883277, 0.28466892, 0.55991073
    return np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - c) / a) + b) / 12)


def _pq_light(signal: Floats) -> Floats:
    """Display light over reference white's (BT.2100, table 4)."""
    m1, m2, c1, c2, c3 = 0.1593017578125, 78.84375, 0.8359375, 18.8515625, 18.6875
    root = signal ** (1 / m2)
    return PQ_PEAK / PQ_REFERENCE_WHITE * (np.maximum(root - c1, 0) / (c2 - c3 * root)) ** (1 / m1)


def _compress_highlights(light: Floats) -> Floats:
    peak = np.maximum(light.max(axis=-1, keepdims=True), KNEE)
    compressed = KNEE + (1 - KNEE) * np.tanh((peak - KNEE) / (1 - KNEE))
    return light * (compressed / peak)
