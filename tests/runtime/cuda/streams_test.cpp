// The order of work in streams, events, host functions and host threads.
#include <thread>

#include "tests/runtime/cuda/program.hpp"

namespace warpemu::cuda {

extern "C" decltype(cuStreamQuery) cuStreamQuery_ptsz;

namespace {

/// Whether work that is put in `second` now has to wait for `first`.
bool waits_for(const Program& program, StreamHandle second, StreamHandle first) {
  REQUIRE(program.launch(1, 0, second) == success);
  program.block(first);
  REQUIRE(program.launch(1, 0, second) == success);
  // Unhindered work takes microseconds, but the host may be busy.
  bool is_done = false;
  const EventHandle end = new_event();
  REQUIRE(cuEventRecord(end, second) == success);
  for (int round = 0; round < 100 && !is_done; ++round) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    is_done = cuEventQuery(end) == success;
  }
  program.release();
  REQUIRE(cuCtxSynchronize() == success);
  return !is_done;
}

/// Hangs, and is then reported as a deadlock, if `second` has to wait for `first`.
void check_independence(const Program& program, StreamHandle second, StreamHandle first) {
  program.block(first);
  CHECK(cuStreamWriteValue32_v2(second, address_of(program.flag), 1, 0) == success);
  CHECK(cuCtxSynchronize() == success);
}

TEST_CASE_FIXTURE(Program, "the legacy stream is ordered with blocking streams, and no others are") {
  CHECK(waits_for(*this, StreamHandle::implicit, stream));
  CHECK(waits_for(*this, stream, StreamHandle::legacy));
  CHECK(waits_for(*this, StreamHandle::per_thread, StreamHandle::legacy));
  check_independence(*this, new_stream(), stream);
  check_independence(*this, StreamHandle::per_thread, stream);
  check_independence(*this, new_stream(stream_is_non_blocking), StreamHandle::legacy);
  check_independence(*this, StreamHandle::legacy, new_stream(stream_is_non_blocking));
}

TEST_CASE_FIXTURE(Program, "each thread has a default stream of its own") {
  block(StreamHandle::per_thread);
  CHECK(cuStreamQuery_ptsz(StreamHandle::implicit) == not_ready);
  CHECK(cuStreamQuery(StreamHandle::implicit) == not_ready);
  std::thread([&] {
    CHECK(cuCtxSetCurrent(context) == success);
    CHECK(cuStreamQuery_ptsz(StreamHandle::implicit) == success);
  }).join();
  release();
}

TEST_CASE_FIXTURE(Program, "events order streams and tell the time") {
  const EventHandle start = new_event();
  const EventHandle end = new_event();
  const StreamHandle other = new_stream();
  float milliseconds = 0;
  CHECK(launch(1, 0) == success);
  CHECK(cuEventQuery(start) == success);
  CHECK(cuEventElapsedTime_v2(&milliseconds, start, end) == invalid_handle);
  CHECK(cuEventRecord(start, stream) == success);
  CHECK(cuEventSynchronize(start) == success);
  block(stream);
  CHECK(launch(1, 3, stream) == success);
  CHECK(cuEventRecord(end, stream) == success);
  CHECK(cuStreamDestroy_v2(stream) == success);
  CHECK(cuStreamWaitEvent(other, end, 0) == success);
  CHECK(launch(10, 0, other) == success);
  CHECK(cuEventElapsedTime_v2(&milliseconds, start, end) == not_ready);
  std::this_thread::sleep_for(std::chrono::milliseconds(3));
  release();
  CHECK(first_word() == 30);
  CHECK(result_of(cuEventElapsedTime_v2, start, end) > 2);
  CHECK(result_of(cuEventElapsedTime_v2, end, start) < -2);

  const EventHandle untimed = new_event(event_has_no_timing);
  CHECK(cuEventRecord(untimed, other) == success);
  CHECK(cuEventSynchronize(untimed) == success);
  CHECK(cuEventElapsedTime_v2(&milliseconds, start, untimed) == invalid_handle);
}

TEST_CASE_FIXTURE(Program, "a priority is kept within the device's range") {
  int priority = 0;
  CHECK(cuStreamGetPriority(result_of(cuStreamCreateWithPriority, 0, -100), &priority) == success);
  CHECK(priority == -5);
  CHECK(cuStreamCreate(&stream, 2) == invalid_value);
  CHECK(cuStreamDestroy_v2(StreamHandle::legacy) == invalid_handle);
}

TEST_CASE_FIXTURE(Program, "a host function runs in its turn, and may not wait" * doctest::test_suite("emulated")) {
  struct Turn {
    std::uint32_t* word;
    StreamHandle stream;
    Status waited;
  } turn{static_cast<std::uint32_t*>(flag), stream, success};
  *turn.word = 1;
  const HostCallback add_five = [](void* data) {
    auto& [word, own, waited] = *static_cast<Turn*>(data);
    *word += 5;
    waited = cuStreamSynchronize(own);
  };
  CHECK(launch(2, 0, stream, address_of(flag), 1) == success);
  CHECK(cuLaunchHostFunc(stream, add_five, &turn) == success);
  CHECK(launch(3, 0, stream, address_of(flag), 1) == success);
  CHECK(cuStreamSynchronize(stream) == success);
  CHECK(*turn.word == 21);
  CHECK(turn.waited == not_permitted);
}

TEST_CASE_FIXTURE(Program, "a stream waits for a word to compare as asked") {
  struct Case {
    unsigned comparison;
    std::uint32_t wanted, failing, passing;
  };
  const StreamHandle writer = new_stream();
  for (const Case& test :
       {Case{0, 0xfffffff0, 0xffffffe0, 2}, Case{1, 7, 8, 7}, Case{2, 6, 9, 4}, Case{3, 0xffff0000, 0xffff, 0xfffe}}) {
    CAPTURE(test.comparison);
    CHECK(cuMemsetD32_v2(words, test.failing, 1) == success);
    CHECK(cuStreamWaitValue32_v2(stream, words, test.wanted, test.comparison) == success);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    CHECK(cuStreamQuery(stream) == not_ready);
    CHECK(cuStreamWriteValue32_v2(writer, words, test.passing, 0) == success);
    CHECK(cuStreamSynchronize(stream) == success);
  }
  CHECK(cuStreamWaitValue64_v2(stream, words + 8, std::uint64_t{1} << 40, 1) == success);
  CHECK(cuStreamWriteValue64_v2(writer, words + 8, std::uint64_t{1} << 40, 0) == success);
  CHECK(download(words + 8, 2) == Words{0, 256});
  CHECK(cuStreamWriteValue64_v2(writer, words + 4, 0, 0) == invalid_value);
}

TEST_CASE_FIXTURE(Program, "one thread can release a kernel that holds up another" * doctest::test_suite("emulated")) {
  constexpr unsigned launches = 20000;
  block(stream);
  std::thread far_ahead([&] {
    REQUIRE(cuCtxSetCurrent(context) == success);
    unsigned failures = 0;
    for (unsigned i = 0; i < launches; ++i) failures += launch(1, 1, stream) != success ? 1 : 0;
    CHECK(failures == 0);
    CHECK(first_word() == launches);
  });
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  CHECK(cuMemsetD32Async(address_of(flag), 1, 1, new_stream(stream_is_non_blocking)) == success);
  far_ahead.join();
}

TEST_CASE_FIXTURE(Program, "host threads share the context once they make it current") {
  const auto work = [&] {
    CHECK(cuCtxSetCurrent(context) == success);
    for (int round = 0; round < 25; ++round) {
      const DeviceAddress scratch = result_of(cuMemAlloc_v2, 64);
      CHECK(launch(1, 1) == success);
      CHECK(cuMemFree_v2(scratch) == success);
    }
  };
  std::array threads{std::thread(work), std::thread(work), std::thread(work), std::thread(work)};
  for (std::thread& thread : threads) thread.join();
  CHECK(download(words) == Words{100, 100, 100, 100});
}

}  // namespace

}  // namespace warpemu::cuda
