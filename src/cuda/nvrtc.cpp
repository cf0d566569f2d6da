#include "cuda/nvrtc.hpp"

#include <nvrtc.h>

#include <algorithm>
#include <memory>

#include "base/text.hpp"
#include "cem/error.hpp"
#include "cuda/shared_library.hpp"

namespace cem::detail {
namespace {

struct Nvrtc {
  SharedLibrary library{CEM_NVRTC_NAME, CEM_NVRTC_FOLDER "/" CEM_NVRTC_NAME};
  CEM_IMPORT(nvrtcVersion);
  CEM_IMPORT(nvrtcGetErrorString);
  CEM_IMPORT(nvrtcGetNumSupportedArchs);
  CEM_IMPORT(nvrtcGetSupportedArchs);
  CEM_IMPORT(nvrtcCreateProgram);
  CEM_IMPORT(nvrtcDestroyProgram);
  CEM_IMPORT(nvrtcCompileProgram);
  CEM_IMPORT(nvrtcGetProgramLogSize);
  CEM_IMPORT(nvrtcGetProgramLog);
  CEM_IMPORT(nvrtcGetCUBINSize);
  CEM_IMPORT(nvrtcGetCUBIN);
};

const Nvrtc& nvrtc() {
  static const Nvrtc instance;
  return instance;
}

void check(nvrtcResult status) {
  if (status != NVRTC_SUCCESS)
    throw Error(concat("NVRTC failed: ", nvrtc().nvrtcGetErrorString(status)));
}

std::string compiler_name() {
  int major = 0;
  int minor = 0;
  check(nvrtc().nvrtcVersion(&major, &minor));
  return concat("NVRTC ", major, ".", minor);
}

template <class GetSize, class Get>
std::string fetch(nvrtcProgram program, GetSize get_size, Get get) {
  std::size_t size = 0;
  check(get_size(program, &size));
  std::string bytes(size, '\0');
  check(get(program, bytes.data()));
  return bytes;
}

}  // namespace

void require_nvrtc_support(int architecture) {
  int count = 0;
  check(nvrtc().nvrtcGetNumSupportedArchs(&count));
  std::vector<int> supported(count);
  check(nvrtc().nvrtcGetSupportedArchs(supported.data()));
  if (std::ranges::find(supported, architecture) == supported.end()) {
    throw InputError(concat("the GPU's architecture is ", architecture, ", but must be one that ",
                            compiler_name(), " knows: ", join(supported)));
  }
}

Program rollout_program(std::string_view source, std::string_view kernel, int architecture) {
  return {
      compiler_name(),
      // Division and square roots to 2 ulp need no branch, and NaN and infinity still propagate.
      {"--std=c++20", "--device-as-default-execution-space", "--prec-div=false",
       "--prec-sqrt=false", concat("--gpu-architecture=sm_", architecture)},
      concat(source, "\nusing CemKernel = ", kernel, ";\nextern \"C\" __global__ void ",
             rollout_entry,
             "(const CemKernel::Job job) { CemKernel::run(job, cem::detail::this_thread()); }\n")};
}

Compiled compile(const Program& program) {
  const Nvrtc& api = nvrtc();
  nvrtcProgram handle = nullptr;
  check(api.nvrtcCreateProgram(&handle, program.source.c_str(), "rollout.cu", 0, nullptr, nullptr));
  const std::unique_ptr<nvrtcProgram, decltype(api.nvrtcDestroyProgram)> owner(
      &handle, api.nvrtcDestroyProgram);

  std::vector<const char*> options(program.options.size());
  std::ranges::transform(program.options, options.begin(), &std::string::c_str);
  const nvrtcResult status =
      api.nvrtcCompileProgram(handle, static_cast<int>(options.size()), options.data());
  std::string log = fetch(handle, api.nvrtcGetProgramLogSize, api.nvrtcGetProgramLog);
  std::erase(log, '\0');
  if (status != NVRTC_SUCCESS)
    throw Error(concat("the model does not compile for the GPU:\n", log));
  return {fetch(handle, api.nvrtcGetCUBINSize, api.nvrtcGetCUBIN), log};
}

}  // namespace cem::detail
