#include "rdma_qos/reconcile/locks.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <filesystem>

#include "rdma_qos/base/signals.hpp"
#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

constexpr const char* kDaemonLock = "/daemon.lock";
/// Of the directory above ours. No other program has a reason to lock it.
constexpr off_t kDaemonByte = 4791;

/// Visits overlap and end in any order, and a process has one signal mask.
int open_visits = 0;
sigset_t signals_before_visits{};

/// Unlike flock, this kind of lock can be asked about without being taken.
struct flock byte_at(off_t offset, short type = F_WRLCK) {
  return {.l_type = type, .l_whence = SEEK_SET, .l_start = offset, .l_len = 1};
}

bool is_locked_by_another(const Descriptor& file, off_t offset) {
  struct flock lock = byte_at(offset);
  return ::fcntl(file.get(), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

/// True also where there can be no lock, which must stop no repair.
bool try_lock(const Descriptor& file, struct flock lock) {
  return ::fcntl(file.get(), F_OFD_SETLK, &lock) == 0 || errno != EAGAIN;
}

Descriptor open_lock(const std::string& directory, const std::string& name) {
  if (::mkdir(directory.c_str(), 0755) == 0) {
    ::chmod(directory.c_str(), 0755);
  }
  // Whoever can open a lock can hold it, and so stop every repair.
  return Descriptor(::open((directory + name).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
}

Descriptor open_parent(const std::string& directory) {
  return Descriptor(
      ::open(std::filesystem::path(directory).parent_path().c_str(), O_RDONLY | O_CLOEXEC));
}

/// The daemon also marks /run itself, since its own directory may be read-only or removed. Any user
/// can do that, so this is the older kind of lock, which names its process.
bool is_marked_by_daemon(const Descriptor& parent) {
  struct flock lock = byte_at(kDaemonByte);
  if (::fcntl(parent.get(), F_GETLK, &lock) < 0 || lock.l_type == F_UNLCK) {
    return false;
  }
  const std::string process = "/proc/" + std::to_string(lock.l_pid);
  struct stat status{};
  std::error_code error;
  return ::stat(process.c_str(), &status) == 0 && status.st_uid == 0 &&
         std::filesystem::read_symlink(process + "/exe", error)
             .filename()
             .string()
             .starts_with("rdma-qosd");
}

}  // namespace

VisitLock::VisitLock(const std::string& directory, const std::string& key, bool writes)
    : file_(open_lock(directory, "/visit.lock")) {
  // Every visit shares byte 0, and each key has a byte of its own.
  const auto own = static_cast<off_t>(1 + std::stoull(hash_of(key), nullptr, 16) % (1ULL << 62U));
  is_alone_ = file_ && try_lock(file_, byte_at(0, F_RDLCK)) && !is_locked_by_another(file_, 0);
  has_other_writer_ = writes ? !try_lock(file_, byte_at(own)) : is_locked_by_another(file_, own);
  if (++open_visits == 1) {
    block_signals({SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP}, &signals_before_visits);
  }
}

VisitLock::~VisitLock() {
  file_ = Descriptor();
  if (--open_visits == 0) {
    ::sigprocmask(SIG_SETMASK, &signals_before_visits, nullptr);
  }
}

bool DaemonLock::take(const std::string& directory) {
  file_ = open_lock(directory, kDaemonLock);
  parent_ = open_parent(directory);
  struct flock mark = byte_at(kDaemonByte, F_RDLCK);
  if (!try_lock(file_, byte_at(0))) {
    return false;
  }
  ::fcntl(parent_.get(), F_SETLK, &mark);
  return !is_marked_by_daemon(parent_);
}

bool DaemonLock::seems_taken(const std::string& directory) {
  return is_taken(directory).value_or(is_locked_by_another(open_parent(directory), kDaemonByte));
}

std::optional<bool> DaemonLock::is_taken(const std::string& directory) {
  const Descriptor file(::open((directory + kDaemonLock).c_str(), O_RDONLY | O_CLOEXEC));
  if (!file && errno != ENOENT) {
    return std::nullopt;
  }
  return is_locked_by_another(file, 0) || is_marked_by_daemon(open_parent(directory));
}

}  // namespace rdma_qos
