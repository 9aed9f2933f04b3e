#include "frontend/images/image.hpp"

#include <array>
#include <cstddef>
#include <random>

#include "frontend/images/device_runtime.hpp"
#include "tests/frontend/images/forge.hpp"
#include "tests/frontend/loading.hpp"

namespace warpemu::frontend::testing {
namespace {

using namespace std::string_literals;
using Texts = std::vector<std::string>;

struct Wrapper {
  std::uint32_t magic = 0x466243b1;
  std::uint32_t version = 1;
  const char* data = nullptr;
  const char* const* units = nullptr;
};

const std::string device_runtime = ".visible .global .align 4 .u32 __CNPRT_VERSION_NUMBER__ = 6000;\n";
const std::string machine_code = forge_elf(EM_CUDA, {{".text.k", "machine code"}});
const std::string cubin_with_ptx = forge_elf(EM_CUDA, {{".text.k", "code"}, {".nv_debug_ptx_txt", "one\0\0three\0"s}});

Texts texts_of(const Image& image, unsigned architecture = 90) {
  isa::DeviceProfile device = isa::default_device();
  device.architecture = architecture;
  Texts texts;
  for (PtxUnit& unit : image.ptx(device, "image")) texts.push_back(std::move(unit.text));
  return texts;
}

ImageError error_of(const std::string& bytes) {
  try {
    (void)texts_of(Image::of(bytes));
  } catch (const ImageError& error) {
    return error;
  }
  throw std::logic_error("the image was accepted");
}

bool says(const ImageError& error, std::string_view part) {
  return std::string(error.what()).find(part) != std::string::npos;
}

TEST_CASE("an image's PTX is the same however it is compressed") {
  const std::string text = std::string(5000, ' ') + "ptx";
  for (const std::uint64_t flags : {std::uint64_t{0}, lz4, zstd}) {
    const std::string fat = forge_fat_binary({{.payload = text, .flags = flags}});
    CHECK(texts_of(Image::view(fat.data())) == Texts{text});
    CHECK(texts_of(Image::of(fat)) == Texts{text});
  }
}

TEST_CASE("the newest PTX that the device can run is chosen") {
  const Image image = Image::of(forge_fat_binary({{2, 90, machine_code},
                                                  {1, 75, "75"},
                                                  {1, 90, "90"},
                                                  {1, 90, "90a", target_a},
                                                  {1, 80, "80"},
                                                  {1, 100, "100f", target_f},
                                                  {8, 90, "IR"}}));
  CHECK(texts_of(image, 75) == Texts{"75"});
  CHECK(texts_of(image, 89) == Texts{"80"});
  CHECK(texts_of(image, 90) == Texts{"90a"});
  CHECK(texts_of(image, 103) == Texts{"100f"});
  CHECK(texts_of(image, 120) == Texts{"90"});
}

TEST_CASE("a wrapper leads to a fat binary, to bare PTX, or to the units of a device link") {
  const std::string first = forge_fat_binary({{.payload = "first"}});
  const std::string second = forge_fat_binary({{.payload = "second", .flags = zstd}});
  const std::string linked = forge_fat_binary({{2, 90, machine_code}});
  const std::string runtime = forge_fat_binary({{2, 90, machine_code}, {1, 121, device_runtime, zstd}});
  const std::string old_runtime = forge_fat_binary({{1, 90, device_runtime, lz4}});
  const std::array<const char*, 5> units = {first.data(), runtime.data(), second.data(), old_runtime.data(), nullptr};

  const Wrapper plain{.data = first.data()};
  const Wrapper bare{.data = "x"};
  const Wrapper link{.version = 2, .data = linked.data(), .units = units.data()};
  const Wrapper future{.version = 3, .data = first.data()};
  const Wrapper empty;
  CHECK(texts_of(Image::view(&plain)) == Texts{"first"});
  CHECK(texts_of(Image::view(&bare)) == Texts{"x"});
  const std::string own(device_runtime_ptx);
  CHECK(texts_of(Image::view(&link)) == Texts{"first", own, "second", own});
  CHECK(load(own).functions.size() == 2);
  CHECK_THROWS_AS((void)Image::view(&future), ImageError);
  CHECK_THROWS_AS((void)Image::view(&empty), ImageError);
}

TEST_CASE("a copy outlives what it was made from") {
  for (std::string bytes : {forge_fat_binary({{.payload = "one\n\nthree\n"}}), cubin_with_ptx, "one\n\nthree\n"s}) {
    const Image image = Image::copy(bytes.data());
    std::ranges::fill(bytes, '?');
    CHECK(texts_of(image) == Texts{"one\n\nthree\n"});
  }
}

TEST_CASE("only the chosen entry is decompressed, and only when asked for") {
  std::string fat = forge_fat_binary({{1, 75, "old"}, {1, 90, "new", zstd}});
  fat[fat.rfind("\x28\xb5\x2f\xfd")] = 0;
  const Image image = Image::view(fat.data());
  CHECK(texts_of(image, 80) == Texts{"old"});
  CHECK_THROWS_WITH(texts_of(image, 90), "the device code is damaged: an entry does not decompress with zstd");
}

TEST_CASE("cubins give the PTX that they carry") {
  CHECK(texts_of(Image::of(forge_fat_binary({{2, 90, cubin_with_ptx, zstd}}))) == Texts{"one\n\nthree\n"});
  const std::string linked = forge_elf(EM_CUDA, {{".nv_debug_ptx_txt.12", "a\0"s}, {".nv_debug_ptx_txt.7", "b\0"s}});
  CHECK(texts_of(Image::view(linked.data())) == Texts{"a\n", "b\n"});
}

TEST_CASE("objects and archives give the PTX of their fat binaries") {
  const std::string a = forge_fat_binary({{.payload = "a"}});
  const std::string b = forge_fat_binary({{.payload = "b"}});
  const std::string object = forge_elf(EM_X86_64, {{"__nv_relfatbin", a + std::string(8, '\0') + b}});
  CHECK(texts_of(Image::of(object)) == Texts{"a", "b"});
  const std::string archive = forge_archive({"odd", object, forge_elf(EM_X86_64, {{".nv_fatbin", a}})});
  CHECK(texts_of(Image::of(archive)) == Texts{"a", "b", "a"});
}

TEST_CASE("units have distinct names, after their sources if those are known") {
  const std::string named = forge_fat_binary({{.payload = "a", .source = "src/saxpy.cu"}});
  const std::string nameless = forge_fat_binary({{.payload = "b"}});
  const Image image = Image::of(forge_elf(EM_X86_64, {{".nv_fatbin", named + nameless + nameless}}));
  Texts names;
  for (const PtxUnit& unit : image.ptx(isa::default_device(), "app")) names.push_back(unit.name);
  CHECK(names == Texts{"saxpy.cu.ptx", "app", "app#2"});
}

TEST_CASE("the assembler's --fmad false reaches the module") {
  const auto fuses = [](const std::string& options) {
    const std::string ptx = ".version 8.0\n.target sm_90 // note\n.address_size 64\n";
    return !load(texts_of(Image::of(forge_fat_binary({{.payload = ptx, .options = options}}))).at(0)).header.debug;
  };
  CHECK(fuses("--fmad true"));
  CHECK_FALSE(fuses(" --fmad false "));
  CHECK_FALSE(fuses("--fmad=false  --generate-line-info "));
}

TEST_CASE("an image without usable PTX says how to get some") {
  const ImageError real = error_of(forge_fat_binary({{2, 80, machine_code}, {2, 90, machine_code, target_a}}));
  CHECK(real.kind == ImageError::Kind::no_ptx);
  CHECK(says(real, "holds only sm_90a, sm_80\n"));
  CHECK(says(real, "-gencode arch=compute_90,code=compute_90"));
  CHECK(says(real, "-DCMAKE_CUDA_ARCHITECTURES=90"));

  const ImageError newer = error_of(forge_fat_binary({{1, 120, "ptx"}}));
  CHECK(newer.kind == ImageError::Kind::wrong_architecture);
  CHECK(says(newer, "holds only compute_120\n"));

  CHECK(error_of(machine_code).kind == ImageError::Kind::no_ptx);
  CHECK(says(error_of(machine_code), "-lineinfo"));
}

TEST_CASE("what an image claims is checked before any memory is taken") {
  constexpr std::size_t unpacked_size_at = 16 + 56;
  const std::string too_much = "the device code unpacks to more than the limit of 1 GiB";
  for (const std::uint64_t flags : {lz4, zstd}) {
    const std::string small = forge_fat_binary({{.payload = "ptx", .flags = flags}});
    std::string large = small;
    put<std::uint64_t>(large, unpacked_size_at, 1 << 30);
    CHECK(says(error_of(large), "does not decompress"));
    CHECK(says(error_of(forge_elf(EM_X86_64, {{".nv_fatbin", small + large}})), too_much));
    put<std::uint64_t>(large, unpacked_size_at, ~std::uint64_t{0});
    CHECK(says(error_of(forge_elf(EM_X86_64, {{".nv_fatbin", small + large}})), too_much));
  }

  // Every section is the whole file.
  const std::size_t count = 5000;
  std::string cubin = forge_elf(EM_CUDA, {count, {".nv_debug_ptx_txt", "x"}});
  for (std::size_t i = 1; i <= count; ++i) {
    const std::size_t header = sizeof(Elf64_Ehdr) + i * sizeof(Elf64_Shdr);
    put<std::uint64_t>(cubin, header + offsetof(Elf64_Shdr, sh_offset), 0);
    put<std::uint64_t>(cubin, header + offsetof(Elf64_Shdr, sh_size), cubin.size());
  }
  CHECK(says(error_of(cubin), too_much));

  put<std::uint64_t>(cubin, offsetof(Elf64_Ehdr, e_shoff), std::uint64_t{5} << 30);
  CHECK_THROWS_WITH((void)Image::view(cubin.data()), "the ELF file claims more than the limit of 4 GiB");
  std::string fat = forge_fat_binary({});
  put<std::uint64_t>(fat, 8, std::uint64_t{5} << 30);
  CHECK_THROWS_WITH((void)Image::view(fat.data()), "the fat binary claims more than the limit of 4 GiB");
}

TEST_CASE("text that compresses as well as any can is still read") {
  const std::string text(8 << 20, '0');
  for (const std::uint64_t flags : {lz4, zstd}) {
    CHECK((texts_of(Image::of(forge_fat_binary({{.payload = text, .flags = flags}}))) == Texts{text}));
  }
}

TEST_CASE("an image that is cut short is refused, and a damaged one never crashes") {
  const std::string text(300, 'p');
  const std::string fat = forge_fat_binary({{1, 90, text, zstd, "a.cu", "-O3"}, {1, 80, text, lz4}});
  std::mt19937 random(1);
  for (const std::string& bytes : {fat, cubin_with_ptx, forge_fat_binary({{2, 90, cubin_with_ptx, lz4}}),
                                   forge_archive({forge_elf(EM_X86_64, {{".nv_fatbin", fat}})})}) {
    for (std::size_t size = 9; size + 1 < bytes.size(); ++size) {
      REQUIRE(error_of(bytes.substr(0, size)).kind == ImageError::Kind::damaged);
    }
    int refused = 0;
    for (int round = 0; round < 2000; ++round) {
      std::string damaged = bytes;
      for (int i = 0; i < 3; ++i) damaged[8 + random() % (bytes.size() - 8)] = static_cast<char>(random());
      try {
        (void)texts_of(Image::of(damaged));
      } catch (const ImageError&) {
        ++refused;
      }
    }
    CHECK(refused > 100);
  }
}

}  // namespace
}  // namespace warpemu::frontend::testing
