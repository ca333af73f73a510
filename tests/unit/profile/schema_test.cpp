// config/rdma-qos.schema.json says what the parser does.
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "../scratch_folder.hpp"
#include "profile/keys.hpp"
#include "profile/yaml.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/profile/load.hpp"

namespace rdma_qos {
namespace {

constexpr const char* kSchemaPath = SOURCE_DIR "/config/rdma-qos.schema.json";

std::string content_of(const std::string& path) {
  std::ostringstream content;
  content << std::ifstream(path).rdbuf();
  return content.str();
}

nlohmann::json schema_part(const std::string& pointer) {
  return nlohmann::json::parse(content_of(kSchemaPath)).at(nlohmann::json::json_pointer(pointer));
}

std::vector<std::string> schema_keys(const std::string& pointer) {
  const nlohmann::json properties = schema_part(pointer + "/properties");
  std::vector<std::string> keys;
  for (const auto& property : properties.items()) {
    keys.push_back(property.key());
  }
  return keys;
}

/// As an editor reads YAML 1.2, in which `off` is a string.
nlohmann::json as_editor_sees(const profile_detail::Field& field) {
  if (field.node.IsScalar()) {
    const bool is_typed = !field.is_quoted() && nlohmann::json::accept(field.text);
    return is_typed ? nlohmann::json::parse(field.text) : nlohmann::json(field.text);
  }
  if (!field.node.IsMap()) {
    return field.node.IsSequence() ? nlohmann::json(transformed(items_of(field), as_editor_sees))
                                   : nlohmann::json();
  }
  nlohmann::json json = nlohmann::json::object();
  for (const auto& [key, value] : entries_of(field, [](auto name) { return std::string(name); })) {
    json[key.text] = as_editor_sees(value);
  }
  return json;
}

struct SchemaCase {
  std::string yaml;
  bool is_good;
};

void expect_judged_alike(const std::vector<SchemaCase>& cases) {
  const ScratchFolder folder;
  std::string command =
      fmt::format("cd '{}' && /usr/bin/python3 -m jsonschema --output pretty", folder.path(""));
  for (std::size_t index = 0; index < cases.size(); ++index) {
    profile_detail::Diagnostics diagnostics("f");
    profile_detail::ParsedAmount amount;
    const auto root = parse_yaml(cases[index].yaml, amount, diagnostics);
    ASSERT_EQ(diagnostics.error_count(), 0U) << cases[index].yaml;
    folder.write(
        std::to_string(index),
        as_editor_sees(
            profile_detail::Field{.diagnostics = diagnostics, .dcqcn_tables = dcqcn_tables()}.with(
                root))
            .dump());
    command += fmt::format(" -i {}", index);
  }
  command += fmt::format(" '{}' >verdicts 2>&1", kSchemaPath);
  ASSERT_NE(std::system(command.c_str()), -1);  // NOLINT(bugprone-command-processor)
  const std::string verdicts = content_of(folder.path("verdicts"));
  ASSERT_NE(verdicts.find("===[SUCCESS]"), std::string::npos)
      << "is python3-jsonschema installed?\n"
      << verdicts;
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const auto& [yaml, is_good] = cases[index];
    EXPECT_EQ(parse_profile(yaml, "f", dcqcn_tables()).profile.has_value(), is_good)
        << "parser: " << yaml;
    const std::string verdict =
        fmt::format("[{}]===({})", is_good ? "SUCCESS" : "ValidationError", index);
    EXPECT_NE(verdicts.find(verdict), std::string::npos) << "schema: " << yaml;
  }
}

/// Values of one key, between semicolons.
struct KeyValues {
  std::string key;
  std::string good;
  std::string bad;
};

const std::vector<KeyValues> kTopLevelValues{
    {"version", "1", "0; 2; one"},
    {"mode", "enforce; observe", "watch; keep; true"},
    {"check_interval", "1; 3600; 1.5; 30s; 1m30s; 1.5 min; 1h", "0; 3601; soon; 5 days"},
    {"tcp_ecn", "true; false; on; no", "1; keep"},
    {"metrics_file", "/var/lib/a.prom", "a.prom; /var/; 5"},
};

const std::vector<KeyValues> kGroupValues{
    {"nics", "eth1; all; 'eth1, eth2'; [eth1, '3b:00.*']; 'driver:ice'; {driver: ice}",
     "[]; null; a/b; [[a]]; {a: b}"},
    {"exclude", "eth2; []; null; [eth2, eth3]", "a/b; {a: b}"},
    {"expect_nics", "0; 4096", "-1; 4097; keep"},
    {"optional", "pfc; []; [ecn, cnp]; 'pfc, mtu'", "tcp_ecn; [pcf]; 5"},
    {"health",
     "{}; {ignore: pcie}; {ignore: [loss, ecn]}; {max_loss: 0.001}; {max_loss: 1e-4}; "
     "{max_loss: 0.1%}; {max_paused: 10}; {max_paused: 10%}; {speed: 400G}; {speed: off}",
     "keep; {ignore: [los]}; {max_loss: 2}; {max_loss: nan}; {max_paused: 101}; {speed: 400}; "
     "{loss: 1}"},
    {"disruptive_changes", "now; when_down", "never; keep"},
    {"rdma",
     "{priority: 0}; {priority: 7}; {dscp: 63}; {dscp: AF31}; {dscp: ef}; {tos: 255}; keep, "
     "pfc: off, ecn: off",
     "{}; null; 5; keep; {priority: 8}; {dscp: 64}; {dscp: AF51}; {tos: 256}; {prio: 1}"},
    {"cnp", "keep; {priority: 7, dscp: CS6}", "{tos: 192}; {priority: -1}; 6"},
    {"trust", "dscp; pcp; keep", "both; true"},
    {"dscp_map", "keep; {}; {0: 1, 63: 7, EF: 6, default: 0}", "{64: 1}; {1: 8}; {rest: 0}; [1]"},
    {"pfc", "keep; off; false; none; []; 5; [0]; [3, 5]; '3,5'",
     "0; 8; [8]; [3, 3]; all; on; [0,0,0,1,0,0,0,0]"},
    {"ecn", "keep; off; all; [3, 5]", "0; [8]; on"},
    {"force_tos", "keep; true; false", "106; maybe"},
    {"roce_mode", "keep; v1; v2; 2", "v3; 0"},
    {"global_pause", "keep; off; false; on, pfc: off", "rx; 0"},
    {"vfs", "keep; inherit", "true; all"},
    {"dcbx", "keep; host", "firmware; off"},
    {"cable_length", "keep; 1; 999; 30m; 30 metres", "0; 1000; 1000m; 2.5; 30ft"},
    {"traffic_classes",
     "keep; {share: 100}; [{share: 40%}, {priorities: [3], share: 60, strict: false}]; "
     "[{priorities: 0, strict: true, max_rate: 2.5Gbit}]; [{strict: on, max_rate: off}]; [{strict: "
     "true, max_rate: 10 Gb/s}]",
     "[]; [{}]; [{share: 101}]; [{share: 100, strict: true}]; [{strict: false}]; [{strict: true, "
     "max_rate: 10}]; [{strict: true, max_rate: 10GB/s}]; [{share: 100, weight: 1}]"},
    {"buffers", "keep; [{size: 128KiB}, {priorities: [3], size: 67108864}]; {size: 1M}",
     "[]; [{}]; [{size: 67108865}]; [{size: big}]; [{size: 1K, xoff: 1}]"},
    {"dcqcn",
     "keep; {}; {mlx5_core: {}, bnxt_en: {}}; {bnxt_re: {g: 1}}; {ice: {roce_dctcp_enable: true}}",
     "{mlx4: {}}; {mlx5: {cc_mode: 1}}; {mlx5: {np_cnp_dscp: 48}}; {mlx5: 1}"},
    {"pfc_storm_timeout", "keep; auto; off; 100ms; 2s", "100; 1h; on"},
    {"mtu", "keep; 68; 65535; 9000 bytes", "67; 65536; jumbo"},
    {"source_routing", "keep; true; false", "1; auto"},
    {"vlan_priority", "keep; true; false", "3; auto"},
};

std::string in_schema_group(const std::string& key, const std::string& value) {
  return fmt::format("groups: {{g: {{<<: {{nics: eth1, rdma: {{priority: 5}}}}, {}: {}}}}}", key,
                     value);
}

template <typename Frame>
void expect_values_judged_alike(const std::vector<KeyValues>& table,
                                const std::vector<std::string>& all_keys, Frame frame) {
  std::vector<SchemaCase> cases;
  std::vector<std::string> keys;
  for (const auto& [key, good, bad] : table) {
    keys.push_back(key);
    for (const bool is_good : {true, false}) {
      for (const std::string& value : split(is_good ? good : bad, ";")) {
        cases.push_back({frame(key, value), is_good});
      }
    }
  }
  EXPECT_THAT(keys, testing::UnorderedElementsAreArray(all_keys))
      << "each key needs good and bad values here";
  expect_judged_alike(cases);
}

TEST(Schema, HasExactlyTheKeysOfTheParser) {
  std::vector<std::string> top_level = names_of(profile_detail::top_level_keys());
  top_level.emplace_back("groups");
  EXPECT_THAT(schema_keys(""), testing::UnorderedElementsAreArray(top_level));
  EXPECT_THAT(schema_keys("/definitions/group"),
              testing::UnorderedElementsAreArray(names_of(profile_detail::group_keys())));
}

TEST(Schema, JudgesTopLevelValuesAsTheParserDoes) {
  expect_values_judged_alike(
      kTopLevelValues, names_of(profile_detail::top_level_keys()),
      [](const std::string& key, const std::string& value) { return key + ": " + value; });
}

TEST(Schema, JudgesGroupValuesAsTheParserDoes) {
  expect_values_judged_alike(kGroupValues, names_of(profile_detail::group_keys()), in_schema_group);
}

TEST(Schema, KnowsEachCongestionParameterAndItsRange) {
  std::vector<SchemaCase> cases;
  for (const DcqcnTable& table : dcqcn_tables()) {
    const std::string driver(table.key);
    std::set<std::string> names;
    for (const DcqcnParameter& parameter : table.parameters) {
      const auto least = static_cast<std::int64_t>(parameter.least);
      const auto most = static_cast<std::int64_t>(parameter.most);
      for (const std::string_view name : {parameter.name, parameter.vendor_name}) {
        names.emplace(name);
        for (const std::int64_t value : {least - 1, least, most, most + 1}) {
          cases.push_back(
              {in_schema_group("dcqcn", fmt::format("{{{}: {{{}: {}}}}}", driver, name, value)),
               value >= least && value <= most});
        }
      }
    }
    EXPECT_THAT(schema_keys("/definitions/dcqcn_" + driver),
                testing::UnorderedElementsAreArray(names));
  }
  expect_judged_alike(cases);
}

TEST(Schema, JudgesWholeDocumentsAsTheParserDoes) {
  std::vector<SchemaCase> cases{
      {content_of(SOURCE_DIR "/config/rdma-qos.yaml"), true},
      {"groups:", true},
      {"x-base: &base {rdma: {priority: 3}}\ngroups: {g: {<<: *base, nics: all}}", true},
      {"[]", false},
      {"group: {}", false},
      {"groups: [gpu]", false},
      {"groups: {g: {}}", false},
      {"groups: {g: {nics: all}}", false},
      {"groups: {'': {nics: all, rdma: {dscp: 26}}}", false},
      {"groups: {g: {nics: all, rdma: {dscp: 26}, priority: 5}}", false},
  };
  for (const auto& file : std::filesystem::directory_iterator(SOURCE_DIR "/config/examples")) {
    cases.push_back({content_of(file.path()), true});
  }
  for (const SettingInfo& info : setting_table()) {
    cases.push_back(
        {in_schema_group("optional", std::string(info.name)), info.scope != Scope::kHost});
  }
  expect_judged_alike(cases);
}

}  // namespace
}  // namespace rdma_qos
