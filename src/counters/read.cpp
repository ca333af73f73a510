#include "rdma_qos/counters/read.hpp"

#include "rdma_qos/drivers/common/driver.hpp"

namespace rdma_qos {
namespace {

using NameField = std::string_view CounterNames::*;

/// Tries every driver's name for one thing: vendors adopt each other's, and a device may have
/// several, of which only the first counts.
template <typename Read>
Counter first_known(NameField field, Read read) {
  for (const Driver& driver : all_drivers()) {
    for (const CounterNames& names : driver.counters) {
      if (const Counter counter = (names.*field).empty() ? std::nullopt : read(names.*field)) {
        return counter;
      }
    }
  }
  return std::nullopt;
}

std::string statistic_name(std::string_view pattern, std::string_view way, unsigned number) {
  return fmt::format(fmt::runtime(pattern), fmt::arg("way", way), fmt::arg("n", number));
}

std::set<std::string> known_statistics() {
  using N = CounterNames;
  std::set<std::string> names;
  for (const NameField field :
       {&N::packets, &N::bytes, &N::pauses, &N::pause_microseconds, &N::discards, &N::global_pauses,
        &N::all_bytes, &N::all_discards, &N::storm_warnings, &N::storm_errors, &N::frames_received,
        &N::crc_errors, &N::uncorrected_errors, &N::rdma_bytes, &N::global_pause_microseconds,
        &N::wire_drops}) {
    first_known(field, [&](std::string_view pattern) {
      for (unsigned number = 0; number < Priority::kCount; ++number) {
        names.insert(
            {statistic_name(pattern, "rx", number), statistic_name(pattern, "tx", number)});
      }
      return Counter();
    });
  }
  return names;
}

Counter statistic(const Statistics& statistics, std::string_view pattern, std::string_view way,
                  unsigned number) {
  const auto found = statistics.find(statistic_name(pattern, way, number));
  return found != statistics.end() ? Counter(found->second) : std::nullopt;
}

CountersByPriority by_priority(const Statistics& statistics, NameField field,
                               std::string_view way) {
  CountersByPriority counters;
  for (unsigned priority = 0; priority < Priority::kCount; ++priority) {
    counters[priority] = first_known(field, [&](std::string_view pattern) {
      return statistic(statistics, pattern, way, priority);
    });
  }
  return counters;
}

Counter in_all(const Statistics& statistics, NameField field, std::string_view way) {
  return first_known(field, [&](std::string_view pattern) {
    Counter total;
    for (unsigned part = 0;
         part < (pattern.find("{n}") == std::string_view::npos ? 1 : Priority::kCount); ++part) {
      total = total_of(total, statistic(statistics, pattern, way, part));
    }
    return total;
  });
}

Counter file_counter(Kernel& kernel, const std::string& path, const Pause& pause) {
  const Result<std::uint64_t> number = pause() ? kernel.read_number(path) : Error{};
  return number ? Counter(*number) : std::nullopt;
}

Counter rdma_counter(Kernel& kernel, const std::string& port_directory, NameField field,
                     const Pause& pause) {
  return first_known(field, [&](std::string_view name) {
    return file_counter(kernel, fmt::format("{}/hw_counters/{}", port_directory, name), pause);
  });
}

}  // namespace

LossCounters read_loss_counters(Kernel& kernel, const std::string& port_directory,
                                const Pause& pause) {
  const auto counter = [&](NameField field) {
    return rdma_counter(kernel, port_directory, field, pause);
  };
  const auto packets = [&](NameField field, const char* standard_name) {
    const Counter own = counter(field);
    return own ? own : file_counter(kernel, port_directory + "/counters/" + standard_name, pause);
  };
  // A sender goes back after a NAK, an implied NAK or a timeout.
  return {.packets_received = packets(&CounterNames::packets_received, "port_rcv_packets"),
          .out_of_sequence = counter(&CounterNames::out_of_sequence),
          .packets_sent = packets(&CounterNames::packets_sent, "port_xmit_packets"),
          .retransmissions =
              total_of({counter(&CounterNames::sequence_naks), counter(&CounterNames::implied_naks),
                        counter(&CounterNames::timeouts)})};
}

Statistics read_statistics(Kernel& kernel, const Link& link) {
  static const std::set<std::string> kNames = known_statistics();
  return kernel.statistics(link, kNames).value_or({});
}

EthernetCounters ethernet_counters_in(const Statistics& statistics) {
  const auto both_ways = [&](auto read, NameField field) {
    return BothWays<decltype(read(statistics, field, ""))>{read(statistics, field, "rx"),
                                                           read(statistics, field, "tx")};
  };
  const Counter uncorrected = in_all(statistics, &CounterNames::uncorrected_errors, "");
  return {
      .bytes = both_ways(by_priority, &CounterNames::bytes),
      .packets = both_ways(by_priority, &CounterNames::packets),
      .pauses = both_ways(by_priority, &CounterNames::pauses),
      .pause_microseconds = both_ways(by_priority, &CounterNames::pause_microseconds),
      .discards = by_priority(statistics, &CounterNames::discards, "rx"),
      .all_bytes = both_ways(in_all, &CounterNames::all_bytes),
      .global_pauses = both_ways(in_all, &CounterNames::global_pauses),
      .all_discards = in_all(statistics, &CounterNames::all_discards, "rx"),
      .storm_warnings = in_all(statistics, &CounterNames::storm_warnings, ""),
      .storm_errors = in_all(statistics, &CounterNames::storm_errors, ""),
      .frames_received = in_all(statistics, &CounterNames::frames_received, ""),
      .physical_errors = total_of(in_all(statistics, &CounterNames::crc_errors, ""), uncorrected),
      .uncorrected_errors = uncorrected,
      .global_pause_microseconds = both_ways(in_all, &CounterNames::global_pause_microseconds),
      .wire_drops = in_all(statistics, &CounterNames::wire_drops, "")};
}

PortCounters read_port_counters(Kernel& kernel, const Nic& nic, const Pause& pause) {
  PortCounters counters;
  if (nic.rdma && !nic.rdma->is_in_pod()) {
    const auto counter = [&](NameField field) {
      return rdma_counter(kernel, nic.rdma->port_path(), field, pause);
    };
    counters.rdma = {
        .loss = read_loss_counters(kernel, nic.rdma->port_path(), pause),
        .cnps = {counter(&CounterNames::cnps_handled), counter(&CounterNames::cnps_sent)},
        .ecn_marks = counter(&CounterNames::ecn_marks),
        .adaptive_retransmissions = counter(&CounterNames::adaptive_retransmissions),
        .bytes = {counter(&CounterNames::bytes_received), counter(&CounterNames::bytes_sent)},
        .requests = total_of(counter(&CounterNames::write_requests),
                             counter(&CounterNames::read_requests))};
  }
  // Last, so that the time at which this returns is that of the byte counts.
  if (nic.link && pause()) {
    const Statistics statistics = read_statistics(kernel, *nic.link);
    counters.ethernet = ethernet_counters_in(statistics);
    if (const Counter sent = in_all(statistics, &CounterNames::rdma_bytes, "tx")) {
      counters.rdma.bytes = {in_all(statistics, &CounterNames::rdma_bytes, "rx"), sent};
    }
  }
  return counters;
}

PortCounters read_counters_of(const Member& member, const Assignment& assignment, Kernel& kernel,
                              const Pause& pause) {
  const Nic& nic = member.nic;
  if (!only_inherits(member, assignment)) {
    return read_port_counters(kernel, nic, pause);
  }
  return {.rdma = {.loss = nic.rdma && !nic.rdma->is_in_pod()
                               ? read_loss_counters(kernel, nic.rdma->port_path(), pause)
                               : LossCounters{}}};
}

bool has_same_counters(const Nic& before, const Nic& after) {
  const auto identity = [](const Nic& nic) {
    return std::pair(nic.link ? nic.link->index : 0, nic.rdma ? nic.rdma->generation : 0);
  };
  return identity(before) == identity(after);
}

}  // namespace rdma_qos
