// Kernels that use each part of CUDA's device runtime. Beside this is nvcc's PTX of them, for both generations:
//
//     nvcc -ptx -rdc=true -arch=compute_75 runtime.cu -o runtime.cdp2.ptx
//     nvcc -ptx -rdc=true -arch=compute_75 runtime.cu -o runtime.cdp1.ptx -DCUDA_FORCE_CDP1_IF_SUPPORTED -w
#include <cstdio>

#define KERNEL extern "C" __global__ void

// The digits of the number show the order in which the children ran.
KERNEL append(int* number, int digit) { *number = *number * 10 + digit; }
KERNEL count(int* counter) { atomicAdd(counter, 1); }

KERNEL streams(int* out) {
  cudaStream_t first, second;
  cudaEvent_t event;
  out[2] = cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
  out[2] |= cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
  out[2] |= cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
#pragma unroll 1
  for (int digit = 1; digit <= 3; ++digit) {
    append<<<1, 1>>>(out, digit);
    append<<<1, 1, 0, first>>>(out + 1, digit);
  }
  out[2] |= cudaEventRecord(event, first);
  out[2] |= cudaStreamWaitEvent(second, event, 0);
  append<<<1, 1, 0, second>>>(out + 1, 4);
  out[2] |= cudaEventDestroy(event);
  out[2] |= cudaStreamDestroy(first);
  out[2] |= cudaStreamDestroy(second);
}

KERNEL launch_by_hand(int* out) {
  struct Arguments {
    int* number;
    int digit;
  };
  auto* arguments = static_cast<Arguments*>(cudaGetParameterBuffer(alignof(Arguments), sizeof(Arguments)));
  *arguments = {out, 7};
  out[1] = cudaLaunchDevice((void*)append, arguments, 1, 1, 0, nullptr);
}

KERNEL copies(int* out) {
  cudaMemsetAsync(out, 1, 2 * sizeof(int));
  count<<<1, 3>>>(out);
  cudaMemcpyAsync(out + 2, out, 2 * sizeof(int), cudaMemcpyDeviceToDevice);
  count<<<1, 1>>>(out);
}

// `from` is 4 layers of 5 rows of 6 bytes, and `to` is 6 of 4 of 8.
KERNEL boxes(char* from, char* to) {
  cudaMemcpy2DAsync(to + 1, 8, from + 7, 6, 3, 2, cudaMemcpyDeviceToDevice);
  cudaMemset2DAsync(to + 20, 8, 200, 4, 2);
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = {from, 6, 6, 5};
  copy.srcPos = {1, 2, 1};
  copy.dstPtr = {to, 8, 8, 4};
  copy.dstPos = {3, 1, 1};
  copy.extent = {4, 3, 2};
  copy.kind = cudaMemcpyDeviceToDevice;
  cudaMemcpy3DAsync(&copy);
  cudaMemset3DAsync({to + 97, 8, 8, 4}, 201, {2, 2, 3});
}

KERNEL squares(int* block) { block[threadIdx.x] = threadIdx.x * threadIdx.x; }

KERNEL sum_and_free(int* block, int size, int* sum, bool is_from_malloc) {
#pragma unroll 1
  for (int i = 0; i < size; ++i) *sum += block[i];
  is_from_malloc ? free(block) : (void)cudaFree(block);
}

KERNEL heap(int* out) {
  const int size = 10 * (threadIdx.x + 1);
  int* block = nullptr;
  if (threadIdx.x == 0) block = static_cast<int*>(malloc(size * sizeof(int)));
  if (threadIdx.x != 0) cudaMalloc(&block, size * sizeof(int));
  squares<<<1, size>>>(block);
  sum_and_free<<<1, 1>>>(block, size, out + threadIdx.x, threadIdx.x == 0);
}

KERNEL heap_limit(int* out, int bytes) {
  void *first, *second;
  out[0] = cudaMalloc(&first, bytes);
  out[1] = cudaMalloc(&second, bytes);
  out[2] = cudaFree(first);
  out[3] = cudaMalloc(&first, bytes);
}

// Odd threads ask for too large a block.
KERNEL own_errors(int* out) {
  count<<<1, threadIdx.x % 2 != 0 ? 2048 : 1>>>(out);
  __syncthreads();
  out[1 + 3 * threadIdx.x] = cudaPeekAtLastError();
  out[2 + 3 * threadIdx.x] = cudaGetLastError();
  out[3 + 3 * threadIdx.x] = cudaGetLastError();
}

KERNEL misuse(int* out) {
  cudaStream_t stream;
  cudaEvent_t event;
  int local = 0;
  out[0] = cudaStreamCreateWithFlags(&stream, cudaStreamDefault);
  out[1] = cudaEventCreateWithFlags(&event, cudaEventDefault);
  out[2] = cudaMemcpyAsync(out, &local, sizeof local, cudaMemcpyDeviceToDevice);
  out[3] = cudaMemsetAsync(out, 0, size_t{1} << 40);
  out[4] = cudaMemset3DAsync({out, size_t{1} << 62, 1, 4}, 0, {1, 1, 2});
  out[5] = cudaFree(out);
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaStreamDestroy(stream);
  out[6] = cudaMemsetAsync(out, 0, 4, stream);
}

