#include <algorithm>

#include "commands/probe/connection.hpp"

namespace rdma_qos {
namespace {

/// A run has four phases, and must have time left for the rest.
Time end_of_phase(const Connection& connection) {
  const Time now = Clock::now();
  return now + std::min<Duration>(std::chrono::seconds(1), (connection.deadline() - now) / 8);
}

std::uint64_t nanoseconds_since(Time start) {
  return static_cast<std::uint64_t>(std::chrono::nanoseconds(Clock::now() - start).count());
}

std::vector<std::uint64_t> time_round_trips(Connection& connection) {
  std::vector<std::uint64_t> times;
  const Time end = end_of_phase(connection);
  do {
    const Time start = Clock::now();
    connection.send(wire::Kind::kPing);
    connection.expect(wire::Kind::kPong);
    times.push_back(nanoseconds_since(start));
  } while (times.size() < wire::kMostPings && Clock::now() < end);
  return times;
}

/// Returns how many messages arrived. Credits keep it from outrunning the receiver, whose
/// "not ready" would cause retransmissions that look like loss.
unsigned stream_data(Connection& connection) {
  const Time end = end_of_phase(connection);
  unsigned sent = 0;
  unsigned credited = 0;
  do {
    if (sent - credited == wire::kDataWindow) {
      connection.expect(wire::Kind::kCredit);
      credited += wire::kDataPerCredit;
    }
    connection.send(wire::Kind::kData);
  } while (++sent < wire::kMostData && Clock::now() < end);
  connection.send(wire::Kind::kEnd);
  for (; sent - credited >= wire::kDataPerCredit; credited += wire::kDataPerCredit) {
    connection.expect(wire::Kind::kCredit);
  }
  connection.expect(wire::Kind::kEnd);
  return sent;
}

}  // namespace

ProbeTiming timing_of(std::vector<std::uint64_t> round_trips_ns) {
  if (round_trips_ns.empty()) {
    return {};
  }
  std::ranges::sort(round_trips_ns);
  const auto percentile = [&](std::size_t percent) {
    return round_trips_ns[(round_trips_ns.size() * percent + 99) / 100 - 1];
  };
  return {round_trips_ns.size(), percentile(50), percentile(90), percentile(99), percentile(100)};
}

ProbeTiming send_traffic(Connection& connection) {
  connection.expect(wire::Kind::kReady);
  ProbeTiming timing = timing_of(time_round_trips(connection));
  const Time start = Clock::now();
  timing.stream_bytes = std::uint64_t{stream_data(connection)} * wire::kDataSize;
  timing.stream_ns = nanoseconds_since(start);
  return timing;
}

void answer_traffic(Connection& connection) {
  connection.send(wire::Kind::kReady);
  unsigned pings = 0;
  unsigned data = 0;
  for (wire::Kind kind = connection.receive(); kind != wire::Kind::kEnd;
       kind = connection.receive()) {
    if (kind == wire::Kind::kPing && ++pings <= wire::kMostPings) {
      connection.send(wire::Kind::kPong);
    } else if (kind != wire::Kind::kData || ++data > wire::kMostData) {
      fail_on_protocol();
    } else if (data % wire::kDataPerCredit == 0) {
      connection.send(wire::Kind::kCredit);
    }
  }
  connection.send(wire::Kind::kEnd);
}

}  // namespace rdma_qos
