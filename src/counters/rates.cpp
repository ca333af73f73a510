#include "rdma_qos/counters/rates.hpp"

#include <algorithm>

namespace rdma_qos {
namespace {

constexpr double kBitsInByte = 8;

PerSecond rest_of(PerSecond whole, PerSecond part) {
  return whole && part ? PerSecond(std::max(*whole - *part, 0.0)) : std::nullopt;
}

}  // namespace

std::optional<Rates> rates_between(const PortCounters& before, const PortCounters& after,
                                   Duration elapsed, std::optional<Priority> lossless) {
  const Growth grown = growth(before, after);
  if (grown.saw_reset) {
    return std::nullopt;
  }
  const auto rate = [seconds = std::chrono::duration<double>(elapsed).count()](Counter count,
                                                                               double unit = 1) {
    return count ? PerSecond(static_cast<double>(*count) * unit / seconds) : std::nullopt;
  };
  const auto& [port, device] = grown.counters;
  Rates rates{
      .all_bits = {rate(port.all_bytes.received, kBitsInByte),
                   rate(port.all_bytes.sent, kBitsInByte)},
      .pauses = {rate(total_of(total_of(port.pauses.received), port.global_pauses.received)),
                 rate(total_of(total_of(port.pauses.sent), port.global_pauses.sent))},
      .cnps = {rate(device.cnps.received), rate(device.cnps.sent)},
      .ecn_marks = rate(device.ecn_marks),
      .discards = rate(port.all_discards),
      .out_of_sequence = rate(device.loss.out_of_sequence),
      .retransmissions = rate(device.loss.retransmissions),
      .adaptive_retransmissions = rate(device.adaptive_retransmissions)};
  if (lossless) {
    rates.lossless_bits = {rate(port.bytes.received[lossless->value()], kBitsInByte),
                           rate(port.bytes.sent[lossless->value()], kBitsInByte)};
    rates.other_bits = {rest_of(rates.all_bits.received, rates.lossless_bits.received),
                        rest_of(rates.all_bits.sent, rates.lossless_bits.sent)};
  }
  return rates;
}

PerSecond sum_of(const BothWays<PerSecond>& rates) {
  return rates.received && rates.sent ? PerSecond(*rates.received + *rates.sent) : std::nullopt;
}

}  // namespace rdma_qos
