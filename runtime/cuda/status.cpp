#include "runtime/cuda/status.hpp"

#include <functional>
#include <mutex>
#include <new>
#include <string>
#include <unordered_set>

#include <warpemu/error.hpp>

#include "frontend/images/image_error.hpp"
#include "runtime/api/report.hpp"
#include "runtime/cuda/fault_status.hpp"
#include "runtime/cuda/guest/immortal.hpp"
#include "runtime/cuda/guest/reports.hpp"

namespace warpemu::cuda {
namespace {

struct Reported {
  static constexpr std::size_t most_remembered = 4096;

  std::mutex mutex;
  std::unordered_set<std::size_t> hashes;
};

void report_error(std::string_view reason) { report_once("warpemu: error: " + std::string(reason)); }

Status explain_current_exception() {
  try {
    throw;
  } catch (const Refusal& refusal) {
    if (!refusal.reason.empty()) report_error(refusal.reason);
    return refusal.status;
  } catch (const emulator::Fault& fault) {
    report_once(internal::render(fault, "error"));
    return status_of(fault);
  } catch (const frontend::ImageError& error) {
    report_error(error.what());
    return error.kind == frontend::ImageError::Kind::damaged ? Status::invalid_image : Status::no_binary_for_gpu;
  } catch (const InputError& error) {
    report_error(error.what());
    return Status::invalid_value;
  } catch (const std::bad_alloc&) {
    return Status::out_of_memory;
  } catch (const std::exception& error) {
    report_error(error.what());
    return Status::unknown;
  }
}

}  // namespace

void report_once(std::string_view text) noexcept {
  try {
    auto& reported = immortal<Reported>();
    const std::scoped_lock lock(reported.mutex);
    if (reported.hashes.size() == Reported::most_remembered) reported.hashes.clear();
    if (reported.hashes.insert(std::hash<std::string_view>{}(text)).second) report(text);
  } catch (const std::exception&) {
    report(text);
  }
}

void refuse_loudly(Status status, std::string_view reason) {
  report_error(reason);
  throw Refusal(status);
}

Status status_of(const emulator::Fault& fault) noexcept { return status_of(fault.kind); }

Status status_of_current_exception() noexcept {
  try {
    return explain_current_exception();
  } catch (...) {
    return Status::unknown;
  }
}

}  // namespace warpemu::cuda
