#include "rdma_qos/reconcile/visit.hpp"

#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/reconcile/locks.hpp"
#include "reconcile/act.hpp"
#include "reconcile/explain.hpp"
#include "reconcile/move.hpp"
#include "reconcile/restoration.hpp"
#include "reconcile/rival.hpp"

namespace rdma_qos {
namespace {

/// One write can undo another setting, as a PFC change does global pause.
constexpr int kMostRounds = 3;

/// The members of a bond have to take turns.
std::string lock_key_of(const Nic& nic) {
  return nic.bond != 0 ? fmt::format("bond {}", nic.bond) : nic.id;
}

Notice notice_of(const Step& step, const Plan& plan) {
  const Row& row = *find_row(plan.rows, *step.serves.begin());
  return {describe(step), Change{row.setting, row.target, row.actual, row.desired}};
}

/// Some drivers can be lossless for only one class.
bool fails_more(const Plan& waypoint, const Plan& whole_way) {
  return std::ranges::any_of(waypoint.rows, [&](const Row& row) {
    const Row* const last = find_row(whole_way.rows, row.setting);
    return row.status() == Status::kFailed && last != nullptr && last->status() != Status::kFailed;
  });
}

}  // namespace

/// The part of a visit that reads and writes, under the device's lock.
class Visit::Rounds {
 public:
  Rounds(const VisitContext& context, const VisitOptions& options, VisitResult& result)
      : context_(context), options_(options), result_(result) {}

  bool has_other_writer() const { return lock_.has_other_writer(); }

  void begin() {
    release_link();
    result_.report.warning = kept_.damage();
    if (options_.is_from_before_boot && history_ == History{} && kept_.damage().empty()) {
      history_ = with_all_reached(std::move(history_), member_.desired);
    }
    history_ = after_resets(std::move(history_), member_.nic, options_.reset_scopes);
    observe(forward_);
    take_back_if_needed();
  }

  bool run_to_first_bounce() {
    if (!start_round(forward_)) {
      return false;
    }
    while (const Step* const step = act(forward_)) {
      if (step->may_interrupt && !step->is_part_of_move) {
        return true;
      }
    }
    return false;
  }

  void finish() {
    pursue(forward_);
    take_back_if_needed();
    const Plan& plan = forward_.plan;
    const Decision& decision = forward_.decision;
    result_.stale = result_.stale || plan.stale;
    if (result_.stale) {
      result_.report.condition = {Status::kPending, "it was renamed or removed while it was read"};
    } else {
      const bool is_waiting = !options_.write || decision.peer_follows || result_.revisit.is_brief;
      history_.move = settle_move(std::move(history_.move), plan, decision, is_waiting, member_);
      report();
    }
    if (!options_.write && options_.is_daemon) {
      // An observer keeps only what jobs should use, and that the port is in others' hands.
      history_ = kept_.saved();
      history_.move = settle_move({}, plan, {}, false, member_);
      history_.reached.clear();
    }
    if (options_.write || (options_.is_daemon && !has_other_writer())) {
      kept_.save();
    }
  }

 private:
  /// The way to one set of values.
  struct Course {
    Policy policy;
    Desired desired;
    Plan plan;
    /// Empty unless `plan` leads only to a waypoint.
    Plan whole_way;
    Usage usage;
    Decision decision;
    std::optional<Round> round;
    int rounds = 0;
  };

  Course course_to(Aim aim, const Desired& desired) const {
    return {{member_, options_.now ? DisruptiveChanges::kNow : member_.disruptive_changes, aim,
             options_.asked_at, kernel_.now()},
            desired};
  }

  Plan plan_for(const Desired& desired) {
    Member aiming = member_;
    aiming.desired = desired;
    const PriorState prior{history_.app_table, history_.last_values, history_.unapplied, changed_,
                           attempted_};
    return member_.is_host()
               ? plan_host(kernel_, aiming, context_.host.assignment.members, prior)
               : plan_member(kernel_, std::move(aiming), options_.depth, prior, options_.pause);
  }

