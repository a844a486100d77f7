"""What counts as a change of evidence, given two versions of a file."""

import json

import pytest

from memfile.document.sources import place_of
from memfile.sources import State
from memfile.sources.compare import Version

EDITED = (State.TOUCHED, State.CHANGED)


def compare(source, old, new, claim="It works this way"):
    place = place_of(source)
    old, new = (text.encode() if isinstance(text, str) else text for text in (old, new))
    verdict, now = Version(claim, place, place.path, new).since(old)
    return verdict, now.place


@pytest.mark.parametrize(
    ("source", "old", "new", "now"),
    [
        ("a.py:1", "X = 90\n", "X   =  90  # days\n", "a.py:1"),
        ("a.py:1", "X = 'a'\n", '"""Doc."""\nX = "a"\n', "a.py:2"),
        ("a.py:1", "f(a, b)\ng()\n", "f(\n    a,\n    b,\n)\ng()\n", "a.py:1-4"),
        ("a.py:3", "f(\n    a,\n    b=2,\n)\n", "f(a, b=2)\n", "a.py:1"),
        ("a.py:1", "X = a + b\n", "X = (\n    a\n    + b\n)\n", None),
        ("a.py:1", "X = 1\nY = 2\nZ = 3\nW = 4\n", "Y = 2\nZ = 3\nW = 4\nX = 1\n", "a.py:4"),
        ("a.py:2", "X = 1\nY = 2\nZ = 3\n", "X = 7\nY = 2\nZ = 8\n", "a.py:2"),
        ("a.py:1-2", "# why\nX = 1\n", "Y = 0\n# how\nX = 1\n", "a.py:2-3"),
        ("a.py:1", "# Keep 90 days\nX = 1\n", "\n# Keep 90\n# days\nX = 2\n", "a.py:2-3"),
        (
            "a.py#f",
            'def f():\n    """Old."""\n    g()\n',
            'def f():\n    """New."""\n    g()\n',
            None,
        ),
        ("a.py:1", "f(a=(1, 2), b=0xff)\n", "f(\n    a=(1, 2),\n    b=0xFF,\n)\n", "a.py:1-4"),
        ("a.js:1", "const a = 'x'\n", '/* one\ntwo */\nconst a = "x"; // y\n', "a.js:3"),
        ("a.json:2", '{\n "a": 1\n}\n', '{\n "a": 1,\n "b": 2\n}\n', "a.json:2"),
        ("a.json#a.b", '{"a":{"b":1,"c":2}}', '{\n "a": {\n  "b": 1,\n  "c": 3\n }\n}', None),
        ("a.yml:1", "image: 'pg:16'\n", "image: pg:16 # pinned\n", "a.yml:1"),
        ("a.md:1", "One two *three*\nfour five\n", "One two\n_three_ four five\n", "a.md:1-2"),
        ("a.sql:1", "LIMIT 5\n", "LIMIT 5 -- few\n", "a.sql:1"),
        ("a.rs:1", "fn f(a: &'a str) {} // x\n", "fn f(a: &'a str) {} // y\n", "a.rs:1"),
        ("a.py:1", "X = 1\n", "X = 1\ndef (\n", "a.py:1"),
        ("a.py:2", "def f(a):\n  g()\n", "def f(a, b):\n    g()\n", "a.py:2"),
        ("a.js#f", "function f(){return 1}", "function f() {\n  return 1;\n}\n", None),
        ("a.py", "X = 1\nY = 2\n", "# both\nX = 1\n\nY = 2\n", "a.py"),
        ("a.py:2", "A = 1\r\nX = 'é'\r\n".encode("utf-16"), "X = 'é'\n", "a.py:1"),
    ],
)
def test_no_drift(source, old, new, now):
    verdict, place = compare(source, old, new)
    assert verdict.state is State.UNCHANGED
    assert now in (str(place), None)


