#pragma once

#include <string>

#include "base/files.hpp"
#include "cem/episodes.hpp"

namespace cem::cli {

/// Streams episodes to a CSV file, which appears only on `commit`. One may exist at a time.
class RunCsv {
 public:
  RunCsv(const std::string& path, const AnyModel& model);
  RunCsv(const RunCsv&) = delete;
  RunCsv& operator=(const RunCsv&) = delete;
  ~RunCsv();

  void add(const Episode& episode);
  void commit();

 private:
  detail::OutputFile file_;
  std::string draft_;
  std::size_t controls_;
  std::string text_;
};

}  // namespace cem::cli