  /// Reads the device, learns from that and from the round that has just run, and decides anew.
  void observe(Course& course) {
    const Attempts attempts = course.round ? course.round->attempts() : Attempts{};
    course.round.reset();
    const Plan before = std::move(course.plan);
    course.plan = plan_for(course.desired);
    course.whole_way = {};
    if (course.policy.aim == Aim::kProfile) {
      history_ = with_reached(std::move(history_), course.plan, member_.desired);
      if (const std::optional<Desired> waypoint = waypoint_of(course.plan, member_)) {
        if (Plan first_part = plan_for(*waypoint); !fails_more(first_part, course.plan)) {
          course.whole_way = std::move(course.plan);
          course.plan = std::move(first_part);
        }
      }
      order_move(course.plan, member_);
    }
    course.plan.stale = course.plan.stale || result_.stale;
    const History earlier = history_;
    history_ = learn(earlier, before, attempts, course.plan, course.policy, kernel_.now());
    for (const auto& [setting, value] : earlier.last_values) {
      if (history_.last_values.at(setting) != value) {
        changed_.insert(setting);
      }
    }
    if (!attempts.empty()) {
      record(side_effects_between(before, course.plan), course);
      tally(before, attempts, course);
      result_.repairs += history_.repairs - earlier.repairs;
    }
    // What our own interrupting write has undone is no rival's doing.
    if (options_.write && !has_interrupted_ && course.policy.aim == Aim::kProfile) {
      history_.rival = rival_of(course.plan, history_, course.policy, kernel_);
    }
    course.usage = usage_for(course.plan.steps, course);
    const bool waits_for_bond = course.usage.links.lacks_live_peer() &&
                                contains(course.plan.steps, true, &Step::may_interrupt);
    history_.bond_wait_began = waits_for_bond
                                   ? std::optional(history_.bond_wait_began.value_or(kernel_.now()))
                                   : std::nullopt;
    course.decision = decide(course.plan, history_, course.policy, course.usage, kernel_.now());
  }

  void tally(const Plan& before, const Attempts& attempts, const Course& course) {
    append(result_.report.settings.changes, changes_between(before, attempts, course.plan));
    for (const auto& [setting, attempt] : attempts) {
      const bool has_failed = !history_of(setting, before, history_, course.policy).failure.empty();
      result_.failed_writes += has_failed ? 1 : 0;
      if (!has_failed && !attempt.refusal.empty() && !course.plan.stale) {
        result_.report.warning =
            fmt::format("{}; yet {} now reads as desired", attempt.refusal, name_of(setting));
      }
    }
  }

  /// Looks up only what the gate will ask of these steps.
  Usage usage_for(std::span<const Step> steps, const Course& course) {
    Usage usage;
    if (options_.other_ports) {
      usage.other_ports = options_.other_ports(std::ranges::any_of(steps, sets_class));
    }
    if (!steps.empty() && (member_.nic.bond != 0 ||
                           course.policy.disruptive_changes == DisruptiveChanges::kWhenDown)) {
      usage.links = links_around(context_);
    }
    const auto is_asked = [&](bool of_override) {
      return std::ranges::any_of(steps, [&](const Step& step) {
        return step.serves.contains(Setting::kForceTos) == of_override &&
               minds_users(step, course.plan, history_, course.policy, usage);
      });
    };
    const Nic& nic = member_.nic;
    const Topology& topology = context_.host.topology;
    usage.wire = is_asked(false) ? holder_of_wire(nic, topology, kernel_) : Holder{};
    usage.own_function = is_asked(true) ? holder_of_function(nic.id, topology, kernel_) : Holder{};
    return usage;
  }

  bool start_round(Course& course) {
    if (!options_.write || course.plan.stale || course.rounds == kMostRounds ||
        !course.decision.runs_any()) {
      return false;
    }
    ++course.rounds;
    record(originals_in(course.plan, attempted_), course);
    course.round.emplace(course.plan, course.decision.runnable, kept_);
    return true;
  }

  /// Runs the round's next step that the gate still lets through, and returns it. Null at the end.
  const Step* act(Course& course) {
    while (const Step* const step = course.round ? course.round->next() : nullptr) {
      // A write takes as long as a read, so others get their turn here too.
      if (!step->is_part_of_move && !step->may_interrupt) {
        static_cast<void>(options_.pause());
      }
      const bool may_disturb = step->may_interrupt || changes_path(*step);
      if (may_disturb && gate(*step, course.plan, history_, course.policy,
                              usage_for({step, 1}, course), kernel_.now())) {
        course.round.value().skip();
        continue;
      }
      if (course.policy.aim == Aim::kProfile) {
        if (may_disturb && !has_cautioned_) {
          has_cautioned_ = true;
          result_.report.settings.cautions = cautions();
          for (const std::string& caution : result_.report.settings.cautions) {
            announce({caution});
          }
        }
        history_.move = begin_move(history_, *step, course.plan, member_);
      }
      announce(notice_of(*step, course.plan));
      course.round.value().run(kernel_, member_.nic);
      return step;
    }
    return nullptr;
  }

