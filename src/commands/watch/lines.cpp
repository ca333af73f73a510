#include <cmath>

#include <fmt/format.h>

#include "commands/watch/output.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/model/json.hpp"

namespace rdma_qos {
namespace {

/// The names head the plain columns and are the keys in JSON.
std::vector<std::pair<std::string_view, PerSecond>> named_rates(const Rates& rates) {
  return {{"lossless_rx_bps", rates.lossless_bits.received},
          {"lossless_tx_bps", rates.lossless_bits.sent},
          {"other_rx_bps", rates.other_bits.received},
          {"other_tx_bps", rates.other_bits.sent},
          {"total_rx_bps", rates.all_bits.received},
          {"total_tx_bps", rates.all_bits.sent},
          {"pauses_rx", rates.pauses.received},
          {"pauses_tx", rates.pauses.sent},
          {"cnps_rx", rates.cnps.received},
          {"cnps_tx", rates.cnps.sent},
          {"ecn_marks", rates.ecn_marks},
          {"discards", rates.discards},
          {"out_of_sequence", rates.out_of_sequence},
          {"retransmissions", rates.retransmissions},
          {"adaptive_retransmissions", rates.adaptive_retransmissions}};
}

/// Whole numbers, but a single discard in a long interval must not become zero.
double rounded_rate(double rate) {
  constexpr double kFinest = 1e6;
  return rate < 10 ? std::round(rate * kFinest) / kFinest : std::round(rate);
}

std::vector<std::string_view> checks_of(const PortRates& port) {
  return transformed(port.findings, [](const HealthFinding& each) { return name_of(each.check); });
}

std::string plain_line(std::string_view time, std::string_view name, std::string_view state,
                       const std::vector<std::string>& values, std::string_view findings) {
  const auto headings = named_rates({});
  std::string line = fmt::format("{:20} {:15} {:7}", time, name, state);
  for (std::size_t column = 0; column < values.size(); ++column) {
    line += fmt::format(" {:>{}}", values[column], headings[column].first.size());
  }
  return fmt::format("{} {}\n", line, findings);
}

}  // namespace

std::string_view name_of(PortRates::State state) {
  return name_among<PortRates::State::kMissing>(state, "up", "down", "new", "reset", "gone",
                                                "missing");
}

std::string watch_heading() {
  const auto names =
      transformed(named_rates({}), [](const auto& rate) { return std::string(rate.first); });
  return plain_line("time", "port", "state", names, "findings");
}

std::string watch_lines(const WatchSample& sample) {
  std::string lines;
  for (const PortRates& port : sample.ports) {
    std::vector<std::string> values;
    for (const auto& [name, rate] : named_rates(port.rates)) {
      values.push_back(rate ? fmt::format("{}", rounded_rate(*rate)) : "?");
    }
    lines += plain_line(utc_time(sample.time), printable(port.name), name_of(port.state), values,
                        port.findings.empty() ? "-" : join(checks_of(port), ","));
  }
  return lines;
}

Json watch_as_json(const WatchSample& sample) {
  Json ports = Json::array();
  for (const PortRates& port : sample.ports) {
    Json object{{"name", port.name},
                {"group", text_or_null(port.group)},
                {"rdma_device", text_or_null(port.rdma_device)},
                {"priority", json_or_null(port.priority)},
                {"state", name_of(port.state)}};
    for (const auto& [name, rate] : named_rates(port.rates)) {
      object[std::string(name)] = rate ? Json(rounded_rate(*rate)) : Json(nullptr);
    }
    object["findings"] = checks_of(port);
    ports.push_back(std::move(object));
  }
  return {{"schema", 1}, {"time", utc_time(sample.time)}, {"ports", ports}};
}

}  // namespace rdma_qos
