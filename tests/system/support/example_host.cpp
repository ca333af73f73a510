#include "support/example_host.hpp"

#include <stdexcept>

namespace lab {
namespace {

long total(const std::string& counter) {
  long sum = 0;
  for (const Nic& nic : plugged_nics()) {
    sum += nic.value(counter);
  }
  return sum;
}

}  // namespace

Nic plug_wrong_port(const std::string& netdev, const std::string& rdma) {
  return plug("mlx5 vendor=1 netdev=" + netdev + " rdma=" + rdma + kWrongValues);
}

void give_address(const std::string& interface) {
  static int ports = 0;
  must("ip address add 10.200." + std::to_string(++ports % 256) + ".1/24 dev " + interface);
}

std::string gpu_profile(const std::string& keys) {
  return kNoPeriodicCheck +
         "groups:\n  gpu: {nics: [eth1], rdma: {priority: 5}, cnp: {priority: 6}" +
         (keys.empty() ? "" : ", " + keys) + "}\n";
}

testing::AssertionResult ExampleHost::is_configured() const {
  for (const testing::AssertionResult& port :
       {eth1.has(kGpuValues), eth2.has(kGpuValues), eno1.has(kStorageValues),
        eno2.has(kStorageValues)}) {
    if (!port) {
      return port;
    }
  }
  return testing::AssertionSuccess();
}

long total_reads() {
  return total("reads");
}

long total_writes() {
  return total("writes");
}

void start_and_settle() {
  unit::start();
  if (!goes_quiet()) {
    throw std::runtime_error("the daemon does not go quiet after its start");
  }
}

Nic configured_port() {
  Nic port = plug_wrong_port("eth1", "mlx5_0");
  give_address("eth1");
  write_profile(gpu_profile());
  start_and_settle();
  EXPECT_TRUE(port.has(kGpuValues));
  return port;
}

}  // namespace lab
