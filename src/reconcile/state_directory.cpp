#include "rdma_qos/reconcile/state_directory.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>

#include "rdma_qos/base/files.hpp"
#include "rdma_qos/base/signals.hpp"

namespace rdma_qos {
namespace {

constexpr const char* kDaemonLock = "/daemon.lock";
constexpr std::string_view kOriginalsSuffix = ".original.json";

/// Unlike flock, this kind of lock can be asked about without being taken.
struct flock whole_file() {
  return {.l_type = F_WRLCK, .l_whence = SEEK_SET};
}

}  // namespace

VisitLock::VisitLock(Descriptor file) : file_(std::move(file)) {
  while (file_ && ::flock(file_.get(), LOCK_EX) < 0) {
    if (errno != EINTR) {
      file_ = Descriptor();
    }
  }
  block_signals({SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP}, &signals_before_);
}

VisitLock::~VisitLock() {
  file_ = Descriptor();
  ::sigprocmask(SIG_SETMASK, &signals_before_, nullptr);
}

Descriptor StateDirectory::open_lock(const std::string& name) const {
  if (::mkdir(path_.c_str(), 0755) == 0) {
    ::chmod(path_.c_str(), 0755);
  }
  // Whoever can open a lock can hold it, and so stop every repair.
  return Descriptor(::open((path_ + name).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
}

VisitLock StateDirectory::lock_visit() const {
  return VisitLock(open_lock("/visit.lock"));
}

bool StateDirectory::become_daemon() {
  daemon_lock_ = open_lock(kDaemonLock);
  struct flock lock = whole_file();
  return !daemon_lock_ || ::fcntl(daemon_lock_.get(), F_OFD_SETLK, &lock) == 0;
}

std::optional<bool> StateDirectory::daemon_is_running() const {
  const Descriptor file(::open((path_ + kDaemonLock).c_str(), O_RDONLY | O_CLOEXEC));
  struct flock lock = whole_file();
  if (!file || ::fcntl(file.get(), F_OFD_GETLK, &lock) < 0) {
    return errno == ENOENT ? std::optional(false) : std::nullopt;
  }
  return lock.l_type != F_UNLCK;
}

Result<std::string> StateDirectory::read(const std::string& file) const {
  return unsaved_.contains(file) ? unsaved_.at(file) : read_file(file);
}

std::string StateDirectory::write(const std::string& file, const std::string& text) {
  if (const Result<> saved = replace_file(file, text); !saved) {
    unsaved_[file] = text;
    return saved.error().message;
  }
  unsaved_.erase(file);
  return "";
}

SavedState StateDirectory::load(const std::string& id) const {
  const Result<std::string> text = read(path_ + "/" + id + ".json");
  return text ? parse_saved_state(*text).value_or(SavedState{}) : SavedState{};
}

void StateDirectory::save(const std::string& id, const SavedState& state) {
  state_error_ = write(path_ + "/" + id + ".json", serialize(state));
}

std::string StateDirectory::originals_file(const std::string& id) const {
  return fmt::format("{}/{}{}", path_, id, kOriginalsSuffix);
}

Result<Originals> StateDirectory::load_originals(const std::string& id) const {
  const Result<std::string> text = read(originals_file(id));
  if (!text) {
    return text.failed_with(ENOENT) ? Result<Originals>() : text.error();
  }
  const std::optional<Originals> originals = parse_originals(*text);
  return originals ? Result<Originals>(*originals)
                   : Error{EINVAL, originals_file(id) + " is damaged"};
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
  if (known->size() != count || unsaved_.contains(originals_file(id))) {
    originals_error_ = write(originals_file(id), serialize(*known));
  }
}

Result<> StateDirectory::forget_originals(const std::string& id) {
  const std::string file = originals_file(id);
  unsaved_.erase(file);
  return ::unlink(file.c_str()) == 0 || errno == ENOENT ? Result<>()
                                                        : system_error(errno, "remove " + file);
}

std::vector<std::string> StateDirectory::ids_with_originals() const {
  std::vector<std::string> ids;
  for (const std::string& name : list_directory(path_)) {
    if (name.ends_with(kOriginalsSuffix)) {
      ids.push_back(name.substr(0, name.size() - kOriginalsSuffix.size()));
    }
  }
  return ids;
}

std::string StateDirectory::error() const {
  const std::string& cause = state_error_.empty() ? originals_error_ : state_error_;
  return cause.empty() ? ""
                       : "cannot save state, so failed writes and the values for --restore may be "
                         "forgotten: " +
                             cause;
}

void StateFile::save() {
  if (std::exchange(saved_, current_) != current_) {
    state_.save(id_, current_);
  }
}

}  // namespace rdma_qos
