#include <fstream>
#include <sstream>

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "profile/keys.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/profile/print.hpp"

namespace rdma_qos {
namespace {

std::string compact_json(const std::string& text, const std::string& file = "f") {
  return join(split(json_text(profile_as_json(parse_profile(text, file, dcqcn_tables()))), " \n"),
              "");
}

TEST(PrintYaml, ShowsDefaultsAsComments) {
  const LoadedProfile loaded = parse_profile(
      "{mode: observe, groups: {gpu: {nics: eth*, rdma: {dscp: AF31}}}}", "f", dcqcn_tables());
  EXPECT_EQ(profile_as_yaml(loaded.profile.value_or(Profile{})), R"(# version: 1
mode: observe
# check_interval: 10s
# tcp_ecn: false
# metrics_file: none
groups:
  gpu:
    nics: ["eth*"]
    # exclude: []
    # expect_nics: at least one
    # optional: []
    # disruptive_changes: when_idle
    rdma: {dscp: 26}  # priority 3, DSCP 26, ToS 104 with any ECN bits
    # cnp: priority 6, DSCP 48
    # trust: dscp
    # dscp_map: {26: 3, 48: 6}
    # pfc: [3]
    # force_tos: true
    # roce_mode: v2
    # global_pause: off
    # dcbx: keep
    # cable_length: keep
    # traffic_classes: as the driver needs
    # buffers: keep
    # dcqcn: keep
    # pfc_storm_timeout: keep
    # mtu: keep
    # source_routing: false
    # vlan_priority: false
    # ecn: on for 3, the others untouched
    # vfs: inherit
    # health: {ignore: [], max_loss: 1e-05, max_paused: 3, speed: the fastest port's}
)");
}

TEST(PrintJson, GivesEffectiveValues) {
  EXPECT_EQ(
      compact_json("groups: {g: {nics: all, rdma: {tos: 106}, cnp: keep, pfc: off}}"),
      R"({"schema":1,"valid":true,"diagnostics":[],"drop_ins":[],)"
      R"("profile":{"version":1,"mode":"enforce",)"
      R"("check_interval":"10s","tcp_ecn":false,"metrics_file":"none","groups":{"g":{"nics":["all"],"exclude":[],)"
      R"("expect_nics":"atleastone","optional":[],"disruptive_changes":"when_idle",)"
      R"("rdma":{"priority":3,"dscp":26,"tos":106,"tos_exact":true},)"
      R"("cnp":"keep","trust":"dscp","dscp_map":{"26":3},"pfc":[],)"
      R"("force_tos":true,"roce_mode":"v2","global_pause":"keep",)"
      R"("dcbx":"keep","cable_length":"keep",)"
      R"("traffic_classes":"asthedriverneeds","buffers":"keep","dcqcn":"keep",)"
      R"("pfc_storm_timeout":"keep","mtu":"keep","source_routing":false,"vlan_priority":false,)"
      R"("ecn":{"on":[3],"off":[]},"vfs":"inherit",)"
      R"("health":{"ignore":[],"max_loss":1e-05,"max_paused":3,"speed":"thefastestport's"}}}}})");
}

TEST(PrintJson, GivesTuningInPlainNumbersWithEveryPriorityPlaced) {
  EXPECT_THAT(
      compact_json(
          "groups: {g: {nics: all, cable_length: 30m, mtu: 9000,"
          " traffic_classes: [{share: 100%}, {priorities: 7, strict: yes, max_rate: 10 Gbps}],"
          " buffers: {size: 256K}, dcqcn: {bnxt_re: {g: 4}}, pfc_storm_timeout: 2s, rdma: "
          "{priority: 5}}}"),
      testing::HasSubstr(
          R"("cable_length":30,"traffic_classes":[{"priorities":[0,1,2,3,4,5,6],)"
          R"("share":100},{"priorities":[7],"strict":true,"max_rate":"10Gbit"}],)"
          R"("buffers":[{"priorities":[0,1,2,3,4,5,6,7],"size":262144}],)"
          R"("dcqcn":{"bnxt":{"run_avg_weight_g":4}},"pfc_storm_timeout":"2000ms","mtu":9000,"source_routing":false,"vlan_priority":false,)"));
  EXPECT_THAT(compact_json("groups: {g: {nics: all, traffic_classes: keep, rdma: {priority: 5}}}"),
              testing::HasSubstr(R"("traffic_classes":"keep")"));
}

TEST(PrintJson, GivesDiagnosticsEvenForAFileNameThatIsNotUtf8) {
  EXPECT_EQ(compact_json("version: 0", "\xff"),
            R"({"schema":1,"valid":false,"diagnostics":[{"severity":"error","file":"\ufffd",)"
            R"("line":1,"column":10,"message":"version:expected1,found\"0\""}],)"
            R"("drop_ins":[],"profile":null})");
}

