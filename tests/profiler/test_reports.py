"""The table, the JSON, the page and the coverage, and the options that ask for them."""

import json
import os
from html.parser import HTMLParser
from pathlib import Path
from shlex import quote

from harness import IDLE, PYTHON
from support import SAMPLES, ProfileTest, counts_by_line, kernel_of

HERE = Path(__file__).resolve().parent
SOURCE = "void helper() {\n  inlined();\n}\n__global__ void k() {\n  helper();\n  if (never)\n    gone();\n}\n"
COMPILED = """.file 1 "k.cu"
.file 2 "/usr/include/header.h"
.func unused() { .loc 1 1 0
    ret; }
.entry k(.param .u64 buffer) { .reg .u32 t; .reg .u64 x; .reg .pred p;
    .loc 1 5 0
    ld.param.u64 x, [buffer]; mov.u32 t, %tid.x;
    .loc 2 900 0, function_name name, inlined_at 1 5 0
    mad.wide.u32 x, t, 128, x;
    st.global.u32 [x], t;
    .loc 1 6 0
    setp.lt.u32 p, t, 100; @p ret;
    .loc 1 7 0
    trap;
}
.section .debug_str { name: .b8 104, 0 }
"""
RUN_COMPILED = "run test.ptx --block 64 --buffer x=u32:2048 --args x"


