// The records that are JSON: `Provenance`, `RecordedLaunch` and `JobResults`.
#pragma once

#include <string>
#include <string_view>

namespace warpemu::diff {

template <class Record>
[[nodiscard]] std::string encode(const Record& record);

/// Throws `InputError` for text that is no such record.
template <class Record>
[[nodiscard]] Record decode(std::string_view json);

}  // namespace warpemu::diff