  /// Makes rounds until no step can run. Returns what became of each setting.
  Attempts pursue(Course& course) {
    Attempts all;
    while (course.round || start_round(course)) {
      while (act(course) != nullptr) {
      }
      release_link();
      const Round& round = course.round.value();
      result_.stale = result_.stale || round.was_cut_short();
      for (const auto& [setting, attempt] : round.attempts()) {
        all[setting] = attempt;
        attempted_.insert(setting);
        has_interrupted_ = has_interrupted_ || attempt.may_interrupt;
        if (attempt.refusal.empty()) {
          history_.last_values[setting] = to_string(find_row(course.plan.rows, setting)->desired);
        }
      }
      observe(course);
    }
    return all;
  }

  std::optional<Desired> needed_way_back() const {
    return forward_.plan.is_in_doubt()
               ? std::nullopt
               : way_back(history_.move, forward_.plan, forward_.decision, forward_.usage, member_);
  }

  void take_back_if_needed() {
    const std::optional<Desired> earlier =
        options_.write && !has_gone_back_ ? needed_way_back() : std::nullopt;
    if (!earlier) {
      return;
    }
    has_gone_back_ = true;
    const bool is_rollback = history_.move.state == MoveState::kUnderWay;
    if (is_rollback) {
      std::erase_if(history_.settings,
                    [](const auto& entry) { return entry.first.target == kWayBackTarget; });
    }
    Course back = course_to(Aim::kWayBack, *earlier);
    observe(back);
    if (is_rollback && back.decision.runs_any()) {
      announce({"the change cannot be finished now, so the earlier values are put back"});
    }
    const Attempts attempts = pursue(back);
    if (is_rollback) {
      history_ = after_rollback(std::move(history_), attempts);
    }
    await(back.plan, back.decision, history_, back.policy, result_.revisit);
    if (!attempts.empty()) {
      observe(forward_);
    }
  }

  SettingValues target() const {
    return path_of(forward_.whole_way.rows.empty() ? forward_.plan : forward_.whole_way,
                   path_settings());
  }

  std::vector<std::string> cautions() const {
    const BondLinks& links = forward_.usage.links;
    const bool takes_bond_down = history_.bond_wait_began && links.recovering_peer.empty() &&
                                 forward_.decision.move_held_by.empty();
    return cautions_about(forward_.plan, target(), takes_bond_down, context_);
  }

  void report() {
    const Plan& plan = forward_.plan;
    const Decision& decision = forward_.decision;
    SettingsReport& settings = result_.report.settings;
    if (!member_.nic.is_vf() && !member_.is_host()) {
      const Move& move = history_.move;
      result_.view = PortView{path_of(plan),         target(),
                              path_in(move.from),    move.protected_class,
                              decision.move_held_by, decision.is_blocked};
    }
    if (!options_.is_daemon && !has_cautioned_) {
      settings.cautions = cautions();
    }
    // Halfway through a LAG's move, a member's link is still coming back from its bounce.
    if (const Losslessness now = losslessness_now(plan, member_);
        now != Losslessness::kUnknown && history_.move.state != MoveState::kUnderWay) {
      settings.is_lossless = now == Losslessness::kLossless;
    }
    const bool is_whole = !needed_way_back();
    await(plan, decision, history_, forward_.policy, result_.revisit);
    result_.worth_rereading = plan.worth_rereading;
    result_.report.warning = result_.report.warning.empty()
                                 ? warning_about(plan, history_, forward_.policy, kernel_)
                                 : result_.report.warning;
    explain(plan, forward_.whole_way, decision, history_, forward_.policy, kernel_, settings);
    // A port that has lost its old class too has more than a held change.
    if (!is_whole) {
      settings.held_by.clear();
      settings.is_lossless = member_.nic.is_vf() ? false : settings.is_lossless;
    }
  }

