#pragma once

#include <optional>
#include <string>

namespace rdma_qos {

/// The file that `metrics_file` names. Trouble with it is logged once, and never thrown.
class MetricsFile {
 public:
  /// Removes the file at the old path, which would otherwise be scraped for ever.
  void move_to(const std::optional<std::string>& path);

  bool is_wanted() const { return !path_.empty(); }

  /// Does nothing if that is what was last written.
  void write(const std::string& text);

 private:
  std::string path_;
  std::string written_;
  bool is_failing_ = false;
};

}  // namespace rdma_qos
