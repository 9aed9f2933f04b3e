// nvcc: -lcuda
// `guest SCENARIO` does to its process what programs do: it forks, changes modes, or ends at a bad moment.
#include <atomic>
#include <cfenv>
#include <clocale>
#include <cstring>
#include <locale>
#include <thread>

#include <sys/wait.h>
#include <xmmintrin.h>

#include "support.cuh"

// Its exit status.
template <class Body>
int in_child(Body body) {
  const pid_t child = fork();
  if (child == 0) exit(body());
  int status = 0;
  GIVES(child, waitpid(child, &status, 0));
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

// Sets the first flag, and waits for the second.
__global__ void hold(volatile int* flags) {
  flags[0] = 1;
  while (flags[1] == 0) continue;
}

// Long enough for the JIT to take it on, but it never ends.
__global__ void churn(volatile int* flags, unsigned state) {
  flags[0] = 1;
  while (state != 0) state ^= state << 13, state ^= state >> 17, state ^= state << 5;
  flags[1] = 1;
}

template <class... Arguments>
volatile int* start(void (*kernel)(volatile int*, Arguments...), unsigned blocks, Arguments... arguments) {
  volatile int* flags;
  OK(cudaMallocHost((void**)&flags, 2 * sizeof(int)));
  flags[0] = flags[1] = 0;
  kernel<<<blocks, 32>>>(flags, arguments...);
  while (flags[0] == 0) std::this_thread::yield();
  return flags;
}

void fork_before_cuda() {
  OK(in_child([] { return check_that_kernels_run(), 0; }));
  check_that_kernels_run();
}

void check_children() {
  char word[8] = {};
  GIVES(cudaErrorInitializationError, in_child(cudaDeviceSynchronize));
  GIVES(7, WEXITSTATUS(system("exit 7")));
  FILE* const pipe = popen("echo word", "r");
  GIVES(4, fread(word, 1, 4, pipe));
  OK(pclose(pipe));
  // The libraries have left no child of their own for the program to find.
  GIVES(-1, wait(nullptr));
}

void fork_after_cuda() {
  check_that_kernels_run();
  check_children();
  check_that_kernels_run();
}

void fork_with_kernels_in_flight() {
  volatile int* const flags = start(hold, 1);
  check_children();
  flags[1] = 1;
  check_that_kernels_run();
}

__device__ int symbol;

// The child inherits the locks that the other thread holds just then, and runs its exit handlers.
void fork_amid_calls() {
  std::atomic<bool> is_over = false;
  check_that_kernels_run();
  std::thread caller([&] {
    for (void* address; !is_over;) OK(cudaGetSymbolAddress(&address, symbol));
  });
  for (int round = 0; round < 40; ++round) GIVES(cudaErrorInitializationError, in_child(cudaDeviceSynchronize));
  is_over = true;
  caller.join();
}

// Decimal constants are read, and expressions folded, on the thread that loads and launches.
const char* const arithmetic = R"(.version 8.0
.target sm_75
.address_size 64
.global .f32 given[4] = {0.1, 0.7, 1e-40, 3.0};
.global .f64 folded[2] = {1.0 / 3.0, 0.1 + 0.2};
.visible .entry compute(.param .u64 results) {
  .reg .u64 to;
  .reg .f32 tenth, most, tiny, three, x;
  .reg .f64 wide;
  ld.param.u64 to, [results];
  ld.global.f32 tenth, [given];
  ld.global.f32 most, [given + 4];
  ld.global.f32 tiny, [given + 8];
  ld.global.f32 three, [given + 12];
  st.global.f32 [to], tenth;
  st.global.f32 [to + 4], most;
  add.rn.f32 x, tiny, tiny;
  st.global.f32 [to + 8], x;
  div.rn.f32 x, 1.0, three;
  st.global.f32 [to + 12], x;
  div.rn.f32 x, three, 0.0;
  st.global.f32 [to + 16], x;
  mul.rn.f32 x, 0.7, 3.0;
  st.global.f32 [to + 20], x;
  ld.global.f64 wide, [folded];
  st.global.f64 [to + 24], wide;
  ld.global.f64 wide, [folded + 8];
  st.global.f64 [to + 32], wide;
  mov.f64 wide, 0.3;
  st.global.f64 [to + 40], wide;
})";

__global__ void print_fraction(float value) { printf("%.2f %d\n", value, 1234567); }

