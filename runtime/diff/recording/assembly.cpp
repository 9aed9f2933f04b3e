#include "runtime/diff/recording/assembly.hpp"

#include <algorithm>
#include <set>

#include "runtime/api/messages.hpp"
#include "runtime/api/output_file.hpp"
#include "runtime/diff/recording/order.hpp"
#include "runtime/diff/recording/reader.hpp"
#include "runtime/diff/recording/writer.hpp"

namespace warpemu::diff {
namespace {

namespace fs = std::filesystem;

void give_names(RecordedLaunch& launch, const Reader& draft, const RecordedJob& job) {
  for (Unit& unit : launch.units) {
    const auto found = job.file_names.find(draft.read_text(unit.text));
    if (found != job.file_names.end()) unit.name = found->second;
  }
  for (Region& region : launch.regions) {
    const auto found = job.memory_names.find(region.address);
    if (region.kind == Region::Kind::allocation && found != job.memory_names.end()) region.name = found->second;
  }
}

void copy_launches(const Reader& draft, const std::optional<RecordedJob>& job, Writer& writer, Assembled& summary) {
  std::map<Content, Content> copies;
  for (RecordedLaunch launch : draft.launches()) {
    if (job) give_names(launch, draft, *job);
    for (const Unit& unit : launch.units) {
      if (!copies.contains(unit.text)) copies[unit.text] = writer.add_text(draft.read_text(unit.text));
    }
    for_each_content(launch, [&](Content& content) {
      if (!copies.contains(content)) copies[content] = writer.add_memory(draft.read(content));
      content = copies[content];
    });
    writer.add(launch);
    ++summary.launches;
    summary.varying += std::ranges::any_of(launch.regions, &Region::varies) ? 1 : 0;
    if (!launch.reason.empty()) ++summary.marks[{launch.kernel, launch.reason}];
  }
}

void add_results(const RecordedResults& results, Writer& writer) {
  JobResults stored{.output = writer.add_text(results.output), .fault = results.fault};
  for (const RecordedResults::Buffer& buffer : results.buffers) {
    stored.buffers.push_back({buffer.name, buffer.address, writer.add_memory(buffer.bytes)});
  }
  writer.add(stored);
}

}  // namespace

Assembled assemble(const fs::path& drafts, const fs::path& file, const std::optional<RecordedJob>& job) {
  if (fs::exists(drafts / RecordingOrder::failure)) {
    internal::refuse("the recorder could not write all its launches, so '{}' is left as it was", file.string());
  }
  internal::OutputFile output(file);
  std::optional<Writer> writer;
  Assembled summary;
  for (const fs::path& path : std::set<fs::path>(fs::directory_iterator(drafts), {})) {
    if (fs::file_size(path) < layout::file_header_bytes) continue;
    const Reader draft(path, Reader::Ending::optional);
    if (draft.launches().empty()) continue;
    if (!writer) {
      summary.provenance = draft.provenance();
      writer.emplace([&](auto bytes) { output.write(bytes); }, summary.provenance, Writer::Effort::thorough);
    }
    copy_launches(draft, job, *writer, summary);
  }
  if (!writer) return summary;
  if (job) add_results(job->results, *writer);
  writer->finish();
  output.commit();
  return summary;
}

}  // namespace warpemu::diff
