#include "runtime/cli/recordings/junit.hpp"

#include <algorithm>
#include <span>
#include <string_view>

#include <fmt/core.h>

#include "frontend/source/decoding.hpp"

namespace warpemu::cli {
namespace {

using enum Verdict::Kind;

/// XML has no way to write a control character, or the last two characters of the first plane.
std::string escaped(std::string_view bytes) {
  // After the space, no bytes can pass for a byte order mark.
  const std::string text = frontend::decode_text(' ' + printable_lines(bytes));
  std::string xml;
  for (std::string_view rest = std::string_view(text).substr(1); !rest.empty(); rest.remove_prefix(1)) {
    if (rest.starts_with("\xef\xbf\xbe") || rest.starts_with("\xef\xbf\xbf")) {
      rest.remove_prefix(2);
      xml += '?';
    } else if (std::string_view("&<>\"").find(rest[0]) != std::string_view::npos) {
      xml += fmt::format("&#{};", static_cast<int>(rest[0]));
    } else {
      xml += rest[0];
    }
  }
  return xml;
}

std::string totals(std::span<const TestSuite> suites) {
  std::size_t tests = 0;
  std::size_t failures = 0;
  std::size_t errors = 0;
  std::size_t skips = 0;
  double seconds = 0;
  for (const TestSuite& suite : suites) {
    tests += suite.cases.size();
    failures += suite.count(differs);
    errors += suite.count(unreadable);
    skips += suite.count(skipped);
    for (const TestCase& test : suite.cases) seconds += test.seconds;
  }
  return fmt::format(R"(tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.3f}")", tests, failures, errors,
                     skips, seconds);
}

std::string outcome(const Verdict& verdict) {
  if (verdict.kind == agrees) return {};
  if (verdict.kind == varies) return fmt::format("<system-out>{}</system-out>", escaped(verdict.summary));
  const char* const element = verdict.kind == differs ? "failure" : verdict.kind == skipped ? "skipped" : "error";
  return fmt::format(R"(<{0} message="{1}">{2}</{0}>)", element, escaped(verdict.summary), escaped(verdict.details));
}

std::string property(std::string_view name, std::string_view value) {
  return fmt::format(R"(<property name="{}" value="{}"/>)", name, escaped(value));
}

}  // namespace

std::size_t TestSuite::count(Verdict::Kind kind) const {
  return std::ranges::count(cases, kind, [](const TestCase& test) { return test.verdict.kind; });
}

std::string junit_xml(const std::vector<TestSuite>& suites) {
  std::string xml = fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"warpemu replay\" {}>\n",
                                totals(suites));
  for (const TestSuite& suite : suites) {
    const std::string name = escaped(suite.name);
    xml += fmt::format("  <testsuite name=\"{}\" {}>\n    <properties>{}{}</properties>\n", name, totals({&suite, 1}),
                       property("card", suite.provenance.card), property("driver", suite.provenance.driver));
    for (const TestCase& test : suite.cases) {
      xml += fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"{:.3f}\">{}</testcase>\n", name,
                         escaped(test.name), test.seconds, outcome(test.verdict));
    }
    xml += "  </testsuite>\n";
  }
  return xml + "</testsuites>\n";
}

}  // namespace warpemu::cli
