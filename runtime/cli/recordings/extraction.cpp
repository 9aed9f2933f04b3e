#include "runtime/cli/recordings/extraction.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstring>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "emulator/lowering/lower.hpp"
#include "frontend/source/decoding.hpp"
#include "runtime/api/settings.hpp"
#include "runtime/cli/arrays/element.hpp"
#include "runtime/cli/error.hpp"
#include "runtime/cli/recordings/extracted_image.hpp"
#include "runtime/cli/recordings/stage.hpp"
#include "runtime/cli/system/console.hpp"
#include "runtime/cli/system/file.hpp"
#include "runtime/cli/system/folders.hpp"
#include "runtime/cli/text.hpp"
#include "runtime/cuda/status.hpp"
#include "runtime/diff/recording/images.hpp"
#include "runtime/diff/recording/words.hpp"

namespace warpemu::cli {
namespace {

namespace fs = std::filesystem;
using diff::Bytes;
using diff::Region;
using Memory = std::span<const std::byte>;

constexpr std::size_t pointer_bytes = 8;

std::string as_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    quoted += c == '"' || c == '\\' || frontend::is_control(c) ? fmt::format("\\u{:04x}", static_cast<int>(c))
                                                               : std::string(1, c);
  }
  return quoted + '"';
}

std::string as_hex(Memory bytes) {
  std::string text = "\"hex:";
  for (const std::byte byte : bytes) text += fmt::format("{:02x}", static_cast<unsigned>(byte));
  return text + '"';
}

std::string as_number(Type type, Memory bytes) {
  Bits bits = 0;
  std::memcpy(&bits, bytes.data(), bytes.size());
  if (isa::is_float(type) && !std::isfinite(value_of(type, bits))) return as_hex(bytes);
  const std::string text = format_element(type, bits);
  // TOML's numbers would round a float twice, and end at 2^63.
  return isa::is_float(type) || bits >> 63 != 0 ? '"' + text + '"' : text;
}

std::string as_list(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items) text += (text.empty() ? "" : ", ") + item;
  return '[' + text + ']';
}

std::string as_list(const cuda::Dimensions& sides) { return fmt::format("[{}, {}, {}]", sides[0], sides[1], sides[2]); }

class Extraction {
 public:
  Extraction(const diff::Reader& reader, const diff::RecordedLaunch& launch, const Options& options)
      : reader_(reader),
        launch_(launch),
        options_(options),
        code_(RecordedModules(reader, internal::device_named(options.device)).code_of(launch)) {
    for (const isa::Variable& variable : code_.module->variables) taken_.insert(lower_case(variable.name));
    for (const Region& region : launch.regions) {
      if (region.kind != Region::Kind::array) add_piece(region);
    }
    for (auto& [address, piece] : pieces_) {
      note_pointers_in(piece);
      pin_if_written_from_its_end(piece);
    }
    text_ = describe();
  }

  void write(const fs::path& path) const {
    OutputFolder folder(path);
    for (const auto& [name, read] : files_) folder.add(name, read());
    folder.add("launch.toml", text_);
    folder.commit();
  }

 private:
  /// A buffer or a variable.
  struct Piece {
    const Region* region;
    std::uint64_t bytes;
    std::string name;
    /// What its files are called.
    std::string stem;
    /// Null for a buffer.
    const isa::Variable* variable = nullptr;
    /// Only its recorded address keeps some pointer to it right.
    bool is_pinned = false;
    /// It holds addresses of variables, which loading the module gives it anew.
    bool keeps_initialiser = false;
    unsigned element_bytes = bytes % 4 == 0 ? 4 : 1;
  };

  /// A recording is a stranger's file, so a name in it becomes a file's or a key only if it is a plain word.
  std::string new_name(std::string wanted) {
    const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    if (wanted.empty() || wanted.size() > 100 || is_digit(wanted[0]) || !std::ranges::all_of(wanted, is_plain) ||
        classify_literal(wanted) != Literal::none) {
      wanted = "memory";
    }
    std::string name = wanted;
    while (!taken_.insert(lower_case(name)).second) name = fmt::format("{}_{}", wanted, ++suffix_);
    return name;
  }

