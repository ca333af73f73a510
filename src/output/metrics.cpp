#include "rdma_qos/output/metrics.hpp"

#include <algorithm>

#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

/// A name that ends in _total is a counter's, and any other a gauge's.
struct MetricFamily {
  std::string_view name;
  std::string_view help;
};

using Labels = std::vector<std::pair<std::string_view, std::string>>;

std::string label_set(const Labels& labels) {
  std::string text;
  for (const auto& [name, value] : labels) {
    text.append(text.empty() ? "{" : ",").append(name).append("=\"");
    text.append(escaped(printable(value), "\"\\", "\\")).push_back('"');
  }
  return text.empty() ? text : text + "}";
}

Labels with_label(Labels labels, std::string_view name, std::string value) {
  labels.emplace_back(name, std::move(value));
  return labels;
}

std::string microseconds_as_seconds(std::uint64_t microseconds) {
  return fmt::format("{}.{:06}", microseconds / 1'000'000, microseconds % 1'000'000);
}

/// A setting that is absent or unread is neither right nor wrong, unless its absence is a fault.
Verdict verdict_on_setting(const Row& row) {
  const bool is_harmless = !row.counts || row.status() == Status::kPending;
  return row.status() != Status::kOk && !is_known(row.actual) && is_harmless
             ? Verdict::kUnknown
             : verdict_of(row.status());
}

/// Dashboards and alerts depend on the names, so they are fixed for life.
class MetricsWriter {
 public:
  std::string write(const Metrics& metrics) {
    add({"rdma_qos_in_sync", "Whether the whole host is as the profile says."}, {},
        metrics.verdict);
    add({"rdma_qos_last_pass_timestamp_seconds",
         "When the daemon last finished checking every device."},
        {}, metrics.last_pass.time_since_epoch());
    add({"rdma_qos_check_interval_seconds", "The time between periodic checks."}, {},
        metrics.check_interval);
    add({"rdma_qos_profile_info", "The profile in force."},
        {{"hash", metrics.profile_hash}, {"mode", metrics.observing ? "observe" : "enforce"}}, 1);
    add({"rdma_qos_profile_reload_success",
         "Whether the profile was accepted when it was last loaded."},
        {}, metrics.profile_was_rejected ? 0 : 1);
    for (const auto& [group, is_complete] : metrics.complete_groups) {
      add({"rdma_qos_group_complete", "Whether the group has the right number of ports."},
          {{"group", group}}, is_complete ? 1 : 0);
    }
    add_health(metrics.health);
    add_compliance(metrics.host);
    std::set<std::pair<std::string, unsigned>> rdma_ports;
    for (const PortMetrics& port : metrics.ports) {
      const auto seen =
          std::ranges::find(metrics.health.ports, port.report.name, &PortHealth::name);
      add_status(port, seen != metrics.health.ports.end() ? *seen : PortHealth{});
      add_compliance(port);
      add_ethernet(labels_of(port), port.counters.ethernet);
      // The ports of a RoCE LAG share these counters, and a sum must have them once.
      if (rdma_ports.emplace(port.report.rdma_device, port.rdma_port).second) {
        add_rdma({{"interface", port.report.name},
                  {"rdma_device", port.report.rdma_device},
                  {"port", std::to_string(port.rdma_port)}},
                 port.counters.rdma);
      }
    }
    return exposition();
  }

 private:
  struct Samples {
    std::string_view help;
    std::map<std::string, std::string> by_labels;
  };

