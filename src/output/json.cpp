#include "rdma_qos/model/json.hpp"
#include "rdma_qos/output/report.hpp"

namespace rdma_qos {
namespace {

void add_explanation(Json& object, const Condition& condition) {
  if (!condition.reason.empty()) {
    object["reason"] = condition.reason;
  }
  if (!condition.remedy.empty()) {
    object["remedy"] = condition.remedy;
  }
}

Json row_json(const Row& row) {
  Json object{{"name", name_of(row.setting)},
              {"target", row.target},
              {"desired", json_of(row.desired)},
              {"actual", json_of(row.actual)},
              {"status", name_of(row.status())}};
  add_explanation(object, row.condition);
  if (row.source != Source::kUsual) {
    object["source"] = name_of(row.source);
  }
  if (!row.counts) {
    object["affects_verdict"] = false;
  }
  return object;
}

void add_findings(Json& object, const SettingsReport& findings) {
  object["settings"] = transformed(findings.rows, row_json);
  Json& unmanaged = object["unmanaged_settings"] = Json::object();
  for (const auto& [setting, value] : findings.unmanaged) {
    unmanaged[std::string(name_of(setting))] = json_of(value);
  }
  Json& changes = object["changes"] = Json::array();
  for (const Change& change : findings.changes) {
    changes.push_back({{"name", name_of(change.setting)},
                       {"target", change.target},
                       {"from", json_of(change.from)},
                       {"to", json_of(change.to)},
                       {"read_back", change.was_read_back}});
  }
  Json& steps = object["steps"] = Json::array();
  for (const Step& step : findings.steps) {
    const auto served = transformed(step.serves, [](Setting setting) { return name_of(setting); });
    steps.push_back({{"description", step.description},
                     {"settings", served},
                     {"may_interrupt", step.may_interrupt}});
  }
  object["cautions"] = findings.cautions;
  object["repairs"] = findings.repairs;
}

/// A NIC that owes its status to a setting gives that setting's reason.
Condition condition_of(const NicReport& nic) {
  for (const Row& row : nic.settings.rows) {
    if (row.counts && row.status() == nic.status() && row.status() > nic.condition.status &&
        row.status() != Status::kOk) {
      return {row.status(), std::string(name_of(row.setting)) + ": " + row.condition.reason,
              row.condition.remedy};
    }
  }
  return nic.condition;
}

Json nic_json(const NicReport& nic) {
  Json object{
      {"name", nic.name}, {"group", text_or_null(nic.group)}, {"status", name_of(nic.status())}};
  add_explanation(object, condition_of(nic));
  if (!nic.counts) {
    object["affects_verdict"] = false;
  }
  if (!nic.warning.empty()) {
    object["warning"] = nic.warning;
  }
  object["driver"] = text_or_null(nic.driver);
  object["pci"] = text_or_null(nic.pci);
  object["rdma_device"] = text_or_null(nic.rdma_device);
  object["parent"] = text_or_null(nic.parent);
  object["held_by"] = text_or_null(nic.settings.held_by);
  add_findings(object, nic.settings);
  return object;
}

}  // namespace

Json report_as_json(const Report& report, bool dry_run) {
  Json document{
      {"schema", 1},
      {"in_sync", verdict_of(report) == Verdict::kInSync},
      {"held", is_held(report)},
      {"changed", dry_run ? has_steps(report) && !report.observing : has_changes(report)},
      {"mode", report.observing ? "observe" : "enforce"},
      {"daemon_running", report.daemon_running ? Json(*report.daemon_running) : Json(nullptr)}};
  add_findings(document["host"], report.host);
  document["nics"] = transformed(report.nics, nic_json);
  Json& problems = document["group_problems"] = Json::array();
  for (const GroupProblem& problem : report.groups) {
    problems.push_back({{"group", problem.group}, {"status", name_of(problem.condition.status)}});
    add_explanation(problems.back(), problem.condition);
  }
  return document;
}

}  // namespace rdma_qos
