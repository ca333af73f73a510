// Each change can be audited: what, from, to and why.
#include <csignal>

#include "support/example_host.hpp"

namespace lab {
namespace {

using Audit = LabTest;

TEST_F(Audit, EachChangeIsOneEntryWithItsFields) {
  plug_wrong_port("eth1", "mlx5_0");
  write_profile(gpu_profile());
  start_and_settle();

  const std::string changed = "57cbb79003144159b9a8cf8f7d497767";
  for (const char* setting : {"trust", "pfc", "ecn_np", "ecn_rp", "cnp_dscp", "cnp_priority",
                              "cma_roce_tos", "force_tos"}) {
    EXPECT_EQ(journal_.entries({{"MESSAGE_ID", changed}, {"SETTING", setting}}).size(), 1U)
        << setting;
  }
  EXPECT_EQ(journal_.entries({{"SETTING", "roce_mode"}}).size(), 0U) << "it was right already";

  JournalEntry change = journal_.entries({{"MESSAGE_ID", changed}, {"SETTING", "cnp_dscp"}}).at(0);
  EXPECT_EQ(change["_SYSTEMD_UNIT"], "rdma-qosd.service");
  EXPECT_EQ(change["INTERFACE"], "eth1");
  EXPECT_EQ(change["RDMA_DEVICE"], "mlx5_0");
  EXPECT_EQ(change["QOS_GROUP"], "gpu");
  EXPECT_EQ(change["OLD_VALUE"], "10");
  EXPECT_EQ(change["NEW_VALUE"], "48");
  EXPECT_EQ(change["TRIGGER"], "start");
  EXPECT_TRUE(contains(change["MESSAGE"], "eth1"));
  ASSERT_EQ(change["MESSAGE_ID"].size(), 32U);
  EXPECT_TRUE(
      contains(read_file("/usr/lib/systemd/catalog/rdma-qosd.catalog"), change["MESSAGE_ID"]));
}

template <typename Action>
std::string trigger_of_repair_after(Action action) {
  EXPECT_TRUE(goes_quiet());
  const Journal journal;
  action();
  std::vector<JournalEntry> changes;
  EXPECT_TRUE(eventually([&] {
    changes = journal.entries({{"SETTING", "cnp_dscp"}});
    return !changes.empty();
  }));
  return changes.at(0)["TRIGGER"];
}

TEST_F(Audit, TheTriggerSaysWhy) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  write_profile(gpu_profile());
  unit::start();

  const auto link_event = [&] {
    port.control("set cnp_dscp=10");
    port.control("link_event");
  };
  const auto driver_reload = [&] { port.control("reload lose"); };
  const auto new_profile = [] {
    write_profile(
        "check_interval: 3s\ngroups: {gpu: {nics: eth1, cnp: {dscp: 50}, rdma: {priority: 5}}}");
    must("systemctl reload rdma-qosd");
  };
  const auto silent_loss = [&] { port.control("set cnp_dscp=10"); };
  EXPECT_TRUE(contains(trigger_of_repair_after(link_event), "link"));
  EXPECT_TRUE(contains(trigger_of_repair_after(driver_reload), "added"));
  EXPECT_TRUE(contains(trigger_of_repair_after(new_profile), "reload"));
  EXPECT_TRUE(contains(trigger_of_repair_after(silent_loss), "periodic"));
}

TEST_F(Audit, OutsideSystemdTheDaemonLogsToStandardError) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  write_profile(gpu_profile());
  Process daemon("/usr/sbin/rdma-qosd");
  ASSERT_TRUE(port.reaches(kGpuValues));
  ASSERT_TRUE(goes_quiet());
  daemon.signal(SIGTERM);
  const Outcome outcome = daemon.wait();
  EXPECT_TRUE(exits(outcome, 0));
  EXPECT_TRUE(contains(outcome.err, "cnp_dscp"));
  EXPECT_EQ(outcome.out, "");
}

}  // namespace
}  // namespace lab
