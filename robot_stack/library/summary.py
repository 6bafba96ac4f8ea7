"""An object described for people and for scripts."""

from typing import Any

from recognition.categoriser.routing import CATEGORIES
from recognition.error_rates import MIN_VIEWS_TO_HOLD_OUT
from robot_stack.library.entry import PICTURES
from robot_stack.library.library import ObjectLibrary
from robot_stack.library.names import folder_name

type SummaryFields = dict[str, Any]  # what `objects show --json` prints

NO_SIFT_ESTIMATE = (
    f"unknown: that takes {MIN_VIEWS_TO_HOLD_OUT} photos or more. It is found only from about the sides that they "
    "show, so add sharp, close ones from every side and height at which it will be seen"
)


def summary_fields(library: ObjectLibrary, name: str) -> SummaryFields:
    """What the library holds of one object, as JSON values."""
    entry, source = library.entry(name), library.servo_source(name)
    is_taught = folder_name(entry.name) in library.catalogue.own
    origin = "taught"
    if entry.builtin:
        origin = "built in, with additions" if is_taught else "built in"
    return {
        "name": entry.name,
        "aliases": list(entry.aliases),
        "kind_of": entry.kind_of,
        "specific": entry.specific,
        "origin": origin,
        "category": entry.category,
        "method": entry.method,
        "estimate": entry.estimate,
        "servo": source,
        "photos": len(entry.taught_from("photo")),
        "negatives": len(entry.taught_from("negative")),
        "meshes": len(entry.taught_from("mesh")),
        "pictures": [str(entry.parts[part]) for part in PICTURES if part in entry.parts],
        "folder": str(library.store.folder_of(entry.name)) if is_taught else None,
    }


def summary_facts(fields: SummaryFields) -> dict[str, str]:
    """The same in words, less what does not apply."""
    category = fields["category"]
    facts = {
        "Object": f"{'a specific object' if fields['specific'] else 'a class'}, {fields['origin']}",
        "Aliases": ", ".join(fields["aliases"]),
        "Kind of": fields["kind_of"],
        "Taught from": taught_from(fields),
        "Category": category and f"{category} ({CATEGORIES.get(category)})",
        "Method": fields["method"],
        "Estimate": _estimate_in_words(fields),
        "Servo and grasp": _servo_in_words(fields),
        "Pictures": ", ".join(fields["pictures"]),
    }
    return {label: text for label, text in facts.items() if text}


def summary_text(fields: SummaryFields) -> str:
    """The name, and under it one line for each fact."""
    return "\n".join([fields["name"], *(f"  {label:<16} {text}" for label, text in summary_facts(fields).items())])


def taught_from(fields: SummaryFields) -> str:
    """What it was trained on, such as "3 photos, 1 mesh"."""
    nouns = {"photos": "photo", "negatives": "negative", "meshes": "mesh"}
    counts = [f"{fields[many]} {one if fields[many] == 1 else many}" for many, one in nouns.items() if fields[many]]
    return ", ".join(counts if fields["origin"] == "taught" else ["generated objects", *counts])


def _estimate_in_words(fields: SummaryFields) -> str:
    estimate = fields["estimate"]
    if estimate is None:
        return NO_SIFT_ESTIMATE if fields["method"] == "sift" else ""
    rates = f"misses {estimate['miss_rate']:.0%}, accepts {estimate['false_positive_rate']:.0%} of other things"
    return f"{rates} ({estimate['basis']})"


def _servo_in_words(fields: SummaryFields) -> str:
    if fields["servo"] is None:
        return "those of the category that it is seen to be, or else a generic approach by depth"
    return "its own" if fields["servo"] == fields["name"] else f'borrowed from "{fields["servo"]}"'
