"""`memfile hook`. A well-formed call never gets here: `__main__` runs it without typer."""

from typing import Annotated

from typer import Argument, Option

from memfile.errors import MemfileError
from memfile.integrations import hooks


def hook(
    host: Annotated[str, Argument(help=f"One of: {', '.join(hooks.HOSTS)}.")],
    event: Annotated[
        str,
        Argument(help="The event, for a host whose input does not name it."),
    ] = "",
    user: Annotated[
        bool, Option("--user", help="Stay silent outside a project with memory.")
    ] = False,
) -> None:
    """Answer an agent's hook, read as JSON from stdin.

    `memfile install HOST` sets this up.

    Example: memfile hook claude < payload.json
    """
    if host not in hooks.HOSTS:
        raise MemfileError(f"There is no host `{host}`; known: {', '.join(hooks.HOSTS)}.")
    hooks.run(host, event, user)
