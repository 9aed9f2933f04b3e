#!/usr/bin/env python3
"""Writes the C++ file that builds the page, CodeMirror and the samples into the program."""

from __future__ import annotations

import argparse
import json
import re
import textwrap
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

PAGE = Path(__file__).with_name("page")
TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".json": "application/json",
    ".svg": "image/svg+xml",
}
CODEMIRROR = {
    "codemirror.js": [
        "lib/codemirror.js",
        "addon/comment/comment.js",
        "addon/edit/matchbrackets.js",
        "addon/hint/show-hint.js",
        "mode/clike/clike.js",
    ],
    "codemirror.css": ["lib/codemirror.css", "addon/hint/show-hint.css"],
}
# Without one, a module suits whichever device is chosen.
EDITOR_COLUMNS = 64
HEADER = re.compile(r"^\.version .*\n\.target .*\n\.address_size .*\n\n?", re.M)
EXTENTS = ("grid", "block", "cluster")

Toml = dict[str, Any]


def listed(value: Any) -> list[Any]:
    return [leaf for item in value for leaf in listed(item)] if isinstance(value, list) else [value]


def joined(value: Any, separator: str = ", ") -> str:
    return separator.join(map(str, listed(value)))


def shape_of(values: Any) -> list[int]:
    return [len(values), *shape_of(values[0])] if isinstance(values, list) else []


def buffer_of(name: str, spec: str | Toml, folder: Path) -> dict[str, str]:
    """The page reads no files, so the values of one become a list."""
    if isinstance(spec, dict):
        shape = joined(shape_of(spec["values"]), "x")
        return {"name": name, "type": spec["type"], "shape": shape, "fill": joined(spec["values"])}
    kind, _, rest = spec.partition(":")
    shape, _, fill = rest.partition(":") if rest[0].isdigit() else ("", "", rest)
    if fill.endswith(".csv"):
        values = re.split(r"[,\s]+", (folder / fill).read_text().strip())
        shape, fill = shape or str(len(values)), joined(values)
    return {"name": name, "type": kind, "shape": shape, "fill": fill or "zeros"}


def images_of(job: Toml) -> Iterator[dict[str, str]]:
    for kind in ("texture", "surface"):
        for name, image in job.get(f"{kind}s", {}).items():
            coordinates = "normalized" if image.get("normalized-coordinates") else "texels"
            given = {key: image[key] for key in ("buffer", "filter", "address") if key in image}
            yield {"name": name, "kind": kind, "coordinates": coordinates, **given}


def launch_of(launch: Toml) -> dict[str, str]:
    if copy := launch.get("copy"):
        launch = launch | {"kernel": "(copy)", "args": [copy["from"], copy["to"]]}
    return {key: joined(value, "x" if key in EXTENTS else ", ") for key, value in launch.items() if key != "copy"}


def narrowed(text: str) -> str:
    """Wraps the paragraphs of comments anew, for an editor that has half of a laptop's screen."""

    def wrap(match: re.Match[str]) -> str:
        words = " ".join(line.lstrip().removeprefix("// ") for line in match[0].splitlines())
        start = f"{match[1]}// "
        return textwrap.fill(words, EDITOR_COLUMNS, initial_indent=start, subsequent_indent=start) + "\n"

    return re.sub(r"^( *)// \S.*\n(\1// \S.*\n)*", wrap, text, flags=re.M)


def ptx_of(files: list[Path]) -> str:
    """The page has one editor, so libraries go above what uses them."""
    text = "\n".join(HEADER.sub("", file.read_text()) for file in reversed(files))
    return narrowed(re.sub(r"^\.extern \.entry [^;]*;\n\n", "", text, flags=re.M))


def samples_of(folder: Path) -> Iterator[dict[str, Any]]:
    """In the order of their README."""
    named = re.findall(r"\[(\w+)\]\(", (folder / "README.md").read_text())
    found = sorted(file.parent.name for file in folder.glob("*/launch.toml"))
    for name in dict.fromkeys([name for name in named if name in found] + found):
        sample = folder / name
        job = tomllib.loads((sample / "launch.toml").read_text())
        shown = listed(job.get("print", [])) + list(job.get("save", {})) + list(job.get("expect", {}))
        state = {
            "ptx": ptx_of([sample / file for file in listed(job["ptx"])]),
            "device": job.get("options", {}).get("device"),
            "seed": str(job.get("seed", "")),
            "maxRegisters": str(job.get("options", {}).get("max-regs", "")),
            "buffers": [buffer_of(key, spec, sample) for key, spec in job.get("buffers", {}).items()],
            "images": list(images_of(job)),
            "launches": [launch_of(launch) for launch in job["launch"]],
            "panel": "memory" if shown else "output",
            "memory": {"symbol": shown[0].partition("[")[0] if shown else "", "asImage": "save" in job},
        }
        yield {"name": name, "state": state}
        if (source := sample / f"{name}.cu").exists():
            compiled = {"cuda": source.read_text(), "ptx": (sample / f"{name}.nvcc.ptx").read_text()}
            yield {"name": source.name, "state": state | compiled}


def literal(text: str) -> str:
    assert ')bundled"' not in text
    return f'R"bundled({text})bundled"sv'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("codemirror", "samples", "output"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()

    files = {str(file.relative_to(PAGE)): file for file in sorted(PAGE.rglob("*")) if file.suffix in TYPES}
    texts = {name: file.read_text("utf-8") for name, file in files.items()}
    for name, parts in CODEMIRROR.items():
        texts[name] = "\n".join((options.codemirror / part).read_text("utf-8") for part in parts)
    starters = {file.name: file.read_text("utf-8") for file in sorted(PAGE.glob("lessons/*")) if file.suffix != ".js"}
    texts["library.json"] = json.dumps({"samples": list(samples_of(options.samples)), "starters": starters})

    rows = "".join(f'{{"/{name}", "{TYPES[Path(name).suffix]}", {literal(text)}}},\n' for name, text in texts.items())
    options.output.write_text(
        '#include "runtime/playground/server/assets.hpp"\n'
        "using namespace std::literals;\n"
        "std::span<const warpemu::playground::Asset> warpemu::playground::assets() {\n"
        f"static constexpr Asset all[] = {{\n{rows}}};\n"
        "return all;\n}\n",
        "utf-8",
    )


if __name__ == "__main__":
    main()
