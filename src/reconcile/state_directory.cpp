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

void StateDirectory::make_directory() const {
  if (::mkdir(path_.c_str(), 0755) == 0) {
    ::chmod(path_.c_str(), 0755);
  }
}

Descriptor StateDirectory::open_lock(const std::string& name) const {
  make_directory();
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

SavedState StateDirectory::load(const std::string& id) const {
  if (const auto found = unsaved_.find(id); found != unsaved_.end()) {
    return found->second;
  }
  const Result<std::string> text = read_file(file_of(id));
  return text ? parse_saved_state(*text).value_or(SavedState{}) : SavedState{};
}

void StateDirectory::save(const std::string& id, const SavedState& memory) {
  if (const Result<> saved = replace_file(file_of(id), serialize(memory)); saved) {
    unsaved_.erase(id);
    error_.clear();
  } else {
    unsaved_[id] = memory;
    error_ = saved.error().message;
  }
}

std::string StateDirectory::error() const {
  const std::string& cause = error_.empty() ? originals_.error() : error_;
  return cause.empty() ? ""
                       : "cannot save state, so failed writes and the values for --restore may be "
                         "forgotten: " +
                             cause;
}

void StateFile::save() {
  if (current_ != saved_) {
    state_.save(id_, current_);
    saved_ = current_;
  }
}

}  // namespace rdma_qos
