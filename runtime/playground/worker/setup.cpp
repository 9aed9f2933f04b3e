#include "runtime/playground/worker/setup.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "runtime/api/settings.hpp"
#include "runtime/cli/job/arguments.hpp"
#include "runtime/cli/job/images.hpp"
#include "runtime/cli/text.hpp"
#include "runtime/playground/limits.hpp"

namespace warpemu::playground {
namespace {

using cli::Origin;
using cli::quote;
using cli::refuse;

/// In place of a kernel's name. Its arguments are where from and where to.
constexpr std::string_view copy_name = "(copy)";

std::string word(const Fields& fields, std::string_view key) { return std::string(cli::trim(fields.text(key))); }

std::uint64_t count(const Fields& fields, std::string_view key) {
  const std::string text = word(fields, key);
  const auto number = text.empty() ? 0 : cli::to_count(text);
  if (!number) refuse("{}: {} is not a whole number", key, quote(text));
  return *number;
}

/// `16,16` or `16x16`.
cli::Shape extents(const Fields& fields, std::string_view key) {
  std::string text = word(fields, key);
  if (!cli::to_count(text)) std::ranges::replace(text, 'x', ',');
  cli::Shape shape;
  for (const std::string_view part : cli::split(text.empty() ? "1" : std::string_view(text), ',')) {
    const auto extent = cli::to_count(part);
    if (!extent) refuse("{}: {} is not a size such as 64 or 16x16", key, quote(fields.text(key)));
    shape.push_back(*extent);
  }
  return shape;
}

/// Whatever else `parse_fill` is given, it looks for on the disk.
cli::Fill read_fill(const std::string& text) {
  if (text.empty() || text == "zeros") return cli::Zeros{};
  const std::string_view head = cli::cut(text, ':').head;
  if (head == "iota" || head == "random") return cli::parse_fill(text);
  cli::List list;
  for (const std::string_view value : cli::split(text, ',')) {
    if (cli::classify_literal(value) == cli::Literal::none) {
      refuse("{} is not zeros, iota, random or a number; the playground reads no files", quote(value));
    }
    list.values.emplace_back(value);
  }
  return list;
}

std::vector<cli::Declaration> read_buffers(const Fields& setup) {
  std::vector<cli::Declaration> buffers;
  std::uint64_t bytes = 0;
  for (const Fields& fields : setup.list("buffers")) {
    cli::Declaration buffer{.name = word(fields, "name")};
    buffer.origin = Origin("buffer " + quote(buffer.name));
    buffer.origin.blame([&] {
      cli::check_buffer_name(buffer.name);
      if (std::ranges::count(buffers, buffer.name, &cli::Declaration::name) != 0) refuse("the name is taken");
      const isa::Type type = cli::element_type(word(fields, "type"));
      buffer.spec = {type, extents(fields, "shape"), read_fill(word(fields, "fill"))};
      bytes += cli::count_of(*buffer.spec.shape) * isa::bytes_of(type);
      if (bytes > limits::buffer_bytes) {
        refuse("the playground's buffers can take {} MiB in all", limits::buffer_bytes / limits::mib);
      }
    });
    buffers.push_back(std::move(buffer));
  }
  return buffers;
}

template <class Enum>
Enum choice(const Fields& fields, std::string_view key, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, fields.text(key));
  if (found == names.end()) cli::refuse_unknown(key, fields.text(key), names);
  return static_cast<Enum>(found - names.begin());
}

cli::ImageDeclaration read_image(const Fields& fields) {
  cli::ImageDeclaration image{.name = word(fields, "name")};
  image.origin = Origin(fmt::format("{} {}", cli::abridge(fields.text("kind")), quote(image.name)));
  image.buffer = {word(fields, "buffer"), image.origin};
  image.origin.blame([&] {
    cli::check_buffer_name(image.name);
    if (!choice<bool>(fields, "kind", std::to_array<std::string_view>({"surface", "texture"}))) return;
    Sampling& sampling = image.sampling.emplace();
    sampling.filter = choice<Sampling::Filter>(fields, "filter", cli::filter_names);
    sampling.address.fill(choice<Sampling::Address>(fields, "address", cli::address_names));
    sampling.normalized_coordinates =
        choice<bool>(fields, "coordinates", std::to_array<std::string_view>({"texels", "normalized"}));
  });
  return image;
}

cli::Launch read_launch(const Fields& fields, const Origin& origin) {
  cli::Launch launch{.kernel = {word(fields, "kernel"), origin},
                     .order = {.stream = word(fields, "stream"), .record = word(fields, "record")},
                     .origin = origin};
  const std::string waits = word(fields, "wait");
  for (const std::string_view event : cli::split(waits, ',')) {
    if (!event.empty()) launch.order.waits.push_back({std::string(event), origin});
  }
  const std::string arguments = word(fields, "args");
  for (const std::string_view argument : cli::split_arguments(arguments))
    launch.arguments.push_back({std::string(argument), origin});

  if (launch.kernel.text == copy_name) {
    if (launch.arguments.size() != 2) refuse("a copy takes two buffers: where from, and where to");
    const auto range = [&](const cli::Text& argument) {
      cli::Selection selection = cli::parse_selection(argument.text, {});
      selection.origin = origin;
      return selection;
    };
    launch.copy = {range(launch.arguments[0]), range(launch.arguments[1])};
    return launch;
  }
  launch.shape = {.grid = cli::to_dim3(extents(fields, "grid"), 1),
                  .block = cli::to_dim3(extents(fields, "block"), 1),
                  .shared_bytes = count(fields, "shared")};
  if (!word(fields, "cluster").empty()) launch.shape.cluster = cli::to_dim3(extents(fields, "cluster"), 1);
  return launch;
}

void apply(Options& options, std::string_view option, const std::string& value, const std::string& label) {
  if (value.empty()) return;
  const auto settings = internal::settings();
  Origin(label).blame([&] { std::ranges::find(settings, option, &internal::Setting::option)->apply(options, value); });
}

}  // namespace

const isa::DeviceProfile& read_device(const Fields& setup) {
  const std::string name = setup.text("device");
  std::vector<std::string_view> names;
  for (const isa::DeviceProfile& device : isa::device_profiles()) {
    if (device.name == name) return device;
    names.push_back(device.name);
  }
  cli::refuse_unknown("device", name, names);
}

Options read_options(const Fields& setup) {
  Options options{.device = std::string(read_device(setup).name), .threads = 1, .engine = Engine::interpreter};
  apply(options, "max-regs", word(setup, "maxRegisters"), "registers a thread");
  apply(options, "schedule-seed", word(setup, "scheduleSeed"), "schedule seed");
  return options;
}

cli::Job read_job(const Fields& setup) {
  cli::Job job{.ptx = {{std::string(ptx_name)}},
               .texts = {{std::string(ptx_name), setup.text("ptx")}},
               .options = read_options(setup),
               .seed = count(setup, "seed"),
               .buffers = read_buffers(setup)};
  for (const Fields& image : setup.list("images")) job.images.push_back(read_image(image));
  for (const Fields& launch : setup.list("launches")) {
    const Origin origin(fmt::format("launch {}", job.launches.size() + 1));
    job.launches.push_back(origin.blame([&] { return read_launch(launch, origin); }));
  }
  if (job.launches.empty()) refuse("there is no launch: add one");
  return job;
}

}  // namespace warpemu::playground
