// The calls that only libcudart.so.12 has, or that mean something else in it. A `_v2` here is the plain name in 13.
#include "runtime/cuda/api/devices.hpp"
#include "runtime/cuda/api/graphs.hpp"
#include "runtime/cudart/calls/copies.hpp"
#include "runtime/cudart/calls/devices.hpp"
#include "runtime/cudart/calls/nodes.hpp"
#include "runtime/cudart/unsupported.hpp"
#include "runtime/cudart/version.hpp"

namespace warpemu::cudart {
namespace {

Status add_node_by_plain_edges(NodeHandle* node, GraphHandle graph, const NodeHandle* after, std::size_t count,
                               AnyNode* parameters) {
  return add_node(node, graph, after, nullptr, count, parameters);
}

/// These once rounded to a float for devices without doubles.
Status keep_double(double* /*value*/) { return Status::success; }

}  // namespace

const int runtime_version = 12090;

EXPORT_WITHOUT_CONTEXT(cudaGetDeviceProperties, get_early_properties);
EXPORT_WITHOUT_CONTEXT(cudaGetDeviceProperties_v2, get_properties);
EXPORT(cudaEventElapsedTime_v2, cuEventElapsedTime_v2);
EXPORT(cudaSetDoubleForDevice, keep_double);
EXPORT(cudaSetDoubleForHost, keep_double);

EXPORT_WITHOUT_CONTEXT(cudaThreadExit, reset_device);
EXPORT(cudaThreadSynchronize, cuCtxSynchronize);
EXPORT(cudaThreadGetLimit, cuCtxGetLimit);
EXPORT(cudaThreadSetLimit, cuCtxSetLimit);
EXPORT(cudaThreadGetCacheConfig, cuCtxGetCacheConfig);
EXPORT(cudaThreadSetCacheConfig, cuCtxSetCacheConfig);

EXPORT(cudaMemAdvise, cuMemAdvise);
EXPORT(cudaMemAdvise_v2, cuMemAdvise_v2);
EXPORT_STREAMED(cudaMemPrefetchAsync, cuMemPrefetchAsync);
EXPORT_STREAMED(cudaMemPrefetchAsync_v2, cuMemPrefetchAsync_v2);
EXPORT_STREAMED(cudaMemcpyBatchAsync, cuMemcpyBatchAsync);
EXPORT_STREAMED(cudaMemcpy3DBatchAsync, copy_boxes);

EXPORT(cudaGraphAddNode, add_node_by_plain_edges);
EXPORT(cudaGraphAddNode_v2, add_node);
EXPORT(cudaGraphAddDependencies, cuGraphAddDependencies);
EXPORT(cudaGraphAddDependencies_v2, cuGraphAddDependencies_v2);
EXPORT(cudaGraphRemoveDependencies, cuGraphRemoveDependencies);
EXPORT(cudaGraphRemoveDependencies_v2, cuGraphRemoveDependencies_v2);
EXPORT(cudaGraphGetEdges, cuGraphGetEdges);
EXPORT(cudaGraphGetEdges_v2, cuGraphGetEdges_v2);
EXPORT(cudaGraphNodeGetDependencies, cuGraphNodeGetDependencies);
EXPORT(cudaGraphNodeGetDependencies_v2, cuGraphNodeGetDependencies_v2);
EXPORT(cudaGraphNodeGetDependentNodes, cuGraphNodeGetDependentNodes);
EXPORT(cudaGraphNodeGetDependentNodes_v2, cuGraphNodeGetDependentNodes_v2);
EXPORT_STREAMED(cudaStreamGetCaptureInfo, cuStreamGetCaptureInfo);
EXPORT_STREAMED(cudaStreamGetCaptureInfo_v2, cuStreamGetCaptureInfo_v2);
EXPORT_STREAMED(cudaStreamGetCaptureInfo_v3, cuStreamGetCaptureInfo_v3);
EXPORT_STREAMED(cudaStreamUpdateCaptureDependencies, cuStreamUpdateCaptureDependencies);
EXPORT_STREAMED(cudaStreamUpdateCaptureDependencies_v2, cuStreamUpdateCaptureDependencies_v2);

UNSUPPORTED(cudaLaunchCooperativeKernelMultiDevice)
UNSUPPORTED(cudaSignalExternalSemaphoresAsync_v2)
UNSUPPORTED(cudaSignalExternalSemaphoresAsync_v2_ptsz)
UNSUPPORTED(cudaWaitExternalSemaphoresAsync_v2)
UNSUPPORTED(cudaWaitExternalSemaphoresAsync_v2_ptsz)

}  // namespace warpemu::cudart