  /// Such a pointer has the name of the next buffer, so the two must stay side by side.
  void pin_if_written_from_its_end(Piece& piece) {
    const Region& region = *piece.region;
    const auto next = pieces_.find(region.address + piece.bytes);
    if (!region.bystander || region.after.value_or(region.before) == region.before || next == pieces_.end()) return;
    piece.is_pinned = next->second.is_pinned = true;
  }

  void add_piece(const Region& region) {
    Piece piece{&region, reader_.size_of(region.before)};
    if (region.kind == Region::Kind::variable) {
      piece.variable = &code_.module->variables[variable_of(reader_, region, *code_.module)];
      piece.name = region.name;
      piece.stem = new_name("variable_" + region.name);
    } else {
      piece.name = piece.stem = new_name(region.name);
      piece.is_pinned = region.address % 256 != 0;
    }
    pieces_.emplace(region.address, std::move(piece));
  }

  /// A pointer may be to the end.
  [[nodiscard]] Piece* target_of(std::uint64_t word) {
    const auto above = pieces_.upper_bound(word);
    if (above == pieces_.begin()) return nullptr;
    auto& [address, piece] = *std::prev(above);
    return word - address <= piece.bytes ? &piece : nullptr;
  }

  void note_pointers_in(Piece& piece) {
    for (const diff::Content content :
         std::set{piece.region->before, piece.region->after.value_or(piece.region->before)}) {
      diff::for_each_address(reader_.read(content), piece.region->address, [&](std::size_t, std::uint64_t word) {
        Piece* const target = target_of(word);
        if (target == nullptr) return;
        if (target->variable != nullptr && piece.variable != nullptr && !piece.variable->relocations.empty()) {
          piece.keeps_initialiser = true;
        } else {
          target->is_pinned = true;
        }
      });
    }
  }

  std::string add_file(std::string name, std::function<Bytes()> read) {
    return files_.emplace_back(std::move(name), std::move(read)).first;
  }

  std::string add_file(std::string name, diff::Content content) {
    return add_file(std::move(name), [this, content] { return reader_.read(content); });
  }

  /// Gives the name of a texture or surface, and nothing for a word that is no handle.
  std::optional<std::string> add_image(std::uint64_t word, const std::string& variable = {}) {
    const auto image = std::ranges::find(launch_.images, word, &diff::ImageObject::handle);
    if (image == launch_.images.end()) return std::nullopt;
    const auto region = std::ranges::find_if(launch_.regions, [&](const Region& each) {
      return (each.kind == Region::Kind::array) == image->array.has_value() &&
             image->memory.address - each.address < (image->array ? 1 : reader_.size_of(each.before));
    });
    if (region == launch_.regions.end()) refuse("the memory of one of its textures is missing");
    const emulator::TextureObject object = diff::object_of(*image);
    const isa::texture::Image& layout = object.texture.image();
    const auto texels = [this, layout, start = object.address - region->address](diff::Content content) {
      return [=, bytes = packed_texels(layout, Memory(reader_.read(content)).subspan(start))] { return bytes; };
    };
    // Its buffer is a copy without padding. Images with the same texels share one, as they did in the launch.
    std::string& buffer = texel_buffers_[fmt::format("{} {} {} {}", object.address, layout.levels[0].offset,
                                                     layout.bytes(), isa::name_of(layout.format.type))];
    if (buffer.empty()) {
      buffer = new_name("texels");
      buffers_ += fmt::format("{} = \"{}:{}\"\n", buffer, isa::name_of(layout.format.type),
                              add_file(buffer + ".before.bin", texels(region->before)));
      if (image->array && region->after && !region->varies) {
        expected_ += fmt::format("{} = \"{}\"\n", buffer, add_file(buffer + ".after.bin", texels(*region->after)));
      }
    }
    const char* const kind = object.is_surface ? "surface" : "texture";
    std::string name = new_name(kind);
    images_ += fmt::format("\n[{}s.{}]\nbuffer = \"{}\"\n{}", kind, name, buffer, image_keys(object));
    if (!variable.empty()) images_ += fmt::format("variable = \"{}\"\n", variable);
    return name;
  }

