"""Email addresses that belong to a person rather than to a role or a machine."""

import re
from collections.abc import Iterator

from memfile.detect import Hit
from memfile.detect.matcher import fold, occurrences, words_before
from memfile.detect.words import word_set

_STAND_INS = word_set(
    "user username you your yourname me my name email mail test tester testuser example sample "
    "demo foo bar baz someone somebody person first firstname last lastname address xxx a b x y"
)
_ROLES = word_set(
    "support help helpdesk info contact hello hi admin administrator root noreply reply no "
    "donotreply security abuse postmaster webmaster hostmaster privacy legal compliance billing "
    "invoices accounts accounting finance payments orders sales marketing press hr jobs careers "
    "team teams dev devs devel developers engineering eng ops devops sre oncall infra platform it "
    "qa alerts alert notifications notify monitoring bot bots ci build builds deploy release "
    "releases git github actions service services svc api app system feedback bugs bug office "
    "maintainers conduct opensource oss community list lists discuss announce users group staff "
    "customer client owner author sender recipient agent copilot cursoragent codex claude news "
    "newsletter reports data backup ubuntu postgres guest staging prod docs enquiries refunds"
)
_MAILBOX_HOSTS = ("gmail.", "yahoo.", "hotmail.", "outlook.", "icloud.", "proton", "gmx.", "aol.")
_MACHINE_HOSTS = (
    *("gserviceaccount.com", "noreply.github.com", "googlegroups.com", "sentry.io", "openssh.com"),
    *("amazonaws.com", ".local", ".internal", ".service", ".git", ".md", ".js", ".json", ".png"),
    *(".jpg", ".svg", ".webp", ".yml", ".yaml", ".txt", ".tgz", ".github.io", ".gitlab.io"),
)
_LONGEST_DOMAIN = 600  # characters, with room to see where it ends
_REMOTE_COMMANDS = word_set("ssh scp sftp rsync mosh")


def find(text: str) -> Iterator[Hit]:
    """The addresses that look like a person's. Whether that person may be named is not judged."""
    if not any(text[at - 1 : at].isalnum() for at in occurrences(text, "@")):
        return
    pattern = r"(?<![\w.+%-])([\w.+%-]{1,64}+)@((?:[\w-]{1,63}+\.){1,8}[A-Za-z]{2,24})(?![\w@-])"
    for match in re.compile(pattern).finditer(text, 0, text.rfind("@") + _LONGEST_DOMAIN):
        if _is_personal(match[1], match[2].lower()) and not _is_login(text, *match.span()):
            yield Hit(*match.span(), "a person's email address")


def _is_personal(local: str, domain: str) -> bool:
    if domain.endswith(_MACHINE_HOSTS) or re.match(r"v?\d+\.[\dx]|lists?\.", domain):
        return False
    words = fold(local.partition("+")[0]).replace("0", " ").split()
    if words and (_STAND_INS.issuperset(words) or words[0] in ("your", "test")):
        return False
    if domain.startswith(_MAILBOX_HOSTS):
        return True
    # A role ends a name, as in "eu-support"; "dev.patel" is a person.
    return _ROLES.isdisjoint(words[-1:] if "." in local else words)


def _is_login(text: str, start: int, end: int) -> bool:
    """Whether this is `user@host` in a URL, a remote path or an ssh command."""
    before = text[max(start - 200, 0) : start].rpartition("\n")[2]
    authority = before.rpartition(" ")[2].partition("://")
    if (authority[1] and "/" not in authority[2]) or re.match(r":[\w/~]", text[end : end + 2]):
        return True
    return not _REMOTE_COMMANDS.isdisjoint(words_before(before, len(before), 40)[-5:])
