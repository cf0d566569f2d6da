#pragma once

// CEM_INLINE marks code that the host compiler, nvcc and NVRTC all compile.
#if defined(__CUDACC_RTC__)
#define CEM_INLINE __forceinline__
#elif defined(__CUDACC__)
#define CEM_INLINE __host__ __device__ __forceinline__
#else
#define CEM_INLINE inline
#endif

// A GPU keeps an array in registers only if every loop that indexes it is unrolled.
#if defined(__CUDACC_RTC__) || defined(__CUDA_ARCH__)
#define CEM_UNROLL _Pragma("unroll")
#else
#define CEM_UNROLL
#endif

namespace cem::detail {

#if defined(__CUDACC_RTC__) || defined(__CUDA_ARCH__)
inline constexpr bool on_gpu = true;
#else
inline constexpr bool on_gpu = false;
#endif

}  // namespace cem::detail
