#include "runtime/cuda/memory/transfers.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "emulator/memory/copy.hpp"
#include "runtime/cuda/memory/tools.hpp"
#include "runtime/cuda/status.hpp"

namespace warpemu::cuda {
namespace {

/// A side's memory before its offsets are applied. Linear memory has no bounds but its allocation's.
Layout layout_of(const Side3D& side, const Copy3D& copy) {
  if (side.type == MemoryType::array) return cuda::layout_of(side.array);
  require(side.type == MemoryType::host || side.type == MemoryType::device || side.type == MemoryType::unified);
  const std::size_t pitch = side.pitch != 0 ? side.pitch : multiply_add(1, side.x_bytes, copy.width_bytes);
  const bool has_layers = copy.depth > 1 || side.z != 0;
  return {.address = side.type == MemoryType::host ? address_of(side.host) : side.device,
          .row_bytes = pitch,
          .pitch = pitch,
          .rows = has_layers && side.height != 0 ? side.height : multiply_add(1, side.y, copy.height),
          .layers = SIZE_MAX};
}

Copy::Side locate(const Side3D& side, const Copy3D& copy) {
  const Layout layout = layout_of(side, copy);
  const auto fits = [](std::size_t offset, std::size_t count, std::size_t room) {
    return count <= room && offset <= room - count;
  };
  require(side.level == 0 && fits(side.x_bytes, copy.width_bytes, layout.row_bytes) &&
          fits(side.y, copy.height, layout.rows) && fits(side.z, copy.depth, layout.layers));
  const std::size_t layer_pitch = multiply_add(layout.pitch, layout.rows);
  const auto offset_of = [&](std::size_t x, std::size_t y, std::size_t z) {
    return multiply_add(z, layer_pitch, multiply_add(y, layout.pitch, x));
  };
  const DeviceAddress start = multiply_add(1, layout.address, offset_of(side.x_bytes, side.y, side.z));
  const std::size_t span = offset_of(copy.width_bytes, copy.height - 1, copy.depth - 1);
  const Residence residence = residence_of(start, span);
  if (side.type == MemoryType::device && residence == Residence::pageable) {
    refuse_copy(start, "a copy has a host pointer where its direction calls for device memory");
  }
  return {start, layout.pitch, layer_pitch, span, residence};
}

/// 0 for memory that no kernel can reach.
DeviceAddress row_of(const Copy::Side& side, std::size_t y, std::size_t z) {
  return side.residence == Residence::pageable ? 0 : side.start + z * side.layer_pitch + y * side.pitch;
}

void copy_rows(const Copy& copy, std::byte* to, const std::byte* from) {
  for (std::size_t z = 0; z < copy.given.depth; ++z) {
    for (std::size_t y = 0; y < copy.given.height; ++y) {
      announce_copy(row_of(copy.to, y, z), row_of(copy.from, y, z), copy.given.width_bytes);
      emulator::copy_bytes(to + z * copy.to.layer_pitch + y * copy.to.pitch,
                           from + z * copy.from.layer_pitch + y * copy.from.pitch, copy.given.width_bytes);
    }
  }
}

void fill_row(std::byte* row, const Fill& fill) {
  const auto fill_with = [&]<class Element>(Element value) {
    if (fill.width == 1) return emulator::copy_bytes(row, reinterpret_cast<const std::byte*>(&value), sizeof value);
    std::fill_n(reinterpret_cast<Element*>(row), fill.width, value);
  };
  const std::uint32_t low_byte = fill.value & 0xff;
  if (fill.element_bytes == 1 || fill.value == 0) {
    std::memset(row, static_cast<int>(low_byte), fill.width * fill.element_bytes);
  } else if (fill.element_bytes == 2) {
    fill_with(static_cast<std::uint16_t>(fill.value));
  } else {
    fill_with(fill.value);
  }
}

}  // namespace

Copy::Copy(const Copy3D& request) : given(request) {
  if (is_empty()) return;
  from = locate(given.from, given);
  to = locate(given.to, given);
}

void Copy::stage_source() {
  const std::byte* const source = pointer_to(from.start);
  staged = std::make_shared<std::vector<std::byte>>(source, source + from.span);
  from.start = address_of(staged->data());
}

CheckedFill::CheckedFill(const Fill& request) : given(request) {
  const unsigned element = given.element_bytes;
  require(element == 1 || element == 2 || element == 4);
  if (given.width == 0 || given.height == 0) return;
  const std::size_t row_bytes = multiply_add(given.width, element);
  require(given.to % element == 0 && (given.height == 1 || (given.pitch >= row_bytes && given.pitch % element == 0)));
  span = multiply_add(given.height - 1, given.pitch, row_bytes);
  residence = residence_of(given.to, span);
  require(residence != Residence::pageable);
}

Ticket submit(Copy copy, Slot slot) {
  if (copy.is_empty()) return submit_marker(slot);
  const bool to_device = copy.to.residence == Residence::device;
  const char* const name = copy.from.residence == Residence::device ? (to_device ? "copy on device" : "copy to host")
                                                                    : (to_device ? "copy to device" : "copy on host");
  return submit_transfer(slot, name, [copy = std::move(copy)] {
    const auto find = [](const Copy::Side& side) { return host_address(side.start, side.span, side.residence); };
    copy_rows(copy, find(copy.to), find(copy.from));
  });
}

Ticket submit(const CheckedFill& fill, Slot slot) {
  if (fill.span == 0) return submit_marker(slot);
  return submit_transfer(slot, "fill", [fill] {
    std::byte* const start = host_address(fill.given.to, fill.span, fill.residence);
    for (std::size_t y = 0; y < fill.given.height; ++y) {
      announce_copy(fill.given.to + y * fill.given.pitch, 0, fill.given.width * fill.given.element_bytes);
      fill_row(start + y * fill.given.pitch, fill.given);
    }
  });
}

}  // namespace warpemu::cuda
