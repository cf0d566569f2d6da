# The flags for a model's code, whether cemkit_add_model compiles it or cem::load_model does.
#
# `kind` is host, gpu, errors_<compiler>, simd_<compiler> or an instruction set. Rollouts take the
# last two together.
function(cemkit_flags result kind)
  set(host -O3 -fno-fast-math -fno-math-errno)
  # The result is one text: the header, all that it includes, and the kernels. Its line markers
  # stay, so NVRTC's errors point at the user's own lines.
  set(gpu -E -g0 -nostdinc -undef -D__CUDACC_RTC__)

  # Only the first error, and at the user's line rather than inside CEM_FIELDS.
  set(errors -Wfatal-errors -Werror=return-type)
  set(errors_GNU ${errors} -ftrack-macro-expansion=0)
  # Clang counts a C++ result from a loaded model's entry point as a return-type error.
  set(errors_Clang ${errors} -Wno-return-type-c-linkage)

  set(simd -O3 -fno-lto -fno-fast-math -fno-math-errno -ffp-contract=fast -fvisibility=hidden)
  # A rollout is fast only if it is inlined whole and its structs are split into registers.
  # Under -fsanitize=address, GCC's check of scopes would keep each temporary of the rollout in
  # memory, with a guard of its own, and take 25 times as long to compile.
  set(simd_GNU ${simd} --param=sra-max-scalarization-size-Ospeed=65536 -fno-gnu-unique
               -fno-sanitize-address-use-after-scope)
  # GCC counts the end of a temporary as a store, and would repeat a table's lookup after it.
  list(APPEND simd_GNU -fstack-reuse=none -fno-lifetime-dse)
  set(simd_Clang ${simd} -mllvm -inline-threshold=5000)

  foreach(set baseline avx2 avx512)
    set(${set} "")
  endforeach()
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(baseline -march=x86-64)
    set(avx2 ${baseline} -mavx2 -mfma -mtune=skylake)
    set(avx512 ${avx2} -mavx512f -mavx512cd -mavx512dq -mavx512bw -mavx512vl
               -mprefer-vector-width=512)
  endif()
  set(${result} "${${kind}}" PARENT_SCOPE)
endfunction()
