#include "runtime/api/profile/reports.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <exception>
#include <functional>

#include "emulator/model/streams/work_log.hpp"
#include "emulator/observers/group.hpp"
#include "emulator/observers/profiler/profiler.hpp"
#include "runtime/api/devices.hpp"
#include "runtime/api/messages.hpp"
#include "runtime/api/output_file.hpp"
#include "runtime/api/profile/profile.hpp"
#include "runtime/api/ranks.hpp"

namespace warpemu::internal {
namespace {

struct Report {
  std::string Options::* file;
  std::string (*make)(const profile::Profile& profile);
};

constexpr auto reports = std::to_array<Report>({
    {&Options::profile_json, profile::to_json},
    {&Options::profile_html, profile::to_page},
    {&Options::profile_lcov, profile::to_lcov},
});

std::string own_file(const std::string& name) {
  return name.empty() ? name : std::filesystem::absolute(file_of_this_rank(name)).string();
}

/// The earliest time for a file that is not there.
std::filesystem::file_time_type last_change(const std::string& file) {
  std::error_code error;
  return std::filesystem::last_write_time(file, error);
}

}  // namespace

bool ProfileReports::are_asked_for(const Options& options) {
  return options.profile ||
         std::ranges::any_of(reports, [&](const Report& report) { return !(options.*report.file).empty(); });
}

void ProfileReports::check_files(const Options& options) {
  for (const Report& report : reports) {
    if (const std::string& name = options.*report.file; !name.empty()) OutputFile::check(file_of_this_rank(name));
  }
}

ProfileReports::ProfileReports(const Options& options)
    : options_(options),
      work_log_(std::make_unique<emulator::WorkLog>()),
      profiler_(emulator::Profiler::make(std::bind_front(&emulator::WorkLog::note_instructions, work_log_.get()))) {
  check_files(options);
  for (const Report& report : reports) {
    const std::string& file = options_.*report.file = own_file(options.*report.file);
    changes_at_start_[file] = last_change(file);
  }
}

ProfileReports::~ProfileReports() = default;

void ProfileReports::join(emulator::ObserverGroup& group) const {
  // In this order, the log hears of a grid's instructions before it hears of its end.
  group.add(*profiler_);
  // The log cannot tell one device's work from another's.
  if (options_.device_count == 1) group.add(*work_log_);
}

void ProfileReports::note_module(const std::shared_ptr<const isa::Module>& module, const std::vector<PtxText>& texts) {
  if (!options_.profile_html.empty()) texts_.keep(module, texts);
}

profile::Profile ProfileReports::analyse() const {
  profile::Profile found = profile::analyse(profiler_->snapshot(), device_of(options_), texts_);
  found.timeline = profile::estimate_timeline(*work_log_, found);
  return found;
}

void ProfileReports::finish() const {
  const profile::Profile found = analyse();
  if (options_.profile) std::fputs(to_table(found).c_str(), stderr);
  std::exception_ptr failure;
  for (const Report& report : reports) {
    const std::string& name = options_.*report.file;
    // A process that has left the kernels to its children must not replace their profile with an empty one.
    if (name.empty() || (found.kernels.empty() && last_change(name) != changes_at_start_.at(name))) continue;
    try {
      write_file(name, report.make(found));
    } catch (const InputError&) {
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace warpemu::internal
