import pytest

from memfile.document import inline
from support import fact


@pytest.mark.parametrize(
    "path",
    [
        "@README",
        "@package.json",
        "@docs/deploy.md",
        "@docs/deploy",
        "@./notes",
        "@../other/plan.txt",
        "@~/.ssh/id_rsa",
        "@/etc/passwd",
        "@.env",
        "@C:\\Users\\notes",
    ],
)
def test_a_bare_path_is_an_import(path):
    text = fact(f"After `make`, see {path}.")
    assert [text[hit.start : hit.end] for hit in inline.imports(text)] == [path]


@pytest.mark.parametrize(
    "text",
    [
        "See `@docs/deploy.md`",
        "See `` ` @docs/deploy.md ``",
        "~~~\n@docs/deploy.md\n~~~",
        "Write to sam@shop.md",
        "Ask @sam.lee or @shop/platform-team",
        "Views use @app.route and @pytest.mark.slow",
        "Install @types/node and @scope/tool@1.2.3",
        "Components come from @/components/ui",
        "Meet @ 10",
    ],
)
def test_other_at_signs_pass(text):
    assert list(inline.imports(text)) == []


def test_a_stray_backtick_does_not_cover_the_next_item():
    assert len(list(inline.imports("- a ` tick\n- see @notes.md and `code`"))) == 1
