#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "rdma_qos/counters/rates.hpp"
#include "rdma_qos/output/terminal.hpp"

namespace rdma_qos {

struct ViewStyle {
  std::size_t columns = 80;
  std::size_t rows = 24;
  /// Whether the terminal can draw parts of a block.
  bool unicode = false;
  Pen pen{false};
};

/// The lines of one screenful. When not every port fits, those in trouble are the last to go.
std::vector<std::string> watch_view(const WatchSample& sample, const ViewStyle& style);

/// For a pipe: a heading, and then a line for each port of each sample.
std::string watch_heading();
std::string watch_lines(const WatchSample& sample);

/// One line.
std::string watch_as_json(const WatchSample& sample);

}  // namespace rdma_qos
