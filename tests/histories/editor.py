"""Random edits to a memory file and an instruction file. Each returns the key that it changed."""

from histories.oracle import KEY, entries_of

MEMORY_PATHS = ("MEMORY.md", "web/MEMORY.md", "api/MEMORY.md")
INSTRUCTIONS = "CLAUDE.md"


class Editor:
    def __init__(self, repo, random, features):
        self.repo = repo
        self.random = random
        self.features = features
        self.former = {}  # each key's values that were once overwritten or deleted
        self.keys = 0

    def create_files(self):
        memory = ["# MEMORY: shop · budget: 9000 tokens · owner: dana@example.com"]
        for section in ("RULES", "FACTS"):
            memory += self._section(section)
        self.repo.write("MEMORY.md", "\n".join([*memory, "", "## PROPOSED", ""]))
        if "instructions" in self.features:
            lines = ["# Shop", *self._section("Style"), *self._section("Testing"), ""]
            self.repo.write(INSTRUCTIONS, "\n".join(lines))
            self.repo.write(".memfile.toml", "instructions = true\n")

    def choose(self):
        ways = [self.add] * 3 + [self.delete] * 3 + [self.bring_back] * 4 + [self.reword]
        if "subheadings" in self.features:
            ways += [self.move, self.move, self.retitle]
        if "spelling" in self.features:
            ways += [self.respell, self.tidy]
        return self.random.choice(ways)

    def _section(self, title):
        lines = ["", f"## {title}", self._new_line(title), self._new_line(title)]
        if "subheadings" in self.features:
            lines += ["", f"### {self._new_text()}", self._new_line(title)]
        return lines

    def _word(self):
        syllables = (
            self.random.choice("bdfglmnprstvz") + self.random.choice("aiou") for _ in "abc"
        )
        return "".join(syllables)

    def _new_text(self):
        self.keys += 1
        return f"{self._word()} {self._word()} k{self.keys} {self._word()} {self._word()}"

    def _new_line(self, section):
        fields = {
            "RULES": f" · why: {self._word()} · added: 2026-09-01",
            "FACTS": " · source: Dana · confirmed: 2026-12-01 · review by: 2027-02-01",
        }
        return f"- {self._new_text()}{fields.get(section, '')}"

    def files(self):
        paths = (*MEMORY_PATHS, INSTRUCTIONS)
        return {path: self.repo.read(path) for path in paths if (self.repo.path / path).exists()}

    def entries(self):
        return entries_of(self.files())

    def items(self):
        entries = self.entries().items()
        return {key: value for key, (value, *_) in entries if value.line[:2] in ("- ", "* ")}

    def _places(self):
        """Each section and subheading that an entry can stand under."""
        places = []
        for text in self.files().values():
            for line in text.splitlines():
                if line.startswith("## ") and line != "## PROPOSED":
                    places.append((line[3:], ""))
                elif line.startswith("### "):
                    places.append((places[-1][0], KEY.search(line)[0]))
        return places

    def _insert(self, line, section, subheading):
        """Keys stay in order under a heading, so an entry that comes back is where it was."""
        for path, text in self.files().items():
            lines = text.split("\n")
            for at, opening in enumerate(lines, start=1):
                is_opening = (
                    _key_in(opening) == subheading if subheading else opening[3:] == section
                )
                if is_opening:
                    while lines[at][:2] in ("- ", "* ") and _number(lines[at]) < _number(line):
                        at += 1
                    self.repo.write(path, "\n".join([*lines[:at], line, *lines[at:]]))
                    return _key_in(line)
        raise AssertionError(f"there is no heading {section} {subheading}")

    def _replace(self, key, new_line):
        value = self.entries()[key][0]
        if not value.line.startswith("#"):
            self.former.setdefault(key, []).append(value)
        for path, text in self.files().items():
            self.repo.write(path, text.replace(f"{value.line}\n", new_line and f"{new_line}\n"))
        return key

    def _pick(self):
        """Often an entry that was edited before: a second edit is where review goes wrong."""
        items = self.items()
        edited = sorted(items.keys() & self.former.keys())
        key = self.random.choice(edited if edited and self.random.random() < 0.4 else sorted(items))
        return key, items[key]

    def add(self):
        section, subheading = self.random.choice(self._places())
        return self._insert(self._new_line(section), section, subheading)

    def delete(self, key=None):
        if len(self.items()) <= 2:
            return self.add()
        return self._replace(key or self._pick()[0], "")

    def reword(self):
        key, value = self._pick()
        word = value.line.split(" ")[1]
        return self._replace(key, value.line.replace(word, self._word(), 1))

    def respell(self):
        """Letter case and punctuation are part of a claim."""
        key, value = self._pick()
        word = value.line.split(" ")[2]
        respelled = self.random.choice([word.swapcase(), f"{word}!"])
        return self._replace(key, value.line.replace(word, respelled, 1))

    def tidy(self):
        key, value = self._pick()
        if "**" in value.line:
            return self._replace(key, value.line.replace("**", ""))
        return self._replace(key, value.line.replace(key, f"**{key}**"))

    def move(self):
        key, value = self._pick()
        places = [place for place in self._places() if place[0] == value.section]
        self._replace(key, "")
        return self._insert(value.line, *self.random.choice(places))

    def retitle(self):
        key = self.random.choice([subheading for _, subheading in self._places() if subheading])
        line = self.entries()[key][0].line
        return self._replace(key, line.replace(line.split(" ")[1], self._word(), 1))

    def bring_back(self, key=None):
        """Write an entry again exactly as it once was."""
        if not self.former:
            return self.delete()
        key = key or self.random.choice(sorted(self.former))
        value = self.random.choice(self.former[key])
        if key in self.items():
            self._replace(key, "")
        return self._insert(value.line, value.section, value.subheading)


def _key_in(line):
    found = KEY.search(line)
    return found and found[0]


def _number(line):
    return int(_key_in(line)[1:])
