// Streams, events and capture.
#include "runtime/cuda/api/graphs.hpp"
#include "runtime/cudart/exports.hpp"

namespace warpemu::cudart {
namespace {

Status create_stream(StreamHandle* stream) { return cuStreamCreate(stream, 0); }
Status create_event(EventHandle* event) { return cuEventCreate(event, 0); }

}  // namespace

EXPORT(cudaStreamCreate, create_stream);
EXPORT(cudaStreamCreateWithFlags, cuStreamCreate);
EXPORT(cudaStreamCreateWithPriority, cuStreamCreateWithPriority);
EXPORT(cudaStreamDestroy, cuStreamDestroy_v2);
EXPORT_STREAMED(cudaStreamGetPriority, cuStreamGetPriority);
EXPORT_STREAMED(cudaStreamGetFlags, cuStreamGetFlags);
EXPORT_STREAMED(cudaStreamGetId, cuStreamGetId);
EXPORT_STREAMED(cudaStreamGetDevice, cuStreamGetDevice);
EXPORT_STREAMED(cudaStreamGetAttribute, cuStreamGetAttribute);
EXPORT_STREAMED(cudaStreamSetAttribute, cuStreamSetAttribute);
EXPORT_STREAMED(cudaStreamCopyAttributes, cuStreamCopyAttributes);
EXPORT_STREAMED(cudaStreamQuery, cuStreamQuery);
EXPORT_STREAMED(cudaStreamSynchronize, cuStreamSynchronize);
EXPORT_STREAMED(cudaStreamWaitEvent, cuStreamWaitEvent);
EXPORT_STREAMED(cudaStreamAddCallback, cuStreamAddCallback);
EXPORT_STREAMED(cudaLaunchHostFunc, cuLaunchHostFunc);

EXPORT(cudaEventCreate, create_event);
EXPORT(cudaEventCreateWithFlags, cuEventCreate);
EXPORT(cudaEventDestroy, cuEventDestroy_v2);
EXPORT_STREAMED(cudaEventRecord, cuEventRecord);
EXPORT_STREAMED(cudaEventRecordWithFlags, cuEventRecordWithFlags);
EXPORT(cudaEventQuery, cuEventQuery);
EXPORT(cudaEventSynchronize, cuEventSynchronize);
EXPORT(cudaEventElapsedTime, cuEventElapsedTime_v2);

EXPORT_STREAMED(cudaStreamBeginCapture, cuStreamBeginCapture_v2);
EXPORT_STREAMED(cudaStreamBeginCaptureToGraph, cuStreamBeginCaptureToGraph);
EXPORT_STREAMED(cudaStreamEndCapture, cuStreamEndCapture);
EXPORT_STREAMED(cudaStreamIsCapturing, cuStreamIsCapturing);
EXPORT_WITHOUT_CONTEXT(cudaThreadExchangeStreamCaptureMode, cuThreadExchangeStreamCaptureMode);

}  // namespace warpemu::cudart