void compute() {
  // The host's compiler rounds these to nearest, whatever the mode is when this runs.
  static constexpr struct {
    float singles[6];
    double doubles[3];
  } expected = {{0.1f, 0.7f, 1e-40f + 1e-40f, 1.0f / 3, __builtin_inff(), 0.7f * 3}, {1.0 / 3, 0.1 + 0.2, 0.3}};
  constexpr unsigned mode_bits = 0xffc0;
  const unsigned mode = _mm_getcsr() & mode_bits;
  const int rounding = fegetround(), traps = fegetexcept();
  unsigned* results;
  CUmodule module;
  CUfunction function;
  cudaEvent_t before, after;
  float milliseconds;
  void* arguments[] = {&results};
  OK(cudaMallocManaged(&results, sizeof expected));
  OK(cudaEventCreate(&before));
  OK(cudaEventCreate(&after));
  OK(cudaEventRecord(before));
  OK(cuModuleLoadData(&module, arithmetic));
  OK(cuModuleGetFunction(&function, module, "compute"));
  OK(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
  print_fraction<<<1, 1>>>(2.375f);
  OK(cudaEventRecord(after));
  OK(cudaDeviceSynchronize());
  OK(cudaEventElapsedTime(&milliseconds, before, after));
  unsigned words[sizeof expected / 4];
  memcpy(words, &expected, sizeof expected);
  for (unsigned index = 0; index < std::size(words); ++index) GIVES(words[index], results[index]);
  GIVES(mode, _mm_getcsr() & mode_bits);
  GIVES(rounding, fegetround());
  GIVES(traps, fegetexcept());
}

void round_up() { fesetround(FE_UPWARD), compute(); }
void round_down() { fesetround(FE_DOWNWARD), compute(); }
void flush_to_zero() { _mm_setcsr(_mm_getcsr() | 0x8040), compute(); }
void trap_exceptions() { feenableexcept(FE_ALL_EXCEPT), compute(); }

void c_locale() {
  GIVES(true, setlocale(LC_ALL, "") != nullptr && *localeconv()->decimal_point == ',');
  compute();
}

void cpp_locale() {
  struct Commas : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\1"; }
  };
  std::locale::global(std::locale(std::locale(), new Commas));
  compute();
}

void return_with_a_waiting_kernel() { start(hold, 1); }
void return_with_an_endless_kernel() { start(churn, 1 << 30, 1U); }

// The kernel is being compiled, unless the cache has it.
void return_at_once() {
  volatile int* flags;
  OK(cudaMallocHost((void**)&flags, 2 * sizeof(int)));
  churn<<<1 << 30, 64>>>(flags, 1);
}

void return_with_a_blocked_host_function() {
  OK(cudaLaunchHostFunc(
      0,
      [](void*) {
        for (;;) pause();
      },
      nullptr));
  print_fraction<<<1, 1>>>(0);
}

void exit_from_a_host_function() {
  OK(cudaLaunchHostFunc(0, [](void*) { exit(0); }, nullptr));
  cudaDeviceSynchronize();
  _exit(1);
}

void exit_while_another_thread_waits() {
  start(churn, 4, 1U);
  std::thread([] { exit(0); }).detach();
  // The call returns only if it begins after the end.
  GIVES(cudaErrorCudartUnloading, cudaDeviceSynchronize());
  for (;;) pause();
}

// Its kernel is unregistered at some point, so its launches may fail, but they must not crash or hold up the end.
void exit_while_another_thread_launches() {
  static Sum* const sum = new Sum;
  std::thread([] {
    for (;;) add<<<4, 32>>>(sum->cell, 1);
  }).detach();
  while (sum->get() == 0) continue;
}

int main(int, char** arguments) {
  const Scenarios scenarios = {SCENARIO(fork_before_cuda),
                               SCENARIO(fork_after_cuda),
                               SCENARIO(fork_with_kernels_in_flight),
                               SCENARIO(fork_amid_calls),
                               SCENARIO(round_up),
                               SCENARIO(round_down),
                               SCENARIO(flush_to_zero),
                               SCENARIO(trap_exceptions),
                               SCENARIO(c_locale),
                               SCENARIO(cpp_locale),

                               SCENARIO(return_with_a_waiting_kernel),
                               SCENARIO(return_with_an_endless_kernel),
                               SCENARIO(return_at_once),
                               SCENARIO(return_with_a_blocked_host_function),
                               SCENARIO(exit_from_a_host_function),
                               SCENARIO(exit_while_another_thread_waits),
                               SCENARIO(exit_while_another_thread_launches)};
  const auto scenario = scenarios.at(arguments[1]);
  scenario();
}
