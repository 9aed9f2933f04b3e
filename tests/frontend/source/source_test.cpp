// Files as they are saved, files that are not PTX, and how a diagnostic shows its place.
#include <string>

#include "tests/frontend/loading.hpp"

namespace warpemu::frontend::testing {
namespace {

using namespace std::string_literals;

const std::string faulty = "// one\n.entry k() {\n\ttrap 1;\n}\n";
const std::string diagnosis =
    "test.ptx:3:7: error: 'trap' takes 0 operands, not 1\n"
    "\ttrap 1;\n"
    "\t     ^\n"
    "note: its form is trap\n";

std::string with_line_ends(const std::string& end) {
  std::string text;
  for (const char c : faulty) text += c == '\n' ? end : std::string(1, c);
  return text;
}

std::string widened(std::size_t zeros_before, std::size_t zeros_after) {
  std::string text;
  for (const char c : faulty) text += std::string(zeros_before, '\0') + c + std::string(zeros_after, '\0');
  return text;
}

TEST_CASE("a file reads the same however it was saved") {
  for (const std::string& bytes :
       {faulty, with_line_ends("\r\n"), with_line_ends("\r"), with_line_ends("\r\r\n"), "\xef\xbb\xbf" + faulty,
        "\xff\xfe" + widened(0, 1), "\xfe\xff" + widened(1, 0), widened(0, 1), widened(1, 0),
        "\xff\xfe\0\0"s + widened(0, 3), widened(3, 0), faulty + "\0\0"s, faulty + "\x1a", "/* caf\xe9 */" + faulty}) {
    CHECK(rendered(try_load(bytes)) == diagnosis);
  }
}

TEST_CASE("a comment's marks mean nothing in a string, nor a string's in a comment") {
  const isa::Module module =
      load("/* \" */ .file 1 \"http://host/*.cu\" // \"\n.global .u32 x; /* // */ .global .u32 y;");
  CHECK(module.source_files.at(1) == "http://host/*.cu");
  CHECK(module.variables.size() == 2);
}

TEST_CASE("columns count characters") {
  CHECK(rendered(try_load("/* \u00e9\u00e8 */ .gobal .u32 x;")) ==
        "test.ptx:1:10: error: unknown directive '.gobal'\n"
        "/* \u00e9\u00e8 */ .gobal .u32 x;\n"
        "         ^~~~~~\n"
        "note: did you mean '.global'?\n");
}

TEST_CASE("a diagnostic stays short, and free of control characters") {
  const std::string padding(100000, ' ');
  const std::string text =
      rendered(try_load(".entry k() {" + padding + "/* \x1b[2J */ bra " + std::string(100000, 'x') + ";}"));
  check_contains(text, "there is no label 'xxx");
  CHECK(text.size() < 1000);
  CHECK(text.find('\x1b') == std::string::npos);
}

TEST_CASE("several errors are reported in order, each once, up to a limit") {
  const LoadResult result = try_load(".entry k() {\nbra nowhere;\nmov.u32 r, 1\nmov.u32 r, 2;\nmov.u32 r, 3;\n}");
  REQUIRE(result.diagnostics.size() == 2);
  CHECK(result.diagnostics[0].message == "there is no label 'nowhere' here");
  CHECK(result.diagnostics[1].message == "expected ';' at the end of the statement");

  std::string many = ".entry k() {";
  for (int i = 0; i < 1000; ++i) many += "trap 1;\n";
  const LoadResult limited = try_load(many + "}");
  CHECK(limited.diagnostics.size() == 51);
  CHECK(limited.diagnostics.back().message == "giving up after 50 errors");
}

TEST_CASE("what is not PTX is named") {
  check_refused("", "the file is empty");
  check_refused("// nothing\n", "only comments or blank lines");
  check_refused("__global__ void k() {}",
                "this is CUDA C++ source, not PTX\nnote: compile the source with 'nvcc -ptx'");
  check_refused("target triple = \"nvptx64-nvidia-cuda\"", "this is LLVM IR");
  check_refused("\177ELF\2\1\1"s + std::string(11, '\0') + "\xbe\0"s, "this is a cubin");
  check_refused("\177ELF\2\1\1"s + std::string(11, '\0') + "\x3e\0"s, "run a CUDA program with 'warpemu exec'");
  check_refused("\x50\xed\x55\xba\1\0"s, "this is a fat binary");
  check_refused(std::string(100, '\1'), "this is a binary file");
}

}  // namespace
}  // namespace warpemu::frontend::testing