  /// `"x+16"` or `"texture"`, if the word is a pointer or a handle.
  std::optional<std::string> symbol_for(std::uint64_t word) {
    if (const auto image = add_image(word)) return '"' + *image + '"';
    const Piece* const target = target_of(word);
    if (target == nullptr) return std::nullopt;
    const std::uint64_t index = (word - target->region->address) / target->element_bytes;
    return index == 0 ? fmt::format("\"{}\"", target->name) : fmt::format("\"{}+{}\"", target->name, index);
  }

  std::string describe_argument(const isa::Variable& parameter, Memory bytes) {
    const bool is_scalar = parameter.dimensions.empty() && parameter.vector == 1;
    std::vector<std::string> fields;
    std::size_t done = 0;
    for (std::size_t at = 0; at < bytes.size() && bytes.size() % pointer_bytes == 0 && !isa::is_float(parameter.type);
         at += pointer_bytes) {
      const std::optional<std::string> symbol = symbol_for(diff::word_at(bytes, at));
      if (!symbol) continue;
      if (done < at) fields.push_back(as_hex(bytes.subspan(done, at - done)));
      fields.push_back(*symbol);
      done = at + pointer_bytes;
    }
    if (fields.empty()) {
      const bool is_number = is_scalar && find_element_type(isa::name_of(parameter.type));
      return is_number ? as_number(parameter.type, bytes) : as_hex(bytes);
    }
    if (done < bytes.size()) fields.push_back(as_hex(bytes.subspan(done)));
    return is_scalar && fields.size() == 1 ? fields.front() : as_list(fields);
  }

