// What the programs of this folder share. Each prints what the Driver API answers at the edges of its rules.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <initializer_list>

#include <cuda.h>
#include <sys/wait.h>
#include <unistd.h>

inline const char* name_of(CUresult status) {
  const char* name = "?";
  cuGetErrorName(status, &name);
  return name;
}

inline const char* name_of(cudaError_t status) { return cudaGetErrorName(status); }

#define SHOW(...) printf("%s: %s\n", #__VA_ARGS__, name_of(__VA_ARGS__))
#define VALUE(...) printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))
#define MUST(...)                                               \
  do {                                                          \
    if (const auto failure = __VA_ARGS__) {                     \
      printf("%s fails: %s\n", #__VA_ARGS__, name_of(failure)); \
      exit(1);                                                  \
    }                                                           \
  } while (0)

inline const char* const ptx = R"(.version 8.0
.target sm_90
.address_size 64
.global .u32 variable;
.entry nothing() { ret; }
.entry unused(.param .u64 wide, .param .u32 narrow) { ret; }
.entry store(.param .u64 where) {
  .reg .u64 address;
  ld.param.u64 address, [where];
  st.global.u32 [address], 1;
})";

inline CUcontext context;
inline CUmodule module;
inline CUfunction nothing, store;
inline CUstream stream;
inline CUevent event;
inline CUdeviceptr memory;

inline void set_up() {
  MUST(cuInit(0));
  MUST(cuDevicePrimaryCtxRetain(&context, 0));
  MUST(cuCtxSetCurrent(context));
  MUST(cuModuleLoadData(&module, ptx));
  MUST(cuModuleGetFunction(&nothing, module, "nothing"));
  MUST(cuModuleGetFunction(&store, module, "store"));
  MUST(cuStreamCreate(&stream, 0));
  MUST(cuEventCreate(&event, 0));
  MUST(cuMemAlloc(&memory, 4096));
}

inline CUresult launch(CUstream where, unsigned threads = 1) {
  return cuLaunchKernel(nothing, 1, 1, 1, threads, 1, 1, 0, where, nullptr, nullptr);
}

inline CUresult launch_with(CUlaunchAttributeID id, CUlaunchAttributeValue value) {
  CUlaunchAttribute attribute = {id, {}, value};
  const CUlaunchConfig config = {2, 1, 1, 1, 1, 1, 0, stream, &attribute, 1};
  return cuLaunchKernelEx(&config, nothing, nullptr, nullptr);
}

// Most attributes are one number.
inline CUlaunchAttributeValue number(int value) {
  CUlaunchAttributeValue result = {};
  result.priority = value;
  return result;
}

inline void idle(void*) {}

struct Part {
  const char* name;
  void (*run)();
};
#define PART(name) {#name, name}

// Each part has a process of its own, so that it may leave CUDA in any state.
inline int run_parts(std::initializer_list<Part> parts) {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  int failures = 0;
  for (const Part& part : parts) {
    printf("# %s\n", part.name);
    if (fork() == 0) part.run(), exit(0);
    int status = 0;
    wait(&status);
    if (status != 0) printf("ended with %d\n", status), ++failures;
  }
  return failures;
}
