"""Teach one object from its photos, and look for it in other pictures.

python examples/teach_and_find.py NAME PHOTOS PICTURE...
"""

import sys

from robot_stack import Library, read_picture


def main(name: str, photos: str, *pictures: str) -> None:
    library = Library()
    taught = library.teach(name, photos, specific=True)
    print(*taught.notes, sep="\n")
    for picture in pictures:
        found = library.find(read_picture(picture), [name])
        for detection in found:
            print(f"{picture}: {detection.label} at {detection.box}, score {detection.score:.2f}")
        if not found:
            print(f"{picture}: no {name}")


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
