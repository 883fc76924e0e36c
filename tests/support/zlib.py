"""A copy of the bundled zlib model that a test can edit."""

import re
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import yaml

from tests.support.exports import copy_golden
from tests.support.repository import FIXTURES
from tmbot.base.tree import FolderTree
from tmbot.model.reading import read_model
from tmbot.sidecar import rules as sidecar_rules

ZLIB = FIXTURES / "zlib"
ABSENT = object()


@dataclass
class Zlib:
    folder: Path

    @classmethod
    def copy_to(cls, folder):
        return cls(copy_golden(folder))

    @property
    def prose(self):
        return self.folder / "threat-model.md"

    @property
    def sidecar(self):
        return self.folder / "threat-model.yaml"

    def model(self):
        return read_model(FolderTree(self.folder), self.prose.name)

    def findings(self):
        return list(sidecar_rules.check(self.model()))

    def replace(self, file, old, new):
        content = file.read_bytes()
        assert old.encode() in content
        file.write_bytes(content.replace(old.encode(), new.encode(), 1))

    def edit_prose(self, old, new):
        """Edit the prose, and bind the sidecar to the result."""
        self.replace(self.prose, old, new)
        digest = sha256(self.prose.read_bytes()).hexdigest().encode()
        self.sidecar.write_bytes(re.sub(rb"(?<=sha256:)\w+", digest, self.sidecar.read_bytes()))

    def set(self, path, value):
        """Set `components.0.scope`, say. An index one past the end appends, and ABSENT deletes."""
        root = node = yaml.load(self.sidecar.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        *parents, last = (int(key) if key.isdigit() else key for key in path.split("."))
        for key in parents:
            node = node[key]
        if value is ABSENT:
            del node[last]
        elif last == len(node):
            node.append(value)
        else:
            node[last] = value
        self.sidecar.write_text(yaml.safe_dump(root, sort_keys=False))

    def line(self, place):
        return (self.folder / place.path).read_bytes().decode().split("\n")[place.line - 1]
