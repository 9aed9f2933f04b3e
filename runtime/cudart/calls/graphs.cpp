// Whole graphs and their executable form.
#include "runtime/cuda/api/graphs.hpp"

#include "runtime/cudart/exports.hpp"

namespace warpemu::cudart {

EXPORT(cudaGraphCreate, cuGraphCreate);
EXPORT(cudaGraphDestroy, cuGraphDestroy);
EXPORT(cudaGraphClone, cuGraphClone);
EXPORT(cudaGraphNodeFindInClone, cuGraphNodeFindInClone);
EXPORT(cudaGraphGetNodes, cuGraphGetNodes);
EXPORT(cudaGraphGetRootNodes, cuGraphGetRootNodes);
EXPORT(cudaGraphDebugDotPrint, cuGraphDebugDotPrint);

EXPORT(cudaGraphInstantiate, cuGraphInstantiateWithFlags);
EXPORT(cudaGraphInstantiateWithFlags, cuGraphInstantiateWithFlags);
EXPORT_STREAMED(cudaGraphInstantiateWithParams, cuGraphInstantiateWithParams);
EXPORT(cudaGraphExecDestroy, cuGraphExecDestroy);
EXPORT(cudaGraphExecGetFlags, cuGraphExecGetFlags);
EXPORT(cudaGraphExecUpdate, cuGraphExecUpdate_v2);
EXPORT_STREAMED(cudaGraphUpload, cuGraphUpload);
EXPORT_STREAMED(cudaGraphLaunch, cuGraphLaunch);

EXPORT(cudaUserObjectCreate, cuUserObjectCreate);
EXPORT(cudaUserObjectRetain, cuUserObjectRetain);
EXPORT(cudaUserObjectRelease, cuUserObjectRelease);
EXPORT(cudaGraphRetainUserObject, cuGraphRetainUserObject);
EXPORT(cudaGraphReleaseUserObject, cuGraphReleaseUserObject);

EXPORT(cudaDeviceGetGraphMemAttribute, cuDeviceGetGraphMemAttribute);
EXPORT(cudaDeviceSetGraphMemAttribute, cuDeviceSetGraphMemAttribute);
EXPORT(cudaDeviceGraphMemTrim, cuDeviceGraphMemTrim);

}  // namespace warpemu::cudart