  std::string describe_arguments() {
    const Bytes packed = reader_.read(*launch_.arguments);
    diff::for_each_address(packed, 0, [&](std::size_t, std::uint64_t word) {
      Piece* const target = target_of(word);
      if (target != nullptr && (word - target->region->address) % 4 != 0) target->element_bytes = 1;
      // A pointer to just before a buffer has no name.
      const auto above = pieces_.upper_bound(word);
      if (above == pieces_.end() || above->first - word > diff::longest_lead) return;
      if (target == nullptr || target->region->address != word) {
        above->second.is_pinned = true;
        if (target != nullptr) target->is_pinned = true;
      }
    });
    const isa::Function& kernel = code_.module->functions[code_.kernel];
    const emulator::ParameterLayout layout = emulator::lay_out_parameters(*code_.module, kernel);
    std::vector<std::string> arguments;
    for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
      const isa::Variable& parameter = code_.module->variables[kernel.parameters[i].index];
      arguments.push_back(describe_argument(parameter, Memory(packed).subspan(layout.offsets[i], parameter.size)));
    }
    return as_list(arguments);
  }

  void describe_piece(const Piece& piece) {
    const Region& region = *piece.region;
    const std::string key = piece.name == piece.stem ? piece.name : '"' + piece.name + '"';
    const unsigned bits = 8 * piece.element_bytes;
    if (piece.variable != nullptr) {
      if (piece.is_pinned) {
        console::report(fmt::format(
            "warpemu: warning: memory holds the address of the variable {}, which a launch file cannot keep",
            quote(piece.name)));
      }
      if (piece.variable->owner) return;
      if (piece.bytes == pointer_bytes && add_image(diff::word_at(reader_.read(region.before), 0), piece.name)) return;
      if (piece.keeps_initialiser) {
        variables_ += fmt::format("{} = \"b{}\"\n", key, bits);
        return;
      }
    }
    const std::string before = add_file(piece.stem + ".before.bin", region.before);
    (piece.variable != nullptr ? variables_ : buffers_) +=
        piece.is_pinned && piece.variable == nullptr
            ? fmt::format("{} = {{ type = \"b{}\", values = \"{}\", address = {:#x} }}\n", key, bits, before,
                          region.address)
            : fmt::format("{} = \"b{}:{}\"\n", key, bits, before);
    if (!region.after || region.varies) return;
    expected_ +=
        fmt::format("{} = \"{}\"\n", key,
                    region.after == region.before ? before : add_file(piece.stem + ".after.bin", *region.after));
  }

  [[nodiscard]] std::string describe_options() const {
    const std::string device =
        internal::is_device_file(options_.device) ? fs::absolute(options_.device).string() : options_.device;
    std::string text = fmt::format("device = {}\nbounds = \"{}\"\n", as_string(device),
                                   options_.bounds == Bounds::exact ? "exact" : "granule");
    if (!options_.fmad) text += "fmad = false\n";
    if (launch_.pending_launches) text += fmt::format("pending-launches = {}\n", *launch_.pending_launches);
    if (launch_.sync_depth) text += fmt::format("sync-depth = {}\n", *launch_.sync_depth);
    if (launch_.heap_bytes) text += fmt::format("heap-bytes = {}\n", *launch_.heap_bytes);
    return text;
  }

  std::string describe_launch() {
    std::string text = fmt::format("kernel = \"{}\"\ngrid = {}\nblock = {}\n", launch_.kernel, as_list(launch_.grid),
                                   as_list(launch_.block));
    if (launch_.cluster) text += fmt::format("cluster = {}\n", as_list(*launch_.cluster));
    if (launch_.cooperative) text += "cooperative = true\n";
    if (launch_.shared_bytes != 0) text += fmt::format("shared = {}\n", launch_.shared_bytes);
    return text + fmt::format("args = {}\n", describe_arguments());
  }

  std::string describe() {
    std::vector<std::string> units;
    for (const diff::Unit& unit : launch_.units) {
      const std::string name = units.empty() ? "kernel.ptx" : fmt::format("unit{}.ptx", units.size() + 1);
      units.push_back('"' + add_file(name, unit.text) + '"');
    }
    const std::string launch = describe_launch();
    for (const auto& [address, piece] : pieces_) describe_piece(piece);
    if (!launch_.images.empty() && images_.empty()) {
      refuse("it finds its textures through memory, and a launch file passes them only as arguments or variables");
    }
    std::string text = fmt::format("version = 1\nptx = {}\n\n[options]\n{}",
                                   units.size() == 1 ? units.front() : as_list(units), describe_options());
    if (!buffers_.empty()) text += "\n[buffers]\n" + buffers_;
    if (!variables_.empty()) text += "\n[variables]\n" + variables_;
    text += images_ + "\n[[launch]]\n" + launch;
    if (!expected_.empty()) text += "\n[expect]\n" + expected_;
    if (launch_.output) {
      text +=
          fmt::format("\n[expect-output]\nfile = \"{}\"\nany-order = true\n", add_file("output.txt", *launch_.output));
    }
    return text;
  }

  const diff::Reader& reader_;
  const diff::RecordedLaunch& launch_;
  const Options& options_;
  RecordedCode code_;
  std::map<std::uint64_t, Piece> pieces_;
  /// In lower case, since some file systems know no other.
  std::set<std::string> taken_;
  unsigned suffix_ = 1;
  std::map<std::string, std::string> texel_buffers_;
  std::vector<std::pair<std::string, std::function<Bytes()>>> files_;
  /// The lines of those tables.
  std::string buffers_;
  std::string variables_;
  std::string images_;
  std::string expected_;
  std::string text_;
};

}  // namespace

void extract(const diff::Reader& reader, const diff::RecordedLaunch& launch, const Options& options,
             const fs::path& folder) {
  if (!launch.arguments) refuse("this launch was not captured: {}", launch.reason);
  std::error_code error;
  if (fs::exists(folder, error) && !(fs::is_directory(folder, error) && fs::is_empty(folder, error))) {
    refuse("{} exists already; name a new folder with --to", quote(folder.string()));
  }
  reader.check_contents();
  try {
    Extraction(reader, launch, options).write(folder);
  } catch (const cuda::Refusal&) {
    refuse("warpemu does not support one of its textures");
  }
}

}  // namespace warpemu::cli
