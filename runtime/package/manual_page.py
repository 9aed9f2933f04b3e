"""manual_page.py PROGRAM FILE writes warpemu's manual page from what its commands say for --help."""

import re
import subprocess
import sys
from pathlib import Path

SHARED_HEADING = "Emulator options"
OPTION = re.compile(r"  (?:(-\w) \[ )?(--[\w-]+)(?: \])?( \S+|\[=\S+)? *(.*)")
CLOSING = """.SH EXIT STATUS
0 for success, 1 for a kernel fault, a mismatch, a finding of the sanitizer or Ctrl-C, and 2 for bad input.
\\fBexec\\fR and \\fBrecord\\fR give the status of the program that they run.
.SH SEE ALSO
The manual and the samples are in \\fIshare/doc/warpemu\\fR, beside the \\fIbin\\fR that holds warpemu.
"""


def escape(text: str) -> str:
    return re.sub(r"(?m)^\.", r"\\&.", text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq"))


def verbatim(text: str) -> str:
    return f".PP\n.EX\n{escape(text)}\n.EE\n"


def options_in(paragraph: str) -> dict[str, str]:
    """Each option's entry, by its name. A line that starts no option goes on with the last one."""
    entries: dict[str, str] = {}
    name = ""
    for line in paragraph.splitlines()[1:]:
        if match := OPTION.fullmatch(line):
            short, name, value, line = (escape(part or "") for part in match.groups())
            names = f"{short}, {name}" if short else name
            entries[name] = f".TP\n\\fB{names}\\fR\\fI{value}\\fR\n{line}\n" if value else f".TP\n.B {names}\n{line}\n"
        else:
            entries[name] += f"{escape(line.strip())}\n"
    return {name: entry.replace("\n\n", "\n") for name, entry in entries.items()}


def section(command: str, help_text: str, shared: dict[str, str]) -> str:
    """Adds to `shared` the options that several commands have, which the page explains once."""
    text = f".SS warpemu {command}\n"
    for paragraph in help_text.strip().split("\n\n"):
        heading = paragraph.partition("\n")[0]
        if heading.startswith(SHARED_HEADING):
            options = options_in(paragraph)
            shared |= options
            text += f".PP\nOf the emulator options below, it takes {', '.join(options)}.\n"
        elif heading == "Options:":
            text += "".join(options_in(paragraph).values())
        elif heading.startswith("Usage:") or "\n " in paragraph:
            text += verbatim(paragraph)
        else:
            text += f".PP\n{escape(paragraph)}\n"
    return text


def page(program: str) -> str:
    def ask(*words: str) -> str:
        return subprocess.run([program, *words], check=True, stdout=subprocess.PIPE, text=True).stdout

    table = ask("--help").partition("Commands:\n")[2].partition("\n\n")[0]
    summaries = dict(re.findall(r"(?m)^  (\w+) +(.*)", table))
    shared: dict[str, str] = {}
    sections = [section(command, ask(command, "--help"), shared) for command in summaries]
    return "".join(
        [
            f'.TH WARPEMU 1 "" "{ask("--version").strip()}"\n.nh\n.ad l\n',
            ".SH NAME\nwarpemu \\- run GPU kernels and CUDA programs on the CPU\n",
            ".SH SYNOPSIS\n\\fBwarpemu\\fR \\fICOMMAND\\fR [\\fIOPTIONS\\fR]\n",
            *(f".TP 12\n.B {command}\n{escape(summary)}.\n" for command, summary in summaries.items()),
            ".SH COMMANDS\n",
            *sections,
            ".SH EMULATOR OPTIONS\nEach is also a variable, such as \\fBWARPEMU_MAX_REGS\\fR for \\-\\-max\\-regs.\n",
            *shared.values(),
            CLOSING,
        ]
    )


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(page(sys.argv[1]))
