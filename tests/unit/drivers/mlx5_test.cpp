#include <gmock/gmock.h>

#include "drivers/common/planners.hpp"
#include "drivers/mlx5/mlx5.hpp"
#include "planning.hpp"

namespace rdma_qos {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::StartsWith;

DcbState with_default_map() {
  DcbState dcb;
  for (const Dscp dscp : Dscp::all()) {
    dcb.apps.push_back(AppEntry::for_dscp(dscp, default_priority(dscp)));
  }
  return dcb;
}

Plan dscp_plan(const std::string& keys, const DcbState& dcb,
               AppTableState app_table = AppTableState::kValid) {
  const Member member = member_with(keys);
  PlanBuilder plan(member, {app_table});
  plan_mlx5_dscp(dcb, plan);
  return plan.take();
}

TEST(Mlx5Dscp, AllEntriesGoInOneStepAndOnlyATrustChangeMayInterrupt) {
  const Plan cold = dscp_plan("", {});
  ASSERT_EQ(cold.steps.size(), 1U);
  EXPECT_EQ(std::get<AddApps>(cold.steps[0].action).entries, with_default_map().apps);
  EXPECT_TRUE(cold.steps[0].may_interrupt);
  EXPECT_THAT(dscp_plan("", with_default_map()).steps, IsEmpty());
  EXPECT_FALSE(dscp_plan("dscp_map: {46: 6}", with_default_map()).steps.at(0).may_interrupt);
}

TEST(Mlx5Dscp, ADoubtedTableIsWrittenFromScratchOnceTheFirmwareTakesWrites) {
  EXPECT_THAT(descriptions_of(dscp_plan("", with_default_map(), AppTableState::kNeedsRewrite)),
              ElementsAre("move DSCP 1 for a moment, to see that the firmware takes writes",
                          "empty dscp_map for a moment, since only refilling it restores trust",
                          "set trust to dscp, and dscp_map to the standard map"));
  const Plan plan =
      dscp_plan("dscp_map: {46: 6}", with_default_map(), AppTableState::kNeedsRewrite);
  EXPECT_THAT(descriptions_of(plan),
              ElementsAre("set dscp_map to the standard map with DSCP 46 on priority 6",
                          StartsWith("empty"), StartsWith("set trust")));
  EXPECT_THAT(plan.steps.at(1).needs, ElementsAre(0));
  EXPECT_FALSE(plan.steps.at(0).makes_table_valid);
}

TEST(Mlx5Dscp, AfterARefusedDeleteTrustIsNeverCalledOk) {
  const Plan plan = dscp_plan("", with_default_map(), AppTableState::kNeedsReload);
  EXPECT_EQ(plan.rows.at(0).status(), Status::kFailed);
  EXPECT_THAT(plan.steps, IsEmpty());
}

TEST(Mlx5Dscp, WithTheMapKeptTrustTakesOneEntry) {
  EXPECT_THAT(std::get<AddApps>(dscp_plan("dscp_map: keep", {}).steps.at(0).action).entries,
              ElementsAre(AppEntry::for_dscp(Dscp(40), Priority(5))));
  EXPECT_THAT(dscp_plan("trust: keep", {}).steps, IsEmpty());
}

TEST(Mlx5, TrafficClassIsUnsetWhenEmptyOrOnlyRules) {
  EXPECT_EQ(parse_mlx5_traffic_class(""), Value(false));
  EXPECT_EQ(parse_mlx5_traffic_class("src_ip=10.0.0.1,tclass=96\n"), Value(false));
  EXPECT_EQ(parse_mlx5_traffic_class("Global tclass=0\nsrc_ip=10.0.0.1,tclass=96\n"),
            Value(Tos(0)));
  EXPECT_EQ(parse_mlx5_traffic_class("106\n"), Value(Tos(106)));
}

constexpr Mlx5Link kLink{Rate{400'000'000}, 9000, 9978};

Plan flow_control_plan(const std::string& keys, const PortSnapshot& port) {
  const Member member = member_with(keys);
  PlanBuilder plan(member, {});
  plan_mlx5_lossless(port, kLink, plan);
  return plan.take();
}

TEST(Mlx5Buffers, ALosslessBufferHoldsTheHeadroomAFrameAndACell) {
  EXPECT_EQ(mlx5_lossless_bytes(kLink, 7), 161024U) << "150,880 + 9,978 + 128, in whole cells";
  EXPECT_EQ(mlx5_lossless_bytes({Rate{}, 1500}, 7),
            mlx5_lossless_bytes({Rate{40'000'000}, 1500, 9216}, 7));
}

TEST(Mlx5Buffers, WithoutRoomForBothAnOldBufferGivesWayEarly) {
  const DcbState dcb{.pfc = Pfc{.delay = 7}, .buffers = BufferLayout{{}, {400'000}, 400'000}};
  const Plan plan = flow_control_plan("buffers: [{size: 100000}, {priorities: 5, size: 200000}]",
                                      {dcb, GlobalPause{}});
  ASSERT_THAT(descriptions_of(plan), ElementsAre(StartsWith("make room"), StartsWith("move"),
                                                 StartsWith("set pfc"), StartsWith("give")));
  EXPECT_EQ(std::get<SetBuffers>(plan.steps[0].action).value.bytes,
            (std::array<std::uint32_t, 8>{200'000, 200'000}));
}

TEST(FlowControl, WhatIsOnItsWayOutGoesFirst) {
  EXPECT_THAT(
      descriptions_of(flow_control_plan("", {DcbState{.pfc = Pfc{}}, GlobalPause{true, false}})),
      ElementsAre("turn global pause off", "set pfc to 5"));
  EXPECT_THAT(
      descriptions_of(flow_control_plan("pfc: off, global_pause: on",
                                        {DcbState{.pfc = Pfc{{Priority(1)}}}, GlobalPause{}})),
      ElementsAre("set pfc to none", "turn global pause on"));
}

TEST(FlowControl, APartThatTheKernelLeftOutIsUnreadableAndNotZero) {
  const Plan plan = flow_control_plan("pfc: off", {DcbState{}, GlobalPause{}});
  EXPECT_EQ(find_row(plan.rows, Setting::kPfc)->status(), Status::kUnreadable);
  EXPECT_TRUE(plan.worth_rereading);
}

TEST(RdmaCm, EcnBitsMatterOnlyIfTheProfileGivesATos) {
  for (const auto& [keys, steps] :
       {std::pair{"rdma: {dscp: 26}", 0U}, std::pair{"rdma: {tos: 104}", 1U}}) {
    const Member member = member_with(keys);
    PlanBuilder plan(member, {});
    plan_rdma_cm({Tos(106), RoceMode::kV2}, plan);
    EXPECT_EQ(plan.take().steps.size(), steps) << keys;
  }
}

}  // namespace
}  // namespace rdma_qos