  void record(const Originals& found, const Course& course) {
    if (!member_.desired.is_original && !course.plan.stale) {
      record_originals(member_, found, context_.state);
    }
  }

  void release_link() {
    if (options_.write && member_.nic.link) {
      kernel_.release_link(member_.nic.link->index);
    }
  }

  void announce(const Notice& notice) const {
    if (options_.announce) {
      options_.announce(report_on(member_), notice);
    }
  }

  const VisitContext& context_;
  const VisitOptions& options_;
  VisitResult& result_;
  Kernel& kernel_ = context_.kernel;
  const Member& member_ = context_.member;
  const VisitLock lock_{context_.state.path(), lock_key_of(member_.nic), options_.write};
  StateFile kept_{context_.state, member_.nic.id, kernel_.now()};
  History& history_ = kept_.current();
  Course forward_ = course_to(Aim::kProfile, member_.desired);
  /// As in `PriorState`.
  SettingSet changed_;
  SettingSet attempted_;
  bool has_interrupted_ = false;
  bool has_cautioned_ = false;
  bool has_gone_back_ = false;
};

Visit::Visit(const VisitContext& context, VisitOptions options)
    : context_(context), options_(std::move(options)) {
  const Member& member = context_.member;
  const bool is_unmanaged = !member.is_in_group();
  options_.write = options_.write && member.is_managed();
  if (is_unmanaged && options_.is_daemon) {
    // Another tool may change the port now, so to take it back later is a change.
    StateFile kept(context_.state, member.nic.id, context_.kernel.now());
    kept.current().reached.clear();
    kept.current().move = {};
    kept.save();
  }
  if (!member.is_managed() && (!is_unmanaged || options_.depth < Depth::kEverything)) {
    return;
  }
  rounds_ = std::make_unique<Rounds>(context_, options_, result_);
  if (rounds_->has_other_writer() && (options_.write || !options_.ignore_writer)) {
    rounds_.reset();
    result_ = {{.condition = {Status::kPending, kLockedReason}},
               {.awaited = {{Awaited::Kind::kLock}}, .is_brief = true}};
  }
  contain([&] { rounds_->begin(); });
}

Visit::~Visit() = default;

void Visit::contain(const std::function<void()>& work) {
  try {
    if (rounds_) {
      work();
    }
  } catch (const std::exception& error) {
    rounds_.reset();
    result_.report.condition = {Status::kFailed,
                                fmt::format("rdma-qosd itself failed here: {}", error.what()),
                                "please report this"};
    result_.worth_rereading = true;
  }
}

bool Visit::run_to_first_bounce() {
  bool has_bounced = false;
  contain([&] { has_bounced = rounds_->run_to_first_bounce(); });
  return has_bounced;
}

VisitResult Visit::finish() {
  contain([&] { rounds_->finish(); });
  rounds_.reset();
  result_.report = report_on(context_.member, std::move(result_.report));
  return std::move(result_);
}

NicReport report_on(const Member& member, NicReport report) {
  const Nic& nic = member.nic;
  report.name = member.is_host() ? "" : nic.name();
  report.group = member.group;
  report.driver = nic.function.driver;
  report.pci = nic.function.pci;
  report.rdma_device = nic.rdma ? nic.rdma->device : "";
  report.parent = member.parent;
  report.warning = report.warning.empty() ? member.warning : report.warning;
  report.condition = member.is_managed() ? report.condition : member.condition;
  // The host is reported by its settings alone.
  if (member.is_host() && report.condition.status != Status::kOk) {
    report.settings.rows = {{.setting = Setting::kTcpEcn, .condition = report.condition}};
  }
  return report;
}

bool may_have_come(const Awaited& awaited, const VisitContext& context) {
  switch (awaited.kind) {
    case Awaited::Kind::kIdle:
      return !holder_of_function(awaited.subject, context.host.topology, context.kernel);
    case Awaited::Kind::kBond:
      return links_around(context).as_text() != awaited.subject;
    case Awaited::Kind::kLock:
      return !VisitLock(context.state.path(), lock_key_of(context.member.nic), false)
                  .has_other_writer();
    default:
      return context.kernel.exists(awaited.subject);
  }
}

}  // namespace rdma_qos
