"""A crate such as a user would make, with Cargo's default release profile, in which models are built one at a time."""

import json
import shutil
from pathlib import Path

import tools
from tools import Refusal

MANIFEST = """\
[package]
name = "{name}"
edition = "2024"

[dependencies]
statepack.path = {library}

[workspace]
"""


class Crate:
    def __init__(self, name: str, checkout: Path) -> None:
        """Builds the library of a checkout, so that no model's build time includes it."""
        if not all((checkout / file).is_file() for file in ("checker/Cargo.toml", "Cargo.lock")):
            raise Refusal(f"{checkout} is not a checkout of statepack")
        self.folder = tools.WORK / name
        library = json.dumps(str(checkout.resolve() / "checker"), ensure_ascii=False)
        self.write("Cargo.toml", MANIFEST.format(name=name, library=library))
        self.write("src/lib.rs", "")
        shutil.copy(checkout / "Cargo.lock", self.folder)
        tools.build(cargo_build("--lib"), folder=self.folder)

    def write(self, name: str, text: str) -> None:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")

    def build(self, kind: str, name: str, source: str, limit: float | None = None) -> tuple[str, float]:
        """Builds an `example` or a `test`, even if it is unchanged. Returns the program and the time that it took."""
        self.write(f"{kind}s/{name}.rs", source)
        command = cargo_build(f"--{kind}", name, "--message-format", "json-render-diagnostics")
        output, seconds = tools.step(["timeout", "-v", str(limit), *command] if limit else command, self.folder)
        messages = map(json.loads, output.splitlines())
        return next(message["executable"] for message in messages if message.get("executable")), seconds


def cargo_build(*options: str) -> list[str]:
    return ["cargo", "build", "--release", "--target-dir", str(tools.WORK / "models"), *options]
