#include "rdma_qos/base/files.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>

#include "rdma_qos/base/handle.hpp"
#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

/// An attribute ends with its first short read: reading on would cost debugfs a firmware command.
Result<std::string> read_start(const std::string& path, std::size_t most_bytes, bool is_attribute,
                               std::string_view operation) {
  // O_NONBLOCK, in case a pipe has taken the file's place.
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK));
  std::string text;
  std::array<char, 4096> buffer{};
  while (true) {
    const std::size_t room = std::min(buffer.size(), most_bytes - text.size());
    const ssize_t count = file ? ::read(file.get(), buffer.data(), room) : -1;
    if (count < 0) {
      return system_error(errno, operation);
    }
    text.append(buffer.data(), static_cast<std::size_t>(count));
    if (count == 0 || (is_attribute && std::cmp_less(count, room))) {
      return text;
    }
  }
}

}  // namespace

Result<std::string> read_file(const std::string& path) {
  return read_start(path, SIZE_MAX, true, path);
}

Result<std::string> read_regular_file(const std::string& path, std::size_t most_bytes,
                                      std::string_view what) {
  const std::string operation = fmt::format("cannot read {}", what);
  // Look before opening: merely opening some devices has an effect.
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) {
    return system_error(errno, operation);
  }
  if (S_ISFIFO(status.st_mode)) {
    return Error{EINVAL, fmt::format("this is a pipe; save {} in a regular file", what)};
  }
  if (!S_ISREG(status.st_mode)) {
    return Error{
        EINVAL,
        fmt::format("this is {}; {} must be a regular file",
                    S_ISDIR(status.st_mode) ? "a directory" : "a device or a socket", what)};
  }
  return read_start(path, most_bytes, false, operation);
}

Result<std::uint64_t> number_in(const Result<std::string>& text, const std::string& path) {
  if (!text) {
    return text.error();
  }
  if (const std::optional<std::uint64_t> number = parse_unsigned(*text)) {
    return *number;
  }
  return Error{EIO, path + (text->empty() ? ": the firmware gave no answer" : ": not a number")};
}

Result<std::uint64_t> read_number(const std::string& path) {
  return number_in(read_file(path), path);
}

bool write_all(int descriptor, std::string_view text) {
  for (ssize_t count = 0; !text.empty(); text.remove_prefix(static_cast<std::size_t>(count))) {
    count = ::write(descriptor, text.data(), text.size());
    if (count <= 0) {
      return false;
    }
  }
  return true;
}

Result<> replace_file(const std::string& path, std::string_view text, bool is_durable) {
  const std::string temporary = path + ".new";
  ::unlink(temporary.c_str());
  const Descriptor file(::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644));
  if (file && ::fchmod(file.get(), 0644) == 0 && write_all(file.get(), text) &&
      (!is_durable || ::fsync(file.get()) == 0) &&
      std::rename(temporary.c_str(), path.c_str()) == 0) {
    return {};
  }
  const Error error = system_error(errno, path);
  ::unlink(temporary.c_str());
  return error;
}

bool path_exists(const std::string& path) {
  return ::access(path.c_str(), F_OK) == 0;
}

std::vector<std::string> list_directory(const std::string& path) {
  std::vector<std::string> names;
  const Handle<DIR, ::closedir> directory(::opendir(path.c_str()));
  while (const dirent* const entry = directory ? ::readdir(directory.get()) : nullptr) {
    if (const std::string_view name = std::data(entry->d_name); name != "." && name != "..") {
      names.emplace_back(name);
    }
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace rdma_qos
