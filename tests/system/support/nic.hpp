#pragma once

#include <gtest/gtest.h>

#include <set>
#include <string>
#include <vector>

namespace lab {

struct Change {
  long time_ns = 0;  // CLOCK_MONOTONIC
  std::string key;
  long value = 0;
};

// One PCI function of the lab. tests/lab/README.md lists its commands and the keys of its state.
// Nothing here that reads is a firmware command, or can be noticed by the product.
class Nic {
 public:
  explicit Nic(std::string address) : address_(std::move(address)) {}

  const std::string& address() const { return address_; }
  void control(const std::string& command) const;

  // An element of an array has the key "name.N".
  std::string text(const std::string& key) const;
  long value(const std::string& key) const;
  long reads() const { return value("reads"); }
  long writes() const { return value("writes"); }
  long bounces() const { return value("bounces"); }

  // `values` is like "pfc=0x20 dscp_map.40=5". The second waits for them.
  testing::AssertionResult has(const std::string& values) const;
  testing::AssertionResult reaches(const std::string& values) const;

  std::vector<Change> history() const;
  std::set<long> values_ever_written(const std::string& key) const;

  // The state file as it is; empty while nothing is plugged.
  std::string raw_state() const;

 private:
  std::string address_;
};

// `card` is like "mlx5 vendor=1 netdev=eth1 rdma=mlx5_0". It goes into the first free slot.
Nic plug(const std::string& card);
// Into the next free function of that slot.
Nic plug_beside(const Nic& first, const std::string& card);
Nic plug_vf(const Nic& pf, const std::string& settings);

// Whether mlx5 cards have it, unless they are plugged with hold=fwctl.
bool has_fwctl();

std::vector<Nic> plugged_nics();
void unplug_all();

}  // namespace lab
