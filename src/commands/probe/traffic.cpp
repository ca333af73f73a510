#include <algorithm>

#include "commands/probe/connection.hpp"

namespace rdma_qos {
namespace {

/// A run has four phases, and must have time left for the rest.
Time end_of_phase(const Connection& connection) {
  const Time now = Clock::now();
  return now + std::min<Duration>(std::chrono::seconds(1), (connection.deadline - now) / 8);
}

std::uint64_t nanoseconds_since(Time start) {
  return static_cast<std::uint64_t>(std::chrono::nanoseconds(Clock::now() - start).count());
}

std::vector<std::uint64_t> time_round_trips(Connection& connection, unsigned most) {
  std::vector<std::uint64_t> times;
  for (const Time end = end_of_phase(connection); times.size() < most && Clock::now() < end;) {
    const Time start = Clock::now();
    connection.send(wire::Ping{});
    connection.receive<wire::Pong>();
    times.push_back(nanoseconds_since(start));
  }
  return times;
}

/// Returns how many messages arrived. Credits keep it from outrunning the receiver, whose
/// "not ready" would cause retransmissions that look like loss.
unsigned stream_data(Connection& connection, unsigned most) {
  unsigned sent = 0;
  unsigned credited = 0;
  for (const Time end = end_of_phase(connection); sent < most && Clock::now() < end; ++sent) {
    if (sent - credited == wire::kDataWindow) {
      connection.receive<wire::Credit>();
      credited += wire::kDataPerCredit;
    }
    connection.send(wire::Data{}, wire::kDataSize);
  }
  connection.send(wire::End{});
  for (; sent - credited >= wire::kDataPerCredit; credited += wire::kDataPerCredit) {
    connection.receive<wire::Credit>();
  }
  connection.receive<wire::End>();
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

ProbeTiming send_traffic(Connection& connection, Effort effort) {
  connection.receive<wire::Ready>();
  ProbeTiming timing = timing_of(time_round_trips(connection, effort.pings));
  const Time start = Clock::now();
  timing.stream_bytes = std::uint64_t{stream_data(connection, effort.data)} * wire::kDataSize;
  timing.stream_ns = nanoseconds_since(start);
  return timing;
}

void answer_traffic(Connection& connection) {
  connection.send(wire::Ready{});
  unsigned pings = 0;
  unsigned data = 0;
  for (wire::Message message = connection.receive_any();
       !std::holds_alternative<wire::End>(message); message = connection.receive_any()) {
    if (std::holds_alternative<wire::Ping>(message) && ++pings <= wire::kMostPings) {
      connection.send(wire::Pong{});
    } else if (!std::holds_alternative<wire::Data>(message) || ++data > wire::kMostData) {
      fail_on_protocol();
    } else if (data % wire::kDataPerCredit == 0) {
      connection.send(wire::Credit{});
    }
  }
  connection.send(wire::End{});
}

}  // namespace rdma_qos
