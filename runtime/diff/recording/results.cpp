#include "runtime/diff/recording/results.hpp"

#include <set>

#include "runtime/api/messages.hpp"
#include "runtime/diff/recording/reader.hpp"

namespace warpemu::diff {

RecordedResults read_results(const std::filesystem::path& path) {
  const Reader reader(path);
  if (!reader.results()) {
    internal::refuse("'{0}' is the recording of a program, not of a launch file; check it with 'warpemu replay {0}'",
                     path.string());
  }
  std::set<std::uint64_t> varying;
  for (const RecordedLaunch& launch : reader.launches()) {
    for (const Region& region : launch.regions) {
      if (region.varies) varying.insert(region.address);
    }
  }
  const JobResults& stored = *reader.results();
  std::uint64_t bytes = 0;
  for (const JobResults::Buffer& buffer : stored.buffers) bytes += reader.size_of(buffer.bytes);
  reader.check_room(bytes);
  RecordedResults results{
      .card = reader.provenance().card, .output = reader.read_text(stored.output), .fault = stored.fault};
  for (const JobResults::Buffer& buffer : stored.buffers) {
    results.buffers.push_back(
        {buffer.name, buffer.address, reader.read(buffer.bytes), varying.contains(buffer.address)});
  }
  return results;
}

}  // namespace warpemu::diff
