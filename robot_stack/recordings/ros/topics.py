"""Which of a bag's topics hold one camera's colour, its depth, and their `camera_info`, by ROS's conventions."""

import logging
import re
from collections.abc import Callable, Collection, Iterable
from pathlib import PurePosixPath
from typing import Any

from robot_stack.errors import InputError
from robot_stack.recordings.ros import images
from robot_stack.recordings.ros.bag import CAMERA_INFO, COMPRESSED_IMAGE, IMAGE, BagMessage, BagReader

log = logging.getLogger(__name__)

MIN_SHARE_OF_FRAMES = 0.9  # a transport with fewer messages than this of the fullest one was throttled, or dropped them

_TRANSPORT = re.compile(r"/(compressed|compressedDepth|zstd|theora|ffmpeg)$")
_IMAGE_PROC_OUTPUT = re.compile(r"/image(_raw|_rect|_color|_mono)*$")
_RECTIFIED = re.compile(r"[/_](rect|rectified|undistorted)([/_]|$)")
_ALIGNED = re.compile(r"(?<!un)(aligned|regist)(?!.*to_(infra|ir|depth))|to_(rgb|colou?r)")
_COLOUR = re.compile(r"colou?r|rgb")
_NOT_DISTANCE = {"ir", "infra", "infrared", "confidence", "disparity", "amplitude", "intensity"}
_SENSOR_WORDS = {"depth", "left", "right", "fisheye"} | _NOT_DISTANCE


def is_rectified(topic: str) -> bool:
    """Whether its name says that the driver has undistorted its images."""
    return bool(_RECTIFIED.search(topic))


def is_named_frame(frame_id: str) -> bool:
    """Whether a `frame_id` tells one optical frame from another. The RealSense SDK writes "0" or "1" for all."""
    return bool(frame_id) and not frame_id.isdecimal()


