// The basics of CUDA device code, for clang without a toolkit.
#pragma once
#line 4 "/<prelude>"

#include <stddef.h>

#define __CUDACC__ 1
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __align__(bytes) __attribute__((aligned(bytes)))
#if __clang_major__ < 15
#define __noinline__ __attribute__((noinline))
#endif
#define WARPEMU_INLINE __device__ __forceinline__

// Vectors and thread indices.

#define WARPEMU_VECTORS(name, T)                                                      \
  struct __align__(2 * sizeof(T)) name##2 { T x, y; };                                \
  struct name##3 { T x, y, z; };                                                      \
  struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };     \
  __host__ WARPEMU_INLINE name##2 make_##name##2(T x, T y) { return {x, y}; }         \
  __host__ WARPEMU_INLINE name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
  __host__ WARPEMU_INLINE name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
WARPEMU_VECTORS(char, signed char)
WARPEMU_VECTORS(uchar, unsigned char)
WARPEMU_VECTORS(short, short)
WARPEMU_VECTORS(ushort, unsigned short)
WARPEMU_VECTORS(int, int)
WARPEMU_VECTORS(uint, unsigned)
WARPEMU_VECTORS(longlong, long long)
WARPEMU_VECTORS(ulonglong, unsigned long long)
WARPEMU_VECTORS(float, float)
WARPEMU_VECTORS(double, double)

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
};

#include <__clang_cuda_builtin_vars.h>

#define WARPEMU_INDEX(name)                                                             \
  WARPEMU_INLINE __cuda_builtin_##name##_t::operator dim3() const { return {x, y, z}; } \
  WARPEMU_INLINE __cuda_builtin_##name##_t::operator uint3() const { return {x, y, z}; }
WARPEMU_INDEX(threadIdx)
WARPEMU_INDEX(blockIdx)
WARPEMU_INDEX(blockDim)
WARPEMU_INDEX(gridDim)

// The C library.

extern "C" {
__device__ int printf(const char*, ...);
__device__ void* malloc(size_t);
__device__ void free(void*);
__device__ void __assertfail(const char* message, const char* file, unsigned line, const char* function, size_t);
}
WARPEMU_INLINE void __assert_fail(const char* message, const char* file, unsigned line, const char* function) {
  __assertfail(message, file, line, function, 1);
}
WARPEMU_INLINE void* memcpy(void* to, const void* from, size_t bytes) { return __builtin_memcpy(to, from, bytes); }
WARPEMU_INLINE void* memset(void* to, int value, size_t bytes) { return __builtin_memset(to, value, bytes); }
WARPEMU_INLINE long long clock64() { return __nvvm_read_ptx_sreg_clock64(); }
WARPEMU_INLINE void __trap() { asm volatile("trap;"); }

// Bits.

WARPEMU_INLINE int __popc(unsigned x) { return __builtin_popcount(x); }
WARPEMU_INLINE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
WARPEMU_INLINE int __clz(int x) { return x ? __builtin_clz(x) : 32; }
WARPEMU_INLINE int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
WARPEMU_INLINE int __ffs(int x) { return __builtin_ffs(x); }
WARPEMU_INLINE int __ffsll(long long x) { return __builtin_ffsll(x); }
WARPEMU_INLINE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
WARPEMU_INLINE unsigned __umulhi(unsigned a, unsigned b) { return 1ULL * a * b >> 32; }
WARPEMU_INLINE int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
WARPEMU_INLINE unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
WARPEMU_INLINE float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
WARPEMU_INLINE float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
WARPEMU_INLINE long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
WARPEMU_INLINE double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }

// The mathematics that takes an instruction or two. The rest is in NVIDIA's libdevice.

