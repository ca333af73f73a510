#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "commands/watch/output.hpp"
#include "rdma_qos/health/monitor.hpp"
#include "rdma_qos/kernel/linux_kernel.hpp"
#include "rdma_qos/profile/profile.hpp"

namespace rdma_qos {

/// Reads the counters of ports that may come, go and be renamed, and turns them into rates.
class Sampler {
 public:
  /// Without selectors it follows every physical RoCE port. Throws if there is no netlink.
  Sampler(const Profile& profile, std::vector<Selector> selectors)
      : profile_(profile), selectors_(std::move(selectors)) {}

  /// Takes the first readings. ENODEV if a selector stands for no RoCE port.
  Result<> start();

  /// The rates since the last call.
  WatchSample sample();

 private:
  struct Followed {
    Member member;
    bool is_present = true;
    bool was_replaced = false;
    std::optional<CounterReading> last;
  };

  /// Gives the selectors that stand for nothing.
  Result<std::vector<std::string>> scan();
  PortRates measure(Followed& port);

  const Profile& profile_;
  std::vector<Selector> selectors_;
  LinuxKernel kernel_;
  StateDirectory state_{kRunDirectory};
  HealthMonitor monitor_{kernel_, state_};
  /// By `id`, so that a row keeps its place through a rename or a driver reload.
  std::map<std::string, Followed> ports_;
  std::vector<NicReport> absent_;
};

}  // namespace rdma_qos
