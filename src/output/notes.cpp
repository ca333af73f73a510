#include <algorithm>
#include <tuple>

#include <fmt/format.h>

#include "rdma_qos/base/text.hpp"
#include "rdma_qos/output/audit.hpp"
#include "rdma_qos/output/report.hpp"

namespace rdma_qos {
namespace {

struct Note : Problem {
  std::vector<std::string> subjects;
};

std::vector<Problem> notes_on(const SettingsReport& findings) {
  std::vector<Problem> problems = problems_in(findings.rows);
  const Duration wait = findings.next_attempt.value_or(Time()) - Clock::now();
  for (Problem& problem : problems) {
    if (problem.condition.status >= Status::kContested && wait > Duration()) {
      problem.condition.reason +=
          fmt::format(" (the daemon tries again in {}, or on reload)", roughly(wait));
    }
  }
  return problems;
}

void merge(std::vector<Note>& notes, const std::string& subject, const Problem& note) {
  auto same = std::ranges::find_if(notes, [&](const Note& other) {
    return other.condition == note.condition && other.counts == note.counts &&
           other.settings == note.settings;
  });
  if (same == notes.end()) {
    same = notes.insert(same, Note{note});
  }
  same->subjects.push_back(subject);
}

std::string list_of(std::vector<std::string> subjects) {
  constexpr std::size_t kMostNamed = 4;
  if (subjects.size() <= kMostNamed) {
    return join(subjects, ", ");
  }
  const std::size_t others = subjects.size() - (kMostNamed - 1);
  subjects.resize(kMostNamed - 1);
  return fmt::format("{} and {} more", join(subjects, ", "), others);
}

std::string format_note(const Note& note, const Pen& pen) {
  const Condition& condition = note.condition;
  const std::string title =
      wrap(fmt::format("{}: {}{}", list_of(note.subjects), name_of(condition.status),
                       note.counts ? "" : " (does no harm to the verdict)"),
           "", "  ");

  std::string text = pen.draw(title, ink_for(condition.status, note.counts));
  const bool has_values = std::ranges::any_of(
      note.settings, [](const std::string& line) { return line.find(' ') != std::string::npos; });
  if (has_values) {
    for (const std::string& line : note.settings) {
      text += wrap(line, "  ", "    ");
    }
  }
  const std::string about =
      has_values || note.settings.empty() ? "reason" : join(note.settings, ", ");
  text += wrap(about + ": " + condition.reason, "  ", "    ");
  return condition.remedy.empty() ? text : text + wrap("remedy: " + condition.remedy, "  ", "    ");
}

template <typename Visitor>
void for_each_findings(const Report& report, Visitor visit) {
  for (const NicReport& nic : report.nics) {
    visit(nic.name, nic.settings);
  }
  visit("host", report.host);
}

}  // namespace

std::string problem_notes(const Report& report, const Pen& pen) {
  std::vector<Note> notes;
  std::string warnings;
  for_each_findings(report, [&](const std::string& subject, const SettingsReport& findings) {
    for (const Problem& note : notes_on(findings)) {
      merge(notes, subject, note);
    }
    for (const std::string& caution : findings.cautions) {
      warnings +=
          pen.draw(wrap(fmt::format("{}: caution: {}", subject, caution), "", "  "), Ink::kWarning);
    }
  });
  for (const NicReport& nic : report.nics) {
    const bool was_skipped = nic.condition.status == Status::kUnmanaged && !nic.group.empty();
    if (nic.condition.status > Status::kOk || was_skipped) {
      merge(notes, nic.name, {nic.condition, nic.counts});
    }
    if (!nic.warning.empty()) {
      warnings += wrap(fmt::format("{}: warning: {}", nic.name, nic.warning), "", "  ");
    }
  }
  for (const GroupProblem& problem : report.groups) {
    merge(notes, "group " + problem.group, {problem.condition});
  }
  std::ranges::stable_sort(notes, [](const Note& left, const Note& right) {
    return std::tie(left.counts, left.condition.status) >
           std::tie(right.counts, right.condition.status);
  });
  return join(notes, "", [&](const Note& note) { return format_note(note, pen); }) + warnings;
}

std::string changes_made(const Report& report) {
  std::string text;
  for_each_findings(report, [&](const std::string& subject, const SettingsReport& findings) {
    for (const Change& change : findings.changes) {
      text += wrap(subject + ": " + describe(change), "", "  ");
    }
  });
  return text;
}

std::string steps_planned(const Report& report, const Pen& pen) {
  using Lines = std::vector<std::pair<std::string, bool>>;
  std::vector<std::pair<Lines, std::vector<std::string>>> alike;
  for_each_findings(report, [&](const std::string& subject, const SettingsReport& findings) {
    const Lines lines = transformed(findings.steps, [](const Step& step) {
      return std::pair(step.description, step.may_interrupt);
    });
    const auto same = std::ranges::find(alike, lines, [](const auto& each) { return each.first; });
    (same != alike.end() ? *same : alike.emplace_back(lines, std::vector<std::string>()))
        .second.push_back(subject);
  });
  std::string text;
  for (const auto& [lines, subjects] : alike) {
    const bool has_heading = subjects.size() > 1 && !lines.empty();
    text += has_heading ? wrap(join(subjects, ", ") + ":", "", "") : "";
    for (const auto& [description, may_interrupt] : lines) {
      const std::string line =
          fmt::format("would {}{}", description, may_interrupt ? " (may interrupt traffic)" : "");
      text += pen.draw(
          has_heading ? wrap(line, "  ", "    ") : wrap(subjects.front() + ": " + line, "", "  "),
          may_interrupt ? Ink::kWarning : Ink::kPlain);
    }
  }
  return text;
}

}  // namespace rdma_qos