@pytest.mark.parametrize(
    ("source", "old", "new"),
    [
        ("a.py:1", "X = 90\n", "X = 90 * 2\n"),
        ("a.py:1", "X = 90\n", "X = (\n    90\n    * 2\n)\n"),
        ("a.py:1", "X = 90\n", "X = '90'\n"),
        ("a.py:1", "X = (a + b) * c\n", "X = a + b * c\n"),
        ("a.py:1", "X = (a or b) and c\n", "X = a or b and c\n"),
        ("a.py:1", "X = 'a #b'\n", "X = 'a #c'\n"),
        ("a.py:1", "X = a // 2\n", "X = a // 3\n"),
        ("a.py:1", "X = ','\n", "X = ';'\n"),
        ("a.py:2", 'X = """\n# one\n"""\n', 'X = """\n# two\n"""\n'),
        ("a.py:1", "# Keep 90 days\nX = 1\n", "# Keep 30 days\nX = 1\n"),
        ("a.py:1-2", "a()\nb()\n", "a()\nc()\nb()\n"),
        ("a.py:1", "X = 1\nY = 2\nZ = 3\n", "Y = 2\nZ = 3\nX = 5\n"),
        ("a.js:1", "u = 'http://a/b'\n", "u = 'http://a/c'\n"),
        ("a.js:1", "u = `x //a`\n", "u = `x //b`\n"),
        ("a.js:2", "g = 'a/*'\nn = 1\n", "g = 'a/*'\nn = 2\n"),
        ("a.js:2", "r = /[/*]/\nn = 1\n", "r = /[/*]/\nn = 2\n"),
        ("a.yml:1", "url: http://a/#b\n", "url: http://a/#c\n"),
        ("a.css:1", "a { color: #fff }\n", "a { color: #000 }\n"),
        ("a.c:1", "#define N 1\n", "#define N 2\n"),
        ("a.md:1", "# Use Redis\n", "# Use Valkey\n"),
        ("a.toml:2", "[a]\nt = 3\n[b]\nt = 6\n", "[a]\nt = 6\n[b]\nt = 3\n"),
        ("a.yml:2", "a:\n  t: 3\nb:\n  t: 3\n", "a:\n  t: 6\nb:\n  t: 3\n"),
        ("a.py", "X = 1\n", "X = 1\nY = 2\n"),
        ("a.py:3", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n"),
        ("a.py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n"),
        ("a.py:3", "if a:\n    b()\n    c()\n", "if a:\n    b()\nelse:\n    c()\n"),
        ("a.py:2", "if a:\n    b()\n", "if not a:\n    b()\n"),
        ("a.py", "a()\nb()\n", "b()\na()\n"),
        ("a.js:3", "if (a) {\nb()\nc()\n}\n", "if (a) {\nb()\n}\nc()\n"),
        ("a.go:3", "func f() {\nif a {\nb()\n}\n}\n", "func f() {\nif a {\n}\nb()\n}\n"),
        ("a.rs:3", "fn f() {\nif a {\nb();\n}\n}\n", "fn f() {\nif a {\n}\nb();\n}\n"),
        (
            "A.java:2",
            "class A { A() { if (a) {\nb();\n} } }",
            "class A { A() { if (a) {}\nb();\n} }",
        ),
        ("A.cs:2", "if (a) {\nB();\n}\n", "if (a) {\n}\nB();\n"),
        ("a.rb:2", "if a\nb\nend\n", "if a\nend\nb\n"),
        ("a.sh:3", "if a; then\nb\nc\nfi\n", "if a; then\nb\nfi\nc\n"),
        ("ship:3", "#!/bin/sh\nif a; then\nb\nc\nfi\n", "#!/bin/sh\nif a; then\nc\nfi\nb\n"),
        ("a.sh:1", "rm -r /a/b\n", "rm -r /a /b\n"),
        ("a.yml:3", "a:\n  b: 1\n  c: 2\n", "a:\n  b: 1\nc: 2\n"),
        ("a.yml#a", "a:\n  b:\n    x: 1\n    c: 2\n", "a:\n  b:\n    x: 1\n  c: 2\n"),
        ("a.yml:3", "- a: 1\n- b: 2\n  c: 3\n", "- a: 1\n  c: 3\n- b: 2\n"),
        ("a.yml:3", "run: |\n  if a:\n    b\n", "run: |\n  if a:\n  b\n"),
        ("a.nim:3", "if a:\n  b()\n  c()\n", "if a:\n  b()\nc()\n"),
        ("a.md:2", "# Do\nPush\n# Avoid\n", "# Do\n# Avoid\nPush\n"),
        ("a.py:1", "X = 1\n", "X = 2\ndef (\n"),
        ("a.png", b"\0\1", b"\0\2"),
    ],
)
def test_an_edit_is_never_unchanged(source, old, new):
    assert compare(source, old, new)[0].state in EDITED


@pytest.mark.parametrize(
    ("source", "new"),
    [("a.py:2", "A = 1\nC = 3\n"), ("a.py:2", "A = 1\n# B = 2\nC = 3\n"), ("a.py#B", "f(B)\n")],
)
def test_deleted_evidence(source, new):
    verdict, _ = compare(source, "A = 1\nB = 2\nC = 3\n", new)
    assert (verdict.state, verdict.diff) == (State.MISSING, ("- B = 2",))


# Each has the value 11 inside the symbol, and 77 outside it.
@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("a.py#f", "@cache(11)\ndef f():\n    pass\nf(77)\n"),
        ("a.py::B::f", "class A:\n    def f(s): 77\nclass B:\n    def f(s): 11\n"),
        (
            "a.py#A.n",
            "class A:\n    def __init__(self):\n        self.n = 11\n        self.m = 77\n",
        ),
        ("a.py#DB.port", "DB = {\n 'port': 11,\n 'pool': 77,\n}\n"),
        ("a.py#f", "def f():\n    print 11\nprint 77\n"),
        ("a.ts#f", "f(77)\nexport async function f(\n  a,\n) {\n  return 11\n}\n"),
        ("a.ts#A.f", "class A {\n  f(): number {\n    return 11\n  }\n  g() { f(77) }\n}\n"),
        ("a.go#S.Run", "func (t T) Run() { 77 }\nfunc (s *S) Run() {\n\treturn 11\n}\n"),
        ("a.go#Max", "const (\n\tMax = 11\n\tMin = 77\n)\n"),
        ("a.rs#S::new", "struct S { a: [u8; 77] }\nimpl S {\n    fn new() { 11 }\n}\n"),
        ("A.java#MAX", "class A {\n  private static final int MAX = 11;\n  int b = 77;\n}\n"),
        ("a.c#f", "int g() { return f(77); }\nstatic int *f(int a)\n{\n  return 11;\n}\n"),
        ("a.c#MAX", "#define MAX 11\n#define MIN 77\n"),
        ("a.rs#S", "#[repr(align(11))]\nstruct S;\n#[repr(align(77))]\nstruct T;\n"),
        ("a.rs#MAX", "const MAX: u8 = 11;\nconst MIN: u8 = 77;\n"),
        ("a.tsx#App", "export const App = () => <p>11</p>;\nconst b = 77;\n"),
        ("a.ts#Opts.n", "interface Opts {\n  n: 11;\n  m: 77;\n}\n"),
        ("a.js#db.port", "module.exports = { db: { port: 11, pool: 77 } }\n"),
        ("a.ts#A.f", "class A<\n  T\n> {\n  f() { sql<T>`11` }\n  g() { sql<T>`77` }\n}\n"),
        ("a.go#T.Size", "type T struct {\n\tSize [11]int\n\tB [77]int\n}\n"),
        ("A.cs#A.Max", "namespace N { class A { int Max => 11; int B() { return 77; } } }"),
        ("A.cs#Max", "class A {\n  const int Max = 11;\n  const int Min = 77;\n}\n"),
        ("a.rb#A::MAX", "module A\n  MAX = 11\n  MIN = 77\nend\n"),
        ("a.rb#A#f", "class A\n  def self.f = 11\n  def g = 77\nend\n"),
        ("a.sh#PORT", "export PORT=11\necho 77 $PORT\n"),
        ("a.ini#db.port", "[db]\nport = 11\n[web]\nport = 77\n"),
        ("a.kt#f", "fun f() {\n  g(11)\n}\nfun g() = 77\n"),
        ("a.rb#f", "def f\n  11\nend\ndef g\n  77\nend\n"),
        ("a.sh#f", "f() {\n  sleep 11\n}\nf 77\n"),
        ("a.md#build--test", "## Build & test\n```\n# x\n```\n### Sub\n11\n## Next\n77\n"),
        ("a.rst#Set up", "Set up\n======\n11\n\nNext\n====\n77\n"),
        (
            "a.toml#tool.ruff.line-length",
            "[tool.x]\nline-length = 77\n[tool.ruff]\nline-length = 11\n",
        ),
        ("a.toml#project", "[project]\na = [\n  11,\n]\n[other]\nb = 77\n"),
        ("a.yml#db.ports", "web:\n  ports:\n  - 77\ndb:\n  ports:\n  - 11\n  x: 77\n"),
        ("a.json#scripts.test", '{"test": 77, "scripts": {"test": "x 11", "b": 77}}'),
        (".env#PORT", "export PORT=11\nPORT_B=77\n"),
        ("Makefile#test", ".PHONY: test\ntest: a\n\tsleep 11\nlint:\n\tsleep 77\n"),
        ("Dockerfile#PORT", "ENV PORT 11\nEXPOSE 77\n"),
        ("nginx.conf#worker_connections", "worker_connections 11;\nworker_processes 77;\n"),
    ],
)
def test_a_symbol_covers_its_definition_and_no_more(source, text):
    assert compare(source, text, text.replace("11", "12"))[0].state in EDITED
    assert compare(source, text, "\n" + text.replace("77", "78"))[0].state is State.UNCHANGED


