#include "runtime/diff/recording/order.hpp"

#include <algorithm>
#include <cstdlib>
#include <iomanip>
#include <sstream>

#include "runtime/api/cpp_names.hpp"
#include "runtime/api/messages.hpp"

namespace warpemu::diff {
namespace {

constexpr const char* variable = "WARPEMU_RECORDING_ORDER";

}  // namespace

RecordingOrder RecordingOrder::from_environment() {
  const char* const text = std::getenv(variable);
  std::istringstream fields(text != nullptr ? text : "");
  fields.imbue(std::locale::classic());
  RecordingOrder order;
  std::chrono::milliseconds::rep patience = 0;
  std::chrono::milliseconds::rep timeout = 0;
  if (!(fields >> order.folder >> order.driver >> order.twice >> patience >> timeout)) {
    internal::refuse("this libcuda.so.1 works only under 'warpemu record'");
  }
  order.patience = std::chrono::milliseconds(patience);
  order.timeout = std::chrono::milliseconds(timeout);
  for (std::string kernel; fields >> std::quoted(kernel);) order.kernels.push_back(kernel);
  return order;
}

void RecordingOrder::put_in_environment() const {
  std::ostringstream fields;
  fields << folder << ' ' << driver << ' ' << twice << ' ' << patience.count() << ' ' << timeout.count();
  for (const std::string& kernel : kernels) fields << ' ' << std::quoted(kernel);
  ::setenv(variable, fields.str().c_str(), 1);
}

bool is_chosen(const std::string& kernel, std::span<const std::string> names) {
  return names.empty() || std::ranges::any_of(names, [&](const std::string& name) {
           return name == kernel || internal::answers_to(internal::cpp_signature(kernel), name);
         });
}

}  // namespace warpemu::diff