#define WARPEMU_UNARY(name)                                                \
  WARPEMU_INLINE float name##f(float x) { return __builtin_##name##f(x); } \
  WARPEMU_INLINE float name(float x) { return __builtin_##name##f(x); }    \
  WARPEMU_INLINE double name(double x) { return __builtin_##name(x); }
WARPEMU_UNARY(fabs)
WARPEMU_UNARY(floor)
WARPEMU_UNARY(ceil)
WARPEMU_UNARY(trunc)
WARPEMU_UNARY(rint)
WARPEMU_UNARY(round)
WARPEMU_INLINE float sqrtf(float x) { return __nvvm_sqrt_rn_f(x); }
WARPEMU_INLINE float sqrt(float x) { return __nvvm_sqrt_rn_f(x); }
WARPEMU_INLINE double sqrt(double x) { return __nvvm_sqrt_rn_d(x); }
WARPEMU_INLINE float rsqrtf(float x) { return __nvvm_rsqrt_approx_f(x); }
WARPEMU_INLINE float fmaf(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
WARPEMU_INLINE float fma(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
WARPEMU_INLINE double fma(double a, double b, double c) { return __builtin_fma(a, b, c); }
WARPEMU_INLINE float __sinf(float x) { return __nvvm_sin_approx_f(x); }
WARPEMU_INLINE float __cosf(float x) { return __nvvm_cos_approx_f(x); }
WARPEMU_INLINE float __log2f(float x) { return __nvvm_lg2_approx_f(x); }
WARPEMU_INLINE float __logf(float x) { return __log2f(x) * 0.693147182f; }
WARPEMU_INLINE float __expf(float x) { return __nvvm_ex2_approx_f(x * 1.44269502f); }
WARPEMU_INLINE float __powf(float x, float y) { return __nvvm_ex2_approx_f(y * __log2f(x)); }
WARPEMU_INLINE float __fdividef(float a, float b) { return __nvvm_div_approx_f(a, b); }

#define WARPEMU_NEEDS_NVCC(name, ...) \
  __device__ float name(__VA_ARGS__) __attribute__((unavailable("it needs nvcc; __" #name " is a rougher one")));
WARPEMU_NEEDS_NVCC(sinf, float)
WARPEMU_NEEDS_NVCC(cosf, float)
WARPEMU_NEEDS_NVCC(expf, float)
WARPEMU_NEEDS_NVCC(logf, float)
WARPEMU_NEEDS_NVCC(log2f, float)
WARPEMU_NEEDS_NVCC(powf, float, float)

#define WARPEMU_EXTREME(name, better)                                                \
  template <class A, class B>                                                        \
  WARPEMU_INLINE auto name(A a, B b) -> decltype(a + b) {                            \
    return a better b ? a : b;                                                       \
  }                                                                                  \
  WARPEMU_INLINE float name(float a, float b) { return __builtin_f##name##f(a, b); } \
  WARPEMU_INLINE double name(double a, double b) { return __builtin_f##name(a, b); } \
  WARPEMU_INLINE float f##name##f(float a, float b) { return name(a, b); }           \
  WARPEMU_INLINE double f##name(double a, double b) { return name(a, b); }
WARPEMU_EXTREME(min, <)
WARPEMU_EXTREME(max, >)
WARPEMU_INLINE int abs(int x) { return x < 0 ? -x : x; }
WARPEMU_INLINE float abs(float x) { return fabsf(x); }
WARPEMU_INLINE double abs(double x) { return fabs(x); }

// Memory.

template <class T>
WARPEMU_INLINE T __ldg(const T* address) {
  return *address;
}
WARPEMU_INLINE void __threadfence_block() { __nvvm_membar_cta(); }
WARPEMU_INLINE void __threadfence() { __nvvm_membar_gl(); }
WARPEMU_INLINE void __threadfence_system() { __nvvm_membar_sys(); }

#define WARPEMU_ATOMIC(name, T, operation, kind)                                                             \
  WARPEMU_INLINE T name(T* address, T value) {                                                               \
    T old;                                                                                                   \
    asm volatile("atom." operation " %0, [%1], %2;" : "=" kind(old) : "l"(address), kind(value) : "memory"); \
    return old;                                                                                              \
  }
#define WARPEMU_INTEGER_ATOMICS(T, sign, bits, kind)                                     \
  WARPEMU_ATOMIC(atomicAdd, T, "add.u" bits, kind)                                       \
  WARPEMU_ATOMIC(atomicMin, T, "min." sign bits, kind)                                   \
  WARPEMU_ATOMIC(atomicMax, T, "max." sign bits, kind)                                   \
  WARPEMU_ATOMIC(atomicAnd, T, "and.b" bits, kind)                                       \
  WARPEMU_ATOMIC(atomicOr, T, "or.b" bits, kind)                                         \
  WARPEMU_ATOMIC(atomicXor, T, "xor.b" bits, kind)                                       \
  WARPEMU_ATOMIC(atomicExch, T, "exch.b" bits, kind)                                     \
  WARPEMU_INLINE T atomicSub(T* address, T value) { return atomicAdd(address, -value); } \
  WARPEMU_INLINE T atomicCAS(T* address, T expected, T value) {                          \
    T old;                                                                               \
    asm volatile("atom.cas.b" bits " %0, [%1], %2, %3;"                                  \
                 : "=" kind(old)                                                         \
                 : "l"(address), kind(expected), kind(value)                             \
                 : "memory");                                                            \
    return old;                                                                          \
  }
WARPEMU_INTEGER_ATOMICS(int, "s", "32", "r")
WARPEMU_INTEGER_ATOMICS(unsigned, "u", "32", "r")
WARPEMU_INTEGER_ATOMICS(long long, "s", "64", "l")
WARPEMU_INTEGER_ATOMICS(unsigned long long, "u", "64", "l")
WARPEMU_ATOMIC(atomicInc, unsigned, "inc.u32", "r")
WARPEMU_ATOMIC(atomicDec, unsigned, "dec.u32", "r")
WARPEMU_ATOMIC(atomicAdd, float, "add.f32", "f")
WARPEMU_ATOMIC(atomicExch, float, "exch.b32", "f")
#if __CUDA_ARCH__ >= 600
WARPEMU_ATOMIC(atomicAdd, double, "add.f64", "d")
#endif

// Blocks and warps. __syncthreads is built in.

#define WARPEMU_BARRIER(name, operation)                                                                              \
  WARPEMU_INLINE int __syncthreads_##name(int predicate) {                                                            \
    int result;                                                                                                       \
    asm volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; " operation " }" : "=r"(result) : "r"(predicate) : "memory"); \
    return result;                                                                                                    \
  }
WARPEMU_BARRIER(count, "bar.red.popc.u32 %0, 0, p;")
WARPEMU_BARRIER(and, "bar.red.and.pred p, 0, p; selp.s32 %0, 1, 0, p;")
WARPEMU_BARRIER(or, "bar.red.or.pred p, 0, p; selp.s32 %0, 1, 0, p;")

#if __CUDA_ARCH__ >= 300
WARPEMU_INLINE void __syncwarp(unsigned mask = ~0U) { __nvvm_bar_warp_sync(mask); }
WARPEMU_INLINE int __all_sync(unsigned mask, int predicate) { return __nvvm_vote_all_sync(mask, predicate); }
WARPEMU_INLINE int __any_sync(unsigned mask, int predicate) { return __nvvm_vote_any_sync(mask, predicate); }
WARPEMU_INLINE unsigned __ballot_sync(unsigned mask, int predicate) { return __nvvm_vote_ballot_sync(mask, predicate); }
WARPEMU_INLINE unsigned __activemask() {
  unsigned mask;
  asm volatile("activemask.b32 %0;" : "=r"(mask));
  return mask;
}

#define WARPEMU_SHUFFLE(name, mode, last_lane)                                                                     \
  template <class T>                                                                                               \
  WARPEMU_INLINE T name(unsigned mask, T value, int lane, int width = 32) {                                        \
    int words[(sizeof value + 3) / 4] = {};                                                                        \
    memcpy(words, &value, sizeof value);                                                                           \
    for (int& word : words) word = __nvvm_shfl_sync_##mode##_i32(mask, word, lane, (32 - width) << 8 | last_lane); \
    memcpy(&value, words, sizeof value);                                                                           \
    return value;                                                                                                  \
  }
WARPEMU_SHUFFLE(__shfl_sync, idx, 31)
WARPEMU_SHUFFLE(__shfl_up_sync, up, 0)
WARPEMU_SHUFFLE(__shfl_down_sync, down, 31)
WARPEMU_SHUFFLE(__shfl_xor_sync, bfly, 31)
#endif
