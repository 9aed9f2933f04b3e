// The table's notation, its look-up, and the facts that sit beside it.
#include "isa/table/table.hpp"

#include <set>
#include <stdexcept>
#include <string>

#include <doctest/doctest.h>

#include "isa/device.hpp"
#include "isa/families/families.hpp"
#include "isa/reference.hpp"
#include "isa/special.hpp"
#include "isa/spelling.hpp"

namespace warpemu::isa {
namespace {

const Match& only_match(std::string_view opcode) {
  const auto matches = matches_of(opcode);
  REQUIRE(matches.size() == 1);
  return matches.front();
}

/// The lengths of an opcode's vector operands, as `4 2 1 4`.
std::string lengths_in(std::string_view opcode) {
  std::string lengths;
  const auto matches = matches_of(opcode);
  REQUIRE(!matches.empty());
  for (const OperandRule& rule : matches.back().operands) {
    if (rule.count > 0) lengths += (lengths.empty() ? "" : " ") + std::to_string(rule.count);
  }
  return lengths;
}

TEST_CASE("every row parses, and every page is documented") {
  for (const Family* family : families::all) {
    for (const Page& page : family->pages) {
      INFO(std::string(page.name));
      CHECK(page.help.ends_with('.'));
      CHECK(page.example.ends_with(';'));
      CHECK(reference_entry(page.name).value_or("").find(page.forms.begin()->syntax) != std::string::npos);
      for (const Form& form : page.forms) CHECK_NOTHROW((void)parse_form(page, form));
    }
  }
}

TEST_CASE("mistakes in the notation are caught") {
  const auto parse = [](const Form& form) { return parse_form(Page{}, form); };
  CHECK_THROWS_AS(parse({"add{.sat.s32 d, a", "", "", Unit::integer}), std::logic_error);
  CHECK_THROWS_AS(parse({"add.s32 d, a{, b", "", "", Unit::integer}), std::logic_error);
  CHECK_THROWS_AS(parse({"add.s32 d, a", "a: .btype", "", Unit::integer}), std::logic_error);
  CHECK_THROWS_AS(parse({"add.s32 d, a", "", "ptx 78", Unit::integer}), std::logic_error);
}

TEST_CASE("modifiers are decoded in any order") {
  const Modifiers& fma = only_match("fma.f32.sat.rm.ftz").modifiers;
  CHECK((fma.rounding == Rounding::rm && fma.ftz && fma.sat && !fma.to_integral && fma.type() == Type::f32));
  const Modifiers& cvt = only_match("cvt.s32.rzi.f64").modifiers;
  CHECK((cvt.rounding == Rounding::rz && cvt.to_integral && cvt.types[0] == Type::s32 && cvt.types[1] == Type::f64));
  const Modifiers& ld = only_match("ld.v4.u8 .shared::cta").modifiers;
  CHECK((ld.vector == 4 && ld.space == Space::shared));
  CHECK(only_match("setp.u32.hs").modifiers.compare == Compare::ge);
  CHECK(only_match("mul.lo.u32").modifiers.compare == Compare::none);
}

TEST_CASE("types, spaces and layouts keep their order, and no word is dropped") {
  for (const char* opcode : {"cp.async.ca.global.shared", "mma.sync.aligned.m16n8k8.col.row.f32.tf32.tf32.f32",
                             "cvt.rna.f32.tf32", "add.ftz.ftz.f32", "min.xorsign.f32", "ld.relaxed.u32", "", "."}) {
    INFO(std::string(opcode));
    CHECK(matches_of(opcode).empty());
  }
}

TEST_CASE("fragments have the sizes that the PTX manual tabulates") {
  CHECK(lengths_in("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32") == "4 4 2 4");
  CHECK(lengths_in("mma.sync.aligned.m8n8k4.row.row.f32.f16.f16.f16") == "8 2 2 4");
  CHECK(lengths_in("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64") == "2 1 1 2");
  CHECK(lengths_in("mma.sp.sync.aligned.m16n8k64.row.col.s32.u8.s8.s32") == "4 4 4 4");
  CHECK(lengths_in("wmma.mma.sync.aligned.row.col.m32n8k16.f16.f32") == "4 8 8 8");
  CHECK(lengths_in("wmma.load.b.sync.aligned.row.m32n8k16.bf16") == "2");
  CHECK(lengths_in("wgmma.mma_async.sync.aligned.m64n256k16.f32.bf16.bf16") == "128 4");
}

TEST_CASE("special registers are found by name") {
  CHECK(special_named("%nctaid")->special == Special::nctaid);
  CHECK(special_named("%envreg31")->number == 31);
  CHECK(special_named("%pm7_64")->special == Special::pm_64);
  CHECK(special_named("%reserved_smem_offset_cap")->special == Special::reserved_smem_offset_cap);
  for (const char* name : {"%envreg32", "%envreg", "%pm_64", "%pm1x", "tid", ""}) CHECK(!special_named(name));
}

TEST_CASE("devices have their published limits") {
  const DeviceProfile& h100 = default_device();
  CHECK((h100.name == "h100" && h100.multiprocessors == 132 && h100.max_shared_bytes_per_block == 232448));
  const DeviceProfile& fermi = *find_device("m2090");
  CHECK((fermi.max_grid[0] == 65535 && fermi.max_registers_per_thread == 63));
  CHECK(find_device("k20")->max_registers_per_thread == 255);
  CHECK(find_device("H100 ") == nullptr);
  std::set<std::string_view> names;
  for (const DeviceProfile& device : device_profiles()) CHECK(names.insert(device.name).second);
}

TEST_CASE("the nearest spelling is offered, and a far one is not") {
  const Words words = {"global", "local", "shared"};
  CHECK(closest("gloabl", words) == "global");
  CHECK(closest("SHARED", words) == "shared");
  CHECK(closest("texture", words).empty());
  CHECK(closest(std::string(100000, 'l'), words).empty());
  CHECK(closest_mnemonic("shuffl.sync") == "shfl");
}

}  // namespace
}  // namespace warpemu::isa
