"""Hearing: audio files and the microphone to text, on this machine."""

from pathlib import Path

# "Find a cup", spoken by Piper's en_US-ljspeech voice (LJ Speech data set, Keith Ito; public domain).
EXAMPLE_CLIP = Path(__file__).with_name("find_a_cup.ogg")