class CameraTopics:
    """The image and `camera_info` topics of a bag, each known by its first message."""

    def __init__(self, bag: BagReader) -> None:
        self._bag = bag
        self.images = bag.first_of_each([IMAGE, COMPRESSED_IMAGE])
        self.infos = bag.first_of_each([CAMERA_INFO])
        depths = [topic for topic, message in self.images.items() if images.is_depth(message.fields, topic)]
        self._depths = [topic for topic in depths if not _words(topic) & _NOT_DISTANCE]
        colours = [topic for topic in self.images if topic not in depths]
        colours = _prefer(colours, lambda topic: "depth" not in _base(topic).lower())
        self._colours = _prefer(colours, lambda topic: not _words(topic) & _NOT_DISTANCE)

    def colour(self, named: str | None) -> str:
        """The colour topic: the one that is named, or the bag's only colour camera."""
        if named is not None:
            return self._best_transport(self._named(named), images.decode_colour)
        if not self._colours:
            listed = ", ".join(sorted(self._bag.types)) or "none"
            raise InputError(f"The bag holds no colour images. Its topics: {listed}.")
        topics = _prefer(self._colours, lambda topic: bool(_COLOUR.search(topic.lower())))
        topics = _prefer(topics, lambda topic: images.encoding_of(self.images[topic].fields) not in ("mono8", "8uc1"))
        return self._best_transport(_one_camera(topics, "--color-topic"), images.decode_colour)

    def depth(self, named: str | None, colour: str) -> str | None:
        """The depth topic that goes with `colour`, an aligned one if there is a choice."""
        if named is not None:
            return self._best_transport(self._named(named), images.decode_depth)
        topics = [topic for topic in self._depths if colour in _closest([colour, *self._colours], topic)]
        try:
            topics = self._readable(topics, images.decode_depth)
        except InputError as error:
            log.warning("Depth is left out: %s", error)
            return None
        if not topics:
            if self._depths:
                log.warning("Depth on %s is another camera's, and is left out.", ", ".join(self._depths))
            return None
        topics = _closest(_prefer(topics, lambda topic: self.shares_lens(topic, colour)), colour)
        topics = _prefer(topics, lambda topic: bool(_ALIGNED.search(topic)))
        return self._best_transport(_one_camera(topics, "--depth-topic"), images.decode_depth)

    def shares_lens(self, depth: str, colour: str) -> bool:
        """Whether the depth is given in the colour camera's frame, by its `frame_id` or its name."""
        frame_id = self.images[depth].frame_id
        if frame_id == self.images[colour].frame_id and is_named_frame(frame_id):
            return True
        is_related = _shared_levels(depth, colour) > 0 or frame_id == self.images[colour].frame_id
        return is_related and bool(_ALIGNED.search(depth))

    def info(self, image: str) -> str | None:
        """The image's `camera_info` topic: its sibling, or else one that can be no other camera's."""
        frame_id = self.images[image].frame_id
        for topic in _info_siblings(image):
            if topic in self.infos:
                owners = [self.images[other].frame_id for other in self._images_beside(topic)]
                if self.infos[topic].frame_id == frame_id or self.infos[topic].frame_id not in owners:
                    return topic
        topics = _closest([topic for topic in self.infos if self._may_describe(topic, image)], image)
        topics = _prefer(topics, lambda topic: topic.endswith("/camera_info"))
        return topics[0] if len(topics) == 1 else None

    def _may_describe(self, info: str, image: str) -> bool:
        frames = self.infos[info].frame_id, self.images[image].frame_id
        if all(frames) and frames[0] != frames[1]:
            return False
        if image in self._depths:
            return "depth" in _words(info) and not self._images_beside(info)
        if _ALIGNED.search(info):
            return frames[0] == frames[1]
        return not self._images_beside(info) and _words(info) & _SENSOR_WORDS <= _words(image)

    def _images_beside(self, info: str) -> list[str]:
        return [image for image in self.images if info in _info_siblings(image)]

    def _named(self, name: str) -> list[str]:
        """The topic of that name, or its transports."""
        wanted = name.strip("/")
        exact = [topic for topic in self.images if topic.strip("/") == wanted]
        if topics := exact or [topic for topic in self.images if _base(topic).strip("/") == wanted]:
            return topics
        raise InputError(f'The bag has no images on "{name}". It has: {", ".join(self.images) or "none"}.')

    def _readable(self, topics: list[str], decode: Callable[[Any, str], object]) -> list[str]:
        """Those whose first image decodes. `rosbag record -a` also takes each transport that cannot carry it."""
        readable, errors = [], []
        for topic in topics:
            try:
                decode(self.images[topic].fields, topic)
                readable.append(topic)
            except InputError as error:
                errors.append(error)
        if errors and not readable:
            raise errors[0]
        return readable

    def _best_transport(self, topics: list[str], decode: Callable[[Any, str], object]) -> str:
        """Of one camera's topics, the one that has all the frames, and else loses least."""
        topics = self._readable(topics, decode)
        most = max(self._bag.counts[topic] for topic in topics)
        topics = [topic for topic in topics if self._bag.counts[topic] >= MIN_SHARE_OF_FRAMES * most]
        return min(topics, key=lambda topic: (_is_lossy(self.images[topic]), len(topic)))


def _is_lossy(image: BagMessage) -> bool:
    return images.is_compressed(image.fields) and bool(re.search("jpe?g|32fc1", image.fields.format.lower()))


def _prefer(topics: list[str], is_better: Callable[[str], bool]) -> list[str]:
    return list(filter(is_better, topics)) or topics


def _base(topic: str) -> str:
    """The topic without image_transport's suffix."""
    return _TRANSPORT.sub("", topic)


def _words(topic: str) -> set[str]:
    return set(re.findall("[a-z]+", _base(topic).lower()))


def _one_camera(topics: list[str], option: str) -> list[str]:
    """`topics`, if they are all forms of one camera's image."""
    if len({_IMAGE_PROC_OUTPUT.sub("", _base(topic)) for topic in topics}) > 1:
        raise InputError(f"The bag has several cameras. Choose with {option}: {', '.join(topics)}.")
    return topics


def _info_siblings(image: str) -> Collection[str]:
    """Where image_transport puts an image's calibration, and where the RealSense SDK does."""
    namespace = PurePosixPath(_base(image)).parent
    return str(namespace / "camera_info"), str(namespace.parent / "info/camera_info")


def _shared_levels(topic: str, other: str) -> int:
    namespaces = [set(PurePosixPath("/", name).parents) for name in (topic, other)]
    return len(namespaces[0] & namespaces[1]) - 1


def _closest(topics: Iterable[str], to: str) -> list[str]:
    """The topics that share the longest namespace with `to`."""
    levels = {topic: _shared_levels(topic, to) for topic in topics}
    return [topic for topic in levels if levels[topic] == max(levels.values())]
