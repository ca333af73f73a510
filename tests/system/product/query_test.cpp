// --query reads the hardware now, and never writes.
#include <algorithm>

#include "support/example_host.hpp"

namespace lab {
namespace {

using Query = LabTest;

size_t columns(const std::string& line) {
  const auto starts_a_character = [](char byte) { return (byte & 0xc0) != 0x80; };
  return static_cast<size_t>(std::count_if(line.begin(), line.end(), starts_a_character));
}

void expect_to_fit(const std::string& text) {
  for (const std::string& line : split(text, '\n')) {
    EXPECT_LE(columns(line), 100U) << line;
  }
}

std::string row_of(const std::string& nic, const std::string& text) {
  for (const std::string& line : split(text, '\n')) {
    if (line.find(nic) != std::string::npos) {
      return line;
    }
  }
  return "";
}

TEST_F(Query, TheTableShowsDriftAndThenOk) {
  const ExampleHost host;
  write_profile(kExampleProfile);

  const Outcome before = qosd("--query");
  EXPECT_TRUE(exits(before, 1));
  EXPECT_TRUE(contains(row_of("eth1", before.out), "drift"));
  expect_to_fit(before.out);
  EXPECT_EQ(total_writes(), 0);
  EXPECT_EQ(list_directory(kRdmaCm), std::vector<std::string>{});

  start_and_settle();
  const Outcome after = qosd("--query");
  EXPECT_TRUE(exits(after, 0));
  EXPECT_TRUE(contains(row_of("eth1", after.out), "gpu"));
  EXPECT_TRUE(contains(row_of("eth1", after.out), "ok"));
  EXPECT_TRUE(contains(row_of("eno2", after.out), "storage"));
  EXPECT_TRUE(contains(row_of("eth9", after.out), "unmanaged"));
  expect_to_fit(after.out);
}

TEST_F(Query, JsonHasDesiredBesideActual) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  plug_wrong_port("eth9", "mlx5_1");
  write_profile(gpu_profile());
  ASSERT_TRUE(exits(qosd("--once"), 0));
  port.control("set pfc=0x81");

  const Outcome query = qosd("--query --json");
  EXPECT_TRUE(exits(query, 1));
  const Report report(query.out);
  EXPECT_EQ(report.top("schema"), "1");
  EXPECT_EQ(report.top("in_sync"), "false");
  EXPECT_EQ(report.top("changed"), "false");
  EXPECT_EQ(report.nic("eth1", "group"), "gpu");
  EXPECT_EQ(report.nic("eth1", "status"), "drift");
  EXPECT_EQ(report.nic("eth1", "driver"), "mlx5_core");
  EXPECT_EQ(report.nic("eth1", "pci"), port.address());
  EXPECT_EQ(report.nic("eth1", "rdma_device"), "mlx5_0");
  EXPECT_EQ(report.nic("eth9", "status"), "unmanaged");
  EXPECT_EQ(report.setting("eth1", "pfc", "target"), "eth1");
  EXPECT_EQ(report.setting("eth1", "pfc", "desired"), "[5]");
  EXPECT_EQ(report.setting("eth1", "pfc", "actual"), "[0,7]");
  EXPECT_EQ(report.setting("eth1", "pfc", "status"), "drift");
  EXPECT_NE(report.setting("eth1", "pfc", "reason"), "(absent)");
  EXPECT_EQ(report.setting("eth1", "cma_roce_tos", "actual"), "160");
  EXPECT_EQ(report.setting("eth1", "cma_roce_tos", "status"), "ok");
  EXPECT_EQ(report.setting("eth1", "trust", "source"), has_fwctl() ? "firmware" : "driver");
}

TEST_F(Query, NamingANicShowsItInFullAndNoOther) {
  plug_wrong_port("eth1", "mlx5_0");
  plug_wrong_port("eth9", "mlx5_1");
  write_profile(gpu_profile());
  ASSERT_TRUE(exits(qosd("--once"), 0));

  const Outcome query = qosd("--query eth1");
  EXPECT_TRUE(exits(query, 0));
  for (const char* part : {"trust", "buffer", "160", "DSCP 40", "48"}) {
    EXPECT_TRUE(contains(query.out, part));
  }
  EXPECT_FALSE(contains(query.out, "eth9"));
}

TEST_F(Query, AnAbsentNicIsMissing) {
  write_profile(gpu_profile());
  const Outcome query = qosd("--query --json");
  EXPECT_TRUE(exits(query, 1));
  EXPECT_EQ(Report(query.out).nic("eth1", "status"), "missing");
}

TEST_F(Query, WithoutRootItShowsWhatItCan) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  write_profile(gpu_profile());
  start_and_settle();

  const Outcome query = qosd("--query --json", {.as_nobody = true});
  EXPECT_TRUE(exits(query, 2));
  EXPECT_EQ(Report(query.out).setting("eth1", "pfc", "status"), "ok");
  EXPECT_EQ(Report(query.out).setting("eth1", "cma_roce_tos", "status"), "unreadable");

  port.control("set pfc=0");
  EXPECT_TRUE(exits(qosd("--query", {.as_nobody = true}), 1));
}

TEST_F(Query, AFirmwareErrorIsUnreadableAndNotDrift) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  write_profile(gpu_profile());
  ASSERT_TRUE(exits(qosd("--once"), 0));
  port.control("refuse_reads register=CONG_STATUS");

  const Outcome query = qosd("--query --json");
  EXPECT_TRUE(exits(query, 2));
  EXPECT_EQ(Report(query.out).setting("eth1", "ecn_np", "status"), "unreadable");
}

TEST_F(Query, ColourIsForTerminalsOnly) {
  plug_wrong_port("eth1", "mlx5_0");
  write_profile(gpu_profile());
  const std::string escape = "\x1b[";
  EXPECT_TRUE(contains(qosd("--query", {.on_terminal = true}).out, escape));
  EXPECT_FALSE(contains(qosd("--query").out, escape));
  EXPECT_FALSE(
      contains(qosd("--query", {.on_terminal = true, .environment = {"NO_COLOR=1"}}).out, escape));
}

}  // namespace
}  // namespace lab
