"""The commands that the manual shows do what it says."""

import os
import re
import subprocess
from pathlib import Path

from harness import PROGRAM, ProgramTest

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"(?:Save this as `([^`]+)`:\n\n)?^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def in_shell(command):
    environment = {**os.environ, "PATH": f"{Path(PROGRAM).parent}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run(f"{command} 2>&1", shell=True, stdout=subprocess.PIPE, text=True, env=environment).stdout


class Manual(ProgramTest):
    def follow(self, page):
        """Saves the page's files and runs its commands, in order. In what they print, … stands for anything."""
        count = 0
        for name, language, text in BLOCK.findall((ROOT / page).read_text()):
            if name:
                Path(name).write_text(text)
            for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:[^$\n].*\n)*)", text if language == "console" else ""):
                self.assertRegex(in_shell(command), "(?s)^" + ".*".join(map(re.escape, shown.split("…"))) + r"\Z")
                count += 1
        return count

    def test_the_tutorial(self):
        self.assertEqual(self.follow("docs/tutorial.md"), 7)

    def test_from_a_mismatch_to_its_instruction(self):
        self.assertEqual(self.follow("docs/differential-testing.md"), 1)

    def test_the_readmes_kernel(self):
        Path("samples").symlink_to(ROOT / "samples")
        (command,) = re.findall(r"(?m)^    build/bin/(warpemu run (?:.*\\\n)*.*)", (ROOT / "README.md").read_text())
        self.assertEqual(in_shell(command), "y[0:4] = 1 3.5 6 8.5\n")

    def test_links_lead_somewhere(self):
        for page in [ROOT / "README.md", ROOT / "samples/README.md", *ROOT.glob("docs/*.md")]:
            prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text())
            for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
                with self.subTest(page=page.name, file=file, anchor=anchor):
                    target = page.parent / file if file else page
                    self.assertTrue(target.exists())
                    if anchor:
                        headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
                        self.assertIn(anchor, [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings])
