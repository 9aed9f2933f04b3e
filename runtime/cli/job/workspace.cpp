#include "runtime/cli/job/workspace.hpp"

#include <algorithm>
#include <functional>
#include <new>
#include <variant>
#include <vector>

#include "runtime/api/state.hpp"
#include "runtime/cli/job/images.hpp"

namespace warpemu::cli {
namespace {

Array variable_contents(const Declaration& variable, const Buffer& memory, std::uint64_t seed) {
  ArrayContext context{.name = variable.name, .seed = seed};
  if (variable.spec.type) context.default_shape = Shape{memory.size() / isa::bytes_of(*variable.spec.type)};
  Array contents = make_array(variable.spec, context);
  if (contents.bytes() > memory.size() || (contents.bytes() == 0 && !variable.spec.shape)) {
    refuse("the variable {} has {}, which is no room for {} of {}", quote(variable.name),
           counted(memory.size(), "byte"), counted(std::max<std::uint64_t>(contents.count(), 1), "element"),
           isa::name_of(contents.type));
  }
  return contents;
}

Buffer allocate(Device& device, const std::string& name, std::uint64_t bytes, const Addresses& wanted) {
  const auto& core = internal::Access::state(device).core;
  const auto address = wanted.find(name);
  try {
    if (address != wanted.end() &&
        core->machine.memory().place(address->second, bytes, emulator::Allocation::Kind::buffer, name) != nullptr) {
      return internal::Access::make<Buffer>(core, nullptr, address->second, bytes);
    }
  } catch (const std::bad_alloc&) {
    // The device says why.
  }
  return device.allocate(bytes, name);
}

}  // namespace

Workspace::Workspace(const Job& job, Device& device, const Module& module, const Addresses& wanted) {
  // A buffer that may lie anywhere must not take the place of one that may not.
  std::vector<std::reference_wrapper<const Declaration>> buffers(job.buffers.begin(), job.buffers.end());
  std::ranges::stable_partition(buffers, [](const Declaration& buffer) { return buffer.address.has_value(); });
  for (const Declaration& buffer : buffers) {
    buffer.origin.blame([&] {
      const Array contents = make_array(buffer.spec, {.name = buffer.name, .seed = job.seed});
      Buffer memory = allocate(device, buffer.name, contents.bytes(),
                               buffer.address ? Addresses{{buffer.name, *buffer.address}} : wanted);
      if (buffer.address && memory.address() != *buffer.address) {
        refuse("{} cannot lie at {:#x}: that range is taken, reserved or empty", quote(buffer.name), *buffer.address);
      }
      // New memory is zero already, and costs nothing until it is touched.
      if (buffer.spec.fill && !std::holds_alternative<Zeros>(*buffer.spec.fill)) copy(contents, memory);
      add(buffer.name, contents, memory);
    });
  }
  for (const Declaration& variable : job.variables) {
    variable.origin.blame([&] {
      Buffer memory = module.variable(variable.name);
      const Array contents = variable_contents(variable, memory, job.seed);
      if (variable.spec.fill) copy(contents, memory);
      add(variable.name, contents, memory);
    });
  }
  for (const ImageDeclaration& image : job.images) image.origin.blame([&] { add(image, module); });
}

void Workspace::add(const ImageDeclaration& declaration, const Module& module) {
  const std::string& name = declaration.name;
  if (entries_.contains(name) || images_.contains(name)) refuse("the name {} is taken", quote(name));
  const Entry& entry = *declaration.buffer.origin.blame([&] { return &find(declaration.buffer.text); });
  const Image& image = images_.emplace(name, make_image(declaration, entry.buffer, entry.array)).first->second;
  if (const std::optional<Text>& variable = declaration.variable) {
    variable->origin.blame([&] { bind(image, module.variable(variable->text)); });
  }
}

const Image* Workspace::find_image(std::string_view name) const {
  const auto found = images_.find(name);
  return found != images_.end() ? &found->second : nullptr;
}

void Workspace::add(const std::string& name, const Array& layout, const Buffer& buffer) {
  if (entries_.contains(name)) refuse("{} names both a buffer and a variable", quote(name));
  entries_.emplace(name, Entry{buffer, buffer_array(layout.type, layout.shape, buffer)});
}

const Workspace::Entry& Workspace::find(std::string_view name) const {
  if (const auto found = entries_.find(name); found != entries_.end()) return found->second;
  if (images_.contains(name)) refuse("{} is a texture or a surface: name its buffer here", quote(name));
  if (entries_.empty()) refuse("unknown buffer {}: none is declared", quote(name));
  std::vector<std::string_view> names;
  for (const auto& [known, entry] : entries_) names.push_back(known);
  refuse_unknown("buffer", name, names);
}

std::uint64_t Workspace::offset_of(const Selection& selection) const {
  return selection.first.value_or(0) * isa::bytes_of(find(selection.name).array.type);
}

std::string Workspace::digests() const {
  std::string lines;
  for (const auto& [name, entry] : entries_) {
    std::size_t hash = 0;
    for_each_chunk(entry.array, [&](std::uint64_t /*first*/, Elements elements) {
      const std::string_view bytes(reinterpret_cast<const char*>(elements.bytes().data()), elements.bytes().size());
      hash = 31 * hash + std::hash<std::string_view>{}(bytes);
    });
    lines += fmt::format("{} {}\n", name, hash);
  }
  return lines;
}

Array Workspace::select(const Selection& selection) const {
  const Array& whole = find(selection.name).array;
  if (!selection.first) return whole;
  const std::uint64_t end = selection.end.value_or(whole.count());
  if (*selection.first > end || end > whole.count()) {
    refuse("{} is no range of the {} of {}", quote(selection.text), counted(whole.count(), "element"), selection.name);
  }
  return slice(whole, *selection.first, end - *selection.first);
}

}  // namespace warpemu::cli
