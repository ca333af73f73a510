#include <algorithm>

#include <fmt/format.h>

#include "commands/watch/output.hpp"

namespace rdma_qos {
namespace {

/// Fewer pauses, CNPs or marks in a second are the ordinary work of a busy fabric.
constexpr double kOrdinaryCongestion = 1000;

/// So that an idle host's trickle does not fill a bar.
double least_full_scale(RateKind kind) {
  if (kind == RateKind::kThroughput) {
    return 1e9;
  }
  return kind == RateKind::kCongestion ? kOrdinaryCongestion : 10;
}

RateCell outside_cell(PerSecond other, PerSecond whole) {
  return other ? RateCell{other} : RateCell{whole, whole > 0};
}

void set_scales(std::vector<RateColumn>& columns) {
  double throughput = 0;
  for (RateColumn& column : columns) {
    column.full_scale = least_full_scale(column.kind);
    for (const RateCell& cell : column.cells) {
      column.full_scale = std::max(column.full_scale, cell.rate.value_or(0));
    }
    throughput = std::max(throughput, column.kind == RateKind::kThroughput ? column.full_scale : 0);
  }
  // One scale shows at a glance whether traffic is inside the lossless priority or outside it.
  for (RateColumn& column : columns) {
    column.full_scale = column.kind == RateKind::kThroughput ? throughput : column.full_scale;
  }
}

}  // namespace

Ink ink_of(const HealthFinding& finding) {
  return finding.level == HealthLevel::kFail ? Ink::kBad : Ink::kWarning;
}

std::vector<RateColumn> rate_columns(const std::vector<PortRates>& ports, bool by_direction) {
  std::vector<RateColumn> columns;
  for (const PortRates& port : ports) {
    const Rates& rates = port.rates;
    std::size_t position = 0;
    const auto add = [&](std::string_view title, std::string_view subtitle, RateKind kind,
                         RateCell cell, std::optional<HealthCheck> check = std::nullopt) {
      const auto finding = std::ranges::find(port.findings, check, &HealthFinding::check);
      cell.ink = finding != port.findings.end() ? ink_of(*finding) : Ink::kPlain;
      if (position == columns.size()) {
        columns.push_back({title, subtitle, kind});
      }
      columns[position++].cells.push_back(cell);
    };
    using enum RateKind;
    if (by_direction) {
      add("LOSSLESS", "rx bit/s", kThroughput, {rates.lossless_bits.received});
      add("LOSSLESS", "tx bit/s", kThroughput, {rates.lossless_bits.sent});
      add("OTHER", "rx bit/s", kThroughput,
          outside_cell(rates.other_bits.received, rates.all_bits.received),
          HealthCheck::kWrongPriority);
      add("OTHER", "tx bit/s", kThroughput,
          outside_cell(rates.other_bits.sent, rates.all_bits.sent), HealthCheck::kWrongPriority);
    } else {
      add("LOSSLESS", "bit/s", kThroughput, {sum_of(rates.lossless_bits)});
      add("OTHER", "bit/s", kThroughput,
          outside_cell(sum_of(rates.other_bits), sum_of(rates.all_bits)),
          HealthCheck::kWrongPriority);
    }
    add("PAUSE", "rx/s", kCongestion, {rates.pauses.received}, HealthCheck::kPauseRx);
    add("PAUSE", "tx/s", kCongestion, {rates.pauses.sent}, HealthCheck::kPauseTx);
    if (by_direction) {
      add("CNP", "rx/s", kCongestion, {rates.cnps.received});
      add("CNP", "tx/s", kCongestion, {rates.cnps.sent});
    } else {
      add("CNP", "/s", kCongestion, {sum_of(rates.cnps)});
    }
    add("ECN", "/s", kCongestion, {rates.ecn_marks});
    add("DROP", "/s", kDiscards, {rates.discards}, HealthCheck::kDiscards);
    add("SEQ", "/s", kLoss, {sum_of({rates.out_of_sequence, rates.retransmissions})},
        HealthCheck::kLoss);
  }
  set_scales(columns);
  return columns;
}

std::string short_rate(double rate) {
  if (rate <= 0) {
    return "0";
  }
  if (rate < 0.95) {
    return fmt::format("{:.1f}", std::max(rate, 0.1));
  }
  std::string_view prefix;
  for (const std::string_view next : {"k", "M", "G", "T", "P", "E", "Z"}) {
    if (rate >= 999.5) {
      rate /= 1000;
      prefix = next;
    }
  }
  return fmt::format("{:.{}f}{}", rate, rate < 9.95 && !prefix.empty() ? 1 : 0, prefix);
}

}  // namespace rdma_qos