TEST(Reference, NamesEveryKey) {
  std::vector<std::string> keys = names_of(profile_detail::top_level_keys());
  for (const auto& key : profile_detail::group_keys()) {
    keys.push_back(key.name);
  }
  for (const SettingInfo& info : setting_table()) {
    EXPECT_THAT(keys, testing::Contains(info.key)) << "no profile can set " << info.name;
  }
  std::ostringstream text;
  text << std::ifstream(SOURCE_DIR "/docs/profile.md").rdbuf();
  const std::vector<std::string> words = split(text.str(), " \n`.");
  for (const std::string& key : keys) {
    EXPECT_NE(std::find(words.begin(), words.end(), key), words.end()) << key;
  }
}

unsigned any_below(unsigned count) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0U, count));
}

template <typename Number>
Number any() {
  return Number(any_below(Number::kCount));
}

bool coin() {
  return any_below(2) == 1;
}

template <typename T>
std::optional<T> maybe(T value) {
  return coin() ? std::optional(value) : std::nullopt;
}

template <typename T>
Keepable<T> any_use_of(const T& value) {
  return any_below(4) == 0 ? Keepable<T>{.keep = true} : Keepable<T>{.value = maybe(value)};
}

std::string any_name() {
  static const std::vector<std::string> kPieces{"gpu",
                                                "null",
                                                "<<",
                                                "On",
                                                "1",
                                                " ",
                                                ": ",
                                                " #",
                                                "\"",
                                                "'",
                                                "\\",
                                                "\n",
                                                "\t",
                                                "-",
                                                "*",
                                                "\x1b[m",
                                                "\u0085",
                                                "\u00a0",
                                                "\u00e9",
                                                "\u201c",
                                                "\u202e",
                                                "\ufeff",
                                                "\U0001f680",
                                                std::string(1, '\0'),
                                                std::string(1100, 'n')};
  std::string name;
  for (unsigned count = 1 + any_below(3); count > 0; --count) {
    name += kPieces[any_below(static_cast<unsigned>(kPieces.size()))];
  }
  return name;
}

std::vector<Selector> any_selectors(unsigned least) {
  using Kind = Selector::Kind;
  static const std::vector<Selector> kSelectors{
      {Kind::kName, "Eth1.5"},    {Kind::kName, "null"},
      {Kind::kName, "!a\"\x1b"},  {Kind::kGlob, "*np[01]"},
      {Kind::kGlob, "0000:3b:*"}, {Kind::kPciAddress, "0000:3b:00.1"},
      {Kind::kDriver, "ice"},     {Kind::kAll, ""}};
  std::vector<Selector> selectors(least + any_below(3));
  for (Selector& selector : selectors) {
    selector = kSelectors[any_below(static_cast<unsigned>(kSelectors.size()))];
  }
  return selectors;
}

template <typename Part>
std::vector<Part> any_layout() {
  const unsigned count = 1 + any_below(8);
  std::vector<Part> parts(count);
  for (const Priority priority : Priority::all()) {
    if (coin()) {
      parts[any_below(count)].priorities.insert(priority);
    }
  }
  return parts;
}

