// What libFuzzer can be aimed at. A target returns for any input, or throws the error that refuses it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace warpemu::fuzz {

void read_ptx(std::string_view input);
void read_image(std::string_view input);
void read_npy(std::string_view input);
void read_table(std::string_view input);
void read_launch_file(std::string_view input);
void read_device_file(std::string_view input);
void read_expression(std::string_view input);
void replay_recording(std::string_view input);
/// On the interpreter: plainly, under a seed, or under the tools.
void run_kernels(std::string_view input);
void run_kernels_on_both_engines(std::string_view input);

/// Changes whole words and lines, so that much of what it gives is still PTX.
[[nodiscard]] std::string mutate_ptx(std::string_view text, std::uint32_t seed);

/// A file in the current folder.
[[nodiscard]] std::filesystem::path saved_as(const char* name, std::string_view bytes);

/// Ends the process, which makes libFuzzer keep the input.
[[noreturn]] void found(const std::string& what);

}  // namespace warpemu::fuzz
