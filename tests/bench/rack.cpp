#include "support/rack.hpp"

#include <fmt/format.h>

#include <numeric>

#include "measuring.hpp"

namespace lab {
namespace {

using RackScale = LabTest;

double packets_of_first_host_among(int count) {
  Rack rack(count, 1);
  std::vector<int> hosts(static_cast<std::size_t>(count));
  std::iota(hosts.begin(), hosts.end(), 1);
  rack.start(hosts, "--peers /run/rack/peers --timeout 10m");
  for (const Outcome& outcome : rack.finish()) {
    EXPECT_EQ(outcome.text(), "OK 1 port, no finding\n");
  }
  return std::stod(read_file("/sys/class/net/n1r1/statistics/tx_packets"));
}

TEST_F(RackScale, Packets) {
  const double few = packets_of_first_host_among(4);
  const double many = packets_of_first_host_among(8);
  // A partner that is not listening yet is called again.
  report("the packets of a probing host", fmt::format("{} among 4 hosts, {} among 8", few, many),
         "the same, within 3%", std::abs(many - few) <= 0.03 * few);
}

TEST_F(RackScale, PeersFile) {
  const Rack rack(1, 8);
  std::string peers = read_file("/run/rack/peers6");
  for (int host = 2; host <= 10'000; ++host) {
    peers += fmt::format("gpu-node-{:05}.rack.example.org", host);
    for (int rail = 1; rail <= 8; ++rail) {
      peers += fmt::format(" 2001:db8:aaaa:{}:1234:5678:9abc:{:x}", rail, host);
    }
    peers += "\n";
  }
  write_file("/run/rack/many", peers);
  const Process probe(Rack::on(1, "--probe --peers /run/rack/many --timeout 10m"));
  ASSERT_TRUE(eventually(
      [] { return split(must("rdma resource show cm_id"), '\n').size() >= std::size_t{8} * 3; },
      120s))
      << probe.text_so_far();
  pause_for(5s);
  const double mib = static_cast<double>(usage_of(probe.pid()).peak_kib) / 1024;
  report("a probe with 10,000 hosts of 8 rails", fmt::format("{:.1f} MiB at its peak", mib),
         "32 MiB", mib < 32);
}

}  // namespace
}  // namespace lab
