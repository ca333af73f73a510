#include <array>
#include <cmath>
#include <ctime>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "commands/watch/output.hpp"
#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

using WatchJson = nlohmann::ordered_json;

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
          {"retransmissions", rates.retransmissions}};
}

/// Whole numbers, but a single discard in a long interval must not become zero.
double rounded_rate(double rate) {
  constexpr double kFinest = 1e6;
  return rate < 10 ? std::round(rate * kFinest) / kFinest : std::round(rate);
}

std::string utc_time(std::chrono::system_clock::time_point time) {
  const std::time_t seconds = std::chrono::system_clock::to_time_t(time);
  std::tm parts{};
  std::array<char, 32> text{};
  return {text.data(),
          std::strftime(text.data(), text.size(), "%FT%TZ", ::gmtime_r(&seconds, &parts))};
}

std::string plain_line(std::string_view time, std::string_view name, std::string_view state,
                       const std::vector<std::string>& values) {
  const auto headings = named_rates({});
  std::string line = fmt::format("{:20} {:15} {:7}", time, name, state);
  for (std::size_t column = 0; column < values.size(); ++column) {
    line += fmt::format(" {:>{}}", values[column], headings[column].first.size());
  }
  return line + "\n";
}

WatchJson name_or_null(const std::string& name) {
  return name.empty() ? WatchJson(nullptr) : WatchJson(name);
}

}  // namespace

std::string watch_heading() {
  std::vector<std::string> names;
  for (const auto& [name, rate] : named_rates({})) {
    names.emplace_back(name);
  }
  return plain_line("time", "port", "state", names);
}

std::string watch_lines(const WatchSample& sample) {
  std::string lines;
  for (const PortRates& port : sample.ports) {
    std::vector<std::string> values;
    for (const auto& [name, rate] : named_rates(port.rates)) {
      values.push_back(rate ? fmt::format("{}", rounded_rate(*rate)) : "?");
    }
    lines += plain_line(utc_time(sample.time), printable(port.name), name_of(port.state), values);
  }
  return lines;
}

std::string watch_as_json(const WatchSample& sample) {
  WatchJson ports = WatchJson::array();
  for (const PortRates& port : sample.ports) {
    WatchJson object{
        {"name", port.name},
        {"group", name_or_null(port.group)},
        {"rdma_device", name_or_null(port.rdma_device)},
        {"priority", port.priority ? WatchJson(port.priority->value()) : WatchJson(nullptr)},
        {"state", name_of(port.state)}};
    for (const auto& [name, rate] : named_rates(port.rates)) {
      object[std::string(name)] = rate ? WatchJson(rounded_rate(*rate)) : WatchJson(nullptr);
    }
    ports.push_back(std::move(object));
  }
  const WatchJson document{{"schema", 1}, {"time", utc_time(sample.time)}, {"ports", ports}};
  return document.dump(-1, ' ', true, WatchJson::error_handler_t::replace) + "\n";
}

}  // namespace rdma_qos