class Page(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.tags, self.attributes, self.text, self.rows = set(), [], "", []
        self.feed(Path(file).read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes
        if tag == "tr":
            self.rows.append([])
        elif tag == "td":
            self.rows[-1].append("")

    def handle_endtag(self, tag):
        if tag == "tr":
            self.rows.append([])

    def handle_data(self, data):
        self.text += data
        if self.rows and self.rows[-1]:
            self.rows[-1][-1] += data.strip()

    def values(self, name):
        return [value for key, value in self.attributes if key == name]


class Reports(ProfileTest):
    def setUp(self):
        super().setUp()
        Path("k.cu").write_text(SOURCE)
        Path("test.ptx").write_text(COMPILED)

    def test_the_table_leaves_the_output_alone(self):
        plain = self.warpemu(f"run '{SAMPLES}/hello'")
        profiled = self.warpemu(f"run '{SAMPLES}/hello'", env={**os.environ, "WARPEMU_PROFILE": "1"})
        self.assertEqual(profiled.stdout, plain.stdout)
        self.assertEqual(["Kernel hello" in result.stderr for result in (plain, profiled)], [False, True])

    def test_the_table_names_the_three_worst_lines_in_order(self):
        body = "\n".join(f"mad.wide.u32 at, t, {stride}, x; st.global.u32 [at], t;" for stride in (8, 32, 4, 16, 12))
        Path("test.ptx").write_text(kernel_of(body))
        table = self.warpemu("run test.ptx --block 32 --buffer x=u32:256 --args x --profile").stderr
        self.assertRegex(table, r"test.ptx:6: st.global.*\n +32.0 sectors.*\n +try: .*\n.*:8: .*\n.*\n.*:9: ")
        self.assertNotIn("test.ptx:5", table)
        self.assertRegex(table, r"Estimated\n +registers(.*\n)+ +least time +[0-9.]+ ns, bound by ")

    def test_the_table_stays_short_with_many_kernels(self):
        Path("test.ptx").write_text("".join(f".entry k{i}() {{ ret; }}\n" for i in range(30)))
        launches = "".join(f'[[launch]]\nkernel = "k{i}"\n' for i in range(30))
        Path("launch.toml").write_text(f'version = 1\nptx = "test.ptx"\n{launches}')
        table = self.warpemu("run . --profile --profile-html page.html").stderr
        self.assertEqual(table.count("Kernel k"), 4)
        self.assertIn("and 14 more", table)
        self.assertIn("k29", Page("page.html").text)

    def test_code_from_a_header_counts_for_the_users_line(self):
        kernel = self.profile(RUN_COMPILED)["k"]
        lines = counts_by_line(kernel["source_lines"])
        self.assertEqual({line: counts["warp_instructions"] for line, counts in lines.items()}, {5: 8, 6: 4, 7: 0})
        self.assertEqual(lines[5]["global_store_sectors"], 64)
        self.assertEqual([kernel["worst_lines"][0][file]["line"] for file in ("ptx", "source")], [10, 5])
        self.assertRegex(self.warpemu(RUN_COMPILED + " --profile").stderr, r"never reached +k.cu:7\n")

    def test_coverage_has_every_function_of_the_module(self):
        self.warpemu(RUN_COMPILED + " --profile-lcov lines.info")
        source, ptx, rest = Path("lines.info").read_text().split("end_of_record\n")
        expected = "FN:5,k FN:1,unused FNDA:64,k FNDA:0,unused FNF:2 FNH:1 DA:1,0 DA:5,64 DA:6,64 DA:7,0 LF:4 LH:2"
        self.assertEqual(source.splitlines(), ["TN:", f"SF:{Path('k.cu').resolve()}", *expected.split()])
        self.assertIn("DA:4,0\nDA:7,64\nDA:9,64\nDA:10,64\nDA:12,64\nDA:14,0\nLF:6\nLH:4\n", ptx)
        self.assertEqual(rest, "")

    def test_the_page_has_both_listings_and_a_roofline_and_needs_nothing_else(self):
        self.warpemu(RUN_COMPILED + " --profile-html page.html")
        page = Page("page.html")
        self.assertIn(["5", "8", "32.0", "", "2", "32.0", "helper();"], page.rows)
        self.assertIn(["7", "never", "", "", "", "", "gone();"], page.rows)
        self.assertIn(["10", "2", "32.0", "", "2", "32.0", "5", "st.global.u32 [x], t;"], page.rows)
        self.assertLessEqual({"svg", "circle"}, page.tags)
        self.assertFalse(page.tags & {"script", "link", "img"})
        self.assertEqual(set(page.values("href")), {f"#{name}" for name in page.values("id")})

    def test_names_and_lines_from_files_stay_text(self):
        name = "<img src=x onerror='a'>&amp; é😀"
        folder = Path(name + '"\\\x1b\n')
        folder.mkdir()
        (folder / f"{name}.cu").write_bytes(SOURCE.replace("helper();", "</table><script>é").encode("utf-16"))
        (folder / "test.ptx").write_text(COMPILED.replace("k.cu", f"{name}.cu").replace("[x], t;", "[x], t; // <b>"))
        (folder / "launch.toml").write_text(
            'version = 1\nptx = "test.ptx"\n[buffers]\nx = "u32:2048"\n[[launch]]\nblock = 64\nargs = ["x"]'
        )
        line = f"run {quote(str(folder))} --profile --profile-html page.html --profile-lcov lines.info"
        worst = self.profile(line)["k"]["worst_lines"][0]
        self.assertEqual((worst["ptx"]["file"], worst["source"]["file"]), (f"{folder}/test.ptx", f"{name}.cu"))
        page = Page("page.html")
        self.assertFalse(page.tags & {"script", "img", "b"})
        self.assertEqual(set(page.values("title")), {f"{name}.cu"})
        for text in f"{name}.cu:5", "</table><script>é", "// <b>":
            self.assertIn(text, page.text)
        self.assertNotIn("\x1b", self.warpemu(line).stderr)
        for record in Path("lines.info").read_text().splitlines():
            self.assertRegex(record, "^([A-Z]+:|end_of_record)")

    def test_the_page_shows_only_files_that_are_program_text(self):
        Path("notes.txt").write_text("private\n" * 9)
        Path("link.cu").symlink_to("notes.txt")
        os.mkfifo("pipe.cu")
        for name in "notes.txt", "link.cu", "pipe.cu", "absent.cu":
            Path("test.ptx").write_text(COMPILED.replace("k.cu", name))
            self.warpemu(RUN_COMPILED + " --profile-html page.html")
            self.assertIn(f"{name} (its text could not be read)", Page("page.html").text)
            self.assertNotIn("private", Page("page.html").text)

    def test_the_json_keeps_all_that_version_1_had(self):
        def check(old, new):
            if isinstance(old, dict):
                for key, value in old.items():
                    check(value, new[key])
            elif isinstance(old, list) and old:
                check(old[0], new[0])
            else:
                self.assertEqual(isinstance(old, str), isinstance(new, str))

        self.profile(RUN_COMPILED)
        check(json.loads((HERE / "version1.json").read_text()), json.loads(Path("profile.json").read_text()))

    def test_a_fault_leaves_a_profile_of_what_ran(self):
        kernel = self.profile(RUN_COMPILED.replace("2048", "8"), status=1)["k"]
        self.assertEqual([line["line"] for line in kernel["ptx_lines"] if line["counts"]][:3], [7, 9, 10])


class Options(ProfileTest):
    def test_a_file_that_cannot_be_written_is_refused_before_any_work(self):
        for option in "--profile-json", "--profile-html", "--profile-lcov":
            self.fails(f"run '{SAMPLES}/hello' {option} absent/file", "absent/file")
            self.fails(f"exec {option} . echo ran", "Is a directory")
            self.fails(f"run k.ptx {option} k.ptx", option, "k.ptx")
        self.fails(f"{IDLE} --profile-json same --profile-html ./same", "cannot both go to")

    def test_a_refused_job_leaves_an_older_file(self):
        Path("old.json").write_text("old")
        self.fails("run k.ptx --kernel absent --profile --profile-json old.json", "absent")
        self.assertEqual(Path("old.json").read_text(), "old")

    def test_a_full_disk_loses_no_other_file(self):
        line = f"{IDLE} --profile-json /dev/full --profile-html page.html --trace trace.json"
        self.fails(line, "/dev/full", "No space left")
        self.assertIn("idle", Path("page.html").read_text())
        self.assertIn("idle", Path("trace.json").read_text())


class Programs(ProfileTest):
    def run_python(self, code):
        Path("program.py").write_text(
            f"import os, subprocess, sys\nsys.path.append({str(HERE)!r})\nimport patterns\n"
            "def launch(name):\n"
            "    patterns.launch_all('libcuda.so.1', [(name, patterns.Case('plain1', 'pairs'))], {name: 'plain1'})\n"
            + code
        )
        options = "--profile --profile-json profile.json --profile-html page.html"
        table = self.warpemu(f"exec {options} {PYTHON} -B program.py").stderr
        return table, [kernel["name"] for kernel in json.loads(Path("profile.json").read_text())["kernels"]]

    def test_a_program_that_moves_to_another_folder(self):
        table, names = self.run_python("os.chdir('/'); launch('first'); launch('second')")
        self.assertEqual(names, ["first", "second"])
        self.assertIn("Kernel second", table)
        self.assertIn("ld.volatile.shared.u8 a, [s];", Page("page.html").text)

    def test_a_parent_without_kernels_keeps_its_childs_profile(self):
        table, names = self.run_python(
            "if sys.argv[1:]: launch('child')\n"
            "else: patterns.Driver('libcuda.so.1'); subprocess.run([sys.executable, '-B', 'program.py', 'child'])"
        )
        self.assertEqual(names, ["child"])
