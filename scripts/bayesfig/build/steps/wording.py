"""The language of a step that prints words.

It is apart from `Attempt`, so that only these steps import the catalogues. A new translation then redoes their jobs,
and refits nothing.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from bayesfig.build.steps.attempt import Attempt
from bayesfig.text import catalogues
from bayesfig.text.language import ENGLISH, speaking


@contextmanager
def in_its_language(attempt: Attempt) -> Iterator[None]:
    """Put a job's language in force, and have its config's labels in that language."""
    language = catalogues.load(attempt.config.language, attempt.config.phrases)
    with speaking(language):
        if language is not ENGLISH:
            attempt.read_config()
        yield
