#include "runtime/cuda/code/images.hpp"

#include <bit>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <system_error>
#include <utility>

#include "runtime/api/core.hpp"
#include "runtime/api/messages.hpp"
#include "runtime/cuda/driver.hpp"

namespace warpemu::cuda {
namespace {

/// Programs cache linked images, hence the version. What follows is one field that holds a name and a text for each
/// unit, as fields again. A field is its size, in 64 bits, and then its bytes.
constexpr std::string_view linked_magic = "warpemu linked PTX, version 1\n";
constexpr std::string_view nameless = "<ptx>";
/// Those of CUDA 13.0.
constexpr unsigned jit_option_count = 35;

std::string field(std::string_view bytes) {
  const auto size = std::bit_cast<std::array<char, sizeof(std::uint64_t)>>(std::uint64_t{bytes.size()});
  return std::string(size.begin(), size.end()).append(bytes);
}

std::uint64_t size_of_field(const char* start) {
  std::uint64_t size = 0;
  std::memcpy(&size, start, sizeof size);
  return size;
}

std::string_view take_field(std::string_view& rest) {
  if (rest.size() < sizeof(std::uint64_t) || size_of_field(rest.data()) > rest.size() - sizeof(std::uint64_t)) {
    refuse_loudly(Status::invalid_image, "the image from cuLinkComplete is cut short or damaged");
  }
  const std::string_view bytes = rest.substr(sizeof(std::uint64_t), size_of_field(rest.data()));
  rest.remove_prefix(sizeof(std::uint64_t) + bytes.size());
  return bytes;
}

Units unpack(std::string_view fields) {
  Units units;
  while (!fields.empty()) units.push_back({std::string(take_field(fields)), std::string(take_field(fields))});
  return units;
}

/// Programs try another image after some of these.
Status status_of_bad(const std::string& text) {
  constexpr std::string_view directive = ".version";
  const std::size_t start = text.find(directive);
  if (start == std::string::npos) return Status::invalid_image;
  char* end = nullptr;
  const unsigned long major = std::strtoul(&text[start + directive.size()], &end, 10);
  const unsigned long minor = *end == '.' ? std::strtoul(end + 1, nullptr, 10) : 0;
  return major * 10 + minor > driver().profile().ptx_version ? Status::unsupported_ptx_version : Status::invalid_ptx;
}

template <class Names>
std::uint32_t index_of(const Names& names, const char* name) {
  require(at(name) != '\0');
  const auto found = names.find(name);
  require(found != names.end(), Status::not_found);
  return found->second;
}

}  // namespace

Units units_at(const void* image) {
  const char* const start = &at(static_cast<const char*>(image));
  if (std::strncmp(start, linked_magic.data(), linked_magic.size()) != 0) {
    return frontend::Image::view(image).ptx(driver().profile(), nameless);
  }
  const char* const contents = start + linked_magic.size();
  return unpack({contents + sizeof(std::uint64_t), size_of_field(contents)});
}

Units units_in(std::string bytes, std::string_view name) {
  if (!bytes.starts_with(linked_magic)) {
    return frontend::Image::of(std::move(bytes)).ptx(driver().profile(), name.empty() ? nameless : name);
  }
  std::string_view contents = std::string_view(bytes).substr(linked_magic.size());
  return unpack(take_field(contents));
}

Units units_in_file(const char* path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(&at(path), "rbe"), std::fclose);
  std::string bytes;
  std::array<char, 16384> block{};
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    bytes.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
  }
  if (!file || std::ferror(file.get()) != 0) {
    const std::string reason = std::generic_category().message(errno);
    refuse_loudly(Status::file_not_found, fmt::format("cannot read {}: {}", internal::quote(path), reason));
  }
  return units_in(std::move(bytes), path);
}

std::string linked_image(const Units& units) {
  std::string fields;
  for (const frontend::PtxUnit& unit : units) fields += field(unit.name) + field(unit.text);
  return std::string(linked_magic) + field(fields);
}

JitLogs::JitLogs(unsigned count, const JitOption* options, void** values) {
  require(count == 0 || (options != nullptr && values != nullptr));
  for (unsigned i = 0; i < count; ++i) {
    require(static_cast<unsigned>(options[i]) < jit_option_count);
    switch (options[i]) {
      case JitOption::wall_time: values[i] = nullptr; break;
      case JitOption::info_log: info_.buffer = static_cast<char*>(values[i]); break;
      case JitOption::info_log_bytes: info_.size = &values[i]; break;
      case JitOption::error_log: errors_.buffer = static_cast<char*>(values[i]); break;
      case JitOption::error_log_bytes: errors_.size = &values[i]; break;
    }
  }
  for (Log* log : {&info_, &errors_}) {
    // The slot holds an unsigned in place of a pointer; callers may leave its upper half unset.
    if (log->buffer != nullptr && log->size != nullptr)
      log->capacity = static_cast<unsigned>(std::bit_cast<std::uintptr_t>(*log->size));
    log->write("");
  }
}

bool JitLogs::complain(std::string_view text) const {
  errors_.write(text);
  return errors_.capacity != 0;
}

void JitLogs::Log::write(std::string_view text) const {
  if (capacity == 0) return;
  const std::uintptr_t length = text.copy(buffer, capacity - 1);
  buffer[length] = '\0';
  *size = std::bit_cast<void*>(length);
}

Code::Code(const Units& units, const JitLogs& logs) {
  std::vector<PtxText> texts;
  for (const frontend::PtxUnit& unit : units) texts.push_back({unit.text, unit.name});
  try {
    // A compiler registers even a source file that has no device code.
    const internal::ParsedPtx parsed =
        units.empty() ? internal::ParsedPtx{std::make_shared<isa::Module>()} : driver().core().parse(texts);
    module = parsed.module;
    if (!parsed.warnings.empty()) logs.inform(parsed.warnings);
  } catch (const PtxError& error) {
    if (!logs.complain(error.what())) report_once(error.what());
    throw Refusal(status_of_bad(units.front().text));
  }
  for (std::uint32_t index = 0; index < module->functions.size(); ++index) {
    const isa::Function& function = module->functions[index];
    if (function.is_kernel && function.is_defined) kernels.emplace(function.name, index);
  }
  for (std::uint32_t index = 0; index < module->variables.size(); ++index) {
    if (!module->variables[index].owner) variables.emplace(module->variables[index].name, index);
  }
}

std::uint32_t Code::kernel_named(const char* name) const { return index_of(kernels, name); }
std::uint32_t Code::variable_named(const char* name) const { return index_of(variables, name); }
bool Code::is_managed(std::uint32_t variable) const { return module->variables[variable].managed; }
const std::string& Code::name_of(std::uint32_t kernel) const { return module->functions[kernel].name; }

void Code::describe_parameter(std::uint32_t kernel, std::size_t index, std::size_t* offset, std::size_t* bytes) const {
  const isa::Function& function = module->functions[kernel];
  require(index < function.parameters.size());
  at(offset) = emulator::lay_out_parameters(*module, function).offsets[index];
  offer(bytes, module->variables[function.parameters[index].index].size);
}

}  // namespace warpemu::cuda
