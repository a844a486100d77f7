"""`memfile tokenizer`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from memfile.cli import options
from memfile.errors import MemfileError
from memfile.report.install import VocabularyView
from memfile.report.output import emit
from memfile.tokens import vocabulary


def tokenizer(
    source: Annotated[
        Path | None,
        Option("--from", metavar="FILE", help="Install this copy of o200k_base.tiktoken instead."),
    ] = None,
    timeout: Annotated[
        int, Option(min=1, max=3600, metavar="SECONDS", help="How long the download may take.")
    ] = int(vocabulary.PATIENCE),
    output: options.Format = "text",
) -> None:
    """Download the vocabulary (3.6 MB, once) that makes token counts exact.

    Without it, counts are estimates and are shown as ~412.

    Example: memfile tokenizer --from o200k_base.tiktoken
    """
    was_ready = vocabulary.is_ready()
    if source:
        vocabulary.install(source)
    else:
        try:
            vocabulary.fetch(timeout)
        except MemfileError as error:
            remedy = "counts stay estimates until this works or you pass --from FILE"
            raise MemfileError(f"{str(error).removesuffix('.')}; {remedy}.") from None
    emit(VocabularyView(vocabulary.NAME, changed=not was_ready), output)