def test_a_function_that_is_only_called_is_gone():
    verdict, _ = compare("a.js#f", "function f() {}\nf()\n", "f()\n")
    assert verdict.message == "a.js no longer defines `f`."


@pytest.mark.parametrize(
    ("claim", "edit", "lost"),
    [
        ("A request is retried 3 times", ("RETRIES = 3", "RETRIES = 5"), ("3",)),
        ("A request is retried 3 times", ("WORKERS = 3", "WORKERS = 5"), None),
        ("Uploads stop at 1,200 KB", ("1_200", "900"), ("1,200",)),
        ("Uploads stop at 1,200 KB", ("eu-west", "us-east"), None),
        ('The region is "eu-west"', ("eu-west", "us-east"), ("eu-west",)),
        ("WORKERS sets the pool's size", ("WORKERS = 3", "POOL = 3"), ("WORKERS",)),
        ("WORKERS sets the pool's size", ("1_200", "900"), None),
        ("The vendor allows 40 calls", ("40", "20"), ("40",)),
        ("Settings are plain constants", ("1_200", "900"), None),
    ],
)
def test_a_bare_path_rests_on_the_lines_with_the_facts_values(claim, edit, lost):
    old = "# At most 40 calls\nMAX_RETRIES = 3\nWORKERS = 3\nLIMIT = 1_200\nREGION = 'eu-west'\n"
    verdict, _ = compare("a.py", old, old.replace(*edit), claim)
    assert (verdict.lost if verdict.state is State.CHANGED else None) == lost


@pytest.mark.parametrize("claim", ["`read` buffers 4 pages", "`read` buffers 16 KB"])
def test_a_bare_path_rests_on_a_value_that_is_written_as_a_product(claim):
    old = "BUFFER = 4 * 4096\ndef read(): pass\n"
    assert compare("a.py", old, old.replace("4 *", "8 *"), claim)[0].state is State.CHANGED


def test_a_minified_file_shows_the_difference():
    old = json.dumps({f"key{n}": n % 7 for n in range(20_000)} | {"days": 90})
    verdict, _ = compare("a.json:1", old, old.replace(": 90", ": 30"))
    assert [line[-11:] for line in verdict.diff] == ['"days": 90}', '"days": 30}']


def test_a_secret_in_the_evidence_is_masked():
    old, new = (f"TOKEN = '{'gh' + 'p_' + seed * 9}'\n" for seed in ("aB3x", "cD4y"))
    verdict, _ = compare("a.py:1", old, new)
    assert verdict.diff
    assert "aB3xaB3x" not in str(verdict)


def test_a_number_in_a_name_is_not_the_value():
    assert compare("a.py:1", "TIER_2 = 2\n", "TIER_2 = 5\n", "It has 2 seats")[0].lost == ("2",)
