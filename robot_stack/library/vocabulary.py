"""A library's names as a `Vocabulary`, in which a request for a damaged object fails and never falls to its kind."""

import logging
from collections.abc import Callable

from robot_stack.errors import InputError
from robot_stack.language.vocabulary import Vocabulary
from robot_stack.library.catalogue import Catalogue

log = logging.getLogger(__name__)


class LibraryVocabulary(Vocabulary):
    """Holds the names of unusable objects too: without them, "my mug" would be parsed as any mug.

    Args:
        verify_models: raises if the models of a readable object are damaged.
    """

    def __init__(self, catalogue: Catalogue, verify_models: Callable[[str], None]) -> None:
        kind_of = {name: kinds[1].name for name in catalogue.names if len(kinds := catalogue.kinds(name)) > 1}
        super().__init__([*catalogue.names, *catalogue.unusable_words()], catalogue.aliases(), kind_of)
        self._catalogue, self._verify_models = catalogue, verify_models

    def fitting(self, name: str) -> tuple[str, ...]:
        """`name`, then every usable object that is a kind of it.

        Raises:
            InputError: if `name` itself is damaged, of a newer format, or an alias of two objects.
        """
        self._verify_models(self._catalogue.entry(name).name)
        return tuple(other for other in super().fitting(name) if self._is_usable(other))

    def _is_usable(self, name: str) -> bool:
        try:
            self._verify_models(name)
        except InputError as error:
            log.warning("Left out: %s", error)
            return False
        return True
