#include "compile/build.hpp"

#include <algorithm>
#include <fstream>
#include <list>

#include "base/checksum.hpp"
#include "compile/bridge.hpp"
#include "compile/diagnostics.hpp"
#include "compile/find_struct.hpp"
#include "compile/toolkit.hpp"

namespace cem::detail {
namespace {

namespace fs = std::filesystem;

// The sources that follow the model's header. They and the bridge are part of a recipe.
constexpr const char* host_source = R"(
#include "cem/detail/describe.hpp"
#include "cem/detail/required_parts.hpp"
static_assert(cem::detail::required::parts<CEM_MODEL>());
extern "C" [[gnu::visibility("default")]] std::shared_ptr<void> CEM_ENTRY(
    cem::detail::ModelType& type) {
  type = cem::detail::describe<CEM_MODEL>(CEM_MODEL_NAME, {}, nullptr);
  return std::make_shared<CEM_MODEL>();
}
)";
constexpr const char* rollouts_source = R"(
#include "cem/detail/simd_rollouts.hpp"
extern "C" [[gnu::visibility("default")]] const cem::detail::CpuRollouts CEM_ENTRY =
    cem::detail::SimdRollouts<CEM_MODEL>::table;
)";
constexpr const char* gpu_source = R"(
#include "kernels/rollout.cuh"
)";

