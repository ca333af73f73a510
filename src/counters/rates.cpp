#include "rdma_qos/counters/rates.hpp"

#include <algorithm>

namespace rdma_qos {
namespace {

constexpr double kBitsInByte = 8;

class RateMeter {
 public:
  explicit RateMeter(Duration elapsed) : seconds_(std::chrono::duration<double>(elapsed).count()) {}

  PerSecond operator()(Counter before, Counter after, double unit = 1) {
    const Counter grown = growth(before, after);
    saw_reset_ = saw_reset_ || (before && after && !grown);
    return grown ? PerSecond(static_cast<double>(*grown) * unit / seconds_) : std::nullopt;
  }

  BothWays<PerSecond> operator()(const BothWays<Counter>& before, const BothWays<Counter>& after,
                                 double unit = 1) {
    return {(*this)(before.received, after.received, unit), (*this)(before.sent, after.sent, unit)};
  }

  bool saw_reset() const { return saw_reset_; }

 private:
  double seconds_;
  bool saw_reset_ = false;
};

BothWays<Counter> bytes_in(const EthernetCounters& counters, Priority priority) {
  return {counters.bytes.received[priority.value()], counters.bytes.sent[priority.value()]};
}

BothWays<Counter> all_pauses(const EthernetCounters& counters) {
  return {total_of(total_of(counters.pauses.received), counters.global_pauses.received),
          total_of(total_of(counters.pauses.sent), counters.global_pauses.sent)};
}

/// A driver may list pause counters only where pause is on, so their sum can jump when a setting
/// changes.
bool lists_same_pauses(const EthernetCounters& before, const EthernetCounters& after) {
  const auto both_or_neither = [](Counter one, Counter other) {
    return one.has_value() == other.has_value();
  };
  return std::ranges::equal(before.pauses.received, after.pauses.received, both_or_neither) &&
         both_or_neither(before.global_pauses.received, after.global_pauses.received);
}

PerSecond rest_of(PerSecond whole, PerSecond part) {
  return whole && part ? PerSecond(std::max(*whole - *part, 0.0)) : std::nullopt;
}

}  // namespace

std::optional<Rates> rates_between(const PortCounters& before, const PortCounters& after,
                                   Duration elapsed, std::optional<Priority> lossless) {
  RateMeter rate(elapsed);
  const LossCounters& old_loss = before.rdma.loss;
  const LossCounters& loss = after.rdma.loss;
  Rates rates{.all_bits = rate(before.ethernet.all_bytes, after.ethernet.all_bytes, kBitsInByte),
              .cnps = rate(before.rdma.cnps, after.rdma.cnps),
              .ecn_marks = rate(before.rdma.ecn_marks, after.rdma.ecn_marks),
              .discards = rate(before.ethernet.all_discards, after.ethernet.all_discards),
              .out_of_sequence = rate(old_loss.out_of_sequence, loss.out_of_sequence),
              .retransmissions = rate(old_loss.retransmissions, loss.retransmissions),
              .rdma_packets = {rate(old_loss.packets_received, loss.packets_received),
                               rate(old_loss.packets_sent, loss.packets_sent)},
              .adaptive_retransmissions =
                  rate(before.rdma.adaptive_retransmissions, after.rdma.adaptive_retransmissions)};
  if (lossless) {
    rates.lossless_bits = rate(bytes_in(before.ethernet, *lossless),
                               bytes_in(after.ethernet, *lossless), kBitsInByte);
    rates.other_bits = {rest_of(rates.all_bits.received, rates.lossless_bits.received),
                        rest_of(rates.all_bits.sent, rates.lossless_bits.sent)};
  }
  if (lists_same_pauses(before.ethernet, after.ethernet)) {
    rates.pauses = rate(all_pauses(before.ethernet), all_pauses(after.ethernet));
  }
  return rate.saw_reset() ? std::nullopt : std::optional(rates);
}

PerSecond sum_of(const BothWays<PerSecond>& rates) {
  return rates.received && rates.sent ? PerSecond(*rates.received + *rates.sent) : std::nullopt;
}

}  // namespace rdma_qos
