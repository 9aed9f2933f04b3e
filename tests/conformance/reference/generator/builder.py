"""Wraps a few lines of PTX in a kernel that loads their operands and stores their results."""

from __future__ import annotations

import itertools
import math
import re
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from suite import Case, Suite
from values import Inputs, Table, rows_of, width

HEADER = ".version 9.0\n.target {}\n.address_size 64\n"
TEMPORARIES = {"p": "pred", "h": "b16", "r": "b32", "rd": "b64", "f": "f32", "fd": "f64", "q": "b128"}

INDEX_1D = "mov.u32 t, %tid.x; mov.u32 i, %ctaid.x; mov.u32 n, %ntid.x; mad.lo.u32 i, i, n, t;"
INDEX_3D = """
    mov.u32 t, %tid.z; mov.u32 n, %ntid.y; mov.u32 m, %tid.y; mad.lo.u32 t, t, n, m;
    mov.u32 n, %ntid.x; mov.u32 m, %tid.x; mad.lo.u32 t, t, n, m;
    mov.u32 i, %ctaid.z; mov.u32 n, %nctaid.y; mov.u32 m, %ctaid.y; mad.lo.u32 i, i, n, m;
    mov.u32 n, %nctaid.x; mov.u32 m, %ctaid.x; mad.lo.u32 i, i, n, m; mad.lo.u32 i, i, {}, t;"""


def forms(*parts: str | Iterable[str]) -> Iterator[str]:
    """Joins one choice from each part with dots. A string lists its choices; '-' stands for none."""
    choices = [part.split() if isinstance(part, str) else part for part in parts]
    for picked in itertools.product(*choices):
        yield ".".join(word for word in picked if word != "-")


def vector(name: str, count: int) -> str:
    return "{" + ", ".join(registers(name, count)) + "}" if count else name


def registers(name: str, count: int) -> list[str]:
    return [f"{name}{k}" for k in range(count)] or [name]


def register_type(kind: str) -> str:
    return kind if re.fullmatch(r"pred|f32|f64|[us]\d+", kind) else f"b{width(kind)}"


def buffer_type(kind: str) -> str:
    lane = kind.partition("x")[0].replace("tf32", "f32")
    return lane if lane in ("f16", "bf16", "f32", "f64") else f"b{min(max(width(lane), 8), 64)}"


def layout(text: str) -> str:
    """One statement to a line, with labels and directives at the margin."""
    lines = (line.strip() for line in re.sub(r"(;|^\s*\w+:(?!:)) +", "\\1\n", text, flags=re.M).splitlines())
    margin = re.compile(r"\w+:$|[{}]$|\.(visible|func|extern|global|const|weak|file|alias)")
    return "".join(f"{line}\n" if margin.match(line) else f"    {line}\n" for line in lines if line)


@dataclass
class Draft:
    case: Case
    target: str
    module: str
    entry: str
    optional: bool


