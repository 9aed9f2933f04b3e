// Which definition each name finds when units are linked, and what is said when they disagree.
#include <string>
#include <vector>

#include "tests/frontend/loading.hpp"

namespace warpemu::frontend::testing {
namespace {

/// The units are called a.ptx, b.ptx and so on.
LoadResult try_link(const std::vector<std::string>& texts) {
  std::vector<isa::Module> units;
  for (const std::string& text : texts)
    units.push_back(load(text, static_cast<char>('a' + units.size()) + std::string(".ptx")));
  return link_modules(std::move(units), isa::default_device());
}

isa::Module link(const std::vector<std::string>& texts) {
  isa::Module module = module_of(try_link(texts));
  CHECK(rendered(try_load(print_module(module))) == "");
  return module;
}

std::string refusal(const std::vector<std::string>& texts) {
  const LoadResult result = try_link(texts);
  CHECK(!result.module);
  return rendered(result);
}

std::string returning(const std::string& linkage, int value) {
  return linkage + " .func (.param .b32 y) f() { st.param.b32 [y], " + std::to_string(value) + "; }";
}

TEST_CASE("an extern finds its definition in any order, and keeps the definition's place") {
  const std::string user = R"(.extern .func (.param .b32 r) twice(.param .b32 v);
    .extern .global .u32 table[]; .extern .entry child();
    .visible .entry k() { .reg .b32 x; .reg .b64 a; ld.global.u32 x, [table+4]; call (x), twice, (x); mov.u64 a, child; })";
  const std::string library = R"(.visible .global .u32 table[2] = {7, 8};
    .visible .entry child() { trap; }
    .visible .func (.reg .u32 y) twice(.reg .u32 x) { add.u32 y, x, x; })";
  for (const bool user_first : {true, false}) {
    const isa::Module module = user_first ? link({user, library}) : link({library, user});
    CHECK(module.functions.size() == 3);
    CHECK(module.variables.size() == 1);
    CHECK(body_of(module, "k") == "ld.global.u32 x, [table+4]\ncall (x), twice, (x)\nmov.u64 a, child\n");
    CHECK(body_of(module, "twice") == "add.u32 y, x, x\n");
    CHECK(named(module.variables, "table").initial_bytes[4] == 8);
    CHECK(named(module.functions, "twice").unit == (user_first ? "b.ptx" : "a.ptx"));
    CHECK(named(module.functions, "twice").body[0].position.line == 3);
  }
}

TEST_CASE("a visible definition beats weak ones, of which the first counts") {
  CHECK(body_of(link({returning(".weak", 1), returning(".weak", 2)}), "f") == "st.param.b32 [y], 1\n");
  const isa::Module module = link({returning(".weak", 1), returning(".visible", 2), returning(".weak", 3)});
  CHECK(body_of(module, "f") == "st.param.b32 [y], 2\n");
  REQUIRE(module.variables.size() == 1);
  CHECK(module.variables[0].owner == 0);
}

TEST_CASE("the largest common variable counts, unless one is visible") {
  CHECK(link({".common .global .u32 x[2];", ".common .global .u32 x[5];", ".common .global .u32 x;"})
            .variables.at(0)
            .size == 20);
  CHECK(link({".common .global .u32 x;", ".visible .global .u32 x = 3;"}).variables.at(0).initial_bytes.at(0) == 3);
  check_contains(refusal({".common .global .u32 x[2];", ".visible .global .u32 x;"}),
                 "8 bytes here, but 4 bytes in b.ptx:1");
}

TEST_CASE("private names stay apart, and give way to shared ones") {
  const auto unit = [](const std::string& kernel, int value) {
    return ".global .u8 $str[1] = {" + std::to_string(value) + "}; .global .u64 p = generic($str);" +
           returning("", value) + ".visible .entry " + kernel +
           "() { .reg .b32 x; ld.global.u8 x, [$str]; call (x), f; }";
  };
  const isa::Module module = link({unit("first", 1), unit("second", 2), returning(".visible", 3), ".global .u8 f$1;"});
  const auto check_unit = [&](const std::string& kernel, int value) {
    const std::vector<isa::Instruction>& body = named(module.functions, kernel).body;
    CHECK(module.variables[body[0].operands[1].elements[0].index].initial_bytes.at(0) == value);
    CHECK(module.functions[body[1].operands[1].index].body[0].operands[1].value == value);
  };
  check_unit("first", 1);
  check_unit("second", 2);
  CHECK(named(module.functions, "f").unit == "c.ptx");
  CHECK(named(module.variables, "$str").initial_bytes.at(0) == 1);
  CHECK(module.variables[module.variables[4].relocations.at(0).target.index].initial_bytes.at(0) == 2);
}

