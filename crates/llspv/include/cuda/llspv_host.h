// Enough of the runtime's interface for a file's host code to parse, since its launches instantiate the kernels. None
// of that code is compiled, so each function takes any arguments.
#pragma once

#ifdef __HIP__
#define LLSPV_API(name) hip##name
#define hipLaunchKernelGGL(kernel, grid, block, bytes, stream, ...) kernel<<<grid, block, bytes, stream>>>(__VA_ARGS__)
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_SYMBOL(symbol) symbol
#define HIP_DYNAMIC_SHARED(T, name) extern __shared__ T name[];
#define hipDeviceProp_t hipDeviceProp
#else
#define LLSPV_API(name) cuda##name
#endif

typedef enum LLSPV_API(Error) { LLSPV_API(Success), LLSPV_API(ErrorNotReady) } LLSPV_API(Error_t);
typedef struct llspv_stream *LLSPV_API(Stream_t);
typedef struct llspv_event *LLSPV_API(Event_t);

enum LLSPV_API(MemcpyKind) {
  LLSPV_API(MemcpyHostToHost), LLSPV_API(MemcpyHostToDevice), LLSPV_API(MemcpyDeviceToHost),
  LLSPV_API(MemcpyDeviceToDevice), LLSPV_API(MemcpyDefault),
};
enum { LLSPV_API(StreamNonBlocking), LLSPV_API(EventDisableTiming), LLSPV_API(FuncAttributeMaxDynamicSharedMemorySize) };

struct LLSPV_API(DeviceProp) {
  char name[256];
  int major, minor, multiProcessorCount, warpSize, clockRate, regsPerBlock;
  int maxThreadsPerBlock, maxThreadsPerMultiProcessor, maxThreadsDim[3], maxGridSize[3];
  size_t totalGlobalMem, totalConstMem, sharedMemPerBlock;
};

const char *LLSPV_API(GetErrorString)(LLSPV_API(Error_t));
const char *LLSPV_API(GetErrorName)(LLSPV_API(Error_t));

#define LLSPV_HOST(name) template <class... Args> LLSPV_API(Error_t) LLSPV_API(name)(const Args &...) { return {}; }
LLSPV_HOST(Malloc) LLSPV_HOST(MallocManaged) LLSPV_HOST(MallocHost) LLSPV_HOST(MallocPitch) LLSPV_HOST(MallocAsync)
LLSPV_HOST(HostMalloc) LLSPV_HOST(HostAlloc) LLSPV_HOST(Free) LLSPV_HOST(FreeHost) LLSPV_HOST(HostFree)
LLSPV_HOST(FreeAsync) LLSPV_HOST(Memset) LLSPV_HOST(MemsetAsync) LLSPV_HOST(MemGetInfo) LLSPV_HOST(MemPrefetchAsync)
LLSPV_HOST(Memcpy) LLSPV_HOST(MemcpyAsync) LLSPV_HOST(Memcpy2D) LLSPV_HOST(MemcpyToSymbol) LLSPV_HOST(MemcpyFromSymbol)
LLSPV_HOST(GetLastError) LLSPV_HOST(PeekAtLastError) LLSPV_HOST(FuncSetAttribute)
LLSPV_HOST(GetDevice) LLSPV_HOST(SetDevice) LLSPV_HOST(GetDeviceCount) LLSPV_HOST(GetDeviceProperties)
LLSPV_HOST(DeviceSynchronize) LLSPV_HOST(DeviceReset)
LLSPV_HOST(StreamCreate) LLSPV_HOST(StreamCreateWithFlags) LLSPV_HOST(StreamSynchronize) LLSPV_HOST(StreamWaitEvent)
LLSPV_HOST(StreamDestroy) LLSPV_HOST(EventCreate) LLSPV_HOST(EventCreateWithFlags) LLSPV_HOST(EventRecord)
LLSPV_HOST(EventQuery) LLSPV_HOST(EventSynchronize) LLSPV_HOST(EventElapsedTime) LLSPV_HOST(EventDestroy)

// Clang makes a call to one of these of each `<<<...>>>`.
#define LLSPV_CONFIGURE(name) extern "C" int name(dim3 grid, dim3 block, size_t bytes = 0, LLSPV_API(Stream_t) stream = 0);
LLSPV_CONFIGURE(cudaConfigureCall) LLSPV_CONFIGURE(__cudaPushCallConfiguration)
LLSPV_CONFIGURE(hipConfigureCall) LLSPV_CONFIGURE(__hipPushCallConfiguration)
