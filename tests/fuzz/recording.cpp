// Hardly any change to a recording gets past its checksums. So an input may also be its records, unpacked: each is
// `separator`, its tag and its bytes. They are packed here, and given their end.
#include <zstd.h>

#include "runtime/cli/recordings/verdict.hpp"
#include "tests/fuzz/targets.hpp"

namespace warpemu::fuzz {
namespace {

namespace layout = diff::layout;

constexpr std::string_view separator = "\n-record-";
/// In the order of `layout::Counts`.
constexpr std::string_view counted_tags = "CBLR";

template <class Value>
std::string bytes_of(const Value& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string record(char tag, std::string_view bytes) {
  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  frame.resize(ZSTD_compress(frame.data(), frame.size(), bytes.data(), bytes.size(), 1));
  return tag + bytes_of(static_cast<std::uint32_t>(frame.size())) + frame;
}

std::string packed(std::string_view records) {
  std::string file = std::string(layout::magic) + bytes_of(layout::version);
  layout::Counts counts{};
  while (records.size() > separator.size()) {
    const char tag = records[separator.size()];
    records.remove_prefix(separator.size() + 1);
    const std::string_view bytes = records.substr(0, records.find(separator));
    records.remove_prefix(bytes.size());
    file += record(tag, bytes);
    if (const std::size_t kind = counted_tags.find(tag); kind != std::string_view::npos) ++counts.at(kind);
  }
  return file + record(static_cast<char>(layout::Tag::end), bytes_of(counts));
}

}  // namespace

void replay_recording(std::string_view input) {
  const diff::Reader reader(saved_as("input.wrec", input.starts_with(separator) ? packed(input) : input));
  reader.check_contents();
  cli::RecordedModules modules(reader, isa::default_device());
  const Options options{.threads = 1, .engine = Engine::interpreter, .timeout = 0.05, .bounds = Bounds::granule};
  for (const diff::RecordedLaunch& launch : reader.launches())
    (void)cli::replay(reader, launch, modules, options, true);
}

}  // namespace warpemu::fuzz
