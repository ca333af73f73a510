#include <filesystem>
#include <fstream>

#include <gtest/gtest.h>

#include "rdma_qos/reconcile/originals_store.hpp"
#include "rdma_qos/reconcile/saved_state.hpp"

namespace rdma_qos {

// What a release left in /run has to open in every later one.
namespace {

class StoredState : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(::mkdtemp(directory_.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(directory_); }

  std::string directory_ = testing::TempDir() + "rdma-qos-state.XXXXXX";
};

TEST_F(StoredState, OriginalsOfFormat1) {
  std::ofstream(directory_ + "/0000:3b:00.0.original.json")
      << R"({"values":{"cma_roce_tos":106,"dcqcn.rp_ai_rate":5,"ecn_np.5":0,"force_tos":256,)"
         R"("global_pause":1,"link.7.mtu":1400,"pfc":8,"pfc_storm_timeout":8000,"roce_mode":2,)"
         R"("traffic_classes.0.max_kbps":0,"traffic_classes.0.priorities":255,)"
         R"("traffic_classes.0.share":257,"trust":0},"version":1})";
  const OriginalsStore store(directory_);
  ASSERT_EQ(store.ids(), std::vector<std::string>{"0000:3b:00.0"});
  const Originals originals = *store.load("0000:3b:00.0");
  std::string text;
  for (const Setting setting : all_settings()) {
    if (const Value value = originals.value(setting); is_known(value)) {
      text.append(name_of(setting)).append("=").append(to_string(value)).append("\n");
    }
  }
  EXPECT_EQ(
      text,
      "trust=pcp\npfc=3\nglobal_pause=rx\npfc_storm_timeout=8000ms\ntraffic_classes=TC0 [0-7] "
      "vendor max off\n"
      "ecn_np=off for 5\ndcqcn=rp_ai_rate=5\ncma_roce_tos=106\nroce_mode=v2\nforce_tos=off\n");
  EXPECT_EQ(originals.number(link_knob(7, "mtu")), 1400U);
}

TEST_F(StoredState, TheFirstValueOfEachPartStays) {
  const auto add = [&](PrioritySwitches switches) {
    Originals found;
    found.add(Setting::kEcnRp, switches);
    OriginalsStore(directory_).add("port", found);
  };
  add({.off = {Priority(5)}});
  add({.on = {Priority(5), Priority(6)}});
  EXPECT_EQ(to_string(OriginalsStore(directory_).load("port")->value(Setting::kEcnRp)),
            "on for 6, off for 5");
}

TEST_F(StoredState, MemoryOfFormat1) {
  const SavedState memory =
      parse_saved_state(
          R"({"version":1,"link_index":4,"rdma_generation":2,"doubt":"rewrite","configured":true,"repairs":3,)"
          R"("settings":{"pfc":{"desired":"5","was_right":true,"strikes":1,"refusals":2,"last_write_ns":9,)"
          R"("last_write_may_interrupt":true,"failure":"no"}},"last_values":{"pfc":"none"},"unapplied":["dcqcn"]})")
          .value_or(SavedState{});
  const SavedState expected{
      .link_index = 4,
      .rdma_generation = 2,
      .app_table = AppTableState::kNeedsRewrite,
      .configured = true,
      .repairs = 3,
      .settings = {{Setting::kPfc,
                    {"5", true, 1, 2, Time(std::chrono::nanoseconds(9)), true, "no"}}},
      .last_values = {{Setting::kPfc, "none"}},
      .unapplied = {Setting::kDcqcn}};
  EXPECT_TRUE(memory == expected);
  EXPECT_TRUE(parse_saved_state(serialize(memory)) == expected);
}

}  // namespace

}  // namespace rdma_qos
