#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include <gmock/gmock.h>

#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/profile/load.hpp"

namespace rdma_qos {
namespace {

using testing::HasSubstr;
using namespace std::string_literals;

/// Each row is a profile, and what is expected of it.
using Table = std::vector<std::pair<std::string, std::string>>;

std::string messages(const LoadedProfile& loaded) {
  std::string lines;
  for (const Diagnostic& diagnostic : loaded.diagnostics) {
    lines += to_string(diagnostic) + "\n";
  }
  return lines;
}

Profile valid(const std::string& text) {
  const LoadedProfile loaded = parse_profile(text, "f", dcqcn_tables());
  EXPECT_TRUE(loaded.profile) << text << "\n" << messages(loaded);
  return loaded.profile.value_or(Profile{});
}

std::string as_is(const std::string& text) {
  return text;
}
std::string with_nics(const std::string& nics) {
  return "groups:\n  g:\n    nics: " + nics + "\n    rdma: {priority: 5}\n";
}
std::string with_keys(const std::string& keys) {
  return "groups: {g: {<<: {rdma: {priority: 5}}, nics: eth1,\n" + keys + "}}\n";
}
std::string with_rate(const std::string& rate) {
  return with_keys("traffic_classes: {strict: true, max_rate: " + rate + "}");
}
std::string with_size(const std::string& size) {
  return with_keys("buffers: {size: " + size + "}");
}
std::string with_classes(const std::string& classes) {
  return with_keys("traffic_classes: " + classes);
}
std::string with_dcqcn(const std::string& drivers) {
  return with_keys("dcqcn: {" + drivers + "}");
}
using Frame = std::string (*)(const std::string&);

void expect_same(Frame frame, const Table& table) {
  for (const auto& [text, plain] : table) {
    EXPECT_TRUE(valid(frame(text)) == valid(frame(plain))) << text;
  }
}

void expect_one(Severity severity, Frame frame, const Table& table) {
  for (const auto& [text, message] : table) {
    SCOPED_TRACE(text.substr(0, 200));
    const LoadedProfile loaded = parse_profile(frame(text), "f", dcqcn_tables());
    EXPECT_EQ(loaded.profile.has_value(), severity == Severity::kWarning);
    EXPECT_EQ(loaded.diagnostics.size(), 1U) << messages(loaded);
    EXPECT_THAT(messages(loaded), HasSubstr(message));
  }
}

void expect_errors(Frame frame, const Table& table) {
  expect_one(Severity::kError, frame, table);
}

std::string repeat(const std::string& text, int count) {
  std::string repeated;
  for (int i = 0; i < count; ++i) {
    repeated += text;
  }
  return repeated;
}

/// `before` and `after` go around each byte.
std::string widen(const std::string& text, const std::string& before, const std::string& after) {
  std::string wide;
  for (const char character : text) {
    wide.append(before).append(1, character).append(after);
  }
  return wide;
}

Desired wanted(const std::string& keys) {
  return desired_of(valid(with_keys(keys)).groups.at(0));
}

TrafficMarking marking(unsigned priority, unsigned dscp) {
  return {Priority(priority), Dscp(dscp)};
}

PrioritySet mask(unsigned bits) {
  return PrioritySet::from_mask(bits);
}

TEST(Load, EmptyProfilesAreValid) {
  for (const char* text : {"", "# comment", "---\n", "{}", "groups:", "groups: {}", "x-a: 1"}) {
    EXPECT_TRUE(valid(text) == Profile{}) << text;
  }
}

TEST(Load, ReadsTopLevelKeys) {
  const Profile expected{1, Mode::kObserve, std::chrono::seconds(90), true};
  EXPECT_TRUE(valid("{version: 1, mode: observe, check_interval: 90s, tcp_ecn: true}") == expected);
}

TEST(Load, ReadsWhatEditorsSave) {
  const std::string plain = "mode: observe\ntcp_ecn: true\n";
  for (const std::string& text : {
           "\xef\xbb\xbf" + plain,
           "\xff\xfe" + widen(plain, "", "\0"s),
           "\xfe\xff" + widen(plain, "\0"s, ""),
           widen(plain, "", "\0"s),
           widen(plain, "\0"s, ""),
           widen(plain, "", "\0\0\0"s),
           "# caf\xe9\n" + plain,
           "---\n---\n" + plain + "---\n# end\n",
           plain + "...",
           plain + "\t\n\t# comment\n",
           "mode: observe\r\ntcp_ecn: true\r\n"s,
           "mode: observe\rtcp_ecn: true\r"s,
           "mode:\u00a0observe\u200b\ntcp_ecn:\xa0true"s,
           "  mode: observe\n  tcp_ecn: true"s,
           "MODE: 'Observe'\nTcp-Ecn:\tYES"s,
       }) {
    EXPECT_TRUE(valid(text) == valid(plain)) << text;
  }
  const std::string surrogate_pair = widen("groups: {", "", "\0"s) + "\x3d\xd8\x80\xde";
  EXPECT_EQ(valid(surrogate_pair + widen(": {nics: a, rdma: {priority: 5}}}", "", "\0"s))
                .groups.at(0)
                .name,
            "\U0001f680");
}

TEST(Load, NamesTheLineOfTextThatNeedsConverting) {
  for (const auto& [text, hint] : std::vector<std::pair<std::string, std::string>>{
           {"groups:\n  caf\xe9: {nics: a, rdma: keep}\n", "iconv"},
           {widen("mode: observe\ntcp_ecn:\xa0true\n", "", "\0"s), "iconv"},
           {widen("mode: observe\nmetrics_file: \"/a.prom\n", "\0"s, ""), "quote is not closed"},
           {widen("# caf\xe9\ngroups: {g: {nics: ! a, rdma: keep}}\n", "", "\0"s), "YAML tag"}}) {
    const LoadedProfile loaded = parse_profile(text, "f", {});
    ASSERT_EQ(loaded.diagnostics.size(), 1U) << text;
    EXPECT_EQ(loaded.diagnostics[0].line, 2) << text;
    EXPECT_THAT(loaded.diagnostics[0].message, testing::HasSubstr(hint));
  }
}

TEST(Load, ReadsDurations) {
  const std::vector<std::pair<std::string, int>> table{
      {"30", 30'000},    {"10 s", 10'000}, {"1m30s", 90'000}, {"1.5 Min", 90'000},
      {"1h", 3'600'000}, {"1s", 1000},     {"1500ms", 1500},  {"2 minutes 1 second", 121'000}};
  for (const auto& [text, milliseconds] : table) {
    EXPECT_EQ(valid("check_interval: " + text).check_interval,
              std::chrono::milliseconds(milliseconds))
        << text;
  }
}

TEST(Load, ReadsOtherSpellingsOfValues) {
  expect_same(with_keys,
              {
                  {"rdma: {priority: '05', dscp: 010}", "rdma: {priority: 5, dscp: 10}"},
                  {"rdma: {dscp: 08}", "rdma: {dscp: 8}"},
                  {"rdma: {dscp: 0x1a}", "rdma: {dscp: 26}"},
                  {"RDMA: {DSCP: af31}, cnp: {dscp: CS7}", "rdma: {dscp: 26}, cnp: {dscp: 56}"},
                  {"dscp-map: {EF: 6, Default: 0}", "dscp_map: {46: 6, default: 0}"},
                  {"pfc: 5", "pfc: [5]"},
                  {"pfc: '3,5', ecn: [3 5]", "pfc: [5, 3], ecn: [3, 5]"},
                  {"pfc: [], ecn: false", "pfc: off, ecn: off"},
                  {"ecn: ALL", "ecn: [0, 1, 2, 3, 4, 5, 6, 7]"},
                  {"roce_mode: RoCE v2", "roce_mode: v2"},
                  {"roce_mode: IB/RoCE v1", "roce_mode: v1"},
                  {"pfc: Keep, global_pause: true", "pfc: keep, global_pause: on"},
                  {"optional: 'ECN, cnp'", "optional: [ecn_np, ecn_rp, cnp_dscp, cnp_priority]"},
              });
}

TEST(Load, ClassifiesSelectors) {
  using Kind = Selector::Kind;
  const std::vector<Selector> expected{{Kind::kName, "Eth1"},
                                       {Kind::kPciAddress, "0000:3b:00.1"},
                                       {Kind::kGlob, "ens*"},
                                       {Kind::kDriver, "mlx5_core"},
                                       {Kind::kAll, ""}};
  EXPECT_TRUE(valid(with_nics("Eth1, 3B:00.1 ens* Driver:mlx5_core,ALL")).groups.at(0).nics ==
              expected);
  expect_same(with_nics, {
                             {"[eth1 eth2]", "[eth1, eth2]"},
                             {"[eth1, driver: ice]", "[eth1, driver:ice]"},
                             {"'driver: ice, eth1'", "[driver:ice, eth1]"},
                             {"00000000:3B:00.0", "0000:3b:00.0"},
                         });
  for (const auto& [glob, normal] : Table{{"3B:00.*", "0000:3b:00.*"},
                                          {"3[AB]:*", "0000:3[ab]:*"},
                                          {"0000:3B*", "0000:3b*"},
                                          {"'*:00.0'", "*:00.0"},
                                          {repeat("n", 127), repeat("n", 127)}}) {
    EXPECT_EQ(valid(with_nics(glob)).groups.at(0).nics.at(0).text, normal);
  }
}

TEST(Load, WrittenKeysBeatMergedOnesAndEarlierMergesBeatLater) {
  expect_same(as_is, {{"x-a: &a {PFC: [5], ecn: all}\n"
                       "X-b: &b {<<: *a, ecn: off, trust: keep}\n"
                       "groups: {g: {pfc: off, <<: [*a, *b], nics: eth1, rdma: {priority: 5}}}",
                       with_keys("pfc: off, ecn: all, trust: keep")}});
}

TEST(Load, ExplainsBrokenYaml) {
  expect_errors(as_is,
                {
                    {",", "f:1:1: error: stray comma"},
                    {"{mode: observe},", "f:1:16: error: stray comma"},
                    {"mode: observe\n---\nversion: 1", "f:3:1: error: a second document"},
                    {"  mode: observe\nversion: 1", "f:2:1: error: this is outside the document"},
                    {"groups:\n\tg: {}", "f:2:1: error: this line is indented with a tab"},
                    {"x-a: \"text\nmode: observe\n", "f:1:6: error: this quote is not closed"},
                    {"x-a: [1\nmode: observe\n", "f:1:6: error: not valid YAML: this list lacks"},
                    {"x-a: {b: 1\n", "f:1:6: error: not valid YAML: this map lacks"},
                    {"mode:observe\nversion: 1", "put a space after the colon"},
                    {"```yaml\nmode: observe\n```", "Markdown"},
                    {"version: 1\n\x04mode: observe", "f:2:1: error: control character 0x04"},
                    {"mode: observe\n  version: 1", "check the indentation"},
                    {"x-a: &a [*a]", "alias is inside"},
                    {"<<: 1", "expected an alias of a map"},
                    {"{<<: {}, <<: {}}", "repeated key \"<<\""},
                    {"[1]", "expected a map"},
                });
}

TEST(Load, RefusesBadTopLevelKeys) {
  expect_errors(
      as_is,
      {
          {"version: 2", "needs a newer rdma-qosd"},
          {"mode: enforc",
           "f:1:7: error: mode: expected enforce or observe, found \"enforc\"; did you mean "
           "enforce?"},
          {"mode:\n\nversion: 1",
           "f:1:1: error: mode: expected enforce or observe, found no value"},
          {"mode: \u201cobserve\u201d", "curly quotes"},
          {"mode: \uff4fbserve", "not ASCII"},
          {"mode: observe#comment", "a comment needs a space"},
          {"mode: observe\nMode: observe", "f:2:1: error: repeated key \"Mode\", first on line 1"},
          {"check_interval: 999ms", "from 1s to 1h"},
          {"check_interval: 1h1s", "from 1s to 1h"},
          {"check_interval: 1m30", "write it like"},
          {"check_interval: -5s", "write it like"},
          {"tcp_ecn: 0", "true or false"},
          {"nics: eth1", "under a group's name"},
          {"gpu: {nics: eth1}", "a group belongs directly under groups"},
          {"groups: [gpu]", "a map of named groups"},
          {"groups: {gpu: }", "indented under its name"},
          {"groups: {gpu: {rdma: {priority: 5}}}", "nics is missing"},
          {"groups: {'': {nics: a, rdma: {priority: 5}}}", "a name for the group"},
          {"groups: {null: {nics: a, rdma: {priority: 5}}}", "null needs quotes"},
          {"groups: {\u201cg\u201d: {nics: a, rdma: {priority: 5}}}", "curly quotes"},
          {"groups: {a: {nics: 3b:00.0, rdma: {priority: 5}}, b: {nics: 0000:3B:00.0, rdma: "
           "{priority: 5}}}",
           "is also in group \"a\""},
          {"x-a: &a {pfc: 9, rdma: {priority: 5}}\ngroups: {a: {<<: *a, nics: a}, b: {<<: *a, "
           "nics: b}}",
           "f:1:15: "},
      });
}

TEST(Load, AsksForTheClassOfEachGroup) {
  const std::string advice =
      "; give the class that the switches keep lossless, such as \"rdma: {priority: 3, dscp: "
      "26}\". "
      "On a host that is tuned already, rdma-qosd --capture prints its class";
  const std::string group = "groups:\n  g:\n    nics: all\n";
  expect_errors(as_is,
                {{group, "f:2:3: error: group \"g\": rdma is missing" + advice},
                 {group + "    rdma: {}", "f:4:5: error: group \"g\": rdma is empty" + advice},
                 {group + "    rdma:", "f:4:5: error: group \"g\": rdma is empty" + advice},
                 {group + "    pfc: [3]", "rdma is missing"},
                 {group + "    rdma: {priority: }", "a priority from 0 to 7"}});
}

TEST(Load, RefusesImpossibleSelectors) {
  expect_errors(with_nics, {
                               {"", "nics is empty"},
                               {"[]", "nics is empty"},
                               {"''", "not a name"},
                               {"[[a]]", "found a list"},
                               {"a/b", "no slash"},
                               {repeat("n", 128), "at most 127 bytes"},
                               {"3b:00", "a PCI address looks like"},
                               {"3b:00.8", "a PCI address looks like"},
                               {"'driver:'", "needs a name"},
                               {"driver:mlx*", "whole name of one driver"},
                               {"driver: ice", "without a space"},
                               {"'eth[1'", "brackets must pair up"},
                               {"[eth[12]]", "a glob needs quotes"},
                               {"[all, !eth1]", "under exclude"},
                               {"! eth1", "under exclude"},
                               {"\u201ceth1\u201d", "curly quotes"},
                               {"\n    - a\n      - b", "indent all items"},
                           });
}

TEST(Load, RefusesBadValuesWithTheLikelyIntent) {
  expect_errors(with_keys, {
                               {"rdma: {dscp: 106}", "106 is a ToS; its DSCP is 26"},
                               {"rdma: {dscp: AF44}", "a DSCP from 0 to 63"},
                               {"rdma: {priority: 26}", "its usual priority is 3"},
                               {"rdma: {priority: 18446744073709551621}", "a priority from 0 to 7"},
                               {"rdma: {tos: 256}", "a ToS from 0 to 255"},
                               {"rdma: {tos: AF31}", "its ToS is 104"},
                               {"rdma: {priorty: 5}", "did you mean priority?"},
                               {"rdma: {priority:5}", "put a space after the colon"},
                               {"rdma: 5", "such as {priority: 3, dscp: 26}"},
                               {"rdma.priority: 5", "nest it"},
                               {"priority: 5", "under rdma or cnp"},
                               {"cnp: {tos: 192}", "the keys here are priority, dscp"},
                               {"mode: observe", "at the top level"},
                               {"pfc: [0,0,0,1,0,0,0,0]", "list the priorities instead: [3]"},
                               {"pfc: 00000001", "list the priorities instead: [7]"},
                               {"pfc: 0x04", "if that is a mask, write [2]"},
                               {"pfc: 8", "if that is a mask, write [3]"},
                               {"pfc: 0", "or [0] for priority 0"},
                               {"pfc: [5, 5]", "priority 5 is repeated"},
                               {"pfc: ", "found no value"},
                               {"pfc: all", "off or keep"},
                               {"ecn: true", "all, off or keep"},
                               {"ecn: 0-7", "list each priority"},
                               {"dscp_map: {46: 6, EF: 6}", "repeated key \"EF\""},
                               {"dscp_map: {46:6}", "put a space after the colon"},
                               {"dscp_map: [46]", "pairs such as"},
                               {"trust: dcsp", "did you mean dscp?"},
                               {"roce_mode: v3", "v2, v1 or keep"},
                               {"optional: tcp_ecn", "a setting of a group"},
                               {"trust: \"\\e[2J\\n\"", "\"\\x1b[2J\\x0a\""},
                           });
}

TEST(Load, RefusesKeysThatContradictEachOther) {
  expect_errors(
      with_keys,
      {
          {"rdma: {dscp: 24, tos: 106}", "rdma.tos 106 carries DSCP 26, but rdma.dscp is 24"},
          {"trust: keep, dscp_map: {46: 6}", "dscp_map needs trust: dscp"},
          {"global_pause: on", "PFC, which is on by default"},
          {"rdma: keep, pfc: [3]", "leaves ecn without a default"},
          {"rdma: keep, ecn: keep", "leaves pfc without a default"},
          {"rdma: keep, pfc: off, ecn: off, force_tos: true", "needs a ToS to force"},
          {"rdma: {priority: 3, dscp: 48}", "cnp is by default priority 6, DSCP 48"},
          {"rdma: {priority: 3}, dscp_map: {24: 1}", "rdma.dscp is by default priority x 8"},
          {"cnp: {dscp: 56}, dscp_map: {56: 1}", "cnp.priority is by default DSCP / 8"},
          // No conclusion is drawn from a bad value.
          {"rdma: {priority: 9}, pfc: [3], dscp_map: {40: 1}", "a priority from 0 to 7"},
      });
}

TEST(Load, ReadsUnitsAsPeopleWriteThem) {
  expect_same(with_rate, {
                             {"10Gbit", "10000000kbit"},
                             {"10 Gbps", "10Gbit"},
                             {"10G", "10Gbit"},
                             {"10Gb/s", "10Gbit"},
                             {"10GBIT", "10Gbit"},
                             {"2.5gbit", "2500Mbit"},
                             {"1.001Mbit", "1001kbit"},
                             {"1.6T", "1600Gbit"},
                         });
  expect_same(with_size, {
                             {"256KiB", "262144"},
                             {"256 k", "262144"},
                             {"256KB", "262144"},
                             {"1.5MiB", "1572864"},
                             {"64M", "0x4000000"},
                         });
  expect_same(with_keys, {
                             {"cable_length: 30m", "cable_length: 30"},
                             {"cable-length: 30 Metres", "cable_length: 30"},
                             {"pfc_storm_timeout: 1.5 S", "pfc_storm_timeout: 1500ms"},
                             {"pfc_storm_timeout: false", "pfc_storm_timeout: off"},
                         });
  expect_same(with_classes,
              {
                  {"{priorities: 0, share: 100 %}", "[{priorities: [0], share: 100}]"},
                  {"{priorities: , share: 100, strict: no}", "[{share: 100}]"},
              });
  expect_same(with_dcqcn, {
                              {"mlx5_core: {RPG-AI-RATE: 0x10}", "mlx5: {rp_ai_rate: 16}"},
                              {"bnxt_en: {inact_th: 9}", "bnxt: {inactivity_cp: 9}"},
                              {"ice: {roce_dctcp_enable: on}", "irdma: {roce_dctcp_enable: 1}"},
                          });
}

TEST(Load, RefusesBadQuantities) {
  expect_errors(with_rate, {
                               {"10", "with a unit"},
                               {"10GB/s", "bytes a second"},
                               {"10 GBps", "bytes a second"},
                               {"10gbyte/s", "bytes a second"},
                               {"0.5kbit", "from 1kbit"},
                               {"99999999999999999999999G", "to 100Tbit"},
                               {"-1G", "from 1kbit"},
                           });
  expect_errors(with_size, {
                               {"67108865", "at most 64MiB"},
                               {"4G", "at most 64MiB"},
                               {"256kbit", "like 256KiB"},
                               {"1.2.3K", "like 256KiB"},
                           });
  expect_errors(with_keys, {
                               {"cable_length: 0", "from 1 to 999"},
                               {"cable_length: 1000m", "from 1 to 999"},
                               {"cable_length: 2.5m", "a whole number"},
                               {"cable_length: 30ft", "like 30m"},
                               {"mtu: 67", "from 68 to 65535"},
                               {"mtu: 65536", "from 68 to 65535"},
                               {"mtu: [9000]", "found a list"},
                               {"pfc_storm_timeout: 100", "with a unit"},
                               {"pfc_storm_timeout: 0", "write off"},
                               {"pfc_storm_timeout: 65535ms", "to 65534ms"},
                               {"pfc_storm_timeout: on", "auto, off or keep"},
                           });
}

TEST(Load, RefusesBadClassesAndBuffers) {
  expect_errors(with_classes,
                {
                    {"[]", "1 to 8 entries"},
                    {"off", "1 to 8 entries"},
                    {"[{}, {}, {}, {}, {}, {}, {}, {}, {}]", "it has 9"},
                    {"[50]", "a map such as"},
                    {"{priorities: 3}", "needs a share"},
                    {"{strict: false}", "needs a share"},
                    {"{share: 100, strict: true}", "only one of them"},
                    {"[{share: 50}, {share: 40}]", "total 90"},
                    {"[{share: 0}, {strict: true}]", "total 0"},
                    {"[{share: 50}, {share: 101}]", "from 0 to 100"},
                    {"{priority: 3, share: 100}", "did you mean priorities?"},
                    {"{priorities: 0x08, share: 100}", "write [3]"},
                    {"[{priorities: 3, share: 100}, {priorities: [3, 4], strict: on}]",
                     "TC 0 and TC 1 both have priority 3;"},
                });
  expect_errors(
      with_keys,
      {
          {"buffers: {priorities: 3}", "needs a size"},
          {"buffers: [{size: 1K}, {priorities: 3, size: 0}]", "buffer 1 has size 0"},
          {"buffers: [{size: 0}, {priorities: 3, size: 1K}]", "unlisted priorities go to buffer 0"},
          {"buffers: [{priorities: 0, size: 1}, {priorities: 0, size: 1}]", "both have priority 0"},
      });
}

TEST(Load, RefusesBadCongestionParameters) {
  expect_errors(
      with_dcqcn,
      {
          {"mlx4: {}", "did you mean mlx5?"},
          {"rp_gd: 11", "nest it, as in mlx5"},
          {"bnxt: {}, bnxt_re: {}", "repeated key \"bnxt_re\""},
          {"mlx5: 5", "a map of parameters"},
          {"mlx5: {rp_gd: 11, rpg_gd: 11}", "repeated key \"rpg_gd\""},
          {"mlx5: {rp_gd: 9}", "dcqcn.mlx5.rp_gd: expected a number from 10 to 11"},
          {"mlx5: {rp_ai_rate: 2147483648}", "from 0 to 2147483647"},
          {"mlx5: {rp_ai_rat: 5}", "did you mean rp_ai_rate?"},
          {"mlx5: {cc_mode: 1}", "it belongs under bnxt"},
          {"mlx5: {np_cnp_dscp: 48}", "the group's cnp.dscp sets that"},
          {"bnxt: {roce_prio: 3}", "the group's rdma.priority sets that"},
          {"bnxt: {disable_prio_vlan_tx: 1}", "the group's trust sets that"},
          {"bnxt: {apply: 1}", "leave it out"},
          {"bnxt: {cc_mode: on}", "from 0 to 1"},
          {"irdma: {roce_dcqcn_enable: 1}", "the group's ecn sets that"},
          {"irdma: {speed: 1}", "the parameters are roce_dctcp_enable, roce_timely_enable"},
      });
}

TEST(Load, Warns) {
  expect_one(
      Severity::kWarning, with_keys,
      {
          {"rdma: {priority: 6}", "f:2:1: warning: group \"g\": RDMA and CNP share priority 6"},
          {"pfc: [0]", "the RDMA priority 5 is not in pfc"},
          {"trust: pcp", "comes from the VLAN"},
          {"exclude: eth1;eth2", "taken as one name"},
          {"exclude: -eth1", "a space after the dash"},
      });
  for (const char* keys : {"pfc: off, global_pause: on", "cnp: {priority: 7, dscp: 48}",
                           "rdma: {dscp: 26, tos: 106}", "dscp_map: {40: 5, default: 0}"}) {
    EXPECT_EQ(messages(parse_profile(with_keys(keys), "f", dcqcn_tables())), "") << keys;
  }
}

TEST(Load, ReportsAllErrorsInTheOrderOfTheFile) {
  const LoadedProfile loaded =
      parse_profile("groups:\r\n  g:\r\n    pfc: 9\r\nmode: x\r\nq: 1", "f", dcqcn_tables());
  std::vector<int> lines;
  lines.reserve(loaded.diagnostics.size());
  for (const Diagnostic& diagnostic : loaded.diagnostics) {
    lines.push_back(diagnostic.line);
  }
  EXPECT_EQ(lines, (std::vector{2, 2, 3, 4, 5}));
}

TEST(Limits, ManyErrorsAreCutShort) {
  const LoadedProfile loaded = parse_profile(repeat("mode: observe\n", 500), "f", dcqcn_tables());
  ASSERT_EQ(loaded.diagnostics.size(), 101U);
  EXPECT_EQ(to_string(loaded.diagnostics.back()),
            "f: error: there are more errors; only 100 are shown");
}

TEST(Limits, HoldWithAliasesExpanded) {
  const auto nested = [](int depth) { return repeat("[", depth) + repeat("]", depth); };
  const std::string thousand = "x-a: &a [" + repeat("1,", 999) + "]\n";
  valid("x-a: " + nested(31));
  valid(thousand + "x-b: [" + repeat("*a,", 98) + "]");
  valid("#" + std::string((1U << 20U) - 1, ' '));
  expect_errors(
      as_is,
      {
          {"x-a: " + nested(32), "more than 32 levels"},
          {"x-a: &a " + nested(31) + "\nx-b: [*a]", "more than 32 levels"},
          {thousand + "x-b: [" + repeat("*a,", 99) + "]", "more than 100000 values"},
          {"x-a: &a " + repeat("a", 4096) + "\nx-b: [" + repeat("*a,", 512) + "]", "2 MiB of text"},
          {repeat("[", 300'000), "more than 100000 values"},
          {"#" + std::string(1U << 20U, ' '), "f: error: the profile is larger than 1 MiB"},
      });
}

TEST(Limits, OnlySmallRegularFilesAreRead) {
  std::string folder = testing::TempDir() + "profile-XXXXXX";
  ASSERT_NE(::mkdtemp(folder.data()), nullptr);
  ASSERT_EQ(::mkfifo((folder + "/fifo").c_str(), 0600), 0);
  std::ofstream(folder + "/huge").put('#');
  std::filesystem::resize_file(folder + "/huge", std::uintmax_t{1} << 33U);
  for (const auto& [path, message] : Table{{folder, "a directory"},
                                           {folder + "/fifo", "a pipe"},
                                           {folder + "/huge", "larger than 1 MiB"},
                                           {folder + "/absent", "No such file"},
                                           {"/dev/zero", "a device"}}) {
    const LoadedProfile loaded = load_profile(path, dcqcn_tables());
    EXPECT_FALSE(loaded.profile) << path;
    EXPECT_THAT(messages(loaded), HasSubstr(message));
  }
  std::filesystem::remove_all(folder);
}

TEST(InstalledProfile, IsEmptyUntilItsExampleIsUncommented) {
  const std::string path = SOURCE_DIR "/config/rdma-qos.yaml";
  EXPECT_TRUE(load_profile(path, dcqcn_tables()).profile == Profile{});

  std::ifstream file(path);
  std::string example;
  for (std::string line; std::getline(file, line);) {
    if (!line.empty() && (!example.empty() || line == "#groups:")) {
      example += line.substr(1) + "\n";
    }
  }
  EXPECT_EQ(messages(parse_profile(example, "f", dcqcn_tables())), "");
  const Profile profile = valid(example);
  EXPECT_EQ(desired_of(profile.groups.at(0)).rdma, marking(3, 26));
  EXPECT_EQ(desired_of(profile.groups.at(0)).cnp, marking(6, 48));
}

TEST(Examples, LoadWithNoWarningButTheOneAboutPcp) {
  int count = 0;
  for (const auto& file : std::filesystem::directory_iterator(SOURCE_DIR "/config/examples")) {
    const LoadedProfile loaded = load_profile(file.path(), dcqcn_tables());
    EXPECT_FALSE(loaded.profile.value_or(Profile{}).groups.empty()) << file.path();
    EXPECT_EQ(loaded.diagnostics.size(), file.path().stem() == "intel-e810-pcp" ? 1U : 0U)
        << messages(loaded);
    ++count;
  }
  EXPECT_GE(count, 11);
}

TEST(Desired, UnlistedPrioritiesGoToTheFirstClassAndBuffer) {
  const std::string keys =
      "traffic_classes: [{priorities: 1, share: 100}, {priorities: 7, strict: on, max_rate: 2G}],"
      "buffers: [{size: 1K}, {size: 0}, {priorities: [3, 4], size: 2K}]";
  EXPECT_EQ(wanted(keys).classes(),
            (TrafficClasses{{mask(0x7f), 100}, {mask(0x80), std::nullopt, Rate{2'000'000}}}));
  EXPECT_EQ(wanted(keys).get<std::vector<Buffer>>(Setting::kBuffers),
            (std::vector<Buffer>{{mask(0xe7), 1024}, {{}, 0}, {mask(0x18), 2048}}));
  EXPECT_EQ(value_as<std::vector<Buffer>>(
                valid(with_keys(keys)).groups.at(0).settings.at(Setting::kBuffers)),
            (std::vector<Buffer>{{{}, 1024}, {{}, 0}, {mask(0x18), 2048}}));
}

TEST(Desired, Defaults) {
  const Desired expected{
      .values = {{Setting::kCmaRoceTos, Tos(160)},
                 {Setting::kCnpDscp, Dscp(48)},
                 {Setting::kCnpPriority, Priority(6)},
                 {Setting::kTrust, Trust::kDscp},
                 {Setting::kDscpMap, DscpRules{{{Dscp(40), Priority(5)}, {Dscp(48), Priority(6)}}}},
                 {Setting::kPfc, mask(0x20)},
                 {Setting::kEcnNp, PrioritySwitches{mask(0x20), {}}},
                 {Setting::kEcnRp, PrioritySwitches{mask(0x20), {}}},
                 {Setting::kForceTos, Tos(160)},
                 {Setting::kRoceMode, RoceMode::kV2},
                 {Setting::kGlobalPause, GlobalPause{}}},
      .rdma = marking(5, 40),
      .cnp = marking(6, 48),
      .exact_tos = false,
      .required = {Setting::kTrust, Setting::kDscpMap, Setting::kPfc, Setting::kCmaRoceTos},
  };
  EXPECT_EQ(wanted(""), expected);
}

TEST(Desired, PriorityDscpAndTosFollowFromEachOther) {
  for (unsigned priority = 0; priority < 8; ++priority) {
    EXPECT_EQ(wanted("rdma: {priority: " + std::to_string(priority) + "}").rdma,
              marking(priority, priority * 8));
  }
  for (const unsigned tos : {104U, 105U, 106U}) {
    const Desired exact = wanted("rdma: {tos: " + std::to_string(tos) + "}");
    EXPECT_EQ(exact.rdma, marking(3, 26));
    EXPECT_EQ(exact.tos(), Tos(tos));
    EXPECT_TRUE(exact.exact_tos);
  }
  EXPECT_EQ(wanted("rdma: {dscp: 26}").tos(), Tos(104));
  EXPECT_FALSE(wanted("rdma: {dscp: 26}").exact_tos);
  EXPECT_EQ(wanted("cnp: {priority: 7, dscp: 48}").cnp, marking(7, 48));
}

TEST(Desired, WrittenValuesReplaceDefaults) {
  EXPECT_EQ(wanted("ecn: [0, 5]").get<PrioritySwitches>(Setting::kEcnRp),
            (PrioritySwitches{mask(0x21), mask(0xde)}));
  EXPECT_EQ(wanted("ecn: off").get<PrioritySwitches>(Setting::kEcnRp),
            (PrioritySwitches{{}, mask(0xff)}));
  EXPECT_EQ(wanted("pfc: off").pfc(), mask(0));
  EXPECT_EQ(wanted("roce_mode: v1").roce_mode(), RoceMode::kV1);
  EXPECT_EQ(wanted("cnp: keep, dscp_map: {46: 6, default: 1}").dscp_map(),
            (DscpRules{{{Dscp(40), Priority(5)}, {Dscp(46), Priority(6)}}, Priority(1)}));
}

TEST(Desired, KeepLeavesDependentSettingsAlone) {
  const Desired kept = wanted("rdma: keep, pfc: keep, ecn: keep");
  EXPECT_FALSE(kept.rdma || kept.tos() || kept.has(Setting::kForceTos) || kept.pfc() ||
               kept.has(Setting::kEcnNp) || kept.has(Setting::kEcnRp));
  EXPECT_EQ(kept.roce_mode(), RoceMode::kV2);
  EXPECT_EQ(
      wanted("rdma: keep, pfc: off, ecn: off, force_tos: false").get<bool>(Setting::kForceTos),
      false);
  for (const char* keys : {"trust: keep", "trust: pcp", "dscp_map: keep"}) {
    EXPECT_FALSE(wanted(keys).dscp_map()) << keys;
  }
  for (const char* keys : {"pfc: keep", "pfc: off", "global_pause: keep"}) {
    EXPECT_FALSE(wanted(keys).has(Setting::kGlobalPause)) << keys;
  }
}

TEST(Desired, WhatIsWrittenIsRequiredUnlessOptional) {
  const std::vector<std::pair<std::string, SettingSet>> table{
      {"ecn: off", {Setting::kEcnNp, Setting::kEcnRp}},
      {"cnp: {dscp: 48}", {Setting::kCnpDscp, Setting::kCnpPriority}},
      {"force_tos: true, roce_mode: v2, global_pause: off",
       {Setting::kForceTos, Setting::kRoceMode, Setting::kGlobalPause}},
      {"force_tos: false, cnp: {}, ecn: keep", {}},
      {"cable_length: 3, mtu: 9000, pfc_storm_timeout: off",
       {Setting::kCableLength, Setting::kMtu, Setting::kPfcStormTimeout}},
      {"traffic_classes: {strict: on}, buffers: {size: 1M}, dcqcn: {bnxt: {cc_mode: 1}}",
       {Setting::kTrafficClasses, Setting::kBuffers, Setting::kDcqcn}},
      {"traffic_classes: keep, buffers: keep, dcqcn: {mlx5: {}}, mtu: 9000, optional: mtu", {}},
      {"ecn: all, optional: ecn_rp", {Setting::kEcnNp}},
  };
  for (auto [keys, expected] : table) {
    expected.merge(wanted("").required);
    EXPECT_EQ(wanted(keys).required, expected) << keys;
  }
  EXPECT_FALSE(wanted("optional: pfc").required.contains(Setting::kPfc));
  EXPECT_EQ(wanted("optional: pfc").optional, SettingSet{Setting::kPfc});
}

}  // namespace
}  // namespace rdma_qos
