// nvcc:
// Arrays and texture objects: what is read back of their descriptions, each kind of copy, and what is refused.
#include <cstdio>
#include <cstring>

#include "show.cuh"

void describe(cudaArray_t array) {
  cudaChannelFormatDesc format;
  cudaExtent extent;
  unsigned flags;
  CK(cudaArrayGetInfo(&format, &extent, &flags, array));
  printf("%zu x %zu x %zu of (%d %d %d %d) kind %d, flags %u\n", extent.width, extent.height, extent.depth, format.x,
         format.y, format.z, format.w, format.f, flags);
}

cudaError_t allocate(int x, int y, int z, int w, cudaChannelFormatKind kind) {
  cudaArray_t array;
  cudaChannelFormatDesc format = cudaCreateChannelDesc(x, y, z, w, kind);
  cudaError_t error = cudaMallocArray(&array, &format, 8, 0);
  if (!error) describe(array);
  return error;
}

void print(const char* what, cudaArray_t array) {
  short values[12];
  CK(cudaMemcpy2DFromArray(values, 8, array, 0, 0, 8, 3, cudaMemcpyDeviceToHost));
  printf("%s:", what);
  for (short value : values) printf(" %d", value);
  printf("\n");
}

void copies(cudaArray_t array, cudaArray_t other) {
  short values[12] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, zeros[12] = {};
  CK(cudaMemcpy2DToArray(array, 0, 0, values, 8, 8, 3, cudaMemcpyHostToDevice));
  CK(cudaMemcpyToArray(other, 0, 0, zeros, 24, cudaMemcpyDefault));
  CK(cudaMemcpy2DArrayToArray(other, 2, 1, array, 4, 0, 4, 2));
  print("a rectangle", other);
  CK(cudaMemcpyToArray(other, 6, 0, values, 14, cudaMemcpyHostToDevice));
  print("a run over three rows", other);
  CK(cudaMemcpyArrayToArray(other, 2, 0, array, 4, 1, 12));
  print("a run between arrays", other);
  CK(cudaMemcpyFromArray(zeros, array, 6, 1, 4, cudaMemcpyDeviceToHost));
  printf("a run out of it: %d %d %d\n", zeros[0], zeros[1], zeros[2]);
  cudaMemcpy3DParms box = {};
  box.srcPtr = make_cudaPitchedPtr(values, 8, 4, 3);
  box.srcPos = make_cudaPos(2, 1, 0);
  box.dstArray = other;
  box.dstPos = make_cudaPos(2, 0, 0);
  box.extent = make_cudaExtent(2, 2, 1);
  box.kind = cudaMemcpyHostToDevice;
  CK(cudaMemcpy3D(&box));
  print("a box, measured in elements", other);
  SHOW(cudaMemcpy2DToArray(array, 0, 0, values, 8, 8, 3, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy2DToArray(array, 0, 0, values, 4, 8, 3, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2DToArray(array, 2, 0, values, 8, 8, 3, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpyToArray(array, 2, 0, values, 24, cudaMemcpyHostToDevice));
}

cudaError_t make_texture(cudaArray_t array, cudaTextureFilterMode filter, cudaTextureReadMode read) {
  cudaResourceDesc resource = {cudaResourceTypeArray};
  resource.res.array.array = array;
  cudaTextureDesc sampling = {{cudaAddressModeBorder, cudaAddressModeMirror}, filter, read};
  sampling.normalizedCoords = 1;
  cudaTextureObject_t texture;
  if (cudaError_t error = cudaCreateTextureObject(&texture, &resource, &sampling, nullptr)) return error;
  memset(&resource, 1, sizeof resource);
  memset(&sampling, 1, sizeof sampling);
  CK(cudaGetTextureObjectResourceDesc(&resource, texture));
  CK(cudaGetTextureObjectTextureDesc(&sampling, texture));
  printf("type %d, the same array %d, modes %d %d, filter %d, read %d, normalized %d\n", resource.resType,
         resource.res.array.array == array, sampling.addressMode[0], sampling.addressMode[1], sampling.filterMode,
         sampling.readMode, sampling.normalizedCoords);
  return cudaDestroyTextureObject(texture);
}

int main() {
  SHOW(allocate(8, 8, 8, 8, cudaChannelFormatKindUnsigned));
  SHOW(allocate(16, 16, 0, 0, cudaChannelFormatKindFloat));
  SHOW(allocate(32, 32, 32, 0, cudaChannelFormatKindFloat));
  SHOW(allocate(8, 16, 0, 0, cudaChannelFormatKindSigned));
  SHOW(allocate(8, 0, 0, 0, cudaChannelFormatKindFloat));
  SHOW(allocate(64, 0, 0, 0, cudaChannelFormatKindSigned));
  SHOW(cudaFreeArray(nullptr));

  cudaChannelFormatDesc i16 = cudaCreateChannelDesc<short>(), i32 = cudaCreateChannelDesc<int>(),
                        f32 = cudaCreateChannelDesc<float>();
  cudaArray_t shorts, other, ints, floats;
  CK(cudaMallocArray(&shorts, &i16, 4, 3));
  CK(cudaMallocArray(&other, &i16, 4, 3, cudaArraySurfaceLoadStore));
  CK(cudaMallocArray(&ints, &i32, 4, 3));
  CK(cudaMalloc3DArray(&floats, &f32, make_cudaExtent(4, 3, 2), cudaArrayLayered));
  describe(other);
  describe(floats);
  copies(shorts, other);
  SHOW(make_texture(shorts, cudaFilterModePoint, cudaReadModeElementType));
  SHOW(make_texture(shorts, cudaFilterModeLinear, cudaReadModeNormalizedFloat));
  SHOW(make_texture(shorts, cudaFilterModeLinear, cudaReadModeElementType));
  SHOW(make_texture(ints, cudaFilterModePoint, cudaReadModeNormalizedFloat));
  SHOW(make_texture(floats, cudaFilterModeLinear, cudaReadModeElementType));
  SHOW(make_texture(floats, cudaFilterModePoint, cudaReadModeNormalizedFloat));
  SHOW(cudaDestroyTextureObject(0));
  SHOW(cudaDestroySurfaceObject(0));
}
