#include "rdma_qos/reconcile/state_directory.hpp"

#include <fcntl.h>

#include <cerrno>
#include <set>

#include "rdma_qos/base/files.hpp"
#include "rdma_qos/base/handle.hpp"
#include "rdma_qos/profile/print.hpp"

namespace rdma_qos {
namespace {

constexpr std::string_view kOriginalsSuffix = ".original.json";
/// An empty file, which needs no room, says that the one before this suffix lacks something.
constexpr const char* kUnsavedSuffix = ".unsaved";

}  // namespace

Result<std::string> StateDirectory::read(const std::string& file) const {
  return unsaved_.contains(file) ? unsaved_.at(file) : read_file(file);
}

void StateDirectory::write(const std::string& file, const std::string& text) {
  const std::string marker = file + kUnsavedSuffix;
  if (const Result<> saved = replace_file(file, text); !saved) {
    write_error_ = saved.error().message;
    if (file.ends_with(kOriginalsSuffix)) {
      const Descriptor created(::open(marker.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0644));
    }
    unsaved_[file] = text;
  } else if (unsaved_.erase(file) != 0) {
    ::unlink(marker.c_str());
  }
}

bool StateDirectory::flush() {
  for (const auto& [file, text] : std::map(unsaved_)) {
    write(file, text);
  }
  return unsaved_.empty();
}

Result<History> StateDirectory::load(const std::string& id, Time now) const {
  const std::string file = path_ + "/" + id + ".json";
  const Result<std::string> text = read(file);
  if (!text) {
    return History{};
  }
  const std::size_t hash = std::hash<std::string>()(*text);
  if (!known_.contains(id) || known_.at(id).first != hash) {
    // Another process may have saved it since `now`.
    constexpr Duration kSlack = std::chrono::minutes(1);
    const Result<History> history = parse_history(*text, std::min(now, kNever - kSlack) + kSlack);
    if (!history) {
      return Error{EINVAL, fmt::format("{} {}, so earlier failures and repairs are forgotten", file,
                                       history.error().message)};
    }
    known_[id] = {hash, *history};
  }
  return known_.at(id).second;
}

void StateDirectory::save(const std::string& id, const History& state) {
  const std::string text = serialize(state);
  known_[id] = {std::hash<std::string>()(text), state};
  write(path_ + "/" + id + ".json", text);
}

std::string StateDirectory::originals_file(const std::string& id) const {
  return fmt::format("{}/{}{}", path_, id, kOriginalsSuffix);
}

Result<Originals> StateDirectory::load_originals(const std::string& id) const {
  if (const std::string marker = originals_file(id) + kUnsavedSuffix;
      !unsaved_.contains(originals_file(id)) && path_exists(marker)) {
    return Error{
        ENOSPC,
        "it was changed while there was no room to save its earlier values, says " + marker};
  }
  const Result<std::string> text = read(originals_file(id));
  if (!text) {
    return text.failed_with(ENOENT) ? Result<Originals>() : text.error();
  }
  Result<Originals> originals = parse_originals(*text);
  return originals ? originals
                   : Error{EINVAL, originals_file(id) + " " + originals.error().message};
}

void StateDirectory::add_originals(const std::string& id, const Originals& found) {
  Result<Originals> known = load_originals(id);
  if (!known) {
    // What is found now may be our own earlier work, so it must not take a damaged file's place.
    originals_error_ = known.error().message;
    return;
  }
  const std::size_t count = known->size();
  known->insert(found.begin(), found.end());
  originals_error_.clear();
  if (known->size() != count) {
    write(originals_file(id), serialize(*known));
  }
}

Result<> StateDirectory::forget_originals(const std::string& id) {
  const std::string file = originals_file(id);
  unsaved_.erase(file);
  return ::unlink(file.c_str()) == 0 || errno == ENOENT ? Result<>()
                                                        : system_error(errno, "remove " + file);
}

std::vector<std::string> StateDirectory::ids_with_originals() const {
  std::set<std::string> ids;
  for (const std::string& name : list_directory(path_)) {
    if (name.ends_with(kOriginalsSuffix) || name.ends_with(kUnsavedSuffix)) {
      ids.insert(name.substr(0, name.rfind(kOriginalsSuffix)));
    }
  }
  return {ids.begin(), ids.end()};
}

bool StateDirectory::was_in_force_before_boot(const Profile& profile) const {
  const std::string copy = read_file(path_ + "/before-boot.yaml").value_or("");
  return !copy.empty() && copy == profile_as_short_yaml(profile);
}

std::string StateDirectory::error() const {
  const std::string& cause = unsaved_.empty() ? originals_error_ : write_error_;
  return cause.empty() ? ""
                       : "cannot save state, so failed writes and the values for --restore may be "
                         "forgotten: " +
                             cause;
}

StateFile::StateFile(StateDirectory& state, std::string id, Time now)
    : state_(state), id_(std::move(id)) {
  const Result<History> loaded = state.load(id_, now);
  damage_ = loaded ? "" : loaded.error().message;
  current_ = saved_ = loaded.value_or({});
}

void StateFile::save() {
  if (saved_ != current_ || !damage_.empty()) {
    saved_ = current_;
    damage_.clear();
    state_.save(id_, current_);
  }
}

}  // namespace rdma_qos
