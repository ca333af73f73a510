#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "rdma_qos/counters/rates.hpp"
#include "rdma_qos/model/health.hpp"
#include "rdma_qos/output/terminal.hpp"

namespace rdma_qos {

/// One row of --watch.
struct PortRates {
  enum class State {
    kUp,
    kDown,
    /// It has been read only once, or its counters have started again.
    kNew,
    kReset,
    /// It has left since the watch began, or the profile names it and it was never there.
    kGone,
    kMissing,
  };

  std::string name;
  std::string group;
  std::string rdma_device;
  std::optional<Priority> priority;
  State state = State::kUp;
  Rates rates;
  /// Those of --health, the worst first.
  std::vector<HealthFinding> findings;
};

Ink ink_of(const HealthFinding& finding);

std::string_view name_of(PortRates::State state);

struct WatchSample {
  std::chrono::system_clock::time_point time;
  std::vector<PortRates> ports;
  /// If the daemon holds another profile than the file.
  std::string note;
};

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

Json watch_as_json(const WatchSample& sample);

/// Decides a column's scale.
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
