// --health and its gates. The engine's tests have each check's limits.
#include <csignal>
#include <nlohmann/json.hpp>

#include "support/examined_host.hpp"
#include "support/slurm.hpp"

namespace lab {
namespace {

const std::string kGates = "/usr/share/rdma-qosd/gates/";
const std::string kBusyCounters =
    " counters_run=1 rx_prio_bytes.5=10000000000 tx_prio_bytes.5=10000000000"
    " rx_vport_rdma_unicast_bytes=10000000000 tx_vport_rdma_unicast_bytes=10000000000"
    " tx_prio_bytes.0=1000000 rx_prio_pause.5=70 rx_prio_pause_duration.5=10000 rp_cnp_handled=900"
    " rx_write_requests=1000 port_rcv_packets=1000000 port_xmit_packets=1000000 "
    "rx_packets_phy=1000000";

class Health : public LabTest {
 protected:
  // Already lossless, so that no bounce of ours keeps the counters from being judged.
  static Nic plug_busy(const std::string& name) {
    Nic port = plug("mlx5 vendor=1 trust_dscp=1 pfc=0x20 rx_pause=0 tx_pause=0 netdev=" + name +
                    kBusyCounters);
    give_address(name);
    return port;
  }

  static testing::AssertionResult comes_to_say(const std::string& start) {
    return eventually([&] {
      const std::string line = qosd("--health", {.as_nobody = true}).out;
      return testing::AssertionResult(line.starts_with(start)) << line;
    });
  }
};

TEST_F(Health, AnyUserGetsTheDaemonsVerdictWithoutAFirmwareCommand) {
  plug_busy("eth1");
  const Nic eth3 = plug_busy("eth3");
  write_profile(kNoPeriodicCheck + "groups: {gpu: {nics: all, rdma: {priority: 5}}}");
  start_and_settle();
  const long reads = total_reads();
  EXPECT_TRUE(exits(qosd("--health --strict", {.as_nobody = true}), 0));
  EXPECT_EQ(total_reads(), reads);

  eth3.control("set cable=0");
  ASSERT_TRUE(comes_to_say("FAIL eth3: no carrier\n"));
  EXPECT_TRUE(exits(qosd("--health gpu"), 1));
  EXPECT_TRUE(exits(qosd("--health eth1"), 0));
  EXPECT_TRUE(exits(qosd("--health eth4"), 2));
  EXPECT_EQ(
      Report(qosd("--health --json").out).top("findings"),
      R"([{"check":"link","fault":"node","level":"fail","nic":"eth3","reason":"no carrier"}])");
  EXPECT_TRUE(exits(qosd("--doctor"), 1));

  const Outcome nhc = run(kGates + "nhc-check");
  EXPECT_TRUE(exits(nhc, 0));
  EXPECT_EQ(nhc.out, "FAIL eth3: no carrier\n");
  const auto rule =
      nlohmann::json::parse(read_file(kGates + "node-problem-detector.json"))["rules"][0];
  EXPECT_TRUE(
      exits(run(rule["path"].get<std::string>() + " " + rule["args"][0].get<std::string>()), 1));

  eth3.control("unbind");
  EXPECT_TRUE(comes_to_say("FAIL eth3: it has vanished since boot"));
  eth3.control("set cable=1");
  eth3.control("bind");
  give_address("eth3");
  EXPECT_TRUE(comes_to_say("OK 2 ports"));
}

TEST_F(Health, TheLineTheDoctorTheWatchTheJournalAndTheMetricsAgree) {
  const Nic port = plug_busy("eth1");
  const std::string metrics = "/var/lib/rdma-qosd/health.prom";
  write_profile("check_interval: 1s\nmetrics_file: " + metrics +
                "\ngroups: {gpu: {nics: all, rdma: {priority: 5}}}");
  unit::start();
  ASSERT_TRUE(comes_to_say("OK 1 port, no finding in the last"));
  EXPECT_TRUE(contains(qosd("--health --verbose").out, "\neth1: not available: pcie\n"));

  port.control("set out_of_sequence=10000");
  ASSERT_TRUE(comes_to_say("WARN eth1: loss: "));
  EXPECT_TRUE(exits(qosd("--health"), 0));
  EXPECT_TRUE(exits(qosd("--health --strict"), 1));
  const Examined doctor;
  EXPECT_TRUE(doctor.finds("warning loss eth1:", "out of sequence"));
  for (const char* part : {"health", "query", "profile", "kernel", "time", "meta"}) {
    EXPECT_NE(Report(doctor.outcome.out).top(part), "(absent)") << part;
  }
  EXPECT_TRUE(contains(qosd("--watch --json --count 1").out, R"("findings":["loss"])"));
  EXPECT_TRUE(contains(read_file(metrics),
                       R"(rdma_qos_health_check{interface="eth1",group="gpu",check="loss"} 1)"));
  journal_.catch_up();
  const std::vector<JournalEntry> began =
      journal_.entries({{"MESSAGE_ID", "6b3d81f4c07e4a59b2d6e90a1f7c4835"}});
  ASSERT_EQ(began.size(), 1U) << journal_.text();
  EXPECT_EQ(began[0].at("HEALTH_CHECK"), "loss");
  EXPECT_TRUE(contains(began[0].at("RATES"), "out_of_sequence="));

  port.control("set tx_pause_storm_error_events=1");
  EXPECT_TRUE(comes_to_say("FAIL eth1: pause storm"));
  remove_tree(metrics);
}

TEST_F(Health, APortsOrGroupsVerdictIncludesItsVfs) {
  plug_busy("eth2");
  plug_vf(plug_busy("eth1"), "vendor=1 netdev=vf1").control("refuse");
  write_profile("groups: {gpu: {nics: all, rdma: {priority: 5}}}");
  unit::start();
  ASSERT_TRUE(comes_to_say("FAIL vf1"));
  for (const std::string name : {"gpu", "eth1", "vf1"}) {
    EXPECT_TRUE(exits(qosd("--health " + name), 1)) << name;
  }
  EXPECT_TRUE(exits(qosd("--health eth2"), 0));
}

TEST_F(Health, WithoutALiveDaemonItSamplesAndNeverHangs) {
  const Nic port = plug_busy("eth1");
  write_profile("check_interval: 1s\ngroups: {gpu: {nics: all, rdma: {priority: 5}}}");
  EXPECT_TRUE(comes_to_say("FAIL eth1: drift: "));
  unit::start();
  ASSERT_TRUE(comes_to_say("OK"));
  checked(kill(unit::main_pid(), SIGSTOP), "stopping");
  EXPECT_TRUE(comes_to_say("WARN the daemon has no recent verdict\n"));
  checked(kill(unit::main_pid(), SIGCONT), "continuing");
  unit::systemctl("stop");
  EXPECT_TRUE(comes_to_say("WARN the daemon is not running\n"));
  port.control("set tx_prio_pause_duration.5=900000");
  EXPECT_TRUE(comes_to_say("FAIL eth1: pauses the switch"));

  // A check of the port takes over a minute now, so only the time limit can give this answer.
  port.control("set command_ms=2000");
  const Outcome stuck = qosd("--health");
  port.control("set command_ms=0");
  EXPECT_TRUE(exits(stuck, 2));
  EXPECT_TRUE(stuck.out.starts_with("UNKNOWN the ports did not answer in time")) << stuck.out;
}

TEST_F(Health, SlurmDrainsForAPulledCableAndLiftsOnlyItsOwnDrain) {
  const Nic port = plug_busy("eth1");
  write_profile(gpu_profile());
  unit::start();
  must("ip address add 192.0.2.1/24 dev eth1");
  must("mkdir -p /run/slurm-test");
  const Slurm slurm("/etc/slurm/slurm.conf",
                    "include " + kGates + "slurm.conf\nHealthCheckNodeState=ANY");
  ASSERT_TRUE(slurm.comes_to_show("idle/none\n"));
  port.control("set cable=0");
  ASSERT_TRUE(slurm.comes_to_show("drain/rdma-qosd: FAIL eth1: no carrier\n"));
  port.control("set cable=1");
  // Whether the reason goes too depends on Slurm's version.
  ASSERT_TRUE(slurm.comes_to_show("idle/"));

  // The job pulls the cable, and only the epilog is left to notice.
  write_file("/etc/slurm/slurm.conf",
             read_file("/etc/slurm/slurm.conf") + "HealthCheckInterval=0\n");
  must("scontrol reconfigure");
  write_file("/run/slurm-test/job", "#!/bin/sh\nnic set eth1 cable=0\nsleep 4\n");
  must("sbatch --chdir /run/slurm-test /run/slurm-test/job");
  ASSERT_TRUE(slurm.comes_to_show("drain/rdma-qosd: FAIL eth1: no carrier\n"));

  must("scontrol update NodeName=node1 State=DRAIN Reason=maintenance");
  for (const std::string cable : {"0", "1"}) {
    port.control("set cable=" + cable);
    ASSERT_TRUE(comes_to_say(cable == "0" ? "FAIL" : "OK"));
    EXPECT_TRUE(exits(run(kGates + "slurm-check", {.environment = {"SLURMD_NODENAME=node1"}}), 0));
    EXPECT_EQ(must("sinfo -h -N -o %t/%E"), "drain/maintenance\n");
  }

  must("scontrol update NodeName=node1 State=RESUME");
  port.control("set cable=0");
  ASSERT_TRUE(comes_to_say("FAIL"));
  must("env SLURMD_NODENAME=node1 " + kGates + "slurm-check");
  EXPECT_TRUE(contains(must("sinfo -h -N -o %t/%E"), "/rdma-qosd: FAIL eth1"));
}

}  // namespace
}  // namespace lab
