#include "runtime/cli/diff/recorded.hpp"

#include <algorithm>

namespace warpemu::cli {

using Recorded = diff::RecordedResults::Buffer;

RecordedExecution::RecordedExecution(const Job& job, const std::filesystem::path& recording)
    : Execution(job), results_(diff::read_results(recording)) {
  if (!results_.fault.empty()) return;
  for (const auto& [name, entry] : workspace().entries()) {
    const auto recorded = std::ranges::find(results_.buffers, name, &Recorded::name);
    if (recorded == results_.buffers.end()) {
      refuse("'{}' is the recording of another job: it has no buffer {}", recording.string(), quote(name));
    }
    if (recorded->bytes.size() != entry.buffer.size()) {
      refuse("'{}' is the recording of another job: {} has {} there, and {} here", recording.string(), quote(name),
             counted(recorded->bytes.size(), "byte"), entry.buffer.size());
    }
  }
}

Addresses RecordedExecution::addresses() const {
  Addresses addresses;
  for (const Recorded& buffer : results_.buffers) addresses[buffer.name] = buffer.address;
  return addresses;
}

Ending RecordedExecution::run() {
  Ending ending{.output = results_.output, .fault = results_.fault};
  for (const Recorded& recorded : results_.buffers) {
    if (!workspace().entries().contains(recorded.name)) continue;
    Buffer(workspace().find(recorded.name).buffer).write(recorded.bytes);
    if (recorded.varies) ending.unstable.insert(recorded.name);
  }
  return ending;
}

}  // namespace warpemu::cli