TEST_CASE("initialisers, target lists and aliases follow their functions") {
  const isa::Module module =
      link({".extern .func g(); .extern .global .u64 q; .global .u64 table[2] = {g, q};"
            ".visible .entry k() { .reg .b64 a; t: .calltargets g; call a, t; }",
            ".global .u8 s; .visible .global .u64 q = s; .func f() { trap; } .visible .func g(); .alias g, f;"});
  const std::string text = print_module(module);
  for (const char* part : {"table[2] = {g, q}", "q = s", ".calltargets g", ".alias g, f"}) check_contains(text, part);
}

TEST_CASE("what nobody defines stays declared, once") {
  const isa::Module module =
      link({".extern .func (.param .b64 r) malloc(.param .b64 n); .extern .shared .f32 dynamic[];",
            ".extern .func (.param .u64 p) malloc(.param .u64 size); .extern .shared .align 16 .b8 dynamic[];"});
  CHECK(module.functions.size() == 1);
  CHECK(!named(module.functions, "malloc").is_defined);
  CHECK(named(module.variables, "dynamic").linkage == isa::Linkage::external);
  CHECK(named(module.variables, "dynamic").alignment == 16);
}

TEST_CASE("source lines keep their files") {
  const isa::Module module = link({".entry a() { .loc 1 10 0\n trap; }\n.file 1 \"a.cu\"\n.file 2 \"common.h\"",
                                   ".entry b() { .loc 1 20 0\n trap; .loc 2 30 0\n trap; .loc 3 40 0\n trap; }\n"
                                   ".file 1 \"common.h\"\n.file 2 \"b.cu\""});
  const auto place = [&](const char* kernel, std::size_t i) {
    const isa::SourceLine source = named(module.functions, kernel).body.at(i).source;
    return source.line == 0 ? "unknown" : module.source_files.at(source.file) + ':' + std::to_string(source.line);
  };
  CHECK(place("a", 0) == "a.cu:10");
  CHECK(place("b", 0) == "common.h:20");
  CHECK(place("b", 1) == "b.cu:30");
  CHECK(place("b", 2) == "unknown");
}

TEST_CASE("the header allows what any unit needs") {
  const isa::Header header = link({".version 8.0 .target sm_50", ".version 7.0 .target sm_80"}).header;
  CHECK((header.version == 80 && header.architecture == 80));
}

TEST_CASE("disagreements name both places") {
  CHECK(refusal({returning(".visible", 1), "\n" + returning(".visible", 2)}) ==
        "b.ptx:2:32: error: 'f' is already defined in a.ptx:1\n"
        "note: declare one of them .extern or .weak, or leave out '.visible'\n");
  const auto against_definition = [](const std::string& declaration) {
    return refusal(
        {declaration, ".visible .func (.param .b32 y) f(.param .align 4 .b8 x[8]) {} .visible .const .u32 c;"});
  };
  check_contains(against_definition(".extern .entry f();"),
                 "a.ptx:1:16: error: 'f' is an .entry here, but a .func in b.ptx:1");
  check_contains(against_definition(".extern .global .u32 f;"), "'f' is a .global variable here, but a .func");
  check_contains(against_definition(".extern .func f();"), "'f' has 0 parameters here, but 1 parameter in b.ptx:1");
  check_contains(against_definition(".extern .func f(.reg .b64 x);"),
                 "parameter 1 of 'f' is 64 bits here, but 8 bytes with .align 4 in b.ptx:1");
  check_contains(against_definition(".extern .func (.reg .b64 y) f(.param .u32 x[2]);"),
                 "result 1 of 'f' is 64 bits here, but 32 bits");
  check_contains(against_definition(".extern .global .u32 c;"), "a .global variable here, but a .const variable");
  check_contains(against_definition(".extern .const .u64 c;"), "'c' has 8 bytes here, but 4 bytes in b.ptx:1");
}

TEST_CASE("a variable is managed in all units or in none, as nvlink demands") {
  const std::string managed = ".global .attribute(.managed) .u32 x;";
  CHECK(link({".extern " + managed, ".visible " + managed}).variables.at(0).managed);
  check_contains(refusal({".extern .global .u32 x;", ".visible " + managed}), "here, but a .managed variable");
  check_contains(refusal({".extern " + managed, ".visible .global .u32 x;"}), "a .managed variable here");
}

TEST_CASE("a definition that lacks .visible is pointed out") {
  const LoadResult result = try_link({".extern .entry child();", ".entry child() {}"});
  CHECK(result.module.has_value());
  CHECK(rendered(result) ==
        "b.ptx:1:8: warning: 'child' is private, so the .extern in a.ptx:1 does not find it\nnote: declare it "
        ".visible\n");
}

TEST_CASE("the limits on memory hold for the whole") {
  check_contains(refusal({".const .b8 a[40000];", "\n.const .b8 b[40000];"}),
                 "b.ptx:2:12: error: the module has 80000 bytes of constant memory");
  check_contains(refusal({".extern .func f(); .entry k() { .shared .b8 a[200000]; call f; }",
                          ".visible .func f() { .shared .b8 b[200000]; }"}),
                 "'k' uses 400000 bytes of static shared memory");
}

}  // namespace
}  // namespace warpemu::frontend::testing
