// Tables of numbers, as people and programs save them.
#include "runtime/cli/formats/table.hpp"

#include <doctest/doctest.h>

#include "tests/runtime/cli/support.hpp"

namespace warpemu::cli {
namespace {

using doctest::Contains;

std::string table(std::string_view text) { return show(read_table(file_of(text), Type::f32)); }

std::string utf16(std::string_view text, bool big_endian) {
  std::string bytes;
  for (const char c : text) bytes += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return bytes;
}

TEST_CASE("one table, saved in many ways") {
  for (const std::string& text : std::initializer_list<std::string>{
           "1.5,-2\n3,4000",
           "1.5,-2\r\n3,4000\r\n\r\n",
           "1.5,-2\r3,4000\r\x1a",
           "\xef\xbb\xbf\"1.5\",\"-2\"\n\"3\",\"4,000\"\n",
           "\xff\xfe" + utf16("a\tb\r\n1.5\t-2\r\n3\t4000\r\n", false),
           utf16("1.5,-2\n3,4000\n", true),
           "Results for 2024\n\n\"Gr\xf6\xdf"
           "e\n(cm)\",2nd\n1.5,-2\n,\n3,4e3\n",
           "sep=;\na;b\n1,5;-2\n3;4.000\n",
           "1.5;-2;\n3;4000;\n;;\n",
           "1,5\t-2\n3\t4 000\n",
           "1,5;-2\n3;4\u202f000,0\n",
           "1.5 -2\n3 4\u00a0000\n",
           ",,\n,a,b\n,1.5,-2\n,3,4000\n",
           ",a,b\n0,1.5,-2\n1,3,4000\n",
           "\"\",\"a\",\"b\"\n\"first\",1.5,-2\n\"second\",3,4000\n",
           "\"a\",\"b\"\n\"1\",1.5,-2\n\"2\",3,4000\n",
           "\"a\" \"b\"\n\"7\" 1.5 -2\n\"Mazda RX4\" 3 4000\n",
           "a,b,\n1.5,-2,\n3,4000,\n",
           "a,b\n1.5,-2,\n3,4000,\n",
           "1.5,-2,\n3,4000,\n",
           "Results,,\n,1.5,-2\n,3,4000\n",
           "=== 2024 ===\n1.5,-2\n3,4000\n",
           "($),(cm)\n1.5,-2\n3,4000\n",
           "1.5 | -2\n3 | 4000\n",
           "# made by savetxt\n  1.5e+00  -2.0e+00  # a note\n\t3\t4000 \n",
           "[[1.5, \u22122],\n [+3.,\u00a04000]]",
       }) {
    CAPTURE(text);
    CHECK(table(text) == "2x2: 1.5 -2 3 4000");
  }
}

TEST_CASE("a row, a column and a wrapped list are flat") {
  CHECK(table("1,2,3\n") == "3: 1 2 3");
  CHECK(table("x\nNaN\n-inf\n3\n") == "3: nan -inf 3");
  CHECK(table("1 2 3\n4 5\n") == "5: 1 2 3 4 5");
  CHECK(table("7") == "1: 7");
  CHECK(table("1,250;2,500\n") == "2: 1.25 2.5");
}

TEST_CASE("a space between numbers is not taken for a mark between thousands") {
  CHECK(table("100 200\n300 400\n") == "2x2: 100 200 300 400");
  CHECK(table("1\t100 200\n2\t300 400\n") == "2x3: 1 100 200 2 300 400");
  CHECK(table("1,5 200,5\n") == "2: 1.5 200.5");
  CHECK(table("100 200\n300\n") == "3: 100 200 300");
}

TEST_CASE("what could be misread is refused") {
  CHECK_THROWS_WITH(table("1,2,3\r\n4,,6\r\n"), Contains("line 2: column 2 is empty"));
  CHECK_THROWS_WITH(table(",2\n3,4\n"), Contains("line 1: column 1 is empty"));
  CHECK_THROWS_WITH(table("1,2,3\n4,5\n"), Contains("line 2: this row has 2 values, but the first has 3"));
  CHECK_THROWS_WITH(table("1,2,x\n4,5,6\n"), Contains("line 1: 'x' is not a number"));
  CHECK_THROWS_WITH(table("1.5x\n2\n"), Contains("line 1: '1.5x' is not a number"));
  CHECK_THROWS_WITH(table("x\n#N/A\n2\n"), Contains("line 2: '#N/A' is not a number"));
  CHECK_THROWS_WITH(table("1\n2\ntotal\n"), Contains("line 3: 'total' is not a number"));
  CHECK_THROWS_WITH(table("1,\"2\n3,4\n"), Contains("line 1"));
  CHECK_THROWS_WITH(table("\"1,234\"\n5\n"), Contains("could be 1234 or 1.234"));
  CHECK_THROWS_WITH(table("1,5;2.5\n"), Contains("decimal mark"));
  CHECK_THROWS_WITH(table("x\n1,5\n2,25\n"), Contains("names one column but has 2"));
  CHECK_THROWS_WITH(table("a,b\n"), Contains("'a' is not a number"));
  CHECK_THROWS_WITH(table(""), Contains("no number"));
  CHECK_THROWS_WITH(table("\x01\x02\x03\x04"), Contains("not text"));
}

TEST_CASE("a spoilt first value is no header") {
  for (const std::string first :
       {"$5", "(5)", "($5)", "<0.5", "<= 1", "=1+1", "=A1", "+1.5x", "5 €", "£5", "5 %", "?"}) {
    CAPTURE(first);
    CHECK_THROWS_WITH(table(first + "\n6\n7\n"), Contains("line 1: "));
  }
  for (const std::string header : {"x1", "2nd", "(cm)", "$", "% 2024", "温度1", "-----"}) {
    CAPTURE(header);
    CHECK(table(header + "\n6\n7\n") == "2: 6 7");
  }
}

TEST_CASE("commas between thousands make no columns") {
  for (const Type type : {Type::s32, Type::f32}) {
    CHECK_THROWS_WITH((void)read_table(file_of("n\n1,000\n2,500\n"), type), Contains("between thousands"));
    CHECK_THROWS_WITH((void)read_table(file_of("n\n4,000,000\n2,500,000\n"), type), Contains("but has 3"));
  }
  CHECK_THROWS_WITH(table("n\n4,000.5\n2,500.25\n"), Contains("between thousands"));
  CHECK(table("Results\n1,2,3\n4,5,6\n") == "2x3: 1 2 3 4 5 6");
}

TEST_CASE("a cell under a name must have a value") {
  CHECK_THROWS_WITH(table("a,b,c\n1,2,\n4,5,\n"), Contains("line 2: column 3 is empty"));
  CHECK_THROWS_WITH(table("a,b\n1,\n4,\n"), Contains("line 2: column 2 is empty"));
  CHECK_THROWS_WITH(table("a,b,c\n,1,2\n,4,5\n"), Contains("line 2: column 1 is empty"));
  CHECK_THROWS_WITH(table(",a,b\n0,1,2\n1,,\n2,3,4\n"), Contains("line 3: column 2 is empty"));
  CHECK_THROWS_WITH(table("a\n1\n\"\"\n2\n"), Contains("line 3: column 1 is empty"));
}

TEST_CASE("a column that may hold the rows' labels is refused") {
  CHECK_THROWS_WITH(table("x,y\n3,1.5,2\n8,3.5,4\n"), Contains("names 2 columns but has 3"));
  CHECK_THROWS_WITH(table("x y\n1 1.5 2\n2 3.5 4\n"), Contains("names 2 columns but has 3"));
  CHECK(table("Rain, daily\n1.5,2,3\n4,5,6\n") == "2x3: 1.5 2 3 4 5 6");
  CHECK(table("Sample data\n1 2 3\n4 5 6\n") == "2x3: 1 2 3 4 5 6");
  CHECK(table("# x,y\n1,1.5,2\n2,3.5,4\n") == "2x3: 1 1.5 2 2 3.5 4");
}

TEST_CASE("large files lose nothing between pieces") {
  constexpr unsigned count = 170'000;
  std::string column;
  std::string row;
  for (unsigned i = 0; i < count; ++i) {
    column += std::to_string(i) + "\r\n";
    row += std::to_string(i) + ", ";
  }
  for (const std::string& text : {"\xef\xbb\xbf" + column, utf16(column, true), row}) {
    const Array array = read_table(file_of(text), Type::u32);
    unsigned right = 0;
    for_each_chunk(array, [&](std::uint64_t first, Elements elements) {
      for (std::size_t i = 0; i < elements.size(); ++i) right += elements[i] == first + i ? 1 : 0;
    });
    CHECK(array.count() == count);
    CHECK(right == count);
  }
}

}  // namespace
}  // namespace warpemu::cli