TrafficClasses any_classes() {
  TrafficClasses classes = any_layout<TrafficClass>();
  unsigned left = 100;
  for (TrafficClass& traffic_class : classes) {
    traffic_class.share = maybe(any_below(left + 1));
    left -= traffic_class.share.value_or(0);
    const std::uint64_t step = std::array{1U, 1000U, 1'000'000U}.at(any_below(3));
    traffic_class.max_rate = maybe(Rate{step * (coin() ? 0 : any_below(100'000))});
  }
  if (std::any_of(classes.begin(), classes.end(),
                  [](const TrafficClass& one) { return one.share.has_value(); })) {
    classes.back().share = classes.back().share.value_or(0) + left;
  }
  return classes;
}

std::vector<Buffer> any_buffers() {
  std::vector<Buffer> buffers = any_layout<Buffer>();
  for (Buffer& buffer : buffers) {
    const bool unused = buffer.priorities.empty() && &buffer != &buffers.front();
    buffer.bytes = unused ? 0 : 1 + any_below(64U << 20U);
  }
  return buffers;
}

DcqcnByDriver any_dcqcn() {
  DcqcnByDriver drivers;
  for (const DcqcnTable& table : dcqcn_tables()) {
    if (coin()) {
      DcqcnValues& values = drivers[std::string(table.key)];
      for (const DcqcnParameter& parameter : table.parameters) {
        if (coin()) {
          values.emplace(parameter.name, coin() ? parameter.least : parameter.most);
        }
      }
    }
  }
  return drivers;
}

StormTimeout any_storm_timeout() {
  using Kind = StormTimeout::Kind;
  return coin() ? StormTimeout{coin() ? Kind::kOff : Kind::kAuto}
                : StormTimeout{Kind::kAfter, std::chrono::milliseconds(1 + any_below(65'534))};
}

Value any_value(const SettingInfo& info) {
  switch (info.kind) {
    case ValueKind::kNumber:
      return std::uint64_t{info.range.least + any_below(info.range.most - info.range.least + 1)};
    case ValueKind::kSwitch:
    case ValueKind::kForcedTos:
      return coin();
    case ValueKind::kPriority:
      return any<Priority>();
    case ValueKind::kDscp:
      return any<Dscp>();
    case ValueKind::kTos:
      return any<Tos>();
    case ValueKind::kTrust:
      return coin() ? Trust::kDscp : Trust::kPcp;
    case ValueKind::kRoceMode:
      return coin() ? RoceMode::kV1 : RoceMode::kV2;
    case ValueKind::kDcbxMode:
      return DcbxMode{DcbxMode::kHost | DcbxMode::kIeee};
    case ValueKind::kPause:
      return coin() ? GlobalPause{true, true} : GlobalPause{};
    case ValueKind::kStormTimeout:
      return any_storm_timeout();
    case ValueKind::kPriorities:
    case ValueKind::kPrioritySwitches:
      return PrioritySet::from_mask(coin() ? any_below(256) : any_below(2));
    case ValueKind::kDscpMap:
      return DscpRules{{{any<Dscp>(), any<Priority>()}}, maybe(any<Priority>())};
    case ValueKind::kClasses:
      return any_classes();
    case ValueKind::kBuffers:
      return any_buffers();
    case ValueKind::kDcqcn:
      return any_dcqcn();
  }
  return {};
}

Group any_group() {
  Group group{
      .name = any_name(),
      .nics = any_selectors(1),
      .exclude = any_selectors(0),
      .expect_nics = maybe(any_below(20)),
      .optional = coin() ? SettingSet{Setting::kPfc, Setting::kEcnRp} : SettingSet{},
      .disruptive_changes = maybe(coin() ? DisruptiveChanges::kNow : DisruptiveChanges::kWhenDown),
      .vfs_inherit = maybe(coin()),
      .rdma = any_use_of(coin() ? Marking{maybe(any<Priority>()), maybe(any<Dscp>())}
                                : Marking{.tos = any<Tos>()}),
      .cnp = any_use_of(Marking{maybe(any<Priority>()), maybe(any<Dscp>())}),
      .ecn = any_use_of(PrioritySet::from_mask(any_below(256))),
      .health = maybe(HealthLimits{{static_cast<HealthCheck>(any_below(14))},
                                   maybe(any_below(100) / 1e7),
                                   maybe(any_below(101)),
                                   maybe(Rate{any_below(1'000'000)})}),
  };
  for (const SettingInfo& info : setting_table()) {
    if (info.key != info.name || info.scope == Scope::kHost) {
      continue;
    }
    if (const Keepable<Value> use = any_use_of(any_value(info)); use.keep || use.value) {
      group.settings[info.id] = use.value.value_or(kKeep);
    }
  }
  return group;
}

TEST(PrintYaml, LoadsBackEqual) {
  EXPECT_TRUE(rc::check([] {
    const Profile profile{
        .version = maybe(1U),
        .mode = maybe(coin() ? Mode::kEnforce : Mode::kObserve),
        .check_interval = maybe(std::chrono::milliseconds(1000 + 250 * any_below(14'397))),
        .tcp_ecn = maybe(coin()),
        .metrics_file = maybe(std::string("/var/lib/a \"b\": #c.prom")),
        .groups = {any_group()},
    };
    const std::string yaml = profile_as_yaml(profile);
    RC_LOG() << yaml;
    const LoadedProfile loaded = parse_profile(yaml, "f", dcqcn_tables());
    // Random keys may contradict each other. Those errors name the group; no other is excused.
    for (const Diagnostic& diagnostic : loaded.diagnostics) {
      RC_LOG() << to_string(diagnostic);
      RC_ASSERT(diagnostic.severity == Severity::kWarning ||
                diagnostic.message.starts_with("group \""));
    }
    RC_PRE(loaded.profile.has_value());
    const bool equal = loaded.profile == profile;
    RC_ASSERT(equal);
  }));
}

}  // namespace
}  // namespace rdma_qos
