#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "kernel/messages.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/kernel/linux_kernel.hpp"
#include "rdma_qos/model/value.hpp"

namespace rdma_qos {
namespace {

/// Each process notes each configfs directory that it makes, in case it is killed: one that is left
/// behind stops its module from unloading.
constexpr std::string_view kConfigfsNote = "configfs-directory";

/// Removes the directory afterwards, unless it was someone else's.
Result<> try_within(const std::string& directory, const Kernel::Operation& use) {
  if (path_exists(directory)) {
    return use();
  }
  const std::string note =
      fmt::format("{}/{}.{}.{}", kRunDirectory, kConfigfsNote, ::getpid(), hash_of(directory));
  // A link is made in one step and needs no disk space. Going without the note stops no repair.
  const bool noted = ::symlink(directory.c_str(), note.c_str()) == 0;
  const bool made = ::mkdir(directory.c_str(), 0755) == 0;
  Result<> result = made || errno == EEXIST ? use() : system_error(errno, directory);
  if (made) {
    ::rmdir(directory.c_str());
  }
  if (noted) {
    ::unlink(note.c_str());
  }
  return result;
}

/// In one call, which is where the kernel gives its answer.
Result<> write_attribute(const FileWrite& write, const Kernel::Operation& last_check) {
  const Descriptor file(::open(write.path.c_str(), O_WRONLY | O_CLOEXEC));
  if (Result<> allowed = file && last_check ? last_check() : Result<>(); !allowed) {
    return allowed;
  }
  const bool written = file && ::write(file.get(), write.text.data(), write.text.size()) >= 0;
  return written ? Result<>() : system_error(errno, write.path);
}

Result<> write_files(const WriteFiles& action, const Kernel::Operation& check_names) {
  for (const FileWrite& write : action.writes) {
    if (const Result<std::uint64_t> now = write.unless_equal ? read_number(write.path) : Error{};
        now && *now == parse_unsigned(write.text)) {
      continue;
    }
    if (Result<> written =
            write_attribute(write, action.configfs_directory.empty() ? nullptr : check_names);
        !written) {
      return written;
    }
  }
  return {};
}

}  // namespace

bool has_drivers_before(const std::string& release, unsigned major, unsigned minor) {
  const std::vector<std::string> parts = split(release, ".-");
  return parts.size() > 1 && release.find(".el") == std::string::npos &&
         std::pair(parse_unsigned(parts[0]).value_or(major), parse_unsigned(parts[1]).value_or(0)) <
             std::pair<std::uint64_t, std::uint64_t>(major, minor);
}

Result<> LinuxKernel::look_up(const std::string& path) {
  struct stat ignored{};
  return ::lstat(path.c_str(), &ignored) == 0 ? Result<>() : system_error(errno, path);
}

Result<> LinuxKernel::within_configfs(const std::string& directory, const Operation& use) {
  if (directory.empty()) {
    return use();
  }
  // Another process, such as a --query, may remove the directory under us.
  constexpr int kAttempts = 5;
  Result<> result = try_within(directory, use);
  for (int attempt = 1; attempt < kAttempts && result.failed_with(ENOENT); ++attempt) {
    result = try_within(directory, use);
  }
  return result;
}

void LinuxKernel::release_configfs() {
  // A process that is still using its directory makes it again, in `within_configfs`.
  for (const std::string& name : list_directory(kRunDirectory)) {
    if (name.starts_with(kConfigfsNote)) {
      const std::string note = fmt::format("{}/{}", kRunDirectory, name);
      std::error_code ignored;
      ::rmdir(std::filesystem::read_symlink(note, ignored).c_str());
      ::unlink(note.c_str());
    }
  }
}

Result<> LinuxKernel::perform(const Action& action, const Link& link,
                              const Operation& check_names) {
  const WriteTarget target{route_, [&] { return pinned_name(link); }};
  const Overloaded write{[&](const WriteFiles& files) {
                           return within_configfs(files.configfs_directory,
                                                  [&] { return write_files(files, check_names); });
                         },
                         [&](const auto& other) { return write_action(other, target); }};
  return std::visit(write, action);
}

}  // namespace rdma_qos
