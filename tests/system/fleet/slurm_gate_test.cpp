// The Slurm gate on a node whose Slurm is not where Debian puts it.
#include "support/example_host.hpp"
#include "support/slurm.hpp"

namespace lab {
namespace {

class SlurmGate : public LabTest {
 protected:
  void SetUp() override {
    LabTest::SetUp();
    remove_tree("/run/rdma-qosd-slurm");
    must("mkdir -p /opt/slurm/bin /opt/slurm/sbin");
    write_file(kCalls, "");
    port_ = plug("mlx5 vendor=1 trust_dscp=1 pfc=0x20 rx_pause=0 tx_pause=0 netdev=eth1");
    must("ip address add 192.0.2.1/24 dev eth1");
    write_profile("groups: {gpu: {nics: eth1, rdma: {priority: 5}}}");
    unit::start();
    set_cable(true);
  }

  void TearDown() override {
    remove_tree("/opt/slurm");
    remove_tree("/run/rdma-qosd-slurm");
    LabTest::TearDown();
  }

  // It notes each call, and then runs `rest`.
  static void install_scontrol(const std::string& rest) {
    write_file("/opt/slurm/bin/scontrol",
               std::string("#!/bin/sh\necho \"$SLURM_CONF $*\" >>") + kCalls + "\n" + rest + "\n");
    must("chmod +x /opt/slurm/bin/scontrol");
  }

  void set_cable(bool is_in) const {
    port_.control(is_in ? "set cable=1" : "set cable=0");
    EXPECT_TRUE(eventually([&] { return qosd("--health").status == (is_in ? 0 : 1); }));
  }

  // A shell stands in for slurmd, and runs the gate by way of a site's script. Gives the calls.
  static std::string calls_under_slurmd(const std::string& variable,
                                        const std::string& flags = "") {
    must("cp /bin/dash /opt/slurm/sbin/slurmd");
    write_file("/opt/slurm/site", std::string(kGate) + " || exit\n");
    write_file("/opt/slurm/check", "env -i SLURMD_NODENAME=n1 /bin/sh /opt/slurm/site || exit\n");
    write_file(kCalls, "");
    must("env -i " + variable + " /opt/slurm/sbin/slurmd /opt/slurm/check " + flags);
    return read_file(kCalls);
  }

  static constexpr const char* kGate = "/usr/share/rdma-qosd/gates/slurm-check";
  static constexpr const char* kCalls = "/opt/slurm/calls";
  Nic port_{""};
};

TEST_F(SlurmGate, ARealSlurmdUnderOptDrainsAndResumesTheNode) {
  must("cp /usr/sbin/slurmd /opt/slurm/sbin/slurmd");
  install_scontrol("exec /usr/bin/scontrol \"$@\"");
  const Slurm slurm("/opt/slurm/site.conf", std::string("HealthCheckProgram=") + kGate,
                    "/opt/slurm/sbin/slurmd");
  ASSERT_TRUE(slurm.comes_to_show("idle/"));
  set_cable(false);
  ASSERT_TRUE(slurm.comes_to_show("drain/rdma-qosd: FAIL eth1: no carrier\n"));
  set_cable(true);
  ASSERT_TRUE(slurm.comes_to_show("idle/"));
  EXPECT_TRUE(
      contains(read_file(kCalls), "/opt/slurm/site.conf update NodeName=node1 State=DRAIN"));
}

TEST_F(SlurmGate, TakesTheConfigurationFromSlurmdsFlagsOrEnvironment) {
  install_scontrol("echo '   State=IDLE+DRAIN'; echo '   Reason=maintenance'");
  set_cable(false);
  EXPECT_EQ(calls_under_slurmd("SLURM_CONF=/a"), "/a show node n1\n");
  for (const char* flags : {"-f /b", "-Df /b", "-Nwolf -f/b -D"}) {
    EXPECT_EQ(calls_under_slurmd("SLURM_CONF=/a", flags), "/b show node n1\n") << flags;
  }
}

TEST_F(SlurmGate, AHealthyNodeAsksOnlyAfterABootOrAFailure) {
  install_scontrol("echo '   State=IDLE+DRAIN'; echo '   Reason=rdma-qosd: FAIL before the boot'");
  const std::string resumed = " show node n1\n update NodeName=n1 State=UNDRAIN\n";
  EXPECT_EQ(calls_under_slurmd(""), resumed);
  EXPECT_EQ(calls_under_slurmd(""), "");
  set_cable(false);
  EXPECT_TRUE(contains(calls_under_slurmd(""), "State=DRAIN"));
  set_cable(true);
  EXPECT_EQ(calls_under_slurmd(""), resumed);
  EXPECT_EQ(calls_under_slurmd(""), "");
}

TEST_F(SlurmGate, LogsWhatKeepsItFromTheControllerAndTriesAgain) {
  const auto logs = [&](const std::string& text) {
    return eventually([&] { return contains(run("journalctl -t rdma-qosd -p err").out, text); });
  };
  must("mv /usr/bin/scontrol /usr/bin/scontrol.hidden");
  const Outcome without = run(kGate);
  must("mv /usr/bin/scontrol.hidden /usr/bin/scontrol");
  EXPECT_TRUE(exits(without, 0));
  EXPECT_TRUE(logs("slurm-check: no scontrol in "));

  install_scontrol("echo no controller >&2; exit 1");
  EXPECT_EQ(calls_under_slurmd(""), " show node n1\n");
  EXPECT_TRUE(logs("no controller"));
  EXPECT_EQ(calls_under_slurmd(""), " show node n1\n");
}

}  // namespace
}  // namespace lab
