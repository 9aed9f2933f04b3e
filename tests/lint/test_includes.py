"""The layer check, on a small tree of its own."""

import contextlib
import tempfile
import unittest
from pathlib import Path

import includes

TREE = {
    "isa/types.hpp": "#include <vector>\n",
    "frontend/parser.hpp": '#include "isa/types.hpp"\n',
    "runtime/include/warpemu/device.hpp": "",
}


class Layers(unittest.TestCase):
    def setUp(self):
        self.enterContext(contextlib.chdir(self.enterContext(tempfile.TemporaryDirectory())))
        for name, text in TREE.items():
            self.write(name, text)

    def write(self, name, text):
        file = Path(name)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return file

    def test_each_layer_includes_only_what_it_may(self):
        for name, header, allowed in [
            ("emulator/a.cpp", '"isa/types.hpp"', True),
            ("emulator/a.cpp", '"frontend/parser.hpp"', False),
            ("emulator/a.cpp", '"isa/../frontend/parser.hpp"', False),
            ("frontend/a.cpp", "<warpemu/device.hpp>", False),
            ("frontend/a.cpp", '"parser.hpp"', False),
            ("runtime/include/warpemu/a.hpp", '"isa/types.hpp"', False),
            ("runtime/cuda/a.cpp", "<warpemu/device.hpp>", True),
            ("tests/emulator/a.cpp", '"frontend/parser.hpp"', True),
        ]:
            with self.subTest(name=name, header=header):
                problems = list(includes.violations(self.write(name, f"#include {header}\n")))
                self.assertEqual(len(problems), 0 if allowed else 1)

    def test_a_source_depends_on_the_headers_of_its_headers(self):
        source = self.write("frontend/parser.cpp", '#include "frontend/parser.hpp"\n')
        self.assertEqual(includes.closure(source), {source, Path("frontend/parser.hpp"), Path("isa/types.hpp")})


if __name__ == "__main__":
    unittest.main()
