"""`warpemu exec` and `warpemu env`, as far as they need no CUDA program."""

import os
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

from harness import PROGRAM, ProgramTest

LIBRARIES = Path(PROGRAM).resolve().parents[1] / "lib/warpemu"


class Exec(ProgramTest):
    def test_all_after_the_program_is_its_own(self):
        self.prints("exec --threads 1 printf '[%s]\\n' --help '' -- --threads", "[--help]\n[]\n[--]\n[--threads]")
        self.prints("exec -- echo -x", "-x")

    def test_status_and_signals_are_the_programs(self):
        self.warpemu("exec sh -c 'exit 77'", 77)
        self.warpemu("exec sh -c 'kill -PIPE $$'", -signal.SIGPIPE)
        self.assertEqual(self.warpemu("exec cat", input="typed").stdout, "typed")

    def test_children_get_the_libraries_and_the_settings(self):
        line = "exec --device=a100 --max-regs 63 sh -c 'printenv WARPEMU_DEVICE WARPEMU_MAX_REGS LD_LIBRARY_PATH; :'"
        result = self.warpemu(line, env={**os.environ, "LD_LIBRARY_PATH": f"/a:{LIBRARIES}", "WARPEMU_DEVICE": "t4"})
        self.assertEqual(result.stdout.split(), ["a100", "63", f"{LIBRARIES}:/a"])

    def test_mistakes_stop_it_before_the_program_starts(self):
        Path("tool").write_text("#!/no/such/shell\n")
        self.fails("exec", "name a program")
        self.fails("exec --threads many echo", "--threads", "'many'")
        self.fails("exec --thread 2 echo", "did you mean '--threads'")
        self.fails("exec ./absent", "no such program")
        self.fails("exec tool", "did you mean './tool'")
        self.fails("exec ./tool", "Permission denied")
        self.fails("exec ./", "folder")
        self.fails("exec k.ptx", "warpemu run k.ptx")
        self.fails("exec --nvcc --extended-lambda echo", "for building a .cu file")
        self.fails("exec --reports absent/r.txt echo", "absent/r.txt")
        Path("tool").chmod(0o755)
        self.fails("exec ./tool", "interpreter")

    def test_another_version_of_the_runtime_is_named(self):
        Path("a.cpp").write_text("int main() {}")
        subprocess.run("c++ -shared -fPIC a.cpp -o libcudart.so.11.0".split(), check=True)
        subprocess.run("c++ a.cpp -Wl,--no-as-needed -L. -l:libcudart.so.11.0 -o old".split(), check=True)
        self.fails("exec ./old", "needs libcudart.so.11.0", "CUDA 12 and 13")

    def test_each_rank_starts_a_file_of_reports(self):
        Path("r.3.txt").write_text("from the last run")
        self.warpemu("exec --reports r.txt true", env={**os.environ, "PMI_RANK": "3"})
        self.assertEqual({path.name: path.read_text() for path in Path().glob("r.*")}, {"r.3.txt": ""})

    def test_the_libraries_are_found_beside_the_command(self):
        Path("my tools/bin").mkdir(parents=True)
        Path("link").symlink_to(shutil.copy(PROGRAM, "my tools/bin"))
        result = subprocess.run(["./link", "env", "--plain"], capture_output=True, text=True)
        self.assertIn("side by side", result.stderr)
        Path("my tools/lib").symlink_to(LIBRARIES.parent)
        output = subprocess.check_output(["./link", "env", "--plain"], text=True, env={})
        self.assertEqual(output, f"LD_LIBRARY_PATH={Path.cwd()}/my tools/lib/warpemu\n")


class Env(ProgramTest):
    def test_a_shell_reads_back_any_value(self):
        name = 'it\'s "a" $(touch ran) `touch ran` \\\n;.txt'
        script = self.warpemu(f"env --timeout 2.5 --reports {shlex.quote(name)}").stdout
        shown = subprocess.check_output(["sh", "-c", script + "printenv WARPEMU_TIMEOUT WARPEMU_REPORTS"], text=True)
        self.assertEqual(shown, f"2.5\n{Path.cwd() / name}\n")
        self.fails(f"env --plain --reports {shlex.quote(name)}", "line break")

    def test_it_prints_nothing_after_a_mistake(self):
        self.fails("env --device h10", "did you mean 'h100'")
        self.fails("env ./program", "warpemu exec ./program")
