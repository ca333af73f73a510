#include <filesystem>
#include <fstream>

#include <gtest/gtest.h>

#include "rdma_qos/base/files.hpp"
#include "rdma_qos/model/json.hpp"
#include "rdma_qos/reconcile/history.hpp"
#include "reconcile/restoration.hpp"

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
  const StateDirectory store(directory_);
  ASSERT_EQ(store.ids_with_originals(), std::vector<std::string>{"0000:3b:00.0"});
  const Originals originals = *store.load_originals("0000:3b:00.0");
  std::string text;
  for (const Setting setting :
       settings_in({Scope::kPort, Scope::kCongestionControl, Scope::kRdmaDevice})) {
    if (const Value value = original_value(originals, setting); is_known(value)) {
      text.append(name_of(setting)).append("=").append(to_string(value)).append("\n");
    }
  }
  EXPECT_EQ(
      text,
      "trust=pcp\npfc=3\nglobal_pause=rx\npfc_storm_timeout=8000ms\ntraffic_classes=TC0 [0-7] "
      "vendor max off\n"
      "ecn_np=off for 5\ndcqcn=rp_ai_rate=5\ncma_roce_tos=106\nroce_mode=v2\nforce_tos=off\n");
  EXPECT_EQ(desired_from(originals).knob(link_knob(7, "mtu")), 1400U);
}

TEST_F(StoredState, TheFirstValueOfEachPartStays) {
  const auto add = [&](PrioritySwitches switches) {
    Originals found;
    add_original(found, Setting::kEcnRp, switches);
    StateDirectory(directory_).add_originals("port", found);
  };
  add({.off = {Priority(5)}});
  add({.on = {Priority(5), Priority(6)}});
  EXPECT_EQ(to_string(original_value(*StateDirectory(directory_).load_originals("port"),
                                     Setting::kEcnRp)),
            "on for 6, off for 5");
}

/// Each file that a release wrote in the lab, by its ending.
std::vector<std::string> released_files(bool originals) {
  std::vector<std::string> paths;
  for (const auto& file :
       std::filesystem::recursive_directory_iterator(SOURCE_DIR "/tests/release")) {
    if (file.path().parent_path().filename() == "run" &&
        file.path().string().ends_with(".original.json") == originals) {
      paths.push_back(file.path());
    }
  }
  EXPECT_GE(paths.size(), 7U);
  return paths;
}

TEST(ReleasedState, OpensWhole) {
  for (const std::string& path : released_files(false)) {
    const std::string text = value_or_throw(read_file(path));
    const Json again = Json::parse(serialize(value_or_throw(parse_history(text))));
    const Json fields = Json::parse(text).flatten();
    for (const auto& field : fields.items()) {
      // A field that is zero, false or empty may be left out.
      Json zero = field.value();
      zero.clear();
      EXPECT_EQ(again.value(Json::json_pointer(field.key()), zero), field.value())
          << path << field.key();
    }
  }
}

TEST(ReleasedState, EveryOriginalNumberIsAValueOrAKnob) {
  for (const std::filesystem::path path : released_files(true)) {
    const Originals saved =
        value_or_throw(StateDirectory(path.parent_path()).load_originals(path.stem().stem()));
    ASSERT_FALSE(saved.empty()) << path;
    Originals again;
    for (const SettingInfo& info : setting_table()) {
      add_original(again, info.id, original_value(saved, info.id));
    }
    const Desired desired = desired_from(saved);
    for (const auto& [name, number] : saved) {
      const bool is_knob =
          !contains(setting_table(), name.substr(0, name.find('.')), &SettingInfo::name);
      EXPECT_EQ(is_knob ? desired.knob(name) : again.at(name), number) << path << name;
    }
  }
}

TEST_F(StoredState, MemoryOfFormat1) {
  const History memory =
      parse_history(
          R"({"version":1,"link_index":4,"rdma_generation":2,"doubt":"rewrite","configured":true,"repairs":3,)"
          R"("settings":{"pfc":{"desired":"5","was_right":true,"strikes":1,"refusals":2,"last_write_ns":9,)"
          R"("last_write_may_interrupt":true,"failure":"no"}},"last_values":{"pfc":"none"},"unapplied":["dcqcn"]})")
          .value_or(History{});
  const History expected{
      .link_index = 4,
      .rdma_generation = 2,
      .app_table = AppTableState::kNeedsRewrite,
      .configured = true,
      .repairs = 3,
      .settings = {{{Setting::kPfc},
                    {"5", true, 1, 2, Time(std::chrono::nanoseconds(9)), true, "no"}}},
      .last_values = {{Setting::kPfc, "none"}},
      .unapplied = {Setting::kDcqcn}};
  EXPECT_TRUE(memory == expected);
  EXPECT_TRUE(value_or_throw(parse_history(serialize(memory))) == expected);
}

}  // namespace

}  // namespace rdma_qos
