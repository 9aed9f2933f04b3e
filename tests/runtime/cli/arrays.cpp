// Elements as text, fills, and comparisons.
#include <cmath>

#include <doctest/doctest.h>

#include "runtime/cli/arrays/compare.hpp"
#include "runtime/cli/arrays/spec.hpp"
#include "tests/runtime/cli/support.hpp"

namespace warpemu::cli {
namespace {

using doctest::Contains;

Array array_of(std::string_view text) { return make_array(parse_array_spec(text), {.name = "x"}); }

std::string mismatch(std::string_view actual, std::string_view expected, Tolerance tolerance = {}) {
  const Array array = array_of(actual);
  return describe_mismatch(array, array_of(expected), tolerance, {"y", array.shape}).value_or("");
}

TEST_CASE("literals give their bits") {
  CHECK(parse_element(Type::s8, "-128") == 0x80);
  CHECK(parse_element(Type::s64, "-9223372036854775808") == Bits{1} << 63);
  CHECK(parse_element(Type::u64, "18446744073709551615") == ~Bits{0});
  CHECK(parse_element(Type::b16, "-1") == 0xffff);
  CHECK(parse_element(Type::s32, "0xffffffff") == 0xffffffff);
  CHECK(parse_element(Type::s32, "-0x10") == 0xfffffff0);
  CHECK(parse_element(Type::u32, "+1.200000e+01") == 12);
  CHECK(parse_element(Type::pred, "TRUE") == 1);
  CHECK(parse_element(Type::f32, "-0") == 0x80000000);
  CHECK(parse_element(Type::f32, "-Infinity") == 0xff800000);
  CHECK(parse_element(Type::f32, "0f7FA00001") == 0x7fa00001);
  CHECK(parse_element(Type::f32, "0d3FF0000000000000") == 0x3f800000);
  CHECK(parse_element(Type::f32, "0x1p-149") == 1);
  CHECK(parse_element(Type::f32, "1e-60") == 0);
  // Just above halfway from 1 to the next float, which going through a double would round down.
  CHECK(parse_element(Type::f32, "1.00000005960464477539062500001") == 0x3f800001);
  CHECK(parse_element(Type::f16, "65519") == 0x7bff);
  CHECK(parse_element(Type::f16, "2049") == 0x6800);
  CHECK(parse_element(Type::bf16, "-2.5") == 0xc020);
  CHECK(parse_element(Type::e4m3, "448") == 0x7e);
}

TEST_CASE("a literal that the type cannot hold is refused") {
  CHECK_THROWS_WITH(parse_element(Type::u8, "256"), "256 is out of range for u8, which holds 0 to 255");
  CHECK_THROWS_WITH(parse_element(Type::u8, "-1"), Contains("out of range"));
  CHECK_THROWS_WITH(parse_element(Type::u8, "0x100"), Contains("out of range"));
  CHECK_THROWS_WITH(parse_element(Type::u64, "18446744073709551616"), Contains("out of range"));
  CHECK_THROWS_WITH(parse_element(Type::pred, "2"), Contains("out of range"));
  CHECK_THROWS_WITH(parse_element(Type::f16, "65520"), Contains("out of range"));
  CHECK_THROWS_WITH(parse_element(Type::f32, "1e39"), Contains("out of range"));
  CHECK_THROWS_WITH(parse_element(Type::f64, "1e99999"), Contains("out of range"));
  CHECK_THROWS_WITH(parse_element(Type::e4m3, "inf"), Contains("out of range"));
  CHECK_THROWS_WITH(parse_element(Type::s32, "2.5"), Contains("not an integer"));
  CHECK_THROWS_WITH(parse_element(Type::s32, "nan"), Contains("not an integer"));
  for (const char* text : {"", "-", "--1", "+-1", "1 2", "1e", "0x", "one"}) {
    CHECK_THROWS_WITH(parse_element(Type::f32, text), Contains("is not a number"));
  }
}

TEST_CASE("floats print in their shortest exact form") {
  CHECK(format_element(Type::f32, 0x3dcccccd) == "0.1");
  CHECK(format_element(Type::f32, 0x47c35000) == "100000");
  CHECK(format_element(Type::f32, 0x4ceb79a3) == "123456792");
  CHECK(format_element(Type::f32, 0x7f7fffff) == "3.4028235e+38");
  CHECK(format_element(Type::f32, 0x80000000) == "-0");
  CHECK(format_element(Type::f32, 0xffc00000) == "nan");
  CHECK(format_element(Type::f64, 1) == "5e-324");
  CHECK(format_element(Type::f16, 0x2e66) == "0.1");
  CHECK(format_element(Type::bf16, 0x4049) == "3.14");
  CHECK(format_element(Type::b16, 0x2a) == "0x002a");
}

TEST_CASE("every narrow float reads back from its text") {
  for (const Type type : {Type::f16, Type::bf16, Type::e4m3, Type::e5m2}) {
    unsigned changed = 0;
    for (Bits bits = 0; bits >> isa::bits_of(type) == 0; ++bits) {
      if (!std::isnan(value_of(type, bits)) && parse_element(type, format_element(type, bits)) != bits) ++changed;
    }
    CHECK(changed == 0);
  }
}

TEST_CASE("fills") {
  CHECK(show(array_of("u8:2x2")) == "2x2: 0 0 0 0");
  CHECK(show(array_of("u8:0:iota")) == "0:");
  CHECK(show(array_of("u8:3:iota:254")) == "3: 254 255 0");
  CHECK(show(array_of("s16:3:iota:1,-2")) == "3: 1 -1 -3");
  CHECK(show(array_of("f16:3:iota:0.5,0.25")) == "3: 0.5 0.75 1");
  CHECK(show(array_of("pred:3:iota")) == "3: 0 1 0");
  CHECK(show(array_of("f32:3:1.5")) == "3: 1.5 1.5 1.5");
  CHECK(show(array_of("s32:-1, 2,3")) == "3: -1 2 3");
  CHECK(show(array_of("s32:1x2:[4,5]")) == "1x2: 4 5");
  CHECK(show(slice(array_of("u64:1000000000000:iota"), 999'999'999'999, 1)) == "1: 999999999999");
}

TEST_CASE("mistakes in an array's text are named") {
  CHECK_THROWS_WITH(array_of("f23:4"), Contains("did you mean 'f32'?"));
  CHECK_THROWS_WITH(array_of("int:4"), Contains("did you mean 's32'?"));
  CHECK_THROWS_WITH(array_of("float:x.csv"), Contains("did you mean 'f32'?"));
  CHECK_THROWS_WITH(array_of("f32:4:itoa"), Contains("did you mean 'iota'?"));
  CHECK_THROWS_WITH(array_of("f32:4:1,2,3"), Contains("3 values for 4 elements"));
  CHECK_THROWS_WITH(array_of("f32:4:"), Contains("values are missing"));
  CHECK_THROWS_WITH(array_of("f32"), Contains("a count is missing"));
  CHECK_THROWS_WITH(array_of("f32:-5"), Contains("count"));
  CHECK_THROWS_WITH(array_of("f32:1e6"), Contains("count"));
  CHECK_THROWS_WITH(array_of("f32:99999999999999999999"), Contains("count"));
  CHECK_THROWS_WITH(array_of("f32:4k:iota"), Contains("count"));
  CHECK_THROWS_WITH(array_of("1,2,3"), Contains("a type is missing"));
  CHECK_THROWS_WITH(array_of("u8:4:random:9,1"), Contains("lowest value first"));
  CHECK_THROWS_WITH(array_of("u8:4294967296x4294967296").count(), Contains("more than any memory"));
}

TEST_CASE("tolerances") {
  CHECK(mismatch("f32:nan,-0,inf", "f32:0fFFC00001,0,inf").empty());
  CHECK(mismatch("f32:1:0x3f800002", "f32:1:1", {.ulps = 2}).empty());
  CHECK(!mismatch("f32:1:0x3f800002", "f32:1:1", {.ulps = 1}).empty());
  CHECK(mismatch("f16:1:0x8001", "f16:1:0x0001", {.ulps = 2}).empty());
  CHECK(!mismatch("f16:1:0x8001", "f16:1:0x0001", {.ulps = 1}).empty());
  CHECK(mismatch("f64:1:11.5", "f64:1:10", {.absolute = 0.25, .relative = 0.125}).empty());
  CHECK(!mismatch("f64:1:11.75", "f64:1:10", {.absolute = 0.25, .relative = 0.125}).empty());
  CHECK(!mismatch("f32:1:1", "f32:1:inf", {.relative = 1}).empty());
  CHECK(!mismatch("f16:1:inf", "f16:1:65504", {.ulps = 1}).empty());
  CHECK(!mismatch("u64:1:18446744073709551615", "u64:1:18446744073709551614").empty());
}

TEST_CASE("a mismatch says where, how many and by how much") {
  CHECK(mismatch("f32:2x2:0,1,2.5,3", "f32:4:iota") ==
        "mismatch in y: 1 of 4 elements differs\n  y[2] (at 1, 0) is 2.5, expected 2: off by 0.5 (2097152 ulps)");
  CHECK(mismatch("s32:300000:iota", "s32:300000")
            .ends_with("y[5] is 5, expected 0: off by 5\n  and 299994 more; the worst of all:\n  y[299999] is 299999, "
                       "expected 0: off by 299999"));
}

}  // namespace
}  // namespace warpemu::cli