class Builder:
    """Collects cases. A body sees `t` (thread in block), `i` (thread in grid) and its operands by name;
    %r1, %rd1, %p1, %h1, %f1, %fd1 and %q1 are temporaries that need no declaration."""

    def __init__(self, seed: int) -> None:
        self.inputs, self.suite, self.drafts = Inputs(seed), Suite(), []
        self.blob = cache(lambda column: self.suite.put(column.data()))

    def one(self, group: str, opcode: str, kind: str, ins: Table, operands: str = "", note: str = "", **more) -> None:
        """A single instruction with result `d`. Dropped without a word where ptxas rejects the form."""
        name = " ".join(filter(None, (opcode, operands, note and f"[{note}]")))
        body = f"{opcode} {operands or ', '.join(['d', *ins])};"
        self.add(f"{group}/{name}", body, ins, {"d": kind}, optional=True, **more)

    def add(
        self, name: str, body: str, ins: Table, outs: dict[str, str], *, memory: Table | None = None,
        block: int | tuple = 0, grid: int | tuple = 0, module: str = "", tolerance: dict | None = None,
        shared: int = 0, params: dict[str, dict] | None = None, directives: str = "", target: str = "sm_90",
        optional: bool = False,
    ) -> None:  # fmt: skip
        """`ins` are loaded before the body and `outs` ('f32' or 'f32*4') stored after it; a name may be in both.
        A name in `memory` holds the global address of its buffer. `params` maps declarations to arguments."""
        memory, params = memory or {}, params or {}
        block = block or math.gcd(rows_of(ins), 256)
        grid = grid or (rows_of(ins) // block if ins and isinstance(block, int) else 1)
        block, grid = ([size, 1, 1] if isinstance(size, int) else list(size) for size in (block, grid))
        threads = math.prod(block + grid)
        index = INDEX_1D if block[0] * grid[0] == threads else INDEX_3D.format(math.prod(block))
        declare, before, after, buffers = [".reg .b32 t, i, n, m;"], [index], [], []
        for key in ins | outs | memory:
            column = (ins | memory).get(key)
            kind, _, count = outs.get(key, "").partition("*")
            kind, per = (column.kind, column.per) if column else (kind, int(count or 0))
            size, register = width(kind) // 8, register_type(kind)
            stride = size * max(per, 1)
            buffer = {"size": size * len(column.values) if column else stride * threads, "type": buffer_type(kind)}
            assert key in memory or buffer["size"] == stride * threads, name
            buffer |= {"input": self.blob(column)} if column else {}
            buffer |= {"tolerance": tolerance} if tolerance and key == "d" else {}
            buffers.append(buffer)
            at = key if key in memory else f"{key}_at"
            declare.append(f".reg .b64 {at};")
            before.append(f"ld.param.u64 {at}, [{key}_ptr]; cvta.to.global.u64 {at}, {at};")
            if key in memory:
                continue
            declare.append(f".reg .{register} {key}{f'<{per}>' if per else ''};")
            before.append(f"mad.wide.u32 {at}, i, {stride}, {at};")
            for k, each in enumerate(registers(key, per)):
                place = f"[{at}+{k * size}]" if k else f"[{at}]"
                load, store = f"ld.global.{register} {each}, {place};", f"st.global.{register} {place}, {each};"
                if kind == "pred":
                    load = f"ld.global.u32 n, {place}; setp.ne.u32 {each}, n, 0;"
                    store = f"selp.u32 n, 1, 0, {each}; st.global.u32 {place}, n;"
                before += [load] * (key in ins)
                after += [store] * (key in outs)
        for prefix, register in TEMPORARIES.items():
            if used := re.findall(rf"%{prefix}(\d+)\b", body):
                declare.append(f".reg .{register} %{prefix}<{max(map(int, used)) + 1}>;")
        signature = ", ".join([f".param .u64 {key}_ptr" for key in ins | outs | memory] + list(params))
        code = "\n".join(map(layout, ("\n".join(declare + before), body, "\n".join(after + ["ret;"]))))
        entry = f".visible .entry test({signature})\n{directives and directives + chr(10)}{{\n{code}}}\n"
        args = [{"buffer": k} for k in range(len(buffers))] + list(params.values())
        case = {
            "name": name,
            "ptx": "",
            "kernel": "test",
            "grid": grid,
            "block": block,
            "args": args,
            "buffers": buffers,
        }
        self.drafts.append(
            Draft(case | ({"shared": shared} if shared else {}), target, layout(module), entry, optional)
        )

    def finish(self, only: str) -> tuple[Suite, list[str]]:
        """Returns the cases that ptxas accepts, and its complaints about the ones that had to be legal."""
        drafts = [draft for draft in self.drafts if re.search(only, draft.case["name"])]
        batches: dict[tuple, list[Draft]] = {}
        for draft in drafts:
            batches.setdefault((draft.target, draft.module), []).append(draft)
        errors = {name: why for key, batch in batches.items() for name, why in rejected(batch, *key).items()}
        for draft in drafts:
            if draft.case["name"] not in errors:
                text = "\n".join(filter(None, (HEADER.format(draft.target), draft.module, draft.entry)))
                self.suite.cases.append(draft.case | {"ptx": self.suite.put(text)})
        complaints = [
            f"{d.case['name']}: {errors[d.case['name']]}" for d in drafts if d.case["name"] in errors and not d.optional
        ]
        return self.suite, complaints


def rejected(drafts: list[Draft], target: str, module: str) -> dict[str, str]:
    """Has ptxas check many kernels as one module. A last, faulty kernel stops it before code generation."""
    if len(drafts) > 400:
        return rejected(drafts[:400], target, module) | rejected(drafts[400:], target, module)
    lines = (HEADER.format(target) + module).splitlines()
    owners = [drafts[0].case["name"]] * len(lines)
    for number, draft in enumerate(drafts):
        entry = draft.entry.replace(".entry test(", f".entry test{number}(").splitlines()
        lines += entry
        owners += [draft.case["name"]] * len(entry)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "m.ptx").write_text("\n".join(lines) + "\n.entry last() { mov.b32 undeclared, 0; }\n")
        log = subprocess.run(["ptxas", f"-arch={target}", "m.ptx"], cwd=folder, capture_output=True, text=True).stderr
    found = [(int(line), why) for line, why in re.findall(r"line (\d+); (?:error|fatal) *: (.*)", log)]
    errors = {owners[line - 1]: why for line, why in reversed(found) if line <= len(owners)}
    if any(line > len(owners) for line, _ in found):
        return errors
    if not errors:
        raise RuntimeError(f"ptxas failed near {drafts[0].case['name']}: {log}")
    rest = [draft for draft in drafts if draft.case["name"] not in errors]  # a syntax error hid these
    return errors | (rejected(rest, target, module) if rest else {})
