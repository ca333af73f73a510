#include "measuring.hpp"
#include <fmt/format.h>
#include <algorithm>

namespace lab {
namespace {

std::string port_name(int index) {
  return fmt::format("{}{}", index % 2 == 0 ? "gpu" : "storage", index / 2);
}

}  // namespace

double now_ms() {
  return std::chrono::duration<double, std::milli>(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

double ms_taken_by(const std::function<void()>& work) {
  const double start = now_ms();
  work();
  return now_ms() - start;
}

double median(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  return samples.at(samples.size() / 2);
}

void report(const std::string& measure, const std::string& found, const std::string& target,
            bool is_met) {
  fmt::print("{} {}: {} (target: {})\n", is_met ? "met   " : "MISSED", measure, found, target);
  std::fflush(stdout);
  EXPECT_TRUE(is_met) << measure;
}

std::vector<Nic> plug_fleet_ports(int count, int vfs_each) {
  std::vector<Nic> ports;
  for (int index = 0; index < count; ++index) {
    ports.push_back(plug_wrong_port(port_name(index), fmt::format("mlx5_{}", index)));
    for (int vf = 0; vf < vfs_each; ++vf) {
      plug_vf(ports.back(),
              fmt::format("vendor=1 netdev=vf{0}_{1} rdma=vf_rdma{0}_{1}", index, vf));
    }
  }
  must("udevadm settle");
  return ports;
}

std::string fleet_profile(int count) {
  std::array<std::vector<std::string>, 2> names;
  for (int index = 0; index < count; ++index) {
    names.at(static_cast<std::size_t>(index % 2)).push_back(port_name(index));
  }
  return fmt::format(
      "groups:\n  gpu: {{nics: [{}], rdma: {{priority: 5}}, cnp: {{priority: 6}}}}\n"
      "  storage: {{nics: [{}], rdma: {{priority: 2}}, cnp: {{priority: 3}}}}\n",
      fmt::join(names[0], ", "), fmt::join(names[1], ", "));
}

testing::AssertionResult are_configured(const std::vector<Nic>& ports) {
  for (std::size_t index = 0; index < ports.size(); ++index) {
    if (testing::AssertionResult has =
            ports[index].has(index % 2 == 0 ? kGpuValues : kStorageValues);
        !has) {
      return has;
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace lab
