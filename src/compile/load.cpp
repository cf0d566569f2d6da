#include "cem/load.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "cem/system.hpp"
#include "compile/bridge.hpp"
#include "compile/build.hpp"

namespace cem {
namespace {

using namespace detail;
namespace fs = std::filesystem;

int native_instruction_set() {
  return static_cast<int>(widest_instruction_set()) - static_cast<int>(InstructionSet::baseline);
}

/// A build in this process. Models and planners point at its type, so it is never destroyed.
class LoadedType {
 public:
  LoadedType(Recipe recipe, Build build) : recipe_(std::move(recipe)), build_(std::move(build)) {
    connect_bridge(build_.bridge());
    defaults_ = reinterpret_cast<HostEntry>(load_entry(build_.host()))(type_);
    gpu_source_ = fetch(build_.gpu_source()).value_or("#error the model cache was removed");
    type_.gpu_source = gpu_source_.c_str();
    const int native = native_instruction_set();
    type_.cpu.at = [this, native, ready = load_rollouts(native)](std::size_t wanted) {
      const auto instruction_set = static_cast<int>(wanted);
      return instruction_set == native ? ready : compile_rollouts(instruction_set);
    };
  }
  LoadedType(const LoadedType&) = delete;
  LoadedType& operator=(const LoadedType&) = delete;

  [[nodiscard]] ModelRef defaults() const { return {type_, defaults_.get()}; }

 private:
  [[nodiscard]] const CpuRollouts* load_rollouts(int instruction_set) const {
    return static_cast<const CpuRollouts*>(load_entry(build_.rollouts(instruction_set)));
  }

  [[nodiscard]] const CpuRollouts* compile_rollouts(int instruction_set) const {
    if (build(recipe_, instruction_set).folder != build_.folder) {
      throw InputError(concat("'", recipe_.header.string(),
                              "' has changed, so load it again to use another instruction set"));
    }
    return load_rollouts(instruction_set);
  }

  Recipe recipe_;
  Build build_;
  ModelType type_;
  std::shared_ptr<void> defaults_;
  std::string gpu_source_;
};

/// Loading one build twice gives one type, so that either model suits the other's planner.
ModelRef load(const Recipe& recipe, const Build& build) {
  static std::mutex mutex;
  static auto& loaded = *new std::map<fs::path, LoadedType>;
  const std::scoped_lock lock(mutex);
  return loaded.try_emplace(build.folder, recipe, build).first->second.defaults();
}

Recipe recipe_for(const fs::path& header, LoadOptions options) {
  if (is_special_file(header)) refuse("the model", quote(header.string()), "a regular file");
  static_cast<void>(read_text(header));  // says why it cannot be read
  for (fs::path& folder : options.include_folders) folder = fs::absolute(folder);
  const fs::path folder = fs::canonical(fs::absolute(header).parent_path());
  return {Compiler(), folder / header.filename(), std::move(options)};
}

}  // namespace

LoadedModel load_model(const fs::path& header, const LoadOptions& options) {
  const Recipe recipe = recipe_for(header, options);
  const Build built = build(recipe, native_instruction_set());
  // The extension keeps the name apart from those of the built-in tasks.
  const std::string name =
      concat(header.filename().string(), options.type.empty() ? "" : ":", options.type);
  return {{load(recipe, built), header.has_extension() ? name : ""}, built.inputs};
}

AnyModel load_model_source(std::string_view source, const LoadOptions& options) {
  const fs::path header = recipe_folder(source) / "model.hpp";
  if (std::error_code missing; !fs::exists(header, missing) || read_file(header) != source)
    write_file(header, source);
  return ModelRef(load_model(header, options));
}

}  // namespace cem
