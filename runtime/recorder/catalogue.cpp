#include "runtime/recorder/catalogue.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <iterator>
#include <utility>

#include "runtime/api/messages.hpp"
#include "runtime/api/parsing.hpp"
#include "runtime/cuda/api/devices.hpp"
#include "runtime/cuda/api/launches.hpp"
#include "runtime/recorder/real.hpp"

namespace warpemu::cuda::recorder {
namespace {

constexpr std::string_view nameless = "<ptx>";

std::string_view first_line(std::string_view text) { return text.substr(0, text.find('\n')); }

/// Stops at the first byte that differs, and so never reads beyond a shorter image.
bool lies_at(const void* address, std::string_view bytes) {
  return std::mismatch(bytes.begin(), bytes.end(), static_cast<const char*>(address)).first == bytes.end();
}

}  // namespace

const isa::DeviceProfile& profile_of(int device) {
  std::array<char, 256> product{};
  int major = 0;
  int minor = 0;
  REAL(cuDeviceGetName, product.data(), product.size() - 1, device);
  REAL(cuDeviceComputeCapability, &major, &minor, device);
  const auto profiles = isa::device_profiles();
  auto found = std::ranges::find(profiles, std::string_view(product.data()), &isa::DeviceProfile::product);
  if (found == profiles.end()) {
    const auto architecture = static_cast<unsigned>(10 * major + minor);
    found = std::ranges::find_if(profiles, [&](const auto& profile) { return profile.architecture <= architecture; });
  }
  return found != profiles.end() ? *found : profiles.back();
}

Code::Code(Source source, ModuleHandle module, LibraryHandle library)
    : source_(std::move(source)), module_handle_(module), library_handle_(library) {}

const isa::Module& Code::module(const isa::DeviceProfile& device) {
  if (source_) parse(device);
  if (!module_) throw InputError(failure_);
  return *module_;
}

void Code::parse(const isa::DeviceProfile& device) {
  try {
    units_ = std::exchange(source_, nullptr)(device);
    std::vector<PtxText> texts;
    for (const frontend::PtxUnit& unit : units_) texts.push_back({unit.text, unit.name});
    module_ = internal::parse_ptx(texts, device).module;
  } catch (const PtxError& error) {
    failure_ = fmt::format("warpemu refuses its PTX: {}", first_line(error.what()));
  } catch (const std::exception& error) {
    failure_ = first_line(error.what());
  }
}

const std::vector<diff::Unit>& Code::write_to(diff::Writer& writer) {
  for (const frontend::PtxUnit& unit : std::span(units_).subspan(written_.size())) {
    written_.push_back({unit.name, writer.add_text(unit.text)});
  }
  return written_;
}

const diff::Traits& Code::traits(std::uint32_t kernel) {
  if (!traits_.contains(kernel)) traits_[kernel] = diff::traits_of(*module_, kernel);
  return traits_[kernel];
}

std::optional<Code::Variable> Code::locate(const isa::Variable& variable) const {
  // Every unit has literals called `$str`, so the driver might show another's. No kernel writes them.
  if (variable.size == 0 || (units_.size() > 1 && variable.name.starts_with('$'))) return std::nullopt;
  Variable found;
  const char* const name = variable.name.c_str();
  const Status status = library_handle_ == LibraryHandle::none
                            ? PASS_ON(cuModuleGetGlobal_v2, &found.address, &found.bytes, module_handle_, name)
                        : variable.managed
                            ? PASS_ON(cuLibraryGetManaged, &found.address, &found.bytes, library_handle_, name)
                            : PASS_ON(cuLibraryGetGlobal, &found.address, &found.bytes, library_handle_, name);
  return status == Status::success && found.bytes == variable.size ? std::optional(found) : std::nullopt;
}

Entry Catalogue::identify(FunctionHandle handle) {
  if (const auto known = entries_.find(handle); known != entries_.end()) return known->second;
  // A graph's node gives the function of a kernel, which the program may never have asked for.
  const char* name = nullptr;
  if (PASS_ON(cuFuncGetName, &name, handle) != Status::success) return {"<unknown>"};
  for (auto next = kernels_.lower_bound({name, {}}); next != kernels_.end() && next->first == name; ++next) {
    FunctionHandle function = FunctionHandle::none;
    PASS_ON(cuKernelGetFunction, &function, next->second);
    if (function == handle) return {name, entries_[next->second].code};
  }
  return {name};
}

void Catalogue::add(FunctionHandle handle, ModuleHandle module, const char* name) {
  entries_[handle] = {name, loaded[static_cast<std::uintptr_t>(module)]};
}

void Catalogue::add(FunctionHandle handle, LibraryHandle library, const char* name) {
  entries_[handle] = {name, loaded[static_cast<std::uintptr_t>(library)], true};
  kernels_.emplace(name, handle);
}

void Catalogue::add_function_of(FunctionHandle handle, FunctionHandle kernel) {
  if (entries_.contains(kernel)) entries_[handle] = {entries_[kernel].name, entries_[kernel].code};
}

void Catalogue::unload(std::uintptr_t owner) {
  const auto node = loaded.extract(owner);
  if (!node) return;
  std::erase_if(loaded, [&](const auto& other) { return other.second == node.mapped(); });
  std::erase_if(entries_, [&](const auto& entry) { return entry.second.code == node.mapped(); });
  std::erase_if(kernels_, [&](const auto& kernel) { return !entries_.contains(kernel.second); });
}

Code::Source Catalogue::source_at(const void* image) const {
  for (const auto& [bytes, source] : linked_) {
    if (lies_at(image, bytes)) return source;
  }
  try {
    return
        [copy = frontend::Image::copy(image)](const isa::DeviceProfile& device) { return copy.ptx(device, nameless); };
  } catch (const frontend::ImageError& error) {
    return [error](const isa::DeviceProfile&) -> Units { throw error; };
  }
}

Code::Source Catalogue::source_in(std::string bytes, std::string name) {
  if (name.empty()) name = nameless;
  return [image = frontend::Image::of(std::move(bytes)), name = std::move(name)](const isa::DeviceProfile& device) {
    return image.ptx(device, name);
  };
}

Code::Source Catalogue::source_in_file(const char* path) {
  std::ifstream file(path, std::ios::binary);
  return source_in({std::istreambuf_iterator<char>(file), {}}, path);
}

void Catalogue::complete_link(LinkHandle link, std::string_view image) {
  linked_[std::string(image)] = [inputs = links[link]](const isa::DeviceProfile& device) {
    Units units;
    for (const Code::Source& input : inputs) std::ranges::move(input(device), std::back_inserter(units));
    return units;
  };
}

}  // namespace warpemu::cuda::recorder
