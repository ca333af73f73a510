#include "engine_test.hpp"
#include "rdma_qos/drivers/common/driver.hpp"

namespace rdma_qos {

namespace {

using testing::HasSubstr;

/// A group with every key of the table.
const std::string kEveryKey =
    R"(groups: {all: {nics: eth1, rdma: {priority: 3}, cnp: {priority: 7}, trust: dscp,
  dscp_map: {46: 0}, pfc: [3], ecn: [3], force_tos: true, roce_mode: v1, global_pause: off, dcbx: host,
  cable_length: 30, traffic_classes: [{share: 40}, {priorities: 3, share: 60}, {priorities: 7, strict: on}],
  buffers: [{size: 128K}, {priorities: 3, size: 256K}], pfc_storm_timeout: 200ms, mtu: 9000, source_routing: true,
  vlan_priority: true,  dcqcn: {mlx5: {rp_ai_rate: 9}, bnxt: {cc_mode: 1}, irdma: {roce_dctcp_enable: 1}}}})";

using Settings = EngineTest;

SettingSet settings_of(const std::vector<Row>& rows) {
  const std::vector<Setting> settings = transformed(rows, &Row::setting);
  SettingSet distinct(settings.begin(), settings.end());
  EXPECT_EQ(distinct.size(), rows.size());
  return distinct;
}

TEST_F(Settings, EachGivesOneRowOnEveryDriver) {
  FakePort& port = kernel_.plug("eth1");
  for (const Driver& driver : all_drivers()) {
    port.function.driver = driver.kernel_names.empty() ? "acme" : driver.kernel_names.front();
    SettingSet expected =
        settings_in({Scope::kPort, Scope::kCongestionControl, Scope::kRdmaDevice});
    if (driver.dcqcn.key.empty()) {
      expected.erase(Setting::kDcqcn);
    }
    EXPECT_EQ(settings_of(pass(kEveryKey, {}).nics.at(0).settings.rows), expected)
        << port.function.driver << ": is each key in kEveryKey?";
  }
}

TEST_F(Settings, WhatADriverPassesOverIsUnsupportedAndHarmsTheVerdict) {
  const Member member{.desired = desired_of(loaded(kEveryKey).groups.at(0))};
  const Plan plan = PlanBuilder(member, {}).take();
  EXPECT_EQ(plan.rows.size(), member.desired.values.size());
  for (const Row& row : plan.rows) {
    EXPECT_EQ(row.status(), Status::kUnsupported) << name_of(row.setting);
    EXPECT_TRUE(row.counts) << name_of(row.setting);
    EXPECT_THAT(row.condition.remedy, HasSubstr("optional"));
  }
}

TEST_F(Settings, AVfAnswersOnlyForItsRdmaDevice) {
  kernel_.plug("vf0", "mlx5_core", &kernel_.plug("eth1"));
  EXPECT_EQ(settings_of(pass(kEveryKey, {}).nics.at(1).settings.rows),
            settings_in({Scope::kRdmaDevice}));
}

TEST_F(Settings, RestoreUndoesThemAllOnAPortItsVfAndTheHost) {
  FakePort& port = kernel_.plug("eth1");
  const FakePort& vf = kernel_.plug("vf0", "mlx5_core", &port);
  port.pause = {true, false};
  port.dcb.dcbx = DcbxMode{};
  kernel_.files[vf.cm_file("default_roce_tos")] = "106";
  const auto all_values = [&] {
    std::string text = kernel_.files["/proc/sys/net/ipv4/tcp_ecn"];
    for (const NicReport& nic : pass("", {.depth = Depth::kEveryParameter}).nics) {
      for (const auto& [setting, value] : nic.settings.unmanaged) {
        text += fmt::format("\n{} {}={}", nic.name, name_of(setting), to_string(value));
      }
    }
    return text;
  };
  const std::string before = all_values();
  ASSERT_THAT(before, HasSubstr("vf0 cma_roce_tos=106"));

  ASSERT_EQ(verdict_of(pass("tcp_ecn: true\n" + kEveryKey, {.write = true})), Verdict::kInSync);
  ASSERT_EQ(verdict_of(pass(profile_with(), {.write = true})), Verdict::kInSync);
  ASSERT_NE(all_values(), before);
  EXPECT_EQ(verdict_of(pass("", {.write = true, .restore = true})), Verdict::kInSync);
  EXPECT_EQ(all_values(), before);
  EXPECT_THAT(pass("", {.restore = true}).nics, testing::IsEmpty());
}

}  // namespace

}  // namespace rdma_qos
