// What most programs share: checks, repeatable inputs, and a buffer on the device.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <vector>

#define CK(call)                                            \
  do {                                                      \
    cudaError_t status_ = (call);                           \
    if (status_ != cudaSuccess) {                           \
      printf("%s: %s\n", #call, cudaGetErrorName(status_)); \
      exit(1);                                              \
    }                                                       \
  } while (0)

inline void expect(bool ok, const char* what) {
  printf("%s: %s\n", what, ok ? "ok" : "WRONG");
  if (!ok) exit(1);
}

inline void show(const char* what, cudaError_t status) { printf("%s: %s\n", what, cudaGetErrorName(status)); }

template <class T>
unsigned digest(const std::vector<T>& v) {
  unsigned h = 2166136261u;
  for (size_t i = 0; i < v.size() * sizeof(T); i++) h = (h ^ ((const unsigned char*)v.data())[i]) * 16777619u;
  return h;
}

inline unsigned rnd() {
  static unsigned long long state = 1;
  state = state * 6364136223846793005ull + 1442695040888963407ull;
  return unsigned(state >> 32);
}

template <class T>
std::vector<T> randoms(size_t n, int low, int high) {
  std::vector<T> v(n);
  for (T& x : v) x = T(low + int(rnd() % (high - low)));
  return v;
}

template <class T>
struct Buffer {
  T* p;
  size_t n;

  explicit Buffer(size_t count) : n(count) {
    CK(cudaMalloc(&p, n * sizeof(T)));
    CK(cudaMemset(p, 0, n * sizeof(T)));
  }

  explicit Buffer(const std::vector<T>& h) : n(h.size()) {
    CK(cudaMalloc(&p, n * sizeof(T)));
    CK(cudaMemcpy(p, h.data(), n * sizeof(T), cudaMemcpyHostToDevice));
  }

  Buffer(const Buffer&) = delete;

  ~Buffer() { cudaFree(p); }

  operator T*() const { return p; }

  std::vector<T> get() const {
    CK(cudaGetLastError());
    std::vector<T> h(n);
    CK(cudaMemcpy(h.data(), p, n * sizeof(T), cudaMemcpyDeviceToHost));
    return h;
  }
};
