// Looking instructions up by name, and the page that is generated from the table.
#include "isa/reference.hpp"

#include <fstream>
#include <sstream>
#include <string>

#include <doctest/doctest.h>

namespace warpemu::isa {
namespace {

bool shows(std::string_view name, std::string_view text) {
  return reference_entry(name).value_or("").find(text) != std::string::npos;
}

TEST_CASE("docs/isa.md is current") {
  std::ostringstream page;
  page << std::ifstream(WARPEMU_SOURCE_DIR "/docs/isa.md").rdbuf();
  const bool is_current = page.str() == reference_markdown();
  CHECK_MESSAGE(is_current, "run: build/bin/warpemu isa --markdown > docs/isa.md");
}

TEST_CASE("an entry has meaning, forms, needs and an example") {
  CHECK(shows("shfl", "Each lane reads `a` from another lane"));
  CHECK(shows("shfl", "\n  shfl.sync.mode.b32 d{|p}, a, b, c, membermask\n"));
  CHECK(shows("shfl", "needs ptx 6.0 sm_30\n"));
  CHECK(shows("shfl", "Example:\n  shfl.sync."));
}

TEST_CASE("an entry is found by a page's name, a mnemonic, an opcode or a special register") {
  CHECK(shows("cp", "cp.async.bulk.tensor (Asynchronous copies)"));
  CHECK(shows("mbarrier.try_wait", "mbarrier.test_wait (Barriers and fences)"));
  CHECK(shows("add.f16", "add (Arithmetic on f16 and bf16)"));
  CHECK(!shows("add.f16", "Integer arithmetic"));
  for (const char* name : {"%tid", "%tid.x", "tid"}) CHECK(shows(name, "%tid.{x,y,z} (special register, .u32)"));
  for (const char* name : {"", ".", "shlf", "add.global"}) CHECK(!reference_entry(name));
  CHECK(closest_mnemonic("mull.lo") == "mul");
  CHECK(reference_index().find("shfl vote") != std::string::npos);
}

TEST_CASE("a name that holds everywhere is explained where a form uses it") {
  CHECK(shows("fma", ".rnd = .rn .rz .rm .rp"));
  CHECK(!shows("launch", ".shared ="));
}

}  // namespace
}  // namespace warpemu::isa
