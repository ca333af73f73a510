#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "rdma_qos/counters/rates.hpp"
#include "rdma_qos/output/terminal.hpp"

namespace rdma_qos {

/// Decides a column's scale, and when a value in it is cause for concern.
enum class RateKind { kThroughput, kCongestion, kDiscards, kLoss };

struct RateCell {
  PerSecond rate;
  /// The port's whole throughput, where it cannot be told how much of it is in this column.
  bool is_upper_bound = false;
  Ink ink = Ink::kPlain;
};

/// A column of the live view, with a cell for each port.
struct RateColumn {
  std::string_view title;
  std::string_view subtitle;
  RateKind kind = RateKind::kThroughput;
  std::vector<RateCell> cells;
  /// The rate that fills a bar.
  double full_scale = 0;
};

/// Unless `by_direction`, the columns of throughput and CNPs add up both directions.
std::vector<RateColumn> rate_columns(const std::vector<PortRates>& ports, bool by_direction);

/// At most four characters: "0", "0.2", "870", "1.2k", "93G".
std::string short_rate(double rate);

}  // namespace rdma_qos
