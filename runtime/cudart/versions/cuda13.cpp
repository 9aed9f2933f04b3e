// The calls that only libcudart.so.13 has, or that mean something else in it.
#include "runtime/cuda/api/graphs.hpp"
#include "runtime/cudart/calls/copies.hpp"
#include "runtime/cudart/calls/devices.hpp"
#include "runtime/cudart/calls/nodes.hpp"
#include "runtime/cudart/unsupported.hpp"
#include "runtime/cudart/version.hpp"

namespace warpemu::cudart {
namespace {

Status copy_batch_of_boxes(std::size_t count, const BatchedCopy* copies, std::uint64_t flags, StreamHandle stream) {
  return copy_boxes(count, copies, nullptr, flags, stream);
}

/// Discarded bytes may be anything afterwards, so they stay as they are. The ranges must be managed memory.
Status discard_batch(const DeviceAddress* starts, const std::size_t* bytes, std::size_t count, std::uint64_t flags,
                     StreamHandle stream) {
  require(starts && bytes && count > 0 && flags == 0);
  require(stream != StreamHandle::implicit && stream != StreamHandle::legacy);
  for (std::size_t index = 0; index < count; ++index) {
    int unused = 0;
    check(cuMemRangeGetAttribute(&unused, sizeof unused, RangeAttribute::read_mostly, starts[index], bytes[index]));
  }
  return Status::success;
}

/// Each location holds for the ranges from its entry in `firsts` on.
Status prefetch_batch(const DeviceAddress* starts, const std::size_t* bytes, std::size_t count,
                      const Location* locations, const std::size_t* firsts, std::size_t location_count,
                      std::uint64_t flags, StreamHandle stream) {
  check(discard_batch(starts, bytes, count, flags, stream));
  require(locations && location_count > 0 && location_count <= count && given(firsts) == 0);
  for (std::size_t index = 0, location = 0; index < count; ++index) {
    if (location + 1 < location_count && index >= firsts[location + 1]) ++location;
    check(cuMemPrefetchAsync_v2(starts[index], bytes[index], locations[location], 0, stream));
  }
  return Status::success;
}

}  // namespace

const int runtime_version = 13000;

EXPORT_WITHOUT_CONTEXT(cudaGetDeviceProperties, get_properties);

EXPORT(cudaMemAdvise, cuMemAdvise_v2);
EXPORT_STREAMED(cudaMemPrefetchAsync, cuMemPrefetchAsync_v2);
EXPORT_STREAMED(cudaMemPrefetchBatchAsync, prefetch_batch);
EXPORT_STREAMED(cudaMemDiscardBatchAsync, discard_batch);
EXPORT_STREAMED(cudaMemDiscardAndPrefetchBatchAsync, prefetch_batch);
EXPORT_STREAMED(cudaMemcpyBatchAsync, cuMemcpyBatchAsync_v2);
EXPORT_STREAMED(cudaMemcpy3DBatchAsync, copy_batch_of_boxes);
EXPORT(cudaMemGetDefaultMemPool, cuMemGetDefaultMemPool);
EXPORT(cudaMemGetMemPool, cuMemGetMemPool);
EXPORT(cudaMemSetMemPool, cuMemSetMemPool);

EXPORT(cudaGraphAddNode, add_node);
EXPORT(cudaGraphAddDependencies, cuGraphAddDependencies_v2);
EXPORT(cudaGraphRemoveDependencies, cuGraphRemoveDependencies_v2);
EXPORT(cudaGraphGetEdges, cuGraphGetEdges_v2);
EXPORT(cudaGraphNodeGetDependencies, cuGraphNodeGetDependencies_v2);
EXPORT(cudaGraphNodeGetDependentNodes, cuGraphNodeGetDependentNodes_v2);
EXPORT_STREAMED(cudaStreamGetCaptureInfo, cuStreamGetCaptureInfo_v3);
EXPORT_STREAMED(cudaStreamUpdateCaptureDependencies, cuStreamUpdateCaptureDependencies_v2);

UNSUPPORTED(__cudaGetProcAddress)
UNSUPPORTED(cudaDeviceGetHostAtomicCapabilities)
UNSUPPORTED(cudaDeviceGetP2PAtomicCapabilities)
UNSUPPORTED(cudaLogsCurrent)
UNSUPPORTED(cudaLogsDumpToFile)
UNSUPPORTED(cudaLogsDumpToMemory)
UNSUPPORTED(cudaLogsRegisterCallback)
UNSUPPORTED(cudaLogsUnregisterCallback)

}  // namespace warpemu::cudart