Arguments operator+(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// The files in a rule for make, whose target is one word.
Paths prerequisites(std::string_view rule) {
  Paths files;
  std::string name;
  for (std::size_t i = rule.find(':') + 1; i < rule.size(); ++i) {
    const std::string_view pair = rule.substr(i, 2);
    if (pair == "\\ " || pair == "\\\t" || pair == "\\#" || pair == "$$") {
      name += rule[++i];
    } else if (rule[i] != ' ' && rule[i] != '\n' && pair != "\\\n") {
      name += rule[i];
    } else if (!name.empty()) {
      files.push_back(fs::absolute(std::exchange(name, {})));
    }
  }
  return files;
}

bool is_complete(const Build& build, int instruction_set) {
  return !build.inputs.empty() && fetch(build.bridge()) && fetch(build.host()) &&
         fetch(build.gpu_source()) && fetch(build.rollouts(instruction_set));
}

/// A compiler that fails in silence, as on Ctrl-C, has found no fault in the model.
void require_message(const std::string& output) {
  if (output.empty()) throw Error("the compiler was stopped, or failed with no message");
}

/// One run of the compiler over a model, in a scratch folder.
class Compilation {
 public:
  Compilation(const Recipe& recipe, fs::path scratch)
      : recipe_(recipe), scratch_(std::move(scratch)) {
    for (const auto& [path, text] : embedded_headers()) write(path, text);
  }

  /// Finds the model's struct, and returns the files that the header reads.
  Paths survey(int instruction_set) {
    Process preprocessor(recipe_.compiler.for_simd(instruction_set) + search_path() +
                         Arguments{"-E", "-MD", "-MT", "model", "-MF", scratch_ / "rule", "-o",
                                   scratch_ / "text", "-xc++", recipe_.header});
    finish(preprocessor);
    type_ = recipe_.options.type.empty() ? only_struct() : recipe_.options.type;
    Paths inputs = prerequisites(read_file(scratch_ / "rule"));
    std::erase_if(inputs, [&](const fs::path& input) {
      return input.string().starts_with(scratch_.c_str());
    });
    for (const fs::path& input : inputs) {
      // A name that was misread would hide every later change to that file.
      if (!fs::exists(input))
        refuse("an included file's path", quote(input.string()),
               "free of line breaks and backslashes");
    }
    return inputs;
  }

  /// Makes the parts that are missing, side by side.
  void make(const Build& build, int instruction_set) {
    // A process may load many bridges, and the dynamic linker tells them apart by this name.
    const std::string name = concat("cemkit-bridge-", checksum(build.folder.string()));
    Process assembler(recipe_.compiler.bare() +
                      Arguments{"-shared", "-nostdlib", "-Wl,-soname," + name, "-o",
                                draft(build.bridge()), write("bridge.s", bridge_source())});
    finish(assembler);
    made_.push_back(build.bridge());

    // The host comes first, because its errors name the part at fault.
    std::list<Process> compilers;
    const auto start = [&](const fs::path& part, const Arguments& flags, const char* source) {
      if (fetch(part)) return;
      compilers.emplace_back(command(flags, source, part) +
                             Arguments{"-shared", "-Wl,-z,defs", draft(build.bridge())});
      made_.push_back(part);
    };
    start(build.host(), recipe_.compiler.for_host(), host_source);
    start(build.rollouts(instruction_set), recipe_.compiler.for_simd(instruction_set),
          rollouts_source);
    preprocess_for_gpu(build.gpu_source());
    for (Process& compiler : compilers) finish(compiler);
  }

  void publish() const {
    for (const fs::path& part : made_) {
      if (!fetch(part)) store(part, read_file(draft(part)));
    }
  }

 private:
  [[nodiscard]] std::string only_struct() const {
    const std::vector<std::string> names = find_model_structs(read_file(scratch_ / "text"));
    if (names.size() == 1) return names[0];
    const std::string file = recipe_.header.filename();
    throw InputError(concat(
        "'", file, "' defines ", names.empty() ? "no struct" : "several structs: " + join(names),
        "; name the model's with the option `type`, or on the command line as in ", file, ":",
        names.empty() ? "Robot" : names.back()));
  }

  /// A model that only a CPU can run still loads. NVRTC reports the error if it is ever asked.
  void preprocess_for_gpu(const fs::path& part) {
    const Arguments shims{"-I", scratch_ / "cem/detail/shims"};
    const auto [succeeded, output] =
        Process(command(recipe_.compiler.for_gpu() + shims, gpu_source, part)).finish();
    if (!succeeded) {
      require_message(output);
      const std::string error = first_error(output, scratch_.string());
      write(part.filename(), concat("#error ", error.substr(0, error.find('\n')), '\n'));
    }
    made_.push_back(part);
  }

  Arguments command(const Arguments& flags, const char* source, const fs::path& part) {
    return flags + search_path() +
           Arguments{"-DCEM_MODEL=" + type_,
                     concat("-DCEM_MODEL_NAME=\"", type_, '"'),
                     concat("-DCEM_ENTRY=", entry_symbol),
                     "-include",
                     recipe_.header,
                     "-o",
                     draft(part),
                     write(part.stem() += ".cpp", source)};
  }

  [[nodiscard]] Arguments search_path() const {
    Arguments flags{"-I", scratch_};
    for (const fs::path& folder : recipe_.options.include_folders)
      flags = flags + Arguments{"-I", folder};
    return flags;
  }

  void finish(Process& process) const {
    const auto [succeeded, output] = process.finish();
    if (succeeded) return;
    require_message(output);
    throw InputError(concat("'", recipe_.header.filename().string(), "' does not compile:\n",
                            first_error(output, scratch_.string())));
  }

  [[nodiscard]] fs::path draft(const fs::path& part) const { return scratch_ / part.filename(); }

  /// Unlike write_file, it does not wait for the disk.
  fs::path write(const fs::path& name, std::string_view text) {
    fs::path file = scratch_ / name;
    std::error_code reported_by_the_write;
    fs::create_directories(file.parent_path(), reported_by_the_write);
    if (!(std::ofstream(file) << text << std::flush))
      throw Error(concat("cannot write '", file.string(), "' in the model cache"));
    return file;
  }

  const Recipe& recipe_;
  fs::path scratch_;
  std::string type_;
  Paths made_;
};

}  // namespace

std::string Recipe::text() const {
  const std::string text =
      concat(compiler.identity(), embedded_headers_digest(), host_source, rollouts_source,
             gpu_source, bridge_source(), header.string(), '\n', options.type, '\n');
  return text + join(options.include_folders, "\n");
}

fs::path Build::rollouts(int instruction_set) const {
  return folder / concat("rollouts-", instruction_set, ".so");
}

Build build(const Recipe& recipe, int instruction_set) {
  const fs::path folder = recipe_folder(recipe.text());
  const auto version_of = [&](const Paths& inputs) {
    return Build{inputs, version_folder(folder, inputs)};
  };
  Build result = version_of(recorded_inputs(folder));
  if (is_complete(result, instruction_set)) return result;

  const Workshop workshop(folder);
  Compilation compilation(recipe, workshop.folder());
  result = version_of(compilation.survey(instruction_set));
  // Another process may have done the work during the wait.
  if (!is_complete(result, instruction_set)) {
    compilation.make(result, instruction_set);
    if (version_of(result.inputs).folder != result.folder)
      throw Error(
          concat("'", recipe.header.string(), "' changed while it was compiled; try again"));
    compilation.publish();
  }
  record_inputs(folder, result.inputs);
  return result;
}

}  // namespace cem::detail
