// What a page may ask for. docs/playground.md lists these.
#pragma once

#include <chrono>
#include <cstddef>

namespace warpemu::playground::limits {

inline constexpr std::size_t mib = std::size_t{1} << 20;

inline constexpr std::size_t header_bytes = 32 << 10;
inline constexpr std::size_t request_bytes = 4 * mib;
inline constexpr unsigned connections = 64;
/// To send a request, or to take in a reply.
inline constexpr std::chrono::seconds transfer_time{10};

inline constexpr std::size_t workers = 8;
inline constexpr std::chrono::seconds default_run_time{20};
inline constexpr std::chrono::seconds compile_time{60};
inline constexpr std::chrono::minutes idle_time{30};
/// Resident in a worker. Its buffers and its history are part of that.
inline constexpr std::size_t worker_bytes = 1024 * mib;
inline constexpr std::size_t buffer_bytes = 256 * mib;
inline constexpr std::size_t history_bytes = 384 * mib;
inline constexpr std::size_t compiler_bytes = 2048 * mib;
inline constexpr std::size_t compiler_file_bytes = 64 * mib;

}  // namespace warpemu::playground::limits