// Leaves the deepest level, and the error that ended the descent.
KERNEL descend(int* out, int level) {
  out[0] = level;
  descend<<<1, 1>>>(out, level + 1);
  if (const cudaError_t error = cudaGetLastError()) out[1] = error;
}

// nvcc refuses such a pointer as an argument when it can see what it is.
KERNEL pass_own_memory(int* volatile* hiding_place, bool is_shared) {
  __shared__ int shared;
  int local = 0;
  *hiding_place = is_shared ? &shared : &local;
  append<<<1, 1>>>(*hiding_place, 1);
}

extern "C" __global__ void __launch_bounds__(256) with_shared_memory(int* out) {
  __shared__ int values[10000];
  values[threadIdx.x] = *out;
  __syncthreads();
  *out = values[*out];
}

KERNEL queries(int* out) {
  size_t pending = 0, heap_bytes = 0;
  cudaFuncAttributes function;
  cudaGetDevice(out);
  cudaGetDeviceCount(out + 1);
  cudaRuntimeGetVersion(out + 2);
  cudaDeviceGetAttribute(out + 3, cudaDevAttrMultiProcessorCount, 0);
  cudaDeviceGetAttribute(out + 4, cudaDevAttrComputeCapabilityMajor, 0);
  cudaDeviceGetLimit(&pending, cudaLimitDevRuntimePendingLaunchCount);
  cudaDeviceGetLimit(&heap_bytes, cudaLimitMallocHeapSize);
  out[5] = pending;
  out[6] = heap_bytes;
  cudaDeviceGetCacheConfig(reinterpret_cast<cudaFuncCache*>(out + 7));
  cudaFuncGetAttributes(&function, (const void*)with_shared_memory);
  out[8] = function.sharedSizeBytes;
  out[9] = function.maxThreadsPerBlock;
  out[10] = function.ptxVersion;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(out + 11, (const void*)count, 512, 0);
  cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(out + 12, (const void*)with_shared_memory, 32, 5000, 0);
  out[13] = cudaGetLastError();
  out[14] = cudaDeviceGetAttribute(out, cudaDevAttrWarpSize, 5);
  out[15] = cudaDeviceGetAttribute(out, static_cast<cudaDeviceAttr>(9999), 0);
  out[16] = cudaDeviceGetLimit(&pending, static_cast<cudaLimit>(99));
  out[17] = cudaFuncGetAttributes(&function, out);
}

KERNEL error_texts(int code) {
  const auto error = static_cast<cudaError_t>(code);
  printf("%s: %s\n", cudaGetErrorName(error), cudaGetErrorString(error));
}

#ifdef CUDA_FORCE_CDP1_IF_SUPPORTED

// Each level leaves what its wait returned. The first then doubles what all the others have counted.
KERNEL wait_for_children(int* out, int level, int levels) {
  atomicAdd(out, 1);
  if (level == levels) return;
  wait_for_children<<<1, 1>>>(out, level + 1, levels);
  out[level] = cudaDeviceSynchronize();
  if (level == 1) *out *= 2;
}

#define FLOODED_STREAM nullptr

#else

// Tail launches run in order, after the parent and its other children, and each with its own descendants.
KERNEL append_with_tail(int* number, int digit) {
  append<<<1, 1, 0, cudaStreamTailLaunch>>>(number, digit + 1);
  *number = *number * 10 + digit;
}

KERNEL tails(int* out) {
  append_with_tail<<<1, 1, 0, cudaStreamTailLaunch>>>(out, 3);
  append<<<1, 1, 0, cudaStreamTailLaunch>>>(out, 5);
  append_with_tail<<<1, 1, 0, cudaStreamFireAndForget>>>(out, 1);
}

KERNEL await_flag(volatile int* flag) {
  while (*flag == 0) {
  }
  *flag += 1;
}

// The first child would wait for ever if the second were queued behind it.
KERNEL fire_and_forget(int* out) {
  await_flag<<<1, 1, 0, cudaStreamFireAndForget>>>(out);
  count<<<1, 1, 0, cudaStreamFireAndForget>>>(out);
}

#define FLOODED_STREAM cudaStreamTailLaunch

#endif

// Leaves the children that ran, the launches that were accepted, and the error of the others.
KERNEL flood(int* out, int launches) {
#pragma unroll 1
  for (int i = 0; i < launches; ++i) {
    count<<<1, 1, 0, FLOODED_STREAM>>>(out);
    const cudaError_t error = cudaGetLastError();
    error == cudaSuccess ? ++out[1] : out[2] = error;
  }
}