  std::string exposition() const {
    std::string text;
    for (const auto& [name, samples] : families_) {
      text += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, samples.help,
                          name.ends_with("_total") ? "counter" : "gauge");
      for (const auto& [labels, value] : samples.by_labels) {
        text.append(name).append(labels).append(" ").append(value).append("\n");
      }
    }
    return text;
  }

  static Labels labels_of(const PortMetrics& port) {
    return {{"interface", port.report.name}, {"group", port.report.group}};
  }

  void add_health(const Health& health) {
    const MetricFamily checks{"rdma_qos_health_check",
                              "The outcome of one check: 0 ok, 1 warn, 2 unknown, 3 fail."};
    const auto add_check = [&](const PortHealth& port, HealthCheck check, HealthLevel level) {
      add(checks,
          {{"interface", port.name}, {"group", port.group}, {"check", std::string(name_of(check))}},
          static_cast<std::uint64_t>(level));
    };
    add({"rdma_qos_health", "The verdict of --health: 0 ok, 1 warn, 2 unknown, 3 fail."}, {},
        static_cast<std::uint64_t>(health.level()));
    // The first value of a series stays, so the worst goes first.
    for (const HealthFinding& finding : health.findings) {
      const auto port = std::ranges::find(health.ports, finding.nic, &PortHealth::name);
      add_check(port != health.ports.end() ? *port : PortHealth{}, finding.check, finding.level);
    }
    for (const HealthCheck check :
         {HealthCheck::kSettings, HealthCheck::kProfile, HealthCheck::kDaemon}) {
      add_check({}, check, HealthLevel::kOk);
    }
    for (const PortHealth& port : health.ports) {
      for (const HealthCheck check : port.checked) {
        add_check(port, check, HealthLevel::kOk);
      }
    }
  }

  void add_status(const PortMetrics& port, const PortHealth& seen) {
    const NicReport& nic = port.report;
    Labels labels = labels_of(port);
    add({"rdma_qos_port_status", "The port's present status, as in --query."},
        with_label(labels, "status", std::string(name_of(nic.status()))), 1);
    add({"rdma_qos_port_in_sync", "Whether the port is as the profile says."}, labels,
        verdict_of(nic.status()));
    add({"rdma_qos_port_held", "Whether the port is out of sync only because a change is held."},
        labels, nic.is_held() ? 1 : 0);
    const auto unless_zero = [](std::uint64_t number) {
      return number != 0 ? Counter(number) : std::nullopt;
    };
    add({"rdma_qos_port_mtu_bytes", "The interface's MTU."}, labels, unless_zero(seen.mtu));
    add({"rdma_qos_port_speed_bytes", "The link's speed, in bytes a second."}, labels,
        unless_zero(seen.speed.kilobits_per_second * 125));
    labels.insert(
        labels.end(),
        {{"driver", nic.driver},
         {"driver_version", seen.driver_version},
         {"firmware_version", seen.firmware_version},
         {"pci", nic.pci},
         {"rdma_device", nic.rdma_device},
         {"rdma_priority", port.rdma_priority ? std::to_string(port.rdma_priority->value()) : ""}});
    add({"rdma_qos_port_info", "What the port is."}, labels, 1);
  }

  void add_compliance(const PortMetrics& port) {
    const Labels labels = labels_of(port);
    std::map<Setting, Verdict> worst;
    for (const Row& row : port.report.settings.rows) {
      Verdict& verdict = worst.try_emplace(row.setting, Verdict::kInSync).first->second;
      verdict = std::max(verdict, verdict_on_setting(row));
    }
    for (const auto& [setting, verdict] : worst) {
      add({"rdma_qos_setting_in_sync", "Whether the setting is as the profile says."},
          with_label(labels, "setting", std::string(name_of(setting))), verdict);
    }
    add({"rdma_qos_contested_settings", "Settings that something else keeps changing back."},
        labels, port.contested_settings);
    add({"rdma_qos_vfs", "The port's managed VFs."}, labels, port.vfs);
    add({"rdma_qos_vfs_in_sync", "The port's VFs that were read to be as the profile says."},
        labels, port.vfs_in_sync);
    add({"rdma_qos_vfs_held", "The port's VFs that are out of sync only because a change is held."},
        labels, port.vfs_held);
    add({"rdma_qos_changes_total", "Settings that the daemon changed."}, labels,
        port.writes.changes);
    add({"rdma_qos_repairs_total", "Settings that had been right and were put right again."},
        labels, port.writes.repairs);
    add({"rdma_qos_write_failures_total",
         "Writes of a setting that were refused or did not stick."},
        labels, port.writes.failures);
  }

  void add_ethernet(const Labels& labels, const EthernetCounters& counters) {
    add({"rdma_qos_priority_bytes_total", "Bytes in one priority."}, labels, counters.bytes);
    add({"rdma_qos_priority_pause_frames_total", "PFC pause frames for one priority."}, labels,
        counters.pauses);
    add({"rdma_qos_priority_paused_seconds_total", "Time for which one priority was paused."},
        labels, counters.pause_microseconds);
    add({"rdma_qos_priority_discards_total",
         "Received packets of one priority dropped for want of a buffer."},
        labels, counters.discards);
    add({"rdma_qos_port_bytes_total", "Bytes in all priorities."}, labels, counters.all_bytes);
    add({"rdma_qos_port_global_pause_frames_total", "Pause frames for the whole link."}, labels,
        counters.global_pauses);
    add({"rdma_qos_port_discards_total", "Received packets dropped for want of a buffer."}, labels,
        counters.all_discards);
    add({"rdma_qos_port_physical_errors_total", "Bad checksums, and what FEC could not correct."},
        labels, counters.physical_errors);
    const MetricFamily storms{
        "rdma_qos_port_pause_storms_total",
        "Times that the port sent pause for most of its storm timeout, or for all of it."};
    add(storms, with_label(labels, "level", "warning"), counters.storm_warnings);
    add(storms, with_label(labels, "level", "error"), counters.storm_errors);
  }

  void add_rdma(const Labels& labels, const RdmaCounters& counters) {
    const LossCounters& loss = counters.loss;
    add({"rdma_qos_rdma_packets_total", "RDMA packets."}, labels,
        BothWays<Counter>{loss.packets_received, loss.packets_sent});
    add({"rdma_qos_cnps_total", "Congestion notification packets sent, or received and acted on."},
        labels, counters.cnps);
    add({"rdma_qos_ecn_marked_packets_total", "Received RDMA packets that a switch had marked."},
        labels, counters.ecn_marks);
    add({"rdma_qos_out_of_sequence_total", "Times that an RDMA packet arrived out of sequence."},
        labels, loss.out_of_sequence);
    add({"rdma_qos_retransmissions_total", "Times that a sender had to go back and send again."},
        labels, loss.retransmissions);
    add({"rdma_qos_adaptive_retransmissions_total",
         "Times that a sender's timer made it send again."},
        labels, counters.adaptive_retransmissions);
  }

  /// Drivers count time in microseconds, and Prometheus in seconds.
  void add(const MetricFamily& family, const Labels& labels, Counter counter) {
    if (counter) {
      const bool is_time = family.name.find("_seconds") != std::string_view::npos;
      Samples& samples = families_.try_emplace(family.name, Samples{family.help}).first->second;
      // A series keeps its first value, because one duplicate would spoil the scrape.
      samples.by_labels.try_emplace(label_set(labels), is_time ? microseconds_as_seconds(*counter)
                                                               : std::to_string(*counter));
    }
  }

  void add(const MetricFamily& family, const Labels& labels, std::chrono::nanoseconds time) {
    add(family, labels, static_cast<std::uint64_t>(time / std::chrono::microseconds(1)));
  }

  void add(const MetricFamily& family, const Labels& labels, Verdict verdict) {
    if (verdict != Verdict::kUnknown) {
      add(family, labels, verdict == Verdict::kInSync ? 1 : 0);
    }
  }

  void add(const MetricFamily& family, const Labels& labels, const CountersByPriority& counters) {
    for (std::size_t priority = 0; priority < counters.size(); ++priority) {
      add(family, with_label(labels, "priority", std::to_string(priority)), counters[priority]);
    }
  }

  template <typename T>
  void add(const MetricFamily& family, const Labels& labels, const BothWays<T>& counters) {
    add(family, with_label(labels, "direction", "rx"), counters.received);
    add(family, with_label(labels, "direction", "tx"), counters.sent);
  }

  std::map<std::string_view, Samples> families_;
};

}  // namespace

std::string metrics_text(const Metrics& metrics) {
  return MetricsWriter().write(metrics);
}

}  // namespace rdma_qos
