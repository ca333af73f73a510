#include <algorithm>
#include <tuple>

#include "rdma_qos/base/text.hpp"
#include "rdma_qos/output/audit.hpp"
#include "rdma_qos/output/report.hpp"

namespace rdma_qos {
namespace {

struct Note : Problem {
  std::string subject;
};

/// The host is one more.
std::vector<NicReport> subjects_in(Report report) {
  report.nics.push_back({.name = "host", .settings = report.host});
  return std::move(report.nics);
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

/// The worst first. NICs with the same story share a note.
std::vector<Note> notes_on(const Report& report,
                           const std::function<bool(const Row&)>& is_left_out) {
  std::vector<Note> notes;
  for (NicReport& nic : subjects_in(report)) {
    std::erase_if(nic.settings.rows, is_left_out);
    const Duration wait = nic.settings.next_attempt.value_or(Time()) - Clock::now();
    for (Problem& problem : problems_in(nic.settings.rows)) {
      if (problem.condition.status >= Status::kContested && wait > Duration()) {
        problem.condition.reason +=
            fmt::format(" (the daemon tries again in {}, or on reload)", roughly(wait));
      }
      notes.push_back({problem, nic.name});
    }
    const bool was_skipped = nic.condition.status == Status::kUnmanaged && !nic.group.empty();
    if (nic.condition.status > Status::kOk || was_skipped) {
      notes.push_back({{nic.condition, nic.counts}, nic.name});
    }
  }
  for (const GroupProblem& problem : report.groups) {
    notes.push_back({{problem.condition}, "group " + problem.group});
  }
  std::ranges::stable_sort(notes, std::greater(), [](const Note& note) {
    return std::pair(note.counts, note.condition.status);
  });
  const auto story = [](const Note& note) {
    return std::tie(note.condition, note.counts, note.settings);
  };
  return transformed(grouped(notes, story), [](const std::vector<Note>& same) {
    return Note{same.front(), list_of(transformed(same, &Note::subject))};
  });
}

std::string note_line(const std::string& text) {
  return wrap(text, "  ", "    ");
}

std::string reason_of(const Note& note) {
  const bool has_values = std::ranges::any_of(
      note.settings, [](const std::string& line) { return line.find(' ') != std::string::npos; });
  const std::string about =
      has_values || note.settings.empty() ? "reason" : join(note.settings, ", ");
  return (has_values ? join(note.settings, "", note_line) : "") +
         note_line(about + ": " + note.condition.reason);
}

/// Notes about the same NICs share a heading, and each remedy follows all that it cures.
std::string problem_notes(const Report& report, const Pen& pen,
                          const std::function<bool(const Row&)>& is_left_out) {
  const auto heading_of = [](const Note& note) {
    return fmt::format("{}: {}{}", note.subject, name_of(note.condition.status),
                       note.counts ? "" : ", but not required");
  };
  const auto remedy_of = [](const Note& note) { return note.condition.remedy; };
  std::string text;
  for (std::vector<Note>& notes : grouped(notes_on(report, is_left_out), heading_of)) {
    text += pen.draw(wrap(heading_of(notes[0]), "", "  "),
                     ink_for(notes[0].condition.status, notes[0].counts));
    std::ranges::stable_sort(notes, {}, [&](const Note& note) { return remedy_of(note).empty(); });
    for (const std::vector<Note>& cured : grouped(notes, remedy_of)) {
      const std::string remedy = remedy_of(cured[0]);
      text += join(cured, "", reason_of) + (remedy.empty() ? "" : note_line("remedy: " + remedy));
    }
  }
  for (const NicReport& nic : report.nics) {
    for (const std::string& caution : nic.settings.cautions) {
      text += pen.draw(wrap(nic.name + ": caution: " + caution, "", "  "), Ink::kWarning);
    }
  }
  for (const std::vector<NicReport>& nics : grouped(report.nics, &NicReport::warning)) {
    const std::string names = list_of(transformed(nics, &NicReport::name));
    text += nics[0].warning.empty() ? "" : wrap(names + ": warning: " + nics[0].warning, "", "  ");
  }
  return text;
}

std::string changes_made(const NicReport& nic) {
  return join(nic.settings.changes, "", [&](const Change& change) {
    return wrap(nic.name + ": " + describe(change), "", "  ");
  });
}

std::string steps_planned(const Report& report, const Pen& pen) {
  const auto line_of = [](const Step& step) { return "would " + describe(step); };
  const auto lines_of = [&](const NicReport& nic) {
    return transformed(nic.settings.steps, line_of);
  };
  std::string text;
  for (const std::vector<NicReport>& nics : grouped(subjects_in(report), lines_of)) {
    const bool has_heading = nics.size() > 1 && !nics[0].settings.steps.empty();
    text += has_heading ? wrap(join(nics, ", ", &NicReport::name) + ":", "", "") : "";
    for (const Step& step : nics[0].settings.steps) {
      text += pen.draw(has_heading ? note_line(line_of(step))
                                   : wrap(nics[0].name + ": " + line_of(step), "", "  "),
                       step.may_interrupt ? Ink::kWarning : Ink::kPlain);
    }
  }
  return text;
}

std::string paragraphs(std::vector<std::string> parts) {
  std::erase(parts, "");
  return join(parts, "\n");
}

std::string closing_line(const Report& report, bool in_detail) {
  if (report.restoring) {
    return fmt::format("{} {}is as it was before the first change.",
                       verdict_of(report) == Verdict::kInSync ? "All" : "Not all",
                       in_detail ? "of the above " : "");
  }
  bool has_groups = !report.groups.empty() || !report.host.rows.empty();
  unsigned repairs = report.host.repairs;
  SettingSet lacking;
  for (const NicReport& nic : report.nics) {
    has_groups = has_groups || nic.status() != Status::kUnmanaged;
    repairs += nic.settings.repairs;
    for (const Row& row : nic.settings.rows) {
      if (!row.counts && !in_detail) {
        lacking.insert(row.setting);
      }
    }
  }
  std::string line = has_groups ? summary(report) : "No NIC here is in a group of the profile";
  line += repairs == 0 ? "" : "; " + count_of(repairs, "repair") + " since boot";
  line += lacking.empty()
              ? ""
              : "; --verbose explains " + count_of(lacking.size(), "unavailable setting");
  return line + (report.daemon_running == false ? "; the daemon is not running." : ".");
}

}  // namespace

std::string report_text(const Report& report, const Pen& pen, bool in_detail) {
  const Verdict verdict = verdict_of(report);
  const Ink ink = verdict == Verdict::kInSync    ? Ink::kGood
                  : verdict == Verdict::kUnknown ? Ink::kWarning
                                                 : Ink::kBad;
  const std::string overview = report.restoring ? "" : overview_table(report, pen);
  return paragraphs(
      {join(subjects_in(report), "", changes_made), in_detail ? detail_view(report, pen) : overview,
       problem_notes(report, pen, [&](const Row& row) { return !in_detail && !row.counts; }),
       pen.draw(wrap(closing_line(report, in_detail), "", "  "), ink)});
}

std::string dry_run_text(const Report& report, const Pen& pen, bool in_detail) {
  // The steps say all there is to say of a plain difference.
  const auto is_left_out = [&](const Row& row) {
    return row.status() == Status::kDrift || (!in_detail && !row.counts);
  };
  return paragraphs({has_steps(report) ? steps_planned(report, pen) : "Nothing would be changed.\n",
                     problem_notes(report, pen, is_left_out),
                     report.observing && has_steps(report)
                         ? "The profile's mode is observe, so none of this is done.\n"
                         : ""});
}

}  // namespace rdma_qos
